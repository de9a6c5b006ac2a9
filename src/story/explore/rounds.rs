//! The second stage: the solver is asked about every target that is left, in rounds of growing effort, so that a few
//! hard questions cannot starve the many easy ones.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use indexmap::IndexMap;

use super::confirm::vm_moves;
use super::pool::Pool;
use super::search::{Search, SearchState, StageResult};
use super::{Proof, StageEnd, Target};
use crate::host::Game;
use crate::story::model::{Analysis, Intent, Loc, Model, Var};
use crate::story::solver::{Decision, MOST_BYTES, Reason, Solver, dead_since};
use crate::vm::Calculator;

/// The effort of the first round, and the factor by which it grows with each round.
const FIRST_EFFORT: u64 = 400_000;
const GROWTH: u64 = 15;

/// How many rounds come before the search for dead ends. Only these rounds look for failures.
const CHEAP_ROUNDS: usize = 2;

/// What the solvers are asked, and what they have answered.
pub struct Agenda<'a> {
    pub model: &'a Model,
    pub analysis: Analysis,
    pub initial: &'a SearchState,
    pub calculator: Calculator,
    /// Each target, with the locations of the model at which it is reached.
    targets: IndexMap<Target, Vec<Loc>>,
    /// For each location, the solver's result so far.
    proofs: Vec<Option<Proof>>,
}

impl Agenda<'_> {
    pub fn dead(&self) -> Vec<bool> {
        self.proofs.iter().map(|proof| matches!(proof, Some(Proof::Impossible(_)))).collect()
    }

    /// The result for a target with these locations, which is impossible only if all of them are.
    fn proof(&self, locs: &[Loc]) -> Proof {
        let each = locs.iter().map(|&loc| self.proofs[loc as usize].clone().unwrap_or(Proof::Undecided(String::new())));
        each.fold(Proof::Impossible(Reason::NoWay), |all, own| match (all, own) {
            (Proof::Impossible(all), Proof::Impossible(own)) => Proof::Impossible(all.and(own)),
            (undecided @ Proof::Undecided(_), _) | (_, undecided) => undecided,
        })
    }
}

