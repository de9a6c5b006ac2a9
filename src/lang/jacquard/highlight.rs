//! Classifies the parts of a story, or of input at the prompt, for colouring.

use super::commands::{starts_call, words};
use super::expression::{Code, LEXICON};
use super::pieces::{Piece, PieceKind, clause_keyword, loose_pieces, name, outlines};
use super::snippet::is_statements;
use crate::compile::{Highlight, Problems, TokenClass};

pub fn highlight(text: &str) -> Vec<Highlight> {
    let mut painter = Painter::default();
    if is_statements(text) {
        return highlight_body(text);
    } else if !text.lines().any(|line| line.trim_start().starts_with("---")) {
        return LEXICON.highlight(text, 0);
    } else {
        for outline in outlines(text, 0, &mut Problems::default()) {
            painter.0.extend(outline.head.highlight());
            painter.pieces(&outline.pieces);
            painter.0.extend(outline.end.map(|end| Highlight { range: end.range(), class: TokenClass::Markup }));
        }
    }
    painter.0
}

pub fn highlight_body(text: &str) -> Vec<Highlight> {
    let mut painter = Painter::default();
    painter.pieces(&loose_pieces(text));
    painter.0
}

#[derive(Default)]
struct Painter(Vec<Highlight>);

impl Painter {
    fn pieces(&mut self, pieces: &[Piece]) {
        let mut may_name_speaker = true;
        for (index, &piece) in pieces.iter().enumerate() {
            match piece.kind {
                PieceKind::Indent(_) => may_name_speaker = true,
                PieceKind::Arrow | PieceKind::Tag => self.paint(piece, TokenClass::Markup),
                PieceKind::Comment => self.paint(piece, TokenClass::Comment),
                PieceKind::Text => {
                    let value_follows = pieces.get(index + 1).is_some_and(|next| next.kind == PieceKind::Value);
                    if let Some((speaker, said)) = piece.text.split_once(':')
                        && std::mem::take(&mut may_name_speaker)
                        && (value_follows || !said.trim().is_empty())
                    {
                        self.paint(piece.part(0, speaker.len()).trim(), TokenClass::Speaker);
                    }
                }
                PieceKind::Value => {
                    may_name_speaker = false;
                    self.bracketed(piece, 1, 1, Self::code);
                }
                PieceKind::Command => {
                    may_name_speaker |= clause_keyword(piece).is_some();
                    self.bracketed(piece, 2, 2, |painter, inside| {
                        painter.command(inside.trim(), clause_keyword(piece).is_some())
                    });
                }
                PieceKind::Link => {
                    self.bracketed(piece, 2, 2, |painter, _| painter.paint(piece.link().1, TokenClass::Function))
                }
                PieceKind::Unclosed => {
                    self.bracketed(piece, if piece.text.starts_with('{') { 1 } else { 2 }, 0, Self::code)
                }
            }
        }
    }

    fn bracketed<'a>(&mut self, piece: Piece<'a>, open: usize, close: usize, inside: impl Fn(&mut Self, Piece<'a>)) {
        let end = piece.text.len() - close;
        self.paint(piece.part(0, open), TokenClass::Markup);
        inside(self, piece.part(open, end));
        self.paint(piece.after(end), TokenClass::Markup);
    }

    fn command(&mut self, inside: Piece, is_clause: bool) {
        let code = Code::new(inside, false);
        if is_clause || code.is_assignment() || code.cursor.is("func") {
            let keyword = name(inside.text);
            self.paint(inside.part(0, keyword), TokenClass::Keyword);
            self.code(inside.after(keyword));
        } else if starts_call(inside.text) {
            self.code(inside);
        } else {
            for (index, (word, is_code)) in words(inside).enumerate() {
                if is_code {
                    self.code(word);
                } else if index == 0 {
                    self.paint(word, TokenClass::Function);
                }
            }
        }
    }

    fn code(&mut self, piece: Piece) {
        self.0.extend(LEXICON.highlight(piece.text, piece.span.start as usize));
    }

    fn paint(&mut self, piece: Piece, class: TokenClass) {
        if !piece.text.is_empty() {
            self.0.push(Highlight { range: piece.span.range(), class });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORY: &str = "title: É // c\n---\n-> Al: é {$a + 1} #t\n<<if f(\"x\")>>[[a|É]] <<go é (1)>> /* c */ {\n===";

    #[test]
    fn each_part_of_a_story_has_its_class() {
        let shown = highlight(STORY).into_iter().filter(|each| each.class != TokenClass::Markup);
        let shown: Vec<_> = shown.map(|each| format!("{:?} {}", each.class, &STORY[each.range])).collect();
        let expected = "Title title: É, Comment // c, Speaker Al, Variable $a, Number 1, Keyword if, Function f, \
            Str \"x\", Function É, Function go, Number 1, Comment /* c */";
        assert_eq!(shown.join(", "), expected);
    }

    #[test]
    fn half_typed_text_gives_ranges_in_order() {
        for (cut, _) in STORY.char_indices() {
            for text in [&STORY[..cut], &STORY[cut..]] {
                let bounds: Vec<_> =
                    highlight(text).iter().flat_map(|each| [each.range.start, each.range.end]).collect();
                assert!(bounds.is_sorted() && bounds.iter().all(|&at| text.is_char_boundary(at)), "{text:?}");
            }
        }
    }
}
