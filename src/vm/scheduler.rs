//! The threads of a run, and whose turn is next.
//!
//! A *tick* is one frame of the game, as opposed to the frame of a call. In each, the threads that are due run in the
//! order that they were made. A thread that is not due is not looked at, so one whose entity has died is only dropped
//! when its turn comes, or when the list has doubled.

use std::collections::BTreeMap;

use smallvec::{SmallVec, smallvec};

use super::heap::Heap;
use super::{Frame, Object, Pc, Value};

/// From 1, in the order that they were made. None is used twice.
pub type ThreadId = u64;
pub type Tick = u32;

/// Each takes about half a kilobyte, so this many fit the default heap.
pub const MAX_THREADS: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    /// Waiting for its turn in that tick.
    Idle(Tick),
    Ended,
}

#[derive(Clone)]
pub(super) struct Coroutine {
    pub id: ThreadId,
    /// The entity that it dies with, or null.
    pub owner: Value,
    pub status: Status,
    /// The instruction that it idles at. This and the stacks are in the `State` while it is shown.
    pub pc: Pc,
    pub frames: Vec<Frame>,
    pub stack: Vec<Value>,
    /// The most that it has held as it idled, which counts toward the heap's limit.
    pub bytes: usize,
}

impl Coroutine {
    pub fn is_alive(&self, heap: &Heap) -> bool {
        match self.status {
            Status::Idle(_) => !matches!(heap.get(self.owner), Some(Object::Entity(entity)) if !entity.alive),
            status => status == Status::Running,
        }
    }
}

#[derive(Clone)]
pub(super) struct Scheduler {
    /// In the order of their ids. The other fields refer to threads by their indexes here.
    pub threads: SmallVec<[Coroutine; 1]>,
    /// The running thread, or the last that ran.
    pub running: usize,
    /// The thread whose stacks are in the `State`: the running one, unless the debugger has selected another.
    pub shown: usize,
    pub tick: Tick,
    /// How many turns have been taken.
    pub switches: u64,
    pub counts: Counts,
    /// No frame of the running thread below this one has replied, so idling need not search a deep stack.
    pub first_reply: usize,
    /// The length of `threads` at which dead ones are next pruned.
    prunes_at: usize,
    // The queues follow from the statuses.
    /// The threads yet to run in this tick, last first.
    due: Vec<u32>,
    next: Vec<u32>,
    later: BTreeMap<Tick, Vec<u32>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    /// The latest id.
    pub made: ThreadId,
    /// The latest [serial](super::CallId::serial).
    pub serial: u16,
    /// The sum of all threads' `bytes`.
    pub bytes: usize,
}

impl Scheduler {
    pub fn new() -> Self {
        let (frames, stack, due, next, later) = Default::default();
        let first = Coroutine { id: 1, owner: Value::NULL, status: Status::Running, pc: 0, frames, stack, bytes: 0 };
        let counts = Counts { made: 1, ..Counts::default() };
        Self {
            threads: smallvec![first],
            running: 0,
            shown: 0,
            tick: 0,
            switches: 0,
            counts,
            first_reply: usize::MAX,
            prunes_at: 16,
            due,
            next,
            later,
        }
    }

    /// The frame with this index has replied.
    #[inline]
    pub fn note_reply(&mut self, frame: usize) {
        self.first_reply = self.first_reply.min(frame);
    }

    pub fn index_of(&self, id: ThreadId) -> Option<usize> {
        self.threads.binary_search_by_key(&id, |thread| thread.id).ok()
    }

    pub fn has_idlers(&self, heap: &Heap) -> bool {
        self.threads.iter().any(|thread| thread.status != Status::Running && thread.is_alive(heap))
    }

    /// Has a thread wait for a later tick.
    #[inline]
    pub fn queue(&mut self, index: usize, tick: Tick) {
        self.threads[index].status = Status::Idle(tick);
        if tick - self.tick == 1 { &mut self.next } else { self.later.entry(tick).or_default() }.push(index as u32);
    }

    /// The next thread to run, in this tick or in a later one below `limit`.
    #[inline]
    pub fn take_due(&mut self, heap: &Heap, limit: Tick) -> Option<usize> {
        loop {
            match self.due.pop() {
                Some(index) if self.threads[index as usize].is_alive(heap) => return Some(index as usize),
                Some(dead) => self.release(dead as usize),
                None => self.begin_tick(heap, limit)?,
            }
        }
    }

    /// Fills `due` from the earliest queue. If only the dead wait there, that tick never comes.
    fn begin_tick(&mut self, heap: &Heap, limit: Tick) -> Option<()> {
        let tick = if self.next.is_empty() { *self.later.first_key_value()?.0 } else { self.tick + 1 };
        let waited = self.later.first_entry().filter(|first| *first.key() == tick);
        let mut all = self.next.iter().chain(waited.iter().flat_map(|waited| waited.get()));
        if all.any(|&index| self.threads[index as usize].is_alive(heap)) {
            self.tick = tick.min(limit.saturating_sub(1)).max(self.tick);
            if tick >= limit {
                return None;
            }
        }
        std::mem::swap(&mut self.due, &mut self.next);
        self.due.extend(waited.into_iter().flat_map(|waited| waited.remove()));
        // The queue is a few runs that are sorted already, which a stable sort merges cheaply.
        self.due.sort();
        self.due.reverse();
        Some(())
    }

    /// Ends a thread, and frees what it held.
    pub fn release(&mut self, index: usize) {
        let thread = &mut self.threads[index];
        self.counts.bytes -= std::mem::take(&mut thread.bytes);
        (thread.status, thread.frames, thread.stack) = (Status::Ended, Vec::new(), Vec::new());
    }

    /// Whether one more thread would be too many. If it `may_prune`, it also drops dead threads, which changes indexes.
    pub fn is_full(&mut self, heap: &Heap, may_prune: bool) -> bool {
        if self.threads.len() < self.prunes_at {
            return false;
        }
        let alive = || self.threads.iter().filter(|thread| thread.is_alive(heap)).count();
        let is_full = self.threads.len() >= MAX_THREADS && alive() >= MAX_THREADS;
        if may_prune && !is_full {
            self.prune(heap);
        }
        is_full
    }

    fn prune(&mut self, heap: &Heap) {
        let running = self.threads[self.running].id;
        self.threads.retain(|thread| thread.is_alive(heap) || thread.id == running);
        self.running = self.index_of(running).unwrap_or(0);
        self.shown = self.running;
        self.counts.bytes = self.threads.iter().map(|thread| thread.bytes).sum();
        // Just under the limit, pruning for each new thread would take quadratic time.
        let kept = self.threads.len();
        self.prunes_at = (2 * kept + 16).min(MAX_THREADS.max(kept + MAX_THREADS / 16));
        self.requeue();
    }

    /// Forgets the threads that were made since there were that many.
    pub fn truncate(&mut self, length: usize, counts: Counts) {
        self.counts = counts;
        if self.threads.len() > length {
            self.threads.truncate(length);
            self.requeue();
        }
    }

    /// Makes the last thread that ran the running one again, even if it had idled or ended.
    #[inline]
    pub fn revive(&mut self) {
        if std::mem::replace(&mut self.threads[self.running].status, Status::Running) != Status::Running {
            self.requeue();
        }
    }

    fn requeue(&mut self) {
        (self.due, self.next, self.later) = Default::default();
        for index in 0..self.threads.len() {
            match self.threads[index].status {
                Status::Idle(tick) if tick > self.tick => self.queue(index, tick),
                Status::Idle(_) => self.due.push(index as u32),
                Status::Running | Status::Ended => {}
            }
        }
        self.due.reverse();
    }
}
