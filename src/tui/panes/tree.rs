//! The tree of variables, laid flat. It holds segments of rows, so its size does not grow with an array's.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use crate::debugger::{Debugger, Group, HitKind, Item};

/// Names a row across moves: a variable, and the way down to one of its parts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path {
    group: usize,
    name: String,
    pub steps: Vec<usize>,
}

impl Path {
    pub fn is_local(&self) -> bool {
        self.group == Group::Locals as usize
    }

    pub fn child(&self, index: usize) -> Self {
        Self { steps: [&self.steps[..], &[index]].concat(), ..self.clone() }
    }

    pub fn parent(&self) -> Option<Self> {
        Some(Self { steps: self.steps.split_last()?.1.into(), ..self.clone() })
    }

    fn holds(&self, other: &Path) -> bool {
        (self.group, &self.name) == (other.group, &other.name) && other.steps.starts_with(&self.steps)
    }
}

#[derive(Clone)]
pub struct Node {
    pub path: Path,
    pub item: Item,
}

pub enum TreeRow {
    Heading(Group),
    One(Node),
    /// Equal elements, and the first of them.
    Run(Node, Range<usize>),
}

enum Segment {
    Heading(Group),
    Variable(Rc<Node>),
    /// A row for each of these children.
    Children(Rc<Node>, Range<usize>),
    /// One row for all of them.
    Run(Rc<Node>, Range<usize>),
}

#[derive(Default)]
pub struct Tree {
    /// Each with its first row.
    segments: Vec<(usize, Segment)>,
    rows: usize,
    open: BTreeSet<Path>,
    /// What the user opened or closed stays so, whatever changes inside.
    chosen: BTreeMap<Path, bool>,
    /// Opened to show a change, and too long to stay open after it.
    auto_opened: Vec<Path>,
    /// The first elements of runs that the user unfolded.
    unfolded: BTreeSet<Path>,
}

impl Tree {
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn is_open(&self, path: &Path) -> bool {
        self.open.contains(path)
    }

    pub fn set_open(&mut self, path: &Path, open: bool) {
        self.chosen.insert(path.clone(), open);
        self.auto_opened.retain(|auto_opened| !auto_opened.holds(path));
        if open {
            self.open.insert(path.clone());
        } else {
            self.open.remove(path);
            self.unfolded.retain(|run| !path.holds(run));
        }
    }

    pub fn unfold(&mut self, first: &Path) {
        self.unfolded.insert(first.clone());
    }

    /// Opens the way to something that the last move changed, as far as the user allows. What a
    /// watchpoint stopped for comes first, and then the variable that is selected.
    pub fn reveal_change(&mut self, selected: Option<&Path>, debugger: &mut Debugger) -> Option<Path> {
        /// A collection of more parts than this would push the other variables out of sight for good.
        const LONGEST_KEPT_OPEN: usize = 32;
        for path in self.auto_opened.drain(..) {
            self.open.remove(&path);
        }
        let groups = [Group::Locals, Group::Globals, Group::Tables, Group::Objects];
        let mut nodes: Vec<_> = groups.into_iter().flat_map(|group| roots(group, debugger)).collect();
        let watched = debugger.stop().hits.iter().find_map(|hit| match &hit.kind {
            HitKind::Write(change) => Some(change.name.clone()),
            _ => None,
        });
        let (name, part) =
            watched.as_deref().map_or(("", ""), |name| name.split_once(['[', '.']).unwrap_or((name, "")));
        nodes.sort_by_key(|node| (node.item.name != name, !selected.is_some_and(|selected| node.path.holds(selected))));
        let (mut steps, mut node) =
            nodes.into_iter().find_map(|node| Some((debugger.first_change(&node.item)?, node)))?;
        if node.item.name == name && debugger.is_indexed(&node.item) {
            steps = part.trim_end_matches(']').parse().map_or(steps, |index| vec![index]);
        }
        for step in steps {
            if self.chosen.get(&node.path) == Some(&false) {
                break;
            }
            if self.open.insert(node.path.clone()) && debugger.child_count(&node.item) > LONGEST_KEPT_OPEN {
                self.auto_opened.push(node.path.clone());
            }
            node = child(&node, step, debugger)?;
        }
        Some(node.path)
    }

