//! Identifying a call, and pausing for it. Depth and thread cannot identify one, since both change when it idles and is
//! split off into a thread of its own.

use super::scheduler::{Status, Tick};
use super::{Frame, Pc, Thread, Time, Vm};

/// Tells one call from every other of the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallId {
    /// The time of its first instruction; 0 for the outermost.
    pub born: Time,
    /// Tells apart the calls that an edit left running in new threads, which all have the edit's time. Otherwise 0.
    pub serial: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallStatus {
    /// The next instruction belongs to the call.
    Running,
    /// The call waits for one that it made, or for its thread's turn.
    Waiting,
    /// The call has ended, or has not begun.
    Absent,
}

/// What a run pauses for, besides its traps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Awaited {
    /// That call no longer waits.
    Turn(CallId),
    /// That call has ended.
    End(CallId),
    /// That call's thread is the running one.
    Thread(CallId),
    /// Another thread runs, or has been made.
    Switch,
    /// That tick, or a later one, has begun.
    Tick(Tick),
}

impl CallId {
    /// The time of the instruction that made it, if one did.
    pub fn called_at(self) -> Option<Time> {
        self.born.checked_sub(1).filter(|_| self.serial == 0)
    }
}

impl Vm {
    /// The innermost call.
    pub fn call(&self) -> CallId {
        self.frame().id()
    }

    /// The call's index among [`Vm::frames`].
    pub fn frame_of(&self, call: CallId) -> Option<usize> {
        position(&self.state.frames, call)
    }

    /// The call's thread, and its index among that thread's frames.
    pub fn find_call(&self, call: CallId) -> Option<(Thread<'_>, usize)> {
        if let Some(frame) = self.frame_of(call) {
            return Some((self.shown_thread(), frame));
        }
        let scheduler = &self.state.scheduler;
        if scheduler.threads.len() == 1 || call.born > self.state.time {
            return None;
        }
        let within = |index: usize| {
            let thread = &scheduler.threads[index];
            let frame = position(&thread.frames, call).filter(|_| thread.is_alive(&self.state.heap))?;
            Some((self.thread_at(index), frame))
        };
        let known = self.call_threads.borrow().get(&call).copied();
        let found = known.and_then(|thread| within(scheduler.index_of(thread?)?));
        if found.is_some() || known == Some(None) {
            return found;
        }
        let found = (0..scheduler.threads.len()).find_map(within);
        // A miss is cached only if it is final: an edit may yet make a call at this time, and a transaction may be
        // undone.
        if found.is_some() || (call.born < self.state.time && self.transaction.is_none()) {
            self.call_threads.borrow_mut().insert(call, found.map(|(thread, _)| thread.id));
        }
        found
    }

    /// As [`Vm::frame_pc`].
    pub fn call_pc(&self, call: CallId) -> Option<Pc> {
        self.find_call(call).map(|(thread, frame)| thread.frame_pc(frame))
    }

    pub fn call_status(&self, call: CallId) -> CallStatus {
        match self.find_call(call) {
            Some((thread, frame)) if thread.status == Status::Running && frame + 1 == thread.frames.len() => {
                CallStatus::Running
            }
            Some((thread, _)) if self.thread(thread.id).is_some() => CallStatus::Waiting,
            _ => CallStatus::Absent,
        }
    }

    /// Makes [`Vm::run`] pause once something has come about. It may also pause sooner.
    pub fn pause_for(&mut self, awaited: Option<Awaited>) {
        self.awaited = awaited;
        self.pause_depth = match awaited {
            Some(Awaited::Turn(call)) => self.frame_of(call).map_or(0, |frame| frame + 1),
            Some(Awaited::End(call)) => self.frame_of(call).unwrap_or(0),
            _ => 0,
        };
    }

    /// To be called when another thread runs, or one has been made or has died.
    #[inline]
    pub(super) fn note_switch(&mut self) {
        if let Some(awaited) = self.awaited
            && self.transaction.is_none()
        {
            self.pause_for(self.awaited);
            self.must_pause |= match awaited {
                Awaited::Turn(call) => self.call_status(call) != CallStatus::Waiting,
                Awaited::End(call) => self.call_status(call) == CallStatus::Absent,
                Awaited::Thread(call) => self.frame_of(call).is_some(),
                Awaited::Switch => true,
                Awaited::Tick(tick) => self.tick() >= tick,
            };
        }
    }
}

/// Frames are sorted by the time of their birth, so this is a binary search.
fn position(frames: &[Frame], call: CallId) -> Option<usize> {
    let older = &frames[..frames.partition_point(|frame| frame.born <= call.born)];
    let mut peers = older.iter().enumerate().rev().take_while(|(_, frame)| frame.born == call.born);
    peers.find(|(_, frame)| frame.serial == call.serial).map(|(index, _)| index)
}
