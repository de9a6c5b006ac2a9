//! The virtual clock, and the calls that wait for it.

use super::intrinsic::{FIRE, NEXT_EVENT, START};
use super::objects::{Receiver, find};
use super::values::{NOTHING, count, index, integer, number, text, whole};
use super::world::{Call, Event, Id, change_events, events};
use super::{functions, methods};
use crate::bytecode::Scalar;
use crate::vm::{Builtin, Outcome, Pc, Value, Vm, VmResult};

pub const BUILTINS: &[Builtin] = &[
    Builtin::new(NEXT_EVENT, 0, next_event),
    Builtin::new(FIRE, 1, fire),
    Builtin::new("schedule", 3, |vm, given| match find(vm, given[1]).map(|owner| owner.id) {
        None if text(vm, given[1]) != "0" => number(0),
        owner => schedule(vm, given[0], owner, Value::NULL, &given[2..]),
    }),
    Builtin::new("SimObject::schedule", 3, |vm, given| {
        Receiver::Object.run(vm, given, |vm, id| schedule(vm, given[1], Some(id), Value::int(id), &given[2..]))
    }),
    Builtin::new("cancel", 1, |vm, given| {
        if let Some(&Event { id, .. }) = pending(vm, given[0]) {
            cancel(vm, id);
        }
        NOTHING
    }),
    Builtin::reading("isEventPending", 1, |vm, given| number(pending(vm, given[0]).is_some())),
    Builtin::reading("getEventTimeLeft", 1, |vm, given| {
        integer(vm, pending(vm, given[0]).map_or(0.0, |event| event.time as f64 - vm.clock()))
    }),
    Builtin::reading("getSimTime", 0, |vm, _| integer(vm, vm.clock())),
    Builtin::reading("getRealTime", 0, |vm, _| integer(vm, vm.clock())),
];

/// The memory charged for an event's entries in the queue.
const EVENT_BYTES: isize = 128;

pub fn cancel_all_of(vm: &mut Vm, owner: Id) {
    while let Some(id) = events(vm).and_then(|events| events.first_of(owner)) {
        cancel(vm, id);
    }
}

/// Where an ended program resumes if an event is due: at the head of the event loop, the only loop in the start
/// routine. After `quit()` in a script, that routine is not on top, so the program stays ended.
pub fn resumes_at(vm: &Vm) -> Option<Pc> {
    let start = Some(vm.image().routine(vm.frames().last()?.routine)).filter(|routine| routine.name == START);
    due(vm).and(start)?.code.clone().find_map(|pc| vm.image().target(pc).filter(|&target| target < pc))
}

fn due(vm: &Vm) -> Option<Event> {
    events(vm)?.pending().next().filter(|event| event.time <= vm.settings.until_ms).copied()
}

fn pending(vm: &Vm, id: Value) -> Option<&Event> {
    events(vm)?.get(index(vm, id)?)
}

fn schedule(vm: &mut Vm, delay: Value, owner: Option<Id>, receiver: Value, call: &[Value]) -> VmResult<Outcome> {
    let time = (vm.clock() as u64).saturating_add(whole(vm, delay).max(0) as u64);
    let call = vm.new_array(Scalar::Var, [&[Value::int(vm.stepped().cast_signed()), receiver], call].concat());
    vm.charge(EVENT_BYTES);
    let id = change_events(vm, |events| events.add(time, owner, call));
    vm.give(count(vm, id))
}

fn cancel(vm: &mut Vm, id: usize) {
    vm.charge(-EVENT_BYTES);
    change_events(vm, |events| events.remove(id));
}

fn next_event(vm: &mut Vm, _: &[Value]) -> VmResult<Outcome> {
    let Some(event) = due(vm) else { return number(0) };
    cancel(vm, event.id);
    vm.set_clock(event.time as f64);
    Ok(event.call.into())
}

fn fire(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let items = vm.items(given[0]).to_vec();
    let Some(call) = Call::of(&items) else { return NOTHING };
    vm.attribute_to(call.origin);
    match call.receiver {
        Value::NULL => functions::call(vm, call.name, call.arguments),
        receiver => methods::call(vm, &[&[receiver, call.name], call.arguments].concat()),
    }
}
