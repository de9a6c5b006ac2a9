//! The debugger's commands: text in, a structured reply out. Knows nothing of how replies are drawn.

mod complete;
mod help;
pub mod history;
mod input;
mod looking;
mod memory;
mod moving;
mod past;
mod points;
mod reply;
mod stops;
mod storage;
mod table;

pub use input::{Gatherer, Input};
pub use reply::{Line, LineKind, Piece, Reply, Role};

use crate::debugger::{Debugger, Listener, Motion, Reason, Session};
use crate::source::{Error, Result, nearest};
use memory::Memory;
use table::{COMMANDS, Command, Takes};

pub struct Console {
    pub debugger: Debugger,
    startup: Startup,
    memory: Option<Memory>,
    /// What an empty line does.
    repeated: Option<String>,
    /// Where a bare `list` goes on: a file and a line.
    listed: Option<(String, u32)>,
}

/// What [`Console::open`] does before the first command.
#[derive(Default)]
pub struct Startup {
    pub replay: Option<Session>,
    /// Answers to menus, counted from 1.
    pub choices: Vec<usize>,
    /// Keep breakpoints and displays from one run of the program to the next.
    pub remember: bool,
    /// The prompt is the point, not the program. Unless that is a story, it first runs to its end, so
    /// that what it defines can be used.
    pub repl: bool,
}

/// One use of a command.
struct Call<'a> {
    /// What follows its name.
    text: &'a str,
    listener: &'a mut dyn Listener,
}

impl Console {
    pub fn new(debugger: Debugger, startup: Startup) -> Self {
        Self { debugger, startup, memory: None, repeated: None, listed: None }
    }

    /// Gives the first pause. To be called once, before any command.
    pub fn open(&mut self, listener: &mut dyn Listener) -> Result<Reply> {
        let Startup { replay, choices, remember, repl } = std::mem::take(&mut self.startup);
        self.debugger.begin(listener);
        let mut notes = replay.as_ref().map_or(Ok(Vec::new()), |session| self.debugger.replay(session, listener))?;
        if !choices.is_empty() {
            self.debugger.script_choices(choices);
        }
        let is_blank = self.debugger.project().recipe.paths.is_empty();
        let is_story = self.debugger.game().vm.image().node_names().next().is_some();
        if repl && replay.is_none() && (is_blank || !is_story) {
            self.debugger.forward(Motion::Continue, listener);
        }
        if remember && !is_blank {
            self.memory = Memory::recall(&mut self.debugger, &mut notes);
        }
        let quiet = repl && self.debugger.stop().reason == Reason::Ended;
        Ok(if quiet { Reply::default() } else { self.report_stop(false, listener) }.after_notes(notes))
    }

    /// Runs a command, or else input in the script's language. An `Err` has changed nothing.
    pub fn execute(&mut self, input: &str, listener: &mut dyn Listener) -> Result<Reply> {
        let input = input.trim();
        let repeated = self.repeated.take();
        let input = if input.is_empty() { repeated.as_deref().unwrap_or_default() } else { input };
        let reply = match command_of(input) {
            _ if input.is_empty() || input.starts_with("# ") => Ok(Reply::default()),
            Some((command, text)) => self.run_command(command, text, input, listener),
            None => self.run_script(input, listener),
        };
        if let Some(memory) = &mut self.memory {
            memory.keep_up(&self.debugger);
        }
        reply
    }

    /// Whether the input is script with an open block, and so goes on in the next line.
    pub fn is_unfinished(&self, input: &str) -> bool {
        command_of(input.trim()).is_none() && self.debugger.game().language().is_unfinished(input)
    }

    fn run_command(
        &mut self,
        command: &Command,
        text: &str,
        input: &str,
        listener: &mut dyn Listener,
    ) -> Result<Reply> {
        let fits = match command.takes {
            Takes::Nothing => text.is_empty(),
            _ => !text.is_empty() || command.usage.starts_with('['),
        };
        let result = if fits { (command.run)(self, Call { text, listener }) } else { Err(command.misused()) };
        if result.is_ok() && command.repeats {
            self.repeated = Some(input.into());
        }
        // `n + 1` and `b = 2` only start like commands.
        if result.is_err() && !text.is_empty() && !input.starts_with("print") && self.debugger.classify(input).is_ok() {
            return self.run_script(input, listener);
        }
        result
    }

    fn run_script(&mut self, input: &str, listener: &mut dyn Listener) -> Result<Reply> {
        if matches!(self.debugger.stop().reason, Reason::Menu { .. }) && input.parse::<usize>().is_ok() {
            return moving::choose(self, Call { text: input, listener });
        }
        let word = input.split_whitespace().next().unwrap_or_default();
        let is_word = word.chars().all(|c| c.is_ascii_lowercase() || c == '-');
        let near = nearest(word, COMMANDS.iter().map(|command| command.name)).filter(|_| is_word);
        if let (Some(near), Err(_)) = (near, self.debugger.classify(input)) {
            return Err(Error::script(format!("there is no command `{word}`")).help(format!("did you mean `{near}`?")));
        }
        let value = self.debugger.execute(input, listener)?;
        Ok(value.map(|value| Line::of(Role::Value, value)).into_iter().collect())
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        if let Some(memory) = &mut self.memory {
            memory.keep(&self.debugger);
        }
    }
}

/// The command that an input starts with, and the rest. A command is always one line.
fn command_of(input: &str) -> Option<(&'static Command, &str)> {
    let (word, rest) = split_word(input);
    Some((Command::named(word).filter(|_| !input.contains('\n'))?, rest))
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// `what` completes "`x` is not …".
fn number<T: std::str::FromStr>(text: &str, what: &str) -> Result<T> {
    text.parse().map_err(|_| Error::script(format!("`{text}` is not {what}")))
}
