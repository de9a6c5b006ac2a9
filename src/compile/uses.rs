//! The reads and writes of variables, as a front end finds them. `unset` and `unread` turn them into warnings.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::GameInfo;
use crate::source::{Problem, Span, shorten};

/// The reads and writes of the variables of one scope.
#[derive(Default)]
pub struct Uses {
    /// Names ignore ASCII case.
    folds: bool,
    /// By folded name: the first read.
    pub(super) reads: IndexMap<String, Read, FxBuildHasher>,
    /// By folded name: the first spelling.
    pub(super) written: IndexMap<String, String, FxBuildHasher>,
    /// By folded name: the declaration, or else the first write, where the front end tells it.
    pub(super) definitions: IndexMap<String, Definition, FxBuildHasher>,
    /// Variables that unseen code may set or read, which are not warned of.
    pub(super) excused: FxHashSet<String>,
}

pub(super) struct Read {
    pub name: String,
    pub span: Span,
    /// The variable is read in another place too.
    pub is_repeated: bool,
}

pub(super) struct Definition {
    pub span: Span,
    pub is_declared: bool,
    pub writes: usize,
    /// Some write builds on its old value.
    pub is_updated: bool,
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

    pub fn declare_at(&mut self, name: &str, span: Span) {
        self.definition(name, span).is_declared = true;
    }

    /// `updates` means that the write uses the old value, as `+=` does. That does not count as a read.
    pub fn write_at(&mut self, name: &str, span: Span, updates: bool) {
        let definition = self.definition(name, span);
        definition.writes += 1;
        definition.is_updated |= updates;
    }

    fn definition(&mut self, name: &str, span: Span) -> &mut Definition {
        self.write(name);
        self.definitions.entry(self.key(name)).or_insert(Definition {
            span,
            is_declared: false,
            writes: 0,
            is_updated: false,
        })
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

    fn key(&self, name: &str) -> String {
        if self.folds { name.to_ascii_lowercase() } else { name.into() }
    }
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
