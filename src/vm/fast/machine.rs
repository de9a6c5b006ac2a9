//! The registers of the fast loop, and all its unchecked reads and writes. The [module above](super) says why each is
//! sound.

#![allow(unsafe_code)]

use super::ops::Handlers;
use super::{LIGHT, Stop, properties};
use crate::vm::calls::SPARE_SLOTS;
use crate::vm::fast_step::{CONSTANTS, FRAME, FastStep, GLOBALS, Op, PROPERTIES};
use crate::vm::tally::Edge;
use crate::vm::{Frame, Object, Pc, RoutineId, Time, Value, Vm};

/// A handler takes the fields of a [`Machine`] one by one, so that they stay in registers.
pub(super) type Handler = fn(&mut Vm, *const FastStep, *const FastStep, *mut Value, Time) -> Stop;

/// With `COUNTS`, each jump, call and return is added to the tally.
pub(super) struct Machine<'a, const COUNTS: bool> {
    pub vm: &'a mut Vm,
    ip: *const FastStep,
    /// The step that runs for `ip`: the one there, or the one that a patch has displaced.
    step: *const FastStep,
    frame: *mut Value,
    pub fuel: Time,
}

/// What follows an operation. None in its place means [`Op::SlowInLoop`].
pub(super) enum Next {
    /// The instruction has run, and `ip` is at the next.
    Go,
    /// `step` has changed, and is to run for the same `ip`.
    Again,
    /// Another operation takes the instruction over.
    Else(Op),
    Stop(Stop),
}

pub(super) fn run(vm: &mut Vm, counts: bool, ip: *const FastStep, step: *const FastStep, fuel: Time) -> Stop {
    let frame = vm.context.zones[usize::from(FRAME)];
    match counts {
        true => Machine::<true>::new(vm, ip, step, frame, fuel).follow(Some(Next::Again)),
        false => Machine::<false>::new(vm, ip, step, frame, fuel).follow(Some(Next::Again)),
    }
}

/// The filter whose condition is running. One must be.
#[inline(always)]
pub(super) fn running_filter(vm: &Vm) -> FastStep {
    debug_assert!(vm.context.back.depth > 0);
    // SAFETY: the filter was running when that condition began, and no code has changed since.
    unsafe { *vm.context.back.filter }
}

impl<'a, const COUNTS: bool> Machine<'a, COUNTS> {
    #[inline(always)]
    pub fn new(vm: &'a mut Vm, ip: *const FastStep, step: *const FastStep, frame: *mut Value, fuel: Time) -> Self {
        Self { vm, ip, step, frame, fuel }
    }

    #[inline(always)]
    pub fn follow(mut self, next: Option<Next>) -> Stop {
        let op = match next.unwrap_or(Next::Else(Op::SlowInLoop)) {
            Next::Go => {
                debug_assert!(self.pc() < self.vm.image.len());
                (self.step, self.fuel) = (self.ip, self.fuel - 1);
                if self.fuel == 0 {
                    return self.stop(Stop::Fuel);
                }
                self.step().op
            }
            Next::Again => self.step().op,
            Next::Else(op) => op,
            Next::Stop(stop) => return self.stop(stop),
        };
        Handlers::<COUNTS>::ALL[op as usize](self.vm, self.ip, self.step, self.frame, self.fuel)
    }

    #[inline(always)]
    fn stop(self, stop: Stop) -> Stop {
        std::hint::cold_path();
        self.vm.context.stopped = (self.ip, self.step, self.fuel);
        stop
    }

    #[inline(always)]
    pub fn step(&self) -> FastStep {
        // SAFETY: by the guarantee of code.
        unsafe { *self.step }
    }

    #[inline(always)]
    pub fn pc(&self) -> Pc {
        self.vm.context.view.pc_of(self.ip)
    }

    #[inline(always)]
    pub fn time(&self) -> Time {
        self.vm.context.until - self.fuel
    }

    /// The operand at that position among the zones, with that index.
    #[inline(always)]
    fn cell(&self, position: usize, index: u32) -> *mut Value {
        let zone = self.step().zones[position];
        debug_assert!(self.has_cell(zone, self.vm.context.zones[usize::from(zone)], index));
        // SAFETY: a zone byte that stands for an operand is one of the four.
        unsafe { self.vm.context.zones.get_unchecked(usize::from(zone)) }.wrapping_add(index as usize)
    }

    #[inline(always)]
    fn slot(&self, index: u32) -> *mut Value {
        debug_assert!(self.has_cell(FRAME, self.frame, index));
        self.frame.wrapping_add(index as usize)
    }

    #[inline(always)]
    pub fn a(&self) -> Value {
        // SAFETY: this and those below, by the guarantees of operands and of pointers.
        unsafe { *self.cell(0, self.step().a) }
    }

    #[inline(always)]
    pub fn b(&self) -> Value {
        unsafe { *self.cell(1, self.step().b) }
    }

