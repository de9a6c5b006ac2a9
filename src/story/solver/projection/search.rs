//! Best-first search through the states of a projection.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;
use std::mem::{replace, take};

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Action, MOST_BYTES, Node, Query, SearchMode, StateSpace, UNTRACKED};
use crate::story::model::{Arm, Expr, Intent, Kind, Loc, Statement, Var, bit_of};
use crate::story::solver::pattern::Pattern;
use crate::story::solver::values::{Grid, Known};
use crate::story::solver::{Budgeted, OutOfBudget, Solver};
use crate::vm::Value;

/// The cost in a plan of an input, and of a guard that the untracked variables now block.
const INPUT_COST: u32 = 4;
const BLOCKED_COST: u32 = 32;

/// The cost of a node that has been expanded, or replaced by a cheaper one. No cost is lower, so it stays closed.
const CLOSED: u32 = 0;

struct Search<'s, 'm> {
    solver: &'s mut Solver<'m>,
    query: Query<'s>,
    space: StateSpace,
    vars: Vec<Var>,
    /// See [`bit_of`].
    bits: u64,
    grids: Vec<Grid>,
    /// The arms of the hub that can make a difference.
    arms: Vec<u32>,
    /// More arms of the hub, which touch only shared variables. Only their effect on those variables matters.
    background: Vec<u32>,
    /// The variables that are not shared.
    own: Vec<Var>,
    /// For values of the shared variables, the cheapest background arm to each outcome.
    useful: FxHashMap<u32, Vec<u32>>,
    /// The nearest guards above the goal that read the pattern, outermost first, each with the location behind it.
    hints: Vec<(Expr, Loc)>,
    /// The variables that nothing reads again after a join, and after the hub.
    dead_at_joins: Vec<Var>,
    dead_at_hub: Vec<Var>,
    is_cut_short: bool,
    seen: FxHashMap<(Loc, u32), u32>,
    /// Nearest to the goal's guards first, and then cheapest.
    queue: BinaryHeap<Reverse<(u32, u32, u32)>>,
}

/// Returns what the search found, and whether it finished within the budget.
pub(super) fn run(
    solver: &mut Solver,
    pattern: &Pattern,
    query: Query,
    (arms, background): (Vec<u32>, Vec<u32>),
    hints: Vec<(Expr, Loc)>,
) -> (StateSpace, Budgeted<()>) {
    let (model, analysis) = (solver.model, solver.analysis);
    let mut search = Search {
        grids: pattern.grids(model, analysis),
        bits: pattern.vars().map(bit_of).fold(0, |all, bit| all | bit),
        dead_at_joins: pattern.vars().filter(|&var| model.variable(var).kind == Kind::Answer).collect(),
        dead_at_hub: pattern.vars().filter(|&var| !analysis.is_live_at_hub(var)).collect(),
        hints,
        arms,
        background,
        own: pattern.vars().filter(|&var| !analysis.is_shared(var)).collect(),
        useful: FxHashMap::default(),
        vars: pattern.vars().collect(),
        solver,
        query,
        space: StateSpace::default(),
        is_cut_short: false,
        seen: FxHashMap::default(),
        queue: BinaryHeap::new(),
    };
    let (done, Search { mut space, queue, .. }) = (search.run(), search);
    if let SearchMode::Exhaustive { .. } = query.mode {
        space.frontier = queue.into_iter().map(|Reverse((.., node))| node).collect();
    }
    (space, done)
}

