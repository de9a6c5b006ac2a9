//! The commands for breakpoints, watchpoints and catches.

use super::{Call, Console, Line, Reply, Role, number, split_word};
use crate::debugger::{Breakpoint, Catch, Spec, Target, Trigger};
use crate::source::{Error, Result, plural};

/// Splits `SUBJECT if CONDITION` at the first `if` that stands outside quotes.
fn split_condition(text: &str) -> Result<(&str, Option<String>)> {
    let is_edge = |c: Option<char>| c.is_none_or(|c| c.is_whitespace() || c == '(');
    let found = text.match_indices("if").map(|(at, _)| (&text[..at], &text[at + 2..])).find(|(before, after)| {
        before.chars().next_back().is_none_or(char::is_whitespace)
            && is_edge(after.chars().next())
            && before.matches('"').count() % 2 == 0
    });
    match found {
        Some((_, condition)) if condition.trim().is_empty() => Err(Error::script("`if` needs a condition after it")),
        Some((subject, condition)) => Ok((subject.trim(), Some(condition.trim().into()))),
        None => Ok((text, None)),
    }
}

pub fn at(console: &mut Console, call: Call, temporary: bool) -> Result<Reply> {
    let (place, condition) = split_condition(call.text)?;
    add(console, Spec { condition, temporary, ..Spec::new(Trigger::At(target(console, place)?)) })
}

/// With no text, where the selected frame stands.
fn target(console: &Console, text: &str) -> Result<Target> {
    let debugger = &console.debugger;
    match debugger.place() {
        Some(place) if text.is_empty() => debugger.target(&place.to_string()),
        None if text.is_empty() => Ok(Target::Offset(debugger.game().vm.image().address(debugger.frame_pc()))),
        _ => debugger.target(text),
    }
}

pub fn log(console: &mut Console, call: Call) -> Result<Reply> {
    let unquoted = || Error::script("the text to print goes in quotes").help("as in `log 12 \"gold is {$gold}\"`");
    let (subject, condition) = split_condition(call.text)?;
    let (place, rest) = subject.split_once('"').ok_or_else(unquoted)?;
    let log = Some(rest.strip_suffix('"').ok_or_else(unquoted)?.replace("\\\"", "\""));
    add(console, Spec { condition, log, ..Spec::new(Trigger::At(target(console, place.trim())?)) })
}

pub fn watch(console: &mut Console, call: Call) -> Result<Reply> {
    let (expression, condition) = split_condition(call.text)?;
    add(console, Spec { condition, ..Spec::new(Trigger::Watch(expression.into())) })
}

pub fn catch(console: &mut Console, call: Call) -> Result<Reply> {
    let (event, condition) = split_condition(call.text)?;
    add(console, Spec { condition, ..Spec::new(Trigger::Catch(Catch::named(event)?)) })
}

fn add(console: &mut Console, spec: Spec) -> Result<Reply> {
    let asked = spec.trigger.clone();
    let point = console.debugger.add_breakpoint(spec)?.clone();
    let note = match (&asked, &point.spec.trigger) {
        (Trigger::At(Target::Line { line: asked, .. }), Trigger::At(Target::Line { line, .. })) if asked != line => {
            Some(format!("Line {asked} has no code, so it moved to line {line}."))
        }
        (Trigger::At(Target::Function(name)), _) if point.is_pending() => console.debugger.near_function(name),
        _ => None,
    };
    Ok([describe(console, &point)].into_iter().chain(note.map(|note| Line::of(Role::Dim, note))).collect())
}

pub fn describe(console: &Console, point: &Breakpoint) -> Line {
    let (spec, id) = (&point.spec, point.id);
    let mut line = match &spec.trigger {
        Trigger::Watch(expression) => Line::plain(format!("Watchpoint {id} on ")).and(Role::Name, expression),
        Trigger::Catch(kind) => Line::plain(format!("Catch {id} on ")).and(Role::Name, Catch::NAMES[*kind as usize].0),
        Trigger::At(target) => {
            let kind = if spec.log.is_some() { "Logpoint" } else { "Breakpoint" };
            let line = Line::plain(format!("{kind} {id} at ")).and(Role::Place, target);
            match point.sites().next().filter(|_| !matches!(target, Target::Line { .. })) {
                Some(pc) => line.then(", ").and(Role::Place, console.debugger.game().place_text(pc)),
                None => line,
            }
        }
    };
    if let Some(text) = &spec.log {
        line = line.and(Role::Value, format!(" \"{text}\""));
    }
    if let Some(condition) = &spec.condition {
        line = line.then(format!(" if {condition}"));
    }
    let facts = [
        (!spec.enabled).then(|| "disabled".into()),
        point.is_pending().then(|| "waiting for its code to be loaded".into()),
        spec.temporary.then(|| "once".into()),
        (point.hits > 0).then(|| format!("hit {}", plural(point.hits as usize, "time"))),
        (spec.ignore > 0).then(|| format!("ignoring the next {}", spec.ignore)),
    ];
    let facts: Vec<String> = facts.into_iter().flatten().collect();
    if facts.is_empty() { line } else { line.and(Role::Dim, format!(" ({})", facts.join(", "))) }
}

fn change(console: &mut Console, id: usize, change: impl FnOnce(&mut Spec)) -> Result<Line> {
    let point = console.debugger.change_breakpoint(id, change)?.clone();
    Ok(describe(console, &point))
}

const ID: &str = "the number of a breakpoint";

pub fn ignore(console: &mut Console, call: Call) -> Result<Reply> {
    let (id, count) = split_word(call.text);
    let (id, count) = (number(id, ID)?, number(count, "a count of hits")?);
    change(console, id, |spec| spec.ignore = count).map(Reply::from)
}

pub fn condition(console: &mut Console, call: Call) -> Result<Reply> {
    let (id, condition) = split_word(call.text);
    change(console, number(id, ID)?, |spec| {
        spec.condition = Some(condition.to_string()).filter(|text| !text.is_empty())
    })
    .map(Reply::from)
}

/// The breakpoints named, all of which exist; with none named, all.
fn chosen(console: &mut Console, text: &str) -> Result<Vec<usize>> {
    if text.is_empty() {
        return Ok(console.debugger.breakpoints().iter().map(|point| point.id).collect());
    }
    let named = text.split([' ', ',']).filter(|word| !word.is_empty());
    let mut ids = named
        .map(|word| Ok(console.debugger.change_breakpoint(number(word, ID)?, |_| {})?.id))
        .collect::<Result<Vec<_>>>()?;
    ids.sort_unstable();
    ids.dedup();
    Ok(ids)
}

pub fn delete(console: &mut Console, call: Call) -> Result<Reply> {
    let ids = chosen(console, call.text)?;
    ids.iter().try_for_each(|&id| console.debugger.delete_breakpoint(id))?;
    Ok(Line::plain(format!("Deleted {}.", plural(ids.len(), "breakpoint"))).into())
}

pub fn enable(console: &mut Console, call: Call, enabled: bool) -> Result<Reply> {
    chosen(console, call.text)?.into_iter().map(|id| change(console, id, |spec| spec.enabled = enabled)).collect()
}
