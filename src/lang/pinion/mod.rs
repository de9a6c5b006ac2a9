//! Pinion, a statically typed scripting language for Unity games.
//!
//! A script is compiled a line at a time: [`lexer`], [`parse`] into a [`tree`], [`check`] into a
//! [`typed`] one, [`emit`]. [`flow`] ties the lines together, and [`script`] the sections of a file.

mod advice;
mod check;
mod emit;
mod flow;
mod functions;
mod lexer;
mod library;
mod meta;
mod overloads;
mod parse;
mod script;
mod semantics;
mod snippet;
mod tree;
mod typed;
mod variables;

use std::rc::Rc;

use crate::compile::{
    Build, Completeness, Context, Highlight, Language, Problems, Purpose, Quirk, Request, Snippet, Term,
};
use crate::source::{Error, Result, SourceFile};
use crate::vm::{Image, Semantics};

pub struct Pinion;

impl Language for Pinion {
    fn name(&self) -> &'static str {
        "pinion"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".pinion"]
    }

    fn quirks(&self) -> &'static [Quirk] {
        &[script::ARRAY_ASSIGN, script::LAST_INT]
    }

    fn semantics(&self) -> &'static dyn Semantics {
        &semantics::UnityRules
    }

    fn compile(&self, request: &Request) -> Result<Build> {
        let count = request.files.len() as u32;
        if count > 1 && request.purpose != Purpose::Check {
            let error = Error::usage(format!("a Pinion script is one file, and {count} were given"));
            return Err(error.help("name one of them; only `check` takes several"));
        }
        let mut problems = Problems::default();
        let compiled = (0..count).map(|file| script::compile(request, file, &mut problems)).reduce(|first, _| first);
        let warnings = problems.finish(&request.files)?;
        Ok(Build::single(self.name(), compiled.ok_or_else(|| Error::usage("no script was given"))?, warnings))
    }

    fn compile_snippet(&self, input: &Rc<SourceFile>, context: &Context) -> Result<Snippet> {
        snippet::compile(input, context)
    }

    fn completeness(&self, input: &str) -> Completeness {
        Completeness::of_blocks(snippet::is_unfinished(input))
    }

    fn tested_in<'a>(&self, statement: &'a str) -> Option<&'a str> {
        match statement.starts_with('?') {
            true => Some(statement.split_once(',')?.1),
            false => lexer::LOGIC.tested_in(statement),
        }
    }

    fn terms(&self, condition: &str) -> Term {
        lexer::LOGIC.terms(condition)
    }

    fn highlight(&self, text: &str) -> Vec<Highlight> {
        lexer::lines(text, 0).flat_map(|line| line.highlight()).collect()
    }

    fn vocabulary(&self, _image: &Image) -> Vec<String> {
        functions::names().chain(lexer::LEXICON.keywords.iter().copied()).map(String::from).collect()
    }
}
