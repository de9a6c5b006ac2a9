//! The order in which legs are taken: breadth first, and at random once the budget is spent.

use std::collections::VecDeque;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Budget, Coverage, Exploration, Extent, Headway, Route};
use crate::host::{self, Following, Game, Input, Need, Step};
use crate::vm::{Digester, Fork, Pc, Time};

/// A leg of more instructions than this is taken to loop, unless `--max-steps` says otherwise.
const LONGEST_LEG: Time = 10_000_000;

const MOST_PLAYTHROUGHS: usize = 1000;

/// Playthroughs may make as many choices as the budget has states, and this many in any case.
const LEAST_RANDOM_CHOICES: usize = 10_000;

/// An `Err` ends the search.
pub type Searching<T> = Result<T, Extent>;

pub struct Search<'a> {
    pub found: Exploration,
    pub digester: Digester,
    /// The instructions that it looks for, if any.
    pub goal: &'a [Pc],
    pub longest_leg: Time,
    /// The instructions of loops that have outlasted that.
    pub runaways: FxHashSet<Pc>,
    /// Instructions and legs since the last poll.
    pub work: usize,
    poll: &'a mut dyn FnMut(Headway) -> bool,
    /// The route to the outset.
    pub lead: Following,
    /// The tree of routes: each entry is its parent and an index into `steps`. The first stands for the outset.
    trail: Vec<(usize, usize)>,
    steps: IndexSet<Step>,
    queue: VecDeque<Waiting>,
}

struct Waiting {
    fork: Fork,
    need: Need,
    /// Its entry in the trail.
    entry: usize,
    depth: usize,
}

impl<'a> Search<'a> {
    pub fn new(game: &Game, lead: host::Route, goal: &'a [Pc], poll: &'a mut dyn FnMut(Headway) -> bool) -> Self {
        let found = Exploration {
            extent: Extent::Complete,
            headway: Headway::default(),
            findings: IndexMap::new(),
            endings: IndexMap::new(),
            coverage: Coverage::new(game),
            draws: false,
            misfit: None,
        };
        Self {
            found,
            digester: game.digester(),
            goal,
            longest_leg: game.vm().settings.max_steps.unwrap_or(LONGEST_LEG),
            runaways: FxHashSet::default(),
            work: 0,
            poll,
            lead: Following::new(lead),
            trail: vec![(0, 0)],
            steps: IndexSet::new(),
            queue: VecDeque::new(),
        }
    }

    /// With the route to the goal, where the game then stands.
    pub fn run(mut self, game: &mut Game, budget: Budget) -> (Exploration, Option<Route>) {
        // Here the limit holds for each leg, and not for a whole route.
        let limit = game.change_settings(|settings| settings.max_steps.take());
        self.found.extent = match self.breadth_first(game, budget) {
            Err(spent @ (Extent::OutOfStates | Extent::OutOfMemory)) => {
                self.at_random(game, budget).err().unwrap_or(spent)
            }
            searched => searched.err().unwrap_or(Extent::Complete),
        };
        game.change_settings(|settings| settings.max_steps = limit);
        let arrival = (self.found.extent == Extent::Arrived).then(|| self.route());
        (self.found, arrival)
    }

    /// The steps that led to the leg under way.
    pub fn route(&self) -> Route {
        let entries = std::iter::successors(Some(self.trail.len() - 1), |&entry| Some(self.trail[entry].0));
        let taken: Vec<_> =
            entries.take_while(|&entry| entry != 0).map(|entry| &self.steps[self.trail[entry].1]).collect();
        let steps = self.lead.steps_taken().iter().chain(taken.into_iter().rev()).cloned().collect();
        Route { steps, is_shortest: self.found.headway.playthroughs == 0 }
    }

    fn extend_trail(&mut self, parent: usize, input: &Input) {
        let step = Step::of(input).map_or(0, |step| self.steps.insert_full(step).0);
        self.trail.push((parent, step));
    }

    pub fn poll(&mut self) -> Searching<()> {
        self.work = 0;
        if (self.poll)(self.found.headway) { Err(Extent::Interrupted) } else { Ok(()) }
    }

    fn breadth_first(&mut self, game: &mut Game, budget: Budget) -> Searching<()> {
        let Some(need) = self.leg(game, None)? else { return Ok(()) };
        let mut seen = FxHashSet::from_iter([game.digest(&mut self.digester, None)]);
        let fork = game.fork(None);
        let mut fork_bytes = fork.own_bytes();
        self.queue.push_back(Waiting { fork, need, entry: 0, depth: 0 });
        self.found.headway.states = 1;
        while let Some(parent) = self.queue.pop_front() {
            self.found.headway.depth = parent.depth;
            game.resume(&parent.fork);
            for (position, input) in parent.need.alternatives(game).iter().enumerate() {
                if position > 0 {
                    game.resume(&parent.fork);
                }
                self.extend_trail(parent.entry, input);
                let need = self.leg(game, Some(input))?;
                let Some(need) = need.filter(|_| seen.insert(game.digest(&mut self.digester, Some(&parent.fork))))
                else {
                    self.trail.pop();
                    continue;
                };
                let tables = seen.capacity() * (size_of::<u128>() + 4)
                    + self.trail.capacity() * size_of::<(usize, usize)>()
                    + self.queue.capacity() * size_of::<Waiting>();
                if seen.len() > budget.states || fork_bytes + tables > budget.bytes {
                    self.queue.push_front(parent);
                    return Err(if seen.len() > budget.states { Extent::OutOfStates } else { Extent::OutOfMemory });
                }
                let fork = game.fork(Some(&parent.fork));
                fork_bytes += fork.own_bytes();
                self.queue.push_back(Waiting { fork, need, entry: self.trail.len() - 1, depth: parent.depth + 1 });
                self.found.headway.states = seen.len();
            }
            fork_bytes = fork_bytes.saturating_sub(parent.fork.own_bytes());
        }
        Ok(())
    }

    /// Plays on from states that still wait. It takes an option that was never chosen, if it can.
    fn at_random(&mut self, game: &mut Game, budget: Budget) -> Searching<()> {
        let (seed, mut draws) = (game.vm().settings.seed, 0u64);
        let mut below = |bound: usize| {
            draws += 1;
            xxh3_64_with_seed(&draws.to_le_bytes(), seed) as usize % bound.max(1)
        };
        // Long enough to cross the story, yet one that never ends leaves room for others.
        let longest = self.found.coverage.option_count().max(1000);
        let (mut left, kept) = (budget.states.max(LEAST_RANDOM_CHOICES).max(longest), self.trail.len());
        while left > 0 && self.found.headway.playthroughs < MOST_PLAYTHROUGHS {
            self.found.headway.playthroughs += 1;
            self.trail.truncate(kept);
            let start = &self.queue[below(self.queue.len())];
            game.resume(&start.fork);
            let (mut entry, mut need) = (start.entry, start.need.clone());
            for _ in 0..longest.min(left) {
                let mut inputs = need.alternatives(game);
                let is_new = |input: &Input| matches!(input, Input::Choose { number, .. } if !self.found.coverage.was_chosen(game.vm().options()[number - 1].origin));
                if inputs.iter().any(is_new) {
                    inputs.retain(is_new);
                }
                left -= 1;
                let Some(input) = inputs.get(below(inputs.len())) else { break };
                self.extend_trail(entry, input);
                entry = self.trail.len() - 1;
                let Some(next) = self.leg(game, Some(input))? else { break };
                need = next;
            }
        }
        Ok(())
    }
}
