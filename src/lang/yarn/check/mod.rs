//! Gives every variable, function and `.Case` one type for the whole program.
//!
//! Each use adds a constraint to a [`types::Solver`]. The few rules that allow more than one type are applied after all
//! uses have been seen.

mod calls;
mod enums;
mod expressions;
mod smart;
mod types;
mod variables;

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub use calls::{Callee, Signature, Signatures};
pub use enums::case_of;
pub use types::Ty;
pub use variables::{Origin, Variable, smart_type_holder};

use super::release::Release;
use super::tree::{Condition, Destination, Expression, Form, Line, Part, Slice, Statement, StatementKind, Story};
use crate::bytecode::{Constant, Type};
use crate::compile::{Context, GameInfo, Problems};
use crate::source::{Problem, SourceFile, Span};
use enums::{Enum, Enums};
use types::{Solver, Term};

/// What lowering needs to know.
#[derive(Default)]
pub struct Symbols<'a> {
    pub variables: IndexMap<&'a str, Variable<'a>, FxBuildHasher>,
    pub enums: Enums<'a>,
    pub functions: FxHashMap<&'a str, Callee>,
    /// The raw value of each case that is named, by its file and offset.
    cases: FxHashMap<(u32, u32), Constant>,
    /// The nodes whose visits are asked for by name.
    pub visited: Vec<Slice<'a>>,
    /// Likewise, where Yarn Spinner's compiler does not look: in a `when:` header, or in the arguments of a call.
    pub overlooked: Vec<Slice<'a>>,
    /// The nodes that are named in any other way.
    pub mentioned: Vec<Slice<'a>>,
}

impl<'a> Symbols<'a> {
    pub fn all_visited(&self) -> impl Iterator<Item = &Slice<'a>> {
        self.visited.iter().chain(&self.overlooked)
    }

    /// The VM's type for a value. One whose type stayed unknown is held as a variant.
    pub fn vm_type(&self, ty: Option<Ty>) -> Type {
        ty.map_or(Type::VAR, |ty| self.raw(ty).vm_type())
    }

    fn raw(&self, ty: Ty) -> Ty {
        if let Ty::Enum(index) = ty { self.enums[index].raw } else { ty }
    }

    pub fn type_name(&self, ty: Ty) -> &str {
        match ty {
            Ty::Number => "number",
            Ty::Text => "string",
            Ty::Bool => "bool",
            Ty::Enum(index) => self.enums.get_index(index).map_or("", |(name, _)| name),
        }
    }

    /// The value of a literal or a case.
    pub fn constant(&self, expression: &Expression) -> Option<Constant> {
        match expression.form {
            Form::Number(number) => Some(Constant::Single(number)),
            Form::Bool(truth) => Some(Constant::Bool(truth)),
            Form::Text(text) => Some(Constant::Str(text.into())),
            Form::Case(..) => self.cases.get(&(expression.span.file, expression.span.start)).cloned(),
            _ => None,
        }
    }
}

