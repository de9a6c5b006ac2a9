//! One scanner for the code of every language.

use crate::compile::{Highlight, TokenClass};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Name,
    Variable,
    Number,
    /// With its quotes.
    Str,
    Symbol,
    Comment,
    Newline,
    /// A string or a block comment that never ends.
    Unclosed,
    /// A character that starts no token.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Token<'a> {
    /// The text of a string between its quotes, with its escapes still in it.
    pub fn unquoted(&self) -> &'a str {
        self.text.get(1..self.text.len().saturating_sub(1)).unwrap_or("")
    }
}

/// The tokens of one language. Each `fn` gives the length in bytes of the token that starts a
/// text, or 0 if none does.
pub struct Lexicon {
    pub name: fn(&str) -> usize,
    pub variable: fn(&str) -> usize,
    pub number: fn(&str) -> usize,
    /// Longest first. One that starts like a name, or like a variable, is tried after those.
    pub symbols: &'static [&'static str],
    pub keywords: &'static [&'static str],
    /// Whether keywords ignore case.
    pub folds: bool,
    pub quotes: &'static [char],
    /// Whether a backslash keeps the next character from ending a string.
    pub escapes: bool,
    pub line_comments: bool,
    pub block_comments: bool,
    /// Whether line ends are tokens.
    pub newlines: bool,
}

pub fn prefix_while(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|character| !belongs(character)).unwrap_or(text.len())
}

pub fn none(_: &str) -> usize {
    0
}

pub fn ascii_name(text: &str) -> usize {
    let starts = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    if starts { prefix_while(text, |c| c.is_ascii_alphanumeric() || c == '_') } else { 0 }
}

/// `12` or `1.5`, with digits on both sides of the point.
pub fn decimal(text: &str) -> usize {
    let digits = |text: &str| prefix_while(text, |c| c.is_ascii_digit());
    let whole = digits(text);
    match text[whole..].strip_prefix('.').map(digits) {
        Some(fraction) if whole > 0 && fraction > 0 => whole + 1 + fraction,
        _ => whole,
    }
}

impl Lexicon {
    /// Scans lazily. `start` is the place of the text's first byte; the last token is `End`.
    pub fn scan<'a>(&'a self, text: &'a str, start: Span) -> impl Iterator<Item = Token<'a>> {
        let mut at = Some(0);
        std::iter::from_fn(move || {
            let from = at? + prefix_while(&text[at?..], |c| c.is_whitespace() && !(self.newlines && c == '\n'));
            let (kind, length) = self.token(&text[from..]);
            at = (kind != TokenKind::End).then_some(from + length);
            let offset = start.start as usize + from;
            Some(Token { kind, text: &text[from..from + length], span: Span::new(start.file, offset, offset + length) })
        })
    }

    fn token(&self, text: &str) -> (TokenKind, usize) {
        let Some(first) = text.chars().next() else { return (TokenKind::End, 0) };
        if first == '\n' {
            return (TokenKind::Newline, 1);
        }
        if self.line_comments && text.starts_with("//") {
            return (TokenKind::Comment, prefix_while(text, |c| c != '\n'));
        }
        if self.block_comments && text.starts_with("/*") {
            return text[2..].find("*/").map_or((TokenKind::Unclosed, text.len()), |end| (TokenKind::Comment, end + 4));
        }
        if self.quotes.contains(&first) {
            return self.string(text, first);
        }
        let rules =
            [(TokenKind::Number, self.number), (TokenKind::Variable, self.variable), (TokenKind::Name, self.name)];
        let word = rules.into_iter().map(|(kind, rule)| (kind, rule(text))).find(|&(_, length)| length > 0);
        let symbol = || {
            let found = self
                .symbols
                .iter()
                .find(|symbol| symbol.as_bytes()[0] == text.as_bytes()[0] && text.starts_with(**symbol));
            found.map(|symbol| (TokenKind::Symbol, symbol.len()))
        };
        word.or_else(symbol).unwrap_or((TokenKind::Stray, first.len_utf8()))
    }

    fn string(&self, text: &str, quote: char) -> (TokenKind, usize) {
        let mut escaped = false;
        for (at, character) in text.char_indices().skip(1) {
            match character {
                '\n' => return (TokenKind::Unclosed, at),
                _ if escaped => escaped = false,
                '\\' => escaped = self.escapes,
                _ if character == quote => return (TokenKind::Str, at + 1),
                _ => {}
            }
        }
        (TokenKind::Unclosed, text.len())
    }

    pub fn same_word(&self, a: &str, b: &str) -> bool {
        if self.folds { a.eq_ignore_ascii_case(b) } else { a == b }
    }

    pub fn is_keyword(&self, word: &str) -> bool {
        self.keywords.iter().any(|keyword| self.same_word(keyword, word))
    }

    /// Classifies the tokens of a text that starts at `offset` in its file.
    pub fn highlight(&self, text: &str, offset: usize) -> Vec<Highlight> {
        let classify = |token: Token| {
            let class = match token.kind {
                TokenKind::Name if self.is_keyword(token.text) => TokenClass::Keyword,
                TokenKind::Name if text[token.span.end as usize - offset..].starts_with('(') => TokenClass::Function,
                TokenKind::Variable => TokenClass::Variable,
                TokenKind::Number => TokenClass::Number,
                TokenKind::Unclosed if token.text.starts_with('/') => TokenClass::Comment,
                TokenKind::Str | TokenKind::Unclosed => TokenClass::Str,
                TokenKind::Comment => TokenClass::Comment,
                _ => return None,
            };
            Some(Highlight { range: token.span.range(), class })
        };
        self.scan(text, Span::new(0, offset, offset)).filter_map(classify).collect()
    }
}
