//! Variables and fields, and the temporaries that keep TorqueScript's order of evaluation.

use super::Emitter;
use super::expression::{Operand, function_of};
use super::literal::quote;
use crate::lang::torque::tree::{Assignment, Expression, Form, Name};

impl Emitter<'_> {
    pub fn assignment(&mut self, Assignment { object, target, operator, value }: &Assignment) {
        let parts: Vec<_> = [value].into_iter().chain(&target.indices).chain(object).collect();
        // The runtime itself rounds what is passed, and what goes into a field.
        let rounding = match operator {
            _ if !self.engine.narrow => None,
            Some(operator) => operator.is_float().then_some("$.single"),
            None if value.is_float() => Some("$.single"),
            None => value.may_be_precise().then_some("$.printed"),
        };
        self.in_order(&parts, operator.is_some(), |emitter, operands| {
            let Some((value, rest)) = operands.split_first() else { return };
            let (indices, object) = rest.split_at(target.indices.len());
            let field = |emitter: &mut Self, function: &str, object: &Operand| {
                emitter.code.push(function);
                emitter.operand(object, false);
                emitter.code.push(", ");
                emitter.field_name(&target.name, indices);
            };
            let new_value = |emitter: &mut Self| {
                let Some(operator) = operator else { return emitter.operand(value, false) };
                emitter.code.push(&format!("{}(", function_of(*operator)));
                if let Some(object) = object.first() {
                    field(emitter, "$.prop(", object);
                    emitter.code.push(")");
                } else {
                    emitter.within(rounding, |emitter| emitter.read_variable(&target.name, indices));
                }
                emitter.code.push(", ");
                emitter.operand_of(*operator, value, parts[0]);
                emitter.code.push(")");
            };
            let stored = |emitter: &mut Self| emitter.within(rounding, new_value);
            let Some(object) = object.first() else { return emitter.write_variable(&target.name, indices, stored) };
            field(emitter, "$.setProp(", object);
            emitter.code.push(", ");
            new_value(emitter);
            emitter.code.push(")");
        });
    }

    pub fn read_variable(&mut self, name: &Name, indices: &[Operand]) {
        if let Some(variable) = self.scope.variable(name) {
            return self.code.push(&variable);
        }
        self.open_store("get", name, indices);
        self.code.push(")");
    }

    pub fn write_variable(&mut self, name: &Name, indices: &[Operand], value: impl FnOnce(&mut Self)) {
        if let Some(variable) = self.scope.variable(name) {
            self.code.push(&format!("{variable} = "));
            return value(self);
        }
        self.open_store("set", name, indices);
        self.code.push(", ");
        value(self);
        self.code.push(")");
    }

    pub fn field_name(&mut self, name: &Name, indices: &[Operand]) {
        self.code.mark(name.span);
        if indices.is_empty() {
            return self.code.push(&quote(&name.text));
        }
        self.code.push(&format!("$.indexed({}", quote(&name.text)));
        self.further(indices);
        self.code.push(")");
    }

    /// Lets `write` use the parts in any order, while they behave as if evaluated in the given one. Where a script
    /// could tell the difference, they go into temporaries first. With `rereads`, `write` may also repeat them and read
    /// variables.
    pub fn in_order(&mut self, parts: &[&Expression], rereads: bool, write: impl FnOnce(&mut Self, &[Operand])) {
        let mut early: Vec<_> = parts.iter().map(|_| false).collect();
        if parts.iter().any(|part| part.has_effect()) {
            let assigns = parts.iter().any(|part| part.contains(|form| matches!(form, Form::Assign(_))));
            early = parts.iter().map(|part| !self.is_stable(part, assigns)).collect();
        }
        if let Some(last) = early.iter_mut().rfind(|early| **early).filter(|_| !rereads) {
            *last = false;
        }
        let is_sequence = early.contains(&true);
        self.code.push(if is_sequence { "(" } else { "" });
        let operands = parts.iter().zip(early).map(|(part, early)| {
            if !early {
                return Operand::Tree(part);
            }
            let temporary = self.scope.temporary();
            self.code.push(&format!("{temporary} = "));
            self.expression(part);
            self.code.push(", ");
            Operand::Code(temporary)
        });
        let operands: Vec<_> = operands.collect();
        write(self, &operands);
        self.code.push(if is_sequence { ")" } else { "" });
    }

    /// Whether its value is the same whenever it is read. No call can change a JavaScript variable.
    fn is_stable(&self, part: &Expression, among_assignments: bool) -> bool {
        match &part.form {
            Form::Number(_) | Form::Text(_) => true,
            Form::Variable(variable) => !among_assignments && self.scope.is_variable(&variable.name),
            _ => false,
        }
    }

    fn open_store(&mut self, method: &str, name: &Name, indices: &[Operand]) {
        let store = if name.is_global() { "$g" } else { "$l" };
        self.code.push(&format!("{store}.{method}({}", quote(&name.text[1..])));
        self.further(indices);
    }
}
