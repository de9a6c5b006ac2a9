//! The status line, with the timeline, and the line of hints.

use std::ops::{Range, RangeInclusive};

use ratatui::style::Style;

use super::keys::{self, Action};
use super::panes::{Kind, Request};
use super::text::{Row, grouped, width};
use super::theme;
use crate::commands::{Console, Direction};
use crate::debugger::{Motion, Progress, Reason};
use crate::vm::Time;

pub struct Status {
    mark: &'static str,
    text: String,
    style: Style,
    time: Time,
    timeline: RangeInclusive<Time>,
    /// The times that have names.
    marks: Vec<Time>,
}

impl Status {
    pub fn of(console: &Console) -> Self {
        let (debugger, text) = (&console.debugger, console.status());
        // An attached game plays on, so its status does not say "stopped".
        let stopped = if console.is_attached() { text.clone() } else { format!("stopped: {text}") };
        let (mark, text, style) = match debugger.stop().reason {
            Reason::Failed(_) => ("✗", text, theme::ERROR),
            _ if console.awaits_game() => ("◉", text, theme::HERE),
            _ if debugger.stop().ends_trace && debugger.is_on_trace() => ("■", text, theme::STRONG),
            Reason::Menu | Reason::Question(_) => ("?", text, theme::ATTENTION),
            Reason::Ended | Reason::FrameLimit(_) => ("■", text, theme::STRONG),
            Reason::Hit => ("●", stopped, theme::BREAKPOINT),
            _ if debugger.stop().backward => ("◀", stopped, theme::HERE),
            _ => ("▶", stopped, theme::HERE),
        };
        let text =
            debugger.turn().map(|turn| format!("frame {} · ", grouped(turn.tick.into()))).unwrap_or_default() + &text;
        let marks = debugger.marks.values().copied().collect();
        Self { mark, text, style, time: debugger.time(), timeline: debugger.timeline(), marks }
    }

    /// Follows a move that is under way. `tick` counts its frames.
    pub fn advance(&mut self, progress: Progress, tick: usize) {
        const SPINNER: [&str; 4] = ["◐", "◓", "◑", "◒"];
        let (text, time) = match progress {
            Progress::Running(time) => ("running", time),
            Progress::Searching { at, .. } => ("searching the past", at),
            Progress::Exploring { .. } => ("trying choices", self.time),
            Progress::Evaluating => ("evaluating", self.time),
        };
        (self.mark, self.text, self.style) = (SPINNER[tick / 2 % SPINNER.len()], text.into(), theme::ATTENTION);
        (self.time, self.timeline) = (time, *self.timeline.start()..=time.max(*self.timeline.end()));
    }

    /// Why we stopped.
    pub fn reason(&self, limit: usize) -> Row {
        Row::new(limit).with(&format!(" {} {} ", self.mark, self.text), self.style)
    }

    /// `├━━●────┤ 57 / 212` for a line of this width, and the columns of it that the bar takes.
    pub fn timeline(&self, line_width: usize) -> (Row, Range<usize>) {
        let end = grouped(*self.timeline.end());
        let figures = format!(" {:>digits$} / {end} ", grouped(self.time), digits = end.len());
        let cells = (line_width / 4).min(48).min(line_width.saturating_sub(width(&figures) + 30));
        let mut row = Row::new(line_width / 2 + cells);
        if cells >= 5 {
            let here = self.cell_of(self.time, cells);
            row.push(" ├", theme::QUIET);
            for cell in 0..cells {
                match () {
                    _ if cell == here => row.push("●", theme::HERE),
                    _ if self.marks.iter().any(|&mark| self.cell_of(mark, cells) == cell) => row.push("◇", theme::KEY),
                    _ if cell < here => row.push("━", theme::PLACE),
                    _ => row.push("─", theme::QUIET),
                }
            }
            row.push("┤", theme::QUIET);
        }
        let bar = 2..row.width().saturating_sub(1);
        (row.with(&figures, theme::PLAIN), bar)
    }

