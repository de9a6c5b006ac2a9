//! Spellings whose meaning is plain, and that Yarn Spinner's grammar has no room for.

use super::code::LEXICON;
use super::pieces::{Keyword, Piece, PieceKind, Pieces, keyword};
use crate::compile::Problems;
use crate::lang::syntax::{Header, Token, TokenKind};
use crate::lang::yarn::refusal;
use crate::lang::yarn::tree::Slice;
use crate::source::Problem;

/// A `#tag` line before the first node.
pub fn file_tags(line: Slice) -> Option<Problem> {
    let mut pieces = Pieces::of(line).filter(|piece| piece.kind != PieceKind::Comment);
    let odd = pieces.find(|piece| piece.kind != PieceKind::Tag || piece.inside.text.is_empty())?;
    Some(refusal(odd.whole.span, "a file tag that is not one word", "start a comment with `//`"))
}

pub fn header(header: &Header, value: Slice) -> Option<Problem> {
    let is_odd_in_subtitle = |c: char| c.is_whitespace() || ".[]<>{}|:#$".contains(c);
    let (what, help) = match header.name {
        name if !is_identifier(name) => ("this header's name", "use letters, digits and `_`, and start with no digit"),
        "when" => return code(value),
        "subtitle"
            if value.text.contains(is_odd_in_subtitle) || value.text.starts_with(|c: char| c.is_ascii_digit()) =>
        {
            ("this subtitle", "use letters, digits and `_`, and start with no digit")
        }
        _ if value.text.contains('/') && value.text != "/" => ("a `/` in a header", "write it another way"),
        _ => return None,
    };
    Some(refusal(header.span, what, help))
}

/// A line of a body.
pub fn line(line: Slice, problems: &mut Problems) {
    let (mut previous, mut is_dialogue, mut has_once) = (None, false, false);
    for piece in Pieces::of(line) {
        let span = piece.whole.span;
        let text = piece.whole.text.trim_start();
        let is_after_arrow = previous == Some(PieceKind::Arrow);
        problems.extend(match piece.kind {
            PieceKind::Text if is_after_arrow && ["->", "=>", "==="].iter().any(|start| text.starts_with(start)) => {
                Some(refusal(span, "text that starts like an arrow or `===`", "start it with `{\"\"}`"))
            }
            PieceKind::Text if (is_after_arrow || !is_dialogue) && text.starts_with("\\]") => {
                Some(refusal(span, "`\\]` at the start of a line", "write `]` alone"))
            }
            PieceKind::Tag if !is_dialogue && previous == Some(PieceKind::Command) && !problems.has_errors() => {
                Some(refusal(span, "a tag after a command", "remove it, or make it a `//` comment"))
            }
            PieceKind::Command if !is_dialogue && matches!(keyword(piece.inside), Some((Keyword::Once, _))) => {
                let twice = || refusal(span, "two `<<once>>` blocks on one line", "give each a line of its own");
                std::mem::replace(&mut has_once, true).then(twice).or_else(|| command(piece))
            }
            PieceKind::Command => command(piece),
            PieceKind::Expression => code(piece.inside),
            _ => None,
        });
        is_dialogue |= matches!(piece.kind, PieceKind::Arrow | PieceKind::Text | PieceKind::Expression);
        previous = Some(piece.kind);
    }
}

fn command(piece: Piece) -> Option<Problem> {
    let mut rest = piece.inside;
    match keyword(rest) {
        Some((Keyword::Jump | Keyword::Detour, node)) if !node.text.starts_with('{') => {
            let help = format!("write `{{\"{}\"}}`, or rename the node", node.text);
            node.text.contains(['.', '-']).then(|| refusal(node.span, "`.` and `-` in the name of a node", help))
        }
        Some(_) => code(rest),
        None if rest.text.split_whitespace().next() == Some("local") => {
            Some(refusal(piece.whole.span, "a command named `local`", "the word is reserved: rename the command"))
        }
        None => std::iter::from_fn(|| {
            let value = Piece::expression(rest.after(rest.text.find('{')?));
            rest = rest.after((value.whole.span.end - rest.span.start) as usize);
            Some(value.inside)
        })
        .find_map(code),
    }
}

fn code(source: Slice) -> Option<Problem> {
    if source.text.bytes().all(|byte| byte.is_ascii() && !b"-\\".contains(&byte)) {
        return None;
    }
    let (mut after_value, mut end) = (false, 0);
    LEXICON.scan(source.text, source.span).find_map(|token| {
        let start = (token.span.start - source.span.start) as usize;
        let gap = source.part(std::mem::replace(&mut end, start + token.text.len())..start);
        let is_value = matches!(token.kind, TokenKind::Number | TokenKind::Variable) || token.text == ")";
        let subtracts = std::mem::replace(&mut after_value, is_value) && token.text == "-";
        if subtracts && source.text[end..].starts_with(|c: char| c.is_ascii_digit()) {
            return Some(refusal(token.span, "this `-`, which it reads as a number's sign", "put a space after it"));
        }
        match gap.text.chars().find(|c| !c.is_ascii()) {
            Some(space) => Some(refusal(gap.span, format!("the space U+{:04X}", space as u32), "type a plain space")),
            None => word(token),
        }
    })
}

fn word(token: Token) -> Option<Problem> {
    match token.kind {
        TokenKind::Str => {
            let mut characters = token.text.chars();
            let mut escapes = std::iter::from_fn(|| characters.find(|&c| c == '\\').and_then(|_| characters.next()));
            let odd = escapes.find(|c| !"\"\\".contains(*c))?;
            Some(refusal(token.span, format!("`\\{odd}` in a string"), "only `\"` and `\\` may follow a backslash"))
        }
        TokenKind::Name | TokenKind::Variable => {
            let odd = token.text.trim_start_matches('$').chars().find(|&c| !fits_name(c))?;
            Some(refusal(token.span, format!("`{odd}` in a name"), "use letters, digits and `_`"))
        }
        _ => None,
    }
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(fits_name)
}

/// The blocks of symbols that our names allow, and Yarn Spinner's do not, are left out.
fn fits_name(character: char) -> bool {
    super::code::is_name_character(character)
        && !matches!(character,
            '\u{2300}'..='\u{245f}' | '\u{2500}'..='\u{2775}' | '\u{2794}'..='\u{2bff}' | '\u{2e00}'..='\u{2e7f}'
            | '\u{3008}'..='\u{3020}' | '\u{3030}' | '\u{e000}'..='\u{f8ff}')
}
