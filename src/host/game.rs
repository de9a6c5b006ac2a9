//! A running program, with the host file standing in for its game.

use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::calls::Answers;
use super::loading::Loads;
use super::transcript::Folding;
use super::{Entry, HostFile, split_line};
use crate::bytecode::{Program, Role, RoutineKind};
use crate::compile::{Language, Request};
use crate::debuginfo::DebugInfo;
use crate::source::{Diagnostic, Error, Result, did_you_mean};
use crate::vm::{Datum, Fault, Output, Run, Settings, Value, Vm};

/// All that it takes to start a program.
#[derive(Clone)]
pub struct Setup {
    pub language: &'static dyn Language,
    pub program: Rc<Program>,
    /// One for each unit.
    pub debug: Vec<Rc<DebugInfo>>,
    /// The request that the program was compiled from, or would have been.
    pub request: Request,
    /// The folder that scripts load other scripts from.
    pub root: PathBuf,
    pub host: HostFile,
    pub settings: Settings,
}

pub struct Game {
    pub(super) vm: Vm,
    pub setup: Setup,
    /// One for each unit of the image.
    pub debug: Vec<Rc<DebugInfo>>,
    /// What the script has shown. Whoever runs the game takes it from here.
    pub outputs: Vec<Entry>,
    /// The call of the game that the latest run ended with.
    pub called: Option<String>,
    /// The value of the latest edit.
    pub edited: Value,
    /// What the latest look warned of.
    pub warnings: Vec<String>,
    pub(super) answers: Answers,
    pub(super) loads: Loads,
    pub(super) folding: Folding,
}

impl Game {
    /// Stands before the program's first instruction.
    pub fn new(setup: Setup) -> Result<Self> {
        let semantics = setup.language.semantics();
        let given: FxHashSet<_> = setup.host.variables.iter().map(|variable| variable.name.as_str()).collect();
        let vm = Vm::new(&setup.program, semantics, setup.settings.clone(), &|name| given.contains(name))
            .map_err(|damage| Error::script(format!("the program cannot be loaded: {damage}")))?;
        let mut game = Self {
            vm,
            debug: setup.debug.clone(),
            outputs: Vec::new(),
            called: None,
            edited: Value::NULL,
            warnings: Vec::new(),
            answers: Answers::new(&setup.host, semantics.folds_functions()),
            loads: Loads::default(),
            folding: Folding::default(),
            setup,
        };
        game.vm.game_functions = game.setup.host.functions.iter().map(|function| function.name.clone()).collect();
        for variable in game.setup.host.variables.clone() {
            game.set_variable(&variable.name, &variable.value).map_err(|fault| {
                let message = format!("cannot set `{}`: {}", variable.name, fault.message());
                game.setup.host.locate(Diagnostic::error(message), variable.span)
            })?;
        }
        game.start_over()?;
        Ok(game)
    }

    pub fn language(&self) -> &'static dyn Language {
        self.setup.language
    }

    /// Stands where the run began, with the variables as they are.
    pub fn start_over(&mut self) -> Result<()> {
        self.start(self.setup.settings.start.clone().as_deref())
    }

    /// Stands at the start of a node, or at a line; by default, where the program begins.
    pub(super) fn start(&mut self, wanted: Option<&str>) -> Result<()> {
        let image = self.vm.image();
        let node = |name| image.routine_named(name).filter(|&found| image.routine(found).kind == RoutineKind::Node);
        let first = image.units.first().and_then(|unit| unit.routines.first().copied());
        let (routine, line) = match wanted {
            None => (node("Start").or(first), None),
            Some(name) if node(name).is_some() => (node(name), None),
            Some(name) => {
                let line =
                    split_line(name).and_then(|(file, line)| self.statement_from(file, line)).ok_or_else(|| {
                        Error::script(format!("there is no node or line `{name}` to start at"))
                            .maybe_help(did_you_mean(name, image.node_names()))
                    })?;
                let holder = image.routine_at(line).filter(|&found| image.routine(found).kind == RoutineKind::Node);
                (holder.or(first), Some(line))
            }
        };
        let routine = routine.ok_or_else(|| Error::script("the program has no node to run"))?;
        let started = self.vm.start(routine).and_then(|()| line.map_or(Ok(()), |pc| self.vm.jump(pc)));
        started.map_err(|fault| Error::script(format!("cannot start there: {}", fault.message())))
    }

    /// The global that the outside world means by a name, with or without a `$`.
    pub fn variable(&self, name: &str) -> Option<u32> {
        let image = self.vm.image();
        let other = || name.strip_prefix('$').map_or_else(|| format!("${name}"), String::from);
        image.global(name).or_else(|| image.global(&other()))
    }

    /// Gives a global a value from outside. One that the program has not named yet is added.
    pub(super) fn set_variable(&mut self, name: &str, value: &Datum) -> Run<()> {
        let index = self.variable(name).unwrap_or_else(|| self.vm.name_global(&self.setup.language.global_name(name)));
        let global = &self.vm.image().globals[index as usize];
        if global.role == Role::Constant {
            return Err(Fault::new("it is a constant"));
        }
        let value = self.vm.adopt(value, global.ty)?;
        self.vm.set_global(index, value);
        Ok(())
    }

    /// The menu that is waiting, as an entry of the transcript. Running never shows it by itself.
    pub fn menu_entry(&self) -> Entry {
        Entry { time: self.vm.time(), place: None, output: Output::Options { options: self.vm.menu() } }
    }
}
