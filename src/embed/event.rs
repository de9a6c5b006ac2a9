//! What a running script tells its game.

use crate::bytecode::LineTags;
use crate::host::Entry;
use crate::vm::{Datum, MenuItem, Output};

/// What [`Run::next_event`](super::Run::next_event) gives.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A line of dialogue, or one that the script printed.
    #[non_exhaustive]
    Line {
        /// Who speaks, in languages that say so.
        speaker: Option<String>,
        /// Without the speaker.
        text: String,
        /// Such as `line:hello`, in languages that have them.
        id: Option<String>,
        /// Without their `#`.
        tags: Vec<String>,
    },
    /// A command for the game, as its words.
    Command(String),
    /// A call whose result is unused, of a function that is not registered.
    #[non_exhaustive]
    Call {
        /// The function's name.
        name: String,
        /// Its arguments.
        arguments: Vec<Datum>,
    },
    /// A call whose result is needed, of a function that is not registered. It comes again until
    /// [`Run::answer`](super::Run::answer) is called.
    #[non_exhaustive]
    Question {
        /// The function's name.
        name: String,
        /// Its arguments.
        arguments: Vec<Datum>,
    },
    /// A menu with something to pick. It comes again until [`Run::choose`](super::Run::choose) is called.
    Menu(Vec<Choice>),
    /// A warning or an error that did not stop the script, with its place.
    Log(String),
    /// The frame with this number is over: each thread that was due in it has run. Frames count from 0, and none is
    /// left out. Only a program with an `idle` has them.
    Frame(u32),
}

/// One option of a menu.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// What the player reads.
    pub text: String,
    /// False if it is to be shown, but cannot be picked.
    pub available: bool,
    /// As for a line.
    pub id: Option<String>,
    /// As for a line.
    pub tags: Vec<String>,
}

impl Choice {
    pub(super) fn of(MenuItem { text, available, tags }: MenuItem) -> Self {
        let (id, tags) = id_and_tags(tags.as_deref());
        Self { text, available, id, tags }
    }
}

fn id_and_tags(line: Option<&LineTags>) -> (Option<String>, Vec<String>) {
    line.map(|line| (Some(line.id.clone()).filter(|id| !id.is_empty()), line.tags.clone())).unwrap_or_default()
}

impl Event {
    /// None for the entries about menus, which the run reports itself while they wait.
    pub(super) fn of(entry: &Entry) -> Option<Self> {
        Some(match entry.output.clone() {
            Output::Line { speaker, text, tags, .. } => {
                let (id, tags) = id_and_tags(tags.as_deref());
                Self::Line { speaker, text, id, tags }
            }
            Output::Command { text, .. } => Self::Command(text),
            Output::Call { name, arguments, .. } => Self::Call { name, arguments },
            Output::Log { .. } => Self::Log(entry.text()),
            Output::Options { .. } | Output::Choice { .. } => return None,
        })
    }
}
