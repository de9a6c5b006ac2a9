//! `explore`: every path through a story, and a report on them.

use std::io;
use std::path::PathBuf;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};
use owo_colors::Style;

use super::options::{Loading, Routing, Running, Writing, size};
use super::{Failure, Outcome, open};
use crate::host::{Game, Route};
use crate::prompt::{Interrupts, Streams};
use crate::source::{Diagnostic, Error, OutputFile, Severity, plural, shorten};
use crate::story::{Budget, Exploration, Extent, GapKind, GraphFormat, Headway, LCOV, Trouble, explore};

/// A quoted line is cut to this many characters.
const EXCERPT: usize = 72;

#[derive(Args)]
#[command(mut_arg("max_steps", |option| option.help("Give up on a path after this many instructions with no menu [default: 10000000]")))]
pub struct Explore {
    /// Go on with random playthroughs after this many states
    #[arg(long, value_name = "N", default_value_t = Budget::USUAL.states, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    max_states: usize,
    /// Or when the search holds this much memory [default: 512M]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    search_memory: Option<usize>,
    /// Write what was reached as an LCOV tracefile
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// Write the graph of nodes, as Mermaid (.mmd, .md) or for Graphviz (.dot)
    #[arg(long, value_name = "FILE")]
    graph: Option<PathBuf>,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    routing: Routing,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    running: Running,
}

impl Explore {
    pub fn execute(self, streams: &mut Streams) -> Outcome {
        let graph = self.graph.map(|path| GraphFormat::of(&path).map(|format| (path, format))).transpose()?;
        let (mut recipe, mut route) = (self.loading.recipe_to_run(self.running), self.routing.route());
        recipe.open_with(&mut route);
        let project = open(recipe, streams)?;
        // Refused now, and not after a long search.
        let (lcov, force) = (self.lcov.as_deref().map(|path| (path, LCOV)), self.writing.force);
        project.check_outputs(
            lcov.into_iter().chain(graph.iter().map(|(path, format)| (&**path, format.kind()))),
            force,
        )?;
        let budget = Budget { states: self.max_states, bytes: self.search_memory.unwrap_or(Budget::USUAL.bytes) };
        let mut game = Game::new(project.setup.clone())?;
        let found = search(&mut game, route, budget)?;
        found.misfit.clone().map_or(Ok(()), |misfit| Err(Error::from(misfit)))?;
        let lcov = self.lcov.map(|path| OutputFile { path, kind: LCOV, bytes: found.coverage.lcov(&game).into() });
        let graph = graph.map(|(path, format)| OutputFile {
            path,
            kind: format.kind(),
            bytes: found.graph(&game, format).into(),
        });
        // A file that cannot be written must not cost the report, nor a closed pipe the files.
        let written = project.write_outputs(&lcov.into_iter().chain(graph).collect::<Vec<_>>(), force);
        let printed = Report { found: &found, game: &game, budget, streams }.print();
        written?;
        if failures(&found) > 0 || found.extent == Extent::Interrupted { Err(Failure::Reported) } else { Ok(printed?) }
    }
}

/// The bar draws only on a terminal.
fn search(game: &mut Game, route: Route, budget: Budget) -> io::Result<Exploration> {
    let interrupts = Interrupts::catch()?;
    let style = ProgressStyle::with_template("{bar:30} {human_pos} of at most {human_len} states, {msg}");
    let bar = ProgressBar::new(budget.states as u64).with_style(style.map_err(io::Error::other)?);
    let found = explore(game, route, budget, &mut |Headway { states, depth, playthroughs }| {
        bar.set_position(states as u64);
        bar.set_message(match playthroughs {
            0 => format!("{} deep", plural(depth, "choice")),
            _ => format!("then {}", plural(playthroughs, "playthrough")),
        });
        interrupts.was_pressed()
    });
    bar.finish_and_clear();
    Ok(found)
}

fn failures(found: &Exploration) -> usize {
    found.findings.values().filter(|finding| finding.trouble == Trouble::Failure).count()
}

struct Report<'a> {
    found: &'a Exploration,
    game: &'a Game,
    budget: Budget,
    streams: &'a mut Streams,
}

