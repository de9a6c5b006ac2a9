//! The standard API as one table: each function's overloads, and what carries it out.

use super::library::{self, float, floats, int, number};
use crate::bytecode::{Opcode, Scalar, Test};
use crate::vm::{Answer, Builtin, Level, Outcome, Query, Spread, Value, Vm, VmResult};

/// The only function that takes an array, so the checker handles it by name.
pub const GET_LENGTH: &str = "GetLength";

pub struct Function {
    pub name: &'static str,
    pub signatures: &'static [Signature],
    pub body: Body,
}

pub struct Signature {
    /// `Var` takes any type.
    pub parameters: &'static [Scalar],
    pub result: Option<Scalar>,
}

#[derive(Clone, Copy)]
pub enum Body {
    Unary(Opcode),
    Binary(Opcode),
    Compare(Test),
    Pure(Query),
    /// It looks at the state.
    Read(Query),
    /// It may fail, and does nothing else.
    Check(fn(&mut Vm, &[Value]) -> VmResult<Outcome>),
    Effect(fn(&mut Vm, &[Value]) -> VmResult<Outcome>),
}

pub fn named(name: &str) -> Option<&'static Function> {
    FUNCTIONS.iter().find(|function| function.name == name)
}

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    FUNCTIONS.iter().map(|function| function.name).chain([GET_LENGTH])
}

/// The functions that are not a single instruction.
pub fn builtins() -> impl Iterator<Item = Builtin> {
    FUNCTIONS.iter().filter_map(|function| {
        let least = function.signatures.iter().map(|signature| signature.parameters.len()).min()?;
        match function.body {
            Body::Pure(query) => Some(Builtin::pure(function.name, least, query)),
            Body::Read(query) => Some(Builtin::reading(function.name, least, query)),
            Body::Check(run) | Body::Effect(run) => Some(Builtin::new(function.name, least, run)),
            Body::Unary(_) | Body::Binary(_) | Body::Compare(_) => None,
        }
    })
}

impl Function {
    pub fn has_effect(&self) -> bool {
        matches!(self.body, Body::Effect(_))
    }
}

impl Signature {
    /// An argument of unknown type fits any parameter.
    pub fn takes(&self, given: &[Scalar]) -> bool {
        let fits = |(&wanted, &given): (&Scalar, &Scalar)| wanted == given || wanted == ANY || given == ANY;
        self.parameters.len() == given.len() && self.parameters.iter().zip(given).all(fits)
    }
}

const INT: Scalar = Scalar::Int;
const FLOAT: Scalar = Scalar::Single;
const BOOL: Scalar = Scalar::Bool;
const STRING: Scalar = Scalar::Str;
const ANY: Scalar = Scalar::Var;

/// `takes![(INT, INT) -> BOOL, (STRING)]` is two overloads, of which the second has no result.
macro_rules! takes {
    (@result) => { None };
    (@result $result:ident) => { Some($result) };
    ($(($($parameter:ident),*) $(-> $result:ident)?),+) => {
        &[$(Signature { parameters: &[$($parameter),*], result: takes!(@result $($result)?) }),+]
    };
}

type Overloads = &'static [Signature];

const ARITHMETIC: Overloads =
    takes![(INT, INT) -> INT, (FLOAT, FLOAT) -> FLOAT, (INT, FLOAT) -> FLOAT, (FLOAT, INT) -> FLOAT];
