//! `check`: diagnostics, and nothing else.

use clap::Args;

use super::options::Loading;
use super::{Outcome, open};
use crate::compile::Purpose;
use crate::host::Game;
use crate::prompt::Streams;

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    loading: Loading,
}

impl Check {
    pub fn execute(self, streams: &mut Streams) -> Outcome {
        let project = open(self.loading.recipe(Purpose::Check), streams)?;
        // Linking the program and setting the host file's variables can fail too.
        Game::new(project.setup)?;
        Ok(())
    }
}
