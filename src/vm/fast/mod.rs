//! The interpreter's fast loop, and the crate's only `unsafe` code.
//!
//! It runs the common cases of the extension, and stops *before* any instruction that needs more: the slow path then
//! runs that one. Each [operation](ops) is a function that ends by calling the next, which an optimised build turns
//! into a jump. Only speed depends on that, since a chain of calls is given just a [little fuel](SLICE) at a time.
//!
//! Checking each fetch and each operand would make it about half as fast. All the unchecked code is in [`machine`], and
//! these guarantees make the checks needless. A debug build asserts them.
//!
//! - **Code.** The verifier saw that every jump lands on an instruction of its own routine and that no routine runs off
//!   its end. Frames return to the instruction after a call. Each copy of the code is as long as the image. Nothing is
//!   patched between fetching the first instruction and leaving the loop.
//! - **Frame operands.** The verifier bounds every slot and stack depth by the routine's frame size,
//!   and no frame is entered unless the stack holds that many values and the spare ones. A thread keeps
//!   as much for each of its frames. A condition's operands are held to the same bound when it is armed.
//! - **Globals and constants.** The linker made those indexes, and neither table shrinks below them.
//! - **Properties.** A routine's `reach` bounds its property operands, and it only runs here while `this` has that
//!   many.
//! - **The tally** is made to cover every instruction, and one more, before the loop starts.
//! - **Pointers.** Each comes from `Vec::as_mut_ptr` or `Vec::as_ptr`, which makes no reference to the items. So it
//!   stays good while safe code reads or writes the same list, as long as nothing moves or frees that. A language's
//!   code only gets a shared borrow. The methods that get more only write cells, add to the heap, or take back what
//!   they added.
//!
//! Types need no guarantee: a value of the wrong type gives a wrong number or a failed look-up.

mod calls;
mod conditions;
mod machine;
mod objects;
mod ops;
mod order;

use std::ptr::{null, null_mut};

use super::calls::SPARE_SLOTS;
use super::condition::RunningCondition;
use super::fast_step::FastStep;
use super::heap::{Heap, Mark};
use super::tally::Edge;
use super::{Exit, Object, Pc, Time, Value, Vm};

/// The most instructions between two returns to the driver, which bounds the depth of a chain that is made of real
/// calls.
const SLICE: Time = if cfg!(debug_assertions) { 16 } else { 512 };

/// What the fast loop keeps outside the registers. It is set up anew on each entry.
pub(super) struct Context {
    /// Where each zone starts.
    zones: [*mut Value; 4],
    stack: *mut Value,
    /// Where the slots of a frame may end, with the spare ones left.
    last_frame: *mut Value,
    /// The most frames that are both allowed and allocated.
    most_frames: usize,
    view: View,
    /// The program's view, and the one for conditions.
    own: View,
    guarded: View,
    /// The time at which the fuel runs out, and that at which the loop must return.
    until: Time,
    end: Time,
    back: Resumption,
    /// Where the latest chain stopped: the instruction, what was to run for it, and the fuel left.
    stopped: (*const FastStep, *const FastStep, Time),
}

#[derive(Clone, Copy)]
struct View {
    code: *const FastStep,
    /// Adding the address of an instruction to this gives that of its edge, with no index to work out.
    tally: *mut Edge,
}

/// Where a running condition goes back to.
struct Resumption {
    site: *const FastStep,
    filter: *const FastStep,
    /// The time of the breakpoint; or for a light condition, the fuel left there.
    time: Time,
    /// How many frames the program has, or [`LIGHT`]; 0 while no condition runs.
    depth: usize,
    heap: Mark,
}

const LIGHT: usize = usize::MAX;

/// Why a chain stopped.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Slow,
    Cold,
    Trap,
    /// Too little fuel is left for the instruction.
    Fuel,
}

impl View {
    fn new(code: &[FastStep], edges: *mut Edge) -> Self {
        const { assert!(size_of::<Edge>() == size_of::<FastStep>()) };
        Self { code: code.as_ptr(), tally: edges.wrapping_byte_sub(code.as_ptr().addr()) }
    }

    #[inline(always)]
    fn pc_of(self, instruction: *const FastStep) -> Pc {
        ((instruction.addr() - self.code.addr()) / size_of::<FastStep>()) as Pc
    }
}

