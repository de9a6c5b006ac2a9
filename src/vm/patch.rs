//! Breakpoints and watchpoints, as patches to a copy of the fast path's code. What is not armed costs nothing.
//!
//! A *trap* pauses the run, and a *filter* first tests a [condition](super::condition). A *barrier* stands before a
//! store into an object, and sends it to the slow path if that object is watched.

use super::condition::guarded;
use super::fast_step::{FastStep, Op, locate};
use super::image::{Area, Step};
use super::tally::Edge;
use super::{Handle, Kind, Location, Pc, Time, UnitId, Value, Vm, Watch, fusion};
use crate::bytecode::Opcode;

/// The run pauses before this instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trap {
    pub pc: Pc,
    /// A condition, compiled for this place, and the truth to stop for. While it has the other, the run need not pause.
    pub condition: Option<(UnitId, bool)>,
}

impl Trap {
    pub fn at(pc: Pc) -> Self {
        Self { pc, condition: None }
    }
}

#[derive(Default)]
pub(super) struct Patches {
    /// The image's code with the patches in; empty until it first needs any.
    pub code: Vec<FastStep>,
    is_armed: bool,
    /// The original instructions that filters and barriers have replaced.
    pub displaced: Vec<FastStep>,
    /// The objects whose stores must take the slow path.
    pub watched_objects: Vec<Handle>,
    /// The code as [conditions](super::condition) run it; empty until one is first armed.
    pub guarded: Vec<FastStep>,
    /// A dummy tally for while conditions run. Nothing reads it.
    pub uncounted: Vec<Edge>,
    /// How many more instructions of conditions may run before [`Vm::run`] returns.
    pub allowance: Time,
    /// The globals that the running condition has written on the fast path, each with its old value.
    pub overwritten: Vec<(u32, Value)>,
    /// The program's argument stack, while a condition in base code has its own.
    pub arguments: Vec<Value>,
    traps: Vec<Trap>,
    /// The variables that are watched, or that lead to what is, each with the stores that it ignores.
    pub watched: Vec<(Location, Vec<Pc>)>,
    /// Whether stores of elements, and stores of properties, have barriers.
    barriers: (bool, bool),
    /// The patches that `watched` and `barriers` call for.
    stores: Vec<(Pc, FastStep)>,
    patched: Vec<Pc>,
    // The rest is for [stamps](super::stamps).
    pub stamps_stores: bool,
    /// The real op of each store that is cold or warm.
    pub covered: Vec<Op>,
    /// The stores that have run since they last cooled down.
    pub warmed: Vec<Pc>,
    pub cooled_at: Time,
}

impl Patches {
    /// The code that the fast path runs: the patched copy if there is one, and else `plain`.
    #[inline(always)]
    pub fn over<'a>(&'a self, plain: &'a [FastStep]) -> &'a [FastStep] {
        if self.code.is_empty() { plain } else { &self.code }
    }

    /// Makes a store cold.
    pub fn cover(&mut self, pc: Pc) {
        self.covered[pc as usize] = self.get(pc).op;
        self.code[pc as usize].op = Op::Cold;
    }

    /// The instruction at `pc`, with its real op even if it is cold or warm. `set` likewise leaves it cold or warm.
    fn get(&self, pc: Pc) -> FastStep {
        match self.code[pc as usize] {
            fast @ FastStep { op: Op::Cold | Op::Warm, .. } => FastStep { op: self.covered[pc as usize], ..fast },
            fast => fast,
        }
    }

    fn set(&mut self, pc: Pc, fast: FastStep) {
        let was = std::mem::replace(&mut self.code[pc as usize], fast).op;
        if let Op::Cold | Op::Warm = was {
            (self.covered[pc as usize], self.code[pc as usize].op) = (fast.op, was);
        }
    }
}

impl Vm {
    /// Replaces what is armed.
    pub fn arm(&mut self, traps: Vec<Trap>, watches: Vec<Watch>) {
        let is_armed = !traps.is_empty() || !watches.is_empty();
        let was_armed = std::mem::replace(&mut self.patches.is_armed, is_armed);
        let watched: Vec<_> = watches.iter().map(|watch| (watch.start().clone(), watch.ignored.clone())).collect();
        (self.observer.has_paths, self.observer.watched) = (watches.iter().any(Watch::has_path), watches);
        self.patches.watched_objects.clear();
        if !is_armed {
            return self.unpatch();
        } else if was_armed && traps == self.patches.traps && watched == self.patches.watched {
            return;
        }
        // Finding the stores reads all the code, and a search arms the same watch again and again.
        if watched != self.patches.watched {
            (self.patches.watched, self.patches.barriers) = (watched, (false, false));
            self.patches.stores = self.store_patches(0);
        }
        self.patches.traps = traps;
        self.repatch();
    }

    /// Adds to what is armed.
    pub fn add_traps(&mut self, traps: Vec<Trap>) {
        if !self.patches.is_armed {
            return self.arm(traps, Vec::new());
        }
        self.patches.traps.extend(&traps);
        // A filter may have displaced a superinstruction that covers one of the new traps.
        let mut before = traps.iter().flat_map(|trap| trap.pc.saturating_sub(fusion::LONGEST - 1)..trap.pc);
        if before.any(|pc| self.patches.get(pc).op.is_filter()) {
            self.repatch()
        } else {
            self.apply(Vec::new(), &traps)
        }
    }

    pub(super) fn copy_code(&mut self) {
        let copied = self.patches.code.len();
        self.patches.code.extend_from_slice(&self.image.fast[copied..]);
    }

