//! Pieces that several answers share, and fitting them to a terminal.

use unicode_width::UnicodeWidthStr;

use crate::commands::reply::WIDTH;
use crate::commands::{Console, Line, Reply, Role};
use crate::debugger::{Edit, Part, Source};
use crate::host::Giver;
use crate::source::shorten;
use crate::vm::{Pc, Time};

impl Console {
    /// As [`Line::and_place`], without the folders where those are not needed.
    pub(in crate::commands) fn and_short_place(&self, line: Line, pc: Pc) -> Line {
        let game = self.debugger.game();
        match game.place_near(pc) {
            Some(place) => {
                let text = format!("{}:{}", self.debugger.code().short_name(&place.file), place.start.line);
                Line { place: Some(place), ..line.and(Role::Place, text) }
            }
            None => line.and_place(game, pc),
        }
    }

    /// Adds as much of an instruction's line as there is room for.
    pub(super) fn and_source(&self, line: Line, pc: Pc) -> Line {
        /// Less would say nothing.
        const LEAST: usize = 12;
        let place = self.debugger.game().place_near(pc).filter(|_| line.width() + 2 + LEAST <= WIDTH);
        match place.as_ref().and_then(|place| place.line_text()) {
            Some(text) => self.and_code(line.then("  "), text.trim()).cut(WIDTH),
            None => line,
        }
    }

    /// An instruction's line, as a row of its own.
    pub(super) fn quoted(&self, pc: Pc, time: Option<Time>) -> Option<Line> {
        let place = self.debugger.game().place_near(pc)?;
        let line = self.and_code(Line::plain("    "), place.line_text()?.trim()).cut(WIDTH);
        Some(Line { time, place: Some(place), ..line })
    }
}

pub fn wrapped(lines: impl IntoIterator<Item = Line>) -> Reply {
    Reply::in_columns(lines.into_iter().flat_map(Line::wrapped).map(|line| line.cut(WIDTH)))
}

pub fn giver(giver: Giver) -> &'static str {
    match giver {
        Giver::HostFile => "the host file",
        Giver::Save => "the save",
        Giver::Set => "--set",
        Giver::Route => "the start of the route",
    }
}

/// Who made an edit.
pub fn editor(console: &Console, edit: &Edit) -> String {
    match (edit, &console.debugger.project().playtest) {
        (Edit::Game(Some(line)), Some((playtest, _))) => {
            format!("the game, at {}:{line}", playtest.trace().name.display())
        }
        (Edit::Game(_), _) => "the game".into(),
        (Edit::Prompt(_), _) => "you, at the prompt".into(),
    }
}

/// Ends a sentence on a value with where it came from.
pub fn source_of(console: &Console, head: Line, source: &Source) -> Line {
    match source {
        Source::Never => head.then(", its first value"),
        Source::Given(by) => head.then(format!(", from {}", giver(*by))),
        &Source::Born(time, pc) => console.and_short_place(head.then(", given at "), pc).and_moment(console, time),
        Source::Written(written) => match &written.edit {
            Some(edit) => head.then(format!(", set by {}", editor(console, edit))),
            None => console.and_short_place(head.then(", written at "), written.change.pc),
        }
        .and_moment_of(console, written.time, written.edit.is_some()),
    }
}

/// A row for each part of a condition, with a mark on those that decided.
pub fn part_lines(parts: &[Part], time: Option<Time>) -> Vec<Line> {
    /// A generated condition may have thousands.
    const MOST: usize = 12;
    let mut rows = Vec::new();
    flatten(parts, 0, true, &mut rows);
    let left_out = rows.len().saturating_sub(MOST);
    if left_out > 0 {
        let mut spare = MOST.saturating_sub(rows.iter().filter(|(_, _, decides)| *decides).count());
        rows.retain(|(_, _, decides)| *decides || spare.checked_sub(1).inspect(|&less| spare = less).is_some());
        rows.truncate(MOST);
    }
    let text = |part: &Part, depth: usize| {
        let words = part.text.split('\n').map(str::trim).collect::<Vec<_>>().join(" ");
        "  ".repeat(depth) + &shorten(&words, WIDTH - 20)
    };
    let widths = rows.iter().map(|&(part, depth, _)| text(part, depth).width());
    let column = widths.filter(|&width| width <= WIDTH / 2).max().unwrap_or(0);
    let lines = rows.iter().map(|&(part, depth, decides)| {
        let text = text(part, depth);
        let gap = " ".repeat(column.saturating_sub(text.width()) + 2);
        let line = Line::of(Role::Current, if decides { "  ▶ " } else { "    " }).and(Role::Name, text).then(gap);
        let mut line = match part.holds {
            Some(holds) => line.and(Role::Value, holds),
            None => line.and(Role::Dim, "not tested"),
        };
        line = part.value.iter().fold(line, |line, value| line.then(format!(", being {value}")));
        for ((operand, value), joint) in part.operands.iter().zip([", as", " and"]) {
            line = line.then(format!("{joint} {} is {value}", shorten(operand, 30)));
        }
        Line { time, ..line }
    });
    lines.chain((left_out > 0).then(|| Line::of(Role::Dim, format!("    … and {left_out} more")))).collect()
}

/// Each with its depth, and whether it decided the whole.
fn flatten<'a>(parts: &'a [Part], depth: usize, counts: bool, rows: &mut Vec<(&'a Part, usize, bool)>) {
    for part in parts {
        rows.push((part, depth, counts && part.decides));
        flatten(&part.parts, depth + 1, counts && part.decides, rows);
    }
}
