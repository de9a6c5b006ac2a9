//! Searching the model with only the variables of a pattern. A guard on any other may go either way.
//!
//! So what this search cannot reach is unreachable in the model. A path that it finds is only a plan to be tried.

mod search;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::pattern::Pattern;
use super::values::Known;
use super::{Budgeted, Solver};
use crate::story::model::{Arm, Expr, Intent, Loc, Var};
use crate::vm::Value;

/// The memory that the tables of one search may take.
pub const MOST_BYTES: usize = 160 << 20;

/// The slot of a variable that is not in the pattern.
pub const UNTRACKED: u32 = u32::MAX;

/// What to search for.
#[derive(Clone, Copy, Default)]
pub struct Query<'a> {
    pub goals: &'a [Loc],
    pub mode: SearchMode,
    /// The weight that passing a location adds to an edge.
    pub weights: &'a [(Loc, f64)],
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum SearchMode {
    /// Stops at the first goal.
    #[default]
    Plan,
    /// Like `Plan`, but tries only a few of the writers of a variable that many conversations write.
    Restricted,
    /// Like `Plan`, but also stops when it is back at the hub, nearer to the goal and past no blocked guard.
    HillClimb,
    /// Visits every state that it can reach, and keeps the edges.
    Exhaustive { passes_goals: bool },
}

/// What a search has found.
#[derive(Default)]
pub struct StateSpace {
    pub nodes: Vec<Node>,
    /// Each has a value for each variable of the pattern.
    pub valuations: IndexSet<Box<[Known]>, FxBuildHasher>,
    pub edges: Vec<(u32, u32, f64)>,
    /// The nodes that stand at a goal, or that a climb stopped at.
    pub arrivals: Vec<u32>,
    /// The nodes that an exhaustive search had not expanded when its budget ran out.
    pub frontier: Vec<u32>,
    /// The branch distance of the first node from the guards above the goal.
    pub distance: u32,
}

impl StateSpace {
    /// The valuations with which the search arrived at a goal.
    pub fn valuations_at(&self, goal: Loc) -> impl Iterator<Item = &[Known]> {
        let nodes = self.arrivals.iter().map(|&node| &self.nodes[node as usize]);
        nodes.filter(move |node| node.loc == goal).map(|node| &*self.valuations[node.valuation as usize])
    }
}

/// A state at a goal, or at a statement with more than one way on.
#[derive(Clone, Copy, Default)]
pub struct Node {
    pub loc: Loc,
    pub valuation: u32,
    pub parent: u32,
    /// The action that was taken at the parent.
    pub action: Action,
    /// How many statements lie between the parent and this node, and a bit for each, set where a test failed.
    pub length: u8,
    pub turns: u64,
    cost: u32,
    was_blocked: bool,
    /// How many of the guards above the goal the path has passed.
    passed: u8,
}

#[derive(Clone, Copy, Default)]
pub struct Action {
    pub arm: u32,
    pub answer: Option<Value>,
    /// The guard fails with the simulation's values of the untracked variables, so it will need a subgoal.
    pub is_blocked: bool,
}

