//! Serving a script that asks for code or files.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use indexmap::IndexMap;
use md5::{Digest, Md5};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Game, Halt};
use crate::bytecode::{Program, Unit};
use crate::compile::{Loaded, Loading, Origin};
use crate::debuginfo::DebugInfo;
use crate::source::{Diagnostic, Error, FileTree, Result, hex};
use crate::vm::{Datum, LoadRequest, Output, Pc, UnitId, Wanted};

/// Each request is served once, so that a replay sees the files as the first run did.
#[derive(Default)]
pub(super) struct Loads {
    served: IndexMap<LoadRequest, (Datum, Vec<String>), FxBuildHasher>,
    /// By the mods that the script had picked.
    trees: RefCell<FxHashMap<String, Rc<FileTree>>>,
    /// The units that were loaded from files, with their checksums.
    files: IndexMap<PathBuf, (UnitId, [u8; 16]), FxBuildHasher>,
    /// The files that were read as data.
    data: Vec<PathBuf>,
    /// The units that are in no file: the stand-ins, and text that the script made.
    computed: FxHashSet<UnitId>,
}

impl Game {
    /// The program's own units, and those that it has loaded from files.
    pub fn file_units(&self) -> impl Iterator<Item = UnitId> + '_ {
        (0..self.setup.program.units.len() as UnitId).chain(self.loads.files.values().map(|(unit, _)| *unit))
    }

    /// The path and the checksum of each file that the script has loaded, in any of its futures.
    pub fn loaded_files(&self) -> impl Iterator<Item = (&Path, [u8; 16])> {
        self.loads.files.iter().map(|(path, (_, checksum))| (&**path, *checksum))
    }

    /// Likewise, those that it has read as data.
    pub fn data_files(&self) -> &[PathBuf] {
        &self.loads.data
    }

    /// Each request that was for no code, with a digest of its answer.
    pub fn file_answers(&self) -> impl Iterator<Item = (&LoadRequest, String)> {
        let is_data =
            |request: &LoadRequest| matches!(request, LoadRequest::File { wanted, .. } if *wanted != Wanted::Code);
        self.loads
            .served
            .iter()
            .filter(move |(request, _)| is_data(request))
            .map(|(request, (answer, _))| (request, digest(answer)))
    }

    /// Whether a request would now get an answer with the `known` digest.
    pub fn answers_alike(&self, request: &LoadRequest, known: &str) -> bool {
        let answer = if let Ok(Loaded::Answer(answer, _)) = self.ask_loader(request, &mut Vec::new()) {
            answer
        } else {
            Datum::Null
        };
        digest(&answer) == known
    }

    /// The files that the script sees once it has picked these mods. Empty in a language that loads nothing.
    pub fn files(&self, mods: &str) -> Rc<FileTree> {
        let mount = |loader: &dyn crate::compile::Loader| loader.mount(&self.setup.request, &self.setup.root, mods);
        let make = || Rc::new(self.language().loader().map(mount).unwrap_or_default());
        self.loads.trees.borrow_mut().entry(mods.into()).or_insert_with(make).clone()
    }

    /// An instruction, or if its code is in no file, the innermost call from a file that led to it.
    pub fn written_origin(&self, pc: Pc) -> Pc {
        let mut way = [pc].into_iter().chain(self.vm.frames().iter().rev().map(|frame| frame.caller));
        way.find(|&pc| !self.loads.computed.contains(&self.vm.image().unit_at(pc))).unwrap_or(pc)
    }

    pub fn stand_ins_digest(&self) -> Option<String> {
        let linked = self.language().loader().and(self.vm.image().units.get(self.setup.program.units.len()))?;
        Some(Program { language: String::new(), units: vec![Unit::clone(&linked.unit)] }.fingerprint())
    }

    /// Links the engine's stand-ins, as the unit after the program's own.
    pub(super) fn link_stand_ins(&mut self) -> Result<()> {
        let Some(loader) = self.language().loader() else { return Ok(()) };
        // With no lines, stepping and the backtrace pass over them.
        let unit = self.link_loaded(loader.stand_ins()?, DebugInfo::default(), None)?;
        loader.install(&mut self.vm, unit);
        Ok(())
    }

    pub(super) fn serve_load(&mut self, request: LoadRequest) -> Halt {
        let (answer, warnings) = self.loads.served.get(&request).cloned().unwrap_or_else(|| {
            let mut found = Vec::new();
            let answer = self.load(&request, &mut found);
            let warnings = found.iter().map(Diagnostic::brief).chain(answer.as_ref().err().map(Error::brief)).collect();
            self.loads.served.entry(request).or_insert((answer.unwrap_or(Datum::Null), warnings)).clone()
        });
        warnings.into_iter().for_each(|warning| self.vm.emit(Output::notice(warning)));
        self.supply(answer)
    }

    /// The answer to a request for code is the number of its first routine.
    fn load(&mut self, request: &LoadRequest, warnings: &mut Vec<Diagnostic>) -> Result<Datum> {
        let unit = match self.ask_loader(request, warnings)? {
            Loaded::Known(unit) => unit,
            Loaded::New(new, origin) => self.link_loaded(new.0, new.1, origin)?,
            Loaded::Answer(answer, read) => {
                self.loads.data.extend(read);
                return Ok(answer);
            }
        };
        let first = self.vm.image().units[unit as usize].routines.first();
        first.map(|&routine| Datum::Int(routine.into())).ok_or_else(|| Error::script("there is nothing to run"))
    }

    fn ask_loader(&self, request: &LoadRequest, warnings: &mut Vec<Diagnostic>) -> Result<Loaded> {
        let loader = self.language().loader().ok_or_else(|| Error::script("this language loads nothing as it runs"))?;
        let files = &self.files(if let LoadRequest::File { mods, .. } = request { mods } else { "" });
        let known = &|path: &Path| self.loads.files.get(path).map(|(unit, _)| *unit);
        let loading = Loading { request: &self.setup.request, files, units: &self.setup.program.units, known };
        let loaded = loader.load(request, &loading, warnings);
        warnings.extend(files.take_warnings());
        loaded
    }

    fn link_loaded(&mut self, unit: Unit, info: DebugInfo, origin: Option<Origin>) -> Result<UnitId> {
        let unit = self.vm.link(Rc::new(unit), None).map_err(|damage| Error::script(damage.to_string()))?;
        self.debug.push(Rc::new(info));
        match origin {
            Some(Origin { path, checksum }) => drop(self.loads.files.insert(path, (unit, checksum))),
            None => drop(self.loads.computed.insert(unit)),
        }
        Ok(unit)
    }
}

fn digest(answer: &Datum) -> String {
    hex(&Md5::digest(serde_json::to_vec(answer).unwrap_or_default()))
}
