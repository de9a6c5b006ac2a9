//! `completions`: a script that teaches a shell the command line.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Arguments, Outcome};
use crate::prompt::Streams;

#[derive(Args)]
pub struct Completions {
    /// The shell that will load the script
    shell: Shell,
}

impl Completions {
    pub fn execute(self, streams: &mut Streams) -> Outcome {
        // The generator panics if a write fails, so it is not given the pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "scriptdbg", &mut script);
        Ok(streams.print(String::from_utf8_lossy(&script).trim_end())?)
    }
}
