//! The table of objects, with their names and the sets that hold them.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::lang::torque::engine::Engine;
use crate::lang::torque::runtime::classes::SIM_GROUP;
use crate::vm::{Value, Vm};

pub type Id = i32;

const FIRST_DATABLOCK: Id = 3;

#[derive(Clone, Default)]
pub struct Objects {
    by_id: FxHashMap<Id, Rc<Object>>,
    /// The objects that have each folded name, oldest first.
    by_name: FxHashMap<String, Vec<Id>>,
    by_fields: FxHashMap<Value, Id>,
    /// From a folded `class` to its folded `superClass`.
    superclasses: FxHashMap<String, String>,
    datablocks_made: Id,
    others_made: Id,
    pub(super) outdated: Outdated,
}

/// What one change to the table has made out of date in the VM's caches. A change registers, renames or removes at most
/// one object.
#[derive(Clone, Default)]
pub(super) struct Outdated {
    /// That object's hash of fields, and its id unless it was removed.
    pub object: Option<(Value, Option<Id>)>,
    /// Whether a name may now lead to another object or another method.
    pub lookups: bool,
}

#[derive(Clone)]
pub struct Object {
    pub id: Id,
    pub name: String,
    pub class: Rc<Class>,
    /// A hash in the heap, where watchpoints see it.
    pub fields: Value,
    pub members: VecDeque<Id>,
    /// The sets that it is in, its group among them.
    pub sets: Vec<Id>,
    pub group: Option<Id>,
    pub stage: Stage,
}

pub struct Class {
    pub name: String,
    /// Folded, and starting with itself.
    pub ancestry: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Registered,
    /// Its `onAdd` has been called.
    Adding,
    Living,
    /// Its `onRemove` has been called. With the set whose deletion, or emptying, goes on once this object is gone.
    Dying(Option<Id>),
}

impl Object {
    pub fn is_a(&self, class: &str) -> bool {
        self.class.ancestry.iter().any(|ancestor| ancestor == class)
    }

    /// Reads a field for the engine's own use. `why` does not show such a read.
    pub fn field(&self, vm: &Vm, name: &str) -> Value {
        vm.table(self.fields).and_then(|fields| fields.get(name)).unwrap_or(Value::NULL)
    }

    /// Its class, and its name or else its id.
    pub fn label(&self) -> String {
        let id = self.id.to_string();
        format!("{} {}", self.class.name, if self.name.is_empty() { &id } else { &self.name })
    }
}

impl Objects {
    #[inline]
    pub fn get(&self, id: Id) -> Option<&Object> {
        self.by_id.get(&id).map(|object| &**object)
    }

    /// In the order of their ids.
    pub fn all(&self) -> impl Iterator<Item = &Object> {
        let mut all: Vec<_> = self.by_id.values().map(|object| &**object).collect();
        all.sort_unstable_by_key(|object| object.id);
        all.into_iter()
    }

    pub fn all_fields(&self) -> impl Iterator<Item = Value> {
        self.by_fields.keys().copied()
    }

    pub fn count(&self) -> usize {
        self.by_id.len()
    }

    pub fn members<'a>(&'a self, set: &'a Object) -> impl DoubleEndedIterator<Item = &'a Object> {
        set.members.iter().filter_map(|&member| self.get(member))
    }

    /// The newest object with a folded name.
    pub fn named(&self, name: &str) -> Option<&Object> {
        self.get(*self.by_name.get(name)?.last()?)
    }

