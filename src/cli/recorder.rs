//! `recorder`: the C# file that a game records its traces with.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::Outcome;
use super::options::Writing;
use crate::lang::traced::unity_release;
use crate::project::write_outputs;
use crate::prompt::Streams;
use crate::source::{OutputFile, has_ending, printable, read_bytes};
use crate::trace::{DEFAULT_PORT, RECORDER, RECORDER_NAME, recorder_code, recorder_is_for_release_2};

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
        let is_for_release_2 = match unity_release(&path) {
            Some(release) => release == 2,
            None => read_bytes(&path).is_ok_and(|old| recorder_is_for_release_2(&old) == Some(true)),
        };
        let file = OutputFile { path: path.clone(), kind: RECORDER, bytes: recorder_code(is_for_release_2).into() };
        write_outputs(&[file], &[], self.writing.force)?;
        let release = match is_for_release_2 {
            true => "It is for Yarn Spinner 2.",
            false => "It is for Yarn Spinner 3. For 2, take the slashes off the `#define` at its top.",
        };
        Ok(streams.print(&format!(
            "Wrote {}.\n{release}\n\n\
             The game must now call this, once its dialogue has its handlers and functions:\n\n    \
             ScriptDbg.Recorder.Attach(dialogue, program, textOfLine, \"bug.trace\");\n\n\
             The manual's docs/recorder.md has a whole script to paste, for Unity or Godot.\n\
             For `scriptdbg attach`, give \"127.0.0.1:{DEFAULT_PORT}\" in place of the file.",
            printable(&path.to_string_lossy())
        ))?)
    }
}
