//! Emitting expressions. An expression's value is an [`Arg`]: a literal or a variable that has not
//! been read yet, or the top of the stack. That is how `i = i + 1` becomes one instruction.

use super::{Builder, Label};
use crate::bytecode::{Arg, Conversion, Field, Instruction, Literal, Opcode, Operand, Place, Test, Type};

/// Whether a value of one type may stand for another as it is.
fn fits(from: Type, to: Type) -> bool {
    from == to || to == Type::VAR || (to == Type::ENTITY && from.is_entity())
}

impl Builder {
    /// The newest instruction's result operand, if `value` is that result.
    fn result_of_last(&mut self, value: Arg) -> Option<(Field, &mut Operand)> {
        let fresh = !self.is_starting() && value.on_stack() && value.conversion() == Conversion::Checked;
        let instruction = &mut self.last.as_mut().filter(|_| fresh)?.instruction;
        let mut fields = instruction.opcode.fields().iter().copied().zip(&mut instruction.operands);
        fields.find(|(field, operand)| {
            matches!(field, Field::Out | Field::Reply) && matches!(operand, Operand::Arg(arg) if arg.on_stack())
        })
    }

    /// Emits an instruction that pushes a result of this type, which is its first operand.
    pub fn compute(&mut self, opcode: Opcode, ty: Type, operands: impl IntoIterator<Item = Operand>) -> Arg {
        self.emit(opcode, [Arg::stack(ty).into()].into_iter().chain(operands));
        Arg::stack(ty)
    }

    /// The result has the type of `a`.
    pub fn binary(&mut self, opcode: Opcode, a: Arg, b: Arg) -> Arg {
        self.compute(opcode, a.ty(), [a.into(), b.into()])
    }

    /// `truth` is the language's type for the result.
    pub fn compare(&mut self, test: Test, truth: Type, a: Arg, b: Arg) -> Arg {
        self.emit(Opcode::Compare, [Operand::Test(test), Arg::stack(truth).into(), a.into(), b.into()]);
        Arg::stack(truth)
    }

    /// Calls a function by name, with `count` arguments that were pushed.
    pub fn call(&mut self, opcode: Opcode, name: &str, count: usize, result: Type) -> Arg {
        let function = self.function(name);
        self.compute(opcode, result, [function.into(), (count as u32).into()])
    }

    /// Pushes the arguments and calls a built-in. Those already on the stack must come first.
    pub fn builtin(&mut self, name: &str, arguments: &[Arg], result: Type) -> Arg {
        for &argument in arguments {
            self.push(argument);
        }
        self.call(Opcode::CallBuiltin, name, arguments.len(), result)
    }

    /// Puts a value on the stack, unless it is there already.
    pub fn push(&mut self, value: Arg) -> Arg {
        if value.on_stack() && value.conversion() == Conversion::Checked {
            return value;
        }
        self.compute(Opcode::Move, value.ty(), [value.into()])
    }

    /// Reads a variable now, because code that may change it runs before the value is used.
    pub fn pin(&mut self, value: Arg) -> Arg {
        if value.place().is_some() { self.push(value) } else { value }
    }

    /// Moves a value into a slot of its own, so that it can be read again, and in any order.
    pub fn stash(&mut self, value: Arg) -> Arg {
        if value.place().is_none() {
            return value;
        }
        let slot = self.temporary(value.ty());
        self.store(slot, value);
        slot
    }

    /// As [`Builder::stash`], but a variable stays where it is.
    pub fn unstack(&mut self, value: Arg) -> Arg {
        if value.on_stack() { self.stash(value) } else { value }
    }

    pub fn discard(&mut self, value: Arg) {
        if let Some((_, result)) = self.result_of_last(value) {
            *result = Arg::NONE.into();
        } else if value.on_stack() {
            self.emit(Opcode::Move, [Arg::NONE.into(), value.into()]);
        } else if self.is_starting() {
            self.emit(Opcode::Noop, []);
        }
    }

