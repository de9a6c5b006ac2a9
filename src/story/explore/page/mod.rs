//! The verdicts as one page that needs no other file: a map of the nodes, beside the scripts.

mod layout;

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, PreEscaped, html};
use sha2::{Digest, Sha256};
use unicode_width::UnicodeWidthStr;

use self::layout::{HEIGHT, Layout};
use super::graph::{Graph, GraphNode, NodeStatus};
use super::report::{JudgedLine, LineKind, Problem, Report, Verdict};
use crate::host::shell_word;
use crate::source::{OutputKind, Sign, plural, printable, shorten};

const OPENING: &str = "<!DOCTYPE html>\n<!-- Written by scriptdbg explore. -->\n";
pub const PAGE: OutputKind = OutputKind { name: "a page of verdicts", sign: Sign::Opening(OPENING.as_bytes()) };

pub struct Page<'a> {
    pub title: &'a str,
    /// What plays the game, such as `scriptdbg play game.yarnproject --host h.toml`. A route is put after it.
    pub command: &'a str,
    pub report: &'a Report,
    pub graph: &'a Graph,
    /// Each file's name and text. Of a file that is missing here, only the lines with verdicts are shown.
    pub sources: &'a [(&'a str, &'a str)],
}

/// What the page says of a line, the worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Failure,
    SoftLock,
    Impossible,
    Warning,
    Undecided,
    Reached,
}

impl Mark {
    fn of(judged: &JudgedLine) -> Self {
        match judged.verdict {
            Verdict::Reached { .. } => Self::Reached,
            Verdict::Impossible { .. } => Self::Impossible,
            Verdict::Undecided { .. } => Self::Undecided,
        }
    }

    /// The style sheet gives each class its sign and its colour.
    fn class(self) -> &'static str {
        ["failure", "soft-lock", "impossible", "warning", "undecided", "reached"][self as usize]
    }

    fn badge(self) -> Markup {
        html! { b.(self.class()) { (self.class().replace('-', " ")) } }
    }
}

/// A line of a script.
#[derive(Default)]
struct Row<'a> {
    number: u32,
    text: &'a str,
    /// The indexes of the nodes that begin on this line.
    nodes: Vec<usize>,
    judged: Vec<&'a JudgedLine>,
    problems: Vec<(Mark, &'a Problem)>,
}

impl Row<'_> {
    fn marks(&self) -> impl Iterator<Item = Mark> {
        self.judged.iter().map(|judged| Mark::of(judged)).chain(self.problems.iter().map(|(mark, _)| *mark))
    }
}

/// Routes are most of a large page, and neighbours begin alike. So each is kept as how many UTF-16 units it shares
/// with the one before, and the rest.
#[derive(Default)]
struct Routes {
    packed: Vec<(usize, String)>,
    last: String,
}

impl Routes {
    /// Adds a route, and returns the element that the page's script fills with its command.
    fn add(&mut self, route: &str) -> Markup {
        let word = shell_word(route);
        let shared = word.floor_char_boundary(word.bytes().zip(self.last.bytes()).take_while(|(a, b)| a == b).count());
        self.packed.push((word[..shared].encode_utf16().count(), word[shared..].into()));
        self.last = word;
        html! { div data-route=(self.packed.len() - 1) {} }
    }
}

