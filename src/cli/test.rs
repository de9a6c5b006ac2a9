//! `test`: a story against its plans.

use std::path::{Path, PathBuf};

use clap::Args;
use owo_colors::Style;

use super::options::{Loading, Running};
use super::{Failure, Outcome, open};
use crate::lang;
use crate::project::{Project, Recipe};
use crate::prompt::Streams;
use crate::source::{Error, files_under, plural, read_source};
use crate::story::{PLAN_ENDING, Plan, TEST_SALIENCY, is_plan};

#[derive(Args)]
#[command(mut_arg("saliency", |option| option.default_value(TEST_SALIENCY.name())))]
pub struct Test {
    /// A plan, or a folder of plans (repeatable) [default: the .testplan beside the first file, or all in a folder]
    #[arg(long, value_name = "FILE")]
    plan: Vec<PathBuf>,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    running: Running,
}

/// A plan, and its own script if it is not for the whole program.
type Case = (PathBuf, Option<PathBuf>);

impl Test {
    pub fn execute(self, streams: &mut Streams) -> Outcome {
        let recipe = self.loading.recipe_to_run(self.running);
        let cases = cases(&self.plan, &recipe)?;
        let (mut whole, mut failed) = (None, 0);
        for (plan, script) in &cases {
            let project = match (script, &whole) {
                (Some(script), _) => open(Recipe { paths: vec![script.clone()], ..recipe.clone() }, streams),
                (None, Some(project)) => Ok(Project::clone(project)),
                // If it does not compile, that is said once, and not for each plan.
                (None, None) => Ok(whole.insert(open(recipe.clone(), streams)?).clone()),
            };
            let outcome = project.and_then(|project| play(plan, project, streams));
            let (verdict, style, detail) = match outcome {
                Ok(steps) => ("ok    ", Style::new().green(), format!(" ({})", plural(steps, "step"))),
                Err(Failure::Refused(error)) if cases.len() > 1 => {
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
            let passed = cases.len() - failed;
            streams.print_text(&format!("\n{}: {passed} passed, {failed} failed", plural(cases.len(), "plan")))?;
        }
        streams.flush()?;
        if failed > 0 { Err(Failure::Reported) } else { Ok(()) }
    }
}

fn play(path: &Path, project: Project, streams: &mut Streams) -> Outcome<usize> {
    let mut warnings = Vec::new();
    let source = read_source(path, project.recipe.encoding, &mut warnings)?;
    let plan = Plan::read(source, &mut warnings);
    streams.warn(&warnings)?;
    Ok(plan?.play(project.setup)?)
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
        return Ok(plans_in(named)?.into_iter().map(|plan| (plan, None)).collect());
    }
    if first.is_dir() {
        let folders: Vec<_> = recipe.paths.iter().filter(|path| path.is_dir()).cloned().collect();
        return Ok(plans_in(&folders)?.into_iter().map(|plan| (plan.clone(), script_of(&plan, recipe))).collect());
    }
    // An ending may have two parts, as `.yarn.txt` has.
    let short = lang::of_file(first).into_iter().flat_map(|language| language.endings());
    let short = short.filter_map(|ending| first.to_str()?.strip_suffix(ending));
    let mut beside: Vec<_> = short.map(|stem| PathBuf::from(format!("{stem}.{PLAN_ENDING}"))).collect();
    beside.push(first.with_extension(PLAN_ENDING));
    match beside.iter().find(|plan| plan.exists() || !first.exists()) {
        Some(plan) => Ok(vec![(plan.clone(), None)]),
        None => Err(Error::usage(format!("there is no plan {}", beside[0].display()))
            .help("name one with --plan, or make one in the debugger with `save FILE.testplan`")),
    }
}

fn plans_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let below = |folder| files_under(folder).into_iter().filter(|file| is_plan(file)).collect();
    let plans: Vec<_> =
        paths.iter().flat_map(|path| if path.is_dir() { below(path) } else { vec![path.clone()] }).collect();
    match paths.first().filter(|_| plans.is_empty()) {
        Some(folder) => Err(Error::usage(format!("{} holds no .{PLAN_ENDING} files", folder.display()))),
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
