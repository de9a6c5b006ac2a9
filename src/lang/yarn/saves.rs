//! The names under which Yarn Spinner saves visit counts, `once` flags and pick counts.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::lower::{Owner, Owners};
use super::runtime::{VISITED_COUNT, split_hidden};
use crate::bytecode::Unit;
use crate::compile::SAVE_PREFIX;

const YARN_PREFIX: &str = "$Yarn.Internal.";
const ONCE: &str = "Once.";
const VISITS: &str = "Visiting.";
const PICKS: &str = "Content.ViewCount.";

/// Whether Yarn Spinner made a variable up.
pub fn is_internal(variable: &str) -> bool {
    variable.starts_with(YARN_PREFIX)
}

/// If a variable is a `once` flag, the id of its line or block.
pub fn once_id(variable: &str) -> Option<&str> {
    variable.strip_prefix(YARN_PREFIX)?.strip_prefix(ONCE)
}

/// The other way round.
pub fn once_flag(id: &str) -> String {
    format!("{YARN_PREFIX}{ONCE}{id}")
}

/// The id of the candidate whose picks a variable counts.
pub fn picked_id(variable: &str) -> Option<&str> {
    variable.strip_prefix(YARN_PREFIX)?.strip_prefix(PICKS)
}

/// The other way round.
pub fn pick_counter(id: &str) -> String {
    format!("{YARN_PREFIX}{PICKS}{id}")
}

/// The name of the variable that counts a node's visits.
pub fn visit_count(node: &str) -> String {
    format!("{YARN_PREFIX}{VISITS}{node}")
}

/// The node whose visits a variable counts.
pub fn visited_node(variable: &str) -> Option<&str> {
    variable.strip_prefix(YARN_PREFIX)?.strip_prefix(VISITS)
}

/// See [`crate::compile::Language::saved_names`].
///
/// A line or block with no id is named by a checksum of its words, so that after an edit a save does not set another
/// block's flag. With no sources there are no owners, so it is named by its position and a checksum of this build.
pub fn names(unit: &Unit, owners: Owners) -> Vec<(String, String)> {
    let (owners, build, mut repeats) = (FxHashMap::from_iter(owners), xxh3_64(&unit.code), FxHashMap::default());
    let mut saved = |name: &str| {
        if let Some(node) =
            name.strip_prefix(VISITED_COUNT).and_then(|rest| rest.strip_prefix("(\"")?.strip_suffix("\")"))
        {
            return Some(visit_count(node));
        }
        let (which, node) = split_hidden(name)?;
        let kind = [("once ", ONCE), ("picks ", PICKS)].iter().find(|(start, _)| which.starts_with(start))?.1;
        let node = node.trim_end_matches(')').split('#').next()?;
        let words = match owners.get(name) {
            Some(Owner::Id(id)) => return Some(format!("{YARN_PREFIX}{kind}{id}")),
            Some(Owner::Words(words)) => *words,
            None => build,
        };
        let saved = format!("{SAVE_PREFIX}{kind}{node}.{:08x}", words as u32);
        let count: &mut usize = repeats.entry(saved.clone()).or_default();
        *count += 1;
        Some(if *count == 1 { saved } else { format!("{saved}.{count}") })
    };
    unit.globals.iter().filter_map(|global| Some((global.name.clone(), saved(&global.name)?))).collect()
}

pub fn why_unmatched(name: &str) -> Option<&'static str> {
    name.strip_prefix(YARN_PREFIX).is_some_and(|rest| rest.starts_with(ONCE) || rest.starts_with(PICKS)).then_some(
        "for a block, or a line with no `#line:` tag, or a group's member with no `subtitle:`, Yarn Spinner makes up \
         an id. That is a checksum over the path that it compiled, so it matches a source only by luck",
    )
}
