//! A launched program, and what the editor knows of it.

use std::path::Path;

use super::handles::{FrameRef, Handles};
use super::launch::{Launch, Loaded};
use super::line_step::LineStep;
use super::live::Live;
use super::protocol::{Answer, Refusal};
use crate::commands::{Console, Line, LineKind, Reply, Role};
use crate::debugger::{HitKind, Listener, Reason};
use crate::host::transcript_text;
use crate::source::{Error, Result, printable};
use crate::vm::ThreadId;

pub struct Debuggee {
    pub console: Console,
    /// The commands to run first. None once it has started.
    pub startup_commands: Option<Vec<String>>,
    pub stops_on_entry: bool,
    stops_on_exit: Option<bool>,
    /// False for a run without debugging, which stops only to ask.
    pub is_debugged: bool,
    pub state: State,
    /// The step by a line that is under way.
    pub line_step: Option<LineStep>,
    pub handles: Handles,
    /// The editor's frame at the latest command, and the one that the command left selected.
    pub console_frame: (FrameRef, FrameRef),
}

/// In any state but the first, the editor shows the program as running.
#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Stopped,
    /// A move has paused for requests, and goes on when they have been answered.
    Yielded,
    /// A request has ended a move, and its response must be sent before the stop.
    Interrupted,
    /// It stands where an attached game does, and moves as that game does.
    Following,
}

pub fn launched(debuggee: &mut Option<Debuggee>) -> Answer<&mut Debuggee> {
    let started = debuggee.as_mut().filter(|debuggee| debuggee.startup_commands.is_none());
    started.ok_or_else(|| Error::usage("no program is running").help("send `launch` and `configurationDone`").into())
}

pub fn stopped(debuggee: &mut Option<Debuggee>) -> Answer<&mut Debuggee> {
    Some(launched(debuggee)?).filter(|debuggee| debuggee.is_stopped()).ok_or(Refusal::NotStopped)
}

impl Debuggee {
    pub fn new(Loaded { mut console, commands, is_replay }: Loaded, launch: &Launch) -> Self {
        console.folder = launch.folder();
        Self {
            startup_commands: Some(commands),
            // The moment that a session was saved at is the reason to open it.
            stops_on_entry: launch.stop_on_entry == Some(true) || is_replay,
            stops_on_exit: is_replay.then_some(true).or(launch.stop_on_exit),
            is_debugged: launch.no_debug != Some(true) || launch.attaches,
            state: State::Stopped,
            line_step: None,
            handles: Handles::default(),
            console_frame: Default::default(),
            console,
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.state == State::Stopped
    }

    /// Whether a move has paused or ended for a request that is yet to be answered.
    pub fn is_mid_move(&self) -> bool {
        matches!(self.state, State::Yielded | State::Interrupted)
    }

    /// Runs a command or a move, and notes whether the editor's requests cut it short.
    pub fn run(
        &mut self,
        mut live: Live,
        act: impl FnOnce(&mut Console, &mut dyn Listener) -> Result<Reply>,
    ) -> Result<Reply> {
        let result = act(&mut self.console, &mut live);
        if result.as_ref().is_ok_and(|reply| reply.moved) {
            self.forget_handles();
            // The reason alone does not tell, since an earlier pause leaves the same one behind.
            let has_yielded = live.wants_a_turn() && self.console.debugger.stop().reason == Reason::Interrupted;
            (self.state, self.line_step) = (if has_yielded { State::Yielded } else { State::Stopped }, None);
        }
        if live.was_interrupted() {
            self.state = State::Interrupted;
        }
        result
    }

    pub fn forget_handles(&mut self) {
        (self.handles, self.console_frame) = Default::default();
    }

    /// Whether it has caught up with an attached game, with nothing to stop for.
    pub fn can_follow(&self) -> bool {
        self.console.awaits_game() && !matches!(self.console.debugger.stop().reason, Reason::Failed(_))
    }

    /// Some if the session ends at this stop.
    pub fn exit_status(&self) -> Option<u8> {
        let stop = self.console.debugger.stop();
        let stays = self.stops_on_exit.unwrap_or_else(|| self.console.debugger.plays_conversations());
        match stop.reason {
            _ if stop.refused.is_some() && stop.reason != Reason::Menu => (!self.is_debugged).then_some(1),
            Reason::Ended if !self.is_debugged || (!stays && stop.hits.is_empty()) => Some(0),
            Reason::FrameLimit(_) if !self.is_debugged => Some(0),
            Reason::Failed(_) if !self.is_debugged => Some(1),
            _ => None,
        }
    }

    /// The error, the options, the question or the write that the stop is about.
    pub fn stop_details(&self) -> Option<String> {
        let (debugger, stop) = (&self.console.debugger, self.console.debugger.stop());
        match (&stop.reason, stop.hits.first().map(|hit| &hit.kind)) {
            (Reason::Failed(fault), _) => Some(fault.message().into()),
            (Reason::Menu, _) => Some(transcript_text(&debugger.game().menu_entry().output)),
            (Reason::Question(question), _) => Some(question.text.clone()),
            (_, Some(HitKind::Write(change))) => Some(format!("{}: {} → {}", change.name, change.old, change.new)),
            (_, Some(HitKind::Caught(text) | HitKind::BadCondition(text))) => Some(text.clone()),
            _ => None,
        }
    }

    pub fn select(&mut self, frame_id: Option<usize>) -> Result<()> {
        self.select_frame(self.handles.frame(frame_id)?)
    }

    /// A program that has ended may have no frame 0, and its globals can still be looked at.
    pub fn select_frame(&mut self, FrameRef { thread, number }: FrameRef) -> Result<()> {
        self.console.debugger.select_thread(thread)?;
        if number == 0 { Ok(()) } else { self.console.debugger.select_frame(number) }
    }

    /// In a program without threads, any id means its only one.
    pub fn select_thread(&mut self, thread: Option<ThreadId>) -> Result<()> {
        let debugger = &mut self.console.debugger;
        debugger.select_thread(thread.filter(|_| debugger.has_threads()))
    }

    pub fn selected_frame(&self) -> FrameRef {
        let debugger = &self.console.debugger;
        FrameRef { thread: debugger.game().vm().other_thread_shown(), number: debugger.selected_frame() }
    }

    /// Leaves out the source of a stop, which the editor shows.
    pub fn reply_text(&self, reply: &Reply) -> String {
        let has_offer = matches!(self.console.debugger.stop().reason, Reason::Menu | Reason::Ended);
        let shown = reply.lines.iter().filter(|line| line.kind != LineKind::Excerpt || !reply.moved || has_offer);
        let text = |line: &Line| {
            let pieces = line.pieces.iter();
            pieces
                .map(|piece| if piece.role == Role::Place { self.shorten_place(&piece.text) } else { &piece.text })
                .collect()
        };
        printable(&shown.map(text).collect::<Vec<String>>().join("\n")).into()
    }

    /// Makes it relative to the folder of the launch.
    pub fn shorten_place<'a>(&self, place: &'a str) -> &'a str {
        Path::new(place).strip_prefix(&self.console.folder).ok().and_then(|rest| rest.to_str()).unwrap_or(place)
    }
}
