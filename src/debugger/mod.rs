//! Breakpoints, stepping in both directions, and asking why. Knows no terminal and no one language.
//!
//! - **Time** counts the instructions run. The **origin** is the time of the first statement.
//! - An **input** is what a replay could not work out for itself. See [`crate::host::Input`]. The state at
//!   a time includes the instant ones, such as edits, that were made at that time.
//! - A **move** is one command that changes the time. It runs the VM from one **pause** to the next, and decides at
//!   each whether to stop. The VM pauses for a trap, a watched write, an output or an input, and at least every
//!   [`replay::STRIDE`] instructions.
//! - A **hit** is a breakpoint, watchpoint or catch whose condition held.
//! - An **evaluation** is code from the prompt whose side effects are undone. An **edit** keeps them, and is an input.
//! - A **snapshot** is a checkpoint of the VM, with its position among the inputs and in the transcript.
//!
//! Going back restores a snapshot and replays in silence. Nothing is logged per instruction. Every search of the past
//! runs on a [`cursor::ReplayCursor`], and the [`questions`] are built on that alone.

mod backward;
mod breakpoints;
mod changes;
mod code;
mod cursor;
mod evaluate;
mod forward;
mod frames;
mod hits;
mod inputs;
mod menu;
mod pending;
mod playthrough;
mod preferences;
mod questions;
mod replay;
mod report;
mod routes;
mod scripted;
mod session;
mod statements;
mod stop;
mod targets;
#[cfg(test)]
mod tests;
mod threads;
mod timeline;
mod traced;
mod undo;
mod variables;

use indexmap::IndexMap;

pub use breakpoints::{Again, Breakpoint, Catch, Spec, Trigger};
pub use changes::SlotChange;
pub use code::{CodeMap, FileCode};
pub use evaluate::Evaluation;
pub use forward::Motion;
pub use frames::{CallFrame, OptionEntry};
pub use menu::MenuEffect;
pub use playthrough::PlayFrom;
pub use preferences::Preferences;
pub use questions::*;
pub use routes::RecordedRoute;
pub use session::{GivenOption, Session};
pub use stop::{Change, Ending, Hit, HitKind, Listener, Progress, Reason, Returned, Silence, Stop};
pub use threads::{ThreadEntry, ThreadName, ThreadState, Turn};
pub use undo::Loss;
pub use variables::{Group, Item};

pub use crate::host::Target;
use crate::host::{Asks, Game, Halt, Need};
use crate::project::Project;
use crate::source::Result;
use crate::vm::{State, Tally, Time};
use timeline::Timeline;

/// Enough to tell two values apart in a message; `print` gives the whole.
const PREVIEW: usize = 200;

pub struct Debugger {
    project: Project,
    game: Game,
    code: CodeMap,
    timeline: Timeline,
    traced: Option<traced::Traced>,
    head: replay::Playhead,
    points: breakpoints::Breakpoints,
    stop: Stop,
    /// The selected frame, in the thread that the VM shows. Evaluations and edits run there.
    frame: usize,
    /// The goal of the last move, which goes on after a choice, an answer or an interruption.
    resume: Option<forward::Goal>,
    scripted: scripted::Scripted,
    /// What the VM is to ask for as it runs on, beyond the recorded inputs.
    asks: Asks,
    undo: undo::History,
    /// The time of the menu whose options are already on the transcript.
    menu_shown: Option<Time>,
    last_result: Option<String>,
    /// The state before the last move, if [`Debugger::track_changes`] asked for it.
    previous: Option<State>,
    tracks_changes: bool,
    moves: u64,
    /// Expressions to show at every stop.
    pub displays: Vec<String>,
    pub marks: IndexMap<String, Time>,
}

