//! The panes. Each turns what the debugger knows into the rows that are in view, and no others.

mod breakpoints;
mod bytecode;
mod calls;
mod counts;
mod cursor;
mod options;
mod output;
mod source;
mod stack;
mod tree;
mod variables;
mod watches;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use cursor::{Cursor, Movement};
pub use output::{Link, Output};

use super::text::Row;
use super::theme;
use crate::commands::Command;
use crate::debugger::Debugger;
use crate::vm::Pc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Source,
    Variables,
    Stack,
    Options,
    Output,
    Bytecode,
    Watches,
    Calls,
    Breakpoints,
}

impl Kind {
    /// In the order that Tab visits them.
    pub const ALL: [Kind; 9] = {
        use Kind::*;
        [Source, Variables, Stack, Options, Output, Bytecode, Watches, Calls, Breakpoints]
    };

    pub fn title(self) -> String {
        format!("{self:?}")
    }
}

/// A pane that looks at the debugger. [`Output`] is not one: it is drawn while the script runs.
pub trait Pane {
    fn cursor(&mut self) -> &mut Cursor;

    /// Catches up after a command. `moved` says that the time or the frame is another.
    fn update(&mut self, debugger: &mut Debugger, moved: bool);

    /// How many rows it could fill at a width. It may stop counting beyond any screen's height.
    fn rows(&mut self, _debugger: &mut Debugger, _width: usize) -> usize {
        self.cursor().count()
    }

    fn view(&mut self, debugger: &mut Debugger, room: Room) -> View;

    /// None if the request means nothing here.
    fn respond(&mut self, _request: Request, _debugger: &mut Debugger) -> Option<Response> {
        None
    }

    /// The text of a row, for searching.
    fn text(&mut self, row: usize, debugger: &mut Debugger) -> String;

    /// The next row that holds a text, which is given in lower case.
    fn find(&mut self, query: &str, upward: bool, debugger: &mut Debugger) -> Option<usize> {
        self.cursor().onward(upward).find(|&row| self.text(row, debugger).to_lowercase().contains(query))
    }
}

/// More rows than any terminal has.
const TALLEST: usize = 200;

/// What a key asks of the row at the cursor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Open,
    /// Opens or closes it, and never does more.
    Fold,
    Left,
    Right,
    Break,
    Until,
    Watch,
    Why,
    Enable,
    Delete,
}

pub enum Response {
    Done,
    /// A command to run on the user's behalf.
    Command(Command),
    /// Show the source of this instruction.
    Show(Pc),
    Refused(&'static str),
}

#[derive(Clone, Copy)]
pub struct Room {
    pub width: usize,
    pub height: usize,
    pub is_focused: bool,
}

#[derive(Default)]
pub struct View {
    /// For the title. Of those that ` · ` separates, the later are left out where room is short.
    pub facts: String,
    pub rows: Vec<Row>,
    /// The items in view, out of `total`.
    pub window: Range<usize>,
    pub total: usize,
}

impl View {
    /// One row for each item of the window, with the cursor's selected.
    pub fn list(rows: impl IntoIterator<Item = Row>, window: Range<usize>, cursor: &Cursor, room: Room) -> Self {
        Self::of_items(window.clone().zip(rows), window, cursor, room)
    }

    /// Any number of rows for each item.
    pub fn of_items(
        rows: impl IntoIterator<Item = (usize, Row)>,
        window: Range<usize>,
        cursor: &Cursor,
        room: Room,
    ) -> Self {
        let rows = rows.into_iter().map(|(item, mut row)| {
            row.item = Some(item);
            if room.is_focused && item == cursor.at() {
                row.select();
            }
            row
        });
        Self { facts: String::new(), rows: rows.collect(), window, total: cursor.count() }
    }

    /// Says how many items there are, or else what would put some there.
    pub fn counted(self, if_none: &str, room: Room) -> Self {
        match self.total {
            0 => self.or_else(if_none, room),
            total => Self { facts: super::text::grouped(total as u64), ..self },
        }
    }

    fn or_else(mut self, if_none: &str, room: Room) -> Self {
        if self.total == 0 && room.height == 0 {
            self.facts = "empty".into();
        } else if self.total == 0 {
            self.rows = Row::new(200).with(" ", theme::PLAIN).with(if_none, theme::QUIET).wrap(room.width, 1);
        }
        self
    }
}

#[derive(Default)]
pub struct Panes {
    pub source: source::Source,
    pub output: Output,
    bytecode: bytecode::Bytecode,
    variables: variables::Variables,
    stack: stack::Stack,
    pub options: options::Options,
    calls: calls::Calls,
    breakpoints: breakpoints::Breakpoints,
    watches: watches::Watches,
}

impl Panes {
    /// None for the output. Where there is no source, the listing stands in for it.
    pub fn get(&mut self, kind: Kind) -> Option<&mut dyn Pane> {
        Some(match kind {
            Kind::Source if self.source.has_file() => &mut self.source,
            Kind::Source | Kind::Bytecode => &mut self.bytecode,
            Kind::Variables => &mut self.variables,
            Kind::Stack => &mut self.stack,
            Kind::Options => &mut self.options,
            Kind::Calls => &mut self.calls,
            Kind::Breakpoints => &mut self.breakpoints,
            Kind::Watches => &mut self.watches,
            Kind::Output => return None,
        })
    }

    pub fn update(&mut self, debugger: &mut Debugger, moved: bool) {
        self.source.update(debugger, moved);
        for kind in Kind::ALL.into_iter().filter(|&kind| kind != Kind::Source) {
            if let Some(pane) = self.get(kind) {
                pane.update(debugger, moved);
            }
        }
    }

    pub fn rows(&mut self, kind: Kind, debugger: &mut Debugger, width: usize) -> usize {
        // A listing that stands in for the source comes after a few words on why.
        let preface = if kind == Kind::Source && !self.source.has_file() { 4 } else { 0 };
        self.get(kind).map(|pane| pane.rows(debugger, width) + preface).unwrap_or(self.output.len())
    }

    pub fn view(&mut self, kind: Kind, debugger: &mut Debugger, room: Room) -> View {
        if kind == Kind::Source && !self.source.has_file() {
            let mut rows = Row::new(1000).with(&source::why_missing(debugger), theme::WARNING).wrap(room.width, 0);
            rows.truncate(room.height / 3);
            let listing = self.bytecode.view(debugger, Room { height: room.height - rows.len(), ..room });
            rows.extend(listing.rows);
            return View { facts: format!("listing of {}", listing.facts), rows, ..listing };
        }
        match self.get(kind) {
            Some(pane) => pane.view(debugger, room),
            None => self.output.view(room),
        }
    }

    /// Puts the cursors of the source and the listing on an instruction.
    pub fn show(&mut self, pc: Pc, debugger: &Debugger) {
        self.source.show(debugger.game().place_near(pc));
        self.bytecode.show(pc, debugger);
    }
}
