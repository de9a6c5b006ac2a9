//! From arguments to Rust's values, and from those to results.

use std::borrow::Cow;

use crate::vm::{GameCall, Outcome, Output, Run, Value, Vm};

pub const NOTHING: Run<Outcome> = Ok(Outcome::Value(Value::EMPTY));

pub fn text(vm: &Vm, value: Value) -> Cow<'_, str> {
    if value.is_str() { vm.str(value).into() } else { vm.text(value).into() }
}

pub fn folded(vm: &Vm, value: Value) -> String {
    text(vm, value).to_ascii_lowercase()
}

pub fn whole(vm: &Vm, value: Value) -> i64 {
    vm.number(value) as i64
}

/// None if it is negative.
pub fn index(vm: &Vm, value: Value) -> Option<usize> {
    usize::try_from(whole(vm, value)).ok()
}

/// Texts end to end, refused before they are copied if they could never fit.
pub fn joined(vm: &Vm, parts: &[Value]) -> Run<String> {
    let length = parts.iter().map(|&part| vm.str(part).len()).fold(0, usize::saturating_add);
    vm.reserve_text(length)?;
    let mut joined = String::with_capacity(length + 16);
    parts.iter().for_each(|&part| vm.write_text(part, &mut joined));
    Ok(joined)
}

pub fn number(number: impl Into<f64>) -> Run<Outcome> {
    Ok(Value::float(number.into()).into())
}

pub fn count(count: usize) -> Run<Outcome> {
    number(count as f64)
}

/// A result that is worked out from the arguments' text.
pub fn made(vm: &mut Vm, make: impl FnOnce(&Vm) -> String) -> Run<Outcome> {
    let text = make(vm);
    vm.new_str(&text).map(Outcome::Value)
}

/// An argument as a warning quotes it.
pub fn quoted(vm: &Vm, value: Value) -> String {
    match &*text(vm, value) {
        "" => "\"\"".into(),
        text => format!("`{}`", crate::source::shorten(text, 80)),
    }
}

pub fn warn(vm: &mut Vm, warning: String) -> Run<Outcome> {
    vm.emit(Output::notice(warning));
    NOTHING
}

/// Asks the game under the first name that it answers to; if none, the warning is all that comes of it.
pub fn ask_game(vm: &Vm, names: impl Iterator<Item = String>, arguments: &[Value], warning: String) -> Outcome {
    let mut names: Vec<_> = names.collect();
    let known = names.iter().find_map(|name| vm.game_functions.iter().find(|known| known.eq_ignore_ascii_case(name)));
    // A route may answer it by its plainest name.
    let name = known.cloned().or(names.pop()).unwrap_or_default();
    Outcome::Game(GameCall { name, arguments: arguments.to_vec(), wanted: None, if_missing: Some(warning) })
}
