//! `explore`: what a player can reach, and the reports of it.

mod printed;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use clap::{Arg, Args, Command, ValueEnum};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use super::options::{Loading, Routing, Running, Writing, size};
use super::play::Play;
use super::{Failure, Outcome, open};
use crate::host::{Game, shell_word};
use crate::project::Recipe;
use crate::prompt::{Interrupts, Streams};
use crate::source::{Error, OutputFile, Result, Severity, plural, printable_json};
use crate::story::{
    Budget, Exploration, GraphFormat, LCOV, PAGE, Page, Report, SearchOptions, SearchProgress, StageEnd, explore,
};
use printed::Printed;

#[derive(Args)]
#[command(mut_arg("max_steps", |option| {
    option.help("Give up on a path after this many instructions with no menu [default: 10000000]")
}))]
pub struct Explore {
    /// Search a whole game: every conversation that can be started, in any order, again and again
    #[arg(long)]
    game: bool,
    /// Find soft locks: states from which this node can no longer be reached. Repeatable: any one will do
    #[arg(long, value_name = "NODE")]
    goal: Vec<String>,
    /// Stop after this long, as in 30s or 5m [default with --game: 10s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time: Option<Duration>,
    /// Exit with status 1 if there are any of these
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    deny: Vec<Denied>,
    /// Print one JSON object, with a verdict on each line and option
    #[arg(long)]
    json: bool,
    /// Write the map and the verdicts as one page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write what was reached as an LCOV tracefile
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// Write the graph of nodes, as Mermaid (.mmd, .md) or for Graphviz (.dot)
    #[arg(long, value_name = "FILE")]
    graph: Option<PathBuf>,
    /// Leave the rest to the solver after this many states
    #[arg(long, value_name = "N", default_value_t = Budget::USUAL.states)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    max_states: usize,
    /// Or when the search holds this much memory [default: 512M]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    search_memory: Option<usize>,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    routing: Routing,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    running: Running,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Denied {
    Impossible,
    Undecided,
    Warnings,
}

/// A bare number is seconds.
fn duration(text: &str) -> Result<Duration, String> {
    let bare = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    bare.or(humantime::parse_duration(text).ok()).ok_or("write a number and a unit, as in 10s or 5m".into())
}

impl Explore {
    pub fn execute(self, streams: &mut Streams) -> Outcome {
        let graph = self.graph.map(|path| GraphFormat::of(&path).map(|format| (path, format))).transpose()?;
        let (mut recipe, mut prefix) = (self.loading.recipe_to_run(self.running), self.routing.route());
        recipe.open_with(&mut prefix);
        let title = title(&recipe);
        let project = open(recipe, streams)?;
        // An output is refused now, and not after a long search.
        let outputs = [self.lcov.as_deref().zip(Some(LCOV)), self.html.as_deref().zip(Some(PAGE))];
        let outputs = outputs.into_iter().flatten().chain(graph.iter().map(|(path, format)| (&**path, format.kind())));
        project.check_outputs(outputs, self.writing.force)?;

        let mut game = Game::new(project.setup.clone())?;
        let goals = if self.goal.is_empty() && self.game { game.goals() } else { self.goal };
        goals.iter().try_for_each(|goal| game.check_node(goal))?;
        let budget = Budget {
            states: self.max_states,
            bytes: self.search_memory.unwrap_or(Budget::USUAL.bytes),
            time: self.time.or(self.game.then_some(Budget::USUAL_TIME)),
            ..Budget::USUAL
        };
        let options = SearchOptions {
            is_game: self.game,
            prefix,
            goals: goals.iter().flat_map(|goal| game.nodes_of(goal)).collect(),
            budget,
        };
        let found = search(&mut game, &options)?;
        found.prefix_error.clone().map_or(Ok(()), |misfit| Err(Error::from(misfit)))?;

        let report = found.report(&game, self.json || self.html.is_some());
        let page = || {
            let files = game.debug.first().into_iter().flat_map(|info| &info.files);
            let sources: Vec<_> = files.filter_map(|file| Some((&*file.name, file.source.as_ref()?.text()))).collect();
            let command = play_command();
            Page { title: &title, command: &command, report: &report, graph: &found.graph(&game), sources: &sources }
                .html()
        };
        let files = [
            self.lcov.map(|path| (path, LCOV, found.coverage.lcov(&game))),
            self.html.map(|path| (path, PAGE, page())),
            graph.map(|(path, format)| (path, format.kind(), found.graph(&game).draw(format))),
        ];
        let files = files.into_iter().flatten().map(|(path, kind, text)| OutputFile { path, kind, bytes: text.into() });
        // The report is printed even if a file cannot be written, and the files are written even if the pipe is closed.
        let written = project.write_outputs(&files.collect::<Vec<_>>(), self.writing.force);
        let printed = match self.json {
            true => print_json(&report, streams),
            false => Printed { found: &found, report: &report, game: &game, options: &options, streams }.print(),
        };
        written?;
        if !report.failures.is_empty()
            || !report.soft_locks.is_empty()
            || found.cut_short == Some(StageEnd::Interrupted)
        {
            return Err(Failure::Reported);
        }
        let warnings = project.warnings.iter().filter(|each| each.severity == Severity::Warning).count();
        self.deny.iter().try_for_each(|denied| denied.check(&report, warnings))?;
        Ok(printed?)
    }
}

