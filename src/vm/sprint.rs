//! The interpreter's hot loop, and the crate's only `unsafe` code.
//!
//! It runs the common cases of the extension, and stops *before* any instruction that needs more:
//! the general step then runs that one. Checking each fetch and each operand would make it about
//! half as fast. These guarantees make the checks needless:
//!
//! - **Code.** The verifier saw that every jump lands on an instruction of its own routine and that
//!   no routine runs off its end. Frames return to the instruction after a call.
//! - **Frame operands.** The verifier bounds every slot and stack depth by the routine's frame size,
//!   and no frame is entered unless the stack holds that many values and the spare ones. A thread keeps
//!   as much for each of its frames. A filter's operands are held to the same bound when it is armed.
//! - **Globals and constants.** The linker made those indexes, and neither table shrinks below them.
//! - **Properties.** A routine's `reach` bounds its property operands, and it only sprints while
//!   `this` has that many. An entity's properties never move, and nothing is freed during a sprint.
//! - **The tally** is made to cover every instruction, and one more, before the loop starts.
//!
//! Types need no guarantee: a value of the wrong type gives a wrong number or a failed look-up.

#![allow(unsafe_code)]

use std::cmp::Ordering;
use std::rc::Rc;

use super::arithmetic::compute_numbers;
use super::calls::SPARE_SLOTS;
use super::convert::{scalar_default, truth_as};
use super::heap::Heap;
use super::quick::{FRAME, Op, PROPERTIES, Quick, TRUTHS};
use super::tally::Edge;
use super::{Frame, Object, Pc, Time, Value, Values, Vm};
use crate::bytecode::Test;

/// The properties of `this`, if it has as many as a routine reaches for.
#[inline(always)]
fn properties(heap: &mut Heap, this: Value, reach: u32) -> Option<*mut Value> {
    match heap.get_mut(this) {
        Some(Object::Entity(entity)) if entity.properties.len() >= reach as usize => {
            Some(entity.properties.as_mut_ptr())
        }
        _ => None,
    }
}

