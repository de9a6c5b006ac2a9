//! From arguments to Rust's values, and from those to results.

use std::any::Any;
use std::borrow::Cow;

use crate::lang::torque::engine::{ENGINES, Engine};
use crate::lang::torque::numbers;
use crate::vm::{Answer, GameCall, Missing, Outcome, Output, Value, Vm, VmResult};

/// Every engine holds a whole number below this as a number, and prints all its digits.
pub const SHORT: usize = 1_000_000;

pub const NOTHING: VmResult<Outcome> = Ok(Outcome::Value(Value::EMPTY));

#[inline]
pub fn engine(vm: &Vm) -> &'static Engine {
    (vm.semantics() as &dyn Any).downcast_ref().unwrap_or_else(|| &ENGINES[0])
}

#[inline]
pub fn text(vm: &Vm, value: Value) -> Cow<'_, str> {
    if value.is_str() || value == Value::NULL { vm.str(value).into() } else { vm.text(value).into() }
}

/// As [`Vm::write_text`], with the common cases first.
#[inline]
pub fn write(vm: &Vm, value: Value, out: &mut String) {
    match (vm.as_str(value), value.as_index()) {
        (Some(text), _) => out.push_str(text),
        (_, Some(small @ ..SHORT)) => out.push_str(itoa::Buffer::new().format(small as u32)),
        _ => vm.write_text(value, out),
    }
}

pub fn folded(vm: &Vm, value: Value) -> String {
    text(vm, value).to_ascii_lowercase()
}

#[inline]
pub fn whole(vm: &Vm, value: Value) -> i64 {
    value.as_index().map_or_else(|| vm.number(value) as i64, |index| index as i64)
}

/// None if it is negative.
#[inline]
pub fn index(vm: &Vm, value: Value) -> Option<usize> {
    usize::try_from(whole(vm, value)).ok()
}

/// Fails if joining these texts would exceed the memory limit.
#[inline]
pub fn reserve_joined(vm: &Vm, parts: &[Value]) -> VmResult<()> {
    vm.reserve_text(parts.iter().map(|&part| vm.str(part).len()).fold(0, usize::saturating_add))
}

pub fn joined(vm: &Vm, parts: &[Value]) -> VmResult<String> {
    reserve_joined(vm, parts)?;
    let mut joined = String::new();
    parts.iter().for_each(|&part| write(vm, part, &mut joined));
    Ok(joined)
}

/// A number as the result of a built-in, or of its shortcut.
#[inline]
pub fn number<T: From<Value>>(number: impl Into<f64>) -> T {
    Value::float(number.into()).into()
}

/// A result that an engine has as an integer, and so prints whole.
#[inline]
pub fn integer(vm: &Vm, whole: f64) -> Answer {
    match whole.abs() >= SHORT as f64 && whole.abs() < 1e15 && engine(vm).is_long(whole) {
        true => numbers::text(whole, None).into(),
        false => number(whole),
    }
}

#[inline]
pub fn count(vm: &Vm, count: usize) -> Answer {
    integer(vm, count as f64)
}

/// A result that an engine has as a float.
pub fn fraction<T: From<Value>>(vm: &Vm, number: f64) -> T {
    let engine = engine(vm);
    if engine.narrow { printed(engine, Value::float(number)) } else { Value::float(number) }.into()
}

/// A value rounded to the digits that the engine prints, as if it were turned into text and back.
#[inline]
pub fn printed(engine: &Engine, value: Value) -> Value {
    match engine.digits {
        Some(digits) if value.is_float() => Value::float(numbers::rounded(value.as_float(), digits)),
        _ => value,
    }
}

/// A result that is a new string.
pub fn new_text(vm: &mut Vm, make: impl FnOnce(&Vm) -> String) -> VmResult<Outcome> {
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

pub fn warn(vm: &mut Vm, warning: String) -> VmResult<Outcome> {
    vm.emit(Output::notice(warning));
    NOTHING
}

/// The first of these names that the host file defines as a function, in the host file's spelling.
pub fn game_function<'a>(vm: &'a Vm, names: &[String]) -> Option<&'a String> {
    names.iter().find_map(|name| vm.game_functions.iter().find(|known| known.eq_ignore_ascii_case(name)))
}

/// Calls the game by the first name that the host file defines. If there is none, the call gives a warning, or under
/// some engines is only counted, since the real engine may have that function.
pub fn ask_game(vm: &Vm, mut names: Vec<String>, arguments: &[Value], mut missing: Missing) -> Outcome {
    // The last name has no namespace, which is how a route names it.
    let name = game_function(vm, &names).cloned().or(names.pop()).unwrap_or_default();
    missing.counted_as.take_if(|_| !engine(vm).counts_misses);
    Outcome::Game(GameCall { name, arguments: arguments.to_vec(), wanted: None, if_missing: Some(missing) })
}

/// A result made from the text of the first argument.
#[inline]
pub fn map_text(vm: &Vm, given: &[Value], change: impl FnOnce(&str, &mut String)) -> Answer {
    vm.build_text(|out| change(&text(vm, given[0]), out))
}

/// A result that is a slice of the first argument's text.
#[inline]
pub fn slice_text(vm: &Vm, given: &[Value], cut: impl FnOnce(&str) -> &str) -> Answer {
    cut(&text(vm, given[0])).into()
}
