//! Calls of engine functions that nothing defines. A whole game calls hundreds, so they are counted and not warned of.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Game;
use crate::source::{Diagnostic, plural, shorten};
use crate::vm::Pc;

/// A script can compute names without end. Those past this many warn instead.
const MOST_NAMES: usize = 10_000;
const NAMED_IN_SUMMARY: usize = 10;

/// Each one's spelling and its first call, by its key. The counts are the VM's, so that they go back in time.
pub(super) type Misses = IndexMap<String, (String, Pc), FxBuildHasher>;

pub struct Missed<'a> {
    pub name: &'a str,
    pub calls: u32,
    pub first: Pc,
}

impl Game {
    /// The most called come first.
    pub fn missed(&self) -> Vec<Missed<'_>> {
        let counted = self.misses.values().zip(self.setup.host.functions.len()..);
        let all =
            counted.map(|((name, first), index)| Missed { name, calls: self.vm.call_count(index), first: *first });
        let mut all: Vec<_> = all.filter(|missed| missed.calls > 0).collect();
        all.sort_by_key(|missed| std::cmp::Reverse(missed.calls));
        all
    }

    pub fn missed_summary(&self) -> Option<Diagnostic> {
        let all = Some(self.missed()).filter(|all| !all.is_empty())?;
        let row =
            |missed: &Missed| format!("\n{:>6}  {} at {}", missed.calls, missed.name, self.place_text(missed.first));
        let rows: String = all.iter().take(NAMED_IN_SUMMARY).map(row).collect();
        let message = format!("calls of {} gave \"\"{rows}", plural(all.len(), "unknown function"));
        let help = "`info missed` in the debugger lists them all; define those that matter in a script or a host file";
        Some(Diagnostic::warning(message).help(help))
    }

    /// The index of the VM's counter for a missed call. None if the call deserves a warning, as one typed at the prompt
    /// does.
    pub(super) fn miss_counter(&mut self, name: &str) -> Option<usize> {
        let (key, pc) = (self.function_key(name), self.written_origin(self.vm.pc()));
        let is_typed = self.vm.in_transaction() && self.place(pc).is_none_or(|place| place.file.starts_with('('));
        if is_typed || (self.misses.len() >= MOST_NAMES && !self.misses.contains_key(&key)) {
            return None;
        }
        let entry = self.misses.entry(key);
        let index = entry.index();
        entry.or_insert_with(|| (shorten(name, 80).into(), pc));
        Some(self.setup.host.functions.len() + index)
    }
}
