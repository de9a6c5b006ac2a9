//! The third pass: resolves links to their nodes, and gives each block its id.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::flatten::Flat;
use super::semantics::VISITED;
use super::tree::ExpressionKind;
use crate::compile::{GameInfo, Problems, place};
use crate::source::{Problem, Severity, SourceFile, Span};

/// Gives the id of each block.
pub fn link(flat: &mut Flat, files: &[Rc<SourceFile>], problems: &mut Problems) -> Vec<u128> {
    let mut nodes = FxHashMap::default();
    for &(title, step) in &flat.nodes {
        let &mut (first, _) = nodes.entry(title.text).or_insert((title.span, step));
        if first != title.span {
            let problem = Problem::error(title.span, format!("there is already a node called `{}`", title.text));
            problems.add(problem.help(format!("rename it, or the one at {}", place(files, first))));
        }
    }
    for &(label, target) in &flat.links {
        match nodes.get(target.text) {
            Some(&(_, step)) => flat.labels[label.0] = step,
            None => {
                let problem = no_such_node(Severity::Error, target.text, target.span, flat, problems);
                let elsewhere = "write it, or name the file that holds it as well";
                problems.add(if problem.help.is_some() { problem } else { problem.help(elsewhere) });
            }
        }
    }
    block_ids(flat, files, problems)
}

/// Warns of calls that are legal, but probably typos.
pub fn check_calls(flat: &Flat, game: &GameInfo, problems: &mut Problems) {
    let titles: FxHashSet<_> = flat.nodes.iter().map(|(title, _)| title.text).collect();
    let mut seen = FxHashSet::from_iter([VISITED]);
    for call in &flat.calls {
        let function = call.function;
        if let (VISITED, [argument]) = (function.text, &call.arguments[..])
            && let ExpressionKind::Str(node) = argument.kind
            && !titles.contains(node)
        {
            problems.add(no_such_node(Severity::Warning, node, argument.span, flat, problems));
        }
        if seen.insert(function.text)
            && let Some(warning) = game.near_miss(function.text, function.span, [VISITED])
        {
            problems.add(warning);
        }
    }
}

fn no_such_node(severity: Severity, name: &str, span: Span, flat: &Flat, problems: &Problems) -> Problem {
    let titles = flat.nodes.iter().map(|(title, _)| title.text);
    let help = problems.suggest(severity, name, titles);
    Problem { severity, span, message: format!("there is no node called `{name}`"), help }
}

/// Blocks with no `#dialogRef` take the lowest ids that are free.
fn block_ids(flat: &Flat, files: &[Rc<SourceFile>], problems: &mut Problems) -> Vec<u128> {
    let mut taken = FxHashMap::default();
    for id in flat.blocks.iter().filter_map(|&(_, id)| id) {
        let first = *taken.entry(id.number).or_insert(id.span);
        if first != id.span {
            let problem = Problem::error(id.span, format!("another line has the `#dialogRef` {:x}", id.number));
            problems.add(problem.help(format!("change it, or the one at {}", place(files, first))));
        }
    }
    let mut free = (0..).filter(|number| !taken.contains_key(number));
    flat.blocks.iter().filter_map(|(_, id)| id.map(|id| id.number).or_else(|| free.next())).collect()
}
