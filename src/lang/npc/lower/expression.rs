//! Turns expressions into code. Operands are evaluated from left to right.

use super::Lowering;
use crate::bytecode::{Arg, Global, Opcode, Role, Type};
use crate::compile::Label;
use crate::debuginfo::TypeInfo;
use crate::lang::npc::library::INT_TYPE;
use crate::lang::npc::tree::{Binary, Effect, Expression, Form, Unary};
use crate::lang::syntax::{Chain, Token};
use crate::source::{Problem, Span, did_you_mean};

impl<'a> Lowering<'a> {
    /// A value that is passed on as it is, and so may be a string. A game function's result must have the type
    /// `wanted`.
    pub fn value(&mut self, expression: &Expression<'a>, wanted: Type) -> Arg {
        let span = expression.span;
        match &expression.form {
            Form::Number(number) => Arg::int(*number),
            Form::Text(text) => self.builder.text(text),
            Form::Variable(name) => self.variable(*name),
            Form::Call(name, arguments) => self.call(*name, arguments, span, Some(wanted)),
            Form::Unary(operator, operand) => {
                let operand = self.int(operand);
                self.builder.at(span);
                match operator {
                    Unary::Not => self.builder.compute(Opcode::IsFalse, Type::INT, [operand.into()]),
                    Unary::Negate => self.builder.compute(Opcode::Negate, Type::INT, [operand.into()]),
                    Unary::Complement => self.builder.binary(Opcode::BitXor, operand, Arg::int(-1)),
                }
            }
            Form::Binary(chain) => self.chain(chain),
            Form::Logical { .. } => {
                let constant = |truth| Expression::new(Form::Number(truth), span);
                self.select([(expression, &constant(1))], &constant(0), Self::push_int);
                Arg::stack(Type::INT)
            }
            Form::Conditional { cases, otherwise } => {
                self.select(cases.iter().map(|(test, value)| (test, value)), otherwise, Self::push_int);
                Arg::stack(Type::INT)
            }
            Form::Assign { targets, value } => {
                let value = self.int(value);
                self.builder.at(span);
                targets.iter().rfold(value, |value, &(name, arithmetic)| self.assign(name, arithmetic, value))
            }
            &Form::Step { variable, opcode, postfix } => {
                self.builder.at(span);
                let before = postfix.then(|| self.int_variable(variable)).map(|old| self.builder.push(old));
                let after = self.assign(variable, Some(opcode), Arg::int(1));
                before.unwrap_or(after)
            }
        }
    }

    /// A value to compute with or to store.
    pub fn int(&mut self, expression: &Expression<'a>) -> Arg {
        let value = self.value(expression, Type::INT);
        self.require_int(value, expression.span)
    }

    /// Evaluates for the effects alone. A game function whose result goes nowhere needs no answer.
    pub fn perform(&mut self, expression: &Expression<'a>) {
        let value = match &expression.form {
            Form::Call(name, arguments) => self.call(*name, arguments, expression.span, None),
            &Form::Step { variable, opcode, .. } => self.assign(variable, Some(opcode), Arg::int(1)),
            Form::Conditional { cases, otherwise } => {
                return self.select(cases.iter().map(|(test, value)| (test, value)), otherwise, Self::perform);
            }
            Form::Logical { decisive, operands } => {
                let (Some((last, tests)), end) = (operands.split_last(), self.builder.label()) else { return };
                tests.iter().for_each(|test| self.jump_if(test, *decisive, end));
                self.perform(last);
                return self.builder.bind(end);
            }
            _ => self.int(expression),
        };
        self.builder.discard(value);
    }

    /// Jumps if the truth of an expression is `when`.
    pub fn jump_if(&mut self, expression: &Expression<'a>, when: bool, target: Label) {
        match &expression.form {
            Form::Unary(Unary::Not, operand) => self.jump_if(operand, !when, target),
            Form::Logical { decisive, operands } => {
                let (Some((last, tests)), past) = (operands.split_last(), self.builder.label()) else { return };
                let decided = if *decisive == when { target } else { past };
                tests.iter().for_each(|test| self.jump_if(test, *decisive, decided));
                self.jump_if(last, when, target);
                self.builder.bind(past);
            }
            _ => {
                let value = self.int(expression);
                self.builder.jump_if(value, when, target);
            }
        }
    }

    /// A variable that is about to be written, which is enough to make it exist.
    pub fn target(&mut self, name: Token<'a>) -> Arg {
        self.variables.insert(name.text);
        // Only a host file makes variables that are not plain ints: parameters, and ones the script never names.
        let known = self.context.and_then(|context| context.global(name.text));
        match known.filter(|global| global.ty != Type::INT || global.role != Role::Variable) {
            Some(global) => self.builder.global(global, None),
            None => self.builder.global(&Global::new(name.text, Type::INT), Some(TypeInfo::one(INT_TYPE))),
        }
    }

    /// A variable that is read. At the prompt, an unknown one is an error, and not a zero.
    fn variable(&mut self, name: Token<'a>) -> Arg {
        let is_new = !self.variables.contains(name.text);
        if let Some(context) = self.context.filter(|context| is_new && context.global(name.text).is_none()) {
            let known = context.global_names().chain(context.aliases.iter().map(|(alias, _)| alias.as_str()));
            let problem = Problem::error(name.span, format!("there is no variable `{}`", name.text));
            self.problems.add(problem.maybe_help(did_you_mean(name.text, known)));
        }
        self.target(name)
    }

    fn int_variable(&mut self, name: Token<'a>) -> Arg {
        let variable = self.variable(name);
        self.require_int(variable, name.span)
    }

    fn require_int(&mut self, value: Arg, span: Span) -> Arg {
        if value.ty() == Type::STR {
            let problem = Problem::error(span, "a string cannot be stored or computed with");
            self.problems.add(problem.help("variables hold integers; a string can only be an argument of a call"));
        }
        self.builder.coerce(value, Type::INT)
    }

    fn push_int(&mut self, expression: &Expression<'a>) {
        let value = self.int(expression);
        self.builder.push(value);
    }

    fn assign(&mut self, name: Token<'a>, arithmetic: Option<Opcode>, value: Arg) -> Arg {
        let value = arithmetic.map_or(value, |opcode| {
            let old = self.int_variable(name);
            self.builder.binary(opcode, old, value)
        });
        let target = self.target(name);
        self.builder.store(target, value);
        self.require_int(target, name.span)
    }

    fn chain(&mut self, chain: &Chain<Binary, Expression<'a>>) -> Arg {
        let mut left = self.int(&chain.first);
        for (operator, operand) in &chain.rest {
            if operand.effect == Effect::Writes {
                left = self.builder.pin(left);
            }
            let right = self.int(operand);
            self.builder.at(chain.first.span.to(operand.span));
            left = match *operator {
                Binary::Arithmetic(opcode) => self.builder.binary(opcode, left, right),
                Binary::Compare(test) => self.builder.compare(test, Type::INT, left, right),
            };
        }
        left
    }

    /// Runs the code that `lower` makes of the first case whose test holds.
    fn select<'e>(
        &mut self,
        cases: impl IntoIterator<Item = (&'e Expression<'a>, &'e Expression<'a>)>,
        otherwise: &Expression<'a>,
        lower: fn(&mut Self, &Expression<'a>),
    ) where
        'a: 'e,
    {
        let end = self.builder.label();
        for (test, value) in cases {
            let next = self.builder.label();
            self.jump_if(test, false, next);
            lower(self, value);
            self.builder.jump(end);
            self.builder.bind(next);
        }
        lower(self, otherwise);
        self.builder.bind(end);
    }
}
