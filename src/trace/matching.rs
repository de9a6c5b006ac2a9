//! Matches the lines, nodes and globals of a trace's program with those of a build of its sources, which lacks the ids
//! that Yarn Spinner's compiler made up.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::act::Act;
use super::event::ShownLine;
use super::script::{Candidate, Script};
use super::values::{same_command, same_texts, same_value};
use crate::compile::Lines;
use crate::host::Game;
use crate::lang::traced::{kept_for_members, split_hidden, split_kept, unnamed_member};

pub struct Matching<'a> {
    lines: Option<&'a Lines>,
    /// The ids of the lines in the sources.
    ids: FxHashSet<String>,
    /// Our name for each member of a group that the two builds name differently.
    nodes: FxHashMap<String, String>,
    globals: Vec<Option<u32>>,
    /// The globals of the trace's program that were found by an id, and not by their position.
    identified: FxHashSet<u32>,
}

impl<'a> Matching<'a> {
    pub fn new(theirs: &Script, lines: Option<&'a Lines>, ours: &Script) -> Self {
        let (old, new) = (theirs.game.vm().image(), ours.game.vm().image());
        let nodes = members(&theirs.game, &ours.game);
        let by_position = |name: &str| match split_hidden(name) {
            Some((which, node)) => {
                new.global(&format!("({which} of {})", nodes.get(node).map_or(node, String::as_str)))
            }
            None => new.global(name),
        };
        let of_members = kept_for_members(new);
        let of_member = |name| {
            let (kind, member) = split_kept(name)?;
            of_members.get(&(kind.into(), nodes.get(member)?.clone()))
        };
        let by_id = theirs.kept.iter();
        let by_id =
            by_id.filter_map(|(name, &global)| Some((global, *ours.kept.get(name).or_else(|| of_member(name))?)));
        let by_id: FxHashMap<_, _> = by_id.collect();
        let taken: FxHashSet<_> = by_id.values().collect();
        let globals = (0..).zip(&old.globals).map(|(at, global)| {
            by_id
                .get(&at)
                .copied()
                .or_else(|| by_position(&global.name).filter(|counterpart| !taken.contains(counterpart)))
        });
        let (globals, ids) = (globals.collect(), ours.game.line_ids().map(|(id, _)| id.into()).collect());
        Self { lines, ids, nodes, globals, identified: by_id.into_keys().collect() }
    }

    pub fn node<'n>(&'n self, name: &'n str) -> &'n str {
        self.nodes.get(name).map_or(name, String::as_str)
    }

    pub fn global(&self, theirs: u32) -> Option<u32> {
        *self.globals.get(theirs as usize)?
    }

    /// Finds our candidate for one of theirs: by its id, or else by its words, or else by its position.
    pub fn candidate(&self, theirs: &Candidate, ours: &[Candidate]) -> Option<usize> {
        let counterpart = theirs.counter.and_then(|counter| self.global(counter));
        let placed = ours.iter().position(|candidate| candidate.counter == counterpart && counterpart.is_some());
        let label = self.node(&theirs.label);
        match placed {
            Some(at) if ours[at].label == label || theirs.counter.is_some_and(|it| self.identified.contains(&it)) => {
                placed
            }
            _ => ours.iter().position(|candidate| candidate.label == label).or(placed),
        }
    }

    /// Whether it is the same line of the script, whatever its values. One with no tag is known by its words.
    pub fn is_line(&self, theirs: &ShownLine, ours: &ShownLine) -> bool {
        match self.lines.and_then(|lines| lines.texts.get(&theirs.id)) {
            _ if self.ids.contains(&theirs.id) => theirs.id == ours.id,
            None => ours.id.is_empty() && theirs.values.len() == ours.values.len(),
            Some(_) => {
                theirs.text == ours.text
                    || (!theirs.values.is_empty() && without_values(theirs) == without_values(ours))
            }
        }
    }

    pub fn same_line(&self, theirs: &ShownLine, ours: &ShownLine) -> bool {
        self.is_line(theirs, ours) && theirs.available == ours.available && same_texts(&theirs.values, &ours.values)
    }

    pub fn same_act(&self, theirs: &Act, ours: &Act) -> bool {
        match (theirs, ours) {
            (Act::Line(theirs), Act::Line(ours)) => self.same_line(theirs, ours),
            (Act::Options(theirs), Act::Options(ours)) => {
                theirs.len() == ours.len() && theirs.iter().zip(ours).all(|(a, b)| self.same_line(a, b))
            }
            (Act::Command(theirs), Act::Command(ours)) => same_command(theirs, ours),
            (Act::Write(name, value), Act::Write(ours, own)) => name == ours && same_value(value, own),
            (Act::Call(theirs), Act::Call(ours)) => theirs == ours,
            (Act::End, Act::End) | (Act::Failure(_), Act::Failure(_)) => true,
            _ => false,
        }
    }
}

/// The text of a line without the values that were filled in.
fn without_values(shown: &ShownLine) -> String {
    shown.values.iter().fold(shown.text.clone(), |text, value| text.replacen(value, "", 1))
}

/// Pairs the members of node groups. An unchanged member is found by its place in the sources, and the edited ones are
/// paired in order.
fn members(theirs: &Game, ours: &Game) -> FxHashMap<String, String> {
    fn all(game: &Game) -> impl Iterator<Item = (&str, &str, Option<(String, u32)>)> {
        game.vm().image().nodes().filter_map(|(_, node)| {
            let end = game.place_near(node.code.end - 1).map(|place| (place.file, place.start.line));
            Some((unnamed_member(&node.name)?, node.name.as_str(), end))
        })
    }
    let placed: FxHashMap<_, _> = all(ours).filter_map(|(_, name, end)| Some((end?, name))).collect();
    let mut matching: FxHashMap<_, _> =
        all(theirs).filter_map(|(_, name, end)| Some((name, *placed.get(&end?)?))).collect();
    let (taken, mut edited) =
        (matching.values().copied().collect::<FxHashSet<_>>(), FxHashMap::<_, VecDeque<_>>::default());
    for (title, name, _) in all(ours).filter(|(_, name, _)| !taken.contains(name)) {
        edited.entry(title).or_default().push_back(name);
    }
    for (title, name, _) in all(theirs) {
        if !matching.contains_key(name) {
            matching.extend(edited.get_mut(title).and_then(VecDeque::pop_front).map(|counterpart| (name, counterpart)));
        }
    }
    matching.into_iter().map(|(theirs, ours)| (theirs.into(), ours.into())).collect()
}
