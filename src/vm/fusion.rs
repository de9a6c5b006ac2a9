//! Superinstructions: a common run of instructions, done by the first of them alone.
//!
//! The other instructions keep their own forms, so a jump may land among them and the run may stop there. Time advances
//! as if each had run.

use super::fast_step::{CONSTANTS, FRAME, FastStep, Op, VERDICT, fast_form, locate};
use super::image::{Area, Ref, Step};
use super::{Image, Pc, Shortcut, Value};
use crate::bytecode::{Opcode, Test, Type};

/// The most instructions that one superinstruction covers.
pub(super) const LONGEST: Pc = 4;

impl FastStep {
    /// How many instructions it covers.
    pub fn span(self) -> Pc {
        match self.op {
            Op::LoadField | Op::StoreField => self.zones[2].into(),
            Op::MoveTwo | Op::CountBelow | Op::CountUpTo | Op::CountFloat => 2,
            _ => 1 + Pc::from(self.is_verdict()),
        }
    }

    /// Whether it is a test that ends a condition.
    pub fn is_verdict(self) -> bool {
        matches!(self.op, Op::TestInt | Op::TestFloat | Op::TestSingle | Op::TestStr) && self.a >> 28 == VERDICT
    }
}

impl Image {
    /// An instruction's fast form, without fusion.
    pub(super) fn unfused(&self, pc: Pc) -> FastStep {
        let fast = self.fast[pc as usize];
        if fast.span() == 1 { fast } else { fast_form(self, pc, self.routine_at(pc)) }
    }
}

/// The superinstruction that starts at `pc`, if any. Later instructions must have their final forms. None reaches into
/// the next routine, since no routine ends with an instruction that starts one.
pub(super) fn fused(image: &Image, pc: Pc) -> Option<FastStep> {
    let (steps, fast) = (&image.steps[pc as usize..], &image.fast[pc as usize..]);
    let (&first, &next) = (fast.first()?, fast.get(1)?);
    match first.op {
        Op::Move | Op::MoveLocal | Op::MoveImmediate => {
            let both =
                || two_moves(&steps[0], &steps[1]).filter(|_| !matches!(next.op, Op::LoadField | Op::StoreField));
            load_field(image, steps).or_else(|| store_field(image, steps)).or_else(both)
        }
        Op::TestInt | Op::TestFloat | Op::TestSingle | Op::TestStr if next.op == Op::Verdict => {
            is_same_temporary(&steps[0].refs[0], &steps[1].refs[0])
                .then_some(FastStep { a: first.a | VERDICT << 28, ..first })
        }
        Op::AddImmediate => count(first, &steps[1], pc),
        Op::AddFloat => count_float(image, first, next),
        _ => None,
    }
}

fn is_same_temporary(a: &Ref, b: &Ref) -> bool {
    a.area == Area::Temporary && a.is_same_place(b)
}

/// The destination and the source of a plain move that the fast path can make.
fn moved(step: &Step) -> Option<(&Ref, &Ref)> {
    let [result, source, _] = &step.refs;
    let is_plain = step.opcode == Opcode::Move && !result.converts && !source.converts;
    (is_plain && locate(result).is_some() && locate(source).is_some()).then_some((result, source))
}

/// The source of a move that pushes to that slot.
fn pushed(step: &Step, slot: u32) -> Option<&Ref> {
    moved(step).filter(|(result, _)| (result.area, result.index) == (Area::Temporary, slot)).map(|(_, source)| source)
}

fn text_of(image: &Image, operand: &Ref) -> Option<u32> {
    image.constants.get(operand.index as usize).filter(|_| operand.area == Area::Constant)?.as_text()
}

/// Matches some moves and then a call of a built-in with `count` arguments. Gives the call's index among `steps`, its
/// shortcut, and the slot of its first argument.
fn call_of(image: &Image, steps: &[Step], count: u32) -> Option<(usize, Shortcut, u32)> {
    let (at, call) = steps.iter().take(LONGEST as usize).enumerate().find(|(_, step)| step.opcode != Opcode::Move)?;
    let is_it = call.opcode == Opcode::CallBuiltin && call.count == count && !call.refs[0].converts;
    Some((at, image.builtin(Some(call.x).filter(|_| is_it)?)?.shortcut?, call.top - count))
}