impl Default for Context {
    fn default() -> Self {
        let view = View { code: null(), tally: null_mut() };
        Self {
            zones: [null_mut(); 4],
            stack: null_mut(),
            last_frame: null_mut(),
            most_frames: 0,
            view,
            own: view,
            guarded: view,
            until: 0,
            end: 0,
            back: Resumption { site: null(), filter: null(), time: 0, depth: 0, heap: Mark::default() },
            stopped: (null(), null(), 0),
        }
    }
}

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
    /// Runs `first` for the next instruction, and on until `end` or one that it cannot run.
    pub(super) fn run_fast(&mut self, first: FastStep, end: Time) -> Exit {
        if self.set_up_fast_loop(end).is_none() {
            return if first.op.is_filter() { Exit::Trap } else { Exit::Slow };
        }
        let counts = self.state.tally.is_some() && self.transaction.is_none();
        let (mut ip, mut step) = (self.context.view.code.wrapping_add(self.state.pc as usize), &raw const first);
        let (mut time, mut fuel) = (self.state.time, SLICE.min(end - self.state.time));
        let stop = loop {
            self.context.until = time + fuel;
            let stop = machine::run(self, counts, ip, step, fuel);
            (ip, step, fuel) = self.context.stopped;
            if self.context.back.depth == LIGHT {
                let (filter, back) = (machine::running_filter(self), &mut self.context.back);
                (ip, fuel, back.depth) = (back.site, back.time, 0);
                (step, time) =
                    (self.patches.displaced.as_ptr().wrapping_add(filter.b as usize + 1), self.context.until - fuel);
                continue;
            }
            time = self.context.until - fuel;
            fuel = match self.context.back.depth {
                _ if stop != Stop::Fuel => break stop,
                0 if self.context.until == end => break stop,
                0 => SLICE.min(end - time),
                _ => {
                    self.patches.allowance = self.patches.allowance.saturating_sub(SLICE);
                    if self.patches.allowance == 0 { break Stop::Trap } else { SLICE }
                }
            };
        };
        let Context { view, own, ref back, .. } = self.context;
        (self.state.pc, self.state.time) = (view.pc_of(ip), time);
        if back.depth > 0 {
            let (site, filter) = (own.pc_of(back.site), machine::running_filter(self));
            let running = RunningCondition { site, time: back.time, depth: back.depth, filter, heap: back.heap };
            return self.leave_condition(running, stop == Stop::Trap);
        }
        match stop {
            Stop::Trap => Exit::Trap,
            Stop::Cold => Exit::Spent,
            Stop::Fuel if time == end => Exit::Spent,
            Stop::Fuel | Stop::Slow => Exit::Slow,
        }
    }

    /// A light condition must not allocate, since nothing would free it.
    #[inline(always)]
    pub(super) fn is_in_light_condition(&self) -> bool {
        self.context.back.depth == LIGHT
    }

    #[inline(always)]
    fn set_up_fast_loop(&mut self, end: Time) -> Option<()> {
        let max_frames = self.max_frames();
        let Self { image, state, patches, context, transaction, .. } = self;
        let (top, stack) = (state.frames.last()?, state.stack.as_mut_ptr());
        let this = match image.entries[top.routine as usize].reach {
            0 => null_mut(),
            reach => properties(&mut state.heap, top.this, reach)?,
        };
        let edges = state.tally.as_mut().map_or(null_mut(), |tally| {
            tally.cover(image.fast.len());
            if patches.uncounted.len() <= patches.guarded.len() {
                patches.uncounted.resize(patches.guarded.len() + 1, Edge::default());
            }
            tally.steps.as_mut_ptr()
        });
        context.guarded = View::new(&patches.guarded, patches.uncounted.as_mut_ptr());
        context.own = if transaction.is_some() { context.guarded } else { View::new(patches.over(&image.fast), edges) };
        let frame = stack.wrapping_add(top.base as usize);
        context.zones = [frame, state.globals.as_mut_ptr(), image.constants.as_mut_ptr(), this];
        (context.stack, context.view) = (stack, context.own);
        context.last_frame = stack.wrapping_add(state.stack.len().checked_sub(SPARE_SLOTS as usize)?);
        context.most_frames = max_frames.min(state.frames.capacity());
        (context.end, context.back.depth) = (end, 0);
        Some(())
    }
}
