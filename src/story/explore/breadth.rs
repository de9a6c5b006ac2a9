//! The first stage: a breadth-first search on the VM, so the first route that it finds to a target is a shortest one.

use std::collections::VecDeque;

use super::Extent;
use super::search::{Search, Searching, Waiting};
use crate::host::Game;

/// When only verdicts are wanted, this stage hands over to the solver once its work exceeds `PATIENCE` plus twice the
/// work at its last find, and at `MOST_WORK` (a fifth of a second) at the latest.
const PATIENCE: usize = 30_000;
const MOST_WORK: usize = 1_500_000;

/// With no solver to follow, this many states of the frontier are played on when the budget runs out.
const MOST_PLAYTHROUGHS: usize = 1000;

impl Search<'_> {
    pub(super) fn breadth_first(
        &mut self,
        game: &mut Game,
        outset: &Waiting,
        hands_over: bool,
        is_alone: bool,
    ) -> Searching<()> {
        let mut queue = VecDeque::new();
        let searched = self.widen(game, outset, &mut queue, hands_over);
        if is_alone && matches!(searched, Err(Extent::OutOfStates | Extent::OutOfMemory)) {
            for (state, _) in queue.iter().step_by(queue.len() / MOST_PLAYTHROUGHS + 1) {
                self.resume(game, state);
                self.play_on(game, state.need.clone())?;
            }
        }
        searched
    }

    /// Each state in the frontier is paired with its depth.
    fn widen(
        &mut self,
        game: &mut Game,
        outset: &Waiting,
        queue: &mut VecDeque<(Waiting, usize)>,
        hands_over: bool,
    ) -> Searching<()> {
        self.resume(game, outset);
        let need = if outset.need.is_some() { outset.need.clone() } else { self.leg(game, None)? };
        if need.is_none() {
            return Ok(());
        }
        self.seen.insert(game.digest(&mut self.digester, None));
        let (fork, budget) = (game.fork(), self.brief.budget);
        let (mut fork_bytes, per_state) = (fork.bytes_beyond(None), game.vm().globals().len() / 8 + 32);
        queue.push_back((Waiting { fork, need, entry: outset.entry }, 0));
        self.found.progress.states = 1;
        let mut found_at = self.work;
        while let Some((parent, depth)) = queue.pop_front() {
            self.found.progress.depth = depth;
            self.resume(game, &parent);
            for input in parent.need.iter().flat_map(|need| self.alternatives(game, need)).collect::<Vec<_>>() {
                // Every input of the initial state is tried, however many there are.
                if hands_over && depth > 0 && self.work > MOST_WORK.min(2 * found_at + PATIENCE) {
                    return Err(Extent::HandedOver);
                }
                self.resume(game, &parent);
                self.work += per_state;
                let need = self.leg(game, Some(&input))?;
                if !std::mem::take(&mut self.found.trail.news).is_empty() {
                    found_at = self.work;
                }
                if need.is_none() || !self.seen.insert(game.digest(&mut self.digester, Some(&parent.fork))) {
                    continue;
                }
                let tables = self.seen.capacity() * (size_of::<u128>() + 4)
                    + self.found.trail.bytes()
                    + queue.capacity() * size_of::<(Waiting, usize)>();
                let is_full = self.found.progress.states >= budget.states;
                if is_full || fork_bytes + tables > budget.bytes {
                    queue.push_front((parent, depth));
                    return Err(if is_full { Extent::OutOfStates } else { Extent::OutOfMemory });
                }
                let fork = game.fork();
                fork_bytes += fork.own_bytes();
                self.found.trail.keep();
                queue.push_back((Waiting { fork, need, entry: self.found.trail.at }, depth + 1));
                self.found.progress.states += 1;
            }
            fork_bytes = fork_bytes.saturating_sub(parent.fork.own_bytes());
        }
        Ok(())
    }
}