impl<'a> Page<'a> {
    pub fn html(&self) -> String {
        // A browser hashes these with LF, whatever line ends the checkout has.
        let [style, script] = [include_str!("page.css"), include_str!("page.js")].map(|text| text.replace('\r', ""));
        let [style_hash, script_hash] = [&style, &script].map(|text| BASE64_STANDARD.encode(Sha256::digest(text)));
        let policy = format!(
            "default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; \
             style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'"
        );
        let (mut routes, mut worst) = (Routes::default(), vec![Mark::Reached; self.graph.nodes.len()]);
        let files = self.files();
        let summary = self.summary(&files, &mut routes);
        let scripts = html! {
            @for (index, (name, rows)) in files.iter().enumerate() {
                article {
                    h2 { (shown(name)) }
                    @for scene in rows.chunk_by(|_, next| next.nodes.is_empty()) {
                        (self.scene(index, scene, &mut routes, &mut worst))
                    }
                }
            }
        };
        let data = serde_json::json!({ "command": self.command, "routes": routes.packed });
        let page = html! {
            (PreEscaped(OPENING))
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(policy);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (shown(self.title)) }
                    style { (PreEscaped(style)) }
                }
                body {
                    header {
                        h1 { (shown(self.title)) }
                        a #skip href="#summary" { "Skip the map" }
                        a href="#summary" { "Summary" }
                        label { input #only type="checkbox"; " Only problems" }
                    }
                    @if !self.graph.nodes.is_empty() { (self.map(&worst)) }
                    main { (summary) (scripts) }
                    // With no `<`, nothing in it can end the element.
                    script #data type="application/json" { (PreEscaped(data.to_string().replace('<', "\\u003c"))) }
                    script type="module" { (PreEscaped(script)) }
                }
            }
        };
        page.into_string()
    }

    fn problems(&self) -> [(Mark, &'a [Problem]); 3] {
        let Report { failures, soft_locks, warnings, .. } = self.report;
        [(Mark::Failure, failures), (Mark::SoftLock, soft_locks), (Mark::Warning, warnings)]
    }

    /// The rows of each file, sorted by the file's name.
    fn files(&self) -> Vec<(&'a str, Vec<Row<'a>>)> {
        type Files<'a> = BTreeMap<&'a str, BTreeMap<(u32, (&'a str, usize)), Row<'a>>>;
        /// An entry with no line number gets a row of its own, keyed by its node and its position there.
        fn row<'f, 'a>(
            files: &'f mut Files<'a>,
            file: &'a str,
            number: u32,
            turn: (&'a str, usize),
        ) -> &'f mut Row<'a> {
            let key = (number, if number == 0 { turn } else { ("", 0) });
            files.entry(file).or_default().entry(key).or_insert_with(|| Row { number, ..Row::default() })
        }
        let mut files = Files::new();
        for (file, text) in self.sources {
            text.lines().zip(1..).for_each(|(text, number)| row(&mut files, file, number, ("", 0)).text = text);
        }
        for (index, GraphNode { name, file, line, .. }) in self.graph.nodes.iter().enumerate() {
            row(&mut files, file, *line, (name, 0)).nodes.push(index);
        }
        for (judged, turn) in self.report.lines.iter().zip(1..) {
            let row = row(&mut files, &judged.file, judged.line, (&judged.node, turn));
            row.text = if row.text.is_empty() { &judged.text } else { row.text };
            row.judged.push(judged);
        }
        for (mark, problems) in self.problems() {
            for problem in problems.iter().filter(|problem| problem.line > 0) {
                row(&mut files, &problem.file, problem.line, ("", 0)).problems.push((mark, problem));
            }
        }
        files.into_iter().map(|(name, rows)| (name, rows.into_values().collect())).collect()
    }

    fn summary(&self, files: &[(&str, Vec<Row>)], routes: &mut Routes) -> Markup {
        let Report { lines, assumptions, .. } = self.report;
        let options = lines.iter().filter(|judged| judged.kind == LineKind::Option).count();
        let verdicts = [
            (Mark::Reached, "A player can get there."),
            (Mark::Impossible, "No player can."),
            (Mark::Undecided, "No route found, and no proof that there is none."),
        ];
        html! {
            section #summary tabindex="-1" {
                p { (plural(lines.len() - options, "line")) " and " (plural(options, "option")) ". "
                    "Click one in the scripts below for the route to it, or the reason why it has none." }
                ul.counts {
                    @for (mark, meaning) in verdicts {
                        li.(mark.class()) {
                            strong { (lines.iter().filter(|judged| Mark::of(judged) == mark).count()) }
                            (mark.badge()) small { (meaning) }
                        }
                    }
                }
                @for (mark, problems) in self.problems() {
                    @let count = plural(problems.len(), &mark.class().replace('-', " "));
                    @if !problems.is_empty() {
                        details.group open[problems.len() <= 5] {
                            summary { (count) }
                            @for problem in problems {
                                @let file = files.binary_search_by_key(&problem.file.as_str(), |file| file.0).ok();
                                details.problem {
                                    summary { (mark.badge()) span { (prose(&problem.message)) } }
                                    (routes.add(&problem.route))
                                }
                                @if let Some(file) = file.filter(|_| problem.line > 0) {
                                    @let line = problem.line;
                                    a.place href={ "#f" (file) "-" (line) } { (shown(&problem.file)) ":" (line) }
                                }
                            }
                        }
                    }
                }
                @if !assumptions.is_empty() {
                    details.group open[assumptions.len() <= 5] {
                        summary { "“Impossible” rests on " (plural(assumptions.len(), "assumption")) }
                        ul { @for assumption in assumptions { li { (prose(assumption)) } } }
                    }
                }
            }
        }
    }

    /// Renders the rows from the start of one node to that of the next, and notes their worst mark in `worst`.
    fn scene(&self, file: usize, rows: &[Row], routes: &mut Routes, worst: &mut [Mark]) -> Markup {
        let nodes = || rows.iter().flat_map(|row| &row.nodes).map(|&index| (index, &self.graph.nodes[index]));
        let mark = rows.iter().flat_map(Row::marks).min().unwrap_or(Mark::Reached);
        nodes().for_each(|(index, _)| worst[index] = mark);
        html! {
            section.scene.fine[mark == Mark::Reached && nodes().all(|(_, node)| node.status == NodeStatus::Reached)] {
                @for (index, node) in nodes() {
                    h3 #{ "n" (index) } tabindex="-1" { bdi { (shown(&node.name)) } " " small { (status(node)) } }
                }
                // A browser lays out only the sheets that are in view.
                @for sheet in rows.chunks(100) {
                    div.sheet { @for row in sheet { (line(file, row, routes)) } }
                }
            }
        }
    }

    fn map(&self, worst: &[Mark]) -> Markup {
        let Graph { nodes, edges } = self.graph;
        let labels: Vec<String> = nodes.iter().map(|node| shorten(&shown(&node.name), 28).into()).collect();
        let widths: Vec<f64> = labels.iter().map(|label| label.width() as f64 * 7.4 + 28.0).collect();
        let starts: Vec<usize> = (0..nodes.len()).filter(|&index| nodes[index].is_start).collect();
        let layout = Layout::new(&widths, &Vec::from_iter(edges.keys().copied()), &starts);
        let moved = |[x, y]: [f64; 2]| format!("translate({x:.0} {y:.0})");
        html! {
            nav aria-label="Map" {
                div.tools {
                    input #find type="search" list="names" placeholder="Find a node" aria-label="Find a node";
                    datalist #names { @for node in nodes { option value=(shown(&node.name)) {} } }
                    button data-key="-" aria-label="Zoom out" { "−" }
                    button data-key="+" aria-label="Zoom in" { "+" }
                    button data-key="0" { "Show all" }
                }
                svg #map tabindex="0" aria-label="The nodes. The arrow keys pan, and plus and minus zoom." {
                    marker #head viewBox="0 0 8 8" refX="7" refY="4" markerWidth="8" markerHeight="8"
                        markerUnits="userSpaceOnUse" orient="auto" { path d="M0 0L8 4L0 8z" {} }
                    g #world {
                        @for (&(from, to), taken) in edges {
                            @let (origin, path, is_loose) = layout.arrow((from, to), &widths);
                            path.way.untaken[!taken].loose[is_loose] data-from=(from) data-to=(to)
                                transform=(moved(origin)) d=(path) {}
                        }
                        @for (index, node) in nodes.iter().enumerate() {
                            @let mark = if node.status == NodeStatus::Failing { Mark::Failure } else { worst[index] };
                            @let (width, is_unreached) = (widths[index].round(), node.status == NodeStatus::Unreached);
                            a.node.(mark.class()).unreached[is_unreached].start[node.is_start]
                                href={ "#n" (index) } transform=(moved(layout.centres[&index])) {
                                title { (shown(&node.name)) "\n" (status(node)) }
                                rect x=(-width / 2.0) y=(-HEIGHT / 2.0) width=(width) height=(HEIGHT) {}
                                text { (labels[index]) }
                                @if mark != Mark::Reached {
                                    g.sign transform=(moved([width / 2.0 - 3.0, -HEIGHT / 2.0])) {
                                        circle r="8" {} text { (["!", "∞", "✕", "△", "?"][mark as usize]) }
                                    }
                                }
                            }
                        }
                    }
                }
                p #near { "Click a node for its script. Drag to pan, and scroll to zoom." }
                p { "Rounded: a start. Dashed: never reached, or never taken. A sign: a problem." }
            }
        }
    }
}

