//! The tokens of NPC script, and the values of its literals.

use crate::lang::syntax::{Lexicon, Logic, Parsed, Token, ascii_name, none, prefix_while};
use crate::source::{Problem, Span, shorten};

pub static LOGIC: Logic = Logic { lexicon: &LEXICON, ranks: &[&["||"], &["&&"], &["|", "^", "&"]], is_lazy: true };

pub static LEXICON: Lexicon = Lexicon {
    name: ascii_name,
    variable: none,
    number: number_length,
    // C's `<<=` and the like are tokens only so that an error can name them.
    symbols: &[
        "<<=", ">>=", "&=", "|=", "^=", "+=", "-=", "*=", "/=", "%=", "||", "&&", "==", "!=", "<=", ">=", "<<", ">>",
        "++", "--", "=", "?", ":", "|", "^", "&", "<", ">", "+", "-", "*", "/", "%", "!", "~", "(", ")", "{", "}", ",",
        ";",
    ],
    keywords: &["if", "else", "switch", "case", "default", "goto", "return", "break", "int", "while", "for"],
    folds: true,
    quotes: &['"'],
    escapes: true,
    line_comments: true,
    block_comments: true,
    newlines: false,
};

/// The letter after a backslash, and what the two stand for.
pub const ESCAPES: [(char, char); 4] = [('n', '\n'), ('t', '\t'), ('"', '"'), ('\\', '\\')];

/// Any 32 bits may be written, so that `0xffffffff` and `-2147483648` are what they are in C.
pub fn number(token: Token) -> Parsed<i32> {
    let hexadecimal = token.text.strip_prefix("0x").or_else(|| token.text.strip_prefix("0X"));
    let (digits, radix) = hexadecimal.map_or((token.text, 10), |digits| (digits, 16));
    let fault = |what| Problem::error(token.span, format!("`{}` {what}", shorten(token.text, 40)));
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Err(fault("is not a whole number").help("numbers are integers, such as `12` or `0xff`"));
    }
    u32::from_str_radix(digits, radix).map(u32::cast_signed).map_err(|_| fault("does not fit in 32 bits"))
}

/// Adds the text of a string literal to `out`.
pub fn unescape(token: Token, out: &mut String) -> Parsed<()> {
    let mut characters = token.unquoted().char_indices();
    while let Some((at, character)) = characters.next() {
        let Some((_, letter)) = (character == '\\').then(|| characters.next()).flatten() else {
            out.push(character);
            continue;
        };
        let (_, meant) = ESCAPES.iter().find(|(known, _)| *known == letter).ok_or_else(|| {
            let start = token.span.start as usize + 1 + at;
            let span = Span::new(token.span.file, start, start + 1 + letter.len_utf8());
            Problem::error(span, format!("`\\{letter}` is not an escape"))
                .help(r#"the escapes are `\n`, `\t`, `\"` and `\\`"#)
        })?;
        out.push(*meant);
    }
    Ok(())
}

/// Takes `1.5` and `12ab` as one token, so that each gives one error.
fn number_length(text: &str) -> usize {
    let starts = text.starts_with(|c: char| c.is_ascii_digit());
    if starts { prefix_while(text, |c| c.is_ascii_alphanumeric() || c == '_' || c == '.') } else { 0 }
}