    /// The time that one of the bar's cells stands for.
    pub fn time_at(&self, cell: usize, cells: usize) -> Time {
        self.timeline.start() + (u128::from(self.span()) * cell as u128).div_ceil(cells.max(2) as u128 - 1) as Time
    }

    fn cell_of(&self, time: Time, cells: usize) -> usize {
        let elapsed = time.saturating_sub(*self.timeline.start());
        (u128::from(elapsed) * (cells as u128 - 1) / u128::from(self.span().max(1))) as usize
    }

    fn span(&self) -> Time {
        self.timeline.end() - self.timeline.start()
    }
}

/// What is worth doing now, most useful first. `focus` is None at the prompt.
pub fn useful_actions(console: &Console, focus: Option<Kind>, is_edited: bool) -> Vec<Action> {
    use Action::{Ask, Move};
    use Direction::{Backward, Forward};
    use Motion::{Continue, Instruction, Next, Step};
    let debugger = &console.debugger;
    let mut actions: Vec<_> = is_edited.then_some(Action::Reload).into_iter().collect();
    actions.extend(match focus {
        Some(Kind::Variables) => vec![Ask(Request::Why), Ask(Request::Watch), Ask(Request::Open)],
        Some(Kind::Watches) => vec![Ask(Request::Why), Ask(Request::Delete)],
        Some(Kind::Options) if !debugger.game().vm().options().is_empty() => vec![Ask(Request::Why)],
        Some(Kind::Breakpoints) => vec![Ask(Request::Open), Ask(Request::Enable), Ask(Request::Delete)],
        Some(Kind::Calls | Kind::Output) => vec![Ask(Request::Open)],
        Some(Kind::Bytecode | Kind::Stack) => vec![Move(Forward, Instruction), Move(Backward, Instruction)],
        _ => Vec::new(),
    });
    let is_stuck = match debugger.stop().reason {
        Reason::Menu => {
            actions.push(Action::Choose);
            debugger.recorded_choice().is_none()
        }
        Reason::Ended | Reason::Failed(_) | Reason::Question(_) => true,
        _ => false,
    };
    let has_past = debugger.time() > *debugger.timeline().start();
    actions
        .extend([Move(Forward, Continue), Move(Forward, Next), Move(Forward, Step)].into_iter().filter(|_| !is_stuck));
    actions.extend(has_past.then_some(Move(Backward, Next)));
    actions.extend((has_past && is_stuck).then_some(Move(Backward, Continue)));
    actions.extend(matches!(focus, None | Some(Kind::Source | Kind::Bytecode)).then_some(Ask(Request::Break)));
    actions.extend((focus == Some(Kind::Source)).then_some(Ask(Request::Why)));
    actions.extend([Action::Pane(1), Action::Search, Action::Zoom, Action::Quit, Action::Panes]);
    actions.extend((debugger.code().files().len() > 1).then_some(Action::Files));
    actions
}

/// As many hints as fit. The way to the other keys, and to the help, is always among them.
pub fn hints(actions: &[Action], is_typing: bool, limit: usize) -> Row {
    let named = |actions: &[Action]| actions.iter().filter_map(|&action| keys::hint(action, is_typing)).collect();
    let last: Vec<_> = named(&[if is_typing { Action::Escape } else { Action::Prompt }, Action::Help]);
    let cost = |(key, word): &(String, &str)| width(key) + width(word) + 3;
    let mut used: usize = last.iter().map(cost).sum();
    let mut shown: Vec<_> = named(actions);
    shown.retain(|hint| {
        used += cost(hint);
        used <= limit
    });
    hint_row(shown.iter().chain(&last).map(|(key, word)| (key.as_str(), *word)), limit)
}

pub fn hint_row<'a>(hints: impl IntoIterator<Item = (&'a str, &'a str)>, limit: usize) -> Row {
    let add = |row: Row, (key, word)| row.with(&format!(" {key}"), theme::KEY).with(&format!(" {word} "), theme::PLAIN);
    hints.into_iter().fold(Row::new(limit), add)
}
