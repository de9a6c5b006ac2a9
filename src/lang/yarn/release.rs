//! Which release of Yarn Spinner a story is for.

use crate::source::{Problem, Span};
use crate::vm::Image;

/// A program of release 2 has this global.
pub const RELEASE_2: &str = "(release 2)";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Release {
    Two,
    #[default]
    Three,
}

impl Release {
    pub fn of_program(image: &Image) -> Self {
        if image.global(RELEASE_2).is_some() { Self::Two } else { Self::Three }
    }
}

/// The help for what only the older language allows.
pub const CLASSIC: &str = "for a story in classic Yarn, pass `--lang jacquard`";

/// The help for what only release 2 lacks, since a project of version 2 does not rule out release 3.
pub const IF_NEWER: &str = "if the game has release 3, set `projectFileVersion` to 3";

/// A warning for something that is an error to Yarn Spinner's compiler. We go on, so that the story can still be
/// debugged.
pub fn refusal(span: Span, what: impl std::fmt::Display, help: impl Into<String>) -> Problem {
    Problem::warning(span, format!("Yarn Spinner refuses {what}")).help(help)
}

/// What release 2 refuses, and release 3 does not.
pub fn old_refusal(span: Span, what: impl std::fmt::Display, help: &str) -> Problem {
    refusal(span, format!("{what}, in release 2"), format!("{help}; {IF_NEWER}"))
}
