//! TorqueScript, the language of Tribes 2, Marble Blast, Blockland and Torque 3D.
//!
//! [`files`] finds a program's scripts, and [`parse`] builds the [`tree`] of each. [`lower`] turns
//! that into one unit a file, which runs on [`runtime`]; [`js`] turns it into JavaScript.
//! [`dso`] turns a compiled script back into source. Each of them follows an [`engine`]'s profile.

mod advice;
mod conditions;
mod dso;
mod engine;
mod files;
mod inspect;
mod js;
mod lexer;
mod loader;
mod lower;
mod mounts;
mod numbers;
mod parse;
mod tree;

mod paths;
mod program;
mod recognition;
mod runtime;
mod unset;
mod walk;
mod wildcards;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use crate::compile::{
    Build, Completeness, Context, ForeignFile, Highlight, Inspector, Language, Loader, Picked, Quirk, Request, Snippet,
    Term, TokenClass,
};
use crate::source::{Diagnostic, OutputFile, Result, SourceFile};
use crate::vm::{Image, Pc, Semantics, Vm};
use engine::{ENGINES, Engine, PARENT_CHAIN};
use lexer::{LEXICON, LOGIC, SOFT_KEYWORDS};

const NAME: &str = "torque";

/// The language under one engine, by its index.
pub struct Torque(usize);

impl Torque {
    pub const PLAIN: Self = Self(0);

    fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Torque>> = LazyLock::new(|| (0..ENGINES.len()).map(Torque).collect());
        &ALL
    }

    fn profile(&self) -> &'static Engine {
        &ENGINES[self.0]
    }
}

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
        self.profile()
    }

    fn read(&self, paths: &[PathBuf], request: &mut Request, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        files::read(self.profile(), paths, request, warnings)
    }

    fn compile(&self, request: &Request) -> Result<Build> {
        program::compile(self, self.profile(), request)
    }

    fn recognises(&self, path: &Path) -> bool {
        paths::is_compiled(path)
    }

    fn import(&self, file: &ForeignFile, request: &mut Request, missing: &mut Vec<Diagnostic>) -> Result<Build> {
        program::import(self, self.profile(), file, request, missing)
    }

    fn transpile(&self, request: &Request, output: &Path) -> Result<Vec<OutputFile>> {
        js::transpile(self.profile(), request, output)
    }

    fn compile_snippet(&self, input: &Rc<SourceFile>, context: &Context) -> Result<Snippet> {
        program::snippet(self.profile(), input, context)
    }

    fn completeness(&self, input: &str) -> Completeness {
        parse::completeness(input)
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

    fn loader(&self) -> Option<&dyn Loader> {
        Some(self)
    }

    fn inspector(&self) -> &dyn Inspector {
        &inspect::Objects
    }

    fn function_matches(&self, function: &str, wanted: &str) -> bool {
        inspect::function_matches(function, wanted)
    }

    fn how_to_stop_in_call(&self) -> Option<&'static str> {
        Some("To stop in `f(a)`, type `schedule(0, 0, f, a)`; in `%o.f(a)`, `%o.schedule(0, f, a)`. Then `continue`.")
    }

    fn left_undone(&self, vm: &Vm) -> Option<String> {
        inspect::late_events(vm)
    }

    fn topics(&self) -> &'static [(&'static str, &'static str)] {
        inspect::TOPICS
    }

    fn report(&self, topic: &str, vm: &Vm, _: Option<Picked>, place: &dyn Fn(Pc) -> String) -> Vec<String> {
        inspect::report(topic, vm, place)
    }

    fn vocabulary(&self, image: &Image) -> Vec<String> {
        inspect::vocabulary(self.profile(), image)
    }
}