impl Search<'_, '_> {
    fn run(&mut self) -> Budgeted<()> {
        self.space.valuations.insert(self.vars.iter().map(|&var| self.solver.simulation.settled(var)).collect());
        let loc = self.solver.simulation.at;
        let valuation = if Some(loc) == self.solver.analysis.hub { self.at_hub(0) } else { 0 };
        self.add(Node { loc, valuation, cost: 1, ..Node::default() }, 0.0);
        self.space.distance = self.queue.peek().map_or(0, |first| first.0.0);
        while let Some(&Reverse((distance, _, index))) = self.queue.peek() {
            self.solver.check()?;
            let values = self.space.valuations.len() * (size_of::<Known>() * self.vars.len() + 64);
            if values + self.space.nodes.len() * 2 * (size_of::<Node>() + 32) + self.space.edges.len() * 32 > MOST_BYTES
            {
                return Err(OutOfBudget);
            }
            self.queue.pop();
            let node = self.space.nodes[index as usize];
            let has_climbed = self.query.mode == SearchMode::HillClimb
                && Some(node.loc) == self.solver.analysis.hub
                && distance < self.space.distance
                && !node.was_blocked;
            if node.cost == CLOSED {
                continue;
            } else if self.solver.is_goal[node.loc as usize] || has_climbed {
                self.space.arrivals.push(index);
                match self.query.mode {
                    SearchMode::Exhaustive { passes_goals: true } => {}
                    SearchMode::Exhaustive { passes_goals: false } => continue,
                    _ => break,
                }
            }
            self.expand(index);
            if self.is_cut_short {
                self.queue.push(Reverse((distance, 0, index)));
                return Err(OutOfBudget);
            }
        }
        Ok(())
    }

    fn expand(&mut self, index: u32) {
        // The fields that all of its successors start from.
        let node =
            Node { parent: index, action: Action::default(), length: 0, turns: 0, ..self.space.nodes[index as usize] };
        self.space.nodes[index as usize].cost = CLOSED;
        let weight = self.weight(node.loc);
        match self.solver.model.at(node.loc) {
            Statement::Branch { arms, clears } => self.branch(node, arms, clears, weight),
            &Statement::Ask { var, next, .. } if self.is_tracked(var) => {
                let values = lookup(&self.solver.slots, &self.space.valuations[node.valuation as usize]);
                let answers = self.solver.evaluator.answers(node.loc, &values);
                drop(values);
                for answer in answers.values {
                    let action = Action { answer: Some(answer), ..node.action };
                    let valuation = self.with(node.valuation, var, Known::Exact(answer));
                    self.walk(Node { loc: next, valuation, action, cost: node.cost + 1, ..node }, weight);
                }
                for rest in answers
                    .rest
                    .map(|rest| self.grids[self.solver.slots[var as usize] as usize].split(rest))
                    .unwrap_or_default()
                {
                    let valuation = self.with(node.valuation, var, rest);
                    self.walk(Node { loc: next, valuation, cost: node.cost + BLOCKED_COST, ..node }, weight);
                }
            }
            statement => {
                let Some(next) = statement.next() else { return };
                for valuation in self.after(statement, node.valuation) {
                    self.walk(Node { loc: next, valuation, ..node }, weight);
                }
            }
        }
    }

    fn branch(&mut self, node: Node, arms: &[Arm], clears: &[Var], weight: f64) {
        let (is_hub, mut valuation) = (self.solver.analysis.hub == Some(node.loc), node.valuation);
        for slot in 0..if clears.is_empty() { 0 } else { self.vars.len() } {
            if matches!(self.solver.model.variable(self.vars[slot]).kind, Kind::Offered(_))
                && clears.contains(&self.vars[slot])
            {
                valuation = self.with(valuation, self.vars[slot], Known::Exact(Value::int(0)));
            }
        }
        let preferred = self.solver.preferred.get(&node.loc).copied().filter(|_| !is_hub);
        let listed = if is_hub { self.arms_at_hub(node) } else { Vec::new() };
        for at in listed.into_iter().chain(0..if is_hub { 0 } else { arms.len() as u32 }) {
            let arm = &arms[at as usize];
            let is_blocked = match self.holds(arm.guard, node.valuation) {
                Some(false) => continue,
                Some(true) => false,
                None => self.is_blocked_by_untracked(arm.guard, node.valuation),
            };
            let price = if arm.intent == Intent::None {
                0
            } else {
                INPUT_COST + u32::from(preferred.is_some_and(|it| it != at))
            };
            let (action, cost) = (
                Action { arm: at, answer: None, is_blocked },
                node.cost + price + BLOCKED_COST * u32::from(is_blocked),
            );
            self.walk(
                Node { loc: arm.next, valuation, action, cost, was_blocked: node.was_blocked || is_blocked, ..node },
                weight,
            );
        }
    }

