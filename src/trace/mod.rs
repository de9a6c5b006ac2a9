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
pub const RECORDER: OutputKind = OutputKind {
    name: "an unedited recorder of this version",
    sign: Sign::Contents(|bytes| recorder_is_for_release_2(bytes).is_some()),
};

pub fn recorder_code(is_for_release_2: bool) -> String {
    const CODE: &str = include_str!("ScriptDbgRecorder.cs");
    if is_for_release_2 { CODE.replacen("// #define", "#define", 1) } else { CODE.into() }
}

/// None if a file is not our recorder, or has been edited in any other way than to pick the release.
pub fn recorder_is_for_release_2(file: &[u8]) -> Option<bool> {
    let text = String::from_utf8_lossy(file);
    let words = || text.trim_start_matches('\u{feff}').split_whitespace();
    [false, true].into_iter().find(|&is_for_release_2| recorder_code(is_for_release_2).split_whitespace().eq(words()))
}
