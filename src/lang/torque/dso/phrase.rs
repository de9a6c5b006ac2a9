//! Pieces of TorqueScript, put together with no more parentheses than they need.

use super::file::Damage;
use crate::lang::syntax::{MAX_NESTING, ascii_name};
use crate::lang::torque::lexer::{self, LEXICON, SOFT_KEYWORDS};
use crate::lang::torque::numbers;
use crate::lang::torque::parse::binary_operator;
use crate::source::shorten;

pub const INDENT: &str = "   ";

// How tightly a phrase binds. The binary operators lie between the first two.
const LOOSE: u8 = 0;
const UNARY: u8 = 12;
const NUMBER: u8 = 13;
const ATOM: u8 = 14;

pub struct Phrase {
    /// For an object, it has several lines.
    pub text: String,
    level: u8,
    /// How deeply other phrases are nested in it.
    depth: usize,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    /// It can stand as a statement.
    Effect,
    /// The name of an array, which waits for its index.
    Array,
    Element,
    /// What sets a field in an object's body.
    Slot,
}

impl Phrase {
    pub fn atom(text: String, kind: Kind) -> Self {
        Self { text, level: ATOM, depth: 0, kind }
    }

    pub fn number(number: f64) -> Self {
        let text = match number {
            _ if number.is_nan() => "0".into(),
            _ if number.is_infinite() => format!("{}1e999", if number < 0.0 { "-" } else { "" }),
            _ => ryu_js::Buffer::new().format(number).into(),
        };
        Self { level: if number < 0.0 { UNARY } else { NUMBER }, ..Self::atom(text, Kind::Plain) }
    }

    /// A string literal, or a number if it reads as one, since the compiler turns numbers that are passed into text.
    pub fn string(text: &str) -> Self {
        match numbers::parse(text) {
            number @ 0.0..1e6 if numbers::text(number, None) == text => Self::number(number),
            _ => Self::atom(lexer::quote(text), Kind::Plain),
        }
    }

    pub fn word(text: &str) -> Self {
        match text {
            _ if is_variable(text) => Self::atom(text.into(), Kind::Array),
            _ if is_name(text) && !is_reserved(text) => Self::atom(text.into(), Kind::Plain),
            _ => Self::atom(lexer::quote(text), Kind::Plain),
        }
    }

    /// Quotes a number. The compiler would have stored a number as one, so this was a string in the source.
    pub fn into_text(self) -> Self {
        if self.level == NUMBER { Self::atom(lexer::quote(&self.text), Kind::Plain) } else { self }
    }

    /// In parentheses if needed, to stand before a `.` or a `[`.
    pub fn into_head(self) -> Self {
        self.at_level(ATOM)
    }

    pub fn unary(symbol: &str, operand: Self) -> Result<Self, Damage> {
        Self { level: UNARY, ..Self::atom(symbol.into(), Kind::Plain) }.and(operand.at_level(NUMBER), "")
    }

    pub fn binary(left: Self, symbol: &str, right: Self) -> Result<Self, Damage> {
        let level = binary_operator(symbol).map_or(LOOSE, |(_, level)| level);
        let whole = left.at_level(level).then(&format!(" {symbol} ")).and(right.at_level(level + 1), "")?;
        Ok(Self { level, kind: Kind::Plain, ..whole })
    }

    pub fn conditional(test: Self, yes: Self, no: Self) -> Result<Self, Damage> {
        let whole = test
            .at_level(LOOSE + 1)
            .then(" ? ")
            .and(yes.at_level(LOOSE + 1), " : ")?
            .and(no.at_level(LOOSE + 1), "")?;
        Ok(Self { level: LOOSE, kind: Kind::Plain, ..whole })
    }

    /// `symbol` is the operator that it applies, if any.
    pub fn assignment(target: Self, symbol: &str, value: Self) -> Result<Self, Damage> {
        let kind = if target.kind == Kind::Slot { Kind::Slot } else { Kind::Effect };
        match (symbol, &*value.text) {
            ("+" | "-", "1") => Ok(Self { level: UNARY, kind, ..target.then(symbol).then(symbol) }),
            _ => Ok(Self { level: LOOSE, kind, ..target.then(&format!(" {symbol}= ")).and(value, "")? }),
        }
    }

    /// Adds these, with commas between them, and then `close`.
    pub fn and_list(mut self, items: impl IntoIterator<Item = Self>, close: &str) -> Result<Self, Damage> {
        for (index, item) in items.into_iter().enumerate() {
            self = self.then(if index == 0 { "" } else { ", " }).and(item, "")?;
        }
        Ok(self.then(close))
    }

    pub fn and(mut self, inner: Self, after: &str) -> Result<Self, Damage> {
        self.depth = self.depth.max(inner.depth + 1);
        if self.depth > MAX_NESTING {
            return Err(format!("it nests more than {MAX_NESTING} levels deep"));
        }
        Ok(self.then(&inner.into_value().text).then(after))
    }

    /// Adds a line to an object's body.
    pub fn and_line(self, inner: Self) -> Result<Self, Damage> {
        let start = format!("\n{INDENT}");
        self.then(&start).and(Self { text: inner.text.replace('\n', &start), ..inner }, ";")
    }

    pub fn then(mut self, text: &str) -> Self {
        self.text.push_str(text);
        self
    }

    pub fn of_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// An array's name that got no index is only a string.
    pub fn into_value(self) -> Self {
        if self.kind == Kind::Array { Self::string(&self.text) } else { self }
    }

    fn at_level(self, level: u8) -> Self {
        match self.into_value() {
            own if own.level >= level => own,
            own => Self { text: format!("({})", own.text), level: ATOM, depth: own.depth + 1, kind: own.kind },
        }
    }
}

/// The name of a function, a field or a package. The compiler merges spellings that differ in case, so a name may come
/// out as a keyword. It then gets another case.
pub fn name(text: &str) -> Result<String, Damage> {
    match text {
        _ if !is_name(text) => Err(no_name(text)),
        _ if !is_reserved(text) => Ok(text.into()),
        _ if text.starts_with(char::is_uppercase) => Ok(text.to_ascii_lowercase()),
        _ => Ok(text[..1].to_ascii_uppercase() + &text[1..]),
    }
}

pub fn variable(text: &str) -> Result<String, Damage> {
    if is_variable(text) { Ok(text.into()) } else { Err(no_name(text)) }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && ascii_name(text) == text.len()
}

fn is_reserved(text: &str) -> bool {
    LEXICON.is_keyword(text) || SOFT_KEYWORDS.contains(&text)
}

fn is_variable(text: &str) -> bool {
    !text.is_empty() && (LEXICON.variable)(text) == text.len()
}

fn no_name(text: &str) -> Damage {
    format!("it has {} where a name should be", lexer::quote(&shorten(text, 40)))
}
