//! `host`: a host file to start from.

use clap::Args;

use super::options::Loading;
use super::{Outcome, open};
use crate::compile::Purpose;
use crate::host::Game;
use crate::prompt::Streams;

#[derive(Args)]
pub struct Host {
    #[command(flatten)]
    loading: Loading,
}

impl Host {
    pub fn execute(self, streams: &mut Streams) -> Outcome {
        let game = Game::new(open(self.loading.recipe(Purpose::Survey), streams)?.setup)?;
        Ok(streams.print(&game.draft_host_file())?)
    }
}
