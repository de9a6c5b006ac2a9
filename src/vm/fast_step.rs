//! An instruction's form for the fast path: sixteen bytes, specialised by type.
//!
//! There is one beside every step, so the two paths can hand over at any instruction.

use super::image::{Area, LinkedRoutine, Ref, Step};
use super::{Image, Pc, RoutineId, Shortcut};
use crate::bytecode::{Opcode, RoutineKind, Scalar, Shape, Test, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Op {
    /// Leave the fast loop, for the slow path.
    Slow,
    /// Call the slow path's code without leaving the fast loop.
    SlowInLoop,
    /// Base code, which has a loop of its own.
    Base,
    /// A store that has not run lately, or only once. See [`super::stamps`].
    Cold,
    Warm,
    /// A breakpoint.
    Trap,
    /// A breakpoint whose condition, at `a`, runs in place. `b` indexes the displaced instruction, which runs if the
    /// condition's truth equals the first zone byte. `c` is the condition's [reach](super::image::RoutineEntry::reach).
    Filter,
    /// A filter whose condition only reads. `a` is the distance to the condition. If that meets anything unusual, the
    /// full filter at `displaced[b + 1]` takes over.
    FilterLight,
    /// A filter that only compares `a` with `b`. The displaced instruction `c` runs if the test in the third zone byte
    /// holds.
    FilterInt,
    /// The same for an immediate `b`, with the test in its name.
    FilterAtLeast,
    FilterAtMost,
    FilterUnequal,
    FilterFloat,
    FilterSingle,
    /// The end of a filter's condition.
    Verdict,
    /// In a condition, a store into the global `a`, whose value is noted first.
    Journal,
    /// Stands before a store into operand `a`, and takes the slow path if that object is watched. `b` is as for a
    /// filter.
    Barrier,
    /// The same, for a store into `this`.
    BarrierThis,
    Move,
    // In these, every operand is in the frame, but for an immediate last one. That of a move is in `b` and `c`.
    MoveLocal,
    MoveImmediate,
    AddLocal,
    AddImmediate,
    SubLocal,
    MulLocal,
    MulImmediate,
    /// The divisor is positive.
    RemImmediate,
    LessLocal,
    AtMostLocal,
    LessImmediate,
    GreaterImmediate,
    EqualImmediate,
    UnequalImmediate,
    // These are [fused](super::fusion).
    /// Two moves, to slot `a` and the one after it.
    MoveTwo,
    /// The third zone byte is added to the local `a`, which is then compared with `b`.
    CountBelow,
    CountUpTo,
    CountFloat,
    /// Loads `a` from a field of the object `b`, or stores it there. `c` is the text of the field's name, and the third
    /// zone byte is the span.
    LoadField,
    StoreField,
    ToInt,
    ToFloat,
    AddInt,
    SubInt,
    MulInt,
    DivInt,
    RemInt,
    AndInt,
    OrInt,
    XorInt,
    ShlInt,
    ShrInt,
    AndBool,
    OrBool,
    AddFloat,
    SubFloat,
    MulFloat,
    DivFloat,
    AddSingle,
    SubSingle,
    MulSingle,
    DivSingle,
    /// On two ints, or two numbers. The high byte of `a` holds the opcode.
    ComputeVar,
    RemFloat,
    NegateInt,
    NegateFloat,
    NegateSingle,
    /// The third zone byte holds the type of the result.
    NotInt,
    Join,
    /// The high byte of `a` holds the test and the type of the result.
    TestInt,
    TestFloat,
    TestSingle,
    TestStr,
    Jump,
    JumpIf,
    JumpUnless,
    /// On a number of any type. The third zone byte holds the truth that jumps.
    JumpOnNumber,
    BranchLess,
    BranchAtMost,
    BranchEqual,
    BranchUnequal,
    /// The third zone byte holds the test.
    BranchFloat,
    BranchSingle,
    BranchStr,
    Call,
    CallNamed,
    // Built-in functions, by their [`Shortcut`]s.
    Query,
    Store,
    JoinName,
    LoadJoined,
    StoreJoined,
    /// Loads a field whose name is not a constant.
    LoadNamed,
    Method,
    Parent,
    Send,
    Return,
    /// From one node to another, with no detour under way.
    Transfer,
    Reply,
    Ticks,
    Size,
    LoadElement,
    StoreElement,
    LoadEntry,
    StoreEntry,
    LoadMember,
    StoreMember,
    // No instruction has these. Each takes over the rarer cases of another.
    AnyVerdict,
    /// Cleans up after a condition that is not light.
    Undo,
    /// Cleans up after a condition that has allocated, or has written a global.
    Release,
    AnyFloat,
    AnyCall,
    AnyReturn,
    AnyMethod,
    AnyParent,
    Append,
    LoadAnyField,
    StoreAnyField,
}

/// The *zones*: the four arrays that an operand's index may point into.
pub(super) const FRAME: u8 = 0;
pub(super) const GLOBALS: u8 = 1;
pub(super) const CONSTANTS: u8 = 2;
pub(super) const PROPERTIES: u8 = 3;

/// The types in which a test may give its truth, by their number in [`Op::TestInt`].
pub(super) const TRUTHS: [Type; 3] = [Type::INT, Type::BOOL, Type::FLOAT];
/// In place of an index into [`TRUTHS`]: the test is the last instruction of a filter's condition.
pub(super) const VERDICT: u32 = 3;

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct FastStep {
    pub op: Op,
    /// The zones of `a`, `b` and `c`, where those are operands. Some ops keep other data here.
    pub zones: [u8; 3],
    pub a: u32,
    pub b: u32,
    /// For a jump, the distance in instructions.
    pub c: u32,
}

impl Op {
    pub fn is_filter(self) -> bool {
        (Self::Filter as u8..=Self::FilterSingle as u8).contains(&(self as u8))
    }
}

impl FastStep {
    pub const fn bare(op: Op) -> Self {
        Self { op, zones: [FRAME; 3], a: 0, b: 0, c: 0 }
    }
}

pub(super) fn is_integral(ty: Type) -> bool {
    ty == Type::INT || ty == Type::BOOL
}

/// The zone and index of an operand, if the fast path can reach it.
pub(super) fn locate(operand: &Ref) -> Option<(u8, u32)> {
    let zone = match operand.area {
        Area::Slot | Area::Temporary | Area::Borrowed => FRAME,
        Area::Global => GLOBALS,
        Area::Constant => CONSTANTS,
        Area::Property => PROPERTIES,
        _ => return None,
    };
    Some((zone, operand.index))
}

/// An instruction with the given operands first.
fn with(op: Op, operands: &[&Ref]) -> Option<FastStep> {
    let (mut zones, mut indexes) = ([FRAME; 3], [0; 3]);
    for (position, operand) in operands.iter().enumerate() {
        (zones[position], indexes[position]) = locate(operand)?;
    }
    Some(FastStep { op, zones, a: indexes[0], b: indexes[1], c: indexes[2] })
}

/// The fast form of one instruction, within the routine that holds it. Code from the prompt only ever takes the fast
/// path as a breakpoint's condition.
pub(super) fn fast_form(image: &Image, pc: Pc, routine: Option<RoutineId>) -> FastStep {
    let (step, routine) = (&image.steps[pc as usize], routine.map(|routine| image.routine(routine)));
    let fast = match routine {
        Some(routine) if !step.base => specialise(image, step, pc, routine),
        Some(routine) if routine.borrows && step.opcode == Opcode::StopExecution => Some(FastStep::bare(Op::Verdict)),
        _ => super::fast_base::has_fast_case(step.opcode).then_some(FastStep::bare(Op::Base)),
    };
    // Where the slow path would collect garbage, the fast form must check for that too.
    let checks_gc = |fast: &FastStep| {
        matches!(fast.op, Op::Base | Op::Join | Op::ComputeVar | Op::CallNamed | Op::StoreElement | Op::StoreEntry)
            || step.opcode == Opcode::CallBuiltin
    };
    let slow_in_loop = FastStep::bare(if only_computes(image, step) { Op::SlowInLoop } else { Op::Slow });
    fast.filter(|fast| !step.allocates || checks_gc(fast)).map_or(slow_in_loop, |fast| localised(image, fast))
}

/// Whether it changes nothing but its result and what is new on the heap, though it may jump or warn.
pub(super) fn only_computes(image: &Image, step: &Step) -> bool {
    use Opcode::*;
    match step.opcode {
        Move | Convert | Sum | Difference | Product | Quotient | ExactQuotient | Remainder | BitAnd | BitOr
        | BitXor | ShiftLeft | ShiftRight | Negate | IsFalse | Compare | Is | GotoIf | GotoUnless | Branch
        | Collect | Size | LoadElement | Gather | GatherScript | Pick | LoadMember | LoadMemberChecked
        | LoadMemberNamed => true,
        Add | Subtract | Multiply | Divide | Modulus | Equal | GreaterThan | LessThan | And | Or | Xor | Not
        | JumpIfTrue | JumpIfFalse => true,
        // The built-ins of base code only read.
        FunctionReturn => image.builtin(step.x).is_some_and(|builtin| builtin.query().is_some()),
        _ => false,
    }
}

/// A form that needs no zones, if there is one.
fn localised(image: &Image, fast: FastStep) -> FastStep {
    let FastStep { op, zones, a, b, c } = fast;
    let immediate = |index| image.constant(index).as_int() as u32;
    let form = |op, a, b, c| FastStep { a, b, c, ..FastStep::bare(op) };
    match (op, zones) {
        (Op::Move, [FRAME, FRAME, _]) => form(Op::MoveLocal, a, b, 0),
        (Op::Move, [FRAME, CONSTANTS, _]) => {
            let bits = image.constant(b).bits();
            form(Op::MoveImmediate, a, bits as u32, (bits >> 32) as u32)
        }
        (Op::AddInt, [FRAME, FRAME, FRAME]) => form(Op::AddLocal, a, b, c),
        (Op::AddInt, [FRAME, FRAME, CONSTANTS]) => form(Op::AddImmediate, a, b, immediate(c)),
        (Op::SubInt, [FRAME, FRAME, FRAME]) => form(Op::SubLocal, a, b, c),
        (Op::SubInt, [FRAME, FRAME, CONSTANTS]) => form(Op::AddImmediate, a, b, immediate(c).wrapping_neg()),
        (Op::MulInt, [FRAME, FRAME, FRAME]) => form(Op::MulLocal, a, b, c),
        (Op::MulInt, [FRAME, FRAME, CONSTANTS]) => form(Op::MulImmediate, a, b, immediate(c)),
        (Op::MulInt, [FRAME, CONSTANTS, FRAME]) => form(Op::MulImmediate, a, c, immediate(b)),
        (Op::RemInt, [FRAME, FRAME, CONSTANTS]) if immediate(c) as i32 > 0 => {
            form(Op::RemImmediate, a, b, immediate(c))
        }
        (Op::BranchLess, [FRAME, FRAME, _]) => form(Op::LessLocal, a, b, c),
        (Op::BranchAtMost, [FRAME, FRAME, _]) => form(Op::AtMostLocal, a, b, c),
        (Op::BranchLess, [FRAME, CONSTANTS, _]) => form(Op::LessImmediate, a, immediate(b), c),
        (Op::BranchLess, [CONSTANTS, FRAME, _]) => form(Op::GreaterImmediate, b, immediate(a), c),
        (Op::BranchAtMost, [FRAME, CONSTANTS, _]) if let Some(above) = (immediate(b) as i32).checked_add(1) => {
            form(Op::LessImmediate, a, above as u32, c)
        }
        (Op::BranchAtMost, [CONSTANTS, FRAME, _]) if let Some(below) = (immediate(a) as i32).checked_sub(1) => {
            form(Op::GreaterImmediate, b, below as u32, c)
        }
        (Op::BranchEqual, [FRAME, CONSTANTS, _]) => form(Op::EqualImmediate, a, immediate(b), c),
        (Op::BranchUnequal, [FRAME, CONSTANTS, _]) => form(Op::UnequalImmediate, a, immediate(b), c),
        _ => fast,
    }
}

fn specialise(image: &Image, step: &Step, pc: Pc, routine: &LinkedRoutine) -> Option<FastStep> {
    let condition = routine.borrows;
    let [first, second, third] = &step.refs;
    let distance = step.x.wrapping_sub(pc);
    let call = |op, callee| Some(FastStep { a: step.top - step.count, b: callee, c: step.count, ..FastStep::bare(op) });
    // Float operations check their operands anyway, and so see to the conversion of an int.
    let converts = |operand: &Ref| operand.converts && operand.ty != Type::FLOAT;
    let plain = step.refs.iter().all(|operand| !operand.converts);
    match step.opcode {
        Opcode::Move | Opcode::Convert => moving(step),
        _ if step.destination().is_some_and(|result| result.converts) => None,
        Opcode::Sum if second.ty == Type::STR => {
            with(Op::Join, &[first, second, third]).filter(|_| third.ty == Type::STR)
        }
        Opcode::Compare if !step.refs.iter().any(converts) => {
            let op = by_type(second, third, [Op::TestInt, Op::TestFloat, Op::TestSingle, Op::TestStr])?;
            let truth = TRUTHS.iter().position(|&ty| ty == first.ty)? as u32;
            let fast = with(op, &[first, second, third]).filter(|fast| fast.a < 1 << 24)?;
            Some(FastStep { a: fast.a | u32::from(step.test.0) << 24 | truth << 28, ..fast })
        }
        Opcode::Branch if !step.refs.iter().any(converts) => {
            branching(step).map(|fast| FastStep { c: distance, ..fast })
        }
        Opcode::Goto => Some(FastStep { c: distance, ..FastStep::bare(Op::Jump) }),
        Opcode::Noop => Some(FastStep { c: 1, ..FastStep::bare(Op::Jump) }),
        Opcode::Transfer if !condition => Some(FastStep { b: step.x, ..FastStep::bare(Op::Transfer) }),
        Opcode::Call => call(Op::Call, step.x),
        Opcode::CallNamed => {
            // The first zone byte says whether a built-in of that name may answer.
            let fits = image.builtin(step.x).is_some_and(|builtin| plain && step.count as usize >= builtin.least);
            call(Op::CallNamed, step.x).map(|fast| FastStep { zones: [fits.into(), FRAME, FRAME], ..fast })
        }
        Opcode::CallBuiltin if plain => {
            let builtin = image.builtin(step.x).filter(|builtin| step.count as usize >= builtin.least)?;
            let op = match builtin.shortcut? {
                Shortcut::Join(_) if step.count == 2 => Op::JoinName,
                Shortcut::Variable(_) if step.count == 2 => Op::LoadJoined,
                Shortcut::Field(_) if step.count == 2 => Op::LoadNamed,
                Shortcut::SetVariable(_) if step.count == 3 => Op::StoreJoined,
                Shortcut::SetVariable(_) | Shortcut::SetField(_) => Op::Store,
                Shortcut::Method(_) if step.count >= 2 => Op::Method,
                // In code that borrows another call's frame, `Parent::` means a different function each time.
                Shortcut::Parent(_) if step.count >= 1 && !routine.borrows && routine.kind != RoutineKind::Inline => {
                    Op::Parent
                }
                Shortcut::Method(_) | Shortcut::Parent(_) => return None,
                _ => Op::Query,
            };
            call(op, step.x)
        }
        Opcode::GotoIf | Opcode::GotoUnless if [Type::FLOAT, Type::VAR].contains(&first.ty) => {
            let (fast, when) = (with(Op::JumpOnNumber, &[first])?, u8::from(step.opcode == Opcode::GotoIf));
            Some(FastStep { c: distance, zones: [fast.zones[0], FRAME, when], ..fast })
        }
        Opcode::Send | Opcode::SendChecked => {
            let fits = image.entries[step.y as usize].parameters == step.count;
            call(Op::Send, step.y).filter(|_| fits).map(|fast| FastStep { c: step.x, ..fast })
        }
        _ if !plain => arithmetic(step).filter(|_| second.ty == Type::FLOAT && !step.refs.iter().any(converts)),
        Opcode::GotoIf | Opcode::GotoUnless if is_integral(first.ty) => {
            let op = if step.opcode == Opcode::GotoIf { Op::JumpIf } else { Op::JumpUnless };
            with(op, &[first]).map(|fast| FastStep { c: distance, ..fast })
        }
        Opcode::Return => with(if condition { Op::Verdict } else { Op::Return }, &[first]),
        Opcode::IsFalse if is_integral(second.ty) => {
            let (fast, truth) = (with(Op::NotInt, &[first, second])?, TRUTHS.iter().position(|&ty| ty == first.ty)?);
            Some(FastStep { zones: [fast.zones[0], fast.zones[1], truth as u8], ..fast })
        }
        Opcode::Reply if !condition => Some(FastStep::bare(Op::Reply)),
        Opcode::Ticks => with(Op::Ticks, &[first]),
        Opcode::Size => with(Op::Size, &[first, second]),
        Opcode::LoadElement => {
            with(by_shape(second, third, [Op::LoadElement, Op::LoadEntry])?, &[first, second, third])
        }
        Opcode::StoreElement if third.ty == first.ty.element() => {
            with(by_shape(first, second, [Op::StoreElement, Op::StoreEntry])?, &[first, second, third])
        }
        Opcode::LoadMember | Opcode::LoadMemberChecked => member(Op::LoadMember, step),
        Opcode::StoreMember | Opcode::StoreMemberChecked => member(Op::StoreMember, step),
        _ => arithmetic(step),
    }
}

fn moving(step: &Step) -> Option<FastStep> {
    let [result, source, _] = &step.refs;
    let op = match (result.converts || step.opcode == Opcode::Convert, source.converts) {
        (false, false) if result.area == Area::None => return Some(FastStep { c: 1, ..FastStep::bare(Op::Jump) }),
        (false, false) => Op::Move,
        (true, true) => return None,
        (into, _) => match if into { result.ty } else { source.ty } {
            Type::INT => Op::ToInt,
            Type::FLOAT => Op::ToFloat,
            _ => return None,
        },
    };
    with(op, &[result, source])
}

fn by_type(a: &Ref, b: &Ref, [int, float, single, text]: [Op; 4]) -> Option<Op> {
    match a.ty {
        // Variants compare as floats do while both are numbers, and the float case takes nothing else.
        Type::FLOAT | Type::VAR => Some(float),
        _ if b.converts => None,
        Type::INT | Type::BOOL => Some(int),
        Type::SINGLE => Some(single),
        Type::STR => Some(text),
        _ => None,
    }
}

fn by_shape(collection: &Ref, key: &Ref, [array, hash]: [Op; 2]) -> Option<Op> {
    match (collection.ty.shape, key.ty) {
        (Shape::Array | Shape::Fixed, Type::INT) => Some(array),
        (Shape::Hash, Type::STR) => Some(hash),
        _ => None,
    }
}

fn branching(step: &Step) -> Option<FastStep> {
    let [a, b, _] = &step.refs;
    let op = by_type(a, b, [Op::BranchLess, Op::BranchFloat, Op::BranchSingle, Op::BranchStr])?;
    if op != Op::BranchLess {
        return with(op, &[a, b]).map(|fast| FastStep { zones: [fast.zones[0], fast.zones[1], step.test.0], ..fast });
    }
    // Ints are never unordered.
    match Test(step.test.0 & 7) {
        Test::LT => with(Op::BranchLess, &[a, b]),
        Test::GT => with(Op::BranchLess, &[b, a]),
        Test::LE => with(Op::BranchAtMost, &[a, b]),
        Test::GE => with(Op::BranchAtMost, &[b, a]),
        Test::EQ => with(Op::BranchEqual, &[a, b]),
        Test::DIFFER => with(Op::BranchUnequal, &[a, b]),
        _ => None,
    }
}

/// `c` holds the script above the property's index.
fn member(op: Op, step: &Step) -> Option<FastStep> {
    let property = u16::try_from(step.y).ok()?;
    with(op, &[&step.refs[0], &step.refs[1]]).map(|fast| FastStep { c: step.x << 16 | u32::from(property), ..fast })
}

fn arithmetic(step: &Step) -> Option<FastStep> {
    let [result, a, b] = &step.refs;
    let op = match (step.opcode, a.ty.scalar) {
        (Opcode::Sum, Scalar::Int) => Op::AddInt,
        (Opcode::Difference, Scalar::Int) => Op::SubInt,
        (Opcode::Product, Scalar::Int) => Op::MulInt,
        (Opcode::Quotient | Opcode::ExactQuotient, Scalar::Int) => Op::DivInt,
        (Opcode::Remainder, Scalar::Int) => Op::RemInt,
        (Opcode::BitAnd, Scalar::Int) => Op::AndInt,
        (Opcode::BitOr, Scalar::Int) => Op::OrInt,
        (Opcode::BitXor, Scalar::Int) => Op::XorInt,
        (Opcode::ShiftLeft, Scalar::Int) => Op::ShlInt,
        (Opcode::ShiftRight, Scalar::Int) => Op::ShrInt,
        (Opcode::Sum, Scalar::Float) => Op::AddFloat,
        (Opcode::Difference, Scalar::Float) => Op::SubFloat,
        (Opcode::Product, Scalar::Float) => Op::MulFloat,
        (Opcode::Quotient, Scalar::Float) => Op::DivFloat,
        (Opcode::Remainder, Scalar::Float) => Op::RemFloat,
        (Opcode::Negate, Scalar::Int) => return with(Op::NegateInt, &[result, a]),
        (Opcode::Negate, Scalar::Float) => return with(Op::NegateFloat, &[result, a]),
        (Opcode::Negate, Scalar::Single) => return with(Op::NegateSingle, &[result, a]),
        (Opcode::Sum | Opcode::Difference | Opcode::Product | Opcode::Quotient | Opcode::Remainder, Scalar::Var) => {
            let fast = with(Op::ComputeVar, &[result, a, b]).filter(|fast| fast.a < 1 << 24)?;
            return Some(FastStep { a: fast.a | (step.opcode as u32) << 24, ..fast });
        }
        (Opcode::BitAnd, Scalar::Bool) => Op::AndBool,
        (Opcode::BitOr, Scalar::Bool) => Op::OrBool,
        (Opcode::Sum, Scalar::Single) => Op::AddSingle,
        (Opcode::Difference, Scalar::Single) => Op::SubSingle,
        (Opcode::Product, Scalar::Single) => Op::MulSingle,
        (Opcode::Quotient, Scalar::Single) => Op::DivSingle,
        _ => return None,
    };
    with(op, &[result, a, b])
}
