//! The commands that show code.

use std::rc::Rc;

use super::{Call, Console, Line, Reply, Role};
use crate::debugger::{FileCode, Target};
use crate::host::Place;
use crate::project::write_listing;
use crate::source::{Error, Result, SourceFile, plural};
use crate::vm::Pc;

/// How many lines `list` shows, unless it is told.
const LINES: u32 = 11;

/// The first instruction of a target; with no text, the selected frame's.
fn instruction(console: &Console, text: &str) -> Result<Pc> {
    if text.is_empty() {
        return Ok(console.debugger.frame_pc());
    }
    let sites = console.debugger.resolve(&mut console.debugger.target(text)?)?;
    sites.first().copied().ok_or_else(|| Error::script(format!("{text} is not loaded yet")))
}

pub fn list(console: &mut Console, call: Call) -> Result<Reply> {
    let (debugger, here) = (&console.debugger, console.debugger.place());
    let centred = |line: u32| line.saturating_sub(LINES / 2).max(1);
    let range = line_range(console, call.text)?;
    let (file, first) = match (console.listed.clone().filter(|_| call.text.is_empty()), debugger.target(call.text)) {
        _ if let Some((file, first, _)) = &range => (file.clone(), *first),
        (Some(listed), _) => listed,
        (_, Ok(Target::Line { file, line, .. })) => (file, centred(line)),
        _ if debugger.code().file(call.text).is_ok() => (call.text.into(), 1),
        _ => match debugger.game().place_near(instruction(console, call.text)?) {
            Some(place) if debugger.code().file(&place.file).is_ok() => (place.file, centred(place.start.line)),
            // Typed or computed code is in no file.
            Some(Place { source: Some(source), start, .. }) => {
                let first = centred(start.line);
                let numbers = first..(first + LINES).min(source.line_count() + 1);
                let gutter = |number| Line::of(Role::Current, if number == start.line { " ▶" } else { "  " });
                return Ok(numbers.map(|number| console.source_line(gutter(number), &source, number)).collect());
            }
            _ => return disasm(console, call),
        },
    };
    let file = debugger.code().file(&file)?;
    let missing =
        || Error::script(format!("the source {} was not found", file.name)).help("name its folder with --source-root");
    let source = file.source.as_ref().ok_or_else(missing)?;
    if first > source.line_count() {
        return Err(Error::script(format!("{} has only {}", file.name, plural(source.line_count() as usize, "line"))));
    }
    let end = range.map_or(first.saturating_add(LINES - 1), |(_, _, last)| last).min(source.line_count()) + 1;
    let enabled = debugger.breakpoints().iter().filter(|point| point.spec.enabled);
    let marked: Vec<_> = enabled.flat_map(|point| debugger.lines_of(point, &file.name)).collect();
    let lines = (first..end).map(|number| {
        let has_point = marked.contains(&number);
        let is_current = here.as_ref().is_some_and(|place| place.file == file.name && place.start.line == number);
        let gutter = Line::of(Role::Error, if has_point { "●" } else { " " })
            .and(Role::Current, if is_current { "▶" } else { " " });
        line_of(console, gutter, file, source, number)
    });
    let reply = lines.collect();
    console.listed = Some((file.name.clone(), end));
    Ok(reply)
}

/// Reads `FIRST,LAST`, of which either may be left out, and the first may name a file.
fn line_range(console: &Console, text: &str) -> Result<Option<(String, u32, u32)>> {
    let Some((first, last)) = text.rsplit_once(',').map(|(first, last)| (first.trim(), last.trim())) else {
        return Ok(None);
    };
    let line = |text| match console.debugger.target(text) {
        Ok(Target::Line { file, line, .. }) => Some((file, line.max(1))),
        _ => None,
    };
    match (line(first), line(last)) {
        (Some((_, from)), Some((_, to))) if to < from => {
            Err(Error::script(format!("line {to} comes before line {from}")))
        }
        (Some((file, from)), Some((_, to))) => Ok(Some((file, from, to))),
        (Some((file, from)), None) if last.is_empty() => Ok(Some((file, from, from.saturating_add(LINES - 1)))),
        (None, Some((file, to))) if first.is_empty() => Ok(Some((file, to.saturating_sub(LINES - 1).max(1), to))),
        _ => Ok(None),
    }
}

fn line_of(console: &Console, gutter: Line, file: &FileCode, source: &Rc<SourceFile>, number: u32) -> Line {
    Line { place: Some(Place::line(&file.name, source, number)), ..console.source_line(gutter, source, number) }
}

pub fn search(console: &mut Console, call: Call) -> Result<Reply> {
    /// More than this asks for a longer text.
    const MOST: usize = 200;
    let quoted = call.text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let (wanted, mut lines, mut count) = (quoted.unwrap_or(call.text).to_lowercase(), Vec::new(), 0);
    for file in console.debugger.code().files() {
        let Some(source) = &file.source else { continue };
        let mut heading = Some(Line::of(Role::Place, &file.name));
        for number in (1..=source.line_count()).filter(|&number| source.line(number).to_lowercase().contains(&wanted)) {
            count += 1;
            if count <= MOST {
                lines.extend(heading.take().into_iter().chain([line_of(
                    console,
                    Line::default(),
                    file,
                    source,
                    number,
                )]));
            }
        }
    }
    lines.extend((count > MOST).then(|| Line::hint(format!("… {}", plural(count - MOST, "more line")))));
    Ok(Reply::from_iter(lines).or("No line holds that."))
}

pub fn disasm(console: &mut Console, call: Call) -> Result<Reply> {
    /// Instructions shown on each side of ours.
    const AROUND: Pc = 8;
    let (game, pc) = (console.debugger.game(), instruction(console, call.text)?);
    let image = game.vm().image();
    let whole = image
        .routine_at(pc)
        .map_or(&image.units[image.unit_at(pc) as usize].code, |routine| &image.routine(routine).code);
    let code = match console.debugger.target(call.text) {
        Ok(Target::Function(_)) if !call.text.is_empty() => whole.clone(),
        _ => pc.saturating_sub(AROUND).max(whole.start)..(pc + AROUND + 1).min(whole.end),
    };
    let (mut lines, current) = (Vec::new(), console.debugger.frame_pc());
    write_listing(game, code, &mut |pcs, text| {
        lines.push(match pcs {
            Some(pcs) => Line::of(Role::Current, if pcs.contains(&current) { "▶" } else { " " }).then(text),
            None => Line::of(Role::Dim, text),
        });
    });
    let focus = lines.iter().position(|line| line.text().starts_with('▶'));
    Ok(Reply { focus, ..Reply::from_iter(lines) }
        .or("None of the file's instructions is here. Name a line or a function."))
}
