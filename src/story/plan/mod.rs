//! Yarn Spinner's test plans: the events that a story should show, and the choices to make.

mod play;
mod read;
mod record;

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

pub use record::record;

use crate::host::Input;
use crate::lang::Saliency;
use crate::source::{OutputKind, Sign, SourceFile, has_ending};
use crate::vm::Datum;

pub const PLAN_ENDING: &str = "testplan";

pub const PLAN: OutputKind = OutputKind { name: "a test plan", sign: Sign::None };

/// The saliency strategy of a test, unless its plan names another.
pub const TEST_SALIENCY: Saliency = Saliency::BestLeastRecentlySeen;

pub fn is_plan(path: &Path) -> bool {
    has_ending(path, PLAN_ENDING)
}

pub struct Plan {
    source: Rc<SourceFile>,
    /// Each with its place in the source.
    steps: Vec<(Step, Range<usize>)>,
}

/// Displays as a plan spells it.
#[derive(Clone, Debug, PartialEq)]
enum Step {
    Line(Text),
    Command(Text),
    Option { text: Text, available: bool },
    Select(usize),
    Stop,
    Give(Input),
    Saliency(Saliency),
    Seed(u64),
    NextRun,
}

impl Step {
    /// Whether Yarn Spinner's own test runner reads it.
    fn is_portable(&self) -> bool {
        match self {
            Self::Give(Input::Set { name, value }) => {
                name.starts_with('$') && !name.contains('(') && matches!(value, Datum::Bool(_) | Datum::Int(0..))
            }
            Self::Give(input) => matches!(input, Input::Start { .. }),
            Self::Saliency(strategy) => *strategy != Saliency::RandomBestLeastRecentlySeen,
            Self::Seed(_) => false,
            _ => true,
        }
    }

    /// Whether it expects something of the story.
    fn is_check(&self) -> bool {
        matches!(self, Self::Line(_) | Self::Command(_) | Self::Option { .. } | Self::Select(_) | Self::Stop)
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Text {
    Any,
    Exactly(String),
}

impl Text {
    fn matches(&self, shown: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Exactly(text) => text == shown,
        }
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => write!(formatter, "*"),
            Self::Exactly(text) => write!(formatter, "`{text}`"),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(text) => write!(formatter, "line: {text}"),
            Self::Command(text) => write!(formatter, "command: {text}"),
            Self::Option { text, available: true } => write!(formatter, "option: {text}"),
            Self::Option { text, .. } => write!(formatter, "option: {text} [disabled]"),
            Self::Select(number) => write!(formatter, "select: {number}"),
            Self::Stop => write!(formatter, "stop"),
            Self::Give(Input::Set { name, value }) => write!(formatter, "set: {name} = {}", serde_json::json!(value)),
            Self::Give(Input::Start { node }) => write!(formatter, "node: {node}"),
            Self::Give(Input::Answer { function, value }) => {
                write!(formatter, "answer: {function} = {}", serde_json::json!(value))
            }
            Self::Give(Input::Pick { number, .. }) => write!(formatter, "pick: {number}"),
            Self::Give(_) => Ok(()),
            Self::Saliency(strategy) => write!(formatter, "saliency: {}", strategy.name()),
            Self::Seed(seed) => write!(formatter, "seed: {seed}"),
            Self::NextRun => write!(formatter, "---"),
        }
    }
}
