//! Finds the assignments that are tested as conditions.

use super::tree::{Assignment, Expression, Form, Item, Link, Statement, StatementKind, Unary};
use super::walk;
use crate::compile::{Problems, TestedAssignment};

pub fn warn(items: &[Item], source: &str, problems: &mut Problems) {
    let mut finder = Finder { source, problems };
    for statement in walk::top_level(items).chain(walk::functions(items).flat_map(|(_, function)| &function.body)) {
        walk::each_statement(std::slice::from_ref(statement), &mut |statement| finder.statement(statement));
    }
    walk::items(items, &mut |expression| {
        if let Form::Conditional(test, _) = &expression.form {
            finder.condition(test, false);
        }
    });
}

struct Finder<'a> {
    source: &'a str,
    problems: &'a mut Problems,
}

impl Finder<'_> {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::If(branches, _) => branches.iter().for_each(|(test, _)| self.condition(test, false)),
            StatementKind::While(test, _) | StatementKind::DoWhile(_, test) => self.condition(test, false),
            StatementKind::For(each) => each.condition.iter().for_each(|test| self.condition(test, true)),
            _ => {}
        }
    }

    fn condition(&mut self, test: &Expression, is_bare: bool) {
        if let Some((first, rest)) = test.as_logic() {
            self.condition(first, false);
            rest.iter().for_each(|(_, operand)| self.condition(operand, false));
        }
        match &test.form {
            Form::Unary(Unary::Not, operand) => self.condition(operand, false),
            Form::Assign(assignment) if assignment.operator.is_none() && !is_idiom(assignment) => {
                let Assignment { object, target, value, .. } = &**assignment;
                let span = object.as_ref().map_or(target.name.span, |object| object.span).to(value.span);
                let comparison = if matches!(value.form, Form::Text(_)) { "$=" } else { "==" };
                self.problems.extend(TestedAssignment { span, comparison, is_bare }.warning(self.source));
            }
            _ => {}
        }
    }
}

/// Whether it keeps a result in order to test it, as `while (%hit = next())` does, or updates its own variable.
fn is_idiom(Assignment { object, target, value, .. }: &Assignment) -> bool {
    // In `%a = 1 && f()`, only the 1 was meant for `%a`.
    let mut meant = value;
    while let Some((first, _)) = meant.as_logic() {
        meant = first;
    }
    let is_local = object.is_none() && !target.name.is_global() && target.indices.is_empty();
    let mut is_idiom = false;
    walk::expression(meant, &mut |part| {
        is_idiom |= match &part.form {
            Form::Call(..) | Form::Object(_) => true,
            Form::Access(_, links) => is_local || links.iter().any(|link| matches!(link, Link::Method(..))),
            Form::Variable(read) if !read.indices.is_empty() && is_local => true,
            Form::Variable(read) => {
                object.is_none() && read.indices.is_empty() && read.name.text.eq_ignore_ascii_case(&target.name.text)
            }
            _ => false,
        }
    });
    is_idiom
}
