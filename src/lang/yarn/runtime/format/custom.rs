//! Pictures such as `#,##0.00 kg`, perhaps with others after `;` for negative numbers and zero.

use super::digits::{Digits, Number};
use crate::lang::syntax::prefix_while;

/// A float is rounded to so many digits before a picture rounds it again.
const SINGLE_DIGITS: usize = 7;
/// The most zeros that pad an exponent.
const EXPONENT_DIGITS: usize = 10;

pub fn format(number: Number, style: &str) -> String {
    let pictures = Picture::all(style);
    let section = |index: usize| if pictures.get(index).is_some_and(|own| !own.marks.is_empty()) { index } else { 0 };
    let exact = if let Number::Single(_) = number { number.significant(SINGLE_DIGITS) } else { number.shortest() };
    let signed = section(number.is_negative().into());
    let digits = pictures[signed].round(exact);
    let used = if digits.is_zero() { section(2) } else { signed };
    // An integer has no negative zero.
    let has_sign = number.is_negative() && used == 0 && (!digits.is_zero() || matches!(number, Number::Single(_)));
    let stands_alone = digits.point != 0;
    let text = pictures[used].fill(digits);
    if has_sign && (stands_alone || !text.is_empty()) { format!("-{text}") } else { text }
}

enum Mark<'a> {
    /// `0` or `#`.
    Digit,
    Point,
    /// Such as `E+00`.
    Exponent(&'a str),
    Text(&'a str),
}

#[derive(Default)]
struct Picture<'a> {
    marks: Vec<Mark<'a>>,
    /// The places for digits, before the point and after it.
    whole: isize,
    fraction: isize,
    /// Those of them that show even a zero.
    least_whole: isize,
    least_fraction: isize,
    /// The power of ten that `%` and `‰` multiply by.
    scale: isize,
    /// Commas since the latest whole place. Each divides by 1000, unless another such place follows.
    commas: isize,
    groups: bool,
    has_point: bool,
    has_exponent: bool,
}

impl<'a> Picture<'a> {
    /// One for each section, so at least one.
    fn all(mut rest: &'a str) -> Vec<Self> {
        let mut pictures = Vec::new();
        loop {
            let mut picture = Self::default();
            while let Some(first) = rest.chars().next().filter(|&first| first != ';') {
                rest = picture.take(first, rest);
            }
            pictures.push(picture);
            let Some(next) = rest.strip_prefix(';') else { return pictures };
            rest = next;
        }
    }

    /// Adds the mark that `source` starts with, and gives the rest.
    fn take(&mut self, first: char, source: &'a str) -> &'a str {
        let (mut text, mut rest) = source.split_at(first.len_utf8());
        match first {
            '0' | '#' => {
                self.place(first == '0');
                return rest;
            }
            '.' if !self.has_point => {
                self.has_point = true;
                self.marks.push(Mark::Point);
                return rest;
            }
            '.' => text = "",
            ',' => {
                self.commas += isize::from(self.whole > 0 && !self.has_point);
                text = "";
            }
            '%' => self.scale += 2,
            '‰' => self.scale += 3,
            '\'' | '"' => (text, rest) = rest.split_once(first).unwrap_or((rest, "")),
            '\\' => (text, rest) = rest.split_at(rest.ceil_char_boundary(1)),
            'E' | 'e' => {
                let sign = usize::from(rest.starts_with(['+', '-']));
                if let zeros @ 1.. = prefix_while(&rest[sign..], |c| c == '0') {
                    (text, rest) = source.split_at(1 + sign + zeros);
                    if !std::mem::replace(&mut self.has_exponent, true) {
                        self.marks.push(Mark::Exponent(text));
                        return rest;
                    }
                }
            }
            _ => {}
        }
        self.marks.push(Mark::Text(text));
        rest
    }

    fn place(&mut self, shows_zero: bool) {
        self.marks.push(Mark::Digit);
        if self.has_point {
            self.fraction += 1;
            self.least_fraction = if shows_zero { self.fraction } else { self.least_fraction };
        } else {
            self.whole += 1;
            self.least_whole += isize::from(shows_zero || self.least_whole > 0);
            self.groups |= std::mem::take(&mut self.commas) > 0;
        }
    }

    fn round(&self, digits: Digits) -> Digits {
        let digits = digits.scaled(self.scale - 3 * self.commas);
        let whole = if self.has_exponent { self.whole } else { digits.point };
        digits.rounded(whole + self.fraction)
    }

    fn fill(&self, mut digits: Digits) -> String {
        let exponent = if self.has_exponent { digits.float_point(self.whole) } else { 0 };
        let shown = -self.least_fraction.max(digits.places() as isize)..self.least_whole.max(digits.point);
        let (mut out, mut powers) = (String::new(), (-self.fraction..self.whole).rev());
        // Digits that have no place of their own go before the first place, or the point.
        let mut surplus = (self.whole..digits.point).rev();
        for mark in &self.marks {
            if let Mark::Digit | Mark::Point = mark {
                surplus.by_ref().for_each(|power| digits.write(power, self.groups, &mut out));
            }
            match *mark {
                Mark::Digit => {
                    if let Some(power) = powers.next().filter(|power| shown.contains(power)) {
                        digits.write(power, self.groups, &mut out);
                    }
                }
                Mark::Point => out.extend((shown.start < 0 && self.fraction > 0).then_some('.')),
                Mark::Exponent(written) => {
                    let plus = if written.contains('+') { "+" } else { "" };
                    let sign = if exponent < 0 { "-" } else { plus };
                    let least = written.matches('0').count().min(EXPONENT_DIGITS);
                    out.push_str(&format!("{}{sign}{:0least$}", &written[..1], exponent.abs()));
                }
                Mark::Text(text) => out.push_str(text),
            }
        }
        out
    }
}
