//! The operators that have no instruction, and the rounding that an engine applies to numbers.

use super::intrinsic::*;
use super::values::{SHORT, engine, integer, joined, number, printed, reserve_joined, text, write};
use crate::lang::torque::engine::Integers;
use crate::vm::{Answer, Builtin, Outcome, Shortcut, Value, Vm, VmResult};

pub const BUILTINS: &[Builtin] = &[
    Builtin::pure(DIVIDE, 2, |vm, given| {
        let divisor = vm.number(given[0]);
        number(if divisor == 0.0 && !engine(vm).divides_by_zero { 0.0 } else { vm.number(given[1]) / divisor })
    }),
    Builtin::pure(REMAINDER, 2, remainder),
    Builtin::pure(BIT_AND, 2, |vm, given| bitwise(vm, given, |left, right| left & right)),
    Builtin::pure(BIT_OR, 2, |vm, given| bitwise(vm, given, |left, right| left | right)),
    Builtin::pure(BIT_XOR, 2, |vm, given| bitwise(vm, given, |left, right| left ^ right)),
    Builtin::pure(SHIFT_LEFT, 2, |vm, given| shift(vm, given, i64::wrapping_shl)),
    Builtin::pure(SHIFT_RIGHT, 2, |vm, given| shift(vm, given, i64::wrapping_shr)),
    Builtin::pure(COMPLEMENT, 1, |vm, given| result(vm, !bits(vm, given[0]))),
    Builtin::pure(WHOLE, 1, |vm, given| {
        let value = vm.number(given[0]);
        number(if value.abs() < 1.0 || value.is_nan() {
            0.0
        } else if given[0].as_index().is_some() {
            value
        } else {
            value.trunc()
        })
    }),
    // An object's id stays an int.
    Builtin::pure(SINGLE, 1, |vm, given| if given[0].is_int() { given[0] } else { single(vm.number(given[0])) }.into()),
    Builtin::pure(PRINTED, 1, |vm, given| match given[0] {
        value if !value.is_float() || value.as_index().is_some_and(|whole| whole < SHORT) => value.into(),
        value => printed(engine(vm), value).into(),
    }),
    Builtin::new(JOIN, 0, keep_joined).with_shortcut(Shortcut::Join(join)),
    Builtin::pure(SAME_TEXT, 2, |vm, given| number(is_same(vm, given[0], given[1]))),
    Builtin::pure(OTHER_TEXT, 2, |vm, given| number(!is_same(vm, given[0], given[1]))),
];

/// The key under which the VM caches the joined text of these parts, if they make a common name: `item[3]`, or the
/// indices of `[3, 4]`. The bounds keep the cache in proportion to the size of the program.
#[inline]
pub fn name_parts(vm: &Vm, parts: &[Value]) -> Option<(Value, Value)> {
    const LONGEST_NAME: usize = 24;
    const SIDE: usize = 256;
    match *parts {
        [name, index] => {
            let is_short = index.as_index()? < SIDE && (1..=LONGEST_NAME).contains(&vm.literal_text(name)?.len());
            is_short.then_some((name, index))
        }
        [row, between, column] => {
            let (row, column) = (row.as_index()?, column.as_index()?);
            let is_short = row.max(column) < SIDE && vm.literal_text(between)? == "_";
            // A negative key cannot clash with that of a single index.
            is_short.then(|| (between, Value::int(!(row * SIDE + column) as i32)))
        }
        _ => None,
    }
}

fn join(vm: &Vm, parts: &[Value]) -> Answer {
    match name_parts(vm, parts) {
        Some((first, second)) => vm.joined_text(first, second).into(),
        None if reserve_joined(vm, parts).is_err() => Answer::Declined,
        None => vm.build_text(|text| parts.iter().for_each(|&part| write(vm, part, text))),
    }
}

pub fn keep_joined(vm: &mut Vm, parts: &[Value]) -> VmResult<Outcome> {
    let text = joined(vm, parts)?;
    let unknown = name_parts(vm, parts).filter(|&(first, second)| vm.joined_text(first, second).is_none());
    unknown.map_or(Value::NULL, |(first, second)| vm.keep_joined_text(first, second, &text)).into()
}

fn remainder(vm: &Vm, given: &[Value]) -> Answer {
    if let (Some(left), Some(right @ 1..SHORT)) = (given[1].as_index(), given[0].as_index()) {
        return number(left as u32 % right as u32);
    }
    let (left, right) = (bits(vm, given[1]), bits(vm, given[0]));
    match engine(vm).integers {
        Integers::Unsigned => number((left as i32).checked_rem(right as i32).unwrap_or(0)),
        _ => result(vm, left.checked_rem(right).unwrap_or(0)),
    }
}

fn single(number: f64) -> Value {
    Value::float((number as f32).into())
}

/// A number without its fraction, wrapped to the engine's width.
#[inline]
fn bits(vm: &Vm, value: Value) -> i64 {
    value.as_index().map_or_else(|| any_bits(vm, value), |whole| whole as i64)
}

fn any_bits(vm: &Vm, value: Value) -> i64 {
    let number = vm.number(value);
    if engine(vm).integers == Integers::Signed64 {
        return vm.str(value).parse().unwrap_or(number as i64);
    }
    // The remainder is slow, and needed only where a cast would saturate.
    ((if number.abs() < 1e18 { number } else { number % 4_294_967_296.0 }) as i64 as u32).into()
}

#[inline]
fn result(vm: &Vm, bits: i64) -> Answer {
    if (0..SHORT as i64).contains(&bits) {
        return number(bits as u32);
    }
    match engine(vm).integers {
        Integers::Unsigned => number(bits as u32),
        Integers::Signed32 => integer(vm, (bits as i32).into()),
        Integers::Signed64 if engine(vm).is_long(bits as f64) => bits.to_string().into(),
        Integers::Signed64 => number(bits as f64),
    }
}

#[inline]
fn bitwise(vm: &Vm, given: &[Value], apply: impl Fn(i64, i64) -> i64) -> Answer {
    result(vm, apply(bits(vm, given[1]), bits(vm, given[0])))
}

#[inline]
fn shift(vm: &Vm, given: &[Value], apply: impl Fn(i64, u32) -> i64) -> Answer {
    let width = if engine(vm).integers == Integers::Signed64 { 64 } else { 32 };
    result(vm, apply(bits(vm, given[1]), bits(vm, given[0]) as u32 % width))
}

#[inline]
fn is_same(vm: &Vm, a: Value, b: Value) -> bool {
    let own = |value: Value| if value == Value::NULL { Some("") } else { vm.as_str(value) };
    a == b
        || match (own(a).ok_or(a), own(b).ok_or(b)) {
            (Ok(a), Ok(b)) => a.eq_ignore_ascii_case(b),
            (Ok(text), Err(other)) | (Err(other), Ok(text)) => {
                !text.is_empty()
                    && vm.with_text(|spelled| {
                        write(vm, other, spelled);
                        spelled.eq_ignore_ascii_case(text)
                    })
            }
            _ if let Some((a @ ..SHORT, b @ ..SHORT)) = a.as_index().zip(b.as_index()) => a == b,
            _ => text(vm, a).eq_ignore_ascii_case(&text(vm, b)),
        }
}