fn line(file: usize, row: &Row, routes: &mut Routes) -> Markup {
    let marks: BTreeSet<Mark> = row.marks().collect();
    let number = (row.number > 0).then_some(row.number);
    let text = html! { i { @if let Some(number) = number { (number) } } span { (shown(row.text)) } };
    let Some(worst) = marks.first() else { return html! { div.row.plain { (text) } } };
    html! {
        details.line.(worst.class()) id=[number.map(|number| format!("f{file}-{number}"))] {
            summary.row { (text) @for mark in &marks { (mark.badge()) } }
            @for judged in &row.judged {
                div.why {
                    @if row.judged.len() > 1 { p { (Mark::of(judged).badge()) " " q { (shown(&judged.text)) } } }
                    @match &judged.verdict {
                        Verdict::Reached { route } => (routes.add(route)),
                        Verdict::Impossible { reason } | Verdict::Undecided { reason } => p.reason { (prose(reason)) },
                    }
                    @if let Some(id) = &judged.id { small { (shown(id)) } }
                }
            }
            @for (mark, problem) in &row.problems {
                div.why { p { (mark.badge()) " " (prose(&problem.message)) } (routes.add(&problem.route)) }
            }
        }
    }
}

fn status(node: &GraphNode) -> &'static str {
    match node.status {
        NodeStatus::Failing => "can fail",
        NodeStatus::Unreached => "never reached",
        NodeStatus::Reached if node.is_start => "a start",
        NodeStatus::Reached => "",
    }
}

