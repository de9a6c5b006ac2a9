//! What `check` warns of: variables that nothing sets, and assignments in conditions.

use super::tree::{Effect, Expression, Form, Script, Statement, Unary};
use crate::compile::{Problems, Request, SET_OR_LIST, Suspects, TestedAssignment, Uses};

pub fn warn(script: &Script, request: &Request, problems: &mut Problems) {
    let mut adviser = Adviser { request, problems, uses: Uses::default() };
    adviser.uses.write_from_host(&request.game, "");
    adviser.statements(&script.declarations);
    adviser.statements(&script.body);
    adviser.uses.warn(Suspects::All, SET_OR_LIST, adviser.problems);
}

struct Adviser<'a> {
    request: &'a Request,
    problems: &'a mut Problems,
    uses: Uses,
}

impl Adviser<'_> {
    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match statement {
                Statement::Expression(expression) => self.expression(expression),
                Statement::Block(inner) => self.statements(inner),
                Statement::If { branches, otherwise } => {
                    for (head, body) in branches {
                        self.condition(&head.test);
                        self.statements(body);
                    }
                    self.statements(otherwise);
                }
                Statement::Switch { head, arms } => {
                    self.expression(&head.test);
                    arms.iter().for_each(|arm| self.statements(&arm.body));
                }
                _ => {}
            }
        }
    }

    fn condition(&mut self, test: &Expression) {
        match &test.form {
            Form::Unary(Unary::Not, operand) => return self.condition(operand),
            Form::Logical { operands, .. } => return operands.iter().for_each(|operand| self.condition(operand)),
            Form::Assign { targets, value } => {
                if matches!(targets.first(), Some((target, None)) if !is_idiom(target.text, value)) {
                    let tested = TestedAssignment { span: test.span, comparison: "==", is_bare: false };
                    self.problems.extend(tested.warning(self.request.files[test.span.file as usize].text()));
                }
            }
            _ => {}
        }
        self.expression(test);
    }

    fn expression(&mut self, expression: &Expression) {
        match &expression.form {
            Form::Number(_) | Form::Text(_) => {}
            Form::Variable(name) => self.uses.read(name.text, name.span),
            Form::Call(_, parts) | Form::Logical { operands: parts, .. } => {
                parts.iter().for_each(|part| self.expression(part));
            }
            Form::Unary(_, operand) => self.expression(operand),
            Form::Binary(chain) => {
                self.expression(&chain.first);
                chain.rest.iter().for_each(|(_, operand)| self.expression(operand));
            }
            Form::Conditional { cases, otherwise } => {
                for (test, value) in cases {
                    self.condition(test);
                    self.expression(value);
                }
                self.expression(otherwise);
            }
            Form::Assign { targets, value } => {
                targets.iter().for_each(|(name, _)| self.uses.write(name.text));
                self.expression(value);
            }
            Form::Step { variable, .. } => self.uses.write(variable.text),
        }
    }
}

/// Whether an assignment keeps a result in order to test it, as `if (pick = wait(0))` does, or updates its own
/// variable.
fn is_idiom(target: &str, value: &Expression) -> bool {
    match &value.form {
        // In `a = 1 && f()`, only the 1 was meant for `a`.
        Form::Logical { operands, .. } => operands.first().is_some_and(|first| is_idiom(target, first)),
        Form::Variable(name) => name.text == target,
        Form::Unary(_, operand) => is_idiom(target, operand),
        Form::Binary(chain) => {
            is_idiom(target, &chain.first) || chain.rest.iter().any(|(_, operand)| is_idiom(target, operand))
        }
        _ => value.effect != Effect::None,
    }
}
