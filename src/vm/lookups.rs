//! Caches for a language that finds fields, methods and variables by name as it runs.
//!
//! Such a language's objects are hashes with ids. No cache is part of the `State`, so going back in time empties none:
//! each hint is checked against the state when it is used, or is kept under a version that the state holds.

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::hints::Hints;
use super::shortcut::Resolve;
use super::{Callee, Handle, Object, Pc, Table, Value, Vm};

/// The class of a value that is not an object.
const NO_OBJECT: u32 = u32::MAX;

/// A script may make up names without end, so a map that gets this large starts afresh.
const MOST: usize = 1 << 16;

/// Scales the caches. Tests use tiny ones, so that their small programs still make hints collide.
const SCALE: usize = if cfg!(test) { 1 } else { 512 };

#[derive(Default)]
pub(super) struct Lookups {
    /// By an object's id, the handle at which its fields were last found. The length is a power of two.
    handles: Box<[Cell<Handle>]>,
    /// Where a field was last found, by its name and the class.
    positions: Hints<u32, { 16 * SCALE }>,
    /// By the text of a name. Only a language whose objects have names allocates it.
    names: OnceCell<Hints<Option<Named>, SCALE>>,
    calls: Hints<Call, { 2 * SCALE }>,
    classes: RefCell<(FxHashMap<String, u32>, u32)>,
    /// With the version that they were found under.
    methods: RefCell<(Methods, u64)>,
    last_version: u64,
    /// Where the latest load with a computed key found its entry.
    pub last_position: Cell<usize>,
}

/// The object that a name meant under one version.
#[derive(Clone, Copy)]
struct Named {
    name: Value,
    version: u64,
    id: Value,
}

/// By class and name.
type Methods = FxHashMap<(u32, SmolStr), Option<Callee>>;

/// What an instruction last called for one class.
#[derive(Clone, Copy)]
struct Call {
    site_and_class: u64,
    name: Value,
    version: u64,
    callee: Option<Callee>,
}

impl Default for Call {
    fn default() -> Self {
        Self { site_and_class: u64::MAX, name: Value::NULL, version: 0, callee: None }
    }
}

impl Lookups {
    #[inline(always)]
    fn handle_of(&self, id: Value) -> Option<&Cell<Handle>> {
        self.handles.get(id.as_int() as u32 as usize & self.handles.len().wrapping_sub(1))
    }
}

impl Vm {
    /// Marks a hash as the fields of the object with that id, or of no object. Its class is then worked out anew.
    pub fn number_object(&mut self, fields: Value, id: Option<i32>) {
        // The ids of different kinds of object start far apart.
        let (now, wanted) = (self.state.heap.now, self.state.heap.objects.len().max(16 * SCALE));
        if self.lookups.handles.len() < wanted {
            self.lookups.handles = vec![Cell::new(0); wanted.next_power_of_two()].into();
        }
        if let Some(Object::Hash { table, .. }) = self.object_to_change(fields) {
            (table.id, table.class, table.reshaped) = (id.map(Value::int).into(), Cell::new(0), now);
        }
    }

    /// Invalidates the caches. To be called when a name may have come to mean another object or function.
    pub fn forget_lookups(&mut self) {
        self.lookups.last_version += 1;
        self.state.rest.lookups = self.lookups.last_version;
    }

    /// As [`Semantics::fields`](super::Semantics::fields), with the hash itself.
    #[inline(always)]
    pub fn fields(&self, reference: Value) -> Option<(Value, &Table)> {
        self.hinted_fields(reference).or_else(|| self.find_fields(reference))
    }

    /// The fields of the object with that id, if its hint is still right.
    #[inline(always)]
    pub(super) fn hinted_fields(&self, id: Value) -> Option<(Value, &Table)> {
        let handle = self.lookups.handle_of(id)?.get();
        match self.state.heap.objects.get(handle as usize)? {
            Object::Hash { table, .. } if table.id.0 == id => Some((Value::hash(handle), table)),
            _ => None,
        }
    }

    #[inline(never)]
    fn find_fields(&self, reference: Value) -> Option<(Value, &Table)> {
        let (version, names) = (self.state.rest.lookups, &self.lookups.names);
        let id = match reference.as_text().and_then(|text| names.get()?.at(text).get()) {
            Some(known) if (known.name, known.version) == (reference, version) => Some(known.id),
            _ => reference.as_index().map(|id| Value::int(id as i32)),
        };
        id.and_then(|id| self.hinted_fields(id)).or_else(|| {
            let fields = self.semantics.fields(self, reference)?;
            let table = self.table(fields)?;
            self.lookups.handle_of(table.id.0)?.set(fields.handle()?);
            if let Some(text) = reference.as_text().filter(|_| self.semantics.is_name(self.str(reference))) {
                names.get_or_init(Hints::default).at(text).set(Some(Named {
                    name: reference,
                    version,
                    id: table.id.0,
                }));
            }
            Some((fields, table))
        })
    }

