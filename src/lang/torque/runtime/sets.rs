//! Sets and groups.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::classes::SIM_GROUP;
use super::intrinsic::{INTERNAL, MEMBER, SET_TO_WALK};

use super::objects::{Receiver, find, getter, id_or};
use super::values::{NOTHING, count, index, number, quoted, text};
use super::world::{Id, Object, by_id, change_objects, objects, take_out};
use crate::vm::{Builtin, Outcome, Output, Value, Vm, VmResult};

pub const BUILTINS: &[Builtin] = &[
    getter(SET_TO_WALK, 1, |vm, given| Receiver::Set.read(vm, given, |set| Value::int(set.id).into())),
    Builtin::reading(MEMBER, 2, |vm, given| id_or(find(vm, given[0]).and_then(|set| member(vm, set, given[1])), 0)),
    Builtin::reading(INTERNAL, 3, |vm, given| id_or(find_internal(vm, given), 0)),
    Builtin::new("SimSet::add", 1, |vm, given| for_each(vm, given, join)),
    Builtin::new("SimSet::remove", 1, |vm, given| {
        for_each(vm, given, |vm, set, member| change_objects(vm, |objects| objects.remove(set, member)))
    }),
    getter("SimSet::getCount", 1, |vm, given| Receiver::Set.read(vm, given, |set| count(vm, set.members.len()))),
    getter("SimSet::getObject", 2, |vm, given| {
        Receiver::Set.read(vm, given, |set| id_or(member(vm, set, given[1]), -1))
    }),
    getter("SimSet::isMember", 2, |vm, given| {
        Receiver::Set.read(vm, given, |set| number(find_member(vm, set.id, given[1]).is_some()))
    }),
    Builtin::new("SimSet::bringToFront", 2, |vm, given| reorder(vm, given, VecDeque::push_front)),
    Builtin::new("SimSet::pushToBack", 2, |vm, given| reorder(vm, given, VecDeque::push_back)),
    Builtin::new("SimSet::clear", 1, |vm, given| {
        Receiver::Set.run(vm, given, |vm, set| {
            change_objects(vm, |objects| objects.clear(set));
            NOTHING
        })
    }),
];

/// Adds a member, unless that would put a group inside itself.
pub fn join(vm: &mut Vm, set: Id, member: Id) {
    let may_hold = set == member || by_id(vm, member).is_some_and(|member| !member.members.is_empty());
    let group = by_id(vm, set).filter(|set| may_hold && set.is_a(SIM_GROUP));
    if std::iter::successors(group, |inner| by_id(vm, inner.group?)).any(|outer| outer.id == member) {
        return vm.emit(Output::notice("a group cannot hold itself"));
    }
    change_objects(vm, |objects| objects.add(set, member));
}

fn for_each(vm: &mut Vm, given: &[Value], act: fn(&mut Vm, Id, Id)) -> VmResult<Outcome> {
    Receiver::Set.run(vm, given, |vm, set| {
        for &reference in &given[1..] {
            match find(vm, reference) {
                Some(member) => act(vm, set, member.id),
                None => vm.emit(Output::notice(format!("there is no object {}", quoted(vm, reference)))),
            }
        }
        NOTHING
    })
}

fn member(vm: &Vm, set: &Object, at: Value) -> Option<Id> {
    set.members.get(index(vm, at)?).copied()
}

fn find_member(vm: &Vm, set: Id, reference: Value) -> Option<Id> {
    find(vm, reference).filter(|object| object.sets.contains(&set)).map(|object| object.id)
}

fn reorder(vm: &mut Vm, given: &[Value], insert: fn(&mut VecDeque<Id>, Id)) -> VmResult<Outcome> {
    Receiver::Set.run(vm, given, |vm, set| {
        let Some(member) = find_member(vm, set, given[1]) else { return NOTHING };
        let reinsert = |set: &mut Object| {
            take_out(&mut set.members, member);
            insert(&mut set.members, member);
        };
        change_objects(vm, |objects| objects.edit(set, reinsert));
        NOTHING
    })
}

/// Depth first. Sets may hold one another, so each is opened once.
fn find_internal(vm: &Vm, given: &[Value]) -> Option<Id> {
    let (objects, wanted, deep) = (objects(vm)?, text(vm, given[1]), vm.truth(given[2]));
    let (mut open, mut opened) = (vec![objects.members(find(vm, given[0])?)], FxHashSet::default());
    loop {
        let Some(member) = open.last_mut()?.next() else {
            open.pop();
            continue;
        };
        if text(vm, member.field(vm, "internalName")).eq_ignore_ascii_case(&wanted) {
            return Some(member.id);
        }
        if deep && opened.insert(member.id) {
            open.push(objects.members(member));
        }
    }
}
