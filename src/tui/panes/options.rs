//! The options that are waiting for a menu, or being shown in one.

use super::{Cursor, Pane, Request, Response, Room, TALLEST, View};
use crate::debugger::{Debugger, OptionEntry};
use crate::tui::text::{Row, file_name, width};
use crate::tui::theme;

#[derive(Default)]
pub struct Options(Cursor);

impl Pane for Options {
    fn cursor(&mut self) -> &mut Cursor {
        &mut self.0
    }

    fn update(&mut self, debugger: &mut Debugger, moved: bool) {
        self.0.set_count(debugger.options().len());
        if moved {
            self.0.go_to(debugger.recorded_choice().map_or(0, |number| number.saturating_sub(1)));
        }
    }

    fn rows(&mut self, debugger: &mut Debugger, width: usize) -> usize {
        (0..self.0.count().min(TALLEST)).map(|index| rows_of(index, debugger, width).len()).sum()
    }

    fn view(&mut self, debugger: &mut Debugger, room: Room) -> View {
        let window = self.0.window_by(room.height, |index| rows_of(index, debugger, room.width).len());
        let rows =
            window.clone().flat_map(|item| rows_of(item, debugger, room.width).into_iter().map(move |row| (item, row)));
        let facts = match self.0.count() {
            0 => String::new(),
            _ if debugger.game().vm().at_menu() => "menu · pick one".into(),
            count => format!("{count} · no menu yet"),
        };
        View { facts, ..View::of_items(rows, window.clone(), &self.0, room) }.or_else("(empty)", room)
    }

    fn respond(&mut self, request: Request, debugger: &mut Debugger) -> Option<Response> {
        (request == Request::Open).then(|| match debugger.game().vm().at_menu() {
            true => Response::Command(format!("choose {}", self.0.at() + 1)),
            false => Response::Refused("No menu is waiting yet. F5 runs on to the next."),
        })
    }

    fn text(&mut self, row: usize, debugger: &mut Debugger) -> String {
        debugger.game().vm().options().get(row).map(|option| option.label.clone()).unwrap_or_default()
    }
}

/// An option's label, wrapped, and its remark beside that or below it.
fn rows_of(index: usize, debugger: &Debugger, limit: usize) -> Vec<Row> {
    /// Rows enough for any label that a game could show.
    const MOST: usize = 8;
    let (vm, number) = (debugger.game().vm(), index + 1);
    let Some(option) = vm.options().get(index).map(|choice| debugger.option(choice)) else { return Vec::new() };
    let mark = if vm.at_menu() && debugger.recorded_choice() == Some(number) { "✓" } else { " " };
    let key = if vm.at_menu() && option.available { theme::KEY } else { theme::QUIET };
    let (label, note) = if option.available { (theme::PLAIN, theme::PLACE) } else { (theme::QUIET, theme::QUIET) };
    let start = Row::new(limit * MOST).with(mark, theme::HERE).with(&format!("{number} "), key);
    let indent = start.width();
    let mut rows = start.with(&option.label, label).wrap(limit, indent);
    let remark = remark(&option, &debugger.place().map(|place| format!("{}:", place.file)).unwrap_or_default());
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
            None => format!("→ {} ", file_name(place)),
        },
        None => String::new(),
    }
}
