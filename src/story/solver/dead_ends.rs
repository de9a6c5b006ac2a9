//! Dead ends: states that a player can get into, and from which no goal can be reached.
//!
//! There are too many states to check them all, so heuristics propose some, and each dead end is then proved. Every
//! state after a dead end is one too, so bisection finds the move that caused it.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::pattern::Pattern;
use super::planner::Outcome;
use super::projection::{Query, SearchMode};
use super::simulation::Move;
use super::values::Known;
use super::{Budgeted, Solver};
use crate::story::model::{Arm, Intent, Kind, Loc, Statement};

/// What a player must always be able to reach.
#[derive(Clone, Copy)]
pub struct Objective<'a> {
    /// Ascending.
    pub goals: &'a [Loc],
    /// The goals are the ends of a conversation, so they must be reached again in the next one.
    pub is_end: bool,
}

impl Objective<'_> {
    fn is_won_at(self, loc: Loc) -> bool {
        !self.is_end && self.goals.binary_search(&loc).is_ok()
    }
}

#[derive(Default)]
pub struct DeadEnds {
    /// Counterexamples. After the last move of each, no goal can be reached.
    pub routes: Vec<Vec<Move>>,
    /// No other heuristic would find more.
    pub are_all: bool,
}

/// Where to look for a dead end.
#[derive(Clone, Copy)]
pub enum Heuristic {
    /// All the states of a small game, or those near the start.
    Exhaustive,
    /// Just after a write, or a choice.
    After(Loc),
    /// The end of a long, aimless playthrough, in which whatever can run out does.
    RandomWalk { seed: u64 },
}

/// An exhaustive search is tried only with up to this many variables, and proposes up to this many dead ends.
const MOST_VARIABLES: usize = 48;
const MOST_CANDIDATES: usize = 12;

