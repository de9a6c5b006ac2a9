//! Cuts a line into text and the parts of its markers.

use crate::lang::syntax::prefix_while;
use crate::lang::yarn::runtime::numbers;

#[derive(Clone, Copy)]
pub enum Token<'a> {
    Text(&'a str),
    /// A `[`, with the offset before it.
    Open(usize),
    /// A `]`, with the offset after it.
    Close(usize),
    Slash,
    Equals,
    Name(&'a str),
    Value(Property<'a>),
    /// What follows a `=` and is no value.
    Malformed,
    /// Any other character in a marker. Text follows it.
    Stray(char),
}

#[derive(Clone, Copy)]
pub enum Property<'a> {
    Whole(i32),
    Single(f32),
    Bool(bool),
    Word(&'a str),
    /// Without its quotes, and with its backslashes.
    Quoted(&'a str),
}

impl Property<'_> {
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Whole(number) => Some(number.into()),
            Self::Single(number) => Some(number.into()),
            _ => None,
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Word(_) | Self::Quoted(_))
    }

    pub fn text(self) -> String {
        match self {
            Self::Whole(number) => number.to_string(),
            Self::Single(number) => numbers::text(number),
            Self::Bool(truth) => if truth { "True" } else { "False" }.into(),
            Self::Word(word) => word.into(),
            // The game drops every backslash, and then even the quotes that were escaped, if they are outermost.
            Self::Quoted(text) => text.replace('\\', "").trim_matches('"').into(),
        }
    }
}

pub fn tokens(line: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    loop {
        let last = tokens.last().copied();
        let in_text = matches!(last, None | Some(Token::Text(_) | Token::Close(_) | Token::Stray(_)));
        at += if in_text { 0 } else { prefix_while(&line[at..], char::is_whitespace) };
        let rest = &line[at..];
        let Some(first) = rest.chars().next() else { return tokens };
        let (token, length) = match first {
            '[' if in_text => (Token::Open(at), 1),
            _ if in_text => {
                let length = find_unescaped(rest, '[').unwrap_or(rest.len());
                (Token::Text(&rest[..length]), length)
            }
            _ if matches!(last, Some(Token::Equals)) => {
                let (value, length) = value(first, rest);
                (value.map_or(Token::Malformed, Token::Value), length)
            }
            ']' => (Token::Close(at + 1), 1),
            '/' => (Token::Slash, 1),
            '=' => (Token::Equals, 1),
            _ if first.is_alphanumeric() => {
                let length = prefix_while(rest, |c| c.is_alphanumeric() || c == '_' || c == '|');
                (Token::Name(&rest[..length]), length)
            }
            _ => (Token::Stray(first), first.len_utf8()),
        };
        tokens.push(token);
        at += length;
    }
}

/// The first `wanted` that has no backslash before it.
pub fn find_unescaped(text: &str, wanted: char) -> Option<usize> {
    text.match_indices(wanted).map(|(at, _)| at).find(|&at| !text[..at].ends_with('\\'))
}

pub fn unescape_brackets(text: &str) -> String {
    text.replace("\\[", "[").replace("\\]", "]")
}

/// The value that `source` starts with, and its length.
fn value(first: char, source: &str) -> (Option<Property<'_>>, usize) {
    let (start, rest) = (first.len_utf8(), &source[first.len_utf8()..]);
    match first {
        // There is no exponent, though the game prints large and small numbers with one.
        '-' | '0'..='9' => {
            let text = &source[..start + prefix_while(rest, |c| c.is_ascii_digit() || c == '.')];
            (text.parse().map(Property::Whole).or_else(|_| text.parse().map(Property::Single)).ok(), text.len())
        }
        '"' => {
            let end = find_unescaped(rest, '"').or_else(|| rest.find('"'));
            end.map_or((None, start), |end| (Some(Property::Quoted(&rest[..end])), end + 2))
        }
        '{' => match rest.split_once('}') {
            Some((inside, _)) => (Some(Property::Word(inside.trim_start_matches('{'))), inside.len() + 2),
            None => (None, source.len()),
        },
        // A word may start with anything, as `#ff8800` does.
        _ => {
            let word = &source[..start + prefix_while(rest, char::is_alphanumeric)];
            let value = match word {
                "true" | "True" => Property::Bool(true),
                "false" | "False" => Property::Bool(false),
                _ => Property::Word(word),
            };
            (Some(value), word.len())
        }
    }
}