    fn arms_at_hub(&mut self, node: Node) -> Vec<u32> {
        if self.background.is_empty() {
            return self.arms.clone();
        }
        let shared = (0..self.own.len()).fold(node.valuation, |it, at| self.with(it, self.own[at], Known::Nothing));
        if !self.useful.contains_key(&shared) {
            let useful = self.useful_arms(Node { loc: node.loc, valuation: shared, cost: 1, ..Node::default() });
            self.useful.insert(shared, useful);
        }
        [&self.arms[..], &self.useful[&shared]].concat()
    }

    /// Searches the background arms from the hub back to the hub, in separate tables, and keeps one for each outcome.
    fn useful_arms(&mut self, hub: Node) -> Vec<u32> {
        let tables =
            (take(&mut self.space.nodes), take(&mut self.space.edges), take(&mut self.seen), take(&mut self.queue));
        let (foreground, hints, mut useful) =
            (replace(&mut self.arms, take(&mut self.background)), take(&mut self.hints), Vec::new());
        self.add(hub, 0.0);
        while let Some(Reverse((.., index))) = self.queue.pop().filter(|_| self.solver.check().is_ok()) {
            let (nodes, node) = (&self.space.nodes, self.space.nodes[index as usize]);
            if node.cost != CLOSED && index > 0 && node.loc == hub.loc {
                let first =
                    std::iter::successors(Some(&node), |node| (node.parent > 0).then(|| &nodes[node.parent as usize]));
                useful.extend(first.last().map(|first| first.action.arm).filter(|arm| !useful.contains(arm)));
            } else if node.cost != CLOSED {
                self.expand(index);
            }
        }
        (self.space.nodes, self.space.edges, self.seen, self.queue) = tables;
        (self.background, self.hints) = (replace(&mut self.arms, foreground), hints);
        self.is_cut_short |= self.solver.check().is_err();
        useful
    }

    /// Moves a node on while it has just one successor, and then adds it.
    fn walk(&mut self, mut node: Node, mut weight: f64) {
        let (model, analysis) = (self.solver.model, self.solver.analysis);
        while !self.solver.is_dead(node.loc) {
            self.solver.evaluator.work += 1;
            if let Some(at) = self.hints.iter().position(|&(_, next)| next == node.loc) {
                node.passed = at as u8 + 1;
            }
            if Some(node.loc) == analysis.hub {
                node.valuation = self.at_hub(node.valuation);
                return self.add(Node { passed: 0, ..node }, weight);
            } else if !self.dead_at_joins.is_empty() && analysis.is_join(node.loc) {
                node.valuation = (0..self.dead_at_joins.len())
                    .fold(node.valuation, |it, at| self.with(it, self.dead_at_joins[at], Known::Nothing));
            }
            let (statement, here) = (model.at(node.loc), node.loc);
            let way = match statement {
                _ if self.solver.is_goal[here as usize] || u32::from(node.length) == u64::BITS => None,
                Statement::Branch { arms, .. } if statement.is_test(&model.exprs) => {
                    self.holds(arms[0].guard, node.valuation).map(|holds| {
                        node.turns |= u64::from(!holds) << node.length;
                        (arms[usize::from(!holds)].next, node.valuation)
                    })
                }
                &Statement::Ask { var, .. } if self.is_tracked(var) => None,
                _ => statement.next().and_then(|next| match self.after(statement, node.valuation)[..] {
                    [valuation] => Some((next, valuation)),
                    _ => None,
                }),
            };
            let Some((loc, valuation)) = way else { return self.add(node, weight) };
            weight += self.weight(here);
            node = Node { loc, valuation, length: node.length + 1, ..node };
        }
    }

    fn at_hub(&mut self, valuation: u32) -> u32 {
        (0..self.dead_at_hub.len()).fold(valuation, |it, at| self.with(it, self.dead_at_hub[at], Known::Nothing))
    }

