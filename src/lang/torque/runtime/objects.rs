//! Objects: how they are found, and their fields.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::classes::{SIM_DATA_BLOCK, SIM_GROUP};
use super::intrinsic::{FIELD, SET_FIELD};
use super::values::{NOTHING, engine, folded, made, number, printed, quoted, text, warn};
use super::variables::read_nowhere;
use super::words::WORD;
use super::world::{change, simulation};
use crate::lang::syntax::prefix_while;
use crate::lang::torque::engine::Engine;
use crate::vm::{Answer, Builtin, Outcome, Query, Shortcut, Target, Value, Vm, VmResult};

pub const BUILTINS: &[Builtin] = &[
    Builtin::new(FIELD, 2, |vm, given| field(vm, given[0], given[1])).with_shortcut(Shortcut::Field(read_field)),
    Builtin::new(SET_FIELD, 3, |vm, given| set_field(vm, given[2], given[1], given[0]).into()).with_shortcut(
        Shortcut::SetField(|vm, given| {
            Some((Target::Entry(vm.fields(given[2])?.0, given[1]), printed(engine(vm), given[0])))
        }),
    ),
    Builtin::reading("isObject", 1, |vm, given| number(vm.fields(given[0]).is_some())),
    Builtin::reading("nameToID", 1, |vm, given| id_or(find(vm, given[0]).map(|object| object.id), -1)),
    getter("SimObject::getId", 1, |vm, given| reading(vm, given, |object| Value::int(object.id).into())),
    getter("SimObject::getName", 1, |vm, given| reading(vm, given, |object| object.name.as_str().into())),
    getter("SimObject::getClassName", 1, |vm, given| reading(vm, given, |object| object.class.name.as_str().into())),
    getter("SimObject::getGroup", 1, |vm, given| reading(vm, given, |object| id_or(object.group, 0))),
    getter("SimObject::getDataBlock", 1, |vm, given| {
        reading(vm, given, |object| id_or(object.data_block(vm).map(|data| data.id), 0))
    }),
    getter("SimObject::isMemberOfClass", 2, |vm, given| {
        reading(vm, given, |object| number(object.is_a(&folded(vm, given[1]))))
    }),
    Builtin::new("SimObject::setName", 2, |vm, given| {
        on(vm, given, |vm, id| {
            let name = vm.text(given[1]);
            let growth = name.len() as isize - by_id(vm, id).map_or(0, |object| object.name.len() as isize);
            vm.charge(2 * growth);
            change_objects(vm, |objects| objects.rename(id, name));
            by_id(vm, id).map(|object| object.fields).into_iter().for_each(|fields| vm.number_object(fields, Some(id)));
            vm.forget_lookups();
            NOTHING
        })
    }),
    Builtin::new("SimObject::getFieldValue", 2, |vm, given| on(vm, given, |vm, _| field(vm, given[0], given[1])))
        .with_shortcut(Shortcut::Read(read_field)),
    Builtin::new("SimObject::setFieldValue", 3, |vm, given| {
        on(vm, given, |vm, _| {
            set_field(vm, given[0], given[1], given[2]);
            NOTHING
        })
    }),
];

pub type Id = i32;

const FIRST_DATABLOCK: Id = 3;

#[derive(Clone, Default)]
pub struct Objects {
    by_id: FxHashMap<Id, Rc<Object>>,
    /// Every holder of each folded name, oldest first.
    by_name: FxHashMap<String, Vec<Id>>,
    by_fields: FxHashMap<Value, Id>,
    /// From a folded `class` to its folded `superClass`.
    pub links: FxHashMap<String, String>,
    datablocks_made: Id,
    others_made: Id,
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
    Announced,
    Living,
    /// Its `onRemove` has been called, on the way to deleting this set or all in it.
    Dying(Option<Id>),
}

#[inline]
pub fn objects(vm: &Vm) -> Option<&Objects> {
    Some(&simulation(vm)?.objects)
}

pub fn change_objects<R>(vm: &mut Vm, apply: impl FnOnce(&mut Objects) -> R) -> R {
    vm.rebinding(|vm| change(vm, |world| &mut world.objects, apply))
}

pub fn by_id(vm: &Vm, id: Id) -> Option<&Object> {
    objects(vm)?.get(id)
}

/// The object that an id, a name or a path means.
#[inline]
pub fn find(vm: &Vm, reference: Value) -> Option<&Object> {
    let objects = objects(vm)?;
    if reference.is_int() {
        return objects.get(reference.as_int());
    }
    if reference.is_float() {
        return objects
            .get(reference.as_float() as Id)
            .filter(|_| reference.as_float().fract() == 0.0 || engine(vm).id_tails);
    }
    vm.with_text(|path| {
        vm.write_text(reference, path);
        path.make_ascii_lowercase();
        follow(vm, objects, path)
    })
}

/// Whether a text is neither an id nor a path.
pub fn is_name(text: &str) -> bool {
    !text.starts_with(|first: char| first.is_ascii_digit()) && !text.contains('/')
}

