//! The hot loop for base code: loads, stores, jumps and arithmetic on numbers.
//!
//! Like the sprint of the extension, it stops before any instruction that needs more. Base stacks
//! have no static depth, so every access is checked.

use super::base::clear;
use super::quick::Op;
use super::{Time, Value, Vm};
use crate::bytecode::Opcode;

/// Whether the loop has a case for this opcode.
pub(super) fn is_quick(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        Noop | NodeEntry
            | VariableLoad
            | VariableSet
            | StaticFloat
            | StaticInteger
            | ClearArguments
            | Jump
            | JumpIfTrue
            | JumpIfFalse
            | Add
            | Subtract
            | Multiply
            | Divide
            | Modulus
            | Equal
            | GreaterThan
            | LessThan
            | And
            | Or
            | Not
    )
}

impl Vm {
    /// Runs until `until`, or until an instruction that it cannot run.
    #[inline(never)]
    pub(super) fn sprint_base(&mut self, until: Time) {
        /// A deeper stack is leaking, and the general step holds it to its limit.
        const DEEPEST: usize = 256;
        let Self { image, state, patches, .. } = self;
        let code = if patches.active { &patches.code } else { &image.quick };
        let (mut pc, mut time) = (state.pc as usize, state.time);
        let (mut stack, collection_is_due) = (std::mem::take(&mut state.rest.arguments), state.heap.is_due());
        while time < until && stack.len() < DEEPEST && code[pc].op == Op::Base {
            let step = &image.steps[pc];
            let at = |depth: u32| stack.get(stack.len().wrapping_sub(depth as usize + 1)).copied();
            let numbers = || {
                Some((at(step.x)?, at(step.y)?))
                    .filter(|(a, b)| a.is_float() && b.is_float())
                    .map(|(a, b)| (a.as_float(), b.as_float()))
            };
            let truth = |depth| at(depth).and_then(Value::as_bool);
            macro_rules! some {
                ($option:expr) => {
                    match $option {
                        Some(found) => found,
                        None => break,
                    }
                };
            }
            macro_rules! push {
                ($option:expr) => {{
                    let value = some!($option);
                    stack.push(value);
                }};
            }
            let mut next = pc + 1;
            match step.opcode {
                Opcode::VariableLoad => push!(state.globals.get(step.x as usize).copied()),
                Opcode::StaticFloat | Opcode::StaticInteger => push!(image.constants.get(step.x as usize).copied()),
                Opcode::VariableSet => *some!(state.globals.get_mut(step.x as usize)) = some!(at(0)),
                Opcode::NodeEntry => *some!(state.globals.get_mut(step.x as usize)) = Value::bool(true),
                Opcode::ClearArguments => clear(&mut stack, step.x, step.y),
                Opcode::Jump => next = step.x as usize,
                Opcode::JumpIfTrue | Opcode::JumpIfFalse => {
                    if some!(truth(0)) == (step.opcode == Opcode::JumpIfTrue) {
                        next = step.x as usize;
                    }
                    stack.pop();
                }
                Opcode::Add if collection_is_due => break,
                Opcode::Add => push!(numbers().map(|(a, b)| Value::float(a + b))),
                Opcode::Subtract => push!(numbers().map(|(a, b)| Value::float(a - b))),
                Opcode::Multiply => push!(numbers().map(|(a, b)| Value::float(a * b))),
                Opcode::Divide => push!(numbers().map(|(a, b)| Value::float(a / b))),
                Opcode::Modulus => push!(numbers().map(|(a, b)| Value::float(a % b))),
                Opcode::Equal => push!(numbers().map(|(a, b)| Value::bool(a == b))),
                Opcode::GreaterThan => push!(numbers().map(|(a, b)| Value::bool(a > b))),
                Opcode::LessThan => push!(numbers().map(|(a, b)| Value::bool(a < b))),
                Opcode::And => push!(truth(step.x).zip(truth(step.y)).map(|(a, b)| Value::bool(a && b))),
                Opcode::Or => push!(truth(step.x).zip(truth(step.y)).map(|(a, b)| Value::bool(a || b))),
                Opcode::Not => push!(truth(step.x).map(|a| Value::bool(!a))),
                _ => {}
            }
            if next != pc + 1
                && let Some(tally) = &mut state.tally
            {
                tally.cover(code.len());
                tally.leap(pc + 1, next);
            }
            (pc, time) = (next, time + 1);
        }
        (state.pc, state.time, state.rest.arguments) = (pc as u32, time, stack);
    }
}
