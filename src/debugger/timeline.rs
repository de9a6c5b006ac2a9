//! What is kept of a run: its inputs, and snapshots that thin out with distance.

use super::replay::Playhead;
use crate::host::{Game, Halt, Input, Recorded};
use crate::vm::{Checkpoint, State, Tally, Time};

/// The snapshots thin out once they take this many bytes. Beside that there is room for one copy of the heap, and for a
/// second of up to half this size.
const BUDGET: usize = 256 << 20;

/// Memory that is new to the process costs far more than a copy into memory that was freed. So a run starts with this
/// budget, which grows by a byte for each `EFFORT_PER_BYTE` instructions, at a cost of about 1% of the time.
const LEAST_BUDGET: usize = 8 << 20;
const EFFORT_PER_BYTE: Time = 48;

/// The most snapshots. With this many, the gaps grow by a few percent from one to the next even in a very long run.
const MOST: usize = if cfg!(test) { 6 } else { 256 };

/// About two milliseconds of replay, which is what a first step back then costs.
/// Tests take and thin snapshots within tiny programs.
pub const LEAST_INTERVAL: Time = if cfg!(test) { 8 } else { 1 << 20 };

/// A few milliseconds of replay, even where every statement builds a string and prints it.
const LEAST_RUN_UP: Time = LEAST_INTERVAL.div_ceil(32);

/// The run between two snapshots lasts this many times as long as the copy, which holds that to 3% of the time.
const RUN_PER_COPY: Time = 30;

/// But a gap is no more than the run so far divided by this, since a first step back must replay it.
const GAPS_PER_RUN: Time = 45;

/// Nobody notices a replay of this many instructions, so a shorter gap is not worth paying more for.
const UNNOTICED: Time = 1 << 23;

/// A gap never lasts less than this many times as long as the copy.
const LEAST_RUN_PER_COPY: Time = 4;

pub struct Timeline {
    /// In the order that they apply.
    pub inputs: Vec<Recorded>,
    /// Edits of futures that were dropped, each after the number of inputs that were made before it.
    /// What they declared or defined is still known, and later edits may use it.
    pub dropped: Vec<(usize, String)>,
    /// Ascending by time. The first is the origin's, and always stays.
    snapshots: Vec<Snapshot>,
    /// In bytes.
    pub budget: usize,
    /// The most that the heap has held at a snapshot.
    largest: usize,
    /// Caches [`Timeline::is_due`]: the time of a snapshot, and the least effort after it before another can be due.
    not_before: (Time, Time),
    pub furthest: Time,
    /// The question or the failure that was met at the furthest time.
    pub blocked: Option<Halt>,
}

/// The state at a time, before the edits made at that time.
pub struct Snapshot {
    pub state: Checkpoint,
    pub applied: usize,
    pub shown: u64,
    /// The bytes that it does not share with the snapshot before.
    bytes: usize,
}

impl Snapshot {
    pub fn time(&self) -> Time {
        self.state.time()
    }
}

impl Timeline {
    pub fn new(game: &mut Game) -> Self {
        let (state, shown) = (game.checkpoint(), game.outputs.len() as u64);
        let origin = Snapshot { bytes: state.bytes_beyond(None), state, applied: 0, shown };
        Self {
            inputs: Vec::new(),
            dropped: Vec::new(),
            budget: BUDGET,
            largest: 0,
            not_before: (0, 0),
            furthest: origin.time(),
            snapshots: vec![origin],
            blocked: None,
        }
    }

    pub fn origin(&self) -> Time {
        self.snapshots[0].time()
    }

    /// The latest snapshot that is no later than a time, or else the origin's.
    pub fn before(&self, time: Time) -> &Snapshot {
        &self.snapshots[self.after(time).saturating_sub(1)]
    }

    /// The snapshots within a stretch of time, its start left out.
    pub fn between(&self, start: Time, end: Time) -> &[Snapshot] {
        self.snapshots.get(self.after(start)..self.after(end)).unwrap_or_default()
    }

    fn after(&self, time: Time) -> usize {
        self.snapshots.partition_point(|snapshot| snapshot.time() <= time)
    }

    /// Whether enough has run since the last snapshot to pay for one of this state.
    pub fn is_due(&mut self, state: &State) -> bool {
        let last = &self.before(state.time()).state;
        let (since, gap) = (last.time(), state.effort().saturating_sub(last.effort()));
        if gap < LEAST_INTERVAL || (since == self.not_before.0 && gap < self.not_before.1) {
            return false;
        }
        let cost = copy_cost(state);
        let interval =
            (state.effort() / GAPS_PER_RUN).max(UNNOTICED).clamp(cost * LEAST_RUN_PER_COPY, cost * RUN_PER_COPY);
        // The cost only grows, and finding it takes a while.
        self.not_before = (since, interval + interval / 16);
        gap >= interval
    }

