//! Running a breakpoint's condition in place, so that one that does not hold costs what it would in the script.
//!
//! The patch that does so is called a *filter*. The condition runs in the frame of its breakpoint, on the slots above
//! that frame's own, and on the *guarded* copy of the code. That copy has no traps, and sends to the slow path whatever
//! writes more than a slot of its own or a global. So while a condition stays on the fast path, only those globals and
//! its allocations need undoing. Once it needs the slow path, it goes on in a transaction.
//!
//! Most conditions are *light*: they only read. Those skip the bookkeeping, and start over with it if they meet
//! anything unusual.
//!
//! Only a false condition is decided here. If one holds, fails, warns or needs the game, the run pauses, and the
//! debugger evaluates it again.

use super::calls::SPARE_SLOTS;
use super::fast_step::{CONSTANTS, FastStep, Op, only_computes};
use super::heap::Mark;
use super::image::{Area, Step};
use super::{Exit, Image, Pc, Time, UnitId, Vm};
use crate::bytecode::{Test, Type};

/// How many instructions of conditions one call of [`Vm::run`] may execute, so that a front end keeps answering.
pub(super) const ALLOWANCE: Time = if cfg!(test) { 300 } else { 1 << 24 };

/// The bytes that a condition may allocate on the fast path, however near a collection is.
pub(super) const GARBAGE: usize = 1 << 20;

/// A running condition, with all that is needed to resume the program at its breakpoint.
#[derive(Clone, Copy)]
pub(super) struct RunningCondition {
    pub site: Pc,
    pub time: Time,
    pub depth: usize,
    pub filter: FastStep,
    pub heap: Mark,
}

/// An instruction's form in the guarded copy of the code.
pub(super) fn guarded(image: &Image, pc: Pc) -> FastStep {
    let is_harmless = |pc: Pc, fast: FastStep| {
        use Op::*;
        let step = &image.steps[pc as usize];
        let is_own = step.destination().is_none_or(|it| matches!(it.area, Area::None | Area::Temporary | Area::Slot));
        let writes = matches!(
            fast.op,
            StoreElement | StoreEntry | StoreMember | Store | StoreJoined | StoreField | Reply | Transfer
        );
        is_own && !writes && image.stored_global(pc).is_none()
    };
    let fast = image.fast[pc as usize];
    if (pc..pc + fast.span()).all(|pc| is_harmless(pc, fast)) {
        return fast;
    }
    match (image.unfused(pc), image.stored_global(pc)) {
        (plain, _) if is_harmless(pc, plain) => plain,
        (plain, Some(a)) if !image.steps[pc as usize].base && plain.op != Op::Slow => {
            FastStep { a, ..FastStep::bare(Op::Journal) }
        }
        _ => FastStep::bare(Op::Slow),
    }
}

impl Vm {
    /// Where a condition starts, if it can run in the frame of the code at `site`.
    pub fn filter_entry(&self, unit: UnitId, site: Pc) -> Option<Pc> {
        let condition = self.image.entries[*self.image.units[unit as usize].routines.first()? as usize];
        let [is_base, is_in_base] = [condition.pc, site].map(|pc| self.image.steps[pc as usize].base);
        let fits = || {
            let host = self.image.entries[self.image.routine_at(site)? as usize];
            Some((host.frame_size..host.frame_size + SPARE_SLOTS).contains(&condition.frame_size))
        };
        (is_base == is_in_base && (is_base || fits()?)).then_some(condition.pc)
    }

    /// The patch that runs a condition before the instruction at `site`, which must be the last entry of `displaced`.
    pub(super) fn filter(&mut self, entry: Pc, wanted: bool, site: Pc) -> FastStep {
        let reach = |pc| self.image.routine_at(pc).map_or(0, |routine| self.image.entries[routine as usize].reach);
        let displaced = self.patches.displaced.len() as u32 - 1;
        let filter =
            FastStep { op: Op::Filter, zones: [(!wanted).into(), 0, 0], a: entry, b: displaced, c: reach(entry) };
        let (first, step) = (self.image.fast[entry as usize], &self.image.steps[entry as usize]);
        if reach(entry) > reach(site) || !self.is_light(entry) {
            return filter;
        }
        self.patches.displaced.push(filter);
        let passes = if wanted { step.test.opposite() } else { step.test };
        let compares = |op| FastStep {
            op,
            zones: [first.zones[1], first.zones[2], passes.0],
            a: first.b,
            b: first.c,
            c: displaced,
        };
        let limit = (first.zones[2] == CONSTANTS).then(|| self.image.constants.get(first.c as usize)).flatten();
        let bound = |op, more: i32| Some(FastStep { b: limit?.as_int().checked_add(more)? as u32, ..compares(op) });
        match first.op {
            Op::TestInt if first.is_verdict() => match Test(passes.0 & 7) {
                Test::GE => bound(Op::FilterAtLeast, 0),
                Test::GT => bound(Op::FilterAtLeast, 1),
                Test::LE => bound(Op::FilterAtMost, 0),
                Test::LT => bound(Op::FilterAtMost, -1),
                Test::DIFFER => bound(Op::FilterUnequal, 0),
                _ => None,
            }
            .unwrap_or(compares(Op::FilterInt)),
            Op::TestFloat if first.is_verdict() => compares(Op::FilterFloat),
            Op::TestSingle if first.is_verdict() => compares(Op::FilterSingle),
            _ => FastStep { op: Op::FilterLight, a: entry.wrapping_sub(site), ..filter },
        }
    }

