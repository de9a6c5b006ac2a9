//! A story as the parser gives it. Its text is borrowed from the source.

use std::borrow::Cow;

use crate::lang::syntax::Chain;
use crate::source::Span;

#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub struct Node<'a> {
    /// Its span is the whole header.
    pub title: Name<'a>,
    pub body: Vec<Statement<'a>>,
    /// The `===`.
    pub end: Span,
}

pub struct Statement<'a> {
    /// For an `<<if>>` or a shortcut, only the part that opens it.
    pub span: Span,
    pub kind: StatementKind<'a>,
}

pub enum StatementKind<'a> {
    Set(Assignment<'a>),
    Call(Call<'a>),
    Command(Vec<Expression<'a>>),
    Line(Line<'a>),
    Jump(Name<'a>),
    If(Vec<Clause<'a>>),
    /// `[[label|Node]]`.
    Link(Line<'a>, Name<'a>),
    /// `->`. The first line that its body shows is its label.
    Shortcut(Vec<Statement<'a>>),
    /// Options, and `<<if>>`s that hold nothing else.
    Menu(Vec<Statement<'a>>),
}

pub struct Assignment<'a> {
    /// Without its `$`.
    pub variable: Name<'a>,
    /// The `+` of `+=`.
    pub operator: Option<Operator>,
    pub value: Expression<'a>,
}

pub struct Call<'a> {
    pub function: Name<'a>,
    pub arguments: Vec<Expression<'a>>,
}

pub struct Line<'a> {
    pub speaker: Option<Cow<'a, str>>,
    pub parts: Vec<Expression<'a>>,
    pub id: Option<BlockId>,
}

/// What a `#dialogRef` tag asks for.
#[derive(Clone, Copy, Debug)]
pub struct BlockId {
    pub number: u128,
    pub span: Span,
}

pub struct Clause<'a> {
    /// The command that opens it.
    pub span: Span,
    /// None for `<<else>>`.
    pub condition: Option<Expression<'a>>,
    pub body: Vec<Statement<'a>>,
    /// It was written after its one option, as in Yarn 1.
    pub is_guard: bool,
}

pub struct Expression<'a> {
    pub span: Span,
    pub kind: ExpressionKind<'a>,
}

pub enum ExpressionKind<'a> {
    Null,
    Bool(bool),
    Number(f64),
    Str(&'a str),
    /// The words of a line. They are owned where something was cut from between them.
    Prose(Cow<'a, str>),
    /// Without its `$`.
    Variable(&'a str),
    Call(Call<'a>),
    Negate(Box<Expression<'a>>),
    Not(Box<Expression<'a>>),
    Chain(Chain<Operator, Expression<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Multiply,
    Divide,
    Modulus,
    Add,
    Subtract,
    Less,
    Greater,
    AtMost,
    AtLeast,
    Equal,
    NotEqual,
    And,
    Or,
    Xor,
}
