//! The commands for breakpoints, watchpoints and catches.

use std::cmp::Ordering;

use super::{Call, Command, Console, Line, Reply, Role, number, split_word};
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

/// Splits off a place that holds a quote or an `if`, if the text starts with one.
fn split_place<'a>(console: &Console, text: &'a str) -> Option<(&'a str, &'a str)> {
    let (debugger, game) = (&console.debugger, console.debugger.game());
    let ends = text.match_indices(char::is_whitespace).map(|(at, _)| at).chain([text.len()]);
    let is_place = |place: &str| match (debugger.target(place), place.chars().next()) {
        (_, Some(quote @ ('"' | '\''))) if place.matches(quote).count() != 2 => false,
        (Ok(Target::Line { file, .. }), _) => game.language().claims(&file) || debugger.code().file(&file).is_ok(),
        (Ok(Target::Function(name)), _) => game.vm().image().routine_named(&name).is_some(),
        _ => false,
    };
    /// No file's name has more words, and each that is tried costs a search.
    const MOST_WORDS: usize = 32;
    let mut splits = ends.take(MOST_WORDS).map(|end| (&text[..end], text[end..].trim_start()));
    splits.find(|(place, rest)| is_place(place) && (rest.is_empty() || rest.starts_with('"') || rest.starts_with("if")))
}

pub fn at(console: &mut Console, call: Call, temporary: bool) -> Result<Reply> {
    let (place, condition) = match split_place(console, call.text) {
        Some((place, rest)) if let ("", condition) = split_condition(rest)? => (place, condition),
        _ => split_condition(call.text)?,
    };
    add(console, Spec { condition, temporary, ..Spec::new(Trigger::At(target(console, place)?)) })
}

/// With no text, where the selected frame stands.
fn target(console: &Console, text: &str) -> Result<Target> {
    let debugger = &console.debugger;
    match debugger.place() {
        Some(_) if text.is_empty() => debugger.target("+0"),
        None if text.is_empty() => Ok(Target::Offset(debugger.game().vm().image().address(debugger.frame_pc()))),
        _ => debugger.target_everywhere(text),
    }
}

/// Reads `WHERE ["text"] [if EXPR]`.
pub fn split_logpoint(console: &Console, text: &str) -> Result<(Target, Option<String>, Option<String>)> {
    // A text alone is one to print, even if it reads as the name of a place.
    let is_text = |(place, rest): &(&str, &str)| rest.is_empty() && place.starts_with('"') && place.ends_with('"');
    let (known, rest) = split_place(console, text).filter(|split| !is_text(split)).unwrap_or(("", text));
    let (subject, condition) = split_condition(rest)?;
    let (place, template) = match subject.split_once('"') {
        Some((place, rest)) => (place, Some(rest.strip_suffix('"').ok_or_else(unquoted)?.replace("\\\"", "\""))),
        None => (subject, None),
    };
    Ok((target(console, if known.is_empty() { place.trim() } else { known })?, template, condition))
}

fn unquoted() -> Error {
    Error::script("the text to print goes in quotes").help("as in `log 12 \"gold is {$gold}\"`")
}

pub fn log(console: &mut Console, call: Call) -> Result<Reply> {
    let (target, log, condition) = split_logpoint(console, call.text)?;
    add(console, Spec { condition, log: Some(log.ok_or_else(unquoted)?), ..Spec::new(Trigger::At(target)) })
}

pub fn watch(console: &mut Console, call: Call) -> Result<Reply> {
    let (expression, condition) = split_condition(call.text)?;
    add(console, Spec { condition, ..Spec::new(Trigger::Watch(expression.into())) })
}

pub fn catch(console: &mut Console, call: Call) -> Result<Reply> {
    let (event, condition) = split_condition(call.text)?;
    add(console, Spec { condition, ..Spec::new(Trigger::Catch(Catch::named(event)?)) })
}