fn follow<'a>(vm: &Vm, objects: &'a Objects, path: &str) -> Option<&'a Object> {
    let mut steps = path.split('/');
    let first = steps.next()?;
    let digits = prefix_while(first, |c| c.is_ascii_digit());
    let is_id = digits == first.len() || (digits > 0 && engine(vm).id_tails);
    let start = if is_id { objects.get(first[..digits].parse().ok()?) } else { objects.named(first) }?;
    steps.try_fold(start, |set, step| objects.members(set).find(|member| member.name.eq_ignore_ascii_case(step)))
}

pub fn id_or(id: Option<Id>, none: i32) -> Answer {
    id.map_or(number(none), |id| Value::int(id).into())
}

/// Runs a built-in method on the object that its first argument means.
pub fn on(vm: &mut Vm, given: &[Value], run: impl FnOnce(&mut Vm, Id) -> VmResult<Outcome>) -> VmResult<Outcome> {
    match find(vm, given[0]) {
        Some(object) => run(vm, object.id),
        None => warn(vm, format!("there is no object {}", quoted(vm, given[0]))),
    }
}

/// A method that changes nothing, and declines only if there is no such object.
pub const fn getter(name: &'static str, least: usize, query: Query) -> Builtin {
    Builtin::reading(name, least, query).or_else(|vm, given| on(vm, given, |_, _| NOTHING))
}

/// As [`on`], for a [`getter`].
#[inline]
pub fn reading(vm: &Vm, given: &[Value], read: impl FnOnce(&Object) -> Answer) -> Answer {
    find(vm, given[0]).map_or(Answer::Declined, read)
}

impl Object {
    pub fn is_a(&self, class: &str) -> bool {
        self.class.ancestry.iter().any(|ancestor| ancestor == class)
    }

    /// A read that is the engine's own, which `why` does not show.
    pub fn field(&self, vm: &Vm, name: &str) -> Value {
        vm.table(self.fields).and_then(|fields| fields.get(name)).unwrap_or(Value::NULL)
    }

    /// An object may have taken its datablock's name.
    pub fn data_block<'a>(&self, vm: &'a Vm) -> Option<&'a Object> {
        let (objects, reference) = (objects(vm)?, self.field(vm, "dataBlock"));
        let found = find(vm, reference)?;
        let holders = objects.by_name.get(&folded(vm, reference)).filter(|_| !found.is_a(SIM_DATA_BLOCK));
        let mut holders = holders.into_iter().flatten().filter_map(|&id| objects.get(id));
        holders.find(|holder| holder.is_a(SIM_DATA_BLOCK)).or(Some(found))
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

    /// The newest holder of a folded name.
    pub fn named(&self, name: &str) -> Option<&Object> {
        self.get(*self.by_name.get(name)?.last()?)
    }

    pub fn with_fields(&self, fields: Value) -> Option<&Object> {
        self.get(*self.by_fields.get(&fields)?)
    }

    pub fn edit(&mut self, id: Id, edit: impl FnOnce(&mut Object)) {
        self.by_id.get_mut(&id).map(Rc::make_mut).map(edit);
    }

    /// Datablocks that outgrow their range go on among the others. None once the ids are used up.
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

    fn rename(&mut self, id: Id, name: String) {
        let (key, mut old) = (name.to_ascii_lowercase(), String::new());
        self.edit(id, |object| old = std::mem::replace(&mut object.name, name).to_ascii_lowercase());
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

/// Scripts empty a set from either end, and both must be quick.
pub fn take_out(members: &mut VecDeque<Id>, member: Id) {
    let at = if members.front() == Some(&member) { Some(0) } else { members.iter().rposition(|&each| each == member) };
    at.and_then(|at| members.remove(at));
}

fn read_field(vm: &Vm, given: &[Value]) -> Answer {
    let fields = vm.fields(given[0]).filter(|_| given[1].is_str() && !vm.is_tracing());
    fields.map(|(_, fields)| vm.entry_in(fields, given[1]).unwrap_or(Value::NULL)).into()
}

fn field(vm: &mut Vm, reference: Value, name: Value) -> VmResult<Outcome> {
    let name = vm.text(name);
    if let Some(fields) = find(vm, reference).map(|object| object.fields) {
        return Ok(vm.entry(fields, &name).unwrap_or(Value::NULL).into());
    }
    read_nowhere(vm);
    let (axis, may_be_one) = (engine(vm).part(&name), engine(vm).writes_parts);
    made(vm, |vm| {
        let words = text(vm, reference);
        axis.filter(|_| may_be_one || words.contains(' '))
            .and_then(|axis| WORD.all(&words).nth(axis))
            .unwrap_or("")
            .into()
    })
}

fn set_field(vm: &mut Vm, reference: Value, name: Value, value: Value) -> Value {
    let value = printed(engine(vm), value);
    if let Some(fields) = find(vm, reference).map(|object| object.fields) {
        vm.set_entry(fields, vm.key(name), Some(value));
    }
    value
}
