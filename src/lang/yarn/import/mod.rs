//! `.yarnc` files, which Yarn Spinner's own compiler writes.
//!
//! Their [`code`] is lifted back to a story, which is checked and lowered like one that was parsed. So all that the
//! debugger can do with a source it can do with these. [`layout`] then ties the result to sources, or to a listing.

mod code;
mod layout;
mod listing;
mod nodes;
mod print;
mod schema;
mod sources;
mod stack;
mod statements;
mod tables;

use std::path::Path;
use std::slice;

use prost::Message;

use super::Yarn;
use super::check::{Checker, Signature, Signatures};
use super::lower::{self, Owners};
use super::misread::markup_problem;
use super::project::{Project, Translation};
use super::release::Release;
use super::tree::Story;
use crate::bytecode::Unit;
use crate::compile::{Build, ForeignFile, Language, Problems, Purpose, Request};
use crate::debuginfo::DebugInfo;
use crate::source::{Access, Diagnostic, Error, ErrorKind, Result, Severity, folder_of, read_source};
use code::{Code, Op, RELEASE_1};
use layout::Search;
use nodes::Lifted;
use sources::{Candidates, project_beside};
use tables::Tables;

const ENDING: &str = ".yarnc";

/// Some 400,000 lines. Decoded, a hostile file takes fifty times its size.
const MAX_BYTES: usize = 32 << 20;

/// Unity loads a binary file only if it ends in `.bytes`.
pub fn recognises(path: &Path) -> bool {
    let name = path.to_string_lossy().to_ascii_lowercase();
    name.strip_suffix(".bytes").unwrap_or(&name).ends_with(ENDING)
}

pub fn import(file: &ForeignFile, request: &mut Request, missing: &mut Vec<Diagnostic>) -> Result<Build> {
    let (path, program, mut warnings) = (&*file.path, decode(file)?, Vec::new());
    let code = Code::of(&program, path).map_err(|cause| damaged(path, &cause))?;
    let tables = Tables::beside(path, &mut warnings)?;
    let mut lifted = Lifted::of(&program, &code, &tables).map_err(|cause| damaged(path, &cause))?;
    warnings.extend(tables.misfit(&code, path).filter(|_| tables.lines_file.is_some() || file.dialogue.is_none()));
    request.attachments.extend(tables.lines_file.iter().chain(&tables.tags_file).cloned());
    let (project, of_project) = wording(file, &tables, request, &mut warnings)?;

    let candidates = Candidates::find(path, &tables, &of_project.files, request);
    let named = || Access::under([folder_of(path)].into_iter().chain(request.root.as_deref()));
    let access = request.access.clone().unwrap_or_else(named);
    let mut layout = Search { program: path, code: &code, tables: &tables, candidates, access }.lay_out(&lifted.story);
    // A stale build is the fault to find before a commit. Having no sources is none.
    if request.purpose == Purpose::Check {
        warnings.append(&mut layout.stale);
    }
    missing.extend(layout.stale.drain(..).chain(layout.lost.take()));

    lifted.story.each_condition(&mut |condition| {
        condition.text = layout.conditions.get(&condition.span.start).map_or("", String::as_str);
    });
    let (_, (mut unit, mut info)) = lower_story(&lifted, &code, project, request)?;
    for global in &mut unit.globals {
        layout.enums.get(&global.name).into_iter().for_each(|name| global.type_name.clone_from(name));
    }
    unit.globals.extend_from_slice(&layout.cases);
    if request.purpose == Purpose::Check {
        warnings.extend(bad_markup(&lifted.story, &tables, code.release));
    }
    layout.apply(&mut info, code, unit.code.len() as u32);
    Ok(Build::single(Yarn.name(), (unit, info), warnings))
}

/// They depend on the file alone.
pub fn owners(file: &ForeignFile, request: &Request) -> Option<Owners> {
    let (program, tables) = (decode(file).ok()?, Tables::default());
    let code = Code::of(&program, &file.path).ok()?;
    let lifted = Lifted::of(&program, &code, &tables).ok()?;
    Some(lower_story(&lifted, &code, Project::default(), request).ok()?.0)
}

fn decode(file: &ForeignFile) -> Result<schema::Program> {
    if file.bytes.len() > MAX_BYTES {
        let limit = MAX_BYTES >> 20;
        return Err(Error::usage(format!("cannot load {}: it is over the limit of {limit} MiB", file.path.display())));
    }
    if file.bytes.starts_with(b"version https://git-lfs") {
        return Err(damaged(&file.path, "it is only a pointer of Git LFS").help("fetch the file with `git lfs pull`"));
    }
    schema::Program::decode(&*file.bytes)
        .map_err(|_| damaged(&file.path, "it is cut short or damaged, or is no program that Yarn Spinner compiled"))
}

