//! `recorder`: the C# file that a game records its traces with.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::Outcome;
use super::options::Writing;
use crate::project::write_outputs;
use crate::prompt::Streams;
use crate::source::{OutputFile, has_ending, printable};
use crate::trace::{DEFAULT_PORT, RECORDER, RECORDER_CODE, RECORDER_NAME};

#[derive(Args)]
pub struct Recorder {
    /// A folder among the game's C# scripts, or the name of the file [default: this folder]
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    to: Option<PathBuf>,
    #[command(flatten)]
    writing: Writing,
}

impl Recorder {
    pub fn execute(self, streams: &mut Streams) -> Outcome {
        let to = self.to.unwrap_or_default();
        let is_file = !to.is_dir() && has_ending(&to, "cs");
        let path = if is_file { to } else { to.join(RECORDER_NAME) };
        let file = OutputFile { path: path.clone(), kind: RECORDER, bytes: RECORDER_CODE.into() };
        write_outputs(&[file], &[], self.writing.force)?;
        Ok(streams.print(&format!(
            "Wrote {}. Once the dialogue has its handlers and functions, call:\n\n    \
             ScriptDbg.Recorder.Attach(dialogue, program, textOfLine, \"bug.trace\");\n\n\
             For `scriptdbg attach`, give \"127.0.0.1:{DEFAULT_PORT}\" in place of the file.\n\
             For Yarn Spinner 2, define YARN_SPINNER_2.",
            printable(&path.to_string_lossy())
        ))?)
    }
}
