//! Searching the model with only a few variables kept: a *pattern*. A guard on any other may go either way.
//!
//! So what this search cannot reach is out of reach for good. What it can reach is only a plan.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::values::{Grid, Known};
use super::{Solver, Spending, Spent};
use crate::story::model::{Arm, Expr, Intent, Kind, Loc, Shape, Statement, Var};
use crate::vm::Value;

/// What a plan pays for an input, and for a guard that fails as the variables left out now stand.
const INPUT: u32 = 4;
const DOUBT: u32 = 32;

/// For one search, of what its tables take.
pub const MOST_BYTES: usize = 160 << 20;

/// The cost of a node that has been expanded, or that a cheaper one stands for. No other can replace it.
const SPENT: u32 = 0;

const UNTRACKED: u32 = u32::MAX;

#[derive(Clone, Default, PartialEq)]
pub struct Pattern {
    pub vars: IndexSet<Var, FxBuildHasher>,
    /// See [`Grid::new`].
    pub level: u32,
}

impl Pattern {
    /// Adds variables with all that they are made of, and says whether any was new.
    pub fn add(&mut self, shape: &Shape, vars: impl IntoIterator<Item = Var>) -> bool {
        let (before, mut next) = (self.vars.len(), self.vars.len());
        self.vars.extend(vars);
        while let Some(&var) = self.vars.get_index(next) {
            self.vars.extend(&shape.sources[var as usize]);
            next += 1;
        }
        next > before
    }

    pub fn of(shape: &Shape, vars: impl IntoIterator<Item = Var>) -> Self {
        let mut pattern = Self::default();
        pattern.add(shape, vars);
        pattern
    }

    /// False if its grids are as fine as they get.
    pub fn sharpen(&mut self) -> bool {
        self.level += 1;
        self.level <= 4
    }
}

/// What to search for.
#[derive(Clone, Copy, Default)]
pub struct Query<'a> {
    pub goals: &'a [Loc],
    /// Goes through all that it can reach, and keeps the edges. Else it stops at the first goal.
    pub surveys: bool,
    /// In a survey, paths go on past a goal.
    pub passes: bool,
    /// What passing a location adds to an edge.
    pub weights: &'a [(Loc, f64)],
}

/// What a search has found.
#[derive(Default)]
pub struct Space {
    pub nodes: Vec<Node>,
    /// Each has a value for each variable of the pattern.
    pub valuations: IndexSet<Box<[Known]>, FxBuildHasher>,
    pub edges: Vec<(u32, u32, f64)>,
    /// The nodes that stand at a goal.
    pub arrivals: Vec<u32>,
    /// The nodes that a survey had no time for.
    pub frontier: Vec<u32>,
}

/// A state at a branch, a join, a goal, or a statement that gives one of several values.
#[derive(Clone, Copy)]
pub struct Node {
    pub loc: Loc,
    pub valuation: u32,
    pub parent: u32,
    /// What was done at the parent.
    pub decision: Decision,
    cost: u32,
    /// How many of the guards that the goal lies behind it has passed.
    passed: u8,
}

#[derive(Clone, Copy, Default)]
pub struct Decision {
    pub arm: u32,
    pub answer: Option<Value>,
    /// Its guard fails as things stand, so it will take some preparing.
    pub is_doubtful: bool,
}

struct Search<'s, 'm> {
    solver: &'s mut Solver<'m>,
    pattern: &'s Pattern,
    query: Query<'s>,
    space: Space,
    grids: Vec<Grid>,
    /// The arms of the hub that can make a difference.
    arms: Vec<u32>,
    /// The nearest guards above the goal that the pattern can tell of, outermost first, each with where it leads.
    hints: Vec<(Expr, Loc)>,
    /// The slots that hold answers.
    answers: Vec<usize>,
    seen: FxHashMap<(Loc, u32), u32>,
    /// Nearest to the goal's guards first, and then cheapest.
    queue: BinaryHeap<Reverse<(u32, u32, u32)>>,
}

