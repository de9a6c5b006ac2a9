//! The variables, with what the last move changed.

use std::borrow::Cow;

use super::breakpoints::toggle;
use super::tree::{Branch, Node, Path, Tree};
use super::{Cursor, Pane, Request, Response, Room, View};
use crate::debugger::{Breakpoint, Debugger, Trigger};
use crate::source::shorten;
use crate::tui::text::{Row, grouped, width};
use crate::tui::theme;

/// A search spells each row out, so among the parts of collections it looks only this far ahead.
const SEARCH_REACH: usize = 20_000;

#[derive(Default)]
pub struct Variables {
    cursor: Cursor,
    tree: Tree,
    /// The latest change that was scrolled to.
    change: Option<Path>,
}

impl Variables {
    fn rebuild(&mut self, wanted: Option<&Path>, debugger: &Debugger) {
        self.tree.rebuild(debugger);
        self.cursor.set_count(self.tree.rows());
        if let Some(row) = wanted.and_then(|path| self.tree.row_of(path)).filter(|&row| row != self.cursor.at()) {
            self.cursor.go_to(row);
        }
        if matches!(self.tree.branch(self.cursor.at(), debugger), Some(Branch::Heading(_))) {
            self.cursor.go_to(self.cursor.at() + 1);
        }
    }

    fn node(&self, row: usize, debugger: &Debugger) -> Option<Node> {
        match self.tree.branch(row, debugger)? {
            Branch::One(node) | Branch::Run(node, _) => Some(node),
            Branch::Heading(_) => None,
        }
    }

    fn row(&self, branch: &Branch, name_width: usize, debugger: &mut Debugger, limit: usize) -> Row {
        let (Node { path, item }, run) = match branch {
            Branch::Heading(group) => return Row::new(limit).with(&format!(" {}", group.title()), theme::QUIET.bold()),
            Branch::One(node) => (node, None),
            Branch::Run(node, range) => (node, Some(range.len())),
        };
        let (parts, shown) = (debugger.child_count(item), debugger.show(item, limit));
        let is_open = parts > 0 && run.is_none() && self.tree.is_open(path);
        let is_watched = debugger.breakpoints().iter().any(|point| watches(point, &item.expression));
        let mut row = Row::new(limit);
        row.pad_to((path.steps.len() * 2).min(limit / 3));
        match () {
            _ if is_open => row.push("▾ ", theme::PLAIN),
            _ if parts > 0 => row.push("▸ ", theme::PLAIN),
            _ => row.push(if is_watched { "● " } else { "  " }, theme::BREAKPOINT),
        }
        row.push(&fitted(&name(branch), limit * 3 / 5), theme::NAME);
        row.pad_to(if path.steps.is_empty() { name_width + 2 } else { 0 });
        row.push("  ", theme::PLAIN);
        if is_open {
            let has_length = !debugger.is_indexed(item) || shown.type_name.ends_with(']');
            let length = if has_length { String::new() } else { format!(" × {}", grouped(parts as u64)) };
            return row.with(&(shown.type_name + &length), theme::QUIET);
        }
        let is_changed =
            shown.was.is_some() || debugger.first_change(item).is_some() || self.change.as_ref() == Some(path);
        let times = run.map(|length| format!(" × {}", grouped(length as u64))).unwrap_or_default();
        // A collection's type tells more than the end of its preview would.
        let kept = if parts > 0 && shown.was.is_none() { width(&shown.type_name) + 2 } else { 0 };
        let value = shorten(&shown.value, row.room().saturating_sub(width(&times) + kept).max(4));
        push_value(&mut row, &format!("{value}{times}"), shown.was.as_deref(), is_changed);
        if path.steps.is_empty() || !item.name.starts_with('[') {
            row.push_right(&format!("{} ", shown.type_name), theme::QUIET);
        }
        row
    }

