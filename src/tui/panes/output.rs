//! The script's transcript among the prompt's replies. Lines are wrapped only as they come into view.

use std::collections::VecDeque;
use std::rc::Rc;

use ratatui::style::Style;

use super::{Cursor, Movement, Room, View};
use crate::bytecode::LineTags;
use crate::host::{Entry, Place, option_text};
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
    /// The transcript that we have gone back from. It follows the rest, faded, while the pane has the focus
    /// or a selection.
    ahead: VecDeque<Line>,
    is_focused: bool,
    /// The time of a menu that another pane is showing. Here it would push the dialogue out of view.
    pub menu_elsewhere: Option<Time>,
    bytes: usize,
    added: u64,
    /// None while the view follows the present.
    top: Option<Position>,
    /// None for the last line of the present.
    selected: Option<usize>,
    width: usize,
    height: usize,
}

struct Line {
    text: Box<str>,
    /// Where each style ends. Whatever follows the last is plain.
    styles: Box<[(usize, Style)]>,
    /// Identifies the line, wherever a rewind moves it.
    number: u64,
    on_rewind: OnRewind,
    link: Option<Link>,
    /// Shown only if they fit beside the text, since in a translated game every line has an id.
    tags: Option<Rc<LineTags>>,
}

/// What going back before its time does to a line.
#[derive(Clone, Copy)]
enum OnRewind {
    Keep,
    Drop(Time),
    Fade(Time),
}

/// Where Enter on a row leads.
#[derive(Clone)]
pub enum Link {
    Time(Time),
    /// To the statement that printed the line, at or before this time.
    Shown(Time),
    Place(Box<Place>),
}

/// A line, and the row of the pane that it stands on.
#[derive(Clone, Copy)]
pub struct Selection(u64, usize);

/// A line, and one of the rows that it wraps to.
type Position = (usize, usize);

impl Line {
    fn time(&self) -> Option<Time> {
        match self.on_rewind {
            OnRewind::Keep => None,
            OnRewind::Drop(time) | OnRewind::Fade(time) => Some(time),
        }
    }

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
        let mut rows = row.wrap(width, 2);
        if let Some((last, tags)) = rows.last_mut().zip(self.tags.as_ref()) {
            last.push_right(&tags.to_string(), theme::QUIET);
        }
        rows
    }
}

impl Output {
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Adds what stays, wherever we go.
    pub fn add_reply(&mut self, pieces: &[(&str, Style)], link: Option<Link>) {
        self.add(pieces, OnRewind::Keep, link);
    }

    /// Adds what is said of a moment, and goes when we go back before that.
    pub fn add_report(&mut self, pieces: &[(&str, Style)], time: Time) {
        self.add(pieces, OnRewind::Drop(time), Some(Link::Time(time)));
    }