    #[inline(always)]
    pub fn c(&self) -> Value {
        unsafe { *self.cell(2, self.step().c) }
    }

    #[inline(always)]
    pub fn local(&self, index: u32) -> Value {
        unsafe { *self.slot(index) }
    }

    /// Writes the first operand, whose index may share its field with more.
    #[inline(always)]
    pub fn write(&mut self, index: u32, value: Value) {
        unsafe { *self.cell(0, index) = value }
    }

    /// Volatile, or a loop of these becomes a call of `memset` or `memmove`, which costs more than it saves.
    #[inline(always)]
    pub fn write_local(&mut self, index: u32, value: Value) {
        unsafe { self.slot(index).write_volatile(value) }
    }

    #[inline(always)]
    pub fn top(&self) -> &Frame {
        debug_assert!(!self.vm.state.frames.is_empty());
        // SAFETY: the fast loop never starts without a frame, and never leaves the last.
        unsafe { self.vm.state.frames.last().unwrap_unchecked() }
    }

    #[inline(always)]
    pub fn advance(&mut self) -> Option<Next> {
        self.ip = self.ip.wrapping_add(1);
        Some(Next::Go)
    }

    /// Passes over that many more instructions of a superinstruction. There must be fuel for them.
    #[inline(always)]
    pub fn skip(&mut self, more: u8) {
        (self.ip, self.fuel) = (self.ip.wrapping_add(more.into()), self.fuel - Time::from(more));
    }

    /// By the distance in `c`.
    #[inline(always)]
    pub fn jump(&mut self) -> Option<Next> {
        self.jump_to(self.ip.wrapping_offset(self.step().c as i32 as isize))
    }

    #[inline(always)]
    pub fn go_to(&mut self, pc: Pc) -> Option<Next> {
        self.jump_to(self.vm.context.view.code.wrapping_add(pc as usize))
    }

    #[inline(always)]
    fn jump_to(&mut self, target: *const FastStep) -> Option<Next> {
        if COUNTS {
            let edge = |at: *const FastStep| self.vm.context.view.tally.wrapping_byte_add(at.addr());
            let (end, start) = (edge(self.ip).wrapping_add(1), edge(target));
            debug_assert!(self.has_edge(end) && self.has_edge(start));
            // SAFETY: by the guarantee of the tally.
            unsafe {
                (*end).ends += 1;
                (*start).starts += 1;
            }
        }
        self.ip = target;
        Some(Next::Go)
    }

    #[inline(always)]
    pub fn run_displaced(&mut self, index: u32) -> Option<Next> {
        debug_assert!((index as usize) < self.vm.patches.displaced.len());
        self.step = self.vm.patches.displaced.as_ptr().wrapping_add(index as usize);
        Some(Next::Again)
    }

    #[inline(always)]
    pub fn run_unguarded(&mut self) -> Option<Next> {
        self.step = self.vm.image.fast.as_ptr().wrapping_add(self.pc() as usize);
        Some(Next::Again)
    }

    /// Goes from a filter to the start of its condition.
    #[inline(always)]
    pub fn enter_condition(&mut self) -> Option<Next> {
        debug_assert_eq!(self.vm.patches.guarded.len(), self.vm.image.fast.len());
        let (entry, context) = (self.step().a, &mut self.vm.context);
        (context.back.site, context.back.filter, context.view) = (self.ip, self.step, context.guarded);
        self.ip = context.guarded.code.wrapping_add(entry as usize);
        self.step = self.ip;
        Some(Next::Again)
    }

    /// The same for a light condition, which runs on the program's own code.
    #[inline(always)]
    pub fn enter_light_condition(&mut self) -> Option<Next> {
        let (distance, back) = (self.step().a as i32 as isize, &mut self.vm.context.back);
        (back.site, back.filter, back.time, back.depth) = (self.ip, self.step, self.fuel, LIGHT);
        self.ip = self.ip.wrapping_offset(distance);
        self.step = self.ip;
        Some(Next::Again)
    }

    /// Goes back to the filter, in the frame that it stands in, and runs what that has displaced.
    #[inline(always)]
    pub fn leave_condition(&mut self) -> Option<Next> {
        let displaced = running_filter(self.vm).b;
        (self.ip, self.vm.context.back.depth) = (self.vm.context.back.site, 0);
        self.run_displaced(displaced)
    }

    /// Points the zone of properties at those of `this`, unless `reach` is 0. None if it has too few.
    #[inline(always)]
    pub fn reach_for(&mut self, this: Value, reach: u32) -> Option<()> {
        if reach > 0 {
            self.vm.context.zones[usize::from(PROPERTIES)] = properties(&mut self.vm.state.heap, this, reach)?;
        }
        Some(())
    }

