//! Menus. Where each option is offered just before its menu, its condition is the guard of its arm. Where options are
//! added as the code runs, each has a variable that says whether it was offered.

use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::routines::Instance;
use super::{Lifted, Lifter, Path};
use crate::bytecode::{Opcode, Type};
use crate::story::model::{Expr, Exprs, Intent, Kind, Var};
use crate::vm::{Decoded, Meaning, Operation, Pc, Value, Vm};

#[derive(Clone)]
pub(super) struct Offer {
    pub pc: Pc,
    pub available: Expr,
}

/// The instructions whose options may be waiting at a menu.
struct Gathered {
    /// In the order of the code, each with the condition under which it was offered, if that needs no variable.
    offers: Vec<(Pc, Option<Expr>)>,
    /// They can come only in that order, and each only once.
    is_ordered: bool,
}

/// The labels of the options that a built-in adds. None if only running it can tell.
pub fn offered_by(vm: &Vm, pc: Pc) -> Option<Vec<String>> {
    let Some(Meaning::Say(options_in)) = vm.image().meaning(pc) else { return Some(Vec::new()) };
    vm.pushed(pc).first()?.1.map(|format| options_in(vm.str(format)))
}

impl Lifter<'_> {
    pub(super) fn offer(&mut self, path: &mut Path, count: usize) {
        let (var, count) = (self.offered(path.pc), self.constant(Value::int(count as i32)));
        path.at = self.assign(path.at, var, count);
    }

    fn offered(&mut self, pc: Pc) -> Var {
        if !self.offered.contains_key(&pc) {
            let waiting = Value::int(self.host.waiting.get(&pc).copied().unwrap_or(0));
            let var = self.add_variable(String::new(), Kind::Offered(pc), Type::INT, Some(waiting));
            self.offered.insert(pc, var);
        }
        self.offered[&pc]
    }

    pub(super) fn menu(&mut self, instance: &mut Instance, path: &mut Path, step: &Decoded) -> Lifted<()> {
        if instance.aliases.is_some() {
            return Err("nothing can be proved of a host file that shows a menu".into());
        }
        // Each way on: its guard, what the player does, where it leads, and the menu's result.
        let mut ways: Vec<(Expr, Intent, Pc, Expr)> = Vec::new();
        let (pc, mut clears) = (path.pc, Vec::new());
        for (Offer { pc: origin, available }, number) in std::mem::take(&mut path.offers).into_iter().zip(1..) {
            let target = self.game.vm().image().decoded(origin).x;
            ways.push((available, Intent::Choose((origin, 0)), target, self.constant(Value::int(number))));
        }
        let Gathered { offers, is_ordered } = self.gathered(pc)?;
        let mut before = if is_ordered && ways.is_empty() { self.constant(Value::int(0)) } else { Exprs::UNKNOWN };
        for (origin, known) in offers {
            let (is_sure, known) =
                (known == Some(Exprs::TRUE), known.filter(|&guard| is_ordered || guard == Exprs::TRUE));
            let (var, count) = (self.offered(origin), offered_by(self.game.vm(), origin).map(|labels| labels.len()));
            let held = self.load(var);
            let guard = known.unwrap_or_else(|| self.truth(held, Type::INT));
            self.tested_offers.extend(known.is_none().then_some(var));
            clears.push(var);
            if step.base {
                ways.push((guard, Intent::Choose((origin, 0)), self.after_label(origin, path)?, Exprs::NULL));
                continue;
            }
            let Some(count) = count else {
                ways.push((Exprs::UNKNOWN, Intent::Choose((origin, 0)), pc + 1, Exprs::UNKNOWN));
                before = Exprs::UNKNOWN;
                continue;
            };
            for index in 0..count as u32 {
                let own = self.constant(Value::int(index as i32 + 1));
                let number = self.apply(Operation::Arithmetic(Opcode::Sum, Type::INT), &[before, own]);
                ways.push((guard, Intent::Choose((origin, index)), pc + 1, number));
            }
            let added = if is_sure { self.constant(Value::int(count as i32)) } else { held };
            before = self.apply(Operation::Arithmetic(Opcode::Sum, Type::INT), &[before, added]);
            before = self.spill(&mut path.at, before);
        }
        let any = self.model.exprs.join(true, ways.iter().map(|way| way.0));
        let none = (self.model.exprs.not(any), Intent::None, pc + 1, self.constant(Value::int(0)));
        ways.extend(Some(none).filter(|none| none.0 != Exprs::FALSE));
        let next = self.branch(path.at, ways.iter().map(|&(guard, intent, ..)| (guard, intent)), clears);
        for (at, (_, intent, target, number)) in next.into_iter().zip(ways).rev() {
            let mut way = Path { at, ..path.clone() };
            if !step.base {
                self.write(instance, &mut way, &step.refs[0], number)?;
            }
            way.has_more &= intent == Intent::None;
            instance.paths.push(Path { pc: target, ..way });
        }
        Ok(())
    }

    /// Where a base option goes on once it is picked. Its label runs as part of the menu, and must change nothing.
    fn after_label(&mut self, option: Pc, menu: &Path) -> Lifted<Pc> {
        let image = self.game.vm().image();
        let label = image.decoded(option + 1);
        let code = (label.x..image.len()).take_while(|&pc| image.opcode(pc) != Opcode::DialogBlockEnd);
        let acts = |pc| match image.opcode(pc) {
            Opcode::FunctionReturn | Opcode::FunctionNoReturn => self.host.functions_act,
            opcode => opcode == Opcode::RunCommand,
        };
        let is_cleared =
            |last| matches!(*image.decoded(last), Decoded { opcode: Opcode::ClearArguments, x: 0, y: 255, .. });
        if label.opcode != Opcode::ShowDialogBlock
            || code.clone().any(acts)
            || !code.clone().last().is_some_and(is_cleared)
        {
            return self.refuse(option, "an option whose label does more than show text");
        }
        self.model.instructions.extend(code.chain([option + 1]).map(|pc| (pc, menu.at)));
        Ok(option + 2)
    }

    /// Goes backward from a menu, as far as the menus before it.
    fn gathered(&mut self, menu: Pc) -> Lifted<Gathered> {
        let mut found = Gathered { offers: Vec::new(), is_ordered: true };
        if !self.host.gathers {
            return Ok(found);
        }
        let vm = self.game.vm();
        let (mut heap, mut seen, mut passed) = (BinaryHeap::from([menu]), FxHashSet::default(), FxHashSet::default());
        // Whether some path to the menu skips the instructions still to be visited, and whether one goes round a loop.
        let (mut is_bypassed, mut has_turned) = (false, false);
        // What may be written from here to the menu, and whether that may be anything.
        let (mut written, mut has_effects) = (FxHashSet::<Var>::default(), false);
        while let Some(pc) = heap.pop() {
            let is_passed = heap.is_empty() && !is_bypassed;
            written.extend(vm.image().stored_global(pc).and_then(|global| self.globals.get(&global)));
            has_effects |= vm.image().opcode(pc) == Opcode::RunCommand && !vm.game_commands.is_empty();
            // An option that only its own condition guards was offered if that condition still holds.
            if let (Some((option, guard)), Some(&Some(test)), true) =
                (found.offers.last_mut(), self.host.tests.get(&pc), is_passed)
                && *option == pc + 1
                && self.predecessors[*option as usize] == [pc]
                && !(has_effects || self.host.functions_act)
                && self
                    .model
                    .exprs
                    .variables(test)
                    .iter()
                    .all(|var| self.model.variable(*var).kind.lasts() && !written.contains(var))
            {
                *guard = Some(test);
            }
            let labels = offered_by(vm, pc);
            if vm.image().opcode(pc) == Opcode::PushOption || labels.as_ref().is_none_or(|labels| !labels.is_empty()) {
                found.offers.push((pc, (is_passed && labels.is_some()).then_some(Exprs::TRUE)));
                found.is_ordered &= !has_turned;
            }
            passed.extend((!has_turned).then_some(pc));
            is_bypassed |= self.begins_routine(pc) || vm.image().opcode(pc.saturating_sub(1)) == Opcode::PushOption;
            for &before in &self.predecessors[pc as usize] {
                if matches!(vm.image().opcode(before), Opcode::Menu | Opcode::RunOptions) {
                    is_bypassed = true;
                    continue;
                }
                has_turned |= before >= pc;
                is_bypassed |= has_turned;
                found.is_ordered &= !(has_turned && passed.contains(&before));
                heap.extend(seen.insert(before).then_some(before));
            }
        }
        found.offers.reverse();
        self.spend(seen.len()).map(|()| found)
    }
}