    fn add(&mut self, pieces: &[(&str, Style)], on_rewind: OnRewind, link: Option<Link>) {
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
                    self.add_line(std::mem::take(&mut text), std::mem::take(&mut styles), on_rewind, link.clone());
                }
            }
        }
        self.add_line(text, styles, on_rewind, link);
    }

    fn add_tagged(
        &mut self,
        pieces: &[(&str, Style)],
        tags: &Option<Rc<LineTags>>,
        on_rewind: OnRewind,
        link: Option<Link>,
    ) {
        self.add(pieces, on_rewind, link);
        self.lines.back_mut().into_iter().for_each(|line| line.tags.clone_from(tags));
    }

    pub fn add_entry(&mut self, entry: &Entry) {
        self.drop_ahead(entry.time);
        let (whole, on_rewind) = (entry.text(), OnRewind::Fade(entry.time));
        let is_menu = matches!(entry.output, vm::Output::Options { .. });
        let link = Some(if is_menu { Link::Time(entry.time) } else { Link::Shown(entry.time) });
        let style = match &entry.output {
            vm::Output::Line { text, colours, tags, .. } => {
                let mut pieces = vec![(whole.strip_suffix(text.as_str()).unwrap_or_default(), theme::STRONG)];
                let starts = [(0, 0)].into_iter().chain(colours.iter().copied());
                let ends = colours.iter().map(|&(start, _)| start).chain([text.len()]);
                let coloured =
                    starts.zip(ends).filter_map(|((start, colour), end)| Some((text.get(start..end)?, colour)));
                pieces.extend(coloured.map(|(text, colour)| (text, theme::dialogue(colour))));
                return self.add_tagged(&pieces, tags, on_rewind, link);
            }
            vm::Output::Options { options } => {
                return options.iter().zip(1..).for_each(|(option, number)| {
                    self.add_tagged(
                        &[(&option_text(number, option), theme::NAME)],
                        &option.tags,
                        on_rewind,
                        link.clone(),
                    )
                });
            }
            vm::Output::Command { .. } | vm::Output::Call { .. } => theme::COMMAND,
            vm::Output::Choice { .. } => theme::KEY,
            vm::Output::Log { level: Level::Error, .. } => theme::ERROR,
            vm::Output::Log { .. } => theme::WARNING,
        };
        self.add(&[(&whole, style)], on_rewind, link);
    }

    /// Takes away what the script showed from this time on.
    pub fn rewind(&mut self, from: Time) {
        let kept = self.lines.iter().rposition(|line| line.time().is_some_and(|time| time < from));
        let mut ahead = Vec::new();
        for line in self.lines.split_off(kept.map_or(0, |last| last + 1)) {
            match line.on_rewind {
                OnRewind::Keep => self.lines.push_back(line),
                OnRewind::Drop(_) => self.bytes -= line.bytes(),
                OnRewind::Fade(_) => ahead.push(line),
            }
        }
        ahead.into_iter().rev().for_each(|line| self.ahead.push_front(line));
        self.follow();
    }

    /// Drops the faded lines up to this time, which the run has now passed or replaced.
    pub fn drop_ahead(&mut self, time: Time) {
        while let Some(line) = self.ahead.pop_front_if(|line| line.time() <= Some(time)) {
            self.bytes -= line.bytes();
        }
    }

    pub fn follow(&mut self) {
        (self.top, self.selected) = (None, None);
    }

    /// Selects a line that is in view, and leaves the view as it is.
    pub fn select(&mut self, line: usize) {
        (self.top, self.selected) = (Some(self.top()), Some(line));
    }

    pub fn selection(&self) -> Option<(Selection, Link)> {
        let at = self.at();
        let (line, row) =
            (self.line(at)?, self.rows_at(self.top()).take(self.height).position(|((line, _), _)| line == at));
        Some((Selection(line.number, row.unwrap_or(0)), line.link.clone()?))
    }

    /// After a move, which has sorted the lines anew: selects that line where it stood, if it is still there.
    pub fn select_again(&mut self, Selection(number, row): Selection) {
        let found = self.lines.iter().chain(&self.ahead).position(|line| line.number == number);
        let line = found.unwrap_or(self.len().saturating_sub(1));
        self.selected = Some(line);
        self.top = Some(self.back((line, 0), row));
    }

    /// Starts the view at a line, unless the end is then in view too.
    pub fn show_from(&mut self, line: usize) {
        self.top = Some((line, 0));
    }

    /// The rows that the lines from this one on take, counted no further than `most`.
    pub fn rows_from(&self, line: usize, width: usize, most: usize) -> usize {
        self.lines.iter().skip(line).flat_map(|line| line.rows(width.saturating_sub(1))).take(most).count()
    }

    /// Moves the view and not the selection.
    pub fn scroll(&mut self, movement: Movement) {
        let (top, rows) = (self.top(), movement.rows(self.height));
        self.top = match movement {
            Movement::Start => Some((0, 0)),
            _ if rows < 0 => Some(self.back(top, rows.unsigned_abs())),
            Movement::End => Some(self.page_to(self.count())),
            _ => Some(
                self.rows_at(top).nth(rows.unsigned_abs()).map_or(self.page_to(self.count()), |(position, _)| position),
            ),
        };
    }

    pub fn move_by(&mut self, movement: Movement) {
        self.is_focused = true;
        let at = match movement {
            Movement::Pages(_) => {
                self.scroll(movement);
                self.top().0 + 1
            }
            _ => self.at().saturating_add_signed(movement.rows(self.height)),
        };
        self.reveal(at.min(self.count().saturating_sub(1)));
    }

    /// Selects the next line that holds a text, which is given in lower case.
    pub fn find(&mut self, query: &str, upward: bool) -> bool {
        let mut cursor = Cursor::default();
        cursor.set_count(self.count());
        // The last line is yet to be looked at, unless it was selected.
        cursor.go_to(self.selected.unwrap_or(if upward { 0 } else { self.at() }));
        let holds = |&line: &usize| self.line(line).is_some_and(|line| line.text.to_lowercase().contains(query));
        cursor.onward(upward).find(holds).map(|line| self.reveal(line)).is_some()
    }

    pub fn view(&mut self, room: Room) -> View {
        (self.width, self.height, self.is_focused) = (room.width.saturating_sub(1), room.height, room.is_focused);
        let (top, mut rows) = (self.top(), Vec::new());
        let mut window = top.0..top.0;
        for ((line, _), mut row) in self.rows_at(top).take(room.height) {
            row.indent();
            if line >= self.len() {
                row.fade();
            }
            if self.is_in_use() && line == self.at() {
                row.select();
            }
            (row.item, window.end) = (Some(line), line + 1);
            rows.push(row);
        }
        let facts = match self.len().saturating_sub(window.end) {
            _ if room.is_focused => "Enter goes there".into(),
            _ if top >= self.page_to(self.len()) => String::new(),
            below => format!("{} below · PgDn", plural(below.max(1), "line")),
        };
        View { facts, rows, window, total: self.count() }.or_else("What the script says will appear here.", room)
    }

    fn is_in_use(&self) -> bool {
        self.is_focused || self.selected.is_some()
    }

    /// How many lines can be scrolled to.
    fn count(&self) -> usize {
        self.len() + if self.is_in_use() { self.ahead.len() } else { 0 }
    }

    fn line(&self, index: usize) -> Option<&Line> {
        self.lines.get(index).or_else(|| self.ahead.get(index - self.len()))
    }

    fn at(&self) -> usize {
        self.selected.unwrap_or(self.len().saturating_sub(1)).min(self.count().saturating_sub(1))
    }

    fn top(&self) -> Position {
        self.top.map_or(self.page_to(self.len()), |top| top.min(self.page_to(self.count())))
    }

    fn reveal(&mut self, line: usize) {
        let lowest = self.page_to(self.count().min(line + 1));
        (self.top, self.selected) = (Some(self.top().max(lowest).min((line, 0))), Some(line));
    }

    fn add_line(&mut self, text: String, mut styles: Vec<(usize, Style)>, on_rewind: OnRewind, link: Option<Link>) {
        styles.pop_if(|(_, style)| *style == theme::PLAIN);
        self.added += 1;
        let line = Line { text: text.into(), styles: styles.into(), number: self.added, on_rewind, link, tags: None };
        self.bytes += line.bytes();
        self.lines.push_back(line);
        while self.bytes > MOST_BYTES {
            self.bytes -=
                self.ahead.pop_back().or_else(|| self.lines.pop_front()).map_or(self.bytes, |line| line.bytes());
        }
    }

    fn rows_at(&self, (first, skipped): Position) -> impl Iterator<Item = (Position, Row)> {
        let rows = (first..self.count())
            .flat_map(|line| self.rows_of(line).into_iter().enumerate().map(move |(index, row)| ((line, index), row)));
        rows.skip(skipped)
    }

    fn rows_of(&self, line: usize) -> Vec<Row> {
        let is_elsewhere = |line: &Line| match (line.on_rewind, &line.link) {
            (OnRewind::Fade(time), Some(Link::Time(_))) => self.menu_elsewhere == Some(time),
            _ => false,
        };
        let shown = self.line(line).filter(|line| self.is_focused || !is_elsewhere(line));
        shown.map(|line| line.rows(self.width)).unwrap_or_default()
    }

    /// The top of the view that ends before this line.
    fn page_to(&self, end: usize) -> Position {
        self.back((end, 0), self.height)
    }

    fn back(&self, (mut line, mut row): Position, rows: usize) -> Position {
        while row < rows && line > 0 {
            line -= 1;
            row += self.rows_of(line).len();
        }
        (line, row.saturating_sub(rows))
    }
}
