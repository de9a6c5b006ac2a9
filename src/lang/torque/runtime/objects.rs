//! Objects: how they are found, and their fields.

use super::classes::{SIM_DATA_BLOCK, SIM_SET};
use super::intrinsic::{FIELD, SET_FIELD};
use super::values::{NOTHING, engine, folded, new_text, number, printed, quoted, text, warn};
use super::variables::read_nowhere;
use super::words::WORD;
use super::world::{Id, Object, Objects, by_id, change_objects, objects};
use crate::lang::syntax::prefix_while;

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
    getter("SimObject::getId", 1, |vm, given| Receiver::Object.read(vm, given, |object| Value::int(object.id).into())),
    getter("SimObject::getName", 1, |vm, given| Receiver::Object.read(vm, given, |object| object.name.as_str().into())),
    getter("SimObject::getClassName", 1, |vm, given| {
        Receiver::Object.read(vm, given, |object| object.class.name.as_str().into())
    }),
    getter("SimObject::getGroup", 1, |vm, given| Receiver::Object.read(vm, given, |object| id_or(object.group, 0))),
    getter("SimObject::getDataBlock", 1, |vm, given| {
        Receiver::Object.read(vm, given, |object| id_or(data_block(vm, object).map(|data| data.id), 0))
    }),
    getter("SimObject::isMemberOfClass", 2, |vm, given| {
        Receiver::Object.read(vm, given, |object| number(object.is_a(&folded(vm, given[1]))))
    }),
    Builtin::new("SimObject::setName", 2, |vm, given| {
        Receiver::Object.run(vm, given, |vm, id| {
            let name = vm.text(given[1]);
            let growth = name.len() as isize - by_id(vm, id).map_or(0, |object| object.name.len() as isize);
            vm.charge(2 * growth);
            change_objects(vm, |objects| objects.rename(id, name));

            NOTHING
        })
    }),
    Builtin::new("SimObject::getFieldValue", 2, |vm, given| {
        Receiver::Object.run(vm, given, |vm, _| field(vm, given[0], given[1]))
    })
    .with_shortcut(Shortcut::Read(read_field)),
    Builtin::new("SimObject::setFieldValue", 3, |vm, given| {
        Receiver::Object.run(vm, given, |vm, _| {
            set_field(vm, given[0], given[1], given[2]);
            NOTHING
        })
    }),
];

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

/// The object that an object's `dataBlock` field names. If an ordinary object has taken that name, the datablock wins.
pub fn data_block<'a>(vm: &'a Vm, object: &Object) -> Option<&'a Object> {
    let reference = object.field(vm, "dataBlock");
    let found = find(vm, reference)?;
    if found.is_a(SIM_DATA_BLOCK) {
        return Some(found);
    }
    objects(vm)?.all_named(&folded(vm, reference)).find(|holder| holder.is_a(SIM_DATA_BLOCK)).or(Some(found))
}

/// What a built-in method needs its first argument to be.
#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    Object,
    Set,
}

impl Receiver {
    /// Runs a method on its receiver, or warns that the first argument is no such object.
    pub fn run(
        self,
        vm: &mut Vm,
        given: &[Value],
        run: impl FnOnce(&mut Vm, Id) -> VmResult<Outcome>,
    ) -> VmResult<Outcome> {
        match find(vm, given[0]) {
            None => warn(vm, format!("there is no object {}", quoted(vm, given[0]))),
            Some(other) if self == Self::Set && !other.is_a(SIM_SET) => {
                warn(vm, format!("{} is not a set", other.label()))
            }
            Some(object) => run(vm, object.id),
        }
    }

    /// The body of a [`getter`]. It declines where [`Receiver::run`] would warn.
    #[inline(always)]
    pub fn read(self, vm: &Vm, given: &[Value], read: impl FnOnce(&Object) -> Answer) -> Answer {
        // Having members is the quicker test for a set.
        let is_fit = |object: &&Object| self == Self::Object || !object.members.is_empty() || object.is_a(SIM_SET);
        find(vm, given[0]).filter(is_fit).map_or(Answer::Declined, read)
    }
}

/// A method that changes nothing. Its query declines only a receiver that is missing or is no set, so that is what the
/// slow path then warns of.
pub const fn getter(name: &'static str, least: usize, query: Query) -> Builtin {
    Builtin::reading(name, least, query).or_else(|vm, given| Receiver::Set.run(vm, given, |_, _| NOTHING))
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
    new_text(vm, |vm| {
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
