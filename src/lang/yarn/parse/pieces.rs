//! Cuts one line of a body into pieces. Nothing in Yarn spans lines.

use crate::lang::syntax::prefix_while;
use crate::lang::yarn::release::Release;
use crate::lang::yarn::tree::Slice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceKind {
    /// `->` or `=>`.
    Arrow,
    /// With its escapes still in it.
    Text,
    Expression,
    Command,
    Tag,
    Comment,
    /// `===`.
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    pub kind: PieceKind,
    pub whole: Slice<'a>,
    /// Without its brackets, or its `#`.
    pub inside: Slice<'a>,
    /// False if the line ends before its closing bracket.
    pub closed: bool,
}

impl<'a> Piece<'a> {
    fn plain(kind: PieceKind, whole: Slice<'a>) -> Self {
        Self { kind, whole, inside: whole, closed: true }
    }

    /// `source` starts with an opening bracket of `width` bytes; `length` is that of the inside.
    fn bracketed(kind: PieceKind, source: Slice<'a>, width: usize, length: Option<usize>) -> Self {
        let end = length.map_or(source.text.len(), |length| width + length);
        let whole = source.part(0..length.map_or(end, |_| end + width));
        Self { kind, whole, inside: source.part(width..end), closed: length.is_some() }
    }

    /// The `{...}` that `source` starts with.
    pub fn expression(source: Slice<'a>) -> Self {
        Self::bracketed(PieceKind::Expression, source, 1, code_length(&source.text[1..], "}"))
    }

    fn command(source: Slice<'a>) -> Self {
        let inside = source.after(2);
        let length = if keyword(inside).is_some() { code_length(inside.text, ">>") } else { free_length(inside.text) };
        Self::bracketed(PieceKind::Command, source, 2, length)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    If,
    ElseIf,
    Else,
    EndIf,
    Once,
    EndOnce,
    Set,
    Declare,
    Call,
    Jump,
    Detour,
    Return,
    Enum,
    Case,
    EndEnum,
}

/// As [`keyword`], but None for a keyword that the release lacks, and for a bare `<<jump>>` in release 2. Those are
/// game commands.
pub fn keyword_in(release: Release, inside: Slice) -> Option<(Keyword, Slice)> {
    use Keyword::{Call, Declare, Else, ElseIf, EndIf, If, Jump, Set};
    keyword(inside).filter(|(keyword, _)| match keyword {
        _ if release == Release::Three => true,
        If | ElseIf | Set | Declare | Call | Jump => inside.text.trim_start().contains(char::is_whitespace),
        _ => matches!(keyword, Else | EndIf),
    })
}

/// The keyword that the inside of a command starts with, and the rest, trimmed.
pub fn keyword(inside: Slice) -> Option<(Keyword, Slice)> {
    let inside = inside.trim_start();
    let length = prefix_while(inside.text, |c| c.is_ascii_lowercase());
    let keyword = match &inside.text[..length] {
        "if" => Keyword::If,
        "elseif" => Keyword::ElseIf,
        "else" => Keyword::Else,
        "endif" => Keyword::EndIf,
        "once" => Keyword::Once,
        "endonce" => Keyword::EndOnce,
        "set" => Keyword::Set,
        "declare" => Keyword::Declare,
        "call" => Keyword::Call,
        "jump" => Keyword::Jump,
        "detour" => Keyword::Detour,
        "return" => Keyword::Return,
        "enum" => Keyword::Enum,
        "case" => Keyword::Case,
        "endenum" => Keyword::EndEnum,
        _ => return None,
    };
    let rest = inside.after(length);
    rest.text.chars().next().is_none_or(|next| next.is_whitespace() || next == '>').then(|| (keyword, rest.trim()))
}

pub struct Pieces<'a> {
    rest: Slice<'a>,
    /// A line of dialogue has begun, so spaces count, and an arrow is only text.
    in_dialogue: bool,
    release: Release,
}

impl<'a> Pieces<'a> {
    pub fn of(line: Slice<'a>) -> Self {
        Self::in_release(line, Release::Three)
    }

    pub fn in_release(line: Slice<'a>, release: Release) -> Self {
        Self { rest: line, in_dialogue: false, release }
    }
}

impl<'a> Iterator for Pieces<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        let rest = if self.in_dialogue { self.rest } else { self.rest.trim_start() };
        let piece = match rest.text.as_bytes() {
            [] => return None,
            [b'/', b'/', ..] => Piece::plain(PieceKind::Comment, rest),
            [b'<', b'<', ..] => Piece::command(rest),
            [b'{', ..] => Piece::expression(rest),
            [b'#', ..] => {
                let start = 1 + prefix_while(&rest.text[1..], |c| c == ' ' || c == '\t');
                let end = start + prefix_while(&rest.text[start..], |c| !" \t#$<".contains(c));
                Piece { inside: rest.part(start..end), ..Piece::plain(PieceKind::Tag, rest.part(0..end)) }
            }
            [b'=', b'=', b'=', ..] if !self.in_dialogue => Piece::plain(PieceKind::End, rest.part(0..3)),
            [shaft @ (b'-' | b'='), b'>', ..]
                if !self.in_dialogue && (*shaft == b'-' || self.release == Release::Three) =>
            {
                Piece::plain(PieceKind::Arrow, rest.part(0..2))
            }
            _ => Piece::plain(PieceKind::Text, rest.part(0..text_length(rest.text))),
        };
        self.in_dialogue |= matches!(piece.kind, PieceKind::Arrow | PieceKind::Text | PieceKind::Expression);
        self.rest = rest.after(piece.whole.text.len());
        Some(piece)
    }
}

fn text_length(text: &str) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        match bytes[at..] {
            [b'{' | b'#', ..] | [b'<', b'<', ..] | [b'/', b'/', ..] => return at,
            [b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
    bytes.len()
}

/// The length of code, up to a `close` that is in no string.
fn code_length(text: &str, close: &str) -> Option<usize> {
    let (bytes, mut at, mut quoted) = (text.as_bytes(), 0, false);
    while at < bytes.len() {
        match bytes[at] {
            b'"' => quoted = !quoted,
            b'\\' if quoted => at += 1,
            _ if !quoted && bytes[at..].starts_with(close.as_bytes()) => return Some(at),
            _ => {}
        }
        at += 1;
    }
    // If a string never ends, report that, and not the closing bracket that it hides.
    text.rfind(close).filter(|_| quoted)
}

/// The length of a game command's text, up to a `>>` that is in no `{...}`.
fn free_length(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        match bytes[at..] {
            [b'>', b'>', ..] => return Some(at),
            [b'{', ..] => match code_length(&text[at + 1..], "}") {
                Some(length) => at += length + 2,
                None => return text[at..].rfind(">>").map(|length| at + length),
            },
            _ => at += 1,
        }
    }
    None
}
