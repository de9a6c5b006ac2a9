//! The operators that no instruction matches, and what an engine does to a number on its way.

use super::intrinsic::*;
use super::values::{engine, integer, joined, number, printed, text};
use crate::lang::torque::engine::Integers;
use crate::vm::{Builtin, Outcome, Run, Value, Vm};

pub const BUILTINS: &[Builtin] = &[
    Builtin::new(DIVIDE, 2, |vm, given| {
        let divisor = vm.number(given[0]);
        number(if divisor == 0.0 && !engine(vm).divides_by_zero { 0.0 } else { vm.number(given[1]) / divisor })
    }),
    Builtin::new(REMAINDER, 2, |vm, given| {
        let (left, right) = (bits(vm, given[1]), bits(vm, given[0]));
        match engine(vm).integers {
            Integers::Unsigned => number((left as i32).checked_rem(right as i32).unwrap_or(0)),
            _ => result(vm, left.checked_rem(right).unwrap_or(0)),
        }
    }),
    Builtin::new(BIT_AND, 2, |vm, given| bitwise(vm, given, |left, right| left & right)),
    Builtin::new(BIT_OR, 2, |vm, given| bitwise(vm, given, |left, right| left | right)),
    Builtin::new(BIT_XOR, 2, |vm, given| bitwise(vm, given, |left, right| left ^ right)),
    Builtin::new(SHIFT_LEFT, 2, |vm, given| shift(vm, given, i64::wrapping_shl)),
    Builtin::new(SHIFT_RIGHT, 2, |vm, given| shift(vm, given, i64::wrapping_shr)),
    Builtin::new(COMPLEMENT, 1, |vm, given| result(vm, !bits(vm, given[0]))),
    Builtin::new(WHOLE, 1, |vm, given| {
        let value = vm.number(given[0]);
        number(if value.abs() >= 1.0 { value.trunc() } else { 0.0 })
    }),
    Builtin::new(SINGLE, 1, |vm, given| Ok(single(vm.number(given[0])).into())).with_shortcut(|_, given| {
        // An id stays one.
        Some(given[0]).filter(|id| id.is_int()).or(given[0].is_float().then(|| single(given[0].as_float())))
    }),
    Builtin::new(PRINTED, 1, |vm, given| Ok(printed(vm, given[0]).into())).with_shortcut(|_, given| {
        let is_short = |number: f64| number.fract() == 0.0 && number.abs() < 1e6;
        Some(given[0]).filter(|value| !value.is_float() || is_short(value.as_float()))
    }),
    Builtin::new(JOIN, 0, |vm, parts| vm.new_str(&joined(vm, parts)?).map(Outcome::Value)),
    Builtin::new(SAME_TEXT, 2, |vm, given| number(is_same(vm, given))),
    Builtin::new(OTHER_TEXT, 2, |vm, given| number(!is_same(vm, given))),
];

fn single(number: f64) -> Value {
    Value::float((number as f32).into())
}

/// A number without its fraction, wrapped to the engine's width.
fn bits(vm: &Vm, value: Value) -> i64 {
    let number = vm.number(value);
    if engine(vm).integers == Integers::Signed64 {
        return vm.str(value).parse().unwrap_or(number as i64);
    }
    // The remainder is slow, and needed only where a cast would saturate.
    ((if number.abs() < 1e18 { number } else { number % 4_294_967_296.0 }) as i64 as u32).into()
}

fn result(vm: &mut Vm, bits: i64) -> Run<Outcome> {
    match engine(vm).integers {
        Integers::Unsigned => number(bits as u32),
        Integers::Signed32 => integer(vm, (bits as i32).into()),
        Integers::Signed64 if engine(vm).is_long(bits as f64) => vm.new_str(&bits.to_string()).map(Outcome::Value),
        Integers::Signed64 => number(bits as f64),
    }
}

fn bitwise(vm: &mut Vm, given: &[Value], apply: fn(i64, i64) -> i64) -> Run<Outcome> {
    result(vm, apply(bits(vm, given[1]), bits(vm, given[0])))
}

fn shift(vm: &mut Vm, given: &[Value], apply: fn(i64, u32) -> i64) -> Run<Outcome> {
    let width = if engine(vm).integers == Integers::Signed64 { 64 } else { 32 };
    result(vm, apply(bits(vm, given[1]), bits(vm, given[0]) as u32 % width))
}

fn is_same(vm: &Vm, given: &[Value]) -> bool {
    text(vm, given[0]).eq_ignore_ascii_case(&text(vm, given[1]))
}