/// Spells out the characters that would be invisible, or would reorder the text round them.
fn shown(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in printable(text).chars() {
        match character {
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => shown.extend(character.escape_unicode()),
            _ => shown.push(character),
        }
    }
    shown
}

/// Sets what is between backticks as code, if they pair up.
fn prose(text: &str) -> Markup {
    let text = shown(text);
    html! {
        @if text.matches('`').count() % 2 == 1 { (text) } @else {
            @for (index, part) in text.split('`').enumerate() {
                @if index % 2 == 1 { code { (part) } } @else { (part) }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With this text in every place that takes one.
    fn page(text: &str, line: u32, sources: &[(&str, &str)]) -> String {
        let own = || text.to_string();
        let judged = |verdict| JudgedLine {
            file: own(),
            line,
            id: Some(own()),
            kind: LineKind::Line,
            node: own(),
            text: own(),
            verdict,
        };
        let report = Report {
            lines: vec![judged(Verdict::Reached { route: own() }), judged(Verdict::Impossible { reason: own() })],
            failures: vec![Problem { file: own(), line, message: own(), route: own() }],
            assumptions: vec![own()],
            ..Report::default()
        };
        let node = GraphNode { name: own(), file: own(), line, status: NodeStatus::Failing, is_start: true };
        let graph = Graph { nodes: vec![node], edges: [((0, 0), true)].into() };
        Page { title: text, command: text, report: &report, graph: &graph, sources }.html()
    }

    #[test]
    fn text_never_becomes_markup() {
        let text = "</script><!--<img onerror=\"x\">`<b>`\u{202e}\0\x1b";
        let (hostile, harmless) = (page(text, 1, &[(text, text)]), page("`a`", 1, &[("`a`", "a")]));
        assert!(hostile.starts_with(OPENING));
        assert_eq!(hostile.matches('<').count(), harmless.matches('<').count());
        let (visible, _) = hostile.split_once("<script").unwrap();
        assert!(!visible.contains(['\u{202e}', '\0', '\x1b']) && !visible.contains("onerror=\""));
    }

    #[test]
    fn entries_share_a_row_only_if_they_have_a_line_number() {
        let rows = |line, sources| page("a", line, sources).matches("<details class=\"line").count();
        assert_eq!([rows(1, &[("a", "b")]), rows(9, &[("a", "b")]), rows(9, &[]), rows(0, &[])], [1, 1, 1, 2]);
    }

    #[test]
    fn a_route_keeps_only_what_the_last_one_lacks() {
        let mut routes = Routes::default();
        for route in ["@🐐,é", "@🐐,è", ""] {
            routes.add(route);
        }
        assert_eq!(routes.packed, [(0, "'@🐐,é'".into()), (5, "è'".into()), (0, String::new())]);
    }
}
