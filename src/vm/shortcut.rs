//! The common cases of built-in functions, which run without leaving the fast loop.
//!
//! A shortcut only borrows the VM, so it can change nothing: it says what is to be done, or declines.

use std::ops::Range;
use std::rc::Rc;

use smol_str::SmolStr;

use super::stamps::Variable;
use super::{Builtin, Handle, Location, Object, Outcome, RoutineId, Table, Value, Vm, VmResult};

/// Each is given the arguments, of which there are at least as many as the built-in asks for.
#[derive(Clone, Copy)]
pub enum Shortcut {
    /// Its arguments decide its answer.
    Pure(Query),
    /// It also reads the state. If it would read a variable, it declines while [reads are traced](Vm::is_tracing).
    Read(Query),
    // For the rest, the VM first tries its caches by itself.
    /// `part...`, and pure. See [`Vm::joined_text`].
    Join(Query),
    /// `name, index`. See [`Vm::joined_global`].
    Variable(Query),
    /// `value, name, index`, which gives the value. The VM's own cache is not used if the old or the new value is null.
    SetVariable(Locate),
    /// `object, field`. See [`Vm::fields`].
    Field(Query),
    /// `value, field, object`, which gives the value.
    SetField(Locate),
    /// `object, name, argument...`: calls a method, with the object's id and the arguments.
    Method(Resolve),
    /// `name, argument...`: calls what the running function overrides, with the arguments.
    Parent(Resolve),
}

pub type Query = fn(&Vm, &[Value]) -> Answer;
pub type Locate = fn(&Vm, &[Value]) -> Option<(Target, Value)>;
/// Finds the callee. The result is cached under the [class](Vm::class_of) of the first argument other than the name.
pub type Resolve = fn(&Vm, &[Value]) -> Option<Callee>;

pub enum Answer {
    Value(Value),
    Text(SmolStr),
    /// It is left to the built-in's `run`.
    Declined,
}

pub enum Target {
    Global(u32),
    /// A hash, and a key that is a string.
    Entry(Value, Value),
    /// A hash, and a key that is not on the heap.
    Named(Value, SmolStr),
}

#[derive(Clone, Copy)]
pub enum Callee {
    Script(RoutineId),
    Builtin(&'static Builtin),
}

impl From<Value> for Answer {
    #[inline]
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Option<Value>> for Answer {
    #[inline]
    fn from(value: Option<Value>) -> Self {
        value.map_or(Self::Declined, Self::Value)
    }
}

impl From<&str> for Answer {
    #[inline]
    fn from(text: &str) -> Self {
        Value::short_text(text).map_or_else(|| Self::Text(text.into()), Self::Value)
    }
}

impl From<String> for Answer {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl Builtin {
    #[inline]
    pub(super) fn query(&self) -> Option<Query> {
        match self.shortcut? {
            Shortcut::Pure(query)
            | Shortcut::Read(query)
            | Shortcut::Join(query)
            | Shortcut::Variable(query)
            | Shortcut::Field(query) => Some(query),
            _ => None,
        }
    }
}

impl Vm {
    /// Lends an empty text, so that putting a short one together allocates nothing.
    #[inline]
    pub fn with_text<R>(&self, write: impl FnOnce(&mut String) -> R) -> R {
        /// A buffer that has grown beyond this is freed.
        const KEPT: usize = 4096;
        let mut text = self.scratch.take();
        let result = write(&mut text);
        if text.capacity() <= KEPT {
            text.clear();
            self.scratch.set(text);
        }
        result
    }

    #[inline]
    pub fn build_text(&self, write: impl FnOnce(&mut String)) -> Answer {
        self.with_text(|text| {
            write(text);
            text.as_str().into()
        })
    }

    /// Turns an answer into the result of a built-in's `run`.
    pub fn give(&mut self, answer: Answer) -> VmResult<Outcome> {
        self.value_of(answer).map(Outcome::Value)
    }

    #[inline]
    pub(super) fn value_of(&mut self, answer: Answer) -> VmResult<Value> {
        match answer {
            Answer::Value(value) => Ok(value),
            Answer::Text(text) => self.keep_text(text),
            Answer::Declined => Ok(Value::NULL),
        }
    }

    #[inline]
    pub(super) fn keep_text(&mut self, text: SmolStr) -> VmResult<Value> {
        self.reserve_text(text.len())?;
        Ok(Value::string(self.state.heap.add(Object::Str(text))))
    }

    /// Runs a query for the fast path, on the arguments in that part of the stack.
    #[inline(never)]
    pub(super) fn ask(&mut self, query: Query, arguments: Range<usize>) -> Option<Value> {
        match query(self, self.state.stack.get(arguments)?) {
            Answer::Value(value) => Some(value),
            Answer::Text(text) if !self.is_in_light_condition() => self.keep_text(text).ok(),
            Answer::Text(_) | Answer::Declined => None,
        }
    }

    /// Makes a shortcut's write for the fast path, and gives the value. None if the place may be watched.
    #[inline(never)]
    pub(super) fn store_unwatched(&mut self, locate: Locate, arguments: Range<usize>) -> Option<Value> {
        let (target, value) = locate(self, self.state.stack.get(arguments)?)?;
        match target {
            Target::Global(index) => {
                let holds = |(place, _): &(Location, _)| match *place {
                    Location::Global(whole) => self.image.is_within(index, whole),
                    _ => false,
                };
                if self.observer.is_watching() && self.patches.watched.iter().any(holds) {
                    return None;
                }
                *self.state.globals.get_mut(index as usize)? = value;
                self.stamp(Variable::Global(index));
            }
            Target::Entry(hash, key) => self.store_entry_unwatched(hash.handle()?, key, value)?,
            Target::Named(hash, key) => {
                self.put_entry(hash.handle()?, value, |_, table| table.position(&key), |_| key.as_str().into())?
            }
        }
        Some(value)
    }

    #[inline(never)]
    pub(super) fn store_entry_unwatched(&mut self, hash: Handle, key: Value, value: Value) -> Option<()> {
        if !key.is_str() {
            return None;
        }
        self.put_entry(hash, value, |vm, table| vm.position_in(table, key), |vm| vm.key(key))
    }

    /// Overwrites the entry that `find` finds, or adds one under `key`. None if the hash is watched.
    #[inline(always)]
    fn put_entry(
        &mut self,
        hash: Handle,
        value: Value,
        find: impl FnOnce(&Self, &Table) -> Option<usize>,
        key: impl FnOnce(&Self) -> Rc<str>,
    ) -> Option<()> {
        let table = self.table(Value::hash(hash)).filter(|_| !self.patches.watched_objects.contains(&hash))?;
        match find(self, table) {
            Some(position) => self.overwrite_entry(hash, position, value),
            None => self.add_entry(hash, key(self), value),
        }
        Some(())
    }
}
