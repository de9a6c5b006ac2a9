//! The routes that a search has taken, as a tree, and the first route that reached each target.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{Target, Witness};
use crate::host::Step;

/// An index into the tree, which stands for the route from the root to there.
pub type RouteId = u32;

pub struct RouteTree {
    /// Each entry has its parent, and an index into `steps`. The first is the empty route.
    entries: Vec<(RouteId, u32)>,
    steps: IndexSet<Step>,
    /// The route of the current transition.
    pub current: RouteId,
    first_routes: FxHashMap<Target, RouteId>,
    /// The targets that were first reached since the caller last emptied this.
    pub newly_reached: Vec<Target>,
    /// No entry before this one may be dropped.
    kept: usize,
}

impl RouteTree {
    pub fn new() -> Self {
        Self {
            entries: vec![(0, 0)],
            steps: IndexSet::new(),
            current: 0,
            first_routes: FxHashMap::default(),
            newly_reached: Vec::new(),
            kept: 1,
        }
    }

    pub fn extend(&mut self, step: Step) {
        self.entries.push((self.current, self.steps.insert_full(step).0 as u32));
        self.current = self.entries.len() as RouteId - 1;
    }

    /// Keeps the current route from being dropped by [`Self::resume`].
    pub fn keep(&mut self) {
        self.kept = self.kept.max(self.current as usize + 1);
    }

    /// Goes back to a route that was kept, and drops those that were not.
    pub fn resume(&mut self, entry: RouteId) {
        self.entries.truncate(self.kept);
        self.current = entry;
    }

    pub fn note(&mut self, target: Target) {
        if let std::collections::hash_map::Entry::Vacant(first) = self.first_routes.entry(target) {
            first.insert(self.current);
            self.newly_reached.push(target);
            self.keep();
        }
    }

    pub fn has(&self, target: Target) -> bool {
        self.first_routes.contains_key(&target)
    }

    pub fn route_to(&self, target: Target) -> Option<Witness> {
        self.first_routes.get(&target).map(|&entry| self.route(entry))
    }

    pub fn route(&self, entry: RouteId) -> Witness {
        let entries = std::iter::successors(Some(entry), |&entry| Some(self.entries[entry as usize].0));
        let step = |entry: RouteId| self.steps[self.entries[entry as usize].1 as usize].clone();
        let mut steps: Vec<_> = entries.take_while(|&entry| entry != 0).map(step).collect();
        steps.reverse();
        Witness { steps }
    }

    pub fn bytes(&self) -> usize {
        self.entries.capacity() * size_of::<(RouteId, u32)>()
    }
}
