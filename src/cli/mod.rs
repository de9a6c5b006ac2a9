//! The command line. A subcommand is a file here, a variant of [`Command`] and an arm of [`Command::execute`].

mod attach;
mod build;
mod check;
mod completions;
mod dap;
mod debugging;
mod demo;
mod diff;
mod disasm;
mod explore;
mod host;
mod options;
mod play;
mod recorder;
mod repl;
mod run;
mod startup;
mod test;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ColorChoice, Parser, Subcommand};

use crate::compile::Language;
use crate::host::Route;
use crate::project::{Playtest, Project, Recipe};
use crate::prompt::{Streams, Verdict};
use crate::source::{Error, ErrorKind, HeldSignals};

/// Parsers recurse on nested source. This holds the 200 levels allowed even in a debug build, and
/// pages that are never touched cost nothing.
const STACK_BYTES: usize = 128 << 20;

pub fn main() -> ExitCode {
    let thread = std::thread::Builder::new().name("scriptdbg".into()).stack_size(STACK_BYTES).spawn(execute);
    // Signals go to the thread that does the work, so that it can hold them back as it writes.
    let _signals = thread.is_ok().then(HeldSignals::hold);
    match thread.map(|thread| thread.join()) {
        Ok(Ok(status)) => status,
        Ok(Err(panic)) => std::panic::resume_unwind(panic),
        Err(error) => Failure::from(error).report(&mut Streams::new()),
    }
}

/// A time-travel debugger and REPL for game scripts
#[derive(Parser)]
#[command(name = "scriptdbg", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// When to use colour; `auto` honours NO_COLOR, CLICOLOR and CLICOLOR_FORCE
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    /// Debug a program, paused before its first statement; or a trace, at its end
    Run(run::Run),
    /// Follow a running game, or a trace that grows, in the debugger
    Attach(attach::Attach),
    /// Write the C# file with which a Yarn Spinner game records traces
    Recorder(recorder::Recorder),
    /// Try expressions, statements and definitions at the line prompt
    Repl(repl::Repl),
    /// Run to the end with no debugger, and print the transcript
    Play(play::Play),
    /// Play a story against a .testplan or a trace, or against all in a folder
    Test(test::Test),
    /// Say where two sessions or traces part, and why
    Diff(diff::Diff),
    /// Find what a player can reach and what nobody can, with failures, endings and soft locks
    Explore(explore::Explore),
    /// Print a host file to start from, with each function and command that the scripts need
    Host(host::Host),
    /// Compile to bytecode, with its debug files beside it
    Build(build::Build),
    /// Compile or verify only, and print what is wrong
    Check(check::Check),
    /// Print the instructions, with the source lines that they come from
    Disasm(disasm::Disasm),
    /// List the demos, or write one to a folder and debug it
    Demo(demo::Demo),
    /// Debug in an editor: the Debug Adapter Protocol on stdin and stdout
    Dap(dap::Dap),
    /// Print a completion script for a shell
    Completions(completions::Completions),
}

impl Command {
    fn execute(self, streams: &mut Streams) -> Outcome {
        match self {
            Self::Run(command) => command.execute(streams),
            Self::Attach(command) => command.execute(streams),
            Self::Recorder(command) => command.execute(streams),
            Self::Repl(command) => command.execute(streams),
            Self::Play(command) => command.execute(streams),
            Self::Test(command) => command.execute(streams),
            Self::Diff(command) => command.execute(streams),
            Self::Explore(command) => command.execute(streams),
            Self::Host(command) => command.execute(streams),
            Self::Build(command) => command.execute(streams),
            Self::Check(command) => command.execute(streams),
            Self::Disasm(command) => command.execute(streams),
            Self::Demo(command) => command.execute(streams),
            Self::Dap(command) => command.execute(),
            Self::Completions(command) => command.execute(streams),
        }
    }
}

type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Refused(#[from] Error),
    #[error("input or output failed: {0}")]
    Stream(#[from] io::Error),
    /// The user has been told already.
    #[error("the script failed")]
    Reported,
}

impl Failure {
    fn report(self, streams: &mut Streams) -> ExitCode {
        let error = match self {
            Self::Refused(error) => error,
            // The reader has all that it wanted, as with `| head`.
            Self::Stream(error) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
            Self::Stream(_) => Error::usage(self.to_string()),
            Self::Reported => return ExitCode::FAILURE,
        };
        let _ = streams.report(&error);
        ExitCode::from(if error.kind() == ErrorKind::Usage { 2 } else { 1 })
    }
}

impl From<Verdict> for Outcome {
    fn from(verdict: Verdict) -> Self {
        if verdict == Verdict::Passed { Ok(()) } else { Err(Failure::Reported) }
    }
}

fn execute() -> ExitCode {
    // Windows' shells leave `*.yarn` for the program to expand.
    let words: Vec<_> = wild::args_os().collect();
    colour_choice(&words).write_global();
    let (arguments, mut streams) = (Arguments::parse_from(words), Streams::new());
    let outcome = arguments.command.execute(&mut streams).and_then(|()| Ok(streams.flush()?));
    outcome.map_or_else(|failure| failure.report(&mut streams), |()| ExitCode::SUCCESS)
}

/// Reads `--color` ahead of clap, whose help and errors obey it too, and come before it has parsed all the words.
fn colour_choice(words: &[OsString]) -> anstream::ColorChoice {
    let words: Vec<_> = words.iter().filter_map(|word| word.to_str()).take_while(|word| *word != "--").collect();
    let value = words.iter().enumerate().rev().find_map(|(at, word)| match word.strip_prefix("--color")? {
        "" => words.get(at + 1).copied(),
        rest => rest.strip_prefix('='),
    });
    match value.and_then(|value| value.parse().ok()).unwrap_or_default() {
        ColorChoice::Auto => anstream::ColorChoice::Auto,
        ColorChoice::Always => anstream::ColorChoice::AlwaysAnsi,
        ColorChoice::Never => anstream::ColorChoice::Never,
    }
}

/// Opens a project and shows its warnings.
fn open(recipe: Recipe, streams: &mut Streams) -> Outcome<Project> {
    let project = Project::open(recipe)?;
    streams.warn(&project.warnings)?;
    Ok(project)
}

/// A trace holds all of its inputs, so it takes no route.
fn refuse_route(project: &Project, route: &Route) -> Result<(), Error> {
    match &project.playtest {
        Some(_) if !route.is_empty() => {
            Err(Playtest::refuse(if route.steps.is_empty() { "--choose" } else { "--route" }))
        }
        _ => Ok(()),
    }
}

/// A script's path without its ending, which may have two parts, as `.yarn.txt` has.
fn without_ending(script: &Path, language: Option<&dyn Language>) -> PathBuf {
    let name = script.to_string_lossy().to_ascii_lowercase();
    let mut endings = language.into_iter().flat_map(|language| language.endings());
    let parts = endings.find(|ending| name.ends_with(**ending)).map_or(1, |ending| ending.matches('.').count());
    (0..parts).fold(script.into(), |path: PathBuf, _| path.with_extension(""))
}
