//! Making and deleting objects.
//!
//! An instruction that calls `onAdd` or `onRemove` runs again when that returns. The object's [`Stage`] tells it where
//! to go on.

use super::classes::{GAME_BASE, SCRIPT_GROUP, SCRIPT_OBJECT, SIM_DATA_BLOCK, SIM_GROUP, SIM_SET, ancestry};
use super::events::cancel_all_of;
use super::intrinsic::{ADD, DELETE, DISMANTLE, FIELDS, REGISTER};
use super::methods::{find_method, script_classes};
use super::objects::{Receiver, data_block, find};
use super::sets::join;
use super::values::{NOTHING, engine, quoted, text};
use super::variables::new_table;
use super::world::{Class, Id, Object, Stage, by_id, change_objects, objects};
use crate::vm::{Builtin, Callee, Fault, Outcome, Output, Value, Vm, VmResult};

pub const BUILTINS: &[Builtin] = &[
    Builtin::new("SimSet::deleteAllObjects", 1, |vm, given| {
        Receiver::Set.run(vm, given, |vm, set| start_deleting(vm, set, true))
    }),
    Builtin::new(FIELDS, 2, fields),
    Builtin::new(REGISTER, 4, register),
    Builtin::new(ADD, 2, add),
    Builtin::new(DISMANTLE, 0, dismantle),
    Builtin::new("SimObject::delete", 1, |vm, given| {
        Receiver::Object.run(vm, given, |vm, id| start_deleting(vm, id, false))
    }),
];

/// Indexes into the profile's list of the engine's own objects.
const ROOT_GROUP: usize = 0;
const DATABLOCK_GROUP: usize = 1;

/// Deletes an object, or only its members. The work runs in a frame of its own, whose slots keep its progress across
/// callbacks.
fn start_deleting(vm: &mut Vm, id: Id, only_members: bool) -> VmResult<Outcome> {
    if !only_members && by_id(vm, id).is_none_or(is_dying) {
        return NOTHING;
    }
    vm.room_for_calls(2)?;
    let routine = vm.image().routine_named(DELETE).ok_or_else(|| Fault::new("this program cannot delete objects"))?;
    Ok(Outcome::Call(routine, vec![Value::int(id), if only_members { Value::int(id) } else { Value::NULL }]))
}

fn fields(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let fields = find(vm, given[0]).map(|object| object.fields).unwrap_or_else(|| new_table(vm));
    match find(vm, given[1]).and_then(|source| vm.table(source.fields)).cloned() {
        Some(source) => source.iter().for_each(|(name, value)| vm.set_entry(fields, name.clone(), Some(value))),
        None if given[1] == Value::NULL => {}
        None => {
            vm.emit(Output::notice(format!("there is no object {} to copy from", quoted(vm, given[1]))));
            if engine(vm).needs_source {
                return Ok(Value::NULL.into());
            }
        }
    }
    Ok(fields.into())
}

fn register(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let known = objects(vm).and_then(|objects| objects.with_fields(given[0])).map(|object| object.id);
    let id = known.map_or_else(|| register_new(vm, given), Ok)?;
    let [class, parent] = by_id(vm, id).map(|object| script_classes(vm, object)).unwrap_or_default();
    if !class.is_empty() && !parent.is_empty() && objects(vm).is_some_and(|all| all.superclass(&class).is_none()) {
        vm.charge((class.len() + parent.len() + 2 * size_of::<String>()) as isize);
        change_objects(vm, |objects| objects.set_superclass(class, parent));
    }
    Ok(Value::int(id).into())
}

fn register_new(vm: &mut Vm, given: &[Value]) -> VmResult<Id> {
    let (class, name, unlisted) = (vm.text(given[1]), vm.text(given[2]), text(vm, given[3]));
    let is_datablock = unlisted.eq_ignore_ascii_case(SIM_DATA_BLOCK);
    let engine = engine(vm);
    let class = Class { ancestry: ancestry(engine, &class, &unlisted), name: class };
    let id = change_objects(vm, |objects| objects.register(engine, class, name, given[0], is_datablock));
    let id = id.ok_or_else(|| Fault::new("every object id has been used"))?;
    vm.charge(by_id(vm, id).map_or(0, cost));

    Ok(id)
}

