//! Asking the solvers for dead ends: soft locks, or conversations that can never end.

use super::confirm::{VmMove, vm_moves};
use super::rounds::Agenda;
use super::search::{Search, SearchState, StageResult};
use super::{Finding, FindingKind};
use crate::host::{Game, Need};
use crate::story::model::{Intent, Kind, Loc, Statement};
use crate::story::solver::{DeadEnds, Heuristic, Objective, dead_since};
use crate::vm::Fault;

const RANDOM_WALKS: u64 = 8;

impl Search<'_> {
    pub(super) fn find_dead_ends(&mut self, game: &mut Game, agenda: &Agenda, effort: u64) -> StageResult<()> {
        let Agenda { model, analysis, initial, calculator, .. } = agenda;
        let (image, is_end) = (game.vm().image(), self.options.goals.is_empty());
        let starts: Vec<_> = self.options.goals.iter().map(|&node| image.routine(node).code.start).collect();
        let mut goals: Vec<Loc> = match is_end {
            // A failure also ends a conversation, and is reported as a failure.
            true => model.failures.iter().map(|failure| failure.1).chain([model.end]).collect(),
            false => model.instructions.iter().filter(|(pc, _)| starts.contains(pc)).map(|it| it.1).collect(),
        };
        goals.sort_unstable();
        goals.dedup();
        let is_dead = agenda.dead();
        let may_be_dead_end = |&loc: &Loc| !is_dead[loc as usize] && (!is_end || analysis.may_loop(loc));
        let is_turn = |&loc: &Loc| {
            let is_choice =
                analysis.arm(model, loc).is_some_and(|arm| !matches!(arm.intent, Intent::None | Intent::Free));
            is_choice
                || matches!(*model.at(loc), Statement::Assign { var, .. } if model.variable(var).kind == Kind::Lasting)
        };
        if self.has_passed_goal || !analysis.order.iter().any(may_be_dead_end) {
            return Ok(());
        }
        let turns = analysis.order.iter().copied().filter(may_be_dead_end).filter(is_turn).map(Heuristic::After);
        let walks = (0..RANDOM_WALKS).map(|seed| Heuristic::RandomWalk { seed });
        let (dead_since, mut are_all) = (dead_since(&is_dead), false);
        let (objective, pool) = (Objective { goals: &goals, is_end }, self.pool(agenda, &dead_since, effort));
        for heuristics in [vec![Heuristic::Exhaustive], walks.chain(turns).collect()] {
            let take = |answered: Option<(usize, DeadEnds)>| {
                let Some((index, found)) = answered else { return self.poll() };
                (self.found.progress.questions, are_all) = (Some((index + 1, heuristics.len())), found.are_all);
                let mut each = found.routes.iter();
                each.try_for_each(|moves| {
                    self.note_dead_end(game, initial, &vm_moves(game, model, analysis, calculator, moves))
                })
            };
            pool.solve(&heuristics, |solver, &heuristic| solver.find_dead_ends(objective, heuristic), take)?;
            if are_all {
                break;
            }
        }
        Ok(())
    }

    fn note_dead_end(&mut self, game: &mut Game, initial: &SearchState, vm_moves: &[VmMove]) -> StageResult<()> {
        self.resume(game, initial);
        let goal = self.options.goals.first().map(|&node| game.vm().image().routine(node).code.start);
        let pc = vm_moves.iter().rev().find_map(|vm_move| vm_move.pc(game)).or(goal).unwrap_or(game.vm().pc());
        let steps = self.route().steps.len() + vm_moves.len();
        if self.found.dead_ends.get(&pc).is_some_and(|known| known.route.steps.len() <= steps) {
            return Ok(());
        }
        let (need, is_followed) = self.confirm(game, initial, vm_moves)?;
        let goals: Vec<_> =
            self.options.goals.iter().map(|&node| format!("`{}`", game.vm().image().routine(node).name)).collect();
        let (kind, lost) = match &goals[..] {
            [] => (FindingKind::Warning, "the conversation can never end".to_string()),
            [goal] => (FindingKind::SoftLock, format!("{goal} can never be reached")),
            _ => (FindingKind::SoftLock, "no goal can ever be reached".into()),
        };
        let route = self.route();
        let message = match route.steps.last() {
            Some(_) if vm_moves.is_empty() => format!("by the end of the route that was given, {lost}"),
            Some(last) => format!("after this step, `{last}`, {lost}"),
            None => format!("from the very start, {lost}"),
        };
        // A route that ends in a failure is reported as a failure, and not as a dead end.
        let is_over = need.is_none() && !game.vm().has_ended();
        if is_followed && !is_over && !(goals.is_empty() && need == Some(Need::Start) && !vm_moves.is_empty()) {
            let fault = Fault::new(message);
            self.found.dead_ends.insert(pc, Finding { kind, fault, route });
        }
        Ok(())
    }
}
