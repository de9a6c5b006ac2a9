//! Compiles what is typed at the prompt: an expression, a bare assignment, or `<<...>>` statements.

use std::rc::Rc;
use std::slice;

use super::check::{Callee, Checker, Origin, Symbols};
use super::lower;
use super::parse::{Code, Keyword, Parser, PieceKind, Pieces, keyword};
use super::release::Release;
use super::runtime::{VISITED_COUNT, uncounted, visit_counter};
use super::tree::{Destination, Expression, Form, Slice, Statement, StatementKind, Story, walk};
use crate::compile::{Context, Problems, Snippet, SnippetKind};
use crate::source::{Problem, Result, SourceFile};

pub fn compile(input: &Rc<SourceFile>, context: &Context) -> Result<Snippet> {
    let (files, mut whole) = (slice::from_ref(input), Slice::whole(input.text(), 0));
    let (mut story, mut problems, mut statements, mut value) =
        (Story::default(), Problems::default(), Vec::new(), None);
    let statement = |kind| Statement { kind, span: Slice::whole(input.text(), 0).span };
    match (Code::new(whole), keyword(whole)) {
        (code, _) if context.wants_value => value = problems.keep(code.expression()),
        _ if is_statements(whole.text) => {
            statements = Parser::new(&mut story, &mut problems, Release::Three).body(&mut whole).statements;
        }
        (_, Some((Keyword::Declare, code))) => story.declarations.extend(problems.keep(Code::new(code).declaration())),
        (code, _) if code.is_assignment() => {
            statements.extend(problems.keep(code.bare_assignment(whole)).map(statement))
        }
        (code, _) => match problems.keep(code.expression()) {
            Some(call) if is_void_call(&call, context) => statements.push(statement(StatementKind::Call(call))),
            other => value = other,
        },
    }
    walk(&statements, &mut |statement| problems.extend(not_at_prompt(statement)));
    // What is left of input that does not parse would only add noise.
    std::mem::take(&mut problems).finish(files)?;
    let mut checker = Checker::new(files, context.game, Some(context), &mut problems);
    checker.story(&story);
    checker.statements(&statements);
    if let Some(value) = &value {
        checker.expression(value);
    }
    let symbols = checker.finish();
    // A host file's `eval` has no frame and is not checked: like the game, it gets false for an uncounted node.
    for node in symbols.all_visited().filter(|_| context.routine.is_some()) {
        problems.extend(
            uncounted(context.image, node.text)
                .map(|fault| Problem::error(node.span, fault.message()).maybe_help(fault.advice().map(String::from))),
        );
    }
    problems.finish(files)?;
    let kind = match (&value, &statements[..]) {
        (Some(value), _) => kind(value, &symbols, context),
        (_, [Statement { kind: StatementKind::Set { .. }, .. }]) if story.declarations.is_empty() => {
            SnippetKind::Assignment
        }
        _ => SnippetKind::Statement,
    };
    let (unit, debug) = lower::snippet(&statements, value.as_ref(), &symbols, context, input);
    Ok(Snippet { unit, debug, kind })
}

/// Whether input is written as in a story, and not as bare code.
pub fn is_statements(input: &str) -> bool {
    ["<<", "->", "=>"].iter().any(|start| input.trim_start().starts_with(start))
}

/// Whether an `<<if>>`, a `<<once>>` or an `<<enum>>` is still open.
pub fn is_unfinished(input: &str) -> bool {
    let lines = input.lines().map(|line| Pieces::of(Slice::whole(line, 0)));
    let commands = lines.flat_map(|pieces| pieces.take_while(|piece| piece.kind == PieceKind::Command));
    let depths = commands.map(|command| match keyword(command.inside) {
        Some((Keyword::If | Keyword::Once | Keyword::Enum, _)) if command.closed => 1,
        Some((Keyword::EndIf | Keyword::EndOnce | Keyword::EndEnum, _)) => -1,
        _ => 0,
    });
    is_statements(input) && depths.sum::<i64>() > 0
}

/// Whether this is a bare call of the game with no answer to show, such as `unlock("gate")`.
fn is_void_call(expression: &Expression, context: &Context) -> bool {
    let Form::Call(name, _) = expression.form else { return false };
    let is_library = context.image.function(name).is_some_and(|function| context.image.builtin(function).is_some());
    context.game.function(name).map_or(!is_library, |function| function.void)
}

fn not_at_prompt(statement: &Statement) -> Option<Problem> {
    let help = match &statement.kind {
        StatementKind::Jump(Destination::Named(node)) | StatementKind::Detour(Destination::Named(node)) => {
            format!("use the command `jump {}`", node.text)
        }
        StatementKind::Jump(_) | StatementKind::Detour(_) | StatementKind::Return | StatementKind::Stop => {
            "to go elsewhere, use the command `jump`".into()
        }
        StatementKind::Menu(_) => "to answer a menu, use the command `choose`".into(),
        _ => return None,
    };
    Some(Problem::error(statement.span, "this works only in a story, not at the prompt").help(help))
}

fn kind(value: &Expression, symbols: &Symbols, context: &Context) -> SnippetKind {
    let is_place = match &value.form {
        Form::Variable(name) => matches!(symbols.variables[name].origin, Origin::Running(_)),
        Form::Call(VISITED_COUNT, arguments) if let [Expression { form: Form::Text(node), .. }] = arguments[..] => {
            context.global(&visit_counter(node)).is_some()
        }
        _ => false,
    };
    let has_effect = |callee: &Callee| !matches!(callee, Callee::Library(function) if !function.draws);
    match symbols.functions.values().any(has_effect) {
        true => SnippetKind::Effect,
        false if is_place => SnippetKind::Place,
        false => SnippetKind::Value,
    }
}
