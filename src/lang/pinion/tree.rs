//! One line of a script, as it was written.

use crate::bytecode::{Opcode, Scalar};
use crate::lang::syntax::{Chain, Token};
use crate::source::Span;

/// A part that is `None` had an error. The line still opens or closes its block.
pub enum Statement<'a> {
    Simple(Simple<'a>),
    If(Option<Expression<'a>>),
    ElseIf(Option<Expression<'a>>),
    Else,
    While(Option<Expression<'a>>),
    For(Box<ForHeader<'a>>),
    End(BlockKind),
    Break,
    Continue,
    Label(Token<'a>),
    Jump { label: Token<'a>, unless: Option<Expression<'a>> },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    If,
    While,
    For,
}

impl BlockKind {
    /// The word that opens it. With `end` in front, that closes it.
    pub fn keyword(self) -> &'static str {
        ["if", "while", "for"][self as usize]
    }
}

#[derive(Default)]
pub struct ForHeader<'a> {
    pub start: Option<Simple<'a>>,
    pub test: Option<Expression<'a>>,
    pub step: Option<Simple<'a>>,
}

/// A statement with no control flow, which may stand in a `for`.
pub struct Simple<'a> {
    pub kind: SimpleKind<'a>,
    pub span: Span,
}

pub enum SimpleKind<'a> {
    Declare(Declaration<'a>),
    Assign { target: Place<'a>, how: Assigner, value: Expression<'a> },
    Evaluate(Expression<'a>),
}

pub struct Declaration<'a> {
    pub scalar: Scalar,
    pub name: Token<'a>,
    pub contents: Contents<'a>,
}

pub enum Contents<'a> {
    Default,
    Value(Expression<'a>),
    /// An array of that many defaults.
    Length(u32),
    /// An array of these.
    Items(Vec<Expression<'a>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assigner {
    Set,
    Equals,
    /// `+=` and the like.
    Compound(Operator),
}

/// Operators are functions, and may be called by those names too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Operator {
    pub symbol: &'static str,
    pub function: &'static str,
}

pub struct Place<'a> {
    pub name: Token<'a>,
    pub index: Option<Box<Expression<'a>>>,
    pub span: Span,
}

pub struct Expression<'a> {
    pub kind: ExpressionKind<'a>,
    pub span: Span,
}

pub enum ExpressionKind<'a> {
    Literal(Literal<'a>),
    Place(Place<'a>),
    /// `++` or `--`.
    Step {
        target: Place<'a>,
        opcode: Opcode,
        prefix: bool,
    },
    Unary(Operator, Box<Expression<'a>>),
    Chain(Chain<Operator, Expression<'a>>),
    Call(Token<'a>, Vec<Expression<'a>>),
}

/// A number has its sign.
#[derive(Clone, Copy)]
pub enum Literal<'a> {
    Int(i32),
    Float(f32),
    Bool(bool),
    Str(&'a str),
}

impl Literal<'_> {
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Int(_) => Scalar::Int,
            Self::Float(_) => Scalar::Single,
            Self::Bool(_) => Scalar::Bool,
            Self::Str(_) => Scalar::Str,
        }
    }
}

pub fn type_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Var => "any",
        Scalar::Bool => "bool",
        Scalar::Int => "int",
        Scalar::Single | Scalar::Float => "float",
        Scalar::Str => "string",
        Scalar::Entity | Scalar::Script(_) => "null",
    }
}
