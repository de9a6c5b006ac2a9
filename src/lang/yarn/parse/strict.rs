//! Warnings for text that we can read, but that Yarn Spinner's grammar refuses or reads otherwise.

use super::code::{LEXICON, is_name_character};
use super::pieces::{Keyword, Piece, PieceKind, Pieces, keyword_in};
use crate::compile::Problems;
use crate::lang::syntax::{Header, Token, TokenKind, prefix_while};
use crate::lang::yarn::release::{Release, old_refusal, refusal};
use crate::lang::yarn::tree::Slice;
use crate::source::Problem;

const PLAIN_SPACE: &str = "type a plain space";

/// A `#tag` line before the first node.
pub fn file_tags(line: Slice) -> Option<Problem> {
    let mut pieces = Pieces::of(line).filter(|piece| piece.kind != PieceKind::Comment);
    let odd = pieces.find(|piece| piece.kind != PieceKind::Tag || piece.inside.text.is_empty())?;
    Some(refusal(odd.whole.span, "a file tag that is not one word", "start a comment with `//`"))
}

/// All that stands before a body.
pub fn head(mut rest: Slice) -> Option<Problem> {
    std::iter::from_fn(|| rest.take_line()).find_map(|line| spaces(indentation(line)))
}

pub fn header(header: &Header, value: Slice, release: Release) -> Option<Problem> {
    let is_odd_in_subtitle = |c: char| c == '.' || is_reserved(c);
    let (what, help) = match header.name {
        name if !is_identifier(name) => ("this header's name", "use letters, digits and `_`, and start with no digit"),
        _ if release == Release::Two => return None,
        "when" => return code(value, release),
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

/// What no release allows in the name of a node.
pub fn is_reserved(character: char) -> bool {
    character.is_whitespace() || "[]<>{}|:#$".contains(character)
}

/// A line of a body.
pub fn line(line: Slice, release: Release, problems: &mut Problems) {
    let (mut previous, mut is_dialogue, mut has_once, mut rest) = (None, false, false, line);
    let is_old = release == Release::Two;
    let arrows = if is_old { &["->", "==="][..] } else { &["->", "===", "=>"] };
    for piece in Pieces::in_release(line, release) {
        let span = piece.whole.span;
        let text = piece.whole.text.trim_start();
        let is_after_arrow = previous == Some(PieceKind::Arrow);
        let is_text = matches!(piece.kind, PieceKind::Text | PieceKind::Expression);
        problems.extend(starts_text(indentation(rest)).filter(|_| !is_dialogue && !is_text));
        problems.extend(match piece.kind {
            PieceKind::Text if is_after_arrow && arrows.iter().any(|start| text.starts_with(start)) => {
                Some(refusal(span, "text that starts like an arrow or `===`", "start it with `{\"\"}`"))
            }
            PieceKind::Text if (is_after_arrow || !is_dialogue) && text.starts_with("\\]") => {
                Some(refusal(span, "`\\]` at the start of a line", "write `]` alone"))
            }
            PieceKind::Text if is_old && escapes(text).any(|escaped| escaped == ':') => {
                Some(old_refusal(span, "`\\:`", "write `:` alone"))
            }
            PieceKind::Tag if !is_dialogue && previous == Some(PieceKind::Command) && !problems.has_errors() => {
                Some(refusal(span, "a tag after a command", "remove it, or make it a `//` comment"))
            }
            PieceKind::Command
                if !is_dialogue && matches!(keyword_in(release, piece.inside), Some((Keyword::Once, _))) =>
            {
                let twice = || refusal(span, "two `<<once>>` blocks on one line", "give each a line of its own");
                std::mem::replace(&mut has_once, true).then(twice).or_else(|| command(piece, release))
            }
            PieceKind::Command => command(piece, release),
            PieceKind::Expression => code(piece.inside, release),
            _ => None,
        });
        is_dialogue |= is_text || piece.kind == PieceKind::Arrow;
        previous = Some(piece.kind);
        rest = line.after((span.end - line.span.start) as usize);
    }
    problems.extend(starts_text(rest));
}

fn indentation(line: Slice) -> Slice {
    line.part(0..prefix_while(line.text, char::is_whitespace))
}

/// A space that only a word processor would type.
fn odd_space(text: Slice) -> Option<String> {
    text.text
        .chars()
        .find(|c| c.is_whitespace() && !c.is_ascii())
        .map(|space| format!("the space U+{:04X}", space as u32))
}

pub fn spaces(gap: Slice) -> Option<Problem> {
    odd_space(gap).map(|space| refusal(gap.span, space, PLAIN_SPACE))
}

/// Warns of an unusual space before a statement, or after the last.
fn starts_text(gap: Slice) -> Option<Problem> {
    let message = format!("Yarn Spinner takes {} for the start of a line of dialogue", odd_space(gap)?);
    Some(Problem::warning(gap.span, message).help(PLAIN_SPACE))
}

fn command(piece: Piece, release: Release) -> Option<Problem> {
    let mut rest = piece.inside;
    match keyword_in(release, rest) {
        Some(_) if odd_space(indentation(rest)).is_some() => {
            let message = format!("with {}, Yarn Spinner takes this for a game command", odd_space(rest)?);
            Some(Problem::warning(piece.whole.span, message).help(PLAIN_SPACE))
        }
        Some((Keyword::Jump, node))
            if release == Release::Two && rest.trim_start().span.start + ("jump ".len() as u32) < node.span.start =>
        {
            Some(old_refusal(piece.whole.span, "a second space after `jump`", "leave one"))
        }
        Some((Keyword::Jump | Keyword::Detour, node)) if !node.text.starts_with('{') => {
            let help = format!("write `{{\"{}\"}}`, or rename the node", node.text);
            let is_word = !node.text.starts_with(|c: char| c.is_ascii_digit());
            match node.text.contains(['.', '-']) {
                true => Some(refusal(node.span, "`.` and `-` in the name of a node", help)),
                false if !is_word => Some(refusal(node.span, "a jump to a name that starts with a digit", help)),
                false => spaces(rest).or_else(|| name(node)),
            }
        }
        Some(_) => code(rest, release),
        None => reserved_word(piece, release).or_else(|| {
            std::iter::from_fn(|| {
                let value = Piece::expression(rest.after(rest.text.find('{')?));
                rest = rest.after((value.whole.span.end - rest.span.start) as usize);
                Some(value.inside)
            })
            .find_map(|value| code(value, release))
        }),
    }
}

/// Warns of a game command whose name is reserved.
fn reserved_word(piece: Piece, release: Release) -> Option<Problem> {
    const HELP: &str = "the word is reserved: rename the command";
    let (text, span) = (piece.inside.text.trim_start(), piece.whole.span);
    let (word, has_more) = text.split_once(char::is_whitespace).map_or((text, false), |(word, _)| (word, true));
    match (release, word) {
        (Release::Three, "local") => Some(refusal(span, "a command named `local`", HELP)),
        (Release::Three, _) => None,
        (Release::Two, "local" | "enum" | "case") if has_more => {
            Some(refusal(span, format!("a command named `{word}`"), HELP))
        }
        (Release::Two, _) => {
            let start = ["else", "endif", "endenum"].into_iter().find(|start| word.starts_with(start))?;
            Some(old_refusal(
                span,
                format!("a command that starts with `{start}`"),
                "rename it, or add the missing space",
            ))
        }
    }
}

fn code(source: Slice, release: Release) -> Option<Problem> {
    if source.text.bytes().all(|byte| byte.is_ascii() && !b"-\\".contains(&byte)) {
        return None;
    }
    let (mut after_value, mut end) = (false, 0);
    let within = LEXICON.scan(source.text, source.span).find_map(|token| {
        let start = (token.span.start - source.span.start) as usize;
        let gap = source.part(std::mem::replace(&mut end, start + token.text.len())..start);
        let is_value = matches!(token.kind, TokenKind::Number | TokenKind::Variable) || token.text == ")";
        let subtracts = std::mem::replace(&mut after_value, is_value) && token.text == "-";
        if release == Release::Three && subtracts && source.text[end..].starts_with(|c: char| c.is_ascii_digit()) {
            return Some(refusal(token.span, "this `-`, which it reads as a number's sign", "put a space after it"));
        }
        spaces(gap).or_else(|| word(token))
    });
    within.or_else(|| spaces(source.after(end)))
}

fn word(token: Token) -> Option<Problem> {
    match token.kind {
        TokenKind::Str => {
            let odd = escapes(token.text).find(|c| !"\"\\".contains(*c))?;
            Some(refusal(token.span, format!("`\\{odd}` in a string"), "only `\"` and `\\` may follow a backslash"))
        }
        TokenKind::Name | TokenKind::Variable => name(token.into()),
        _ => None,
    }
}

/// The character after each backslash.
fn escapes(text: &str) -> impl Iterator<Item = char> {
    let mut characters = text.chars();
    std::iter::from_fn(move || characters.find(|&c| c == '\\').and_then(|_| characters.next()))
}

pub fn name(name: Slice) -> Option<Problem> {
    if name.text.contains(['\u{200b}', '\u{feff}']) {
        let problem = Problem::warning(name.span, "this name holds a space of no width, which makes it another name");
        return Some(problem.help("type it afresh"));
    }
    let odd = name.text.chars().find(|&c| is_name_character(c) && !fits_name(c))?;
    Some(refusal(name.span, format!("`{odd}` in a name"), "use letters, digits and `_`"))
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(fits_name)
}

/// Whether Yarn Spinner allows a character in a name. We also allow some blocks of symbols.
fn fits_name(character: char) -> bool {
    is_name_character(character)
        && !matches!(character,
            '\u{2300}'..='\u{245f}' | '\u{2500}'..='\u{2775}' | '\u{2794}'..='\u{2bff}' | '\u{2e00}'..='\u{2e7f}'
            | '\u{3008}'..='\u{3020}' | '\u{3030}' | '\u{e000}'..='\u{f8ff}')
}
