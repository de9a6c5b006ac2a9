//! The primitive encodings that every bytecode file is made of.

/// What is wrong with a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damage {
    pub cause: String,
    /// The fault lies in the dialogue file, or in its fit with the logic file.
    pub in_dialogue: bool,
}

impl Damage {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), in_dialogue: false }
    }

    pub fn in_dialogue(self) -> Self {
        Self { in_dialogue: true, ..self }
    }
}

impl std::fmt::Display for Damage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.cause)
    }
}

pub type Read<T> = Result<T, Damage>;

pub struct Reader<'a> {
    bytes: &'a [u8],
    pub at: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], at: usize) -> Self {
        Self { bytes, at }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    #[inline]
    pub fn take(&mut self, count: usize) -> Read<&'a [u8]> {
        let taken = self.rest().get(..count).ok_or_else(|| Damage::new("it is cut short"))?;
        self.at += count;
        Ok(taken)
    }

    pub fn array<const N: usize>(&mut self) -> Read<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(self.take(N)?);
        Ok(array)
    }

    #[inline]
    pub fn byte(&mut self) -> Read<u8> {
        Ok(self.array::<1>()?[0])
    }

    /// Wide enough for a sign and a full 64-bit magnitude.
    pub fn varint(&mut self) -> Read<i128> {
        let head = self.byte()?;
        let width = usize::from(head & 0x7f);
        if width > 8 {
            return Err(Damage::new(format!("a number claims to be {width} bytes wide")));
        }
        // The original compiler pads widths 3 and 5 to 7 with zeros, and does not say so.
        let stored = self.take(if width == 0 { 0 } else { width.next_power_of_two() })?;
        let magnitude = i128::from(stored[..width].iter().rfold(0, |high, &byte| high << 8 | u64::from(byte)));
        Ok(if head & 0x80 == 0 { magnitude } else { -magnitude })
    }

    /// A varInt that must fit the given type.
    pub fn number<T: TryFrom<i128>>(&mut self) -> Read<T> {
        let value = self.varint()?;
        T::try_from(value).map_err(|_| Damage::new(format!("the number {value} is out of range")))
    }

    pub fn bytes(&mut self) -> Read<&'a [u8]> {
        let length = self.number()?;
        self.take(length)
    }

    pub fn string(&mut self) -> Read<String> {
        let text = std::str::from_utf8(self.bytes()?);
        text.map(String::from).map_err(|_| Damage::new("a string is not valid UTF-8"))
    }

    pub fn table<T>(&mut self, mut entry: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let count: u64 = self.number()?;
        if count > self.rest().len() as u64 {
            return Err(Damage::new(format!("it is cut short, or a table's count of {count} is wrong")));
        }
        (0..count).map(|_| entry(self)).collect()
    }

    /// One of `choices`, stored as its index.
    pub fn choice<T: Copy>(&mut self, choices: &[T]) -> Read<T> {
        let byte = self.byte()?;
        let chosen = choices.get(usize::from(byte)).copied();
        chosen.ok_or_else(|| Damage::new(format!("the tag {byte} means nothing")))
    }
}

/// Bytes that a varInt takes. Only widths 0, 1, 2, 4 and 8 are written: the original runtime
/// misreads the others.
#[inline]
pub fn varint_size(value: i128) -> usize {
    match value.unsigned_abs() {
        0 => 1,
        1..=0xff => 2,
        0x100..=0xffff => 3,
        0x1_0000..=0xffff_ffff => 5,
        _ => 9,
    }
}

pub trait Writer {
    fn varint(&mut self, value: impl Into<i128>);
    fn bytes(&mut self, bytes: &[u8]);
    fn string(&mut self, text: &str);
    fn table<T>(&mut self, entries: &[T], entry: impl FnMut(&mut Self, &T));
}

impl Writer for Vec<u8> {
    fn varint(&mut self, value: impl Into<i128>) {
        let value = value.into();
        let width = varint_size(value) - 1;
        self.push(width as u8 | if value < 0 { 0x80 } else { 0 });
        // Copying a fixed length and cutting it back is much faster than a copy of variable length.
        let end = self.len() + width;
        self.extend_from_slice(&(value.unsigned_abs() as u64).to_le_bytes());
        self.truncate(end);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.varint(bytes.len() as u64);
        self.extend(bytes);
    }

    fn string(&mut self, text: &str) {
        Writer::bytes(self, text.as_bytes());
    }

    fn table<T>(&mut self, entries: &[T], mut entry: impl FnMut(&mut Self, &T)) {
        self.varint(entries.len() as u64);
        entries.iter().for_each(|each| entry(self, each));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_after_odd_widths_is_skipped() {
        let mut reader = Reader::new(&[0x83, 0x70, 0x11, 0x01, 0x00, 0x00], 0);
        assert_eq!((reader.varint(), reader.varint()), (Ok(-70_000), Ok(0)));
    }

    #[test]
    fn a_count_of_billions_is_refused_before_anything_is_allocated() {
        let table = Reader::new(&[4, 0xff, 0xff, 0xff, 0xff, 0], 0).table(Reader::string);
        assert!(table.unwrap_err().cause.contains("4294967295"));
    }
}
