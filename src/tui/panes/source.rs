//! The source, with the span about to run.

use std::rc::Rc;

use super::breakpoints::{Gutter, toggle};
use super::counts::{self, Counts};
use super::{Cursor, Pane, Request, Response, Room, TALLEST, View};
use crate::commands::{Command, Query};
use crate::compile::Highlight;
use crate::debugger::{Breakpoint, Debugger, Reason, Target};
use crate::host::Place;
use crate::source::{SourceFile, last_part};
use crate::tui::text::{Code, Row, fit_end, width};
use crate::tui::theme;

/// The columns that one press of an arrow scrolls by.
const SIDE_STEP: usize = 8;

/// The most rows that a line of code is wrapped to.
const WRAPPED: usize = 4;

/// The width of the title, less the file's name.
const TITLE_WIDTH: usize = " Source . :999  Bytecode ".len();

#[derive(Default)]
pub struct Source {
    file: Option<Rc<SourceFile>>,
    /// The file's name, as breakpoints know it.
    name: String,
    cursor: Cursor,
    /// The columns that are scrolled out of view.
    left: usize,
    /// A column of the cursor's line to bring into view.
    sought: Option<usize>,
    /// A file is lexed once, and whole: any line may be inside a comment.
    highlighted: Vec<(Rc<SourceFile>, Vec<Highlight>)>,
    counts: Counts,
}

impl Source {
    pub fn has_file(&self) -> bool {
        self.file.is_some()
    }

    /// The columns of marks and numbers before the text.
    pub fn gutter_width(&self) -> usize {
        self.cursor.count().to_string().len().max(2) + 4 + self.counts.width
    }

    pub fn open(&mut self, name: &str, file: Option<Rc<SourceFile>>) {
        self.cursor.set_count(file.as_ref().map_or(0, |file| file.line_count() as usize));
        self.cursor.go_to(0);
        (self.name, self.file, self.left) = (name.into(), file, 0);
    }

    pub fn show(&mut self, place: Option<Place>) {
        let Some(place) = place else { return self.open("", None) };
        self.open(&place.file, place.source.clone());
        self.cursor.go_to(place.start.line.saturating_sub(1) as usize);
        self.sought = place.source.map(|file| {
            let (start, offset) = (file.line_start(place.start.line), file.offset(place.start));
            width(&file.text()[start..offset])
        });
    }

    /// Which of the lines that hold a text the cursor is on, and how many there are.
    pub fn tally(&self, query: &str) -> (usize, usize) {
        let rows: Vec<_> = (0..self.cursor.count()).filter(|&row| self.column_of(query, row).is_some()).collect();
        (rows.partition_point(|&row| row <= self.cursor.at()), rows.len())
    }

    /// Where a line holds a text, which is given in lower case.
    fn column_of(&self, query: &str, row: usize) -> Option<usize> {
        let line = self.file.as_ref()?.line(row as u32 + 1).to_lowercase();
        line.find(query).map(|at| width(&line[..at]))
    }

    fn target(&self, line: usize) -> Target {
        Target::Line { file: self.name.clone(), line: line as u32, text: String::new() }
    }

    fn toggle_breakpoint(&self, debugger: &Debugger) -> Response {
        let line = self.cursor.at() + 1;
        let code = debugger.code().file(&self.name).ok().and_then(|file| file.sites(line as u32));
        let line = code.map_or(line, |(moved, _)| moved as usize);
        let is_here = |point: &Breakpoint| debugger.lines_of(point, &self.name).contains(&(line as u32));
        toggle(debugger, is_here, Command::Break(self.target(line)))
    }

    fn highlights(&mut self, file: &Rc<SourceFile>, debugger: &Debugger) -> usize {
        self.highlighted.iter().position(|(known, _)| Rc::ptr_eq(known, file)).unwrap_or_else(|| {
            self.highlighted.retain(|(known, _)| known.name() != file.name());
            self.highlighted.push((file.clone(), debugger.game().language().highlight(file.text())));
            self.highlighted.len() - 1
        })
    }
}

impl Pane for Source {
    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn update(&mut self, debugger: &mut Debugger, moved: bool) {
        if !moved {
            return;
        }
        match debugger.place() {
            // The program ends in code that the compiler made up: the last file stays.
            None if self.has_file() && debugger.stop().reason == Reason::Ended => {}
            place => self.show(place),
        }
    }

    fn rows(&mut self, debugger: &mut Debugger, limit: usize) -> usize {
        let Some(file) = &self.file else { return 0 };
        self.counts.update(debugger, &self.name);
        // Generous, since a line is broken between words.
        let columns = (limit.saturating_sub(self.gutter_width()) * 3 / 4).max(1);
        let lines =
            (1..=file.line_count()).take(TALLEST).map(|number| width(file.line(number)).div_ceil(columns).max(1));
        if debugger.game().language().tells_stories() {
            lines.sum()
        } else {
            self.cursor.count() + lines.max().map_or(0, |rows| rows.min(WRAPPED) - 1)
        }
    }