    /// The objects with a folded name, oldest first.
    pub fn all_named(&self, name: &str) -> impl Iterator<Item = &Object> + use<'_> {
        self.by_name.get(name).into_iter().flatten().filter_map(|&id| self.get(id))
    }

    pub fn superclass(&self, class: &str) -> Option<&String> {
        self.superclasses.get(class)
    }

    pub fn set_superclass(&mut self, class: String, superclass: String) {
        self.superclasses.insert(class, superclass);
        self.outdated.lookups = true;
    }

    pub fn with_fields(&self, fields: Value) -> Option<&Object> {
        self.get(*self.by_fields.get(&fields)?)
    }

    pub fn edit(&mut self, id: Id, edit: impl FnOnce(&mut Object)) {
        self.by_id.get_mut(&id).map(Rc::make_mut).map(edit);
    }

    /// Gives the new id, or None once ids are used up. When the range for datablocks is full, they get ordinary ids.
    pub fn register(
        &mut self,
        engine: &Engine,
        class: Class,
        name: String,
        fields: Value,
        is_datablock: bool,
    ) -> Option<Id> {
        let first_own = engine.first_id - engine.objects.len() as Id;
        let (first, made) = match is_datablock && FIRST_DATABLOCK + self.datablocks_made < first_own {
            true => (FIRST_DATABLOCK, &mut self.datablocks_made),
            // The engine makes its own objects before anything else.
            false => (first_own, &mut self.others_made),
        };
        let id = first.checked_add(*made)?;
        *made += 1;
        let (class, members, sets) = (Rc::new(class), VecDeque::new(), Vec::new());
        let stage = Stage::Registered;
        self.by_id
            .insert(id, Rc::new(Object { id, name: String::new(), class, fields, members, sets, group: None, stage }));
        self.by_fields.insert(fields, id);
        self.rename(id, name);
        Some(id)
    }

    pub fn unregister(&mut self, id: Id) {
        let sets = self.get(id).map_or(Vec::new(), |object| object.sets.clone());
        sets.into_iter().rev().for_each(|set| self.remove(set, id));
        self.clear(id);
        self.rename(id, String::new());
        if let Some(object) = self.by_id.remove(&id) {
            self.by_fields.remove(&object.fields);
            self.outdated.object = Some((object.fields, None));
        }
    }

    /// Adding to a group takes the object from the group that it was in.
    pub fn add(&mut self, set: Id, member: Id) {
        let Some((holder, object)) = self.get(set).zip(self.get(member)) else { return };
        let (is_group, old_group) = (holder.is_a(SIM_GROUP), object.group);
        if object.sets.contains(&set) {
            return;
        }
        old_group.filter(|_| is_group).into_iter().for_each(|old| self.remove(old, member));
        self.edit(set, |set| set.members.push_back(member));
        self.edit(member, |object| {
            object.sets.push(set);
            object.group = if is_group { Some(set) } else { old_group };
        });
    }

    pub fn remove(&mut self, set: Id, member: Id) {
        if self.get(member).is_some_and(|object| object.sets.contains(&set)) {
            self.edit(set, |set| take_out(&mut set.members, member));
            self.edit(member, |object| {
                object.sets.retain(|&other| other != set);
                object.group.take_if(|group| *group == set);
            });
        }
    }

    pub fn clear(&mut self, set: Id) {
        while let Some(&last) = self.get(set).and_then(|set| set.members.back()) {
            self.remove(set, last);
        }
    }

    pub fn rename(&mut self, id: Id, name: String) {
        let (key, mut old) = (name.to_ascii_lowercase(), String::new());
        self.edit(id, |object| old = std::mem::replace(&mut object.name, name).to_ascii_lowercase());
        self.outdated.object = self.get(id).map(|object| (object.fields, Some(id)));
        self.outdated.lookups |= !old.is_empty() || !key.is_empty();
        if let Some(holders) = self.by_name.get_mut(&old) {
            holders.iter().rposition(|&holder| holder == id).map(|at| holders.remove(at));
            if holders.is_empty() {
                self.by_name.remove(&old);
            }
        }
        if !key.is_empty() {
            self.by_name.entry(key).or_default().push(id);
        }
    }
}

/// Removes a member. Scripts empty a set from either end, so both must be quick.
pub fn take_out(members: &mut VecDeque<Id>, member: Id) {
    let at = if members.front() == Some(&member) { Some(0) } else { members.iter().rposition(|&each| each == member) };
    at.and_then(|at| members.remove(at));
}