/// Fuses the push of an object (unless it is on the stack already) and of a name, the call, and any move of its result.
fn load_field(image: &Image, steps: &[Step]) -> Option<FastStep> {
    let (at @ 1..=2, Shortcut::Field(_), slot) = call_of(image, steps, 2)? else { return None };
    let name = text_of(image, pushed(&steps[at - 1], slot + 1)?)?;
    let object = if at == 2 { locate(pushed(&steps[0], slot)?)? } else { (FRAME, slot) };
    let taken = steps.get(at + 1).and_then(moved).filter(|(_, source)| is_same_temporary(source, &steps[at].refs[0]));
    let result = taken.and_then(|(result, _)| locate(result)).unwrap_or((FRAME, slot));
    let span = at as u8 + 1 + u8::from(taken.is_some());
    Some(FastStep { op: Op::LoadField, zones: [result.0, object.0, span], a: result.1, b: object.1, c: name })
}

/// Fuses the push of a value (unless it is on the stack already), of a name and of an object, and a call whose result
/// is dropped.
fn store_field(image: &Image, steps: &[Step]) -> Option<FastStep> {
    let (at @ 2..=3, Shortcut::SetField(_), slot) = call_of(image, steps, 3)? else { return None };
    let name = text_of(image, pushed(&steps[at - 2], slot + 1)?)?;
    let object = pushed(&steps[at - 1], slot + 2).filter(|object| object.area != Area::Temporary).and_then(locate)?;
    let value = if at == 3 { locate(pushed(&steps[0], slot)?)? } else { (FRAME, slot) };
    (steps[at].refs[0].area == Area::None && !image.semantics.picks_class(image.text(name))).then_some(FastStep {
        op: Op::StoreField,
        zones: [value.0, object.0, at as u8 + 1],
        a: value.1,
        b: object.1,
        c: name,
    })
}

fn two_moves(first: &Step, second: &Step) -> Option<FastStep> {
    let slot = first.refs[0].index;
    let (b, c) = (locate(pushed(first, slot)?)?, locate(pushed(second, slot + 1)?)?);
    Some(FastStep { op: Op::MoveTwo, zones: [FRAME, b.0, c.0], a: slot, b: b.1, c: c.1 })
}

/// Fuses the foot of a loop: adding a small constant to a local, and jumping back while that is within a limit.
fn count(add: FastStep, branch: &Step, pc: Pc) -> Option<FastStep> {
    let [counter, limit, _] = &branch.refs;
    let stride =
        i8::try_from(add.c as i32).ok().filter(|_| add.a == add.b && locate(counter) == Some((FRAME, add.a)))?;
    let is_plain = branch.opcode == Opcode::Branch && counter.ty == Type::INT;
    let op = match Test(branch.test.0 & 7) {
        _ if !is_plain || counter.converts || limit.converts => return None,
        Test::LT => Op::CountBelow,
        Test::LE => Op::CountUpTo,
        _ => return None,
    };
    let (zone, b) = locate(limit)?;
    Some(FastStep { op, zones: [FRAME, zone, stride as u8], a: add.a, b, c: branch.x.wrapping_sub(pc + 1) })
}

/// The same for a float that goes up by one. The third zone byte holds the test.
fn count_float(image: &Image, add: FastStep, branch: FastStep) -> Option<FastStep> {
    let is_one = add.zones[2] == CONSTANTS && image.constant(add.c) == Value::float(1.0);
    let is_counter = |zone, index| (zone, index) == (add.zones[0], add.a);
    let counts = is_one && is_counter(add.zones[1], add.b) && is_counter(branch.zones[0], branch.a);
    // The limit is read before the counter is written.
    (branch.op == Op::BranchFloat && counts && !is_counter(branch.zones[1], branch.b))
        .then_some(FastStep { op: Op::CountFloat, ..branch })
}
