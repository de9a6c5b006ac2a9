//! `run`: the debugger.

use std::io::{self, IsTerminal};

use clap::Args;

use super::Outcome;
use super::debugging::Debugging;
use crate::prompt::Streams;
use crate::tui;

#[derive(Args)]
#[command(mut_arg("files", |files| files.required(false).required_unless_present("replay")))]
pub struct Run {
    #[command(flatten)]
    pub debugging: Debugging,
}

impl Run {
    pub fn execute(self, streams: &mut Streams) -> Outcome {
        let has_screen = io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        let is_full_screen = has_screen && self.debugging.is_attended() && !self.debugging.plain;
        let prepared = self.debugging.prepare(false, streams)?;
        if !is_full_screen {
            return prepared.run_line_prompt(streams);
        }
        Ok(tui::run(prepared.console, &prepared.commands, streams.out.colour)??)
    }
}
