//! The functions that every story has.

use std::cmp::Ordering;

use super::flow::{HAS_ANY_CONTENT, VISITED, VISITED_COUNT, has_any_content, peek_visits, visit_counter, visits};
use super::format::{FORMAT, format};
use super::numbers::{self, integer};
use crate::bytecode::Type;
use crate::lang::yarn::check::Ty;
use crate::lang::yarn::release::Release;
use crate::vm::{Answer, Builtin, Fault, Meaning, Outcome, Output, Query, Shortcut, Spread, Value, Vm, VmResult};

/// The one function here that Yarn Spinner leaves to the game.
pub const ASSERT: &str = "assert";
pub const DICE: &str = "dice";
pub const STRING: &str = "string";

pub struct Function {
    pub builtin: Builtin,
    /// None takes any type.
    pub parameters: &'static [Option<Ty>],
    pub result: Ty,
    /// It uses up a random number.
    pub draws: bool,
    /// Its result is an integer in C#, which has formats of its own.
    pub is_whole: bool,
}

impl Function {
    const fn new(
        name: &'static str,
        parameters: &'static [Option<Ty>],
        result: Ty,
        run: fn(&mut Vm, &[Value]) -> VmResult<Outcome>,
    ) -> Self {
        Self {
            builtin: Builtin::new(name, parameters.len(), run).meaning(Meaning::Pure),
            parameters,
            result,
            draws: false,
            is_whole: false,
        }
    }

    const fn drawing(self) -> Self {
        Self { draws: true, ..self.meaning(Meaning::Draw) }
    }

    const fn whole(self) -> Self {
        Self { is_whole: true, ..self }
    }

    const fn meaning(self, meaning: Meaning) -> Self {
        Self { builtin: self.builtin.meaning(meaning), ..self }
    }

    const fn with_shortcut(self, shortcut: Shortcut) -> Self {
        Self { builtin: self.builtin.with_shortcut(shortcut), ..self }
    }

    /// One that never fails or warns.
    const fn pure(name: &'static str, parameters: &'static [Option<Ty>], result: Ty, query: Query) -> Self {
        let builtin = Builtin::pure(name, parameters.len(), query).meaning(Meaning::Pure);
        Self { builtin, parameters, result, draws: false, is_whole: false }
    }

    const fn rounding(self) -> Self {
        self.whole().meaning(Meaning::Monotone { is_whole: true })
    }
}

/// A function that rounds. Its shortcut declines a result that does not fit, so that the slow path warns.
macro_rules! rounding {
    ($name:literal, $round:expr) => {
        Function::new($name, &[NUMBER], Ty::Number, |vm, given| rounded(vm, given, $round))
            .with_shortcut(Shortcut::Pure(|vm, given| match $round(given[0].as_single()) {
                result if numbers::INTEGERS.contains(&result) => whole(vm, result as i32),
                _ => Answer::Declined,
            }))
            .rounding()
    };
}

const NUMBER: Option<Ty> = Some(Ty::Number);
const TEXT: Option<Ty> = Some(Ty::Text);

pub static LIBRARY: [Function; 23] = [
    Function::new(VISITED, &[TEXT], Ty::Bool, |vm, given| truth(visits(vm, given[0]) > 0.0))
        .with_shortcut(Shortcut::Read(|vm, given| peek_visits(vm, given[0]).map(|it| Value::bool(it > 0.0)).into()))
        .meaning(Meaning::Visits { counter: visit_counter, is_test: true }),
    Function::new(VISITED_COUNT, &[TEXT], Ty::Number, |vm, given| number(visits(vm, given[0])))
        .with_shortcut(Shortcut::Read(|vm, given| peek_visits(vm, given[0]).map(Value::single).into()))
        .meaning(Meaning::Visits { counter: visit_counter, is_test: false }),
    Function::new(HAS_ANY_CONTENT, &[TEXT], Ty::Bool, has_any_content).meaning(Meaning::Node),
    Function::new("random", &[], Ty::Number, fraction).drawing(),
    Function::new(DICE, &[NUMBER], Ty::Number, dice).drawing().whole(),
    Function::new("random_range", &[NUMBER; 2], Ty::Number, random_range).drawing(),
    Function::new("random_range_float", &[NUMBER; 2], Ty::Number, random_float).drawing(),
    rounding!("round", f32::round_ties_even),
    Function::new("round_places", &[NUMBER; 2], Ty::Number, round_places),
    rounding!("floor", f32::floor),
    rounding!("ceil", f32::ceil),
    rounding!("int", f32::trunc),
    Function::new("decimal", &[NUMBER], Ty::Number, |vm, given| {
        number(given[0].as_single() - cast(vm, given[0].as_single()) as f32)
    }),
    rounding!("inc", |x: f32| x.floor() + 1.0),
    Function::new("dec", &[NUMBER], Ty::Number, dec).whole(),
    Function::pure("min", &[NUMBER; 2], Ty::Number, |_, given| extreme(given, Ordering::Less))
        .meaning(Meaning::Monotone { is_whole: false }),
    Function::pure("max", &[NUMBER; 2], Ty::Number, |_, given| extreme(given, Ordering::Greater))
        .meaning(Meaning::Monotone { is_whole: false }),
    Function::pure(STRING, &[None], Ty::Text, to_text),
    Function::pure("format_invariant", &[NUMBER], Ty::Text, to_text),
    Function::new("number", &[None], Ty::Number, to_number),
    Function::new("bool", &[None], Ty::Bool, to_bool),
    Function::new(FORMAT, &[TEXT, None], Ty::Text, |vm, given| format(vm, given, false)),
    Function::new(ASSERT, &[Some(Ty::Bool)], Ty::Bool, |vm, given| {
        if vm.truth(given[0]) { truth(true) } else { Err(Fault::new("assertion failed")) }
    }),
];

