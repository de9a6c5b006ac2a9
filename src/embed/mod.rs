//! The public API: all that a game needs to ship what it debugged, and no more.

mod event;
mod options;
mod program;
mod run;

pub use event::{Choice, Event};
pub use options::{Options, Returns};
pub use program::Program;
pub use run::Run;
