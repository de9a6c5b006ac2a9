//! Idling, and going from one thread to another.
//!
//! The `State` holds the stacks of one thread, and the others keep their own, so a switch swaps a few pointers. A
//! thread is made by cutting the top off a stack: when a call that has replied idles, its caller goes on without it.

use super::calls::SPARE_SLOTS;
use super::scheduler::{Coroutine, MAX_THREADS, Status, ThreadId, Tick};
use super::{Fault, Frame, Image, Pc, Value, Vm, VmResult};
use crate::bytecode::{Opcode, RoutineKind};

#[derive(Clone, Copy)]
pub struct Thread<'a> {
    pub id: ThreadId,
    /// The entity that it belongs to, or null.
    pub owner: Value,
    pub status: Status,
    /// The next instruction, or the one that it idles at.
    pub pc: Pc,
    /// Outermost first.
    pub frames: &'a [Frame],
    pub(super) stack: &'a [Value],
}

impl Thread<'_> {
    /// The receiver of the innermost call that has replied, which becomes a thread of its own if it idles.
    pub fn guest(&self) -> Option<Value> {
        let replied = self.frames.get(1..)?.iter().rfind(|frame| frame.has_replied)?;
        self.stack.get(replied.base as usize).copied()
    }

    /// As [`Vm::frame_pc`].
    pub fn frame_pc(&self, frame: usize) -> Pc {
        self.frames.get(frame + 1).map_or(self.pc, |callee| callee.caller)
    }
}

impl Vm {
    /// The number of the game's frame.
    pub fn tick(&self) -> Tick {
        self.state.tick()
    }

