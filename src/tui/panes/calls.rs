//! The calls under way, innermost first.

use super::{Cursor, Pane, Request, Response, Room, View};
use crate::debugger::{CallFrame, Debugger};
use crate::tui::text::{Row, file_name, fit, width};
use crate::tui::theme;

#[derive(Default)]
pub struct Calls(Cursor);

impl Pane for Calls {
    fn cursor(&mut self) -> &mut Cursor {
        &mut self.0
    }

    fn update(&mut self, debugger: &mut Debugger, moved: bool) {
        self.0.set_count(debugger.call_count());
        if moved {
            self.0.go_to(debugger.selected_frame());
        }
    }

    fn view(&mut self, debugger: &mut Debugger, room: Room) -> View {
        let window = self.0.window(room.height);
        let rows = debugger.calls(window.clone()).into_iter().map(|call| row(&call, room.width));
        View::list(rows, window, &self.0, room).counted("(none)", room)
    }

    fn respond(&mut self, request: Request, _: &mut Debugger) -> Option<Response> {
        (request == Request::Open).then(|| Response::Command(format!("frame {}", self.0.at())))
    }

    fn text(&mut self, row: usize, debugger: &mut Debugger) -> String {
        debugger.calls(row..row + 1).iter().map(signature).collect()
    }

    fn find(&mut self, query: &str, upward: bool, debugger: &mut Debugger) -> Option<usize> {
        let calls = debugger.calls(0..self.0.count());
        self.0
            .onward(upward)
            .find(|&row| calls.get(row).is_some_and(|call| signature(call).to_lowercase().contains(query)))
    }
}

fn row(call: &CallFrame, limit: usize) -> Row {
    let mut row = Row::new(limit).with(if call.selected { "▶" } else { " " }, theme::HERE);
    row.push(&format!("#{} ", call.number), theme::QUIET);
    // The line says more than the last of the arguments would.
    let room = row.room().saturating_sub(call.place.as_ref().map_or(0, |place| place.start.line.to_string().len() + 3));
    row.push(&fit(&signature(call), room), if call.selected { theme::STRONG } else { theme::PLAIN });
    if let Some(place) = &call.place {
        let whole = format!("{}:{} ", file_name(&place.file), place.start.line);
        let fitting = if width(&whole) < row.room() { whole } else { format!(":{} ", place.start.line) };
        row.push_right(&fitting, theme::PLACE);
    }
    row
}

fn signature(call: &CallFrame) -> String {
    if call.arguments.is_empty() { call.function.clone() } else { format!("{}({})", call.function, call.arguments) }
}
