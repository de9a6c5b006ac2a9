//! What the code may ask of its game, as far as can be told without running it.

use super::base::clear;
use super::image::{Area, Step};
use super::{Meaning, Pc, Value, Vm};
use crate::bytecode::{Field, Opcode, Type};

pub struct GameUse {
    pub pc: Pc,
    pub what: Asked,
    /// Those of a call, or the values that fill a command. [`Type::VAR`] stands for unknown.
    pub arguments: Vec<Type>,
}

pub enum Asked {
    /// With the type wanted, unless the result is unused. A name that is bound at run time may turn out to be the
    /// script's own function.
    Call { name: String, result: Option<Type> },
    /// With `{0}` for its first value, and so on.
    Command(String),
}

impl Vm {
    pub fn game_uses(&self) -> Vec<GameUse> {
        let (image, mut uses) = (&self.image, Vec::new());
        // Base code's stack, with the constants on it. It is cleared after each statement, so jumps do not matter.
        let mut stack: Vec<Option<Value>> = Vec::new();
        for (pc, step) in (0..).zip(&image.steps) {
            let call = |result| Asked::Call { name: image.function_name(step.x).into(), result };
            let is_unbound = || image.builtin(step.x).is_none();
            let found = match step.opcode {
                Opcode::CallGame | Opcode::CallNamed if step.opcode == Opcode::CallGame || is_unbound() => {
                    let result = (step.refs[0].area != Area::None).then_some(step.refs[0].ty);
                    Some((call(result), self.pushed(pc).into_iter().map(|(ty, _)| ty).collect()))
                }
                Opcode::CallBuiltin if matches!(image.meaning(pc), Some(Meaning::Command)) => {
                    self.pushed(pc).split_first().and_then(|((_, text), values)| {
                        Some((Asked::Command(self.text((*text)?)), values.iter().map(|(ty, _)| *ty).collect()))
                    })
                }
                Opcode::FunctionReturn | Opcode::FunctionNoReturn if is_unbound() => {
                    let depths = image.depth_lists[step.y as usize].iter().map(|&depth| usize::from(depth));
                    let held = depths.map(|depth| stack.iter().rev().nth(depth).copied().flatten());
                    let result = (step.opcode == Opcode::FunctionReturn).then_some(Type::VAR);
                    Some((call(result), held.map(|held| held.map_or(Type::VAR, |held| self.type_of(held))).collect()))
                }
                Opcode::RunCommand => {
                    let word = |held: &Option<Value>| match held.map(|held| self.text(held)) {
                        Some(text) if text.contains(' ') => super::json_quote(&text),
                        text => text.unwrap_or("{0}".into()),
                    };
                    let words = std::mem::take(&mut stack).iter().map(word).collect::<Vec<_>>();
                    Some((Asked::Command(words.join(" ")), Vec::new()))
                }
                _ => None,
            };
            uses.extend(found.map(|(what, arguments)| GameUse { pc, what, arguments }));
            self.follow_stack(step, &mut stack);
        }
        uses
    }

    fn follow_stack(&self, step: &Step, stack: &mut Vec<Option<Value>>) {
        use Opcode::*;
        match step.opcode {
            StaticString => stack.push(Some(Value::text(step.x))),
            StaticFloat | StaticInteger => stack.push(Some(self.image.constants[step.x as usize])),
            StaticTrue | StaticFalse => stack.push(Some(Value::bool(step.opcode == StaticTrue))),
            StaticNull | VariableLoad | FunctionReturn | Not => stack.push(None),
            opcode if step.base && opcode.fields() == [Field::Depth; 2] => stack.push(None),
            JumpIfTrue | JumpIfFalse => drop(stack.pop()),
            ClearArguments => clear(stack, step.x, step.y),
            _ => {}
        }
    }

    /// The type of each argument of a call, with its value if that is a constant.
    pub fn pushed(&self, call: Pc) -> Vec<(Type, Option<Value>)> {
        /// How far back to look. Few arguments take more instructions to work out.
        const REACH: usize = 256;
        let step = &self.image.steps[call as usize];
        let mut found = vec![None; step.count as usize];
        for earlier in self.image.steps[..call as usize].iter().rev().take(REACH) {
            let [result, source, _] = &earlier.refs;
            let writes = earlier.opcode.has_result();
            let position =
                result.index.checked_sub(step.top - step.count).filter(|_| writes && result.area == Area::Temporary);
            if let Some(slot @ None) = position.and_then(|position| found.get_mut(position as usize)) {
                let is_copy = earlier.opcode == Opcode::Move;
                let constant =
                    (is_copy && source.area == Area::Constant).then(|| self.image.constants[source.index as usize]);
                let ty = if is_copy && result.ty == Type::VAR { source.ty } else { result.ty };
                *slot = Some((constant.map_or(ty, |constant| self.type_of(constant)), constant));
            }
        }
        found.into_iter().map(|each| each.unwrap_or((Type::VAR, None))).collect()
    }
}
