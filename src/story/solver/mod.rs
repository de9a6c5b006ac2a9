//! Deciding whether a location of the model can be reached. A solver has one thread, and knows nothing of the VM's run.

mod answers;
mod bounds;
mod evaluate;
mod guidance;
mod planner;
mod projection;
mod reason;
mod run;
mod traps;
mod values;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustc_hash::{FxHashMap, FxHashSet};

pub use answers::{is_listed, samples};
pub use evaluate::Evaluator;
pub use projection::{MOST_BYTES, Pattern};
pub use reason::Reason;
pub use run::Move;
pub use traps::{Aim, Lead};
pub use values::Known;

use super::model::{Loc, Model, Shape, Var};
use planner::Outcome;
use run::{Mark, Run};

/// What a solver's thread needs for its deepest nest of subgoals. Only what is used is ever mapped.
pub const STACK_BYTES: usize = 64 << 20;

/// The effort, the memory or the time has run out.
struct Spent;

type Spending<T> = Result<T, Spent>;

pub enum Decision {
    /// In the model. The VM has yet to confirm it.
    Reached(Vec<Move>),
    Impossible(Reason),
    /// With the variables that it had come to. More effort may help, unless it `is_stuck`.
    Undecided {
        vars: Vec<Var>,
        is_stuck: bool,
    },
}

pub struct Solver<'m> {
    model: &'m Model,
    shape: &'m Shape,
    /// For each location, whether it has been proved out of reach.
    is_dead: &'m [bool],
    must_stop: &'m AtomicBool,
    evaluator: Evaluator<'m>,
    run: Run,
    start: Mark,
    /// The work allowed for one question, and the count at which this one's is spent.
    effort: u64,
    limit: u64,
    /// For the search under way: each variable's place in the pattern, and whether each location is a goal.
    slots: Vec<u32>,
    is_goal: Vec<bool>,
    /// The arm that a plan under way takes at a choice.
    preferred: FxHashMap<Loc, u32>,
    /// Those under way, each with a variable that it is for.
    subgoals: FxHashSet<(Loc, Var)>,
    /// The outermost goal's latest pattern.
    suspects: Pattern,
}

impl<'m> Solver<'m> {
    pub fn new(
        model: &'m Model,
        shape: &'m Shape,
        is_dead: &'m [bool],
        effort: u64,
        must_stop: &'m AtomicBool,
    ) -> Self {
        let run = Run::new(model);
        Self {
            model,
            shape,
            is_dead,
            must_stop,
            evaluator: Evaluator::new(model),
            start: run.mark(),
            run,
            effort,
            limit: 0,
            slots: Self::no_slots(model.variables.len()),
            is_goal: vec![false; model.statements.len()],
            preferred: FxHashMap::default(),
            subgoals: FxHashSet::default(),
            suspects: Pattern::default(),
        }
    }

    pub fn decide(&mut self, goal: Loc) -> Decision {
        self.renew();
        let is_stuck = match self.achieve(&[goal], Pattern::default(), false) {
            Ok(Outcome::Done) => return Decision::Reached(self.run.moves.clone()),
            Ok(Outcome::Unreachable(pattern)) => {
                // Each of its searches is about as large as the proof's.
                self.limit = self.evaluator.work + self.effort / 4;
                let pattern = self.tighten(goal, pattern);
                self.limit = self.evaluator.work + self.effort * 4;
                return Decision::Impossible(self.reason(goal, &pattern).unwrap_or(Reason::NoWay));
            }
            outcome => outcome.is_ok(),
        };
        let vars: Vec<_> = self.suspects.vars.iter().copied().collect();
        self.renew();
        let counters = vars.iter().filter(|&&var| self.shape.writers[var as usize].len() > 1).take(4);
        for (gate, counter) in self
            .shape
            .gates(self.model, goal)
            .take(1)
            .flat_map(|(_, arm)| counters.clone().map(|&var| (arm.next, var)))
            .collect::<Vec<_>>()
        {
            if let Ok(Some(bound)) = self.bound(gate, counter) {
                return Decision::Impossible(self.reason_by_count(gate, bound));
            }
        }
        Decision::Undecided { vars, is_stuck }
    }

    /// Each is the moves to a trap, of which the last is the one that lost all.
    pub fn find_traps(&mut self, aim: Aim, lead: Lead) -> Vec<Vec<Move>> {
        self.renew();
        let mut found = Vec::new();
        // Those that were found before the effort ran out stand.
        let _ = self.traps(aim, lead, &mut found);
        found
    }

    fn renew(&mut self) {
        self.restart();
        self.limit = self.evaluator.work + self.effort;
    }

    fn restart(&mut self) {
        self.run.rewind(self.start);
    }

    fn check(&self) -> Spending<()> {
        if self.evaluator.work > self.limit || self.must_stop.load(Relaxed) { Err(Spent) } else { Ok(()) }
    }
}