    /// The threads that may yet run, in order.
    pub fn threads(&self) -> impl Iterator<Item = Thread<'_>> {
        let threads = self.state.scheduler.threads.iter().enumerate();
        threads.filter(|(_, thread)| thread.is_alive(&self.state.heap)).map(|(index, _)| self.thread_at(index))
    }

    /// None unless it may yet run.
    pub fn thread(&self, id: ThreadId) -> Option<Thread<'_>> {
        let scheduler = &self.state.scheduler;
        let index = scheduler.index_of(id).filter(|&index| scheduler.threads[index].is_alive(&self.state.heap));
        index.map(|index| self.thread_at(index))
    }

    /// The running thread, or the last that ran.
    pub fn running_thread(&self) -> Thread<'_> {
        self.thread_at(self.state.scheduler.running)
    }

    /// The thread that [`Vm::frames`] and its like describe, and in which a transaction runs.
    pub fn shown_thread(&self) -> Thread<'_> {
        self.thread_at(self.state.scheduler.shown)
    }

    /// The id of the shown thread, unless that is the running one.
    pub fn other_thread_shown(&self) -> Option<ThreadId> {
        let scheduler = &self.state.scheduler;
        (scheduler.shown != scheduler.running).then(|| scheduler.threads[scheduler.shown].id)
    }

    /// Shows a thread, or with None the running one, until the program next runs. False if there is no such thread.
    pub fn show_thread(&mut self, id: Option<ThreadId>) -> bool {
        let scheduler = &self.state.scheduler;
        let is_there =
            |&index: &usize| index == scheduler.running || scheduler.threads[index].is_alive(&self.state.heap);
        let index = id.map_or(Some(scheduler.running), |id| scheduler.index_of(id).filter(is_there));
        index.inspect(|&index| self.show(index)).is_some()
    }

    pub(super) fn thread_at(&self, index: usize) -> Thread<'_> {
        let (state, own) = (&self.state, &self.state.scheduler.threads[index]);
        let (pc, frames, stack) = match index == state.scheduler.shown {
            true => (state.pc, &state.frames, &state.stack),
            false => (own.pc, &own.frames, &own.stack),
        };
        Thread { id: own.id, owner: own.owner, status: own.status, pc, frames, stack }
    }

    /// The values on the stack of a thread that are not stale.
    pub(super) fn live_stack<'a>(&self, thread: &Thread<'a>) -> &'a [Value] {
        let top = thread.frames.last().map_or(0, |frame| frame.base + self.image.steps[thread.pc as usize].top);
        thread.stack.get(..top as usize).unwrap_or_default()
    }

    #[inline]
    pub(super) fn show(&mut self, index: usize) {
        let state = &mut self.state;
        let left = std::mem::replace(&mut state.scheduler.shown, index);
        if left != index {
            for thread in [left, index] {
                let thread = &mut state.scheduler.threads[thread];
                std::mem::swap(&mut thread.pc, &mut state.pc);
                std::mem::swap(&mut thread.frames, &mut state.frames);
                std::mem::swap(&mut thread.stack, &mut state.stack);
            }
        }
    }

    /// The call that the next instruction hands control back from, if it does: by returning, or by idling after a
    /// reply.
    pub fn leaving(&self) -> Option<&Frame> {
        match self.opcode() {
            Opcode::Return => self.state.frames.get(1..)?.last(),
            Opcode::Idle => self.state.frames.get(self.replied_frame()?),
            _ => None,
        }
    }

    /// The innermost frame that has replied, so that its caller need not wait for it.
    #[inline]
    pub(super) fn replied_frame(&self) -> Option<usize> {
        let first = self
            .transaction
            .as_ref()
            .map_or(1, |transaction| transaction.outermost + 1)
            .max(self.state.scheduler.first_reply);
        Some(first + self.state.frames.get(first..)?.iter().rposition(|frame| frame.has_replied)?)
    }

    #[inline]
    pub(super) fn reply(&mut self) {
        self.state.frames.last_mut().into_iter().for_each(|frame| frame.has_replied = true);
        self.state.scheduler.note_reply(self.state.frames.len().saturating_sub(1));
    }

    /// Idles the running call, and gives the pc at which the run goes on.
    #[inline]
    pub(super) fn idle(&mut self, ticks: i32) -> VmResult<Pc> {
        let until = self.tick().saturating_add(ticks.max(1).cast_unsigned());
        if let Some(frame) = self.replied_frame() {
            return self.detach(frame, until);
        } else if self.transaction.is_some() {
            let help = "to run it as a thread, call it from the `main` of a script, and spawn that";
            return Err(Fault::new("the prompt cannot wait for a later frame").help(help));
        }
        self.state.scheduler.first_reply = usize::MAX;
        let values = needed_by(&[self.frame()], &self.image);
        self.park(self.state.scheduler.running, values, self.depth(), until);
        self.trim_stacks();
        Ok(self.switch())
    }

    #[inline]
    fn park(&mut self, index: usize, values: usize, frames: usize, until: Tick) {
        let (heap, scheduler) = (&mut self.state.heap, &mut self.state.scheduler);
        let stacks = values * size_of::<Value>() + frames * size_of::<Frame>();
        let thread = &mut scheduler.threads[index];
        let more = (size_of::<Coroutine>() + stacks).saturating_sub(thread.bytes);
        thread.bytes += more;
        (scheduler.counts.bytes, heap.bytes) = (scheduler.counts.bytes + more, heap.bytes + more);
        scheduler.queue(index, until);
    }

    /// Frees the stack space that a deep call has left behind, since a thread is only charged for what it uses.
    #[inline]
    fn trim_stacks(&mut self) {
        /// Freeing fewer values is not worth growing the stack again.
        const SLACK: usize = 128;
        let state = &mut self.state;
        let charged = state.scheduler.threads[state.scheduler.running].bytes / size_of::<Value>();
        if state.stack.len() > 2 * charged + SLACK || state.frames.capacity() > charged {
            let needed = needed_by(&state.frames, &self.image);
            state.stack.truncate(needed);
            state.stack.shrink_to_fit();
            state.frames.shrink_to_fit();
        }
    }

    /// Makes a thread of a frame and those above it, and hands its reply to its caller.
    fn detach(&mut self, first: usize, until: Tick) -> VmResult<Pc> {
        if self.state.scheduler.is_full(&self.state.heap, self.transaction.is_none()) {
            let fault = Fault::new(format!("more than {MAX_THREADS} threads are alive"));
            return Err(fault.help("let entities `die()`, or their loops end"));
        }
        let (root, top) = (self.state.frames[first], self.live_stack(&self.shown_thread()).len());
        let (state, routine) = (&mut self.state, self.image.routine(root.routine));
        let mut frames = state.frames.split_off(first);
        // Time is rewound after a transaction, so births within one would collide with later calls.
        let made_at = self.transaction.as_ref().map(|transaction| transaction.real_time());
        for frame in &mut frames {
            frame.base -= root.base;
            if let Some(time) = made_at {
                state.scheduler.counts.serial = state.scheduler.counts.serial.wrapping_add(1).max(1);
                (frame.born, frame.serial) = (time, state.scheduler.counts.serial);
            }
        }
        let mut stack = vec![Value::NULL; needed_by(&frames, &self.image)];
        let values = &state.stack[root.base as usize..top];
        stack[..values.len()].copy_from_slice(values);
        let owner = if matches!(routine.kind, RoutineKind::Method(_)) { stack[0] } else { Value::NULL };
        let answer = routine.answer.map_or(Value::NULL, |slot| stack[slot as usize]);
        let (index, values, depth) = (state.scheduler.threads.len(), stack.len(), frames.len());
        state.scheduler.counts.made += 1;
        let (id, pc, status) = (state.scheduler.counts.made, state.pc, Status::Ended);
        state.scheduler.threads.push(Coroutine { id, owner, status, pc, frames, stack, bytes: 0 });
        self.park(index, values, depth, until);
        self.note_switch();
        Ok(self.hand_back(root, answer))
    }

    /// The running thread has returned from its outermost call.
    pub(super) fn end_thread(&mut self) -> Pc {
        let scheduler = &mut self.state.scheduler;
        if self.transaction.is_some() || !self.image.idles {
            return self.end();
        }
        scheduler.threads[scheduler.running].status = Status::Ended;
        self.switch()
    }

    /// Switches to the next thread that is due, and gives its pc. With none, the program ends where it stands.
    #[inline]
    pub(super) fn switch(&mut self) -> Pc {
        let limit = self.frame_limit();
        let Some(next) = self.state.scheduler.take_due(&self.state.heap, limit) else { return self.end() };
        self.show(next);
        let scheduler = &mut self.state.scheduler;
        let left = std::mem::replace(&mut scheduler.running, next);
        scheduler.threads[next].status = Status::Running;
        scheduler.switches += 1;
        if scheduler.threads[left].status == Status::Ended {
            scheduler.release(left);
        }
        self.note_switch();
        self.state.pc + 1
    }
}

/// The length of stack that some frames may use.
fn needed_by(frames: &[Frame], image: &Image) -> usize {
    let ends = frames.iter().map(|frame| frame.base + image.entries[frame.routine as usize].frame_size);
    (ends.max().unwrap_or(0) + SPARE_SLOTS) as usize
}
