//! What one instruction does to a path.

use super::menus::Offer;
use super::routines::Instance;
use super::{Ends, Lifted, Lifter, Path};
use crate::bytecode::{Field, Opcode, RoutineKind, Scalar, Type};
use crate::story::model::{Expr, Exprs, Form, Statement};
use crate::vm::{Area, Decoded, Operation, Pc, Ref, Value, clear};

/// An expression that outgrows these is worked out into a variable, so that nothing recurses far on it.
const MOST_DEPTH: u32 = 48;
const MOST_SIZE: u32 = 10_000;

impl Lifter<'_> {
    /// Returns the next instruction, if the path goes on.
    pub(super) fn instruction(&mut self, instance: &mut Instance, path: &mut Path) -> Lifted<Option<Pc>> {
        let step = *self.game.vm().image().decoded(path.pc);
        match step.opcode {
            Opcode::Noop => Ok(Some(path.pc + 1)),
            Opcode::StopExecution if instance.aliases.is_some() => {
                instance.ends.push((path.at, path.cells.last().copied().filter(|_| step.base).unwrap_or(Exprs::NULL)));
                Ok(None)
            }
            Opcode::StopExecution => {
                self.put(path.at, Statement::Goto(self.model.end));
                Ok(None)
            }
            Opcode::Menu | Opcode::RunOptions => self.menu(instance, path, &step).map(|()| None),
            _ if step.base => self.base(instance, path, &step),
            _ => self.extended(instance, path, &step),
        }
    }

    fn base(&mut self, instance: &mut Instance, path: &mut Path, step: &Decoded) -> Lifted<Option<Pc>> {
        let (pc, next) = (path.pc, Some(path.pc + 1));
        let below = if path.has_more { Exprs::UNKNOWN } else { Exprs::NULL };
        let argument = |path: &Path, depth: u32| path.cells.iter().rev().nth(depth as usize).copied().unwrap_or(below);
        let pushed = match step.opcode {
            Opcode::VariableLoad => self.read_global(instance, step.x),
            Opcode::StaticNull => Exprs::NULL,
            Opcode::StaticTrue => Exprs::TRUE,
            Opcode::StaticFalse => Exprs::FALSE,
            Opcode::StaticString => {
                let text = self.calculator.text(self.game.vm().image().text(step.x));
                self.constant(text)
            }
            Opcode::StaticFloat | Opcode::StaticInteger => self.imported(self.game.vm().image().constant(step.x)),
            Opcode::Not => {
                let holds = self.truth(argument(path, step.x), Type::VAR);
                self.model.exprs.not(holds)
            }
            opcode if opcode.fields() == [Field::Depth; 2] => {
                self.apply(Operation::Base(opcode), &[argument(path, step.x), argument(path, step.y)])
            }
            Opcode::VariableSet | Opcode::NodeEntry => {
                let is_entry = step.opcode == Opcode::NodeEntry;
                let value = if is_entry { Exprs::TRUE } else { path.cells.pop().unwrap_or(below) };
                self.write_global(instance, path, step.x, value)?;
                if !is_entry {
                    path.cells.push(self.read_global(instance, step.x));
                }
                return Ok(next);
            }
            Opcode::Jump => match self.game.vm().image().node_led_to(pc) {
                Some(node) if path.cells.is_empty() && !path.has_more => {
                    return self.transfer(instance, path.at, pc, node);
                }
                _ => return Ok(Some(step.x)),
            },
            Opcode::JumpIfTrue | Opcode::JumpIfFalse => {
                let holds = self.truth(path.cells.pop().unwrap_or(below), Type::VAR);
                let stays = if step.opcode == Opcode::JumpIfTrue { self.model.exprs.not(holds) } else { holds };
                let known = self.host.tests.entry(pc).or_insert(Some(stays));
                *known = known.filter(|&known| known == stays);
                return Ok(self.jump_if(instance, path, holds, step.opcode == Opcode::JumpIfTrue, step.x));
            }
            Opcode::ClearArguments => {
                path.has_more &= step.y != 255 || step.x as usize > path.cells.len();
                clear(&mut path.cells, step.x, step.y);
                return Ok(next);
            }
            Opcode::ShowText => return Ok(next),
            Opcode::ShowDialogBlock => {
                path.block = next;
                return Ok(Some(step.x));
            }
            Opcode::DialogBlockEnd => return Ok(path.block.take()),
            Opcode::PushOption => {
                self.offer(path, 1);
                return Ok(Some(step.x));
            }
            Opcode::RunCommand => {
                let ends = self.base_command(path)?;
                return Ok(self.go_on(path, ends).and(next));
            }
            Opcode::FunctionReturn | Opcode::FunctionNoReturn => {
                let depths = self.game.vm().image().depths(step);
                let arguments: Vec<_> = depths.iter().map(|&depth| argument(path, depth.into())).collect();
                let wanted = (step.opcode == Opcode::FunctionReturn).then_some(Type::VAR);
                let ends = self.function(instance, path, step, &arguments, wanted)?;
                match self.go_on(path, ends) {
                    Some(result) if wanted.is_some() => result,
                    result => return Ok(result.and(next)),
                }
            }
            opcode => return self.refuse(pc, &format!("the instruction `{}`", opcode.name())),
        };
        let pushed = self.bounded(path, pushed);
        path.cells.push(pushed);
        Ok(next)
    }

    fn extended(&mut self, instance: &mut Instance, path: &mut Path, step: &Decoded) -> Lifted<Option<Pc>> {
        let (pc, next, [result, second, _]) = (path.pc, Some(path.pc + 1), step.refs);
        let has_result = step.opcode.fields().iter().any(|field| matches!(field, Field::Out | Field::Reply));
        let mut given = [Exprs::NULL; 3];
        for (value, operand) in given.iter_mut().zip(&step.refs[usize::from(has_result)..]) {
            *value = self.read(instance, path, operand)?;
        }
        let [a, b, _] = given;
        let value = match step.opcode {
            Opcode::Move => a,
            Opcode::Convert => self.apply(Operation::Convert(result.ty), &[a]),
            Opcode::BitAnd | Opcode::BitOr if second.ty == Type::BOOL => {
                let terms = [a, b].map(|term| self.truth(term, Type::BOOL));
                self.model.exprs.join(step.opcode == Opcode::BitOr, terms)
            }
            opcode if (Opcode::Sum as u8..=Opcode::ShiftRight as u8).contains(&(opcode as u8)) => {
                let value = self.apply(Operation::Arithmetic(opcode, second.ty), &[a, b]);
                let divides = matches!(opcode, Opcode::Quotient | Opcode::ExactQuotient | Opcode::Remainder);
                if divides && second.ty == Type::INT && !self.is_safe_divisor(b) {
                    let Some(at) = self.unless_it_fails(path.at, pc, value) else { return Ok(None) };
                    path.at = at;
                }
                value
            }
            Opcode::Negate => self.apply(Operation::Negate(second.ty), &[a]),
            Opcode::IsFalse => {
                let holds = self.truth(a, second.ty);
                let fails = self.model.exprs.not(holds);
                self.truth_as(fails, result.ty)
            }
            Opcode::Compare => {
                let holds = self.apply(Operation::Compare(step.test, second.ty), &[a, b]);
                self.truth_as(holds, result.ty)
            }
            Opcode::Goto => return Ok(Some(step.x)),
            Opcode::GotoIf | Opcode::GotoUnless => {
                let holds = self.truth(a, step.refs[0].ty);
                return Ok(self.jump_if(instance, path, holds, step.opcode == Opcode::GotoIf, step.x));
            }
            Opcode::Branch => {
                let holds = self.apply(Operation::Compare(step.test, step.refs[0].ty), &[a, b]);
                return Ok(self.jump_if(instance, path, holds, true, step.x));
            }
            Opcode::Return => {
                instance.ends.push((path.at, a));
                return Ok(None);
            }
            Opcode::Transfer => return self.transfer(instance, path.at, pc, step.x),
            Opcode::Offer => {
                path.offers.push(Offer { pc, available: self.truth(b, second.ty) });
                return Ok(next);
            }
            Opcode::Call | Opcode::CallBuiltin | Opcode::CallGame => {
                let arguments = path.cells.split_off((step.top - step.count) as usize);
                let ends = match step.opcode {
                    Opcode::Call => self.call_from(instance, path, step.x, arguments)?,
                    _ => self.function(
                        instance,
                        path,
                        step,
                        &arguments,
                        (result.area != Area::None).then_some(result.ty),
                    )?,
                };
                let Some(value) = self.go_on(path, ends) else { return Ok(None) };
                value
            }
            opcode => return self.refuse(pc, &format!("the instruction `{}`", opcode.name())),
        };
        self.write(instance, path, &result, value).map(|()| next)
    }

    fn call_from(
        &mut self,
        instance: &Instance,
        path: &mut Path,
        routine: u32,
        mut arguments: Vec<Expr>,
    ) -> Lifted<Ends> {
        let kind = self.game.vm().image().routine(routine).kind;
        if kind == RoutineKind::Node {
            self.before_detour(instance, path)?;
        } else if kind != RoutineKind::Computed || self.host.functions_act {
            self.spill_readers(path, |_, variable| variable.kind.lasts());
        }
        arguments.iter_mut().for_each(|argument| *argument = self.spill(&mut path.at, *argument));
        self.call(path.at, routine, &arguments, false)
    }

    /// A node takes and gives no values, and may run the caller's code again.
    pub(super) fn before_detour(&mut self, instance: &Instance, path: &mut Path) -> Lifted<()> {
        if instance.aliases.is_some() || !path.offers.is_empty() {
            return self.refuse(path.pc, "a detour here");
        }
        path.cells.fill(Exprs::UNKNOWN);
        Ok(())
    }

    pub(super) fn transfer(&mut self, instance: &Instance, at: u32, pc: Pc, node: u32) -> Lifted<Option<Pc>> {
        if instance.aliases.is_some() {
            return self.refuse(pc, "a jump by the host file");
        }
        let entry = self.node_entry(node);
        self.put(at, Statement::Goto(entry));
        Ok(None)
    }

    /// Merges `ends` into the path, and returns their result.
    fn go_on(&mut self, path: &mut Path, ends: Ends) -> Option<Expr> {
        let result;
        (path.at, result) = self.merge(ends)?;
        Some(result)
    }

    fn jump_if(
        &mut self,
        instance: &mut Instance,
        path: &mut Path,
        holds: Expr,
        wanted: bool,
        target: Pc,
    ) -> Option<Pc> {
        let jumps = if wanted { holds } else { self.model.exprs.not(holds) };
        if jumps <= Exprs::TRUE {
            return Some(if jumps == Exprs::TRUE { target } else { path.pc + 1 });
        }
        let stays = self.model.exprs.not(jumps);
        let [on, away] = self.test(path.at, stays);
        instance.paths.push(Path { at: away, pc: target, ..path.clone() });
        path.at = on;
        Some(path.pc + 1)
    }

    /// Whether a value is true, as a condition.
    pub(super) fn truth(&mut self, value: Expr, ty: Type) -> Expr {
        match self.model.exprs.form(value).clone() {
            Form::Unknown | Form::Not(_) | Form::Joined { .. } | Form::Apply(Operation::Truth(_), _) => value,
            form if form.comparison().is_some() => value,
            Form::Apply(Operation::Convert(Type::INT), parts) if self.model.exprs.facts(parts[0]).ty == Type::BOOL => {
                self.truth(parts[0], Type::BOOL)
            }
            Form::Apply(Operation::Base(opcode @ (Opcode::And | Opcode::Or)), parts) => {
                let terms = [parts[0], parts[1]].map(|term| self.truth(term, Type::VAR));
                self.model.exprs.join(opcode == Opcode::Or, terms)
            }
            _ => self.apply(Operation::Truth(ty), &[value]),
        }
    }

    fn truth_as(&mut self, holds: Expr, ty: Type) -> Expr {
        let ty = if matches!(ty.scalar, Scalar::Bool | Scalar::Float) { ty } else { Type::INT };
        self.apply(Operation::Convert(ty), &[holds])
    }

    pub(super) fn is_safe_divisor(&self, divisor: Expr) -> bool {
        self.model.exprs.constant(divisor).is_some_and(|value: Value| self.calculator.vm().number(value) >= 1.0)
    }

    fn bounded(&mut self, path: &mut Path, value: Expr) -> Expr {
        let facts = self.model.exprs.facts(value);
        if facts.depth > MOST_DEPTH || facts.size > MOST_SIZE { self.spill(&mut path.at, value) } else { value }
    }

    fn read(&mut self, instance: &Instance, path: &Path, operand: &Ref) -> Lifted<Expr> {
        let value = match operand.area {
            Area::None => Exprs::NULL,
            Area::Slot | Area::Temporary => path.cells.get(operand.index as usize).copied().unwrap_or(Exprs::UNKNOWN),
            Area::Global => self.read_global(instance, operand.index),
            Area::Constant => self.imported(self.game.vm().image().constant(operand.index)),
            _ => return self.refuse(path.pc, "the use of an entity"),
        };
        Ok(if operand.converts { self.apply(Operation::Convert(operand.ty), &[value]) } else { value })
    }

    pub(super) fn write(&mut self, instance: &Instance, path: &mut Path, operand: &Ref, value: Expr) -> Lifted<()> {
        let value = if operand.converts { self.apply(Operation::Convert(operand.ty), &[value]) } else { value };
        let (value, index) = (self.bounded(path, value), operand.index as usize);
        match operand.area {
            Area::None => {}
            Area::Slot | Area::Temporary => {
                path.cells.resize(path.cells.len().max(index + 1), Exprs::NULL);
                path.cells[index] = value;
            }
            Area::Global => {
                // The operands that it has popped are gone.
                let step = self.game.vm().image().decoded(path.pc + 1);
                path.cells.truncate(step.top as usize);
                self.write_global(instance, path, operand.index, value)?
            }
            _ => return self.refuse(path.pc, "the use of an entity"),
        }
        Ok(())
    }

    fn read_global(&mut self, instance: &Instance, global: u32) -> Expr {
        if let Some(&argument) = instance.aliases.as_ref().and_then(|aliases| aliases.get(&global)) {
            return argument;
        }
        let var = self.global(global);
        self.load(var)
    }

    fn write_global(&mut self, instance: &Instance, path: &mut Path, global: u32, value: Expr) -> Lifted<()> {
        if instance.aliases.as_ref().is_some_and(|aliases| aliases.contains_key(&global)) {
            return Err("nothing can be proved of a `do` that sets its own parameter".into());
        }
        let var = self.global(global);
        self.spill_readers(path, |other, _| other == var);
        path.at = self.assign(path.at, var, value);
        Ok(())
    }
}
