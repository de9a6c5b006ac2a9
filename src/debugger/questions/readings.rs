//! What some code read and wrote, by name.

use crate::debugger::PREVIEW;
use crate::host::Game;
use crate::vm::{Access, Location, Pc, Value};

/// One statement may hold a loop, and read without end.
pub const MOST_READS: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub name: String,
    pub value: String,
    pub location: Location,
}

#[derive(Default)]
pub struct Readings {
    /// In order, each once.
    pub reads: Vec<Reading>,
    pub writes: Vec<Reading>,
    /// The latest objects that were read, by which their parts are then named.
    holders: Vec<(Value, String)>,
}

impl Readings {
    /// None for what only the compiler knows of. `pc` says which locals are in view.
    pub fn name(&mut self, game: &Game, access: &Access, pc: Pc) -> Option<Reading> {
        let name = game.location_name(&access.location, pc, &self.holders)?;
        if access.value.handle().is_some() && !access.value.is_str() {
            self.holders.drain(..self.holders.len().saturating_sub(MOST_READS));
            self.holders.push((access.value, name.clone()));
        }
        Some(Reading { name, value: spelled(game, &access.location, access.value), location: access.location.clone() })
    }

    /// What an evaluation that has just ended read, without the objects that it made itself.
    pub fn of_evaluation(game: &Game, accesses: &[Access], pc: Pc) -> Vec<Reading> {
        let (mut seen, time) = (Self::default(), game.vm().time());
        for access in accesses.iter().filter(|access| access.location.owner().is_none_or(|owner| owner.born < time)) {
            seen.note(game, access, pc);
        }
        seen.reads
    }

    pub fn note(&mut self, game: &Game, access: &Access, pc: Pc) {
        let Some(seen) = self.name(game, access, pc) else { return };
        // A value that the code has just written is not one of its inputs. An array that is only indexed adds nothing
        // to its element.
        let is_news = !self.writes.contains(&seen) && game.vm().size(access.value).is_err();
        let list = if access.is_write { &mut self.writes } else { &mut self.reads };
        if is_news && !list.contains(&seen) && list.len() < MOST_READS {
            list.push(seen);
        }
    }
}

/// A value of a place, as the script would write it: for an enum, by its case.
pub fn spelled(game: &Game, place: &Location, value: Value) -> String {
    let (vm, language) = (game.vm(), game.language());
    let case = match *place {
        Location::Global(global) => vm.image().globals.get(global as usize).filter(|it| !it.type_name.is_empty()),
        _ => None,
    };
    case.and_then(|global| language.case_name(vm, &global.type_name, value))
        .unwrap_or_else(|| vm.preview(value, PREVIEW / 2))
}
