//! The commands for moving in the past, and keeping it.

use std::cmp::Ordering;

use super::{Call, Console, Line, Reply, number, split_word, traces};
use crate::debugger::{Debugger, Listener, Progress, Reason};
use crate::source::{Error, Result, did_you_mean};
use crate::vm::{Tick, Time};

pub fn goto(console: &mut Console, call: Call) -> Result<Reply> {
    if call.text == "end" && console.is_attached() {
        return console.follow_again(call.listener);
    }
    let (before, debugger) = (console.debugger.time(), &mut console.debugger);
    match split_word(call.text) {
        ("frame", tick) if debugger.has_threads() && !debugger.marks.contains_key(call.text) => {
            goto_frame(debugger, number(tick, "the number of a frame")?, call.listener);
            Ok(report_goto(console, before, call.listener))
        }
        _ => Ok(goto_time(console, time_named(&console.debugger, call.text)?, call.listener)),
    }
}

pub fn goto_time(console: &mut Console, time: Time, listener: &mut dyn Listener) -> Reply {
    let before = console.debugger.time();
    console.debugger.goto(time, listener);
    report_goto(console, before, listener)
}

fn report_goto(console: &mut Console, before: Time, listener: &mut dyn Listener) -> Reply {
    let way = match console.debugger.time().cmp(&before) {
        Ordering::Less => "moved back",
        Ordering::Equal => "did not move",
        Ordering::Greater => "moved forward",
    };
    console.report_move(way, listener)
}

/// Goes on past the frame limit, since the user has named the frame.
fn goto_frame(debugger: &mut Debugger, tick: Tick, listener: &mut dyn Listener) {
    debugger.goto_tick(tick, listener);
    while matches!(debugger.stop().reason, Reason::FrameLimit(limit) if limit <= tick && limit < Tick::MAX)
        && !listener.poll(Progress::Running(debugger.time()))
    {
        debugger.goto_tick(tick, listener);
    }
}

fn time_named(debugger: &Debugger, name: &str) -> Result<Time> {
    let time = match name {
        "start" => Some(*debugger.timeline().start()),
        "end" => Some(*debugger.timeline().end()),
        _ => debugger.marks.get(name).copied().or(name.parse().ok()),
    };
    let near = || did_you_mean(name, debugger.marks.keys().map(String::as_str).chain(["start", "end"]));
    time.ok_or_else(|| Error::script(format!("`{name}` is neither a time nor a mark")).maybe_help(near()))
}

pub fn mark(console: &mut Console, call: Call) -> Result<Reply> {
    let (name, time) = (call.text, console.debugger.time());
    if !name.starts_with(char::is_alphabetic) || name == "start" || name == "end" {
        return Err(Error::script(format!("`{name}` cannot name a mark"))
            .help("start with a letter, and avoid `start` and `end`"));
    }
    console.debugger.marks.insert(name.into(), time);
    Ok(Line::plain(format!("Marked time {time}; `goto {name}` comes back here.")).at(time).into())
}

pub fn reload(console: &mut Console, call: Call) -> Result<Reply> {
    let (is_in_place, notes) = console.debugger.reload(call.listener)?;
    console.generation += 1;
    let move_label = if is_in_place { "reloaded" } else { "reloaded, but stopped early" };
    let warnings = console.debugger.project().warnings.iter().map(|warning| format!("warning: {}", warning.brief()));
    let notes = warnings.chain(notes).collect();
    let reply = console.report_move(move_label, call.listener);
    let mut reply = traces::reloaded(console, reply).after_notes(notes);
    reply.lines.insert(0, Line::plain("Reloaded."));
    Ok(Reply { changed_run: true, ..reply })
}
