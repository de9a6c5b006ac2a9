//! Where the nodes and the arrows of the map go. Dagre lays out each small group of connected nodes. A large one
//! goes in tiers, by distance from a start.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use dagre::{EdgeLabel, LayoutOptions, NodeLabel};
use petgraph::unionfind::UnionFind;

pub const HEIGHT: f64 = 30.0;
const GAP: f64 = 36.0;
/// Dagre lays out connected nodes up to this many. It spreads more so far apart that a screen shows hardly any.
const MOST_NODES: usize = 40;
/// And with up to this many pairs joined, since its time grows faster than they do.
const MOST_LINKS: usize = 80;
/// Past this width, its picture would be too small to read in the map's pane.
const WIDEST: f64 = 1000.0;
/// Dagre lays out this many nodes of one map at most. The rest go in tiers too.
const MOST_IN_ALL: usize = 500;

type Point = [f64; 2];
type Edge = (usize, usize);

#[derive(Default)]
pub struct Layout {
    pub size: Point,
    pub centres: BTreeMap<usize, Point>,
    /// SVG paths, each with the origin that it is drawn from, for the arrows that were led round the nodes.
    paths: BTreeMap<Edge, (Point, String)>,
}

impl Layout {
    /// For nodes of these widths. The story flows from the `starts`.
    pub fn new(widths: &[f64], edges: &[Edge], starts: &[usize]) -> Self {
        let mut ways = vec![Vec::new(); widths.len()];
        edges.iter().for_each(|&(from, to)| ways[from].push(to));
        let (distances, mut count) = (distances(&ways, starts), 0);
        let parts = parts(&ways, starts).into_iter().map(|mut nodes| {
            let is_small = (2..=MOST_NODES).contains(&nodes.len()) && count < MOST_IN_ALL;
            count += if is_small { nodes.len() } else { 0 };
            is_small.then(|| Self::by_dagre(&nodes, widths, &ways)).flatten().unwrap_or_else(|| {
                nodes.sort_by_key(|&node| distances[node]);
                Self::in_tiers(nodes.chunk_by(|&a, &b| distances[a].0 == distances[b].0), widths)
            })
        });
        Self::in_rows(parts.collect())
    }

