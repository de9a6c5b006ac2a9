//! Functions, and the packages that are laid over them.
//!
//! The VM's binding of each name is kept at its topmost definition, so a plain call looks nothing up.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::intrinsic::DEFINE;
use super::values::{NOTHING, folded, index, made, number, text};
use super::world::{change, simulation};
use crate::source::shorten;
use crate::vm::{Builtin, FunctionId, GameCall, Outcome, RoutineId, Run, Value, Vm};

pub const BUILTINS: &[Builtin] = &[
    Builtin::new(DEFINE, 2, define),
    Builtin::new("call", 1, |vm, given| {
        check_forwarding(vm, given)?;
        call(vm, given[0], &given[1..])
    }),
    Builtin::new("isFunction", 1, |vm, given| number(find(vm, &text(vm, given[0])).is_some())),
    Builtin::new("activatePackage", 1, |vm, given| set_active(vm, given[0], true)),
    Builtin::new("deactivatePackage", 1, |vm, given| set_active(vm, given[0], false)),
    Builtin::new("isPackage", 1, |vm, given| {
        let package = layers(vm).and_then(|layers| layers.packages.get(&folded(vm, given[0])));
        number(package.is_some_and(|package| !package.functions.is_empty()))
    }),
    Builtin::new("isActivePackage", 1, |vm, given| {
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

#[derive(Clone, Copy)]
pub enum Callee {
    Script(RoutineId),
    Builtin(&'static Builtin),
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

/// The nearest definition beneath a package's; with no package, the built-in.
pub fn find_beneath(vm: &Vm, name: &str, package: Option<&str>) -> Option<Callee> {
    let function = vm.image().function(name)?;
    let script = package.zip(layers(vm)).and_then(|(package, layers)| {
        layers.topmost(function, layers.height(&package.to_ascii_lowercase()).unwrap_or(layers.active.len()))
    });
    script.map(Callee::Script).or_else(|| vm.image().builtin(function).map(Callee::Builtin))
}

pub fn call(vm: &mut Vm, name: Value, arguments: &[Value]) -> Run<Outcome> {
    let name = text(vm, name);
    match find(vm, &name) {
        Some(callee) => callee.invoke(vm, arguments),
        None => Ok(unknown(&name, arguments)),
    }
}

pub fn unknown(name: &str, arguments: &[Value]) -> Outcome {
    let if_missing = Some(format!("unknown function `{}`", shorten(name, 80)));
    Outcome::Game(GameCall { name: name.into(), arguments: arguments.to_vec(), wanted: None, if_missing })
}

/// `call` can be made to call itself, which nests on Rust's stack, and so counts toward the same limit.
pub fn check_forwarding(vm: &Vm, names: &[Value]) -> Run<()> {
    let forwards = names.iter().take_while(|&&name| vm.str(name).eq_ignore_ascii_case("call")).count();
    if forwards == 0 { Ok(()) } else { vm.room_for_calls(forwards) }
}

impl Callee {
    pub fn invoke(self, vm: &mut Vm, arguments: &[Value]) -> Run<Outcome> {
        match self {
            Self::Script(routine) => Ok(Outcome::Call(routine, arguments.to_vec())),
            Self::Builtin(builtin) => vm.call_builtin(builtin, arguments),
        }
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
        packages.find_map(|functions| functions.get(&function)).or_else(|| self.plain.get(&function)).copied()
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

fn define(vm: &mut Vm, given: &[Value]) -> Run<Outcome> {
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

fn set_active(vm: &mut Vm, name: Value, active: bool) -> Run<Outcome> {
    /// Its two entries, beside its name.
    const PACKAGE_BYTES: usize = 160;
    let (name, key) = (vm.text(name), folded(vm, name));
    if layers(vm).and_then(|layers| layers.height(&key)).is_some() == active {
        return NOTHING;
    }
    if layers(vm).is_none_or(|layers| !layers.packages.contains_key(&key)) {
        vm.charge((PACKAGE_BYTES + 2 * name.len()) as isize);
    }
    let bindings: Vec<_> = change_layers(vm, |layers| {
        let package = layers.package(&name);
        layers.active.retain(|&other| other != package);
        layers.active.extend(active.then_some(package));
        let functions = layers.packages[package].functions.keys();
        functions.map(|&function| (function, layers.topmost(function, layers.active.len()))).collect()
    });
    bindings.into_iter().for_each(|(function, routine)| vm.bind(function, routine));
    NOTHING
}

fn change_layers<R>(vm: &mut Vm, apply: impl FnOnce(&mut Layers) -> R) -> R {
    change(vm, |world| &mut world.layers, apply)
}
