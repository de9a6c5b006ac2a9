//! The script's transcript among the prompt's replies. Lines are wrapped only as they come into view.

use std::collections::VecDeque;

use ratatui::style::Style;

use super::{Room, Travel, View};
use crate::host::Entry;
use crate::source::plural;
use crate::tui::text::Row;
use crate::tui::theme;
use crate::vm::{self, Level, Time};

/// A longer line is kept in parts, so that none takes long to wrap.
const LONGEST_LINE: usize = 2000;

/// Beyond this the oldest lines go, so a loop that prints for ever does not fill the memory.
const MOST_BYTES: usize = 256 << 20;

#[derive(Default)]
pub struct Output {
    lines: VecDeque<Line>,
    bytes: usize,
    /// None while the view follows the end.
    top: Option<Position>,
    width: usize,
    height: usize,
}

struct Line {
    text: Box<str>,
    /// Where each style ends. Whatever follows the last is plain.
    styles: Box<[(usize, Style)]>,
    /// Going back before this time takes it away. A reply has none, and stays.
    time: Option<Time>,
}

/// A line, and one of the rows that it wraps to.
type Position = (usize, usize);

impl Line {
    fn bytes(&self) -> usize {
        size_of::<Self>() + self.text.len() + size_of_val(&*self.styles)
    }

    fn rows(&self, width: usize) -> Vec<Row> {
        // A tab or an escaped character takes up to four columns.
        let (mut row, mut start) = (Row::new(4 * LONGEST_LINE), 0);
        for &(end, style) in self.styles.iter().chain(&[(self.text.len(), theme::PLAIN)]) {
            row.push(&self.text[start..end], style);
            start = end;
        }
        row.wrap(width, 2)
    }
}

impl Output {
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn add(&mut self, pieces: &[(&str, Style)], time: Option<Time>) {
        let (mut text, mut styles) = (String::new(), Vec::new());
        for &(mut rest, style) in pieces {
            while !rest.is_empty() {
                let fitting = &rest[..rest.floor_char_boundary(LONGEST_LINE - text.len())];
                let part = fitting.split('\n').next().unwrap_or_default();
                text.push_str(part);
                styles.push((text.len(), style));
                rest = &rest[part.len()..];
                if !rest.is_empty() {
                    rest = rest.strip_prefix('\n').unwrap_or(rest);
                    self.add_line(std::mem::take(&mut text), std::mem::take(&mut styles), time);
                }
            }
        }
        self.add_line(text, styles, time);
    }

    pub fn add_entry(&mut self, entry: &Entry) {
        let (whole, time) = (entry.text(), Some(entry.time));
        let style = match &entry.output {
            vm::Output::Line { text, colours, .. } => {
                let mut pieces = vec![(whole.strip_suffix(text.as_str()).unwrap_or_default(), theme::STRONG)];
                let starts = [(0, 0)].into_iter().chain(colours.iter().copied());
                let ends = colours.iter().map(|&(start, _)| start).chain([text.len()]);
                let coloured =
                    starts.zip(ends).filter_map(|((start, colour), end)| Some((text.get(start..end)?, colour)));
                pieces.extend(coloured.map(|(text, colour)| (text, theme::dialogue(colour))));
                return self.add(&pieces, time);
            }
            vm::Output::Command { .. } | vm::Output::Call { .. } => theme::COMMAND,
            vm::Output::Options { .. } => theme::NAME,
            vm::Output::Choice { .. } => theme::KEY,
            vm::Output::Log { level: Level::Error, .. } => theme::ERROR,
            vm::Output::Log { .. } => theme::WARNING,
        };
        self.add(&[(&whole, style)], time);
    }

    /// Takes away what the script showed from this time on.
    pub fn rewind(&mut self, from: Time) {
        let kept = self.lines.iter().rposition(|line| line.time.is_some_and(|time| time < from));
        for line in self.lines.split_off(kept.map_or(0, |last| last + 1)) {
            match line.time {
                Some(_) => self.bytes -= line.bytes(),
                None => self.lines.push_back(line),
            }
        }
        self.follow();
    }

    pub fn follow(&mut self) {
        self.top = None;
    }

    /// Starts the view at a line, unless the end is then in view too.
    pub fn show_from(&mut self, line: usize) {
        self.top = Some((line, 0));
    }

    /// The rows that the lines from this one on take, counted no further than `most`.
    pub fn rows_from(&self, line: usize, width: usize, most: usize) -> usize {
        self.lines.iter().skip(line).flat_map(|line| line.rows(width.saturating_sub(1))).take(most).count()
    }

    pub fn travel(&mut self, travel: Travel) {
        let (last, rows) = (self.last_page(), travel.rows(self.height));
        let top = self.top.map_or(last, |top| top.min(last));
        self.top = match travel {
            Travel::Start => Some((0, 0)),
            Travel::End => None,
            _ if rows < 0 => Some(self.back(top, rows.unsigned_abs())),
            _ => self.rows_at(top).nth(rows.unsigned_abs()).map(|(position, _)| position),
        };
    }

    /// Goes to the latest line above the view that holds a text, which is given in lower case.
    pub fn find(&mut self, query: &str) -> bool {
        let from = self.top.map_or(self.len(), |(line, _)| line.min(self.len()));
        let mut lines = (0..from).rev().chain((from..self.len()).rev());
        lines
            .find(|&line| self.lines[line].text.to_lowercase().contains(query))
            .map(|line| self.show_from(line))
            .is_some()
    }

    pub fn view(&mut self, room: Room) -> View {
        (self.width, self.height) = (room.width.saturating_sub(1), room.height);
        let last = self.last_page();
        let top = self.top.map_or(last, |top| top.min(last));
        let (positions, mut rows): (Vec<_>, Vec<_>) = self.rows_at(top).take(room.height).unzip();
        rows.iter_mut().for_each(Row::indent);
        let window = top.0..positions.last().map_or(top.0, |&(line, _)| line + 1);
        let facts = match self.len() - window.end {
            _ if top == last => String::new(),
            below => format!("{} below · PgDn", plural(below.max(1), "line")),
        };
        View { facts, rows, window, total: self.len() }.or_else("What the script says will appear here.", room)
    }

    fn add_line(&mut self, text: String, mut styles: Vec<(usize, Style)>, time: Option<Time>) {
        styles.pop_if(|(_, style)| *style == theme::PLAIN);
        let line = Line { text: text.into(), styles: styles.into(), time };
        self.bytes += line.bytes();
        self.lines.push_back(line);
        while self.bytes > MOST_BYTES {
            self.bytes -= self.lines.pop_front().map_or(self.bytes, |line| line.bytes());
        }
    }

    fn rows_at(&self, (first, skipped): Position) -> impl Iterator<Item = (Position, Row)> {
        let rows = (first..self.len()).flat_map(|line| {
            self.lines[line].rows(self.width).into_iter().enumerate().map(move |(index, row)| ((line, index), row))
        });
        rows.skip(skipped)
    }

    fn last_page(&self) -> Position {
        self.back((self.len(), 0), self.height)
    }

    fn back(&self, (mut line, mut row): Position, rows: usize) -> Position {
        while row < rows && line > 0 {
            line -= 1;
            row += self.lines[line].rows(self.width).len();
        }
        (line, row.saturating_sub(rows))
    }
}
