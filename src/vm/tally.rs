//! How often each instruction has run.
//!
//! Only the ends of each straight stretch are noted, so an instruction that goes on to the next costs nothing.

use std::ops::Range;

use super::{Pc, State, Vm};

#[derive(Clone, Default)]
pub struct Tally {
    /// For each instruction, how much more often it has run than the one before. Wraps.
    pub(super) steps: Vec<u64>,
}

impl Tally {
    /// For each instruction from the first, as far as any has run.
    pub fn counts(&self) -> impl Iterator<Item = u64> {
        self.steps.iter().scan(0_u64, |count, &step| {
            *count = count.wrapping_add(step);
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
        self.steps.iter_mut().zip(&other.steps).for_each(|(own, &more)| *own = own.wrapping_add(more));
        self
    }

    /// Makes room for that many instructions, and for the end of the last.
    #[inline]
    pub(super) fn cover(&mut self, length: usize) {
        if self.steps.len() <= length {
            self.steps.resize(length + 1, 0);
        }
    }

    /// One stretch ends before `end`, and the next begins at `start`. Both must be covered.
    #[inline]
    pub(super) fn leap(&mut self, end: usize, start: usize) {
        self.steps[end] = self.steps[end].wrapping_sub(1);
        self.steps[start] = self.steps[start].wrapping_add(1);
    }
}

impl State {
    /// From this state on. The counts then go back in time with all else.
    pub fn count_runs(&mut self) {
        self.tally = Some(Tally::default());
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

    /// Notes the outer ends of what has just run. What runs on the side does not count.
    #[inline]
    pub(super) fn count(&mut self, ran: Range<Pc>) {
        if let Some(tally) = self.state.tally.as_mut().filter(|_| self.aside.is_none()) {
            tally.cover(self.image.steps.len());
            tally.leap(ran.end as usize, ran.start as usize);
        }
    }
}
