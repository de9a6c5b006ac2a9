//! A line of dialogue: its text, its condition and its tags.

use std::borrow::Cow;
use std::iter::Peekable;

use super::Parser;
use super::items::{condition, value};
use super::pieces::{Piece, PieceKind, Pieces};
use crate::lang::syntax::Parsed;
use crate::lang::yarn::release::{CLASSIC, Release};
use crate::lang::yarn::tree::{Expression, Form, Line, Part, Slice};
use crate::source::{Problem, Span};

impl<'a> Parser<'a, '_> {
    /// Takes all the pieces that are left of `line`. `first` is the arrow, or else the first of them.
    pub(super) fn dialogue(&mut self, line: Slice<'a>, first: Span, pieces: &mut Peekable<Pieces<'a>>) -> Line<'a> {
        let offset = |at: u32| (at - line.span.start) as usize;
        let start = pieces.peek().map_or(line.text.len(), |piece| offset(piece.whole.span.start));
        let (mut parts, mut end) = (Vec::new(), start);
        let is_text = |piece: &Piece| matches!(piece.kind, PieceKind::Text | PieceKind::Expression);
        while let Some(piece) = pieces.next_if(is_text) {
            let Piece { whole: mut text, kind, .. } = piece;
            if kind == PieceKind::Expression {
                let broken = Expression { form: Form::Broken, span: text.span };
                parts.push(Part::Value(self.problems.keep(value(piece)).unwrap_or(broken)));
            } else {
                text = if parts.is_empty() { text.trim_start() } else { text };
                text = if pieces.peek().is_some_and(is_text) { text } else { text.part(0..text.text.trim_end().len()) };
                let unescaped = self.problems.keep(unescape(text)).unwrap_or(text.text.into());
                parts.extend((!unescaped.is_empty()).then_some(Part::Text(unescaped)));
            }
            end = offset(piece.whole.span.end);
        }
        let source = line.part(start..end).trim();
        if parts.is_empty() {
            self.problems.error(first, "this arrow has no text after it");
        }
        self.notice_mistaken_text(source);
        let mut dialogue =
            Line { parts, source, condition: None, id: None, is_shadow: false, tags: Vec::new(), compiled_id: None };
        let tail = self.tail(&mut dialogue, pieces);
        self.problems.keep(tail);
        pieces.for_each(drop);
        dialogue
    }

    fn tail(&mut self, line: &mut Line<'a>, pieces: &mut Peekable<Pieces<'a>>) -> Parsed<()> {
        if let Some(piece) = pieces.next_if(|piece| piece.kind == PieceKind::Command) {
            line.condition = Some(Box::new(condition(piece)?));
        }
        let mut last_tag = None;
        for piece in pieces {
            match piece.kind {
                PieceKind::Tag => {
                    tag(line, piece, self.release)?;
                    last_tag = Some(piece.whole.span);
                }
                PieceKind::Comment => {}
                PieceKind::Text if piece.whole.text.trim().is_empty() => {}
                PieceKind::Command if last_tag.is_some() => {
                    return Err(Problem::error(piece.whole.span, "a condition goes before the tags of its line"));
                }
                _ => {
                    let problem = match last_tag {
                        Some(tag) => Problem::error(tag, "`#` starts a tag, and no text may follow one")
                            .help("for the character, write `\\#`"),
                        None => Problem::error(piece.whole.trim().span, "only tags may follow a line's condition")
                            .help("a line has one condition, at its end"),
                    };
                    return Err(problem);
                }
            }
        }
        Ok(())
    }

    /// Warns of a classic link or a `---`, which are hardly ever meant as dialogue.
    fn notice_mistaken_text(&mut self, source: Slice) {
        if let Some(link) = classic_link(source) {
            let help = format!("write `<<jump Node>>` or an `->` option; {CLASSIC}");
            self.problems.add(Problem::warning(link, "this link is classic Yarn, so it is only text").help(help));
        } else if source.text == "---" {
            let problem = Problem::warning(source.span, "this `---` is inside a node, so it is dialogue");
            self.problems.add(problem.help("end the node before it with `===`"));
        }
    }
}

/// The first `[[...]]` of a line.
pub fn classic_link(source: Slice) -> Option<Span> {
    let start = source.text.find("[[").filter(|&at| !source.text[..at].ends_with('\\'))?;
    let end = start + source.text[start..].find("]]")? + 2;
    (!source.text.contains("[nomarkup]")).then(|| source.part(start..end).span)
}

fn tag<'a>(line: &mut Line<'a>, piece: Piece<'a>, release: Release) -> Parsed<()> {
    if piece.inside.text.is_empty() {
        return Err(Problem::error(piece.whole.span, "this tag is empty").help("for the character, write `\\#`"));
    }
    line.tags.extend(Some(piece.inside.text).filter(|tag| !tag.starts_with("line:")));
    let Some((kind @ ("line" | "shadow"), _)) = piece.inside.text.split_once(':') else { return Ok(()) };
    if release == Release::Two && (kind == "shadow" || line.id.is_some()) {
        return Ok(());
    }
    if line.id.replace(piece.inside.after(kind.len() + 1)).is_some() {
        return Err(Problem::error(piece.whole.span, "a line has at most one `#line:` or `#shadow:` tag"));
    }
    line.is_shadow = kind == "shadow";
    Ok(())
}

/// `\[`, `\]` and `\:` stay, since they matter when markup is read.
fn unescape(source: Slice) -> Parsed<Cow<str>> {
    if !source.text.contains('\\') {
        return Ok(source.text.into());
    }
    let (mut text, mut characters) = (String::new(), source.text.char_indices());
    while let Some((at, character)) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        match characters.next() {
            Some((_, plain @ ('\\' | '<' | '>' | '{' | '}' | '#' | '/'))) => text.push(plain),
            Some((_, markup @ ('[' | ']' | ':'))) => text.extend(['\\', markup]),
            other => {
                let escape = source.part(at..other.map_or(at + 1, |(at, next)| at + next.len_utf8()));
                return Err(Problem::error(escape.span, format!("`{}` is not an escape", escape.text))
                    .help("for a backslash, write `\\\\`"));
            }
        }
    }
    Ok(text.into())
}
