//! How values are named and printed: as by the C# of Unity.

use std::sync::LazyLock;

use super::tree::type_name;
use super::{functions, library, overloads};
use crate::bytecode::Scalar;
use crate::vm::{Builtin, Kind, Semantics};

static BUILTINS: LazyLock<Vec<Builtin>> = LazyLock::new(|| {
    functions::builtins().chain([library::NEXT_PASS, overloads::DISPATCH, overloads::EXPECT]).collect()
});

pub struct UnityRules;

impl Semantics for UnityRules {
    fn builtins(&self) -> &'static [Builtin] {
        &BUILTINS
    }

    fn write_scalar(&self, scalar: Kind, out: &mut String) {
        match scalar {
            Kind::Bool(truth) => out.push_str(if truth { "True" } else { "False" }),
            Kind::Int(number) => out.push_str(itoa::Buffer::new().format(number)),
            Kind::Single(number) => out.push_str(&float_text(number.into())),
            Kind::Float(number) => out.push_str(&float_text(number)),
            _ => out.push_str("null"),
        }
    }

    fn quote(&self, text: &str) -> String {
        format!("\"{text}\"")
    }

    fn scalar_name(&self, scalar: Scalar) -> &'static str {
        type_name(scalar)
    }

    fn native(&self, scalar: Scalar) -> Scalar {
        if scalar == Scalar::Float { Scalar::Single } else { scalar }
    }

    fn is_strict(&self) -> bool {
        true
    }
}

fn float_text(number: f64) -> String {
    if number.is_nan() || number == 0.0 {
        return if number == 0.0 { "0" } else { "NaN" }.into();
    }
    let sign = if number < 0.0 { "-" } else { "" };
    if number.is_infinite() {
        return format!("{sign}Infinity");
    }
    // Rust rounds a tie to even, and C# away from zero. A double has more bits than the float needs, so the next double
    // up breaks a tie and changes no other result.
    let rounded = format!("{:.6e}", number.abs().next_up());
    let (digits, exponent) = rounded.split_once('e').unwrap_or_default();
    match exponent.parse().unwrap_or(0) {
        -4..7 => format!("{sign}{}", rounded.parse().unwrap_or(number.abs())),
        exponent => format!("{sign}{}E{exponent:+03}", digits.trim_end_matches('0').trim_end_matches('.')),
    }
}
