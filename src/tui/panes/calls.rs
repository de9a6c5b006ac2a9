//! The calls under way, innermost first. Where there are threads, those of the selected one stand beneath its row.

use std::ops::Range;

use super::{Cursor, Pane, Request, Response, Room, View};
use crate::commands::Command;
use crate::debugger::{CallFrame, Debugger, ThreadEntry, ThreadState};
use crate::source::{last_part, plural};
use crate::tui::text::{Row, fit, width};
use crate::tui::theme;

#[derive(Default)]
pub struct Calls {
    cursor: Cursor,
    /// The rows that are calls. The others are threads.
    calls: Range<usize>,
}

enum Entry {
    Call(CallFrame),
    Thread(ThreadEntry),
}

impl Calls {
    fn entries(&self, rows: Range<usize>, debugger: &Debugger) -> Vec<Entry> {
        let Range { start, end } = self.calls;
        let threads = |range: Range<usize>| {
            let some = if range.is_empty() { Vec::new() } else { debugger.threads(range) };
            some.into_iter().map(Entry::Thread)
        };
        let calls = debugger.calls(rows.start.max(start) - start..rows.end.clamp(start, end) - start);
        let later = rows.start.max(end) - self.calls.len()..rows.end.max(end) - self.calls.len();
        threads(rows.start..rows.end.min(start))
            .chain(calls.into_iter().map(Entry::Call))
            .chain(threads(later))
            .collect()
    }
}

impl Pane for Calls {
    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn update(&mut self, debugger: &mut Debugger, moved: bool) {
        let threads = || debugger.thread_ids().filter(|_| debugger.has_threads());
        let start = threads().take_while(|&id| id <= debugger.selected_thread()).count();
        self.calls = start..start + debugger.call_count();
        self.cursor.set_count(threads().count() + self.calls.len());
        if moved {
            self.cursor.go_to(start + debugger.selected_frame());
        }
    }

    fn view(&mut self, debugger: &mut Debugger, room: Room) -> View {
        let window = self.cursor.window(room.height);
        let rows = self.entries(window.clone(), debugger).into_iter().map(|entry| match entry {
            Entry::Call(call) => row(&call, usize::from(debugger.has_threads()), room.width),
            Entry::Thread(thread) => thread_row(&thread, room.width),
        });
        let view = View::list(rows, window, &self.cursor, room).counted("(none)", room);
        match self.cursor.count() - self.calls.len() {
            0 => view,
            threads => View { facts: plural(threads, "thread"), ..view },
        }
    }

    fn respond(&mut self, request: Request, debugger: &mut Debugger) -> Option<Response> {
        let at = Some(self.cursor.at()).filter(|_| request == Request::Open)?;
        Some(Response::Command(match self.entries(at..at + 1, debugger).pop()? {
            Entry::Call(call) => Command::Frame(call.number),
            Entry::Thread(thread) => Command::Thread(thread.name.id),
        }))
    }

    fn text(&mut self, row: usize, debugger: &mut Debugger) -> String {
        self.entries(row..row + 1, debugger).iter().map(Entry::text).collect()
    }

    fn find(&mut self, query: &str, upward: bool, debugger: &mut Debugger) -> Option<usize> {
        let entries = self.entries(0..self.cursor.count(), debugger);
        self.cursor
            .onward(upward)
            .find(|&row| entries.get(row).is_some_and(|entry| entry.text().to_lowercase().contains(query)))
    }
}

impl Entry {
    fn text(&self) -> String {
        match self {
            Self::Call(call) => signature(call),
            Self::Thread(thread) => format!("{} {}", thread.name.id, thread.owner),
        }
    }
}

fn thread_row(thread: &ThreadEntry, limit: usize) -> Row {
    let state = match thread.state {
        ThreadState::Idle { until: Some(tick), .. } => format!("frame {tick} "),
        ThreadState::Idle { until: None, .. } => "due ".into(),
        ref state => format!("{state} "),
    };
    let mut row = Row::new(limit).with(&format!(" {} ", thread.name.id), theme::QUIET);
    // In a narrow pane, the entity's name says more than its script and its number.
    let room = row.room().saturating_sub(width(&state) + 1);
    let owner = thread.name.entity.as_ref().filter(|_| width(&thread.owner) > room).unwrap_or(&thread.owner);
    row.push(&fit(owner, room), if thread.selected { theme::STRONG } else { theme::PLAIN });
    row.push_right(&state, if matches!(thread.state, ThreadState::Running) { theme::HERE } else { theme::QUIET });
    row
}

fn row(call: &CallFrame, level: usize, limit: usize) -> Row {
    let mut row = Row::new(limit)
        .with(&"  ".repeat(level), theme::PLAIN)
        .with(if call.selected { "▶" } else { " " }, theme::HERE);
    row.push(&format!("#{} ", call.number), theme::QUIET);
    // The line says more than the last of the arguments would.
    let room = row.room().saturating_sub(call.place.as_ref().map_or(0, |place| place.start.line.to_string().len() + 3));
    row.push(&fit(&signature(call), room), if call.selected { theme::STRONG } else { theme::PLAIN });
    if let Some(place) = &call.place {
        let whole = format!("{}:{} ", last_part(&place.file), place.start.line);
        let fitting = if width(&whole) < row.room() { whole } else { format!(":{} ", place.start.line) };
        row.push_right(&fitting, theme::PLACE);
    }
    row
}

fn signature(call: &CallFrame) -> String {
    if call.arguments.is_empty() { call.function.clone() } else { format!("{}({})", call.function, call.arguments) }
}