    /// Opens or closes the row at the cursor.
    fn fold(&mut self, request: Request, debugger: &Debugger) -> Option<Response> {
        let wanted = match (self.tree.branch(self.cursor.at(), debugger)?, request) {
            (Branch::Heading(_), _) => return Some(Response::Done),
            (Branch::One(Node { path, .. }), Request::Left | Request::Open | Request::Fold)
                if self.tree.is_open(&path) =>
            {
                self.tree.set_open(&path, false);
                path
            }
            (Branch::One(node) | Branch::Run(node, _), Request::Left) => node.path.parent().unwrap_or(node.path),
            (Branch::Run(node, _), _) => {
                self.tree.unfold(&node.path);
                node.path
            }
            (Branch::One(node), _) if debugger.child_count(&node.item) > 0 => {
                self.tree.set_open(&node.path, true);
                node.path
            }
            (Branch::One(node), Request::Open) if !node.item.expression.is_empty() => {
                return Some(Response::Command(format!("print {}", node.item.expression)));
            }
            (Branch::One(_), _) => return Some(Response::Done),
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
        let change = self.tree.reveal_change(selected.as_ref(), debugger);
        let is_news = std::mem::replace(&mut self.change, change.clone()) != change || moved;
        self.rebuild(change.filter(|_| is_news).or(selected).as_ref(), debugger);
    }

    fn view(&mut self, debugger: &mut Debugger, room: Room) -> View {
        let window = self.cursor.window(room.height);
        let branches: Vec<_> = window.clone().map_while(|row| self.tree.branch(row, debugger)).collect();
        let names = branches.iter().filter_map(|branch| match branch {
            Branch::One(node) if node.path.steps.is_empty() => Some(width(&node.item.name)),
            _ => None,
        });
        let name_width = names.filter(|&name| name <= room.width / 3).max().unwrap_or(0);
        let rows = branches.iter().map(|branch| self.row(branch, name_width, debugger, room.width));
        View::list(rows, window, &self.cursor, room).or_else("(none yet)", room)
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
            Request::Watch => toggle(debugger, |point| watches(point, &expression), format!("watch {expression}")),
            Request::Why => Response::Command(format!("why {expression}")),
            _ => return None,
        })
    }

    fn text(&mut self, row: usize, debugger: &mut Debugger) -> String {
        let Some(node) = self.node(row, debugger) else { return String::new() };
        let is_open = self.tree.is_open(&node.path);
        format!("{} {}", node.item.name, if is_open { String::new() } else { debugger.show(&node.item, 200).value })
    }

    /// `[500]` goes straight to that element of the array at the cursor.
    fn find(&mut self, query: &str, debugger: &mut Debugger) -> Option<usize> {
        let index = query.strip_prefix('[').and_then(|rest| rest.trim_end_matches(']').parse().ok());
        if let (Some(index), Some(Node { path, .. })) = (index, self.node(self.cursor.at(), debugger)) {
            let array = if self.tree.is_open(&path) { Some(path) } else { path.parent() };
            if let Some(row) = array.and_then(|array| self.tree.row_of(&array.child(index))) {
                return Some(row);
            }
        }
        let variables: Vec<_> = self.tree.variable_rows().collect();
        let mut rows = self.cursor.onward().take(SEARCH_REACH).chain(variables);
        rows.find(|&row| self.text(row, debugger).to_lowercase().contains(query))
    }
}

/// A value and the one before it, which share the room that is left.
pub fn push_value(row: &mut Row, value: &str, was: Option<&str>, is_changed: bool) {
    let was = was.map(|was| format!("  was {was}")).unwrap_or_default();
    let room = row.room().saturating_sub(width(&was).min(row.room() / 2));
    row.push(&shorten(value, room), if is_changed { theme::CHANGED } else { theme::PLAIN });
    row.push(&was, theme::QUIET);
}

fn name(branch: &Branch) -> String {
    match branch {
        Branch::Heading(group) => group.title().into(),
        Branch::One(node) => node.item.name.clone(),
        Branch::Run(_, range) => format!("[{}..{}]", range.start, range.end - 1),
    }
}

/// Rows such as `visited("Hall")` differ only in their argument, so that is what a narrow pane keeps.
fn fitted(name: &str, room: usize) -> Cow<'_, str> {
    let argument = name.strip_suffix("\")").and_then(|call| call.split_once("(\""));
    shorten(argument.filter(|_| width(name) > room).map_or(name, |(_, argument)| argument), room)
}

fn watches(point: &Breakpoint, expression: &str) -> bool {
    matches!(&point.spec.trigger, Trigger::Watch(watched) if watched == expression)
}
