//! The operators that no instruction matches.

use super::intrinsic::*;
use super::values::{joined, number, text};
use crate::vm::{Builtin, Outcome, Run, Value, Vm};

pub const BUILTINS: &[Builtin] = &[
    Builtin::new(DIVIDE, 2, |vm, given| {
        let divisor = vm.number(given[0]);
        number(if divisor == 0.0 { 0.0 } else { vm.number(given[1]) / divisor })
    }),
    Builtin::new(REMAINDER, 2, |vm, given| {
        number(bits(vm, given[1]).cast_signed().checked_rem(bits(vm, given[0]).cast_signed()).unwrap_or(0))
    }),
    Builtin::new(BIT_AND, 2, |vm, given| bitwise(vm, given, |left, right| left & right)),
    Builtin::new(BIT_OR, 2, |vm, given| bitwise(vm, given, |left, right| left | right)),
    Builtin::new(BIT_XOR, 2, |vm, given| bitwise(vm, given, |left, right| left ^ right)),
    Builtin::new(SHIFT_LEFT, 2, |vm, given| bitwise(vm, given, u32::wrapping_shl)),
    Builtin::new(SHIFT_RIGHT, 2, |vm, given| bitwise(vm, given, u32::wrapping_shr)),
    Builtin::new(COMPLEMENT, 1, |vm, given| number(!bits(vm, given[0]))),
    Builtin::new(WHOLE, 1, |vm, given| {
        let value = vm.number(given[0]);
        number(if value.abs() >= 1.0 { value.trunc() } else { 0.0 })
    }),
    Builtin::new(JOIN, 0, |vm, parts| vm.new_str(&joined(vm, parts)?).map(Outcome::Value)),
    Builtin::new(SAME_TEXT, 2, |vm, given| number(is_same(vm, given))),
    Builtin::new(OTHER_TEXT, 2, |vm, given| number(!is_same(vm, given))),
];

/// A number without its fraction, wrapped to 32 bits.
fn bits(vm: &Vm, value: Value) -> u32 {
    let number = vm.number(value);
    // The remainder is slow, and needed only where a cast would saturate.
    (if number.abs() < 1e18 { number } else { number % 4_294_967_296.0 }) as i64 as u32
}

fn bitwise(vm: &Vm, given: &[Value], apply: fn(u32, u32) -> u32) -> Run<Outcome> {
    number(apply(bits(vm, given[1]), bits(vm, given[0])))
}

fn is_same(vm: &Vm, given: &[Value]) -> bool {
    text(vm, given[0]).eq_ignore_ascii_case(&text(vm, given[1]))
}
