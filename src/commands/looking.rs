//! The commands that look at values and calls.

use super::{Call, Console, Line, LineKind, Reply, Role, number, split_word};
use crate::debugger::{CallFrame, Group, Item, Listener, Silence};
use crate::source::{Error, Result, plural, shorten};

/// Where a list shortens a value; `print` gives the whole.
const WIDEST: usize = 100;

pub fn print(console: &mut Console, call: Call) -> Result<Reply> {
    let (format, expression) = call.text.strip_prefix('/').map_or(("", call.text), split_word);
    print_as(console, format, expression, call.listener)
}

/// `format` is the letter of `print/x`, or empty.
pub fn print_as(console: &mut Console, format: &str, expression: &str, listener: &mut dyn Listener) -> Result<Reply> {
    if !matches!(format, "" | "x" | "o" | "t" | "d" | "c") {
        let help = "`/x` is hexadecimal, `/o` octal, `/t` binary, `/d` decimal and `/c` a character";
        return Err(Error::script(format!("there is no format `/{format}`")).help(help));
    }
    let (shown, whole) = console.debugger.print(expression, listener)?;
    // A negative int shows its 32 bits, as in C.
    let bits = |number: i64| i32::try_from(number).map_or(number.cast_unsigned(), |int| int.cast_unsigned().into());
    let text = match (format, whole) {
        ("", _) => shown,
        (_, None) => {
            return Err(Error::script(format!(
                "`/{format}` needs a whole number, and this is {}",
                shorten(&shown, 40)
            )));
        }
        ("x", Some(number)) => format!("{:#x}", bits(number)),
        ("o", Some(number)) => format!("{:#o}", bits(number)),
        ("t", Some(number)) => format!("{:#b}", bits(number)),
        ("c", Some(number)) if let Some(character) = number.try_into().ok().and_then(char::from_u32) => {
            format!("{number} {character:?}")
        }
        (_, Some(number)) => number.to_string(),
    };
    Ok(Line::of(Role::Value, text).into())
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
    if call.text.is_empty() {
        displays.clear();
        return Ok(Reply::default());
    }
    let named = displays.iter().position(|display| display == call.text).map(|index| index + 1);
    remove_display(console, named.or(call.text.parse().ok()).ok_or_else(|| no_display(call.text))?)
}

pub fn remove_display(console: &mut Console, number: usize) -> Result<Reply> {
    let displays = &mut console.debugger.displays;
    if !(1..=displays.len()).contains(&number) {
        return Err(no_display(number));
    }
    displays.remove(number - 1);
    Ok(Reply::default())
}

fn no_display(name: impl std::fmt::Display) -> Error {
    Error::script(format!("there is no display {name}")).help("see `display`")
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
    let item = console.debugger.evaluate(expression, WIDEST, &mut Silence).ok()?.item?;
    let children = Some(child_lines(console, &item)).filter(|children| !children.is_empty())?;
    Some([variable_line(console, &item, "  ")].into_iter().chain(children).collect())
}

fn child_lines(console: &mut Console, item: &Item) -> Vec<Line> {
    let children = console.debugger.children(item, 0..console.debugger.child_count(item).min(WIDEST));
    children.iter().map(|child| variable_line(console, child, "    ")).collect()
}

pub fn variable_line(console: &mut Console, item: &Item, indent: &str) -> Line {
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
    if call.text == "full" {
        return Err(
            Error::script("there is no `backtrace full`").help("`frame N` and `info locals` show a call's variables")
        );
    }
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
        .and_place(console.debugger.game(), frame.pc)
}

pub fn frame(console: &mut Console, call: Call) -> Result<Reply> {
    let wanted = if call.text.is_empty() {
        console.debugger.selected_frame()
    } else {
        number(call.text, "the number of a frame")?
    };
    select_frame(console, wanted)
}

pub fn shift_frame(console: &mut Console, by: isize) -> Result<Reply> {
    let wanted = console.debugger.selected_frame().checked_add_signed(by);
    select_frame(console, wanted.ok_or_else(|| Error::script("this is the innermost frame"))?)
}

pub fn select_frame(console: &mut Console, number: usize) -> Result<Reply> {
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