    /// Calls a routine with the `given` values from slot `a` on, and perhaps a new `this`. The values are `arrange`d
    /// once the call is sure to be made. Only if it `REACHES` may the routine have property operands.
    #[inline(always)]
    pub fn enter<const REACHES: bool>(
        &mut self,
        routine: RoutineId,
        given: u32,
        receiver: Option<Value>,
        arrange: impl FnOnce(&mut Self),
    ) -> Option<Next> {
        let (entry, depth) = (self.vm.image.entries.get(routine as usize)?, self.vm.state.frames.len());
        let (frame, reach) = (self.frame.wrapping_add(self.step().a as usize), entry.reach);
        let fits = frame.wrapping_add(entry.frame_size as usize) <= self.vm.context.last_frame;
        if depth >= self.vm.context.most_frames || !fits || (!REACHES && reach > 0) {
            return None;
        }
        let (pc, mut slot, slots) = (entry.pc, entry.parameters.min(given), entry.slots);
        if REACHES {
            self.reach_for(receiver.unwrap_or(self.top().this), reach)?;
        }
        let top = self.top();
        let (this, other) = receiver.map_or((top.this, top.other), |receiver| (receiver, top.this));
        let (born, caller, base) = (self.time() + 1, self.pc(), top.base + self.step().a);
        let frames = &mut self.vm.state.frames;
        debug_assert!(depth < frames.capacity());
        // SAFETY: `most_frames` is within its capacity.
        unsafe {
            frames.as_mut_ptr().add(depth).write(Frame { born, routine, caller, base, this, other, ..Frame::OUTERMOST })
        };
        arrange(self);
        // SAFETY: that one has just been written.
        unsafe { self.vm.state.frames.set_len(depth + 1) };
        self.set_frame(frame);
        while slot < slots {
            // Two at a time, of which the last may be a spare one.
            self.write_local(slot, Value::NULL);
            self.write_local(slot + 1, Value::NULL);
            slot += 2;
            std::hint::black_box(());
        }
        self.go_to(pc)
    }

    /// Leaves every frame, of which there must be one, and starts a node.
    #[inline(always)]
    pub fn transfer(&mut self, routine: RoutineId) -> Option<Next> {
        let (entry, caller) = (*self.vm.image.entries.get(routine as usize)?, self.pc());
        let fits = entry.reach == 0 && (entry.frame_size + SPARE_SLOTS) as usize <= self.vm.state.stack.len();
        let ([only], true) = (&mut self.vm.state.frames[..], fits) else { return None };
        *only = Frame { routine, caller, ..Frame::OUTERMOST };
        self.set_frame(self.vm.context.stack);
        (0..entry.slots).for_each(|slot| self.write_local(slot, Value::NULL));
        self.go_to(entry.pc)
    }

    /// Returns, unless the run is to pause for that. Only if it `REACHES` may the caller have property operands.
    #[inline(always)]
    pub fn leave<const REACHES: bool>(&mut self) -> Option<Next> {
        let depth = self.vm.state.frames.len() - 1;
        if depth <= self.vm.pause_depth || self.top().repeats {
            return None;
        }
        // SAFETY: `depth` is above `pause_depth`, so there is a frame beneath, and each frame is of a routine.
        let (caller, mut reach) = unsafe {
            let caller = self.vm.state.frames.get_unchecked(depth - 1);
            debug_assert!((caller.routine as usize) < self.vm.image.entries.len());
            (caller, self.vm.image.entries.get_unchecked(caller.routine as usize).reach)
        };
        let (result, this, base, resume) = (self.a(), caller.this, caller.base, self.top().caller + 1);
        if depth == self.vm.context.back.depth {
            std::hint::cold_path();
            reach = reach.max(running_filter(self.vm).c);
        }
        if !REACHES && reach > 0 {
            return Some(Next::Else(Op::AnyReturn));
        }
        self.reach_for(this, reach)?;
        self.write_local(0, result);
        self.vm.state.frames.pop();
        self.set_frame(self.vm.context.stack.wrapping_add(base as usize));
        self.go_to(resume)
    }

    #[inline(always)]
    fn set_frame(&mut self, frame: *mut Value) {
        (self.frame, self.vm.context.zones[usize::from(FRAME)]) = (frame, frame);
    }

    /// For an assertion: whether a zone starts where it should, and has that cell.
    fn has_cell(&self, zone: u8, start: *mut Value, index: u32) -> bool {
        let (top, vm) = (self.top(), &*self.vm);
        let (cells, first) = match zone {
            FRAME => (&vm.state.stack, top.base as usize),
            GLOBALS => (&vm.state.globals, 0),
            CONSTANTS => (&vm.image.constants, 0),
            PROPERTIES if let Some(Object::Entity(this)) = vm.object(top.this) => (&this.properties, 0),
            _ => return false,
        };
        cells.as_ptr().wrapping_add(first) == start && first + (index as usize) < cells.len()
    }

    fn has_edge(&self, edge: *const Edge) -> bool {
        let holds = |edges: &Vec<Edge>| (edges.as_ptr()..edges.as_ptr().wrapping_add(edges.len())).contains(&edge);
        holds(&self.vm.patches.uncounted) || self.vm.state.tally.as_ref().is_some_and(|tally| holds(&tally.steps))
    }
}
