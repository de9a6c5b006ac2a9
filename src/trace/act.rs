//! The acts of a script that a game can observe, and the wording of a difference between two of them.

use super::event::ShownLine;
use super::values::{quoted, spelled};
use crate::source::{plural, shorten};
use crate::vm::Datum;

#[derive(Clone)]
pub enum Act {
    Line(ShownLine),
    Options(Vec<ShownLine>),
    Command(String),
    Write(String, Datum),
    End,
    /// A call that nothing answers.
    Call(String),
    Failure(String),
}

impl Act {
    /// Whether the script is stuck at this act, with its instruction not yet run.
    pub fn blocks(&self) -> bool {
        matches!(self, Self::Call(_) | Self::Failure(_))
    }

    /// Completes "the script …".
    pub fn words(&self) -> String {
        match self {
            Self::Line(line) => format!("said {}", quoted(&line.text)),
            Self::Options(options) => format!("offered {}", plural(options.len(), "option")),
            Self::Command(text) => format!("ran <<{}>>", shorten(text, 100)),
            Self::Write(name, value) => format!("wrote {} = {}", shorten(name, 100), spelled(value)),
            Self::End => "ended the conversation".into(),
            Self::Call(text) => format!("called {}, with no answer", shorten(text, 100)),
            Self::Failure(message) => format!("failed: {message}"),
        }
    }

    /// Describes two acts that differ. For menus it describes the first option that differs, and returns its index.
    pub fn contrast(&self, ours: &Self, same: impl Fn(&ShownLine, &ShownLine) -> bool) -> ([String; 2], Option<usize>) {
        match (self, ours) {
            (Self::Options(theirs), Self::Options(ours)) => {
                let at = theirs.iter().zip(ours).take_while(|(theirs, ours)| same(theirs, ours)).count();
                let words = |options: &[ShownLine]| match options.get(at) {
                    Some(option) if option.available => format!("offered [{}] {}", at + 1, quoted(&option.text)),
                    Some(option) => format!("offered [{}] {} (unavailable)", at + 1, quoted(&option.text)),
                    None => format!("offered only {}", plural(at, "option")),
                };
                ([words(theirs), words(ours)], Some(at))
            }
            (Self::Line(a), Self::Line(b)) if a.text == b.text => {
                ([(self, a), (ours, b)].map(|(act, line)| format!("{} #{}", act.words(), line.id)), None)
            }
            _ => ([self.words(), ours.words()], None),
        }
    }
}

/// Both sides of a difference, one above the other.
pub fn both_sides(headline: &str, game: &str, script: &str) -> String {
    format!("{headline}\nthe game    {game}\nthe script  {script}")
}
