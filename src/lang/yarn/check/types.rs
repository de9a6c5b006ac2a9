//! Types, and their inference by unification.

use crate::bytecode::{Scalar, Type};
use crate::vm::Datum;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Number,
    Text,
    Bool,
    /// An index into the program's enums.
    Enum(usize),
}

impl Ty {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "number" | "Number" => Some(Self::Number),
            "string" | "String" => Some(Self::Text),
            "bool" | "Bool" => Some(Self::Bool),
            _ => None,
        }
    }

    pub fn of_scalar(scalar: Scalar) -> Option<Self> {
        match scalar {
            Scalar::Int | Scalar::Single | Scalar::Float => Some(Self::Number),
            Scalar::Str => Some(Self::Text),
            Scalar::Bool => Some(Self::Bool),
            _ => None,
        }
    }

    pub fn of_datum(datum: &Datum) -> Option<Self> {
        match datum {
            Datum::Int(_) | Datum::Float(_) => Some(Self::Number),
            Datum::Text(_) => Some(Self::Text),
            Datum::Bool(_) => Some(Self::Bool),
            _ => None,
        }
    }

    /// The VM's type for this one. An enum must first be replaced by its raw type.
    pub fn vm_type(self) -> Type {
        match self {
            Self::Number | Self::Enum(_) => Type::SINGLE,
            Self::Text => Type::STR,
            Self::Bool => Type::BOOL,
        }
    }
}

/// The type of an expression, as far as it is known.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Term {
    Known(Ty),
    Open(usize),
}

/// For each open term, the term that it was found to equal.
#[derive(Default)]
pub struct Solver(Vec<Option<Term>>);

impl Solver {
    pub fn fresh(&mut self) -> Term {
        self.0.push(None);
        Term::Open(self.0.len() - 1)
    }

    pub fn known(&mut self, term: Term) -> Option<Ty> {
        if let Term::Known(ty) = self.root(term) { Some(ty) } else { None }
    }

    /// Makes two terms equal. If they have different types already, gives those.
    pub fn unify(&mut self, a: Term, b: Term) -> Result<(), (Ty, Ty)> {
        match (self.root(a), self.root(b)) {
            (a, b) if a == b => {}
            (Term::Known(a), Term::Known(b)) => return Err((a, b)),
            (Term::Open(open), other) | (other, Term::Open(open)) => self.0[open] = Some(other),
        }
        Ok(())
    }

    pub fn root(&mut self, mut term: Term) -> Term {
        let mut root = term;
        while let Term::Open(open) = root
            && let Some(next) = self.0[open]
        {
            root = next;
        }
        // Shortening the path keeps a long chain of variables linear.
        while let Term::Open(open) = term
            && let Some(next) = &mut self.0[open]
        {
            term = std::mem::replace(next, root);
        }
        root
    }
}
