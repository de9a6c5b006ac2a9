//! Definitions and statements.

use super::Emitter;
use super::code::NO_FILE;
use super::expression::Operand;
use super::literal::quote;
use super::scope::Scope;
use crate::lang::torque::tree::{
    Binary, Expression, For, Foreach, Form, Function, Item, Link, Name, Statement, StatementKind, Switch,
};
use crate::source::Span;

/// JavaScript nests each `else if` in the one before, and its parsers recurse.
const MOST_ELSE_IFS: usize = 50;
/// A longer subject of a `switch` is written once, as a function, and not for each label.
const LONGEST_REPEATED_SUBJECT: usize = 60;

impl Emitter<'_> {
    pub fn top_level(mut self, items: &[Item]) {
        self.code.push("() => ");
        self.body(|emitter| items.iter().for_each(|item| emitter.item(item)));
    }

    /// Tells the runtime the line, for its warnings.
    pub fn note_line(&mut self, span: Span, separator: &str) {
        if span.file != NO_FILE {
            self.code.push(&format!("$.at({}){separator} ", self.file.position(span.start).line));
        }
    }

    fn item(&mut self, item: &Item) {
        match item {
            Item::Statement(statement) => self.statement(statement),
            Item::Function(function) => self.define(function),
            Item::Package { name, functions } => {
                self.code.line_for(name.span);
                self.code.push(&format!("$.package({}, () => ", quote(&name.text)));
                self.code.open();
                functions.iter().for_each(|function| self.define(function));
                self.code.close();
                self.code.push(");");
            }
        }
    }

    fn define(&mut self, function: &Function) {
        self.code.line_for(function.name.span);
        self.code.push(&match function.name.text.split_once("::") {
            Some((namespace, name)) => format!("$.registerMethod({}, {}, ", quote(namespace), quote(name)),
            None => format!("$.registerFunction({}, ", quote(&function.name.text)),
        });
        Emitter { code: self.code, file: self.file, scope: Scope::of_function(function), engine: self.engine }
            .function(function);
        self.code.push(");");
    }

    fn function(mut self, function: &Function) {
        let (mut declared, mut to_store) = (Vec::new(), Vec::new());
        for (position, parameter) in function.parameters.iter().enumerate() {
            let (name, is_in_place) = self.scope.parameter(parameter, position);
            declared.push(format!("{name} = \"\""));
            to_store.extend((!is_in_place).then_some((parameter, name)));
        }
        self.code.push(&format!("({}) => ", declared.join(", ")));
        self.body(|emitter| {
            to_store.into_iter().for_each(|(parameter, name)| emitter.bind(parameter, &name));
            function.body.iter().for_each(|statement| emitter.statement(statement));
        });
    }

    fn body(&mut self, write: impl FnOnce(&mut Self)) {
        self.code.open();
        let placeholder = self.code.placeholder();
        write(self);
        if let Some(declaration) = self.scope.declaration() {
            self.code.fill(placeholder, &declaration);
        }
        self.code.close();
    }

    /// A statement that gives a variable the value of a JavaScript name.
    fn bind(&mut self, variable: &Name, value: &str) {
        self.code.line_for(variable.span);
        self.write_variable(variable, &[], |emitter| emitter.code.push(value));
        self.code.push(";");
    }

    fn statement(&mut self, statement: &Statement) {
        self.scope.start_statement();
        self.code.line_for(statement.span);
        match &statement.kind {
            StatementKind::Expression(expression) => self.simple("", expression),
            StatementKind::Return(Some(value)) => self.simple("return ", value),
            StatementKind::Return(None) => self.code.push("return;"),
            StatementKind::Break => self.leave("break", statement.span),
            StatementKind::Continue => self.leave("continue", statement.span),
            StatementKind::If(branches, otherwise) => self.branches(branches, otherwise, Self::placed_condition),
            StatementKind::Switch(switch) => self.switch(switch),
            StatementKind::For(each) => self.counting_loop(each),
            StatementKind::Foreach(each) => self.foreach(each),
            StatementKind::While(condition, body) => {
                self.code.push("while (");
                self.placed_condition(condition);
                self.code.push(") ");
                self.loop_body(body, None);
            }
            StatementKind::DoWhile(body, condition) => {
                self.code.push("do ");
                self.loop_body(body, None);
                self.code.push(" while (");
                self.placed_condition(condition);
                self.code.push(");");
            }
        }
    }

    fn simple(&mut self, keyword: &str, expression: &Expression) {
        self.place(expression, ";");
        self.code.push(keyword);
        self.expression(expression);
        self.code.push(";");
    }

    fn leave(&mut self, keyword: &str, span: Span) {
        if self.scope.loops > 0 {
            return self.code.push(&format!("{keyword};"));
        }
        self.note_line(span, ";");
        self.code.push(&format!("$.warn(\"`{keyword}` is outside any loop\");"));
    }

    fn branches<Test>(
        &mut self,
        branches: &[(Test, Vec<Statement>)],
        otherwise: &[Statement],
        mut test: impl FnMut(&mut Self, &Test),
    ) {
        let label = (branches.len() > MOST_ELSE_IFS).then(|| self.scope.unique("choice"));
        if let Some(label) = &label {
            self.code.push(&format!("{label}: "));
            self.code.open();
        }
        for (index, (condition, body)) in branches.iter().enumerate() {
            self.scope.start_statement();
            match label {
                Some(_) => self.code.line("if ("),
                None => self.code.push(if index == 0 { "if (" } else { " else if (" }),
            }
            test(self, condition);
            self.code.push(") ");
            self.code.open();
            body.iter().for_each(|statement| self.statement(statement));
            label.iter().for_each(|label| self.code.line(&format!("break {label};")));
            self.code.close();
        }
        if label.is_none() && !otherwise.is_empty() {
            self.code.push(" else ");
            self.code.open();
        }
        otherwise.iter().for_each(|statement| self.statement(statement));
        if label.is_some() || !otherwise.is_empty() {
            self.code.close();
        }
    }

    /// As `if`, because `break` belongs to the loop and the subject is evaluated for each label.
    fn switch(&mut self, Switch { textual, subject, cases, default }: &Switch) {
        let is_numeric = !textual;
        let mut repeated = Operand::Tree(subject);
        if subject.span.range().len() > LONGEST_REPEATED_SUBJECT && subject.literal_number().is_none() {
            let name = self.scope.unique("subject");
            self.code.push(&format!("const {name} = () => "));
            self.expression(subject);
            self.code.push(";");
            self.code.line_for(subject.span);
            repeated = Operand::Code(format!("{name}()"));
        }
        let subject_may_warn = subject.contains(may_warn);
        self.branches(cases, default, |emitter, labels| {
            if subject_may_warn || labels.iter().any(|label| label.contains(may_warn)) {
                emitter.note_line(subject.span, ",");
            }
            for (index, label) in labels.iter().enumerate() {
                emitter.scope.start_statement();
                emitter.code.push(if index == 0 { "" } else { " || " });
                emitter.code.push(if is_numeric { "$.eq(" } else { "$.streq(" });
                let (own, other) = ((&repeated, subject), (&Operand::Tree(label), label));
                let label_first = is_numeric && label.literal_number().is_none();
                for (position, (operand, tree)) in
                    if label_first { [other, own] } else { [own, other] }.into_iter().enumerate()
                {
                    emitter.code.push(if position == 0 { "" } else { ", " });
                    if is_numeric {
                        emitter.operand_of(Binary::Equal, operand, tree)
                    } else {
                        emitter.operand(operand, false)
                    }
                }
                emitter.code.push(")");
            }
        });
    }

    fn counting_loop(&mut self, For { start, condition, step, body }: &For) {
        self.code.push("for (");
        start.iter().for_each(|start| self.placed(start));
        self.code.push("; ");
        condition.iter().for_each(|condition| self.placed_condition(condition));
        self.code.push("; ");
        step.iter().for_each(|step| self.placed(step));
        self.code.push(") ");
        self.loop_body(body, None);
    }

    fn foreach(&mut self, Foreach { words, variable, source, body }: &Foreach) {
        self.note_line(source.span, ";");
        let own = self.scope.variable(variable);
        let head = own.as_deref().unwrap_or("const $each");
        self.code.push(&format!("for ({head} of $.{}(", if *words { "words" } else { "members" }));
        self.expression(source);
        self.code.push(")) ");
        self.loop_body(body, own.is_none().then_some(variable));
    }

    /// `variable` first takes the value of `$each`.
    fn loop_body(&mut self, body: &[Statement], variable: Option<&Name>) {
        self.code.open();
        variable.iter().for_each(|variable| self.bind(variable, "$each"));
        self.scope.loops += 1;
        body.iter().for_each(|statement| self.statement(statement));
        self.scope.loops -= 1;
        self.code.close();
    }

    fn placed(&mut self, expression: &Expression) {
        self.place(expression, ",");
        self.expression(expression);
    }

    fn placed_condition(&mut self, condition: &Expression) {
        self.place(condition, ",");
        self.condition(condition);
    }

    fn place(&mut self, expression: &Expression, separator: &str) {
        if expression.contains(may_warn) {
            self.note_line(expression.span, separator);
        }
    }
}

/// Whether it may warn or fail at run time, and so needs its line noted. Joining text can fail.
fn may_warn(form: &Form) -> bool {
    match form {
        Form::Call(..) | Form::Object(_) => true,
        Form::Access(_, links) => links.iter().any(|link| matches!(link, Link::Method(..))),
        Form::Binary(_, rest) => rest.iter().any(|(operator, _)| matches!(operator, Binary::Join(_))),
        _ => false,
    }
}
