//! The CSV tables that go with a story: its translations, and the lines and tags of a compiled one.

use csv::StringRecord;

use crate::compile::Problems;
use crate::source::{Problem, SourceFile, Span, plural};

/// A table in any form that a spreadsheet may save, which is more than a game accepts.
pub struct Table {
    pub separator: char,
    /// The line that names the columns.
    pub header: Span,
    pub columns: StringRecord,
    /// The rows that are not blank, each with the span of its first line.
    pub rows: Vec<(StringRecord, Span)>,
}

impl Table {
    /// `index` is the file's index in spans. The `needed` columns must be there. `usual` is the header that an error
    /// suggests.
    pub fn read(file: &SourceFile, index: u32, needed: [&str; 2], usual: &str, problems: &mut Problems) -> Self {
        let text = file.text();
        let line_at = |offset: usize| {
            let start = text.len() - text[offset..].trim_start_matches('\n').len();
            Span::new(index, start, start + text[start..].find('\n').unwrap_or(text.len() - start))
        };
        // Excel may announce its separator in a line of its own.
        let start = if text.starts_with("sep=") { file.line_start(2) } else { 0 };
        let header = line_at(start);
        let separator = text[header.range()].chars().find(|&character| ",;\t".contains(character)).unwrap_or(',');
        let mut reader = csv::ReaderBuilder::new();
        let mut reader = reader.delimiter(separator as u8).flexible(true).from_reader(&text.as_bytes()[start..]);
        let columns = reader.headers().cloned().unwrap_or_default();
        let mut table = Self { separator, header, columns, rows: Vec::new() };
        let [Some(first), Some(second)] = needed.map(|name| table.column(name)) else {
            let message = format!("this header does not name the columns `{}` and `{}`", needed[0], needed[1]);
            problems.add(Problem::error(header, message).help(format!("the file is CSV, and starts with `{usual}`")));
            return table;
        };
        let (mut row, mut from) = (StringRecord::new(), start + reader.position().byte() as usize);
        while let Ok(true) = reader.read_record(&mut row) {
            let to = start + reader.position().byte() as usize;
            let (span, written) = (line_at(from), text[from..to].trim());
            from = to;
            let is_quoted = written.starts_with('"') || written.contains(&format!("{separator}\""));
            if is_quoted && written.matches('"').count() % 2 == 1 {
                let problem = Problem::error(span, "a quote in this row is never closed");
                problems.add(problem.help("within a quoted cell, write `\"\"` for a quote"));
            } else if row.iter().all(|cell| cell.trim().is_empty()) {
            } else if row.len() > table.columns.len() || row.len() <= first.max(second) {
                let message =
                    format!("this row has {}, but the header has {}", plural(row.len(), "cell"), table.columns.len());
                let help = format!("cells are parted by {separator:?}, and one that holds that needs quotes");
                problems.add(Problem::error(span, message).help(help));
            } else {
                table.rows.push((row.clone(), span));
            }
        }
        table
    }

    fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.trim().eq_ignore_ascii_case(name))
    }

    /// The cells of some columns in each row. One that is not there is empty.
    pub fn cells<const N: usize>(&self, names: [&str; N]) -> impl Iterator<Item = ([&str; N], Span)> {
        let columns = names.map(|name| self.column(name));
        self.rows
            .iter()
            .map(move |(row, span)| (columns.map(|column| column.and_then(|at| row.get(at)).unwrap_or("")), *span))
    }
}

/// A line's id without its `line:`, which a spreadsheet's user may have left out.
pub fn bare_id(id: &str) -> &str {
    id.trim().strip_prefix("line:").unwrap_or(id.trim())
}
