//! What compiled TorqueScript runs on: the library that scripts call, and the [`intrinsic`]s that
//! its operators and declarations are made of.
//!
//! Objects' ids are the only ints among a script's values. Every other number is a float.

mod classes;
mod console;
pub mod events;
pub mod functions;
pub mod intrinsic;
mod lifetime;
mod loading;
mod maths;
pub mod methods;
pub mod objects;
mod operators;
mod sets;
mod strings;
mod values;
pub mod variables;
mod words;
pub mod world;

use std::sync::LazyLock;

use super::{lexer, numbers};
use crate::bytecode::Scalar;
use crate::vm::{Builtin, FunctionId, Kind, LoadRequest, Outcome, RoutineId, Run, Semantics, Value, Vm};

pub struct Rules;

impl Semantics for Rules {
    fn builtins(&self) -> &'static [Builtin] {
        static ALL: LazyLock<Vec<Builtin>> = LazyLock::new(|| {
            let text = [console::BUILTINS, strings::BUILTINS, words::BUILTINS, maths::BUILTINS, operators::BUILTINS];
            let code = [variables::BUILTINS, functions::BUILTINS, loading::BUILTINS, events::BUILTINS];
            let objects = [objects::BUILTINS, methods::BUILTINS, sets::BUILTINS, lifetime::BUILTINS];
            [text.concat(), code.concat(), objects.concat()].concat()
        });
        &ALL
    }

    fn write_scalar(&self, scalar: Kind, out: &mut String) {
        match scalar {
            Kind::Float(number) => numbers::write(number, out),
            Kind::Bool(truth) => out.push(if truth { '1' } else { '0' }),
            _ => {}
        }
    }

    fn write_literal(&self, scalar: Kind, out: &mut String) {
        if scalar == Kind::Null { out.push_str("\"\"") } else { self.write_scalar(scalar, out) }
    }

    fn quote(&self, text: &str) -> String {
        format!("\"{}\"", lexer::escape_all(text, &['"']))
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
        // A hash is never a name, and spelling one out to find that would be slow.
        Some(reference)
            .filter(|&value| vm.table(value).is_none())
            .and_then(|value| Some(objects::find(vm, value)?.fields))
    }

    fn call_unbound(&self, vm: &mut Vm, function: FunctionId, arguments: &[Value]) -> Run<Outcome> {
        match vm.image().builtin(function) {
            Some(builtin) => vm.call_builtin(builtin, arguments),
            None => Ok(functions::unknown(vm.image().function_name(function), arguments)),
        }
    }

    fn loaded(&self, vm: &mut Vm, request: &LoadRequest, code: Option<RoutineId>) -> Run<Outcome> {
        loading::loaded(vm, request, code)
    }
}