    /// Each tier is centred below the last, in as many rows as it needs.
    fn in_tiers<'a>(tiers: impl Iterator<Item = &'a [usize]>, widths: &[f64]) -> Self {
        let (mut part, mut top) = (Self::default(), 0.0);
        let room = |node: &usize| widths[*node] + 16.0;
        for tier in tiers {
            for row in tier.chunks(tier.len().isqrt().max(10)) {
                let width: f64 = row.iter().map(room).sum();
                let mut left = -width / 2.0;
                for node in row {
                    part.centres.insert(*node, [left + room(node) / 2.0, top + HEIGHT / 2.0]);
                    left += room(node);
                }
                part.size = [part.size[0].max(width), top + HEIGHT];
                top += HEIGHT + 16.0;
            }
            top += GAP;
        }
        part.centres.values_mut().for_each(|[x, _]| *x += part.size[0] / 2.0);
        part
    }

    fn by_dagre(nodes: &[usize], widths: &[f64], ways: &[Vec<usize>]) -> Option<Self> {
        // Places in `nodes`, the earlier first, so that dagre meets no cycle.
        let places: BTreeMap<usize, usize> = nodes.iter().copied().zip(0..).collect();
        let edges = || nodes.iter().flat_map(|&from| ways[from].iter().map(move |&to| (from, to)));
        let link = |(from, to): Edge| (places[&from].min(places[&to]), places[&from].max(places[&to]));
        let links: BTreeSet<Edge> = edges().map(link).filter(|(a, b)| a != b).collect();
        if links.len() > MOST_LINKS {
            return None;
        }
        let mut layers = vec![0; nodes.len()];
        links.iter().for_each(|&(a, b)| layers[b] = layers[b].max(layers[a] + 1));
        layers.sort_unstable();
        // The map's pane is tall, so a story that is broad and short runs from left to right.
        let sideways = layers.chunk_by(PartialEq::eq).map(<[_]>::len).max() > layers.last().copied().max(Some(5));
        let turn = |[x, y]: Point| if sideways { [y, x] } else { [x, y] };

        let mut graph = dagre::graph::Graph::new();
        for (place, &node) in nodes.iter().enumerate() {
            let [width, height] = turn([widths[node], HEIGHT]);
            graph.set_node(place.to_string(), Some(NodeLabel { width, height, ..NodeLabel::default() }));
        }
        for (a, b) in links {
            graph.set_edge(a.to_string(), b.to_string(), Some(EdgeLabel::default()), None);
        }
        let (nodesep, ranksep) = if sideways { (14.0, 90.0) } else { (22.0, 48.0) };
        let options = LayoutOptions { nodesep, ranksep, edgesep: 14.0, tie_keep_first: true, ..Default::default() };
        dagre::layout(&mut graph, Some(options));

        let whole = graph.graph_label::<dagre::GraphLabel>()?;
        let mut part = Self { size: turn([whole.width, whole.height]), ..Self::default() };
        let placed = |place: usize| graph.node(&place.to_string()).and_then(|n| Some((n.x?, n.y?, n.width, n.height)));
        for (place, &node) in nodes.iter().enumerate() {
            part.centres.insert(node, placed(place).map(|(x, y, ..)| turn([x, y]))?);
        }
        for edge in edges() {
            let (a, b) = link(edge);
            let Some(label) = graph.edge(&a.to_string(), &b.to_string(), None) else { continue };
            let mut points: Vec<Point> = label.points.iter().map(|point| [point.x, point.y]).collect();
            let [first, .., last] = &mut points[..] else { continue };
            // Arrows leave by the far side and come in by the near one.
            for (end, place, side) in [(first, a, 0.5), (last, b, -0.5)] {
                let (x, y, width, height) = placed(place)?;
                *end = [x + (end[0] - x) * 0.5_f64.min(1.0 - 20.0 / width), y + side * height];
            }
            if nodes[a] != edge.0 {
                points = points.iter().rev().map(|[x, y]| [x + 7.0, *y]).collect();
            }
            let spell = |point| turn(point).map(|number| format!("{number:.0}")).join(" ");
            let curves = points.array_windows().map(|&[[x, y], to]| {
                let middle = y.midpoint(to[1]);
                format!("C{} {} {}", spell([x, middle]), spell([to[0], middle]), spell(to))
            });
            part.paths.insert(edge, ([0.0; 2], format!("M{}{}", spell(points[0]), curves.collect::<String>())));
        }
        (part.size[0] <= WIDEST).then_some(part)
    }

    fn in_rows(parts: Vec<Self>) -> Self {
        let area: f64 = parts.iter().map(|part| (part.size[0] + GAP) * (part.size[1] + GAP)).sum();
        let width = parts.iter().map(|part| part.size[0]).fold(area.sqrt(), f64::max);
        let (mut whole, mut x, mut y) = (Self::default(), 0.0, 0.0);
        for part in parts {
            if x + part.size[0] > width {
                (x, y) = (0.0, whole.size[1] + GAP);
            }
            whole.centres.extend(part.centres.into_iter().map(|(node, at)| (node, [at[0] + x, at[1] + y])));
            whole.paths.extend(part.paths.into_iter().map(|(edge, (_, path))| (edge, ([x, y], path))));
            whole.size = [whole.size[0].max(x + part.size[0]), whole.size[1].max(y + part.size[1])];
            x += part.size[0] + GAP;
        }
        whole
    }

    /// An arrow's origin and SVG path, and whether to draw it faint because it leads back or runs behind other nodes.
    pub fn arrow(&self, (from, to): Edge, widths: &[f64]) -> (Point, String, bool) {
        let ([x, y], end) = (self.centres[&from], self.centres[&to]);
        if let Some((origin, path)) = self.paths.get(&(from, to)) {
            (*origin, path.clone(), false)
        } else if from == to {
            ([x + widths[from] / 2.0, y], "M0 -5C19 -12 19 16 0 9".into(), false)
        } else {
            let (across, down) = (end[0] - x, end[1] - y);
            let side = |is_top| HEIGHT * if is_top { -0.5 } else { 0.5 };
            let (out, into) = (side(down < 0.0), side(down > 0.0));
            let (bend, turn, tip) = (3.0 * out, down + 3.0 * into, down + into);
            let path = format!("M0 {out}C0 {bend} {across:.0} {turn:.0} {across:.0} {tip:.0}");
            ([x, y], path, !(1.0..3.0 * HEIGHT).contains(&down))
        }
    }
}