impl Search<'_> {
    pub(super) fn rounds(
        &mut self,
        game: &mut Game,
        model: &Model,
        analysis: Analysis,
        initial: &SearchState,
    ) -> StageResult<()> {
        let targets = self.targets(game, model);
        let mut proofs = vec![Some(Proof::Impossible(Reason::NoWay)); model.statements.len()];
        analysis.order.iter().for_each(|&loc| proofs[loc as usize] = None);
        let mut agenda = Agenda { model, analysis, initial, calculator: model.blueprint.build(), targets, proofs };
        // With every state tried, all that the solver can add is its reasons.
        let is_known = self.found.first_stage_end == StageEnd::Complete && self.found.is_exact;
        let most = self.options.budget.effort;
        let efforts = std::iter::successors(Some(FIRST_EFFORT.min(most)), |effort| {
            Some(effort * GROWTH).filter(|&next| next <= most)
        });
        let efforts: Vec<_> = efforts.collect();
        let cheap = efforts.len().min(CHEAP_ROUNDS);
        let done = (0..if is_known { cheap } else { efforts.len() }).try_for_each(|round| {
            self.round(game, &mut agenda, round, efforts[round])?;
            if round + 1 == cheap && self.sites.is_empty() {
                self.find_dead_ends(game, &agenda, efforts[round])
            } else {
                Ok(())
            }
        });
        let left = agenda.targets.iter().filter(|(target, _)| !self.found.routes.has(**target));
        self.found.proofs = Ok(left.map(|(&target, locs)| (target, agenda.proof(locs))).collect());
        done
    }

    /// The targets that are not yet reached. One with no location in the model is unreachable.
    fn targets(&self, game: &Game, model: &Model) -> IndexMap<Target, Vec<Loc>> {
        let mut targets: IndexMap<_, Vec<_>> = match self.sites {
            [] => self
                .found
                .coverage
                .reported_instructions(game)
                .map(|pc| (Target::Instruction(pc), Vec::new()))
                .collect(),
            sites => sites.iter().map(|&pc| (Target::Instruction(pc), Vec::new())).collect(),
        };
        for &(pc, loc) in &model.instructions {
            targets.get_mut(&Target::Instruction(pc)).into_iter().for_each(|locs| locs.push(loc));
        }
        if self.sites.is_empty() {
            targets.extend(self.found.coverage.option_labels().map(|(option, _)| (Target::Choice(option), Vec::new())));
            for arm in model.statements.iter().flat_map(|statement| statement.arms()) {
                if let Intent::Choose(option) = arm.intent {
                    targets.get_mut(&Target::Choice(option)).into_iter().for_each(|locs| locs.push(arm.next));
                }
            }
            for &(pc, loc) in model.failures.iter().filter(|(pc, _)| !self.open.speculative.contains(pc)) {
                targets.entry(Target::Failure(pc)).or_default().push(loc);
            }
        }
        targets.retain(|&target, _| !self.found.routes.has(target));
        targets
    }

    pub(super) fn pool<'a>(&self, agenda: &'a Agenda, dead_since: &'a [AtomicU32], effort: u64) -> Pool<'a> {
        // A search fills no more than about this much of its tables for each unit of work.
        const BYTES_PER_WORK: usize = 8;
        let most_threads =
            (self.options.budget.bytes / (effort as usize).saturating_mul(BYTES_PER_WORK).min(MOST_BYTES)).max(1);
        Pool { model: agenda.model, analysis: &agenda.analysis, dead_since, effort, most_threads }
    }

    fn round(&mut self, game: &mut Game, agenda: &mut Agenda, round: usize, effort: u64) -> StageResult<()> {
        let (is_dead, mut proofs) = (agenda.dead(), std::mem::take(&mut agenda.proofs));
        let Agenda { model, ref analysis, ref targets, initial, ref calculator, .. } = *agenda;
        let counts = |target: Target| round < CHEAP_ROUNDS || !matches!(target, Target::Failure(_));
        let mut missing = vec![0u32; is_dead.len()];
        let left = targets.iter().filter(|(target, _)| counts(**target) && !self.found.routes.has(**target));
        left.flat_map(|(_, locs)| locs).for_each(|&loc| missing[loc as usize] += 1);
        self.found.routes.newly_reached.clear();
        let questions: Vec<_> =
            analysis.order.iter().copied().filter(|&loc| missing[loc as usize] > 0 && !is_dead[loc as usize]).collect();
        // These flags only save work. A solver may see one late, so its answer is checked against the flag when taken.
        let is_settled: Vec<_> = missing.iter().map(|_| AtomicBool::new(false)).collect();
        let answer =
            |solver: &mut Solver, &loc: &Loc| (!is_settled[loc as usize].load(Relaxed)).then(|| solver.decide(loc));
        let dead_since = dead_since(&is_dead);
        let done = self.pool(agenda, &dead_since, effort).solve(&questions, answer, |answered| {
            let Some((index, decision)) = answered else { return self.poll() };
            self.found.progress.questions = Some((index + 1, questions.len()));
            let loc = questions[index];
            let proof = match decision.filter(|_| !is_settled[loc as usize].load(Relaxed)) {
                None => return Ok(()),
                Some(Decision::Impossible(reason)) => Proof::Impossible(reason),
                Some(Decision::Undecided { vars, is_stuck }) => {
                    Proof::Undecided(undecided_reason(model, &vars, is_stuck))
                }
                Some(Decision::Reached(moves)) => {
                    let (need, _) =
                        self.confirm(game, initial, &vm_moves(game, model, analysis, calculator, &moves))?;
                    self.play_on(game, need)?;
                    let met = self
                        .found
                        .routes
                        .newly_reached
                        .drain(..)
                        .filter(|&target| counts(target))
                        .filter_map(|target| targets.get(&target));
                    for &loc in met.flatten() {
                        missing[loc as usize] -= 1;
                        is_settled[loc as usize].fetch_or(missing[loc as usize] == 0, Relaxed);
                    }
                    proofs[loc as usize] =
                        Some(Proof::Undecided("it depends on a value that only running can tell".into()));
                    return Ok(());
                }
            };
            // The result also holds for the locations that this one dominates. But if it is undecided, each of those
            // gets its own try in the first round, which is cheap.
            let is_shared = round > 0 || matches!(proof, Proof::Impossible(_));
            for &behind in analysis.dominated(loc).iter().take(if is_shared { usize::MAX } else { 1 }) {
                is_settled[behind as usize].store(true, Relaxed);
                if !matches!(proofs[behind as usize], Some(Proof::Impossible(_))) {
                    if let Proof::Impossible(_) = proof {
                        dead_since[behind as usize].store(index as u32 + 1, Relaxed);
                    }
                    proofs[behind as usize] = Some(proof.clone());
                }
            }
            Ok(())
        });
        agenda.proofs = proofs;
        done
    }
}

/// Why a question stayed undecided, naming the variables that the solver was tracking.
fn undecided_reason(model: &Model, vars: &[Var], is_stuck: bool) -> String {
    let named =
        vars.iter().map(|&var| &model.variable(var).name).filter(|name| !name.is_empty() && !name.starts_with('('));
    let names: Vec<_> = named.map(|name| format!("`{name}`")).collect();
    let list = match names.len() {
        0 => "what it depends on".into(),
        1..=4 => names.join(", "),
        count => format!("{} and {} more", names[..3].join(", "), count - 3),
    };
    if is_stuck {
        format!("the values of {list} are too many to follow")
    } else {
        format!("the search ran out on the states of {list}")
    }
}