impl Solver<'_> {
    pub(super) fn collect_dead_ends(
        &mut self,
        objective: Objective,
        heuristic: Heuristic,
        found: &mut DeadEnds,
    ) -> Budgeted<()> {
        let routes = match heuristic {
            Heuristic::Exhaustive => self.candidate_dead_ends(objective, &mut found.are_all)?,
            Heuristic::After(loc) if matches!(self.achieve(&[loc], Pattern::default(), false)?, Outcome::Done) => {
                vec![self.simulation.moves.clone()]
            }
            Heuristic::After(_) => Vec::new(),
            Heuristic::RandomWalk { seed } => vec![self.random_walk(objective, seed)],
        };
        for mut moves in routes {
            if !self.is_dead_end(&moves, objective)? {
                continue;
            }
            // This is a dead end, so shortening its route is worth more work than the search was allowed.
            self.limit = self.limit.saturating_add(self.effort * 20);
            let shortened = self.bisect(&mut moves, objective).and_then(|()| self.shorten(&mut moves, objective));
            found.are_all |= moves.is_empty();
            found.routes.push(self.replayed(&moves, objective));
            shortened?;
        }
        Ok(())
    }

    fn is_dead_end(&mut self, moves: &[Move], objective: Objective) -> Budgeted<bool> {
        if !self.replay(moves, objective) {
            return Ok(false);
        }
        let outcome = self.achieve(objective.goals, Pattern::default(), false)?;
        // A loop that waits for an open variable is no dead end: the game may write it sooner than the model allows.
        let is_open =
            |var| objective.is_end && self.model.variable(var).is_open && self.model.variable(var).kind.lasts();
        Ok(matches!(outcome, Outcome::Unreachable(pattern) if !pattern.vars().any(is_open)))
    }

    /// Simulates the moves from the start, and stops just after the last. False if they do not fit, or pass a goal.
    fn replay(&mut self, moves: &[Move], objective: Objective) -> bool {
        /// More statements than this between two moves are taken for an endless loop.
        const LONGEST: usize = 1 << 20;
        self.restart();
        for (index, &given) in moves.iter().enumerate() {
            for passed in 0.. {
                let (at, statement) = (self.simulation.at, self.model.at(self.simulation.at));
                if self.simulation.moves.len() > index {
                    break;
                }
                let goes_on = match (statement, given) {
                    _ if passed > LONGEST || objective.is_won_at(at) => false,
                    (Statement::Ask { .. }, Move::Answer { ask, value }) => ask == at && self.pass(Some(value)),
                    (Statement::Ask { .. }, _) => false,
                    (Statement::Branch { arms, .. }, _) => {
                        let is_given = |arm: &&Arm| {
                            arm.intent == Intent::None || matches!(given, Move::Arm { next, .. } if next == arm.next)
                        };
                        // Where a value is not known, the VM may go another way.
                        let is_sure = |arm: &&Arm| {
                            self.evaluator.truth(arm.guard, &|var| self.simulation.value(var)) == Some(true)
                        };
                        arms.iter().filter(is_given).find(is_sure).is_some_and(|arm| self.take(arm))
                    }
                    _ => self.pass(None),
                };
                if !goes_on {
                    return false;
                }
            }
        }
        true
    }

    fn bisect(&mut self, moves: &mut Vec<Move>, objective: Objective) -> Budgeted<()> {
        let mut safe = 0;
        while safe < moves.len() {
            let middle = safe.midpoint(moves.len());
            if self.is_dead_end(&moves[..middle], objective)? { moves.truncate(middle) } else { safe = middle + 1 }
        }
        Ok(())
    }

    /// Drops the conversations that play no part, many at a time and then one by one.
    fn shorten(&mut self, moves: &mut Vec<Move>, objective: Objective) -> Budgeted<()> {
        let (analysis, mut size) = (self.analysis, moves.len());
        let begins = |it: &Move| matches!(*it, Move::Arm { next, .. } if analysis.branch(next) == analysis.hub);
        while size > 0 {
            let mut first = 0;
            loop {
                let starts: Vec<_> = (0..moves.len()).filter(|&at| begins(&moves[at])).collect();
                let Some((&from, &to)) =
                    starts.get(first).zip(starts.get(first + size).or(starts.last())).filter(|it| it.0 < it.1)
                else {
                    break;
                };
                let less = [&moves[..from], &moves[to..]].concat();
                if self.is_dead_end(&less, objective)? { *moves = less } else { first += size }
            }
            size /= 2;
        }
        self.bisect(moves, objective)
    }

    /// The same moves, with their ties worked out again.
    fn replayed(&mut self, moves: &[Move], objective: Objective) -> Vec<Move> {
        self.replay(moves, objective);
        self.simulation.moves.clone()
    }

    /// Searches the states exhaustively, and returns routes into those from which no goal is reached.
    fn candidate_dead_ends(&mut self, objective: Objective, are_all: &mut bool) -> Budgeted<Vec<Vec<Move>>> {
        let model = self.model;
        let guards = model.statements.iter().flat_map(Statement::arms).flat_map(|arm| model.exprs.variables(arm.guard));
        let pattern = Pattern::of(self.analysis, guards.filter(|&var| model.variable(var).kind != Kind::Picks));
        if pattern.vars().filter(|&var| model.variable(var).kind.lasts()).count() > MOST_VARIABLES {
            return Ok(vec![Vec::new()]);
        }
        let space = self.project(
            &pattern,
            Query {
                goals: objective.goals,
                mode: SearchMode::Exhaustive { passes_goals: objective.is_end },
                weights: &[],
            },
        )?;
        self.limit = self.evaluator.work + self.effort;
        let mut before = vec![Vec::new(); space.nodes.len()];
        space.edges.iter().for_each(|&(from, to, _)| before[to as usize].push(from));
        let (mut is_alive, mut stack) = (vec![false; before.len()], [&space.arrivals[..], &space.frontier].concat());
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut is_alive[node as usize], true) {
                stack.extend(&before[node as usize]);
            }
        }
        let (mut routes, mut places) = (vec![Vec::new()], Vec::new());
        for (index, node) in
            (0..).zip(&space.nodes).filter(|&(index, node)| !is_alive[index as usize] && is_alive[node.parent as usize])
        {
            let place = (space.nodes[node.parent as usize].loc, node.action.arm);
            if places.len() < MOST_CANDIDATES && !places.contains(&place) {
                places.push(place);
                let plan = self.plan(&space, index);
                self.restart();
                routes.extend(self.follow(&plan, &pattern).ok().map(|()| self.simulation.moves.clone()));
            }
        }
        let is_rough = |value: &Known| matches!(value, Known::Range { .. } | Known::OtherText(_));
        let is_exact = model.exprs.groups.is_empty() && !space.valuations.iter().flatten().any(is_rough);
        *are_all = is_exact && space.frontier.is_empty() && places.len() < MOST_CANDIDATES;
        Ok(routes)
    }

    fn random_walk(&mut self, objective: Objective, seed: u64) -> Vec<Move> {
        let (model, until, mut draws) = (self.model, self.evaluator.work + self.effort / 16, 0u64);
        let mut below = |bound: usize| {
            draws += 1;
            xxh3_64_with_seed(&draws.to_le_bytes(), seed) as usize % bound.max(1)
        };
        let mut safe = self.simulation.savepoint();
        while self.evaluator.work < until {
            let (at, arms) = (self.simulation.at, model.at(self.simulation.at).arms());
            if Some(at) == self.analysis.hub {
                safe = self.simulation.savepoint();
            }
            let goes_on = match model.at(at) {
                _ if objective.is_won_at(at) => false,
                Statement::Stop if at == model.end => break,
                Statement::Ask { .. } => {
                    let answers = self.evaluator.answers(at, &|var| self.simulation.value(var)).values;
                    answers.get(below(answers.len())).is_some_and(|&answer| self.pass(Some(answer)))
                }
                Statement::Branch { .. } => {
                    arms.iter().cycle().skip(below(arms.len())).take(arms.len()).any(|arm| self.take(arm))
                }
                _ => self.pass(None),
            };
            if !goes_on {
                self.evaluator.work += 1;
                self.simulation.rewind(safe);
            }
        }
        self.simulation.moves.clone()
    }
}
