//! The second pass: from nodes to two lists of steps, one for each file. Names are still names.
//!
//! The steps avoid the original runtime's faults. The stack is empty between statements, so a conditional jump finds
//! only its condition there, and the whole stack is cleared after a line or a command.

use super::numbers;
use super::tree::{
    Assignment, BlockId, Call, Clause, Expression, ExpressionKind, Line, Name, Node, Operator, Statement, StatementKind,
};
use crate::bytecode::Opcode;
use crate::source::Span;

#[derive(Default)]
pub struct Flat<'a> {
    pub logic: Vec<Step<'a>>,
    pub dialogue: Vec<Step<'a>>,
    /// Each node's title and first step.
    pub nodes: Vec<(Name<'a>, usize)>,
    /// Each block's first step, and the id that the story gives it.
    pub blocks: Vec<(usize, Option<BlockId>)>,
    /// The step of the logic that each label stands before.
    pub labels: Vec<usize>,
    /// The labels that stand for nodes, which the linker places.
    pub links: Vec<(Label, Name<'a>)>,
    /// Every call in the story.
    pub calls: Vec<&'a Call<'a>>,
    /// Every variable in an expression.
    pub reads: Vec<Name<'a>>,
}

#[derive(Clone, Copy)]
pub struct Label(pub usize);

/// One instruction.
pub struct Step<'a> {
    pub action: Action<'a>,
    pub span: Span,
    pub starts_statement: bool,
}

#[derive(Clone, Copy)]
pub enum Action<'a> {
    Plain(Opcode),
    Not,
    /// An operator and its depths, or ClearArguments with its depth and count.
    Pair(Opcode, u8, u8),
    Integer(i64),
    Text(&'a str),
    Variable(Opcode, &'a str),
    /// Loads a variable that nothing can set.
    Unset,
    Call {
        opcode: Opcode,
        function: &'a str,
        arguments: u8,
        reversed: bool,
    },
    Enter {
        node: usize,
    },
    Show {
        block: usize,
        speaker: Option<&'a str>,
    },
    Jump(Opcode, Label),
}

const CLEAR_ALL: Action = Action::Pair(Opcode::ClearArguments, 0, u8::MAX);

#[derive(Default)]
pub struct Flattener<'a> {
    flat: Flat<'a>,
    /// Calls pass their arguments last first.
    reversed: bool,
    in_dialogue: bool,
    /// The statement that the next step starts.
    starting: Option<Span>,
    /// The latest option. Its label is part of it, and no statement of its own.
    option: Span,
    /// Where the innermost menu ends.
    after_menu: Option<Label>,
}

