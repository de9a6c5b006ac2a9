//! Proofs by counting, where a hundred quests each add to one number, or take from it.
//!
//! No search can track all their flags at once. But each quest by itself has a least and a most that it can add, and
//! the sums of those bound the number.

use indexmap::{IndexMap, IndexSet};
use petgraph::unionfind::UnionFind;

use super::pattern::Pattern;
use super::projection::{Query, SearchMode, StateSpace};
use super::values::Span;
use super::{Budgeted, OutOfBudget, Solver};
use crate::bytecode::Type;
use crate::story::model::{Loc, Var, WriteKind, number};

/// A variable with more writers than this is not taken to belong to any one quest.
const MOST_WRITERS: usize = 12;

/// Some of the writes of a counter, with the flags that limit how often they can happen.
#[derive(Default, PartialEq)]
struct WriteGroup {
    weights: Vec<(Loc, f64)>,
    flags: Vec<Var>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Write(Loc),
    Flag(Var),
}

/// A proof that a counter stays from `least` to `most` at a gate, whose guard needs another value.
pub struct Bound {
    pub counter: Var,
    pub least: f64,
    pub most: f64,
    pub is_too_low: bool,
    /// Set if the guard needs a number within the bounds, which steps of this size never land on.
    pub step: Option<f64>,
}

impl Solver<'_> {
    /// `gate` is the location that a guarded arm leads to. The simulation must be at its start.
    pub(super) fn bound(&mut self, gate: Loc, counter: Var) -> Budgeted<Option<Bound>> {
        let (Some(plain), Some(deep)) =
            (self.write_groups(gate, counter, false), self.write_groups(gate, counter, true))
        else {
            return Ok(None);
        };
        match self.bound_by(gate, counter, &plain)? {
            None if deep != plain => self.bound_by(gate, counter, &deep),
            bound => Ok(bound),
        }
    }

    fn bound_by(&mut self, gate: Loc, counter: Var, write_groups: &[WriteGroup]) -> Budgeted<Option<Bound>> {
        let Some(first) = self.model.variable(counter).initial.and_then(number) else { return Ok(None) };
        let (query, mut least, mut most) =
            (Query { goals: &[gate], mode: SearchMode::Exhaustive { passes_goals: true }, weights: &[] }, first, first);
        for WriteGroup { weights, flags } in write_groups {
            let space =
                self.enumerate_states(&Pattern::of(self.analysis, flags.iter().copied()), Query { weights, ..query })?;
            (least, most) = (least - longest(&space, -1.0), most + longest(&space, 1.0));
        }
        let may_be_endless = self.model.variable(counter).ty != Type::INT;
        if ![first, least, most].iter().all(|&sum| is_exact(sum) || (sum.is_infinite() && may_be_endless)) {
            return Ok(None);
        }
        let step = write_groups
            .iter()
            .flat_map(|group| &group.weights)
            .fold(0.0, |step, weight| common_divisor(step, weight.1.abs()));
        let space = self.enumerate_states(&Pattern::of(self.analysis, [counter]), query)?;
        let needed = space.valuations_at(gate).map(|state| state[0].span());
        let Some(needed) = needed.collect::<Option<Vec<_>>>() else { return Ok(None) };
        let mut within = needed.iter().filter(|span| least <= span.high && span.low <= most).peekable();
        let (is_too_low, step) = (needed.iter().any(|span| most < span.low), within.peek().map(|_| step));
        let is_missed = |span: &Span| {
            span.low == span.high && is_exact(span.low) && step.is_some_and(|step| (span.low - first) % step != 0.0)
        };
        // A large float is rounded off the multiples of the step, and could then come back into range.
        let keeps_step = least.is_finite() && most.is_finite()
            || step.is_none()
            || self.analysis.write_kind(counter) == WriteKind::Increasing;
        Ok((keeps_step && within.all(is_missed)).then_some(Bound { counter, least, most, is_too_low, step }))
    }

    pub(super) fn enumerate_states(&mut self, pattern: &Pattern, query: Query) -> Budgeted<StateSpace> {
        Some(self.project(pattern, query)?).filter(|space| space.frontier.is_empty()).ok_or(OutOfBudget)
    }

    /// Groups the counter's writes by the flags that limit them. None unless each write adds a constant. With
    /// `is_deep`, the gate's variables are grouped with those that guard their own writes, so that the cost of a door
    /// includes those of the doors before it.
    fn write_groups(&self, gate: Loc, counter: Var, is_deep: bool) -> Option<Vec<WriteGroup>> {
        let (model, analysis) = (self.model, self.analysis);
        let own = |guard| {
            model
                .exprs
                .variables(guard)
                .into_iter()
                .filter(|&var| var != counter && analysis.writers(var).len() <= MOST_WRITERS)
        };
        let gates = |loc| analysis.gates(model, loc).take(16).take_while(|gate| Some(gate.0) != model.between);
        let (mut needed, mut links) = (own(analysis.arm(model, gate)?.guard).collect::<IndexSet<_>>(), Vec::new());
        let mut next = 0;
        while let Some(&var) = needed.get_index(next).filter(|_| is_deep) {
            for earlier in analysis.writers(var).iter().flat_map(|&loc| gates(loc)).flat_map(|(_, arm)| own(arm.guard))
            {
                links.push((Part::Flag(var), Part::Flag(earlier)));
                needed.insert(earlier);
            }
            next += 1;
        }
        for &writer in analysis.writers(counter) {
            links.push((Part::Write(writer), Part::Write(writer)));
            for (branch, arm) in gates(writer) {
                let is_written_below =
                    |top: Loc| move |&var: &Var| analysis.writers(var).iter().any(|&loc| analysis.dominates(top, loc));
                let flags = own(arm.guard).filter(is_written_below(if Some(branch) == analysis.hub {
                    arm.next
                } else {
                    branch
                }));
                let flags = flags.chain(needed.iter().copied().filter(is_written_below(arm.next)));
                links.extend(flags.map(|var| (Part::Write(writer), Part::Flag(var))));
            }
        }
        let parts: IndexSet<_> = links.iter().flat_map(|&(one, other)| [one, other]).collect();
        let (mut sets, mut write_groups) = (UnionFind::<usize>::new(parts.len()), IndexMap::<usize, WriteGroup>::new());
        for (one, other) in links {
            sets.union(parts.get_index_of(&one)?, parts.get_index_of(&other)?);
        }
        for (index, &part) in parts.iter().enumerate() {
            let group = write_groups.entry(sets.find(index)).or_default();
            match part {
                Part::Write(loc) => group.weights.push((loc, model.added(loc).filter(|&amount| is_exact(amount))?)),
                Part::Flag(var) => group.flags.push(var),
            }
        }
        Some(write_groups.into_values().filter(|group| !group.weights.is_empty()).collect())
    }
}

fn common_divisor(a: f64, b: f64) -> f64 {
    if b == 0.0 { a } else { common_divisor(b, a % b) }
}

/// Whether sums of such numbers are neither rounded nor wrapped.
fn is_exact(number: f64) -> bool {
    (number * 256.0).fract() == 0.0 && number.abs() < 32_768.0
}

/// The greatest sum of weights, each times `sign`, on a path to a goal. Infinite if it does not soon converge.
fn longest(space: &StateSpace, sign: f64) -> f64 {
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
