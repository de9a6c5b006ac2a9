//! Listing and selecting threads, and naming the thread and the frame of each time in an answer.

use unicode_width::UnicodeWidthStr;

use super::{Call, Console, Line, LineKind, Reply, Role, number};
use crate::debugger::{Listener, ThreadEntry};
use crate::source::Result;
use crate::vm::{ThreadId, Time};

pub fn list(console: &Console) -> Reply {
    let threads = console.debugger.threads(0..usize::MAX);
    let digits = threads.last().map_or(0, |last| last.name.id.to_string().len());
    let owners = threads.iter().map(|thread| thread.owner.width()).max().unwrap_or(0);
    let head = console.debugger.turn().map(|turn| Line::of(Role::Heading, format!("Frame {}", turn.tick)));
    let rows = threads.iter().flat_map(|thread| row(console, thread, digits, owners).wrapped());
    Reply::in_columns(head.into_iter().chain(rows))
}

fn row(console: &Console, thread: &ThreadEntry, digits: usize, owners: usize) -> Line {
    let line = Line::of(Role::Current, if thread.selected { "▶ " } else { "  " })
        .then(format!("{:>digits$}  ", thread.name.id))
        .and(Role::Name, &thread.owner)
        .then(" ".repeat(owners.saturating_sub(thread.owner.width()) + 2));
    console
        .and_short_place(line, thread.pc)
        .then(" in ")
        .and(Role::Name, &thread.function)
        .and(Role::Dim, format!(", {}", thread.state))
}

pub fn select(console: &mut Console, call: Call) -> Result<Reply> {
    if call.text.is_empty() {
        return Ok(describe_selected(console));
    }
    select_thread(console, number(call.text, "the number of a thread")?)
}

pub fn select_thread(console: &mut Console, id: ThreadId) -> Result<Reply> {
    console.debugger.select_thread(Some(id))?;
    console.listed = None;
    Ok(describe_selected(console))
}

fn describe_selected(console: &Console) -> Reply {
    let debugger = &console.debugger;
    let at = debugger.thread_ids().position(|id| id == debugger.selected_thread()).unwrap_or(0);
    let rows: Vec<_> =
        debugger.threads(at..at + 1).iter().flat_map(|thread| row(console, thread, 0, 0).wrapped()).collect();
    let excerpt = console.excerpt(debugger.frame_pc()).map(|line| line.of_kind(LineKind::Excerpt));
    rows.into_iter().chain(excerpt).collect()
}

impl Console {
    /// Renders an answer. In a program with threads it does so twice: the first pass gives the times that the answer
    /// names, and the second has the frame and the thread of each.
    pub(super) fn with_turns(&mut self, listener: &mut dyn Listener, render: impl Fn(&Self) -> Reply) -> Result<Reply> {
        let plain = render(self);
        if !self.debugger.has_threads() {
            return Ok(plain);
        }
        self.find_turns(&plain, listener)?;
        let reply = render(self);
        self.turns = Default::default();
        Ok(reply)
    }

    pub(super) fn find_turns(&mut self, reply: &Reply, listener: &mut dyn Listener) -> Result<()> {
        self.turns = self.debugger.turns(reply.lines.iter().filter_map(|line| line.time).collect(), listener)?;
        Ok(())
    }
}

impl Line {
    /// Adds a time, with its frame and its thread if [`Console::with_turns`] has found them.
    pub(super) fn and_moment(self, console: &Console, time: Time) -> Self {
        self.and_moment_of(console, time, false)
    }

    /// The same, for what may be an edit.
    pub(super) fn and_moment_of(self, console: &Console, time: Time, is_edit: bool) -> Self {
        self.and_time(time, console.turns.get(&time).map(|turn| turn.of_act(is_edit)).as_ref())
    }
}
