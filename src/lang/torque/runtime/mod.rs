//! What compiled TorqueScript runs on: the library that scripts call, and the [`intrinsic`]s that
//! its operators and declarations are made of.
//!
//! Among a script's values, only object ids are ints. Other numbers are floats, except that under an engine an integer
//! with more digits than its floats print is held as text.

mod classes;
mod console;
mod disk;
pub mod events;
pub mod functions;
pub mod intrinsic;
mod lifetime;
mod loading;
mod maths;
pub mod methods;
pub mod objects;
mod operators;
mod random;
mod sets;
mod strings;
mod values;
pub mod variables;
mod words;
pub mod world;

pub use values::engine;

use super::engine::Engine;
use super::{lexer, numbers};
use crate::bytecode::Scalar;
use crate::vm::{Builtin, FunctionId, Kind, Outcome, Semantics, Value, Vm, VmResult};

impl Semantics for Engine {
    fn builtins(&'static self) -> &'static [Builtin] {
        self.builtins.get_or_init(|| {
            let text = [console::BUILTINS, strings::BUILTINS, words::BUILTINS, maths::BUILTINS, operators::BUILTINS];
            let code = [variables::BUILTINS, functions::BUILTINS, loading::BUILTINS, events::BUILTINS];
            let objects = [objects::BUILTINS, methods::BUILTINS, sets::BUILTINS, lifetime::BUILTINS];
            let mut all =
                [text.concat(), code.concat(), objects.concat(), [disk::BUILTINS, random::BUILTINS].concat()].concat();
            all.retain(|builtin| self.lacks.iter().all(|name| name != builtin.name));
            all
        })
    }

    fn write_scalar(&self, scalar: Kind, out: &mut String) {
        match scalar {
            Kind::Float(number) => numbers::write(number, self.digits, out),
            Kind::Bool(truth) => out.push(if truth { '1' } else { '0' }),
            _ => {}
        }
    }

    fn write_literal(&self, scalar: Kind, out: &mut String) {
        if scalar == Kind::Null { out.push_str("\"\"") } else { self.write_scalar(scalar, out) }
    }

    fn quote(&self, text: &str) -> String {
        lexer::quote(text)
    }

    fn number(&self, text: &str) -> f64 {
        numbers::parse(text)
    }

    fn is_true(&self, text: &str) -> bool {
        numbers::parse(text) != 0.0
    }

    fn scalar_name(&self, scalar: Scalar) -> &'static str {
        match scalar {
            Scalar::Var => "value",
            Scalar::Str => "text",
            _ => "number",
        }
    }

    fn native(&self, _: Scalar) -> Scalar {
        Scalar::Float
    }

    fn folds_variables(&self) -> bool {
        true
    }

    fn folds_functions(&self) -> bool {
        true
    }

    fn max_depth(&self) -> usize {
        1024
    }

    /// The routine that starts the program, and a file's top level.
    fn outer_frames(&self) -> usize {
        2
    }

    fn fields(&self, vm: &Vm, reference: Value) -> Option<Value> {
        // A hash is never an object's name, and turning it into text to find that out would be slow.
        Some(reference)
            .filter(|&value| vm.table(value).is_none())
            .and_then(|value| Some(objects::find(vm, value)?.fields))
    }

    fn is_name(&self, text: &str) -> bool {
        objects::is_name(text)
    }

    fn picks_class(&self, field: &str) -> bool {
        methods::CLASS_FIELDS.iter().any(|name| name.eq_ignore_ascii_case(field))
    }

    fn field_value(&self, float: Value) -> Value {
        values::printed(self, float)
    }

    fn ignores_argument(&self, function: &str) -> bool {
        function == intrinsic::LEFT_OVER
    }

    fn call_unbound(&self, vm: &mut Vm, function: FunctionId, arguments: &[Value]) -> VmResult<Outcome> {
        Ok(functions::unknown(vm, vm.image().function_name(function), arguments))
    }
}
