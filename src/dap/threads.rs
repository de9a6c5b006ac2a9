//! The threads that an editor is shown, and the ids of their frames.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde::Serialize;

use super::Adapter;
use super::launch::Program;
use super::protocol::{Event, FIRST_THREAD, Nothing};
use crate::source::{Error, Result, printable};
use crate::vm::ThreadId;

/// The ids of the running thread's frames are their numbers from 1, and those of the others start here.
const OTHER_FRAMES: usize = 1 << 30;

#[derive(Serialize)]
pub struct Threads {
    threads: Vec<Thread>,
}

#[derive(Serialize)]
struct Thread {
    id: ThreadId,
    name: String,
}

/// A frame by its number, in the running thread unless another is named.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct FrameRef {
    pub thread: Option<ThreadId>,
    pub number: usize,
}

/// The frames of other threads that the editor has been given, until the next move.
#[derive(Default)]
pub struct FrameIds(IndexSet<FrameRef>);

impl FrameIds {
    pub fn id_of(&mut self, frame: FrameRef) -> usize {
        if frame.thread.is_none() { frame.number + 1 } else { OTHER_FRAMES + self.0.insert_full(frame).0 }
    }

    /// With no id, the innermost of the running thread.
    pub fn frame(&self, id: Option<usize>) -> Result<FrameRef> {
        let id = id.unwrap_or(0);
        let Some(index) = id.checked_sub(OTHER_FRAMES) else {
            return Ok(FrameRef { thread: None, number: id.saturating_sub(1) });
        };
        self.0.get_index(index).copied().ok_or_else(|| Error::usage("that frame is gone, since the program has moved"))
    }
}

impl Program {
    pub(super) fn select(&mut self, frame_id: Option<usize>) -> Result<()> {
        self.select_frame(self.frame_ids.frame(frame_id)?)
    }

    /// A program that has ended may have no frame 0, and its globals can still be looked at.
    pub(super) fn select_frame(&mut self, FrameRef { thread, number }: FrameRef) -> Result<()> {
        self.console.debugger.select_thread(thread)?;
        if number == 0 { Ok(()) } else { self.console.debugger.select_frame(number) }
    }

    /// Where there is only one, any id means it.
    pub(super) fn select_thread(&mut self, thread: Option<ThreadId>) -> Result<()> {
        let debugger = &mut self.console.debugger;
        debugger.select_thread(thread.filter(|_| debugger.has_threads()))
    }

    pub(super) fn selected_frame(&self) -> FrameRef {
        let debugger = &self.console.debugger;
        FrameRef { thread: debugger.game().vm().other_thread_shown(), number: debugger.selected_frame() }
    }
}

impl Adapter<'_> {
    pub(super) fn threads(&mut self, _: Nothing) -> Result<Threads> {
        let debugger = self.program.as_ref().map(|program| &program.console.debugger);
        let Some(debugger) = debugger.filter(|debugger| debugger.has_threads()) else {
            return Ok(Threads { threads: vec![Thread { id: FIRST_THREAD, name: "script".into() }] });
        };
        let threads = debugger.threads(0..usize::MAX).into_iter().map(|thread| Thread {
            id: thread.name.id,
            name: printable(&format!("{} {}, {}", thread.name.id, thread.owner, thread.state)).into(),
        });
        Ok(Threads { threads: threads.collect() })
    }

    /// Tells of the threads that have come and gone since the last time.
    pub(super) fn tell_threads(&mut self) {
        let Some(program) = &self.program else { return };
        let now: BTreeSet<_> = program.console.debugger.thread_ids().collect();
        for (reason, ids) in [("exited", self.threads.difference(&now)), ("started", now.difference(&self.threads))] {
            ids.for_each(|&thread_id| self.link.tell(Event::Thread { reason, thread_id }));
        }
        self.threads = now;
    }
}
