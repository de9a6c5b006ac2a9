//! Numbers as C# prints them, and the operators that have no instruction.

use std::ops::Range;

use crate::vm::{Builtin, Fault, Kind, Meaning, Outcome, Shortcut, Value, Vm, VmResult};

pub const REMAINDER: &str = "(remainder)";
/// The same, as an integer.
pub const WHOLE_REMAINDER: &str = "(whole remainder)";
/// `+` and `==` between answers of the game whose types are unknown.
pub const ADD: &str = "(add)";
pub const EQUAL: &str = "(equal)";

/// What C#'s `int` holds.
pub const INTEGERS: Range<f32> = -2_147_483_648.0..2_147_483_648.0;

pub const BUILTINS: [Builtin; 4] = [
    Builtin::new(REMAINDER, 2, |_, given| Ok(Value::single(remainder(given).map_err(Fault::new)? as f32).into()))
        .with_shortcut(Shortcut::Pure(|_, given| remainder(given).ok().map(|it| Value::single(it as f32)).into()))
        .meaning(Meaning::Remainder),
    Builtin::new(WHOLE_REMAINDER, 2, |_, given| Ok(Value::int(remainder(given).map_err(Fault::new)?).into()))
        .with_shortcut(Shortcut::Pure(|_, given| remainder(given).ok().map(Value::int).into()))
        .meaning(Meaning::Remainder),
    Builtin::new(ADD, 2, add).meaning(Meaning::Pure),
    Builtin::new(EQUAL, 2, |vm, given| Ok(Value::bool(vm.export(given[0]) == vm.export(given[1])).into()))
        .meaning(Meaning::Pure),
];

pub fn text(number: f32) -> String {
    match number.abs() {
        0.0 => number.to_string(),
        // Of two equally short and near spellings, Ryū takes the even one, as .NET does and Rust does not.
        0.0001..1e9 => ryu_js::Buffer::new().format_finite(number).into(),
        f32::INFINITY => format!("{}Infinity", if number < 0.0 { "-" } else { "" }),
        _ => match format!("{number:e}").split_once('e') {
            Some((digits, exponent)) => format!("{digits}E{:+03}", exponent.parse().unwrap_or(0)),
            None => "NaN".into(),
        },
    }
}

/// A number where the game wants an integer: rounded, with halves to even. None is an overflow there.
pub fn integer(number: f32) -> Option<i32> {
    // Most are whole already, and rounding is a call.
    let whole = if number as i32 as f32 == number { number } else { number.round_ties_even() };
    INTEGERS.contains(&whole).then_some(whole as i32)
}

fn remainder(given: &[Value]) -> Result<i32, &'static str> {
    let whole = |value: Value| integer(value.as_single()).ok_or("`%` takes only numbers that fit in a 32-bit integer");
    match (whole(given[0])?, whole(given[1])?) {
        (_, 0) => Err("division by zero: the right side of `%` rounds to 0"),
        (i32::MIN, -1) => Err("`-2147483648 % -1` overflows a 32-bit integer"),
        (left, right) => Ok(left % right),
    }
}

fn add(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    match (given[0].kind(), given[1].kind()) {
        (Kind::Single(left), Kind::Single(right)) => Ok(Value::single(left + right).into()),
        (Kind::Str, Kind::Str) => Ok(vm.join(given[0], given[1])?.into()),
        _ => Err(Fault::new(format!("cannot add {} and {}", vm.preview(given[0], 40), vm.preview(given[1], 40)))),
    }
}
