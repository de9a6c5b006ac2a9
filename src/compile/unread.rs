//! The warnings for a variable that is never read, and for two that only letter case tells apart.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Problems;
use super::near::{NearNames, is_sibling};
use super::uses::{Definition, Uses, warning};
use crate::source::nearest;

impl Definition {
    /// Whether it is updated or often set. The game's own code, which we do not see, probably reads such a variable.
    fn is_maintained(&self) -> bool {
        self.is_updated || self.writes >= 3
    }
}

impl Uses {
    /// Skips the names in `suggested`, which other warnings gave as the fix for a misspelt read. `remedy` is the help
    /// where no typo is found.
    pub fn warn_of_unread(&self, suggested: &FxHashSet<&str>, remedy: &str, problems: &mut Problems) {
        let is_read = |name: &str| self.reads.contains_key(name);
        let declared = self.definitions.iter().filter(|(_, definition)| definition.is_declared).map(|(name, _)| name);
        let known = declared.chain(self.reads.keys()).map(String::as_str);
        let index = NearNames::new(known);
        let mut spellings = FxHashMap::default();
        for (name, definition) in self.definitions.iter().filter(|(name, _)| is_read(name)) {
            let first = *spellings.entry(name.to_lowercase()).or_insert(name);
            if first != name && !definition.is_declared {
                problems.add(warning(name, "a second variable of this spelling", definition.span, Some(first), remedy));
            }
        }
        let is_spared = |name: &str| is_read(name) || suggested.contains(name) || self.excused.contains(name);
        for (name, definition) in self.definitions.iter().filter(|(name, _)| !is_spared(name)) {
            let near =
                nearest(name, index.around(name).filter(|near| !definition.is_declared && !is_sibling(name, near)));
            let fault = if definition.is_declared { "declared and never read" } else { "set and never read" };
            if near.is_some() || !definition.is_maintained() {
                problems.add(warning(name, fault, definition.span, near, remedy));
            }
        }
    }
}
