//! A running program, with the host file standing in for its game.

use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::FunctionIndex;
use super::effects::Effects;
use super::loading::Loads;
use super::missed::Misses;
use super::save::Save;
use super::starts::Starts;
use super::tables::Tables;
use super::transcript::Folding;
use super::{Compiled, Entry, Giver, HostFile, Input, Opening, split_line};
use crate::bytecode::{Program, RoutineKind};
use crate::compile::{Language, Request};
use crate::debuginfo::DebugInfo;
use crate::source::{Diagnostic, Error, Result, did_you_mean};
use crate::vm::{Output, Pc, RoutineId, Settings, Value, Vm};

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
    pub opening: Opening,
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
    /// The warnings of the latest evaluation.
    pub warnings: Vec<String>,
    /// Warnings and notes on the host file and the save.
    pub notes: Vec<Diagnostic>,
    /// The writes of `--set`, and those that a route began with.
    pub first_writes: Vec<Input>,
    /// For each global whose first value came from outside, what gave it.
    pub(super) givers: FxHashMap<u32, Giver>,
    pub(super) function_index: FunctionIndex,
    pub(super) effects: Effects,
    pub(super) tables: Tables,
    pub(super) starts: Starts,
    pub(super) loads: Loads,
    pub(super) misses: Misses,
    pub(super) folding: Folding,
    /// Compiled input, by its text, its scope and whether a value is wanted.
    pub(super) snippets: FxHashMap<(String, Pc, bool), Compiled>,
}

impl Game {
    /// Stands before the program's first instruction.
    pub fn new(setup: Setup) -> Result<Self> {
        let semantics = setup.language.semantics();
        let save = setup.opening.save.as_ref().map(Save::parse).transpose()?;
        let given: FxHashSet<_> = setup.given_names(save.as_ref()).collect();
        let vm = Vm::new(&setup.program, semantics, setup.settings.clone(), &|name| given.contains(name))
            .map_err(|damage| Error::script(format!("the program cannot be loaded: {damage}")))?;
        let mut game = Self {
            vm,
            debug: setup.debug.clone(),
            outputs: Vec::new(),
            called: None,
            edited: Value::NULL,
            warnings: Vec::new(),
            notes: Vec::new(),
            first_writes: Vec::new(),
            givers: FxHashMap::default(),
            effects: Effects::new(&setup.host),
            tables: Tables::new(&setup.host),
            starts: Starts::default(),
            function_index: FunctionIndex::new(&setup.host, semantics.folds_functions()),
            loads: Loads::default(),
            misses: Misses::default(),
            folding: Folding::default(),
            snippets: FxHashMap::default(),
            setup,
        };
        game.vm.game_functions = game.setup.host.functions.iter().map(|each| each.handler.name.clone()).collect();
        game.vm.game_commands = game.effects.command_names().collect();
        game.link_stand_ins()?;
        game.start_over()?;
        game.notes = game.open(save.as_ref())?;
        Ok(game)
    }

    pub fn language(&self) -> &'static dyn Language {
        self.setup.language
    }

    /// The instructions that it began with.
    pub fn program_code(&self) -> std::ops::Range<Pc> {
        0..self.vm.image().units[..self.setup.program.units.len()].last().map_or(0, |unit| unit.code.end)
    }

    /// Stands where the run began, with the variables as they are.
    pub fn start_over(&mut self) -> Result<()> {
        self.start(self.setup.settings.start.clone().as_deref())
    }

    /// Stands at the start of a node, or at a line; by default, where the program begins.
    pub(super) fn start(&mut self, wanted: Option<&str>) -> Result<()> {
        let (image, first) =
            (self.vm.image(), self.vm.image().units.first().and_then(|unit| unit.routines.first().copied()));
        let (routine, line) = match wanted {
            None => (self.first_routine(), None),
            Some(name) if let Some(node) = self.node(name) => (Some(node), None),
            Some(name) => {
                let numbered = || split_line(name).and_then(|(file, line)| self.statement_from(file, line));
                let line = self.statement_with_id(name).or_else(numbered).ok_or_else(|| {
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

    /// Where the program begins, unless it is told otherwise.
    pub(super) fn first_routine(&self) -> Option<RoutineId> {
        self.node("Start").or(self.vm.image().units.first()?.routines.first().copied())
    }

    /// The menu that is waiting, as an entry of the transcript. Running never shows it by itself.
    pub fn menu_entry(&self) -> Entry {
        Entry { time: self.vm.time(), place: None, output: Output::Options { options: self.vm.menu() } }
    }
}
