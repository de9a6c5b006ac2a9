//! Functions, and the packages that are laid over them.
//!
//! The VM's binding of each name is kept at its topmost definition, so a plain call looks nothing up.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::intrinsic::{DEFINE, LEFT_OVER};
use super::values::{NOTHING, ask_game, engine, folded, hosted, index, made, number, text};
use super::world::{change, simulation};
use crate::source::shorten;
use crate::vm::{Builtin, Callee, FunctionId, Missing, Outcome, RoutineId, UnitId, Value, Vm, VmResult};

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
        let package = layers(vm).and_then(|layers| layers.packages.get(&folded(vm, given[0])));
        number(package.is_some_and(|package| !package.functions.is_empty()))
    }),
    Builtin::reading("isActivePackage", 1, |vm, given| {
        number(layers(vm).is_some_and(|layers| layers.height(&folded(vm, given[0])).is_some()))
    }),
    Builtin::new("getPackageList", 0, |vm, _| {
        made(vm, |vm| {
            let active = layers(vm).into_iter().flat_map(Layers::active);
            active.map(|package| package.name.as_str()).collect::<Vec<_>>().join(" ")
        })
    }),
];

#[derive(Clone, Default)]
pub struct Layers {
    /// The engine's own, which lie beneath all but the built-ins.
    stand_ins: Rc<FxHashMap<FunctionId, RoutineId>>,
    /// Those outside any package.
    plain: FxHashMap<FunctionId, RoutineId>,
    /// By their folded names.
    packages: IndexMap<String, Package, FxBuildHasher>,
    /// Indexes into `packages`, oldest first.
    active: Vec<usize>,
}

#[derive(Clone)]
pub struct Package {
    pub name: String,
    /// Empty while it is activated but not yet defined.
    pub functions: IndexMap<FunctionId, RoutineId, FxBuildHasher>,
}

/// A routine's name, which shows its package as the engines' own traces do.
pub fn routine_name(package: Option<&str>, function: &str) -> String {
    package.map_or_else(|| function.into(), |package| format!("[{package}]{function}"))
}

/// The package and the function that a routine's name holds.
pub fn split_routine_name(name: &str) -> (Option<&str>, &str) {
    let packaged = name.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    packaged.map_or((None, name), |(package, function)| (Some(package), function))
}

pub fn layers(vm: &Vm) -> Option<&Layers> {
    Some(&simulation(vm)?.layers)
}

/// What a name calls now.
pub fn find(vm: &Vm, name: &str) -> Option<Callee> {
    let function = vm.image().function(name).filter(|_| !name.starts_with('('))?;
    vm.binding(function).map(Callee::Script).or_else(|| vm.image().builtin(function).map(Callee::Builtin))
}

/// The nearest definition beneath a package's; with no package, the engine's.
pub fn find_beneath(vm: &Vm, name: &str, package: Option<&str>) -> Option<Callee> {
    let function = vm.image().function(name)?;
    let script = package.zip(layers(vm)).and_then(|(package, layers)| {
        layers.topmost(function, layers.height(&package.to_ascii_lowercase()).unwrap_or(layers.active.len()))
    });
    let running = vm.frames()[vm.locals_frame()].routine;
    let script = script.or_else(|| stand_in(vm, name)).filter(|&routine| package.is_some() || routine != running);
    script.map(Callee::Script).or_else(|| vm.image().builtin(function).map(Callee::Builtin))
}

/// Binds the routines of a unit, but for those that the host file answers in their place.
pub fn install(vm: &mut Vm, unit: UnitId) {
    let mut stand_ins = FxHashMap::default();
    for routine in vm.image().units[unit as usize].routines.clone() {
        let name = [vm.image().routine(routine).name.clone()];
        if hosted(vm, &name).is_none() {
            let function = vm.name_function(&name[0]);
            stand_ins.insert(function, routine);
            vm.bind(function, Some(routine));
        }
    }
    change_layers(vm, |layers| layers.stand_ins = stand_ins.into());
}

