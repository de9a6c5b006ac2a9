//! The debugger's commands: text in, a structured reply out. Knows nothing of how replies are drawn.

mod attached;
mod changing;
mod command;
mod complete;
mod conversations;
mod dispatch;
mod gdb_hints;
mod help;
pub mod history;
mod info;
mod input;
mod listing;
mod looking;
mod moving;
mod past;
mod points;
mod questions;
mod remembered;
mod reply;
mod saving;
mod stops;
pub mod storage;
mod table;
mod threads;
mod traces;

use std::path::PathBuf;

use rustc_hash::FxHashMap;

pub use attached::Attached;
pub use command::{Command, Direction, Query};
pub use input::{Gatherer, Input};
pub use questions::describe_difference;
pub use reply::{Line, LineKind, Piece, Reply, Role};

use crate::debugger::{Debugger, Listener, Motion, Reason, Session, Turn};
use crate::host::Route;
use crate::source::{Error, Result};
use crate::vm::Time;
use remembered::Remembered;

const DECLINED: &str = "Nothing was deleted.";

pub struct Console {
    pub debugger: Debugger,
    /// Someone is typing, and can be asked before all breakpoints are deleted.
    pub is_attended: bool,
    /// Where the relative paths of `save` start. Empty for the current folder.
    pub folder: PathBuf,
    startup: Startup,
    /// See [`Console::generation`].
    generation: u64,
    attached: Option<Attached>,
    /// The debuggers of other parts of the trace, kept because the user has changed the run there.
    parked: Vec<Debugger>,
    remembered: Option<Remembered>,
    /// What an empty line does.
    repeated: Option<Repeated>,
    /// Where a bare `list` goes on: a file and a line.
    listed: Option<(String, u32)>,
    /// See [`Console::report_move`].
    move_label: Option<&'static str>,
    /// The command that `y` would run.
    awaiting_confirmation: Option<Command>,
    /// The variables that have a command's name, and that the user has been warned of.
    hidden: Vec<String>,
    has_advised_on_calls: bool,
    /// See [`Console::with_turns`].
    turns: FxHashMap<Time, Turn>,
}

/// What [`Console::open`] does before the first command.
#[derive(Default)]
pub struct Startup {
    pub replay: Option<Session>,
    pub route: Route,
    /// Keep breakpoints and displays from one run of the program to the next.
    pub remember: bool,
    /// For `repl`: a program that is no story first runs to its end, so that what it defines can be used.
    pub repl: bool,
}

enum Repeated {
    Typed(String),
    Command(Command),
}

/// One use of a typed command.
struct Call<'a> {
    /// What follows its name.
    text: &'a str,
    listener: &'a mut dyn Listener,
}

impl Console {
    pub fn new(debugger: Debugger, startup: Startup) -> Self {
        let (attached, parked, remembered, repeated, listed, move_label, awaiting_confirmation, hidden, turns) =
            Default::default();
        Self {
            debugger,
            is_attended: false,
            folder: PathBuf::new(),
            startup,
            generation: 0,
            attached,
            parked,
            remembered,
            repeated,
            listed,
            move_label,
            awaiting_confirmation,
            hidden,
            has_advised_on_calls: false,
            turns,
        }
    }

    /// Gives the first pause. To be called once, before any command.
    pub fn open(&mut self, listener: &mut dyn Listener) -> Result<Reply> {
        let Startup { remember, repl, .. } = self.startup;
        let (replay, route) = (self.startup.replay.take(), std::mem::take(&mut self.startup.route));
        self.debugger.begin(listener);
        let mut notes = replay.as_ref().map_or(Ok(Vec::new()), |session| self.debugger.replay(session, listener))?;
        if self.attached.as_ref().is_some_and(|attached| attached.stops_in_backlog) {
            self.debugger.play_trace(listener);
        } else if replay.is_none() {
            self.debugger.rejoin_trace(listener);
        }
        if !route.is_empty() {
            self.debugger.script(route);
        }
        let is_blank = self.debugger.project().recipe.paths.is_empty();
        if repl && replay.is_none() && (is_blank || !self.debugger.has_nodes()) {
            self.debugger.forward(Motion::Continue, listener);
        }
        if remember && !is_blank {
            self.remembered = Remembered::load(&mut self.debugger, &mut notes);
        }
        let quiet = repl && self.debugger.stop().reason == Reason::Ended;
        let reply = if quiet { Reply::default() } else { self.report_stop(false, listener) };
        Ok(traces::introduce(self, reply).after_notes(notes))
    }

    /// Runs a command, or else input in the script's language. An `Err` has changed nothing.
    pub fn execute(&mut self, input: &str, listener: &mut dyn Listener) -> Result<Reply> {
        let (input, repeated) = (input.trim(), self.repeated.take());
        let reply = match (self.awaiting_confirmation.take(), input.to_lowercase().as_str(), repeated) {
            (Some(command), "y" | "yes", _) => self.run_value(command, listener),
            (Some(_), "" | "n" | "no", _) => Ok(Line::plain(DECLINED).into()),
            (Some(_), ..) => self.dispatch(input, listener).map(|reply| reply.after_notes(vec![DECLINED.into()])),
            (None, "", Some(Repeated::Typed(text))) => self.dispatch(&text, listener),
            (None, "", Some(Repeated::Command(command))) => self.run_value(command, listener),
            (None, ..) => self.dispatch(input, listener),
        };
        self.after_command(reply)
    }

    /// As [`Console::execute`], for a command that was not typed.
    pub fn run(&mut self, command: Command, listener: &mut dyn Listener) -> Result<Reply> {
        let notes = Vec::from_iter(self.awaiting_confirmation.take().map(|_| DECLINED.into()));
        let reply = self.run_value(command, listener).map(|reply| reply.after_notes(notes));
        self.after_command(reply)
    }

    fn run_value(&mut self, command: Command, listener: &mut dyn Listener) -> Result<Reply> {
        let repeated = command.repeats().then(|| Repeated::Command(command.clone()));
        let reply = command.run(self, listener);
        self.repeated = repeated.filter(|_| reply.is_ok());
        reply
    }

    /// Says what the command has dropped of the run, and stores the breakpoints for next time.
    fn after_command(&mut self, mut reply: Result<Reply>) -> Result<Reply> {
        if let (Some(loss), Ok(reply)) = (self.debugger.take_loss(), &mut reply) {
            reply.lines.splice(0..0, changing::describe_loss(&loss));
            reply.changed_run = true;
        }
        if let Some(remembered) = &mut self.remembered {
            remembered.save_throttled(&self.debugger);
        }
        reply
    }

    /// Goes up each time that the program is replaced: by `reload`, or by another part of a trace.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Whether the next input is taken as a yes or a no.
    pub fn awaits_confirmation(&self) -> bool {
        self.awaiting_confirmation.is_some()
    }

    fn ask_first(&mut self, question: &str, command: Command) -> Reply {
        self.awaiting_confirmation = Some(command);
        Line::note(format!("{question} (y or n)")).into()
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        if let Some(remembered) = &mut self.remembered {
            remembered.save(&self.debugger);
        }
    }
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// `what` completes "`x` is not …".
fn number<T: std::str::FromStr>(text: &str, what: &str) -> Result<T> {
    text.parse().map_err(|_| Error::script(format!("`{text}` is not {what}")))
}
