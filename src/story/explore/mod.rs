//! The one search, behind `explore` and `reach`. It has two stages.
//!
//! 1. [`breadth`] runs the VM breadth first. A **state** is the story as it waits for an input, and a **leg** runs from
//!    one, through that input, to the next. It finds the shortest routes, the endings and the endless loops.
//! 2. [`rounds`] has the solver decide the rest on a model of the game, on every core. [`confirm`] follows each of its
//!    routes on the VM, which alone says that something is reached.

mod alternatives;
mod assumptions;
mod breadth;
mod confirm;
mod graph;
mod leg;
mod page;
mod pool;
mod reach;
mod report;
mod rounds;
mod search;
#[cfg(test)]
mod tests;
mod trail;
mod traps;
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
use search::Search;
use trail::Trail;

/// What to search.
#[derive(Clone, Default)]
pub struct Brief {
    /// Conversations follow one another, and what the scripts never write is open.
    pub is_game: bool,
    /// The search begins at its end.
    pub lead: host::Route,
    pub goals: Vec<RoutineId>,
    pub budget: Budget,
}

#[derive(Clone, Copy)]
pub struct Budget {
    /// For the first stage.
    pub states: usize,
    /// For each stage: the states that wait their turn and the digests of those seen, or the solvers' tables.
    pub bytes: usize,
    /// For both. With none, only the second is timed.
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
    /// Of the first stage.
    pub extent: Extent,
    /// Why the second was cut short, if it was.
    pub cut: Option<Extent>,
    pub progress: SearchProgress,
    /// Each once, by its instruction.
    pub findings: IndexMap<Pc, Finding>,
    /// By the last instruction, and the last line or option before it.
    pub endings: IndexMap<(Pc, Option<Pc>), Ending>,
    /// Soft locks if there are goals, and else conversations that can never end. Each by the instruction of its last step.
    pub traps: IndexMap<Pc, Finding>,
    pub coverage: Coverage,
    pub assumptions: Vec<String>,
    /// Why the route to the outset could not be followed.
    pub misfit: Option<Diagnostic>,
    trail: Trail,
    /// Whether the first stage tried every input that there is, and not a sample.
    pub is_exact: bool,
    /// What the second stage made of all that was not reached; or why there was none.
    proofs: Result<FxHashMap<Want, Proof>, String>,
}

/// Something to reach.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Want {
    Instruction(Pc),
    Choice(OptionId),
    Failure(Pc),
}

#[derive(Clone)]
enum Proof {
    Impossible(super::solver::Reason),
    /// With what stood in the way.
    Lacking(String),
}

/// Why a stage ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Complete,
    OutOfStates,
    OutOfMemory,
    OutOfTime,
    /// It has left the rest to the second stage.
    HandedOver,
    Interrupted,
    /// It came to the place that it was looking for.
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
    pub trouble: Trouble,
    pub fault: Fault,
    pub route: Route,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Trouble {
    Failure,
    Warning,
    SoftLock,
}

pub struct Ending {
    /// The last line shown, or else the last option chosen.
    pub last_words: Option<String>,
    pub route: Route,
}

/// Displays as the option that takes it.
pub struct Route {
    pub steps: Vec<Step>,
}

impl fmt::Display for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&if self.steps.is_empty() {
            "with no choice made".into()
        } else {
            route_option(&self.steps)
        })
    }
}

/// Begins where the game stands. `poll` is called often, and true interrupts.
pub fn explore(game: &mut Game, brief: &Brief, poll: &mut dyn FnMut(SearchProgress) -> bool) -> Exploration {
    Search::new(game, brief, &[], poll).run(game).0
}