    /// Whether a condition is short, calls no routine, cannot loop, and is unlikely to make a text.
    fn is_light(&self, entry: Pc) -> bool {
        /// The fuel that a light condition uses is given back, so only its length bounds the depth of the chain of
        /// handlers.
        const LONGEST: usize = 24;
        let is_light = |pc: Pc| {
            use Op::*;
            let (step, guarded) = (&self.image.steps[pc as usize], self.patches.guarded[pc as usize]);
            let is_heavy = match guarded.op {
                Slow | SlowInLoop | Base | Join | JoinName | Call | CallNamed | Method | Parent | Send => true,
                Query => [Type::VAR, Type::STR].contains(&step.refs[0].ty),
                op => op != self.image.fast[pc as usize].op || guarded.span() != self.image.fast[pc as usize].span(),
            };
            !is_heavy && !step.base && self.image.target(pc).is_none_or(|target| target > pc)
        };
        let code = self.image.routine_at(entry).map(|routine| self.image.routine(routine).code.clone());
        code.is_some_and(|mut code| code.len() <= LONGEST && code.all(is_light))
    }

    /// Handles a fast loop that stopped inside a condition: either the condition `may_hold`, or it needs the slow path.
    #[inline(never)]
    pub(super) fn leave_condition(&mut self, running: RunningCondition, may_hold: bool) -> Exit {
        if !may_hold {
            return Exit::InCondition(running);
        }
        self.state.frames.truncate(running.depth);
        (self.state.pc, self.state.time) = (running.site, running.time);
        self.forget_condition(running.heap);
        Exit::Trap
    }

    /// Undoes the allocations, and the stores to globals, that a condition made on the fast path.
    #[inline(never)]
    pub(super) fn undo_fast_condition(&mut self, heap: Mark) {
        self.state.heap.release(heap);
        while let Some((global, old)) = self.patches.overwritten.pop() {
            self.state.globals[global as usize] = old;
        }
    }

    fn forget_condition(&mut self, heap: Mark) {
        self.undo_fast_condition(heap);
        // These are all the condition's: any of the program's own would have paused the run before the breakpoint.
        self.must_pause = false;
        self.outbox.clear();
        self.observer.writes.clear();
    }

    /// Runs the rest of a condition in a transaction, and undoes all of it. If the run need not pause, gives the
    /// instruction that the breakpoint displaced.
    #[inline(never)]
    pub(super) fn finish_condition(&mut self, running: RunningCondition) -> Option<FastStep> {
        let RunningCondition { site, time, depth, filter, heap } = running;
        let (pause_depth, stepped, returned) = (self.pause_depth, self.stepped, self.observer.returned);
        let frame = self.state.frames.get(depth.wrapping_sub(1)).copied();
        let transaction = self.begin_transaction(depth.saturating_sub(1));
        if let Some(journal) = &mut self.transaction {
            (journal.depth, journal.outermost, journal.pc, journal.time) = (depth, journal.borrows, site, time);
            if self.image.steps[site as usize].base {
                journal.rest.arguments.clone_from(&self.patches.arguments);
                (self.state.rest.block, self.state.rest.menu) = (None, None);
            }
        }
        // Only the condition's callees may take the fast path, since its own code runs in a frame of the program.
        self.pause_depth = depth;
        let truth = self.run_condition(depth);
        self.end_transaction(transaction, false);
        self.forget_condition(heap);
        if let (Some(top), Some(frame)) = (self.state.frames.last_mut(), frame) {
            *top = frame;
        }
        (self.pause_depth, self.stepped, self.observer.returned) = (pause_depth, stepped, returned);
        (truth? == (filter.zones[0] != 0)).then(|| self.patches.displaced[filter.b as usize])
    }

    fn run_condition(&mut self, depth: usize) -> Option<bool> {
        let until = self.state.time + self.patches.allowance;
        while !self.state.ended {
            if self.state.time >= until || self.step().is_err() || !self.outbox.is_empty() {
                return None;
            }
            let next = self.patches.guarded[self.state.pc as usize];
            if self.depth() > depth && next.op != Op::Slow && self.state.time < until {
                self.must_pause = false;
                self.run_fast(next, until);
            }
        }
        self.patches.allowance = until - self.state.time;
        Some(self.truth(self.unit_result()))
    }

    /// Runs an instruction by the slow path's code without leaving the fast loop, if it [only computes](only_computes).
    /// Gives the pc of the next.
    #[inline(never)]
    pub(super) fn step_in_loop(&mut self, pc: Pc, time: Time) -> Option<Pc> {
        let step @ &Step { opcode, x, y, base, .. } = &self.image.steps[pc as usize];
        if !only_computes(&self.image, step) || (step.allocates && self.state.heap.is_due()) {
            return None;
        }
        (self.state.pc, self.state.time) = (pc, time);
        let (heap, stepped) = (self.state.heap.mark(), std::mem::replace(&mut self.stepped, pc));
        let next = if base { self.step_base(opcode, x, y) } else { self.step_extended() }.ok();
        if next.is_none() {
            // The slow path runs it again, and reports the failure.
            self.state.heap.release(heap);
            self.outbox.clear();
            (self.stepped, self.must_pause) = (stepped, false);
        }
        next
    }
}
