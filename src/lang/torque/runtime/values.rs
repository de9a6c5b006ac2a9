//! From arguments to Rust's values, and from those to results.

use std::any::Any;
use std::borrow::Cow;

use crate::lang::torque::engine::{ENGINES, Engine};
use crate::lang::torque::numbers;
use crate::vm::{GameCall, Missing, Outcome, Output, Run, Value, Vm};

pub const NOTHING: Run<Outcome> = Ok(Outcome::Value(Value::EMPTY));

pub fn engine(vm: &Vm) -> &'static Engine {
    (vm.semantics() as &dyn Any).downcast_ref().unwrap_or_else(|| &ENGINES[0])
}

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

/// A result that an engine has as an integer, and so prints whole.
pub fn integer(vm: &mut Vm, whole: f64) -> Run<Outcome> {
    match whole.abs() >= 1e6 && whole.abs() < 1e15 && engine(vm).is_long(whole) {
        true => made(vm, |_| numbers::text(whole, None)),
        false => number(whole),
    }
}

pub fn count(vm: &mut Vm, count: usize) -> Run<Outcome> {
    integer(vm, count as f64)
}

/// A result that an engine has as a float.
pub fn fraction(vm: &Vm, number: f64) -> Run<Outcome> {
    Ok(if engine(vm).narrow { printed(vm, Value::float(number)) } else { Value::float(number) }.into())
}

/// What is left of a value once an engine has made text of it.
pub fn printed(vm: &Vm, value: Value) -> Value {
    let is_long = |number: f64| number.is_finite() && (number.fract() != 0.0 || number.abs() >= 1e6);
    match Some(value).filter(|value| value.is_float() && is_long(value.as_float())).and_then(|_| engine(vm).digits) {
        Some(digits) => Value::float(numbers::parse(&numbers::text(value.as_float(), Some(digits)))),
        None => value,
    }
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

/// The first of these names that the game answers to.
pub fn hosted<'a>(vm: &'a Vm, names: &[String]) -> Option<&'a String> {
    names.iter().find_map(|name| vm.game_functions.iter().find(|known| known.eq_ignore_ascii_case(name)))
}

/// Asks the game under the first name that it answers to. If none, a warning is all that comes of it, or under an
/// engine a count, if the function may well be one of that engine's.
pub fn ask_game(vm: &Vm, mut names: Vec<String>, arguments: &[Value], mut missing: Missing) -> Outcome {
    // A route may answer it by its plainest name.
    let name = hosted(vm, &names).cloned().or(names.pop()).unwrap_or_default();
    missing.counted_as.take_if(|_| !engine(vm).counts_misses);
    Outcome::Game(GameCall { name, arguments: arguments.to_vec(), wanted: None, if_missing: Some(missing) })
}