pub fn stand_in(vm: &Vm, name: &str) -> Option<RoutineId> {
    layers(vm)?.stand_ins.get(&vm.image().function(name)?).copied()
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

/// `call` can be made to call itself, which nests on Rust's stack, and so counts toward the same limit.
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

impl Layers {
    /// Oldest first.
    pub fn active(&self) -> impl DoubleEndedIterator<Item = &Package> {
        self.active.iter().map(|&package| &self.packages[package])
    }

    pub fn inactive(&self) -> impl Iterator<Item = &Package> {
        let waiting = self.packages.values().enumerate().filter(|(index, _)| !self.active.contains(index));
        waiting.map(|(_, package)| package).filter(|package| !package.functions.is_empty())
    }

    /// How many active packages lie beneath an active one.
    fn height(&self, key: &str) -> Option<usize> {
        let package = self.packages.get_index_of(key)?;
        self.active.iter().position(|&active| active == package)
    }

    /// The definition that shows through the lowest `height` packages.
    fn topmost(&self, function: FunctionId, height: usize) -> Option<RoutineId> {
        let mut packages = self.active[..height].iter().rev().map(|&package| &self.packages[package].functions);
        let beneath = || self.plain.get(&function).or_else(|| self.stand_ins.get(&function));
        packages.find_map(|functions| functions.get(&function)).or_else(beneath).copied()
    }

    /// The index of a package, which is added if it is new. Its first definition decides its spelling.
    fn package(&mut self, name: &str) -> usize {
        let entry = self.packages.entry(name.to_ascii_lowercase());
        let index = entry.index();
        let package = entry.or_insert_with(|| Package { name: String::new(), functions: IndexMap::default() });
        if package.functions.is_empty() {
            package.name = name.into();
        }
        index
    }
}

fn define(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let [first, count] = [0, 1].map(|at| index(vm, given[at]).unwrap_or(0));
    let unit = &vm.image().units[vm.image().unit_at(vm.pc()) as usize];
    for routine in unit.routines.iter().skip(first).take(count).copied().collect::<Vec<_>>() {
        let name = vm.image().routine(routine).name.clone();
        let (package, name) = split_routine_name(&name);
        let function = vm.name_function(name);
        let topmost = change_layers(vm, |layers| {
            match package.map(|package| layers.package(package)) {
                Some(package) => layers.packages[package].functions.insert(function, routine),
                None => layers.plain.insert(function, routine),
            };
            layers.topmost(function, layers.active.len())
        });
        vm.bind(function, topmost);
    }
    NOTHING
}

fn set_active(vm: &mut Vm, name: Value, active: bool) -> VmResult<Outcome> {
    /// Its two entries, beside its name.
    const PACKAGE_BYTES: usize = 160;
    let (name, key) = (vm.text(name), folded(vm, name));
    if layers(vm).and_then(|layers| layers.height(&key)).is_some() == active {
        return NOTHING;
    }
    if layers(vm).is_none_or(|layers| !layers.packages.contains_key(&key)) {
        vm.charge((PACKAGE_BYTES + 2 * name.len()) as isize);
    }
    let takes_later = engine(vm).deactivates_later;
    let bindings: Vec<_> = change_layers(vm, |layers| {
        let package = layers.package(&name);
        let changed: Vec<_> = match layers.height(&key) {
            Some(height) if takes_later => layers.active.split_off(height),
            Some(height) => vec![layers.active.remove(height)],
            None => vec![package],
        };
        layers.active.extend(active.then_some(package));
        let functions = changed.iter().flat_map(|&package| layers.packages[package].functions.keys());
        functions.map(|&function| (function, layers.topmost(function, layers.active.len()))).collect()
    });
    bindings.into_iter().for_each(|(function, routine)| vm.bind(function, routine));
    NOTHING
}

fn change_layers<R>(vm: &mut Vm, apply: impl FnOnce(&mut Layers) -> R) -> R {
    change(vm, |world| &mut world.layers, apply)
}
