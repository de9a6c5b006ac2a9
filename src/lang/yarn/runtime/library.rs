//! The functions that every story has.

use super::flow::{HAS_ANY_CONTENT, VISITED, VISITED_COUNT, has_any_content, visits};
use super::format::format;
use crate::lang::yarn::check::Ty;
use crate::vm::{Builtin, Fault, Outcome, Run, Value, Vm};

pub struct Function {
    pub builtin: Builtin,
    /// None takes any type.
    pub parameters: &'static [Option<Ty>],
    pub result: Ty,
    /// It uses up a random number.
    pub draws: bool,
}

impl Function {
    const fn new(
        name: &'static str,
        parameters: &'static [Option<Ty>],
        result: Ty,
        run: fn(&mut Vm, &[Value]) -> Run<Outcome>,
    ) -> Self {
        Self { builtin: Builtin::new(name, parameters.len(), run), parameters, result, draws: false }
    }

    const fn drawing(self) -> Self {
        Self { draws: true, ..self }
    }

    const fn reading_counters(self) -> Self {
        Self { builtin: Builtin { reads_counters: true, ..self.builtin }, ..self }
    }
}

const NUMBER: Option<Ty> = Some(Ty::Number);
const TEXT: Option<Ty> = Some(Ty::Text);

pub static LIBRARY: [Function; 23] = [
    Function::new(VISITED, &[TEXT], Ty::Bool, |vm, given| truth(visits(vm, given[0]) > 0.0)).reading_counters(),
    Function::new(VISITED_COUNT, &[TEXT], Ty::Number, |vm, given| number(visits(vm, given[0]))).reading_counters(),
    Function::new(HAS_ANY_CONTENT, &[TEXT], Ty::Bool, has_any_content),
    Function::new("random", &[], Ty::Number, |vm, _| number(fraction(vm))).drawing(),
    Function::new("dice", &[NUMBER], Ty::Number, |vm, given| {
        number(vm.random_below(given[0].as_single() as i64) as f32 + 1.0)
    })
    .drawing(),
    Function::new("random_range", &[NUMBER; 2], Ty::Number, random_range).drawing(),
    Function::new("random_range_float", &[NUMBER; 2], Ty::Number, |vm, given| {
        number(given[0].as_single() + fraction(vm) * (given[1].as_single() - given[0].as_single()))
    })
    .drawing(),
    Function::new("round", &[NUMBER], Ty::Number, |_, given| whole(given[0].as_single().round_ties_even())),
    Function::new("round_places", &[NUMBER; 2], Ty::Number, round_places),
    Function::new("floor", &[NUMBER], Ty::Number, |_, given| whole(given[0].as_single().floor())),
    Function::new("ceil", &[NUMBER], Ty::Number, |_, given| whole(given[0].as_single().ceil())),
    Function::new("int", &[NUMBER], Ty::Number, |_, given| whole(given[0].as_single().trunc())),
    Function::new("decimal", &[NUMBER], Ty::Number, |_, given| number(given[0].as_single().fract())),
    Function::new("inc", &[NUMBER], Ty::Number, |_, given| whole(given[0].as_single().floor() + 1.0)),
    Function::new("dec", &[NUMBER], Ty::Number, |_, given| whole(given[0].as_single().ceil() - 1.0)),
    Function::new("min", &[NUMBER; 2], Ty::Number, |_, given| number(given[0].as_single().min(given[1].as_single()))),
    Function::new("max", &[NUMBER; 2], Ty::Number, |_, given| number(given[0].as_single().max(given[1].as_single()))),
    Function::new("string", &[None], Ty::Text, to_text),
    Function::new("format_invariant", &[NUMBER], Ty::Text, to_text),
    Function::new("number", &[None], Ty::Number, to_number),
    Function::new("bool", &[None], Ty::Bool, to_bool),
    Function::new("format", &[TEXT, None], Ty::Text, |vm, given| {
        Ok(vm.new_str(&format(vm, given[0], given[1])?)?.into())
    }),
    Function::new("assert", &[Some(Ty::Bool)], Ty::Bool, |vm, given| {
        if vm.truth(given[0]) { truth(true) } else { Err(Fault::new("assertion failed")) }
    }),
];

fn number(number: f32) -> Run<Outcome> {
    Ok(Value::single(number).into())
}

/// These are integers in C#, which have no -0.
fn whole(rounded: f32) -> Run<Outcome> {
    number(rounded + 0.0)
}

fn truth(truth: bool) -> Run<Outcome> {
    Ok(Value::bool(truth).into())
}

/// With no more bits than a 32-bit float has, so that it cannot round up to 1.
fn fraction(vm: &mut Vm) -> f32 {
    const STEPS: i64 = 1 << f32::MANTISSA_DIGITS;
    vm.random_below(STEPS) as f32 / STEPS as f32
}

fn random_range(vm: &mut Vm, given: &[Value]) -> Run<Outcome> {
    let [low, high] = [given[0], given[1]].map(|bound| i64::from(bound.as_single() as i32));
    if high + 1 < low {
        return Err(Fault::new(format!("the range from {low} to {high} is empty")).help("put the lower bound first"));
    }
    number(given[0].as_single() + vm.random_below(high - low + 1) as f32)
}

fn round_places(vm: &mut Vm, given: &[Value]) -> Run<Outcome> {
    let places @ 0..=15 = given[1].as_single() as i32 else {
        return Err(Fault::new(format!("`round_places` takes 0 to 15 places, not {}", vm.text(given[1]))));
    };
    let scale = 10f64.powi(places);
    number(((f64::from(given[0].as_single()) * scale).round_ties_even() / scale) as f32)
}

fn to_text(vm: &mut Vm, given: &[Value]) -> Run<Outcome> {
    Ok(vm.new_str(&vm.text(given[0]))?.into())
}

fn to_number(vm: &mut Vm, given: &[Value]) -> Run<Outcome> {
    if !given[0].is_str() {
        return number(vm.number(given[0]) as f32);
    }
    // C# skips commas between digits, and Rust alone reads `inf`.
    let text = vm.str(given[0]).trim().replace(',', "");
    let parsed = text.parse().ok().filter(|_| !text.ends_with(['f', 'F']));
    number(parsed.ok_or_else(|| Fault::new(format!("{} is not a number", vm.preview(given[0], 40))))?)
}

fn to_bool(vm: &mut Vm, given: &[Value]) -> Run<Outcome> {
    if !given[0].is_str() {
        return truth(vm.number(given[0]) != 0.0);
    }
    let parsed = vm.str(given[0]).trim().to_ascii_lowercase().parse();
    truth(parsed.map_err(|_| Fault::new(format!("{} is neither \"true\" nor \"false\"", vm.preview(given[0], 40))))?)
}
