//! Analyses of the model's graph: dominators, loops, the hub, and the uses of each variable.

use std::ops::Range;
use std::sync::OnceLock;

use petgraph::algo::{dominators, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;

use super::{Arm, Exprs, Form, Intent, Loc, Model, Var};

pub struct Analysis {
    /// The widest choice that the player comes back to: the start of a conversation, or a menu in a loop.
    pub hub: Option<Loc>,
    /// The locations that the entry leads to, each after its dominators.
    pub order: Vec<Loc>,
    locs: Vec<LocInfo>,
    uses: Vec<Uses>,
}

/// How a variable is written.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum WriteKind {
    /// It is only ever added to.
    Increasing,
    /// It is set to many constants, and to nothing else, as a `$room` is.
    Labels,
    #[default]
    Other,
}

/// A variable counts as shared if this many arms of the hub write it, and as labels if it is set to this many
/// constants.
const MANY: usize = 16;

/// How one variable is read and written.
#[derive(Clone, Default)]
struct Uses {
    writers: Vec<Loc>,
    readers: Vec<Loc>,
    sources: Vec<Var>,
    write_kind: WriteKind,
    is_live_at_hub: OnceLock<bool>,
    arms_writing: OnceLock<Vec<u32>>,
    arms_reading: OnceLock<Vec<u32>>,
    writers_by_guards: OnceLock<Vec<Vec<Loc>>>,
}

#[derive(Clone, Default)]
struct LocInfo {
    predecessors: Vec<Loc>,
    /// The branch, and the index of the arm, that leads here.
    arm: Option<(Loc, u32)>,
    /// The nearest *gate* among this location and its dominators. A gate is a location behind a guarded arm.
    gate: Option<Loc>,
    /// The range of `order` that this location dominates.
    dominated: Range<u32>,
    /// A loop can be reached from here within the conversation.
    may_loop: bool,
    arms_leading: OnceLock<Vec<u32>>,
}

impl Analysis {
    pub fn of(model: &Model) -> Self {
        let (locs, uses) =
            (vec![LocInfo::default(); model.statements.len()], vec![Uses::default(); model.variables.len()]);
        let mut analysis = Self { hub: None, order: Vec::new(), locs, uses };
        let mut graph = DiGraph::<(), ()>::default();
        model.statements.iter().for_each(|_| _ = graph.add_node(()));
        let (mut is_reached, mut stack) = (vec![false; model.statements.len()], vec![model.entry]);
        while let Some(loc) = stack.pop() {
            if !std::mem::replace(&mut is_reached[loc as usize], true) {
                stack.extend(model.at(loc).successors());
            }
        }
        for (loc, statement) in (0..).zip(&model.statements).filter(|&(loc, _)| is_reached[loc as usize]) {
            for next in statement.successors() {
                analysis.locs[next as usize].predecessors.push(loc);
                graph.add_edge(NodeIndex::from(loc), next.into(), ());
            }
            (0..).zip(statement.arms()).for_each(|(at, arm)| analysis.locs[arm.next as usize].arm = Some((loc, at)));
            analysis.note_uses(model, loc);
        }
        for uses in &mut analysis.uses {
            uses.sources.sort_unstable();
            uses.sources.dedup();
            let constant = |&loc: &Loc| {
                model
                    .at(loc)
                    .reads()
                    .first()
                    .and_then(|&it| model.exprs.constant(it))
                    .filter(|_| model.at(loc).arms().is_empty())
            };
            if uses.writers.iter().all(|&loc| model.added(loc).is_some_and(|amount| amount > 0.0)) {
                uses.write_kind = WriteKind::Increasing;
            } else if uses
                .writers
                .iter()
                .map(constant)
                .collect::<Option<FxHashSet<_>>>()
                .is_some_and(|all| all.len() >= MANY)
            {
                uses.write_kind = WriteKind::Labels;
            }
        }
        analysis.dominate(model, &graph);
        graph.retain_edges(|graph, edge| graph.edge_endpoints(edge).is_some_and(|(from, _)| from != model.end.into()));
        analysis.find_loops(model, &graph);
        analysis
    }