impl Debugger {
    /// Stands before the first statement.
    pub fn new(project: Project) -> Result<Self> {
        /// No compiler makes up this much code ahead of the first statement.
        const LONGEST_PRELUDE: Time = 10_000;
        let mut game = Game::new(project.setup.clone())?;
        let mut code = CodeMap::default();
        code.update(&game);
        // A trace starts its own conversations.
        let (traced, longest) =
            (traced::Traced::of(&project)?, project.playtest.as_ref().map_or(LONGEST_PRELUDE, |_| 0));
        while code.is_prelude(game.vm()) && game.vm().time() < longest && game.step() == Halt::Paused {
            code.update(&game);
        }
        game.start_stamps();
        Ok(Self {
            timeline: Timeline::new(&mut game),
            frame: game.vm().depth().saturating_sub(1),
            stop: Stop::new(Reason::Start),
            traced,
            project,
            game,
            code,
            head: replay::Playhead::default(),
            points: breakpoints::Breakpoints::default(),
            resume: None,
            scripted: scripted::Scripted::default(),
            asks: Asks::Nothing,
            undo: undo::History::default(),
            menu_shown: None,
            last_result: None,
            previous: None,
            tracks_changes: false,
            moves: 0,
            displays: Vec::new(),
            marks: IndexMap::new(),
        })
    }

    /// Hands over what was shown before the first statement. To be called once, before any move.
    pub fn begin(&mut self, listener: &mut dyn Listener) {
        self.deliver(listener);
        self.finish_move(Stop::new(Reason::Start));
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn code(&self) -> &CodeMap {
        &self.code
    }

    /// Why the last move stopped here.
    pub fn stop(&self) -> &Stop {
        &self.stop
    }

    pub fn time(&self) -> Time {
        self.game.vm().time()
    }

    /// From the origin to the furthest time reached.
    pub fn timeline(&self) -> std::ops::RangeInclusive<Time> {
        self.timeline.origin()..=self.timeline.furthest
    }

    /// How many snapshots are kept, and their bytes.
    pub fn snapshot_usage(&self) -> (usize, usize) {
        self.timeline.usage()
    }

    /// Holds the snapshots to fewer bytes than usual.
    pub fn limit_snapshots(&mut self, bytes: usize) {
        self.timeline.budget = bytes;
    }

    /// From now on, [`Shown::was`] tells what each move changed, and [`Vm::tally`](crate::vm::Vm::tally) how often each
    /// instruction has run. Only a screen shows those, and without one they cost nothing.
    pub fn track_changes(&mut self) {
        if std::mem::replace(&mut self.tracks_changes, true) {
            return;
        }
        self.timeline.count_runs(&mut self.game);
        if self.time() == self.timeline.origin() {
            self.game.swap_tally(Some(Tally::default()));
        } else {
            let _ = self.seek(self.time(), &mut Silence);
        }
    }

    /// Goes up with each move and each edit, but not with an evaluation or a search.
    pub fn moves(&self) -> u64 {
        self.moves
    }

    pub fn has_nodes(&self) -> bool {
        self.game.vm().image().node_names().next().is_some()
    }

    fn remember_state(&mut self) {
        self.moves += 1;
        if self.tracks_changes {
            let previous = self.previous.get_or_insert_with(|| State::new(&self.game.vm().settings));
            previous.load_visible(&self.game.checkpoint());
        }
    }

    /// Ends a move. What the program is waiting for, if anything, outranks the reason given.
    fn finish_move(&mut self, mut stop: Stop) {
        self.game.show_thread(None);
        let vm = self.game.vm();
        let blocked = self.timeline.blocked.as_ref().filter(|_| vm.time() == self.timeline.furthest);
        stop.reason = match (stop.reason, blocked) {
            _ if vm.has_ended() => vm.at_frame_limit().map_or(Reason::Ended, Reason::FrameLimit),
            _ if vm.at_menu() => Reason::Menu,
            (_, Some(Halt::Needs(Need::Call(question)))) => Reason::Question(question.clone()),
            (_, Some(Halt::Failed(fault))) => Reason::Failed(fault.clone()),
            (reason, _) => reason,
        };
        stop.ended.take_if(|_| stop.reason == Reason::Ended);
        stop.ends_trace = stop.hits.is_empty() && !stop.backward && self.is_at_end_of_trace();
        self.game.disarm();
        self.asks = Asks::Nothing;
        self.frame = self.innermost_frame();
        self.stop = stop;
    }
}
