//! The work of the standard API, done as Unity and C# do it.

use crate::vm::{Answer, Builtin, Fault, Level, Outcome, Output, Spread, Value, Vm, VmResult};

/// How long a frame takes on the virtual clock.
pub const FRAME_SECONDS: f64 = 0.02;

/// Takes the number of passes made and the seconds between two, and says whether another is due.
pub const NEXT_PASS: Builtin = Builtin::new("(next pass)", 2, next_pass);

/// An int or a float, exactly.
pub fn number(value: Value) -> f64 {
    if value.is_int() { value.as_int().into() } else { value.as_single().into() }
}

pub fn floats<const COUNT: usize>(given: &[Value]) -> [f32; COUNT] {
    std::array::from_fn(|at| given[at].as_single())
}

pub fn float<T: From<Value>>(number: impl Into<f64>) -> T {
    Value::single(number.into() as f32).into()
}

/// A whole number that does not fit becomes the least int, as a cast in C# makes it.
pub fn int<T: From<Value>>(whole: f64) -> T {
    Value::int(if whole <= i32::MAX.into() { whole as i32 } else { i32::MIN }).into()
}

pub fn log(vm: &mut Vm, level: Option<Level>, value: Value) -> VmResult<Outcome> {
    let text = vm.text(value);
    vm.emit(match level {
        Some(level) => Output::Log { level, text },
        None => Output::line(text),
    });
    Ok(Value::NULL.into())
}

pub fn assert(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    require(vm.truth(given[0]), || given.get(1).map_or("the condition is false".into(), |&message| vm.text(message)))
}

pub fn assert_equals(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let (a, b) = (given[0], given[1]);
    let equal = if a.is_str() { vm.str(a) == vm.str(b) } else { a == b };
    require(equal, || format!("{} does not equal {}", vm.literal(a), vm.literal(b)))
}

pub fn assert_close(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    require(are_close(given), || format!("{} is not close to {}", vm.literal(given[0]), vm.literal(given[1])))
}

pub fn are_close(given: &[Value]) -> bool {
    let ([a, b], least) = (floats(given), f32::from_bits(1));
    (a - b).abs() < (1e-6 * a.abs().max(b.abs())).max(8.0 * least)
}

pub fn absolute(_: &Vm, given: &[Value]) -> Answer {
    if given[0].is_int() { int(number(given[0]).abs()) } else { float(number(given[0]).abs()) }
}

pub fn clamp(_: &Vm, given: &[Value]) -> Answer {
    let (value, low, high) = (given[0], given[1], given[2]);
    Answer::Value(match number(value) {
        value if value < number(low) => low,
        value if value > number(high) => high,
        _ => value,
    })
}

pub fn lerp([from, to, part]: [f32; 3], clamps: bool) -> Answer {
    float(from + (to - from) * if clamps { part.clamp(0.0, 1.0) } else { part })
}

pub fn move_towards([from, to, step]: [f32; 3]) -> Answer {
    float(if (to - from).abs() <= step { to } else { from + (to - from).signum() * step })
}

pub fn random_between(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let (low, high) = (number(given[0]), number(given[1]));
    match given[0].is_int() {
        true => vm.draw(Spread::whole(low, high - low), |_, drawn| int(drawn)),
        false => vm.draw(Spread::between(low, high, u32::BITS), |_, drawn| float(drawn)),
    }
}

/// C# changes case a character at a time, and leaves one that would become two, such as `ß`.
pub fn recase<Changed: ExactSizeIterator<Item = char>>(text: &str, change: fn(char) -> Changed) -> String {
    text.chars()
        .map(|old| Some(change(old)).filter(|new| new.len() == 1).and_then(Iterator::last).unwrap_or(old))
        .collect()
}

pub fn parse_int(text: &str) -> Option<Value> {
    text.trim_ascii().parse().ok().map(Value::int)
}

pub fn parse_float(text: &str) -> Option<Value> {
    let text = text.trim_ascii();
    // Rust would also take `inf` and `nan`, in any case, and a number too large to hold.
    let is_spelled_out = matches!(text, "Infinity" | "-Infinity" | "NaN");
    text.parse().ok().filter(|number: &f32| number.is_finite() || is_spelled_out).map(Value::single)
}

pub fn sleep(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let seconds = given.first().map_or(0.0, |&seconds| number(seconds));
    vm.set_clock(vm.clock() + seconds.max(FRAME_SECONDS));
    Ok(Value::NULL.into())
}

fn next_pass(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let made = given[0].as_int() as u32;
    let is_due = vm.allows_frame(made);
    if is_due && made > 0 {
        vm.set_clock(vm.clock() + given[1].as_float());
    }
    Ok(Value::bool(is_due).into())
}

fn require(holds: bool, detail: impl FnOnce() -> String) -> VmResult<Outcome> {
    if holds { Ok(Value::NULL.into()) } else { Err(Fault::new(format!("assertion failed: {}", detail()))) }
}