/// For each node: how many arrows it is from a start, and a sort key that keeps the children of one parent together.
fn distances(ways: &[Vec<usize>], starts: &[usize]) -> Vec<(usize, usize)> {
    let (mut found, mut turns) = (vec![None::<(usize, usize)>; ways.len()], 0..);
    let mut queue: VecDeque<_> = starts.iter().map(|&start| (start, 0)).collect();
    for root in 0..=ways.len() {
        while let Some((node, distance)) = queue.pop_front() {
            if found[node].is_none() {
                found[node] = turns.next().map(|turn| (distance, turn));
                queue.extend(ways[node].iter().map(|&next| (next, distance + 1)));
            }
        }
        // A node that no start leads to goes just above the nodes that it leads to.
        let above = |ways: &Vec<usize>| ways.iter().find_map(|&to| found[to]).map_or(0, |to| to.0.saturating_sub(1));
        queue.extend(ways.get(root).map(|ways| (root, above(ways))));
    }
    found.into_iter().flatten().collect()
}

/// The connected components, each in reverse postorder: a node comes before those that it leads to, except in a cycle.
fn parts(ways: &[Vec<usize>], starts: &[usize]) -> Vec<Vec<usize>> {
    let mut sets = UnionFind::<usize>::new(ways.len());
    let (mut seen, mut finished) = (vec![false; ways.len()], Vec::new());
    for root in starts.iter().copied().chain(0..ways.len()) {
        let mut stack = Vec::from_iter((!std::mem::replace(&mut seen[root], true)).then(|| (root, ways[root].iter())));
        while let Some((node, rest)) = stack.last_mut() {
            if let Some(&next) = rest.next_back() {
                sets.union(*node, next);
                stack.extend((!std::mem::replace(&mut seen[next], true)).then(|| (next, ways[next].iter())));
            } else {
                finished.extend(stack.pop().map(|(node, _)| node));
            }
        }
    }
    let mut parts: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    finished.into_iter().rev().for_each(|node| parts.entry(sets.find_mut(node)).or_default().push(node));
    let mut parts = Vec::from_iter(parts.into_values());
    // Lone nodes fill rows best when they are together.
    parts.sort_by_key(|part| (part.len() == 1, part.iter().min().copied()));
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checked(count: usize, edges: impl IntoIterator<Item = Edge>) -> Layout {
        let widths: Vec<f64> = (0..count).map(|node| 50.0 + (node * 37 % 150) as f64).collect();
        let edges = Vec::from_iter(edges);
        let layout = Layout::new(&widths, &edges, &[0][..count.min(1)]);
        assert_eq!(layout.centres.len(), count);
        for (&a, [x, y]) in &layout.centres {
            assert!(*x >= widths[a] / 2.0 - 1.0 && x + widths[a] / 2.0 <= layout.size[0] + 1.0, "{a} is outside");
            for (&b, other) in layout.centres.range(..a) {
                let is_apart = (x - other[0]).abs() >= widths[a].midpoint(widths[b]) || (y - other[1]).abs() >= HEIGHT;
                assert!(is_apart, "{a} overlaps {b}");
            }
        }
        assert!(edges.iter().all(|&edge| !layout.arrow(edge, &widths).1.contains("NaN")));
        layout
    }

    #[test]
    fn a_story_runs_down_from_its_start() {
        let layout = checked(4, [(0, 3), (0, 2), (2, 1), (1, 3), (3, 0), (2, 2)]);
        assert!([0, 2, 1, 3].map(|node| layout.centres[&node][1]).is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn no_shape_makes_nodes_overlap() {
        for count in [0, 1, 2, 7, 25, MOST_NODES, 1001] {
            checked(count, []);
            checked(count, (0..count).map(|node| (node, (node + 1) % count)));
            checked(count, (0..count).flat_map(|node| [(0, node), (node, 0)]));
            checked(count, (0..count).map(|node| (node / 5 * 5, node)));
            checked(count, (0..count * 3).map(|step| (step / 3, step * step * 31 % 1009 % count)));
        }
    }
}