    fn view(&mut self, debugger: &mut Debugger, room: Room) -> View {
        let Some(file) = self.file.clone() else { return View::default() };
        self.counts.update(debugger, &self.name);
        let (gutter_width, highlights) = (self.gutter_width(), self.highlights(&file, debugger));
        // Wrapped text keeps off the border.
        let columns = room.width.saturating_sub(gutter_width + usize::from(debugger.game().language().tells_stories()));
        let place = debugger.place().filter(|place| place.file == self.name);
        let marked = place.as_ref().filter(|_| !debugger.game().vm().has_ended()).and_then(Place::range);
        let here = place.map(|place| place.start.line as usize);
        // A story is wrapped, and so is the line of code about to run, so that they can be read without scrolling.
        let is_story = debugger.game().language().tells_stories();
        let most_rows = |number| match () {
            _ if is_story => room.height.max(1),
            _ if here == Some(number) => (room.height / 3).clamp(1, WRAPPED),
            _ => 1,
        };
        if let Some(column) = self.sought.take() {
            let reach = columns * most_rows(self.cursor.at() + 1);
            self.left = if column < reach * 3 / 4 { 0 } else { column - columns / 4 };
        }
        let code_rows = |number: usize| {
            let (line, offset) = (file.line(number as u32), file.line_start(number as u32));
            // On the later lines of a span, the indent is no part of it.
            let indent = line.bytes().take(1000).take_while(u8::is_ascii_whitespace).count();
            let marked = marked.as_ref().map_or(0..0, |marked| marked.start.max(offset + indent)..marked.end);
            let mut row = Row::new((columns * most_rows(number) * 7 / 8).max(columns));
            row.push_code(&Code { line, offset, highlights: &self.highlighted[highlights].1, marked }, self.left);
            row.wrap(columns, width(&line[..indent]).saturating_sub(self.left) + 2)
        };
        let window = self.cursor.window_by(room.height, |index| code_rows(index + 1).len());
        let gutter = Gutter::new(debugger, here, |point| {
            debugger.lines_of(point, &self.name).into_iter().map(|line| line as usize).collect()
        });
        let mut rows = Vec::new();
        for (index, number) in window.clone().zip(window.start + 1..) {
            let style = match () {
                _ if room.is_focused && index == self.cursor.at() => theme::SELECTED,
                _ if here == Some(number) => theme::STRONG,
                _ => theme::QUIET,
            };
            let mut start = gutter.row(number, room.width);
            start.push(&format!("{number:>digits$} ", digits = gutter_width - 4 - self.counts.width), style);
            let count = self.counts.of(number);
            start.push(&format!("{:>1$}", counts::label(count.unwrap_or(0)), self.counts.width), theme::PLACE.dim());
            start.push(if self.left > 0 { "‹" } else { " " }, theme::QUIET);
            for mut code in code_rows(number) {
                if count == Some(0) && here != Some(number) {
                    code.fade();
                }
                let mut row = std::mem::replace(&mut start, Row::new(room.width));
                row.pad_to(gutter_width);
                row.append(code);
                row.item = Some(index);
                rows.push(row);
            }
        }
        // The end of a long name tells it from its neighbours.
        let name = fit_end(last_part(&self.name), room.width.saturating_sub(TITLE_WIDTH).max(8));
        let facts = match (here, debugger.calls(debugger.selected_frame()..debugger.selected_frame() + 1).first()) {
            (Some(line), Some(call)) => format!("{name}:{line} · {}", call.function),
            _ => name.into(),
        };
        View { facts, rows, window, total: self.cursor.count() }
    }

    fn respond(&mut self, request: Request, debugger: &mut Debugger) -> Option<Response> {
        match request {
            Request::Left => self.left = self.left.saturating_sub(SIDE_STEP),
            Request::Right => self.left += SIDE_STEP,
            Request::Break => return Some(self.toggle_breakpoint(debugger)),
            Request::Until => return Some(Response::Command(Command::Until(self.target(self.cursor.at() + 1)))),
            Request::Why => {
                let line = self.cursor.at() + 1;
                let query = if self.counts.of(line)? == 0 { Query::WhyNotRan } else { Query::WhyRan };
                return Some(Response::Command(Command::Ask(query(self.target(line)))));
            }
            _ => return None,
        }
        Some(Response::Done)
    }

    fn text(&mut self, row: usize, _: &mut Debugger) -> String {
        self.file.as_ref().map_or("", |file| file.line(row as u32 + 1)).into()
    }

    fn find(&mut self, query: &str, upward: bool, _: &mut Debugger) -> Option<usize> {
        let (row, column) = self.cursor.onward(upward).find_map(|row| Some((row, self.column_of(query, row)?)))?;
        self.sought = Some(column);
        Some(row)
    }
}

/// Why no source is shown.
pub fn why_missing(debugger: &Debugger) -> String {
    let missing: Vec<_> = debugger.project().missing.iter().map(|warning| warning.message.as_str()).collect();
    match debugger.place() {
        _ if !missing.is_empty() => format!("No source: {}", missing.join("; ")),
        Some(place) => format!("No source: {} was not found", place.file),
        None => "No source: the compiler made this code up".into(),
    }
}
