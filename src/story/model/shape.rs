//! What follows from the model's graph alone.

use std::ops::Range;
use std::sync::OnceLock;

use petgraph::algo::{dominators, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;

use super::{Arm, Exprs, Intent, Loc, Model, Var};

pub struct Shape {
    /// Where the player comes back to, again and again, with most to choose from.
    pub hub: Option<Loc>,
    /// Each location that the entry leads to, after those that dominate it.
    pub order: Vec<Loc>,
    /// For each variable.
    pub writers: Vec<Vec<Loc>>,
    /// For each variable, the others that its values are made of.
    pub sources: Vec<Vec<Var>>,
    places: Vec<Place>,
    arms_writing: Vec<OnceLock<Vec<u32>>>,
}

#[derive(Clone, Default)]
struct Place {
    predecessors: Vec<Loc>,
    /// The branch, and the index of the arm, that leads here.
    arm: Option<(Loc, u32)>,
    /// The nearest location with an arm that has a guard, among this one and its dominators.
    gate: Option<Loc>,
    /// The part of the order that it dominates.
    dominated: Range<u32>,
    /// A conversation that is here may go round.
    may_loop: bool,
    arms_leading: OnceLock<Vec<u32>>,
}

impl Shape {
    pub fn of(model: &Model) -> Self {
        let count = model.variables.len();
        let mut shape = Self {
            hub: None,
            order: Vec::new(),
            writers: vec![Vec::new(); count],
            sources: vec![Vec::new(); count],
            places: vec![Place::default(); model.statements.len()],
            arms_writing: vec![OnceLock::new(); count],
        };
        let mut graph = DiGraph::<(), ()>::default();
        model.statements.iter().for_each(|_| _ = graph.add_node(()));
        for (loc, statement) in (0..).zip(&model.statements) {
            for next in statement.successors() {
                shape.places[next as usize].predecessors.push(loc);
                graph.add_edge(NodeIndex::from(loc), next.into(), ());
            }
            (0..).zip(statement.arms()).for_each(|(at, arm)| shape.places[arm.next as usize].arm = Some((loc, at)));
            statement.writes().iter().for_each(|&var| shape.writers[var as usize].push(loc));
            if let (&[var], &[value], []) = (statement.writes(), &statement.reads()[..], statement.arms()) {
                shape.sources[var as usize].extend(model.exprs.variables(value));
            }
        }
        for sources in &mut shape.sources {
            sources.sort_unstable();
            sources.dedup();
        }
        shape.dominate(model, &graph);
        graph.retain_edges(|graph, edge| graph.edge_endpoints(edge).is_some_and(|(from, _)| from != model.end.into()));
        shape.find_loops(model, &graph);
        shape
    }

    fn dominate(&mut self, model: &Model, graph: &DiGraph<(), ()>) {
        let found = dominators::simple_fast(graph, model.entry.into());
        let mut children = vec![Vec::new(); self.places.len()];
        for node in graph.node_indices().rev() {
            found.immediate_dominator(node).into_iter().for_each(|above| children[above.index()].push(node.index()));
        }
        let mut stack = vec![(model.entry as usize, None, false)];
        while let Some((loc, gate, is_done)) = stack.pop() {
            let has_guard = self.arm(model, loc as Loc).is_some_and(|arm| arm.guard != Exprs::TRUE);
            let (place, position) = (&mut self.places[loc], self.order.len() as u32);
            if is_done {
                place.dominated.end = position;
                continue;
            }
            (place.dominated.start, place.gate) = (position, if has_guard { Some(loc as Loc) } else { gate });
            self.order.push(loc as Loc);
            stack.push((loc, None, true));
            stack.extend(children[loc].iter().map(|&child| (child, place.gate, false)));
        }
    }

    /// `graph` has no way from one conversation to the next.
    fn find_loops(&mut self, model: &Model, graph: &DiGraph<(), ()>) {
        /// With fewer conversations than this, the game is more likely to be played within one.
        const FEW: usize = 4;
        let choices = |loc: Loc| model.at(loc).arms().iter().filter(|arm| arm.intent != Intent::None).count();
        let mut widest = model.between.map(|loc| (if choices(loc) < FEW { choices(loc) } else { usize::MAX }, loc));
        // Each comes after those that it leads to.
        for component in kosaraju_scc(graph) {
            let mut next = component.iter().flat_map(|&node| graph.neighbors(node));
            let loops = component.len() > 1 || graph.contains_edge(component[0], component[0]);
            let may_loop = loops || next.any(|next| self.places[next.index()].may_loop);
            for loc in component.iter().map(|node| node.index() as Loc) {
                self.places[loc as usize].may_loop = may_loop;
                widest = widest.max(Some((choices(loc), loc)).filter(|&(count, _)| loops && count > 1));
            }
        }
        self.hub = widest.map(|(_, loc)| loc);
    }

    pub fn is_join(&self, loc: Loc) -> bool {
        self.places[loc as usize].predecessors.len() > 1
    }

    pub fn may_loop(&self, loc: Loc) -> bool {
        self.places[loc as usize].may_loop
    }

    /// The branch whose arm leads straight to a location.
    pub fn branch(&self, loc: Loc) -> Option<Loc> {
        self.places[loc as usize].arm.map(|(branch, _)| branch)
    }

    pub fn arm<'m>(&self, model: &'m Model, loc: Loc) -> Option<&'m Arm> {
        self.places[loc as usize].arm.map(|(branch, at)| &model.at(branch).arms()[at as usize])
    }

    /// The arms with guards that every way to a location takes, nearest first, each with its branch.
    pub fn gates<'a>(&'a self, model: &'a Model, loc: Loc) -> impl Iterator<Item = (Loc, &'a Arm)> {
        let above = |&gate: &Loc| self.places[self.branch(gate)? as usize].gate;
        let gates = std::iter::successors(self.places[loc as usize].gate, above);
        gates.filter_map(|gate| self.branch(gate).zip(self.arm(model, gate)))
    }

    /// Those that can be reached only through it, itself included.
    pub fn dominated(&self, loc: Loc) -> &[Loc] {
        let Range { start, end } = self.places[loc as usize].dominated;
        &self.order[start as usize..end as usize]
    }

    pub fn dominates(&self, loc: Loc, other: Loc) -> bool {
        self.places[loc as usize].dominated.contains(&self.places[other as usize].dominated.start)
    }

    /// The arms of the hub that can come to a location before they come back.
    pub fn arms_leading(&self, loc: Loc) -> &[u32] {
        self.places[loc as usize].arms_leading.get_or_init(|| self.arms_to(&[loc]))
    }

    /// Likewise to a write of a variable.
    pub fn arms_writing(&self, var: Var) -> &[u32] {
        self.arms_writing[var as usize].get_or_init(|| self.arms_to(&self.writers[var as usize]))
    }

    fn arms_to(&self, targets: &[Loc]) -> Vec<u32> {
        let (mut arms, mut stack, mut seen) = (Vec::new(), targets.to_vec(), FxHashSet::default());
        while let Some(loc) = stack.pop() {
            match &self.places[loc as usize] {
                _ if !seen.insert(loc) => {}
                &Place { arm: Some((branch, at)), .. } if Some(branch) == self.hub => arms.push(at),
                place => stack.extend(&place.predecessors),
            }
        }
        arms
    }
}
