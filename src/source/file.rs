//! A source file in memory, and places within it.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use md5::{Digest, Md5};

/// A range of bytes in one of the files being compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: u32, start: usize, end: usize) -> Self {
        Self { file, start: start as u32, end: end as u32 }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Self {
        Self { end: last.end.max(self.start), ..self }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A line and a column, both counted from 1. Columns count characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Decoded text whose lines all end in LF.
#[derive(Debug)]
pub struct SourceFile {
    path: PathBuf,
    name: String,
    text: String,
    line_starts: Vec<u32>,
    /// After each multi-byte character: its end, and the continuation bytes so far.
    /// This finds a column without walking the line, which may be megabytes long.
    wide: Vec<(u32, u32)>,
    /// For each line and for the end, how many of those come before it. Empty if there are none.
    first_wide: Vec<u32>,
    /// Of the latest position. A compiler asks for them mostly in order.
    last_line: Cell<usize>,
}

impl SourceFile {
    pub fn new(path: impl Into<PathBuf>, text: &str) -> Self {
        let path = path.into();
        let text = text.trim_start_matches('\u{feff}');
        let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() };
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        let line_starts: Vec<_> = std::iter::once(0).chain(breaks).collect();
        let (mut wide, mut first_wide) = (Vec::new(), Vec::new());
        if !text.is_ascii() {
            let mut extra = 0;
            for (at, lead) in text.bytes().enumerate().filter(|&(_, byte)| byte >= 0xc0) {
                extra += lead.leading_ones() - 1;
                wide.push((at as u32 + lead.leading_ones(), extra));
            }
            let mut passed = 0;
            first_wide.extend(line_starts.iter().map(|&start| {
                passed += wide[passed..].iter().take_while(|&&(end, _)| end <= start).count();
                passed as u32
            }));
            first_wide.push(wide.len() as u32);
        }
        Self { name: path.display().to_string(), path, text, line_starts, wide, first_wide, last_line: Cell::new(1) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The path as messages show it.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Of the decoded text, so that a checkout with other line ends still matches.
    pub fn checksum(&self) -> [u8; 16] {
        Md5::digest(&self.text).into()
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32 - u32::from(self.text.ends_with('\n'))
    }

    /// The offset at which a line starts; the end of the text for a line past the last.
    pub fn line_start(&self, line: u32) -> usize {
        let start = self.line_starts.get(line.saturating_sub(1) as usize);
        start.map_or(self.text.len(), |&start| start as usize)
    }

    /// One line without its ending; empty past the last.
    pub fn line(&self, line: u32) -> &str {
        let text = &self.text[self.line_start(line)..self.line_start(line.saturating_add(1))];
        text.strip_suffix('\n').unwrap_or(text)
    }

    /// Each line without its ending, after the offset at which it starts.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..=self.line_count()).map(|line| (self.line_start(line), self.line(line)))
    }

    pub fn position(&self, offset: u32) -> Position {
        let holds = |line: &usize| {
            self.line_starts.get(line - 1).is_some_and(|&start| start <= offset)
                && self.line_starts.get(*line).is_none_or(|&next| offset < next)
        };
        let near = [self.last_line.get(), self.last_line.get() + 1].into_iter().find(holds);
        let line = near.unwrap_or_else(|| self.line_starts.partition_point(|&start| start <= offset));
        self.last_line.set(line);
        let bytes = offset - self.line_starts[line - 1];
        Position { line: line as u32, column: bytes.saturating_sub(self.continuation_bytes(line, offset)) + 1 }
    }

    /// The offset of a position, held to the end of its line.
    pub fn offset(&self, position: Position) -> usize {
        let line = self.line(position.line);
        let within = line.char_indices().nth(position.column.saturating_sub(1) as usize);
        self.line_start(position.line) + within.map_or(line.len(), |(at, _)| at)
    }

    /// Those of a line that come before an offset.
    fn continuation_bytes(&self, line: usize, offset: u32) -> u32 {
        let Some(&[first, next]) = self.first_wide.get(line - 1..=line) else { return 0 };
        let passed = self.wide[first as usize..next as usize].partition_point(|&(end, _)| end <= offset);
        let of_first = |count: usize| count.checked_sub(1).map_or(0, |last| self.wide[last].1);
        of_first(first as usize + passed) - of_first(first as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_reads_alike() {
        let file = SourceFile::new("a", "\u{feff}one\r\ntwo\rthree");
        assert_eq!(file.text(), "one\ntwo\nthree");
        assert_eq!((file.line_count(), file.line(3), file.line(4)), (3, "three", ""));
    }

    #[test]
    fn positions_may_be_asked_for_in_any_order() {
        let file = SourceFile::new("a", "é\n\nab\n旅 é😀x\n");
        let offsets = || (0..=file.text().len()).filter(|&at| file.text().is_char_boundary(at));
        for (before, offset) in offsets().flat_map(|before| offsets().map(move |offset| (before, offset))) {
            file.position(before as u32);
            assert_eq!(file.offset(file.position(offset as u32)), offset);
        }
    }

    #[test]
    fn columns_count_characters() {
        let file = SourceFile::new("a", "é\n旅人 x");
        let position = file.position(10);
        assert_eq!(position, Position { line: 2, column: 4 });
        assert_eq!(file.offset(position), 10);
    }
}
