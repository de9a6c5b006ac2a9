//! Serving a script that asks for more code.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Game, Halt};
use crate::compile::{Loaded, Loading};
use crate::source::{Error, Result};
use crate::vm::{Datum, LoadRequest, Output, Pc, RoutineId, UnitId};

/// Each request is served once, so that a replay sees the files as the first run did.
#[derive(Default)]
pub(super) struct Loads {
    served: FxHashMap<LoadRequest, (Option<RoutineId>, Vec<String>)>,
    /// The units that were loaded from files.
    files: Vec<UnitId>,
    /// Those that were compiled from text that the script made.
    computed: FxHashSet<UnitId>,
}

impl Game {
    /// The program's own units, and those that it has loaded from files.
    pub fn file_units(&self) -> impl Iterator<Item = UnitId> + '_ {
        (0..self.setup.program.units.len() as UnitId).chain(self.loads.files.iter().copied())
    }

    /// Computed code is in no file that one can open, so it is known by the call that led to it.
    pub fn written_origin(&self, pc: Pc) -> Pc {
        let mut way = [pc].into_iter().chain(self.vm.frames().iter().rev().map(|frame| frame.caller));
        way.find(|&pc| !self.loads.computed.contains(&self.vm.image().unit_at(pc))).unwrap_or(pc)
    }

    pub(super) fn serve_load(&mut self, request: LoadRequest) -> Halt {
        let (code, warnings) = self.loads.served.get(&request).cloned().unwrap_or_else(|| {
            let mut warnings = Vec::new();
            let code = self.load(&request, &mut warnings).map_err(|error| warnings.push(error.brief())).ok();
            self.loads.served.entry(request).or_insert((code, warnings)).clone()
        });
        for warning in warnings.into_iter().filter(|warning| !warning.is_empty()) {
            self.vm.emit(Output::notice(warning));
        }
        self.supply(code.map_or(Datum::Null, |routine| Datum::Int(routine.into())))
    }

    /// A probe that finds its file gives some routine, which is not meant to be run.
    fn load(&mut self, request: &LoadRequest, warnings: &mut Vec<String>) -> Result<RoutineId> {
        let is_file = matches!(request, LoadRequest::File { .. });
        let known: Vec<_> = self.file_units().filter(|_| is_file).collect();
        let names: Vec<_> = known.iter().map(|&unit| self.vm.image().units[unit as usize].unit.name.as_str()).collect();
        let loading = Loading { request: &self.setup.request, root: &self.setup.root, units: &names };
        let mut found = Vec::new();
        let loaded = self.language().load(request, &loading, &mut found);
        warnings.extend(found.iter().map(|warning| warning.brief()));
        let unit = match loaded? {
            Loaded::Exists => 0,
            Loaded::Known(index) => known.get(index).copied().unwrap_or(0),
            Loaded::New(new) => {
                let unit = self.vm.link(Rc::new(new.0), None).map_err(|damage| Error::script(damage.to_string()))?;
                self.debug.push(Rc::new(new.1));
                self.loads.files.extend(is_file.then_some(unit));
                self.loads.computed.extend((!is_file).then_some(unit));
                unit
            }
        };
        let first = self.vm.image().units[unit as usize].routines.first();
        first.copied().ok_or_else(|| Error::script("there is nothing to run"))
    }
}
