//! Setting rows out so that each statement is on the line that its source had.

use super::phrase::INDENT;
use super::statements::Row;

/// Blank lines take memory, and a damaged file may claim any line number.
const MOST_LINES: usize = 1 << 20;
/// Without a limit, the total indentation would grow with the square of the nesting.
const DEEPEST_INDENT: usize = 16;

/// Gives the text, and for each statement its address and its offset in that text.
pub fn lay_out(rows: Vec<Row>) -> (String, Vec<(u32, u32)>) {
    let rows = split_objects(rows);
    let (mut page, mut start) = (Page::default(), 0);
    for (index, row) in rows.iter().enumerate() {
        let Some(line) = row.line.map(|line| line as usize).filter(|&line| line <= MOST_LINES) else { continue };
        let room = line.saturating_sub(page.lines + 1);
        page.fill(&rows[start..index], room);
        page.put(row, line > page.lines);
        start = index + 1;
    }
    for (index, row) in rows.iter().enumerate().skip(start) {
        page.skip(usize::from(index > 0 && follows_block(&rows[index - 1], row)));
        page.put(row, true);
    }
    (page.text + "\n", page.statements)
}

/// Splits an object's text into a row for each line. The line table may give an object's first line or its last. The
/// last is assumed if the object fits before that line and not after it.
fn split_objects(rows: Vec<Row>) -> Vec<Row> {
    let mut later: Vec<_> = rows.iter().rev().filter_map(|row| row.line).collect();
    let (mut split, mut earlier) = (Vec::new(), 0);
    for row in rows {
        let more = row.text.matches('\n').count();
        let ends_there = row.line.is_some_and(|line| {
            later.pop();
            line.saturating_sub(std::mem::replace(&mut earlier, line)) as usize > more
                && later.last().is_some_and(|next| next.saturating_sub(line) as usize <= more)
        });
        split.extend(row.text.split('\n').enumerate().map(|(index, text)| Row {
            depth: row.depth + (text.len() - text.trim_start().len()) / INDENT.len(),
            text: text.trim_start().into(),
            line: row.line.filter(|_| index == if ends_there { more } else { 0 }),
            address: row.address.filter(|_| index == 0),
        }));
    }
    split
}

fn follows_block(before: &Row, row: &Row) -> bool {
    before.text.starts_with('}') && row.depth == 0 && !row.text.starts_with('}')
}

#[derive(Default)]
struct Page {
    text: String,
    /// How many lines have been started.
    lines: usize,
    statements: Vec<(u32, u32)>,
}

impl Page {
    /// Puts rows that have no line number on exactly `room` lines.
    fn fill(&mut self, rows: &[Row], room: usize) {
        let is_closing = |row: &Row| row.text.starts_with('}');
        if let Some(spare) = room.checked_sub(rows.len()) {
            // A function's head stays with its first statement, and a closing brace with its last.
            let outermost =
                rows.iter().enumerate().rev().filter(|(_, row)| !is_closing(row)).min_by_key(|(_, row)| row.depth);
            let gap = outermost.map_or(rows.len(), |(index, _)| index);
            rows[..gap].iter().for_each(|row| self.put(row, true));
            self.skip(spare);
            return rows[gap..].iter().for_each(|row| self.put(row, true));
        }
        // Braces give up their lines first, and then the innermost rows.
        let mut order: Vec<_> = (0..rows.len()).collect();
        order.sort_by_key(|&index| (is_closing(&rows[index]), rows[index].depth));
        let mut has_line = vec![false; rows.len()];
        order[..room].iter().for_each(|&index| has_line[index] = true);
        let last = self.lines + room;
        rows.iter().zip(has_line).for_each(|(row, has_line)| self.put(row, has_line && self.lines < last));
    }

    fn skip(&mut self, lines: usize) {
        for _ in 0..lines {
            self.text.push_str(if self.lines == 0 { "" } else { "\n" });
            self.lines += 1;
        }
    }

    fn put(&mut self, row: &Row, on_new_line: bool) {
        if on_new_line || self.lines == 0 {
            self.skip(1);
            self.text.push_str(&INDENT.repeat(row.depth.min(DEEPEST_INDENT)));
        } else {
            self.text.push(' ');
        }
        self.statements.extend(row.address.map(|address| (address, self.text.len() as u32)));
        self.text.push_str(&row.text);
    }
}
