//! `check`: diagnostics, and nothing else.

use clap::{Args, ValueEnum};

use super::options::Loading;
use super::{Outcome, open};
use crate::compile::Purpose;
use crate::host::Game;
use crate::prompt::Streams;
use crate::source::{Error, Severity};

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    loading: Loading,
    /// Exit with status 1 if there are any of these
    #[arg(long, value_name = "WHAT", help_heading = None)]
    deny: Option<Denied>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Denied {
    Warnings,
}

impl Check {
    pub fn execute(self, streams: &mut Streams) -> Outcome {
        let project = open(self.loading.recipe(Purpose::Check), streams)?;
        // Linking the program and setting the host file's variables can fail too.
        Game::new(project.setup)?;
        let has_warnings = project.warnings.iter().any(|each| each.severity == Severity::Warning);
        if has_warnings && self.deny == Some(Denied::Warnings) {
            return Err(Error::script("there are warnings, and `--deny warnings` allows none").into());
        }
        Ok(())
    }
}
