//! Asking the solvers for dead ends: soft locks, or conversations that can never end.

use super::confirm::{Order, orders};
use super::rounds::Agenda;
use super::search::{Search, Searching, Waiting};
use super::{Finding, Trouble};
use crate::host::{Game, Need};
use crate::story::model::{Intent, Kind, Loc, Statement};
use crate::story::solver::{Aim, Lead, Traps, killers};
use crate::vm::Fault;

const WANDERINGS: u64 = 8;

impl Search<'_> {
    pub(super) fn find_traps(&mut self, game: &mut Game, agenda: &Agenda, effort: u64) -> Searching<()> {
        let Agenda { model, shape, outset, calculator, .. } = agenda;
        let (image, is_end) = (game.vm().image(), self.brief.goals.is_empty());
        let starts: Vec<_> = self.brief.goals.iter().map(|&node| image.routine(node).code.start).collect();
        let mut goals: Vec<Loc> = match is_end {
            // A failure also ends a conversation, and is reported as a failure.
            true => model.failures.iter().map(|failure| failure.1).chain([model.end]).collect(),
            false => model.instructions.iter().filter(|(pc, _)| starts.contains(pc)).map(|it| it.1).collect(),
        };
        goals.sort_unstable();
        goals.dedup();
        let is_dead = agenda.dead();
        let may_trap = |&loc: &Loc| !is_dead[loc as usize] && (!is_end || shape.may_loop(loc));
        let is_turn = |&loc: &Loc| {
            let is_choice = shape.arm(model, loc).is_some_and(|arm| !matches!(arm.intent, Intent::None | Intent::Free));
            is_choice
                || matches!(*model.at(loc), Statement::Assign { var, .. } if model.variable(var).kind == Kind::Lasting)
        };
        if self.has_won || !shape.order.iter().any(may_trap) {
            return Ok(());
        }
        let turns = shape.order.iter().copied().filter(may_trap).filter(is_turn).map(Lead::After);
        let wanderings = (0..WANDERINGS).map(|seed| Lead::Wandering { seed });
        let (killers, mut are_all) = (killers(&is_dead), false);
        let (aim, pool) = (Aim { goals: &goals, is_end }, self.pool(agenda, &killers, effort));
        for leads in [vec![Lead::Everywhere], wanderings.chain(turns).collect()] {
            let take = |answered: Option<(usize, Traps)>| {
                let Some((index, found)) = answered else { return self.poll() };
                (self.found.progress.questions, are_all) = (Some((index + 1, leads.len())), found.are_all);
                let mut each = found.routes.iter();
                each.try_for_each(|moves| self.note_trap(game, outset, &orders(game, model, shape, calculator, moves)))
            };
            pool.solve(&leads, |solver, &lead| solver.find_traps(aim, lead), take)?;
            if are_all {
                break;
            }
        }
        Ok(())
    }

    fn note_trap(&mut self, game: &mut Game, outset: &Waiting, orders: &[Order]) -> Searching<()> {
        self.resume(game, outset);
        let goal = self.brief.goals.first().map(|&node| game.vm().image().routine(node).code.start);
        let pc = orders.iter().rev().find_map(|order| order.pc(game)).or(goal).unwrap_or(game.vm().pc());
        let steps = self.route().steps.len() + orders.len();
        if self.found.traps.get(&pc).is_some_and(|known| known.route.steps.len() <= steps) {
            return Ok(());
        }
        let (need, is_followed) = self.confirm(game, outset, orders)?;
        let goals: Vec<_> =
            self.brief.goals.iter().map(|&node| format!("`{}`", game.vm().image().routine(node).name)).collect();
        let (trouble, lost) = match &goals[..] {
            [] => (Trouble::Warning, "the conversation can never end".to_string()),
            [goal] => (Trouble::SoftLock, format!("{goal} can never be reached")),
            _ => (Trouble::SoftLock, "no goal can ever be reached".into()),
        };
        let route = self.route();
        let message = match route.steps.last() {
            Some(_) if orders.is_empty() => format!("by the end of the route that was given, {lost}"),
            Some(last) => format!("after this step, `{last}`, {lost}"),
            None => format!("from the very start, {lost}"),
        };
        // A route that ends in a failure is reported as a failure, and not as a dead end.
        let is_over = need.is_none() && !game.vm().has_ended();
        if is_followed && !is_over && !(goals.is_empty() && need == Some(Need::Start) && !orders.is_empty()) {
            let fault = Fault::new(message);
            self.found.traps.insert(pc, Finding { trouble, fault, route });
        }
        Ok(())
    }
}
