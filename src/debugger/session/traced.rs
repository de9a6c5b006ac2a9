//! The inputs that a session has from a trace. They are not stored, but found again by their lines there.

use super::{Session, Traced};
use crate::debugger::cursor::Interruptible;
use crate::debugger::{Debugger, Listener};
use crate::vm::Time;

impl Debugger {
    pub(super) fn traced(&self) -> Option<Traced> {
        let lines = self.timeline.inputs.iter().map_while(|input| input.traced).collect();
        self.playthrough().map(|_| Traced { lines, is_whole: self.has_whole_trace() })
    }

    /// Gives the trace's inputs to a run at its start. False if they are not those that the session was saved with.
    pub(super) fn adopt_traced(&mut self, session: &Session) -> bool {
        let Some((traced, trace)) = session.traced.as_ref().zip(self.playthrough()) else {
            return session.traced.is_none();
        };
        let last = traced.lines.last().copied();
        let count = trace.inputs.partition_point(|input| traced.is_whole || input.traced <= last);
        // One line may have given several.
        let is_same =
            trace.inputs.iter().map_while(|input| input.traced).take(traced.lines.len()).eq(traced.lines.clone());
        let count = if is_same && !traced.is_whole { traced.lines.len() } else { count };
        let (inputs, end) = (trace.inputs[..count].to_vec(), trace.end);
        let done = inputs.last().map_or(0, |last| last.done());
        self.timeline.furthest = if traced.is_whole && session.inputs.is_empty() { end } else { done };
        self.timeline.inputs = inputs;
        self.apply_edits();
        is_same && count == traced.lines.len()
    }

    /// Replays the trace's inputs on another build. For each input that still fits, `starts` gets the time just after it
    /// and the number of inputs by then. False if the trace now diverges before the last of them.
    pub(super) fn play_traced(
        &mut self,
        session: &Session,
        starts: &mut Vec<(Time, usize)>,
        listener: &mut dyn Listener,
    ) -> Interruptible<bool> {
        self.adopt_traced(session);
        let Some((traced, trace)) = session.traced.as_ref().zip(self.playthrough()) else { return Ok(true) };
        let inputs = &self.timeline.inputs;
        let is_reached = |line: &&u32| trace.is_whole || inputs.last().is_some_and(|last| Some(**line) <= last.traced);
        starts.extend(traced.lines.iter().take_while(is_reached).map(|&line| {
            let made = inputs.partition_point(|input| input.traced <= Some(line));
            (inputs[..made].last().map_or(0, |last| last.done()), made)
        }));
        let fits = starts.len() > traced.lines.len();
        self.run_up_to(if fits { inputs.last().map_or(0, |last| last.done()) } else { trace.end }, listener)?;
        Ok(fits)
    }

    /// Runs in silence to where the trace ends, if that comes by `limit`.
    pub(super) fn reach_end_of_trace(&mut self, limit: Time, listener: &mut dyn Listener) -> Interruptible<bool> {
        let Some((end, is_blocked)) = self.playthrough().map(|trace| (trace.end, trace.is_blocked)) else {
            return Ok(false);
        };
        self.run_up_to(end.min(limit), listener)?;
        if is_blocked && self.time() == end {
            self.run_quietly(0, listener)?;
        }
        Ok(self.time() == end)
    }
}
