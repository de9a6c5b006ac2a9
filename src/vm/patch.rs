//! Breakpoints and watchpoints, as patches to a copy of the sprint's code. What is not armed
//! costs nothing.

use super::calls::SPARE_SLOTS;
use super::image::{Area, Ref, Step};
use super::quick::{Op, Quick, locate};
use super::{Handle, Kind, Location, Pc, UnitId, Value, Vm, Watch};
use crate::bytecode::Opcode;

/// The run pauses before this instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trap {
    pub pc: Pc,
    /// A prompt's unit, compiled for this place, and a truth. The run need not pause until it has that.
    pub condition: Option<(UnitId, bool)>,
}

impl Trap {
    pub fn at(pc: Pc) -> Self {
        Self { pc, condition: None }
    }
}

#[derive(Default)]
pub(super) struct Patches {
    /// The image's code with the patches in; empty until something is first armed.
    pub code: Vec<Quick>,
    pub active: bool,
    /// Instructions that a filter or a shield stands in front of.
    pub displaced: Vec<Quick>,
    /// The objects whose stores must go slow.
    pub shielded: Vec<Handle>,
    traps: Vec<Trap>,
    /// The variables that are watched, or that lead to what is, each with the stores that it ignores.
    watched: Vec<(Location, Vec<Pc>)>,
    /// Whether stores of elements, and stores of properties, have shields.
    shields: (bool, bool),
    patched: Vec<Pc>,
}

impl Vm {
    /// Replaces what is armed.
    pub fn arm(&mut self, traps: Vec<Trap>, watches: Vec<Watch>) {
        self.patches.active = !traps.is_empty() || !watches.is_empty();
        let watched: Vec<_> = watches.iter().map(|watch| (watch.start().clone(), watch.ignored.clone())).collect();
        (self.observer.has_ways, self.observer.watched) = (watches.iter().any(Watch::has_way), watches);
        if self.patches.active && (traps != self.patches.traps || watched != self.patches.watched) {
            (self.patches.traps, self.patches.watched, self.patches.shields) = (traps, watched, (false, false));
            self.repatch();
        }
    }

    /// Adds to what is armed.
    pub fn add_traps(&mut self, traps: Vec<Trap>) {
        if !self.patches.active {
            return self.arm(traps, Vec::new());
        }
        let first = self.patches.traps.len();
        self.patches.traps.extend(traps);
        self.patch_traps(first);
    }

    #[inline]
    pub(super) fn next_op(&self) -> Op {
        let code = if self.patches.active { &self.patches.code } else { &self.image.quick };
        code[self.state.pc as usize].op
    }

    pub(super) fn patch_new_code(&mut self, start: Pc) {
        if !self.patches.code.is_empty() {
            self.patches.code.extend_from_slice(&self.image.quick[start as usize..]);
            self.patch_stores(start);
        }
    }

    /// Finds the objects that watched places hold or lie in. Only the general step changes those.
    #[inline]
    pub(super) fn refresh_shields(&mut self) {
        if !self.observer.is_watching() {
            return;
        }
        let mut shielded = std::mem::take(&mut self.patches.shielded);
        let mut shields = self.patches.shields;
        shielded.clear();
        let mut shield = |object: Value| {
            let (handle, kind) = match object.kind() {
                Kind::Array(handle) | Kind::Hash(handle) => (handle, &mut shields.0),
                Kind::Entity(handle) => (handle, &mut shields.1),
                _ => return,
            };
            *kind = true;
            shielded.push(handle);
        };
        for watch in &self.observer.watched {
            let end = self.follow(watch, &mut shield);
            for place in end.iter().chain(watch.has_way().then(|| watch.start())) {
                let owner = place.owner().and_then(|owner| self.identified(owner));
                [owner, self.peek(place)].into_iter().flatten().for_each(&mut shield);
            }
        }
        self.patches.shielded = shielded;
        if std::mem::replace(&mut self.patches.shields, shields) != shields {
            self.repatch();
        }
    }

