//! TorqueScript, the language of Tribes 2, Marble Blast, Blockland and Torque 3D.
//!
//! [`files`] finds a program's scripts, and [`parser`] builds the [`ast`] of each. [`lower`] turns
//! that into one unit a file, which runs on [`runtime`]; [`js`] turns it into JavaScript.

mod advice;
mod ast;
mod conditions;
mod files;
mod inspect;
mod js;
mod lexer;
mod lower;
mod numbers;
mod parser;
mod parser_expression;
mod program;
mod runtime;
mod unset;
mod walk;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::compile::{
    Build, Completeness, Context, Expansion, Highlight, Language, Loaded, Loading, Part, Picked, Quirk, Request,
    Snippet, Term, TokenClass,
};
use crate::source::{Diagnostic, OutputFile, Result, SourceFile};
use crate::vm::{Image, LoadRequest, Location, Pc, Semantics, Value, Vm};
use lexer::{LEXICON, LOGIC, SOFT_KEYWORDS};

const NAME: &str = "torque";

const PARENT_CHAIN: Quirk =
    Quirk { name: "parent-chain", effect: "`Parent::` goes on along the method chain when no package lies beneath" };

pub struct Torque;

impl Language for Torque {
    fn name(&self) -> &'static str {
        NAME
    }

    fn endings(&self) -> &'static [&'static str] {
        files::ENDINGS
    }

    fn quirks(&self) -> &'static [Quirk] {
        &[PARENT_CHAIN]
    }

    fn semantics(&self) -> &'static dyn Semantics {
        &runtime::Rules
    }

    fn read(&self, paths: &[PathBuf], request: &mut Request, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        files::read(paths, request, warnings)
    }

    fn compile(&self, request: &Request) -> Result<Build> {
        program::compile(request)
    }

    fn transpile(&self, request: &Request, output: &Path) -> Result<Vec<OutputFile>> {
        js::transpile(request, output)
    }

    fn compile_snippet(&self, input: &Rc<SourceFile>, context: &Context) -> Result<Snippet> {
        program::snippet(input, context)
    }

    fn completeness(&self, input: &str) -> Completeness {
        parser::completeness(input)
    }

    fn tested_in<'a>(&self, statement: &'a str) -> Option<&'a str> {
        LOGIC.tested_in(statement)
    }

    fn terms(&self, condition: &str) -> Term {
        LOGIC.terms(condition)
    }

    fn highlight(&self, text: &str) -> Vec<Highlight> {
        let mut highlights = LEXICON.highlight(text, 0);
        let soft = LEXICON.scan(text, Default::default()).filter(|token| SOFT_KEYWORDS.contains(&token.text));
        highlights.retain(|highlight| !SOFT_KEYWORDS.contains(&&text[highlight.range.clone()]));
        highlights.extend(soft.map(|token| Highlight { range: token.span.range(), class: TokenClass::Keyword }));
        highlights.sort_by_key(|highlight| highlight.range.start);
        highlights
    }

    fn loads_code(&self) -> bool {
        true
    }

    fn global_name(&self, name: &str) -> String {
        format!("${}", name.trim_start_matches('$'))
    }

    fn load(&self, request: &LoadRequest, loading: &Loading, warnings: &mut Vec<Diagnostic>) -> Result<Loaded> {
        program::load(request, loading, warnings)
    }

    fn sequel(&self, vm: &Vm) -> Option<Pc> {
        runtime::events::sequel(vm)
    }

    fn variable_expression(&self, name: &str, array: Option<&str>) -> String {
        inspect::variable_expression(name, array)
    }

    fn member_expression(&self, owner: &str, member: &str) -> String {
        inspect::member_expression(owner, member)
    }

    fn expand(&self, vm: &Vm, value: Value) -> Option<Expansion> {
        inspect::expand(vm, value)
    }

    fn owner_expression(&self, vm: &Vm, fields: Value) -> Option<String> {
        inspect::owner_expression(vm, fields)
    }

    fn methods(&self, vm: &Vm, object: Value) -> Vec<String> {
        inspect::methods(vm, object)
    }

    fn roots(&self, vm: &Vm) -> Vec<Part> {
        inspect::roots(vm)
    }

    fn lists_unset(&self) -> bool {
        false
    }

    fn late_locals(&self, vm: &Vm, frame: usize) -> Vec<(String, Location)> {
        runtime::variables::late_locals(vm, frame)
    }

    fn function_matches(&self, function: &str, wanted: &str) -> bool {
        inspect::function_matches(function, wanted)
    }

    fn topics(&self) -> &'static [(&'static str, &'static str)] {
        inspect::TOPICS
    }

    fn report(&self, topic: &str, vm: &Vm, _: Option<Picked>, place: &dyn Fn(Pc) -> String) -> Vec<String> {
        inspect::report(topic, vm, place)
    }

    fn vocabulary(&self, image: &Image) -> Vec<String> {
        inspect::vocabulary(image)
    }
}
