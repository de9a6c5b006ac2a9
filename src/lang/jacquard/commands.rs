//! Parses what stands between `<<` and `>>`.

use super::expression::{Code, LEXICON, variable};
use super::pieces::{Piece, PieceKind, clause_keyword, group_length, loose_pieces, name};
use super::tree::{Call, Expression, ExpressionKind, StatementKind};
use crate::lang::syntax::{Parsed, comment_length, decimal, prefix_while};
use crate::source::{Problem, Span};

/// A set, a call or a command for the game.
pub fn action(command: Piece<'_>, flat: bool) -> Parsed<StatementKind<'_>> {
    let inside = command.inside();
    let mut code = Code::new(inside, flat);
    if code.is_assignment() {
        return code.assignment().map(StatementKind::Set);
    }
    if starts_call(inside.text) {
        let call = code.call()?;
        if code.cursor.is_done() {
            return Ok(StatementKind::Call(call));
        }
    } else if inside.text[name(inside.text)..].starts_with(char::is_whitespace) && code.cursor.eat("func") {
        let call = code.call()?;
        return code.cursor.expect_end().map(|()| StatementKind::Call(call));
    } else if let Some(call) = spaced_call(inside, flat) {
        return Ok(StatementKind::Call(call));
    }
    let arguments = words(inside).map(|word| argument(word, flat)).collect::<Parsed<Vec<_>>>()?;
    if arguments.is_empty() {
        return Err(Problem::error(command.span, "this command is empty"));
    }
    Ok(StatementKind::Command(arguments))
}

/// `f (a, b)` or `f ()`, as Yarn 1 allows. `f (a)` is a command with one argument.
fn spaced_call(inside: Piece<'_>, flat: bool) -> Option<Call<'_>> {
    let mut code = Code::new(inside, flat);
    let call = code.cursor.is_ahead(1, "(").then(|| code.call().ok())??;
    (code.cursor.is_done() && call.arguments.len() != 1).then_some(call)
}

/// Whether a text starts with a name that touches a `(`.
pub fn starts_call(text: &str) -> bool {
    name(text) > 0 && decimal(text) == 0 && text[name(text)..].starts_with('(')
}

/// The arguments of a command for the game, each with whether it is code.
pub fn words(mut rest: Piece<'_>) -> impl Iterator<Item = (Piece<'_>, bool)> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        while let Some(length) = comment_length(rest.text, true).filter(|_| rest.text.starts_with("/*")) {
            rest = rest.after(length).trim_start();
        }
        let text = rest.text;
        let (length, is_code) = match text.bytes().next()? {
            b'"' => (text[1..].find('"').map_or(text.len(), |length| length + 2), true),
            open @ (b'{' | b'(') if open == b'{' || !starts_with_bare_word(&text[1..]) => {
                let length = group_length(text).unwrap_or(text.len());
                (length, open == b'{' || !is_list(&text[..length]))
            }
            _ => {
                let word = &text[..prefix_while(text, |c| !c.is_whitespace())];
                let digits = word.strip_prefix('-').unwrap_or(word);
                (word.len(), variable(word) == word.len() || (!digits.is_empty() && decimal(digits) == digits.len()))
            }
        };
        let word = rest.part(0, length);
        rest = rest.after(length);
        Some((word, is_code))
    })
}

/// No expression starts with a bare word, which tells the text in `<<note (see above)>>` from `(1 + 2)`.
fn starts_with_bare_word(text: &str) -> bool {
    let (word, rest) = text.split_at(name(text));
    word.starts_with(char::is_alphabetic) && !LEXICON.is_keyword(word) && !rest.trim_start().starts_with('(')
}

/// `(1, 2)` is no expression, so it goes to the game as written.
fn is_list(group: &str) -> bool {
    let mut depth = 0;
    LEXICON.scan(group, Span::default()).any(|token| {
        depth += i64::from(token.text == "(") - i64::from(token.text == ")");
        token.text == "," && depth == 1
    })
}

fn argument((word, is_code): (Piece<'_>, bool), flat: bool) -> Parsed<Expression<'_>> {
    if is_code {
        return Code::new(word, flat).whole_expression();
    }
    Ok(Expression { span: word.span, kind: ExpressionKind::Str(word.text) })
}

/// The condition of the `<<if>>` or `<<elseif>>` in the source of a statement.
pub fn tested_in(statement: &str) -> Option<&str> {
    let commands = loose_pieces(statement).into_iter().filter(|piece| piece.kind == PieceKind::Command);
    commands.filter_map(clause_keyword).map(|(_, rest)| rest.text.trim()).find(|rest| !rest.is_empty())
}
