//! Compiles what is typed at the prompt: an expression, a bare assignment, or `<<...>>` statements.

use std::rc::Rc;

use super::encode::assemble;
use super::expression::Code;
use super::flatten::{Action, Flattener};
use super::parse;
use super::pieces::{ClauseKeyword, Piece, PieceKind, clause_keyword, loose_pieces};
use super::semantics::VISITED;
use super::tree::{Call, Expression, ExpressionKind, Name, Statement, StatementKind};
use crate::bytecode::Opcode;
use crate::compile::{Context, Problems, Snippet, SnippetKind};
use crate::lang::syntax::{Parsed, unclosed_comment};
use crate::source::{Problem, Result, SourceFile, Span, did_you_mean};

enum Input<'a> {
    Value(Expression<'a>),
    Statements(Vec<Statement<'a>>),
}

pub fn compile(file: &Rc<SourceFile>, context: &Context) -> Result<Snippet> {
    let (text, mut problems) = (file.text(), Problems::default());
    let whole = Piece { kind: PieceKind::Text, text, span: Span::new(0, 0, text.len()) }.trim();
    let input = if is_statements(text) && !context.wants_value {
        Input::Statements(parse::body(&loose_pieces(text), false, &mut problems))
    } else {
        problems.keep(bare(whole, context)).unwrap_or(Input::Statements(Vec::new()))
    };
    let mut kind = SnippetKind::Statement;
    let mut flat = Flattener::snippet(Name { text: "(prompt)", span: whole.span }, |flattener| match &input {
        Input::Value(value) => {
            flattener.expression(value, true);
            kind =
                if matches!(value.kind, ExpressionKind::Variable(_)) { SnippetKind::Place } else { SnippetKind::Value };
        }
        Input::Statements(statements) => match &statements[..] {
            [Statement { kind: StatementKind::Set(assignment), span }] => {
                flattener.assignment(assignment, *span);
                kind = SnippetKind::Assignment;
            }
            _ => flattener.statements(statements),
        },
    });
    if kind == SnippetKind::Value && flat.calls.iter().any(|call| call.function.text != VISITED) {
        kind = SnippetKind::Effect;
    }
    // A host file's `eval` has no frame and is not checked: like the game, it gets false for an unknown node.
    for call in flat.calls.iter().filter(|call| call.function.text == VISITED && context.routine.is_some()) {
        if let [Expression { kind: ExpressionKind::Str(node), span, .. }] = call.arguments[..]
            && context.image.node_names().all(|name| name != node)
        {
            let near = did_you_mean(node, context.image.node_names());
            problems.add(Problem::error(span, format!("there is no node `{node}`")).maybe_help(near));
        }
    }
    let menu = flat.logic.iter().find(|step| matches!(step.action, Action::Jump(Opcode::PushOption, _)));
    if let Some(option) = menu {
        problems.error(option.span, "options work only in a story, not at the prompt");
    } else if let Some((_, target)) = flat.links.first() {
        let problem = Problem::error(target.span, "links work only in a story, not at the prompt");
        problems.add(problem.help(format!("use the command `jump {}`", target.text)));
    }
    flat.links.clear();
    let ((mut unit, debug), _) = assemble(flat, std::slice::from_ref(file), problems)?;
    for global in &mut unit.globals {
        if let Some(alias) = context.alias(&global.name) {
            *global = alias.clone();
        }
    }
    Ok(Snippet { unit, debug, kind })
}

/// Whether input is written as in a story, and not as bare code.
pub fn is_statements(input: &str) -> bool {
    ["<<", "[[", "->"].iter().any(|start| input.trim_start().starts_with(start))
}

/// Whether an `<<if>>` or a block comment is still open.
pub fn is_unfinished(input: &str) -> bool {
    let opened = |piece: &Piece| match piece.kind {
        PieceKind::Command => match clause_keyword(*piece) {
            Some((ClauseKeyword::If, _)) => 1,
            Some((ClauseKeyword::EndIf, _)) => -1,
            _ => 0,
        },
        PieceKind::Comment => i64::from(unclosed_comment(piece.text, piece.span).is_some()),
        _ => 0,
    };
    (is_statements(input) || input.trim_start().starts_with("/*"))
        && loose_pieces(input).iter().map(opened).sum::<i64>() > 0
}

fn bare<'a>(input: Piece<'a>, context: &Context) -> Parsed<Input<'a>> {
    let mut code = Code::new(input, false);
    let kind = if code.is_assignment() && !context.wants_value {
        StatementKind::Set(code.assignment()?)
    } else {
        match code.whole_expression()? {
            Expression { kind: ExpressionKind::Call(call), .. } if !context.wants_value && !answers(&call, context) => {
                StatementKind::Call(call)
            }
            value => return Ok(Input::Value(value)),
        }
    };
    Ok(Input::Statements(vec![Statement { span: input.span, kind }]))
}

/// Whether a function is known to give a result. A bare call of any other is only sent to the game.
fn answers(call: &Call, context: &Context) -> bool {
    let name = call.function.text;
    name == VISITED || context.game.function(name).is_some_and(|function| !function.void)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::{GameInfo, Language, Request};
    use crate::lang::jacquard::Jacquard;
    use crate::vm::{Event, Settings, Vm};

    /// Runs input in an empty program, and gives its kind and value, or its error.
    fn outcome(input: &str, wants_value: bool) -> String {
        let file = |text| Rc::new(SourceFile::new("prompt", text));
        let build = Jacquard.compile(&Request { files: vec![file(Jacquard.blank())], ..Request::default() }).unwrap();
        let mut vm = Vm::new(&build.program, Jacquard.semantics(), Settings::default(), &|_| false).unwrap();
        vm.start(0).unwrap();
        let (image, game) = (vm.image(), &GameInfo::default());
        let context = Context { image, game, routine: None, locals: Vec::new(), aliases: &[], wants_value };
        let snippet = match compile(&file(input), &context) {
            Ok(snippet) => snippet,
            Err(error) => return error.brief(),
        };
        let unit = vm.link(Rc::new(snippet.unit), Some(0)).unwrap();
        let _transaction = vm.begin_transaction(0);
        vm.call_unit(unit).unwrap();
        while let Event::Paused = vm.run(u64::MAX) {}
        format!("{:?} {}", snippet.kind, vm.literal(vm.unit_result()))
    }

    #[test]
    fn input_is_an_expression_an_assignment_or_statements() {
        for (input, expected) in [
            ("$a", "Place null"),
            ("1 + 2 * 3 // seven", "Value 7"),
            ("visited(\"Gate\")", "Value false"),
            ("$a += 2", "Assignment 2"),
            ("$a to \"x\"", "Assignment \"x\""),
            ("<<set $a = 6>>", "Assignment 6"),
            ("<<if 1>>\n<<$a = 1>>\n<<endif>>", "Statement null"),
            ("wave()", "Statement null"),
            ("!roll()", "Effect null"),
        ] {
            assert_eq!(outcome(input, false), expected, "{input}");
        }
    }

    #[test]
    fn what_cannot_run_at_the_prompt_says_what_to_write_instead() {
        assert!(outcome("$a = 1", true).contains("write `==`"));
        assert!(outcome("[[Gate]]", false).contains("`jump Gate`"));
        assert!(outcome("gold + 1", false).contains("`$gold`"));
    }

    #[test]
    fn an_open_if_goes_on_in_the_next_line() {
        assert!(is_unfinished("<<if $a>>\nHi"));
        assert!(!is_unfinished("<<if $a>>Hi<<endif>>") && !is_unfinished("f("));
    }
}
