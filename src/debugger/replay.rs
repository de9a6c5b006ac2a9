//! Running over the timeline: one leg at a time, or in silence to any time of the past.

use std::ops::Range;

use super::timeline::{LEAST_INTERVAL, Snapshot, run_up};
use super::{Debugger, Listener, Progress};
use crate::host::{Asks, Game, Halt, Replay};
use crate::vm::{Pc, Time, Value, Write};

/// The longest leg: well under a frame of the screen, even at the speed of the general step.
pub const STRIDE: Time = 1 << 18;

/// Most searches of the past end within this many instructions.
const FIRST_WINDOW: Time = 256;

/// The listener asked for a stop.
pub struct Interrupted;

pub type Travel<T> = Result<T, Interrupted>;

/// What the latest leg ended with. Its values are good until the next.
#[derive(Default)]
pub struct Leg {
    /// Its last instruction, if that is worth knowing.
    pub pc: Pc,
    pub writes: Vec<Write>,
    /// Watched writes by edits, each with the index of its input.
    pub edits: Vec<(usize, Write)>,
    pub returned: Option<Value>,
}

impl Debugger {
    /// Runs one leg, and applies the edits that were made where it ends. It has made progress
    /// exactly if it gives [`Halt::Paused`].
    pub(super) fn run_leg(&mut self, until: Time) -> Halt {
        let halt = self.advance(until);
        self.settle();
        halt
    }

    /// A leg that stops short of the edits at its end.
    pub(super) fn advance(&mut self, until: Time) -> Halt {
        let (now, inputs) = (self.time(), &self.timeline.inputs[self.applied..]);
        // What has run once was left to the seed and the host file, and must be again.
        let is_new = now >= self.timeline.furthest;
        let asks = if inputs.is_empty() && is_new { self.asks.clone() } else { Asks::Nothing };
        let until = if is_new || self.asks == Asks::Nothing { until } else { until.min(self.timeline.furthest) };
        let (mut replay, mut once) = (Replay { inputs, asks }, Some(until.min(now + STRIDE)));
        let halt = self.game.play(&mut replay, &mut |_: &mut Game| once.take());
        let moved = self.game.vm().time() > now;
        self.applied += usize::from(moved && replay.inputs.len() < inputs.len());
        let (pc, returned) = (self.game.vm().stepped(), Some(self.game.vm().returned()));
        self.leg = Leg { pc, writes: self.game.take_writes(), edits: Vec::new(), returned };
        if self.code.update(&self.game) {
            self.resolve_pending();
        }
        if !moved {
            self.timeline.blocked = (now == self.timeline.furthest).then(|| halt.clone());
            return halt;
        }
        if self.time() > self.timeline.furthest {
            (self.timeline.furthest, self.timeline.blocked) = (self.time(), None);
        }
        // A search passes through, and should not push out the snapshots near its home.
        if self.home.is_none() && self.timeline.is_due(self.game.vm().state()) {
            self.keep_snapshot(self.time());
        }
        Halt::Paused
    }

    pub(super) fn keep_snapshot(&mut self, focus: Time) {
        self.timeline.keep(self.game.vm().state(), self.applied, self.shown + self.game.outputs.len() as u64, focus);
    }

    /// Applies the edits that were made at this time.
    pub(super) fn settle(&mut self) {
        let now = self.time();
        while let Some(recorded) = self.timeline.inputs.get(self.applied).filter(|recorded| recorded.done() <= now) {
            // Each went through when it was made, on this very state.
            drop(self.game.apply(&recorded.input, &mut || false));
            self.leg.edits.extend(self.game.take_writes().into_iter().map(|write| (self.applied, write)));
            self.applied += 1;
        }
    }

    /// Hands over what the script has shown, and the menu that it waits at.
    pub(super) fn deliver(&mut self, listener: &mut dyn Listener) {
        self.game.outputs.iter().for_each(|entry| listener.output(entry));
        self.discard_outputs();
        if self.game.vm().at_menu() && self.menu_shown.replace(self.time()) != Some(self.time()) {
            listener.output(&self.game.menu_entry());
        }
    }

