//! Following the paths through a routine, and from one routine to another.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::menus::Offer;
use super::{Ends, Lifted, Lifter, Path};
use crate::bytecode::{Opcode, RoutineKind, Type};
use crate::story::model::{Expr, Exprs, Intent, Kind, Loc, Statement, Var};
use crate::vm::{Operation, Pc, RoutineId, Value};

/// Calls are followed on Rust's stack.
const MOST_NESTED: usize = 48;

/// After this much work, detours share one copy of their node, so that the model stops growing.
const MOST_COPIED: usize = 2_000_000;

#[derive(Default)]
pub(super) struct Routines {
    /// Where each node begins when it is started or jumped to, and not called by a detour.
    entries: FxHashMap<RoutineId, Loc>,
    shared: IndexMap<RoutineId, Shared>,
    /// The nodes that are still to be lifted, each with its entry and its exit.
    queue: Vec<(RoutineId, Loc, Loc)>,
}

/// The one copy of a node for several callers.
struct Shared {
    entry: Loc,
    exit: Loc,
    /// Holds an index into `returns`.
    caller: Var,
    returns: Vec<Loc>,
}

/// One copy of a routine, as it is being followed.
#[derive(Default)]
pub(super) struct Instance {
    pub paths: Vec<Path>,
    pub ends: Ends,
    /// Set for code of the host file: the globals that stand for its arguments.
    pub aliases: Option<FxHashMap<u32, Expr>>,
    /// The location of each join, keyed by its instruction, the cells that are constant texts, and `has_more`.
    joins: FxHashMap<(Pc, Vec<Option<Expr>>, bool), Loc>,
    /// The variable that holds each cell across a join.
    holders: FxHashMap<usize, Var>,
}

