//! Yarn, as Yarn Spinner 3 reads it.
//!
//! [`parse`] builds a [`tree`]. [`outline`] names its nodes, [`check`] gives everything a type, and
//! [`lower`] makes a routine of each node. [`runtime`] is what that code calls.

mod advice;
mod check;
mod conditions;
mod highlight;
mod import;
mod line_ids;
mod lower;
mod misread;
mod outline;
mod parse;
mod project;
mod release;
mod runtime;
mod saves;
mod snippet;
mod table;
pub mod traced;
mod tree;
mod version_2;

use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use runtime::Saliency;

use crate::bytecode::{Global, Role};
use crate::compile::{
    Build, Completeness, Context, Description, ForeignFile, Highlight, Language, Pick, Picked, Problems, Purpose,
    Quirk, Request, Snippet, Term, Translated,
};
use crate::source::{Diagnostic, Problem, Result, SourceFile, Span};
use crate::vm::{Image, Location, Pc, Semantics, Value, Vm};
use check::Checker;
use outline::Outline;
use parse::Parser;
use project::Project;
use tree::{Slice, Story};

pub struct Yarn;

impl Language for Yarn {
    fn name(&self) -> &'static str {
        "yarn"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[project::STORY_ENDING, project::PROJECT_ENDING]
    }

    fn quirks(&self) -> &'static [Quirk] {
        &[outline::OVERLOOKED_VISITS]
    }

    fn tells_stories(&self) -> bool {
        true
    }

    fn semantics(&self) -> &'static dyn Semantics {
        &runtime::Rules
    }

    fn read(&self, paths: &[PathBuf], request: &mut Request, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        project::read(paths, request, warnings)
    }

    fn scripts_of_game(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        project::Contents::of(folder).scripts()
    }

    fn compile(&self, request: &Request) -> Result<Build> {
        Ok(build(request)?.0)
    }

    fn recognises(&self, path: &Path) -> bool {
        import::recognises(path)
    }

    fn import(&self, file: &ForeignFile, request: &mut Request, missing: &mut Vec<Diagnostic>) -> Result<Build> {
        import::import(self.name(), file, request, missing)
    }

    fn compile_snippet(&self, input: &Rc<SourceFile>, context: &Context) -> Result<Snippet> {
        snippet::compile(input, context)
    }

    fn blank(&self) -> &'static str {
        "title: Start\n---\n<<stop>>\n===\n"
    }

    fn completeness(&self, input: &str) -> Completeness {
        Completeness::of_blocks(snippet::is_unfinished(input))
    }

    fn tested_in<'a>(&self, statement: &'a str) -> Option<&'a str> {
        conditions::tested_in(statement)
    }

    fn terms(&self, condition: &str) -> Term {
        conditions::terms(condition)
    }

    fn highlight(&self, text: &str) -> Vec<Highlight> {
        highlight::highlight(text)
    }

    fn highlight_line(&self, line: &str) -> Vec<Highlight> {
        highlight::highlight_line(line)
    }

    fn pick(&self, vm: &Vm, picked: Option<Picked>) -> Option<Pick> {
        vm.next_call().filter(|(name, _)| *name == runtime::PICK).map(|_| runtime::next_pick(vm, picked))
    }

    fn translations(&self, request: &Request, unread: &mut Vec<String>) -> Vec<Translated> {
        project::translations(request, unread)
    }

    fn case_name(&self, vm: &Vm, type_name: &str, value: Value) -> Option<String> {
        let globals = (0..).zip(&vm.image().globals).take_while(|_| check::Ty::named(type_name).is_none());
        let mut cases = globals.filter(|(_, global)| global.type_name == type_name && check::case_of(global).is_some());
        let holds_it = |index| vm.peek(&Location::Global(index)).is_some_and(|raw| vm.text(raw) == vm.text(value));
        cases.find(|&(index, _)| holds_it(index)).map(|(_, case)| case.name.clone())
    }

    fn once_name(&self, global: &Global) -> Option<String> {
        runtime::once_name(global)
    }

    fn call_keyword(&self) -> &'static str {
        "call "
    }

    fn descriptions(&self, request: &Request) -> Vec<Description> {
        request.attachments.iter().flat_map(project::describe).collect()
    }

    fn saved_names(&self, request: &Request, image: &Image) -> Vec<(String, String)> {
        // Input at the prompt has flags too, which no later run has.
        match (&request.imported_names, image.units.first()) {
            (Some(names), _) => names.to_vec(),
            // The ids are in no bytecode of ours, so the program is compiled again.
            (None, Some(first)) => {
                saves::names(&first.unit, build(request).map(|(_, owners)| owners).unwrap_or_default())
            }
            (None, None) => Vec::new(),
        }
    }

    fn why_unmatched(&self, saved_name: &str) -> Option<&'static str> {
        saves::why_unmatched(saved_name)
    }

    /// A group's title stands for all its members.
    fn function_matches(&self, function: &str, wanted: &str) -> bool {
        function.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '#']))
    }

    fn topics(&self) -> &'static [(&'static str, &'static str)] {
        &[("saliency", "the latest pick from a line group or a node group, and why it won")]
    }

    fn explained_call(&self, _topic: &str) -> Option<&'static str> {
        Some(runtime::PICK)
    }

    fn report(&self, _topic: &str, vm: &Vm, picked: Option<Picked>, place: &dyn Fn(Pc) -> String) -> Vec<String> {
        runtime::explain_pick(vm, picked, place)
    }

    fn vocabulary(&self, image: &Image) -> Vec<String> {
        let cases =
            image.globals.iter().filter(|global| global.role == Role::Hidden && check::case_of(global).is_some());
        let functions = runtime::LIBRARY.iter().map(|function| function.builtin.name.into());
        functions.chain(cases.map(|case| case.name.clone())).collect()
    }
}

