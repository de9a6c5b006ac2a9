//! Input at the prompt: an expression, or any statements. No quirk applies.

use std::rc::Rc;

use super::check::Checker;
use super::emit::{ElementWrites, Emitter};
use super::flow::Compiler;
use super::lexer::code_lines;
use super::parse;
use super::tree::{Expression, ExpressionKind, Place, Simple, SimpleKind, Statement};
use super::variables::Variables;
use crate::bytecode::{Arg, Routine, RoutineKind};
use crate::compile::{Builder, Context, Problems, Snippet, SnippetKind};
use crate::lang::syntax::Parsed;
use crate::source::{Result, SourceFile, Span};

pub fn compile(input: &Rc<SourceFile>, context: &Context) -> Result<Snippet> {
    let (files, mut problems) = (std::slice::from_ref(input), Problems::default());
    let lines: Vec<_> = code_lines(input.text(), 0).collect();
    let parsed = lines.iter().filter_map(|line| Some((parse::statement(line, &mut problems)?, line.span())));
    let statements: Vec<_> = parsed.collect();
    let routine = Routine { slots: context.frame_slots(), ..Routine::new("(prompt)", RoutineKind::Function) };
    let checker = Checker::new(Variables::new(Some(context)), context.game);
    let emitter = Emitter::new(Builder::new(files), ElementWrites::Indexed);
    let mut compiler = Compiler::new(routine, checker, emitter, &mut problems);
    let alone = match &statements[..] {
        [(Statement::Simple(Simple { kind, .. }), _)] => Some(kind),
        _ => None,
    };
    let (result, kind) = match alone {
        Some(SimpleKind::Evaluate(expression)) if context.wants_value || compiler.checker.has_result(expression) => {
            let evaluated = evaluate(&mut compiler, expression);
            compiler.problems.keep(evaluated).unwrap_or((Arg::NONE, SnippetKind::Value))
        }
        _ => {
            if context.wants_value && !compiler.problems.has_errors() {
                compiler
                    .problems
                    .error(Span::new(0, 0, input.text().len()), "expected an expression, which has a value");
            }
            statements.iter().for_each(|(statement, span)| compiler.statement(statement, *span));
            let kind = match alone {
                Some(SimpleKind::Assign { .. }) => SnippetKind::Assignment,
                _ => SnippetKind::Statement,
            };
            (Arg::NONE, kind)
        }
    };
    let (unit, debug) = compiler.finish(result);
    problems.finish(files)?;
    Ok(Snippet { unit, debug, kind })
}

pub fn is_unfinished(input: &str) -> bool {
    // The lexer would read `if false` as one word, but it is still meant to open a block.
    let depths = input.lines().map(|line| match line.trim_start().split(|c: char| !c.is_alphanumeric()).next() {
        Some("if" | "while" | "for") => 1,
        Some("endif" | "endwhile" | "endfor") => -1,
        _ => 0,
    });
    depths.sum::<i64>() > 0
}

fn evaluate(compiler: &mut Compiler, expression: &Expression) -> Parsed<(Arg, SnippetKind)> {
    // An array's name alone is the whole array here, and not its first element.
    if let ExpressionKind::Place(Place { name, index: None, .. }) = expression.kind {
        return Ok((compiler.checker.variables.find(name)?, SnippetKind::Place));
    }
    let typed = compiler.checker.value(expression)?;
    let kind = match expression.kind {
        _ if compiler.checker.has_effect => SnippetKind::Effect,
        ExpressionKind::Place(_) => SnippetKind::Place,
        _ => SnippetKind::Value,
    };
    Ok((compiler.emitter.value(&typed), kind))
}
