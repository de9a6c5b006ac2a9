//! The model's expressions. Each is stored once, so equal ones have equal numbers.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Var;
use crate::bytecode::{Opcode, Test, Type};
use crate::vm::{Operation, Ranking, Value};

pub type Expr = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Form {
    Constant(Value),
    Variable(Var),
    Unknown,
    Apply(Operation, SmallVec<[Expr; 2]>),
    /// Whether that operation fails.
    Fails(Expr),
    Not(Expr),
    /// The terms are joined by `or` if `any` is set, and otherwise by `and`.
    Joined {
        any: bool,
        terms: Box<[Expr]>,
    },
    /// Whether no other candidate that passes ranks above this one.
    RanksFirst {
        group: u32,
        member: u32,
    },
}

pub struct Group {
    pub members: Vec<Member>,
    pub ranking: Ranking,
}

pub struct Member {
    pub passes: Expr,
    pub complexity: i32,
    /// The variable that counts its picks, if the ranking uses that.
    pub picks: Option<Var>,
}

#[derive(Clone, Copy)]
pub struct Facts {
    pub ty: Type,
    pub depth: u32,
    /// The number of operations to evaluate it, so a shared part counts each time.
    pub size: u32,
    /// Whether it may read the answer to a call.
    pub has_answer: bool,
    /// The union of [`bit_of`] for the variables that it reads.
    pub bits: u64,
}

/// A one-word Bloom filter: two sets of variables are disjoint if their bits are.
pub fn bit_of(var: Var) -> u64 {
    1 << (var % u64::BITS)
}

pub struct Exprs {
    forms: IndexSet<Form, FxBuildHasher>,
    facts: Vec<Facts>,
    pub groups: Vec<Group>,
}

impl Exprs {
    pub const FALSE: Expr = 0;
    pub const TRUE: Expr = 1;
    pub const UNKNOWN: Expr = 2;
    pub const NULL: Expr = 3;

    pub fn new() -> Self {
        let mut exprs = Self { forms: IndexSet::default(), facts: Vec::new(), groups: Vec::new() };
        exprs.add(Form::Constant(Value::bool(false)), Type::BOOL);
        exprs.add(Form::Constant(Value::bool(true)), Type::BOOL);
        exprs.add(Form::Unknown, Type::VAR);
        exprs.add(Form::Constant(Value::NULL), Type::VAR);
        exprs
    }

    pub fn form(&self, expr: Expr) -> &Form {
        &self.forms[expr as usize]
    }

    pub fn facts(&self, expr: Expr) -> Facts {
        self.facts[expr as usize]
    }

    pub fn constant(&self, expr: Expr) -> Option<Value> {
        if let Form::Constant(value) = *self.form(expr) { Some(value) } else { None }
    }

    pub fn add(&mut self, form: Form, ty: Type) -> Expr {
        let (index, is_new) = self.forms.insert_full(form);
        if is_new {
            let form = &self.forms[index];
            let bits = match *form {
                Form::Variable(var) => bit_of(var),
                Form::RanksFirst { .. } => u64::MAX,
                _ => 0,
            };
            let own = Facts { bits, ty, depth: 1, size: 1, has_answer: matches!(form, Form::RanksFirst { .. }) };
            let facts = form.parts().iter().map(|&part| self.facts(part)).fold(own, |all, part| Facts {
                ty,
                depth: all.depth.max(part.depth + 1),
                size: all.size.saturating_add(part.size),
                bits: all.bits | part.bits,
                has_answer: all.has_answer || part.has_answer,
            });
            self.facts.push(facts);
        }
        index as Expr
    }

    pub fn variable(&mut self, var: Var, ty: Type, is_answer: bool) -> Expr {
        let expr = self.add(Form::Variable(var), ty);
        self.facts[expr as usize].has_answer = is_answer;
        expr
    }

    pub fn not(&mut self, condition: Expr) -> Expr {
        match *self.form(condition) {
            Form::Not(inner) => inner,
            Form::Unknown => condition,
            _ if condition <= Self::TRUE => Self::TRUE - condition,
            _ => self.add(Form::Not(condition), Type::BOOL),
        }
    }

    pub fn join(&mut self, any: bool, conditions: impl IntoIterator<Item = Expr>) -> Expr {
        let (decisive, mut terms) = (Expr::from(any), Vec::new());
        for condition in conditions {
            match self.form(condition) {
                _ if condition == decisive => return decisive,
                _ if condition <= Self::TRUE => {}
                Form::Joined { any: same, terms: inner } if *same == any => terms.extend(inner),
                _ => terms.push(condition),
            }
        }
        match terms[..] {
            [] => Self::TRUE - decisive,
            [only] => only,
            _ => self.add(Form::Joined { any, terms: terms.into() }, Type::BOOL),
        }
    }

    /// Visits an expression and its parts, but not the conditions of a candidate's rivals.
    pub fn visit(&self, expr: Expr, visitor: &mut impl FnMut(&Form)) {
        visitor(self.form(expr));
        self.form(expr).parts().iter().for_each(|&part| self.visit(part, visitor));
    }

    /// The variables that [`Self::visit`] finds, each once, in ascending order.
    pub fn variables(&self, expr: Expr) -> Vec<Var> {
        let mut found = Vec::new();
        self.visit(expr, &mut |form| {
            if let Form::Variable(var) = form {
                found.push(*var);
            }
        });
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Splits a condition into terms that must all have their paired value for it to have the `wanted` one.
    pub fn conjuncts(&self, condition: Expr, wanted: bool, out: &mut Vec<(Expr, bool)>) {
        match self.form(condition) {
            Form::Not(inner) => self.conjuncts(*inner, !wanted, out),
            Form::Joined { any, terms } if *any != wanted => {
                terms.iter().for_each(|&term| self.conjuncts(term, wanted, out))
            }
            _ => out.push((condition, wanted)),
        }
    }
}

impl Form {
    pub fn parts(&self) -> &[Expr] {
        match self {
            Self::Apply(_, parts) => parts,
            Self::Joined { terms, .. } => terms,
            Self::Fails(inner) | Self::Not(inner) => std::slice::from_ref(inner),
            Self::Constant(_) | Self::Variable(_) | Self::Unknown | Self::RanksFirst { .. } => &[],
        }
    }

    /// The test and the operands, if this is a comparison.
    pub fn comparison(&self) -> Option<(Test, Expr, Expr)> {
        let Self::Apply(operation, parts) = self else { return None };
        let test = match operation {
            Operation::Compare(test, _) => *test,
            Operation::Base(Opcode::Equal) | Operation::Same => Test::EQ,
            Operation::Base(Opcode::GreaterThan) => Test::GT,
            Operation::Base(Opcode::LessThan) => Test::LT,
            _ => return None,
        };
        Some((test, parts[0], parts[1]))
    }

    /// The extension's opcode and the operands, if this is arithmetic.
    pub fn arithmetic(&self) -> Option<(Opcode, Expr, Expr)> {
        let Self::Apply(operation, parts) = self else { return None };
        let opcode = match operation {
            Operation::Arithmetic(opcode, _) => *opcode,
            Operation::Base(Opcode::Add) => Opcode::Sum,
            Operation::Base(Opcode::Subtract) => Opcode::Difference,
            Operation::Base(Opcode::Multiply) => Opcode::Product,
            Operation::Base(Opcode::Divide) => Opcode::Quotient,
            Operation::Base(Opcode::Modulus) => Opcode::Remainder,
            _ => return None,
        };
        Some((opcode, parts[0], parts[1]))
    }
}