impl Denied {
    fn check(self, report: &Report, other_warnings: usize) -> Result<()> {
        let [_, impossible, undecided] = report.counts();
        let (name, found, noun) = match self {
            Self::Impossible => ("impossible", impossible, "impossible line"),
            Self::Undecided => ("undecided", undecided, "undecided line"),
            Self::Warnings => ("warnings", report.warnings.len() + other_warnings, "warning"),
        };
        if found == 0 {
            Ok(())
        } else {
            Err(Error::script(format!("found {}, and `--deny {name}` allows none", plural(found, noun))))
        }
    }
}

fn print_json(report: &Report, streams: &mut Streams) -> io::Result<()> {
    streams.print(&printable_json(&serde_json::to_string(report)?))?;
    streams.flush()
}

/// The bar draws only on a terminal.
fn search(game: &mut Game, options: &SearchOptions) -> io::Result<Exploration> {
    let interrupts = Interrupts::catch()?;
    let style = ProgressStyle::with_template("{elapsed:>3} {bar:30} {msg}");
    let bar = ProgressBar::new(0).with_style(style.map_err(io::Error::other)?);
    let found = explore(game, options, &mut |SearchProgress { states, depth, questions }| {
        let (done, all) = questions.unwrap_or((states, options.budget.states));
        bar.update(|state| {
            state.set_len(all as u64);
            state.set_pos(done as u64);
        });
        let [done, all] = [done, all].map(|count| HumanCount(count as u64));
        bar.set_message(match questions {
            None => format!("{done} states, {} deep", plural(depth, "step")),
            Some(_) => format!("deciding {done} of {all} places"),
        });
        interrupts.was_pressed()
    });
    bar.finish_and_clear();
    Ok(found)
}

fn title(recipe: &Recipe) -> String {
    let named = recipe.paths.first().map(|path| path.canonicalize().unwrap_or(path.clone()));
    named.and_then(|path| Some(path.file_stem()?.to_string_lossy().into_owned())).unwrap_or_default()
}

/// This process's command line as one of `play`, without the options that `play` lacks and without the route.
fn play_command() -> String {
    let (explore, play) = (Explore::augment_args(Command::default()), Play::augment_args(Command::default()));
    // `play` has these too, but they mean something else there.
    let is_shared = |long: &str| !["json", "max-steps", "route"].contains(&long) && option(&play, long).is_some();
    let mut given = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut words = vec!["scriptdbg".to_string()];
    while let Some(word) = given.next() {
        let name = word.split_once('=').map_or(&*word, |(name, _)| name);
        let own = name.strip_prefix("--").filter(|long| !is_shared(long)).and_then(|long| option(&explore, long));
        match name {
            _ if let Some(own) = own => drop((name == word && own.get_action().takes_values()).then(|| given.next())),
            "explore" if !words.iter().any(|word| word == "play") => words.push("play".into()),
            _ => words.push(shell_word(&word)),
        }
    }
    words.join(" ")
}

fn option<'a>(command: &'a Command, long: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|option| option.get_long() == Some(long))
}