const ADDITION: Overloads = takes![
    (INT, INT) -> INT, (FLOAT, FLOAT) -> FLOAT, (INT, FLOAT) -> FLOAT, (FLOAT, INT) -> FLOAT, (STRING, STRING) -> STRING
];
const ORDER: Overloads = takes![(INT, INT) -> BOOL, (FLOAT, FLOAT) -> BOOL];
const EQUALITY: Overloads = takes![(INT, INT) -> BOOL, (BOOL, BOOL) -> BOOL, (STRING, STRING) -> BOOL];
const LOGIC: Overloads = takes![(BOOL, BOOL) -> BOOL];
const LOGGING: Overloads = takes![(ANY), (ANY, BOOL)];
const ONE_NUMBER: Overloads = takes![(INT) -> INT, (FLOAT) -> FLOAT];
const TWO_NUMBERS: Overloads = takes![(INT, INT) -> INT, (FLOAT, FLOAT) -> FLOAT];
const THREE_NUMBERS: Overloads = takes![(INT, INT, INT) -> INT, (FLOAT, FLOAT, FLOAT) -> FLOAT];
const NO_FLOAT: Overloads = takes![() -> FLOAT];
const ONE_FLOAT: Overloads = takes![(FLOAT) -> FLOAT];
const THREE_FLOATS: Overloads = takes![(FLOAT, FLOAT, FLOAT) -> FLOAT];
const ROUNDING: Overloads = takes![(FLOAT) -> INT];
const RECASING: Overloads = takes![(STRING) -> STRING];
const TEXT_TEST: Overloads = takes![(STRING) -> BOOL];

const fn function(name: &'static str, signatures: Overloads, body: Body) -> Function {
    Function { name, signatures, body }
}

