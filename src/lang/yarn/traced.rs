//! What the replay of a trace must know of the code that a story becomes.

use rustc_hash::FxHashMap;

use super::import::is_made_up;
pub use super::project::unity_release;
use super::runtime::{LABEL, LIBRARY, LINE, PICK, VISITED, VISITED_COUNT};
pub use super::runtime::{candidates, split_hidden};
use super::saves::{once_flag, once_id, visit_count};
pub use super::saves::{pick_counter, picked_id};
use crate::compile::Language;
use crate::vm::{Datum, Image};

pub const LANGUAGE: &dyn Language = &super::Yarn;

#[derive(Clone, Copy, PartialEq)]
pub enum Builtin {
    /// Makes a line or an option of a template and its values.
    Text,
    Pick,
    Draw,
    /// Any other function that a game may have its own version of.
    Library,
    Internal,
}

pub fn builtin(name: &str) -> Builtin {
    match name {
        LINE | LABEL => Builtin::Text,
        PICK => Builtin::Pick,
        _ => match LIBRARY.iter().find(|function| function.builtin.name == name) {
            Some(function) if function.draws => Builtin::Draw,
            Some(_) => Builtin::Library,
            None => Builtin::Internal,
        },
    }
}

/// If a node is a group's member with no subtitle, the group's title. Yarn Spinner names such a node by a checksum, and
/// we by its position.
pub fn unnamed_member(node: &str) -> Option<&str> {
    let (title, suffix) = node.split_once(['.', '#'])?;
    (node.contains('#') || is_made_up(suffix)).then_some(title)
}

/// The quirks for sources that are compared with a real game: all of them, since it has its compiler's faults.
pub fn quirks() -> Vec<String> {
    LANGUAGE.quirks().iter().map(|quirk| quirk.name.into()).collect()
}

/// For a build of sources: the globals that are the `once` flags and pick counts of unnamed members. The key is the
/// prefix of the game's name for one, and the member. A group's globals are in the order of its members, and each
/// member's last is its pick count.
pub fn kept_for_members(image: &Image) -> FxHashMap<(String, String), u32> {
    let mut passed = FxHashMap::<_, usize>::default();
    let each = (0..).zip(&image.globals).filter_map(|(index, global)| {
        let (which, title) = split_hidden(&global.name)?;
        let (passed, is_count) = (passed.entry(title).or_default(), which.starts_with("picks"));
        let member = format!("{title}#{}", *passed + 1);
        *passed += usize::from(is_count);
        image.routine_named(&member)?;
        Some(((if is_count { pick_counter("") } else { once_flag("") }, member), index))
    });
    each.collect()
}

/// Splits a game's name for a `once` flag or a pick count into its prefix and the id.
pub fn split_kept(name: &str) -> Option<(&str, &str)> {
    let id = once_id(name).or(picked_id(name))?;
    Some((&name[..name.len() - id.len()], id))
}

/// The count that a call of `visited` or `visited_count` reads. Games of release 2.0 define those themselves, so a
/// trace's answer is treated as a write of that count.
pub fn as_visit_count(function: &str, arguments: &[Datum]) -> Option<String> {
    let (VISITED | VISITED_COUNT, [Datum::Text(node)]) = (function, arguments) else { return None };
    Some(visit_count(node))
}
