//! Functions, and the packages that are laid over them.
//!
//! The VM's binding of each name is kept at its topmost definition, so a plain call looks nothing up.

use rustc_hash::FxHashMap;

use super::intrinsic::{DEFINE, LEFT_OVER, split_routine_name};
use super::values::{NOTHING, ask_game, engine, folded, game_function, index, new_text, number, text};
use super::world::{FunctionTable, change_function_table, function_table};
use crate::source::shorten;
use crate::vm::{Builtin, Callee, Missing, Outcome, RoutineId, UnitId, Value, Vm, VmResult};

pub const BUILTINS: &[Builtin] = &[
    Builtin::new(DEFINE, 2, define),
    Builtin::pure(LEFT_OVER, 1, |_, given| given[0].into()),
    Builtin::new("call", 1, |vm, given| {
        check_forwarding(vm, given)?;
        call(vm, given[0], &given[1..])
    }),
    Builtin::reading("isFunction", 1, |vm, given| number(find(vm, &text(vm, given[0])).is_some())),
    Builtin::new("activatePackage", 1, |vm, given| set_active(vm, given[0], true)),
    Builtin::new("deactivatePackage", 1, |vm, given| set_active(vm, given[0], false)),
    Builtin::reading("isPackage", 1, |vm, given| {
        let package = function_table(vm).and_then(|table| table.package(&folded(vm, given[0])));
        number(package.is_some_and(|package| !package.functions.is_empty()))
    }),
    Builtin::reading("isActivePackage", 1, |vm, given| {
        number(function_table(vm).is_some_and(|table| table.height(&folded(vm, given[0])).is_some()))
    }),
    Builtin::new("getPackageList", 0, |vm, _| {
        new_text(vm, |vm| {
            let active = function_table(vm).into_iter().flat_map(FunctionTable::active);
            active.map(|package| package.name.as_str()).collect::<Vec<_>>().join(" ")
        })
    }),
];

/// What a name calls now.
pub fn find(vm: &Vm, name: &str) -> Option<Callee> {
    let function = vm.image().function(name).filter(|_| !name.starts_with('('))?;
    vm.binding(function).map(Callee::Script).or_else(|| vm.image().builtin(function).map(Callee::Builtin))
}

/// The definition that a package's function overrides. With no package, it is the engine's stand-in or built-in.
pub fn find_beneath(vm: &Vm, name: &str, package: Option<&str>) -> Option<Callee> {
    let function = vm.image().function(name)?;
    let script = package.zip(function_table(vm)).and_then(|(package, table)| table.beneath(package, function));
    let running = vm.frames()[vm.locals_frame()].routine;
    let script = script.or_else(|| stand_in(vm, name)).filter(|&routine| package.is_some() || routine != running);
    script.map(Callee::Script).or_else(|| vm.image().builtin(function).map(Callee::Builtin))
}

/// Binds the stand-ins in a unit, except for functions that the host file answers.
pub fn install(vm: &mut Vm, unit: UnitId) {
    let mut stand_ins = FxHashMap::default();
    for routine in vm.image().units[unit as usize].routines.clone() {
        let name = [vm.image().routine(routine).name.clone()];
        if game_function(vm, &name).is_none() {
            let function = vm.name_function(&name[0]);
            stand_ins.insert(function, routine);
            vm.bind(function, Some(routine));
        }
    }
    change_function_table(vm, |table| table.stand_ins = stand_ins.into());
}

pub fn stand_in(vm: &Vm, name: &str) -> Option<RoutineId> {
    function_table(vm)?.stand_ins.get(&vm.image().function(name)?).copied()
}

pub fn call(vm: &mut Vm, name: Value, arguments: &[Value]) -> VmResult<Outcome> {
    let name = text(vm, name);
    match find(vm, &name) {
        Some(callee) => invoke(vm, callee, arguments),
        None => Ok(unknown(vm, &name, arguments)),
    }
}

pub fn unknown(vm: &Vm, name: &str, arguments: &[Value]) -> Outcome {
    let missing =
        Missing { warning: format!("unknown function `{}`", shorten(name, 80)), counted_as: Some(name.into()) };
    ask_game(vm, vec![name.into()], arguments, missing)
}

/// `call("call", "call", …)` recurses on Rust's stack, so each level counts toward the limit on call depth.
pub fn check_forwarding(vm: &Vm, names: &[Value]) -> VmResult<()> {
    let forwards = names.iter().take_while(|&&name| vm.str(name).eq_ignore_ascii_case("call")).count();
    if forwards == 0 { Ok(()) } else { vm.room_for_calls(forwards) }
}

pub fn is_stand_in(vm: &Vm, callee: Callee) -> bool {
    matches!(callee, Callee::Script(routine) if stand_in(vm, &vm.image().routine(routine).name) == Some(routine))
}

pub fn invoke(vm: &mut Vm, callee: Callee, arguments: &[Value]) -> VmResult<Outcome> {
    match callee {
        Callee::Script(routine) => Ok(Outcome::Call(routine, arguments.to_vec())),
        Callee::Builtin(builtin) => vm.call_builtin(builtin, arguments),
    }
}

fn define(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let [first, count] = [0, 1].map(|at| index(vm, given[at]).unwrap_or(0));
    let unit = &vm.image().units[vm.image().unit_at(vm.pc()) as usize];
    for routine in unit.routines.iter().skip(first).take(count).copied().collect::<Vec<_>>() {
        let name = vm.image().routine(routine).name.clone();
        let (package, name) = split_routine_name(&name);
        let function = vm.name_function(name);
        let topmost = change_function_table(vm, |table| table.define(package, function, routine));
        vm.bind(function, topmost);
    }
    NOTHING
}

fn set_active(vm: &mut Vm, name: Value, active: bool) -> VmResult<Outcome> {
    /// The memory charged for a package, besides its name.
    const PACKAGE_BYTES: usize = 160;
    let (name, key) = (vm.text(name), folded(vm, name));
    if function_table(vm).and_then(|table| table.height(&key)).is_some() == active {
        return NOTHING;
    }
    if function_table(vm).is_none_or(|table| table.package(&key).is_none()) {
        vm.charge((PACKAGE_BYTES + 2 * name.len()) as isize);
    }
    let takes_later = engine(vm).deactivates_later;
    let bindings = change_function_table(vm, |table| table.toggle(&name, takes_later));
    bindings.into_iter().for_each(|(function, routine)| vm.bind(function, routine));
    NOTHING
}