    fn note_uses(&mut self, model: &Model, loc: Loc) {
        let statement = model.at(loc);
        let mut read: Vec<_> = statement.reads().into_iter().flat_map(|expr| model.exprs.variables(expr)).collect();
        for arm in statement.arms().iter().filter(|arm| matches!(arm.intent, Intent::Pick(_))) {
            model.exprs.visit(arm.guard, &mut |form| {
                if let Form::RanksFirst { group, member } = *form {
                    read.extend(model.exprs.groups[group as usize].members[member as usize].picks);
                }
            });
        }
        read.iter().for_each(|&var| self.uses[var as usize].readers.push(loc));
        for &var in statement.writes() {
            self.uses[var as usize].writers.push(loc);
            self.uses[var as usize].sources.extend(if statement.arms().is_empty() { &read[..] } else { &[] });
        }
    }

    fn dominate(&mut self, model: &Model, graph: &DiGraph<(), ()>) {
        let found = dominators::simple_fast(graph, model.entry.into());
        let mut children = vec![Vec::new(); self.locs.len()];
        for node in graph.node_indices().rev() {
            found.immediate_dominator(node).into_iter().for_each(|above| children[above.index()].push(node.index()));
        }
        let mut stack = vec![(model.entry as usize, None, false)];
        while let Some((loc, gate, is_done)) = stack.pop() {
            let has_guard = self.arm(model, loc as Loc).is_some_and(|arm| arm.guard != Exprs::TRUE);
            let (info, position) = (&mut self.locs[loc], self.order.len() as u32);
            if is_done {
                info.dominated.end = position;
                continue;
            }
            (info.dominated.start, info.gate) = (position, if has_guard { Some(loc as Loc) } else { gate });
            self.order.push(loc as Loc);
            stack.push((loc, None, true));
            stack.extend(children[loc].iter().map(|&child| (child, info.gate, false)));
        }
    }

    /// `graph` must have no edge from one conversation to the next.
    fn find_loops(&mut self, model: &Model, graph: &DiGraph<(), ()>) {
        /// With fewer conversations than this, the game is more likely to be played within one.
        const FEW: usize = 4;
        let choices = |loc: Loc| model.at(loc).arms().iter().filter(|arm| arm.intent != Intent::None).count();
        let mut widest = model
            .between
            .filter(|&loc| !self.dominated(loc).is_empty())
            .map(|loc| (if choices(loc) < FEW { choices(loc) } else { usize::MAX }, loc));
        // Each component comes after those that it leads to.
        for component in kosaraju_scc(graph) {
            let mut next = component.iter().flat_map(|&node| graph.neighbors(node));
            let loops = component.len() > 1 || graph.contains_edge(component[0], component[0]);
            let may_loop = loops || next.any(|next| self.locs[next.index()].may_loop);
            for loc in component.iter().map(|node| node.index() as Loc) {
                self.locs[loc as usize].may_loop = may_loop;
                widest = widest.max(Some((choices(loc), loc)).filter(|&(count, _)| loops && count > 1));
            }
        }
        self.hub = widest.map(|(_, loc)| loc);
    }

    pub fn is_join(&self, loc: Loc) -> bool {
        self.locs[loc as usize].predecessors.len() > 1
    }

    pub fn may_loop(&self, loc: Loc) -> bool {
        self.locs[loc as usize].may_loop
    }

    /// The branch whose arm leads straight to a location.
    pub fn branch(&self, loc: Loc) -> Option<Loc> {
        self.locs[loc as usize].arm.map(|(branch, _)| branch)
    }

