//! The commands that only look.

use super::{Call, Console, Line, LineKind, Reply, Role, number, points};
use crate::debugger::{CallFrame, Group, Item, Silence, Target, Trigger};
use crate::host::Place;
use crate::project::write_listing;
use crate::source::{Error, Result, plural};
use crate::vm::Pc;

/// Where a list shortens a value; `print` gives the whole.
const WIDEST: usize = 100;

/// The subjects of `info` that every language has.
pub const TOPICS: [(&str, &str); 5] = [
    ("breakpoints", "breakpoints, watchpoints and catches"),
    ("files", "the source files"),
    ("functions", "the functions and nodes"),
    ("marks", "the named times"),
    ("timeline", "how far the run goes, and the choices so far"),
];

pub fn print(console: &mut Console, call: Call) -> Result<Reply> {
    Ok(Line::of(Role::Value, console.debugger.look(call.text, usize::MAX, call.listener)?.text).into())
}

pub fn display(console: &mut Console, call: Call) -> Result<Reply> {
    if call.text.is_empty() {
        return Ok(Reply::from_iter(console.display_lines(0, call.listener)).or("Nothing is displayed."));
    }
    console.debugger.classify(call.text)?;
    console.debugger.displays.push(call.text.into());
    Ok(console.display_lines(console.debugger.displays.len() - 1, call.listener).into_iter().collect())
}

pub fn undisplay(console: &mut Console, call: Call) -> Result<Reply> {
    let displays = &mut console.debugger.displays;
    let named = displays.iter().position(|display| display == call.text);
    let numbered = call.text.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    match named.or(numbered).filter(|&index| index < displays.len()) {
        Some(index) => drop(displays.remove(index)),
        None if call.text.is_empty() => displays.clear(),
        None => return Err(Error::script(format!("there is no display {}", call.text)).help("see `display`")),
    }
    Ok(Reply::default())
}

pub fn vars(console: &mut Console, call: Call) -> Result<Reply> {
    if let Some(lines) = (!call.text.is_empty()).then(|| opened(console, call.text)).flatten() {
        return Ok(Reply::from_iter(lines));
    }
    let (mut lines, part) = (Vec::new(), call.text.to_lowercase());
    for group in Group::ALL {
        let mut items = console.debugger.variables(group);
        items.retain(|item| item.name.to_lowercase().contains(&part));
        lines.extend((!items.is_empty()).then(|| Line::of(Role::Heading, group.title())));
        for item in items {
            lines.push(variable_line(console, &item, "  "));
            if group == Group::Objects || item.expression.is_empty() {
                lines.extend(child_lines(console, &item));
            }
        }
    }
    Ok(Reply::from_iter(lines).or("No variables."))
}

/// What an expression holds, if it has parts.
fn opened(console: &mut Console, expression: &str) -> Option<Vec<Line>> {
    let item = console.debugger.look(expression, WIDEST, &mut Silence).ok()?.item?;
    let children = Some(child_lines(console, &item)).filter(|children| !children.is_empty())?;
    Some([variable_line(console, &item, "  ")].into_iter().chain(children).collect())
}

fn child_lines(console: &mut Console, item: &Item) -> Vec<Line> {
    let children = console.debugger.children(item, 0..console.debugger.child_count(item).min(WIDEST));
    children.iter().map(|child| variable_line(console, child, "    ")).collect()
}

fn variable_line(console: &mut Console, item: &Item, indent: &str) -> Line {
    let shown = console.debugger.show(item, WIDEST);
    let line = Line::plain(indent).and(Role::Name, &item.name).then(" = ").and(Role::Value, shown.value);
    if shown.type_name.is_empty() { line } else { line.and(Role::Dim, format!("  {}", shown.type_name)) }
}

pub fn stack(console: &mut Console, _: Call) -> Result<Reply> {
    let slots = console.debugger.stack(0..console.debugger.stack_depth(), WIDEST).into_iter().enumerate();
    let lines = slots.map(|(depth, slot)| {
        let line = Line::of(Role::Dim, format!("{depth:>3}  ")).and(Role::Value, slot.value);
        line.and(Role::Dim, if slot.read { "  ← read next" } else { "" })
    });
    Ok(Reply::from_iter(lines).or("The stack is empty."))
}