fn damaged(path: &Path, cause: &str) -> Error {
    if cause.ends_with(RELEASE_1) {
        let error = Error::script(format!("cannot load {}: {RELEASE_1}", path.display()));
        return error.help("debug its sources, with `--lang jacquard`");
    }
    Error::script(format!("cannot load {}: {cause}", path.display())).help("compile it again from its sources")
}

/// The language and the words to show, and the request of the project beside the program, which is empty if there is none.
fn wording(
    file: &ForeignFile,
    tables: &Tables,
    request: &mut Request,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Project, Request)> {
    if request.wants_all_locales() {
        let error = Error::usage(format!("{} is bytecode, which has no translations of its own", file.path.display()));
        return Err(error.help("check them with the `.yarnproject`"));
    }
    let needs_project = request.locale.is_some() && file.dialogue.is_none();
    let asked = Request {
        locale: request.locale.clone().filter(|_| needs_project),
        attachments: Vec::new(),
        ..request.clone()
    };
    let read = project_beside(&file.path, &asked).and_then(|beside| {
        let mut problems = Problems::default();
        let project = Project::of(&beside, &mut problems)?;
        problems.finish(&[&beside.files[..], &beside.attachments].concat()).map(|_| (project, beside))
    });
    let (mut project, beside) = if needs_project { read? } else { read.unwrap_or_default() };
    request.attachments.extend(beside.attachments.iter().chain(&beside.project).cloned());
    project.locale = request.locale.clone().or(project.locale);
    let named = file.dialogue.as_ref().map(|path| read_source(path, None, warnings)).transpose()?;
    request.attachments.extend(named.clone());
    // The table's own text is taken in the same way, since it may put a line's values in any order.
    if let Some(table) = named.as_ref().or(tables.lines_file.as_ref()).filter(|_| project.translation.is_none()) {
        let mut problems = Problems::default();
        project.translation = Some(Translation::read(table, 0, &mut problems));
        problems.finish(slice::from_ref(table))?;
    }
    Ok((project, beside))
}

fn lower_story(
    lifted: &Lifted,
    code: &Code,
    project: Project,
    request: &Request,
) -> Result<(Owners, (Unit, DebugInfo))> {
    let (files, signatures, mut problems) = (slice::from_ref(&code.disassembly), signatures(code), Problems::default());
    let mut checker = Checker::new(files, &request.game, None, &mut problems);
    checker.definitions = Some(&signatures);
    checker.story(&lifted.story);
    let symbols = checker.finish();
    // The warnings are of what the game's compiler would refuse, and it has not.
    problems.finish(files).map_err(|error| {
        let cause = format!("cannot load {}: its types do not agree", code.disassembly.name());
        let help = "see what the host file says of these, or compile the story again";
        let errors = error.diagnostics.into_iter().filter(|each| each.severity == Severity::Error);
        Error::new(ErrorKind::Script, [Diagnostic::error(cause).help(help)].into_iter().chain(errors).collect())
    })?;
    Ok(lower::story(&lifted.outline(), &symbols, &Project { release: code.release, ..project }, files))
}

/// The game's compiler knew the game's functions, so each takes what it is given.
fn signatures(code: &Code) -> Signatures {
    let mut signatures = Signatures::default();
    for pair in code.nodes.iter().flat_map(|node| node.ops.windows(2)) {
        if let &[Op::PushNumber(count), Op::Call(name)] = pair {
            let count = count as usize;
            let any = Signature { parameters: Vec::new(), count: count..=count, result: None };
            let known = &mut signatures.entry(name.into()).or_insert(any).count;
            *known = count.min(*known.start())..=count.max(*known.end());
        }
    }
    signatures
}

fn bad_markup(story: &Story, tables: &Tables, release: Release) -> Vec<Diagnostic> {
    let Some(file) = &tables.lines_file else { return Vec::new() };
    let mut problems = Problems::default();
    for line in story.lines() {
        let row = line.compiled_id.and_then(|id| tables.row(id));
        problems.extend(row.and_then(|row| markup_problem(line, release, row.span)));
    }
    problems.finish(slice::from_ref(file)).unwrap_or_default()
}
