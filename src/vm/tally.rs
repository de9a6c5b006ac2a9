//! How often each instruction has run.
//!
//! Only the ends of each straight stretch are noted, so an instruction that goes on to the next costs nothing.

use std::ops::Range;

use super::{Pc, Vm};

#[derive(Clone, Default)]
pub struct Tally {
    /// One for each instruction.
    pub(super) steps: Vec<Edge>,
}

/// How many stretches began at an instruction, and how many ended just before it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Edge {
    pub starts: u64,
    pub ends: u64,
}

impl Tally {
    /// For each instruction from the first, as far as any has run.
    pub fn counts(&self) -> impl Iterator<Item = u64> {
        self.steps.iter().scan(0_u64, |count, edge| {
            *count = count.wrapping_add(edge.starts).wrapping_sub(edge.ends);
            Some(*count)
        })
    }

    /// The code that has run, in order.
    pub fn stretches(&self) -> Vec<Range<Pc>> {
        let mut stretches = Vec::<Range<Pc>>::new();
        for (pc, _) in (0..).zip(self.counts()).filter(|&(_, count)| count != 0) {
            match stretches.last_mut().filter(|last| last.end == pc) {
                Some(last) => last.end += 1,
                None => stretches.push(pc..pc + 1),
            }
        }
        stretches
    }

    pub fn plus(mut self, other: &Self) -> Self {
        self.cover(other.steps.len().saturating_sub(1));
        for (own, more) in self.steps.iter_mut().zip(&other.steps) {
            *own = Edge { starts: own.starts + more.starts, ends: own.ends + more.ends };
        }
        self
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
    pub(super) fn note_jump(&mut self, end: usize, start: usize) {
        self.steps[end].ends += 1;
        self.steps[start].starts += 1;
    }
}

impl Vm {
    pub fn tally(&self) -> Option<&Tally> {
        self.state.tally.as_ref()
    }

    /// With no tally, nothing is counted, at no cost.
    pub fn swap_tally(&mut self, tally: Option<Tally>) -> Option<Tally> {
        std::mem::replace(&mut self.state.tally, tally)
    }

    /// Notes where the code that has just run began and ended. Transactions are not counted.
    #[inline]
    pub(super) fn count(&mut self, ran: Range<Pc>) {
        if let Some(tally) = self.state.tally.as_mut().filter(|_| self.transaction.is_none()) {
            tally.cover(self.image.steps.len());
            tally.note_jump(ran.end as usize, ran.start as usize);
        }
    }
}
