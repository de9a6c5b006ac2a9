//! Trying every choice.
//!
//! A **state** is the story as it waits at a menu, or for an answer that is open. A **leg** runs from one, through one input,
//! to the next state or to an end. The search takes the legs breadth first, so the first route that
//! it finds to anything is a shortest one.

mod graph;
mod leg;
mod search;

use std::fmt;

use indexmap::IndexMap;

pub use graph::GraphFormat;

use super::Coverage;
use crate::debugger::{Debugger, Listener, Outset, Progress};
use crate::host::{self, Game, Step, route_option};
use crate::source::{Diagnostic, Error, Result};
use crate::vm::{Fault, Pc};
use search::Search;

#[derive(Clone, Copy)]
pub struct Budget {
    pub states: usize,
    /// For the states that wait their turn, and the digests of those seen.
    pub bytes: usize,
}

impl Budget {
    pub const USUAL: Self = Self { states: 500_000, bytes: 512 << 20 };
}

pub struct Exploration {
    pub extent: Extent,
    pub headway: Headway,
    /// Each once, by its instruction.
    pub findings: IndexMap<Pc, Finding>,
    /// By the last instruction, and the last line or option before it.
    pub endings: IndexMap<(Pc, Option<Pc>), Ending>,
    pub coverage: Coverage,
    /// Whether any path drew a random number.
    pub draws: bool,
    /// Why the route to the outset could not be followed.
    pub misfit: Option<Diagnostic>,
}

/// Why the search ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Complete,
    OutOfStates,
    OutOfMemory,
    Interrupted,
    /// It came to the place that it was looking for.
    Arrived,
}

#[derive(Clone, Copy, Default)]
pub struct Headway {
    pub states: usize,
    /// Every route of up to this many choices has been tried.
    pub depth: usize,
    /// Random ones, beyond the budget.
    pub playthroughs: usize,
}

pub struct Finding {
    pub trouble: Trouble,
    pub fault: Fault,
    pub route: Route,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Trouble {
    /// The path ends here.
    Failure,
    /// The path goes on.
    Warning,
}

pub struct Ending {
    /// The last line shown, or else the last option chosen.
    pub last_words: Option<String>,
    pub route: Route,
}

/// Displays as the option that takes it.
pub struct Route {
    pub steps: Vec<Step>,
    /// If not, a random playthrough found it.
    pub is_shortest: bool,
}

impl fmt::Display for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.steps.is_empty() {
            return write!(formatter, "with no choice made");
        }
        let remark = if self.is_shortest { "" } else { " (found at random: there may be a shorter way)" };
        write!(formatter, "{}{remark}", route_option(&self.steps))
    }
}

/// Follows a route from where the game stands, and explores from its end. `poll` is called often, and true interrupts.
pub fn explore(
    game: &mut Game,
    route: host::Route,
    budget: Budget,
    poll: &mut dyn FnMut(Headway) -> bool,
) -> Exploration {
    Search::new(game, route, &[], poll).run(game, budget).0
}

/// Finds choices that lead to one of some instructions, and takes the debugger there.
pub fn reach(debugger: &mut Debugger, sites: &[Pc], listener: &mut dyn Listener) -> Result<(Outset, Route)> {
    let is_fresh = debugger.time() == *debugger.timeline().start() && !debugger.has_inputs();
    let mut outset = Outset::Here;
    loop {
        let poll = &mut |headway: Headway| listener.poll(Progress::Exploring { states: headway.states });
        let ((found, arrival), time) = debugger.rehearse(outset, |game| {
            (Search::new(game, host::Route::default(), sites, poll).run(game, Budget::USUAL), game.vm().time())
        });
        if let Some(route) = arrival {
            debugger.follow(
                outset,
                host::Route { steps: route.steps.clone(), ..host::Route::default() },
                time,
                listener,
            );
            return Ok((outset, route));
        }
        let words = match found.extent {
            Extent::Interrupted => return Err(Error::script("the search was interrupted")),
            _ if outset == Outset::Here && !is_fresh => {
                outset = Outset::Start;
                continue;
            }
            Extent::Complete => "no choices lead there".into(),
            _ => format!("found no way there in {} states, though there may be one", found.headway.states),
        };
        let failed = found.findings.iter().find(|(_, finding)| finding.trouble == Trouble::Failure);
        let elsewhere = "it searches one conversation: `start` the one that the place is in, and ask again";
        let error = Error::script(words).maybe_help((debugger.game().starts().len() > 1).then(|| elsewhere.into()));
        return Err(error.maybe_help(failed.map(|(&pc, finding)| {
            format!("a path stops short at {}: {}", debugger.game().place_text(pc), finding.fault.message())
        })));
    }
}
