//! `disasm`: the annotated listing.

use clap::Args;
use owo_colors::Style;

use super::options::Loading;
use super::{Outcome, open};
use crate::compile::Purpose;
use crate::host::Game;
use crate::project::write_listing;
use crate::prompt::Streams;

#[derive(Args)]
pub struct Disasm {
    #[command(flatten)]
    loading: Loading,
}

impl Disasm {
    pub fn execute(self, streams: &mut Streams) -> Outcome {
        let project = open(self.loading.recipe(Purpose::Run), streams)?;
        streams.warn(&project.missing)?;
        let game = Game::new(project.setup)?;
        let mut printed = Ok(());
        write_listing(&game, game.program_code(), &mut |instruction, line| {
            let style = match instruction {
                Some(_) => Style::new(),
                None if line.starts_with(' ') => Style::new().green(),
                None => Style::new().bold(),
            };
            if printed.is_ok() {
                printed = streams.print(&streams.out.paint(&line, style));
            }
        });
        Ok(printed?)
    }
}
