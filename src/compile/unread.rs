//! The warnings for a variable that is never read, and for two that only letter case tells apart.

use rustc_hash::{FxHashMap, FxHashSet};

use super::near::NearNames;
use super::unset::{is_sibling, warning};
use super::{Problems, Uses};
use crate::source::{Span, nearest};

pub(super) struct Origin {
    span: Span,
    is_declared: bool,
}

impl Uses {
    /// Before any write.
    pub fn declare_at(&mut self, name: &str, span: Span) {
        self.write(name);
        self.origins.entry(self.key(name)).or_insert(Origin { span, is_declared: true });
    }

    pub fn write_at(&mut self, name: &str, span: Span) {
        self.write(name);
        self.origins.entry(self.key(name)).or_insert(Origin { span, is_declared: false });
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
                problems.add(warning(name, "a variable of its own", origin.span, Some(first), remedy));
            }
        }
        let is_spared = |name: &str| is_read(name) || suggested.contains(name) || self.excused.contains(name);
        for (name, origin) in self.origins.iter().filter(|(name, _)| !is_spared(name)) {
            let near = nearest(name, index.around(name).filter(|near| !origin.is_declared && !is_sibling(name, near)));
            let fault = if origin.is_declared { "declared and never read" } else { "set and never read" };
            problems.add(warning(name, fault, origin.span, near, remedy));
        }
    }
}
