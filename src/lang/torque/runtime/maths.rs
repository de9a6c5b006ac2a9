//! The built-ins for numbers and vectors.

use super::values::{engine, fraction, integer, text, whole};
use super::words::WORD;
use crate::lang::torque::numbers;
use crate::vm::{Answer, Builtin, Value, Vm};

type Vector = [f64; 3];

pub const BUILTINS: &[Builtin] = &[
    Builtin::pure("mAbs", 1, |vm, given| of_one(vm, given, f64::abs)),
    Builtin::pure("mFloor", 1, |vm, given| integer(vm, vm.number(given[0]).floor())),
    Builtin::pure("mCeil", 1, |vm, given| integer(vm, vm.number(given[0]).ceil())),
    Builtin::pure("mRound", 1, |vm, given| of_one(vm, given, f64::round)),
    Builtin::pure("mSqrt", 1, |vm, given| of_one(vm, given, f64::sqrt)),
    Builtin::pure("mLog", 1, |vm, given| of_one(vm, given, f64::ln)),
    Builtin::pure("mSin", 1, |vm, given| of_one(vm, given, f64::sin)),
    Builtin::pure("mCos", 1, |vm, given| of_one(vm, given, f64::cos)),
    Builtin::pure("mTan", 1, |vm, given| of_one(vm, given, f64::tan)),
    Builtin::pure("mAsin", 1, |vm, given| of_one(vm, given, f64::asin)),
    Builtin::pure("mAcos", 1, |vm, given| of_one(vm, given, f64::acos)),
    Builtin::pure("mDegToRad", 1, |vm, given| of_one(vm, given, f64::to_radians)),
    Builtin::pure("mRadToDeg", 1, |vm, given| of_one(vm, given, f64::to_degrees)),
    Builtin::pure("mPow", 2, |vm, given| of_two(vm, given, f64::powf)),
    Builtin::pure("mAtan", 2, |vm, given| of_two(vm, given, f64::atan2)),
    Builtin::pure("getMin", 2, |vm, given| of_two(vm, given, |a, b| if a < b || a.is_nan() { a } else { b })),
    Builtin::pure("getMax", 2, |vm, given| of_two(vm, given, |a, b| if a > b || a.is_nan() { a } else { b })),
    Builtin::pure("mClamp", 3, clamp),
    Builtin::pure("mFloatLength", 2, |vm, given| {
        let decimals = whole(vm, given[1]).clamp(0, 100) as usize;
        format!("{:.decimals$}", vm.number(given[0])).to_ascii_lowercase().into()
    }),
    Builtin::pure("vectorAdd", 2, |vm, given| of_vectors(vm, given, |a, b| each(|axis| a[axis] + b[axis]))),
    Builtin::pure("vectorSub", 2, |vm, given| of_vectors(vm, given, difference)),
    Builtin::pure("vectorCross", 2, |vm, given| {
        of_vectors(vm, given, |[ax, ay, az], [bx, by, bz]| [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
    }),
    Builtin::pure("vectorScale", 2, |vm, given| {
        let factor = vm.number(given[1]);
        of_vectors(vm, given, |a, _| a.map(|part| part * factor))
    }),
    Builtin::pure("vectorNormalize", 2, |vm, given| {
        of_vectors(vm, given, |a, _| if length(a) > 0.0 { a.map(|part| part / length(a)) } else { a })
    }),
    Builtin::pure("vectorDot", 2, |vm, given| fraction(vm, dot(vector(vm, given[0]), vector(vm, given[1])))),
    Builtin::pure("vectorLen", 1, |vm, given| fraction(vm, length(vector(vm, given[0])))),
    Builtin::pure("vectorDist", 2, |vm, given| {
        fraction(vm, length(difference(vector(vm, given[0]), vector(vm, given[1]))))
    }),
];

fn of_one(vm: &Vm, given: &[Value], apply: fn(f64) -> f64) -> Answer {
    fraction(vm, apply(vm.number(given[0])))
}

fn of_two(vm: &Vm, given: &[Value], apply: fn(f64, f64) -> f64) -> Answer {
    fraction(vm, apply(vm.number(given[0]), vm.number(given[1])))
}

/// Unlike Rust's `clamp`, it accepts bounds in the wrong order.
fn clamp(vm: &Vm, given: &[Value]) -> Answer {
    let [value, low, high] = each(|at| vm.number(given[at]));
    fraction(
        vm,
        match value {
            _ if value < low => low,
            _ if value > high => high,
            _ => value,
        },
    )
}

fn of_vectors(vm: &Vm, given: &[Value], apply: impl Fn(Vector, Vector) -> Vector) -> Answer {
    let (result, digits) = (apply(vector(vm, given[0]), vector(vm, given[1])), engine(vm).digits);
    vm.build_text(|out| {
        for part in result {
            numbers::write(part, digits, out);
            out.push(' ');
        }
        out.pop();
    })
}

fn vector(vm: &Vm, value: Value) -> Vector {
    let text = text(vm, value);
    let mut parts = WORD.all(&text).map(numbers::parse);
    each(|_| parts.next().unwrap_or(0.0))
}

fn each(part: impl FnMut(usize) -> f64) -> Vector {
    std::array::from_fn(part)
}

fn difference(a: Vector, b: Vector) -> Vector {
    each(|axis| a[axis] - b[axis])
}

fn dot([ax, ay, az]: Vector, [bx, by, bz]: Vector) -> f64 {
    ax * bx + ay * by + az * bz
}

fn length(a: Vector) -> f64 {
    dot(a, a).sqrt()
}
