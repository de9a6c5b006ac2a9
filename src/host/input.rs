//! What the outside gives a run. With the program, these decide all that happens.

use serde::{Deserialize, Serialize};

use super::snippet::Interrupt;
use super::{Asks, Compiled, Game, Halt, Target, ThreadKey, value};
use crate::source::{Error, Result};
use crate::vm::{Datum, Fault, Pc};

/// A saved session holds these as they are. What is skipped there holds only for one build.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    /// Counted from 1. The text finds the option again after an edit.
    Choose {
        number: usize,
        text: String,
    },
    /// Likewise, among the candidates that tie.
    Pick {
        number: usize,
        text: String,
    },
    /// What a function of the game, or a random draw, returns.
    Answer {
        function: String,
        #[serde(flatten, with = "value")]
        value: Datum,
    },
    /// What a real game did where the program's own rules say otherwise: the result of the built-in that is about to
    /// be called, or the number of an option that is unavailable, or 0 for none. Only a trace has these.
    #[serde(skip)]
    Overrule {
        /// Names it to the user.
        what: String,
        value: Datum,
    },
    Start {
        node: String,
    },
    /// A write by the game.
    Set {
        name: String,
        #[serde(flatten, with = "value")]
        value: Datum,
    },
    /// Code from the prompt. `frame` counts from the innermost, of the running thread unless another is named.
    Edit {
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        thread: Option<ThreadKey>,
        frame: usize,
        #[serde(skip)]
        code: Option<Compiled>,
    },
    Jump {
        to: Target,
        #[serde(skip)]
        pc: Pc,
    },
    /// Runs on past the frame limit, or with the threads that were made after the end.
    RunOn {},
}

impl Input {
    /// Whether it takes no time, where the others run the instruction that waited for them.
    pub fn is_instant(&self) -> bool {
        !matches!(self, Self::Choose { .. } | Self::Pick { .. } | Self::Answer { .. } | Self::Overrule { .. })
    }

    /// What a source must ask for, to be sure of a chance to give it.
    pub fn asks(&self) -> Asks {
        match self {
            Self::Answer { function, .. } => Asks::Named(function.clone()),
            Self::Pick { .. } => Asks::Named(super::need::PICK.into()),
            _ => Asks::Nothing,
        }
    }
}

impl Game {
    /// An `Err` has changed nothing. An input that is not instant must have been made for the need that is waiting.
    pub fn apply(&mut self, input: &Input, interrupt: Interrupt) -> Result<Halt> {
        let cannot = |what: String, fault: Fault| Error::script(format!("cannot {what}: {}", fault.message()));
        match input {
            Input::Choose { number, .. } | Input::Pick { number, .. } => {
                self.called = None;
                return Ok(self.supply(Datum::Int(*number as i64)));
            }
            Input::Answer { value, .. } => return Ok(self.run(0, &Asks::Nothing, Some(value))),
            Input::Overrule { value, .. } => return Ok(self.overrule(value.clone())),
            Input::Start { node } => self.start(Some(node))?,
            Input::Set { name, value } => {
                // In a transaction, so that a refused value leaves no trace.
                let transaction = self.vm.begin_transaction(0);
                let result = self.set_variable(name, value);
                self.vm.end_transaction(transaction, result.is_ok());
                result.map_err(|fault| cannot(format!("set `{name}`"), fault))?;
            }
            Input::Edit { text, thread, frame, code } => {
                let code = code.ok_or_else(|| Error::script(format!("`{text}` is not compiled")))?;
                let thread = self.thread_with(thread.as_ref())?;
                let edited = self.in_thread(thread, |game| game.edit(code, game.vm.frame_from_top(*frame), interrupt));
                self.edited = edited.ok_or_else(|| Error::script("its thread has ended"))??;
            }
            Input::Jump { to, pc } => self.vm.jump(*pc).map_err(|fault| cannot(format!("jump to {to}"), fault))?,
            Input::RunOn {} => self.vm.run_on()?,
        }
        Ok(Halt::Paused)
    }
}