    pub(super) fn patch_new_code(&mut self, start: Pc) {
        if !self.patches.code.is_empty() || self.patches.stamps_stores {
            self.copy_code();
        }
        if self.patches.stamps_stores {
            self.cool_new_code(start);
        }
        let stores = self.store_patches(start);
        self.patches.stores.extend(&stores);
        if self.patches.is_armed {
            self.apply(stores, &[]);
        }
        if !self.patches.guarded.is_empty() {
            self.guard_new_code();
        }
    }

    fn guard_new_code(&mut self) {
        let (image, patches) = (&self.image, &mut self.patches);
        patches.guarded.extend((patches.guarded.len() as Pc..image.len()).map(|pc| guarded(image, pc)));
    }

    /// Finds the objects that watched places hold or lie in. Only the slow path can change which those are.
    #[inline]
    pub(super) fn refresh_barriers(&mut self) {
        if !self.observer.is_watching() {
            return;
        }
        let mut watched_objects = std::mem::take(&mut self.patches.watched_objects);
        let mut barriers = self.patches.barriers;
        watched_objects.clear();
        let mut barrier = |object: Value| {
            let (handle, kind) = match object.kind() {
                Kind::Array(handle) | Kind::Hash(handle) => (handle, &mut barriers.0),
                Kind::Entity(handle) => (handle, &mut barriers.1),
                _ => return,
            };
            *kind = true;
            watched_objects.push(handle);
        };
        for watch in &self.observer.watched {
            let end = self.follow(watch, |passed| barrier(passed.holder));
            for place in end.iter().chain(watch.has_path().then(|| watch.start())) {
                let owner = place.owner().and_then(|owner| self.identified(owner));
                [owner, self.peek(place)].into_iter().flatten().for_each(&mut barrier);
            }
        }
        self.patches.watched_objects = watched_objects;
        if std::mem::replace(&mut self.patches.barriers, barriers) != barriers {
            self.patches.stores = self.store_patches(0);
            self.repatch();
        }
    }

    fn unpatch(&mut self) {
        while let Some(pc) = self.patches.patched.pop() {
            self.patches.set(pc, self.image.fast[pc as usize]);
        }
        self.patches.displaced.clear();
    }

    fn repatch(&mut self) {
        self.copy_code();
        self.unpatch();
        self.apply(self.patches.stores.clone(), &self.patches.traps.clone());
    }

    fn apply(&mut self, stores: Vec<(Pc, FastStep)>, traps: &[Trap]) {
        // Unfuse first: a superinstruction would skip a patch within it, and lacks the operands that a barrier needs.
        let within = stores.iter().map(|&(pc, _)| (pc, pc + 1)).chain(traps.iter().map(|trap| (trap.pc, trap.pc)));
        for (pc, end) in within {
            for first in pc.saturating_sub(fusion::LONGEST - 1)..end {
                if first + self.patches.get(first).span() > pc {
                    self.patch(first, self.image.unfused(first));
                }
            }
        }
        for (pc, mut patch) in stores {
            if patch.op != Op::Slow {
                patch.b = self.patches.displaced.len() as u32;
                self.patches.displaced.push(self.patches.get(pc));
            }
            self.patch(pc, patch);
        }
        for &Trap { pc, condition } in traps {
            let filter = condition.and_then(|(unit, wanted)| Some((self.filter_entry(unit, pc)?, wanted)));
            // Several filters at one place form a chain, each displacing the one before.
            let patch = filter.map_or(FastStep::bare(Op::Trap), |(entry, wanted)| {
                self.guard_new_code();
                self.patches.displaced.push(self.patches.get(pc));
                self.filter(entry, wanted, pc)
            });
            self.patch(pc, patch);
        }
    }

    fn patch(&mut self, pc: Pc, fast: FastStep) {
        self.patches.set(pc, fast);
        self.patches.patched.push(pc);
    }

    /// The patches for the instructions from `start` on that can write a watched place. A built-in's shortcut needs
    /// none, since it checks for watched objects itself.
    fn store_patches(&self, start: Pc) -> Vec<(Pc, FastStep)> {
        let (elements, properties) = self.patches.barriers;
        let patch = |pc: Pc| {
            let (step, op) = (&self.image.steps[pc as usize], self.image.fast[pc as usize].op);
            let stores_into = match op {
                _ if self.patches.watched.iter().all(|(_, ignored)| ignored.binary_search(&pc).is_ok()) => return None,
                Op::Slow => return None,
                Op::StoreElement => elements,
                Op::StoreMember => properties,
                _ => false,
            };
            if let Some((zone, a)) = locate(&step.refs[0]).filter(|_| stores_into) {
                Some(FastStep { a, zones: [zone; 3], ..FastStep::bare(Op::Barrier) })
            } else if properties && step.destination().is_some_and(|result| result.area == Area::Property) {
                Some(FastStep::bare(Op::BarrierThis))
            } else {
                self.writes_watched_variable(step, pc).then_some(FastStep::bare(Op::Slow))
            }
        };
        let code = if self.patches.watched.is_empty() { 0..0 } else { start..self.image.len() };
        code.filter_map(|pc| Some((pc, patch(pc)?))).collect()
    }

    fn writes_watched_variable(&self, step: &Step, pc: Pc) -> bool {
        let mut watched = self
            .patches
            .watched
            .iter()
            .filter(|(_, ignored)| ignored.binary_search(&pc).is_err())
            .map(|(place, _)| place);
        if matches!(step.opcode, Opcode::VariableSet | Opcode::NodeEntry) {
            return watched.any(|location| *location == Location::Global(step.x));
        }
        let Some(result) = step.destination() else { return false };
        watched.any(|location| match (location, result.area) {
            (Location::Global(index), Area::Global) => self.image.is_within(result.index, *index),
            (Location::Slot { routine, slot, .. }, Area::Slot) => {
                *slot == result.index && self.image.routine(*routine).code.contains(&pc)
            }
            _ => false,
        })
    }
}
