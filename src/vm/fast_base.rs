//! The fast loop for base code: loads, stores, jumps and arithmetic on numbers.
//!
//! Like the [extension's](super::fast), it stops before any instruction that needs the slow path. Base stacks have no
//! static depth, so every access is checked.

use super::arithmetic::float_remainder;
use super::base::clear;
use super::condition::{GARBAGE, RunningCondition};
use super::fast_step::{FastStep, Op};
use super::{Exit, Pc, Time, Value, Vm};
use crate::bytecode::Opcode;

/// A deeper stack means that the code leaks values. The slow path then takes over, since it enforces the limit.
const DEEPEST: usize = 256;

/// Whether the loop has a case for this opcode.
pub(super) fn has_fast_case(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        Noop | NodeEntry
            | VariableLoad
            | VariableSet
            | StaticNull
            | StaticTrue
            | StaticFalse
            | StaticString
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
    /// As [`Vm::run_fast`].
    #[inline(never)]
    pub(super) fn run_fast_base(&mut self, mut fast: FastStep, until: Time) -> Exit {
        loop {
            fast = match fast.op {
                Op::Trap => return Exit::Trap,
                Op::Filter => match self.try_base_condition(fast) {
                    Ok(displaced) => displaced,
                    Err(exit) => return exit,
                },
                _ => match self.run_base::<false>(fast.op, until) {
                    _ if self.state.time >= until || self.must_pause => return Exit::Spent,
                    Op::Trap | Op::Filter => self.next_fast_step(),
                    Op::Cold | Op::Warm => return Exit::Spent,
                    _ => return Exit::Slow,
                },
            };
        }
    }

    /// Runs a breakpoint's condition, on an argument stack of its own. If the run need not pause, gives the instruction
    /// that the breakpoint displaced.
    #[inline(always)]
    fn try_base_condition(&mut self, filter: FastStep) -> Result<FastStep, Exit> {
        let (state, patches) = (&mut self.state, &mut self.patches);
        let running = RunningCondition {
            site: state.pc,
            time: state.time,
            depth: state.frames.len(),
            filter,
            heap: state.heap.mark(),
        };
        patches.arguments.clear();
        std::mem::swap(&mut patches.arguments, &mut state.rest.arguments);
        (state.pc, state.heap.threshold) = (filter.a, running.heap.bytes + GARBAGE);
        let (first, until) = (patches.guarded[filter.a as usize].op, state.time + patches.allowance);
        let is_done = self.run_base::<true>(first, until) == Op::Verdict && !self.must_pause;
        let (fuel, value) = (until - self.state.time, self.state.rest.arguments.last().copied());
        let passes = value.map(|value| self.truth(value) == (filter.zones[0] != 0)).filter(|_| is_done && fuel > 0);
        if passes.is_some() || fuel == 0 {
            std::mem::swap(&mut self.patches.arguments, &mut self.state.rest.arguments);
        }
        if passes != Some(true) {
            return Err(self.leave_condition(running, passes.is_some() || fuel == 0));
        }
        self.state.heap.release(running.heap);
        (self.state.pc, self.state.time, self.patches.allowance) = (running.site, running.time, fuel);
        Ok(self.patches.displaced[filter.b as usize])
    }

    /// Runs `op` for the next instruction and goes on from there. Gives the op of the instruction that it stops at.
    #[inline(always)]
    fn run_base<const IS_CONDITION: bool>(&mut self, mut op: Op, until: Time) -> Op {
        let (mut pc, mut time) = (self.state.pc as usize, self.state.time);
        while time < until && matches!(op, Op::Base | Op::SlowInLoop) && self.state.rest.arguments.len() < DEEPEST {
            let Some(next) =
                self.fast_base_step(pc).or_else(|| self.step_in_loop(pc as Pc, time).map(|pc| pc as usize))
            else {
                op = Op::Slow;
                break;
            };
            if let Some(tally) = self.state.tally.as_mut().filter(|_| !IS_CONDITION && next != pc + 1) {
                tally.cover(self.image.fast.len());
                tally.note_jump(pc + 1, next);
            }
            let code = if IS_CONDITION { &self.patches.guarded } else { self.patches.over(&self.image.fast) };
            (pc, time, op) = (next, time + 1, code[next].op);
        }
        (self.state.pc, self.state.time) = (pc as Pc, time);
        op
    }

    /// Runs the common case of an instruction, and gives the pc of the next. None for any other case.
    #[inline(always)]
    fn fast_base_step(&mut self, pc: usize) -> Option<usize> {
        let Self { image, state, .. } = self;
        let (step, stack) = (&image.steps[pc], &mut state.rest.arguments);
        let at = |depth: u32| stack.get(stack.len().wrapping_sub(depth as usize + 1)).copied();
        let numbers = || {
            Some((at(step.x)?, at(step.y)?))
                .filter(|(a, b)| a.is_float() && b.is_float())
                .map(|(a, b)| (a.bare_float(), b.bare_float()))
        };
        let truth = |depth| at(depth).and_then(Value::as_bool);
        let pushed = match step.opcode {
            Opcode::VariableLoad => *state.globals.get(step.x as usize)?,
            Opcode::StaticFloat | Opcode::StaticInteger => *image.constants.get(step.x as usize)?,
            Opcode::StaticNull => Value::NULL,
            Opcode::StaticTrue | Opcode::StaticFalse => Value::bool(step.opcode == Opcode::StaticTrue),
            Opcode::StaticString => Value::text(step.x),
            Opcode::VariableSet | Opcode::NodeEntry => {
                let value = if step.opcode == Opcode::NodeEntry { Value::bool(true) } else { at(0)? };
                *state.globals.get_mut(step.x as usize)? = value;
                return Some(pc + 1);
            }
            Opcode::ClearArguments => {
                clear(stack, step.x, step.y);
                return Some(pc + 1);
            }
            Opcode::Noop => return Some(pc + 1),
            Opcode::Jump => return Some(step.x as usize),
            Opcode::JumpIfTrue | Opcode::JumpIfFalse => {
                let is_taken = truth(0)? == (step.opcode == Opcode::JumpIfTrue);
                stack.pop();
                return Some(if is_taken { step.x as usize } else { pc + 1 });
            }
            Opcode::Add if !state.heap.is_due() => numbers().map(|(a, b)| Value::float(a + b))?,
            Opcode::Subtract => numbers().map(|(a, b)| Value::float(a - b))?,
            Opcode::Multiply => numbers().map(|(a, b)| Value::float(a * b))?,
            Opcode::Divide => numbers().map(|(a, b)| Value::float(a / b))?,
            Opcode::Modulus => numbers().map(|(a, b)| Value::float(float_remainder(a, b)))?,
            Opcode::Equal => numbers().map(|(a, b)| Value::bool(a == b))?,
            Opcode::GreaterThan => numbers().map(|(a, b)| Value::bool(a > b))?,
            Opcode::LessThan => numbers().map(|(a, b)| Value::bool(a < b))?,
            Opcode::And => truth(step.x).zip(truth(step.y)).map(|(a, b)| Value::bool(a && b))?,
            Opcode::Or => truth(step.x).zip(truth(step.y)).map(|(a, b)| Value::bool(a || b))?,
            Opcode::Not => Value::bool(!truth(step.x)?),
            _ => return None,
        };
        stack.push(pushed);
        Some(pc + 1)
    }
}
