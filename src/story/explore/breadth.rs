//! The first stage: a breadth-first search on the VM, so the first route that it finds to a target is a shortest one.

use std::collections::VecDeque;

use super::StageEnd;
use super::search::{Search, SearchState, StageResult};
use crate::host::Game;

/// When only verdicts are wanted, this stage hands over to the solver once its work exceeds `PATIENCE` plus twice the
/// work at its last find, and at `MOST_WORK` (a fifth of a second) at the latest.
const PATIENCE: usize = 30_000;
const MOST_WORK: usize = 1_500_000;

/// With no solver to follow, this many states of the frontier are played on when the budget runs out.
const MOST_PLAYED_ON: usize = 1000;

impl Search<'_> {
    pub(super) fn breadth_first(
        &mut self,
        game: &mut Game,
        initial: &SearchState,
        hands_over: bool,
        is_alone: bool,
    ) -> StageResult<()> {
        let mut frontier = VecDeque::new();
        let searched = self.expand_frontier(game, initial, &mut frontier, hands_over);
        if is_alone && matches!(searched, Err(StageEnd::OutOfStates | StageEnd::OutOfMemory)) {
            for (state, _) in frontier.iter().step_by(frontier.len() / MOST_PLAYED_ON + 1) {
                self.resume(game, state);
                self.play_on(game, state.need.clone())?;
            }
        }
        searched
    }

    /// Each state in the frontier is paired with its depth.
    fn expand_frontier(
        &mut self,
        game: &mut Game,
        initial: &SearchState,
        frontier: &mut VecDeque<(SearchState, usize)>,
        hands_over: bool,
    ) -> StageResult<()> {
        self.resume(game, initial);
        let need = if initial.need.is_some() { initial.need.clone() } else { self.successor(game, None)? };
        if need.is_none() {
            return Ok(());
        }
        self.seen.insert(game.digest(&mut self.digester, None));
        let (fork, budget) = (game.fork(), self.options.budget);
        let (mut fork_bytes, per_state) = (fork.bytes_beyond(None), game.vm().globals().len() / 8 + 32);
        frontier.push_back((SearchState { fork, need, route: initial.route }, 0));
        self.found.progress.states = 1;
        let mut found_at = self.work;
        while let Some((parent, depth)) = frontier.pop_front() {
            self.found.progress.depth = depth;
            self.resume(game, &parent);
            for input in parent.need.iter().flat_map(|need| self.alternatives(game, need)).collect::<Vec<_>>() {
                // Every input of the initial state is tried, however many there are.
                if hands_over && depth > 0 && self.work > MOST_WORK.min(2 * found_at + PATIENCE) {
                    return Err(StageEnd::HandedOver);
                }
                self.resume(game, &parent);
                self.work += per_state;
                let need = self.successor(game, Some(&input))?;
                if !std::mem::take(&mut self.found.routes.newly_reached).is_empty() {
                    found_at = self.work;
                }
                if need.is_none() || !self.seen.insert(game.digest(&mut self.digester, Some(&parent.fork))) {
                    continue;
                }
                let tables = self.seen.capacity() * (size_of::<u128>() + 4)
                    + self.found.routes.bytes()
                    + frontier.capacity() * size_of::<(SearchState, usize)>();
                let is_full = self.found.progress.states >= budget.states;
                if is_full || fork_bytes + tables > budget.bytes {
                    frontier.push_front((parent, depth));
                    return Err(if is_full { StageEnd::OutOfStates } else { StageEnd::OutOfMemory });
                }
                let fork = game.fork();
                fork_bytes += fork.own_bytes();
                self.found.routes.keep();
                frontier.push_back((SearchState { fork, need, route: self.found.routes.current }, depth + 1));
                self.found.progress.states += 1;
            }
            fork_bytes = fork_bytes.saturating_sub(parent.fork.own_bytes());
        }
        Ok(())
    }
}
