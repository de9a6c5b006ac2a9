//! What the two stages share, and the order of them.

use std::time::Instant;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::alternatives::OpenValues;
use super::trail::{Entry, Trail};
use super::{Brief, Budget, Coverage, Exploration, Extent, Route, SearchProgress, Want, assumptions};
use crate::host::{Following, Game, Need, Step};
use crate::story::model::{Model, Scope};
use crate::story::solver::prune;
use crate::vm::{Checkpoint, Digester, Pc, Time};

/// A transition of more instructions than this is taken to loop, unless `--max-steps` says otherwise.
const LONGEST_LEG: Time = 10_000_000;

/// An `Err` ends the stage.
pub type Searching<T> = Result<T, Extent>;

pub struct Search<'a> {
    pub brief: &'a Brief,
    pub found: Exploration,
    pub digester: Digester,
    /// The instructions to stop at, for `reach`. If there are none, everything is a target.
    pub sites: &'a [Pc],
    pub open: OpenValues,
    pub longest_leg: Time,
    /// The instructions of the loops that have run for longer than `max_steps`.
    pub runaways: FxHashSet<Pc>,
    /// The digests of the states that the first stage has met.
    pub seen: FxHashSet<u128>,
    /// The instructions and transitions so far, and the count at which to poll next.
    pub work: usize,
    pub next_poll: usize,
    /// The game may write its variables before anything has run.
    pub writes_first: bool,
    /// Whether the prefix has passed a goal, so that there can be no soft lock.
    pub has_won: bool,
    pub deadline: Option<Instant>,
    poll: &'a mut dyn FnMut(SearchProgress) -> bool,
}

/// A state, and the route to it.
pub struct Waiting {
    pub fork: Checkpoint,
    /// None if the story has not run yet.
    pub need: Option<Need>,
    pub entry: Entry,
}

impl<'a> Search<'a> {
    pub fn new(
        game: &Game,
        brief: &'a Brief,
        sites: &'a [Pc],
        poll: &'a mut dyn FnMut(SearchProgress) -> bool,
    ) -> Self {
        let found = Exploration {
            extent: Extent::Complete,
            cut: None,
            progress: SearchProgress::default(),
            findings: IndexMap::new(),
            endings: IndexMap::new(),
            traps: IndexMap::new(),
            coverage: Coverage::new(game),
            assumptions: Vec::new(),
            misfit: None,
            trail: Trail::new(),
            is_exact: true,
            proofs: Ok(FxHashMap::default()),
        };
        Self {
            brief,
            found,
            digester: game.digester(),
            sites,
            open: OpenValues::default(),
            longest_leg: game.vm().settings.max_steps.unwrap_or(LONGEST_LEG),
            runaways: FxHashSet::default(),
            seen: FxHashSet::default(),
            work: 0,
            next_poll: 0,
            writes_first: false,
            has_won: false,
            deadline: None,
            poll,
        }
    }

    /// Also returns the route to one of `sites`, if it came to one. The game is then left there.
    pub fn run(mut self, game: &mut Game) -> (Exploration, Option<Route>) {
        // The search applies the limit to each transition, and not to a whole route.
        let limit = game.change_settings(|settings| settings.max_steps.take());
        let ended = self.stages(game).err();
        game.change_settings(|settings| settings.max_steps = limit);
        self.found.cut = ended;
        let arrival = (ended == Some(Extent::Arrived)).then(|| self.route());
        (self.found, arrival)
    }

    fn stages(&mut self, game: &mut Game) -> Searching<()> {
        let (began, time) = (Instant::now(), self.brief.budget.time);
        self.deadline = time.and_then(|time| began.checked_add(time));
        self.found.extent = Extent::Interrupted;
        let Some((outset, scope)) = self.set_out(game)? else {
            self.found.extent = Extent::Complete;
            return Ok(());
        };
        let is_passed = |&goal| self.found.trail.has(Want::Instruction(game.vm().image().routine(goal).code.start));
        (self.has_won, self.writes_first) = (self.brief.goals.iter().any(is_passed), scope.writes_first());
        let model = Model::of(game, scope).map(|mut model| (prune(&mut model), model));
        self.open = model.as_ref().map(|(shape, model)| OpenValues::of(model, shape)).unwrap_or_default();
        self.found.assumptions = assumptions::list(game, model.as_ref().ok().map(|(_, model)| model), self.brief);
        self.found.is_exact &= !scope.is_game || (model.is_ok() && (!self.writes_first || self.open.writes.is_empty()));
        self.found.is_exact &=
            model.as_ref().map_or(!game.setup.host.has_code(), |(_, model)| !model.has_hidden_choices);
        self.found.proofs = model.as_ref().map(|_| FxHashMap::default()).map_err(String::clone);

        self.deadline = time.and_then(|time| began.checked_add(if model.is_ok() { time / 2 } else { time }));
        let hands_over = model.is_ok() && (scope.is_game || !self.sites.is_empty());
        self.found.extent =
            self.breadth_first(game, &outset, hands_over, model.is_err()).err().unwrap_or(Extent::Complete);
        self.seen = FxHashSet::default();
        if let ended @ (Extent::Interrupted | Extent::Arrived) = self.found.extent {
            return Err(ended);
        }

        self.deadline = time.map_or(Instant::now().checked_add(Budget::USUAL_TIME), |time| began.checked_add(time));
        model.map_or(Ok(()), |(shape, model)| self.rounds(game, &model, shape, &outset))
    }

    /// Plays the prefix. None if the story ends within it.
    fn set_out(&mut self, game: &mut Game) -> Searching<Option<(Waiting, Scope)>> {
        let (mut lead, is_game) = (Following::new(self.brief.lead.clone()), self.brief.is_game);
        lead.steps_taken().iter().for_each(|step| self.found.trail.extend(step.clone()));
        let is_started = lead.steps_taken().iter().any(|step| matches!(step, Step::Start(_)));
        let is_fresh = self.sites.is_empty() && !lead.has_steps() && !is_started;
        let is_unstarted = is_game && is_fresh && game.setup.settings.start.is_none() && !game.starts().is_empty();
        let mut need = is_unstarted.then_some(Need::Start);
        if lead.has_steps() {
            let Some(last) = self.follow_lead(game, &mut lead)? else { return Ok(None) };
            need = Some(last);
        }
        self.found.trail.keep();
        let outset = Waiting { fork: game.fork(), need, entry: self.found.trail.at };
        Ok(Some((outset, Scope { is_game, is_unstarted, is_fresh })))
    }

    pub fn resume(&mut self, game: &mut Game, state: &Waiting) {
        game.restore(&state.fork);
        self.found.trail.resume(state.entry);
    }

    /// The route of the current transition.
    pub fn route(&self) -> Route {
        self.found.trail.route(self.found.trail.at)
    }

    pub fn poll(&mut self) -> Searching<()> {
        /// About a millisecond's work.
        const BETWEEN_POLLS: usize = 1 << 15;
        self.next_poll = self.work + BETWEEN_POLLS;
        match (self.poll)(self.found.progress) {
            true => Err(Extent::Interrupted),
            false if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) => Err(Extent::OutOfTime),
            false => Ok(()),
        }
    }
}
