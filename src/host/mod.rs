//! The stand-in game: it starts a program, meets its needs and gathers its transcript.
//! Knows nothing of terminals.

mod assignments;
mod calls;
mod draft;
mod effects;
mod file;
mod game;
mod input;
mod loading;
mod missed;
mod naming;
mod need;
mod opening;
mod place;
mod play;
mod probes;
mod recorded;
mod rehearsal;
mod route;
mod save;
mod snippet;
mod starts;
mod step;
mod tables;
mod target;
mod transcript;
mod unused;
mod value;
mod variables;
mod written;

pub use file::{Handler, HostFile, Quoted, Reply};
pub use game::{Game, Setup};
pub use input::Input;
pub use need::{Asks, Need, Question};
pub use opening::{Giver, Opening};
pub use place::{Place, split_line};
pub use play::{Halt, Observer, Source};
pub use recorded::{Recorded, Replay};
pub use route::{Following, Route, join_steps, route_option, shell_word};
pub use save::SAVE;
pub use snippet::{Compiled, Scope, Trial};
pub use step::{Step, split_assignment};
pub use target::{ANYWHERE, Target};
pub use transcript::{Entry, option_text, transcript_text};
pub use value::SavedValue;
