//! `.yarnc` files, which Yarn Spinner's own compiler writes.
//!
//! Their [`code`] is lifted back to a story, which is checked and lowered like one that was parsed. So all that the
//! debugger can do with a source it can do with these. [`layout`] then ties the result to sources, or to a listing.

mod beside;
mod code;
mod layout;
mod listing;
mod matching;
mod nodes;
mod print;
mod schema;
mod sources;
mod stack;
mod statements;
mod tables;
mod wording;

use std::path::Path;
use std::slice;

use prost::Message;

use super::check::{Checker, Signature, Signatures};
use super::lower::{self, Owners};
use super::project::Project;
use super::saves;
use crate::bytecode::Unit;
use crate::compile::{Build, ForeignFile, Problems, Request};
use crate::debuginfo::DebugInfo;
use crate::source::{Diagnostic, Error, ErrorKind, Result, Severity, is_lfs_pointer};
use beside::{Beside, ENDING};
use code::{Code, Op, Undecodable};
use layout::Search;
use nodes::Lifted;
use sources::Candidates;
use tables::Tables;
pub use tables::is_made_up;
use wording::Wording;

/// Many times the largest game. Decoded, a hostile file takes fifty times its size.
const MAX_BYTES: usize = 32 << 20;

/// Unity loads a binary file only if it ends in `.bytes`.
pub fn recognises(path: &Path) -> bool {
    let name = path.to_string_lossy().to_ascii_lowercase();
    name.strip_suffix(".bytes").unwrap_or(&name).ends_with(ENDING)
}

pub fn import(
    language: &str,
    file: &ForeignFile,
    request: &mut Request,
    missing: &mut Vec<Diagnostic>,
) -> Result<Build> {
    let (path, program, mut warnings) = (&*file.path, decode(file)?, Vec::new());
    let code = Code::of(&program, path).map_err(|error| match error {
        Undecodable::Release1 => too_old(path),
        Undecodable::Damaged(cause) => damaged(path, &cause),
    })?;
    let (project, stories, (tables, translation)) = match &file.lines {
        Some(lines) => (Project { locale: lines.locale.clone(), ..Project::default() }, None, Tables::traced(lines)),
        None => {
            let beside = Beside::of(path);
            let (project, stories) = wording::read_project(file, beside.project(), request, &mut warnings)?;
            let tables = Tables::of(file, &beside, request.encoding, &mut warnings)?;
            warnings.extend(tables.0.mismatch(&code, path));
            (project, Some(stories), tables)
        }
    };
    let mut project = Project { release: code.release, translation, keeps_all_visits: true, ..project };
    request.attachments.extend(tables.lines_file.iter().chain(&tables.tags_file).cloned());
    let mut lifted = Lifted::of(&program, &code, &tables).map_err(|cause| damaged(path, &cause))?;
    Wording { file, code: &code, tables: &tables, lines: &lifted.story.lines() }.translate(
        &mut project,
        request,
        &mut warnings,
    )?;

    let candidates = match stories {
        Some(stories) => Candidates::find(path, &tables, &stories, request),
        None => Candidates::given(&request.files),
    };
    let mut layout = Search { program: path, code: &code, tables: &tables, candidates }.lay_out(&lifted.story);
    warnings.append(&mut layout.stale);
    missing.extend(layout.lost.take());
    lifted.story.each_condition(&mut |condition| {
        condition.text = layout.conditions.get(&condition.span.start).map_or("", String::as_str);
    });
    let (owners, (mut unit, mut info)) = lower_story(&lifted, &code, &project, request)?;
    request.imported_names = Some(saves::names(&unit, owners).into());
    for global in &mut unit.globals {
        layout.enums.get(&global.name).into_iter().for_each(|name| global.type_name.clone_from(name));
    }
    unit.globals.extend_from_slice(&layout.cases);
    layout.apply(&mut info, code, unit.code.len() as u32);
    Ok(Build::single(language, (unit, info), warnings))
}

fn decode(file: &ForeignFile) -> Result<schema::Program> {
    if file.bytes.len() > MAX_BYTES {
        let limit = MAX_BYTES >> 20;
        return Err(Error::usage(format!("cannot load {}: it is over the limit of {limit} MiB", file.path.display())));
    }
    if is_lfs_pointer(&file.bytes) {
        return Err(damaged(&file.path, "it is only a pointer of Git LFS").help("fetch the file with `git lfs pull`"));
    }
    schema::Program::decode(&*file.bytes)
        .map_err(|_| damaged(&file.path, "it is cut short or damaged, or is no program that Yarn Spinner compiled"))
}

fn too_old(path: &Path) -> Error {
    damaged(path, "Yarn Spinner 1 compiled it, and only releases 2 and 3 can be read")
        .help("debug its sources, with `--lang jacquard`")
}

fn damaged(path: &Path, cause: &str) -> Error {
    Error::script(format!("cannot load {}: {cause}", path.display())).help("compile it again from its sources")
}

fn lower_story(
    lifted: &Lifted,
    code: &Code,
    project: &Project,
    request: &Request,
) -> Result<(Owners, (Unit, DebugInfo))> {
    let (files, signatures, mut problems) = (slice::from_ref(&code.disassembly), signatures(code), Problems::default());
    let mut checker = Checker::new(files, &request.game, None, &mut problems);
    checker.definitions = Some(&signatures);
    checker.story(&lifted.story);
    let symbols = checker.finish();
    // Warnings are dropped. They tell what the game's compiler would refuse, and it has accepted this program.
    problems.finish(files).map_err(|error| {
        let cause = format!("cannot load {}: its types do not agree", code.disassembly.name());
        let help = "see what the host file says of these, or compile the story again";
        let errors = error.diagnostics.into_iter().filter(|each| each.severity == Severity::Error);
        Error::new(ErrorKind::Script, [Diagnostic::error(cause).help(help)].into_iter().chain(errors).collect())
    })?;
    Ok(lower::story(&lifted.outline(), &symbols, project, files))
}

/// Signatures that accept every call in the program, since the game's compiler has checked those already.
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
