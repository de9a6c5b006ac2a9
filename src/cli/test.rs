//! `test`: a story against its plans, and against the traces of its playtests.

use std::path::{Path, PathBuf};

use clap::Args;
use indexmap::IndexMap;
use indexmap::map::Entry;
use owo_colors::Style;

use super::options::{Given, Loading, Running, Writing};
use super::{Failure, Outcome, open, without_ending};
use crate::compile::Language;
use crate::host::Game;
use crate::lang::{self, Saliency, traced};
use crate::project::{Playtest, Project, Recipe};
use crate::prompt::Streams;
use crate::source::{Error, OutputFile, Severity, files_under, plural, read_source};
use crate::story::{Coverage, LCOV, PLAN_ENDING, Plan, TEST_SALIENCY, is_plan};
use crate::trace::is_trace_file;
use crate::vm::Settings;

#[derive(Args)]
#[command(mut_arg("saliency", |option| option.default_value(TEST_SALIENCY.name())))]
pub struct Test {
    // First, since the fields that follow take their values out of the matches.
    #[command(flatten)]
    given: Given,
    /// A plan or a trace, or a folder of them (repeatable) [default: the .testplan beside the first file, or all in a folder]
    #[arg(long, value_name = "FILE")]
    plan: Vec<PathBuf>,
    /// Write the lines that they reached as an LCOV tracefile
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    running: Running,
}

/// A plan, and its own script if it is not for the whole program.
type Case = (PathBuf, Option<PathBuf>);

/// A program under test.
struct Subject {
    project: Project,
    coverage: Option<(Coverage, Game)>,
}

impl Test {
    pub fn execute(mut self, streams: &mut Streams) -> Outcome {
        self.plan.extend(self.loading.files.extract_if(.., |path| is_trace_file(path)));
        if self.loading.files.is_empty() {
            let error = Error::usage("a trace is tested against the sources");
            return Err(error.help("name them, as in `scriptdbg test Game.yarnproject --plan traces`").into());
        }
        let mut recipe = self.loading.recipe_to_run(self.running);
        let (cases, lcov, force) = (cases(&self.plan, &recipe)?, self.lcov.as_deref(), self.writing.force);
        let is_traced = |language: &dyn Language| language.name() == traced::LANGUAGE.name();
        if cases.iter().any(|(plan, _)| is_trace_file(plan)) && recipe.language().is_ok_and(is_traced) {
            recipe.quirks = traced::quirks();
        }
        // A game picks as its runtime does by default, and not as a plan expects.
        let is_given = self.given.0.iter().any(|option| option.key == "saliency");
        let saliency = if is_given { Saliency::of(&recipe.settings) } else { Saliency::default() };
        let (mut subjects, mut failed) = (IndexMap::new(), 0);
        for (plan, script) in &cases {
            let subject = match (script, subjects.entry(script)) {
                (_, Entry::Occupied(known)) => Ok(known.into_mut()),
                (Some(script), Entry::Vacant(new)) => {
                    let recipe = Recipe { paths: vec![script.clone()], ..recipe.clone() };
                    Subject::open(recipe, lcov, force, streams).map(|subject| new.insert(subject))
                }
                // If it does not compile, that is said once, and not for each plan.
                (None, Entry::Vacant(new)) => Ok(new.insert(Subject::open(recipe.clone(), lcov, force, streams)?)),
            };
            let outcome = subject.and_then(|subject| match is_trace_file(plan) {
                true => subject.play_trace(plan, saliency, streams),
                false => subject.play_plan(plan, streams),
            });
            let (verdict, style, detail) = match outcome {
                Ok(extent) => ("ok    ", Style::new().green(), format!(" ({extent})")),
                Err(Failure::Refused(error)) if cases.len() > 1 || lcov.is_some() => {
                    streams.complain(&(error.render(streams.err.colour) + "\n"))?;
                    failed += 1;
                    ("FAILED", Style::new().red().bold(), String::new())
                }
                Err(failure) => return Err(failure),
            };
            let name = streams.out.paint(&format!("{}{detail}", plan.display()), Style::new());
            streams.print(&format!("{} {name}", streams.out.paint(verdict, style)))?;
        }
        if cases.len() > 1 {
            let noun = if cases.iter().all(|(plan, _)| is_trace_file(plan)) { "trace" } else { "plan" };
            let passed = cases.len() - failed;
            streams.print_text(&format!("\n{}: {passed} passed, {failed} failed", plural(cases.len(), noun)))?;
        }
        if let Some((path, first)) = lcov.zip(subjects.values().next()) {
            let covered: Vec<_> = subjects.values().flat_map(|subject| &subject.coverage).collect();
            let bytes = covered.iter().flat_map(|(coverage, game)| coverage.lcov(game).into_bytes()).collect();
            first.project.write_outputs(&[OutputFile { path: path.into(), kind: LCOV, bytes }], force)?;
            let lines = covered.iter().map(|(coverage, _)| coverage.lines());
            let (seen, all) = lines.fold((0, 0), |sum, lines| (sum.0 + lines.0, sum.1 + lines.1));
            streams.print_text(&format!(
                "They came to {seen} of {}. Wrote {}.",
                plural(all, "line"),
                path.display()
            ))?;
        }
        streams.flush()?;
        if failed > 0 { Err(Failure::Reported) } else { Ok(()) }
    }
}