    fn add(&mut self, node: Node, weight: f64) {
        let (fresh, is_exhaustive) =
            (self.space.nodes.len() as u32, matches!(self.query.mode, SearchMode::Exhaustive { .. }));
        let index = match self.seen.entry((node.loc, node.valuation)) {
            Entry::Vacant(entry) => *entry.insert(fresh),
            Entry::Occupied(mut entry)
                if !is_exhaustive && node.cost < self.space.nodes[*entry.get() as usize].cost =>
            {
                self.space.nodes[entry.insert(fresh) as usize].cost = CLOSED;
                fresh
            }
            Entry::Occupied(entry) => *entry.get(),
        };
        self.solver.evaluator.work += if index == fresh { 10 } else { 2 };
        if is_exhaustive && fresh > 0 {
            self.space.edges.push((node.parent, index, weight));
        }
        if index == fresh {
            let values = lookup(&self.solver.slots, &self.space.valuations[node.valuation as usize]);
            let each = self.hints[node.passed.into()..]
                .iter()
                .map(|&(guard, _)| self.solver.evaluator.distance(guard, true, &values));
            self.queue.push(Reverse((each.fold(0, u32::saturating_add), node.cost, index)));
            self.space.nodes.push(node);
        }
    }

    fn holds(&mut self, guard: Expr, valuation: u32) -> Option<bool> {
        let Solver { evaluator, slots, model, .. } = &mut *self.solver;
        let bits = model.exprs.facts(guard).bits;
        if bits != 0 && bits != u64::MAX && bits & self.bits == 0 {
            return None;
        }
        evaluator.truth(guard, &lookup(slots, &self.space.valuations[valuation as usize]))
    }

    /// Whether a guard fails with the simulation's values of the untracked variables.
    fn is_blocked_by_untracked(&mut self, guard: Expr, valuation: u32) -> bool {
        let Solver { evaluator, slots, simulation, model, .. } = &mut *self.solver;
        let values = lookup(slots, &self.space.valuations[valuation as usize]);
        let is_other = |var: Var| slots[var as usize] == UNTRACKED && model.variable(var).kind.lasts();
        !matches!(self.query.mode, SearchMode::Exhaustive { .. })
            && evaluator.truth(guard, &|var| if is_other(var) { simulation.value(var) } else { values(var) })
                == Some(false)
    }

    /// The valuations after a statement that has one way on.
    fn after(&mut self, statement: &Statement, valuation: u32) -> SmallVec<[u32; 4]> {
        match *statement {
            Statement::Assign { var, value, .. } if self.is_tracked(var) => {
                let value = self
                    .solver
                    .evaluator
                    .value(value, &lookup(&self.solver.slots, &self.space.valuations[valuation as usize]));
                self.fit(var, value).into_iter().map(|value| self.with(valuation, var, value)).collect()
            }
            _ => smallvec![valuation],
        }
    }

    fn is_tracked(&self, var: Var) -> bool {
        self.solver.slots[var as usize] != UNTRACKED
    }

    fn fit(&mut self, var: Var, value: Known) -> SmallVec<[Known; 1]> {
        self.grids[self.solver.slots[var as usize] as usize].fit(value)
    }

    fn with(&mut self, valuation: u32, var: Var, value: Known) -> u32 {
        let (slot, old) = (self.solver.slots[var as usize] as usize, &self.space.valuations[valuation as usize]);
        if old[slot] == value {
            return valuation;
        }
        let mut new = SmallVec::<[Known; 16]>::from_slice(old);
        new[slot] = value;
        self.solver.evaluator.work += 4 + new.len() as u64 / 2;
        let known = self.space.valuations.get_index_of(&new[..]);
        known.unwrap_or_else(|| self.space.valuations.insert_full(new[..].into()).0) as u32
    }

    fn weight(&self, loc: Loc) -> f64 {
        self.query.weights.iter().find(|weight| weight.0 == loc).map_or(0.0, |weight| weight.1)
    }
}

fn lookup<'a>(slots: &'a [u32], valuation: &'a [Known]) -> impl Fn(Var) -> Known + 'a {
    move |var| valuation.get(slots[var as usize] as usize).copied().unwrap_or(Known::Nothing)
}
