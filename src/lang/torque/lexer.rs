//! The tokens of TorqueScript, and the values of its literals.

use super::numbers;
use crate::lang::syntax::{Lexicon, Logic, ascii_name, prefix_while};

pub static LOGIC: Logic = Logic { lexicon: &LEXICON, ranks: &[&["||"], &["&&"], &["|", "^", "&"]], is_lazy: true };

pub static LEXICON: Lexicon = Lexicon {
    name: name_length,
    variable: variable_length,
    number: number_length,
    symbols: &[
        "(", ")", ";", ",", "{", "}", "[", "]", ".", "@", "?", "~", "!$=", "<<=", ">>=", "-->", "$=", "::", "->", "++",
        "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "||", "&&", "==", "!=", "<=", ">=", "<<", ">>", "=", ":",
        "|", "^", "&", "<", ">", "+", "-", "*", "/", "%", "!",
    ],
    keywords: &[
        "break",
        "case",
        "continue",
        "datablock",
        "default",
        "do",
        "else",
        "false",
        "for",
        "function",
        "if",
        "new",
        "or",
        "package",
        "return",
        "switch",
        "switch$",
        "true",
        "while",
        "SPC",
        "TAB",
        "NL",
    ],
    folds: false,
    quotes: &['"', '\''],
    escapes: true,
    line_comments: true,
    block_comments: true,
    newlines: false,
};

/// Keywords only where the grammar expects them.
pub const SOFT_KEYWORDS: [&str; 4] = ["foreach", "foreach$", "in", "singleton"];

/// The letter after `\c`, and the character that the three stand for.
pub const COLOURS: [(char, char); 13] = [
    ('0', '\x01'),
    ('1', '\x02'),
    ('2', '\x03'),
    ('3', '\x04'),
    ('4', '\x05'),
    ('5', '\x06'),
    ('6', '\x07'),
    ('7', '\x0b'),
    ('8', '\x0c'),
    ('9', '\x0e'),
    ('r', '\x0f'),
    ('p', '\x10'),
    ('o', '\x11'),
];

pub fn number(literal: &str) -> f64 {
    match hexadecimal_digits(literal) {
        Some(digits) => digits.chars().filter_map(|c| c.to_digit(16)).fold(0.0, |sum, c| sum * 16.0 + f64::from(c)),
        None => numbers::parse(literal),
    }
}

/// Resolves escapes. One that is not known stands for its letter.
pub fn unescape(text: &str) -> String {
    let (mut out, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once('\\') {
        let (meant, length) = escape(after);
        out.push_str(before);
        out.push(meant);
        rest = &after[length..];
    }
    out + rest
}

pub fn quote(text: &str) -> String {
    format!("\"{}\"", escape_all(text, &['"']))
}

/// Escapes control characters, backslashes and the given quotes.
pub fn escape_all(text: &str, quotes: &[char]) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        let colour = || COLOURS.iter().find(|(_, colour)| *colour == character);
        match character {
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            ..' ' => out += &colour().map_or(format!("\\x{:02x}", character as u32), |(key, _)| format!("\\c{key}")),
            _ if character == '\\' || quotes.contains(&character) => out.extend(['\\', character]),
            _ => out.push(character),
        }
    }
    out
}

/// What follows a backslash: its meaning and its length.
fn escape(text: &str) -> (char, usize) {
    let Some(letter) = text.chars().next() else { return ('\\', 0) };
    let known = match letter {
        'n' => Some(('\n', 1)),
        'r' => Some(('\r', 1)),
        't' => Some(('\t', 1)),
        'c' => COLOURS.iter().find(|(key, _)| text[1..].starts_with(*key)).map(|&(_, colour)| (colour, 2)),
        'x' => {
            let digits = text.get(1..3).filter(|digits| !digits.starts_with('+'));
            digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()).map(|code| (code.into(), 3))
        }
        _ => None,
    };
    known.unwrap_or((letter, letter.len_utf8()))
}

fn name_length(text: &str) -> usize {
    let length = ascii_name(text);
    length + usize::from(matches!(&text[..length], "switch" | "foreach") && text[length..].starts_with('$'))
}

fn variable_length(text: &str) -> usize {
    let Some(name) = text.strip_prefix(['%', '$']).filter(|name| ascii_name(name) > 0) else { return 0 };
    1 + name[..prefix_while(name, |c| c.is_ascii_alphanumeric() || c == '_' || c == ':')].trim_end_matches(':').len()
}

fn number_length(text: &str) -> usize {
    hexadecimal_digits(text).map_or_else(|| numbers::decimal_length(text, false), |digits| 2 + digits.len())
}

fn hexadecimal_digits(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))?;
    Some(&rest[..prefix_while(rest, |c| c.is_ascii_hexdigit())]).filter(|digits| !digits.is_empty())
}
