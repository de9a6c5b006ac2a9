//! The stand-in game: it starts a program, answers its calls and gathers its transcript.
//! Knows nothing of terminals.

mod calls;
mod file;
mod game;
mod loading;
mod place;
mod rehearsal;
mod snippet;
mod transcript;
mod unused;

pub use calls::Question;
pub use file::HostFile;
pub use game::{Game, Halt, Setup};
pub use place::{Place, split_line};
pub use snippet::{Compiled, Scope, Trial};
pub use transcript::{Entry, transcript_text};
