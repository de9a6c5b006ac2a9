//! The slow path for the extension.

use super::convert::truth_as;
use super::fast_step::is_integral;
use super::image::{Area, Ref, Step};
use super::{Choice, Event, Output, Pc, Table, Value, Vm, VmResult};
use crate::bytecode::{Opcode, Shape, Type};

impl Vm {
    /// Runs one instruction, and gives the pc of the next.
    pub(super) fn step_extended(&mut self) -> Result<Pc, Event> {
        let step = &{ self.image.steps[self.state.pc as usize] };
        let next = self.state.pc + 1;
        let [first, second, third] = &step.refs;
        let result = match step.opcode {
            Opcode::Move => self.read(second)?,
            Opcode::Convert => {
                let value = self.read(second)?;
                self.convert(value, first.ty)?
            }
            // Joining turns its operands into text itself, without a string on the heap for each.
            Opcode::Sum if second.ty == Type::STR && third.ty == Type::STR => {
                let (a, b) =
                    (self.read(&Ref { converts: false, ..*second })?, self.read(&Ref { converts: false, ..*third })?);
                self.join(a, b)?
            }
            Opcode::Sum
            | Opcode::Difference
            | Opcode::Product
            | Opcode::Quotient
            | Opcode::ExactQuotient
            | Opcode::Remainder
            | Opcode::BitAnd
            | Opcode::BitOr
            | Opcode::BitXor
            | Opcode::ShiftLeft
            | Opcode::ShiftRight => {
                let (a, b) = (self.read(second)?, self.read(third)?);
                self.arithmetic(step.opcode, second.ty, a, b)?
            }
            Opcode::Negate => {
                let value = self.read(second)?;
                self.negate(second.ty, value)
            }
            Opcode::IsFalse => truth_as(!self.read_truth(second)?, first.ty),
            Opcode::Compare => truth_as(self.test(step, second, third)?, first.ty),
            Opcode::Is => {
                let value = self.read(second)?;
                truth_as(self.has_type(value, self.image.types[step.x as usize]), first.ty)
            }
            Opcode::Goto => return Ok(step.x),
            Opcode::GotoIf => return Ok(if self.read_truth(first)? { step.x } else { next }),
            Opcode::GotoUnless => return Ok(if self.read_truth(first)? { next } else { step.x }),
            Opcode::Branch => return Ok(if self.test(step, first, second)? { step.x } else { next }),
            Opcode::Call | Opcode::CallNamed | Opcode::CallBuiltin | Opcode::CallGame => return self.step_call(step),
            Opcode::Send | Opcode::SendChecked | Opcode::SendNamed => return Ok(self.send(step)?),
            Opcode::Return => {
                let result = self.read(first)?;
                return Ok(self.leave(result));
            }
            Opcode::Idle => {
                let ticks = self.read(first)?;
                return Ok(self.idle(ticks.as_int())?);
            }
            Opcode::Reply => {
                self.reply();
                return Ok(next);
            }
            Opcode::Ticks => Value::int(self.tick() as i32),
            Opcode::Transfer => return Ok(self.transfer(step.x)?),
            Opcode::StopExecution => return Ok(self.end()),
            Opcode::Collect => self.collect(step)?,
            Opcode::Size => {
                let collection = self.read(second)?;
                Value::int(self.size(collection)? as i32)
            }
            Opcode::LoadElement => {
                let (collection, key) = (self.read(second)?, self.read(third)?);
                self.load_element(collection, key, self.name_of(second).as_deref())?
            }
            Opcode::StoreElement => {
                let (collection, key, value) = (self.read(first)?, self.read(second)?, self.read(third)?);
                self.store_element(collection, key, value, self.name_of(first).as_deref())?;
                return Ok(next);
            }
            Opcode::Offer => return Ok(self.step_offer(step)?),
            Opcode::Menu => return self.step_menu(first),
            Opcode::Noop => return Ok(next),
            _ => match self.step_entities(step)? {
                Some(result) => result,
                None => return Ok(next),
            },
        };
        self.write(first, result)?;
        Ok(next)
    }

    fn read_truth(&mut self, operand: &Ref) -> VmResult<bool> {
        let value = self.read(operand)?;
        Ok(if is_integral(operand.ty) { value.as_int() != 0 } else { self.truth(value) })
    }

    fn test(&mut self, step: &Step, a: &Ref, b: &Ref) -> VmResult<bool> {
        let (left, right) = (self.read(a)?, self.read(b)?);
        Ok(step.test.holds(self.order(a.ty, left, right)))
    }

    /// The variable that an operand names, for an error message.
    fn name_of(&self, operand: &Ref) -> Option<String> {
        (operand.area == Area::Global && operand.ty.shape == Shape::Fixed)
            .then(|| self.image.globals[operand.index as usize].name.clone())
    }

    fn collect(&mut self, step: &Step) -> VmResult<Value> {
        let (ty, items) = (step.refs[0].ty, self.arguments(step).to_vec());
        if ty.shape != Shape::Hash {
            return Ok(self.new_array(ty.scalar, items));
        }
        let mut table = Table::new(false);
        for pair in items.chunks_exact(2) {
            table.insert(self.key(pair[0]), pair[1]);
        }
        Ok(self.new_hash(ty.scalar, table))
    }

    fn step_offer(&mut self, step: &Step) -> VmResult<Pc> {
        let [label, available, condition] = &step.refs;
        let (label, available, condition) = (self.read(label)?, self.read_truth(available)?, self.read(condition)?);
        let choice = Choice::new(self.text(label), self.state.pc, Some(step.x));
        self.push_option(Choice { available, condition: self.str(condition).into(), ..choice })?;
        Ok(self.state.pc + 1)
    }

    fn step_menu(&mut self, result: &Ref) -> Result<Pc, Event> {
        let pc = self.state.pc;
        let is_open = self.options().iter().any(|choice| choice.available);
        if !is_open && !self.options().is_empty() {
            self.emit(Output::Options { options: self.menu() });
        }
        let pick = if self.is_overruled {
            let number = self.supplied.take().and_then(|given| given.number()).unwrap_or(0.0) as usize;
            let pick = number.checked_sub(1).filter(|&pick| pick < self.options().len());
            pick.inspect(|_| self.emit(Output::Choice { number }))
        } else {
            is_open.then(|| self.take_pick()).transpose()?
        };
        let options = std::mem::take(&mut self.state.rest.options);
        self.write(result, Value::int(pick.map_or(0, |pick| pick as i32 + 1)))?;
        // An option that another routine offered cannot be jumped to, since its code would not fit this frame.
        let in_reach = |&target: &Pc| self.image.routine_at(target) == self.image.routine_at(pc);
        Ok(pick.and_then(|pick| options[pick].target).filter(in_reach).unwrap_or(pc + 1))
    }
}
