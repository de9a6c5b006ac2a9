//! Statements.

use super::variable::Target;
use super::{Loop, Lowering, Role, float};
use crate::bytecode::{Arg, Opcode, Scalar, Shape, Test, Type};
use crate::compile::Label;
use crate::lang::torque::runtime::intrinsic::{MEMBER, SET_TO_WALK, WORDS};
use crate::lang::torque::tree::{Binary, Expression, For, Foreach, Form, Statement, StatementKind, Switch};
use crate::source::{Problem, Span};

impl Lowering<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn statement(&mut self, statement: &Statement) {
        let span = statement.span;
        self.start_statement(span);
        match &statement.kind {
            StatementKind::Expression(expression) => self.effect(expression),
            StatementKind::If(branches, otherwise) => self.branches(branches, otherwise),
            StatementKind::While(condition, body) => {
                let around = Loop { next: self.builder.here(), end: self.builder.label() };
                self.condition(condition, false, around.end);
                self.repeat(body, around);
            }
            StatementKind::DoWhile(body, condition) => {
                self.builder.clear_span();
                let (top, around) = (self.builder.here(), self.new_loop());
                self.body(body, around);
                self.builder.bind(around.next);
                self.start_statement(condition.span);
                self.condition(condition, true, top);
                self.builder.bind(around.end);
            }
            StatementKind::For(each) => self.for_loop(each, span),
            StatementKind::Foreach(each) => self.foreach(each, span),
            StatementKind::Switch(switch) => self.switch(switch),
            StatementKind::Break => self.escape("break", span, |around| around.end),
            StatementKind::Continue => self.escape("continue", span, |around| around.next),
            StatementKind::Return(Some(value)) if !matches!(self.role, Some(Role::File)) => {
                let value = self.passed(value);
                self.at(span);
                self.builder.leave(value);
            }
            StatementKind::Return(unused) => {
                unused.iter().for_each(|value| self.effect(value));
                self.builder.leave(self.plain_result());
            }
        }
    }

    fn effect(&mut self, expression: &Expression) {
        // A call that is a statement is skipped as a whole, so that the call itself can be marked as having an unused
        // result.
        let is_quiet = self.is_quiet.take_if(|_| matches!(expression.form, Form::Call(..) | Form::Access(..)));
        let skipped = self.builder.label();
        is_quiet.into_iter().for_each(|is_quiet| self.hidden_jump_if(is_quiet, true, skipped));
        let value = self.value(expression);
        self.builder.discard(value);
        if is_quiet.is_some() {
            self.builder.bind(skipped);
            self.is_quiet = is_quiet;
        }
    }

    fn branches(&mut self, branches: &[(Expression, Vec<Statement>)], otherwise: &[Statement]) {
        let end = self.builder.label();
        for (position, (condition, body)) in branches.iter().enumerate() {
            if position > 0 {
                self.start_statement(condition.span);
            }
            let next = self.builder.label();
            self.condition(condition, false, next);
            self.statements(body);
            if position + 1 < branches.len() || !otherwise.is_empty() {
                self.builder.jump(end);
            }
            self.builder.bind(next);
        }
        self.statements(otherwise);
        self.builder.bind(end);
    }

    fn new_loop(&mut self) -> Loop {
        Loop { next: self.builder.label(), end: self.builder.label() }
    }

    fn body(&mut self, body: &[Statement], around: Loop) {
        self.loops.push(around);
        self.statements(body);
        self.loops.pop();
    }

    /// The body of a loop whose `next` lies above it, and the loop's end.
    fn repeat(&mut self, body: &[Statement], around: Loop) {
        self.body(body, around);
        self.builder.jump(around.next);
        self.builder.bind(around.end);
    }

    /// Lays out a step above the test, so that the two are one statement and a round stops at the head once.
    fn step_above_test(&mut self, head: Span, step: impl FnOnce(&mut Self)) -> Loop {
        let (around, test) = (self.new_loop(), self.builder.label());
        self.builder.jump(test);
        self.builder.bind(around.next);
        self.start_statement(head);
        step(self);
        self.builder.bind(test);
        around
    }

    fn for_loop(&mut self, each: &For, head: Span) {
        each.start.iter().for_each(|start| self.effect(start));
        let around = self.step_above_test(head, |this| match &each.step {
            Some(step) => this.effect(step),
            None => this.builder.discard(Arg::NONE),
        });
        each.condition.iter().for_each(|condition| self.condition(condition, false, around.end));
        self.repeat(&each.body, around);
    }

    fn foreach(&mut self, each: &Foreach, head: Span) {
        let source = self.value(&each.source);
        self.at(head);
        let source = self.builder.builtin(if each.words { WORDS } else { SET_TO_WALK }, &[source], Type::VAR);
        let (source, index) = (self.keep(source), self.keep(float(0.0)));
        let counter = self.builder.coerce(index, Type::FLOAT);
        let around = self.step_above_test(head, |this| {
            let next = this.builder.binary(Opcode::Sum, counter, float(1.0));
            this.builder.store(index, next);
        });
        let item = if each.words {
            let size = self.builder.compute(Opcode::Size, Type::INT, [source.into()]);
            let size = self.builder.coerce(size, Type::FLOAT);
            let is_done = self.builder.compare(Test::GE, Type::FLOAT, counter, size);
            self.builder.jump_if(is_done, true, around.end);
            let words = source.with(Type { shape: Shape::Array, scalar: Scalar::Var }, source.conversion());
            self.builder.load_element(words, counter)
        } else {
            let member = self.builder.builtin(MEMBER, &[source, index], Type::VAR);
            let member = self.keep(member);
            self.builder.jump_if(member, false, around.end);
            self.spare.push(member);
            member
        };
        let variable = self.named(&each.variable.text, 0);
        let item = if matches!(variable, Target::Direct(_)) { item } else { self.builder.push(item) };
        let stored = self.write(&variable, item);
        self.builder.discard(stored);
        self.repeat(&each.body, around);
        self.spare.extend([source, index]);
    }

    fn switch(&mut self, switch: &Switch) {
        let (operator, end) = (if switch.textual { Binary::SameText } else { Binary::Equal }, self.builder.label());
        for (labels, body) in &switch.cases {
            let (matched, next) = (self.builder.label(), self.builder.label());
            for label in labels {
                let same = self.chain(&switch.subject, &[(operator, label)]);
                if switch.textual {
                    self.jump_if_number(same, true, matched);
                } else {
                    self.builder.jump_if(same, true, matched);
                }
            }
            self.builder.jump(next);
            self.builder.bind(matched);
            self.statements(body);
            self.builder.jump(end);
            self.builder.bind(next);
        }
        self.statements(&switch.default);
        self.builder.bind(end);
    }

    fn escape(&mut self, keyword: &str, span: Span, target: fn(&Loop) -> Label) {
        if let Some(target) = self.loops.last().map(target) {
            return self.builder.jump(target);
        }
        let warning =
            Problem::warning(Span { file: 0, ..span }, format!("this `{keyword}` is in no loop, so it does nothing"));
        self.problems.add(warning.maybe_help((keyword == "break").then(|| "a `case` never falls through".into())));
        self.builder.discard(Arg::NONE);
    }
}
