//! The variables, with what the last move changed.

use rustc_hash::FxHashMap;

use super::breakpoints::toggle;
use super::tree::{Node, Path, Tree, TreeRow};
use super::{Cursor, Pane, Request, Response, Room, View};
use crate::commands::{Command, Query};
use crate::debugger::{Breakpoint, Debugger, Group, HitKind, Reason, Trigger};
use crate::tui::text::{Row, fit, fit_difference, grouped, width};
use crate::tui::theme;
use crate::vm::ThreadId;

/// A search spells each row out, so among the parts of collections it looks only this far ahead.
const SEARCH_REACH: usize = 20_000;

/// How much of two values is looked through for their difference.
pub const COMPARED: usize = 2000;

const WAS: &str = "  was ";

#[derive(Default)]
pub struct Variables {
    cursor: Cursor,
    tree: Tree,
    /// The latest change that was scrolled to.
    change: Option<Path>,
    /// [`Debugger::moves`] at the latest update.
    moves: Option<u64>,
    thread: ThreadId,
    /// The rows that each item takes at a width, cached until the tree is built again.
    heights: FxHashMap<(usize, usize), usize>,
}

impl Variables {
    fn rebuild(&mut self, wanted: Option<&Path>, debugger: &Debugger) {
        self.tree.rebuild(debugger);
        self.heights.clear();
        self.cursor.set_count(self.tree.rows());
        if let Some(row) = wanted.and_then(|path| self.tree.row_of(path)).filter(|&row| row != self.cursor.at()) {
            self.cursor.go_to(row);
        }
        if matches!(self.tree.row(self.cursor.at(), debugger), Some(TreeRow::Heading(_))) {
            self.cursor.go_to(self.cursor.at() + 1);
        }
    }

    fn node(&self, row: usize, debugger: &Debugger) -> Option<Node> {
        match self.tree.row(row, debugger)? {
            TreeRow::One(node) | TreeRow::Run(node, _) => Some(node),
            TreeRow::Heading(_) => None,
        }
    }

    /// With no `name_width` the rows are only counted, so no collection is searched for a change to highlight.
    fn rows_of(&self, entry: &TreeRow, name_width: Option<usize>, debugger: &mut Debugger, limit: usize) -> Vec<Row> {
        let (Node { path, item }, run) = match entry {
            TreeRow::Heading(group) => {
                return vec![Row::new(limit).with(&format!(" {}", group.title()), theme::QUIET.bold())];
            }
            TreeRow::One(node) => (node, None),
            TreeRow::Run(node, range) => (node, Some(range.len())),
        };
        let (parts, shown) = (debugger.child_count(item), debugger.show(item, COMPARED));
        let is_open = parts > 0 && run.is_none() && self.tree.is_open(path);
        let is_watched = debugger.breakpoints().iter().any(|point| watches(point, &item.expression));
        let mut row = Row::new(limit);
        row.pad_to((path.steps.len() * 2).min(limit / 3));
        match () {
            _ if is_open => row.push("▾ ", theme::PLAIN),
            _ if parts > 0 => row.push("▸ ", theme::PLAIN),
            _ => row.push(if is_watched { "● " } else { "  " }, theme::BREAKPOINT),
        }
        row.push(&fit(&name(entry), row.room()), theme::NAME);
        let times = run.map(|length| format!(" × {}", grouped(length as u64))).unwrap_or_default();
        let needed = width(&shown.value) + width(&times) + shown.was.as_ref().map_or(0, |was| WAS.len() + width(was));
        // Values line up, unless that would cost one of them its room.
        let column =
            if path.steps.is_empty() { (name_width.unwrap_or(0) + 4).min(limit.saturating_sub(needed)) } else { 0 };
        let is_long = row.width() > limit * 3 / 5;
        row.pad_to(column.max(row.width() + 2));
        if is_open {
            let has_length = !debugger.is_indexed(item) || shown.type_name.ends_with(']');
            let length = if has_length { String::new() } else { format!(" × {}", grouped(parts as u64)) };
            return vec![row.with(&(shown.type_name + &length), theme::QUIET)];
        }
        // A name stays whole, so that it can be typed.
        let mut rows = Vec::new();
        if is_long && needed > row.room() {
            rows.push(std::mem::replace(&mut row, Row::new(limit).with("      ", theme::PLAIN)));
        }
        let mut below = None;
        match &shown.was {
            Some(was) if needed > row.room() && rows.is_empty() => {
                // One above the other, so that the eye finds the difference.
                let (start, value) = (row.width(), shown.value + &times);
                row.push(&fit_difference(&value, was, row.room()), theme::CHANGED);
                let old = below.insert(Row::new(limit).with(&format!("{:>start$}", WAS.trim_start()), theme::QUIET));
                old.push(&fit_difference(was, &value, old.room()), theme::QUIET);
            }
            Some(was) => push_value(&mut row, &(shown.value + &times), Some(was), true),
            None => {
                let is_changed = name_width.is_some()
                    && (self.change.as_ref() == Some(path) || debugger.first_change(item).is_some());
                // A collection's type tells more than the end of its preview would.
                let kept = if parts > 0 { width(&shown.type_name) + 2 } else { 0 };
                let value = fit(&shown.value, row.room().saturating_sub(width(&times) + kept).max(4));
                push_value(&mut row, &format!("{value}{times}"), None, is_changed);
            }
        }
        if path.steps.is_empty() || !item.name.starts_with('[') {
            row.push_right(&format!("{} ", shown.type_name), theme::QUIET);
        }
        rows.into_iter().chain([row]).chain(below).collect()
    }

