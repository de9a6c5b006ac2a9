//! The warning for a variable that is read and never set.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::Problems;
use super::near::{NearNames, is_sibling};
use super::uses::{Read, Uses, warning};
use crate::source::{Severity, nearest};

/// The remedy for a variable that a game may set.
pub const SET_OR_LIST: &str = "set it, or if the game does, list it under `[variables]` in a host file";

/// The remedy for a variable that has a declaration.
pub const SET_OR_START: &str = "set it, or give it a value where it is declared";

/// Which unset variables to warn of. The likelier it is that the game sets a variable, the more evidence is needed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Suspects {
    All,
    /// Typos, and variables that are read in one place only. One that the game sets is mostly read in several, or is
    /// named like one that is.
    TyposAndLoneReads,
    /// Only those whose name is one typo away from a name that is set.
    Typos,
}

impl Uses {
    /// Warns once of each variable. `remedy` is the help where no typo is found. Gives the names that it suggested.
    pub fn warn(&self, suspects: Suspects, remedy: &str, problems: &mut Problems) -> FxHashSet<&str> {
        /// Up to this many names are compared one by one, which also finds a name that is two or three typos away.
        const FEW: usize = 2000;
        let index = LazyCell::new(|| NearNames::new(self.names()));
        let unset =
            self.reads.iter().filter(|(key, _)| !self.written.contains_key(*key) && !self.excused.contains(*key));
        let spares_repeats = suspects == Suspects::TyposAndLoneReads;
        let read_often = unset.clone().filter(|(_, read)| spares_repeats && read.is_repeated);
        let families: FxHashSet<_> = read_often.filter_map(|(_, read)| family(&read.name)).collect();
        let mut suggested = FxHashSet::default();
        for (_, Read { name, span, is_repeated }) in unset {
            let needs_near = suspects == Suspects::Typos || (spares_repeats && *is_repeated);
            let near = match self.written.len() {
                _ if needs_near => nearest(name, index.around(name).filter(|near| !is_sibling(name, near))),
                _ if problems.is_full(Severity::Warning) => None,
                ..=FEW => nearest(name, self.names()),
                _ => nearest(name, index.around(name)),
            };
            if near.is_some() || !(needs_near || family(name).is_some_and(|family| families.contains(family))) {
                problems.add(warning(name, "read and never set", *span, near, remedy));
                suggested.extend(near);
            }
        }
        suggested
    }

    fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.written.values().map(String::as_str)
    }
}

/// The prefix that `$drinkScoreIvy` shares with `$drinkScoreJo`, which is too long to be chance.
fn family(name: &str) -> Option<&str> {
    name.get(..10)
}
