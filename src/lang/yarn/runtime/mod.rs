//! What compiled Yarn calls as it runs, and how its values print.
//!
//! A built-in whose name is in brackets is the compiler's own: no script can spell it.

mod flow;
mod format;
mod library;
mod markup;
mod numbers;
mod saliency;
mod text;

use std::sync::LazyLock;

pub use flow::{
    COUNTED, DETOUR, HAS_ANY_CONTENT, JUMP, UNWIND, VISITED, VISITED_COUNT, content_test, hidden_name, once_name,
    split_hidden, uncounted, visit_counter,
};
pub use format::{FORMAT, FORMAT_WHOLE, has_whole_style};
pub use library::{ASSERT, DICE, Function, LIBRARY, STRING};
pub use markup::{plural_class, read as read_markup};
pub use numbers::{ADD, EQUAL, REMAINDER, WHOLE_REMAINDER};
pub use saliency::{CANDIDATE_VALUES, PICK, Saliency, candidates, explain_pick, next_pick};
pub use text::{COMMAND, LABEL, LINE, LOCALE, is_plain, markup_fault, placeholder, placeholders, template};

use crate::bytecode::Scalar;
use crate::vm::{Builtin, Kind, Semantics};

static BUILTINS: LazyLock<Vec<Builtin>> = LazyLock::new(|| {
    let own =
        [&flow::BUILTINS[..], &format::BUILTINS, &numbers::BUILTINS, &saliency::BUILTINS, &text::BUILTINS].concat();
    LIBRARY.iter().map(|function| function.builtin).chain(own).collect()
});

pub struct Rules;

impl Semantics for Rules {
    fn builtins(&self) -> &'static [Builtin] {
        &BUILTINS
    }

    fn write_scalar(&self, scalar: Kind, out: &mut String) {
        match scalar {
            Kind::Bool(truth) => out.push_str(if truth { "True" } else { "False" }),
            Kind::Int(number) => out.push_str(&number.to_string()),
            Kind::Single(number) => out.push_str(&numbers::text(number)),
            Kind::Float(number) => out.push_str(&numbers::text(number as f32)),
            _ => out.push_str("null"),
        }
    }

    /// A backslash stays in the value of a literal, so none is added here.
    fn quote(&self, text: &str) -> String {
        format!("\"{text}\"")
    }

    fn scalar_name(&self, scalar: Scalar) -> &'static str {
        match scalar {
            Scalar::Bool => "bool",
            Scalar::Int | Scalar::Single | Scalar::Float => "number",
            Scalar::Str => "string",
            Scalar::Var | Scalar::Entity | Scalar::Script(_) => "any",
        }
    }

    fn native(&self, scalar: Scalar) -> Scalar {
        if scalar == Scalar::Bool { scalar } else { Scalar::Single }
    }

    fn is_strict(&self) -> bool {
        true
    }
}
