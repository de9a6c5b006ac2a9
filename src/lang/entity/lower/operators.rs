//! Operators, and conditions as jumps.

use super::types::is_number;
use super::{Lowered, Lowering, is_shared};
use crate::bytecode::{Arg, Literal, Opcode, Test, Type};
use crate::compile::Label;
use crate::lang::entity::constant::{evaluate_start, is_bitwise};
use crate::lang::entity::parse::spelling;
use crate::lang::entity::tree::{Expression, Form, Operator, Unary};
use crate::lang::syntax::Chain;

/// The type that two numbers are worked on as.
pub fn common_number(a: Type, b: Type) -> Option<Type> {
    (is_number(a) && is_number(b)).then_some(if a == b { a } else { Type::FLOAT })
}

/// The type that both operands are taken as, if the operator applies to them.
fn operand_type(operator: Operator, a: Type, b: Type) -> Option<Type> {
    let both = |allowed: &[Type]| [a, b].iter().all(|ty| allowed.contains(ty));
    let has = |ty| a == ty || b == ty;
    let numeric = || common_number(a, b).or(both(&[Type::INT, Type::FLOAT, Type::VAR]).then_some(Type::VAR));
    match operator {
        Operator::Arithmetic(opcode) if is_bitwise(opcode) => both(&[Type::INT, Type::VAR]).then_some(Type::INT),
        Operator::Arithmetic(Opcode::Sum) if has(Type::STR) => Some(Type::STR),
        Operator::Compare(_) if both(&[Type::STR]) => Some(Type::STR),
        Operator::Compare(_) if both(&[Type::STR, Type::VAR]) => Some(Type::VAR),
        Operator::Compare(Test::EQ | Test::NE) if a.is_entity() && b.is_entity() => Some(Type::ENTITY),
        Operator::Compare(Test::EQ | Test::NE) => {
            let comparable = has(Type::VAR) || a == b || both(&[Type::INT, Type::FLOAT, Type::STR]);
            numeric().or(comparable.then_some(Type::VAR))
        }
        _ => numeric(),
    }
}

impl<'a> Lowering<'a> {
    /// Jumps if the truth of a condition is `when`.
    pub(super) fn jump_if(&mut self, condition: &Expression<'a>, when: bool, target: Label) -> Lowered<()> {
        match &condition.form {
            Form::Unary(Unary::Not, operand) => self.jump_if(operand, !when, target)?,
            Form::Logic { any, operands } => {
                let past = self.builder.label();
                for (position, operand) in operands.iter().enumerate() {
                    if *any == when || position + 1 == operands.len() {
                        self.jump_if(operand, when, target)?;
                    } else {
                        self.jump_if(operand, *any, past)?;
                    }
                }
                self.builder.bind(past);
            }
            _ => {
                let value = self.value(condition)?;
                self.builder.jump_if(value, when, target);
            }
        }
        Ok(())
    }

    pub(super) fn truth_by_jumps(&mut self, condition: &Expression<'a>) -> Lowered<Arg> {
        let (fails, end) = (self.builder.label(), self.builder.label());
        self.jump_if(condition, false, fails)?;
        self.builder.push(Arg::int(1));
        self.builder.jump(end);
        self.builder.bind(fails);
        let truth = self.builder.push(Arg::int(0));
        self.builder.bind(end);
        Ok(truth)
    }

    pub(super) fn unary(&mut self, operator: Unary, operand: &Expression<'a>) -> Lowered<Arg> {
        let value = self.value(operand)?;
        Ok(match (operator, value.ty()) {
            (Unary::Not, _) => self.is_false(value),
            (Unary::Negate, Type::INT | Type::FLOAT | Type::VAR) => self.negate(value),
            (Unary::Complement, Type::INT | Type::VAR) => {
                let value = self.coerce(value, Type::INT);
                self.builder.binary(Opcode::BitXor, value, Arg::int(-1))
            }
            (Unary::Negate, ty) => return Err(self.error(format!("`-` does not apply to `{}`", self.type_info(ty)))),
            (Unary::Complement, ty) => {
                return Err(self.error(format!("`~` does not apply to `{}`", self.type_info(ty))));
            }
        })
    }

    /// Multiplies by -1, because the fast path has that operation.
    pub(super) fn negate(&mut self, value: Arg) -> Arg {
        let minus_one = if value.ty() == Type::FLOAT { Arg::Literal(Literal::Float(-1.0)) } else { Arg::int(-1) };
        self.builder.binary(Opcode::Product, value, minus_one)
    }

    pub(super) fn chain(&mut self, chain: &Chain<Operator, Expression<'a>>) -> Lowered<Arg> {
        let (first, done) = match evaluate_start(chain, &|name| self.constant(name)) {
            Some((known, links)) => (self.literal(&known), links),
            None => (self.value(&chain.first)?, 0),
        };
        chain.rest[done..].iter().try_fold(first, |left, (operator, right)| self.apply(*operator, left, right))
    }

    /// Works out the right operand, and then the operator.
    pub(super) fn apply(&mut self, operator: Operator, left: Arg, right: &Expression<'a>) -> Lowered<Arg> {
        let left = match operator {
            Operator::Xor => self.is_false(left),
            _ => self.pin(left, is_shared(left) && self.may_change(right)),
        };
        let right = self.value(right)?;
        Ok(match operator {
            Operator::Xor => {
                let right = self.is_false(right);
                self.builder.compare(Test::NE, Type::INT, left, right)
            }
            Operator::Arithmetic(opcode) => {
                let (left, right) = self.operands(operator, left, right)?;
                self.builder.binary(opcode, left, right)
            }
            Operator::Compare(test) => {
                let (left, right) = self.operands(operator, left, right)?;
                self.builder.compare(test, Type::INT, left, right)
            }
        })
    }

    fn operands(&mut self, operator: Operator, left: Arg, right: Arg) -> Lowered<(Arg, Arg)> {
        let Some(ty) = operand_type(operator, left.ty(), right.ty()) else {
            let (a, b) = (self.type_info(left.ty()), self.type_info(right.ty()));
            let help = [left, right].iter().all(|each| is_number(each.ty()) || each.ty() == Type::STR);
            let problem = self.error(format!("`{}` does not apply to `{a}` and `{b}`", spelling(operator)));
            return Err(problem.maybe_help(help.then(|| "convert with `as`".into())));
        };
        // The left operand alone tells the instruction that these are variants or entities.
        let right = if ty == Type::VAR || ty == Type::ENTITY { right } else { self.coerce(right, ty) };
        Ok((self.coerce(left, ty), right))
    }

    fn is_false(&mut self, value: Arg) -> Arg {
        if value.ty() == Type::INT {
            self.builder.compare(Test::EQ, Type::INT, value, Arg::int(0))
        } else {
            self.builder.compute(Opcode::IsFalse, Type::INT, [value.into()])
        }
    }
}
