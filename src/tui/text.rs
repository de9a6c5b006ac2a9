//! From any text to rows of cells. All that the screen shows passes through here, so no control
//! character reaches the terminal, and no more of a text is read than fits.

use std::borrow::Cow;
use std::ops::Range;

use ratatui::buffer::{Buffer, CellWidth};
use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_segmentation::UnicodeSegmentation;

use super::theme;
use crate::compile::Highlight;
use crate::source::printable;

const TAB_STOP: usize = 4;

/// Past this many bytes of a line each byte counts as a column, so that a far place is found at once.
const MEASURED: usize = 2048;

/// One row of the screen. What does not fit is cut, and ends in an ellipsis.
#[derive(Clone, Default)]
pub struct Row {
    glyphs: Vec<Glyph>,
    width: usize,
    limit: usize,
    is_cut: bool,
    /// How far the next character is into its text, for tab stops.
    column: usize,
    /// The item of its pane that a click on it means.
    pub item: Option<usize>,
}

#[derive(Clone)]
struct Glyph {
    symbol: String,
    width: usize,
    style: Style,
}

impl Row {
    pub fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn room(&self) -> usize {
        self.limit - self.width
    }

    pub fn with(mut self, text: &str, style: Style) -> Self {
        self.push(text, style);
        self
    }

    pub fn push(&mut self, text: &str, style: Style) {
        // Combining marks take no columns, so the width alone would not bound the work.
        let text = &text[..text.floor_char_boundary(64 * (self.limit + 1))];
        for grapheme in text.graphemes(true) {
            if self.is_cut {
                return;
            }
            for symbol in spell(grapheme, self.column).graphemes(true) {
                self.add(Glyph { symbol: symbol.into(), width: cells(symbol), style });
            }
        }
    }

    /// Adds a line of code from a column on. Its highlights and `marked` count from `offset`.
    pub fn push_code(&mut self, code: &Code, left: usize) {
        let (mut at, column) = byte_at(code.line, left);
        self.push(&" ".repeat(column.saturating_sub(left)), theme::PLAIN);
        self.column = column;
        let mut highlights = code.highlights;
        while at < code.line.len() && !self.is_cut {
            let here = code.offset + at;
            highlights = &highlights[highlights.partition_point(|highlight| highlight.range.end <= here)..];
            let (style, end) = match highlights.first() {
                _ if code.marked.contains(&here) => (theme::NEXT, code.marked.end),
                Some(next) if next.range.start <= here => (theme::token(next.class), next.range.end),
                next => (theme::PLAIN, next.map_or(usize::MAX, |next| next.range.start)),
            };
            let end = if code.marked.start > here { end.min(code.marked.start) } else { end };
            let end = code.line.ceil_char_boundary(end - code.offset);
            self.push(&code.line[at..end], style);
            at = end;
        }
    }

    pub fn pad_to(&mut self, width: usize) {
        self.push(&" ".repeat(width.min(self.limit).saturating_sub(self.width)), theme::PLAIN);
    }

    /// Adds a remark at the right edge, if there is room for all of it.
    pub fn push_right(&mut self, text: &str, style: Style) {
        let needed = width(text);
        if needed > 0 && needed < self.room() {
            self.pad_to(self.limit - needed);
            self.push(text, style);
        }
    }

    pub fn append(&mut self, other: Row) {
        other.glyphs.into_iter().for_each(|glyph| self.add(glyph));
    }

    pub fn fade(&mut self) {
        self.glyphs.iter_mut().for_each(|glyph| glyph.style = theme::QUIET);
    }

    /// Sets it one column off the border.
    pub fn indent(&mut self) {
        self.glyphs.insert(0, Glyph { symbol: " ".into(), width: 1, style: theme::PLAIN });
        (self.width, self.limit) = (self.width + 1, self.limit + 1);
    }

    /// Shows it as the row that the keys act on.
    pub fn select(&mut self) {
        self.pad_to(self.limit);
        let plain = self.glyphs.iter_mut().filter(|glyph| glyph.style.bg.is_none());
        plain.for_each(|glyph| glyph.style = glyph.style.patch(theme::SELECTED));
    }

    /// Marks each place where it shows what was searched for, given in lower case.
    pub fn mark_matches(&mut self, query: &str) {
        let wanted: Vec<_> = query.graphemes(true).collect();
        for start in 0..self.glyphs.len() {
            let Some(glyphs) = self.glyphs.get_mut(start..start + wanted.len()) else { return };
            if glyphs.iter().zip(&wanted).all(|(glyph, wanted)| glyph.symbol.to_lowercase() == *wanted) {
                glyphs.iter_mut().for_each(|glyph| glyph.style = theme::MATCH);
            }
        }
    }

    /// Breaks it into rows, between words where it can. Later rows are indented.
    pub fn wrap(self, limit: usize, indent: usize) -> Vec<Row> {
        let (mut rows, mut rest) = (Vec::new(), &self.glyphs[..]);
        loop {
            let mut row = Row::new(limit);
            row.pad_to(if rows.is_empty() { 0 } else { indent.min(limit / 2) });
            let mut used = row.width;
            let fitting = rest.iter().take_while(|glyph| {
                used += glyph.width;
                used <= limit
            });
            let fitting = fitting.count();
            let space = rest.get(..=fitting).and_then(|glyphs| glyphs.iter().rposition(|glyph| glyph.symbol == " "));
            // An early space is better than a break within a word, if that word then fits a row.
            let frees_word = |space: usize| {
                let word = rest[space + 1..].iter().take_while(|glyph| glyph.symbol != " ").take(limit + 1);
                rest[..space].iter().any(|glyph| glyph.symbol != " ")
                    && word.map(|glyph| glyph.width).sum::<usize>() <= limit - indent.min(limit / 2)
            };
            let (end, next) = match space.filter(|&space| space > fitting / 3 || frees_word(space)) {
                Some(space) => (space, space + 1),
                None => (fitting, fitting.max(1)),
            };
            rest[..end].iter().for_each(|glyph| row.add(glyph.clone()));
            rows.push(row);
            rest = rest.get(next..).unwrap_or_default();
            if rest.is_empty() {
                return rows;
            }
        }
    }

