//! The order in which legs are taken: breadth first, and at random once the budget is spent.

use std::collections::VecDeque;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Budget, Coverage, Exploration, Extent, Headway, Route};
use crate::host::Game;
use crate::vm::{Digester, Fork, Pc, Time};

/// A leg of more instructions than this is taken to loop, unless `--max-steps` says otherwise.
const LONGEST_LEG: Time = 10_000_000;

const MOST_PLAYTHROUGHS: usize = 1000;

/// Playthroughs may make as many choices as the budget has states, and this many in any case.
const LEAST_RANDOM_CHOICES: usize = 10_000;

/// An `Err` ends the search.
pub type Searching<T> = Result<T, Extent>;

pub struct Search<'a> {
    pub game: &'a mut Game,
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
    /// The tree of routes: each entry is its parent and a choice. The first stands for the outset.
    trail: Vec<(usize, usize)>,
    queue: VecDeque<Waiting>,
}

struct Waiting {
    fork: Fork,
    /// Its entry in the trail.
    entry: usize,
    depth: usize,
}

impl<'a> Search<'a> {
    pub fn new(game: &'a mut Game, goal: &'a [Pc], poll: &'a mut dyn FnMut(Headway) -> bool) -> Self {
        let found = Exploration {
            extent: Extent::Complete,
            headway: Headway::default(),
            findings: IndexMap::new(),
            endings: IndexMap::new(),
            coverage: Coverage::new(game),
            draws: false,
        };
        Self {
            found,
            digester: game.digester(),
            goal,
            longest_leg: game.vm.settings.max_steps.unwrap_or(LONGEST_LEG),
            runaways: FxHashSet::default(),
            work: 0,
            poll,
            trail: vec![(0, 0)],
            queue: VecDeque::new(),
            game,
        }
    }

    /// With the route to the goal, where the game then stands.
    pub fn run(mut self, budget: Budget) -> (Exploration, Option<Route>) {
        // Here the limit holds for each leg, and not for a whole route.
        let limit = self.game.vm.settings.max_steps.take();
        self.found.extent = match self.breadth_first(budget) {
            Err(spent @ (Extent::OutOfStates | Extent::OutOfMemory)) => self.at_random(budget).err().unwrap_or(spent),
            searched => searched.err().unwrap_or(Extent::Complete),
        };
        self.game.vm.settings.max_steps = limit;
        let arrival = (self.found.extent == Extent::Arrived).then(|| self.route());
        (self.found, arrival)
    }

    /// The choices that led to the leg under way.
    pub fn route(&self) -> Route {
        let entries = std::iter::successors(Some(self.trail.len() - 1), |&entry| Some(self.trail[entry].0));
        let mut choices: Vec<_> = entries.take_while(|&entry| entry != 0).map(|entry| self.trail[entry].1).collect();
        choices.reverse();
        Route { choices, is_shortest: self.found.headway.playthroughs == 0 }
    }

    pub fn poll(&mut self) -> Searching<()> {
        self.work = 0;
        if (self.poll)(self.found.headway) { Err(Extent::Interrupted) } else { Ok(()) }
    }

    fn breadth_first(&mut self, budget: Budget) -> Searching<()> {
        if !self.leg(None)? {
            return Ok(());
        }
        let mut seen = FxHashSet::from_iter([self.game.digest(&mut self.digester, None)]);
        let fork = self.game.vm.fork(None);
        let (mut fork_bytes, mut choices) = (fork.own_bytes(), Vec::new());
        self.queue.push_back(Waiting { fork, entry: 0, depth: 0 });
        self.found.headway.states = 1;
        while let Some(parent) = self.queue.pop_front() {
            self.found.headway.depth = parent.depth;
            self.game.vm.resume(&parent.fork);
            choices.clear();
            choices.extend(self.available());
            for (position, &choice) in choices.iter().enumerate() {
                if position > 0 {
                    self.game.vm.resume(&parent.fork);
                }
                self.trail.push((parent.entry, choice));
                if !self.leg(Some(choice))? || !seen.insert(self.game.digest(&mut self.digester, Some(&parent.fork))) {
                    self.trail.pop();
                    continue;
                }
                let tables = seen.capacity() * (size_of::<u128>() + 4)
                    + self.trail.capacity() * size_of::<(usize, usize)>()
                    + self.queue.capacity() * size_of::<Waiting>();
                if seen.len() > budget.states || fork_bytes + tables > budget.bytes {
                    self.queue.push_front(parent);
                    return Err(if seen.len() > budget.states { Extent::OutOfStates } else { Extent::OutOfMemory });
                }
                let fork = self.game.vm.fork(Some(&parent.fork));
                fork_bytes += fork.own_bytes();
                self.queue.push_back(Waiting { fork, entry: self.trail.len() - 1, depth: parent.depth + 1 });
                self.found.headway.states = seen.len();
            }
            fork_bytes = fork_bytes.saturating_sub(parent.fork.own_bytes());
        }
        Ok(())
    }

    /// Plays on from states that still wait. It takes an option that was never chosen, if it can.
    fn at_random(&mut self, budget: Budget) -> Searching<()> {
        let (seed, mut draws) = (self.game.vm.settings.seed, 0u64);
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
            self.game.vm.resume(&start.fork);
            let mut entry = start.entry;
            for _ in 0..longest.min(left) {
                let (options, coverage) = (self.game.vm.options(), &self.found.coverage);
                let mut choices: Vec<_> = self.available().collect();
                let is_new = |choice: &usize| !coverage.was_chosen(options[choice - 1].origin);
                if choices.iter().any(is_new) {
                    choices.retain(is_new);
                }
                left -= 1;
                let Some(&choice) = choices.get(below(choices.len())) else { break };
                self.trail.push((entry, choice));
                entry = self.trail.len() - 1;
                if !self.leg(Some(choice))? {
                    break;
                }
            }
        }
        Ok(())
    }

    fn available(&self) -> impl Iterator<Item = usize> {
        (1..).zip(self.game.vm.options()).filter(|(_, option)| option.available).map(|(number, _)| number)
    }
}
