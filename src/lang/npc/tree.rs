//! The syntax tree. Whatever can be chained without nesting is a list.

use crate::bytecode::{Opcode, Test};
use crate::lang::syntax::{Chain, Token};
use crate::source::Span;

pub const MAIN: &str = "main";

#[derive(Default)]
pub struct Script<'a> {
    /// Each `int x = 1;` outside `main`.
    pub declarations: Vec<Statement<'a>>,
    pub body: Vec<Statement<'a>>,
    /// The brace that closes `main`.
    pub end: Option<Span>,
}

pub enum Statement<'a> {
    Expression(Expression<'a>),
    /// An `int x`, which only names the variable.
    Name(Token<'a>),
    Block(Vec<Statement<'a>>),
    If {
        branches: Vec<(Head<'a>, Vec<Statement<'a>>)>,
        otherwise: Vec<Statement<'a>>,
    },
    Switch {
        head: Head<'a>,
        arms: Vec<Arm<'a>>,
    },
    Label(Token<'a>),
    Goto(Span, Token<'a>),
    Return(Span),
    Break(Span),
}

/// `if (test)` or `switch (test)`.
pub struct Head<'a> {
    pub span: Span,
    pub test: Expression<'a>,
}

#[derive(Default)]
pub struct Arm<'a> {
    /// None stands for `default`.
    pub values: Vec<(Option<i32>, Span)>,
    pub body: Vec<Statement<'a>>,
}

pub struct Expression<'a> {
    pub form: Form<'a>,
    pub span: Span,
    pub effect: Effect,
}

/// The most that evaluating an expression may do, besides giving a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    None,
    Calls,
    Writes,
}

pub enum Form<'a> {
    Number(i32),
    Text(String),
    Variable(Token<'a>),
    Call(Token<'a>, Vec<Expression<'a>>),
    Unary(Unary, Box<Expression<'a>>),
    Binary(Chain<Binary, Expression<'a>>),
    /// Ends at the first operand whose truth is `decisive`: true for `||`, false for `&&`.
    Logical {
        decisive: bool,
        operands: Vec<Expression<'a>>,
    },
    /// `a ? b : c ? d : otherwise`.
    Conditional {
        cases: Vec<(Expression<'a>, Expression<'a>)>,
        otherwise: Box<Expression<'a>>,
    },
    /// `a = b += value`. Each target comes with the arithmetic of its operator.
    Assign {
        targets: Vec<(Token<'a>, Option<Opcode>)>,
        value: Box<Expression<'a>>,
    },
    /// `++` or `--`.
    Step {
        variable: Token<'a>,
        opcode: Opcode,
        postfix: bool,
    },
}

#[derive(Clone, Copy)]
pub enum Unary {
    Not,
    Complement,
    Negate,
}

#[derive(Clone, Copy)]
pub enum Binary {
    Arithmetic(Opcode),
    Compare(Test),
}

impl<'a> Expression<'a> {
    pub fn new(form: Form<'a>, span: Span) -> Self {
        let most = |known: Effect, part: &Expression| known.max(part.effect);
        let effect = match &form {
            Form::Number(_) | Form::Text(_) | Form::Variable(_) => Effect::None,
            Form::Call(_, arguments) => arguments.iter().fold(Effect::Calls, most),
            Form::Unary(_, operand) => operand.effect,
            Form::Binary(chain) => chain.rest.iter().map(|(_, operand)| operand).fold(chain.first.effect, most),
            Form::Logical { operands, .. } => operands.iter().fold(Effect::None, most),
            Form::Conditional { cases, otherwise } => {
                cases.iter().flat_map(|(test, value)| [test, value]).fold(otherwise.effect, most)
            }
            Form::Assign { .. } | Form::Step { .. } => Effect::Writes,
        };
        Self { form, span, effect }
    }
}
