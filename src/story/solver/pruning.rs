//! Pruning the model. A jump to a computed node has an arm for every node. Few of those can be taken, and the rest
//! would make every part of the game depend on every other.

use std::sync::atomic::AtomicBool;

use super::pattern::Pattern;
use super::projection::{Query, SearchMode};
use super::values::Known;
use super::{Solver, dead_since};
use crate::story::model::{Analysis, Arm, Intent, Loc, Model, Statement};

/// The work for all branches together: a third of a second.
const EFFORT: u64 = 20_000_000;

/// Drops the arms of wide branches that are proved never to be taken, and analyses the model that is left.
pub fn prune(model: &mut Model) -> Analysis {
    const WIDE: usize = 4;
    let (analysis, dead_since, must_stop) =
        (Analysis::of(model), dead_since(&vec![false; model.statements.len()]), AtomicBool::new(false));
    let is_wide = |arms: &[Arm]| arms.len() > WIDE && arms.iter().all(|arm| arm.intent == Intent::None);
    let wide: Vec<_> = analysis.order.iter().copied().filter(|&loc| is_wide(model.at(loc).arms())).collect();
    if wide.is_empty() {
        return analysis;
    }
    let mut solver = Solver::new(model, &analysis, &dead_since, EFFORT / (wide.len() as u64).min(20), &must_stop);
    let taken: Vec<_> = wide.into_iter().filter_map(|loc| Some((loc, solver.arms_taken(loc)?))).collect();
    for (loc, taken) in taken {
        if let Statement::Branch { arms, .. } = &mut model.statements[loc as usize] {
            let mut taken = taken.into_iter();
            arms.retain(|_| taken.next() != Some(false));
        }
    }
    Analysis::of(model)
}

impl Solver<'_> {
    /// For each arm of a branch, whether it may be taken. None if the budget ran out.
    fn arms_taken(&mut self, branch: Loc) -> Option<Vec<bool>> {
        let arms = self.model.at(branch).arms();
        let pattern = Pattern::of(self.analysis, arms.iter().flat_map(|arm| self.model.exprs.variables(arm.guard)));
        self.limit = EFFORT.min(self.evaluator.work + self.effort);
        self.check().ok()?;
        let space = self
            .enumerate_states(
                &pattern,
                Query { goals: &[branch], mode: SearchMode::Exhaustive { passes_goals: true }, weights: &[] },
            )
            .ok()?;
        let is_taken = |arm: &Arm| {
            space.valuations_at(branch).any(|state| {
                self.evaluator.truth(arm.guard, &|var| pattern.slot(var).map_or(Known::Nothing, |slot| state[slot]))
                    != Some(false)
            })
        };
        Some(arms.iter().map(is_taken).collect())
    }
}
