//! Replaying a trace on the program that it carries, and checking all that the script does.
//!
//! A trace leaves things open: a choice that its recorder could not see, the moment of a write by the game, which pick
//! was only a question. So it is cut into [segments](segment), each of which may make guesses. At a difference, the
//! replay backtracks to the latest guess that has another alternative.

mod segment;

use std::collections::VecDeque;

use super::act::Act;
use super::event::{Answer, Event};
use super::playthrough::{Playthrough, Remark};
use super::read::{Part, Trace};
use super::script::{Candidate, Script, Uses};
use crate::host::{Input, Setup};
use crate::source::Result;
use crate::vm::{self, Datum, Pc};
use segment::Segment;

/// A wrong guess shows within a few events, so only this many choice points are kept, each for this many events.
const MOST_CHOICE_POINTS: usize = 32;
const CHOICE_POINT_EVENTS: usize = 1000;

/// Fuel bounds the events that backtracking may replay: it holds this many at most, and each new event adds some. So a
/// real difference is reported soon, however many guesses lie before it.
const MOST_FUEL: usize = 20_000;
const FUEL_PER_EVENT: usize = 32;

pub struct Replayer {
    pub(super) script: Script,
    /// All that was replayed, in our terms, if [`super::rerun`] is to follow.
    pub(super) log: Option<Vec<(u32, Logged)>>,
    state: State,
    choice_points: VecDeque<ChoicePoint>,
    /// The furthest event that any attempt has come to.
    furthest: usize,
    fuel: usize,
    /// The result of the attempt that came furthest, from the oldest choice point on.
    best: Option<(Lengths, Playthrough)>,
    errors: Vec<Remark>,
    warnings: Vec<Remark>,
    /// How many of the script's inputs the playthrough has.
    published: usize,
}

#[derive(Clone)]
pub(super) enum Logged {
    Start(String),
    /// A write by the game. Since the latest act, the script had read or written the global `uses` times.
    Set {
        global: u32,
        value: Datum,
        uses: usize,
    },
    Answer(Answer),
    /// The candidates, and the index of the one that was picked.
    Pick(Vec<Candidate>, Option<usize>),
    Choice(usize),
    Did(Act),
}

#[derive(Clone, Default)]
struct State {
    /// The next event.
    at: usize,
    has_begun: bool,
    /// No conversation is under way.
    is_over: bool,
    /// The menu that waits has been checked.
    is_offered: bool,
    /// See [`Playthrough::is_blocked`].
    is_blocked: bool,
    /// The instruction of the latest act.
    acted: Pc,
    /// The compiler's own globals that were written since then, which a game may write in another order.
    written: Vec<u32>,
    /// The uses of globals since the latest act. They are counted only for the log.
    uses: Uses,
}

/// The state before a segment, and the guesses that the segment made.
struct ChoicePoint {
    fork: vm::Checkpoint,
    state: State,
    values: Vec<Vec<String>>,
    lengths: Lengths,
    guesses: Vec<Guess>,
}

/// The lengths of the inputs, the log, the errors and the warnings.
type Lengths = [usize; 4];

#[derive(Clone, Copy)]
struct Guess {
    taken: usize,
    ways: usize,
}

impl Replayer {
    pub fn new(setup: Setup, trace: &Trace, part: usize) -> Result<Self> {
        let mut script = Script::new(setup)?;
        let (part, image) = (&trace.parts[part], script.game.vm().image());
        let names = image.globals.iter().map(|global| &global.name).chain(script.kept.keys());
        let mut carried: Vec<_> = names.filter_map(|name| script.global(name).zip(trace.carried(part, name))).collect();
        carried.sort_by_key(|(global, _)| *global);
        for (global, value) in carried {
            // Another program may have used its name for another type.
            drop(script.set(part.line, global, value));
        }
        Ok(Self {
            script,
            log: None,
            state: State { is_over: true, ..State::default() },
            choice_points: VecDeque::new(),
            furthest: 0,
            fuel: MOST_FUEL,
            best: None,
            errors: Vec::new(),
            warnings: Vec::new(),
            published: 0,
        })
    }

    pub(super) fn keep_log(&mut self) {
        let carried = self.script.inputs.iter().filter_map(|recorded| {
            let Input::Set { name, value } = &recorded.input else { return None };
            let global = self.script.game.vm().image().global(name)?;
            Some((recorded.traced?, Logged::Set { global, value: value.clone(), uses: 0 }))
        });
        self.log = Some(carried.collect());
    }