pub fn options(console: &mut Console, _: Call) -> Result<Reply> {
    let lines = console.debugger.options().zip(1..).map(|(option, number)| {
        let failed =
            if option.condition.is_empty() { String::new() } else { format!(": `{}` does not hold", option.condition) };
        let line = Line::plain(format!("[{number}] {}", option.label));
        let line = if option.available { line } else { line.and(Role::Warning, format!(" (unavailable{failed})")) };
        option.leads_to.iter().fold(line, |line, place| line.and(Role::Dim, "  → ").and(Role::Place, place))
    });
    Ok(Reply::from_iter(lines).or("The option stack is empty."))
}

pub fn backtrace(console: &mut Console, call: Call) -> Result<Reply> {
    /// Runaway recursion is thousands of frames that all look alike.
    const USUAL: usize = 50;
    let count = if call.text.is_empty() { USUAL } else { number(call.text, "a count of frames")? };
    let (total, mut lines) = (console.debugger.call_count(), Vec::new());
    let outermost = if call.text.is_empty() { total.saturating_sub(5).max(count) } else { total };
    lines.extend(console.debugger.calls(0..count).iter().map(|frame| frame_line(console, frame)));
    if outermost > count {
        lines.push(Line::hint(format!(
            "  … {}; `backtrace {total}` shows all",
            plural(outermost - count, "more frame")
        )));
    }
    lines.extend(console.debugger.calls(outermost..total).iter().map(|frame| frame_line(console, frame)));
    Ok(lines.into_iter().collect())
}

fn frame_line(console: &Console, frame: &CallFrame) -> Line {
    let arguments = if frame.arguments.is_empty() { String::new() } else { format!("({})", frame.arguments) };
    Line::of(Role::Current, if frame.selected { "▶ " } else { "  " })
        .then(format!("#{} ", frame.number))
        .and(Role::Name, &frame.function)
        .then(format!("{arguments} at "))
        .and(Role::Place, console.debugger.game().place_text(frame.pc))
}

pub fn frame(console: &mut Console, call: Call) -> Result<Reply> {
    let wanted = if call.text.is_empty() {
        console.debugger.selected_frame()
    } else {
        number(call.text, "the number of a frame")?
    };
    select(console, wanted)
}

pub fn shift_frame(console: &mut Console, by: isize) -> Result<Reply> {
    let wanted = console.debugger.selected_frame().checked_add_signed(by);
    select(console, wanted.ok_or_else(|| Error::script("this is the innermost frame"))?)
}

fn select(console: &mut Console, number: usize) -> Result<Reply> {
    console.debugger.select_frame(number)?;
    console.listed = None;
    let excerpt = console.excerpt(console.debugger.frame_pc()).map(|line| line.of_kind(LineKind::Excerpt));
    Ok(console
        .debugger
        .calls(number..number + 1)
        .iter()
        .map(|frame| frame_line(console, frame))
        .chain(excerpt)
        .collect())
}

/// The first instruction of a target; with no text, the selected frame's.
fn instruction(console: &Console, text: &str) -> Result<Pc> {
    if text.is_empty() {
        return Ok(console.debugger.frame_pc());
    }
    let sites = console.debugger.resolve(&mut console.debugger.target(text)?)?;
    sites.first().copied().ok_or_else(|| Error::script(format!("{text} is not loaded yet")))
}