    pub fn rebuild(&mut self, debugger: &Debugger) {
        self.segments.clear();
        self.rows = 0;
        for group in Group::ALL {
            for (index, node) in roots(group, debugger).enumerate() {
                // Globals that come first need no heading, and rows are scarce.
                if index == 0 && (group != Group::Globals || self.rows > 0) {
                    self.add(Segment::Heading(group));
                }
                let node = Rc::new(node);
                self.add(Segment::Variable(node.clone()));
                self.add_children(&node, debugger);
            }
        }
    }

    pub fn row(&self, row: usize, debugger: &Debugger) -> Option<TreeRow> {
        let (first, segment) = self.segment_at(row)?;
        Some(match segment {
            Segment::Heading(group) => TreeRow::Heading(*group),
            Segment::Variable(node) => TreeRow::One(Node::clone(node)),
            Segment::Children(parent, range) => TreeRow::One(child(parent, range.start + row - first, debugger)?),
            Segment::Run(parent, range) => TreeRow::Run(child(parent, range.start, debugger)?, range.clone()),
        })
    }

    pub fn path_at(&self, row: usize) -> Option<Path> {
        match self.segment_at(row)? {
            (_, Segment::Heading(_)) => None,
            (_, Segment::Variable(node)) => Some(node.path.clone()),
            (first, Segment::Children(parent, range) | Segment::Run(parent, range)) => {
                Some(parent.path.child(range.start + row - first))
            }
        }
    }

    pub fn row_of(&self, path: &Path) -> Option<usize> {
        let (parent, index) = (path.parent(), path.steps.last().copied().unwrap_or(0));
        let has = |node: &Node, range: &Range<usize>| range.contains(&index) && Some(&node.path) == parent.as_ref();
        self.segments.iter().find_map(|(first, segment)| match segment {
            Segment::Variable(node) if node.path == *path => Some(*first),
            Segment::Children(node, range) if has(node, range) => Some(first + index - range.start),
            Segment::Run(node, range) if has(node, range) => Some(*first),
            _ => None,
        })
    }

    /// The rows of the variables themselves.
    pub fn variable_rows(&self) -> impl Iterator<Item = usize> {
        self.segments.iter().filter(|(_, segment)| matches!(segment, Segment::Variable(_))).map(|(row, _)| *row)
    }

    fn segment_at(&self, row: usize) -> Option<&(usize, Segment)> {
        self.segments[..self.segments.partition_point(|(first, _)| *first <= row)].last()
    }

    /// This recurses only as deep as rows were opened.
    fn add_children(&mut self, parent: &Rc<Node>, debugger: &Debugger) {
        if !self.is_open(&parent.path) {
            return;
        }
        let (depth, count) = (parent.path.steps.len(), debugger.child_count(&parent.item));
        let children_among = |paths: &BTreeSet<Path>| -> BTreeSet<usize> {
            let inside = paths.range(parent.path.clone()..).take_while(|path| parent.path.holds(path));
            inside.filter(|path| path.steps.len() == depth + 1).map(|path| path.steps[depth]).collect()
        };
        let (open, unfolded) = (children_among(&self.open), children_among(&self.unfolded));
        let folded = debugger.runs(&parent.item).into_iter().filter(|run| !unfolded.contains(&run.start));
        let mut next = 0;
        for run in folded.chain(std::iter::once(count..count)) {
            for &index in open.range(next..run.start) {
                self.add(Segment::Children(parent.clone(), next..index + 1));
                next = index + 1;
                if let Some(node) = child(parent, index, debugger) {
                    self.add_children(&Rc::new(node), debugger);
                }
            }
            self.add(Segment::Children(parent.clone(), next..run.start));
            next = run.end;
            self.add(Segment::Run(parent.clone(), run));
        }
    }

    fn add(&mut self, segment: Segment) {
        let rows = match &segment {
            Segment::Children(_, range) => range.len(),
            Segment::Run(_, range) => range.len().min(1),
            Segment::Heading(_) | Segment::Variable(_) => 1,
        };
        if rows > 0 {
            self.segments.push((self.rows, segment));
            self.rows += rows;
        }
    }
}

fn roots(group: Group, debugger: &Debugger) -> impl Iterator<Item = Node> + use<> {
    let path = move |item: &Item| Path { group: group as usize, name: item.name.clone(), steps: Vec::new() };
    debugger.variables(group).into_iter().map(move |item| Node { path: path(&item), item })
}

fn child(parent: &Node, index: usize, debugger: &Debugger) -> Option<Node> {
    Some(Node { path: parent.path.child(index), item: debugger.children(&parent.item, index..index + 1).pop()? })
}
