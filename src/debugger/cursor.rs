//! A cursor that replays the past, on which every search runs.
//!
//! It borrows the game, since all times share one image of the code, and saves the present. Dropping it restores the
//! present, however the search ended. It cannot reach the breakpoints, the stop or the session's playhead, and all that
//! it may add to the timeline is a snapshot.

use std::ops::Range;

use super::replay::{LastPause, Playhead};
use super::timeline::{LEAST_INTERVAL, Snapshot, Timeline, run_up};
use super::{CodeMap, Debugger, Listener, Progress};
use crate::host::{Asks, Entry, Game, Halt, Recorded};
use crate::source::Error;
use crate::vm::{Awaited, Checkpoint, Pc, State, Tally, Tick, Time, Trap, Vm, Watch};

/// Most searches end within this many instructions.
pub const FIRST_WINDOW: Time = 256;

/// The listener asked for a stop.
pub struct Interrupted;

pub type Interruptible<T> = Result<T, Interrupted>;

impl From<Interrupted> for Error {
    fn from(_: Interrupted) -> Self {
        Error::script("the search was interrupted")
    }
}

pub struct ReplayCursor<'a> {
    pub game: &'a mut Game,
    pub listener: &'a mut dyn Listener,
    /// The session's own time.
    pub now: Time,
    code: &'a mut CodeMap,
    timeline: &'a mut Timeline,
    head: Playhead,
    /// The present: its state, its pending outputs and its last call of the game. None until the first seek.
    present: Option<(Checkpoint, Vec<Entry>, Option<String>)>,
    /// The present's large state, kept whole while a far smaller one is searched, so that coming back copies little.
    parked: Option<State>,
    /// None unless [`ReplayCursor::record_coverage`] was called.
    coverage: Option<Vec<Coverage>>,
}

/// A long stretch that has been replayed, with the code that ran there.
type Coverage = (Range<Time>, Vec<Range<Pc>>);

/// Where a [scan](ReplayCursor::scan) has paused.
#[derive(Clone, Copy, PartialEq)]
pub enum Pause {
    /// The VM has just paused, and the edits of this time are still to be applied.
    BeforeEdits,
    AfterEdits,
}

impl Debugger {
    pub(super) fn replay_cursor<'a>(&'a mut self, listener: &'a mut dyn Listener) -> ReplayCursor<'a> {
        ReplayCursor::new(&mut self.game, &mut self.code, &mut self.timeline, listener)
    }

    /// Moves to a time of the past, in silence and with nothing armed. If it is interrupted, nothing has moved.
    pub(super) fn seek(&mut self, time: Time, listener: &mut dyn Listener) -> Interruptible<()> {
        let mut cursor = self.replay_cursor(listener);
        cursor.seek(time)?;
        self.head = cursor.stay();
        self.take_in_code();
        Ok(())
    }
}

impl Drop for ReplayCursor<'_> {
    fn drop(&mut self) {
        if let Some((state, outputs, called)) = self.present.take() {
            self.parked.iter_mut().for_each(|parked| self.game.swap_state(parked));
            self.game.restore(&state);
            (self.game.outputs, self.game.called) = (outputs, called);
        }
        self.game.take_accesses();
        self.game.disarm();
    }
}

impl<'a> ReplayCursor<'a> {
    pub fn new(
        game: &'a mut Game,
        code: &'a mut CodeMap,
        timeline: &'a mut Timeline,
        listener: &'a mut dyn Listener,
    ) -> Self {
        let (now, head) = (game.vm().time(), Playhead::default());
        Self { game, listener, now, code, timeline, head, present: None, parked: None, coverage: None }
    }

    /// Makes the cursor's time the present. This is how a move backward ends.
    pub fn stay(mut self) -> Playhead {
        self.present = None;
        std::mem::take(&mut self.head)
    }

    /// From now on, notes which code runs in each long scan. That costs a little, and lets later searches for an
    /// instruction skip the stretches that lack it.
    pub fn record_coverage(&mut self) {
        self.coverage.get_or_insert_default();
    }

    pub fn vm(&self) -> &Vm {
        self.game.vm()
    }

    pub fn time(&self) -> Time {
        self.vm().time()
    }

    pub fn code(&self) -> &CodeMap {
        self.code
    }

    pub fn timeline(&self) -> &Timeline {
        self.timeline
    }

    pub fn origin(&self) -> Time {
        self.timeline.origin()
    }

    pub fn last_pause(&self) -> &LastPause {
        &self.head.last_pause
    }

    /// The inputs before the cursor, and those after it.
    pub fn inputs(&self) -> (&[Recorded], &[Recorded]) {
        self.timeline.inputs.split_at(self.head.applied)
    }

    /// Borrows all that is needed to find the hits at this pause.
    pub fn parts(&mut self) -> (&mut Game, &mut LastPause, &[Recorded], &mut dyn Listener) {
        (self.game, &mut self.head.last_pause, &self.timeline.inputs, self.listener)
    }

