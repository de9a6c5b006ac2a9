//! Expressions. None can change a variable, so one may be read as late as its operator runs.

use super::{Access, Lowering};
use crate::bytecode::{Arg, Constant, Literal, Opcode, Test, Type};
use crate::lang::yarn::check::{Callee, Ty};
use crate::lang::yarn::release::Release;
use crate::lang::yarn::runtime::{
    ADD, COUNTED, DICE, EQUAL, FORMAT, FORMAT_WHOLE, REMAINDER, STRING, VISITED, VISITED_COUNT, WHOLE_REMAINDER,
    has_whole_style,
};
use crate::lang::yarn::tree::{Expression, Form, Operator};

const ZERO: Arg = Arg::Literal(Literal::Single(0.0));

impl Lowering<'_> {
    pub(super) fn value(&mut self, expression: &Expression) -> Arg {
        match &expression.form {
            Form::Variable(name) => self.variable(name),
            Form::Call(name, arguments) => self.call(name, arguments),
            Form::Not(inner) => {
                let inner = self.value(inner);
                self.not(inner)
            }
            Form::Negate(inner) => {
                let inner = self.value(inner);
                self.builder.compute(Opcode::Negate, Type::SINGLE, [inner.into()])
            }
            Form::Parentheses(inner) => self.value(inner),
            Form::Chain(chain) => {
                let first = self.value(&chain.first);
                chain.rest.iter().fold(first, |left, (operator, right)| self.operation(*operator, left, right))
            }
            _ => match self.symbols.constant(expression) {
                Some(Constant::Single(number)) => Arg::Literal(Literal::Single(number)),
                Some(Constant::Bool(truth)) => Arg::bool(truth),
                Some(Constant::Str(text)) => self.builder.text(&text),
                _ => Arg::NONE,
            },
        }
    }

    pub(super) fn push(&mut self, expression: &Expression) {
        let value = self.value(expression);
        self.builder.push(value);
    }

    /// A value that is about to become text. The game prints an integer with every digit, which a float may lack.
    pub(super) fn push_shown(&mut self, expression: &Expression) {
        /// Every whole number up to this is a float, and prints the same as one.
        const EXACT: f32 = (1 << f32::MANTISSA_DIGITS) as f32;
        let is_small = |bound| matches!(self.symbols.constant(bound), Some(Constant::Single(bound)) if bound <= EXACT);
        let value = match &expression.form {
            Form::Parentheses(inner) => return self.push_shown(inner),
            Form::Call(name, given) if self.is_whole(expression) && !(*name == DICE && given.iter().all(is_small)) => {
                given.iter().for_each(|argument| self.push(argument));
                self.builder.call(Opcode::CallBuiltin, name, given.len(), Type::INT)
            }
            Form::Chain(chain) => match chain.rest.split_last() {
                Some(((Operator::Remainder, divisor), before)) if !is_small(divisor) => {
                    let first = self.value(&chain.first);
                    let left =
                        before.iter().fold(first, |left, (operator, right)| self.operation(*operator, left, right));
                    let operands = [self.builder.push(left), self.value(divisor)];
                    self.builder.builtin(WHOLE_REMAINDER, &operands, Type::INT)
                }
                _ => self.value(expression),
            },
            _ => self.value(expression),
        };
        self.builder.push(value);
    }

    pub(super) fn not(&mut self, value: Arg) -> Arg {
        self.builder.compute(Opcode::IsFalse, Type::BOOL, [value.into()])
    }

    pub(super) fn assignment(&mut self, name: &str, operator: Option<Operator>, value: &Expression) {
        let Access::Stored(target) = self.variables[name] else { return };
        let value = match operator {
            Some(operator) => {
                let old = self.variable(name);
                self.operation(operator, old, value)
            }
            None => self.value(value),
        };
        self.builder.store(target, value);
    }

    fn variable(&mut self, name: &str) -> Arg {
        match self.variables[name] {
            Access::Stored(global) if global.ty() == Type::VAR => {
                let value = self.builder.convert(global, self.symbols.vm_type(self.symbols.variables[name].ty));
                self.builder.push(value)
            }
            Access::Stored(global) => global,
            Access::Smart(routine, ty) => self.builder.compute(Opcode::Call, ty, [routine.into(), 0.into()]),
        }
    }

    fn operation(&mut self, operator: Operator, left: Arg, right: &Expression) -> Arg {
        let left = if operator == Operator::Remainder { self.builder.push(left) } else { left };
        let right = self.value(right);
        match (operator, left.ty()) {
            (Operator::Remainder, _) => self.builder.builtin(REMAINDER, &[left, right], Type::SINGLE),
            (Operator::Add, Type::VAR) => self.builder.builtin(ADD, &[left, right], Type::VAR),
            (Operator::Equality(test), Type::VAR) => {
                let same = self.builder.builtin(EQUAL, &[left, right], Type::BOOL);
                if test == Test::EQ { same } else { self.not(same) }
            }
            (Operator::Add, _) => self.builder.binary(Opcode::Sum, left, right),
            (Operator::Arithmetic(opcode) | Operator::Logic(opcode), _) => self.builder.binary(opcode, left, right),
            (Operator::Order(test) | Operator::Equality(test), _) => {
                self.builder.compare(test, Type::BOOL, left, right)
            }
        }
    }

    fn call(&mut self, name: &str, arguments: &[Expression]) -> Arg {
        let (opcode, name, result) = match (self.symbols.functions[name], name, arguments) {
            // The count is read directly and not by a built-in, so that `explore` sees how it is compared.
            (Callee::Library(_), VISITED | VISITED_COUNT, [Expression { form: Form::Text(node), .. }]) => {
                let count = self.counters.get(node).or(self.uncounted.get(node)).copied().unwrap_or(ZERO);
                return if name == VISITED { self.builder.compare(Test::GT, Type::BOOL, count, ZERO) } else { count };
            }
            (Callee::Library(function), VISITED | VISITED_COUNT, [node]) if self.is_typed => {
                self.push(node);
                let node = self.builder.call(Opcode::CallBuiltin, COUNTED, 1, Type::STR);
                return self.builder.builtin(name, &[node], self.symbols.vm_type(Some(function.result)));
            }
            (Callee::Library(_), FORMAT, [pattern, value])
                if self.is_whole(value) && !matches!(pattern.form, Form::Text(text) if !has_whole_style(text)) =>
            {
                (Opcode::CallBuiltin, FORMAT_WHOLE, Some(Ty::Text))
            }
            (Callee::Library(function), ..) => (Opcode::CallBuiltin, name, Some(function.result)),
            (Callee::Game(result), ..) => (Opcode::CallGame, name, result),
        };
        let shows = opcode == Opcode::CallBuiltin && matches!(name, STRING | FORMAT | FORMAT_WHOLE);
        arguments.iter().for_each(|argument| if shows { self.push_shown(argument) } else { self.push(argument) });
        self.builder.call(opcode, name, arguments.len(), self.symbols.vm_type(result))
    }

    /// Whether the game has an integer here. Arithmetic, or a variable, makes a float of it.
    fn is_whole(&self, expression: &Expression) -> bool {
        match &expression.form {
            Form::Parentheses(inner) => self.is_whole(inner),
            Form::Call(name, _) => {
                matches!(self.symbols.functions[name], Callee::Library(function) if function.is_whole)
                    && (self.release == Release::Three || *name == DICE)
            }
            Form::Chain(chain) => matches!(chain.rest.last(), Some((Operator::Remainder, _))),
            _ => false,
        }
    }
}
