//! Finding a way to a goal, or a proof that there is none, by refining a pattern where its plan goes wrong (CEGAR).
//!
//! A plan is tried on the simulation. If a guard fails for variables that the pattern leaves out, making it hold
//! becomes a subgoal, with a pattern of those variables alone. So a chain of quests costs one small search for each
//! link. A subgoal's variables join the pattern only if the subgoal fails, or spoils the plan.

use rustc_hash::FxHashMap;

use super::guidance::Blame;
use super::pattern::Pattern;
use super::projection::{Action, Node, Query, SearchMode, StateSpace};
use super::simulation::Savepoint;
use super::{Budgeted, Solver};
use crate::story::model::{Intent, Loc, Var};

/// Subgoals nest on Rust's stack. See [`super::STACK_BYTES`].
const MOST_NESTED: usize = 10_000;

/// How many statements the simulation may stray from its plan before it must rejoin it.
const LONGEST_DETOUR: usize = 400;

pub enum Outcome {
    /// The simulation is at the goal; or, for a subgoal, has made every write that the goal needs.
    Done,
    /// This pattern proves that no goal can be reached from the simulation's state.
    Unreachable(Pattern),
    /// There is neither a plan that works nor a proof, and the pattern cannot be refined.
    Stuck(Pattern),
}

/// Each location on the way, with what to do there. The last is the goal.
pub type AbstractPlan = Vec<(Loc, Action)>;

/// How the next plan is looked for.
struct NextSearch {
    tries_restricted: bool,
    /// Set if the next search is a hill climb: the distance at which the last one began.
    climb: Option<u32>,
    may_climb: bool,
}

impl NextSearch {
    const FIRST: Self = Self { tries_restricted: true, climb: None, may_climb: true };
}

/// Where a plan failed on the simulation.
pub struct Flaw {
    /// The location behind the arm that could not be taken.
    goal: Loc,
    blamed: Blame,
    was_foreseen: bool,
    /// The latest point before the flaw from which to try something else.
    safe: Savepoint,
}

