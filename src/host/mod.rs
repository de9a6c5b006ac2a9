//! The stand-in game: it starts a program, answers its calls and gathers its transcript.
//! Knows nothing of terminals.

mod calls;
mod file;
mod game;
mod input;
mod loading;
mod need;
mod place;
mod play;
mod probes;
mod rehearsal;
mod route;
mod snippet;
mod target;
mod transcript;
mod unused;
mod value;

pub use file::HostFile;
pub use game::{Game, Setup};
pub use input::Input;
pub use need::{Asks, Need, Question};
pub use place::{Place, split_line};
pub use play::{Halt, Observer, Source};
pub use route::Route;
pub use snippet::{Compiled, Scope, Trial};
pub use target::{ANYWHERE, Target};
pub use transcript::{Entry, transcript_text};
pub use value::SavedValue;
