//! `-x` and `--commands`, in the order that they were given, which clap's derive would lose.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};

use crate::commands::{Console, Input};
use crate::source::{Diagnostic, Result, read_source};

const LINE: &str = "execute";
const FILE: &str = "commands";

pub struct StartupCommands(Vec<Given>);

enum Given {
    Line(String),
    File(PathBuf),
}

impl StartupCommands {
    pub fn read(self, console: &Console, warnings: &mut Vec<Diagnostic>) -> Result<Vec<Input>> {
        let mut inputs = Vec::new();
        for given in self.0 {
            match given {
                Given::Line(text) => inputs.push(Input::new(text)),
                Given::File(path) => {
                    let file = read_source(&path, console.debugger.project().recipe.encoding, warnings)?;
                    inputs.extend(Input::from_file(&file, console));
                }
            }
        }
        Ok(inputs)
    }
}

impl Args for StartupCommands {
    fn augment_args(command: Command) -> Command {
        let line = Arg::new(LINE).short('x').value_name("COMMAND").allow_hyphen_values(true);
        let file = Arg::new(FILE).long(FILE).value_name("FILE").value_parser(value_parser!(PathBuf));
        command
            .arg(line.action(ArgAction::Append).help("A debugger command to run first (repeatable)"))
            .arg(file.action(ArgAction::Append).help("A file of debugger commands to run first, one a line"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for StartupCommands {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let positions = |id| matches.indices_of(id).into_iter().flatten();
        let lines = matches.get_many(LINE).into_iter().flatten().cloned().map(Given::Line);
        let files = matches.get_many(FILE).into_iter().flatten().cloned().map(Given::File);
        let mut all: Vec<_> = positions(LINE).zip(lines).chain(positions(FILE).zip(files)).collect();
        all.sort_by_key(|(position, _)| *position);
        Ok(Self(all.into_iter().map(|(_, given)| given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|updated| *self = updated)
    }
}