    /// How many rows an item takes. Lining values up never changes that.
    fn height(&mut self, row: usize, debugger: &mut Debugger, limit: usize) -> usize {
        if let Some(&known) = self.heights.get(&(row, limit)) {
            return known;
        }
        let height = self.tree.row(row, debugger).map_or(1, |entry| self.rows_of(&entry, None, debugger, limit).len());
        *self.heights.entry((row, limit)).or_insert(height)
    }

    /// Opens or closes the row at the cursor.
    fn fold(&mut self, request: Request, debugger: &Debugger) -> Option<Response> {
        let wanted = match (self.tree.row(self.cursor.at(), debugger)?, request) {
            (TreeRow::Heading(_), _) => return Some(Response::Done),
            (TreeRow::One(Node { path, .. }), Request::Left | Request::Open | Request::Fold)
                if self.tree.is_open(&path) =>
            {
                self.tree.set_open(&path, false);
                path
            }
            (TreeRow::One(node) | TreeRow::Run(node, _), Request::Left) => node.path.parent().unwrap_or(node.path),
            (TreeRow::Run(node, _), _) => {
                self.tree.unfold(&node.path);
                node.path
            }
            (TreeRow::One(node), _) if debugger.child_count(&node.item) > 0 => {
                self.tree.set_open(&node.path, true);
                node.path
            }
            (TreeRow::One(node), Request::Open) if !node.item.expression.is_empty() => {
                return Some(Response::Command(Command::Ask(Query::Print(node.item.expression))));
            }
            (TreeRow::One(_), _) => return Some(Response::Done),
        };
        self.rebuild(Some(&wanted), debugger);
        Some(Response::Done)
    }
}

impl Pane for Variables {
    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn update(&mut self, debugger: &mut Debugger, moved: bool) {
        let selected = self.tree.path_at(self.cursor.at());
        // A question or a new breakpoint leaves the cursor, and what is open, as they are.
        let has_run = self.moves.replace(debugger.moves()) != Some(debugger.moves());
        // A thread is selected to see its locals, which come first.
        if std::mem::replace(&mut self.thread, debugger.selected_thread()) != self.thread && !has_run {
            self.cursor.go_to(0);
            return self.rebuild(None, debugger);
        }
        let has_changed = has_run || moved;
        if has_changed {
            self.change = self.tree.reveal_change(selected.as_ref(), debugger);
            // At a breakpoint the locals matter most too, whatever globals have changed on the way there.
            if !self.change.as_ref().is_some_and(Path::is_local) && is_at_breakpoint_with_locals(debugger) {
                self.cursor.go_to(0);
                return self.rebuild(None, debugger);
            }
        }
        self.rebuild(self.change.clone().filter(|_| has_changed).or(selected).as_ref(), debugger);
    }

    fn rows(&mut self, debugger: &mut Debugger, width: usize) -> usize {
        /// A longer list wants more rows than it can get, whatever they hold.
        const MEASURED: usize = 40;
        match self.cursor.count() {
            count @ ..=MEASURED => (0..count).map(|row| self.height(row, debugger, width)).sum(),
            count => count,
        }
    }

