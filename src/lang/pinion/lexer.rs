//! Lines and their tokens. Whitespace outside strings is deleted first, so a token may have gaps in it.

use std::ops::Range;

use crate::compile::{Highlight, TokenClass};
use crate::lang::syntax::{Cursor, Lexicon, Logic, Token, prefix_while};
use crate::source::Span;

pub static LOGIC: Logic = Logic { lexicon: &LEXICON, ranks: &[&["&&", "||"]], is_lazy: false };

pub static LEXICON: Lexicon = Lexicon {
    name,
    variable,
    number,
    symbols: &[
        "?=>", "=>", "++", "--", "+=", "-=", "*=", "/=", "==", "!=", "<=", ">=", "&&", "||", "+", "-", "*", "/", "%",
        "<", ">", "=", "!", "(", ")", "[", "]", "{", "}", ",", ";", ":",
    ],
    keywords: &[
        "declare", "set", "if", "elseif", "else", "endif", "while", "endwhile", "for", "endfor", "break", "continue",
        "label", "true", "false", "int", "float", "bool", "string",
    ],
    folds: false,
    quotes: &['"'],
    escapes: false,
    line_comments: false,
    block_comments: false,
    newlines: false,
};

pub struct Line {
    /// Without its whitespace and its comment.
    pub text: String,
    file: u32,
    /// For each byte of the text, its offset in the file.
    origins: Vec<u32>,
    comment: Option<Range<usize>>,
}

pub fn lines(text: &str, file: u32) -> impl Iterator<Item = Line> {
    text.split_inclusive('\n').scan(0, move |offset, raw| {
        let start = std::mem::replace(offset, *offset + raw.len());
        Some(Line::squeeze(raw.trim_end_matches(['\r', '\n']), file, start))
    })
}

/// The lines that are more than whitespace and comments.
pub fn code_lines(text: &str, file: u32) -> impl Iterator<Item = Line> {
    lines(text, file).filter(|line| !line.text.is_empty())
}

impl Line {
    pub fn span(&self) -> Span {
        self.locate(0..self.text.len())
    }

    pub fn tokens(&self) -> impl Iterator<Item = Token<'_>> {
        LEXICON.scan(&self.text, Span::default()).map(|token| Token { span: self.locate(token.span.range()), ..token })
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor::over(&LEXICON, self.tokens())
    }

    pub fn highlight(&self) -> Vec<Highlight> {
        let mut found = LEXICON.highlight(&self.text, 0);
        if self.text.starts_with('#') {
            found = vec![Highlight { range: 0..self.text.len(), class: TokenClass::Markup }];
        }
        let code = found.into_iter().map(|found| Highlight { range: self.locate(found.range).range(), ..found });
        code.chain(self.comment.clone().map(|range| Highlight { range, class: TokenClass::Comment })).collect()
    }

    fn squeeze(raw: &str, file: u32, start: usize) -> Self {
        let mut line = Self { text: String::new(), file, origins: Vec::new(), comment: None };
        let mut in_string = false;
        for (at, character) in raw.char_indices() {
            if !in_string && raw[at..].starts_with("//") {
                line.comment = Some(start + at..start + raw.len());
                break;
            }
            in_string ^= character == '"';
            if in_string || !character.is_whitespace() {
                line.text.push(character);
                line.origins.extend((start + at..).take(character.len_utf8()).map(|offset| offset as u32));
            }
        }
        line
    }

    /// Where a stretch of the text stands in the file.
    fn locate(&self, range: Range<usize>) -> Span {
        let end = self.origins[..range.end].last().map_or(0, |last| last + 1);
        Span { file: self.file, start: self.origins[range].first().copied().unwrap_or(end), end }
    }
}

/// Accepts more than a valid name, so that the parser can say what is wrong with it.
fn word(text: &str) -> usize {
    prefix_while(text, |c| c.is_alphanumeric() || c == '_')
}

/// A keyword, a function or a `@label`.
fn name(text: &str) -> usize {
    text.strip_prefix('@').map_or_else(|| word(text), |rest| 1 + word(rest))
}

fn variable(text: &str) -> usize {
    let signs = prefix_while(text, |c| c == '$');
    if signs == 0 { 0 } else { signs + word(&text[signs..]) }
}

/// `12`, `1.5`, `.5` or `3f`, with whatever letters cling to it.
fn number(text: &str) -> usize {
    let starts = text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit());
    if starts { prefix_while(text, |c| c.is_alphanumeric() || c == '.') } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_highlight_covers_the_gaps_in_its_token() {
        let text = "#MAIN\r\nelse if (Lo g($é x, \"//\")) // c\n\"open";
        let found = lines(text, 0).flat_map(|line| line.highlight());
        let shown: Vec<_> = found.map(|found| format!("{:?} {}", found.class, &text[found.range])).collect();
        assert_eq!(
            shown.join("|"),
            "Markup #MAIN|Keyword else if|Function Lo g|Variable $é x|Str \"//\"|Comment // c|Str \"open"
        );
    }
}