fn build(request: &Request) -> Result<(Build, lower::Owners)> {
    let (mut story, mut problems, mut has_nodes) = (Story::default(), Problems::default(), false);
    // `check` audits the translations at the end.
    let open = if request.purpose == Purpose::Check { Project::untranslated } else { Project::of };
    let project =
        Project { keeps_all_visits: request.has(outline::OVERLOOKED_VISITS), ..open(request, &mut problems)? };
    let is_early = request.project.as_deref().is_some_and(project::is_old_project);
    for (file, index) in request.files.iter().zip(0..) {
        if project::is_old_project(file) {
            project::declare(Slice::whole(file.text(), index), &mut story, &mut problems);
            continue;
        }
        has_nodes |= Parser { is_early, ..Parser::new(&mut story, &mut problems, project.release) }
            .file(Slice::whole(file.text(), index));
    }
    if !has_nodes && !problems.has_errors() {
        let help = "a node is `title: Start`, then `---`, its lines, and `===`";
        problems.add(Problem::error(Span::default(), "this story has no nodes").help(help));
    }
    if request.purpose == Purpose::Check && !problems.has_errors() {
        advice::warn(&story, &request.files, &request.game, &mut problems);
    }
    let mut checker = Checker::new(&request.files, &request.game, None, &mut problems);
    checker.definitions = Some(&project.functions);
    checker.release = project.release;
    checker.story(&story);
    if request.purpose == Purpose::Check {
        checker.warn_of_unknown_functions();
    }
    let symbols = checker.finish();
    let outline = Outline::of(&story.nodes, &symbols, request, &mut problems);
    let lines = story.lines();
    line_ids::check(&lines, &request.files, &mut problems);
    project.translation.iter().for_each(|translation| translation.check(&lines, &mut problems));
    if request.purpose == Purpose::Check {
        misread::warn(&story, &symbols, project.release, &request.files, &mut problems);
    }
    let mut warnings = problems.finish(&[&request.files[..], &request.attachments].concat())?;
    if request.purpose == Purpose::Check {
        warnings = project::audit(request, &project, &lines, warnings)?;
    }
    let (owners, code) = lower::story(&outline, &symbols, &project, &request.files);
    Ok((Build::single(Yarn.name(), code, warnings), owners))
}
