//! Finding a way to a goal, or a proof that there is none, by refining a pattern where its plan goes wrong (CEGAR).
//!
//! A plan is tried on the simulation. If a guard fails for variables that the pattern leaves out, making it hold
//! becomes a subgoal, with a pattern of those variables alone. So a chain of quests costs one small search for each
//! link. A subgoal's variables join the pattern only if the subgoal fails, or spoils the plan.

use rustc_hash::FxHashMap;

use super::guidance::Blame;
use super::pattern::Pattern;
use super::projection::{Decision, Manner, Node, Query, Space};
use super::run::Mark;
use super::{Solver, Spending};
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
pub type Plan = Vec<(Loc, Decision)>;

/// How the next plan is looked for.
struct Style {
    sketches: bool,
    /// Set if the next search is a hill climb: the distance at which the last one began.
    climb: Option<u32>,
    may_climb: bool,
}

impl Style {
    const FIRST: Self = Self { sketches: true, climb: None, may_climb: true };
}

/// Where a plan failed on the simulation.
pub struct Flaw {
    /// The location behind the arm that could not be taken.
    goal: Loc,
    blamed: Blame,
    was_foreseen: bool,
    /// The latest point before the flaw from which to try something else.
    safe: Mark,
}

impl Solver<'_> {
    /// Unless the outcome is `Done`, the simulation is left as it was.
    pub(super) fn achieve(&mut self, goals: &[Loc], pattern: Pattern, is_subgoal: bool) -> Spending<Outcome> {
        let (start, mut preferred) = (self.run.mark(), Vec::new());
        let outcome = self.refine(goals, pattern, is_subgoal, &mut preferred);
        preferred.iter().for_each(|loc| _ = self.preferred.remove(loc));
        if !matches!(outcome, Ok(Outcome::Done)) {
            self.run.rewind(start);
        }
        outcome
    }

    fn refine(
        &mut self,
        goals: &[Loc],
        mut pattern: Pattern,
        is_subgoal: bool,
        preferred: &mut Vec<Loc>,
    ) -> Spending<Outcome> {
        let (model, start) = (self.model, self.run.mark());
        // The pattern of each subgoal so far, and how often each flaw has been met.
        let (mut helpers, mut met) = (Vec::<Pattern>::new(), FxHashMap::<_, u32>::default());
        let (mut at_start, mut style) = (pattern.clone(), Style::FIRST);
        loop {
            self.suspects.clone_from(&pattern);
            let Some(mut plan) = self.find_plan(goals, &pattern, &mut style)? else {
                if self.run.mark() == start {
                    return Ok(Outcome::Unreachable(pattern));
                }
                // The moves made since the start have put the goal out of reach. Start again with a finer pattern.
                let mut helpers = std::mem::take(&mut helpers).into_iter().rev();
                let has_learnt = pattern != at_start || helpers.any(|helper| pattern.merge(&helper));
                if !(has_learnt || (style.climb.is_some() && std::mem::take(&mut style.may_climb)) || pattern.sharpen())
                {
                    return Ok(Outcome::Stuck(pattern));
                }
                at_start.clone_from(&pattern);
                met.clear();
                style = Style { may_climb: style.may_climb, ..Style::FIRST };
                self.run.rewind(start);
                continue;
            };
            self.prefer(&plan, preferred);
            let (is_whole, before) = (plan.last().is_some_and(|last| goals.contains(&last.0)), self.run.mark());
            if is_subgoal && is_whole && !self.cut_to_preparation(&mut plan, &pattern) {
                return Ok(if before == start { Outcome::Stuck(pattern) } else { Outcome::Done });
            }
            let Err(Flaw { goal, blamed, was_foreseen, safe }) = self.follow(&plan, &pattern) else {
                if is_whole { return Ok(Outcome::Done) } else { continue }
            };
            drop(plan);
            self.run.rewind(safe);
            let mut own = Pattern::for_conditions(model, self.shape, &blamed.conditions, &blamed.picks);
            let Some(culprit) = own.vars().find(|&var| !pattern.has(var)) else {
                self.run.rewind(before);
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
                style.climb = style.may_climb.then_some(u32::MAX);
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
    fn find_plan(&mut self, goals: &[Loc], pattern: &Pattern, style: &mut Style) -> Spending<Option<Plan>> {
        let (model, shape) = (self.model, self.shape);
        let mut search = |manner| {
            let space = self.project(pattern, Query { goals, manner, weights: &[] })?;
            Ok((space.arrivals.first().map(|&arrival| self.plan(&space, arrival)), space.distance))
        };
        let is_wide = |var| shape.is_shared(var);
        let is_sound = |plan: &Plan| {
            let narrow = |loc: Loc| model.at(loc).writes().iter().any(|&var| pattern.has(var) && !is_wide(var));
            // A blocked guard is acceptable in the goal's own conversation, and in one that writes a variable that is
            // not shared: an unrestricted search would choose those too.
            let mut rounds = plan.split(|step| Some(step.0) == shape.hub).rev().skip(1);
            rounds.all(|steps| !steps.iter().any(|step| step.1.is_doubtful) || steps.iter().any(|step| narrow(step.0)))
        };
        if style.sketches && pattern.vars().any(is_wide) {
            match search(Manner::Sketch)?.0.filter(is_sound) {
                None => style.sketches = style.climb.is_none(),
                sketch => return Ok(sketch),
            }
        }
        if let Some(last) = style.climb.take() {
            // A climb that got no nearer would repeat for ever.
            if let (plan, distance) = search(Manner::Climb)?
                && (distance < last || plan.is_none())
            {
                style.climb = Some(distance);
                return Ok(plan);
            }
        }
        Ok(search(Manner::Plan)?.0)
    }

    pub(super) fn plan(&mut self, space: &Space, arrival: u32) -> Plan {
        let parent = |&index: &u32| (index != 0).then(|| space.nodes[index as usize].parent);
        let nodes: Vec<_> =
            std::iter::successors(Some(arrival), parent).map(|index| &space.nodes[index as usize]).collect();
        let (mut plan, mut loc) = (Plan::new(), space.nodes[0].loc);
        for &&Node { decision, length, turns, .. } in nodes.iter().rev().skip(1) {
            let between = (0..length).map(|at| Decision { arm: (turns >> at & 1) as u32, ..Decision::default() });
            for decision in [decision].into_iter().chain(between) {
                plan.push((loc, decision));
                loc =
                    self.model.at(loc).next().unwrap_or_else(|| self.model.at(loc).arms()[decision.arm as usize].next);
            }
        }
        plan.push((loc, Decision::default()));
        self.evaluator.work += plan.len() as u64;
        plan
    }

    /// Makes subgoals take the same arms as this plan, where the choice makes no difference to them.
    fn prefer(&mut self, plan: &Plan, own: &mut Vec<Loc>) {
        own.drain(..).for_each(|loc| _ = self.preferred.remove(&loc));
        for &(loc, Decision { arm, .. }) in &plan[..plan.len() - 1] {
            let is_choice = self.model.at(loc).arms().get(arm as usize).is_some_and(|arm| arm.intent != Intent::None);
            if is_choice && !self.preferred.contains_key(&loc) {
                self.preferred.insert(loc, arm);
                own.push(loc);
            }
        }
    }

    /// Cuts a subgoal's plan after its last write of the pattern's variables. False if it writes none.
    fn cut_to_preparation(&self, plan: &mut Plan, pattern: &Pattern) -> bool {
        let lasts = |var: &Var| pattern.has(*var) && self.model.variable(*var).kind.lasts();
        let writes = |&(loc, _): &(Loc, Decision)| {
            self.model.at(loc).arms().is_empty() && self.model.at(loc).writes().iter().any(lasts)
        };
        let hub =
            plan.iter().rposition(|step| Some(step.0) == self.shape.hub).filter(|&hub| plan[..hub].iter().any(writes));
        let last = hub.or_else(|| Some(plan[..plan.len() - 1].iter().rposition(writes)? + 1));
        last.map(|last| plan.truncate(last + 1)).is_some()
    }

    pub(super) fn follow(&mut self, plan: &Plan, pattern: &Pattern) -> Result<(), Flaw> {
        let (model, mut index, mut safe) = (self.model, 0, self.run.mark());
        let (mut has_hub, mut has_progress) = (false, false);
        while let [(loc, decision), _, ..] = plan[index..] {
            let arm = model.at(loc).arms().get(decision.arm as usize);
            has_hub |= Some(loc) == self.shape.hub;
            if Some(loc) == self.shape.hub
                || (!has_hub && has_progress && arm.is_some_and(|arm| arm.intent != Intent::None))
            {
                (safe, has_progress) = (self.run.mark(), false);
            }
            has_progress |= self.changes(loc, pattern);
            let Some(arm) = arm else {
                if !self.pass(decision.answer) {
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
                if self.evaluator.truth(arm.guard, &|var| self.run.settled(var)) == Some(false) {
                    self.evaluator.blame(arm.guard, true, &|var| self.run.settled(var), &mut blamed);
                } else {
                    self.evaluator.blame(arm.guard, true, &|var| self.run.value(var), &mut blamed);
                }
                return Err(Flaw { goal: arm.next, blamed, was_foreseen: decision.is_doubtful, safe });
            }
        }
        Ok(())
    }

    fn changes(&self, loc: Loc, pattern: &Pattern) -> bool {
        self.model.at(loc).arms().is_empty() && self.model.at(loc).writes().iter().any(|var| pattern.has(*var))
    }

    /// Takes another arm than the plan's, if that rejoins the plan with the pattern's variables unchanged. Returns the
    /// index at which it does.
    fn rejoin(&mut self, plan: &Plan, index: usize, pattern: &Pattern) -> Option<usize> {
        let (model, before) = (self.model, self.run.mark());
        let ends = |solver: &Self, loc: Loc| Some(loc) == solver.shape.hub || solver.changes(loc, pattern);
        let ahead = &plan[index + 1..plan.len().min(index + LONGEST_DETOUR)];
        for _ in 0..LONGEST_DETOUR {
            if ends(self, self.run.at)
                || !(self.pass(None) || model.at(self.run.at).arms().iter().rev().any(|arm| self.take(arm)))
            {
                break;
            } else if self.shape.is_join(self.run.at) {
                let found = ahead.iter().position(|&(loc, _)| loc == self.run.at || ends(self, loc));
                if let Some(offset) = found.filter(|&offset| ahead[offset].0 == self.run.at) {
                    return Some(index + 1 + offset);
                }
            }
        }
        self.run.rewind(before);
        None
    }
}
