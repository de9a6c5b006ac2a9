//! Compiling a program, and input at the prompt.

use std::rc::Rc;

use super::engine::{Engine, PARENT_CHAIN};
use super::files::{self, Script, Scripts};
use super::lower::{Lowering, Role, Start};
use super::mounts::mount;
use super::tree::{Expression, Form, Item, Link, Statement, StatementKind};
use super::{advice, dso, parse, walk};
use crate::bytecode::{Program, Unit};
use crate::compile::{Build, Context, ForeignFile, Language, Purpose, Request, Snippet, SnippetKind};
use crate::debuginfo::DebugInfo;
use crate::source::{Diagnostic, Result, SourceFile, folder_of};

pub fn compile(language: &dyn Language, engine: &'static Engine, request: &Request) -> Result<Build> {
    let mut warnings = Vec::new();
    let all = Scripts { engine, request, tree: &mount(engine, request, files::root(request), "") };
    let mut scripts = all.first()?;
    let start = start(all, &scripts);
    match request.purpose {
        Purpose::Run => {}
        Purpose::Build | Purpose::Survey => all.add_reached(&mut scripts, &mut warnings),
        Purpose::Check => warnings.extend(advice::warnings(engine, &scripts, &request.game)),
    }
    Ok(build(language, all, scripts, start, warnings))
}

/// A `.dso` file. It is shown as its source if that lies beside it and says the same, and else as it is rebuilt.
pub fn import(
    language: &dyn Language,
    engine: &'static Engine,
    file: &ForeignFile,
    request: &mut Request,
    missing: &mut Vec<Diagnostic>,
) -> Result<Build> {
    let root = request.root.get_or_insert_with(|| folder_of(&file.path).into()).clone();
    let all = Scripts { engine, request, tree: &mount(engine, request, &root, "") };
    let mut rebuilt = dso::rebuild(&file.path, &file.bytes, request.encoding)?;
    missing.extend(rebuilt.adopt_source(&file.path, request).err());
    let items = Ok(parse::file(&rebuilt.listing, 0, engine)?);
    let scripts =
        vec![Script { name: all.name_of(&file.path), file: rebuilt.listing, items, original: rebuilt.original }];
    let start = start(all, &scripts);
    Ok(build(language, all, scripts, start, Vec::new()))
}

fn build(
    language: &dyn Language,
    all: Scripts,
    scripts: Vec<Script>,
    start: Start,
    mut warnings: Vec<Diagnostic>,
) -> Build {
    let mut start = Some(start);
    let (units, debug) = scripts.into_iter().map(|script| lower(script, start.take(), all, &mut warnings)).unzip();
    Build { program: Program { language: language.full_name(), units }, debug, warnings }
}

/// There is no window, so a game that can run as a server is told to, unless the user says otherwise.
pub fn start(Scripts { engine, request, .. }: Scripts, first: &[Script]) -> Start {
    let serves = || engine.server_args.split_whitespace().next().is_some_and(|option| mentions(first, option));
    let arguments = request.game_args.as_deref().unwrap_or_else(|| if serves() { &engine.server_args } else { "" });
    Start {
        files: first.len(),
        arguments: arguments.split_whitespace().collect::<Vec<_>>().join(" "),
        // In the other encodings that engines have, a character is a byte.
        counts_bytes: engine.counts_bytes && request.encoding.is_none_or(|encoding| encoding == encoding_rs::UTF_8),
    }
}

fn mentions(scripts: &[Script], word: &str) -> bool {
    let mut found = false;
    for items in scripts.iter().flat_map(|script| &script.items) {
        walk::items(items, &mut |part| {
            found |= matches!(&part.form, Form::Text(text) if text.eq_ignore_ascii_case(word))
        });
    }
    found
}

pub fn snippet(engine: &'static Engine, input: &Rc<SourceFile>, context: &Context) -> Result<Snippet> {
    let (items, mut lowering) = (parse::input(input, engine)?, Lowering::new(input, engine, false));
    let kind = match &items[..] {
        [Item::Statement(Statement { kind: StatementKind::Expression(expression), .. })] => {
            lowering.prompt_expression(expression, context);
            kind(expression)
        }
        _ if context.wants_value => {
            return Err(Diagnostic::error("expected one expression, with a value")
                .at(input, 0..input.text().len())
                .into());
        }
        _ => {
            lowering.items(&items, Role::Prompt(context));
            SnippetKind::Statement
        }
    };
    let (unit, debug) = lowering.finish("", &mut Vec::new());
    Ok(Snippet { unit, debug, kind })
}

/// `start` is for the first unit.
pub fn lower(script: Script, start: Option<Start>, all: Scripts, warnings: &mut Vec<Diagnostic>) -> (Unit, DebugInfo) {
    let mut lowering = Lowering::new(&script.file, all.engine, all.request.has(PARENT_CHAIN));
    start.iter().for_each(|start| lowering.start(start));
    match &script.items {
        Ok(items) => lowering.items(items, Role::File),
        Err(warning) => lowering.failed_file(warning),
    }
    let (unit, mut info) = lowering.finish(&script.name, warnings);
    info.original = dso::tie_to_code(script.original, &script.file, &info, unit.code.len() as u32);
    (unit, info)
}

fn kind(expression: &Expression) -> SnippetKind {
    match &expression.form {
        Form::Assign(_) => SnippetKind::Assignment,
        Form::Access(first, _) if first.span == expression.span => SnippetKind::Assignment,
        Form::Variable(_) => SnippetKind::Place,
        Form::Access(_, links) if matches!(links.last(), Some(Link::Field(_))) => SnippetKind::Place,
        _ if expression.has_effect() => SnippetKind::Effect,
        _ => SnippetKind::Value,
    }
}
