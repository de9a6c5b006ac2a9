//! Cuts a file into nodes, and their bodies into pieces: text, commands, links, tags and comments.
//!
//! It never fails, so the parser, the highlighter and the recovery of positions all start here.

use crate::compile::Problems;
use crate::lang::syntax::{Head, Header, comment_length, ends_node, prefix_while};
use crate::source::Span;

const TAB_STOP: u32 = 8;

pub struct Outline<'a> {
    pub head: Head<'a>,
    pub pieces: Vec<Piece<'a>>,
    /// The `===`.
    pub end: Option<Span>,
}

#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    pub kind: PieceKind,
    /// With its brackets.
    pub text: &'a str,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceKind {
    /// Starts each line, and gives the column of what follows.
    Indent(u32),
    Arrow,
    Text,
    /// `{...}`.
    Value,
    /// `<<...>>`.
    Command,
    /// `[[...]]`.
    Link,
    Tag,
    Comment,
    /// The rest of a line, from a bracket that is not closed on it.
    Unclosed,
}

impl<'a> Outline<'a> {
    pub fn titles(&self) -> impl Iterator<Item = &Header<'a>> {
        self.head.headers.iter().filter(|header| header.name.eq_ignore_ascii_case("title"))
    }
}

impl Piece<'_> {
    /// A range of its text, as a piece of its own.
    pub fn part(self, from: usize, to: usize) -> Self {
        let start = self.span.start as usize;
        Self { text: &self.text[from..to], span: Span::new(self.span.file, start + from, start + to), ..self }
    }

    pub fn after(self, from: usize) -> Self {
        self.part(from, self.text.len())
    }

    pub fn trim_start(self) -> Self {
        self.after(prefix_while(self.text, char::is_whitespace))
    }

    pub fn trim(self) -> Self {
        self.part(0, self.text.trim_end().len()).trim_start()
    }

    /// What is between the double brackets of a command or a link, trimmed.
    pub fn inside(self) -> Self {
        self.part(2, self.text.len() - 2).trim()
    }

    /// The label of a link, if it has one, and its target.
    pub fn link(self) -> (Option<Self>, Self) {
        let inside = self.inside();
        match inside.text.rfind('|') {
            Some(bar) => (Some(inside.part(0, bar).trim()), inside.after(bar + 1).trim()),
            None => (None, inside),
        }
    }
}

/// The nodes of a file. What follows the last one counts as one more, with no body.
pub fn outlines<'a>(text: &'a str, file: u32, problems: &mut Problems) -> Vec<Outline<'a>> {
    let mut scanner = Scanner { text, file, at: 0, line_end: 0, pieces: Vec::new() };
    let mut outlines = Vec::new();
    while scanner.at < text.len() {
        let head = Head::read(text, Span::new(file, scanner.at, scanner.at), true, problems);
        scanner.at = head.end;
        let end = head.dashes.and_then(|_| scanner.body());
        // The scanner keeps its buffer, and the outline gets one with no spare capacity.
        outlines.push(Outline { head, pieces: scanner.pieces.split_off(0), end });
    }
    outlines
}

/// The pieces of lines that belong to no node.
pub fn loose_pieces(text: &str) -> Vec<Piece<'_>> {
    let mut scanner = Scanner { text, file: 0, at: 0, line_end: 0, pieces: Vec::new() };
    while scanner.at < text.len() {
        scanner.indent();
        scanner.line();
    }
    scanner.pieces
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKeyword {
    If,
    ElseIf,
    Else,
    EndIf,
}

impl ClauseKeyword {
    pub fn spelling(self) -> &'static str {
        ["if", "elseif", "else", "endif"][self as usize]
    }
}

/// If a command opens or closes a clause: its keyword, and what follows that.
pub fn clause_keyword(command: Piece<'_>) -> Option<(ClauseKeyword, Piece<'_>)> {
    use ClauseKeyword::*;
    let inside = command.inside();
    let length = name(inside.text);
    let keywords = [("if", If), ("elseif", ElseIf), ("elsif", ElseIf), ("else", Else), ("endif", EndIf)];
    let &(_, keyword) = keywords.iter().find(|(word, _)| word.eq_ignore_ascii_case(&inside.text[..length]))?;
    let rest = inside.after(length);
    // `<<if-only>>` and `<<else.where>>` are commands.
    let joined = rest.text.strip_prefix(['-', '.']).is_some_and(|after| after.starts_with(char::is_alphabetic));
    (!joined).then_some((keyword, rest))
}

/// The length of the letters, digits and underscores that start a text.
pub fn name(text: &str) -> usize {
    prefix_while(text, |c| c.is_alphanumeric() || c == '_')
}

