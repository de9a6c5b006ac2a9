//! Runs pushes and calls on a stack of expressions.

use super::code::{Op, Read};
use crate::bytecode::{Opcode, Test};
use crate::lang::syntax::{Chain, MAX_NESTING};
use crate::lang::yarn::tree::{Expression, Form, Operator};
use crate::source::{Span, shorten};

/// Each by the name of the method that it calls, with its symbol and how tightly that binds.
pub const OPERATORS: [(&str, Operator, &str, u8); 14] = [
    ("And", Operator::Logic(Opcode::BitAnd), "and", 1),
    ("Or", Operator::Logic(Opcode::BitOr), "or", 1),
    ("Xor", Operator::Logic(Opcode::BitXor), "xor", 1),
    ("EqualTo", Operator::Equality(Test::EQ), "==", 2),
    ("NotEqualTo", Operator::Equality(Test::NE), "!=", 2),
    ("LessThan", Operator::Order(Test::LT), "<", 3),
    ("LessThanOrEqualTo", Operator::Order(Test::LE), "<=", 3),
    ("GreaterThan", Operator::Order(Test::GT), ">", 3),
    ("GreaterThanOrEqualTo", Operator::Order(Test::GE), ">=", 3),
    ("Add", Operator::Add, "+", 4),
    ("Minus", Operator::Arithmetic(Opcode::Difference), "-", 4),
    ("Multiply", Operator::Arithmetic(Opcode::Product), "*", 5),
    ("Divide", Operator::Arithmetic(Opcode::Quotient), "/", 5),
    ("Modulo", Operator::Remainder, "%", 5),
];

/// Expressions, each with its depth of nesting. The values that a store or a jump leaves on the real stack are never
/// read, so they are left out.
#[derive(Default)]
pub struct Stack<'a>(Vec<(Expression<'a>, usize)>);

impl<'a> Stack<'a> {
    /// False if the instruction is no part of an expression.
    pub fn run(&mut self, op: Op<'a>, span: Span) -> Read<bool> {
        let form = match op {
            Op::PushText(text) => Form::Text(text),
            Op::PushNumber(number) => Form::Number(number),
            Op::PushBool(truth) => Form::Bool(truth),
            Op::PushVariable(name) => Form::Variable(variable(name)?),
            Op::Call(name) => return self.call(name, span).map(|()| true),
            _ => return Ok(false),
        };
        self.0.push((Expression { form, span }, 0));
        Ok(true)
    }

    pub fn take(&mut self, count: usize) -> Read<Vec<Expression<'a>>> {
        Ok(self.take_with_depths(count)?.into_iter().map(|(expression, _)| expression).collect())
    }

    pub fn pop(&mut self) -> Read<Expression<'a>> {
        self.0.pop().map(|(expression, _)| expression).ok_or_else(|| EMPTY.into())
    }

    pub fn take_all(&mut self) -> Vec<Expression<'a>> {
        self.0.drain(..).map(|(expression, _)| expression).collect()
    }

    fn take_with_depths(&mut self, count: usize) -> Read<Vec<(Expression<'a>, usize)>> {
        Ok(self.0.split_off(self.0.len().checked_sub(count).ok_or(EMPTY)?))
    }

    fn call(&mut self, name: &'a str, span: Span) -> Read<()> {
        let Expression { form: Form::Number(count @ 0.0..), span: counted } = self.pop()? else {
            return Err("a call has no count of its arguments".into());
        };
        let mut given = self.take_with_depths(count as usize)?;
        let span = given.first().map_or(counted, |(first, _)| first.span).to(span);
        let mut depth = given.iter().map(|(_, depth)| depth + 1).max().unwrap_or(0);
        let operator =
            |method| OPERATORS.iter().find(|(known, ..)| *known == method).map(|&(_, operator, ..)| operator);
        let form = match (name.split_once('.').map(|(_, method)| method), given.len()) {
            (None, _) => Form::Call(name, given.into_iter().map(|(argument, _)| argument).collect()),
            (Some("Not"), 1) => Form::Not(Box::new(given.remove(0).0)),
            (Some("UnaryMinus"), 1) => Form::Negate(Box::new(given.remove(0).0)),
            (Some(method), 2) if let Some(operator) = operator(method) => {
                let ((right, right_depth), (left, left_depth)) = (given.remove(1), given.remove(0));
                let mut chain = match left.form {
                    Form::Chain(chain) => {
                        depth = left_depth.max(right_depth + 1);
                        chain
                    }
                    _ => Chain { first: Box::new(left), rest: Vec::new() },
                };
                chain.rest.push((operator, right));
                Form::Chain(chain)
            }
            (_, count) => return Err(format!("there is no operator `{}` of {count} operands", shorten(name, 60))),
        };
        if depth > MAX_NESTING {
            return Err(too_deep());
        }
        self.0.push((Expression { form, span }, depth));
        Ok(())
    }
}

const EMPTY: &str = "it takes more values than were pushed";

pub fn too_deep() -> String {
    format!("it is nested deeper than the limit of {MAX_NESTING} levels")
}

/// Checks that a name starts with `$`, so that it cannot clash with our hidden globals.
pub fn variable(name: &str) -> Read<&str> {
    if name.starts_with('$') { Ok(name) } else { Err(format!("`{}` is not a variable", shorten(name, 60))) }
}