impl Lifter<'_> {
    pub(super) fn node_entry(&mut self, node: RoutineId) -> Loc {
        if !self.routines.entries.contains_key(&node) {
            let entry = self.location();
            self.routines.entries.insert(node, entry);
            self.routines.queue.push((node, entry, self.model.end));
        }
        self.routines.entries[&node]
    }

    /// Follows the calls that are under way in the VM, innermost first.
    pub(super) fn resume(&mut self, at: Loc) -> Lifted<()> {
        let (vm, mut next) = (self.game.vm(), Some((at, Exprs::NULL)));
        let is_bare = vm.depth() == 1 && !vm.has_ended() && vm.operands(0).is_empty() && self.begins_routine(vm.pc());
        // At the very start of a node, the node's usual copy will do.
        if let Some(node) =
            vm.image().routine_at(vm.pc()).filter(|&node| is_bare && vm.image().routine(node).kind == RoutineKind::Node)
        {
            let entry = self.node_entry(node);
            self.put(at, Statement::Goto(entry));
            return Ok(());
        }
        let depth = if self.game.vm().has_ended() { 0 } else { self.game.vm().depth() };
        for frame in (0..depth).rev() {
            let (Some((at, result)), vm) = (next, self.game.vm()) else { break };
            self.calls = vm.frames()[..=frame].iter().map(|frame| frame.routine).collect();
            let (pc, routine) = (vm.open_menu().unwrap_or(vm.frame_pc(frame)), vm.image().routine(self.calls[frame]));
            let slots = (0..routine.slots).filter_map(|slot| vm.peek(&vm.slot_location(frame, slot)));
            let held: Vec<_> = slots.chain(vm.operands(frame).iter().copied()).collect();
            let own = vm
                .options()
                .iter()
                .filter(|it| vm.image().opcode(it.origin) == Opcode::Offer && routine.code.contains(&it.origin));
            let offers = own.map(|it| Offer { pc: it.origin, available: it.available.into() }).collect();
            let block = vm.block_return().filter(|_| vm.open_menu().is_none());
            let cells = held.into_iter().map(|value| self.imported(value)).collect();
            let mut path = Path { at, pc, cells, has_more: false, block, offers };
            if frame + 1 < depth {
                path.cells.push(result);
                path.pc += 1;
            }
            let ends = self.follow(path, None)?;
            next = self.merge(ends);
        }
        next.into_iter().for_each(|(at, _)| self.put(at, Statement::Goto(self.model.end)));
        Ok(())
    }

    /// Lifts the queued nodes, and then the returns from the shared ones.
    pub(super) fn drain(&mut self) -> Lifted<()> {
        while let Some((node, entry, exit)) = self.routines.queue.pop() {
            self.calls.clear();
            let ends = self.inline(entry, node, &[], None)?;
            ends.into_iter().for_each(|(at, _)| self.put(at, Statement::Goto(exit)));
        }
        for Shared { exit, caller, returns, .. } in std::mem::take(&mut self.routines.shared).into_values() {
            let held = self.load(caller);
            let is_it = |index| {
                let index = self.constant(Value::int(index));
                (self.apply(Operation::Same, &[held, index]), Intent::None)
            };
            let arms: Vec<_> = (0..returns.len() as i32).map(is_it).collect();
            for (at, next) in self.branch(exit, arms, Vec::new()).into_iter().zip(returns) {
                // If the node has called itself, its earlier caller is forgotten.
                self.put(at, Statement::Assign { var: caller, value: Exprs::UNKNOWN, next });
            }
        }
        Ok(())
    }

    pub(super) fn call(&mut self, at: Loc, routine: RoutineId, arguments: &[Expr], must_share: bool) -> Lifted<Ends> {
        let is_node = self.game.vm().image().routine(routine).kind == RoutineKind::Node;
        let is_costly = self.calls.contains(&routine) || self.calls.len() > MOST_NESTED / 2 || self.work > MOST_COPIED;
        if is_node && (must_share || is_costly) {
            Ok(self.share(at, routine))
        } else {
            self.inline(at, routine, arguments, None)
        }
    }

    pub(super) fn inline(
        &mut self,
        at: Loc,
        routine: RoutineId,
        arguments: &[Expr],
        aliases: Option<FxHashMap<u32, Expr>>,
    ) -> Lifted<Ends> {
        let own = self.game.vm().image().routine(routine);
        if self.calls.len() > MOST_NESTED {
            return self.refuse(own.code.start, &format!("{MOST_NESTED} calls inside one another"));
        }
        let cells = arguments.iter().copied().take(own.parameters.len()).collect();
        let path = Path { at, pc: own.code.start, cells, ..Path::default() };
        self.calls.push(routine);
        let ends = self.follow(path, aliases);
        self.calls.pop();
        ends
    }

    fn share(&mut self, mut at: Loc, node: RoutineId) -> Ends {
        if !self.routines.shared.contains_key(&node) {
            let (entry, exit) = (self.location(), self.location());
            let caller = self.add_variable(String::new(), Kind::Temporary, Type::INT, None);
            self.routines.shared.insert(node, Shared { entry, exit, caller, returns: Vec::new() });
            self.routines.queue.push((node, entry, exit));
        }
        // A jump from the shared copy counts a visit to each node that waits, and does not know which those are.
        for counter in self.waiting_counters(self.calls.len()) {
            at = self.assign(at, counter, Exprs::UNKNOWN);
        }
        let back = self.location();
        let shared = &mut self.routines.shared[&node];
        shared.returns.push(back);
        let (var, next, index) = (shared.caller, shared.entry, Value::int(shared.returns.len() as i32 - 1));
        let value = self.constant(index);
        self.put(at, Statement::Assign { var, value, next });
        vec![(back, Exprs::NULL)]
    }

    fn follow(&mut self, first: Path, aliases: Option<FxHashMap<u32, Expr>>) -> Lifted<Ends> {
        self.find_predecessors();
        let mut instance = Instance { paths: vec![first], aliases, ..Instance::default() };
        while let Some(mut path) = instance.paths.pop() {
            while self.arrive(&mut instance, &mut path)? {
                self.spend(1)?;
                self.model.instructions.push((path.pc, path.at));
                let Some(next) = self.instruction(&mut instance, &mut path)? else { break };
                path.pc = next;
            }
        }
        Ok(instance.ends)
    }

    /// Handles a join at the next instruction. False if the code from there has been followed before.
    fn arrive(&mut self, instance: &mut Instance, path: &mut Path) -> Lifted<bool> {
        let (image, pc) = (self.game.vm().image(), path.pc);
        let (step, ways) =
            (*image.decoded(pc), self.predecessors[pc as usize].len() + usize::from(self.begins_routine(pc)));
        if !step.base {
            path.cells.resize(step.top as usize, Exprs::NULL);
        }
        // Each option of a menu goes on by itself, so the next menu must gather them.
        let is_menu = matches!(step.opcode, Opcode::Menu | Opcode::RunOptions) && path.offers.is_empty();
        if path.block.is_some() || (ways < 2 && !is_menu) {
            return Ok(true);
        } else if !path.offers.is_empty() {
            return self.refuse(pc, "a jump among the options of a menu");
        } else if step.base {
            path.has_more |= !std::mem::take(&mut path.cells).is_empty();
        }
        let is_text = |&cell: &Expr| self.model.exprs.constant(cell).is_some_and(Value::is_str);
        let texts: Vec<_> = path.cells.iter().map(|&cell| Some(cell).filter(is_text)).collect();
        for index in (0..texts.len()).filter(|&index| texts[index].is_none()) {
            let add = || self.add_variable(String::new(), Kind::Temporary, Type::VAR, None);
            let var = *instance.holders.entry(index).or_insert_with(add);
            let (value, held) = (std::mem::replace(&mut path.cells[index], Exprs::NULL), self.load(var));
            if value != held {
                self.spill_readers(path, |other, _| other == var);
                path.at = self.assign(path.at, var, value);
            }
            path.cells[index] = held;
        }
        let mut is_new = false;
        let join = *instance.joins.entry((pc, texts, path.has_more)).or_insert_with(|| {
            is_new = true;
            self.location()
        });
        self.put(std::mem::replace(&mut path.at, join), Statement::Goto(join));
        Ok(is_new)
    }

    pub(super) fn begins_routine(&self, pc: Pc) -> bool {
        let image = self.game.vm().image();
        image.routine_at(pc).is_some_and(|routine| image.routine(routine).code.start == pc)
    }

    /// Extends `predecessors` to the code that the image has gained.
    fn find_predecessors(&mut self) {
        let (image, known) = (self.game.vm().image(), self.predecessors.len() as Pc);
        self.predecessors.resize(image.len() as usize + 1, Vec::new());
        for pc in known.saturating_sub(1)..image.len() {
            let opcode = image.opcode(pc);
            let next = (!opcode.diverts() && opcode != Opcode::PushOption).then_some(pc + 1);
            for next in next.into_iter().chain(image.target(pc).filter(|_| opcode != Opcode::ShowDialogBlock)) {
                self.predecessors[next as usize].push(pc);
            }
        }
    }
}
