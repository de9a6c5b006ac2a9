//! A number as decimal digits, which every style rounds and then lays out.

use crate::lang::yarn::runtime::numbers;

#[derive(Clone, Copy)]
pub enum Number {
    /// It is finite.
    Single(f32),
    Whole(i32),
}

impl Number {
    /// A float keeps its sign even at zero.
    pub fn is_negative(self) -> bool {
        match self {
            Self::Single(number) => number.is_sign_negative(),
            Self::Whole(number) => number < 0,
        }
    }

    /// With so many significant digits, of which there is at least one.
    pub fn significant(self, count: usize) -> Digits {
        match self {
            Self::Single(number) => Digits::parse(&format!("{:.*e}", count.saturating_sub(1), number.abs())),
            Self::Whole(number) => Digits::parse(&number.unsigned_abs().to_string()).rounded(count as isize),
        }
    }

    /// With so many digits after the point.
    pub fn fixed(self, places: usize) -> Digits {
        match self {
            Self::Single(number) => Digits::parse(&format!("{:.places$}", number.abs())),
            Self::Whole(number) => Digits::parse(&number.unsigned_abs().to_string()),
        }
    }

    /// The fewest that read back as the same number.
    pub fn shortest(self) -> Digits {
        match self {
            Self::Single(number) => Digits::parse(&numbers::text(number.abs())),
            Self::Whole(_) => self.fixed(0),
        }
    }
}

#[derive(Clone, Default)]
pub struct Digits {
    /// In ASCII, with no zero at either end, so zero has none.
    digits: Vec<u8>,
    /// How many stand before the point: 0 for 0.5, and -1 for 0.05.
    pub point: isize,
}

impl Digits {
    /// Of an unsigned number as it is printed.
    fn parse(text: &str) -> Self {
        let (text, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let all = text.replace('.', "");
        let zeros = all.len() - all.trim_start_matches('0').len();
        let point = text.find('.').unwrap_or(text.len()) as isize - zeros as isize;
        Self { digits: all.trim_matches('0').into(), point: 0 }.scaled(point + exponent.parse().unwrap_or(0))
    }

    pub fn is_zero(&self) -> bool {
        self.digits.is_empty()
    }

    /// How many stand after the point.
    pub fn places(&self) -> usize {
        (self.digits.len() as isize - self.point).max(0) as usize
    }

    /// Times a power of ten.
    pub fn scaled(self, power: isize) -> Self {
        Self { point: if self.is_zero() { 0 } else { self.point + power }, ..self }
    }

    /// Keeps the first `count`. A half goes up.
    pub fn rounded(mut self, count: isize) -> Self {
        let Ok(count) = usize::try_from(count) else { return Self::default() };
        let goes_up = self.digits.get(count).is_some_and(|&next| next >= b'5');
        self.digits.truncate(count);
        while self.digits.pop_if(|last| *last == if goes_up { b'9' } else { b'0' }).is_some() {}
        match self.digits.last_mut() {
            Some(last) => *last += u8::from(goes_up),
            None if goes_up => return Self { digits: vec![b'1'], point: self.point + 1 },
            None => self.point = 0,
        }
        self
    }

    /// Moves the point to after so many digits, and gives the exponent that makes up for that.
    pub fn float_point(&mut self, point: isize) -> isize {
        let exponent = if self.is_zero() { 0 } else { self.point - point };
        self.point = point;
        exponent
    }

    /// Writes the digit for a power of ten, and if `groups`, any comma that follows it.
    pub fn write(&self, power: isize, groups: bool, out: &mut String) {
        let digit = usize::try_from(self.point - 1 - power).ok().and_then(|index| self.digits.get(index));
        out.push(digit.map_or('0', |&digit| digit.into()));
        out.extend((groups && power > 0 && power % 3 == 0).then_some(','));
    }

    /// With at least one digit before the point, and `places` after it.
    pub fn text(&self, places: usize, groups: bool) -> String {
        let mut out = String::new();
        for power in (-(places as isize)..self.point.max(1)).rev() {
            out.extend((power == -1).then_some('.'));
            self.write(power, groups, &mut out);
        }
        out
    }
}
