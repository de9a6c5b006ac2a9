//! The options that are waiting for a menu, or being shown in one. Between conversations: those that can be started.

use super::{Cursor, Pane, Request, Response, Room, TALLEST, View};
use crate::commands::{Command, Query};
use crate::debugger::{Debugger, OptionEntry, Target};
use crate::source::last_part;
use crate::tui::text::{Row, width};
use crate::tui::theme;

#[derive(Default)]
pub struct Options {
    cursor: Cursor,
    /// See [`Debugger::starts`]. Empty until a conversation has ended.
    starts: Vec<(String, Option<String>)>,
}

impl Options {
    /// What a number stands for, if anything is on offer.
    pub fn command(&self, number: usize, debugger: &Debugger) -> Option<Command> {
        match self.starts.get(number.wrapping_sub(1)) {
            Some((node, _)) => Some(Command::Start(node.clone())),
            None => debugger.game().vm().at_menu().then_some(Command::Choose(number)),
        }
    }

    pub fn offers_starts(&self) -> bool {
        !self.starts.is_empty()
    }

    fn rows_of(&self, index: usize, debugger: &Debugger, limit: usize) -> Vec<Row> {
        let (vm, number) = (debugger.game().vm(), index + 1);
        if let Some((node, closed_by)) = self.starts.get(index) {
            let remark = closed_by.as_ref().map_or(String::new(), |condition| format!("✗ needs {condition} "));
            let key = if number <= 9 { number.to_string() } else { " ".into() };
            return lay_out([" ", &key, node], (true, closed_by.is_none()), remark, limit);
        }
        let Some(option) = vm.options().get(index).map(|choice| debugger.option(choice)) else { return Vec::new() };
        let mark = if vm.at_menu() && debugger.recorded_choice() == Some(number) { "✓" } else { " " };
        let remark = remark(&option, &debugger.place().map(|place| format!("{}:", place.file)).unwrap_or_default());
        lay_out([mark, &number.to_string(), &option.label], (vm.at_menu(), option.available), remark, limit)
    }
}

impl Pane for Options {
    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn update(&mut self, debugger: &mut Debugger, moved: bool) {
        self.starts = if debugger.game().vm().has_ended() { debugger.starts() } else { Vec::new() };
        self.cursor.set_count(if self.offers_starts() { self.starts.len() } else { debugger.options().len() });
        if moved {
            self.cursor.go_to(debugger.recorded_choice().map_or(0, |number| number.saturating_sub(1)));
        }
    }

    fn rows(&mut self, debugger: &mut Debugger, width: usize) -> usize {
        (0..self.cursor.count().min(TALLEST)).map(|index| self.rows_of(index, debugger, width).len()).sum()
    }

    fn view(&mut self, debugger: &mut Debugger, room: Room) -> View {
        let mut cursor = std::mem::take(&mut self.cursor);
        let window = cursor.window_by(room.height, |index| self.rows_of(index, debugger, room.width).len());
        self.cursor = cursor;
        let rows = window
            .clone()
            .flat_map(|item| self.rows_of(item, debugger, room.width).into_iter().map(move |row| (item, row)));
        let facts = match self.cursor.count() {
            0 => String::new(),
            _ if self.offers_starts() => "start".into(),
            _ if debugger.game().vm().at_menu() => "menu · pick one".into(),
            count => format!("pending · {count}"),
        };
        View { facts, ..View::of_items(rows, window.clone(), &self.cursor, room) }.or_else("(empty)", room)
    }

    fn respond(&mut self, request: Request, debugger: &mut Debugger) -> Option<Response> {
        if request == Request::Why && !self.offers_starts() {
            let (game, option) = (debugger.game(), debugger.game().vm().options().get(self.cursor.at())?);
            let offer = match game.place(option.origin) {
                Some(place) => Target::Line { file: place.file, line: place.start.line, text: String::new() },
                None => Target::Offset(game.vm().image().address(option.origin)),
            };
            let query =
                if option.available { Query::WhyRan(offer) } else { Query::WhyUnavailable(self.cursor.at() + 1) };
            return Some(Response::Command(Command::Ask(query)));
        }
        let refusal = Response::Refused("No menu is waiting yet. F5 runs on to the next.");
        (request == Request::Open)
            .then(|| self.command(self.cursor.at() + 1, debugger).map_or(refusal, Response::Command))
    }

    fn text(&mut self, row: usize, debugger: &mut Debugger) -> String {
        let label = debugger.game().vm().options().get(row).map(|option| &option.label);
        self.starts.get(row).map(|(node, _)| node).or(label).cloned().unwrap_or_default()
    }
}

/// A label, wrapped, and its remark beside that or below it.
fn lay_out(
    [mark, number, text]: [&str; 3],
    (is_waiting, available): (bool, bool),
    remark: String,
    limit: usize,
) -> Vec<Row> {
    /// Rows enough for any label that a game could show.
    const MOST: usize = 8;
    let key = if is_waiting && available { theme::KEY } else { theme::QUIET };
    let (label, note) = if available { (theme::PLAIN, theme::PLACE) } else { (theme::QUIET, theme::QUIET) };
    let start = Row::new(limit * MOST).with(mark, theme::HERE).with(&format!("{number} "), key);
    let indent = start.width();
    let mut rows = start.with(text, label).wrap(limit, indent);
    let room = rows.last().map_or(0, Row::room);
    let remark = if width(&remark) < room { remark } else { remark.replace("→ line ", "→ :") };
    match rows.last_mut().filter(|last| width(&remark) < last.room() || remark.is_empty()) {
        Some(last) => last.push_right(&remark, note),
        None => rows.extend(
            Row::new(limit * MOST)
                .with(&" ".repeat(indent), note)
                .with(remark.trim_end(), note)
                .wrap(limit, indent + 2),
        ),
    }
    rows
}

/// Where an option leads, or why it cannot be picked. `current` is this file's name and a colon.
fn remark(option: &OptionEntry, current: &str) -> String {
    match &option.leads_to {
        _ if !option.available && option.condition.is_empty() => "unavailable ".into(),
        _ if !option.available && option.condition == "once" => "✗ already chosen ".into(),
        _ if !option.available => format!("✗ needs {} ", option.condition),
        Some(place) => match place.strip_prefix(current).filter(|_| !current.is_empty()) {
            Some(line) => format!("→ line {line} "),
            None => format!("→ {} ", last_part(place)),
        },
        None => String::new(),
    }
}
