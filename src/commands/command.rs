//! Commands as values, for a key, a click or an editor's request. They run the code that typed commands run once
//! their arguments are parsed, so no front end has to spell or quote anything.

use super::{Call, Console, Reply, changing, conversations, looking, moving, past, points, questions, threads};
use crate::debugger::{Debugger, Listener, Motion, Spec, Target, Trigger};
use crate::source::Result;
use crate::vm::{ThreadId, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Move(Direction, Motion),
    Until(Target),
    Goto(Time),
    /// An option of the menu, counted from 1.
    Choose(usize),
    Start(String),
    Reload,
    Set {
        target: String,
        value: String,
    },
    Break(Target),
    Watch(String),
    Delete(Vec<usize>),
    Enable(usize, bool),
    /// Counted from 1.
    Undisplay(usize),
    Frame(usize),
    Up,
    Down,
    Thread(ThreadId),
    Ask(Query),
}

/// A command that only gives an answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Query {
    Print(String),
    WhyValue(String),
    WhyRan(Target),
    WhyNotRan(Target),
    /// Of an option of the menu, counted from 1.
    WhyUnavailable(usize),
}

impl Command {
    pub(super) fn run(self, console: &mut Console, listener: &mut dyn Listener) -> Result<Reply> {
        match self {
            Self::Move(direction, motion) => Ok(moving::take_steps(console, direction, motion, 1, listener)),
            Self::Until(target) => moving::run_to(console, target, listener),
            Self::Goto(time) => Ok(past::goto_time(console, time, listener)),
            Self::Choose(number) => moving::choose_option(console, number, listener),
            Self::Start(node) => conversations::start_at(console, &node, listener),
            Self::Reload => past::reload(console, Call { text: "", listener }),
            Self::Set { target, value } => changing::assign(console, &format!("{target} = {value}"), listener),
            Self::Break(target) => points::add(console, Spec::new(Trigger::At(target))),
            Self::Watch(expression) => points::add(console, Spec::new(Trigger::Watch(expression))),
            Self::Delete(ids) => points::remove(console, &ids),
            Self::Enable(id, enabled) => points::set_enabled(console, &[id], enabled),
            Self::Undisplay(number) => looking::remove_display(console, number),
            Self::Frame(number) => looking::select_frame(console, number),
            Self::Up => looking::shift_frame(console, 1),
            Self::Down => looking::shift_frame(console, -1),
            Self::Thread(id) => threads::select_thread(console, id),
            Self::Ask(Query::Print(expression)) => looking::print_as(console, "", &expression, listener),
            Self::Ask(Query::WhyValue(text)) => questions::why_value(console, Call { text: &text, listener }),
            Self::Ask(Query::WhyRan(target)) => questions::why_ran(console, &target, listener),
            Self::Ask(Query::WhyNotRan(target)) => questions::why_not_ran(console, &target, listener),
            Self::Ask(Query::WhyUnavailable(number)) => questions::why_unavailable(console, number, listener),
        }
    }

    /// Whether an empty line runs it again, as the table says of its typed form.
    pub(super) fn repeats(&self) -> bool {
        matches!(self, Self::Move(..) | Self::Until(_) | Self::Up | Self::Down)
    }
}

impl Query {
    /// As a user would type it, to show above its answer.
    pub fn echo(&self, debugger: &Debugger) -> String {
        let place = |target: &Target| match target {
            Target::Line { file, line, .. } => format!("{}:{line}", debugger.code().short_name(file)),
            target => target.to_string(),
        };
        match self {
            Self::Print(expression) => format!("print {expression}"),
            Self::WhyValue(expression) => format!("why {expression}"),
            Self::WhyRan(target) => format!("why {}", place(target)),
            Self::WhyNotRan(target) => format!("whynot {}", place(target)),
            Self::WhyUnavailable(number) => format!("whynot option {number}"),
        }
    }
}
