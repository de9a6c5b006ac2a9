//! JavaScript being written, with the place in a script that each part stands for.

use crate::source::Span;

/// The file index in the spans of stand-ins, which the source map leaves out.
pub const NO_FILE: u32 = u32::MAX;

#[derive(Default)]
pub struct Code {
    lines: Vec<Line>,
    depth: usize,
}

#[derive(Default)]
struct Line {
    text: String,
    /// In UTF-16 units, as source maps count.
    width: usize,
    marks: Vec<(usize, Span)>,
    is_omitted: bool,
}

/// A line whose text is known only once what follows it has been written.
pub struct Placeholder(usize);

impl Code {
    /// Starts a line.
    pub fn line(&mut self, text: &str) {
        self.lines.push(Line::default());
        if !text.is_empty() {
            self.push(&"  ".repeat(self.depth));
            self.push(text);
        }
    }

    /// Starts a line that stands for a place.
    pub fn line_for(&mut self, span: Span) {
        self.lines.push(Line::default());
        self.push(&"  ".repeat(self.depth));
        self.mark(span);
    }

    pub fn push(&mut self, text: &str) {
        if let Some(line) = self.lines.last_mut() {
            line.text.push_str(text);
            line.width += text.encode_utf16().count();
        }
    }

    /// Says that what comes next stands for a place. Of several at one column, the last is the most exact.
    pub fn mark(&mut self, span: Span) {
        if let Some(line) = self.lines.last_mut().filter(|_| span.file != NO_FILE) {
            line.marks.pop_if(|(column, _)| *column == line.width);
            line.marks.push((line.width, span));
        }
    }

    pub fn open(&mut self) {
        self.push("{");
        self.depth += 1;
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    /// The line is left out unless it is filled.
    pub fn placeholder(&mut self) -> Placeholder {
        self.lines.push(Line { text: "  ".repeat(self.depth), is_omitted: true, ..Line::default() });
        Placeholder(self.lines.len() - 1)
    }

    pub fn fill(&mut self, Placeholder(index): Placeholder, text: &str) {
        self.lines[index].text.push_str(text);
        self.lines[index].is_omitted = false;
    }

    pub fn text(&self) -> String {
        self.kept().flat_map(|line| [&line.text, "\n"]).collect()
    }

    /// For each line, its columns and their places.
    pub fn marks(&self) -> impl Iterator<Item = &[(usize, Span)]> {
        self.kept().map(|line| line.marks.as_slice())
    }

    fn kept(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| !line.is_omitted)
    }
}
