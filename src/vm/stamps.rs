//! A *stamp* is an upper bound on when a variable was last written. A search for the write skips all the time since.
//!
//! The slow path stamps what it writes. The fast path does not, so each store starts out *cold*, which sends it to the
//! slow path, and is then *warm*. If it runs again it becomes *hot*: it takes the fast path, and counts as writing all
//! the time. Now and then all stores cool down. So a store that runs once is stamped exactly, and one that runs often
//! costs nothing.

use rustc_hash::FxHashMap;

use super::fast_step::Op;
use super::image::Area;
use super::pages::PAGE;
use super::watch::PathObject;
use super::{Image, LONGEST_FAST_RUN, Location, Object, Pc, RoutineId, Time, Value, Vm, Watch};
use crate::bytecode::{Opcode, RoutineKind};

/// Warming a store up costs about 50 instructions. Running this many per store between coolings holds that to 1% of the
/// time.
const RUN_PER_STORE: Time = if cfg!(test) { 20 } else { 5000 };

/// Each is a time after the write, or 0. Elements and entries have stamps of their own on the heap.
#[derive(Default)]
pub(super) struct Stamps {
    pub globals: Vec<Time>,
    pub others: FxHashMap<Variable, Time>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Variable {
    Global(u32),
    /// That slot, in any call of the routine.
    Slot(RoutineId, u32),
    /// That property, in any entity that runs the script; with None, in any entity at all.
    Property(Option<u16>, u32),
    /// Which object a name means. See [`Vm::rebinding`].
    Names,
}

impl Stamps {
    #[inline]
    pub fn set(&mut self, variable: Variable, time: Time) {
        let stamp = match variable {
            Variable::Global(index) => {
                self.globals.resize(self.globals.len().max(index as usize + 1), 0);
                &mut self.globals[index as usize]
            }
            _ => self.others.entry(variable).or_default(),
        };
        *stamp = time.max(*stamp);
    }

    fn get(&self, variable: Variable) -> Time {
        self.others.get(&variable).copied().unwrap_or(0)
    }
}

impl Image {
    /// The variables that an instruction's fast form writes.
    fn variables_stored(&self, first: Pc) -> impl Iterator<Item = Variable> {
        let fast = self.fast[first as usize];
        let end = if matches!(fast.op, Op::Slow | Op::SlowInLoop) { first } else { first + fast.span() };
        (first..end).filter_map(|pc| {
            let (step, result) = (self.decoded(pc), self.decoded(pc).destination());
            Some(match (step.opcode, result.map(|result| (result.area, result.index))) {
                (Opcode::StoreMember | Opcode::StoreMemberChecked, _) => {
                    Variable::Property(Some(step.x as u16), step.y)
                }
                (_, Some((Area::Slot, slot))) => Variable::Slot(self.routine_at(pc)?, slot),
                (_, Some((Area::Property, index))) => match self.routine(self.routine_at(pc)?) {
                    routine if let (RoutineKind::Method(script), false) = (routine.kind, routine.changes_this) => {
                        Variable::Property(Some(script), index)
                    }
                    _ => Variable::Property(None, index),
                },
                _ => Variable::Global(self.stored_global(pc).filter(|&global| global != u32::MAX)?),
            })
        })
    }
}

impl Vm {
    /// Stops stamping writes, until a checkpoint that has stamps is restored.
    pub fn drop_stamps(&mut self) {
        self.state.stamps = None;
    }

    /// Stamps every write from this state on. Only the first call has any effect.
    pub fn start_stamps(&mut self) {
        if !std::mem::replace(&mut self.patches.stamps_stores, true) {
            self.state.stamps = Some(Stamps::default());
            self.copy_code();
            self.cool_new_code(0);
        }
    }

    pub(super) fn cool_new_code(&mut self, start: Pc) {
        self.patches.covered.resize(self.image.len() as usize, Op::Slow);
        for pc in start..self.image.len() {
            // Code from the prompt makes its lasting writes on the slow path anyway.
            let is_prompt = || self.image.routine_at(pc).is_some_and(|routine| self.image.routine(routine).borrows);
            if self.image.variables_stored(pc).next().is_some() && !is_prompt() {
                self.patches.cover(pc);
            }
        }
    }

    /// Stamps a write by the slow path.
    #[inline]
    pub(super) fn stamp(&mut self, variable: Variable) {
        let time = if self.transaction.is_some() { self.state.heap.now } else { self.state.time };
        if let Some(stamps) = &mut self.state.stamps {
            stamps.set(variable, time + 1);
        }
    }