impl Solver<'_> {
    /// Searches from the simulation's state. An exhaustive search that runs out returns what it has, with a frontier.
    pub(super) fn project(&mut self, pattern: &Pattern, query: Query) -> Budgeted<StateSpace> {
        let (analysis, is_exhaustive) = (self.analysis, matches!(query.mode, SearchMode::Exhaustive { .. }));
        (0..).zip(pattern.vars()).for_each(|(slot, var)| self.slots[var as usize] = slot);
        query.goals.iter().for_each(|&goal| self.is_goal[goal as usize] = true);
        self.evaluator.labels = pattern.labels(analysis).collect();
        let (arms, background) = self.arms(pattern, query);
        let hints = if is_exhaustive { Vec::new() } else { self.hints(pattern, query.goals) };
        let (space, done) = search::run(self, pattern, query, (arms, background), hints);
        pattern.vars().for_each(|var| self.slots[var as usize] = UNTRACKED);
        query.goals.iter().for_each(|&goal| self.is_goal[goal as usize] = false);
        if is_exhaustive { Ok(space) } else { done.map(|()| space) }
    }

    /// The arms of the hub that matter, as foreground and background. Any other arm comes back to the hub with the
    /// pattern's variables unchanged.
    fn arms(&mut self, pattern: &Pattern, query: Query) -> (Vec<u32>, Vec<u32>) {
        let (model, analysis) = (self.model, self.analysis);
        let places = query.goals.iter().copied().chain(query.weights.iter().map(|weight| weight.0));
        let (restricted, whole): (Vec<_>, Vec<_>) =
            pattern.vars().partition(|&var| query.mode == SearchMode::Restricted && analysis.is_shared(var));
        let places = places.chain(restricted.into_iter().flat_map(|var| self.cheap_writers(pattern, var)));
        let mut arms: Vec<_> = places.flat_map(|loc| analysis.arms_leading(loc)).copied().collect();
        arms.extend(whole.into_iter().flat_map(|var| analysis.arms_writing(var)));
        // A menu clears its offered options on every arm, so every arm changes the pattern.
        if let Some(hub) = analysis.hub.filter(|&hub| Some(hub) != model.between).map(|hub| model.at(hub))
            && hub.writes().iter().any(|&var| pattern.has(var))
        {
            arms.extend(0..hub.arms().len() as u32);
        }
        self.evaluator.work += (64 + arms.len() + 16 * pattern.len() + query.goals.len()) as u64;
        arms.sort_unstable();
        arms.dedup();
        let mut own = pattern.vars().filter(|&var| !analysis.is_shared(var) && model.variable(var).kind.lasts());
        let is_whole = !matches!(query.mode, SearchMode::Restricted | SearchMode::Exhaustive { passes_goals: false })
            && query.weights.is_empty();
        if !is_whole || own.next().is_none() || !pattern.vars().any(|var| analysis.is_shared(var)) {
            return (arms, Vec::new());
        }
        let touching = pattern
            .vars()
            .filter(|&var| !analysis.is_shared(var))
            .flat_map(|var| [analysis.arms_writing(var), analysis.arms_reading(var)]);
        let foreground: FxHashSet<_> =
            touching.chain(query.goals.iter().map(|&goal| analysis.arms_leading(goal))).flatten().collect();
        self.evaluator.work += foreground.len() as u64;
        arms.into_iter().partition(|arm| foreground.contains(arm))
    }

    /// A few writers of each sort, by preference those whose guards no untracked variable now blocks.
    fn cheap_writers(&mut self, pattern: &Pattern, var: Var) -> Vec<Loc> {
        const FEW: usize = 3;
        const MOST_TRIED: usize = 200;
        let (model, analysis, mut found) = (self.model, self.analysis, Vec::new());
        let values = |var| {
            if pattern.has(var) || !model.variable(var).kind.lasts() {
                Known::Nothing
            } else {
                self.simulation.value(var)
            }
        };
        for alike in analysis.writers_by_guards(model, var) {
            let is_open = |&&loc: &&Loc| {
                analysis
                    .gates(model, loc)
                    .take(4)
                    .all(|(_, arm)| self.evaluator.truth(arm.guard, &values) != Some(false))
            };
            found.extend(alike.iter().take(MOST_TRIED).filter(is_open).chain(alike).take(FEW));
        }
        found
    }

    fn hints(&self, pattern: &Pattern, goals: &[Loc]) -> Vec<(Expr, Loc)> {
        let &[goal] = goals else { return Vec::new() };
        let tells = |arm: &&Arm| {
            matches!(arm.intent, Intent::Pick(_))
                || self.model.exprs.variables(arm.guard).into_iter().any(|var| pattern.has(var))
        };
        let gates = self.analysis.gates(self.model, goal).take(if pattern.len() == 0 { 0 } else { 16 });
        let mut hints: Vec<_> =
            gates.map(|(_, arm)| arm).filter(tells).take(4).map(|arm| (arm.guard, arm.next)).collect();
        hints.reverse();
        hints
    }
}