pub struct Checker<'a, 'p> {
    files: &'a [Rc<SourceFile>],
    game: &'a GameInfo,
    /// The running program, for input at the prompt.
    context: Option<&'a Context<'a>>,
    pub definitions: Option<&'a Signatures>,
    pub release: Release,
    problems: &'p mut Problems,
    symbols: Symbols<'a>,
    solver: Solver,
    /// The game's functions that nothing describes.
    inferred: IndexMap<&'a str, calls::Inferred, FxBuildHasher>,
    usages: IndexMap<&'a str, Vec<calls::Usage>, FxBuildHasher>,
    /// The unknown functions to warn of, if no use tells the type of their result.
    unknown: Vec<(&'a str, calls::Inferred)>,
    /// The arguments whose parameter has a known type from other calls.
    passed: FxHashSet<Term>,
    /// Each `.Case`.
    bare_cases: Vec<(Term, &'a str, Span)>,
    /// The arguments and results of functions with known types. An enum may stand for its raw type there.
    typed_operands: Vec<calls::TypedOperand>,
    /// The operands of each `+`.
    sums: Vec<(Term, Span)>,
}

impl<'a, 'p> Checker<'a, 'p> {
    pub fn new(
        files: &'a [Rc<SourceFile>],
        game: &'a GameInfo,
        context: Option<&'a Context<'a>>,
        problems: &'p mut Problems,
    ) -> Self {
        let enums = context.map(|context| enums::enums_of(context.image)).unwrap_or_default();
        Self {
            files,
            game,
            context,
            definitions: None,
            release: Release::default(),
            problems,
            symbols: Symbols { enums, ..Symbols::default() },
            solver: Solver::default(),
            inferred: IndexMap::default(),
            usages: IndexMap::default(),
            unknown: Vec::new(),
            passed: FxHashSet::default(),
            bare_cases: Vec::new(),
            typed_operands: Vec::new(),
            sums: Vec::new(),
        }
    }

    pub fn story(&mut self, story: &'a Story<'a>) {
        for definition in &story.enums {
            let (name, defined) = (definition.name, Enum::define(definition, self.problems));
            let old = self.symbols.enums.insert(name.text, defined);
            if Ty::named(name.text).is_some() || old.is_some_and(|old| old.is_new) {
                self.problems.error(name.span, format!("there is a type `{}` already", name.text));
            }
        }
        self.declare(&story.declarations);
        for node in &story.nodes {
            let before = self.symbols.visited.len();
            node.when.iter().for_each(|condition| self.condition(condition));
            self.symbols.overlooked.extend(self.symbols.visited.drain(before..));
            self.statements(&node.body);
        }
    }

    pub fn statements(&mut self, statements: &'a [Statement<'a>]) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Line(line) => self.line(line),
                StatementKind::Command(parts) => self.parts(parts),
                StatementKind::Set { variable, operator, value } => self.assignment(*variable, *operator, value),
                StatementKind::Call(call) => {
                    if let Form::Call(name, arguments) = &call.form {
                        self.call(name, arguments, call.span, false);
                    }
                }
                StatementKind::Jump(destination) | StatementKind::Detour(destination) => match destination {
                    Destination::Named(name) => self.symbols.mentioned.push(*name),
                    &Destination::Computed(Expression { form: Form::Text(text), span }) => {
                        self.symbols.mentioned.push(Slice { text, span });
                    }
                    Destination::Computed(name) => self.expect(name, Ty::Text),
                },
                StatementKind::Return | StatementKind::Stop => {}
                StatementKind::If { branches, otherwise } => {
                    for (condition, body) in branches {
                        self.condition(condition);
                        self.statements(body);
                    }
                    self.statements(otherwise);
                }
                StatementKind::Menu(items) | StatementKind::LineGroup(items) => {
                    for item in items {
                        self.line(&item.line);
                        self.statements(&item.body);
                    }
                }
            }
        }
    }

    pub fn finish(mut self) -> Symbols<'a> {
        self.resolve_cases();
        self.check_typed_operands();
        self.take_types_from_host();
        for (term, span) in std::mem::take(&mut self.sums) {
            if let Some(ty @ (Ty::Bool | Ty::Enum(_))) = self.solver.known(term) {
                let message = format!("`+` takes numbers or strings, not {}", self.describe(ty));
                self.problems.add(Problem::error(span, message));
            }
        }
        self.compare_usages();
        self.resolve_variables();
        self.warn_of_open_results();
        for (name, function) in &self.inferred {
            self.symbols.functions.insert(name, Callee::Game(self.solver.known(function.result)));
        }
        self.symbols
    }

    fn line(&mut self, line: &'a Line<'a>) {
        self.parts(&line.parts);
        line.condition.iter().for_each(|condition| self.condition(condition));
    }

    fn parts(&mut self, parts: &'a [Part<'a>]) {
        for value in parts.iter().filter_map(Part::value) {
            self.expression(value);
        }
    }

    fn condition(&mut self, condition: &'a Condition<'a>) {
        condition.test.iter().for_each(|test| self.expect(test, Ty::Bool));
    }

    /// "a number", "a case of `Food`".
    fn describe(&self, ty: Ty) -> String {
        let name = self.symbols.type_name(ty);
        if let Ty::Enum(_) = ty { format!("a case of `{name}`") } else { format!("a {name}") }
    }

    fn source(&self, span: Span) -> &'a str {
        &self.files[span.file as usize].text()[span.range()]
    }
}