    fn view(&mut self, debugger: &mut Debugger, room: Room) -> View {
        let mut cursor = std::mem::take(&mut self.cursor);
        let window = cursor.window_by(room.height, |row| self.height(row, debugger, room.width));
        self.cursor = cursor;
        let entries: Vec<_> = window.clone().map_while(|row| self.tree.row(row, debugger)).collect();
        let names = entries.iter().filter_map(|entry| match entry {
            TreeRow::One(node) if node.path.steps.is_empty() => Some(width(&node.item.name)),
            _ => None,
        });
        let name_width = names.filter(|&name| name <= room.width / 3).max().unwrap_or(0);
        let rows = entries.iter().zip(window.clone()).flat_map(|(entry, item)| {
            self.rows_of(entry, Some(name_width), debugger, room.width).into_iter().map(move |row| (item, row))
        });
        View::of_items(rows, window, &self.cursor, room).or_else("(none yet)", room)
    }

    fn respond(&mut self, request: Request, debugger: &mut Debugger) -> Option<Response> {
        if matches!(request, Request::Open | Request::Fold | Request::Left | Request::Right) {
            return self.fold(request, debugger);
        }
        let expression = self.node(self.cursor.at(), debugger)?.item.expression;
        Some(match request {
            Request::Watch | Request::Why if expression.is_empty() => {
                Response::Refused("The script has no name for this. Select one of its parts, or another variable.")
            }
            Request::Watch => toggle(debugger, |point| watches(point, &expression), Command::Watch(expression.clone())),
            Request::Why => Response::Command(Command::Ask(Query::WhyValue(expression))),
            _ => return None,
        })
    }

    fn text(&mut self, row: usize, debugger: &mut Debugger) -> String {
        let Some(node) = self.node(row, debugger) else { return String::new() };
        let is_open = self.tree.is_open(&node.path);
        format!("{} {}", node.item.name, if is_open { String::new() } else { debugger.show(&node.item, 200).value })
    }

    /// `[500]` goes straight to that element of the array at the cursor.
    fn find(&mut self, query: &str, upward: bool, debugger: &mut Debugger) -> Option<usize> {
        let index = query.strip_prefix('[').and_then(|rest| rest.trim_end_matches(']').parse().ok());
        if let (Some(index), Some(Node { path, .. })) = (index, self.node(self.cursor.at(), debugger)) {
            let array = if self.tree.is_open(&path) { Some(path) } else { path.parent() };
            if let Some(row) = array.and_then(|array| self.tree.row_of(&array.child(index))) {
                return Some(row);
            }
        }
        let variables: Vec<_> = self.tree.variable_rows().collect();
        let mut rows = self.cursor.onward(upward).take(SEARCH_REACH).chain(variables);
        rows.find(|&row| self.text(row, debugger).to_lowercase().contains(query))
    }
}

/// A value and the one before it, which share the room that is left.
pub fn push_value(row: &mut Row, value: &str, was: Option<&str>, is_changed: bool) {
    let style = if is_changed { theme::CHANGED } else { theme::PLAIN };
    let Some(was) = was else { return row.push(value, style) };
    /// Less of the new value than this would say nothing.
    const LEAST: usize = 8;
    let room = row.room().saturating_sub(WAS.len());
    row.push(&fit_difference(value, was, (room - width(was).min(room / 2)).max(LEAST)), style);
    row.push(WAS, theme::QUIET);
    row.push(&fit_difference(was, value, row.room()), theme::QUIET);
}

fn name(entry: &TreeRow) -> String {
    match entry {
        TreeRow::Heading(group) => group.title().into(),
        TreeRow::One(node) => node.item.name.clone(),
        TreeRow::Run(_, range) => format!("[{}..{}]", range.start, range.end - 1),
    }
}

fn is_at_breakpoint_with_locals(debugger: &Debugger) -> bool {
    let stop = debugger.stop();
    stop.reason == Reason::Hit
        && stop.hits.iter().all(|hit| hit.kind == HitKind::Breakpoint)
        && !debugger.variables(Group::Locals).is_empty()
}

fn watches(point: &Breakpoint, expression: &str) -> bool {
    matches!(&point.spec.trigger, Trigger::Watch(watched) if watched == expression)
}
