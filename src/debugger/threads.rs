//! Threads: listing them, selecting one, and saying whose turn a time was in.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Debugger, Listener};
use crate::bytecode::Opcode;
use crate::host::ThreadKey;
use crate::source::{Error, Result, shorten};
use crate::vm::{Frame, Pc, Status, Thread, ThreadId, Tick, Time, Value, Vm};

/// A thread, by its number and the name of its entity.
#[derive(Clone, Debug, PartialEq)]
pub struct ThreadName {
    pub id: ThreadId,
    /// As a literal. None if it belongs to no entity.
    pub entity: Option<String>,
    /// The entity whose `main`, or whose method after a reply, the thread is running until that idles. Also a literal.
    pub guest: Option<String>,
}

/// The thread that runs at some time, and the frame of the game.
#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    pub tick: Tick,
    /// None for an edit.
    pub thread: Option<ThreadName>,
}

pub struct ThreadEntry {
    pub name: ThreadName,
    /// Its entity as the prompt takes it, or else its outermost function.
    pub owner: String,
    /// The function of its innermost call.
    pub function: String,
    pub pc: Pc,
    pub state: ThreadState,
    pub selected: bool,
}

pub enum ThreadState {
    Running,
    Idle {
        /// None if its turn is in this frame.
        until: Option<Tick>,
        /// The method that it has sent to, which has not replied.
        awaits: Option<String>,
    },
    Ended,
}

impl std::fmt::Display for ThreadState {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Running => formatter.write_str("running"),
            Self::Ended => formatter.write_str("ended"),
            Self::Idle { until, awaits } => {
                let until = until.map_or("its turn".into(), |tick| format!("frame {tick}"));
                match awaits {
                    Some(method) => write!(formatter, "waits for {method} to reply, which waits for {until}"),
                    None => write!(formatter, "waits for {until}"),
                }
            }
        }
    }
}

impl ThreadName {
    pub(super) fn of(vm: &Vm, thread: &Thread) -> Self {
        /// The name is shown in rows that have much else to say.
        const WIDEST: usize = 20;
        let name = |owner| vm.semantics().quote(&shorten(vm.entity_name(owner), WIDEST));
        Self {
            id: thread.id,
            entity: (thread.owner != Value::NULL).then(|| name(thread.owner)),
            guest: thread.guest().map(name),
        }
    }
}

impl std::fmt::Display for ThreadName {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "thread {}", self.id)?;
        match (&self.guest, &self.entity) {
            (Some(guest), _) => write!(formatter, " for {guest}"),
            (_, Some(entity)) => write!(formatter, " {entity}"),
            _ => Ok(()),
        }
    }
}

impl Turn {
    /// None in a program that never idles.
    pub fn of(vm: &Vm) -> Option<Self> {
        vm.image().idles.then(|| Self { tick: vm.tick(), thread: Some(ThreadName::of(vm, &vm.running_thread())) })
    }

    /// Drops the thread for an edit, which no thread made.
    pub fn of_act(&self, is_edit: bool) -> Self {
        Self { tick: self.tick, thread: self.thread.clone().filter(|_| !is_edit) }
    }
}

impl std::fmt::Display for Turn {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "frame {}", self.tick)?;
        self.thread.iter().try_for_each(|thread| write!(formatter, ", {thread}"))
    }
}

impl Debugger {
    pub fn has_threads(&self) -> bool {
        self.game.vm().image().idles
    }

    /// The present turn.
    pub fn turn(&self) -> Option<Turn> {
        Turn::of(self.game.vm())
    }

    /// The turns of some times of the past, which takes one replay at most.
    pub fn turns(&mut self, mut times: Vec<Time>, listener: &mut dyn Listener) -> Result<FxHashMap<Time, Turn>> {
        times.retain(|&time| self.has_threads() && time <= self.time());
        times.sort_unstable();
        times.dedup();
        let (mut cursor, mut turns) = (self.replay_cursor(listener), FxHashMap::default());
        for time in times {
            cursor.seek(time)?;
            turns.extend(Turn::of(cursor.vm()).map(|turn| (time, turn)));
        }
        Ok(turns)
    }

    /// The threads that may yet run, in order. The last that ran is among them, since it can still be inspected.
    fn listed_threads(&self) -> impl Iterator<Item = Thread<'_>> {
        let (vm, last) = (self.game.vm(), self.game.vm().running_thread());
        let (earlier, later) =
            (vm.threads().take_while(move |it| it.id < last.id), vm.threads().skip_while(move |it| it.id <= last.id));
        earlier.chain([last]).chain(later)
    }

    pub fn thread_ids(&self) -> impl Iterator<Item = ThreadId> {
        self.listed_threads().map(|thread| thread.id)
    }

    pub fn selected_thread(&self) -> ThreadId {
        self.game.vm().shown_thread().id
    }

    /// The threads at these positions among [`Debugger::thread_ids`].
    pub fn threads(&self, positions: Range<usize>) -> Vec<ThreadEntry> {
        let (vm, image) = (self.game.vm(), self.game.vm().image());
        let describe = |thread: Thread| {
            let function = |frame: Option<&Frame>| frame.map(|frame| image.routine(frame.routine).name.clone());
            let is_sent = |pc| matches!(image.opcode(pc), Opcode::Send | Opcode::SendChecked | Opcode::SendNamed);
            let owner = (thread.owner != Value::NULL).then(|| vm.preview(thread.owner, 40));
            let state = match thread.status {
                _ if vm.thread(thread.id).is_none() => ThreadState::Ended,
                Status::Idle(tick) => ThreadState::Idle {
                    until: (tick > vm.tick()).then_some(tick),
                    awaits: function(thread.frames.iter().skip(1).find(|frame| is_sent(frame.caller))),
                },
                _ if vm.has_ended() && !vm.can_run_on() => ThreadState::Ended,
                _ => ThreadState::Running,
            };
            ThreadEntry {
                name: ThreadName::of(vm, &thread),
                owner: owner.or_else(|| function(thread.frames.first())).unwrap_or_default(),
                function: function(thread.frames.last()).unwrap_or_default(),
                pc: thread.pc,
                state,
                selected: thread.id == self.selected_thread(),
            }
        };
        self.listed_threads().skip(positions.start).take(positions.len()).map(describe).collect()
    }

    /// Selects a thread, or with None the running one, and its innermost frame.
    pub fn select_thread(&mut self, thread: Option<ThreadId>) -> Result<()> {
        if !self.game.show_thread(thread) {
            let message = format!("there is no thread {} now", thread.unwrap_or_default());
            return Err(Error::script(message).help("see `info threads`"));
        }
        self.frame = self.innermost_frame();
        Ok(())
    }

    /// The selected frame, in a way that finds it again at this time.
    pub(super) fn selection(&self) -> Selection {
        Selection { thread: self.game.shown_thread_key(), outward: self.game.vm().frame_from_top(self.frame) }
    }

    pub(super) fn select(&mut self, Selection { thread, outward }: Selection) -> Result<()> {
        self.select_thread(self.game.thread_with(thread.as_ref())?)?;
        self.frame = self.game.vm().frame_from_top(outward);
        Ok(())
    }
}

#[derive(Clone)]
pub(super) struct Selection {
    /// None for the running one.
    pub thread: Option<ThreadKey>,
    /// Counted from the innermost frame.
    pub outward: usize,
}