/// Roughly the memory that an object takes outside the VM's heap.
fn cost(object: &Object) -> isize {
    (512 + 2 * (object.name.len() + object.class.name.len())) as isize
}

fn add(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let Some(object) = find(vm, given[0]) else { return NOTHING };
    let id = object.id;
    match (object.stage, callback(vm, object, "onAdd")) {
        (Stage::Living | Stage::Dying(_), _) => return NOTHING,
        (Stage::Registered, Some(callback)) => {
            vm.room_for_calls(1)?;
            set_stage(vm, id, Stage::Adding);
            return Ok(callback);
        }
        _ => set_stage(vm, id, Stage::Living),
    }
    let (holder, class) = match given[1] {
        Value::NULL => (vm.global_named("$instantGroup"), SIM_GROUP),
        enclosing => (enclosing, SIM_SET),
    };
    let own = |index: usize| {
        objects(vm)?.named(&engine(vm).objects.get(index)?.to_ascii_lowercase()).filter(|own| own.id != id)
    };
    let (is_datablock, has_group) =
        by_id(vm, id).map_or((false, false), |object| (object.is_a(SIM_DATA_BLOCK), object.group.is_some()));
    let asked = find(vm, holder).filter(|set| set.is_a(class));
    let set = match given[1] {
        // An engine leaves the object in the group that its `onAdd` put it in.
        Value::NULL if has_group && engine(vm).is_some() => None,
        Value::NULL => own(DATABLOCK_GROUP).filter(|_| is_datablock).or(asked).or_else(|| own(ROOT_GROUP)),
        _ => asked,
    };
    if let Some(set) = set {
        join(vm, set.id, id);
    }
    NOTHING
}

/// Deletes a group's members depth first, without recursion, until a callback is due or nothing is left.
fn dismantle(vm: &mut Vm, _: &[Value]) -> VmResult<Outcome> {
    vm.room_for_calls(1)?;
    let frame = vm.depth() - 1;
    let id_in = |slot| vm.peek(&vm.slot_location(frame, slot)).filter(|id| id.is_int()).map(Value::as_int);
    let [mut current, mut emptied] = [0, 1].map(id_in);
    let mut holder = None;
    while let Some(object) = current.and_then(|id| by_id(vm, id)) {
        let (id, stays) = (object.id, emptied == current);
        let last = object.members.back().filter(|_| stays || object.is_a(SIM_GROUP)).and_then(|&last| by_id(vm, last));
        match (object.stage, last.map(|last| (last.id, is_dying(last)))) {
            _ if !stays && !is_dying(object) => {
                let callback = callback(vm, object, "onRemove");
                set_stage(vm, id, Stage::Dying(holder));
                if let Some(callback) = callback {
                    vm.set_slot(frame, 0, Value::int(id));
                    vm.set_slot(frame, 1, emptied.map_or(Value::NULL, Value::int));
                    return Ok(callback);
                }
            }
            (_, Some((last, true))) => change_objects(vm, |objects| objects.remove(id, last)),
            // A set that holds itself is one of its own members.
            (_, Some((last, false))) if Some(last) == emptied => (holder, current, emptied) = (Some(id), emptied, None),
            (_, Some((last, false))) => (holder, current) = (Some(id), Some(last)),
            (Stage::Dying(outer), None) if !stays => {
                vm.charge(-cost(object));
                change_objects(vm, |objects| objects.unregister(id));
                cancel_all_of(vm, id);
                current = outer;
            }
            (_, None) => break,
        }
    }
    NOTHING
}

fn is_dying(object: &Object) -> bool {
    matches!(object.stage, Stage::Dying(_))
}

fn set_stage(vm: &mut Vm, id: Id, stage: Stage) {
    change_objects(vm, |objects| objects.edit(id, |object| object.stage = stage));
}

fn callback(vm: &Vm, object: &Object, name: &str) -> Option<Outcome> {
    let receivers = match data_block(vm, object) {
        _ if object.is_a(SCRIPT_OBJECT) || object.is_a(SCRIPT_GROUP) => vec![object],
        Some(data) if object.is_a(GAME_BASE) => vec![data, object],
        _ => return None,
    };
    let Callee::Script(routine) = find_method(vm, receivers[0], name)? else { return None };
    Some(Outcome::CallThenRepeat(routine, receivers.iter().map(|receiver| Value::int(receiver.id)).collect()))
}