impl Solver<'_> {
    /// Begins where the run stands. A survey that runs out gives what it has, with a frontier.
    pub(super) fn project(&mut self, pattern: &Pattern, query: Query) -> Spending<Space> {
        let (model, shape) = (self.model, self.shape);
        (0..).zip(&pattern.vars).for_each(|(slot, &var)| self.slots[var as usize] = slot);
        query.goals.iter().for_each(|&goal| self.is_goal[goal as usize] = true);
        let places = query.goals.iter().copied().chain(query.weights.iter().map(|weight| weight.0));
        let leading = places.flat_map(|loc| shape.arms_leading(loc));
        let mut arms: Vec<_> =
            leading.chain(pattern.vars.iter().flat_map(|&var| shape.arms_writing(var))).copied().collect();
        // A menu that forgets its options does so on every arm.
        if let Some(hub) = shape.hub.filter(|&hub| Some(hub) != model.between).map(|hub| model.at(hub))
            && hub.writes().iter().any(|var| pattern.vars.contains(var))
        {
            arms.extend(0..hub.arms().len() as u32);
        }
        arms.sort_unstable();
        arms.dedup();
        self.evaluator.work += (arms.len() + 8 * pattern.vars.len() + query.goals.len()) as u64;
        let mut search = Search {
            grids: pattern
                .vars
                .iter()
                .map(|&var| Grid::new(&model.variable(var).cuts.numbers, pattern.level))
                .collect(),
            answers: (0..pattern.vars.len())
                .filter(|&slot| model.variable(pattern.vars[slot]).kind == Kind::Answer)
                .collect(),
            hints: if query.surveys { Vec::new() } else { self.hints(pattern, query.goals) },
            solver: self,
            pattern,
            query,
            space: Space::default(),
            arms,
            seen: FxHashMap::default(),
            queue: BinaryHeap::new(),
        };
        let (done, Search { mut space, queue, .. }) = (search.run(), search);
        pattern.vars.iter().for_each(|&var| self.slots[var as usize] = UNTRACKED);
        query.goals.iter().for_each(|&goal| self.is_goal[goal as usize] = false);
        if query.surveys {
            space.frontier = queue.into_iter().map(|Reverse((.., node))| node).collect();
        }
        if query.surveys { Ok(space) } else { done.map(|()| space) }
    }

    fn hints(&self, pattern: &Pattern, goals: &[Loc]) -> Vec<(Expr, Loc)> {
        let &[goal] = goals else { return Vec::new() };
        let tells = |arm: &&Arm| {
            matches!(arm.intent, Intent::Pick(_))
                || self.model.exprs.variables(arm.guard).iter().any(|var| pattern.vars.contains(var))
        };
        let gates = self.shape.gates(self.model, goal).take(if pattern.vars.is_empty() { 0 } else { 16 });
        let mut hints: Vec<_> =
            gates.map(|(_, arm)| arm).filter(tells).take(4).map(|arm| (arm.guard, arm.next)).collect();
        hints.reverse();
        hints
    }

    pub(super) fn no_slots(count: usize) -> Vec<u32> {
        vec![UNTRACKED; count]
    }
}

impl Search<'_, '_> {
    fn run(&mut self) -> Spending<()> {
        let first = self.pattern.vars.iter().map(|&var| self.solver.run.settled(var)).collect();
        let valuation = self.space.valuations.insert_full(first).0 as u32;
        self.add(
            Node { loc: self.solver.run.at, valuation, parent: 0, decision: Decision::default(), cost: 1, passed: 0 },
            0.0,
        );
        while let Some(&Reverse((.., index))) = self.queue.peek() {
            self.solver.check()?;
            let values = self.space.valuations.len() * (size_of::<Known>() * self.pattern.vars.len() + 64);
            if values + self.space.nodes.len() * 2 * (size_of::<Node>() + 32) + self.space.edges.len() * 32 > MOST_BYTES
            {
                return Err(Spent);
            }
            self.queue.pop();
            if self.space.nodes[index as usize].cost == SPENT {
                continue;
            }
            if self.solver.is_goal[self.space.nodes[index as usize].loc as usize] {
                self.space.arrivals.push(index);
                match self.query {
                    Query { surveys: false, .. } => break,
                    Query { passes: false, .. } => continue,
                    _ => {}
                }
            }
            self.expand(index);
        }
        Ok(())
    }

