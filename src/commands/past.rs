//! The commands about the past: asking of it, moving in it, and keeping it.

use std::cmp::Ordering;

use super::{Call, Console, Line, Reply, Role, traces};
use crate::debugger::{Cause, Edit, Statement, Written};
use crate::host::Giver;
use crate::source::{Error, Result, did_you_mean, plural};

pub fn why(console: &mut Console, call: Call) -> Result<Reply> {
    let found = console.debugger.why(call.text, call.listener)?;
    let head = Line::of(Role::Name, call.text).then(" is ").and(Role::Value, &found.value);
    let (lines, statement) = match &found.cause {
        Cause::Never => (vec![head.then(", and was never written: that is its first value.")], None),
        Cause::Given(giver) => {
            let giver = match giver {
                Giver::HostFile => "the host file",
                Giver::Save => "the save",
                Giver::Set => "--set",
                Giver::Route => "the start of the route",
            };
            (vec![head.then(format!(", from {giver}, and was never written."))], None)
        }
        Cause::Born(statement) => (
            vec![head.then(", and was never written."), place_line(console, "It came to be so", statement)],
            Some(statement),
        ),
        Cause::Written(written, statement) => {
            let subject = if written.change.name == call.text { "It" } else { &written.change.name };
            let cause = match statement {
                Some(statement) => place_line(console, &format!("{subject} was written"), statement),
                None => Line::plain(format!(
                    "{subject} was set by {}",
                    match (&written.edit, &console.debugger.project().playtest) {
                        (Some(Edit::Game(Some(line))), Some((playtest, _))) => {
                            format!("the game, at {}:{line}", playtest.trace().name.display())
                        }
                        (Some(Edit::Game(_)), _) => "the game".into(),
                        _ => "you, at the prompt".into(),
                    }
                ))
                .and_time(written.time),
            };
            (vec![head, cause], statement.as_ref())
        }
    };
    let mut reply = Reply::from_iter(lines);
    reply.lines.extend(statement.and_then(|statement| excerpt(console, statement)));
    if let Cause::Written(Written { change, edit, time }, _) = &found.cause {
        let time = statement.map_or(*time, |statement| statement.time);
        if let Some(Edit::Prompt(text)) = edit {
            reply.lines.push(Line::plain(format!("       {text}")).at(time));
        }
        reply.lines.push(
            Line::plain("  wrote  ").and(Role::Value, &change.new).then(" over ").and(Role::Old, &change.old).at(time),
        );
    }
    reply.lines.extend(statement.into_iter().flat_map(|statement| explain(console, statement)));
    if let Some(rebinding) = &found.rebinding {
        // The hint stays last.
        let hint = reply.lines.pop_if(|_| statement.is_some());
        reply.lines.extend(rebinding_lines(console, rebinding).into_iter().chain(hint));
    }
    Ok(reply)
}

fn rebinding_lines(console: &Console, Written { time, change, edit }: &Written) -> Vec<Line> {
    let head = Line::plain("It became ").and(Role::Name, &change.name).then(" at ");
    let (head, excerpt) = match edit {
        Some(Edit::Prompt(text)) => (head.and(Role::Place, "the prompt"), Some(Line::plain(format!("       {text}")))),
        Some(Edit::Game(_)) => (head.and(Role::Place, "a write by the game"), None),
        None => (head.and_place(console.debugger.game(), change.pc), console.excerpt(change.pc)),
    };
    let values =
        Line::plain("  gave   ").and(Role::Value, &change.new).then(" in place of ").and(Role::Old, &change.old);
    [head.and_time(*time)].into_iter().chain(excerpt).chain([values]).map(|line| line.at(*time)).collect()
}

fn place_line(console: &Console, words: &str, statement: &Statement) -> Line {
    Line::plain(format!("{words} at ")).and_place(console.debugger.game(), statement.pc).and_time(statement.time)
}

fn excerpt(console: &Console, statement: &Statement) -> Option<Line> {
    Some(console.excerpt(statement.pc)?.at(statement.time))
}

