//! What the two stages share, and the order of them.

use std::time::Instant;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::alternatives::OpenValues;
use super::route_tree::{RouteId, RouteTree};
use super::{Budget, Coverage, Exploration, SearchOptions, SearchProgress, StageEnd, Target, Witness, assumptions};
use crate::host::{Following, Game, Need, Step};
use crate::story::model::{Model, Scope};
use crate::story::solver::prune;
use crate::vm::{Checkpoint, Digester, Pc, Time};

/// A transition of more instructions than this is taken to loop, unless `--max-steps` says otherwise.
const USUAL_MAX_STEPS: Time = 10_000_000;

/// An `Err` ends the stage.
pub type StageResult<T> = Result<T, StageEnd>;

pub struct Search<'a> {
    pub options: &'a SearchOptions,
    pub found: Exploration,
    pub digester: Digester,
    /// The instructions to stop at, for `reach`. If there are none, everything is a target.
    pub sites: &'a [Pc],
    pub open: OpenValues,
    pub max_steps: Time,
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
    pub has_passed_goal: bool,
    pub deadline: Option<Instant>,
    poll: &'a mut dyn FnMut(SearchProgress) -> bool,
}

/// A state, and the route to it.
pub struct SearchState {
    pub fork: Checkpoint,
    /// None if the story has not run yet.
    pub need: Option<Need>,
    pub route: RouteId,
}

impl<'a> Search<'a> {
    pub fn new(
        game: &Game,
        options: &'a SearchOptions,
        sites: &'a [Pc],
        poll: &'a mut dyn FnMut(SearchProgress) -> bool,
    ) -> Self {
        let found = Exploration {
            first_stage_end: StageEnd::Complete,
            cut_short: None,
            progress: SearchProgress::default(),
            findings: IndexMap::new(),
            endings: IndexMap::new(),
            dead_ends: IndexMap::new(),
            coverage: Coverage::new(game),
            assumptions: Vec::new(),
            prefix_error: None,
            routes: RouteTree::new(),
            is_exact: true,
            proofs: Ok(FxHashMap::default()),
        };
        Self {
            options,
            found,
            digester: game.digester(),
            sites,
            open: OpenValues::default(),
            max_steps: game.vm().settings.max_steps.unwrap_or(USUAL_MAX_STEPS),
            runaways: FxHashSet::default(),
            seen: FxHashSet::default(),
            work: 0,
            next_poll: 0,
            writes_first: false,
            has_passed_goal: false,
            deadline: None,
            poll,
        }
    }

    /// Also returns the route to one of `sites`, if it came to one. The game is then left there.
    pub fn run(mut self, game: &mut Game) -> (Exploration, Option<Witness>) {
        // The search applies the limit to each transition, and not to a whole route.
        let limit = game.change_settings(|settings| settings.max_steps.take());
        let ended = self.stages(game).err();
        game.change_settings(|settings| settings.max_steps = limit);
        self.found.cut_short = ended;
        let arrival = (ended == Some(StageEnd::Arrived)).then(|| self.route());
        (self.found, arrival)
    }

    fn stages(&mut self, game: &mut Game) -> StageResult<()> {
        let (began, time) = (Instant::now(), self.options.budget.time);
        self.deadline = time.and_then(|time| began.checked_add(time));
        self.found.first_stage_end = StageEnd::Interrupted;
        let Some((initial, scope)) = self.initial_state(game)? else {
            self.found.first_stage_end = StageEnd::Complete;
            return Ok(());
        };
        let is_passed = |&goal| self.found.routes.has(Target::Instruction(game.vm().image().routine(goal).code.start));
        (self.has_passed_goal, self.writes_first) = (self.options.goals.iter().any(is_passed), scope.writes_first());
        let model = Model::of(game, scope).map(|mut model| (prune(&mut model), model));
        self.open = model.as_ref().map(|(analysis, model)| OpenValues::of(model, analysis)).unwrap_or_default();
        self.found.assumptions = assumptions::list(game, model.as_ref().ok().map(|(_, model)| model), self.options);
        self.found.is_exact &= !scope.is_game || (model.is_ok() && (!self.writes_first || self.open.writes.is_empty()));
        self.found.is_exact &=
            model.as_ref().map_or(!game.setup.host.has_code(), |(_, model)| !model.has_hidden_choices);
        self.found.proofs = model.as_ref().map(|_| FxHashMap::default()).map_err(String::clone);

        self.deadline = time.and_then(|time| began.checked_add(if model.is_ok() { time / 2 } else { time }));
        let hands_over = model.is_ok() && (scope.is_game || !self.sites.is_empty());
        self.found.first_stage_end =
            self.breadth_first(game, &initial, hands_over, model.is_err()).err().unwrap_or(StageEnd::Complete);
        self.seen = FxHashSet::default();
        if let ended @ (StageEnd::Interrupted | StageEnd::Arrived) = self.found.first_stage_end {
            return Err(ended);
        }

        self.deadline = time.map_or(Instant::now().checked_add(Budget::USUAL_TIME), |time| began.checked_add(time));
        model.map_or(Ok(()), |(analysis, model)| self.rounds(game, &model, analysis, &initial))
    }

    /// Plays the prefix. None if the story ends within it.
    fn initial_state(&mut self, game: &mut Game) -> StageResult<Option<(SearchState, Scope)>> {
        let (mut prefix, is_game) = (Following::new(self.options.prefix.clone()), self.options.is_game);
        prefix.steps_taken().iter().for_each(|step| self.found.routes.extend(step.clone()));
        let is_started = prefix.steps_taken().iter().any(|step| matches!(step, Step::Start(_)));
        let is_fresh = self.sites.is_empty() && !prefix.has_steps() && !is_started;
        let is_unstarted = is_game && is_fresh && game.setup.settings.start.is_none() && !game.starts().is_empty();
        let mut need = is_unstarted.then_some(Need::Start);
        if prefix.has_steps() {
            let Some(last) = self.follow_prefix(game, &mut prefix)? else { return Ok(None) };
            need = Some(last);
        }
        self.found.routes.keep();
        let initial = SearchState { fork: game.fork(), need, route: self.found.routes.current };
        Ok(Some((initial, Scope { is_game, is_unstarted, is_fresh })))
    }

    pub fn resume(&mut self, game: &mut Game, state: &SearchState) {
        game.restore(&state.fork);
        self.found.routes.resume(state.route);
    }

    /// The route of the current transition.
    pub fn route(&self) -> Witness {
        self.found.routes.route(self.found.routes.current)
    }

    pub fn poll(&mut self) -> StageResult<()> {
        /// About a millisecond's work.
        const BETWEEN_POLLS: usize = 1 << 15;
        self.next_poll = self.work + BETWEEN_POLLS;
        match (self.poll)(self.found.progress) {
            true => Err(StageEnd::Interrupted),
            false if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) => Err(StageEnd::OutOfTime),
            false => Ok(()),
        }
    }
}
