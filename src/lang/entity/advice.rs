//! What `check` warns of: variables that are declared with no value, read, and never set.
//!
//! Which script a property belongs to may only be known at run time, so globals and properties are matched by name
//! alone.

use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{Declaration, Expression, Form, Function, Program, Statement, StatementKind};
use crate::bytecode::Shape;
use crate::compile::{GameInfo, Problems, SET_OR_START, Suspects, Uses};
use crate::lang::syntax::Token;

pub fn warn(program: &Program, game: &GameInfo, problems: &mut Problems) {
    let shared = || program.globals.iter().chain(program.scripts.iter().flat_map(|script| &script.properties));
    let mut finder = Finder { declared: shared().map(|each| each.name.text).collect(), ..Finder::default() };
    finder.shared.write_from_host(game, "");
    for declaration in shared() {
        declaration.value.iter().for_each(|value| finder.expression(value));
        if has_value(declaration) {
            finder.shared.write(declaration.name.text);
        }
    }
    for function in program.functions.iter().chain(program.scripts.iter().flat_map(|script| &script.methods)) {
        finder.function(function).warn(Suspects::All, SET_OR_START, problems);
    }
    finder.shared.warn(Suspects::All, SET_OR_START, problems);
}

/// An array or a hash is shared, so it may be filled under another name.
fn has_value(declaration: &Declaration) -> bool {
    declaration.value.is_some() || declaration.ty.shape != Shape::One
}

#[derive(Default)]
struct Finder<'a> {
    /// The globals and the properties.
    declared: FxHashSet<&'a str>,
    shared: Uses,
    locals: Uses,
    /// The locals in view, oldest first, and how many have each name.
    in_view: Vec<&'a str>,
    counts: FxHashMap<&'a str, usize>,
}

impl<'a> Finder<'a> {
    /// Gives the uses of its locals.
    fn function(&mut self, function: &Function<'a>) -> Uses {
        self.scoped(|this| {
            function.parameters.iter().for_each(|(_, name)| this.declare(name.text, true));
            function.body.iter().for_each(|statement| this.statement(statement));
        });
        std::mem::take(&mut self.locals)
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        match &statement.kind {
            StatementKind::Declare(declarations) => {
                for declaration in declarations {
                    declaration.value.iter().for_each(|value| self.expression(value));
                    self.declare(declaration.name.text, has_value(declaration));
                }
            }
            StatementKind::Assign { target, value, .. } => {
                match &target.form {
                    Form::Name(name) if self.is_local(name.text) => self.locals.write(name.text),
                    Form::Name(name) | Form::Property(_, name) => self.shared.write(name.text),
                    _ => {}
                }
                self.expression(target);
                self.expression(value);
            }
            StatementKind::Evaluate(value) | StatementKind::Return(Some(value)) | StatementKind::Reply(Some(value)) => {
                self.expression(value)
            }
            StatementKind::Block(inner) => {
                self.scoped(|this| inner.iter().for_each(|statement| this.statement(statement)))
            }
            StatementKind::If { arms, otherwise } => {
                for (condition, body) in arms {
                    self.expression(&condition.test);
                    self.body(body);
                }
                otherwise.iter().for_each(|body| self.body(body));
            }
            StatementKind::Loop(repeated) => self.scoped(|this| {
                repeated.start.iter().chain(&repeated.step).for_each(|statement| this.statement(statement));
                this.expression(&repeated.condition.test);
                this.body(&repeated.body);
            }),
            StatementKind::Foreach { name, collection, body, .. } => self.scoped(|this| {
                this.expression(collection);
                this.declare(name.text, true);
                this.body(body);
            }),
            StatementKind::With { target, body } => {
                self.expression(target);
                self.body(body);
            }
            StatementKind::Break
            | StatementKind::Continue
            | StatementKind::Return(None)
            | StatementKind::Reply(None) => {}
        }
    }

    fn body(&mut self, body: &Statement<'a>) {
        self.scoped(|this| this.statement(body));
    }

    fn expression(&mut self, expression: &Expression<'a>) {
        expression.any(&mut |form| {
            match *form {
                Form::Name(Token { text, span, .. }) if self.is_local(text) => self.locals.read(text, span),
                Form::Name(name) | Form::Property(_, name) if self.declared.contains(name.text) => {
                    self.shared.read(name.text, name.span);
                }
                _ => {}
            }
            false
        });
    }

    fn declare(&mut self, name: &'a str, has_value: bool) {
        self.in_view.push(name);
        *self.counts.entry(name).or_default() += 1;
        if has_value {
            self.locals.write(name);
        }
    }

    fn is_local(&self, name: &str) -> bool {
        self.counts.get(name).is_some_and(|&count| count > 0)
    }

    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = self.in_view.len();
        walk(self);
        for name in self.in_view.drain(outer..) {
            self.counts.entry(name).and_modify(|count| *count -= 1);
        }
    }
}