pub fn flatten<'a>(nodes: &'a [Node<'a>], reversed: bool) -> Flat<'a> {
    let mut flattener = Flattener { reversed, ..Flattener::default() };
    for (index, node) in nodes.iter().enumerate() {
        flattener.flat.nodes.push((node.title, flattener.flat.logic.len()));
        flattener.emit(Action::Enter { node: index }, node.title.span);
        flattener.statements(&node.body);
        flattener.emit(Action::Plain(Opcode::StopExecution), node.end);
    }
    flattener.flat
}

impl<'a> Flattener<'a> {
    /// One node that does not count as visited, and stops with what `fill` leaves on the stack.
    pub fn snippet(title: Name<'a>, fill: impl FnOnce(&mut Self)) -> Flat<'a> {
        let mut flattener = Self::default();
        flattener.flat.nodes.push((title, 0));
        fill(&mut flattener);
        flattener.emit(Action::Plain(Opcode::StopExecution), title.span);
        flattener.flat
    }

    pub fn statements(&mut self, statements: &'a [Statement<'a>]) {
        for Statement { span, kind } in statements {
            self.statement(kind, *span);
        }
    }

    /// Leaves the value on the stack.
    pub fn assignment(&mut self, assignment: &'a Assignment<'a>, span: Span) {
        let Assignment { variable, operator, value } = assignment;
        if operator.is_some() {
            self.emit(Action::Variable(Opcode::VariableLoad, variable.text), variable.span);
        }
        self.expression(value, operator.is_none());
        operator.iter().for_each(|&operator| self.operator(operator, span));
        self.emit(Action::Variable(Opcode::VariableSet, variable.text), span);
    }

    /// Pushes one value. The original runtime puts null, true and false at the bottom of the stack,
    /// so their opcodes serve only where that is `empty`.
    pub fn expression(&mut self, expression: &'a Expression<'a>, empty: bool) {
        let span = expression.span;
        match &expression.kind {
            ExpressionKind::Null => {
                self.emit(if empty { Action::Plain(Opcode::StaticNull) } else { Action::Unset }, span)
            }
            ExpressionKind::Bool(true) if empty => self.emit(Action::Plain(Opcode::StaticTrue), span),
            ExpressionKind::Bool(false) if empty => self.emit(Action::Plain(Opcode::StaticFalse), span),
            ExpressionKind::Bool(truth) => {
                self.emit(Action::Integer((!truth).into()), span);
                self.negate_truth(span);
            }
            ExpressionKind::Number(number) => {
                let (first, rest) = numbers::recipe(*number);
                self.emit(Action::Integer(first), span);
                rest.into_iter().for_each(|(operator, integer)| self.with_integer(operator, integer, span));
            }
            ExpressionKind::Str(text) => self.emit(Action::Text(text), span),
            ExpressionKind::Prose(text) => self.emit(Action::Text(text), span),
            ExpressionKind::Variable(name) => {
                self.flat.reads.push(Name { text: name, span });
                self.emit(Action::Variable(Opcode::VariableLoad, name), span);
            }
            ExpressionKind::Call(call) => {
                self.call(Opcode::FunctionReturn, call, span, empty);
                self.drop_operands(call.arguments.len() as u8, span);
            }
            ExpressionKind::Negate(operand) => {
                self.expression(operand, empty);
                self.with_integer(Operator::Multiply, -1, span);
            }
            ExpressionKind::Not(operand) => {
                self.expression(operand, empty);
                self.negate_truth(span);
            }
            ExpressionKind::Chain(chain) => {
                self.expression(&chain.first, empty);
                for (operator, operand) in &chain.rest {
                    self.expression(operand, false);
                    self.operator(*operator, chain.first.span.to(operand.span));
                }
            }
        }
    }

    fn statement(&mut self, kind: &'a StatementKind<'a>, span: Span) {
        self.starting = Some(span);
        match kind {
            StatementKind::Set(assignment) => {
                self.assignment(assignment, span);
                self.emit(Action::Pair(Opcode::ClearArguments, 0, 1), span);
            }
            StatementKind::Call(call) => {
                self.call(Opcode::FunctionNoReturn, call, span, true);
                self.emit(CLEAR_ALL, span);
            }
            StatementKind::Command(words) => self.send(Opcode::RunCommand, words, span),
            StatementKind::Line(line) => self.line(line, span),
            StatementKind::Jump(target) => self.jump_to_node(*target, span),
            StatementKind::If(clauses) => self.conditional(clauses),
            StatementKind::Link(label, target) => self.option(span, |flattener| {
                flattener.line(label, span);
                flattener.jump_to_node(*target, span);
            }),
            StatementKind::Shortcut(body) => self.option(span, |flattener| {
                flattener.statements(body);
                if let Some(after) = flattener.after_menu.filter(|_| !ends_in_jump(body)) {
                    flattener.emit(Action::Jump(Opcode::Jump, after), span);
                }
            }),
            StatementKind::Menu(options) => {
                let after = self.label();
                let outer = self.after_menu.replace(after);
                self.statements(options);
                self.emit(Action::Plain(Opcode::RunOptions), span);
                // Only an empty menu gets here, and in Yarn 1 that ends the story.
                if options.iter().all(|option| matches!(&option.kind, StatementKind::If(only) if only[0].is_guard)) {
                    self.emit(Action::Plain(Opcode::StopExecution), span);
                }
                self.bind(after);
                self.after_menu = outer;
            }
        }
    }

    fn line(&mut self, line: &'a Line<'a>, span: Span) {
        if span.file == self.option.file && span.end <= self.option.end {
            self.starting = None;
        }
        self.emit(Action::Show { block: self.flat.blocks.len(), speaker: line.speaker.as_deref() }, span);
        self.flat.blocks.push((self.flat.dialogue.len(), line.id));
        self.in_dialogue = true;
        self.send(Opcode::ShowText, &line.parts, span);
        self.emit(Action::Plain(Opcode::DialogBlockEnd), span);
        self.in_dialogue = false;
    }

    fn send(&mut self, opcode: Opcode, values: &'a [Expression<'a>], span: Span) {
        self.expressions(values, true);
        self.emit(Action::Plain(opcode), span);
        self.emit(CLEAR_ALL, span);
    }

    fn conditional(&mut self, clauses: &'a [Clause<'a>]) {
        let end = self.label();
        for (index, clause) in clauses.iter().enumerate() {
            let next = self.label();
            if let Some(condition) = &clause.condition {
                self.starting = Some(clause.span);
                self.expression(condition, true);
                self.emit(Action::Jump(Opcode::JumpIfFalse, next), clause.span);
            }
            self.statements(&clause.body);
            if let Some(following) = clauses.get(index + 1).filter(|_| !ends_in_jump(&clause.body)) {
                self.emit(Action::Jump(Opcode::Jump, end), following.span);
            }
            self.bind(next);
        }
        self.bind(end);
    }

    fn option(&mut self, span: Span, body: impl FnOnce(&mut Self)) {
        let next = self.label();
        self.emit(Action::Jump(Opcode::PushOption, next), span);
        self.option = span;
        body(self);
        self.bind(next);
    }

    fn jump_to_node(&mut self, target: Name<'a>, span: Span) {
        let label = self.label();
        self.flat.links.push((label, target));
        self.emit(Action::Jump(Opcode::Jump, label), span);
    }

    fn expressions(&mut self, values: &'a [Expression<'a>], empty: bool) {
        for (index, value) in values.iter().enumerate() {
            self.expression(value, empty && index == 0);
        }
    }

    fn call(&mut self, opcode: Opcode, call: &'a Call<'a>, span: Span, empty: bool) {
        self.expressions(&call.arguments, empty);
        self.flat.calls.push(call);
        let (function, arguments) = (call.function.text, call.arguments.len() as u8);
        self.emit(Action::Call { opcode, function, arguments, reversed: self.reversed }, span);
    }

    /// Replaces the top two values with their result.
    fn operator(&mut self, operator: Operator, span: Span) {
        const OR_EQUAL: &[Action] = &[Action::Pair(Opcode::Equal, 2, 1), Action::Pair(Opcode::Or, 1, 0)];
        let (opcode, then): (_, &[Action]) = match operator {
            Operator::Multiply => (Opcode::Multiply, &[]),
            Operator::Divide => (Opcode::Divide, &[]),
            Operator::Modulus => (Opcode::Modulus, &[]),
            Operator::Add => (Opcode::Add, &[]),
            Operator::Subtract => (Opcode::Subtract, &[]),
            Operator::Less => (Opcode::LessThan, &[]),
            Operator::Greater => (Opcode::GreaterThan, &[]),
            Operator::AtMost => (Opcode::LessThan, OR_EQUAL),
            Operator::AtLeast => (Opcode::GreaterThan, OR_EQUAL),
            Operator::Equal => (Opcode::Equal, &[]),
            Operator::NotEqual => (Opcode::Equal, &[Action::Not]),
            Operator::And => (Opcode::And, &[]),
            Operator::Or => (Opcode::Or, &[]),
            Operator::Xor => (Opcode::Xor, &[]),
        };
        self.emit(Action::Pair(opcode, 1, 0), span);
        then.iter().for_each(|&action| self.emit(action, span));
        self.drop_operands(2 + then.len() as u8, span);
    }

    fn with_integer(&mut self, operator: Operator, integer: i64, span: Span) {
        self.emit(Action::Integer(integer), span);
        self.operator(operator, span);
    }

    fn negate_truth(&mut self, span: Span) {
        self.emit(Action::Not, span);
        self.drop_operands(1, span);
    }

    /// Removes what lies under a result.
    fn drop_operands(&mut self, count: u8, span: Span) {
        if count > 0 {
            self.emit(Action::Pair(Opcode::ClearArguments, 1, count), span);
        }
    }

    fn label(&mut self) -> Label {
        self.flat.labels.push(0);
        Label(self.flat.labels.len() - 1)
    }

    fn bind(&mut self, label: Label) {
        self.flat.labels[label.0] = self.flat.logic.len();
    }

    /// The first step of a statement carries the span of all of it.
    fn emit(&mut self, action: Action<'a>, span: Span) {
        let statement = self.starting.take();
        let steps = if self.in_dialogue { &mut self.flat.dialogue } else { &mut self.flat.logic };
        steps.push(Step { action, span: statement.unwrap_or(span), starts_statement: statement.is_some() });
    }
}

fn ends_in_jump(body: &[Statement]) -> bool {
    body.last().is_some_and(|last| matches!(last.kind, StatementKind::Jump(_)))
}