/// The length of the group that `text` opens with `{` or `(`, if that is closed.
pub fn group_length(text: &str) -> Option<usize> {
    let (open, close) = if text.starts_with('{') { (b'{', b'}') } else { (b'(', b')') };
    let mut depth = 0;
    let closing = outside_strings(text).find(|&at| {
        let byte = text.as_bytes()[at];
        depth += i64::from(byte == open) - i64::from(byte == close);
        depth == 0
    });
    closing.map(|at| at + 1)
}

/// The offsets of the bytes that are in no string. A quote within a word, as in `5"`, opens none.
fn outside_strings(text: &str) -> impl Iterator<Item = usize> {
    let (bytes, mut next) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let at = next;
        let opens = *bytes.get(at)? == b'"' && !bytes[..at].last().is_some_and(u8::is_ascii_alphanumeric);
        next += 1 + opens.then(|| text[at + 1..].find('"')).flatten().map_or(0, |length| length + 1);
        Some(at)
    })
}

struct Scanner<'a> {
    text: &'a str,
    file: u32,
    at: usize,
    /// Cached, so that a line of many pieces is searched for its end only once.
    line_end: usize,
    pieces: Vec<Piece<'a>>,
}

impl<'a> Scanner<'a> {
    /// Gives the `===`.
    fn body(&mut self) -> Option<Span> {
        while self.at < self.text.len() {
            self.indent();
            if ends_node(&self.text[self.at..], true) {
                self.at += 3;
                return Some(Span::new(self.file, self.at - 3, self.at));
            }
            self.line();
        }
        None
    }

    fn indent(&mut self) {
        let rest = self.rest_of_line();
        let blank = &rest[..prefix_while(rest, char::is_whitespace)];
        let advance = |column: u32, c| column.saturating_add(if c == '\t' { TAB_STOP - column % TAB_STOP } else { 1 });
        self.take(PieceKind::Indent(blank.chars().fold(0, advance)), blank.len());
    }

    /// A block comment may carry a line over several of the file's.
    fn line(&mut self) {
        let (mut opening, mut tagged) = (true, false);
        loop {
            if opening {
                self.at += prefix_while(self.rest_of_line(), char::is_whitespace);
            }
            let rest = self.rest_of_line();
            let closed = |kind, length: Option<usize>| length.map_or((PieceKind::Unclosed, rest.len()), |n| (kind, n));
            let (kind, length) = match (rest.as_bytes(), comment_length(&self.text[self.at..], true)) {
                ([], _) => break,
                (_, Some(length)) => (PieceKind::Comment, length),
                ([first, ..], _) if tagged || *first == b'#' => (PieceKind::Tag, run_length(rest, true)),
                ([b'-', b'>', ..], _) if opening => (PieceKind::Arrow, 2),
                ([b'{', ..], _) => closed(PieceKind::Value, group_length(rest)),
                ([b'[', b'[', ..], _) => closed(PieceKind::Link, rest.find("]]").map(|at| at + 2)),
                ([b'<', b'<', ..], _) => {
                    let close = outside_strings(rest).find(|&at| rest.as_bytes()[at..].starts_with(b">>"));
                    closed(PieceKind::Command, close.map(|at| at + 2))
                }
                _ => (PieceKind::Text, run_length(rest, false)),
            };
            let piece = self.take(kind, length);
            tagged |= kind == PieceKind::Tag;
            opening &= kind == PieceKind::Comment || (kind == PieceKind::Command && clause_keyword(piece).is_some());
        }
        self.at = (self.at + 1).min(self.text.len());
    }

    fn rest_of_line(&mut self) -> &'a str {
        if self.line_end <= self.at {
            let rest = &self.text.as_bytes()[self.at..];
            self.line_end = self.at + memchr::memchr(b'\n', rest).unwrap_or(rest.len());
        }
        &self.text[self.at..self.line_end]
    }

    fn take(&mut self, kind: PieceKind, length: usize) -> Piece<'a> {
        let span = Span::new(self.file, self.at, self.at + length);
        let piece = Piece { kind, text: &self.text[span.range()], span };
        self.at += length;
        self.pieces.push(piece);
        piece
    }
}

/// The length of the text or the tag that starts a line's rest. Brackets mean nothing in a tag.
fn run_length(rest: &str, tag: bool) -> usize {
    let bytes = rest.as_bytes();
    let stops = |&at: &usize| match bytes[at..] {
        [b'#', ..] | [b'/', b'/' | b'*', ..] => true,
        [b'{', ..] | [b'<', b'<', ..] | [b'[', b'[', ..] => !tag,
        _ => false,
    };
    // Most text has none of these bytes, and a test with no early exit can be vectorised.
    let may_stop = |byte| (byte == b'#') | (byte == b'/') | (byte == b'{') | (byte == b'<') | (byte == b'[');
    let is_plain = |chunk: &&[u8; 16]| !chunk.iter().fold(false, |any, &byte| any | may_stop(byte));
    let plain = bytes.as_chunks::<16>().0.iter().take_while(is_plain).count() * 16;
    (plain.max(1)..bytes.len()).find(stops).unwrap_or(bytes.len())
}
