//! `run`: the debugger.

use clap::Args;

use super::Outcome;
use super::debugging::Debugging;
use crate::prompt::Streams;

#[derive(Args)]
#[command(mut_arg("files", |files| files.required(false).required_unless_present("replay")))]
pub struct Run {
    #[command(flatten)]
    pub debugging: Debugging,
}

impl Run {
    pub fn execute(self, streams: &mut Streams) -> Outcome {
        self.debugging.prepare(false, streams)?.run(streams)
    }
}
