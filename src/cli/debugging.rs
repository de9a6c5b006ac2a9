//! What `run`, `repl` and `attach` share: from their options to a console.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;

use super::options::{Choosing, Given, Loading, Running};
use super::startup::StartupCommands;
use super::{Outcome, refuse_route};
use crate::commands::{Console, Input, Startup};
use crate::debugger::{Debugger, Session};
use crate::lang;
use crate::project::Project;
use crate::prompt::{self, Streams};
use crate::source::{Diagnostic, Result};
use crate::tui;

#[derive(Args)]
pub struct Debugging {
    // First, since the fields that follow take their values out of the matches.
    #[command(flatten)]
    given: Given,
    #[command(flatten)]
    front: FrontEnd,
    /// Start from a session that `save` wrote
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    #[command(flatten)]
    choosing: Choosing,
    #[command(flatten)]
    pub loading: Loading,
    #[command(flatten)]
    running: Running,
}

#[derive(Args)]
pub struct FrontEnd {
    #[command(flatten)]
    commands: StartupCommands,
    /// Exit after those commands, with status 1 if one of them or the script failed
    #[arg(long)]
    pub batch: bool,
    /// Use the line prompt even on a terminal
    #[arg(long)]
    plain: bool,
}

/// A console that has not been opened yet.
pub struct Prepared {
    pub console: Console,
    pub commands: Vec<Input>,
    batch: bool,
    wants_screen: bool,
}

impl FrontEnd {
    /// Whether someone will type at a terminal.
    pub fn is_attended(&self) -> bool {
        !self.batch && io::stdin().is_terminal()
    }

    pub fn prepare(self, project: Project, startup: Startup, warnings: &mut Vec<Diagnostic>) -> Result<Prepared> {
        warnings.extend(project.warnings.iter().chain(&project.missing).cloned());
        let (console, wants_screen) =
            (Console::new(Debugger::new(project)?, startup), self.is_attended() && !self.plain);
        Ok(Prepared { commands: self.commands.read(&console, warnings)?, console, batch: self.batch, wants_screen })
    }
}

impl Debugging {
    pub fn is_attended(&self) -> bool {
        self.front.is_attended()
    }

    /// See [`Startup::repl`].
    pub fn prepare(self, repl: bool, streams: &mut Streams) -> Outcome<Prepared> {
        // A scripted run must not depend on what an earlier one left.
        let remember = self.is_attended() && self.replay.is_none() && !repl;
        let mut warnings = Vec::new();
        let prepared = self.load(repl, remember, &mut warnings);
        streams.warn(&warnings)?;
        Ok(prepared?)
    }

    pub fn load(self, repl: bool, remember: bool, warnings: &mut Vec<Diagnostic>) -> Result<Prepared> {
        let mut recipe = self.loading.recipe_to_run(self.running);
        let replay = self.replay.as_deref().map(Session::read).transpose()?;
        if recipe.paths.is_empty() && recipe.language.is_none() && recipe.engine.is_none() {
            recipe.language = lang::ALL.first().map(|language| language.name().into());
        }
        let mut route = self.choosing.route();
        let project = match &replay {
            Some(session) => session.open(recipe, &self.given.0)?,
            None => {
                recipe.open_with(&mut route);
                Project::open(recipe)?
            }
        };
        refuse_route(&project, &route)?;
        self.front.prepare(project, Startup { replay, route, remember, repl }, warnings)
    }
}

impl Prepared {
    /// On the screen, if there is one.
    pub fn run(self, streams: &mut Streams) -> Outcome {
        let has_screen = io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        if !(has_screen && self.wants_screen) {
            return self.run_line_prompt(streams);
        }
        Ok(tui::run(self.console, &self.commands, streams.out.colour)??)
    }

    pub fn run_line_prompt(self, streams: &mut Streams) -> Outcome {
        let run = if self.batch { prompt::run_batch } else { prompt::run };
        run(self.console, &self.commands, streams)?.into()
    }
}
