//! The built-ins for numbers and vectors.

use super::values::{engine, fraction, integer, made, text, whole};
use super::words::WORD;
use crate::lang::torque::numbers;
use crate::vm::{Builtin, Outcome, Run, Value, Vm};

type Vector = [f64; 3];

pub const BUILTINS: &[Builtin] = &[
    Builtin::new("mAbs", 1, |vm, given| of_one(vm, given, f64::abs)),
    Builtin::new("mFloor", 1, |vm, given| integer(vm, vm.number(given[0]).floor())),
    Builtin::new("mCeil", 1, |vm, given| integer(vm, vm.number(given[0]).ceil())),
    Builtin::new("mRound", 1, |vm, given| of_one(vm, given, f64::round)),
    Builtin::new("mSqrt", 1, |vm, given| of_one(vm, given, f64::sqrt)),
    Builtin::new("mLog", 1, |vm, given| of_one(vm, given, f64::ln)),
    Builtin::new("mSin", 1, |vm, given| of_one(vm, given, f64::sin)),
    Builtin::new("mCos", 1, |vm, given| of_one(vm, given, f64::cos)),
    Builtin::new("mTan", 1, |vm, given| of_one(vm, given, f64::tan)),
    Builtin::new("mAsin", 1, |vm, given| of_one(vm, given, f64::asin)),
    Builtin::new("mAcos", 1, |vm, given| of_one(vm, given, f64::acos)),
    Builtin::new("mDegToRad", 1, |vm, given| of_one(vm, given, f64::to_radians)),
    Builtin::new("mRadToDeg", 1, |vm, given| of_one(vm, given, f64::to_degrees)),
    Builtin::new("mPow", 2, |vm, given| of_two(vm, given, f64::powf)),
    Builtin::new("mAtan", 2, |vm, given| of_two(vm, given, f64::atan2)),
    Builtin::new("getMin", 2, |vm, given| of_two(vm, given, |a, b| if a < b || a.is_nan() { a } else { b })),
    Builtin::new("getMax", 2, |vm, given| of_two(vm, given, |a, b| if a > b || a.is_nan() { a } else { b })),
    Builtin::new("mClamp", 3, clamp),
    Builtin::new("mFloatLength", 2, |vm, given| {
        let decimals = whole(vm, given[1]).clamp(0, 100) as usize;
        made(vm, |vm| format!("{:.decimals$}", vm.number(given[0])).to_ascii_lowercase())
    }),
    Builtin::new("vectorAdd", 2, |vm, given| of_vectors(vm, given, |a, b| each(|axis| a[axis] + b[axis]))),
    Builtin::new("vectorSub", 2, |vm, given| of_vectors(vm, given, difference)),
    Builtin::new("vectorCross", 2, |vm, given| {
        of_vectors(vm, given, |[ax, ay, az], [bx, by, bz]| [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
    }),
    Builtin::new("vectorScale", 2, |vm, given| {
        let factor = vm.number(given[1]);
        of_vectors(vm, given, |a, _| a.map(|part| part * factor))
    }),
    Builtin::new("vectorNormalize", 2, |vm, given| {
        of_vectors(vm, given, |a, _| if length(a) > 0.0 { a.map(|part| part / length(a)) } else { a })
    }),
    Builtin::new("vectorDot", 2, |vm, given| fraction(vm, dot(vector(vm, given[0]), vector(vm, given[1])))),
    Builtin::new("vectorLen", 1, |vm, given| fraction(vm, length(vector(vm, given[0])))),
    Builtin::new("vectorDist", 2, |vm, given| {
        fraction(vm, length(difference(vector(vm, given[0]), vector(vm, given[1]))))
    }),
];

fn of_one(vm: &Vm, given: &[Value], apply: fn(f64) -> f64) -> Run<Outcome> {
    fraction(vm, apply(vm.number(given[0])))
}

fn of_two(vm: &Vm, given: &[Value], apply: fn(f64, f64) -> f64) -> Run<Outcome> {
    fraction(vm, apply(vm.number(given[0]), vm.number(given[1])))
}

/// Unlike Rust's, it takes bounds in the wrong order.
fn clamp(vm: &mut Vm, given: &[Value]) -> Run<Outcome> {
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

fn of_vectors(vm: &mut Vm, given: &[Value], apply: impl Fn(Vector, Vector) -> Vector) -> Run<Outcome> {
    made(vm, |vm| {
        apply(vector(vm, given[0]), vector(vm, given[1])).map(|part| numbers::text(part, engine(vm).digits)).join(" ")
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