fn number<T: From<Value>>(number: f32) -> T {
    Value::single(number).into()
}

/// A whole result: an int if the call asks for one, to print it with all its digits, and else a float.
fn whole<T: From<Value>>(vm: &Vm, whole: i32) -> T {
    if vm.result_type() == Type::INT { Value::int(whole).into() } else { number(whole as f32) }
}

/// C#'s `(int)`. What does not fit is left to the platform, and .NET takes the nearest that does.
fn cast(vm: &mut Vm, number: f32) -> i32 {
    if !numbers::INTEGERS.contains(&number) {
        let (shown, whole) = (numbers::text(number), number as i32);
        vm.emit(Output::notice(format!(
            "{shown} does not fit in a 32-bit integer: .NET makes it {whole}, and the game's platform may differ"
        )));
    }
    number as i32
}

fn rounded(vm: &mut Vm, given: &[Value], round: fn(f32) -> f32) -> VmResult<Outcome> {
    let result = cast(vm, round(given[0].as_single()));
    whole(vm, result)
}

/// From a whole number, the game subtracts as an integer, which wraps.
fn dec(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let value = given[0].as_single();
    let floor = cast(vm, value.floor());
    whole(vm, floor.wrapping_sub((floor as f32 == value).into()))
}

/// Unlike Rust's, C#'s `Min` and `Max` keep a NaN, and put -0 below 0.
fn extreme(given: &[Value], wanted: Ordering) -> Answer {
    let (a, b) = (given[0].as_single(), given[1].as_single());
    number(if a.is_nan() || (!b.is_nan() && a.total_cmp(&b) == wanted) { a } else { b })
}

fn truth(truth: bool) -> VmResult<Outcome> {
    Ok(Value::bool(truth).into())
}

/// With no more bits than a 32-bit float has, so that it cannot round up to 1.
fn fraction(vm: &mut Vm, _: &[Value]) -> VmResult<Outcome> {
    vm.draw(Spread::between(0.0, 1.0, f32::MANTISSA_DIGITS), |_, drawn| number(drawn as f32))
}

fn dice(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let Some(sides @ 0..) = integer(given[0].as_single()) else {
        return Err(Fault::new(format!("`dice` takes 0 to {} sides, not {}", i32::MAX, vm.text(given[0]))));
    };
    vm.draw(Spread::whole(1.0, sides.into()), |vm, roll| whole(vm, roll as i32))
}

fn random_range(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let [low, high] = [given[0], given[1]].map(|bound| cast(vm, bound.as_single()));
    let steps = high.wrapping_sub(low).wrapping_add(1);
    if steps < 0 {
        let range = format!("the range from {} to {}", vm.text(given[0]), vm.text(given[1]));
        return Err(match high < low {
            true => Fault::new(format!("{range} is empty")).help("put the lower bound first"),
            false => Fault::new(format!("{range} is too wide")).help(format!("it may hold {} numbers", i32::MAX)),
        });
    }
    let first = given[0].as_single();
    vm.draw(Spread::whole(first.into(), steps.into()), |_, drawn| number(first + (drawn - f64::from(first)) as f32))
}

/// Release 2 gives any float in the range, as documented. Release 3 gives whole steps.
fn random_float(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    if Release::of_program(vm.image()) == Release::Three {
        return random_range(vm, given);
    }
    let [a, b] = [given[0], given[1]].map(|bound| f64::from(bound.as_single()));
    vm.draw(Spread::between(a.min(b), a.max(b), f32::MANTISSA_DIGITS), |_, drawn| number(drawn as f32))
}

fn round_places(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let Some(places @ 0..=15) = integer(given[1].as_single()) else {
        return Err(Fault::new(format!("`round_places` takes 0 to 15 places, not {}", vm.text(given[1]))));
    };
    let scale = 10f64.powi(places);
    number(((f64::from(given[0].as_single()) * scale).round_ties_even() / scale) as f32)
}

fn to_text(vm: &Vm, given: &[Value]) -> Answer {
    vm.build_text(|text| vm.write_text(given[0], text))
}

fn to_number(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    if !given[0].is_str() {
        return number(vm.number(given[0]) as f32);
    }
    // C# skips commas after a digit of the whole part, and Rust alone reads `inf`.
    let text = vm.str(given[0]).trim();
    let first_digit = text.len() - text.trim_start_matches(['+', '-']).len();
    let (whole, rest) = text.split_at(text.find(['.', 'e', 'E']).unwrap_or(text.len()));
    let is_grouped = text[first_digit..].starts_with(|c: char| c.is_ascii_digit());
    let text = if is_grouped { whole.replace(',', "") + rest } else { text.into() };
    let parsed = text.parse().ok().filter(|_| !text.ends_with(['f', 'F']));
    number(parsed.ok_or_else(|| Fault::new(format!("{} is not a number", vm.preview(given[0], 40))))?)
}

fn to_bool(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    if !given[0].is_str() {
        return truth(vm.number(given[0]) != 0.0);
    }
    let parsed = vm.str(given[0]).trim().to_ascii_lowercase().parse();
    truth(parsed.map_err(|_| Fault::new(format!("{} is neither \"true\" nor \"false\"", vm.preview(given[0], 40))))?)
}