impl Subject {
    fn open(recipe: Recipe, lcov: Option<&Path>, force: bool, streams: &mut Streams) -> Outcome<Self> {
        let project = open(recipe, streams)?;
        project.check_outputs(lcov.map(|path| (path, LCOV)), force)?;
        let game = lcov.map(|_| Game::new(project.setup.clone())).transpose()?;
        Ok(Self { project, coverage: game.map(|game| (Coverage::new(&game), game)) })
    }

    /// Gives its length, in words.
    fn play_plan(&mut self, path: &Path, streams: &mut Streams) -> Outcome<String> {
        let mut warnings = Vec::new();
        let source = read_source(path, self.project.recipe.encoding, &mut warnings)?;
        let plan = Plan::read(source, &mut warnings);
        streams.warn(&warnings)?;
        let coverage = self.coverage.as_mut().map(|(coverage, _)| coverage);
        Ok(plural(plan?.play(self.project.setup.clone(), coverage)?, "step"))
    }

    /// Plays the parts of the trace that were recorded from this program.
    fn play_trace(&mut self, path: &Path, saliency: Saliency, streams: &mut Streams) -> Outcome<String> {
        let Project { recipe, setup, .. } = &self.project;
        let mut settings = Settings { start: None, ..recipe.settings.clone() };
        saliency.put_in(&mut settings);
        let playtest = Playtest::against(path, &self.project, settings)?;
        streams.warn(&playtest.trace().warnings)?;
        let (trace, mut first, mut conversations, mut errors) = (playtest.trace(), None, 0, 0);
        let parts: Vec<_> = (0..trace.parts.len()).filter(|&part| playtest.is_of(setup, part)).collect();
        for &part in &parts {
            let playthrough = playtest.play(part, Some(setup))?;
            let game = || Game::new(playtest.beginning(setup));
            if let Some((coverage, _)) = &mut self.coverage {
                coverage.add(&mut game()?, &playthrough);
            }
            if let Some(difference) = playthrough.difference.as_ref().filter(|_| first.is_none()) {
                first = Some(Error::from(difference.diagnostic(&game()?, Severity::Error)));
            }
            (conversations, errors) =
                (conversations + trace.parts[part].conversations, errors + playthrough.errors.len());
        }
        let stranger = || parts.is_empty().then(|| Error::script(format!("{} is of other programs", path.display())));
        first.or_else(stranger).or(trace.damage.clone()).map_or(Ok(()), Err)?;
        let errors = (errors > 0).then(|| format!(", with the same {}", plural(errors, "error")));
        Ok(plural(conversations, "conversation") + &errors.unwrap_or_default())
    }
}

fn cases(named: &[PathBuf], recipe: &Recipe) -> Result<Vec<Case>, Error> {
    let first = recipe.paths.first().map_or(Path::new(""), PathBuf::as_path);
    if let Some(plan) = recipe.paths.iter().find(|path| is_plan(path)) {
        let paired = |path: &PathBuf| Some((path.clone(), Some(script_of(path, recipe).filter(|_| is_plan(path))?)));
        return recipe.paths.iter().chain(named).map(paired).collect::<Option<_>>().ok_or_else(|| {
            Error::usage("a plan can be named alone only if a script of the same name lies beside it")
                .help(format!("name its script, as in `scriptdbg test story.yarn --plan {}`", plan.display()))
        });
    }
    if !named.is_empty() {
        return Ok(plans_in(named, |file| is_plan(file) || is_trace_file(file))?
            .into_iter()
            .map(|plan| (plan, None))
            .collect());
    }
    if first.is_dir() {
        let folders: Vec<_> = recipe.paths.iter().filter(|path| path.is_dir()).cloned().collect();
        return Ok(plans_in(&folders, is_plan)?
            .into_iter()
            .map(|plan| (plan.clone(), script_of(&plan, recipe)))
            .collect());
    }
    let beside = [
        without_ending(first, lang::of_file(first)).with_added_extension(PLAN_ENDING),
        first.with_extension(PLAN_ENDING),
    ];
    match beside.iter().find(|plan| plan.exists() || !first.exists()) {
        Some(plan) => Ok(vec![(plan.clone(), None)]),
        None => Err(Error::usage(format!("there is no plan {}", beside[0].display()))
            .help("name one with --plan, or make one in the debugger with `save FILE.testplan`")),
    }
}

fn plans_in(paths: &[PathBuf], is_wanted: fn(&Path) -> bool) -> Result<Vec<PathBuf>, Error> {
    let below = |folder| files_under(folder).into_iter().filter(|file| is_wanted(file)).collect();
    let plans: Vec<_> =
        paths.iter().flat_map(|path| if path.is_dir() { below(path) } else { vec![path.clone()] }).collect();
    match paths.first().filter(|_| plans.is_empty()) {
        Some(folder) => Err(Error::usage(format!("{} holds no .{PLAN_ENDING} files", folder.display()))
            .help("with --plan, a folder may hold traces too")),
        None => Ok(plans),
    }
}

/// The script beside a plan that has its stem. Of a language's endings the last wins, which is its project file's.
fn script_of(plan: &Path, recipe: &Recipe) -> Option<PathBuf> {
    let stem = plan.with_extension("");
    let languages =
        lang::ALL.iter().filter(|language| recipe.language.as_ref().is_none_or(|name| name == language.name()));
    let endings = languages.flat_map(|language| language.endings().iter().rev());
    let scripts = endings.map(|ending| stem.with_added_extension(ending.trim_start_matches('.')));
    let whole_name = [stem.clone(), stem.with_added_extension("txt")];
    scripts.chain(whole_name.into_iter().filter(|path| lang::of_file(path).is_some())).find(|path| path.is_file())
}
