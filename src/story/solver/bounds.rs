//! Proofs by counting, where a hundred quests each add to one number, or take from it.
//!
//! No search can keep all their flags at once. But each quest by itself has a least and a most that it can add, and
//! the sums of those bound the number.

use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use super::projection::{Pattern, Query, Space};
use super::{Solver, Spending, Spent};
use crate::bytecode::{Opcode, Type};
use crate::story::model::{Form, Loc, Statement, Var, number};

/// A variable with more writers than this belongs to no one quest.
const MOST_WRITERS: usize = 12;

/// Some of the writes of a counter, with the variables that limit how often they can happen.
#[derive(Default)]
struct Share {
    weights: Vec<(Loc, f64)>,
    latches: Vec<Var>,
}

/// At a gate, a counter is within these, and the gate's guard needs it outside.
pub struct Bound {
    pub counter: Var,
    pub least: f64,
    pub most: f64,
    pub is_too_low: bool,
}

impl Solver<'_> {
    /// `gate` is where an arm leads. The run must stand at its start.
    pub(super) fn bound(&mut self, gate: Loc, counter: Var) -> Spending<Option<Bound>> {
        let (Some(first), Some(shares)) =
            (self.model.variable(counter).initial.and_then(number), self.shares(gate, counter))
        else {
            return Ok(None);
        };
        let (query, mut least, mut most) =
            (Query { goals: &[gate], surveys: true, passes: true, weights: &[] }, first, first);
        for Share { weights, latches } in &shares {
            let space = self.survey(&Pattern::of(self.shape, latches.iter().copied()), Query { weights, ..query })?;
            (least, most) = (least - longest(&space, -1.0), most + longest(&space, 1.0));
        }
        // A sum that is too large is rounded, or wraps.
        let is_exact =
            |sum: f64| sum.abs() < 32_768.0 || (sum.is_infinite() && self.model.variable(counter).ty != Type::INT);
        let are_exact = is_exact(least) && is_exact(most) && is_exact(first) && (first * 256.0).fract() == 0.0;
        let space = self.survey(&Pattern::of(self.shape, [counter]), query)?;
        let needed = || {
            space.arrivals.iter().map(|&node| space.valuations[space.nodes[node as usize].valuation as usize][0].span())
        };
        let is_apart = needed().all(|span| span.is_some_and(|span| span.high < least || most < span.low));
        let is_too_low = needed().flatten().any(|span| most < span.low);
        Ok((are_exact && is_apart).then_some(Bound { counter, least, most, is_too_low }))
    }

    pub(super) fn survey(&mut self, pattern: &Pattern, query: Query) -> Spending<Space> {
        Some(self.project(pattern, query)?).filter(|space| space.frontier.is_empty()).ok_or(Spent)
    }

    /// None unless each write adds a constant.
    fn shares(&self, gate: Loc, counter: Var) -> Option<Vec<Share>> {
        let (model, shape) = (self.model, self.shape);
        let (writers, tested) =
            (&shape.writers[counter as usize], model.exprs.variables(shape.arm(model, gate)?.guard));
        let (mut sets, mut owners) = (UnionFind::<usize>::new(writers.len()), IndexMap::<Var, usize>::new());
        for (index, &writer) in writers.iter().enumerate() {
            for (branch, arm) in shape.gates(model, writer).take(16).take_while(|gate| Some(gate.0) != model.between) {
                let near = |top: Loc| {
                    move |&var: &Var| {
                        let own = &shape.writers[var as usize];
                        var != counter && own.len() <= MOST_WRITERS && own.iter().any(|&loc| shape.dominates(top, loc))
                    }
                };
                let top = if Some(branch) == shape.hub { arm.next } else { branch };
                let latches = model.exprs.variables(arm.guard).into_iter().filter(near(top));
                for var in latches.chain(tested.iter().copied().filter(near(arm.next))) {
                    sets.union(index, *owners.entry(var).or_insert(index));
                }
            }
        }
        let mut shares = IndexMap::<usize, Share>::new();
        for (index, &writer) in writers.iter().enumerate() {
            shares.entry(sets.find(index)).or_default().weights.push((writer, self.added(writer)?));
        }
        owners.into_iter().for_each(|(var, index)| shares.entry(sets.find(index)).or_default().latches.push(var));
        Some(shares.into_values().collect())
    }

    /// What an assignment adds to its variable, if that is a constant that no float rounds.
    fn added(&self, loc: Loc) -> Option<f64> {
        let (&Statement::Assign { var, value, .. }, exprs) = (self.model.at(loc), &self.model.exprs) else {
            return None;
        };
        let (opcode, a, b) = exprs.form(value).arithmetic()?;
        let amount = match (opcode, *exprs.form(a) == Form::Variable(var), *exprs.form(b) == Form::Variable(var)) {
            (Opcode::Sum, true, _) => number(exprs.constant(b)?)?,
            (Opcode::Sum, _, true) => number(exprs.constant(a)?)?,
            (Opcode::Difference, true, _) => -number(exprs.constant(b)?)?,
            _ => return None,
        };
        ((amount * 256.0).fract() == 0.0 && amount.abs() < 16_384.0).then_some(amount)
    }
}

/// The greatest sum of weights, each times `sign`, on a path to a goal. It is endless if it does not soon settle.
fn longest(space: &Space, sign: f64) -> f64 {
    const MOST_ROUNDS: usize = 24;
    let mut sums = vec![f64::NEG_INFINITY; space.nodes.len()];
    sums[0] = 0.0;
    for _ in 0..MOST_ROUNDS {
        let mut has_grown = false;
        for &(from, to, weight) in &space.edges {
            let sum = sums[from as usize] + sign * weight;
            has_grown |= sum > sums[to as usize];
            sums[to as usize] = sums[to as usize].max(sum);
        }
        if !has_grown {
            return space.arrivals.iter().map(|&node| sums[node as usize]).reduce(f64::max).unwrap_or(0.0);
        }
    }
    f64::INFINITY
}
