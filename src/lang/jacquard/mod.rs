//! Classic Yarn, compiled to Jacquard 0.1.0 bytecode that the original runtime can play.
//!
//! The passes, in order: [`parse`], [`flatten`], [`link`], [`tables`], [`encode`], [`jumps`].

mod advice;
mod commands;
mod encode;
mod expression;
mod flatten;
mod guards;
mod highlight;
mod jumps;
mod lines;
mod link;
mod numbers;
mod parse;
mod pieces;
mod recover;
mod semantics;
mod snippet;
mod tables;
mod tree;
mod yarn_one;

use std::rc::Rc;

use crate::bytecode::{BASE_LANGUAGE, Unit};
use crate::compile::{
    Build, Completeness, Context, Highlight, Language, Problems, Purpose, Quirk, Request, Snippet, Term,
};
use crate::debuginfo::DebugInfo;
use crate::source::{Problem, Result, SourceFile, Span};
use crate::vm::Semantics;

const FLAT_PRECEDENCE: Quirk =
    Quirk { name: "flat-precedence", effect: "all binary operators rank alike, so `1 + 2 * 3` is 9" };
const REVERSED_ARGUMENTS: Quirk = Quirk { name: "reversed-args", effect: "`f(1, 2)` calls `f(2, 1)`" };

pub struct Jacquard;

impl Language for Jacquard {
    fn name(&self) -> &'static str {
        BASE_LANGUAGE
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".yarn.txt"]
    }

    fn quirks(&self) -> &'static [Quirk] {
        &[FLAT_PRECEDENCE, REVERSED_ARGUMENTS]
    }

    fn tells_stories(&self) -> bool {
        true
    }

    fn semantics(&self) -> &'static dyn Semantics {
        &semantics::JavaScriptRules
    }

    fn compile(&self, request: &Request) -> Result<Build> {
        let (mut nodes, mut problems) = (Vec::new(), Problems::default());
        for (file, index) in request.files.iter().zip(0..) {
            nodes.extend(parse::nodes(file.text(), index, request.has(FLAT_PRECEDENCE), &mut problems));
        }
        if nodes.is_empty() && !problems.has_errors() {
            let help = "a node is `title: Start`, then `---`, its lines, and `===`";
            problems.add(Problem::error(Span::default(), "this story has no nodes").help(help));
        }
        let flat = flatten::flatten(&nodes, request.has(REVERSED_ARGUMENTS));
        if request.purpose == Purpose::Check && !problems.has_errors() {
            advice::warn(&flat, &request.game, &mut problems);
        }
        yarn_one::warn(&nodes, request.purpose == Purpose::Check, &mut problems);
        if request.purpose == Purpose::Check {
            link::check_calls(&flat, &request.game, &mut problems);
        }
        let (compiled, warnings) = encode::assemble(flat, &request.files, problems)?;
        Ok(Build::single(self.name(), compiled, warnings))
    }

    fn compile_snippet(&self, input: &Rc<SourceFile>, context: &Context) -> Result<Snippet> {
        snippet::compile(input, context)
    }

    fn blank(&self) -> &'static str {
        "title: Start\n---\n===\n"
    }

    fn completeness(&self, input: &str) -> Completeness {
        Completeness::of_blocks(snippet::is_unfinished(input))
    }

    fn tested_in<'a>(&self, statement: &'a str) -> Option<&'a str> {
        commands::tested_in(statement)
    }

    fn terms(&self, condition: &str) -> Term {
        expression::LOGIC.terms(condition)
    }

    fn highlight(&self, text: &str) -> Vec<Highlight> {
        highlight::highlight(text)
    }

    fn highlight_line(&self, line: &str) -> Vec<Highlight> {
        highlight::highlight_body(line)
    }

    fn recover_positions(&self, unit: &Unit, info: &mut DebugInfo) {
        recover::recover_positions(unit, info);
    }
}