    fn expand(&mut self, index: u32) {
        let (model, node) = (self.solver.model, self.space.nodes[index as usize]);
        let child = Node { parent: index, decision: Decision::default(), ..node };
        let weight = self.weight(node.loc);
        self.space.nodes[index as usize].cost = SPENT;
        match model.at(node.loc) {
            statement @ Statement::Branch { arms, .. } => {
                let (is_hub, valuation) =
                    (self.solver.shape.hub == Some(node.loc), self.cleared(node, statement.writes()));
                let preferred = self.solver.preferred.get(&node.loc).copied().filter(|_| !is_hub);
                for position in 0..if is_hub { self.arms.len() } else { arms.len() } {
                    let at = if is_hub { self.arms[position] } else { position as u32 };
                    let arm = &arms[at as usize];
                    let Some(is_doubtful) = self.may_hold(arm.guard, node.valuation) else { continue };
                    let price = if arm.intent == Intent::None {
                        0
                    } else {
                        INPUT + u32::from(preferred.is_some_and(|it| it != at))
                    };
                    let hint = self.hints.iter().position(|&(_, next)| next == arm.next);
                    let passed = hint.map_or(if is_hub { 0 } else { node.passed }, |at| at as u8 + 1);
                    let (decision, cost) = (
                        Decision { arm: at, answer: None, is_doubtful },
                        node.cost + price + DOUBT * u32::from(is_doubtful),
                    );
                    self.walk(Node { loc: arm.next, valuation, decision, cost, passed, ..child }, weight);
                }
            }
            &Statement::Ask { var, next, .. } if self.slot(var).is_some() => {
                let values = lookup(&self.solver.slots, &self.space.valuations[node.valuation as usize]);
                let answers = self.solver.evaluator.answers(node.loc, &values);
                drop(values);
                for answer in answers.values {
                    let (decision, valuation) = (
                        Decision { answer: Some(answer), ..child.decision },
                        self.with(node.valuation, var, Known::Exact(answer)),
                    );
                    self.walk(Node { loc: next, valuation, decision, cost: node.cost + 1, ..child }, weight);
                }
                for rest in answers.rest.into_iter().flat_map(|rest| self.fit(var, rest)).collect::<Vec<_>>() {
                    let valuation = self.with(node.valuation, var, rest);
                    self.walk(Node { loc: next, valuation, cost: node.cost + DOUBT, ..child }, weight);
                }
            }
            statement => {
                let Some(next) = statement.next() else { return };
                for valuation in self.after(statement, node.valuation) {
                    self.walk(Node { loc: next, valuation, ..child }, weight);
                }
            }
        }
    }

    /// Goes on to where a node is needed.
    fn walk(&mut self, mut node: Node, mut weight: f64) {
        let (model, shape) = (self.solver.model, self.solver.shape);
        while !self.solver.is_dead[node.loc as usize] {
            self.solver.evaluator.work += 1;
            let statement = model.at(node.loc);
            if shape.is_join(node.loc) {
                for at in 0..self.answers.len() {
                    node.valuation = self.with(node.valuation, self.pattern.vars[self.answers[at]], Known::Nothing);
                }
            }
            let asks = matches!(*statement, Statement::Ask { var, .. } if self.slot(var).is_some());
            let is_plain = !shape.is_join(node.loc) && !self.solver.is_goal[node.loc as usize] && !asks;
            match statement.next().filter(|_| is_plain).map(|next| (next, self.after(statement, node.valuation))) {
                Some((next, valuations)) if valuations.len() == 1 => {
                    weight += self.weight(node.loc);
                    (node.loc, node.valuation) = (next, valuations[0]);
                }
                _ => return self.add(node, weight),
            }
        }
    }

