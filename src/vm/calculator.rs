//! The VM's operators and built-ins, usable without a run, so that static analysis needs no second implementation.

use super::fast_step::is_integral;
use super::image::{Ref, Step};
use super::{Builtin, Chance, Datum, Fault, Outcome, Semantics, Settings, Spread, Value, Vm, VmResult};
use crate::bytecode::{Opcode, Test, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Arithmetic(Opcode, Type),
    /// An operator of base code.
    Base(Opcode),
    Negate(Type),
    Compare(Test, Type),
    Truth(Type),
    Convert(Type),
    /// Converts as the answer of a game function would be.
    Adopt(Type),
    /// Whether the two are the very same value.
    Same,
    /// By its index in the library, with the type wanted back.
    Builtin(u32, Type),
}

/// Its texts are never on the heap, so equal texts are equal values.
pub struct Calculator(Vm);

/// All that another thread needs to make a calculator in which the same values mean the same.
pub struct Blueprint {
    semantics: &'static dyn Semantics,
    globals: Vec<String>,
    texts: Vec<String>,
}

impl Blueprint {
    /// Copies the names of the globals, since a built-in may infer the language's release from them.
    pub fn of(vm: &Vm) -> Self {
        let globals = vm.image.globals.iter().map(|global| global.name.clone()).collect();
        Self { semantics: vm.semantics, globals, texts: Vec::new() }
    }

    pub fn build(&self) -> Calculator {
        let mut vm = Vm::empty(self.semantics, Settings::default());
        self.globals.iter().for_each(|name| _ = vm.name_global(name));
        self.texts.iter().for_each(|text| _ = vm.image.intern_text(text));
        // A built-in asks the instruction that calls it which type is wanted.
        let (opcode, test, refs) = (Opcode::CallBuiltin, Test::EQ, [Ref::NONE; 3]);
        let call = Step { opcode, base: false, allocates: false, test, refs, x: 0, y: 0, count: 0, top: 0, address: 0 };
        vm.image.steps.push(call);
        vm.asks_chance = true;
        Calculator(vm)
    }

    pub fn builtin(&self, index: u32) -> &'static Builtin {
        &self.semantics.builtins()[index as usize]
    }

    /// Adopts the texts that a calculator built from this blueprint has interned since.
    pub fn learn(&mut self, calculator: &Calculator) {
        self.texts = calculator.0.image.texts.iter().map(|text| text.to_string()).collect();
    }
}

impl Calculator {
    /// For reading values.
    pub fn vm(&self) -> &Vm {
        &self.0
    }

    pub fn text(&mut self, text: &str) -> Value {
        Value::text(self.0.image.intern_text(text))
    }

    pub fn adopt(&mut self, datum: &Datum, wanted: Type) -> VmResult<Option<Value>> {
        let value = self.0.adopt(datum, wanted)?;
        Ok(self.keep(value))
    }

    /// None for a result that is left to chance, or that is no number, truth or short text.
    pub fn apply(&mut self, operation: Operation, given: &[Value]) -> VmResult<Option<Value>> {
        let (vm, [a, b]) = (&mut self.0, [0, 1].map(|at| given.get(at).copied().unwrap_or(Value::NULL)));
        let result = match operation {
            Operation::Arithmetic(opcode, ty) => vm.arithmetic(opcode, ty, a, b)?,
            Operation::Base(opcode) => vm.base_binary(opcode, a, b)?,
            Operation::Negate(ty) => vm.negate(ty, a),
            Operation::Compare(test, ty) => Value::bool(test.holds(vm.order(ty, a, b))),
            Operation::Truth(ty) => Value::bool(if is_integral(ty) { a.as_int() != 0 } else { vm.truth(a) }),
            Operation::Convert(ty) => vm.convert(a, ty)?,
            Operation::Adopt(ty) => vm.adopt(&vm.export(a), ty)?,
            Operation::Same => Value::bool(a == b),
            Operation::Builtin(..) => match self.call(operation, given)? {
                Outcome::Value(result) => result,
                Outcome::Command { text, .. } => self.text(&text),
                _ => return Ok(None),
            },
        };
        Ok(self.keep(result))
    }

    /// The range of random numbers that a built-in draws from, given these arguments.
    pub fn spread(&mut self, draw: Operation, given: &[Value]) -> Option<Spread> {
        if let Outcome::Chance(Chance::Draw { spread, .. }) = self.call(draw, given).ok()? {
            Some(spread)
        } else {
            None
        }
    }

    /// The result of that built-in if it draws `number`.
    pub fn drawn(&mut self, draw: Operation, given: &[Value], number: f64) -> Option<Value> {
        self.0.supplied = Some(Datum::Float(number));
        let result = self.apply(draw, given);
        self.0.supplied = None;
        result.ok()?
    }

    fn call(&mut self, operation: Operation, given: &[Value]) -> VmResult<Outcome> {
        let Operation::Builtin(index, wanted) = operation else { return Err(Fault::new("that is no built-in")) };
        self.0.image.steps[0].refs[0].ty = wanted;
        let outcome = self.0.call_builtin(&self.0.semantics.builtins()[index as usize], given);
        self.0.outbox.clear();
        outcome
    }

    fn keep(&mut self, value: Value) -> Option<Value> {
        /// A loop may add to a text for ever, so a longer one is given up as unknown.
        const LONGEST: usize = 1000;
        if value.handle().is_none() {
            return Some(value);
        }
        let text = (value.is_str() && self.0.str(value).len() <= LONGEST).then(|| self.0.text(value));
        self.0.state.heap = super::heap::Heap::new(self.0.settings.max_memory);
        text.map(|text| self.text(&text))
    }
}
