//! A place in the code, as the user names it.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::bytecode::format_address;

/// Before the name of a file, as in a glob: every file whose path ends so.
pub const ANYWHERE: &str = "**/";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// `text` is what the line read, by which it is found again after an edit.
    Line { file: String, line: u32, text: String },
    /// A function, a node, or the id of a line of dialogue.
    Function(String),
    /// Into the code of the program's first unit.
    Offset(u32),
}

impl Target {
    /// For a line in every file whose path has some ending, that ending.
    pub fn ending(&self) -> Option<&str> {
        if let Self::Line { file, .. } = self { file.strip_prefix(ANYWHERE) } else { None }
    }

    /// Whether code that is loaded later may add to its instructions.
    pub fn may_grow(&self) -> bool {
        matches!(self, Self::Function(_)) || self.ending().is_some()
    }

    /// Renames the target's file, unless its name is not a path: that of a file still to be loaded, or of typed code.
    pub fn rename_file(&mut self, rename: impl FnOnce(&Path) -> PathBuf) {
        if let Self::Line { file, text, .. } = self
            && (Path::new(file).is_absolute() || !(text.is_empty() || file.starts_with('(')))
        {
            *file = rename(Path::new(file)).to_string_lossy().into();
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line { file, line, .. } => write!(formatter, "{}:{line}", self.ending().unwrap_or(file)),
            Self::Function(name) => formatter.write_str(name),
            Self::Offset(address) => write!(formatter, "*{}", format_address(*address)),
        }
    }
}