    /// Adds a snapshot of the game. To make room, it drops those far from `focus`, the time that the user is interested
    /// in.
    pub fn keep(&mut self, game: &mut Game, head: &Playhead, focus: Time) {
        let (time, applied, shown) = (game.vm().time(), head.applied, head.shown + game.outputs.len() as u64);
        if self.before(time).time() == time {
            return;
        }
        let (at, state) = (self.after(time), game.checkpoint());
        let earned =
            LEAST_BUDGET.saturating_add((game.vm().state().effort().max(self.furthest) / EFFORT_PER_BYTE) as usize);
        self.largest = self.largest.max(state.heap_bytes());
        let budget = self.budget.min(earned).saturating_add(self.largest + self.largest.min(self.budget / 2));
        self.snapshots.insert(at, Snapshot { state, applied, shown, bytes: 0 });
        (at..at + 2).for_each(|index| self.weigh(index));
        while self.usage().1 > budget || self.snapshots.len() > MOST {
            let Some(least) = self.cheapest_to_drop(focus, time) else { break };
            self.snapshots.remove(least);
            self.weigh(least);
        }
    }

    fn weigh(&mut self, index: usize) {
        if let Some([before, own]) = self.snapshots.get_mut(index - 1..=index) {
            own.bytes = own.state.bytes_beyond(Some(&before.state));
        }
    }

    /// The snapshot whose removal leaves the smallest gap, relative to its distance from `focus`.
    fn cheapest_to_drop(&self, focus: Time, spared: Time) -> Option<usize> {
        let cost = |index: usize| {
            let next = self.snapshots.get(index + 1).map_or(self.furthest, Snapshot::time);
            let gap = next.saturating_sub(self.snapshots[index - 1].time());
            gap as f64 / (self.snapshots[index].time().abs_diff(focus) + LEAST_INTERVAL) as f64
        };
        (1..self.snapshots.len())
            .filter(|&index| self.snapshots[index].time() != spared)
            .min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
    }

    pub fn usage(&self) -> (usize, usize) {
        (self.snapshots.len(), self.snapshots.iter().map(|snapshot| snapshot.bytes).sum())
    }

    /// Forgets all that comes after a time and that many inputs.
    pub fn cut(&mut self, time: Time, applied: usize) {
        let later = self.inputs.split_off(applied.min(self.inputs.len())).into_iter().enumerate();
        let edits = later.filter_map(|(at, input)| match input.input {
            Input::Edit { text, .. } => Some((applied + at + 1, text)),
            _ => None,
        });
        let kept = self.dropped.partition_point(|(before, _)| *before <= applied);
        // Each follows those that were dropped before it was made.
        let mut moved: Vec<_> = edits.chain(self.dropped.drain(kept..)).collect();
        moved.sort_by_key(|(before, _)| *before);
        self.dropped.extend(moved.into_iter().map(|(_, text)| (applied, text)));
        self.snapshots.truncate(self.after(time).max(1));
        (self.furthest, self.blocked) = (time, None);
    }

    /// Turns the tally on from the origin. That drops all other snapshots, which lack one.
    pub fn count_runs(&mut self, game: &mut Game) {
        self.snapshots.truncate(1);
        let (present, origin) = (game.checkpoint(), &mut self.snapshots[0].state);
        game.restore(origin);
        game.swap_tally(Some(Tally::default()));
        *origin = game.checkpoint();
        game.restore(&present);
    }

    /// Puts back inputs that were cut.
    pub fn restore_inputs(&mut self, inputs: Vec<Recorded>) {
        for input in &inputs {
            if let Input::Edit { text, .. } = &input.input
                && let Some(at) = self.dropped.iter().rposition(|(_, dropped)| dropped == text)
            {
                self.dropped.remove(at);
            }
        }
        self.inputs.extend(inputs);
    }
}

/// How many instructions run in the time that a copy of this state takes.
fn copy_cost(state: &State) -> Time {
    let work = state.work_to_save();
    if cfg!(test) { 0 } else { work.bytes as Time / 6 + work.objects as Time * 8 }
}

/// How far before its goal a long replay leaves a snapshot: the cheaper the copy, the nearer.
pub fn run_up(state: &State) -> Time {
    let effort = copy_cost(state).clamp(LEAST_RUN_UP, LEAST_INTERVAL);
    effort.div_ceil((state.effort() + 1) / (state.time() + 1))
}
