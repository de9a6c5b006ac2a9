//! The list of breakpoints, and their marks in the gutters of other panes.

use std::fmt::Write;

use ratatui::style::Style;
use rustc_hash::FxHashMap;

use super::{Cursor, Pane, Request, Response, Room, View};
use crate::commands::Command;
use crate::debugger::{Breakpoint, Debugger, Target, Trigger};
use crate::source::{last_part, plural};
use crate::tui::text::Row;
use crate::tui::theme;

#[derive(Default)]
pub struct Breakpoints(Cursor);

/// The marks before lines, or before instructions.
pub struct Gutter {
    marks: FxHashMap<usize, (&'static str, Style)>,
    here: Option<usize>,
    arrow: &'static str,
}

impl Gutter {
    pub fn new(debugger: &Debugger, here: Option<usize>, places: impl Fn(&Breakpoint) -> Vec<usize>) -> Self {
        let mut marks = FxHashMap::default();
        for point in debugger.breakpoints() {
            for place in places(point) {
                if point.spec.enabled || !marks.contains_key(&place) {
                    marks.insert(place, mark(point));
                }
            }
        }
        let arrow = match () {
            _ if debugger.game().vm().has_ended() => "■",
            _ if debugger.selected_frame() > 0 => "▷",
            _ => "▶",
        };
        Self { marks, here, arrow }
    }

    pub fn row(&self, place: usize, width: usize) -> Row {
        let (mark, style) = self.marks.get(&place).copied().unwrap_or((" ", theme::PLAIN));
        Row::new(width).with(mark, style).with(if self.here == Some(place) { self.arrow } else { " " }, theme::HERE)
    }
}

/// Deletes the breakpoints that are here, or else runs the command that sets one.
pub fn toggle(debugger: &Debugger, is_here: impl Fn(&Breakpoint) -> bool, set: Command) -> Response {
    let here = debugger.breakpoints().iter().filter(|point| is_here(point));
    let ids: Vec<_> = here.map(|point| point.id).collect();
    Response::Command(if ids.is_empty() { set } else { Command::Delete(ids) })
}

impl Pane for Breakpoints {
    fn cursor(&mut self) -> &mut Cursor {
        &mut self.0
    }

    fn update(&mut self, debugger: &mut Debugger, _: bool) {
        self.0.set_count(debugger.breakpoints().len());
    }

    fn view(&mut self, debugger: &mut Debugger, room: Room) -> View {
        let window = self.0.window(room.height);
        let rows = debugger.breakpoints()[window.clone()].iter().map(|point| {
            let ((mark, style), is_hit) = (mark(point), debugger.stop().hits.iter().any(|hit| hit.id == point.id));
            let mut row = Row::new(room.width).with(mark, style).with(if is_hit { "▶" } else { " " }, theme::HERE);
            row.push(&format!("{} ", point.id), theme::STRONG);
            row.push(&describe(point), if point.spec.enabled { theme::PLAIN } else { theme::QUIET });
            if point.hits > 0 {
                row.push_right(&format!("{} ", plural(point.hits as usize, "hit")), theme::QUIET);
            }
            row
        });
        View::list(rows, window, &self.0, room).counted("F9 or a click on a line's number sets one.", room)
    }

    fn respond(&mut self, request: Request, debugger: &mut Debugger) -> Option<Response> {
        let point = debugger.breakpoints().get(self.0.at())?;
        Some(Response::Command(match request {
            Request::Open => return point.sites().next().map(Response::Show),
            Request::Break | Request::Delete => Command::Delete(vec![point.id]),
            Request::Enable => Command::Enable(point.id, !point.spec.enabled),
            _ => return None,
        }))
    }

    fn text(&mut self, row: usize, debugger: &mut Debugger) -> String {
        debugger.breakpoints().get(row).map(describe).unwrap_or_default()
    }
}

fn mark(point: &Breakpoint) -> (&'static str, Style) {
    match &point.spec {
        spec if !spec.enabled || point.is_pending() => ("○", theme::QUIET),
        spec if spec.log.is_some() => ("◇", theme::BREAKPOINT),
        spec if spec.condition.is_some() => ("◆", theme::BREAKPOINT),
        _ => ("●", theme::BREAKPOINT),
    }
}

fn describe(point: &Breakpoint) -> String {
    let spec = &point.spec;
    let mut text = match &spec.trigger {
        Trigger::At(target @ Target::Line { file, line, .. }) if target.ending().is_none() => {
            format!("{}:{line}", last_part(file))
        }
        trigger => trigger.to_string(),
    };
    let remarks = [
        spec.column.map(|column| format!("(column {column})")),
        spec.condition.as_ref().map(|condition| format!("if {condition}")),
        spec.log.as_ref().map(|log| format!("log \"{log}\"")),
        spec.temporary.then(|| "(once)".into()),
        (spec.ignore > 0).then(|| format!("(ignores {})", spec.ignore)),
        point.is_pending().then(|| "(pending)".into()),
    ];
    for remark in remarks.into_iter().flatten() {
        let _ = write!(text, " {remark}");
    }
    text
}