impl Vm {
    /// Runs until `until`, or until an instruction that it cannot run. If it `COUNTS`, each leap goes on the tally.
    /// False if any condition at that instruction is known not to hold.
    #[inline(never)]
    pub(super) fn sprint<const COUNTS: bool>(&mut self, until: Time) -> bool {
        let max_frames = self.max_frames();
        let Self { image, state, patches, floor, settings, .. } = self;
        let Some(top) = state.frames.last().copied() else { return true };
        let code = if patches.active { patches.code.as_ptr() } else { image.quick.as_ptr() };
        let stack = state.stack.as_mut_ptr();
        let reach = image.entries[top.routine as usize].reach;
        let this = match properties(&mut state.heap, top.this, reach) {
            None if reach > 0 => return true,
            found => found.unwrap_or(stack),
        };
        let tally = match &mut state.tally {
            Some(tally) if COUNTS => {
                tally.cover(image.quick.len());
                // So that adding an instruction's address gives its edge, with no index to work out.
                const { assert!(size_of::<Edge>() == size_of::<Quick>()) };
                tally.steps.as_mut_ptr().wrapping_byte_sub(code.addr())
            }
            None if COUNTS => return true,
            _ => std::ptr::null_mut(),
        };
        let mut fuel = until - state.time;
        // While a condition runs in place: the breakpoint's instruction, and the fuel left there.
        let mut filtering: Option<(*const Quick, u64)> = None;

        // SAFETY: as the module's documentation lays out.
        unsafe {
            let mut zones =
                [stack.add(top.base as usize), state.globals.as_mut_ptr(), image.constants.as_mut_ptr(), this];
            let mut ip = code.add(state.pc as usize);
            let mut quick = &*ip;

            macro_rules! cell {
                ($position:literal, $index:expr) => {
                    *zones.get_unchecked(usize::from(quick.zones[$position])).add($index as usize)
                };
            }
            macro_rules! a {
                () => {
                    cell!(0, quick.a)
                };
            }
            macro_rules! b {
                () => {
                    cell!(1, quick.b)
                };
            }
            macro_rules! c {
                () => {
                    cell!(2, quick.c)
                };
            }

            'run: loop {
                macro_rules! go {
                    ($target:expr) => {{
                        ip = $target;
                        quick = &*ip;
                        fuel -= 1;
                        if fuel == 0 {
                            break 'run;
                        }
                        continue 'run;
                    }};
                }
                macro_rules! leap {
                    ($target:expr) => {{
                        let target: *const Quick = $target;
                        if COUNTS {
                            (*tally.wrapping_byte_add(ip.addr()).add(1)).ends += 1;
                            (*tally.wrapping_byte_add(target.addr())).starts += 1;
                        }
                        go!(target)
                    }};
                }
                macro_rules! set {
                    ($value:expr) => {{
                        a!() = $value;
                        go!(ip.add(1))
                    }};
                }
                macro_rules! some {
                    ($option:expr) => {
                        match $option {
                            Some(found) => found,
                            None => break 'run,
                        }
                    };
                }
                macro_rules! branch {
                    ($taken:expr) => {{
                        if $taken {
                            // Keeps this a real branch: a conditional move would stall the next fetch.
                            std::hint::black_box(());
                            leap!(ip.offset(quick.c as i32 as isize))
                        }
                        go!(ip.add(1))
                    }};
                }
                macro_rules! int {
                    ($method:path) => {
                        set!(Value::int($method(b!().as_int(), c!().as_int())))
                    };
                }
                macro_rules! single {
                    ($operator:tt) => { set!(Value::single(b!().as_single() $operator c!().as_single())) };
                }
                // Whatever is not a number reads as a NaN, so one test covers both operands.
                macro_rules! float {
                    ($operator:tt) => {{
                        let result = b!().as_float() $operator c!().as_float();
                        if result.is_nan() {
                            break 'run;
                        }
                        set!(Value::float(result))
                    }};
                }
                macro_rules! text {
                    ($value:expr) => {
                        &**some!(state.heap.str($value, &image.texts))
                    };
                }
                macro_rules! test {
                    ($ordering:expr) => {{
                        let truth = Test((quick.a >> 24) as u8 & 15).holds($ordering);
                        cell!(0, quick.a & 0xff_ffff) = truth_as(truth, *TRUTHS.get_unchecked(quick.a as usize >> 28));
                        go!(ip.add(1))
                    }};
                }
                macro_rules! enter {
                    ($routine:expr, $given:expr, $this:expr, $other:expr) => {{
                        let (routine, this, other) = ($routine, $this, $other);
                        let entry = image.entries.get_unchecked(routine as usize);
                        let slots = zones[usize::from(FRAME)].add(quick.a as usize);
                        let base = slots.offset_from(stack) as usize;
                        let depth = state.frames.len();
                        if depth >= max_frames
                            || depth == state.frames.capacity()
                            || base + (entry.frame_size + SPARE_SLOTS) as usize > state.stack.len()
                        {
                            break 'run;
                        }
                        if entry.reach > 0 {
                            zones[usize::from(PROPERTIES)] = some!(properties(&mut state.heap, this, entry.reach));
                        }
                        let mut slot = entry.parameters.min($given);
                        while slot < entry.slots {
                            // Volatile, or this becomes a call of memset, which costs more than it saves.
                            slots.add(slot as usize).write_volatile(Value::NULL);
                            slot += 1;
                        }
                        let caller = ip.offset_from(code) as Pc;
                        let frame = Frame {
                            born: until - fuel + 1,
                            routine,
                            caller,
                            base: base as u32,
                            this,
                            other,
                            ..Frame::OUTERMOST
                        };
                        state.frames.as_mut_ptr().add(depth).write(frame);
                        state.frames.set_len(depth + 1);
                        zones[usize::from(FRAME)] = slots;
                        leap!(code.add(entry.pc as usize))
                    }};
                }
                macro_rules! frame {
                    () => {
                        state.frames.last().unwrap_unchecked()
                    };
                }
                macro_rules! member {
                    ($entity:expr) => {
                        match state.heap.get_mut($entity) {
                            Some(Object::Entity(entity))
                                if entity.alive && u32::from(entity.script) == quick.c >> 16 =>
                            {
                                some!(entity.properties.get_mut(quick.c as usize & 0xffff))
                            }
                            _ => break 'run,
                        }
                    };
                }
                macro_rules! shield {
                    ($object:expr) => {{
                        let handle = some!($object.handle());
                        for &shielded in &patches.shielded {
                            if shielded == handle {
                                break 'run;
                            }
                        }
                        quick = patches.displaced.get_unchecked(quick.b as usize);
                    }};
                }

                match quick.op {
                    Op::Slow | Op::Base | Op::Trap => break,
                    Op::Filter => {
                        filtering = Some((ip, fuel));
                        fuel = u64::MAX;
                        ip = code.add(quick.a as usize);
                        quick = &*ip;
                    }
                    Op::Verdict => {
                        let (verdict, passes) = (a!(), (*some!(filtering).0).c as i32);
                        if !(verdict == Value::int(passes)
                            || verdict == Value::bool(passes != 0)
                            || verdict == Value::float(passes.into()))
                        {
                            break;
                        }
                        (ip, fuel) = some!(filtering.take());
                        quick = patches.displaced.get_unchecked((*ip).b as usize);
                    }
                    Op::Shield => shield!(a!()),
                    Op::ShieldThis => shield!(frame!().this),
                    Op::Move => set!(b!()),
                    Op::ToInt => {
                        set!(Value::int(some!(b!().as_number()) as i64 as i32))
                    }
                    Op::ToFloat => set!(Value::float(some!(b!().as_number()))),
                    Op::AddInt => int!(i32::wrapping_add),
                    Op::SubInt => int!(i32::wrapping_sub),
                    Op::MulInt => int!(i32::wrapping_mul),
                    Op::DivInt => set!(Value::int(some!(b!().as_int().checked_div(c!().as_int())))),
                    Op::RemInt => set!(Value::int(some!(b!().as_int().checked_rem(c!().as_int())))),
                    Op::AndInt => int!(std::ops::BitAnd::bitand),
                    Op::OrInt => int!(std::ops::BitOr::bitor),
                    Op::XorInt => int!(std::ops::BitXor::bitxor),
                    Op::ShlInt => set!(Value::int(b!().as_int().wrapping_shl(c!().as_int() as u32))),
                    Op::ShrInt => set!(Value::int(b!().as_int().wrapping_shr(c!().as_int() as u32))),
                    Op::AndBool => set!(Value::bool(b!().as_int() & c!().as_int() != 0)),
                    Op::OrBool => set!(Value::bool(b!().as_int() | c!().as_int() != 0)),
                    Op::RemFloat => float!(%),
                    Op::NegateInt => set!(Value::int(b!().as_int().wrapping_neg())),
                    Op::NegateFloat => set!(Value::float(-some!(b!().as_number()))),
                    Op::NegateSingle => set!(Value::single(-b!().as_single())),
                    Op::NotInt => {
                        set!(truth_as(b!().as_int() == 0, *TRUTHS.get_unchecked(usize::from(quick.zones[2]))))
                    }
                    Op::ComputeVar | Op::Shortcut if state.heap.is_due() => break,
                    Op::ComputeVar => {
                        cell!(0, quick.a & 0xff_ffff) = some!(compute_numbers((quick.a >> 24) as u8, b!(), c!()));
                        go!(ip.add(1))
                    }
                    Op::Shortcut => {
                        let shortcut = some!(some!(image.functions.get_unchecked(quick.b as usize).builtin).shortcut);
                        let slots = zones[usize::from(FRAME)].add(quick.a as usize);
                        // A condition must leave the heap as it is.
                        let limit = if filtering.is_some() { 0 } else { settings.max_memory };
                        let mut values = Values { heap: &mut state.heap, texts: &image.texts, limit };
                        *slots = some!(shortcut(&mut values, std::slice::from_raw_parts(slots, quick.c as usize)));
                        go!(ip.add(1))
                    }
                    Op::AddFloat => float!(+),
                    Op::SubFloat => float!(-),
                    Op::MulFloat => float!(*),
                    Op::DivFloat => float!(/),
                    Op::AddSingle => single!(+),
                    Op::SubSingle => single!(-),
                    Op::MulSingle => single!(*),
                    Op::DivSingle => single!(/),
                    Op::Join => set!(some!(join(&mut state.heap, &image.texts, [b!(), c!()], settings.max_memory))),
                    Op::TestInt => test!(Some(b!().as_int().cmp(&c!().as_int()))),
                    Op::TestFloat => test!(Some(some!(b!().as_float().partial_cmp(&c!().as_float())))),
                    Op::TestSingle => test!(b!().as_single().partial_cmp(&c!().as_single())),
                    Op::TestStr => test!(order(text!(b!()), text!(c!()), Test((quick.a >> 24) as u8 & 15))),
                    Op::Jump => leap!(ip.offset(quick.c as i32 as isize)),
                    Op::JumpIf => branch!(a!().as_int() != 0),
                    Op::JumpUnless => branch!(a!().as_int() == 0),
                    Op::JumpOnNumber => branch!((some!(a!().as_number()) != 0.0) == (quick.zones[2] != 0)),
                    Op::BranchLess => branch!(a!().as_int() < b!().as_int()),
                    Op::BranchAtMost => branch!(a!().as_int() <= b!().as_int()),
                    Op::BranchEqual => branch!(a!().as_int() == b!().as_int()),
                    Op::BranchUnequal => branch!(a!().as_int() != b!().as_int()),
                    Op::BranchFloat => {
                        branch!(Test(quick.zones[2]).holds(Some(some!(a!().as_float().partial_cmp(&b!().as_float())))))
                    }
                    Op::BranchSingle => {
                        branch!(Test(quick.zones[2]).holds(a!().as_single().partial_cmp(&b!().as_single())))
                    }
                    Op::BranchStr => {
                        branch!(Test(quick.zones[2]).holds(order(text!(a!()), text!(b!()), Test(quick.zones[2]))))
                    }
                    Op::Call => enter!(quick.b, quick.c, frame!().this, frame!().other),
                    Op::CallNamed if state.heap.is_due() => break,
                    Op::CallNamed => enter!(
                        some!(*some!(state.rest.bindings.get(quick.b as usize))),
                        quick.c,
                        frame!().this,
                        frame!().other
                    ),
                    Op::Send => {
                        let receiver = *zones[usize::from(FRAME)].add(quick.a as usize);
                        match state.heap.objects.get(some!(receiver.as_entity()) as usize) {
                            Some(Object::Entity(entity)) if entity.alive && u32::from(entity.script) == quick.c => {}
                            _ => break,
                        }
                        enter!(quick.b, u32::MAX, receiver, frame!().this)
                    }
                    Op::Return => {
                        let depth = state.frames.len() - 1;
                        let callee = state.frames.get_unchecked(depth);
                        if depth <= *floor || callee.repeats {
                            break;
                        }
                        let (result, caller) = (a!(), state.frames.get_unchecked(depth - 1));
                        let reach = image.entries.get_unchecked(caller.routine as usize).reach;
                        if reach > 0 {
                            zones[usize::from(PROPERTIES)] = some!(properties(&mut state.heap, caller.this, reach));
                        }
                        *zones[usize::from(FRAME)] = result;
                        zones[usize::from(FRAME)] = stack.add(caller.base as usize);
                        let resume = code.add(callee.caller as usize + 1);
                        state.frames.set_len(depth);
                        leap!(resume)
                    }
                    // `Vm::transfer` also clears a block, a menu and arguments, which only base code sets.
                    Op::Transfer => {
                        let entry = &image.entries[quick.b as usize];
                        let [frame] = &mut state.frames[..] else { break };
                        if *floor > 0
                            || entry.reach > 0
                            || (entry.frame_size + SPARE_SLOTS) as usize > state.stack.len()
                        {
                            break;
                        }
                        *frame = Frame { routine: quick.b, caller: ip.offset_from(code) as Pc, ..Frame::OUTERMOST };
                        zones[usize::from(FRAME)] = stack;
                        for slot in 0..entry.slots {
                            // Volatile, as in a call.
                            stack.add(slot as usize).write_volatile(Value::NULL);
                        }
                        leap!(code.add(entry.pc as usize))
                    }
                    Op::Reply => {
                        state.frames.last_mut().unwrap_unchecked().has_replied = true;
                        state.scheduler.note_reply(state.frames.len() - 1);
                        go!(ip.add(1))
                    }
                    Op::Ticks => set!(Value::int(state.scheduler.tick as i32)),
                    Op::Size => match state.heap.get(b!()) {
                        Some(Object::Array(array)) => set!(Value::int(array.items.len() as i32)),
                        Some(Object::Hash { table, .. }) => set!(Value::int(table.len() as i32)),
                        _ => break,
                    },
                    Op::LoadElement => match state.heap.get(b!()) {
                        Some(Object::Array(array)) => set!(*some!(array.items.get(c!().as_int() as usize))),
                        _ => break,
                    },
                    Op::StoreElement | Op::StoreEntry if state.heap.is_due() => break,
                    Op::StoreElement => {
                        let Some(Object::Array(array)) = state.heap.get_mut(a!()) else { break };
                        let (index, value) = (b!().as_int() as usize, c!());
                        if let Some(item) = array.items.get_mut(index) {
                            *item = value;
                        } else if index == array.items.len()
                            && index < array.items.capacity()
                            && !array.fixed
                            && (index + 1) * size_of::<Value>() < settings.max_memory
                        {
                            array.items.as_mut_ptr().add(index).write(value);
                            array.items.set_len(index + 1);
                            state.heap.bytes += size_of::<Value>();
                        } else {
                            break;
                        }
                        go!(ip.add(1))
                    }
                    Op::LoadEntry => set!(some!(load_entry(&state.heap, b!(), text!(c!())))),
                    Op::StoreEntry => {
                        some!(store_entry(&mut state.heap, &image.texts, [a!(), b!(), c!()]));
                        go!(ip.add(1))
                    }
                    Op::LoadMember => set!(*member!(b!())),
                    Op::StoreMember => {
                        let value = b!();
                        *member!(a!()) = value;
                        go!(ip.add(1))
                    }
                }
            }

            // A condition that held, or that could not be run here, leaves us at its breakpoint.
            (ip, fuel) = filtering.unwrap_or((ip, fuel));
            state.pc = ip.offset_from(code) as Pc;
        }
        state.time = until - fuel;
        filtering.is_some()
    }
}

