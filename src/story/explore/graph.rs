//! The story's nodes and the ways between them, drawn for Mermaid or Graphviz.

use std::collections::BTreeMap;
use std::path::Path;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::verdicts::file_and_line;
use super::{Exploration, FindingKind};
use crate::host::{Game, Place};
use crate::source::{Error, OutputKind, Result, Sign, printable};
use crate::vm::RoutineId;

#[derive(Clone, Copy)]
pub enum GraphFormat {
    Mermaid,
    /// Mermaid in a fence, which GitHub and most editors draw.
    Markdown,
    Dot,
}

impl GraphFormat {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("mmd" | "mermaid") => Ok(Self::Mermaid),
            Some("md") => Ok(Self::Markdown),
            Some("dot" | "gv") => Ok(Self::Dot),
            _ => Err(Error::usage(format!("cannot tell the graph's format from the name {}", path.display()))
                .help("end it in .mmd for Mermaid, .md for Mermaid in Markdown, or .dot for Graphviz")),
        }
    }

    pub fn kind(self) -> OutputKind {
        OutputKind { name: "a graph", sign: Sign::Contents(is_drawn_by_us) }
    }
}

const MERMAID: [&str; 2] = [
    "flowchart TD\n",
    "    classDef unreached stroke-dasharray:4 4,color:#888\n    classDef failing stroke:#d00,stroke-width:3px\n",
];
const FENCE: [&str; 2] = ["```mermaid\n", "```\n"];
const DOT: [&str; 2] = ["digraph story {\n    node [shape=box];\n", "}\n"];

fn framed([head, foot]: [&str; 2], body: &str) -> String {
    [head, body, foot].concat()
}

/// People draw in these formats too, and add notes to our graphs. So a file is ours only if we could have written every
/// line of it.
fn is_drawn_by_us(bytes: &[u8]) -> bool {
    fn within<'a>([head, foot]: [&str; 2], text: &'a str) -> Option<&'a str> {
        text.strip_prefix(head)?.strip_suffix(foot)
    }
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    let body = within(MERMAID, within(FENCE, &text).unwrap_or(&text)).or_else(|| within(DOT, &text));
    let is_row = |line: &str| line.strip_prefix("    n").is_some_and(|id| id.starts_with(|c: char| c.is_ascii_digit()));
    body.is_some_and(|body| body.lines().all(is_row))
}

pub struct Graph {
    pub nodes: Vec<GraphNode>,
    /// Keyed by the indexes of the two nodes. The value says whether any route took the edge.
    pub edges: BTreeMap<(usize, usize), bool>,
}

pub struct GraphNode {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub status: NodeStatus,
    pub is_start: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum NodeStatus {
    Reached,
    Unreached,
    Failing,
}

impl Exploration {
    pub fn graph(&self, game: &Game) -> Graph {
        let (image, coverage) = (game.vm().image(), &self.coverage);
        let failures = self.findings.iter().filter(|(_, finding)| finding.kind == FindingKind::Failure);
        let failing: FxHashSet<_> = failures.filter_map(|(&pc, _)| image.routine_at(pc)).collect();
        let (ids, starts) =
            (coverage.node_ids().collect::<IndexSet<_>>(), game.starts().iter().collect::<FxHashSet<_>>());
        let node = |&id: &RoutineId| {
            let status = match coverage.was_entered(game, id) {
                true if failing.contains(&id) => NodeStatus::Failing,
                true => NodeStatus::Reached,
                false => NodeStatus::Unreached,
            };
            let (name, (file, line)) = (
                image.routine(id).name.clone(),
                file_and_line(game.place_near(image.routine(id).code.start).map(heading)),
            );
            GraphNode { is_start: starts.contains(&name), name, file, line, status }
        };
        let written = ids.iter().flat_map(|&from| {
            image.routine(from).code.clone().filter_map(|pc| image.node_led_to(pc)).map(move |to| ((from, to), false))
        });
        let edges = written.chain(coverage.moves.iter().map(|&edge| (edge, true)));
        let edges =
            edges.filter_map(|((from, to), taken)| Some(((ids.get_index_of(&from)?, ids.get_index_of(&to)?), taken)));
        let mut graph = Graph { nodes: ids.iter().map(node).collect(), edges: BTreeMap::new() };
        graph.edges.extend(edges);
        graph
    }
}

/// Moves a place from a node's first code up to its `title:` line, if the source is at hand.
fn heading(mut place: Place) -> Place {
    let is_title =
        |&line: &u32| place.source.as_ref().is_some_and(|source| source.line(line).trim_start().starts_with("title:"));
    place.start.line = (1..=place.start.line)
        .rev()
        .take(if place.source.is_some() { usize::MAX } else { 0 })
        .find(is_title)
        .unwrap_or(place.start.line);
    place
}

impl Graph {
    pub fn draw(&self, format: GraphFormat) -> String {
        match format {
            GraphFormat::Mermaid => self.mermaid(),
            GraphFormat::Markdown => framed(FENCE, &self.mermaid()),
            GraphFormat::Dot => self.dot(),
        }
    }

    fn mermaid(&self) -> String {
        let escaped =
            |c: char| if c.is_alphanumeric() || " .-".contains(c) { c.into() } else { format!("#{};", c as u32) };
        let nodes = self.nodes.iter().enumerate().map(|(id, GraphNode { name, status, .. })| {
            let class = match status {
                NodeStatus::Reached => "",
                NodeStatus::Unreached => ":::unreached",
                NodeStatus::Failing => ":::failing",
            };
            // An underscore between letters is no emphasis, and names read better with theirs.
            let label: Vec<String> = name.split('_').map(|part| part.chars().map(escaped).collect()).collect();
            let joint = if label.iter().any(String::is_empty) { "#95;" } else { "_" };
            format!("    n{id}[\"{}\"]{class}\n", label.join(joint))
        });
        let edges = self.edges.iter();
        let edges =
            edges.map(|((from, to), taken)| format!("    n{from} {} n{to}\n", if *taken { "-->" } else { "-.->" }));
        framed(MERMAID, &nodes.chain(edges).collect::<String>())
    }

    fn dot(&self) -> String {
        const UNREACHED: &str = "class=unreached, style=dashed, color=gray50, fontcolor=gray50";
        let nodes = self.nodes.iter().enumerate().map(|(id, GraphNode { name, status, .. })| {
            let label = printable(name).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
            match status {
                NodeStatus::Reached => format!("    n{id} [label=\"{label}\"];\n"),
                NodeStatus::Unreached => format!("    n{id} [label=\"{label}\", {UNREACHED}];\n"),
                NodeStatus::Failing => {
                    format!("    n{id} [label=\"{label}\", class=failing, color=red, penwidth=3];\n")
                }
            }
        });
        let edges = self.edges.iter().map(|((from, to), taken)| match taken {
            true => format!("    n{from} -> n{to};\n"),
            false => format!("    n{from} -> n{to} [{UNREACHED}];\n"),
        });
        framed(DOT, &nodes.chain(edges).collect::<String>())
    }
}
