//! A run whose inputs come from a trace, which may still be growing.

use super::forward::Goal;
use super::{Debugger, Listener, Reason, Silence, Stop};
use crate::host::{Input, Recorded};
use crate::project::Project;
use crate::source::Result;
use crate::trace::{Playthrough, Replayer};
use crate::vm::Time;

pub(super) struct Traced {
    playthrough: Playthrough,
    /// Present while the trace may grow, with the line at which this part of the trace begins.
    replayer: Option<(Box<Replayer>, u32)>,
}

impl Traced {
    pub fn of(project: &Project) -> Result<Option<Self>> {
        let Some((playtest, part)) = &project.playtest else { return Ok(None) };
        let trace = playtest.trace();
        if !trace.is_growing || project.reruns_trace() {
            return Ok(Some(Self { playthrough: playtest.play_on(*part, project)?, replayer: None }));
        }
        let (mut replayer, mut playthrough) =
            (Replayer::new(project.setup.clone(), &trace, *part)?, Playthrough::default());
        replayer.advance(&trace, &trace.parts[*part], false, &mut playthrough);
        Ok(Some(Self { playthrough, replayer: Some((Box::new(replayer), trace.parts[*part].line)) }))
    }
}

impl Debugger {
    pub fn playthrough(&self) -> Option<&Playthrough> {
        self.traced.as_ref().map(|traced| &traced.playthrough)
    }

    /// Whether more of this part of the trace may come.
    pub(super) fn trace_may_grow(&self) -> bool {
        self.traced.as_ref().is_some_and(|traced| traced.replayer.is_some())
    }

    /// Whether the trace has no place for this part any more, since the game changed its program before it began.
    pub fn is_superseded(&self) -> bool {
        let (Some((playtest, part)), Some(Traced { replayer: Some((_, line)), .. })) =
            (&self.project.playtest, &self.traced)
        else {
            return false;
        };
        playtest.trace().parts[*part].line != *line
    }

    /// How many of the inputs are the trace's. They come first, since any other drops what follows.
    pub(super) fn traced_inputs(&self) -> usize {
        self.timeline.inputs.partition_point(|input| input.traced.is_some())
    }

    /// Whether the run has all of the trace's inputs, whatever it has after them.
    pub(super) fn has_whole_trace(&self) -> bool {
        let same = |ours: &Recorded, theirs: &Recorded| (ours.time, ours.traced) == (theirs.time, theirs.traced);
        self.playthrough().is_some_and(|trace| {
            let last = trace.inputs.last().zip(self.timeline.inputs.get(trace.inputs.len().wrapping_sub(1)));
            self.traced_inputs() == trace.inputs.len() && last.is_none_or(|(theirs, ours)| same(ours, theirs))
        })
    }

    /// Whether the run is the trace's, unchanged.
    pub fn is_on_trace(&self) -> bool {
        self.has_whole_trace() && !self.has_own_inputs()
    }

    /// Whether the run has inputs that the trace did not give.
    pub fn has_own_inputs(&self) -> bool {
        self.traced_inputs() < self.timeline.inputs.len()
    }

    pub(super) fn is_at_end_of_trace(&self) -> bool {
        self.playthrough().is_some_and(|trace| trace.end == self.time()) && self.is_on_trace()
    }

    /// The end of the trace, where a move forward must stop. A move that starts there may go past it, unless the trace
    /// may still grow.
    pub(super) fn horizon(&self) -> Option<Time> {
        let trace =
            self.playthrough().filter(|trace| self.time() < trace.end || (self.trace_may_grow() && trace.is_whole))?;
        // One instruction more, since only trying it finds what blocks the run.
        self.is_on_trace().then_some(trace.end + Time::from(trace.is_blocked))
    }

    /// Goes to the end of the trace, past all breakpoints. If the run was changed, `undo` brings that back.
    pub fn rejoin_trace(&mut self, listener: &mut dyn Listener) {
        let Some(trace) = self.playthrough() else { return };
        let same = |(ours, theirs): &(&Recorded, &Recorded)| {
            ours.time == theirs.time && ours.input == theirs.input && ours.traced.is_some()
        };
        let (shared, end) = (self.timeline.inputs.iter().zip(&trace.inputs).take_while(same).count(), trace.end);
        let end = end + Time::from(trace.is_blocked);
        if self.has_own_inputs() {
            self.keep_for_undo(self.branch("following the game again".into(), self.fork(shared), shared));
        }
        self.remember_state();
        self.take_trace(shared, listener);
        self.run_to_goal(Goal::Time(end), listener);
    }

    /// From the origin to the end of the trace, or to a breakpoint.
    pub fn play_trace(&mut self, listener: &mut dyn Listener) {
        self.continue_on_trace(0, listener);
    }