    fn repatch(&mut self) {
        let patches = &mut self.patches;
        if patches.code.is_empty() {
            patches.code.clone_from(&self.image.quick);
        }
        for pc in patches.patched.drain(..) {
            patches.code[pc as usize] = self.image.quick[pc as usize];
        }
        patches.displaced.clear();
        self.patch_stores(0);
        self.patch_traps(0);
    }

    fn patch_traps(&mut self, first: usize) {
        for position in first..self.patches.traps.len() {
            let Trap { pc, condition } = self.patches.traps[position];
            let shared = matches!(self.patches.code[pc as usize].op, Op::Trap | Op::Filter);
            match condition.and_then(|(unit, wanted)| Some((self.filter_entry(unit, pc)?, wanted))).filter(|_| !shared)
            {
                Some((entry, wanted)) => {
                    self.displace(pc, Quick { a: entry, c: (!wanted).into(), ..Quick::bare(Op::Filter) })
                }
                None => self.patch(pc, Quick::bare(Op::Trap)),
            }
        }
    }

    fn patch(&mut self, pc: Pc, quick: Quick) {
        self.patches.code[pc as usize] = quick;
        self.patches.patched.push(pc);
    }

    fn displace(&mut self, pc: Pc, guard: Quick) {
        self.patches.displaced.push(self.patches.code[pc as usize]);
        self.patch(pc, Quick { b: self.patches.displaced.len() as u32 - 1, ..guard });
    }

    /// Patches the instructions from `start` on that can write a watched place.
    fn patch_stores(&mut self, start: Pc) {
        if self.patches.watched.is_empty() {
            return;
        }
        let (elements, properties) = self.patches.shields;
        for pc in start..self.image.len() {
            let (step, op) = (&self.image.steps[pc as usize], self.image.quick[pc as usize].op);
            let stores_into = match op {
                _ if self.patches.watched.iter().all(|(_, ignored)| ignored.binary_search(&pc).is_ok()) => continue,
                Op::Slow => continue,
                Op::StoreElement | Op::StoreEntry => elements,
                Op::StoreMember => properties,
                _ => false,
            };
            if let Some((zone, a)) = locate(&step.refs[0]).filter(|_| stores_into) {
                self.displace(pc, Quick { a, zones: [zone; 3], ..Quick::bare(Op::Shield) });
            } else if properties && step.destination().is_some_and(|result| result.area == Area::Property) {
                self.displace(pc, Quick::bare(Op::ShieldThis));
            } else if self.writes_watched_variable(step, pc) {
                self.patch(pc, Quick::bare(Op::Slow));
            }
        }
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

    /// Where a condition starts, if it can run in the frame of the code at `site`: it writes only
    /// slots above that frame, stays within the spare ones, calls nothing and cannot loop.
    pub fn filter_entry(&self, unit: UnitId, site: Pc) -> Option<Pc> {
        let routine = *self.image.units[unit as usize].routines.first()?;
        let (condition, host) =
            (self.image.entries[routine as usize], self.image.entries[self.image.routine_at(site)? as usize]);
        let harmless = |pc: Pc| {
            let (step, op) = (&self.image.steps[pc as usize], self.image.quick[pc as usize].op);
            let above =
                |result: &Ref| matches!(result.area, Area::Temporary | Area::Slot) && result.index >= host.frame_size;
            let pure = !matches!(op, Op::Slow | Op::Base | Op::Call | Op::Send | Op::Return | Op::StoreMember)
                && (!step.allocates || matches!(op, Op::ComputeVar | Op::Shortcut));
            pure && step.destination().is_none_or(above) && self.image.target(pc).is_none_or(|target| target > pc)
        };
        let fits = condition.frame_size <= host.frame_size + SPARE_SLOTS && condition.reach <= host.reach;
        (fits && self.image.routine(routine).code.clone().all(harmless)).then_some(condition.pc)
    }
}
