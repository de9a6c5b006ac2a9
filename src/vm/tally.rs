//! A summary of the run so far: how often each instruction has run, and when variables were written in other ways.
//!
//! Only the ends of each straight stretch are noted, so an instruction that goes on to the next costs nothing.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Pc, RoutineId, Time, Vm};

#[derive(Default)]
pub struct Tally {
    /// One for each instruction.
    pub(super) steps: Vec<Edge>,
    // The rest are the times of the last writes that no instruction of the program has in its operands.
    pub(super) globals: Vec<Time>,
    pub(super) slots: FxHashMap<RoutineId, Time>,
    pub(super) properties: Time,
    /// See [`Vm::rebinding`].
    pub(super) rebound: Time,
}

/// How many stretches began at an instruction, and how many ended just before it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Edge {
    pub starts: u64,
    pub ends: u64,
}

fn counts<'a>(edges: impl Iterator<Item = &'a Edge>) -> impl Iterator<Item = u64> {
    edges.scan(0_u64, |count, edge| {
        *count = count.wrapping_add(edge.starts).wrapping_sub(edge.ends);
        Some(*count)
    })
}

/// In all, for instructions that are in order.
pub(super) fn runs_of<'a>(edges: impl Iterator<Item = &'a Edge>, pcs: &[Pc]) -> u64 {
    let (mut counts, mut next) = (counts(edges), 0);
    pcs.iter().filter_map(|&pc| counts.nth(pc.checked_sub(std::mem::replace(&mut next, pc + 1))? as usize)).sum()
}

impl Tally {
    /// For each instruction from the first, as far as any has run.
    pub fn counts(&self) -> impl Iterator<Item = u64> {
        counts(self.steps.iter())
    }

    /// How often these instructions, which are in order, have run.
    pub fn runs_of(&self, pcs: &[Pc]) -> u64 {
        runs_of(self.steps.iter(), pcs)
    }

    /// A copy without its long lists.
    pub(super) fn shell(&self) -> Self {
        Self { steps: Vec::new(), globals: Vec::new(), slots: self.slots.clone(), ..*self }
    }

    #[inline]
    pub(super) fn note_global(&mut self, index: u32, now: Time) {
        if self.globals.len() <= index as usize {
            self.globals.resize(index as usize + 1, 0);
        }
        self.globals[index as usize] = now;
    }

    /// Makes room for that many instructions, and for the end of the last.
    #[inline]
    pub(super) fn cover(&mut self, length: usize) {
        if self.steps.len() <= length {
            self.steps.resize(length + 1, Edge::default());
        }
    }

    /// One stretch ends before `end`, and the next begins at `start`. Both must be covered.
    #[inline]
    pub(super) fn leap(&mut self, end: usize, start: usize) {
        self.steps[end].ends += 1;
        self.steps[start].starts += 1;
    }
}

impl Vm {
    pub fn tally(&self) -> Option<&Tally> {
        self.state.tally.as_ref()
    }

    /// With none, nothing is counted, and that costs nothing.
    pub fn swap_tally(&mut self, tally: Option<Tally>) -> Option<Tally> {
        std::mem::replace(&mut self.state.tally, tally)
    }

    /// Has the tally note the time of a write.
    #[inline]
    pub(super) fn stamp(&mut self, note: impl FnOnce(&mut Tally, Time)) {
        if let Some(tally) = &mut self.state.tally {
            note(tally, self.state.heap.now);
        }
    }

    /// Notes the outer ends of what has just run. What runs on the side does not count.
    #[inline]
    pub(super) fn count(&mut self, ran: Range<Pc>) {
        if let Some(tally) = self.state.tally.as_mut().filter(|_| self.aside.is_none()) {
            tally.cover(self.image.steps.len());
            tally.leap(ran.end as usize, ran.start as usize);
        }
    }
}
