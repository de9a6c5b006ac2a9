//! Gathers nodes by title, names the members of groups, and settles whose visits are counted.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::check::Symbols;
use super::tree::Node;
use crate::compile::{Problems, Quirk, Request, place};
use crate::source::{Problem, Severity, SourceFile};

pub const OVERLOOKED_VISITS: Quirk =
    Quirk { name: "overlooked-visits", effect: "`visited` in a `when:` header, or within a call, has no node counted" };

/// By name, in source order. A group's members follow its title.
pub struct Outline<'a>(pub IndexMap<String, Entry<'a>, FxBuildHasher>);

/// A node or a group, which a jump can go to.
pub struct Entry<'a> {
    pub content: Content<'a>,
    pub is_counted: bool,
}

pub enum Content<'a> {
    Node(&'a Node<'a>),
    Group(Vec<(String, &'a Node<'a>)>),
}

impl<'a> Outline<'a> {
    pub fn of(nodes: &'a [Node<'a>], symbols: &Symbols, request: &Request, problems: &mut Problems) -> Self {
        let mut titles = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
        nodes.iter().for_each(|node| titles.entry(node.title.text).or_default().push(node));
        let asked: FxHashSet<_> = symbols.visited.iter().map(|name| name.text).collect();
        let overlooked: FxHashMap<_, _> = symbols.overlooked.iter().map(|name| (name.text, name.span)).collect();
        let mut outline = Self(IndexMap::default());
        let mut add = |name: String, content, node: &Node, tracking: Option<bool>, problems: &mut Problems| {
            let missed = overlooked.get(&*name).filter(|_| tracking.is_none() && !asked.contains(&*name));
            problems.extend(missed.map(|&span| {
                let message =
                    format!("the game will count no visit to `{name}`, since its compiler does not look here");
                Problem::warning(span, message).help(format!("give `{name}` the header `tracking: always`"))
            }));
            let is_counted =
                tracking.unwrap_or(asked.contains(&*name)) || (missed.is_some() && !request.has(OVERLOOKED_VISITS));
            if let (index, Some(_)) = outline.0.insert_full(name, Entry { content, is_counted }) {
                let name = outline.0.get_index(index).map_or("", |(name, _)| name);
                problems.error(node.subtitle.unwrap_or(node.title).span, format!("another node is named `{name}`"));
            }
        };
        for (title, nodes) in titles {
            problems.extend(clashes(&nodes, &request.files));
            if nodes[0].when.is_empty() {
                add(title.into(), Content::Node(nodes[0]), nodes[0], nodes[0].tracking, problems);
                continue;
            }
            let name = |number: usize, node: &Node| match node.subtitle {
                Some(subtitle) => format!("{title}.{}", subtitle.text),
                None => format!("{title}#{number}"),
            };
            let members: Vec<_> = (1..).zip(&nodes).map(|(number, &node)| (name(number, node), node)).collect();
            let always = nodes.iter().any(|node| node.tracking == Some(true)).then_some(true);
            let never = nodes.iter().all(|node| node.tracking == Some(false)).then_some(false);
            add(title.into(), Content::Group(members.clone()), nodes[0], always.or(never), problems);
            for (name, node) in members {
                add(name, Content::Node(node), node, node.subtitle.and(node.tracking), problems);
            }
        }
        outline.warn_of_unknown_names(symbols, problems);
        outline
    }

    fn warn_of_unknown_names(&self, symbols: &Symbols, problems: &mut Problems) {
        // A node that did not parse is missing here, and has been reported.
        if problems.has_errors() {
            return;
        }
        let named = symbols.mentioned.iter().chain(symbols.all_visited());
        for name in named.filter(|name| !self.0.contains_key(name.text)) {
            let names = self.0.keys().map(String::as_str);
            let help = problems.suggest(Severity::Warning, name.text, names);
            problems.add(Problem::warning(name.span, format!("there is no node `{}`", name.text)).maybe_help(help));
        }
    }
}

/// Nodes may share a title only if each has a `when:`.
fn clashes<'n>(nodes: &'n [&Node], files: &'n [Rc<SourceFile>]) -> impl Iterator<Item = Problem> + 'n {
    let first = nodes[0];
    nodes[1..].iter().filter(|node| node.when.is_empty() || first.when.is_empty()).map(move |node| {
        let message = format!("the node at {} has this title already", place(files, first.title.span));
        Problem::error(node.title.span, message).help("rename one, or make them a group: give each a `when:` header")
    })
}