pub fn list(console: &mut Console, call: Call) -> Result<Reply> {
    const LINES: u32 = 11;
    let (debugger, here) = (&console.debugger, console.debugger.place());
    let centred = |line: u32| line.saturating_sub(LINES / 2).max(1);
    let (file, first) = match (console.listed.clone().filter(|_| call.text.is_empty()), debugger.target(call.text)) {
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
    let end = first.saturating_add(LINES).min(source.line_count() + 1);
    let lines = (first..end).map(|number| {
        let is_here = |name: &str, line| name == file.name && line == number;
        let mut triggers =
            debugger.breakpoints().iter().filter(|point| point.spec.enabled).map(|point| &point.spec.trigger);
        let has_point = triggers
            .any(|trigger| matches!(trigger, Trigger::At(Target::Line { file, line, .. }) if is_here(file, *line)));
        let is_current = here.as_ref().is_some_and(|place| is_here(&place.file, place.start.line));
        let gutter = Line::of(Role::Error, if has_point { "●" } else { " " })
            .and(Role::Current, if is_current { "▶" } else { " " });
        console.source_line(gutter, source, number)
    });
    let reply = lines.collect();
    console.listed = Some((file.name.clone(), end));
    Ok(reply)
}

pub fn disasm(console: &mut Console, call: Call) -> Result<Reply> {
    /// Instructions shown on each side of ours.
    const AROUND: Pc = 8;
    let (game, pc) = (console.debugger.game(), instruction(console, call.text)?);
    let image = game.vm.image();
    let whole = image
        .routine_at(pc)
        .map_or(&image.units[image.unit_at(pc) as usize].code, |routine| &image.routine(routine).code);
    let code = match console.debugger.target(call.text) {
        Ok(Target::Function(_)) if !call.text.is_empty() => whole.clone(),
        _ => pc.saturating_sub(AROUND).max(whole.start)..(pc + AROUND + 1).min(whole.end),
    };
    let (mut lines, current) = (Vec::new(), console.debugger.frame_pc());
    write_listing(game, code, &mut |pc, text| {
        lines.push(match pc {
            Some(pc) => Line::of(Role::Current, if pc == current { "▶" } else { " " }).then(text),
            None => Line::of(Role::Dim, text),
        });
    });
    Ok(lines.into_iter().collect())
}

pub fn info(console: &mut Console, call: Call) -> Result<Reply> {
    let (debugger, game) = (&console.debugger, console.debugger.game());
    let topics = || TOPICS.iter().chain(game.language().topics());
    if call.text.is_empty() {
        return Ok(topics().map(|(name, what)| Line::of(Role::Name, format!("info {name:<13}")).then(what)).collect());
    }
    let &(topic, _) = topics().find(|(name, _)| name.starts_with(call.text)).ok_or_else(|| {
        let names: Vec<_> = topics().map(|(name, _)| *name).collect();
        Error::script(format!("there is no topic `{}`", call.text)).help(format!("info takes {}", names.join(", ")))
    })?;
    let reply: Reply = match topic {
        "breakpoints" => debugger.breakpoints().iter().map(|point| points::describe(console, point)).collect(),
        "files" => debugger.code().files().iter().map(|file| Line::of(Role::Place, &file.name)).collect(),
        "functions" => debugger.function_names().map(|name| Line::of(Role::Name, name)).collect(),
        "marks" => debugger
            .marks
            .iter()
            .map(|(name, time)| Line::of(Role::Name, name).then(format!(" at time {time}")))
            .collect(),
        "timeline" => timeline(console),
        _ => console.debugger.report(topic, call.listener)?.into_iter().map(Line::plain).collect(),
    };
    Ok(reply.or(&format!("No {topic}.")))
}

fn timeline(console: &Console) -> Reply {
    let (debugger, (snapshots, bytes)) = (&console.debugger, console.debugger.snapshot_usage());
    let (first, last) = debugger.timeline().into_inner();
    let choices: Vec<_> = debugger.choices().map(|number| number.to_string()).collect();
    let lines = [
        Some(Line::plain(format!("Now at time {}, of {first} to {last}.", debugger.time()))),
        (!choices.is_empty()).then(|| Line::plain(format!("The way here: --choose {}", choices.join(",")))),
        Some(Line::of(Role::Dim, format!("{} in {} KiB.", plural(snapshots, "snapshot"), bytes.div_ceil(1024)))),
    ];
    lines.into_iter().flatten().collect()
}
