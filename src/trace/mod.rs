//! Traces: what a running game saw, as one more source of inputs.
//!
//! ```text
//! file or feed ─▶ Trace ─▶ Replayer ─▶ Playthrough          on the program that the trace carries
//!                             └─ log ─▶ rerun ─▶ Playthrough  on sources, which may have been edited
//! ```
//!
//! A trace has no times. A [`Playthrough`] gives each input its time, so what plays it needs to know nothing of traces.

mod act;
mod event;
mod feed;
mod matching;
mod playthrough;
mod read;
mod replay;
mod rerun;
mod script;
mod values;

pub use event::{is_trace, is_trace_file};
pub use feed::{DEFAULT_PORT, Feed, FeedEvent};
pub use playthrough::{Playthrough, Remark};
pub use read::{DAMAGE_HELP, Trace};
pub use replay::Replayer;
pub use rerun::rerun;

use crate::source::{OutputKind, Sign};

pub const ENDING: &str = "trace";

/// A tester's trace cannot be made again, so none is replaced without `--force`.
pub const TRACE: OutputKind = OutputKind { name: "a trace", sign: Sign::None };

pub const RECORDER_NAME: &str = "ScriptDbgRecorder.cs";
pub const RECORDER_CODE: &str = include_str!("ScriptDbgRecorder.cs");
pub const RECORDER: OutputKind = OutputKind {
    name: "a recorder",
    sign: Sign::Contents(|bytes| RECORDER_CODE.lines().next().is_some_and(|first| bytes.starts_with(first.as_bytes()))),
};
