//! What the debugger tells a front end: as it runs, and when it stops.

use super::{PREVIEW, ThreadName};
use crate::host::{Entry, Game, Question};
use crate::vm::{Fault, Location, Pc, ThreadId, Time, Write};

/// Is told what happens while a move is under way.
pub trait Listener {
    /// The script showed something.
    fn output(&mut self, _entry: &Entry) {}

    /// A logpoint printed this text.
    fn log(&mut self, _text: &str) {}

    /// An evaluation or a condition raised a warning.
    fn warn(&mut self, _text: &str) {}

    /// The entries from this time on have not happened after all.
    fn rewind(&mut self, _from: Time) {}

    /// Called very often, so it must be cheap. True interrupts the move.
    fn poll(&mut self, _progress: Progress) -> bool {
        false
    }

    /// True interrupts a move too, but only one that [`Debugger::go_on`](super::Debugger::go_on) can take up again.
    fn wants_a_turn(&self) -> bool {
        false
    }
}

/// Ignores everything, and never interrupts.
pub struct Silence;

impl Listener for Silence {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Running forward, and now at this time.
    Running(Time),
    /// Replaying the past: now at `at`, for a session that is at `from`.
    Searching {
        at: Time,
        from: Time,
    },
    Evaluating,
    /// Trying choices, in search of a way to some place.
    Exploring {
        states: usize,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    pub reason: Reason,
    pub hits: Vec<Hit>,
    pub returned: Option<Returned>,
    /// How the thread ended that a step was following, if it did.
    pub ended: Option<Ending>,
    /// We came here from a later time.
    pub backward: bool,
    /// Why the route's next step does not fit here.
    pub refused: Option<Fault>,
    /// We have come as far as the trace does, and will go on as it grows.
    pub ends_trace: bool,
}

impl Stop {
    pub(super) fn new(reason: Reason) -> Self {
        Self {
            reason,
            hits: Vec::new(),
            returned: None,
            ended: None,
            backward: false,
            refused: None,
            ends_trace: false,
        }
    }

    /// Whether its place and its reason say all that there is.
    pub fn is_plain(&self) -> bool {
        matches!(self.reason, Reason::Start | Reason::Step | Reason::Hit | Reason::Menu)
            && !self.ends_trace
            && self.refused.is_none()
            && self.returned.is_none()
            && self.ended.is_none()
            && self.hits.iter().all(|hit| hit.kind == HitKind::Breakpoint)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// The origin of the timeline.
    Start,
    /// The move went as far as it was asked to.
    Step,
    /// See [`Stop::hits`].
    Hit,
    Menu,
    Question(Box<Question>),
    Failed(Fault),
    /// A program that does not end has run this many frames, and may run on.
    FrameLimit(u32),
    Ended,
    Interrupted,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub id: usize,
    pub kind: HitKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum HitKind {
    Breakpoint,
    Write(Change),
    /// What was caught, as the transcript would show it.
    Caught(String),
    /// Its condition failed with this error, which is worth a stop.
    BadCondition(String),
    /// A logpoint's text. It never stops.
    Log(String),
}

/// One write, with its values as literals.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// The variable, element or field that was written.
    pub name: String,
    pub old: String,
    pub new: String,
    /// The instruction that wrote it, or that was next when the game did.
    pub pc: Pc,
    pub is_by_game: bool,
}

impl Change {
    /// A write to the place that `expression` names, or into what that holds.
    pub(super) fn new(game: &Game, expression: &str, watched: &Location, write: &Write, pc: Pc) -> Self {
        let vm = game.vm();
        let inside = write.location.owner().is_some() && write.location.owner() != watched.owner();
        let name = match write.location {
            Location::Global(index) if write.location != *watched => game.global_name(index),
            _ if inside => game.part_name(expression, &write.location),
            _ => expression.into(),
        };
        // Code that the compiler made up, such as that which deletes an object, writes for its caller.
        let callers = vm.frames().iter().rev().map(|frame| frame.caller);
        let pc = [pc].into_iter().chain(callers).find(|&pc| game.place_near(pc).is_some()).unwrap_or(pc);
        Self { name, old: vm.preview(write.old, PREVIEW), new: vm.preview(write.new, PREVIEW), pc, is_by_game: false }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ending {
    pub thread: ThreadName,
    /// Its entity has died; otherwise it has returned.
    pub is_death: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Returned {
    pub function: String,
    pub value: Option<String>,
    /// If it has only replied, the thread in which it goes on.
    pub goes_on: Option<ThreadId>,
}
