//! The one search, behind `explore` and `reach`. It has two stages.
//!
//! 1. [`breadth`] runs the VM breadth first. A **state** is the story as it waits for an input, and a **transition**
//!    runs from a state, through an input, to its successor. This finds the shortest routes, the endings and the
//!    endless loops.
//! 2. [`rounds`] has the solver decide the remaining targets on a model of the game, on every core. [`confirm`] plays
//!    each of the solver's routes on the VM, since only the VM can show that a target is reached.

mod alternatives;
mod assumptions;
mod breadth;
mod confirm;
mod dead_ends;
mod graph;
mod page;
mod pool;
mod reach;
mod report;
mod rounds;
mod route_tree;
mod search;
#[cfg(test)]
mod tests;
mod transition;
mod verdicts;

use std::fmt;
use std::time::Duration;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

pub use graph::GraphFormat;
pub use page::{PAGE, Page};
pub use reach::reach;
pub use report::{Report, Verdict};

use super::Coverage;
use super::model::OptionId;
use crate::host::{self, Game, Step, route_option};
use crate::source::Diagnostic;
use crate::vm::{Fault, Pc, RoutineId};
use route_tree::RouteTree;
use search::Search;

/// What to search, and within which budget.
#[derive(Clone, Default)]
pub struct SearchOptions {
    /// Whether conversations follow one another, and the game may write the variables that no script writes.
    pub is_game: bool,
    /// A route that is played first. The search begins where it ends.
    pub prefix: host::Route,
    /// The nodes of which a player must always be able to reach one.
    pub goals: Vec<RoutineId>,
    pub budget: Budget,
}

#[derive(Clone, Copy)]
pub struct Budget {
    /// The most states that the first stage keeps.
    pub states: usize,
    /// The memory for each stage: the frontier and the digests of the first, or the solvers' tables in the second.
    pub bytes: usize,
    /// The time for both stages together. If None, only the second is timed, by [`Self::USUAL_TIME`].
    pub time: Option<Duration>,
    /// The most that the solver spends on one question, in units of work that each take some 15 nanoseconds.
    pub effort: u64,
}

impl Budget {
    pub const USUAL: Self = Self { states: 500_000, bytes: 512 << 20, time: None, effort: 1_400_000_000 };
    pub const USUAL_TIME: Duration = Duration::from_secs(10);
}

impl Default for Budget {
    fn default() -> Self {
        Self::USUAL
    }
}

pub struct Exploration {
    /// If this is `Complete`, the list of endings is too.
    pub first_stage_end: StageEnd,
    /// Why the search as a whole stopped early, if it did.
    pub cut_short: Option<StageEnd>,
    pub progress: SearchProgress,
    /// The failures and warnings, at most one for each instruction.
    pub findings: IndexMap<Pc, Finding>,
    /// Keyed by the last instruction, and by that of the last line or option before it.
    pub endings: IndexMap<(Pc, Option<Pc>), Ending>,
    /// Soft locks if there are goals, and otherwise conversations that can never end. Keyed by the instruction of the
    /// route's last step.
    pub dead_ends: IndexMap<Pc, Finding>,
    pub coverage: Coverage,
    pub assumptions: Vec<String>,
    /// Why the prefix could not be played.
    pub prefix_error: Option<Diagnostic>,
    routes: RouteTree,
    /// Whether the first stage tried every input that there is, and not a sample.
    pub is_exact: bool,
    /// The solver's result for each target that was not reached, or why there is no model to solve.
    proofs: Result<FxHashMap<Target, Proof>, String>,
}

/// Something that the search tries to reach.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target {
    Instruction(Pc),
    Choice(OptionId),
    Failure(Pc),
}

#[derive(Clone)]
enum Proof {
    Impossible(super::solver::Reason),
    /// With the reason to report. It is empty if the solver was never asked.
    Undecided(String),
}

/// Why a stage ended.
#[derive(Clone, Copy, PartialEq)]
pub enum StageEnd {
    Complete,
    OutOfStates,
    OutOfMemory,
    OutOfTime,
    /// The first stage has left the rest to the second.
    HandedOver,
    Interrupted,
    /// The search came to one of its `sites`.
    Arrived,
}

#[derive(Clone, Copy, Default)]
pub struct SearchProgress {
    pub states: usize,
    /// Every route of up to this many steps has been tried.
    pub depth: usize,
    /// In the second stage: how many of this round's questions are done, and of how many.
    pub questions: Option<(usize, usize)>,
}

pub struct Finding {
    pub kind: FindingKind,
    pub fault: Fault,
    pub route: Witness,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FindingKind {
    Failure,
    Warning,
    SoftLock,
}

pub struct Ending {
    /// The last line shown, or else the last option chosen.
    pub last_line: Option<String>,
    pub route: Witness,
}

/// The route that shows a finding. It displays as the command-line option that plays it.
pub struct Witness {
    pub steps: Vec<Step>,
}

impl fmt::Display for Witness {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&if self.steps.is_empty() {
            "with no choice made".into()
        } else {
            route_option(&self.steps)
        })
    }
}

/// Searches from the game's current state. `poll` is called often, and returns true to interrupt.
pub fn explore(game: &mut Game, options: &SearchOptions, poll: &mut dyn FnMut(SearchProgress) -> bool) -> Exploration {
    Search::new(game, options, &[], poll).run(game).0
}