    /// Writes a value to a variable or the stack, converted to the target's type.
    pub fn store(&mut self, target: Arg, value: Arg) {
        let value = folded(value, target.ty());
        let clears = value == Arg::Literal(Literal::Nothing) && target.ty().is_entity();
        if !fits(value.ty(), target.ty()) && !clears {
            if value.ty() == Type::VAR && !target.on_stack() {
                self.emit(Opcode::Move, [target.with(target.ty(), Conversion::InPlace).into(), value.into()]);
            } else {
                self.emit(Opcode::Convert, [target.into(), value.into()]);
            }
        } else if let Some((Field::Out, Operand::Arg(result))) = self.result_of_last(value) {
            // The result keeps its own type, which tells `convert` and `collect` what to make.
            *result = target.with(result.ty(), Conversion::Checked);
        } else if !(target.on_stack() && value.on_stack() && value.conversion() == Conversion::Checked) {
            self.emit(Opcode::Move, [target.into(), value.into()]);
        }
    }

    /// Converts a value now, on to the stack unless it is a literal or has the type already.
    pub fn convert(&mut self, value: Arg, ty: Type) -> Arg {
        let value = folded(value, ty);
        if fits(value.ty(), ty) { retyped(value, ty) } else { self.compute(Opcode::Convert, ty, [value.into()]) }
    }

    /// Has a value converted by the instruction that reads it. This never disturbs the stack, so it
    /// serves for a left operand that already lies under the right one.
    pub fn coerce(&mut self, value: Arg, ty: Type) -> Arg {
        match folded(value, ty) {
            value if fits(value.ty(), ty) => retyped(value, ty),
            value @ Arg::Literal(_) => {
                let slot = self.temporary(ty);
                self.store(slot, value);
                slot
            }
            value => value.with(ty, Conversion::Copy),
        }
    }

    pub fn load_element(&mut self, collection: Arg, index: Arg) -> Arg {
        let reference = collection.with(collection.ty(), Conversion::Reference);
        self.compute(Opcode::LoadElement, collection.ty().element(), [reference.into(), index.into()])
    }

    pub fn store_element(&mut self, collection: Arg, index: Arg, value: Arg) {
        let reference = collection.with(collection.ty(), Conversion::Reference);
        self.emit(Opcode::StoreElement, [reference.into(), index.into(), value.into()]);
    }

    pub fn jump(&mut self, target: Label) {
        self.emit_to(Opcode::Goto, [], target);
    }

    /// Jumps if the truth of a value is `when`. A comparison just made becomes the jump itself.
    pub fn jump_if(&mut self, value: Arg, when: bool, target: Label) {
        if self.result_of_last(value).is_some()
            && let Some(last) = &mut self.last
        {
            let instruction = &mut last.instruction;
            match (instruction.opcode, &instruction.operands[..]) {
                (Opcode::Compare, [Operand::Test(test), _, a, b]) => {
                    let test = Operand::Test(if when { *test } else { test.opposite() });
                    *instruction = Instruction::new(Opcode::Branch, [test, a.clone(), b.clone(), Operand::Index(0)]);
                    last.target = Some(target);
                    return;
                }
                (Opcode::IsFalse, [_, operand]) => {
                    let opcode = if when { Opcode::GotoUnless } else { Opcode::GotoIf };
                    *instruction = Instruction::new(opcode, [operand.clone(), Operand::Index(0)]);
                    last.target = Some(target);
                    return;
                }
                _ => {}
            }
        }
        self.emit_to(if when { Opcode::GotoIf } else { Opcode::GotoUnless }, [value.into()], target);
    }

    pub fn leave(&mut self, result: Arg) {
        self.emit(Opcode::Return, [result.into()]);
    }

    /// A slot of the routine being built, or for a snippet, of the frame that it is evaluated in.
    pub fn slot(index: u32, ty: Type) -> Arg {
        Arg::at(Place::Slot(index), ty)
    }
}

/// A number literal as a literal of another number type.
fn folded(value: Arg, ty: Type) -> Arg {
    match (value, ty) {
        (Arg::Literal(Literal::Int(number)), Type::FLOAT) => Arg::Literal(Literal::Float(number.into())),
        (Arg::Literal(Literal::Int(number)), Type::SINGLE) => Arg::Literal(Literal::Single(number as f32)),
        _ => value,
    }
}

/// The same value, with a wider type. An operand that carries a conversion keeps its type.
fn retyped(value: Arg, ty: Type) -> Arg {
    if value.conversion() == Conversion::Checked { value.with(ty, Conversion::Checked) } else { value }
}