    pub fn arm<'m>(&self, model: &'m Model, loc: Loc) -> Option<&'m Arm> {
        self.locs[loc as usize].arm.map(|(branch, at)| &model.at(branch).arms()[at as usize])
    }

    /// The arms with guards that every way to a location takes, nearest first, each with its branch.
    pub fn gates<'a>(&'a self, model: &'a Model, loc: Loc) -> impl Iterator<Item = (Loc, &'a Arm)> {
        let above = |&gate: &Loc| self.locs[self.branch(gate)? as usize].gate;
        let gates = std::iter::successors(self.locs[loc as usize].gate, above);
        gates.filter_map(|gate| self.branch(gate).zip(self.arm(model, gate)))
    }

    /// The locations that can be reached only through `loc`, itself included.
    pub fn dominated(&self, loc: Loc) -> &[Loc] {
        let Range { start, end } = self.locs[loc as usize].dominated;
        &self.order[start as usize..end as usize]
    }

    pub fn dominates(&self, loc: Loc, other: Loc) -> bool {
        self.locs[loc as usize].dominated.contains(&self.locs[other as usize].dominated.start)
    }

    /// The arms of the hub that can reach a location before they return to the hub.
    pub fn arms_leading(&self, loc: Loc) -> &[u32] {
        self.locs[loc as usize].arms_leading.get_or_init(|| self.arms_to(&[loc]))
    }

    /// The arms of the hub that can write a variable before they return to the hub.
    pub fn arms_writing(&self, var: Var) -> &[u32] {
        self.uses[var as usize].arms_writing.get_or_init(|| self.arms_to(self.writers(var)))
    }

    /// The arms of the hub that can read a variable before they return to the hub.
    pub fn arms_reading(&self, var: Var) -> &[u32] {
        let uses = &self.uses[var as usize];
        uses.arms_reading.get_or_init(|| self.arms_to(&uses.readers))
    }

    /// Whether many arms of the hub write a variable, as they do a purse or a clock.
    pub fn is_shared(&self, var: Var) -> bool {
        self.arms_writing(var).len() >= MANY
    }

    /// A variable's writers, grouped by whether they set, lower or raise it. Each group has the least guarded first.
    pub fn writers_by_guards(&self, model: &Model, var: Var) -> &[Vec<Loc>] {
        self.uses[var as usize].writers_by_guards.get_or_init(|| {
            let guards = |&loc: &Loc| {
                self.gates(model, loc).take(16).map(|(_, arm)| model.exprs.facts(arm.guard).size).sum::<u32>()
            };
            let (mut writers, sign) =
                (self.writers(var).to_vec(), |loc: Loc| model.added(loc).map(|amount| amount > 0.0));
            writers.sort_by_cached_key(|loc| (sign(*loc), guards(loc)));
            writers.chunk_by(|&one, &other| sign(one) == sign(other)).map(Vec::from).collect()
        })
    }

    pub fn writers(&self, var: Var) -> &[Loc] {
        &self.uses[var as usize].writers
    }

    /// The variables that a variable's values are computed from.
    pub fn sources(&self, var: Var) -> &[Var] {
        &self.uses[var as usize].sources
    }

    pub fn write_kind(&self, var: Var) -> WriteKind {
        self.uses[var as usize].write_kind
    }

    /// Whether the value that a variable has at the hub can ever be read.
    pub fn is_live_at_hub(&self, var: Var) -> bool {
        let uses = &self.uses[var as usize];
        *uses.is_live_at_hub.get_or_init(|| {
            let (mut stack, mut seen) = (uses.readers.clone(), FxHashSet::default());
            while let Some(loc) = stack.pop().filter(|_| self.hub.is_some()) {
                let before = &self.locs[loc as usize].predecessors;
                if Some(loc) == self.hub || before.iter().any(|&before| Some(before) == self.hub) {
                    return true;
                }
                stack.extend(
                    before
                        .iter()
                        .filter(|&&before| uses.writers.binary_search(&before).is_err() && seen.insert(before)),
                );
            }
            false
        })
    }

    fn arms_to(&self, targets: &[Loc]) -> Vec<u32> {
        let (mut arms, mut stack, mut seen) = (Vec::new(), targets.to_vec(), FxHashSet::default());
        while let Some(loc) = stack.pop() {
            match &self.locs[loc as usize] {
                _ if !seen.insert(loc) => {}
                &LocInfo { arm: Some((branch, at)), .. } if Some(branch) == self.hub => arms.push(at),
                info => stack.extend(&info.predecessors),
            }
        }
        arms
    }
}
