//! NPC script: a small C-like language for shopkeepers and quest givers.
//!
//! [`parse`] builds a [`tree`], which [`lower`] turns into one routine of the extension.

mod advice;
mod format;
mod lexer;
mod library;
mod lower;
mod parse;
mod snippet;
mod tree;

use std::rc::Rc;

use crate::bytecode::{Arg, Routine, RoutineKind};
use crate::compile::{Build, Completeness, Context, Highlight, Language, Problems, Purpose, Request, Snippet, Term};
use crate::source::{Problem, Result, SourceFile, Span};
use crate::vm::{Image, Semantics};
use lexer::{LEXICON, LOGIC};
use library::{SAY, WAIT};
use lower::Lowering;
use parse::Parser;
use tree::MAIN;

pub struct Npc;

impl Language for Npc {
    fn name(&self) -> &'static str {
        "npc"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".npc"]
    }

    fn tells_stories(&self) -> bool {
        true
    }

    fn semantics(&self) -> &'static dyn Semantics {
        &library::Rules
    }

    fn compile(&self, request: &Request) -> Result<Build> {
        let (mut script, mut problems) = (tree::Script::default(), Problems::default());
        for (file, index) in request.files.iter().zip(0..) {
            Parser::new(file.text(), index, &mut problems).file(&mut script);
        }
        if script.end.is_none() && !problems.has_errors() {
            let help = "a script is `main() { say(\"Hello.\"); }`";
            problems.add(Problem::error(Span::default(), "this script has no `main()`").help(help));
        }
        if request.purpose == Purpose::Check && !problems.has_errors() {
            advice::warn(&script, request, &mut problems);
        }
        let mut lowering = Lowering::new(&request.files, Routine::new(MAIN, RoutineKind::Function), None, problems);
        lowering.statements(&script.declarations);
        lowering.statements(&script.body);
        lowering.builder.at(script.end.unwrap_or_default());
        if request.purpose == Purpose::Check {
            lowering.warn_of_near_misses(&request.game);
        }
        let (compiled, problems) = lowering.finish(Arg::NONE);
        Ok(Build::single(self.name(), compiled, problems.finish(&request.files)?))
    }

    fn compile_snippet(&self, input: &Rc<SourceFile>, context: &Context) -> Result<Snippet> {
        snippet::compile(input, context)
    }

    fn blank(&self) -> &'static str {
        "main() {}\n"
    }

    fn completeness(&self, input: &str) -> Completeness {
        LEXICON.completeness(
            input,
            &["if", "else", "while", "for", "switch", "goto", "int"],
            |last| matches!(last, [name, _, _] if LEXICON.same_word(name.text, "main")),
        )
    }

    fn tested_in<'a>(&self, statement: &'a str) -> Option<&'a str> {
        LOGIC.tested_in(statement)
    }

    fn terms(&self, condition: &str) -> Term {
        LOGIC.terms(condition)
    }

    fn highlight(&self, text: &str) -> Vec<Highlight> {
        LEXICON.highlight(text, 0)
    }

    fn function_matches(&self, function: &str, wanted: &str) -> bool {
        function.eq_ignore_ascii_case(wanted)
    }

    fn vocabulary(&self, _: &Image) -> Vec<String> {
        vec![SAY.into(), WAIT.into()]
    }
}
