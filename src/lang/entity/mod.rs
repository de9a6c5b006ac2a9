//! Entity script: a typed language of entities that send each other messages, after the design
//! notes of GCSx.
//!
//! [`parse`] makes a [`tree`], [`flow`] checks it for missing values, and [`lower`] checks its types
//! as it emits the code.

mod advice;
mod constant;
mod flow;
mod lexer;
mod library;
mod lower;
mod parse;
mod tree;

use std::rc::Rc;

use crate::compile::{Build, Completeness, Context, Highlight, Language, Problems, Request, Snippet, Term};
use crate::source::{Result, SourceFile};
use crate::vm::{Image, Semantics};

pub struct Entity;

impl Language for Entity {
    fn name(&self) -> &'static str {
        "entity"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".gcs"]
    }

    fn semantics(&self) -> &'static dyn Semantics {
        &library::Rules
    }

    fn compile(&self, request: &Request) -> Result<Build> {
        let (mut program, mut problems) = (tree::Program::default(), Problems::default());
        for (file, index) in request.files.iter().zip(0..) {
            parse::file(file.text(), index, &mut program, &mut problems);
        }
        // Half a program would only add errors that follow from the first.
        problems.finish(&request.files)?;
        let (compiled, warnings) = lower::program(&program, request)?;
        Ok(Build::single(self.name(), compiled, warnings))
    }

    fn compile_snippet(&self, input: &Rc<SourceFile>, context: &Context) -> Result<Snippet> {
        let mut problems = Problems::default();
        let program = parse::input(input.text(), context.wants_value, &mut problems);
        problems.finish(std::slice::from_ref(input))?;
        lower::snippet(&program, input, context)
    }

    fn blank(&self) -> &'static str {
        "main {}\n"
    }

    fn completeness(&self, input: &str) -> Completeness {
        lexer::completeness(input)
    }

    fn tested_in<'a>(&self, statement: &'a str) -> Option<&'a str> {
        lexer::LOGIC.tested_in(statement)
    }

    fn terms(&self, condition: &str) -> Term {
        lexer::LOGIC.terms(condition)
    }

    fn highlight(&self, text: &str) -> Vec<Highlight> {
        lexer::LEXICON.highlight(text, 0)
    }

    /// A method is also found without its script, but `main` alone is the program's.
    fn function_matches(&self, function: &str, wanted: &str) -> bool {
        function == wanted
            || (wanted != tree::MAIN && function.split_once('.').is_some_and(|(_, method)| method == wanted))
    }

    fn vocabulary(&self, image: &Image) -> Vec<String> {
        let scripts = image.scripts.iter().flat_map(|script| {
            let properties = script.properties.iter().map(|property| &property.name);
            properties.chain(script.methods.iter().map(|method| &method.name)).chain([&script.name])
        });
        let words = library::names().chain(lexer::LEXICON.keywords.iter().copied());
        words.map(String::from).chain(scripts.cloned()).collect()
    }
}
