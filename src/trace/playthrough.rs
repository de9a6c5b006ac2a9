//! What a replay makes of a trace: its inputs, each at its time.

use std::ops::Range;

use crate::host::{Asks, Game, Observer, Recorded, Replay};
use crate::source::{Diagnostic, Severity};
use crate::vm::{Pc, Time};

#[derive(Clone, Default)]
pub struct Playthrough {
    pub inputs: Vec<Recorded>,
    /// Where the trace ends, or where the replay could go no further.
    pub end: Time,
    /// The instruction there fails, or waits for an answer.
    pub is_blocked: bool,
    /// The first thing that the script does differently from the game.
    pub difference: Option<Remark>,
    /// Why the rest of the inputs could not be given, unless the difference says that.
    pub obstacle: Option<Remark>,
    /// Whether `end` is where the trace ends.
    pub is_whole: bool,
    /// Each time that the game's runtime threw.
    pub errors: Vec<Remark>,
    pub warnings: Vec<Remark>,
    /// The ranges of time in which the script did something that the game never saw, in ascending order.
    pub unseen: Vec<Range<Time>>,
}

/// A message about one moment of the replay.
#[derive(Clone)]
pub struct Remark {
    pub time: Time,
    /// None if the message is about no place in the script.
    pub pc: Option<Pc>,
    /// It starts with the trace's `file:line`.
    pub text: String,
}

impl Playthrough {
    /// Why the playthrough ends before the trace does, if it does.
    pub fn stop(&self) -> Option<&Remark> {
        self.obstacle.as_ref().or(self.difference.as_ref()).filter(|_| !self.is_whole)
    }

    /// Plays it from the start, up to a time at the latest.
    pub fn play(&self, game: &mut Game, end: Time, observer: &mut impl Observer) {
        let inputs = &self.inputs[..self.inputs.partition_point(|input| input.done() <= end)];
        Replay { inputs, asks: Asks::Nothing }.play_up_to(game, end, observer);
    }
}

impl Remark {
    pub fn diagnostic(&self, game: &Game, severity: Severity) -> Diagnostic {
        let placed = self.pc.map(|pc| game.diagnostic_at(pc, &self.text));
        Diagnostic { severity, ..placed.unwrap_or_else(|| Diagnostic::error(&*self.text)) }
    }
}
