//! The engines' profiles: data that the parser, both back ends and both runtimes read.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{LazyLock, OnceLock};

use encoding_rs::Encoding;
use include_dir::{Dir, include_dir};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::wildcards;
use crate::compile::{NO_ENGINE, Quirk};
use crate::source::SourceFile;
use crate::vm::Builtin;

/// Starts the names of the functions and the globals that only stand-ins are meant to use.
pub const PRIVATE: &str = "scriptdbg::";

pub const PARENT_CHAIN: Quirk =
    Quirk { name: "parent-chain", effect: "`Parent::` goes on along the method chain when no package lies beneath" };

static STAND_INS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/lang/torque/engine/stand_ins");

/// The first is the profile for scripts with no engine.
pub static ENGINES: LazyLock<Vec<Engine>> = LazyLock::new(|| {
    let mut profiles: Table = include_str!("profiles.toml").parse().expect("the profiles are TOML");
    let names: Vec<_> = profiles.keys().cloned().collect();
    let read = |name: String| {
        let mut profile = profiles[&name].clone();
        if let Some(like) = profile.get("like").and_then(Value::as_str) {
            profile = laid_over(profiles[like].clone(), profile);
        }
        profiles[&name] = profile.clone();
        Engine { name, ..profile.try_into().expect("each profile has the keys of an engine") }
    };
    names.into_iter().map(read).collect()
});

/// The JavaScript runtime gets the serialised fields. The others are only needed to compile.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Engine {
    pub name: String,
    #[serde(skip_serializing)]
    like: String,
    #[serde(skip_serializing)]
    pub title: String,
    #[serde(skip_serializing)]
    pub encoding: Option<&'static Encoding>,
    /// The scripts that a game may start with. The first that exists is run.
    #[serde(skip_serializing)]
    pub entries: Vec<String>,
    /// The files of stand-ins. A later file's functions replace an earlier one's.
    #[serde(skip_serializing)]
    stand_ins: Vec<String>,
    /// The command line for a game that can run with no window.
    #[serde(skip_serializing)]
    pub server_args: String,
    #[serde(skip_serializing)]
    pub mods: Mods,
    /// The folder of the mod that lies beneath all others.
    #[serde(skip_serializing)]
    pub base_mod: Option<String>,
    /// The folder that mods go in.
    #[serde(skip_serializing)]
    pub add_ons: Option<String>,
    /// Globals that are read by calling a function.
    #[serde(skip_serializing)]
    computed: BTreeMap<String, String>,
    /// Built-ins that it does not have.
    pub lacks: Vec<String>,
    /// The first id for objects other than datablocks.
    pub first_id: i32,
    /// The objects that it makes as it starts, which take the ids just below `first_id`. The first is the root group,
    /// and the second the group of datablocks.
    pub objects: Vec<String>,
    /// A file runs at each `exec`, and not only the first.
    pub execs_again: bool,
    /// `exec(path, true)` makes no calls, functions or objects.
    pub quiet_exec: bool,
    /// `Parent::` goes on along the method chain.
    #[serde(skip_serializing)]
    pub parent_chain: bool,
    /// Deactivating a package deactivates those above it.
    pub deactivates_later: bool,
    /// A function that ends with no `return` gives the text that it last worked on.
    #[serde(skip_serializing)]
    pub leaves_results: bool,
    /// How many significant digits a number has as text. An integer with more is held as text. With None, whole numbers
    /// keep all their digits.
    pub digits: Option<usize>,
    /// Variables hold 32-bit floats, and arguments and results are passed as text.
    pub narrow: bool,
    pub integers: Integers,
    /// Division by zero gives infinity, and not 0.
    pub divides_by_zero: bool,
    #[serde(skip_serializing)]
    pub counts_bytes: bool,
    /// To `getSubStr`, a length of -1 means the rest.
    pub rest_at_minus_one: bool,
    /// `strpos(x, "")` is 0, and not -1.
    pub finds_empty_text: bool,
    /// `"1027 4 5"` is the object 1027.
    pub id_tails: bool,
    /// An object is not made if its `: Source` is missing.
    pub needs_source: bool,
    /// The letters that name the words of a text, as in `%position.z`.
    pub parts: Vec<String>,
    pub writes_parts: bool,
    pub lehmer_random: bool,
    /// An unknown function is counted, and gives no warning.
    pub counts_misses: bool,
    /// The classes, listed under their parents. `*` in a name matches anything.
    pub classes: BTreeMap<String, Vec<String>>,
    #[serde(skip)]
    pub builtins: OnceLock<Vec<Builtin>>,
    /// Each class's parent, by the folded name of the class.
    #[serde(skip)]
    parents: OnceLock<FxHashMap<String, String>>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mods {
    /// Mods are laid over one another, so a path omits the mod's name.
    #[default]
    Folders,
    /// Likewise, and so are the `.vl2` archives in them.
    Overlay,
    /// Each under its own name.
    Beside,
}

/// What bit operators give.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Integers {
    #[default]
    Unsigned,
    /// The operators, and `%`, work on unsigned operands, and the result is signed.
    Signed32,
    Signed64,
}

impl Engine {
    pub fn is_some(&self) -> bool {
        self.name != NO_ENGINE
    }

    pub fn stand_ins(&self) -> Rc<SourceFile> {
        let files = self.stand_ins.iter().filter_map(|name| STAND_INS.get_file(format!("{name}.tscript")));
        Rc::new(SourceFile::new("(stand-ins)", &files.filter_map(|file| file.contents_utf8()).collect::<String>()))
    }

    /// The function that gives a global's value.
    pub fn computing(&self, global: &str) -> Option<&str> {
        let (_, function) = self.computed.iter().find(|(name, _)| name.eq_ignore_ascii_case(global))?;
        Some(function.as_str()).filter(|function| !function.is_empty())
    }

    pub fn parent_class(&self, class: &str) -> Option<&str> {
        let pairs =
            || self.classes.iter().flat_map(|(parent, children)| children.iter().map(move |child| (child, parent)));
        let parents = self
            .parents
            .get_or_init(|| pairs().map(|(child, parent)| (child.to_ascii_lowercase(), parent.clone())).collect());
        let by_pattern = || {
            pairs().find(|(child, _)| child.contains('*') && wildcards::fits(class, child)).map(|(_, parent)| parent)
        };
        parents.get(&class.to_ascii_lowercase()).or_else(by_pattern).map(String::as_str)
    }

    /// The index of the word that a field's name stands for.
    pub fn part(&self, field: &str) -> Option<usize> {
        let letter = field.parse::<char>().ok()?.to_ascii_lowercase();
        self.parts.iter().find_map(|letters| letters.find(letter))
    }

    /// Whether an integer has too many digits to be held as a number.
    pub fn is_long(&self, integer: f64) -> bool {
        self.digits.is_some_and(|digits| integer.abs() >= 10_f64.powi(digits as i32))
    }
}

fn laid_over(base: Value, own: Value) -> Value {
    let (Value::Table(mut merged), Value::Table(own)) = (base, own.clone()) else { return own };
    for (key, value) in own {
        let value = match merged.remove(&key) {
            Some(old) => laid_over(old, value),
            None => value,
        };
        merged.insert(key, value);
    }
    merged.into()
}
