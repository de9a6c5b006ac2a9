//! Every definition of each function: the engine's stand-in, the plain one, and those of packages.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::vm::{FunctionId, RoutineId};

#[derive(Clone, Default)]
pub struct FunctionTable {
    /// The engine's stand-ins. Any script's definition overrides them, and they override the built-ins.
    pub stand_ins: Rc<FxHashMap<FunctionId, RoutineId>>,
    /// The definitions outside any package.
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

impl FunctionTable {
    /// Oldest first.
    pub fn active(&self) -> impl DoubleEndedIterator<Item = &Package> {
        self.active.iter().map(|&package| &self.packages[package])
    }

    pub fn inactive(&self) -> impl Iterator<Item = &Package> {
        let waiting = self.packages.values().enumerate().filter(|(index, _)| !self.active.contains(index));
        waiting.map(|(_, package)| package).filter(|package| !package.functions.is_empty())
    }

    /// How many active packages lie beneath an active one.
    pub fn height(&self, key: &str) -> Option<usize> {
        let package = self.packages.get_index_of(key)?;
        self.active.iter().position(|&active| active == package)
    }

    /// By its folded name.
    pub fn package(&self, key: &str) -> Option<&Package> {
        self.packages.get(key)
    }

    /// Gives the definition that a call now finds.
    pub fn define(&mut self, package: Option<&str>, function: FunctionId, routine: RoutineId) -> Option<RoutineId> {
        match package.map(|package| self.package_index(package)) {
            Some(package) => self.packages[package].functions.insert(function, routine),
            None => self.plain.insert(function, routine),
        };
        self.topmost(function, self.active.len())
    }

    /// Activates a package, or deactivates it if it is active. With `takes_later`, that deactivates those above it too.
    /// Gives each function of those packages, with the definition that a call now finds.
    pub fn toggle(&mut self, name: &str, takes_later: bool) -> Vec<(FunctionId, Option<RoutineId>)> {
        let package = self.package_index(name);
        let changed = match self.active.iter().position(|&active| active == package) {
            Some(height) if takes_later => self.active.split_off(height),
            Some(height) => vec![self.active.remove(height)],
            None => {
                self.active.push(package);
                vec![package]
            }
        };
        let functions = changed.iter().flat_map(|&package| self.packages[package].functions.keys());
        functions.map(|&function| (function, self.topmost(function, self.active.len()))).collect()
    }

    /// The definition that a package overrides. One that is not active counts as lying on top.
    pub fn beneath(&self, package: &str, function: FunctionId) -> Option<RoutineId> {
        self.topmost(function, self.height(&package.to_ascii_lowercase()).unwrap_or(self.active.len()))
    }

    /// The definition that wins if only the lowest `height` active packages count.
    fn topmost(&self, function: FunctionId, height: usize) -> Option<RoutineId> {
        let mut packages = self.active[..height].iter().rev().map(|&package| &self.packages[package].functions);
        let beneath = || self.plain.get(&function).or_else(|| self.stand_ins.get(&function));
        packages.find_map(|functions| functions.get(&function)).or_else(beneath).copied()
    }

    /// The index of a package, which is added if it is new. Its first definition decides its spelling.
    fn package_index(&mut self, name: &str) -> usize {
        let entry = self.packages.entry(name.to_ascii_lowercase());
        let index = entry.index();
        let package = entry.or_insert_with(|| Package { name: String::new(), functions: IndexMap::default() });
        if package.functions.is_empty() {
            package.name = name.into();
        }
        index
    }
}