impl Report<'_> {
    fn print(mut self) -> io::Result<()> {
        self.findings()?;
        self.gaps()?;
        self.endings()?;
        self.summary()?;
        self.streams.flush()
    }

    fn findings(&mut self) -> io::Result<()> {
        for (&pc, finding) in &self.found.findings {
            let diagnostic = Diagnostic {
                severity: if finding.trouble == Trouble::Failure { Severity::Error } else { Severity::Warning },
                help: finding.fault.advice().map(String::from),
                ..self.game.diagnostic_at(pc, finding.fault.message())
            };
            let route = self.streams.out.paint(&finding.route.to_string(), Style::new().bold());
            self.streams.print(&format!("{}\nTo get there: {route}\n", diagnostic.render(self.streams.out.colour)))?;
        }
        Ok(())
    }

    fn gaps(&mut self) -> io::Result<()> {
        let rows = self.found.coverage.gaps(self.game).into_iter().map(|gap| {
            let text = shorten(&gap.text, EXCERPT);
            let what = match gap.kind {
                GapKind::Node => format!("node    {text}"),
                GapKind::Line => format!("line    {text}"),
                GapKind::Option => format!("option  {text}"),
                GapKind::Unavailable => format!("option  {text}  (shown, but never available)"),
            };
            (gap.place, what)
        });
        let heading = if self.found.extent == Extent::Complete { "Never reached" } else { "Not reached so far" };
        self.section(heading, rows.collect())
    }

    fn endings(&mut self) -> io::Result<()> {
        let rows = self.found.endings.iter().map(|(&(end, last), ending)| {
            let words =
                ending.last_words.as_ref().map_or(String::new(), |words| format!("\"{}\"  ", shorten(words, EXCERPT)));
            (self.game.place_text(last.unwrap_or(end)), format!("{words}{}", ending.route))
        });
        self.section("Endings", rows.collect())
    }

    /// Each row is a place, and what to say of it.
    fn section(&mut self, heading: &str, rows: Vec<(String, String)>) -> io::Result<()> {
        let Some(width) = rows.iter().map(|(place, _)| place.chars().count()).max() else { return Ok(()) };
        let out = self.streams.out;
        self.streams.print(&out.paint(heading, Style::new().bold()))?;
        for (place, text) in rows {
            let place = out.paint(&format!("{place:width$}"), Style::new().green());
            self.streams.print(&format!("  {place}  {}", out.paint(&text, Style::new())))?;
        }
        self.streams.print("")
    }

    fn summary(&mut self) -> io::Result<()> {
        let Exploration { extent, headway, coverage, endings, draws, .. } = self.found;
        let states =
            format!("{} state{}", HumanCount(headway.states as u64), if headway.states == 1 { "" } else { "s" });
        let tried = format!("It tried every path of up to {}", plural(headway.depth, "choice"));
        let beyond = format!("{tried}, and {} beyond.", plural(headway.playthroughs, "random playthrough"));
        let mut lines = vec![match extent {
            Extent::Complete | Extent::Arrived => format!("The search is complete: it tried every choice in {states}."),
            Extent::OutOfStates => {
                format!("The search is incomplete: it hit its budget of {states} (--max-states).\n{beyond}")
            }
            Extent::OutOfMemory => format!(
                "The search is incomplete: it hit its budget of {} (--search-memory) after {states}.\n{beyond}",
                HumanBytes(self.budget.bytes as u64)
            ),
            Extent::Interrupted => format!("The search is incomplete: it was interrupted after {states}.\n{tried}."),
        }];
        let seed = self.game.vm().settings.seed;
        let effect = if *draws { ": another may lead elsewhere" } else { ", but the story made none" };
        lines.push(format!("Random draws follow one seed (--seed {seed}){effect}."));
        let counts = [(coverage.lines(), "line"), (coverage.options(), "option"), (coverage.nodes(self.game), "node")];
        let counts = counts.iter().filter(|((_, all), _)| *all > 0);
        let counts: Vec<_> = counts.map(|((some, all), noun)| format!("{some} of {}", plural(*all, noun))).collect();
        lines.extend((!counts.is_empty()).then(|| format!("Reached {}.", counts.join(", "))));
        self.streams.print_text(&lines.join("\n"))?;
        let failures = failures(self.found);
        let style = if failures == 0 { Style::new().green() } else { Style::new().red().bold() };
        let verdict = format!("{}, {}.", plural(endings.len(), "ending"), plural(failures, "failure"));
        self.streams.print(&self.streams.out.paint(&verdict, style))
    }
}
