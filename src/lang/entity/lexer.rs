//! Tokens, the line ends that count, and the values of literals.

use super::tree::Known;
use crate::bytecode::Scalar;
use crate::compile::Completeness;
use crate::lang::syntax::{Cursor, Lexicon, Logic, Parsed, Token, TokenKind, decimal, none, prefix_while};
use crate::source::{Problem, Span};

pub static LOGIC: Logic =
    Logic { lexicon: &LEXICON, ranks: &[&["or", "||"], &["xor", "^^"], &["and", "&&"]], is_lazy: true };

pub static LEXICON: Lexicon = Lexicon {
    name,
    variable: none,
    number,
    symbols: &[
        "++", "--", "+=", "-=", "*=", "/=", "%=", "==", "!=", "<>", "<=", ">=", "<<", ">>", "&&", "||", "^^", "+", "-",
        "*", "/", "%", "=", "<", ">", "&", "|", "^", "!", "~", "(", ")", "[", "]", "{", "}", ",", ";", ":", ".", "#",
    ],
    keywords: &[
        "all",
        "all_other",
        "and",
        "array",
        "as",
        "break",
        "const",
        "continue",
        "do",
        "else",
        "entity",
        "false",
        "float",
        "for",
        "foreach",
        "global",
        "hash",
        "if",
        "in",
        "int",
        "is",
        "main",
        "not",
        "nothing",
        "or",
        "other",
        "real",
        "reply",
        "return",
        "script",
        "str",
        "this",
        "true",
        "var",
        "void",
        "while",
        "with",
        "xor",
    ],
    folds: false,
    quotes: &['"'],
    escapes: true,
    line_comments: true,
    block_comments: true,
    newlines: true,
};

/// The types that are keywords. Of two names for one type, messages use the first.
pub const SCALARS: [(&str, Scalar); 6] = [
    ("int", Scalar::Int),
    ("float", Scalar::Float),
    ("real", Scalar::Float),
    ("str", Scalar::Str),
    ("entity", Scalar::Entity),
    ("var", Scalar::Var),
];

pub fn scalar_named(word: &str) -> Option<Scalar> {
    SCALARS.iter().find(|(name, _)| *name == word).map(|&(_, scalar)| scalar)
}

/// Leaves out the line ends within `( )` and `[ ]`, and after an operator or a comma.
pub fn cursor<'a>(text: &'a str, file: u32) -> Cursor<'a> {
    let (mut open, mut goes_on) = (0_usize, false);
    let counts = |mut token: Token<'a>| {
        if token.kind == TokenKind::Comment && token.text.contains('\n') {
            token.kind = TokenKind::Newline;
        }
        match (token.kind, token.text) {
            (TokenKind::Comment, _) => return None,
            (TokenKind::Newline, _) => return (open == 0 && !goes_on).then_some(token),
            (_, "(" | "[") => open += 1,
            (_, ")" | "]") => open = open.saturating_sub(1),
            // No bracket can hold a brace, so one that was left open spoils no more than its block.
            (_, "{" | "}") => open = 0,
            _ => {}
        }
        goes_on = match token.kind {
            TokenKind::Symbol => !matches!(token.text, ")" | "]" | "{" | "}" | ";" | "++" | "--"),
            _ => matches!(token.text, "and" | "or" | "xor" | "not" | "as" | "is"),
        };
        Some(token)
    };
    Cursor::over(&LEXICON, LEXICON.scan(text, Span::new(file, 0, 0)).filter_map(counts))
}

pub fn completeness(text: &str) -> Completeness {
    const LEADERS: [&str; 13] =
        ["if", "else", "while", "for", "foreach", "with", "do", "and", "or", "xor", "not", "as", "is"];
    let is_type = |token: &Token| {
        token.kind == TokenKind::Name
            && (token.text == "void" || scalar_named(token.text).is_some() || !LEXICON.is_keyword(token.text))
    };
    // The head of a script, or of a function. Only those have two names on one line before their bracket.
    let last_line = text.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
    let words: Vec<_> = LEXICON.scan(last_line, Span::default()).take(4).collect();
    let words = &words[usize::from(matches!(words[0].text, "array" | "hash"))..];
    let is_head = match words {
        [Token { text: "script" | "main", .. }, ..] => true,
        [ty, name, Token { text: "(", .. }, ..] => {
            is_type(ty) && name.kind == TokenKind::Name && !LEXICON.is_keyword(name.text)
        }
        _ => false,
    };
    LEXICON.completeness(text, &LEADERS, |last| is_head && !last.is_empty())
}

/// The sign is read with the digits, or the least int could not be written.
pub fn number_value(token: Token, negative: bool) -> Parsed<Known> {
    let sign = if negative { -1 } else { 1 };
    let whole = match token.text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok().map(|bits| (bits as i32).wrapping_mul(sign)),
        None if token.text.contains(['.', 'e', 'E']) => {
            let number = token.text.parse::<f64>().ok().filter(|number| number.is_finite());
            let number = number.ok_or_else(|| Problem::error(token.span, "this number does not fit a float"))?;
            return Ok(Known::Float(number * f64::from(sign)));
        }
        None => token.text.parse::<i64>().ok().and_then(|number| (number * i64::from(sign)).try_into().ok()),
    };
    whole.map(Known::Int).ok_or_else(|| {
        Problem::error(token.span, "this number does not fit the 32 bits of an int").help("add `.0` to make it a float")
    })
}

/// The escapes are JSON's, so that what the debugger prints can be typed back.
pub fn string_value(token: Token) -> Parsed<Known> {
    let (mut text, mut rest) = (String::new(), token.unquoted());
    while let Some(start) = rest.find('\\') {
        text.push_str(&rest[..start]);
        let escape = |length| {
            let meaning = serde_json::from_str::<String>(&format!("\"{}\"", rest.get(start..start + length)?)).ok()?;
            Some((meaning, length)).filter(|(meaning, _)| meaning.chars().count() == 1)
        };
        let (meaning, length) = [2, 6, 12].into_iter().find_map(escape).ok_or_else(|| {
            Problem::error(token.span, "this string has an unknown escape")
                .help(r#"write `\\` for a backslash; there are also `\"`, `\n`, `\t` and `\u00e9`"#)
        })?;
        text.push_str(&meaning);
        rest = &rest[start + length..];
    }
    Ok(Known::Str((text + rest).into()))
}

fn name(text: &str) -> usize {
    let starts = text.starts_with(|c: char| c.is_alphabetic() || c == '_');
    if starts { prefix_while(text, |c| c.is_alphanumeric() || c == '_') } else { 0 }
}

/// `12`, `0x1f`, `1.5` or `2e-3`.
fn number(text: &str) -> usize {
    let hex = text.strip_prefix("0x").map_or(0, |digits| prefix_while(digits, |c| c.is_ascii_hexdigit()));
    if hex > 0 {
        return hex + 2;
    }
    let length = decimal(text);
    let exponent = text[length..].strip_prefix(['e', 'E']).map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest));
    match exponent.map(|digits| (digits, prefix_while(digits, |c| c.is_ascii_digit()))) {
        Some((digits, count)) if length > 0 && count > 0 => text.len() - digits.len() + count,
        _ => length,
    }
}
