//! Deciding whether a location of the model can be reached. A solver runs on one thread, and never runs the game.

mod answers;
mod bounds;
mod dead_ends;
mod evaluate;
mod guidance;
mod pattern;
mod planner;
mod projection;
mod pruning;
mod reason;
mod simulation;
mod values;

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

pub use answers::{is_listed, samples};
pub use dead_ends::{DeadEnds, Heuristic, Objective};
pub use evaluate::Evaluator;
pub use pattern::Pattern;
pub use projection::MOST_BYTES;
pub use pruning::prune;
pub use reason::Reason;
pub use simulation::Move;
pub use values::Known;

use super::model::{Analysis, Arm, Loc, Model, Var};
use planner::Outcome;
use simulation::{Savepoint, Simulation};

/// What a solver's thread needs for its deepest nest of subgoals. Only what is used is ever mapped.
pub const STACK_BYTES: usize = 64 << 20;

/// The effort, the memory or the time has run out.
struct OutOfBudget;

type Budgeted<T> = Result<T, OutOfBudget>;

pub enum Decision {
    /// In the model. The VM has yet to confirm it.
    Reached(Vec<Move>),
    Impossible(Reason),
    /// `vars` are those that the last search tracked. More effort may help, unless `is_stuck` is set.
    Undecided {
        vars: Vec<Var>,
        is_stuck: bool,
    },
}

pub struct Solver<'m> {
    model: &'m Model,
    analysis: &'m Analysis,
    /// See [`dead_since`]. This solver uses only the proofs whose number is below `horizon`.
    dead_since: &'m [AtomicU32],
    pub horizon: u32,
    must_stop: &'m AtomicBool,
    evaluator: Evaluator<'m>,
    simulation: Simulation,
    start: Savepoint,
    /// The work allowed for one question, and the value of the work counter at which the current one must stop.
    effort: u64,
    limit: u64,
    /// For the current search: each variable's index in the pattern, and whether each location is a goal.
    slots: Vec<u32>,
    is_goal: Vec<bool>,
    /// For each choice on the plans being followed, the arm that they take.
    preferred: FxHashMap<Loc, u32>,
    /// The subgoals being pursued, each with the variable that it is to change.
    subgoals: FxHashSet<(Loc, Var)>,
    /// The pattern of the latest search for a plan.
    latest_pattern: Pattern,
}

/// For each location, the number from 1 of the question that proved it unreachable. It starts as 0 for a location that
/// is known to be dead, and as `u32::MAX` for any other.
pub fn dead_since(is_dead: &[bool]) -> Vec<AtomicU32> {
    is_dead.iter().map(|&is_dead| AtomicU32::new(if is_dead { 0 } else { u32::MAX })).collect()
}

impl<'m> Solver<'m> {
    pub fn new(
        model: &'m Model,
        analysis: &'m Analysis,
        dead_since: &'m [AtomicU32],
        effort: u64,
        must_stop: &'m AtomicBool,
    ) -> Self {
        let simulation = Simulation::new(model);
        Self {
            model,
            analysis,
            dead_since,
            horizon: 0,
            must_stop,
            evaluator: Evaluator::new(model),
            start: simulation.savepoint(),
            simulation,
            effort,
            limit: 0,
            slots: vec![projection::UNTRACKED; model.variables.len()],
            is_goal: vec![false; model.statements.len()],
            preferred: FxHashMap::default(),
            subgoals: FxHashSet::default(),
            latest_pattern: Pattern::default(),
        }
    }

    pub fn decide(&mut self, goal: Loc) -> Decision {
        /// A variable with this many writers is tried in a proof by counting before any search.
        const MANY: usize = 24;
        const FINER_REASON: u64 = 20_000;
        let gate = self.analysis.gates(self.model, goal).next().map(|(_, arm)| arm);
        let tested = gate.map_or(Vec::new(), |arm| self.model.exprs.variables(arm.guard));
        let (many, few): (Vec<_>, Vec<_>) =
            tested.into_iter().partition(|&var| self.analysis.writers(var).len() >= MANY && self.effort > 1_000_000);
        if let Some(reason) = self.count(gate, many) {
            return Decision::Impossible(reason);
        }
        self.begin_question();
        let is_stuck = match self.achieve(&[goal], Pattern::default(), false) {
            Ok(Outcome::Done) => return Decision::Reached(self.simulation.moves.clone()),
            Ok(Outcome::Unreachable(pattern)) => {
                // Each search that `minimise` makes is about as large as that of the proof.
                self.limit = self.evaluator.work + self.effort / 4;
                let pattern = self.minimise(goal, pattern);
                self.limit = self.evaluator.work + self.effort * 4;
                let reason = self.reason(goal, &pattern).unwrap_or(Reason::NoWay);
                // The reason reads better with every value told apart, so that is tried if it is cheap.
                self.limit = self.evaluator.work + FINER_REASON;
                let finer = pattern.unfocused().and_then(|finer| self.reason(goal, &finer).ok());
                return Decision::Impossible(
                    finer.filter(|finer| matches!(finer, Reason::Needs(_, Some(_)))).unwrap_or(reason),
                );
            }
            outcome => outcome.is_ok(),
        };
        let vars: Vec<_> = self.latest_pattern.vars().collect();
        let counters = vars.iter().copied().chain(few).collect::<IndexSet<_>>();
        self.count(gate, counters).map_or(Decision::Undecided { vars, is_stuck }, Decision::Impossible)
    }

    /// Tries a proof by counting with each of a few variables.
    fn count(&mut self, gate: Option<&Arm>, vars: impl IntoIterator<Item = Var>) -> Option<Reason> {
        let (gate, analysis) = (gate?.next, self.analysis);
        self.begin_question();
        let mut counters = vars.into_iter().filter(|&var| analysis.writers(var).len() > 2).take(6);
        counters.find_map(|counter| self.bound(gate, counter).ok()?).map(|bound| self.reason_by_count(gate, bound))
    }

    pub fn find_dead_ends(&mut self, objective: Objective, heuristic: Heuristic) -> DeadEnds {
        self.begin_question();
        let mut found = DeadEnds::default();
        // The dead ends that were found before the budget ran out are still proved.
        let _ = self.collect_dead_ends(objective, heuristic, &mut found);
        found
    }

    fn is_dead(&self, loc: Loc) -> bool {
        self.dead_since[loc as usize].load(Relaxed) < self.horizon
    }

    fn begin_question(&mut self) {
        self.restart();
        self.limit = self.evaluator.work + self.effort;
    }

    fn restart(&mut self) {
        self.simulation.rewind(self.start);
    }

    fn check(&self) -> Budgeted<()> {
        if self.evaluator.work > self.limit || self.must_stop.load(Relaxed) { Err(OutOfBudget) } else { Ok(()) }
    }
}
