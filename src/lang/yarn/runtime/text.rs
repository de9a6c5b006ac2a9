//! Showing lines, options and commands.
//!
//! Each takes a template and its values. If there are any values, the template has `{0}` for the
//! first and `{{` for a brace; if none, it is the text itself.

use std::fmt::Write;
use std::ops::Range;

use super::markup::{self, Plain};
use crate::lang::yarn::release::Release;
use crate::lang::yarn::tree::Part;
use crate::source::{Problem, Span, shorten};
use crate::vm::{Builtin, Meaning, Outcome, Output, Value, Vm, VmResult};

pub const LINE: &str = "(line)";
/// Gives the text of an option.
pub const LABEL: &str = "(label)";
pub const COMMAND: &str = "(command)";
/// The global that names the language of the lines, if a project does.
pub const LOCALE: &str = "(locale)";

const DEFAULT_LOCALE: &str = "en";
const MARKUP_HELP: &str = "for a plain bracket, write `\\[`";

pub const BUILTINS: [Builtin; 3] = [
    Builtin::new(LINE, 1, line).meaning(Meaning::Line),
    Builtin::new(LABEL, 1, |vm, given| {
        let label = plain(vm, given)?;
        Ok(vm.new_str(&label.text)?.into())
    })
    .meaning(Meaning::Label),
    Builtin::new(COMMAND, 1, command).meaning(Meaning::Command),
];

pub fn template(parts: &[Part]) -> String {
    let (mut text, mut values) = (String::new(), 0..);
    let has_values = parts.iter().any(|part| part.value().is_some());
    for part in parts {
        match part {
            Part::Text(plain) if has_values => text.push_str(&plain.replace('{', "{{")),
            Part::Text(plain) => text.push_str(plain),
            // Writing to a string cannot fail.
            Part::Value(_) => drop(write!(text, "{{{}}}", values.next().unwrap_or(0))),
        }
    }
    text
}

/// Given what follows a `{`: the number of the placeholder that it starts, and the rest.
pub fn placeholder(text: &str) -> Option<(usize, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    digits.parse().ok().zip(rest.strip_prefix('}'))
}

/// The number and the place of each `{0}`.
pub fn placeholders(text: &str) -> impl Iterator<Item = (usize, Range<usize>)> {
    let each = text.match_indices('{').filter_map(|(at, _)| Some((at, placeholder(&text[at + 1..])?)));
    each.map(|(at, (index, rest))| (index, at..text.len() - rest.len()))
}

/// Whether reading markup would leave a text as it is.
pub fn is_plain(text: &str) -> bool {
    !text.contains(['[', '\\'])
}

/// A warning, if the markup of a text is bad in any language.
pub fn markup_fault(text: &str, release: Release, span: Span) -> Option<Problem> {
    Some(match markup::read(text, None, release) {
        Ok(plain) => {
            let stray = plain.stray?;
            let message = format!("`{stray}` cuts a marker short, so the game shows the markup");
            Problem::warning(span, message).help("put the value in quotes, and part properties with spaces alone")
        }
        Err(fault) => Problem::warning(span, format!("bad markup: {}", shorten(&fault, 200))).help(MARKUP_HELP),
    })
}

fn filled(vm: &Vm, given: &[Value]) -> VmResult<String> {
    let (mut text, mut rest, values) = (String::new(), vm.str(given[0]), &given[1..]);
    while let Some((before, after)) = rest.split_once('{').filter(|_| !values.is_empty()) {
        text.push_str(before);
        rest = match placeholder(after).and_then(|(index, rest)| Some((*values.get(index)?, rest))) {
            Some((value, rest)) => {
                vm.write_text(value, &mut text);
                vm.reserve_text(text.len())?;
                rest
            }
            None => {
                text.push('{');
                after.strip_prefix('{').unwrap_or(after)
            }
        };
    }
    Ok(text + rest)
}

fn plain(vm: &mut Vm, given: &[Value]) -> VmResult<Plain> {
    let text = filled(vm, given)?;
    if is_plain(&text) {
        return Ok(Plain::as_written(text));
    }
    let locale = vm.image().global(LOCALE).map(|locale| vm.global(locale));
    let locale = Some(locale.map_or(DEFAULT_LOCALE, |locale| vm.str(locale)));
    Ok(markup::read(&text, locale, Release::of_program(vm.image())).unwrap_or_else(|fault| {
        vm.emit(Output::notice(format!("bad markup: {} ({MARKUP_HELP})", shorten(&fault, 200))));
        Plain::as_written(text)
    }))
}

fn line(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let Plain { mut text, colon, .. } = plain(vm, given)?;
    // A transcript puts `: ` back between the two, and must show the line as it was.
    let colon = colon.filter(|&colon| colon > 0 && text[colon..].starts_with(": "));
    let speaker = colon.map(|colon| text[..colon].to_string());
    text.drain(..colon.map_or(0, |colon| colon + ": ".len()));
    vm.emit(Output::Line { speaker, text, colours: Vec::new(), tags: vm.image().line_tags(vm.pc()) });
    Ok(Value::NULL.into())
}

fn command(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let written = filled(vm, given)?;
    let (mut text, mut quoted, mut previous) = (String::new(), false, ' ');
    for character in written.trim().chars() {
        quoted ^= character == '"' && previous != '\\';
        if quoted || !character.is_whitespace() {
            text.push(character);
        } else if !previous.is_whitespace() {
            text.push(' ');
        }
        previous = character;
    }
    Ok(Outcome::Command { text, written })
}
