//! Compiling a program, the code that it asks for as it runs, and input at the prompt.

use std::rc::Rc;

use super::ast::{Expression, Form, Item, Link, Statement, StatementKind};
use super::files::{self, Miss, Root, Script};
use super::lower::{Lowering, Role};
use super::runtime::intrinsic::EVAL;
use super::{NAME, PARENT_CHAIN, advice, parser, walk};
use crate::bytecode::{Program, Unit};
use crate::compile::{Build, Context, Loaded, Loading, Purpose, Request, Snippet, SnippetKind};
use crate::debuginfo::DebugInfo;
use crate::source::{Diagnostic, Error, Result, SourceFile, shorten};
use crate::vm::LoadRequest;

pub fn compile(request: &Request) -> Result<Build> {
    let (mut scripts, mut warnings) = (files::first_scripts(request)?, Vec::new());
    let first_files = scripts.len();
    match request.purpose {
        Purpose::Run => {}
        Purpose::Build | Purpose::Survey => files::add_reached(&mut scripts, request, &mut warnings),
        Purpose::Check => warnings.extend(advice::warnings(&scripts, &request.game)),
    }
    let starts = |index| (index == 0).then_some(first_files);
    let compiled = scripts.into_iter().enumerate();
    let (units, debug) = compiled.map(|(index, script)| lower(script, starts(index), request, &mut warnings)).unzip();
    Ok(Build { program: Program { language: NAME.into(), units }, debug, warnings })
}

pub fn load(request: &LoadRequest, loading: &Loading, warnings: &mut Vec<Diagnostic>) -> Result<Loaded> {
    let (path, from, probe) = match request {
        LoadRequest::File { path, from, probe } => (path, from, *probe),
        LoadRequest::Text(text) => {
            let file = Rc::new(SourceFile::new(EVAL, text));
            let mut lowering = Lowering::new(&file, loading.request.has(PARENT_CHAIN));
            lowering.items(&parser::file(&file, 0)?, Role::Eval);
            return Ok(Loaded::New(Box::new(lowering.finish("", warnings))));
        }
    };
    let root = Root(loading.root.into());
    let name = match find(path, from, &root, loading) {
        Ok(_) if probe => return Ok(Loaded::Exists),
        Ok(name) => name,
        // That `isFile` finds nothing is no cause for a warning.
        Err(_) if probe => return Err(Error::script("")),
        Err(miss) => return Err(Error::script(format!("cannot exec `{}`: {miss}", shorten(path, 200)))),
    };
    if let Some(known) = loading.units.iter().position(|known| *known == name) {
        return Ok(Loaded::Known(known));
    }
    let mut noted = Vec::new();
    let script = root.script(name, 0, loading.request, &mut noted);
    script.items.as_ref().map_err(Error::script)?;
    warnings.extend(noted);
    Ok(Loaded::New(Box::new(lower(script, None, loading.request, warnings))))
}

pub fn snippet(input: &Rc<SourceFile>, context: &Context) -> Result<Snippet> {
    let (items, mut lowering) = (parser::input(input)?, Lowering::new(input, false));
    let kind = match &items[..] {
        [Item::Statement(Statement { kind: StatementKind::Expression(expression), .. })] => {
            lowering.answer(expression, context);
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

/// `starts` is set for the first unit, to the number of files that the user named.
fn lower(
    script: Script,
    starts: Option<usize>,
    request: &Request,
    warnings: &mut Vec<Diagnostic>,
) -> (Unit, DebugInfo) {
    let mut lowering = Lowering::new(&script.file, request.has(PARENT_CHAIN));
    starts.into_iter().for_each(|files| lowering.start(files));
    match &script.items {
        Ok(items) => lowering.items(items, Role::File),
        Err(warning) => lowering.refusal(warning),
    }
    lowering.finish(&script.name, warnings)
}

/// A script's name. Bytecode has its own files, whatever is on disk by now.
fn find(path: &str, from: &str, root: &Root, loading: &Loading) -> Result<String, Miss> {
    let built_in = |name: &String| {
        let exact = loading.units.iter().find(|known| *known == name);
        exact.or_else(|| loading.units.iter().find(|known| known.eq_ignore_ascii_case(name)))
    };
    let allowed = |name: String| match &loading.request.access {
        Some(access) if !access.allows(&root.0.join(&name)) => Err(Miss::Foreign),
        _ => Ok(name),
    };
    match files::candidates(path, from)?.iter().find_map(built_in) {
        Some(known) if loading.request.files.is_empty() => Ok(known.to_string()),
        known => {
            root.resolve(path, from).and_then(allowed).or_else(|miss| known.map(|known| known.to_string()).ok_or(miss))
        }
    }
}

fn kind(expression: &Expression) -> SnippetKind {
    let mut has_effect = false;
    walk::expression(expression, &mut |part| {
        has_effect |= match &part.form {
            Form::Assign(_) | Form::Call(..) | Form::Object(_) => true,
            Form::Access(_, links) => links.iter().any(|link| matches!(link, Link::Method(..))),
            _ => false,
        }
    });
    match &expression.form {
        Form::Assign(_) => SnippetKind::Assignment,
        Form::Variable(_) => SnippetKind::Place,
        Form::Access(_, links) if matches!(links.last(), Some(Link::Field(_))) => SnippetKind::Place,
        _ if has_effect => SnippetKind::Effect,
        _ => SnippetKind::Value,
    }
}
