//! The options that are waiting for a menu, or being shown in one.

use super::{Cursor, Pane, Request, Response, Room, View};
use crate::debugger::{Debugger, OptionEntry};
use crate::source::shorten;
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

    fn view(&mut self, debugger: &mut Debugger, room: Room) -> View {
        let (window, at_menu) = (self.0.window(room.height), debugger.game().vm.at_menu());
        let current = debugger.place().map(|place| format!("{}:", place.file)).unwrap_or_default();
        let recorded = debugger.recorded_choice().filter(|_| at_menu);
        let options = debugger.options().zip(1..).skip(window.start).take(window.len());
        let entries: Vec<_> = options
            .map(|(option, number)| {
                let mark = if recorded == Some(number) { "✓" } else { " " };
                let style = if at_menu && option.available { theme::KEY } else { theme::QUIET };
                let start = Row::new(room.width).with(mark, theme::HERE).with(&format!("{number} "), style);
                (start, remark(&option, &current), option)
            })
            .collect();
        // Where a label and its remark would crowd each other, each gets a row if there are enough.
        let is_crowded = entries.iter().any(|(row, remark, option)| width(&option.label) + width(remark) >= row.room());
        let is_double = is_crowded && entries.len() * 2 <= room.height;
        let mut rows = Vec::new();
        for ((mut row, remark, option), item) in entries.into_iter().zip(window.clone()) {
            let (label, note) =
                if option.available { (theme::PLAIN, theme::PLACE) } else { (theme::QUIET, theme::QUIET) };
            let below = is_double.then(|| Row::new(room.width).with("   ", theme::PLAIN).with(&remark, note));
            if is_double {
                row.push(&option.label, label);
            } else {
                let remark = shorten(&remark, room.width / 2);
                row.push(&shorten(&option.label, row.room().saturating_sub(width(&remark) + 1)), label);
                row.push_right(&remark, note);
            }
            if room.is_focused && item == self.0.at() {
                row.select();
            }
            for mut row in [row].into_iter().chain(below) {
                row.item = Some(item);
                rows.push(row);
            }
        }
        let facts = match self.0.count() {
            0 => String::new(),
            _ if at_menu => "menu · pick one".into(),
            count => format!("{count} · no menu yet"),
        };
        View { facts, rows, window, total: self.0.count() }.or_else("(empty)", room)
    }

    fn respond(&mut self, request: Request, debugger: &mut Debugger) -> Option<Response> {
        (request == Request::Open).then(|| match debugger.game().vm.at_menu() {
            true => Response::Command(format!("choose {}", self.0.at() + 1)),
            false => Response::Refused("No menu is waiting yet. F5 runs on to the next."),
        })
    }

    fn text(&mut self, row: usize, debugger: &mut Debugger) -> String {
        debugger.game().vm.options().get(row).map(|option| option.label.clone()).unwrap_or_default()
    }
}

/// Where an option leads, or why it cannot be picked. `current` is this file's name and a colon.
fn remark(option: &OptionEntry, current: &str) -> String {
    match &option.leads_to {
        _ if !option.available && option.condition.is_empty() => "unavailable ".into(),
        _ if !option.available => format!("✗ needs {} ", option.condition),
        Some(place) => match place.strip_prefix(current).filter(|_| !current.is_empty()) {
            Some(line) => format!("→ line {line} "),
            None => format!("→ {} ", file_name(place)),
        },
        None => String::new(),
    }
}
