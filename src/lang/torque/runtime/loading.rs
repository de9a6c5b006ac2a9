//! `exec` and `eval`, and the engine's own start.

use super::disk;
use super::functions::stand_in;
use super::intrinsic::{BOOT, FIRST_RUN, REFUSE, RUN, SKIP, START};
use super::values::{NOTHING, engine, folded, index, number, text, warn};
use super::world::{TorqueWorld, Written, change};
use crate::bytecode::RoutineKind;
use crate::lang::torque::paths;
use crate::source::{Miss, shorten};
use crate::vm::{Builtin, Datum, LoadRequest, Outcome, RoutineId, Value, Vm, VmResult, Wanted};

pub const BUILTINS: &[Builtin] = &[
    Builtin::new("exec", 2, exec),
    Builtin::new("eval", 1, |vm, given| compile(vm, vm.text(given[0]), None, Value::NULL)),
    Builtin::new(RUN, 1, |vm, given| {
        let first = index(vm, given[0]).and_then(|unit| vm.image().units.get(unit)?.routines.first());
        first.map_or(NOTHING, |&first| Ok(run(vm, first, Value::NULL)))
    }),
    Builtin::new(FIRST_RUN, 0, first_run),
    Builtin::new(REFUSE, 1, |vm, given| {
        vm.attribute_to(vm.frames().last().map_or(0, |frame| frame.caller));
        warn(vm, vm.text(given[0]))
    }),
    Builtin::new(SKIP, 0, |_, _| NOTHING),
    Builtin::new(BOOT, 2, |vm, given| {
        let counts_bytes = vm.truth(given[1]);
        vm.change_world(|world: &mut TorqueWorld| world.counts_bytes = counts_bytes);
        stand_in(vm, "scriptdbg::boot").map_or(NOTHING, |boot| Ok(Outcome::Call(boot, vec![given[0]])))
    }),
];

/// Roughly what a byte of source or of code grows to as it is compiled and linked.
const BYTES_PER_BYTE: usize = 32;

fn exec(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let is_quiet =
        Value::float(f64::from(engine(vm).quiet_exec && (vm.truth(given[1]) || folded(vm, given[1]) == "true")));
    let refuse = |vm: &mut Vm, miss: Miss| {
        warn(vm, format!("cannot exec `{}`: {miss}", shorten(&text(vm, given[0]), 200))).and(number(0))
    };
    let name = match disk::name(vm, given[0]) {
        Ok(name) => name,
        Err(miss) => return refuse(vm, miss),
    };
    match paths::candidates(&name).iter().find_map(|name| disk::written(vm, name)).cloned() {
        Some(Written { name, text: Some(text) }) => compile(vm, text.to_string(), Some(name), is_quiet),
        Some(_) => refuse(vm, Miss::Absent),
        None => disk::ask(vm, Wanted::Code, name, |vm, code| {
            routine(&code).map_or(number(0), |first| Ok(run(vm, first, is_quiet)))
        }),
    }
}

fn compile(vm: &mut Vm, text: String, file: Option<String>, is_quiet: Value) -> VmResult<Outcome> {
    // Compiling takes far more room than the text does.
    vm.reserve(text.len().saturating_mul(BYTES_PER_BYTE))?;
    let failure = if file.is_some() { number(0) } else { NOTHING };
    vm.load(LoadRequest::Text { text, file }, |vm, code| {
        routine(&code).map_or(failure, |first| Ok(run(vm, first, is_quiet)))
    })
}

fn routine(code: &Datum) -> Option<RoutineId> {
    code.number().map(|id| id as RoutineId)
}

/// Calls a file's top level. That is its unit's first routine, or the second in the unit that starts the program.
fn run(vm: &Vm, first: RoutineId, is_quiet: Value) -> Outcome {
    let routine = vm.image().routine(first);
    let second = vm.image().units[routine.unit as usize].routines.get(1);
    Outcome::Call(second.copied().filter(|_| routine.name == START).unwrap_or(first), vec![is_quiet])
}

fn first_run(vm: &mut Vm, _: &[Value]) -> VmResult<Outcome> {
    /// The memory charged for the tables that every unit has.
    const UNIT_BYTES: usize = 2048;
    let id = vm.frames().last().map_or(0, |frame| frame.routine);
    let is_new = change(vm, |world| &mut world.entered, |entered| entered.insert(id));
    // Code is never freed, and a script can compute texts without end.
    let routine = vm.image().routine(id);
    let unit = &vm.image().units[routine.unit as usize].unit;
    if is_new && (routine.kind == RoutineKind::Inline || disk::written(vm, &unit.name).is_some()) {
        let texts: usize = unit.strings.iter().map(String::len).sum();
        vm.charge((UNIT_BYTES + 4 * texts + BYTES_PER_BYTE * unit.code.len()) as isize);
    }
    number(is_new)
}