    fn add(&mut self, node: Node, weight: f64) {
        let (fresh, is_first) = (self.space.nodes.len() as u32, self.space.nodes.is_empty());
        let (index, is_better) = match self.seen.entry((node.loc, node.valuation)) {
            Entry::Vacant(entry) => (*entry.insert(fresh), true),
            Entry::Occupied(mut entry)
                if !self.query.surveys && node.cost < self.space.nodes[*entry.get() as usize].cost =>
            {
                self.space.nodes[entry.insert(fresh) as usize].cost = SPENT;
                (fresh, true)
            }
            Entry::Occupied(entry) => (*entry.get(), false),
        };
        self.solver.evaluator.work += 4;
        if self.query.surveys && !is_first {
            self.space.edges.push((node.parent, index, weight));
        }
        if is_better {
            let values = lookup(&self.solver.slots, &self.space.valuations[node.valuation as usize]);
            let each = self.hints[node.passed.into()..]
                .iter()
                .map(|&(guard, _)| self.solver.evaluator.distance(guard, true, &values));
            self.queue.push(Reverse((each.fold(0, u32::saturating_add), node.cost, index)));
            self.space.nodes.push(node);
        }
    }

    /// None if it surely fails. Else whether it fails with the other variables as the run has them.
    fn may_hold(&mut self, guard: Expr, valuation: u32) -> Option<bool> {
        let Solver { evaluator, slots, run, model, .. } = &mut *self.solver;
        let values = lookup(slots, &self.space.valuations[valuation as usize]);
        match evaluator.truth(guard, &values) {
            Some(holds) => holds.then_some(false),
            None if self.query.surveys => Some(false),
            None => {
                let is_other = |var: Var| slots[var as usize] == UNTRACKED && model.variable(var).kind.lasts();
                Some(
                    evaluator.truth(guard, &|var| if is_other(var) { run.value(var) } else { values(var) })
                        == Some(false),
                )
            }
        }
    }

    /// The valuations after a statement that has one way on.
    fn after(&mut self, statement: &Statement, valuation: u32) -> smallvec::SmallVec<[u32; 2]> {
        match *statement {
            Statement::Assign { var, value, .. } if self.slot(var).is_some() => {
                let values = lookup(&self.solver.slots, &self.space.valuations[valuation as usize]);
                let value = self.solver.evaluator.value(value, &values);
                drop(values);
                self.fit(var, value).into_iter().map(|value| self.with(valuation, var, value)).collect()
            }
            _ => smallvec::smallvec![valuation],
        }
    }

    /// The valuation as a branch is left. Between conversations, all that does not last is forgotten.
    fn cleared(&mut self, node: Node, clears: &[Var]) -> u32 {
        let (model, mut valuation) = (self.solver.model, node.valuation);
        let is_between = model.between == Some(node.loc);
        for &var in self.pattern.vars.iter().take(if is_between || !clears.is_empty() { usize::MAX } else { 0 }) {
            match model.variable(var).kind {
                Kind::Offered(_) if clears.contains(&var) => {
                    valuation = self.with(valuation, var, Known::Exact(Value::int(0)))
                }
                Kind::Temporary if is_between => valuation = self.with(valuation, var, Known::Nothing),
                _ => {}
            }
        }
        valuation
    }

    fn slot(&self, var: Var) -> Option<usize> {
        Some(self.solver.slots[var as usize]).filter(|&slot| slot != UNTRACKED).map(|slot| slot as usize)
    }

    fn fit(&mut self, var: Var, value: Known) -> smallvec::SmallVec<[Known; 1]> {
        self.grids[self.solver.slots[var as usize] as usize].fit(value)
    }

    fn with(&mut self, valuation: u32, var: Var, value: Known) -> u32 {
        let (slot, old) = (self.solver.slots[var as usize] as usize, &self.space.valuations[valuation as usize]);
        if old[slot] == value {
            return valuation;
        }
        let mut new = old.clone();
        new[slot] = value;
        self.solver.evaluator.work += 4 + new.len() as u64 / 2;
        self.space.valuations.insert_full(new).0 as u32
    }

    fn weight(&self, loc: Loc) -> f64 {
        self.query.weights.iter().find(|weight| weight.0 == loc).map_or(0.0, |weight| weight.1)
    }
}

fn lookup<'a>(slots: &'a [u32], valuation: &'a [Known]) -> impl Fn(Var) -> Known + 'a {
    move |var| valuation.get(slots[var as usize] as usize).copied().unwrap_or(Known::Nothing)
}