    pub(super) fn discard_outputs(&mut self) {
        self.shown += self.game.outputs.len() as u64;
        self.game.outputs.clear();
    }

    /// Takes up a snapshot, and gives the one that it replaced.
    pub(super) fn restore(&mut self, snapshot: Snapshot) -> Snapshot {
        self.discard_outputs();
        (self.leg, self.game.called) = (Leg::default(), None);
        Snapshot {
            state: self.game.restore(snapshot.state),
            applied: std::mem::replace(&mut self.applied, snapshot.applied),
            shown: std::mem::replace(&mut self.shown, snapshot.shown),
        }
    }

    /// Replays to a time of the past, with nothing armed. The place that we left becomes home.
    pub(super) fn seek(&mut self, time: Time, listener: &mut dyn Listener) -> Travel<()> {
        self.seek_before_edits(time, listener)?;
        self.settle();
        self.discard_outputs();
        Ok(())
    }

    pub(super) fn seek_before_edits(&mut self, time: Time, listener: &mut dyn Listener) -> Travel<()> {
        let left = self.restore(self.timeline.before(time).clone());
        self.home.get_or_insert(left);
        self.game.disarm();
        // Whoever comes a long way will likely step back again, and should not have to wait twice.
        let run_up = run_up(self.game.vm().state());
        if time.saturating_sub(self.time()) > 4 * run_up {
            self.replay_to(time - run_up, listener)?;
            self.keep_snapshot(time);
        }
        self.replay_to(time, listener)
    }

    fn replay_to(&mut self, time: Time, listener: &mut dyn Listener) -> Travel<()> {
        while self.time() < time {
            self.settle();
            self.poll_search(listener)?;
            if self.advance(time) != Halt::Paused {
                break;
            }
        }
        Ok(())
    }

    /// Replays a stretch of the past, and calls `each` whenever one of these instructions, which are in order, is about to run.
    pub(super) fn visits(
        &mut self,
        pcs: &[Pc],
        within: Range<Time>,
        listener: &mut dyn Listener,
        mut each: impl FnMut(&Self),
    ) -> Travel<()> {
        self.seek(within.start, listener)?;
        self.arm_only(pcs, None);
        while self.time() < within.end {
            if pcs.binary_search(&self.game.vm().pc()).is_ok() {
                each(self);
            }
            self.poll_search(listener)?;
            if self.run_leg(within.end) != Halt::Paused {
                break;
            }
        }
        Ok(())
    }

    /// To be called between the legs of a search, whose outputs nobody sees.
    pub(super) fn poll_search(&mut self, listener: &mut dyn Listener) -> Travel<()> {
        self.discard_outputs();
        let (at, from) = (self.time(), self.home.as_ref().map_or(self.time(), Snapshot::time));
        if listener.poll(Progress::Searching { at, from }) { Err(Interrupted) } else { Ok(()) }
    }

    /// Ends a search where it began.
    pub(super) fn go_home(&mut self) {
        if let Some(home) = self.home.take() {
            self.restore(home);
        }
        self.game.disarm();
    }

    /// Gives `look` one window of the past after another, latest first, until it finds something.
    ///
    /// They start short, since most searches end soon, and grow until each is the gap between two
    /// snapshots, so that the past is replayed once. A search that `steps` pays for each statement
    /// of a window, and so lets them grow only as it must.
    pub(super) fn search_past<T>(
        &mut self,
        within: Range<Time>,
        steps: bool,
        mut look: impl FnMut(&mut Self, Range<Time>) -> Travel<Option<T>>,
    ) -> Travel<Option<T>> {
        let (mut end, mut length) = (within.end, FIRST_WINDOW);
        loop {
            let (snapshot, start) = (self.timeline.before(end.saturating_sub(1)).time(), end.saturating_sub(length));
            let whole_gap = start.saturating_sub(snapshot) < length || (!steps && length >= LEAST_INTERVAL);
            let start = if whole_gap { snapshot } else { start }.max(within.start).min(end);
            let found = look(self, start..end)?;
            if found.is_some() || start <= within.start.max(self.timeline.origin()) {
                return Ok(found);
            }
            (end, length) = (start, length.saturating_mul(16));
        }
    }
}