    /// Replays to a time, with nothing armed.
    pub fn seek(&mut self, time: Time) -> Interruptible<()> {
        self.seek_before_edits(time)?;
        self.apply_edits();
        self.head.discard_outputs(self.game);
        Ok(())
    }

    pub fn seek_before_edits(&mut self, time: Time) -> Interruptible<()> {
        let snapshot = self.timeline.before(time);
        if self.present.is_none() || !(snapshot.time()..time).contains(&self.time()) {
            let game = &mut *self.game;
            self.present
                .get_or_insert_with(|| (game.checkpoint(), std::mem::take(&mut game.outputs), game.called.take()));
            // Coming back would mean copying most of the heap.
            if self.parked.is_none() && 2 * snapshot.state.heap_bytes() < game.vm().state().bytes() {
                let fresh = State::new(&game.vm().settings);
                game.swap_state(self.parked.insert(fresh));
            }
            self.head.restore(game, snapshot);
        }
        self.game.disarm();
        // After a long replay, the next request is likely for a time just before this one. Leave a snapshot for it.
        let run_up = run_up(self.vm().state());
        if time.saturating_sub(self.time()) > 4 * run_up {
            self.replay_to(time - run_up)?;
            self.keep_snapshot(time);
        }
        self.replay_to(time)
    }

    /// Adds a snapshot, which must be before the edits of this time. Those far from `focus` make room for it.
    pub fn keep_snapshot(&mut self, focus: Time) {
        self.timeline.keep(self.game, &self.head, focus);
    }

    fn replay_to(&mut self, time: Time) -> Interruptible<()> {
        while self.time() < time {
            self.apply_edits();
            if !self.advance(time)? {
                break;
            }
        }
        Ok(())
    }

    /// Runs to the next pause, without applying the edits there. Says whether any instruction ran.
    pub fn advance(&mut self, until: Time) -> Interruptible<bool> {
        self.head.discard_outputs(self.game);
        if self.listener.poll(Progress::Searching { at: self.time(), from: self.now }) {
            return Err(Interrupted);
        }
        let halt = self.head.advance(self.game, &self.timeline.inputs, Asks::Nothing, until);
        self.code.update(self.game);
        Ok(halt == Halt::Paused)
    }

    pub fn apply_edits(&mut self) {
        self.head.apply_edits(self.game, &self.timeline.inputs);
    }

    /// Replays a window with traps and watches armed, including the edits at both its ends. Calls `each` at every
    /// pause, before the edits there and after them; it ends the scan by giving false.
    pub fn scan(
        &mut self,
        window: Range<Time>,
        (traps, watches): (Vec<Trap>, Vec<Watch>),
        mut each: impl FnMut(&mut Self, Pause) -> bool,
    ) -> Interruptible<()> {
        self.seek_before_edits(window.start)?;
        self.head.last_pause = LastPause::default();
        self.head.discard_outputs(self.game);
        self.game.arm(traps, watches);
        let mut replay = |cursor: &mut Self| loop {
            cursor.apply_edits();
            let goes_on =
                each(cursor, Pause::AfterEdits) && cursor.time() < window.end && cursor.advance(window.end)?;
            if !goes_on || !each(cursor, Pause::BeforeEdits) {
                return Ok(());
            }
        };
        if self.coverage.is_none() || window.end.saturating_sub(window.start) < LEAST_INTERVAL / 2 {
            return replay(self);
        }
        let tally = self.counting(replay)?;
        let covered = (window.start..self.time(), tally.stretches());
        self.coverage.get_or_insert_default().push(covered);
        Ok(())
    }

    /// Counts how often each instruction runs during `replay`.
    fn counting(&mut self, replay: impl FnOnce(&mut Self) -> Interruptible<()>) -> Interruptible<Tally> {
        let outer = self.game.swap_tally(Some(Tally::default()));
        replay(self)?;
        let inner = self.game.swap_tally(None).unwrap_or_default();
        self.game.swap_tally(outer.map(|outer| outer.plus(&inner)));
        Ok(inner)
    }

    /// How often these instructions, which are in order, ran before a time.
    pub fn runs_before(&mut self, pcs: &[Pc], end: Time) -> Interruptible<u64> {
        self.seek_before_edits(self.origin())?;
        let tally = self.counting(|cursor| cursor.replay_to(end))?;
        Ok((0..).zip(tally.counts()).filter(|(pc, _)| pcs.binary_search(pc).is_ok()).map(|(_, count)| count).sum())
    }

    /// A time after which the watched place was not written, up to `end`. Only the stamps of the state at `end` can
    /// tell, so this is `end` itself unless that state can be had with no replay.
    pub fn unwritten_since(&mut self, watch: &Watch, is_exact: bool, end: Time) -> Interruptible<Time> {
        match self.time() == end {
            true if self.present.is_none() => {}
            true => self.apply_edits(),
            false if self.timeline.before(end).time() == end => self.seek(end)?,
            false => return Ok(end),
        }
        Ok(self.game.unwritten_since(watch, is_exact).map_or(end, |since| since.min(end)))
    }