#[rustfmt::skip]
static FUNCTIONS: &[Function] = {
    use Body::{Binary, Check, Compare, Effect, Pure, Read, Unary};
    &[
        function("Add", ADDITION, Binary(Opcode::Sum)),
        function("Subtract", ARITHMETIC, Binary(Opcode::Difference)),
        function("Multiply", ARITHMETIC, Binary(Opcode::Product)),
        function("Divide", ARITHMETIC, Binary(Opcode::ExactQuotient)),
        function("Remainder", ARITHMETIC, Binary(Opcode::Remainder)),
        function("Negate", ONE_NUMBER, Unary(Opcode::Negate)),
        function("LessThan", ORDER, Compare(Test::LT)),
        function("LessThanOrEqual", ORDER, Compare(Test::LE)),
        function("GreaterThan", ORDER, Compare(Test::GT)),
        function("GreaterThanOrEqual", ORDER, Compare(Test::GE)),
        function("Equals", EQUALITY, Compare(Test::EQ)),
        function("NotEquals", EQUALITY, Compare(Test::NE)),
        function("And", LOGIC, Binary(Opcode::BitAnd)),
        function("Or", LOGIC, Binary(Opcode::BitOr)),
        function("Not", takes![(BOOL) -> BOOL], Unary(Opcode::IsFalse)),

        function("Log", LOGGING, Effect(|vm, given| library::log(vm, None, given[0]))),
        function("LogWarning", LOGGING, Effect(|vm, given| library::log(vm, Some(Level::Warning), given[0]))),
        function("LogError", LOGGING, Effect(|vm, given| library::log(vm, Some(Level::Error), given[0]))),
        function("Assert", takes![(BOOL), (BOOL, STRING)], Check(library::assert)),
        function("AssertEquals", takes![(INT, INT), (BOOL, BOOL), (STRING, STRING)], Check(library::assert_equals)),
        function("AssertEqualsApproximate", takes![(FLOAT, FLOAT)], Check(library::assert_close)),
        function("ApproxEquals", takes![(FLOAT, FLOAT) -> BOOL], Pure(|_, given| truth(library::are_close(given)))),

        function("Absolute", ONE_NUMBER, Pure(library::absolute)),
        function("Min", TWO_NUMBERS, Pure(|_, given| pick(given, number(given[0]) < number(given[1])))),
        function("Max", TWO_NUMBERS, Pure(|_, given| pick(given, number(given[0]) > number(given[1])))),
        function("Clamp", THREE_NUMBERS, Pure(library::clamp)),
        function("Round", ONE_FLOAT, Pure(|_, given| float(number(given[0]).round_ties_even()))),
        function("Floor", ONE_FLOAT, Pure(|_, given| float(number(given[0]).floor()))),
        function("Ceil", ONE_FLOAT, Pure(|_, given| float(number(given[0]).ceil()))),
        function("RoundToInt", ROUNDING, Pure(|_, given| int(number(given[0]).round_ties_even()))),
        function("FloorToInt", ROUNDING, Pure(|_, given| int(number(given[0]).floor()))),
        function("CeilToInt", ROUNDING, Pure(|_, given| int(number(given[0]).ceil()))),
        function("Sqrt", ONE_FLOAT, Pure(|_, given| float(number(given[0]).sqrt()))),
        function("Sin", ONE_FLOAT, Pure(|_, given| float(number(given[0]).sin()))),
        function("Cos", ONE_FLOAT, Pure(|_, given| float(number(given[0]).cos()))),
        function("Tan", ONE_FLOAT, Pure(|_, given| float(number(given[0]).tan()))),
        function("Pow", takes![(FLOAT, FLOAT) -> FLOAT], Pure(|_, given| {
            float(number(given[0]).powf(number(given[1])))
        })),
        function("Pi", NO_FLOAT, Pure(|_, _| float(std::f64::consts::PI))),
        function("Lerp", THREE_FLOATS, Pure(|_, given| library::lerp(floats(given), true))),
        function("LerpUnclamped", THREE_FLOATS, Pure(|_, given| library::lerp(floats(given), false))),
        function("MoveTowards", THREE_FLOATS, Pure(|_, given| library::move_towards(floats(given)))),
        function("RandomValue", NO_FLOAT, Effect(|vm, _| {
            vm.draw(Spread::between(0.0, 1.0, u32::BITS), |_, drawn| float(drawn))
        })),
        function("RandomBetween", TWO_NUMBERS, Effect(library::random_between)),

        function("ToString", takes![(INT) -> STRING, (FLOAT) -> STRING, (BOOL) -> STRING], Pure(|vm, given| {
            vm.build_text(|text| vm.write_text(given[0], text))
        })),
        function("ToUpper", RECASING, Pure(|vm, given| library::recase(vm.str(given[0]), char::to_uppercase).into())),
        function("ToLower", RECASING, Pure(|vm, given| library::recase(vm.str(given[0]), char::to_lowercase).into())),
        function("EmptyString", takes![() -> STRING], Pure(|_, _| Value::EMPTY.into())),
        function("IsEmptyString", TEXT_TEST, Pure(|vm, given| truth(vm.str(given[0]).is_empty()))),
        function("ToInt", takes![(STRING, INT) -> INT], Pure(|vm, given| {
            or_else(library::parse_int(vm.str(given[0])), given)
        })),
        function("ToFloat", takes![(STRING, FLOAT) -> FLOAT], Pure(|vm, given| {
            or_else(library::parse_float(vm.str(given[0])), given)
        })),
        function("CanConvertToInt", TEXT_TEST, Pure(|vm, given| truth(library::parse_int(vm.str(given[0])).is_some()))),
        function("CanConvertToFloat", TEXT_TEST, Pure(|vm, given| {
            truth(library::parse_float(vm.str(given[0])).is_some())
        })),

        function("GetTime", NO_FLOAT, Read(|vm, _| float(vm.clock()))),
        function("GetDeltaTime", NO_FLOAT, Pure(|_, _| float(library::FRAME_SECONDS))),
        function("Sleep", takes![(), (FLOAT)], Effect(library::sleep)),
        function("Stop", takes![()], Effect(|_, _| Ok(Outcome::End))),
    ]
};

fn truth(holds: bool) -> Answer {
    Value::bool(holds).into()
}

/// The first argument, or else the second.
fn pick(given: &[Value], first: bool) -> Answer {
    given[usize::from(!first)].into()
}

/// What was parsed, or else the second argument.
fn or_else(parsed: Option<Value>, given: &[Value]) -> Answer {
    parsed.unwrap_or(given[1]).into()
}
