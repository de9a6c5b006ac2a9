//! The names under which Yarn Spinner saves visit counts, `once` flags and pick counts.

use rustc_hash::FxHashMap;

use super::lower::Owners;
use super::runtime::VISITED_COUNT;
use crate::vm::Image;

const VISITS: &str = "$Yarn.Internal.Visiting.";
const ONCE: &str = "$Yarn.Internal.Once.";
const PICKS: &str = "$Yarn.Internal.Content.ViewCount.";

/// See [`crate::compile::Language::saved_names`].
pub fn names(image: &Image, owners: Owners) -> Vec<(String, String)> {
    let owners: FxHashMap<_, _> = owners.into_iter().collect();
    let saved = |name: &str| {
        if let Some(node) =
            name.strip_prefix(VISITED_COUNT).and_then(|rest| rest.strip_prefix("(\"")?.strip_suffix("\")"))
        {
            return Some(format!("{VISITS}{node}"));
        }
        let prefix = [("(once ", ONCE), ("(picks ", PICKS)].iter().find(|(start, _)| name.starts_with(start))?.1;
        Some(owners.get(name).map_or(String::new(), |id| format!("{prefix}{id}")))
    };
    // Input at the prompt has flags too, which no later run has.
    let own = image.units.iter().take(1).flat_map(|unit| &unit.unit.globals);
    own.filter_map(|global| Some((global.name.clone(), saved(&global.name)?))).collect()
}

pub fn why_unmatched(name: &str) -> Option<&'static str> {
    (name.starts_with(ONCE) || name.starts_with(PICKS)).then_some(
        "for a block, or a line with no `#line:` tag, or a group's member with no `subtitle:`, Yarn Spinner makes up an id. \
         That is a checksum over the path that it compiled, so it matches a source only by luck",
    )
}
