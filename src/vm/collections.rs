//! Reading and writing the elements of arrays and hashes.

use std::rc::Rc;

use super::convert::scalar_default;
use super::table::{ENTRY_BYTES, Entry};
use super::{Fault, Handle, Location, Object, Value, Vm, VmResult};
use crate::bytecode::Scalar;

impl Vm {
    pub fn size(&self, collection: Value) -> VmResult<usize> {
        match self.object(collection) {
            Some(Object::Array(array)) => Ok(array.items.len()),
            Some(Object::Hash { table, .. }) => Ok(table.len()),
            _ => Err(self.no_collection(collection)),
        }
    }

    fn no_collection(&self, value: Value) -> Fault {
        Fault::new(format!("{} is not an array or a hash", self.preview(value, 40)))
    }

    /// A value as the key of an entry. One of the program's texts is shared, and not copied.
    pub fn key(&self, key: Value) -> Rc<str> {
        match key.as_text().and_then(|index| self.image.texts.get(index as usize)) {
            Some(own) => own.clone(),
            None => self.as_str(key).map_or_else(|| self.text(key).into(), Rc::from),
        }
    }

    fn index(&self, key: Value) -> i64 {
        if key.is_int() { key.as_int().into() } else { self.number(key) as i64 }
    }

    pub(super) fn load_element(&mut self, collection: Value, key: Value, name: Option<&str>) -> VmResult<Value> {
        match self.object(collection) {
            Some(Object::Array(array)) => {
                let index = self.index(key);
                let found = usize::try_from(index).ok().and_then(|index| array.items.get(index));
                let value = *found.ok_or_else(|| out_of_range(index, array.items.len(), name))?;
                self.note_read(value, |vm| Location::Element(vm.identity(collection), index as u32));
                Ok(value)
            }
            Some(&Object::Hash { of, .. }) => Ok(self.entry(collection, &self.key(key)).unwrap_or(scalar_default(of))),
            _ => Err(self.no_collection(collection)),
        }
    }

    /// The fast path of reading a hash. None unless the key is a string.
    #[inline(never)]
    pub(super) fn load_entry(&self, hash: Value, key: Value) -> Option<Value> {
        let Object::Hash { of, table, .. } = self.object(hash)? else { return None };
        // Unlike a store, a load seldom repeats the last computed key, so it sets that hint and does not try it.
        let position = match key.as_text() {
            Some(_) => self.position_in(table, key),
            None => table.position(self.as_str(key)?).inspect(|&found| self.lookups.last_position.set(found)),
        };
        Some(position.and_then(|position| table.at(position)).map_or(scalar_default(*of), |entry| entry.value))
    }

    /// What a debugger sees in an entry that a hash lacks.
    pub(super) fn absent_entry(&self, of: Scalar) -> Value {
        if self.semantics.folds_variables() { Value::NULL } else { scalar_default(of) }
    }

    /// Reads a hash as an instruction would, so that `why` sees it.
    pub fn entry(&mut self, hash: Value, key: &str) -> Option<Value> {
        let value = self.table(hash)?.get(key);
        let absent = self.absent_entry(self.type_of(hash).scalar);
        self.note_read(value.unwrap_or(absent), |vm| Location::Entry(vm.identity(hash), key.into()));
        value
    }

    /// Writes an element, converted to the collection's type. An array that is not fixed grows.
    pub fn store_element(&mut self, collection: Value, key: Value, value: Value, name: Option<&str>) -> VmResult<()> {
        let (of, length, fixed) = match self.object(collection) {
            Some(Object::Array(array)) => (array.of, array.items.len(), array.fixed),
            Some(&Object::Hash { of, .. }) => {
                let value = self.convert(value, of.one())?;
                self.set_entry(collection, self.key(key), Some(value));
                return Ok(());
            }
            _ => return Err(self.no_collection(collection)),
        };
        let wanted = self.index(key);
        let index = usize::try_from(wanted).ok().filter(|&index| index < length || !fixed);
        let index = index.ok_or_else(|| out_of_range(wanted, length, name))?;
        self.reserve(index.saturating_add(1).saturating_mul(size_of::<Value>()))?;
        let value = self.convert(value, of.one())?;
        if index >= length {
            self.state.heap.bytes += (index + 1 - length) * size_of::<Value>();
            let now = self.state.heap.now;
            if let Some(Object::Array(array)) = self.object_to_change(collection) {
                array.cards.mark(length, now);
                array.items.resize(index + 1, scalar_default(of));
                array.items[index] = Value::NULL;
            }
            self.note_filling(collection, length..index, scalar_default(of));
        }
        self.store(
            |vm| Location::Element(vm.identity(collection), index as u32),
            value,
            |vm| vm.state.heap.element_mut(collection.handle()?, index),
        );
        Ok(())
    }

    /// Writes an entry of a hash, or removes it, as an instruction would: watchpoints see it.
    pub fn set_entry(&mut self, hash: Value, key: Rc<str>, value: Option<Value>) {
        let Some((handle, table)) = hash.handle().zip(self.table(hash)) else { return };
        let position = table.position(&key);
        let old = position.and_then(|position| table.at(position)).map(|entry| entry.value);
        if old.is_none() && value.is_none() {
            return;
        }
        let ends = self.ends();
        if self.observer.is_watching() || self.is_tracing() {
            let (absent, place) =
                (self.absent_entry(self.type_of(hash).scalar), Location::Entry(self.identity(hash), key.clone()));
            self.note_access(value.unwrap_or(absent), true, |_| place.clone());
            self.note_write(place, old.unwrap_or(absent), value.unwrap_or(absent));
        }
        let now = self.state.heap.now;
        match (self.object_to_change(hash), position, value) {
            (Some(Object::Hash { table, .. }), _, None) => table.remove(&key, now),
            (_, Some(position), Some(value)) => self.overwrite_entry(handle, position, value),
            (_, None, Some(value)) => self.add_entry(handle, key, value),
            _ => {}
        }
        self.note_rebinding(ends);
    }

    /// Neither this nor [`Vm::add_entry`] tells watchpoints or the journal.
    #[inline]
    pub(super) fn overwrite_entry(&mut self, hash: Handle, position: usize, value: Value) {
        let now = self.state.heap.now;
        let Some(Object::Hash { table, .. }) = self.state.heap.change(hash) else { return };
        table.set_at(position, value, now);
        if table.class.get() != 0 && table.at(position).is_some_and(|entry| self.semantics.picks_class(&entry.key)) {
            table.class.set(0);
        }
    }

    pub(super) fn add_entry(&mut self, hash: Handle, key: Rc<str>, value: Value) {
        let written = self.state.heap.now;
        self.state.heap.bytes += key.len() + ENTRY_BYTES;
        let Some(Object::Hash { table, .. }) = self.state.heap.change(hash) else { return };
        if table.class.get() != 0 && self.semantics.picks_class(&key) {
            table.class.set(0);
        }
        table.push(Entry::new(key, value, written));
    }
}

fn out_of_range(index: i64, length: usize, name: Option<&str>) -> Fault {
    let array = name.unwrap_or("the array");
    let fault =
        Fault::new(format!("index {index} is out of range: {array} has {}", crate::source::plural(length, "element")));
    if length == 0 { fault } else { fault.help(format!("its indexes run from 0 to {}", length - 1)) }
}
