//! The warning for a variable that is read and never set. A front end tells it the uses.

use std::cell::LazyCell;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::near::NearNames;
use super::unread::Origin;
use super::{GameInfo, Problems};
use crate::source::{Problem, Severity, Span, nearest, shorten};

/// The remedy for a variable that a game may set.
pub const SET_OR_LIST: &str = "set it, or if the game does, list it under `[variables]` in a host file";

/// The remedy for a variable that has a declaration.
pub const SET_OR_START: &str = "set it, or give it a value where it is declared";

/// Which to warn of. The likelier it is that the game sets a variable, the more evidence is needed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Suspects {
    All,
    /// Also those that are read in one place only. What a game sets is mostly read in several, or is
    /// named like one that is.
    SlipsAndLoneReads,
    /// Those whose name is one slip from a name that is set.
    Slips,
}

/// The reads and writes of the variables of one scope.
#[derive(Default)]
pub struct Uses {
    /// Names ignore ASCII case.
    folds: bool,
    /// By folded name: the first read.
    pub(super) reads: IndexMap<String, Read, FxBuildHasher>,
    /// By folded name: the first spelling.
    written: IndexMap<String, String, FxBuildHasher>,
    /// By folded name: the declaration, or else the first write, where the front end tells it.
    pub(super) origins: IndexMap<String, Origin, FxBuildHasher>,
    /// What may be set or read out of sight, and so is not warned of.
    pub(super) excused: FxHashSet<String>,
}

pub(super) struct Read {
    name: String,
    span: Span,
    /// There is another.
    is_repeated: bool,
}

impl Uses {
    pub fn ignoring_case() -> Self {
        Self { folds: true, ..Self::default() }
    }

    pub fn read(&mut self, name: &str, span: Span) {
        let read = || Read { name: name.into(), span, is_repeated: false };
        let first = self.reads.entry(self.key(name)).or_insert_with(read);
        let is_repeated = first.is_repeated || first.span != span;
        if (span.file, span.start) < (first.span.file, first.span.start) {
            *first = read();
        }
        first.is_repeated = is_repeated;
    }

    pub fn write(&mut self, name: &str) {
        self.written.entry(self.key(name)).or_insert_with(|| name.into());
    }

    /// Notes the variables of the host file, which may leave out the `sigil` of a name.
    pub fn write_from_host(&mut self, game: &GameInfo, sigil: &str) {
        for (name, _) in &game.variables {
            let name = format!("{}{name}", if name.starts_with(sigil) { "" } else { sigil });
            self.write(&name);
            self.excuse(&name);
        }
    }

    pub fn excuse(&mut self, name: &str) {
        self.excused.insert(self.key(name));
    }

    /// Excuses each word of a text that the game is given, as `name` in `<<ask name>>` may tell it to set `$name`.
    pub fn excuse_words(&mut self, text: &str, sigil: &str) {
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        words.for_each(|word| self.excuse(&format!("{sigil}{word}")));
    }

    /// Warns once of each. `remedy` says what to do if it is no slip. Gives the names that it suggested.
    pub fn warn(&self, suspects: Suspects, remedy: &str, problems: &mut Problems) -> FxHashSet<&str> {
        /// Up to this many names, each is compared, which also finds one that is two or three slips away.
        const FEW: usize = 2000;
        let index = LazyCell::new(|| NearNames::new(self.names()));
        let unset =
            self.reads.iter().filter(|(key, _)| !self.written.contains_key(*key) && !self.excused.contains(*key));
        let is_wary = suspects == Suspects::SlipsAndLoneReads;
        let of_the_game = unset.clone().filter(|(_, read)| is_wary && read.is_repeated);
        let families: FxHashSet<_> = of_the_game.filter_map(|(_, read)| family(&read.name)).collect();
        let mut suggested = FxHashSet::default();
        for (_, Read { name, span, is_repeated }) in unset {
            let needs_near = suspects == Suspects::Slips || (is_wary && *is_repeated);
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

    pub(super) fn key(&self, name: &str) -> String {
        if self.folds { name.to_ascii_lowercase() } else { name.into() }
    }
}

/// What `$drinkScoreIvy` shares with `$drinkScoreJo`: a start too long to be chance.
fn family(name: &str) -> Option<&str> {
    name.get(..10)
}

/// Names that are numbered alike, such as `$trigger1` and `$trigger2`, are no slips for each other.
pub(super) fn is_sibling(name: &str, near: &str) -> bool {
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    letters(name).eq_ignore_ascii_case(&letters(near)) && !name.eq_ignore_ascii_case(near)
}

pub(super) fn warning(name: &str, fault: &str, span: Span, near: Option<&str>, remedy: &str) -> Problem {
    let shown = shorten(name, 80);
    let help = match near {
        Some(near) if near.to_lowercase() == name.to_lowercase() => {
            format!("did you mean `{near}`? Letter case counts")
        }
        Some(near) => format!("did you mean `{near}`? If not, {remedy}"),
        None => remedy.into(),
    };
    Problem::warning(span, format!("`{shown}` is {fault}")).help(help)
}
