//! The arguments of `launch` and `attach`, and what the command line's code makes of them.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::commands::Console;
use crate::source::{Diagnostic, Result};

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Launch {
    /// The request was `attach`.
    #[serde(skip)]
    pub attaches: bool,
    pub(super) stop_on_entry: Option<bool>,
    pub(super) stop_on_exit: Option<bool>,
    pub(super) no_debug: Option<bool>,
    cwd: Option<PathBuf>,
    /// `program`, the options of the command line, and whatever the editor keeps there for itself.
    #[serde(flatten)]
    pub options: Map<String, Value>,
}

impl Launch {
    /// Where its relative paths start.
    pub fn folder(&self) -> PathBuf {
        let folder = PathBuf::from(".").join(self.cwd.clone().unwrap_or_default());
        std::path::absolute(&folder).unwrap_or(folder)
    }
}

/// Opens what a launch's options name, and adds any warnings to the list.
pub type Loader<'a> = &'a dyn Fn(&Launch, &mut Vec<Diagnostic>) -> Result<Load>;

pub enum Load {
    Ready(Box<Loaded>),
    /// A running game has yet to send its program. `greeting` tells the user what is being waited for.
    Pending {
        greeting: String,
        poll: Poll,
    },
}

/// Gives the program if it has come. It does not block.
pub type Poll = Box<dyn FnMut(&mut Vec<Diagnostic>) -> Result<Option<Loaded>>>;

pub struct Loaded {
    /// Not opened yet.
    pub console: Console,
    /// To run before anything else.
    pub commands: Vec<String>,
    /// It is a saved session or a trace, which opens at the moment that it had come to.
    pub is_replay: bool,
}
