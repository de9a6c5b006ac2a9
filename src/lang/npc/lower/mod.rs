//! Turns statements into code.

mod call;
mod expression;

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

pub use call::game_function;

use super::tree::{Arm, Head, Statement};
use crate::bytecode::{Arg, Opcode, Operand, Routine, Test, Unit};
use crate::compile::{Builder, Context, Label, Problems};
use crate::debuginfo::DebugInfo;
use crate::lang::syntax::Token;
use crate::source::{Problem, Severity, SourceFile, Span};

/// Builds one routine: `main`, or what was typed at the prompt.
pub struct Lowering<'a> {
    pub builder: Builder,
    pub problems: Problems,
    /// The running program, for input at the prompt.
    pub context: Option<&'a Context<'a>>,
    /// The variables named so far.
    pub variables: FxHashSet<&'a str>,
    /// The first call of each game function.
    pub game_calls: IndexMap<&'a str, Span>,
    labels: IndexMap<&'a str, Label>,
    placed_labels: FxHashSet<&'a str>,
    gotos: Vec<Token<'a>>,
    /// The end of the innermost switch.
    break_target: Option<Label>,
    /// The parser skipped some text, which may have held a label.
    is_partial: bool,
}

impl<'a> Lowering<'a> {
    pub fn new(files: &[Rc<SourceFile>], routine: Routine, context: Option<&'a Context>, problems: Problems) -> Self {
        let mut builder = Builder::new(files);
        let routine = builder.declare(routine);
        builder.begin(routine);
        Self {
            builder,
            is_partial: problems.has_errors(),
            problems,
            context,
            variables: FxHashSet::default(),
            game_calls: IndexMap::new(),
            labels: IndexMap::new(),
            placed_labels: FxHashSet::default(),
            gotos: Vec::new(),
            break_target: None,
        }
    }

    /// Ends the routine by returning `result`.
    pub fn finish(mut self, result: Arg) -> ((Unit, DebugInfo), Problems) {
        self.builder.leave(result);
        self.builder.end();
        for goto in self.gotos.iter().filter(|goto| !self.is_partial && !self.placed_labels.contains(goto.text)) {
            let help = match self.context {
                Some(_) => Some("to move the script, use the command `jump LINE`".into()),
                None => self.problems.suggest(Severity::Error, goto.text, self.placed_labels.iter().copied()),
            };
            self.problems.add(Problem::error(goto.span, format!("there is no label `{}`", goto.text)).maybe_help(help));
        }
        (self.builder.finish(), self.problems)
    }

    pub fn statements(&mut self, statements: &[Statement<'a>]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        match statement {
            Statement::Expression(expression) => {
                self.builder.statement(expression.span);
                self.perform(expression);
            }
            Statement::Name(name) => drop(self.target(*name)),
            Statement::Block(statements) => self.statements(statements),
            Statement::If { branches, otherwise } => self.branches(branches, otherwise),
            Statement::Switch { head, arms } => self.switch(head, arms),
            Statement::Label(name) => {
                if !self.placed_labels.insert(name.text) {
                    let message = format!("the label `{}` is defined twice", name.text);
                    self.problems.add(Problem::error(name.span, message).help("rename one of them"));
                }
                let label = self.label(name.text);
                self.builder.bind(label);
            }
            Statement::Goto(span, name) => {
                self.gotos.push(*name);
                let label = self.label(name.text);
                self.builder.statement(*span);
                self.builder.jump(label);
            }
            Statement::Return(span) => {
                self.builder.statement(*span);
                self.builder.leave(Arg::NONE);
            }
            Statement::Break(span) => {
                self.builder.statement(*span);
                match self.break_target {
                    Some(end) => self.builder.jump(end),
                    None => self.problems.add(
                        Problem::error(*span, "this `break` is outside any `switch`")
                            .help("leave a loop with `goto`, or the script with `return`"),
                    ),
                }
            }
        }
    }

    fn label(&mut self, name: &'a str) -> Label {
        *self.labels.entry(name).or_insert_with(|| self.builder.label())
    }

    fn branches(&mut self, branches: &[(Head<'a>, Vec<Statement<'a>>)], otherwise: &[Statement<'a>]) {
        let end = self.builder.label();
        for (index, (head, body)) in branches.iter().enumerate() {
            let next = self.builder.label();
            self.builder.statement(head.span);
            self.jump_if(&head.test, false, next);
            self.statements(body);
            if index + 1 < branches.len() || !otherwise.is_empty() {
                self.skip_to(end, body);
            }
            self.builder.bind(next);
        }
        self.statements(otherwise);
        self.builder.bind(end);
    }

    fn switch(&mut self, head: &Head<'a>, arms: &[Arm<'a>]) {
        self.builder.statement(head.span);
        let tested = self.int(&head.test);
        let tested = self.builder.unstack(tested);
        self.builder.at(head.span);
        let (starts, end) = (arms.iter().map(|_| self.builder.label()).collect::<Vec<_>>(), self.builder.label());
        let (mut seen, mut default) = (FxHashSet::default(), end);
        for (arm, &start) in arms.iter().zip(&starts) {
            for &(value, span) in &arm.values {
                if !seen.insert(value) {
                    let value = value.map_or("default".into(), |value| value.to_string());
                    let message = format!("`{value}` is repeated in this `switch`");
                    self.problems.add(Problem::error(span, message).help("a value has one arm"));
                }
                match value.map(Arg::int) {
                    Some(value) => {
                        let operands = [Operand::Test(Test::EQ), tested.into(), value.into()];
                        self.builder.emit_to(Opcode::Branch, operands, start);
                    }
                    None => default = start,
                }
            }
        }
        self.builder.jump(default);
        let outer = self.break_target.replace(end);
        for (index, (arm, start)) in arms.iter().zip(starts).enumerate() {
            self.builder.bind(start);
            self.statements(&arm.body);
            if index + 1 < arms.len() {
                self.skip_to(end, &arm.body);
            }
        }
        self.break_target = outer;
        self.builder.bind(end);
    }

    /// Jumps out of a branch or an arm, unless its last statement has left it already.
    fn skip_to(&mut self, end: Label, body: &[Statement]) {
        match body.last() {
            Some(Statement::Block(inner)) => self.skip_to(end, inner),
            Some(Statement::Goto(..) | Statement::Return(_) | Statement::Break(_)) => {}
            _ => {
                self.builder.clear_span();
                self.builder.jump(end);
            }
        }
    }
}
