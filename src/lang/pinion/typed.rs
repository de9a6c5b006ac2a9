//! Statements and expressions that passed the checker, with names and overloads resolved.

use super::functions::Function;
use super::tree::{Assigner, Literal};
use crate::bytecode::{Arg, Opcode, Scalar};
use crate::source::Span;

pub enum Action<'a> {
    Assign(Assignment<'a>),
    /// The result is dropped.
    Evaluate(Typed<'a>),
}

pub struct Assignment<'a> {
    pub target: Target<'a>,
    pub how: Assigner,
    /// In a compound assignment, this starts from [`Node::Previous`].
    pub value: Typed<'a>,
    /// The statement's rightmost int literal or int variable, which a quirk takes for the index.
    pub last_int: Arg,
}

/// A variable, or an element of it.
pub struct Target<'a> {
    pub variable: Arg,
    pub index: Option<Box<Typed<'a>>>,
    pub span: Span,
}

pub struct Typed<'a> {
    pub node: Node<'a>,
    /// `Var` if the type is only known at run time: for the game's answer, and what is computed from it.
    pub scalar: Scalar,
    pub span: Span,
    /// It may change a variable, so those to its left must have been read by then.
    pub writes: bool,
}

pub enum Node<'a> {
    Literal(Literal<'a>),
    Read(Target<'a>),
    Length(Arg),
    Step {
        target: Target<'a>,
        opcode: Opcode,
        prefix: bool,
    },
    Call(&'static Function, Vec<Typed<'a>>),
    /// A call whose overload is picked as it runs.
    Dispatch(&'static Function, Vec<Typed<'a>>),
    Game(&'a str, Vec<Typed<'a>>),
    /// A value whose type is checked as it runs.
    Expect(Box<Typed<'a>>),
    /// Each link after the first starts from [`Node::Previous`].
    Chain(Vec<Typed<'a>>),
    /// The value so far.
    Previous,
}

impl<'a> Typed<'a> {
    pub fn new(node: Node<'a>, scalar: Scalar, span: Span) -> Self {
        Self { node, scalar, span, writes: false }
    }

    /// Gives a value of unknown type the type that its context needs. Any other value stays as it is.
    pub fn assume(self, scalar: Scalar) -> Self {
        match self.node {
            _ if self.scalar != Scalar::Var || scalar == Scalar::Var => self,
            Node::Game(..) => Self { scalar, ..self },
            _ => Self { scalar, span: self.span, writes: self.writes, node: Node::Expect(Box::new(self)) },
        }
    }
}

impl Target<'_> {
    pub fn scalar(&self) -> Scalar {
        self.variable.ty().scalar
    }
}
