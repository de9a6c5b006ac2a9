//! The expressions that are pinned with `display` or watched with `watch`.

use std::time::{Duration, Instant};

use super::variables::{COMPARED, push_value};
use super::{Cursor, Pane, Request, Response, Room, View};
use crate::commands::{Command, Query};
use crate::debugger::{Debugger, Listener, Progress, Trigger};
use crate::tui::text::Row;
use crate::tui::theme;

/// A pinned call that never returns must not hold the screen up.
const TIMEOUT: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Watches {
    cursor: Cursor,
    entries: Vec<Entry>,
}

struct Entry {
    expression: String,
    /// The command that takes it off the list.
    removal: Command,
    is_watchpoint: bool,
    value: Result<String, String>,
    was: Option<String>,
    warning: Option<String>,
}

/// Interrupts evaluations at a time, and keeps the first warning of the latest one.
struct Deadline {
    end: Instant,
    warning: Option<String>,
}

impl Listener for Deadline {
    fn warn(&mut self, text: &str) {
        self.warning.get_or_insert_with(|| text.into());
    }

    fn poll(&mut self, _: Progress) -> bool {
        Instant::now() > self.end
    }
}

impl Pane for Watches {
    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn update(&mut self, debugger: &mut Debugger, moved: bool) {
        let pinned = debugger.displays.iter().zip(1..).map(|(text, number)| (text, Command::Undisplay(number), false));
        let watched = debugger.breakpoints().iter().filter_map(|point| match &point.spec.trigger {
            Trigger::Watch(text) => Some((text, Command::Delete(vec![point.id]), true)),
            _ => None,
        });
        let wanted: Vec<_> = pinned.chain(watched).map(|(text, removal, kind)| (text.clone(), removal, kind)).collect();
        let (before, mut deadline) =
            (std::mem::take(&mut self.entries), Deadline { end: Instant::now() + TIMEOUT, warning: None });
        for (expression, removal, is_watchpoint) in wanted {
            let found = debugger.evaluate(&expression, COMPARED, &mut deadline);
            let value = found.map(|found| found.text).map_err(|error| error.message().to_string());
            let was = match before.iter().find(|old| old.expression == expression) {
                Some(old) if old.value != value => old.value.clone().ok(),
                Some(old) if !moved => old.was.clone(),
                _ => None,
            };
            self.entries.push(Entry {
                expression,
                removal,
                is_watchpoint,
                value,
                was,
                warning: deadline.warning.take(),
            });
        }
        self.cursor.set_count(self.entries.len());
    }

    fn view(&mut self, _: &mut Debugger, room: Room) -> View {
        let window = self.cursor.window(room.height);
        let rows = self.entries[window.clone()].iter().map(|entry| {
            let mut row = Row::new(room.width).with(if entry.is_watchpoint { "●" } else { " " }, theme::BREAKPOINT);
            row.push(&format!("{}  ", entry.expression), theme::NAME);
            match &entry.value {
                Ok(value) => push_value(&mut row, value, entry.was.as_deref(), entry.was.is_some()),
                Err(cause) => row.push(cause, theme::QUIET),
            }
            entry.warning.iter().fold(row, |row, warning| row.with(&format!("  {warning}"), theme::WARNING))
        });
        View::list(rows, window, &self.cursor, room).counted("`display EXPR` pins a value here.", room)
    }

    fn respond(&mut self, request: Request, _: &mut Debugger) -> Option<Response> {
        let entry = self.entries.get(self.cursor.at())?;
        Some(Response::Command(match request {
            Request::Delete => entry.removal.clone(),
            Request::Watch if entry.is_watchpoint => entry.removal.clone(),
            Request::Watch => Command::Watch(entry.expression.clone()),
            Request::Why => Command::Ask(Query::WhyValue(entry.expression.clone())),
            Request::Open => Command::Ask(Query::Print(entry.expression.clone())),
            _ => return None,
        }))
    }

    fn text(&mut self, row: usize, _: &mut Debugger) -> String {
        self.entries.get(row).map(|entry| entry.expression.clone()).unwrap_or_default()
    }
}
