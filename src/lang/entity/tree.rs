//! The syntax tree.

use std::rc::Rc;

use crate::bytecode::{Arg, Literal, Opcode, Shape, Test};
use crate::lang::syntax::{Chain, Token};
use crate::source::Span;

pub const MAIN: &str = "main";

#[derive(Default)]
pub struct Program<'a> {
    /// The globals and the constants, in source order.
    pub globals: Vec<Declaration<'a>>,
    /// Includes `main`.
    pub functions: Vec<Function<'a>>,
    pub scripts: Vec<Script<'a>>,
    /// Only the prompt has these. Its globals are declared among them.
    pub statements: Vec<Statement<'a>>,
}

pub struct Script<'a> {
    pub name: Token<'a>,
    pub properties: Vec<Declaration<'a>>,
    /// Includes `main`, which also sets the properties. The parser adds one if any property has a first value.
    pub methods: Vec<Function<'a>>,
}

pub struct Function<'a> {
    pub name: Token<'a>,
    pub result: Option<TypeName<'a>>,
    pub parameters: Vec<(TypeName<'a>, Token<'a>)>,
    pub body: Vec<Statement<'a>>,
    /// The closing brace.
    pub end: Span,
}

#[derive(Clone, Copy)]
pub struct TypeName<'a> {
    pub shape: Shape,
    pub element: Token<'a>,
}

pub struct Declaration<'a> {
    pub constant: bool,
    pub ty: TypeName<'a>,
    pub name: Token<'a>,
    pub value: Option<Expression<'a>>,
    pub span: Span,
}

pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    /// For a statement with a body, only its head.
    pub span: Span,
}

pub enum StatementKind<'a> {
    Declare(Vec<Declaration<'a>>),
    Assign { target: Expression<'a>, operator: Option<Opcode>, value: Expression<'a> },
    Evaluate(Expression<'a>),
    Block(Vec<Statement<'a>>),
    If { arms: Vec<(Condition<'a>, Statement<'a>)>, otherwise: Option<Box<Statement<'a>>> },
    Loop(Box<Loop<'a>>),
    Foreach { ty: TypeName<'a>, name: Token<'a>, collection: Expression<'a>, body: Box<Statement<'a>> },
    With { target: Expression<'a>, body: Box<Statement<'a>> },
    Break,
    Continue,
    Return(Option<Expression<'a>>),
    Reply(Option<Expression<'a>>),
}

/// A test that the debugger stops at, as it does at a statement.
pub struct Condition<'a> {
    pub test: Expression<'a>,
    pub span: Span,
}

/// `while`, `do` and `for`.
pub struct Loop<'a> {
    pub start: Option<Statement<'a>>,
    pub condition: Condition<'a>,
    pub tests_first: bool,
    pub step: Option<Statement<'a>>,
    pub body: Statement<'a>,
}

pub struct Expression<'a> {
    pub form: Form<'a>,
    pub span: Span,
}

pub enum Form<'a> {
    Known(Known),
    /// `this`, `other`, `nothing`, `all` or `all_other`.
    Target(Literal),
    Name(Token<'a>),
    /// `ball#3`, at the prompt.
    Numbered(Token<'a>, i32),
    Array(Vec<Expression<'a>>),
    /// Keys and values in turn.
    Hash(Vec<Expression<'a>>),
    Unary(Unary, Box<Expression<'a>>),
    Binary(Chain<Operator, Expression<'a>>),
    /// `or` if `any` is set, else `and`.
    Logic {
        any: bool,
        operands: Vec<Expression<'a>>,
    },
    As(Box<Expression<'a>>, TypeName<'a>),
    Is(Box<Expression<'a>>, TypeName<'a>),
    Index(Box<Expression<'a>>, Box<Expression<'a>>),
    Call(Token<'a>, Vec<Expression<'a>>),
    Property(Box<Expression<'a>>, Token<'a>),
    Send(Box<Expression<'a>>, Token<'a>, Vec<Expression<'a>>),
    /// A value that was evaluated already, so that it can be used more than once. Only lowering makes these.
    Held(Arg),
}

/// A value that is known at compile time.
#[derive(Clone)]
pub enum Known {
    Int(i32),
    Float(f64),
    Str(Rc<str>),
}

#[derive(Clone, Copy)]
pub enum Unary {
    Not,
    Negate,
    Complement,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Arithmetic(Opcode),
    Compare(Test),
    Xor,
}

impl<'a> Expression<'a> {
    /// Whether it, or any expression within it, passes a test.
    pub fn any(&self, test: &mut impl FnMut(&Form<'a>) -> bool) -> bool {
        if test(&self.form) {
            return true;
        }
        let mut within = |part: &Self| part.any(test);
        match &self.form {
            Form::Known(_) | Form::Target(_) | Form::Name(_) | Form::Numbered(..) | Form::Held(_) => false,
            Form::Array(parts) | Form::Hash(parts) | Form::Logic { operands: parts, .. } | Form::Call(_, parts) => {
                parts.iter().any(within)
            }
            Form::Unary(_, part) | Form::As(part, _) | Form::Is(part, _) | Form::Property(part, _) => within(part),
            Form::Binary(chain) => within(&chain.first) || chain.rest.iter().any(|(_, part)| within(part)),
            Form::Index(collection, key) => within(collection) || within(key),
            Form::Send(target, _, arguments) => within(target) || arguments.iter().any(within),
        }
    }
}
