//! The format of `say`: `%` conversions, `^` colours and `<options>`.
//!
//! Marks are found before any argument is put in, which is why an argument's text stays text.

use crate::lang::syntax::prefix_while;
use crate::source::{plural, shorten};
use crate::vm::{Fault, VmResult};

/// Wider than any dialogue box, and small enough that a format cannot ask for gigabytes.
const MAX_WIDTH: usize = 10_000;

pub struct Format<'a>(Vec<Piece<'a>>);

pub enum Piece<'a> {
    Text(&'a str),
    Field(Field),
    Colour(u8),
    OpenOption,
    CloseOption,
}

/// A conversion, such as `%-4d`.
#[derive(Clone, Copy)]
pub struct Field {
    pub style: Style,
    width: usize,
    left: bool,
    zeros: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Decimal,
    Hexadecimal,
    Text,
}

impl<'a> Format<'a> {
    /// Reads a format that is followed by this many arguments.
    pub fn parse(text: &'a str, arguments: usize) -> VmResult<Self> {
        let format = Self::read(text)?;
        match format.fields().count() {
            wanted if wanted == arguments => Ok(format),
            wanted => {
                let message = format!("this format takes {}, but is given {arguments}", plural(wanted, "argument"));
                Err(Fault::new(message).help("each `%d`, `%s` and `%x` takes one"))
            }
        }
    }

    pub fn read(mut text: &'a str) -> VmResult<Self> {
        let (mut pieces, mut in_option) = (Vec::new(), false);
        while let Some(at) = text.find(['%', '^', '<', '>']) {
            let rest = &text[at..];
            let (piece, length) = match *rest.as_bytes() {
                [b'%', b'%', ..] => (Piece::Text("%"), 2),
                [b'%', ..] => Field::parse(rest).map(|(field, length)| (Piece::Field(field), length))?,
                [b'^', digit @ b'0'..=b'9', ..] => (Piece::Colour(digit - b'0'), 2),
                [b'<', ..] if starts_option(rest) => {
                    in_option = true;
                    (Piece::OpenOption, 1)
                }
                [b'>', ..] if std::mem::take(&mut in_option) => (Piece::CloseOption, 1),
                _ => (Piece::Text(&rest[..1]), 1),
            };
            pieces.extend([Piece::Text(&text[..at]), piece]);
            text = &rest[length..];
        }
        pieces.push(Piece::Text(text));
        Ok(Self(pieces))
    }

    pub fn pieces(&self) -> &[Piece<'a>] {
        &self.0
    }

    pub fn fields(&self) -> impl Iterator<Item = Field> {
        self.0.iter().filter_map(|piece| if let Piece::Field(field) = piece { Some(*field) } else { None })
    }
}

impl Field {
    /// Reads the conversion that starts a text, and gives its length.
    fn parse(text: &str) -> VmResult<(Self, usize)> {
        let flags_end = 1 + prefix_while(&text[1..], |c| c == '-' || c == '0');
        let end = flags_end + prefix_while(&text[flags_end..], |c| c.is_ascii_digit());
        let written = || shorten(&text[..text.ceil_char_boundary(end + 1)], 20).replace('\n', "\\n");
        let style = match text.as_bytes().get(end) {
            Some(b'd') => Style::Decimal,
            Some(b'x') => Style::Hexadecimal,
            Some(b's') => Style::Text,
            _ => {
                return Err(Fault::new(format!("`{}` is not a conversion", written()))
                    .help("there are `%d`, `%s` and `%x`; a percent sign is `%%`"));
            }
        };
        let (flags, digits) = (&text[..flags_end], &text[flags_end..end]);
        let width = if digits.is_empty() { 0 } else { digits.parse().unwrap_or(usize::MAX) };
        if width > MAX_WIDTH {
            return Err(Fault::new(format!("`{}` is wider than the limit of {MAX_WIDTH} characters", written())));
        }
        Ok((Self { style, width, left: flags.contains('-'), zeros: flags.contains('0') }, end + 1))
    }

    pub fn number(self, number: i32) -> String {
        let width = if self.zeros && !self.left { self.width } else { 0 };
        self.text(&match self.style {
            Style::Hexadecimal => format!("{number:0width$x}"),
            Style::Decimal | Style::Text => format!("{number:0width$}"),
        })
    }

    pub fn text(self, text: &str) -> String {
        let width = self.width;
        if self.left { format!("{text:<width$}") } else { format!("{text:>width$}") }
    }
}

/// A `<` is only text unless its `>` follows on the same line, so that "3 < 4" can be said.
fn starts_option(text: &str) -> bool {
    text[1..].find(['<', '>', '\n']).is_some_and(|length| length > 0 && text[1 + length..].starts_with('>'))
}
