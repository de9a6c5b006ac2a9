//! Constant folding, with the same results as the VM. An operation that would fail is left for run time.

use std::rc::Rc;

use super::lexer::scalar_named;
use super::library::{Rules, float_text};
use super::tree::{Expression, Form, Known, Operator, Unary};
use crate::bytecode::{Constant, Opcode, Scalar, Shape};
use crate::lang::syntax::Chain;
use crate::vm::Semantics;

/// Longer text is joined as the script runs, where the heap limit holds.
const LONGEST_JOIN: usize = 4096;

/// Gives the value of a name, if that is a constant.
pub type Constants<'a> = &'a dyn Fn(&str) -> Option<Known>;

pub fn evaluate(expression: &Expression, constants: Constants) -> Option<Known> {
    match &expression.form {
        Form::Known(known) => Some(known.clone()),
        Form::Name(name) => constants(name.text),
        Form::Unary(operator, operand) => match (operator, evaluate(operand, constants)?) {
            (Unary::Not, known) => Some(Known::Int((!known.truth()).into())),
            (Unary::Negate, Known::Int(number)) => Some(Known::Int(number.wrapping_neg())),
            (Unary::Negate, Known::Float(number)) => Some(Known::Float(-number)),
            (Unary::Complement, Known::Int(number)) => Some(Known::Int(!number)),
            _ => None,
        },
        Form::Binary(chain) => {
            evaluate_start(chain, constants).filter(|(_, links)| *links == chain.rest.len()).map(|(known, _)| known)
        }
        Form::Logic { any, operands } => {
            let decides = |decided, operand| Some(decided | (evaluate(operand, constants)?.truth() == *any));
            Some(Known::Int((operands.iter().try_fold(false, decides)? == *any).into()))
        }
        Form::As(operand, ty) if ty.shape == Shape::One => {
            evaluate(operand, constants)?.convert(scalar_named(ty.element.text)?)
        }
        _ => None,
    }
}

/// The value of the longest constant start of a chain, and how many operators that covers.
pub fn evaluate_start(chain: &Chain<Operator, Expression>, constants: Constants) -> Option<(Known, usize)> {
    let mut known = evaluate(&chain.first, constants)?;
    for (links, (operator, right)) in chain.rest.iter().enumerate() {
        match evaluate(right, constants).and_then(|right| known.apply(*operator, &right)) {
            Some(result) => known = result,
            None => return Some((known, links)),
        }
    }
    Some((known, chain.rest.len()))
}

impl Known {
    pub fn truth(&self) -> bool {
        match self {
            Self::Str(text) => !text.is_empty(),
            _ => self.number().abs() > 0.0,
        }
    }

    /// None for a type that no literal has.
    pub fn convert(&self, to: Scalar) -> Option<Self> {
        match to {
            Scalar::Int => Some(Self::Int(self.number() as i64 as i32)),
            Scalar::Float => Some(Self::Float(self.number())),
            Scalar::Str => Some(Self::Str(self.text())),
            _ => None,
        }
    }

    pub fn initial(&self) -> Constant {
        match self {
            Self::Int(number) => Constant::Int(*number),
            Self::Float(number) => Constant::Float(*number),
            Self::Str(text) => Constant::Str(text.to_string()),
        }
    }

    fn number(&self) -> f64 {
        match self {
            Self::Int(number) => (*number).into(),
            Self::Float(number) => *number,
            Self::Str(text) => Rules.number(text),
        }
    }

    fn text(&self) -> Rc<str> {
        match self {
            Self::Str(text) => text.clone(),
            _ => float_text(self.number()).into(),
        }
    }

    fn apply(&self, operator: Operator, right: &Self) -> Option<Self> {
        let has_text = matches!(self, Self::Str(_)) || matches!(right, Self::Str(_));
        match (operator, self, right) {
            (Operator::Xor, ..) => Some(Self::Int((self.truth() != right.truth()).into())),
            (Operator::Arithmetic(Opcode::Sum), ..) if has_text => {
                let (a, b) = (self.text(), right.text());
                (a.len() + b.len() <= LONGEST_JOIN).then(|| Self::Str(format!("{a}{b}").into()))
            }
            _ if has_text => None,
            (Operator::Compare(test), ..) => {
                Some(Self::Int(test.holds(self.number().partial_cmp(&right.number())).into()))
            }
            (Operator::Arithmetic(opcode), Self::Int(a), Self::Int(b)) => {
                crate::vm::int_arithmetic(opcode, *a, *b).ok().map(Self::Int)
            }
            (Operator::Arithmetic(opcode), ..) => {
                let result = || Self::Float(crate::vm::float_arithmetic(opcode, self.number(), right.number()));
                (!is_bitwise(opcode)).then(result)
            }
        }
    }
}

pub fn is_bitwise(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::BitAnd | Opcode::BitOr | Opcode::BitXor | Opcode::ShiftLeft | Opcode::ShiftRight)
}