/// Enough of an ordering to decide `test`: equality alone is much cheaper to find.
#[inline]
fn order(a: &str, b: &str, test: Test) -> Option<Ordering> {
    if test == Test::EQ || test == Test::NE { (a == b).then_some(Ordering::Equal) } else { Some(a.cmp(b)) }
}

/// Joins two strings or ints, if the result is short and no collection is due.
#[inline(never)]
fn join(heap: &mut Heap, texts: &[Rc<str>], parts: [Value; 2], limit: usize) -> Option<Value> {
    if heap.is_due() {
        return None;
    }
    let (mut bytes, mut length) = ([0; 128], 0);
    for part in parts {
        let mut digits = itoa::Buffer::new();
        let text = if part.is_int() { digits.format(part.as_int()) } else { heap.str(part, texts)? };
        bytes.get_mut(length..length + text.len())?.copy_from_slice(text.as_bytes());
        length += text.len();
    }
    // SAFETY: whole strings, end to end.
    let text = unsafe { std::str::from_utf8_unchecked(&bytes[..length]) };
    Value::short_text(text).or_else(|| (length * 2 < limit).then(|| Value::string(heap.add(Object::Str(text.into())))))
}

#[inline(never)]
fn load_entry(heap: &Heap, hash: Value, key: &str) -> Option<Value> {
    match heap.get(hash)? {
        Object::Hash { of, table, .. } => Some(table.get(key).unwrap_or(scalar_default(*of))),
        _ => None,
    }
}

/// Overwrites an entry that exists.
#[inline(never)]
fn store_entry(heap: &mut Heap, texts: &[Rc<str>], [hash, key, value]: [Value; 3]) -> Option<()> {
    let Object::Hash { table, .. } = heap.get(hash)? else { return None };
    let position = table.position(heap.str(key, texts)?)?;
    let Object::Hash { table, .. } = heap.get_mut(hash)? else { return None };
    table.set_at(position, value);
    Some(())
}
