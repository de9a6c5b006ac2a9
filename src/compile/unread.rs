//! The warnings for a variable that is never read, and for two that only letter case tells apart.

use rustc_hash::{FxHashMap, FxHashSet};

use super::near::NearNames;
use super::unset::{is_sibling, warning};
use super::{Problems, Uses};
use crate::source::{Span, nearest};

pub(super) struct Origin {
    span: Span,
    is_declared: bool,
    writes: usize,
    /// Some write builds on its old value.
    is_updated: bool,
}

impl Origin {
    /// Such care is mostly taken for the game's code, which we do not see.
    fn is_kept_up(&self) -> bool {
        self.is_updated || self.writes >= 3
    }
}

impl Uses {
    pub fn declare_at(&mut self, name: &str, span: Span) {
        self.origin(name, span).is_declared = true;
    }

    /// A write that `updates` builds on the old value, which is not told as a read.
    pub fn write_at(&mut self, name: &str, span: Span, updates: bool) {
        let origin = self.origin(name, span);
        origin.writes += 1;
        origin.is_updated |= updates;
    }

    fn origin(&mut self, name: &str, span: Span) -> &mut Origin {
        self.write(name);
        self.origins.entry(self.key(name)).or_insert(Origin { span, is_declared: false, writes: 0, is_updated: false })
    }

    /// Leaves out those in `suggested`, whose reads are the slips. `remedy` says what to do if it is no slip.
    pub fn warn_of_unread(&self, suggested: &FxHashSet<&str>, remedy: &str, problems: &mut Problems) {
        let is_read = |name: &str| self.reads.contains_key(name);
        let declared = self.origins.iter().filter(|(_, origin)| origin.is_declared).map(|(name, _)| name);
        let known = declared.chain(self.reads.keys()).map(String::as_str);
        let index = NearNames::new(known);
        let mut spellings = FxHashMap::default();
        for (name, origin) in self.origins.iter().filter(|(name, _)| is_read(name)) {
            let first = *spellings.entry(name.to_lowercase()).or_insert(name);
            if first != name && !origin.is_declared {
                problems.add(warning(name, "a second variable of this spelling", origin.span, Some(first), remedy));
            }
        }
        let is_spared = |name: &str| is_read(name) || suggested.contains(name) || self.excused.contains(name);
        for (name, origin) in self.origins.iter().filter(|(name, _)| !is_spared(name)) {
            let near = nearest(name, index.around(name).filter(|near| !origin.is_declared && !is_sibling(name, near)));
            let fault = if origin.is_declared { "declared and never read" } else { "set and never read" };
            if near.is_some() || !origin.is_kept_up() {
                problems.add(warning(name, fault, origin.span, near, remedy));
            }
        }
    }
}