    /// Takes in what the trace has gained. If the session was at the old end, it goes on to the new one or to a
    /// breakpoint, unless it `stays`. Says whether it moved. With `is_last`, no more will come.
    pub fn follow_trace(&mut self, is_last: bool, stays: bool, listener: &mut dyn Listener) -> bool {
        let (was_on_trace, was_at_end) = (self.is_on_trace(), self.stop.ends_trace && self.is_on_trace());
        let (Some((playtest, part)), Some(traced)) = (&self.project.playtest, &mut self.traced) else { return false };
        let Some((replayer, _)) = &mut traced.replayer else { return false };
        let extent = |trace: &Playthrough| (trace.end, trace.inputs.len(), trace.is_blocked, trace.is_whole);
        let (before, trace) = (extent(&traced.playthrough), playtest.trace());
        let kept = replayer.advance(&trace, &trace.parts[*part], is_last, &mut traced.playthrough);
        let has_grown = extent(&traced.playthrough) != before || kept < before.1;
        drop(trace);
        traced.replayer.take_if(|_| is_last);
        if !has_grown || !was_on_trace {
            return false;
        }
        if was_at_end && !stays {
            self.continue_on_trace(kept, listener);
            return true;
        }
        let place = (self.head.applied, self.time());
        self.take_trace(kept, listener);
        self.stop.ends_trace &= self.is_at_end_of_trace();
        // What the game did at this very time has happened here too.
        let has_moved = place != (self.head.applied, self.time());
        if has_moved {
            self.moves += 1;
            self.finish_move(Stop { backward: true, ..Stop::new(Reason::Step) });
        }
        has_moved
    }

    fn continue_on_trace(&mut self, shared: usize, listener: &mut dyn Listener) {
        let applied = self.head.applied;
        self.remember_state();
        self.points.arm(&mut self.game, Vec::new());
        self.take_trace(shared, listener);
        let mut hits =
            self.points.hits_of_writes(&mut self.game, &mut self.head.last_pause, &self.timeline.inputs, listener);
        let news = self.timeline.inputs.get(applied..self.head.applied).unwrap_or_default();
        if news.iter().any(|recorded| matches!(recorded.input, Input::Start { .. })) {
            hits.extend(self.points.hits_here(&mut self.game, listener));
        }
        let hits = self.points.count_hits(hits, listener);
        self.finish_move(Stop { hits, ..Stop::new(Reason::Hit) });
        match self.playthrough().filter(|_| self.stop.hits.is_empty()) {
            Some(trace) if self.time() < trace.end || trace.is_blocked => self.run_to_goal(Goal::None, listener),
            Some(_) => self.finish_move(Stop::new(Reason::Step)),
            None => {}
        }
    }

    /// Replaces this debugger with another, which inherits its breakpoints. Gives the old one, and notes on what did
    /// not fit.
    pub fn replace_with(&mut self, mut next: Debugger, listener: &mut dyn Listener) -> (Debugger, Vec<String>) {
        next.moves = self.moves + 1;
        self.tracks_changes.then(|| next.track_changes());
        next.copy_breakpoints(self);
        let notes = next.adopt_preferences(self.preferences());
        next.show_from_origin(next.time(), listener);
        (std::mem::replace(self, next), notes)
    }

    /// Whether the user, and not a trace, has answered a menu.
    pub fn has_own_choices(&self) -> bool {
        self.timeline.inputs.iter().any(|each| each.traced.is_none() && matches!(each.input, Input::Choose { .. }))
    }

    /// The time up to which the run is the trace's, if they share that many inputs.
    fn fork(&self, shared: usize) -> Time {
        let Some(trace) = self.playthrough() else { return self.timeline.furthest };
        let next = [&self.timeline.inputs, &trace.inputs].map(|inputs| inputs.get(shared).map(|input| input.time));
        next.into_iter().flatten().fold(trace.end, Time::min)
    }

    /// Replaces the run's inputs with the trace's, of which the first `shared` are the same. It goes back only if it
    /// must.
    pub(super) fn take_trace(&mut self, shared: usize, listener: &mut dyn Listener) {
        let fork = self.fork(shared);
        let Some(Traced { playthrough, .. }) = &self.traced else { return };
        self.timeline.cut(fork, shared);
        self.timeline.inputs.extend_from_slice(&playthrough.inputs[shared..]);
        self.timeline.furthest = playthrough.end;
        self.marks.retain(|_, time| *time <= fork);
        self.head.last_pause = Default::default();
        if self.time() > fork || self.head.applied > shared {
            // The present is gone, so this cannot be interrupted.
            let _ = self.seek(fork, &mut Silence);
            self.arrive_backward(Vec::new(), listener);
        }
        let applied = self.head.applied;
        self.apply_edits();
        if self.head.applied > applied && !self.game.vm().at_menu() {
            self.menu_shown = None;
        }
        self.deliver(listener);
    }
}
