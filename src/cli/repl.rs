//! `repl`: the line prompt, with no program needed.

use clap::Args;
use owo_colors::Style;

use super::Outcome;
use super::debugging::Debugging;
use crate::prompt::Streams;

#[derive(Args)]
#[command(mut_arg("files", |files| files.required(false)), mut_arg("plain", |plain| plain.hide(true)))]
pub struct Repl {
    #[command(flatten)]
    debugging: Debugging,
}

impl Repl {
    pub fn execute(self, streams: &mut Streams) -> Outcome {
        let attended = self.debugging.is_attended();
        let prepared = self.debugging.prepare(true, streams)?;
        if attended {
            let language = prepared.console.debugger.game().language().name();
            let greeting = format!("Type {language} to evaluate it. `help` lists the commands, and Ctrl-D quits.");
            streams.complain(&streams.err.paint(&greeting, Style::new().dimmed()))?;
        }
        prepared.run_line_prompt(streams)
    }
}