    /// Paints it on the first line of an area.
    pub fn paint(&self, area: Rect, buffer: &mut Buffer) {
        let (area, mut x) = (area.intersection(buffer.area), area.x);
        for Glyph { symbol, width, style } in &self.glyphs {
            let end = x.saturating_add(*width as u16);
            if area.is_empty() || end > area.right() {
                return;
            }
            (x..end).for_each(|x| buffer[(x, area.y)].reset());
            buffer[(x, area.y)].set_symbol(symbol).set_style(*style);
            x = end;
        }
    }

    fn add(&mut self, glyph: Glyph) {
        if self.is_cut || glyph.width == 0 {
            return;
        }
        if glyph.width > self.room() {
            if self.room() == 0 {
                self.width -= self.glyphs.pop().map_or(0, |last| last.width);
            }
            self.add_ellipsis(glyph.style);
            return;
        }
        (self.width, self.column) = (self.width + glyph.width, self.column + glyph.width);
        self.glyphs.push(glyph);
    }

    fn add_ellipsis(&mut self, style: Style) {
        if self.room() > 0 {
            self.add(Glyph { symbol: "…".into(), width: 1, style });
        }
        self.is_cut = true;
    }
}

/// One line of a highlighted text.
pub struct Code<'a> {
    pub line: &'a str,
    /// Where it starts in the text.
    pub offset: usize,
    pub highlights: &'a [Highlight],
    pub marked: Range<usize>,
}

/// The columns that a text takes.
pub fn width(text: &str) -> usize {
    let (measured, rest) = text.split_at(text.floor_char_boundary(MEASURED));
    measured.graphemes(true).fold(0, |column, grapheme| column + cells(&spell(grapheme, column))) + rest.len()
}

/// Counts as ratatui does, or the two would disagree on what follows a half-width `ｶﾞ`.
fn cells(printable: &str) -> usize {
    printable.cell_width().into()
}

/// At most `room` columns of a text, ending in an ellipsis if some were cut.
pub fn fit(text: &str, room: usize) -> Cow<'_, str> {
    if width(text) <= room {
        return text.into();
    }
    let mut used = 1;
    let mut graphemes = text.grapheme_indices(true).take(MEASURED);
    let cut = graphemes.find(|(_, grapheme)| {
        used += width(grapheme);
        used > room
    });
    format!("{}…", &text[..cut.map_or(0, |(at, _)| at)]).into()
}

/// As [`fit`], but it keeps the end.
pub fn fit_end(text: &str, room: usize) -> Cow<'_, str> {
    let starts = text.grapheme_indices(true).map(|(at, _)| at);
    let start =
        starts.filter(|at| text.len() - at <= MEASURED).find(|&at| width(&text[at..]) + usize::from(at > 0) <= room);
    match start.unwrap_or(text.len()) {
        0 => text.into(),
        start => format!("…{}", &text[start..]).into(),
    }
}

/// As [`fit`], but it gives up its start where that is needed to show how it differs from another text.
pub fn fit_difference<'a>(text: &'a str, other: &str, room: usize) -> Cow<'a, str> {
    /// How many equal characters are kept on each side of the difference.
    const CONTEXT: usize = 2;
    let (own, theirs): (Vec<_>, Vec<_>) = (text.graphemes(true).collect(), other.graphemes(true).collect());
    let prefix = own.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
    let suffix = own[prefix..].iter().rev().zip(theirs[prefix..].iter().rev()).take_while(|(a, b)| a == b).count();
    let end = own.len() - suffix.saturating_sub(CONTEXT);
    let mut used = 1 + usize::from(end < own.len());
    let fitting = own[..end].iter().rev().take_while(|grapheme| {
        used += width(grapheme);
        used <= room
    });
    match (end - fitting.count()).min(prefix.saturating_sub(CONTEXT)) {
        start if start <= 1 || width(text) <= room => fit(text, room),
        start => format!("…{}", fit(&own[start..].concat(), room.saturating_sub(1))).into(),
    }
}

/// `1,234,567`.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// The first character at or after a column: its offset, and its own column.
fn byte_at(line: &str, wanted: usize) -> (usize, usize) {
    let (measured, mut column) = (line.floor_char_boundary(MEASURED), 0);
    for (at, grapheme) in line[..measured].grapheme_indices(true) {
        if column >= wanted {
            return (at, column);
        }
        column += cells(&spell(grapheme, column));
    }
    (line.ceil_char_boundary(measured + wanted.saturating_sub(column)), wanted)
}

fn spell(grapheme: &str, column: usize) -> Cow<'_, str> {
    match grapheme {
        "\t" => " ".repeat(TAB_STOP - column % TAB_STOP).into(),
        "\n" | "\r\n" => "↵".into(),
        _ => printable(grapheme),
    }
}
