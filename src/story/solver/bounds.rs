//! Proofs by counting, where a hundred quests each add to one number, or take from it.
//!
//! No search can keep all their flags at once. But each quest by itself has a least and a most that it can add, and
//! the sums of those bound the number.

use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use super::pattern::Pattern;
use super::projection::{Manner, Query, Space};
use super::values::Span;
use super::{Solver, Spending, Spent};
use crate::bytecode::Type;
use crate::story::model::{Habit, Loc, Var, number};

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
    /// It needs a number between those, but none that steps of this size come to.
    pub step: Option<f64>,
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
            (Query { goals: &[gate], manner: Manner::Survey { passes_goals: true }, weights: &[] }, first, first);
        for Share { weights, latches } in &shares {
            let space = self.survey(&Pattern::of(self.shape, latches.iter().copied()), Query { weights, ..query })?;
            (least, most) = (least - longest(&space, -1.0), most + longest(&space, 1.0));
        }
        let may_be_endless = self.model.variable(counter).ty != Type::INT;
        if ![first, least, most].iter().all(|&sum| is_exact(sum) || (sum.is_infinite() && may_be_endless)) {
            return Ok(None);
        }
        let step = shares
            .iter()
            .flat_map(|share| &share.weights)
            .fold(0.0, |step, weight| common_divisor(step, weight.1.abs()));
        let space = self.survey(&Pattern::of(self.shape, [counter]), query)?;
        let needed = space.valuations_at(gate).map(|state| state[0].span());
        let Some(needed) = needed.collect::<Option<Vec<_>>>() else { return Ok(None) };
        let mut within = needed.iter().filter(|span| least <= span.high && span.low <= most).peekable();
        let (is_too_low, step) = (needed.iter().any(|span| most < span.low), within.peek().map(|_| step));
        let is_missed = |span: &Span| {
            span.low == span.high && is_exact(span.low) && step.is_some_and(|step| (span.low - first) % step != 0.0)
        };
        // Far out, a float is rounded off its steps, and it could come back from there.
        let keeps_step =
            least.is_finite() && most.is_finite() || step.is_none() || self.shape.habit(counter) == Habit::Rises;
        Ok((keeps_step && within.all(is_missed)).then_some(Bound { counter, least, most, is_too_low, step }))
    }

    pub(super) fn survey(&mut self, pattern: &Pattern, query: Query) -> Spending<Space> {
        Some(self.project(pattern, query)?).filter(|space| space.frontier.is_empty()).ok_or(Spent)
    }

    /// None unless each write adds a constant.
    fn shares(&self, gate: Loc, counter: Var) -> Option<Vec<Share>> {
        let (model, shape) = (self.model, self.shape);
        let (writers, tested) = (shape.writers(counter), model.exprs.variables(shape.arm(model, gate)?.guard));
        let (mut sets, mut owners) = (UnionFind::<usize>::new(writers.len()), IndexMap::<Var, usize>::new());
        for (index, &writer) in writers.iter().enumerate() {
            for (branch, arm) in shape.gates(model, writer).take(16).take_while(|gate| Some(gate.0) != model.between) {
                let near = |top: Loc| {
                    move |&var: &Var| {
                        let own = shape.writers(var);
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
            shares
                .entry(sets.find(index))
                .or_default()
                .weights
                .push((writer, model.added(writer).filter(|&amount| is_exact(amount))?));
        }
        owners.into_iter().for_each(|(var, index)| shares.entry(sets.find(index)).or_default().latches.push(var));
        Some(shares.into_values().collect())
    }
}

fn common_divisor(a: f64, b: f64) -> f64 {
    if b == 0.0 { a } else { common_divisor(b, a % b) }
}

/// Whether sums of such numbers are neither rounded nor wrapped.
fn is_exact(number: f64) -> bool {
    (number * 256.0).fract() == 0.0 && number.abs() < 32_768.0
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