    /// Warms up the next instruction, which is a store that is not hot. True if the slow path is to run it.
    #[inline(never)]
    pub(super) fn warm_up(&mut self) -> bool {
        let (pc, patches) = (self.state.pc as usize, &mut self.patches);
        let (is_cold, own) = (patches.code[pc].op == Op::Cold, patches.covered[pc]);
        patches.warmed.extend(is_cold.then_some(pc as Pc));
        let is_slow = is_cold && self.state.stamps.is_some() && own != Op::Trap && !own.is_filter();
        patches.code[pc].op = if is_slow { Op::Warm } else { own };
        is_slow
    }

    #[inline]
    pub(super) fn cool_down_if_due(&mut self) {
        let period = LONGEST_FAST_RUN + RUN_PER_STORE * self.patches.warmed.len() as Time;
        if self.state.time > self.patches.cooled_at + period {
            self.stamp_hot_stores();
            self.cool_down();
        }
    }

    /// Brings the stamps up to date, by counting each hot store as having written just now.
    pub(super) fn stamp_hot_stores(&mut self) {
        let Some(stamps) = &mut self.state.stamps else { return };
        for &pc in self.patches.warmed.iter().filter(|&&pc| self.patches.code[pc as usize].op != Op::Warm) {
            self.image.variables_stored(pc).for_each(|variable| stamps.set(variable, self.state.time));
        }
    }

    pub(super) fn cool_down(&mut self) {
        self.patches.cooled_at = self.state.time;
        while let Some(pc) = self.patches.warmed.pop_if(|_| self.state.stamps.is_some()) {
            self.patches.cover(pc);
        }
    }

    /// A time since which the watched place has not been written. Unless `is_exact`, writes into the object that it
    /// holds count too. None if the present state cannot tell.
    pub fn unwritten_since(&mut self, watch: &Watch, is_exact: bool) -> Option<Time> {
        self.stamp_hot_stores();
        let stamps = self.state.stamps.as_ref()?;
        let (mut places, mut since, mut segments) = (Vec::new(), 0, 0);
        let end = self.follow(watch, |PathObject { place, held, holder }| {
            places.extend(place.cloned());
            segments += 1;
            // An entity that lives has lived since its birth, and an id has led to one object since that was made.
            since = since.max(match self.table(holder).filter(|_| held != holder) {
                Some(fields) if held.is_int() => fields.reshaped + LONGEST_FAST_RUN,
                Some(_) => stamps.get(Variable::Names),
                None => 0,
            });
        })?;
        // The start of the watch's path does not exist now, and may have led anywhere.
        if watch.has_path() && segments == 0 {
            return None;
        }
        let held = self.peek(&end).filter(|held| !is_exact && !held.is_str()).and_then(Value::handle);
        let inside = held.map_or(0, |handle| self.state.heap.written[handle as usize] + LONGEST_FAST_RUN);
        places.extend(Some(watch.start().clone()).filter(|start| *start != watch.location));
        places
            .iter()
            .chain([&end])
            .try_fold(since.max(inside), |since, place| Some(since.max(self.stamp_of(place, stamps)?)))
    }

    fn stamp_of(&self, place: &Location, stamps: &Stamps) -> Option<Time> {
        self.peek(place)?;
        let (heap, owner) = (&self.state.heap, place.owner().map(|owner| owner.handle as usize));
        let (object, written) = owner.map(|at| (&heap.objects[at], heap.written[at])).unzip();
        Some(match (place, object) {
            (&Location::Global(whole), _) => {
                let family = (0..).zip(&stamps.globals).filter(|&(global, _)| self.image.is_within(global, whole));
                family.map(|(_, &time)| time).max().unwrap_or(0)
            }
            (&Location::Slot { routine, slot, .. }, _) => stamps.get(Variable::Slot(routine, slot)),
            (&Location::Property(_, index), Some(Object::Entity(entity))) => {
                let [own, any] =
                    [Some(entity.script), None].map(|script| stamps.get(Variable::Property(script, index)));
                own.max(any).min(written? + LONGEST_FAST_RUN)
            }
            (&Location::Element(_, index), Some(Object::Array(array))) => {
                array.cards.of_page(index as usize / PAGE).or(written)? + LONGEST_FAST_RUN
            }
            (Location::Entry(_, key), Some(Object::Hash { table, .. })) => {
                let entry = table.position(key).and_then(|position| table.at(position));
                entry.map_or(table.reshaped, |entry| entry.written) + LONGEST_FAST_RUN
            }
            _ => return None,
        })
    }
}