    /// Replays a window, and calls `each` whenever one of these instructions, which are in order, is about to run.
    pub fn visits(&mut self, pcs: &[Pc], window: Range<Time>, mut each: impl FnMut(&mut Self)) -> Interruptible<()> {
        let end = window.end;
        self.scan(window, (pcs.iter().map(|&pc| Trap::at(pc)).collect(), Vec::new()), |cursor, pause| {
            if pause == Pause::AfterEdits && cursor.time() < end && pcs.binary_search(&cursor.vm().pc()).is_ok() {
                each(cursor);
            }
            true
        })
    }

    /// When one of these instructions, which are in order, was last about to run where `counts` holds.
    pub fn last_visit(
        &mut self,
        pcs: &[Pc],
        within: Range<Time>,
        counts: impl Fn(&Vm) -> bool,
    ) -> Interruptible<Option<(Time, Pc)>> {
        self.search(within, 16, |cursor, window| {
            let mut last = None;
            if cursor.may_have_run(pcs, &window) {
                cursor.visits(pcs, window, |cursor| {
                    last = counts(cursor.vm()).then(|| (cursor.time(), cursor.vm().pc())).or(last)
                })?;
            }
            Ok(last)
        })
    }

    fn may_have_run(&self, pcs: &[Pc], window: &Range<Time>) -> bool {
        let holds =
            |ran: &Range<Pc>| pcs.get(pcs.partition_point(|&pc| pc < ran.start)).is_some_and(|pc| ran.contains(pc));
        let mut end = window.end;
        let reaching = |end| {
            self.coverage
                .iter()
                .flatten()
                .find(|(own, ran)| own.start < end && end <= own.end && !ran.iter().any(holds))
        };
        while let Some((clear, _)) = reaching(end).filter(|_| end > window.start) {
            end = clear.start;
        }
        end > window.start && !pcs.is_empty()
    }

    /// Gives `examine` one window after another, latest first, until it finds something.
    ///
    /// They start short, since most searches end soon, and grow by `factor` until each is the gap between two
    /// snapshots, so that the past is replayed once.
    pub fn search<T>(
        &mut self,
        within: Range<Time>,
        factor: Time,
        mut examine: impl FnMut(&mut Self, Range<Time>) -> Interruptible<Option<T>>,
    ) -> Interruptible<Option<T>> {
        let (mut end, mut length) = (within.end, FIRST_WINDOW);
        loop {
            let start = self.window_start(end, length).max(within.start).min(end);
            let found = examine(self, start..end)?;
            if found.is_some() || start <= within.start.max(self.origin()) {
                return Ok(found);
            }
            (end, length) = (start, length.saturating_mul(factor));
        }
    }

    /// The latest things that `gather` finds, oldest first, and whether there may be earlier ones.
    ///
    /// `gather` is given a window and a limit, and may give up once it is past that. The window is then halved, so a
    /// busy stretch is never gathered whole.
    pub fn latest<T>(
        &mut self,
        within: Range<Time>,
        most: usize,
        mut gather: impl FnMut(&mut Self, Range<Time>, usize) -> Interruptible<Vec<T>>,
    ) -> Interruptible<(Vec<T>, bool)> {
        let mut found = Vec::new();
        self.search(within, 16, |cursor, window| {
            let mut windows = vec![window];
            while let Some(window) = windows.pop().filter(|_| found.len() <= most) {
                let middle = window.start.midpoint(window.end);
                let limit = if middle > window.start { 4 * most } else { usize::MAX };
                match gather(cursor, window.clone(), limit)? {
                    some if some.len() > limit => windows.extend([window.start..middle, middle..window.end]),
                    all => found.extend(all.into_iter().rev()),
                }
            }
            Ok((found.len() > most).then_some(()))
        })?;
        let has_more = found.len() > most;
        found.truncate(most);
        found.reverse();
        Ok((found, has_more))
    }

    /// The start of a window of about that length. A window never reaches back past a snapshot.
    pub fn window_start(&self, end: Time, length: Time) -> Time {
        let (snapshot, start) = (self.timeline.before(end.saturating_sub(1)).time(), end.saturating_sub(length));
        if start.saturating_sub(snapshot) < length { snapshot } else { start }
    }

    /// When a frame of the game began, or the first after it in which anything ran.
    pub fn start_of_tick(&mut self, tick: Tick) -> Interruptible<Time> {
        let earlier = self.timeline.between(0, self.now).iter().rfind(|snapshot| snapshot.state.tick() < tick);
        self.seek(earlier.map_or(self.origin(), Snapshot::time))?;
        self.game.pause_for(Some(Awaited::Tick(tick)));
        while (self.vm().tick() < tick || self.vm().has_ended()) && self.time() < self.now && self.advance(self.now)? {
            self.apply_edits();
        }
        Ok(self.time())
    }
}