fn inputs_of(statement: &Statement) -> impl Iterator<Item = Line> {
    let access = |verb| {
        move |(name, value): &(String, String)| {
            Line::plain(verb).and(Role::Name, name).then(" = ").and(Role::Value, value)
        }
    };
    let accesses =
        statement.reads.iter().map(access("  read   ")).chain(statement.writes.iter().map(access("  wrote  ")));
    let sources = statement.sources.iter().map(|source| Line::plain(format!("  used   {source}")));
    accesses.chain(sources).map(|line| line.at(statement.time))
}

/// What went into a statement, what let it run, and what to ask next.
fn explain(console: &Console, statement: &Statement) -> Vec<Line> {
    let mut lines: Vec<_> = inputs_of(statement).collect();
    lines.extend(
        statement
            .choice
            .iter()
            .map(|(time, text)| Line::plain(format!("  after  the choice \"{text}\"")).and_time(*time)),
    );
    if let Some(guard) = &statement.guard {
        lines.push(place_line(console, "That ran because of the test", guard));
        lines.extend(excerpt(console, guard).into_iter().chain(inputs_of(guard)));
    }
    let mut asked = [statement].into_iter().chain(statement.guard.as_deref());
    lines.push(match asked.find_map(|each| Some((each.time, &each.reads.first()?.0))) {
        Some((time, name)) => Line::hint(format!("To ask on: `goto {time}`, then `why {name}`.")).at(time),
        None => Line::hint(format!("`goto {}` goes there.", statement.time)).at(statement.time),
    });
    lines
}

pub fn history(console: &mut Console, call: Call) -> Result<Reply> {
    let (dropped, writes) = console.debugger.history(call.text, call.listener)?;
    let width = writes.last().map_or(0, |last| last.time.to_string().len());
    let note = (dropped > 0)
        .then(|| Line::hint(format!("… {}; go back and ask again for those", plural(dropped, "earlier write"))));
    let lines = writes.into_iter().map(|Written { time, change, edit }| {
        let line = Line::of(Role::Dim, format!("time {time:<width$}  ")).at(time);
        let line = match edit {
            Some(Edit::Prompt(_)) => line.and(Role::Place, "at the prompt"),
            Some(Edit::Game(_)) => line.and(Role::Place, "by the game"),
            None => line.and_place(console.debugger.game(), change.pc),
        };
        line.then("  ")
            .and(Role::Name, change.name)
            .then(" = ")
            .and(Role::Value, change.new)
            .and(Role::Dim, "  was ")
            .and(Role::Old, change.old)
    });
    Ok(Reply::from_iter(note.into_iter().chain(lines)).or(&format!("{} was never written.", call.text)))
}

pub fn goto(console: &mut Console, call: Call) -> Result<Reply> {
    if call.text == "end" && console.is_attached() {
        return console.follow_again(call.listener);
    }
    let (debugger, name) = (&mut console.debugger, call.text);
    let time = match name {
        "start" => Some(*debugger.timeline().start()),
        "end" => Some(*debugger.timeline().end()),
        _ => debugger.marks.get(name).copied().or(name.parse().ok()),
    };
    let near = || did_you_mean(name, debugger.marks.keys().map(String::as_str).chain(["start", "end"]));
    let time =
        time.ok_or_else(|| Error::script(format!("`{name}` is neither a time nor a mark")).maybe_help(near()))?;
    let before = debugger.time();
    debugger.goto(time, call.listener);
    let way = match debugger.time().cmp(&before) {
        Ordering::Less => "moved back",
        Ordering::Equal => "did not move",
        Ordering::Greater => "moved forward",
    };
    Ok(console.report_leap(way, call.listener))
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
    let leap = if is_in_place { "reloaded" } else { "reloaded, but stopped early" };
    let warnings = console.debugger.project().warnings.iter().map(|warning| format!("warning: {}", warning.brief()));
    let notes = warnings.chain(notes).collect();
    let reply = console.report_leap(leap, call.listener);
    let mut reply = traces::reloaded(console, reply).after_notes(notes);
    reply.lines.insert(0, Line::plain("Reloaded."));
    Ok(Reply { changed_run: true, ..reply })
}
