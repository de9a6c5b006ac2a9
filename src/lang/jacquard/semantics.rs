//! JavaScript's rules for numbers and text, and the one built-in function.

use crate::bytecode::Scalar;
use crate::vm::{Answer, Builtin, Kind, Meaning, Outcome, Semantics, Shortcut, Value, Vm, VmResult, visited_flag};

pub const VISITED: &str = "visited";
/// The type of every variable.
pub const ANY_TYPE: &str = "any";

static BUILTINS: [Builtin; 1] = [Builtin::new(VISITED, 1, visited)
    .with_shortcut(Shortcut::Read(peek_visited))
    .meaning(Meaning::Visits { counter: visited_flag, is_test: true })];

pub struct JavaScriptRules;

impl Semantics for JavaScriptRules {
    fn builtins(&self) -> &'static [Builtin] {
        &BUILTINS
    }

    fn write_scalar(&self, scalar: Kind, out: &mut String) {
        match scalar {
            Kind::Float(number) => out.push_str(ryu_js::Buffer::new().format(number)),
            Kind::Bool(truth) => out.push_str(if truth { "true" } else { "false" }),
            _ => out.push_str("null"),
        }
    }

    fn number(&self, text: &str) -> f64 {
        let text = text.trim_matches(|c: char| (c.is_whitespace() && c != '\u{85}') || c == '\u{feff}');
        let radix = match text.as_bytes() {
            [] => return 0.0,
            [b'0', b'x' | b'X', _, ..] => 16,
            [b'0', b'o' | b'O', _, ..] => 8,
            [b'0', b'b' | b'B', _, ..] => 2,
            _ => {
                // Rust would also take `inf` and `nan`, in any case.
                let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
                let is_number = unsigned == "Infinity" || !unsigned.starts_with(char::is_alphabetic);
                return text.parse().ok().filter(|_| is_number).unwrap_or(f64::NAN);
            }
        };
        let digits = text[2..].chars().map(|digit| digit.to_digit(radix).map_or(f64::NAN, f64::from));
        digits.fold(0.0, |number, digit| number * f64::from(radix) + digit)
    }

    fn scalar_name(&self, scalar: Scalar) -> &'static str {
        match scalar {
            Scalar::Var => ANY_TYPE,
            Scalar::Bool => "boolean",
            Scalar::Int | Scalar::Single | Scalar::Float => "number",
            Scalar::Str => "string",
            Scalar::Entity | Scalar::Script(_) => "null",
        }
    }

    fn native(&self, scalar: Scalar) -> Scalar {
        if scalar == Scalar::Bool { scalar } else { Scalar::Float }
    }
}

fn peek_visited(vm: &Vm, arguments: &[Value]) -> Answer {
    // Any other name is escaped in its flag.
    let is_plain = |node: &&str| node.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" ._".contains(&byte));
    let node = vm.as_str(arguments[0]).filter(is_plain);
    let flag = node.and_then(|node| vm.peek_named(|name| name.extend([VISITED, "(\"", node, "\")"])));
    flag.map(|flag| Value::bool(vm.truth(flag))).into()
}

fn visited(vm: &mut Vm, arguments: &[Value]) -> VmResult<Outcome> {
    let node = arguments[0];
    let flag = if node.is_str() { vm.global_named(&visited_flag(vm.str(node))) } else { Value::NULL };
    Ok(Value::bool(vm.truth(flag)).into())
}
