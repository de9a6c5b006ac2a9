//! The commands that change the run, and take that back.

use super::{Call, Console, Line, Reply, Role, split_word};
use crate::compile::SnippetKind;
use crate::debugger::{Listener, Loss, MenuEffect};
use crate::source::{Error, Result, plural};

/// Runs input in the script's language.
pub fn script(console: &mut Console, input: &str, listener: &mut dyn Listener) -> Result<Reply> {
    let (thread, had_ended) = (console.debugger.selected_thread(), console.debugger.game().vm().has_ended());
    let executed = console.debugger.execute(input, listener)?;
    let mut reply = match executed.menu {
        MenuEffect::None => Reply::default(),
        MenuEffect::Rebuilt => console.report_move("built the menu again", listener),
        MenuEffect::Stale => Line::note("The options on offer predate this change, and stay as they are.").into(),
    };
    reply.lines.splice(0..0, executed.value.map(|value| Line::of(Role::Value, value)));
    reply.lines.extend(passed_breakpoints(console, input));
    if had_ended && !console.debugger.game().vm().has_ended() {
        console.move_label = Some("has more to run");
    }
    let now = console.debugger.selected_thread();
    if now != thread {
        reply.lines.push(Line::note(format!("That has ended thread {thread}, so thread {now} is selected.")));
    }
    Ok(reply)
}

/// A hint, the first time that input calls a script's function while there are breakpoints, which it does not stop at.
fn passed_breakpoints(console: &mut Console, input: &str) -> Option<Line> {
    let (debugger, language) = (&console.debugger, console.debugger.game().language());
    let advice = language.how_to_stop_in_call().filter(|_| !console.has_advised_on_calls)?;
    let callee = input.split_once('(')?.0.trim_end().rsplit([' ', '=', '.']).next()?;
    debugger.breakpoints().iter().find(|point| point.spec.enabled && point.sites().next().is_some())?;
    debugger.function_names().find(|own| language.function_matches(own, callee))?;
    console.has_advised_on_calls = true;
    Some(Line::hint(format!("A call from the prompt passes breakpoints. {advice}")))
}

pub fn set(console: &mut Console, call: Call) -> Result<Reply> {
    // gdb's `set var x = 1`.
    let text = match split_word(call.text) {
        ("var" | "variable", rest) if !rest.starts_with(|c: char| "=+-*/.[".contains(c)) => rest,
        _ => call.text,
    };
    assign(console, text, call.listener)
}

/// `text` is `TARGET = EXPR`, in the script's language.
pub fn assign(console: &mut Console, text: &str, listener: &mut dyn Listener) -> Result<Reply> {
    if console.debugger.classify(text)? != SnippetKind::Assignment {
        return Err(Error::script("that is no assignment").help("write `set TARGET = EXPR`"));
    }
    let mut reply = script(console, text, listener)?;
    if !reply.moved {
        reply.lines.extend(console.display_lines(0, listener));
    }
    Ok(reply)
}

pub fn jump(console: &mut Console, call: Call) -> Result<Reply> {
    console.debugger.jump(console.debugger.target(call.text)?, call.listener)?;
    Ok(console.report_move("jumped", call.listener))
}

pub fn forget(console: &mut Console, _: Call) -> Result<Reply> {
    console.debugger.forget();
    Ok(Line::plain("The timeline now ends here.").into())
}

pub fn restart(console: &mut Console, call: Call) -> Result<Reply> {
    console.debugger.restart(call.listener);
    Ok(console.report_move("restarted", call.listener))
}

pub fn undo(console: &mut Console, call: Call) -> Result<Reply> {
    let (what, later) = console.debugger.undo(call.listener)?;
    let later =
        Some(list(&later)).filter(|parts| !parts.is_empty()).map(|parts| format!(" and what followed ({parts})"));
    let note = format!("Took back {what}{}. {} `redo` makes it again.", later.unwrap_or_default(), extent(console));
    Ok(console.report_move("undone", call.listener).after_notes(vec![note]))
}

pub fn redo(console: &mut Console, call: Call) -> Result<Reply> {
    let what = console.debugger.redo(call.listener)?;
    let note = format!("Brought back {what}. {}", extent(console));
    Ok(console.report_move("redone", call.listener).after_notes(vec![note]))
}

fn extent(console: &Console) -> String {
    format!("The run goes up to time {}.", console.debugger.timeline().end())
}

/// As in "2 choices, 1 edit".
fn list(loss: &Loss) -> String {
    let counts = [(loss.choices, "choice"), (loss.answers, "answer"), (loss.edits, "edit")];
    let counts = counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| plural(count, noun));
    let marks = match &loss.marks[..] {
        [] => None,
        [name] => Some(format!("the mark `{name}`")),
        marks => Some(plural(marks.len(), "mark")),
    };
    counts.chain(marks).collect::<Vec<_>>().join(", ")
}

/// None if nothing was lost.
pub fn describe_loss(loss: &Loss) -> Option<Line> {
    let parts = list(loss);
    let dropped = match loss.until {
        Some(time) if parts.is_empty() => format!("the future up to time {time}"),
        Some(time) => format!("the future up to time {time} ({parts})"),
        None => Some(parts).filter(|parts| !parts.is_empty())?,
    };
    Some(Line::note(format!("Dropped {dropped}. `undo` brings it back.")))
}
