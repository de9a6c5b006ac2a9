//! The events, outputs and values that pass between the VM and its host.

use std::rc::Rc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Chance, Value};
use crate::bytecode::{LineTags, Type};
use crate::source::Error;

/// Why [`super::Vm::run`] returned.
#[derive(Debug)]
pub enum Event {
    /// At least one instruction ran. There may be outputs or watched writes to take.
    Paused,
    /// Waiting for the number of an option, from 1.
    Menu,
    /// Waiting for the answer.
    Call(Box<GameCall>),
    /// Waiting for the game to act on this command; any value resumes the run. See [`super::Vm::game_commands`].
    Command(Box<str>),
    /// Waiting for a number, or null to leave it to the seed. See [`super::Vm::asks_chance`].
    Chance(Box<(GameCall, Chance)>),
    /// Waiting for the answer to the request.
    Load(Box<LoadRequest>),
    Failed(Fault),
    Ended,
}

#[derive(Clone, Debug)]
pub struct GameCall {
    pub name: String,
    pub arguments: Vec<Value>,
    /// None if the result is unused.
    pub wanted: Option<Type>,
    /// If set, a game that lacks the function is no error, and the answer is null.
    pub if_missing: Option<Missing>,
}

#[derive(Clone, Debug)]
pub struct Missing {
    pub warning: String,
    /// If set, the call is counted under this name, and no warning is shown.
    pub counted_as: Option<String>,
}

/// The script asks for more code, or about its files. A saved session holds some of these.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum LoadRequest {
    /// By its name from the root, among the `mods` that the script has picked.
    File { wanted: Wanted, name: String, mods: String },
    /// Code that the script made, and the name of the file that it wrote that to, if any.
    Text { text: String, file: Option<String> },
}

/// The answer to each is null if there is no such file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wanted {
    /// The number of the routine that runs the file.
    Code,
    /// True, if the file exists.
    Presence,
    /// Its text.
    Contents,
    /// The CRC-32 of its bytes.
    Checksum,
    /// The names of the files that match `name`, which is a pattern.
    Names,
}

/// A runtime error. Boxed, so that the results of steps stay small.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault(Box<(String, Option<String>)>);

pub type VmResult<T> = Result<T, Fault>;

impl Fault {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new((message.into(), None)))
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.1 = Some(help.into());
        self
    }

    pub fn message(&self) -> &str {
        &self.0.0
    }

    pub fn advice(&self) -> Option<&str> {
        self.0.1.as_deref()
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::script(fault.message()).maybe_help(fault.0.1)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(Box::new((error.message().into(), error.diagnostics.into_iter().find_map(|each| each.help))))
    }
}

impl From<Fault> for Event {
    fn from(fault: Fault) -> Self {
        Self::Failed(fault)
    }
}

/// One event of the transcript.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Output {
    Line {
        speaker: Option<String>,
        text: String,
        /// Where the colour changes: a byte offset into the text, and a colour from 0 (normal) to 9.
        #[serde(skip)]
        colours: Vec<(usize, u8)>,
        #[serde(flatten)]
        tags: Option<Rc<LineTags>>,
    },
    Command {
        /// As the transcript shows it.
        text: String,
        /// With its spacing as the script wrote it.
        #[serde(skip)]
        written: String,
    },
    /// A call of the game whose result is unused.
    Call {
        name: String,
        arguments: Vec<Datum>,
        /// The call as the language would write it.
        text: String,
    },
    Options {
        options: Vec<MenuItem>,
    },
    /// Counted from 1.
    Choice {
        number: usize,
    },
    Log {
        level: Level,
        text: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// The script logged a warning.
    Warning,
    /// The script logged an error, and went on.
    Error,
    /// We warn about the script.
    Notice,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MenuItem {
    pub text: String,
    pub available: bool,
    #[serde(flatten)]
    pub tags: Option<Rc<LineTags>>,
}

impl Output {
    pub fn line(text: impl Into<String>) -> Self {
        Self::Line { speaker: None, text: text.into(), colours: Vec::new(), tags: None }
    }

    pub fn notice(text: impl Into<String>) -> Self {
        Self::Log { level: Level::Notice, text: text.into() }
    }
}

/// A value outside the VM: in a host file, in a saved session, or in the hands of a game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Datum {
    /// No value: `null`, `nothing`, or unset.
    Null,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// Any other number.
    Float(f64),
    /// A string.
    Text(String),
    /// An array.
    List(Vec<Datum>),
    /// A hash, in order.
    Map(#[serde(with = "ordered")] Vec<(String, Datum)>),
}

impl Datum {
    /// An int if the number is whole, and else a float.
    pub(crate) fn plain_number(number: f64) -> Self {
        if number as i64 as f64 == number { Self::Int(number as i64) } else { Self::Float(number) }
    }

    pub(crate) fn number(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }
}

macro_rules! datum_from {
    ($($from:ty => $make:expr,)*) => {$(
        impl From<$from> for Datum {
            fn from(value: $from) -> Self {
                $make(value)
            }
        }
    )*};
}

datum_from! {
    () => |()| Self::Null,
    bool => Self::Bool,
    i32 => |number| Self::Int(i64::from(number)),
    i64 => Self::Int,
    f64 => Self::Float,
    &str => |text| Self::Text(String::from(text)),
    String => Self::Text,
}

/// Stores pairs as a map without putting another crate's type in the public API.
mod ordered {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::{Datum, IndexMap};

    pub fn serialize<S: Serializer>(pairs: &[(String, Datum)], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<(String, Datum)>, D::Error> {
        Ok(IndexMap::<String, Datum>::deserialize(deserializer)?.into_iter().collect())
    }
}
