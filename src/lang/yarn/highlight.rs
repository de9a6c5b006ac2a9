//! Classifies the parts of a story, or of input at the prompt, for colouring.

use super::parse::{LEXICON, Piece, PieceKind, Pieces, keyword};
use super::snippet::is_statements;
use super::tree::Slice;
use crate::compile::{Highlight, TokenClass};
use crate::lang::syntax::header_class;

pub fn highlight(text: &str) -> Vec<Highlight> {
    let is_file = !is_statements(text) && text.lines().any(|line| line.trim_start().starts_with("---"));
    if is_file || is_statements(text) { paint(text, !is_file) } else { LEXICON.highlight(text, 0) }
}

/// A line seen alone is taken to be of a body, unless it is plainly a header.
pub fn highlight_line(line: &str) -> Vec<Highlight> {
    paint(line, !["title:", "when:", "---"].iter().any(|start| line.starts_with(start)))
}

fn paint(text: &str, mut in_body: bool) -> Vec<Highlight> {
    let (mut painter, mut rest) = (Painter::default(), Slice::whole(text, 0));
    while let Some(line) = rest.take_line() {
        in_body = if in_body { painter.body_line(line) } else { painter.header(line) };
    }
    painter.0
}

#[derive(Default)]
struct Painter(Vec<Highlight>);

impl Painter {
    fn paint(&mut self, slice: Slice, class: TokenClass) {
        self.0.extend((!slice.text.is_empty()).then(|| Highlight { range: slice.span.range(), class }));
    }

    fn code(&mut self, code: Slice) {
        self.0.extend(LEXICON.highlight(code.text, code.span.start as usize));
    }

    /// Says whether a body starts.
    fn header(&mut self, line: Slice) -> bool {
        let comment = line.text.find("//").unwrap_or(line.text.len());
        let header = line.part(0..comment).trim();
        let code = if header.text.starts_with("when:") { "when:".len() } else { header.text.len() };
        self.paint(header.part(0..code), header_class(header.text));
        self.keywords_then_code(header.after(code));
        self.paint(line.after(comment), TokenClass::Comment);
        header.text == "---"
    }

    /// Says whether the body goes on.
    fn body_line(&mut self, line: Slice) -> bool {
        let mut may_name_speaker = true;
        for piece in Pieces::of(line) {
            match piece.kind {
                PieceKind::End => {
                    self.paint(piece.whole, TokenClass::Markup);
                    return false;
                }
                PieceKind::Arrow | PieceKind::Tag => self.paint(piece.whole, TokenClass::Markup),
                PieceKind::Comment => self.paint(piece.whole, TokenClass::Comment),
                PieceKind::Expression => self.bracketed(piece, Self::code),
                PieceKind::Command => self.bracketed(piece, Self::command),
                PieceKind::Text if std::mem::take(&mut may_name_speaker) => {
                    let text = piece.whole.trim_start();
                    let colon = text.text.find(':').filter(|&at| !text.text[..at].contains(['\\', '[']));
                    self.paint(text.part(0..colon.map_or(0, |at| at + 1)), TokenClass::Speaker);
                }
                PieceKind::Text => {}
            }
        }
        true
    }

    fn bracketed(&mut self, piece: Piece, inside: fn(&mut Self, Slice)) {
        let width = (piece.inside.span.start - piece.whole.span.start) as usize;
        self.paint(piece.whole.part(0..width), TokenClass::Markup);
        inside(self, piece.inside);
        self.paint(piece.whole.after(width + piece.inside.text.len()), TokenClass::Markup);
    }

    fn command(&mut self, inside: Slice) {
        if keyword(inside).is_some() {
            return self.keywords_then_code(inside);
        }
        let mut rest = inside.trim_start();
        let name = rest.part(0..rest.text.find([' ', '{']).unwrap_or(rest.text.len()));
        self.paint(name, if inside.text.trim() == "stop" { TokenClass::Keyword } else { TokenClass::Function });
        while let Some(open) = rest.text.find('{') {
            let expression = Piece::expression(rest.after(open));
            self.bracketed(expression, Self::code);
            rest = rest.after(open + expression.whole.text.len());
        }
    }

    /// `once if` is two keywords.
    fn keywords_then_code(&mut self, mut rest: Slice) {
        while let Some((_, code)) = keyword(rest) {
            let word = rest.trim_start();
            let length = word.text.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(word.text.len());
            self.paint(word.part(0..length), TokenClass::Keyword);
            rest = code;
        }
        self.code(rest);
    }
}
