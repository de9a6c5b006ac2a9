//! The routes that a search has taken, as a tree, and the first route that reached each target.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{Route, Want};
use crate::host::Step;

/// An index into the tree, which stands for the route from the root to there.
pub type Entry = u32;

pub struct Trail {
    /// Each entry has its parent, and an index into `steps`. The first is the empty route.
    entries: Vec<(Entry, u32)>,
    steps: IndexSet<Step>,
    /// The route of the current transition.
    pub at: Entry,
    firsts: FxHashMap<Want, Entry>,
    /// The targets that were first reached since the caller last emptied this.
    pub news: Vec<Want>,
    /// No entry before this one may be dropped.
    kept: usize,
}

impl Trail {
    pub fn new() -> Self {
        Self {
            entries: vec![(0, 0)],
            steps: IndexSet::new(),
            at: 0,
            firsts: FxHashMap::default(),
            news: Vec::new(),
            kept: 1,
        }
    }

    pub fn extend(&mut self, step: Step) {
        self.entries.push((self.at, self.steps.insert_full(step).0 as u32));
        self.at = self.entries.len() as Entry - 1;
    }

    /// Keeps the current route from being dropped by [`Self::resume`].
    pub fn keep(&mut self) {
        self.kept = self.kept.max(self.at as usize + 1);
    }

    /// Goes back to a route that was kept, and drops those that were not.
    pub fn resume(&mut self, entry: Entry) {
        self.entries.truncate(self.kept);
        self.at = entry;
    }

    pub fn note(&mut self, want: Want) {
        if let std::collections::hash_map::Entry::Vacant(first) = self.firsts.entry(want) {
            first.insert(self.at);
            self.news.push(want);
            self.keep();
        }
    }

    pub fn has(&self, want: Want) -> bool {
        self.firsts.contains_key(&want)
    }

    pub fn route_to(&self, want: Want) -> Option<Route> {
        self.firsts.get(&want).map(|&entry| self.route(entry))
    }

    pub fn route(&self, entry: Entry) -> Route {
        let entries = std::iter::successors(Some(entry), |&entry| Some(self.entries[entry as usize].0));
        let step = |entry: Entry| self.steps[self.entries[entry as usize].1 as usize].clone();
        let mut steps: Vec<_> = entries.take_while(|&entry| entry != 0).map(step).collect();
        steps.reverse();
        Route { steps }
    }

    pub fn bytes(&self) -> usize {
        self.entries.capacity() * size_of::<(Entry, u32)>()
    }
}
