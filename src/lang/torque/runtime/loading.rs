//! `exec` and `eval`.

use super::intrinsic::{FIRST_RUN, REFUSE, RUN, START};
use super::values::{NOTHING, index, number, warn};
use super::world::change;
use crate::bytecode::RoutineKind;
use crate::vm::{Builtin, LoadRequest, Outcome, RoutineId, Run, Value, Vm};

pub const BUILTINS: &[Builtin] = &[
    Builtin::new("exec", 1, |vm, given| Ok(ask_for_file(vm, given[0], false))),
    Builtin::new("isFile", 1, |vm, given| Ok(ask_for_file(vm, given[0], true))),
    Builtin::new("eval", 1, |vm, given| {
        // Compiling takes far more room than the text does.
        vm.reserve(vm.str(given[0]).len().saturating_mul(BYTES_PER_BYTE))?;
        Ok(Outcome::Load(LoadRequest::Text(vm.text(given[0]))))
    }),
    Builtin::new(RUN, 1, |vm, given| {
        let first = index(vm, given[0]).and_then(|unit| vm.image().units.get(unit)?.routines.first());
        first.map_or(NOTHING, |&first| Ok(run(vm, first)))
    }),
    Builtin::new(FIRST_RUN, 0, first_run),
    Builtin::new(REFUSE, 1, |vm, given| {
        vm.attribute_to(vm.frames().last().map_or(0, |frame| frame.caller));
        warn(vm, vm.text(given[0]))
    }),
];

/// Roughly what a byte of source or of code grows to as it is compiled and linked.
const BYTES_PER_BYTE: usize = 32;

pub fn loaded(vm: &Vm, request: &LoadRequest, code: Option<RoutineId>) -> Run<Outcome> {
    match (request, code) {
        (LoadRequest::File { probe: true, .. }, _) | (LoadRequest::File { .. }, None) => number(code.is_some()),
        (_, Some(first)) => Ok(run(vm, first)),
        (_, None) => NOTHING,
    }
}

/// A file's own routine is the first of its unit, but for the one that starts the program.
fn run(vm: &Vm, first: RoutineId) -> Outcome {
    let routine = vm.image().routine(first);
    let second = vm.image().units[routine.unit as usize].routines.get(1);
    Outcome::Call(second.copied().filter(|_| routine.name == START).unwrap_or(first), Vec::new())
}

/// Typed and computed code lies in no folder, so it starts from the file that led to it.
fn ask_for_file(vm: &Vm, path: Value, probe: bool) -> Outcome {
    let image = vm.image();
    let callers = vm.frames().iter().rev().map(|frame| image.routine(frame.routine).unit);
    let names =
        [image.unit_at(vm.stepped())].into_iter().chain(callers).map(|unit| &image.units[unit as usize].unit.name);
    let from = names.into_iter().find(|name| !name.is_empty()).cloned().unwrap_or_default();
    Outcome::Load(LoadRequest::File { path: vm.text(path), from, probe })
}

fn first_run(vm: &mut Vm, _: &[Value]) -> Run<Outcome> {
    /// The tables that even the shortest unit has.
    const UNIT_BYTES: usize = 2048;
    let id = vm.frames().last().map_or(0, |frame| frame.routine);
    let is_new = change(vm, |world| &mut world.entered, |entered| entered.insert(id));
    // Code is never freed, and a script can compute texts without end.
    let routine = vm.image().routine(id);
    if is_new && routine.kind == RoutineKind::Inline {
        let unit = &vm.image().units[routine.unit as usize].unit;
        let texts: usize = unit.strings.iter().map(String::len).sum();
        vm.charge((UNIT_BYTES + 4 * texts + BYTES_PER_BYTE * unit.code.len()) as isize);
    }
    number(is_new)
}
