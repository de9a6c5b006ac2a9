//! Reading and writing variables on the slow path, where watchpoints, `why` and the journal see it.

use std::rc::Rc;

use super::image::{Area, Ref};
use super::stamps::Variable;
use super::{CallId, Datum, Handle, Object, Pc, RoutineId, Time, Value, Vm, VmResult, Watch, Write};
use crate::bytecode::{Constant, Global, RoutineKind, Type};

/// Identifies one object over the whole run. A handle alone cannot, since it is reused after a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    pub handle: Handle,
    pub born: Time,
}

/// A place that holds a value. It means the same place at any time of the run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Global(u32),
    Slot { call: CallId, routine: RoutineId, slot: u32 },
    Element(Identity, u32),
    Entry(Identity, Rc<str>),
    Property(Identity, u32),
}

impl Location {
    /// The object that it is part of.
    pub fn owner(&self) -> Option<Identity> {
        match self {
            Self::Global(_) | Self::Slot { .. } => None,
            Self::Element(owner, _) | Self::Entry(owner, _) | Self::Property(owner, _) => Some(*owner),
        }
    }

    /// The call that it is a slot of.
    pub fn call(&self) -> Option<CallId> {
        if let Self::Slot { call, .. } = self { Some(*call) } else { None }
    }

    /// When the place came into existence.
    pub fn born(&self) -> Time {
        match self {
            Self::Slot { call, .. } => call.born,
            _ => self.owner().map_or(0, |owner| owner.born),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Access {
    pub location: Location,
    pub value: Value,
    pub pc: Pc,
    /// The value was stored there, and not read.
    pub is_write: bool,
}

pub(super) struct Observer {
    /// A write to one of these, or into the collection or entity that it holds, is noted.
    pub watched: Vec<Watch>,
    pub has_paths: bool,
    pub writes: Vec<Write>,
    pub accesses: Option<Vec<Access>>,
    pub returned: Value,
    pub answered: Value,
}

impl Default for Observer {
    fn default() -> Self {
        let (returned, answered) = (Value::NULL, Value::NULL);
        Self { watched: Vec::new(), has_paths: false, writes: Vec::new(), accesses: None, returned, answered }
    }
}

impl Observer {
    #[inline]
    pub fn is_watching(&self) -> bool {
        !self.watched.is_empty()
    }

    /// The next time at which a watched place comes into existence. It may start out holding a collection, with no
    /// write to announce that, so the run must pause there and set its barriers.
    pub fn next_birth(&self, now: Time) -> Time {
        let births = self.watched.iter().flat_map(|watch| [watch.location.born(), watch.start().born()]);
        let births = births.flat_map(|born| [born, born + 1]);
        births.filter(|&born| born > now).min().unwrap_or(Time::MAX)
    }
}

impl Vm {
    pub fn take_writes(&mut self) -> Vec<Write> {
        std::mem::take(&mut self.observer.writes)
    }

    /// Starts noting what the slow path reads and writes.
    pub fn trace_accesses(&mut self) {
        self.observer.accesses = Some(Vec::new());
    }

    /// What was read and written since [`Vm::trace_accesses`], which this ends.
    pub fn take_accesses(&mut self) -> Vec<Access> {
        self.observer.accesses.take().unwrap_or_default()
    }

    #[inline]
    pub(super) fn note_read(&mut self, value: Value, location: impl FnOnce(&Self) -> Location) {
        self.note_access(value, false, location);
    }

    #[inline]
    pub(super) fn note_access(&mut self, value: Value, is_write: bool, location: impl FnOnce(&Self) -> Location) {
        /// Plenty for one statement; a function that it calls may read without end.
        const KEPT: usize = 4096;
        if self.observer.accesses.is_some() {
            let access = Access { location: location(self), value, pc: self.state.pc, is_write };
            let accesses = self.observer.accesses.get_or_insert_default();
            accesses.truncate(KEPT);
            accesses.push(access);
        }
    }

    /// Writes the cell of a location, and tells the journal, the trace of accesses and the watches.
    #[inline]
    pub(super) fn store(
        &mut self,
        location: impl FnOnce(&Self) -> Location,
        value: Value,
        cell: impl FnOnce(&mut Self) -> Option<&mut Value>,
    ) {
        let ends = self.ends();
        let Some(old) = cell(self).map(|cell| std::mem::replace(cell, value)) else { return };
        if self.observer.is_watching() || self.transaction.is_some() || self.observer.accesses.is_some() {
            let location = location(self);
            self.journal(&location, old);
            self.note_access(value, true, |_| location.clone());
            self.note_write(location, old, value);
            self.note_rebinding(ends);
        }
    }

    pub fn identity(&self, object: Value) -> Identity {
        Identity { handle: object.handle().unwrap_or(Handle::MAX), born: self.object(object).map_or(0, Object::born) }
    }

    /// The object, if it exists at this time.
    pub fn identified(&self, identity: Identity) -> Option<Value> {
        let handle = identity.handle;
        match self.state.heap.objects.get(handle as usize).filter(|object| object.born() == identity.born)? {
            Object::Array(_) => Some(Value::array(handle)),
            Object::Hash { .. } => Some(Value::hash(handle)),
            Object::Entity(_) => Some(Value::entity(handle)),
            Object::Free | Object::Str(_) => None,
        }
    }

    /// What a place holds, if it exists at this time. The read is not traced.
    pub fn peek(&self, location: &Location) -> Option<Value> {
        match (location, location.owner().and_then(|owner| self.object(self.identified(owner)?))) {
            (Location::Global(index), _) => self.state.globals.get(*index as usize).copied(),
            (Location::Slot { call, routine, slot }, _) => {
                let (thread, frame) = self.find_call(*call)?;
                let frame = Some(&thread.frames[frame]).filter(|frame| frame.routine == *routine)?;
                thread
                    .stack
                    .get((frame.base + slot) as usize)
                    .copied()
                    .filter(|_| *slot < self.image.routine(*routine).slots)
            }
            (Location::Element(_, index), Some(Object::Array(array))) => array.items.get(*index as usize).copied(),
            (Location::Entry(_, key), Some(Object::Hash { of, table, .. })) => {
                table.get(key).or(Some(self.absent_entry(*of)))
            }
            (Location::Property(_, index), Some(Object::Entity(entity))) => {
                entity.properties.get(*index as usize).copied()
            }
            _ => None,
        }
    }

    #[inline]
    pub fn global(&mut self, index: u32) -> Value {
        let Some(&value) = self.state.globals.get(index as usize) else { return Value::NULL };
        self.note_read(value, |_| Location::Global(index));
        value
    }

    #[inline]
    pub fn set_global(&mut self, index: u32, value: Value) {
        if index as usize >= self.state.globals.len() {
            return;
        }
        self.stamp(Variable::Global(index));
        self.store(|_| Location::Global(index), value, |vm| vm.state.globals.get_mut(index as usize));
    }

    /// Gives a global its first value, which is no write.
    pub(super) fn preset_global(&mut self, index: u32, value: Value) {
        let old = std::mem::replace(&mut self.state.globals[index as usize], value);
        self.journal(&Location::Global(index), old);
    }

    /// The number of a global, which is added, unset and of any type, if it is new.
    pub fn name_global(&mut self, name: &str) -> u32 {
        self.image.global(name).unwrap_or_else(|| self.add_global(Global::new(name, Type::VAR)))
    }

    /// The number of a global, which is added, unset, if its name is new.
    pub fn add_global(&mut self, global: Global) -> u32 {
        let index = self.image.intern_global(Global { initial: Constant::Unset, ..global });
        self.add_new_globals();
        index
    }

    /// Adds a global that has held a [lasting](Vm::lasting) value at all times so far.
    pub fn add_global_holding(&mut self, global: Global, blank: Value) -> u32 {
        let index = self.add_global(global);
        (self.image.blanks[index as usize], self.state.globals[index as usize]) = (blank, blank);
        index
    }

    /// A scalar as a value that is not on the heap, and so is valid in every state.
    pub fn lasting(&mut self, scalar: &Datum, ty: Type) -> VmResult<Value> {
        match scalar {
            Datum::Text(text) => Ok(Value::text(self.image.intern_text(text))),
            _ => self.adopt(scalar, ty),
        }
    }

    /// Gives the state the globals that the image has gained.
    pub(super) fn add_new_globals(&mut self) {
        self.state.globals.truncate(self.image.blanks.len());
        self.state.globals.extend_from_slice(&self.image.blanks[self.state.globals.len()..]);
    }

    #[inline]
    pub fn is_tracing(&self) -> bool {
        self.observer.accesses.is_some()
    }

    /// For a shortcut: a global by the name that `write` spells. None while reads are traced.
    #[inline]
    pub fn peek_named(&self, write: impl FnOnce(&mut String)) -> Option<Value> {
        let index = self.with_text(|name| {
            write(name);
            self.image.global(name)
        });
        Some(index.map_or(Value::NULL, |index| self.state.globals[index as usize])).filter(|_| !self.is_tracing())
    }

    /// Reads a global by name. An unknown one is null.
    pub fn global_named(&mut self, name: &str) -> Value {
        let index = if self.is_tracing() { Some(self.name_global(name)) } else { self.image.global(name) };
        index.map_or(Value::NULL, |index| self.global(index))
    }

    pub fn slot_location(&self, frame: usize, slot: u32) -> Location {
        let own = &self.state.frames[frame];
        Location::Slot { call: own.id(), routine: own.routine, slot }
    }

    /// The read is not traced.
    #[inline]
    pub fn peek_slot(&self, frame: usize, slot: u32) -> Value {
        self.state.stack.get((self.state.frames[frame].base + slot) as usize).copied().unwrap_or(Value::NULL)
    }

    #[inline]
    pub fn slot(&mut self, frame: usize, slot: u32) -> Value {
        let value = self.peek_slot(frame, slot);
        self.note_read(value, |vm| vm.slot_location(frame, slot));
        value
    }

    #[inline]
    pub fn set_slot(&mut self, frame: usize, slot: u32, value: Value) {
        // A transaction's own frames are gone before any search could ask for their stamps.
        if self.transaction.as_ref().is_none_or(|transaction| frame < transaction.depth) {
            self.stamp(Variable::Slot(self.state.frames[frame].routine, slot));
        }
        let index = (self.state.frames[frame].base + slot) as usize;
        self.store(|vm| vm.slot_location(frame, slot), value, |vm| vm.state.stack.get_mut(index));
    }

    /// The frame whose locals the running code sees: its own, unless it is inline code or comes from the prompt.
    #[inline]
    pub fn locals_frame(&self) -> usize {
        let mut frame = self.depth().saturating_sub(1);
        loop {
            match &self.transaction {
                Some(transaction) if transaction.outermost == frame && transaction.borrows < frame => {
                    frame = transaction.borrows
                }
                _ if frame > 0 && self.image.routine(self.state.frames[frame].routine).kind == RoutineKind::Inline => {
                    frame -= 1
                }
                _ => return frame,
            }
        }
    }

    fn borrowed_frame(&self) -> usize {
        self.transaction.as_ref().map_or(self.depth() - 1, |transaction| transaction.borrows)
    }

    #[inline]
    pub(super) fn read(&mut self, operand: &Ref) -> VmResult<Value> {
        let value = match operand.area {
            Area::Temporary => self.state.stack[(self.frame().base + operand.index) as usize],
            Area::Slot => self.slot(self.depth() - 1, operand.index),
            Area::Borrowed => self.slot(self.borrowed_frame(), operand.index),
            Area::Global => self.global(operand.index),
            Area::Constant => self.image.constants[operand.index as usize],
            Area::Property => self.property(self.this(), operand.index)?,
            Area::This => self.this(),
            Area::Other => self.frame().other,
            Area::None | Area::All | Area::AllOther => Value::NULL,
        };
        if operand.converts { self.convert(value, operand.ty) } else { Ok(value) }
    }

    #[inline]
    pub(super) fn write(&mut self, operand: &Ref, value: Value) -> VmResult<()> {
        let value = if operand.converts { self.convert(value, operand.ty)? } else { value };
        match operand.area {
            Area::Temporary => {
                let index = (self.frame().base + operand.index) as usize;
                self.state.stack[index] = value;
            }
            Area::Slot => self.set_slot(self.depth() - 1, operand.index, value),
            Area::Borrowed => self.set_slot(self.borrowed_frame(), operand.index, value),
            Area::Global => self.set_global(operand.index, value),
            Area::Property => self.set_property(self.this(), operand.index, value),
            _ => {}
        }
        Ok(())
    }
}
