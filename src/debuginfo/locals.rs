//! The locals of a function. Finding one by its slot costs little however many there are.

use std::cell::OnceCell;
use std::ops::{Deref, Range};

use super::Variable;

#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    pub variable: Variable,
    pub scope: Range<u32>,
    pub parameter: bool,
}

/// In the order of their declarations. Their scopes nest or are disjoint.
#[derive(Clone, Debug, Default)]
pub struct Locals {
    all: Vec<Local>,
    index: OnceCell<Box<Index>>,
}

#[derive(Clone, Debug)]
struct Index {
    /// Positions, by slot and then by the start of the scope.
    by_slot: Vec<usize>,
    /// Where scopes start or end, ascending.
    edges: Vec<u32>,
}

impl Locals {
    pub fn push(&mut self, local: Local) {
        self.all.push(local);
        self.index.take();
    }

    /// The innermost local that holds a slot at an address.
    pub fn in_slot(&self, slot: u32, address: u32) -> Option<&Local> {
        let by_slot = &self.index().by_slot;
        let begun = by_slot.partition_point(|&at| self.key(at) <= (slot, address));
        let latest_first = by_slot[..begun].iter().rev().map(|&at| &self.all[at]);
        latest_first.take_while(|local| local.variable.index == slot).find(|local| address < local.scope.end)
    }

    /// Where a scope last started or ended, as of an address.
    pub fn last_edge(&self, address: u32) -> Option<u32> {
        let edges = &self.index().edges;
        edges[..edges.partition_point(|&edge| edge <= address)].last().copied()
    }

    fn key(&self, at: usize) -> (u32, u32) {
        (self.all[at].variable.index, self.all[at].scope.start)
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut by_slot: Vec<_> = (0..self.all.len()).collect();
            by_slot.sort_by_key(|&at| self.key(at));
            let mut edges: Vec<_> = self.all.iter().flat_map(|local| [local.scope.start, local.scope.end]).collect();
            edges.sort_unstable();
            edges.dedup();
            Box::new(Index { by_slot, edges })
        })
    }
}

impl From<Vec<Local>> for Locals {
    fn from(all: Vec<Local>) -> Self {
        Self { all, index: OnceCell::new() }
    }
}

impl Deref for Locals {
    type Target = [Local];

    fn deref(&self) -> &[Local] {
        &self.all
    }
}

impl PartialEq for Locals {
    fn eq(&self, other: &Self) -> bool {
        self.all == other.all
    }
}
