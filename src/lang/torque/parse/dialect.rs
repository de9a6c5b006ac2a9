//! Where an engine's dialect differs, the parser writes the difference into the tree, so that neither back end need
//! know.

use super::Parser;
use crate::lang::torque::engine::Integers;
use crate::lang::torque::lexer;
use crate::lang::torque::runtime::intrinsic::LEFT_OVER;
use crate::lang::torque::tree::{
    Assignment, Binary, Expression, Form, Indexed, Link, Name, Statement, StatementKind, Switch,
};
use crate::source::Span;

impl Parser<'_> {
    /// An integer keeps all its digits, where a float would not.
    pub(super) fn number(&self, literal: &str) -> Form {
        let (number, is_decimal) = (lexer::number(literal), literal.bytes().all(|byte| byte.is_ascii_digit()));
        let is_hexadecimal = literal.contains(['x', 'X']);
        let wraps = is_hexadecimal && self.engine.integers == Integers::Signed32;
        let number = if wraps { (number as u64 as i32).into() } else { number };
        match self.engine.is_long(number) {
            true if is_decimal => Form::Text(literal.trim_start_matches('0').into()),
            true if is_hexadecimal => Form::Text(format!("{number:.0}")),
            _ => Form::Number(number),
        }
    }

    /// A global that the engine keeps up to date is read by a call.
    pub(super) fn read(&self, expression: Expression) -> Expression {
        let Form::Variable(Indexed { name, indices }) = &expression.form else { return expression };
        match self.engine.computing(&name.text).filter(|_| indices.is_empty()) {
            Some(function) => {
                Expression { form: Form::Call(Name { text: function.into(), ..*name }, Vec::new()), ..expression }
            }
            None => expression,
        }
    }

    /// Makes a body return the text of its last statement, which mods that omit the `return` rely on.
    pub(super) fn leave_result(&self, body: &mut [Statement]) {
        let Some(last) = body.last_mut().filter(|_| self.engine.leaves_results) else { return };
        match &mut last.kind {
            StatementKind::If(branches, otherwise) => {
                branches.iter_mut().map(|(_, body)| body).chain([otherwise]).for_each(|body| self.leave_result(body));
            }
            StatementKind::Switch(switch) => {
                let Switch { cases, default, .. } = &mut **switch;
                cases.iter_mut().map(|(_, body)| body).chain([default]).for_each(|body| self.leave_result(body));
            }
            StatementKind::Expression(value) if is_text(value) => {
                let (span, value) =
                    (value.span, std::mem::replace(value, Expression { span: value.span, form: Form::Number(0.0) }));
                let form = Form::Call(Name { text: LEFT_OVER.into(), span }, vec![value]);
                last.kind = StatementKind::Return(Some(Expression { span, form }));
            }
            _ => {}
        }
    }

    /// `%p.z = 20` is `(%p = withPart(%p, "z", 2, 20)).z`, which holds for an object too.
    pub(super) fn written(&self, assignment: Assignment, span: Span) -> Expression {
        let node = |form| Expression { span, form };
        let part = self.engine.part(&assignment.target.name.text).filter(|_| assignment.target.indices.is_empty());
        let holder = assignment
            .object
            .as_ref()
            .filter(|object| self.engine.writes_parts && part.is_some() && !object.has_effect());
        let (Some(part), Some(holder), Some((object, target))) =
            (part, holder.cloned(), holder.cloned().and_then(as_place))
        else {
            return node(Form::Assign(Box::new(assignment)));
        };
        let Assignment { target: field, operator, value, .. } = assignment;
        let word_of = |holder| node(Form::Access(Box::new(holder), vec![Link::Field(field.clone())]));
        let value = match operator {
            Some(operator) => node(Form::Binary(Box::new(word_of(holder.clone())), vec![(operator, value)])),
            None => value,
        };
        let arguments = vec![holder, node(Form::Text(field.name.text.clone())), node(Form::Number(part as f64)), value];
        let value = node(Form::Call(Name { text: "scriptdbg::withPart".into(), span }, arguments));
        word_of(node(Form::Assign(Box::new(Assignment { object, target, operator: None, value }))))
    }
}

/// The assignment that [`Parser::written`] made, without the read that gives its value.
pub fn without_value(expression: Expression) -> Expression {
    match expression.form {
        Form::Access(first, _) if first.span == expression.span => *first,
        form => Expression { form, ..expression },
    }
}

/// Whether an engine works it out as text, and not as a number.
fn is_text(expression: &Expression) -> bool {
    match &expression.form {
        Form::Text(_) | Form::Variable(_) | Form::Call(..) | Form::Access(..) => true,
        Form::Binary(_, rest) => matches!(rest.last(), Some((Binary::Join(_), _))),
        Form::Conditional(_, pairs) => pairs.last().is_some_and(|(yes, _)| is_text(yes)),
        Form::Assign(own) => own.operator.is_none() && (own.object.is_some() || is_text(&own.value)),
        Form::Number(_) | Form::Unary(..) | Form::Object(_) => false,
    }
}

/// The object and the target of an assignment to a variable or a field.
fn as_place(place: Expression) -> Option<(Option<Expression>, Indexed)> {
    match place.form {
        Form::Variable(variable) => Some((None, variable)),
        Form::Access(first, mut links) => match links.pop()? {
            Link::Field(field) if links.is_empty() => Some((Some(*first), field)),
            Link::Field(field) => Some((Some(Expression { form: Form::Access(first, links), ..place }), field)),
            _ => None,
        },
        _ => None,
    }
}
