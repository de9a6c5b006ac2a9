//! Compiles what is typed at the prompt: an expression, or statements.

use std::rc::Rc;
use std::slice;

use super::library::WAIT;
use super::lower::{Lowering, game_function};
use super::parse::Parser;
use super::tree::{Effect, Expression, Form, Statement};
use crate::bytecode::{Arg, Routine, RoutineKind, Type};
use crate::compile::{Context, Problems, Snippet, SnippetKind};
use crate::source::{Result, SourceFile, Span};

pub fn compile(input: &Rc<SourceFile>, context: &Context) -> Result<Snippet> {
    let (files, mut problems) = (slice::from_ref(input), Problems::default());
    let statements = Parser::new(input.text(), 0, &mut problems).snippet();
    let expression = match &statements[..] {
        [Statement::Expression(expression)] if context.wants_value || !is_void_call(expression, context) => {
            Some(expression)
        }
        _ => None,
    };
    if context.wants_value && expression.is_none() && !problems.has_errors() {
        problems.error(Span::new(0, 0, input.text().len()), "expected one expression, with a value");
    }
    // What is left of input that does not parse would only add noise.
    std::mem::take(&mut problems).finish(files)?;
    let routine = Routine { slots: context.frame_slots(), ..Routine::new(input.name(), RoutineKind::Function) };
    let mut lowering = Lowering::new(files, routine, Some(context), problems);
    let (result, kind) = match expression {
        Some(expression) => (lowering.value(expression, Type::VAR), kind(expression)),
        None => {
            lowering.statements(&statements);
            (Arg::NONE, SnippetKind::Statement)
        }
    };
    let ((unit, debug), problems) = lowering.finish(result);
    problems.finish(files)?;
    Ok(Snippet { unit, debug, kind })
}

/// Whether this is a bare call with no answer to show, such as `say("Hi")` or `give("rope")`.
fn is_void_call(expression: &Expression, context: &Context) -> bool {
    let Form::Call(name, arguments) = &expression.form else { return false };
    let is_menu =
        name.text.eq_ignore_ascii_case(WAIT) && matches!(arguments[..], [Expression { form: Form::Number(0), .. }]);
    !is_menu && game_function(context.game, name.text).is_none_or(|function| function.void)
}

fn kind(expression: &Expression) -> SnippetKind {
    match (&expression.form, expression.effect) {
        (Form::Variable(_), _) => SnippetKind::Place,
        (Form::Assign { .. } | Form::Step { .. }, _) => SnippetKind::Assignment,
        (_, Effect::None) => SnippetKind::Value,
        _ => SnippetKind::Effect,
    }
}