    /// The position and the value of the entry whose key is that text of the program, if its hint is still right.
    #[inline(always)]
    pub(super) fn hinted_position(&self, table: &Table, text: u32) -> Option<(usize, Value)> {
        let position = self.lookups.positions.at(text.wrapping_add(table.class.get())).get() as usize;
        table.at(position).filter(|entry| entry.text.get() == text).map(|entry| (position, entry.value))
    }

    /// The position of the entry with that key, which must be a string.
    #[inline]
    pub(super) fn position_in(&self, table: &Table, key: Value) -> Option<usize> {
        let Some(text) = key.as_text() else {
            // A store mostly follows a load of the same entry.
            let (key, last) = (self.str(key), self.lookups.last_position.get());
            let is_last = table.at(last).is_some_and(|entry| table.same_key(&entry.key, key));
            return if is_last { Some(last) } else { table.position(key) };
        };
        self.hinted_position(table, text).map(|(position, _)| position).or_else(|| {
            let position = table.position(self.image.text(text))?;
            self.lookups.positions.at(text.wrapping_add(table.class.get())).set(position as u32);
            table.at(position)?.text.set(text);
            Some(position)
        })
    }

    /// The value under a key that is a string. The read is not traced.
    #[inline(never)]
    pub fn entry_in(&self, table: &Table, key: Value) -> Option<Value> {
        table.at(self.position_in(table, key)?).map(|entry| entry.value)
    }

    /// A number shared by all objects that have the same methods. `describe` must write a text that exactly those
    /// objects share. It is called again after a write to a field that [picks the
    /// class](super::Semantics::picks_class).
    pub fn class_of(&self, fields: &Table, describe: impl FnOnce(&mut String)) -> u32 {
        if fields.class.get() == 0 {
            let description = self.with_text(|text| {
                describe(text);
                text.clone()
            });
            let (known, last) = &mut *self.lookups.classes.borrow_mut();
            if known.len() >= MOST {
                known.clear();
            }
            let next = || {
                *last = last.saturating_add(1);
                // An odd factor keeps the numbers apart, and spreads them over the caches. Once they are used up,
                // nothing more is cached.
                Some(last.wrapping_mul(0x9e37_79b1))
                    .filter(|&class| *last < u32::MAX && class != NO_OBJECT)
                    .unwrap_or(0)
            };
            fields.class.set(*known.entry(description).or_insert_with(next));
        }
        fields.class.get()
    }

    /// Caches what `find` gives for a class and a name, until [`Vm::forget_lookups`].
    pub fn method_of(&self, class: u32, name: &str, find: impl FnOnce() -> Option<Callee>) -> Option<Callee> {
        let (known, version) = &mut *self.lookups.methods.borrow_mut();
        if std::mem::replace(version, self.state.rest.lookups) != *version || known.len() >= MOST {
            *known = FxHashMap::default();
        }
        // Tests skip this cache, so that the slow path is an independent oracle for the fast one.
        if class == 0 || cfg!(test) { find() } else { *known.entry((class, name.into())).or_insert_with(find) }
    }

    /// What the instruction at `site` called the last time that it was given this name, and an object with such
    /// `fields`.
    #[inline(always)]
    pub(super) fn hinted_callee(&self, site: Pc, name: Value, fields: Option<&Table>) -> Option<Option<Callee>> {
        let (class, version) = (fields.map_or(NO_OBJECT, |fields| fields.class.get()), self.state.rest.lookups);
        let call = self.lookups.calls.at(site.wrapping_add(class)).get();
        let is_it = call.site_and_class == pair(site, class) && call.name == name && call.version == version;
        is_it.then_some(call.callee)
    }

    /// Resolves the callee, and stores it as a hint if it can be cached.
    #[inline(never)]
    pub(super) fn find_callee(
        &self,
        site: Pc,
        resolve: Resolve,
        arguments: &[Value],
        name: Value,
        fields: Option<&Table>,
    ) {
        let callee = resolve(self, arguments);
        let (class, version) = (fields.map_or(NO_OBJECT, |fields| fields.class.get()), self.state.rest.lookups);
        if class != 0 && name.as_text().is_some() {
            let call = Call { site_and_class: pair(site, class), name, version, callee };
            self.lookups.calls.at(site.wrapping_add(class)).set(call);
        }
    }
}

#[inline(always)]
fn pair(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}
