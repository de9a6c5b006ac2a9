//! Transactions: running code beside a stopped program, and then either undoing its effects or keeping them.
//!
//! An evaluation, such as `print`, is undone, and an edit is kept. Either way the program ends up at the same
//! instruction and time. Undoing uses a journal of what was overwritten, so its cost follows the work done and not the
//! size of the heap.

use rustc_hash::FxHashMap;

use super::heap::Mark;
use super::scheduler::Counts;
use super::state::Rest;
use super::{Fault, Handle, Location, Object, Pc, Time, UnitId, Value, Vm, VmResult};

/// A token for an open transaction, which [`Vm::end_transaction`] consumes.
#[must_use]
pub struct Transaction(());

pub(super) struct Journal {
    /// How many frames the program has.
    pub depth: usize,
    /// The transaction's first frame: the one above the program's, or the program's last for a breakpoint's condition.
    pub outermost: usize,
    /// The frame whose slots the code may use.
    pub borrows: usize,
    pub pc: Pc,
    pub time: Time,
    ended: bool,
    pub rest: Rest,
    heap: Mark,
    /// The number of threads at the start, and their counters. A transaction can only add threads.
    threads: (usize, Counts),
    /// The first old value of each place written.
    cells: FxHashMap<Location, Value>,
    /// A copy of each object that changed in more than one cell, from just before that change.
    reshaped: FxHashMap<Handle, Object>,
    /// How many watched writes were waiting to be taken.
    writes: usize,
    /// Transactions nest, as when a `print` calls a function that the host file answers with an `eval`.
    outer: Option<Box<Journal>>,
}

impl Journal {
    /// The program's own time, which does not count the instructions of any transaction.
    pub fn real_time(&self) -> Time {
        self.outer.as_ref().map_or(self.time, |outer| outer.real_time())
    }
}

impl Vm {
    /// Opens a transaction whose code may use the locals of `frame`. After [`Vm::call_unit`], [`Vm::run`] runs that
    /// code, ignores traps, and gives [`super::Event::Ended`] when it is done.
    pub fn begin_transaction(&mut self, frame: usize) -> Transaction {
        let state = &mut self.state;
        self.transaction = Some(Journal {
            depth: state.frames.len(),
            outermost: state.frames.len(),
            borrows: frame.min(state.frames.len().saturating_sub(1)),
            pc: state.pc,
            time: state.time,
            ended: state.ended,
            rest: state.rest.clone(),
            heap: state.heap.mark(),
            threads: (state.scheduler.threads.len(), state.scheduler.counts),
            cells: FxHashMap::default(),
            reshaped: FxHashMap::default(),
            writes: self.observer.writes.len(),
            outer: self.transaction.take().map(Box::new),
        });
        // With the free list hidden, new objects go at the end of the heap, so a handle shows whose an object is.
        state.heap.unused = 0;
        Transaction(())
    }

    pub fn in_transaction(&self) -> bool {
        self.transaction.is_some()
    }

    /// Calls a unit's first routine within the open transaction.
    pub fn call_unit(&mut self, unit: UnitId) -> VmResult<()> {
        let routine =
            *self.image.units[unit as usize].routines.first().ok_or_else(|| Fault::new("there is nothing to run"))?;
        self.initialise(unit)?;
        let host =
            self.transaction.as_ref().and_then(|transaction| self.state.frames.get(transaction.borrows)).copied();
        let above = self.image.routine(self.frame().routine).frame_size;
        self.state.pc = self.enter(routine, above, &[])?;
        if let (Some(frame), Some(host)) = (self.state.frames.last_mut(), host) {
            (frame.this, frame.other) = (host.this, host.other);
        }
        let rest = &mut self.state.rest;
        (rest.block, rest.menu) = (None, None);
        rest.arguments.clear();
        self.state.ended = false;
        self.observer.returned = Value::NULL;
        Ok(())
    }

    /// Within a transaction, skips the `call` that is next, as if it had returned `result`.
    pub fn skip_call(&mut self, result: Value) {
        let step = &self.image.steps[self.state.pc as usize];
        let slot = self.frame().base + step.top - step.count;
        self.state.stack[slot as usize] = result;
        self.state.pc += 1;
    }

    /// The value that the transaction's code ended with.
    pub fn unit_result(&self) -> Value {
        self.state.rest.arguments.last().copied().unwrap_or(self.observer.returned)
    }

    pub fn end_transaction(&mut self, _: Transaction, keep: bool) {
        let Some(journal) = self.transaction.take() else { return };
        let state = &mut self.state;
        (state.pc, state.time, state.ended) = (journal.pc, journal.time, journal.ended);
        state.frames.truncate(journal.depth);
        state.heap.unused = journal.heap.unused;
        self.transaction = journal.outer.map(|outer| *outer);
        if keep {
            let Rest { arguments, block, menu, .. } = journal.rest;
            state.rest = Rest { arguments, block, menu, ..std::mem::take(&mut state.rest) };
            // The outer transaction may still be undone, so it inherits the journal.
            if let Some(outer) = &mut self.transaction {
                for (handle, object) in
                    journal.reshaped.into_iter().filter(|(at, _)| (*at as usize) < outer.heap.objects)
                {
                    outer.reshaped.entry(handle).or_insert(object);
                }
            }
            return journal.cells.into_iter().for_each(|(location, old)| self.journal(&location, old));
        }
        state.rest = journal.rest;
        state.scheduler.truncate(journal.threads.0, journal.threads.1);
        for (handle, object) in journal.reshaped {
            state.heap.objects[handle as usize] = object;
        }
        for (location, old) in journal.cells {
            if let Some(cell) = self.cell(&location) {
                *cell = old;
            }
        }
        self.state.heap.release(journal.heap);
        self.observer.writes.truncate(journal.writes);
    }

    fn cell(&mut self, location: &Location) -> Option<&mut Value> {
        let frame = location.call().and_then(|call| self.frame_of(call));
        let state = &mut self.state;
        match *location {
            Location::Global(index) => state.globals.get_mut(index as usize),
            Location::Slot { slot, .. } => state.stack.get_mut((state.frames[frame?].base + slot) as usize),
            Location::Element(owner, index) => state.heap.element_mut(owner.handle, index as usize),
            Location::Property(owner, index) => match state.heap.change(owner.handle)? {
                Object::Entity(entity) => entity.properties.get_mut(index as usize),
                _ => None,
            },
            Location::Entry(..) => None,
        }
    }

    /// Notes the old value of a place, unless the transaction itself created that place.
    pub(super) fn journal(&mut self, location: &Location, old: Value) {
        let frame = self.transaction.as_ref().and(location.call()).and_then(|call| self.frame_of(call));
        let Some(journal) = &mut self.transaction else { return };
        let older = match location {
            Location::Slot { .. } => frame.is_some_and(|frame| frame < journal.depth),
            _ => location.owner().is_none_or(|owner| (owner.handle as usize) < journal.heap.objects),
        };
        if older {
            journal.cells.entry(location.clone()).or_insert(old);
        }
    }

    /// Borrows an object for a change to more than one cell. An open transaction first keeps a copy.
    pub(super) fn object_to_change(&mut self, value: Value) -> Option<&mut Object> {
        let (handle, object) = (value.handle()?, self.state.heap.get_mut(value)?);
        if let Some(journal) = self.transaction.as_mut().filter(|journal| (handle as usize) < journal.heap.objects) {
            journal.reshaped.entry(handle).or_insert_with(|| object.clone());
        }
        Some(object)
    }
}
