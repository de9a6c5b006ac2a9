//! The threads that an editor is shown.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Adapter;
use super::protocol::{Answer, Event, FIRST_THREAD, Nothing};
use crate::source::printable;
use crate::vm::ThreadId;

#[derive(Serialize)]
pub struct Threads {
    threads: Vec<Thread>,
}

#[derive(Serialize)]
struct Thread {
    id: ThreadId,
    name: String,
}

impl Adapter<'_> {
    pub(super) fn threads(&mut self, _: Nothing) -> Answer<Threads> {
        let debugger = self.debuggee.as_ref().map(|debuggee| &debuggee.console.debugger);
        let Some(debugger) = debugger.filter(|debugger| debugger.has_threads()) else {
            return Ok(Threads { threads: vec![Thread { id: FIRST_THREAD, name: "script".into() }] });
        };
        let threads = debugger.threads(0..usize::MAX).into_iter().map(|thread| Thread {
            id: thread.name.id,
            name: printable(&format!("{} {}, {}", thread.name.id, thread.owner, thread.state)).into(),
        });
        Ok(Threads { threads: threads.collect() })
    }

    /// Reports the threads that have come and gone since the last time.
    pub(super) fn report_threads(&mut self) {
        let Some(debuggee) = &self.debuggee else { return };
        let now: BTreeSet<_> = debuggee.console.debugger.thread_ids().collect();
        for (reason, ids) in [("exited", self.threads.difference(&now)), ("started", now.difference(&self.threads))] {
            ids.for_each(|&thread_id| self.connection.send_event(Event::Thread { reason, thread_id }));
        }
        self.threads = now;
    }
}