    /// Replays the events that have come into `playthrough`, and returns how many of its inputs are unchanged. With
    /// `is_last`, no more events will come.
    pub fn advance(&mut self, trace: &Trace, part: &Part, is_last: bool, playthrough: &mut Playthrough) -> usize {
        if playthrough.difference.is_some() {
            return playthrough.inputs.len();
        }
        let mut guesses = Vec::new();
        while let Some(events) = self.next_segment(part, is_last) {
            let choice_point = self.may_guess(events).then(|| self.choice_point());
            let mut segment = Segment::new(self, trace, part, std::mem::take(&mut guesses));
            let (outcome, made) = (segment.play(events), segment.guesses);
            let is_open = made.iter().any(|guess| guess.taken + 1 < guess.ways);
            self.choice_points.extend(
                choice_point.filter(|_| is_open).map(|choice_point| ChoicePoint { guesses: made, ..choice_point }),
            );
            match outcome {
                Ok(()) => self.pass(events.len()),
                Err(difference) => match self.backtrack(difference, events.len()) {
                    Some(next) => guesses = next,
                    None => return self.give_up(playthrough),
                },
            }
        }
        if is_last && self.state.is_offered {
            self.script.show_closed_menu();
        }
        let kept = std::mem::replace(&mut self.published, self.script.inputs.len());
        playthrough.inputs.truncate(kept);
        playthrough.inputs.extend_from_slice(&self.script.inputs[kept..]);
        playthrough.errors.clone_from(&self.errors);
        playthrough.warnings.clone_from(&self.warnings);
        (playthrough.end, playthrough.is_blocked, playthrough.is_whole) =
            (self.script.time(), self.state.is_blocked, true);
        kept
    }

    /// The untimed events that come next, and the timed one that closes them.
    fn next_segment<'p>(&self, part: &'p Part, is_last: bool) -> Option<&'p [(u32, Event)]> {
        let rest = part.events.get(self.state.at..).filter(|rest| !rest.is_empty())?;
        match rest.iter().position(|(_, event)| !event.is_untimed()) {
            Some(closing) => Some(&rest[..=closing]),
            None => (is_last || self.state.is_over).then_some(rest),
        }
    }

    fn may_guess(&self, events: &[(u32, Event)]) -> bool {
        match events.split_last() {
            _ if self.state.is_over => false,
            Some(((_, Event::Start { .. } | Event::Choice { .. } | Event::End { stopped: Some(true) }), _)) | None => {
                false
            }
            Some(((_, Event::End { stopped: None } | Event::Error { .. }), _)) => true,
            Some((_, before)) => self.state.is_offered || before.iter().any(|(_, it)| !matches!(it, Event::Answer(_))),
        }
    }

    fn lengths(&self) -> Lengths {
        [self.script.inputs.len(), self.log.as_ref().map_or(0, Vec::len), self.errors.len(), self.warnings.len()]
    }

    fn choice_point(&mut self) -> ChoicePoint {
        ChoicePoint {
            fork: self.script.game.fork(),
            state: self.state.clone(),
            values: self.script.values.clone(),
            lengths: self.lengths(),
            guesses: Vec::new(),
        }
    }

    fn pass(&mut self, events: usize) {
        self.state.at += events;
        if self.state.at > self.furthest {
            self.fuel = MOST_FUEL.min(self.fuel + FUEL_PER_EVENT * (self.state.at - self.furthest));
            (self.furthest, self.best) = (self.state.at, None);
            let stale = self
                .choice_points
                .partition_point(|choice_point| choice_point.state.at + CHOICE_POINT_EVENTS < self.furthest);
            self.choice_points.drain(..stale.max(self.choice_points.len().saturating_sub(MOST_CHOICE_POINTS)));
        }
    }

    /// Goes back to the latest choice point, and returns the guesses that take its next alternative.
    fn backtrack(&mut self, (difference, is_blocked): (Remark, bool), tried: usize) -> Option<Vec<Guess>> {
        if self.best.is_none() {
            let shared @ [inputs, _, errors, warnings] =
                self.choice_points.front().map_or(self.lengths(), |first| first.lengths);
            let best = Playthrough {
                inputs: self.script.inputs[inputs..].into(),
                end: difference.time,
                is_blocked,
                difference: Some(difference),
                errors: self.errors[errors..].into(),
                warnings: self.warnings[warnings..].into(),
                ..Playthrough::default()
            };
            self.best = Some((shared, best));
        }
        let ChoicePoint { fork, state, values, lengths: [inputs, logged, errors, warnings], mut guesses } =
            self.choice_points.pop_back()?;
        self.fuel = self.fuel.checked_sub(self.state.at + tried - state.at)?;
        self.script.game.restore(&fork);
        (self.state, self.script.values, self.published) = (state, values, self.published.min(inputs));
        self.script.inputs.truncate(inputs);
        self.log.iter_mut().for_each(|log| log.truncate(logged));
        self.errors.truncate(errors);
        self.warnings.truncate(warnings);
        guesses.truncate(guesses.iter().rposition(|guess| guess.taken + 1 < guess.ways)? + 1);
        guesses.last_mut()?.taken += 1;
        Some(guesses)
    }

    fn give_up(&mut self, playthrough: &mut Playthrough) -> usize {
        let ([shared, _, errors, warnings], mut best) = self.best.take().unwrap_or_default();
        best.inputs.splice(0..0, self.script.inputs.drain(..shared));
        best.errors.splice(0..0, self.errors.drain(..errors));
        best.warnings.splice(0..0, self.warnings.drain(..warnings));
        // The instruction that differs has not run yet, where the playthrough ends.
        best.inputs.retain(|input| input.done() <= best.end);
        *playthrough = best;
        self.published.min(shared).min(playthrough.inputs.len())
    }
}