impl Solver<'_> {
    /// Unless the outcome is `Done`, the simulation is left as it was.
    pub(super) fn achieve(&mut self, goals: &[Loc], pattern: Pattern, is_subgoal: bool) -> Budgeted<Outcome> {
        let (start, mut preferred) = (self.simulation.savepoint(), Vec::new());
        let outcome = self.refine(goals, pattern, is_subgoal, &mut preferred);
        preferred.iter().for_each(|loc| _ = self.preferred.remove(loc));
        if !matches!(outcome, Ok(Outcome::Done)) {
            self.simulation.rewind(start);
        }
        outcome
    }

    fn refine(
        &mut self,
        goals: &[Loc],
        mut pattern: Pattern,
        is_subgoal: bool,
        preferred: &mut Vec<Loc>,
    ) -> Budgeted<Outcome> {
        let (model, start) = (self.model, self.simulation.savepoint());
        // The pattern of each subgoal so far, and how often each flaw has been met.
        let (mut helpers, mut met) = (Vec::<Pattern>::new(), FxHashMap::<_, u32>::default());
        let (mut at_start, mut next_search) = (pattern.clone(), NextSearch::FIRST);
        loop {
            self.latest_pattern.clone_from(&pattern);
            let Some(mut plan) = self.find_plan(goals, &pattern, &mut next_search)? else {
                if self.simulation.savepoint() == start {
                    return Ok(Outcome::Unreachable(pattern));
                }
                // The moves made since the start have put the goal out of reach. Start again with a finer pattern.
                let mut helpers = std::mem::take(&mut helpers).into_iter().rev();
                let has_learnt = pattern != at_start || helpers.any(|helper| pattern.merge(&helper));
                if !(has_learnt
                    || (next_search.climb.is_some() && std::mem::take(&mut next_search.may_climb))
                    || pattern.sharpen())
                {
                    return Ok(Outcome::Stuck(pattern));
                }
                at_start.clone_from(&pattern);
                met.clear();
                next_search = NextSearch { may_climb: next_search.may_climb, ..NextSearch::FIRST };
                self.simulation.rewind(start);
                continue;
            };
            self.prefer(&plan, preferred);
            let (is_whole, before) =
                (plan.last().is_some_and(|last| goals.contains(&last.0)), self.simulation.savepoint());
            if is_subgoal && is_whole && !self.cut_to_preparation(&mut plan, &pattern) {
                return Ok(if before == start { Outcome::Stuck(pattern) } else { Outcome::Done });
            }
            let Err(Flaw { goal, blamed, was_foreseen, safe }) = self.follow(&plan, &pattern) else {
                if is_whole { return Ok(Outcome::Done) } else { continue }
            };
            drop(plan);
            self.simulation.rewind(safe);
            let mut own = Pattern::for_conditions(model, self.analysis, &blamed.conditions, &blamed.picks);
            let Some(culprit) = own.vars().find(|&var| !pattern.has(var)) else {
                self.simulation.rewind(before);
                if pattern.merge(&own) || pattern.sharpen() { continue } else { return Ok(Outcome::Stuck(pattern)) }
            };
            let mut count = |is_surprise| {
                let times = met.entry((goal, culprit, is_surprise)).or_default();
                *times += 1;
                *times
            };
            // The plan used up something that it counted on, as a chest is emptied. So climb, one conversation at a
            // time.
            if !was_foreseen && safe != before && count(true) == 1 {
                next_search.climb = next_search.may_climb.then_some(u32::MAX);
                continue;
            }
            let lasts = own.vars().any(|var| !pattern.has(var) && model.variable(var).kind.lasts());
            if lasts && count(false) <= 2 && self.subgoals.len() < MOST_NESTED && self.subgoals.insert((goal, culprit))
            {
                let outcome = self.achieve(&[goal], own.clone(), true);
                self.subgoals.remove(&(goal, culprit));
                match outcome? {
                    Outcome::Done => {
                        helpers.push(own);
                        continue;
                    }
                    Outcome::Unreachable(used) | Outcome::Stuck(used) => own = used,
                }
            }
            pattern.merge(&own);
        }
    }

    /// Tries a restricted search first, where that is much less work, and takes its plan if that needs no subgoal.
    fn find_plan(
        &mut self,
        goals: &[Loc],
        pattern: &Pattern,
        next_search: &mut NextSearch,
    ) -> Budgeted<Option<AbstractPlan>> {
        let (model, analysis) = (self.model, self.analysis);
        let mut search = |mode| {
            let space = self.project(pattern, Query { goals, mode, weights: &[] })?;
            Ok((space.arrivals.first().map(|&arrival| self.plan(&space, arrival)), space.distance))
        };
        let is_wide = |var| analysis.is_shared(var);
        let is_sound = |plan: &AbstractPlan| {
            let narrow = |loc: Loc| model.at(loc).writes().iter().any(|&var| pattern.has(var) && !is_wide(var));
            // A blocked guard is acceptable in the goal's own conversation, and in one that writes a variable that is
            // not shared: an unrestricted search would choose those too.
            let mut rounds = plan.split(|step| Some(step.0) == analysis.hub).rev().skip(1);
            rounds.all(|steps| !steps.iter().any(|step| step.1.is_blocked) || steps.iter().any(|step| narrow(step.0)))
        };
        if next_search.tries_restricted && pattern.vars().any(is_wide) {
            match search(SearchMode::Restricted)?.0.filter(is_sound) {
                None => next_search.tries_restricted = next_search.climb.is_none(),
                restricted => return Ok(restricted),
            }
        }
        if let Some(last) = next_search.climb.take() {
            // A climb that got no nearer would repeat for ever.
            if let (plan, distance) = search(SearchMode::HillClimb)?
                && (distance < last || plan.is_none())
            {
                next_search.climb = Some(distance);
                return Ok(plan);
            }
        }
        Ok(search(SearchMode::Plan)?.0)
    }

    pub(super) fn plan(&mut self, space: &StateSpace, arrival: u32) -> AbstractPlan {
        let parent = |&index: &u32| (index != 0).then(|| space.nodes[index as usize].parent);
        let nodes: Vec<_> =
            std::iter::successors(Some(arrival), parent).map(|index| &space.nodes[index as usize]).collect();
        let (mut plan, mut loc) = (AbstractPlan::new(), space.nodes[0].loc);
        for &&Node { action, length, turns, .. } in nodes.iter().rev().skip(1) {
            let between = (0..length).map(|at| Action { arm: (turns >> at & 1) as u32, ..Action::default() });
            for action in [action].into_iter().chain(between) {
                plan.push((loc, action));
                loc = self.model.at(loc).next().unwrap_or_else(|| self.model.at(loc).arms()[action.arm as usize].next);
            }
        }
        plan.push((loc, Action::default()));
        self.evaluator.work += plan.len() as u64;
        plan
    }

    /// Makes subgoals take the same arms as this plan, where the choice makes no difference to them.
    fn prefer(&mut self, plan: &AbstractPlan, own: &mut Vec<Loc>) {
        own.drain(..).for_each(|loc| _ = self.preferred.remove(&loc));
        for &(loc, Action { arm, .. }) in &plan[..plan.len() - 1] {
            let is_choice = self.model.at(loc).arms().get(arm as usize).is_some_and(|arm| arm.intent != Intent::None);
            if is_choice && !self.preferred.contains_key(&loc) {
                self.preferred.insert(loc, arm);
                own.push(loc);
            }
        }
    }

    /// Cuts a subgoal's plan after its last write of the pattern's variables. False if it writes none.
    fn cut_to_preparation(&self, plan: &mut AbstractPlan, pattern: &Pattern) -> bool {
        let lasts = |var: &Var| pattern.has(*var) && self.model.variable(*var).kind.lasts();
        let writes = |&(loc, _): &(Loc, Action)| {
            self.model.at(loc).arms().is_empty() && self.model.at(loc).writes().iter().any(lasts)
        };
        let hub = plan
            .iter()
            .rposition(|step| Some(step.0) == self.analysis.hub)
            .filter(|&hub| plan[..hub].iter().any(writes));
        let last = hub.or_else(|| Some(plan[..plan.len() - 1].iter().rposition(writes)? + 1));
        last.map(|last| plan.truncate(last + 1)).is_some()
    }

    pub(super) fn follow(&mut self, plan: &AbstractPlan, pattern: &Pattern) -> Result<(), Flaw> {
        let (model, mut index, mut safe) = (self.model, 0, self.simulation.savepoint());
        let (mut has_hub, mut has_progress) = (false, false);
        while let [(loc, action), _, ..] = plan[index..] {
            let arm = model.at(loc).arms().get(action.arm as usize);
            has_hub |= Some(loc) == self.analysis.hub;
            if Some(loc) == self.analysis.hub
                || (!has_hub && has_progress && arm.is_some_and(|arm| arm.intent != Intent::None))
            {
                (safe, has_progress) = (self.simulation.savepoint(), false);
            }
            has_progress |= self.changes(loc, pattern);
            let Some(arm) = arm else {
                if !self.pass(action.answer) {
                    return Err(Flaw { goal: loc, blamed: Blame::default(), was_foreseen: true, safe });
                }
                index += 1;
                continue;
            };
            if self.take(arm) {
                index += 1;
            } else if let Some(rejoined) = self.rejoin(plan, index, pattern) {
                index = rejoined;
            } else {
                let mut blamed = Blame::default();
                if self.evaluator.truth(arm.guard, &|var| self.simulation.settled(var)) == Some(false) {
                    self.evaluator.blame(arm.guard, true, &|var| self.simulation.settled(var), &mut blamed);
                } else {
                    self.evaluator.blame(arm.guard, true, &|var| self.simulation.value(var), &mut blamed);
                }
                return Err(Flaw { goal: arm.next, blamed, was_foreseen: action.is_blocked, safe });
            }
        }
        Ok(())
    }

    fn changes(&self, loc: Loc, pattern: &Pattern) -> bool {
        self.model.at(loc).arms().is_empty() && self.model.at(loc).writes().iter().any(|var| pattern.has(*var))
    }

    /// Takes another arm than the plan's, if that rejoins the plan with the pattern's variables unchanged. Returns the
    /// index at which it does.
    fn rejoin(&mut self, plan: &AbstractPlan, index: usize, pattern: &Pattern) -> Option<usize> {
        let (model, before) = (self.model, self.simulation.savepoint());
        let ends = |solver: &Self, loc: Loc| Some(loc) == solver.analysis.hub || solver.changes(loc, pattern);
        let ahead = &plan[index + 1..plan.len().min(index + LONGEST_DETOUR)];
        for _ in 0..LONGEST_DETOUR {
            if ends(self, self.simulation.at)
                || !(self.pass(None) || model.at(self.simulation.at).arms().iter().rev().any(|arm| self.take(arm)))
            {
                break;
            } else if self.analysis.is_join(self.simulation.at) {
                let found = ahead.iter().position(|&(loc, _)| loc == self.simulation.at || ends(self, loc));
                if let Some(offset) = found.filter(|&offset| ahead[offset].0 == self.simulation.at) {
                    return Some(index + 1 + offset);
                }
            }
        }
        self.simulation.rewind(before);
        None
    }
}