pub fn add(console: &mut Console, spec: Spec) -> Result<Reply> {
    let asked = spec.trigger.clone();
    let point = console.debugger.add_breakpoint(spec)?.clone();
    let is_edited = |file, line| console.debugger.code().file(file).is_ok_and(|code| code.is_edited(line));
    let note = match (&asked, &point.spec.trigger) {
        (_, Trigger::At(Target::Line { file, line, .. })) if is_edited(file, *line) => {
            Some("That node has changed since the trace. `reload` loads it; until then, break in rebuilt.yarn.".into())
        }
        (Trigger::At(Target::Line { line: asked, .. }), Trigger::At(Target::Line { line, .. })) => {
            match asked.cmp(line) {
                Ordering::Less => Some(format!("Line {asked} has no code, so it moved to line {line}.")),
                Ordering::Greater => Some(format!("Line {asked} is part of the statement that starts on line {line}.")),
                Ordering::Equal => None,
            }
        }
        (Trigger::At(Target::Function(name)), _) if point.is_pending() => console.debugger.near_function(name),
        _ => None,
    };
    let twin = console.debugger.twin_of(&point);
    let twin = twin.map(|twin| format!("There is one there already: {}.", describe(console, twin).text()));
    let notes = note.into_iter().chain(twin).map(|note| Line::of(Role::Dim, note));
    Ok([describe(console, &point)].into_iter().chain(notes).collect())
}

pub fn describe(console: &Console, point: &Breakpoint) -> Line {
    let (spec, id) = (&point.spec, point.id);
    let mut line = match &spec.trigger {
        Trigger::Watch(expression) => Line::plain(format!("Watchpoint {id} on ")).and(Role::Name, expression),
        Trigger::Catch(kind) => Line::plain(format!("Catch {id} on ")).and(Role::Name, Catch::NAMES[*kind as usize].0),
        Trigger::At(target) => {
            let kind = if spec.log.is_some() { "Logpoint" } else { "Breakpoint" };
            let line = Line::plain(format!("{kind} {id} at ")).and(Role::Place, target);
            let game = console.debugger.game();
            match (point.sites().next(), target.ending()) {
                (first, Some(_)) => {
                    Line { place: first.and_then(|pc| game.place(pc)), ..line.then(" in every file of that name") }
                }
                (Some(pc), _) if matches!(target, Target::Line { .. }) => Line { place: game.place(pc), ..line },
                (Some(pc), _) => line.then(", ").and_place(game, pc),
                (None, _) => line,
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
        spec.column.map(|column| format!("column {column}")),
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
    let mut ids = Vec::new();
    for word in named {
        match word.split_once('-') {
            Some((first, last)) => {
                let range = number(first, ID)?..=number(last, ID)?;
                ids.extend(console.debugger.breakpoints().iter().map(|point| point.id).filter(|id| range.contains(id)));
            }
            None => ids.push(console.debugger.change_breakpoint(number(word, ID)?, |_| {})?.id),
        }
    }
    ids.sort_unstable();
    ids.dedup();
    Ok(ids)
}

pub fn delete(console: &mut Console, call: Call) -> Result<Reply> {
    let ids = chosen(console, call.text)?;
    if call.text.is_empty() && !ids.is_empty() && console.is_attended {
        let question = if ids.len() == 1 {
            "Delete the breakpoint?".into()
        } else {
            format!("Delete all {} breakpoints?", ids.len())
        };
        return Ok(console.ask_first(&question, Command::Delete(ids)));
    }
    remove(console, &ids)
}

pub fn clear(console: &mut Console, call: Call) -> Result<Reply> {
    let mut target = target(console, call.text)?;
    let sites = console.debugger.resolve(&mut target)?;
    let there = console.debugger.breakpoints().iter().filter(|point| point.is_at(&target, &sites));
    match &there.map(|point| point.id).collect::<Vec<_>>()[..] {
        [] => Err(Error::script(format!("there is no breakpoint at {target}")).help("see `info breakpoints`")),
        ids => remove(console, ids),
    }
}

pub fn remove(console: &mut Console, ids: &[usize]) -> Result<Reply> {
    ids.iter().try_for_each(|&id| console.debugger.delete_breakpoint(id))?;
    Ok(Line::plain(format!("Deleted {}.", plural(ids.len(), "breakpoint"))).into())
}

pub fn enable(console: &mut Console, call: Call, enabled: bool) -> Result<Reply> {
    let ids = chosen(console, call.text)?;
    set_enabled(console, &ids, enabled)
}

pub fn set_enabled(console: &mut Console, ids: &[usize], enabled: bool) -> Result<Reply> {
    ids.iter().map(|&id| change(console, id, |spec| spec.enabled = enabled)).collect()
}
