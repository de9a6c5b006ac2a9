//! A host file to start from, with each function and command that the scripts need.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Game;
use super::calls::{toml_key, toml_text};
use super::effects::{plain_value, words_of};
use super::file_parser::VERSION;
use crate::bytecode::{Scalar, Shape, Type};
use crate::compile::{Description, Parameter};
use crate::source::{printable, shorten};
use crate::vm::{Asked, Datum, GameUse, Pc};

const PREFACE: &str = "\
# A stand-in for the game, for --host. Its answers are guesses, for you to correct.
# A function answers with `returns`, `each`, `any`, `eval` or `ask`. It may have `do`, as a command may.";

const TABLE: &str = "\
# State that the game keeps. An `eval` reads bag(\"rope\"), and a `do` assigns to it.
# [tables.bag]
# default = 0";

/// All the uses of one function or command.
#[derive(Default)]
struct Needed {
    name: String,
    /// For each position, the types that are known to be passed.
    arguments: Vec<Vec<Type>>,
    /// The fewest arguments that it is given.
    least: usize,
    /// The types that callers want back.
    results: Vec<Type>,
    places: Vec<Pc>,
}

impl Game {
    pub fn draft_host_file(&self) -> String {
        let descriptions = self.language().descriptions(&self.setup.request);
        let described: FxHashMap<_, _> =
            descriptions.iter().map(|each| ((each.is_command, &*each.name), each)).collect();
        let entries = self.needed().into_iter().map(|((is_command, _), needed)| {
            self.draft_entry(&needed, is_command, described.get(&(is_command, &*needed.name)).copied())
        });
        let starts: Vec<_> = self.starts().iter().map(|node| toml_text(node)).collect();
        let game = (!starts.is_empty()).then(|| {
            let first = toml_key(&self.starts()[0]);
            format!(
                "# What the player can start, and when.\n# [game]\n# starts = [{}]\n# when = {{ {first} = \"true\" }}",
                starts.join(", ")
            )
        });
        let head = format!("{PREFACE}\nversion = {VERSION}");
        [head].into_iter().chain(entries).chain([TABLE.into()]).chain(game).collect::<Vec<_>>().join("\n\n")
    }

    /// Functions first, and then by name.
    fn needed(&self) -> BTreeMap<(bool, String), Needed> {
        let mut all = BTreeMap::<_, Needed>::new();
        for GameUse { pc, what, arguments } in self.vm.game_uses() {
            let (key, name, arguments, result) = match what {
                Asked::Call { name, result } => ((false, self.function_key(&name)), name, arguments, result),
                Asked::Command(text) => {
                    let (name, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
                    let types = words_of(rest).iter().map(|word| self.type_of_word(word, &arguments)).collect();
                    ((true, name.into()), name.into(), types, None)
                }
            };
            // A name that is worked out as the story runs cannot be listed.
            if name.is_empty() || name.contains('{') {
                continue;
            }
            let needed = all.entry(key).or_insert_with(|| Needed { name, least: usize::MAX, ..Needed::default() });
            needed.least = needed.least.min(arguments.len());
            needed.arguments.resize(needed.arguments.len().max(arguments.len()), Vec::new());
            for (known, ty) in needed.arguments.iter_mut().zip(arguments) {
                known.extend(Some(ty).filter(|ty| *ty != Type::VAR && !known.contains(ty)));
            }
            needed.results.extend(result.filter(|ty| !needed.results.contains(ty)));
            needed.places.push(pc);
        }
        if self.language().loads_code() {
            let routines = &self.vm.image().routines;
            let own: FxHashSet<_> = routines.iter().map(|routine| self.function_key(&routine.name)).collect();
            let is_own =
                |name: &str| routines.iter().any(|routine| self.language().function_matches(&routine.name, name));
            all.retain(|(_, key), needed| !own.contains(key) && !is_own(&needed.name));
        }
        all
    }

    fn type_of_word(&self, word: &Datum, values: &[Type]) -> Type {
        let native = |scalar| self.vm.semantics().native(scalar).one();
        match word {
            Datum::Text(text) => {
                match text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')?.parse::<usize>().ok()) {
                    Some(index) => values.get(index).copied().unwrap_or(Type::VAR),
                    None => Type::STR,
                }
            }
            Datum::Bool(_) => native(Scalar::Bool),
            _ => native(Scalar::Float),
        }
    }

    fn type_names(&self, types: &[Type]) -> Option<String> {
        let names: indexmap::IndexSet<_> = types.iter().map(|&ty| self.vm.type_name(ty)).collect();
        Some(Vec::from_iter(names).join(" or ")).filter(|names| !names.is_empty())
    }

    /// The parameters that the project describes, completed from the uses. A default is spelled as TOML.
    fn parameters(&self, needed: &Needed, described: Option<&Description>) -> Vec<Parameter> {
        let listed = described.map_or(&[][..], |described| &described.parameters);
        let mut taken = FxHashSet::default();
        let parameter = |at: usize| {
            let Parameter { name, type_name, default } = listed.get(at).cloned().unwrap_or_default();
            let passed = needed.arguments.get(at).map_or(&[][..], Vec::as_slice);
            let is_name =
                name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
            let is_name =
                is_name && name.trim_end_matches(|c: char| c.is_ascii_digit()) != "arg" && taken.insert(name.clone());
            let default = match (plain_value(&default), passed.first().map(|ty| ty.scalar)) {
                (Some(value), _) if type_name != "string" => serde_json::json!(value).to_string(),
                _ if default.is_empty() && at < needed.least => default,
                (_, Some(Scalar::Bool)) if default.is_empty() => "false".into(),
                (_, Some(Scalar::Int | Scalar::Single | Scalar::Float)) if default.is_empty() => "0".into(),
                _ => toml_text(default.trim_matches('"')),
            };
            let type_name = if type_name.is_empty() { self.type_names(passed).unwrap_or_default() } else { type_name };
            Parameter { name: if is_name { name } else { format!("arg{}", at + 1) }, type_name, default }
        };
        (0..needed.arguments.len().max(listed.len())).map(parameter).collect()
    }

    fn draft_entry(&self, needed: &Needed, is_command: bool, described: Option<&Description>) -> String {
        /// How many uses are listed: enough to find it by.
        const MOST_PLACES: usize = 3;
        let (mut params, mut typed, mut defaults) = (Vec::new(), Vec::new(), Vec::new());
        for Parameter { name, type_name, default } in self.parameters(needed, described) {
            params.push(toml_text(&name));
            defaults.extend((!default.is_empty()).then(|| format!("{} = {default}", toml_key(&name))));
            typed.push(if type_name.is_empty() { name } else { format!("{name}: {type_name}") });
        }
        let known: Vec<_> = needed.results.iter().copied().filter(|&ty| ty != Type::VAR).collect();
        let signature = match (is_command, self.type_names(&known)) {
            (true, _) => format!(
                "<<{}>>",
                [needed.name.clone()]
                    .into_iter()
                    .chain(typed.iter().map(|each| format!("({each})")))
                    .collect::<Vec<_>>()
                    .join(" ")
            ),
            (_, result) => format!(
                "{}({}){}",
                needed.name,
                typed.join(", "),
                result.map_or(String::new(), |ty| format!(" -> {ty}"))
            ),
        };
        let mut places: Vec<_> = needed.places.iter().take(MOST_PLACES).map(|&pc| self.place_text(pc)).collect();
        places.dedup();
        places.extend(needed.places.len().checked_sub(MOST_PLACES + 1).map(|more| format!("and {} more", more + 1)));
        let prose = described.into_iter().flat_map(|described| described.text.lines().take(10)).map(String::from);
        let comments = [signature].into_iter().chain(prose).chain([format!("Used at {}", places.join(", "))]);
        // No line end or other control character of a script may leave a comment.
        let comments =
            comments.map(|text| format!("# {}", printable(&shorten(&text, 400)).replace('\n', " ").trim_end()));
        let head = format!("[{}.{}]", if is_command { "commands" } else { "functions" }, toml_key(&needed.name));
        let params = (!params.is_empty()).then(|| format!("params = [{}]", params.join(", ")));
        let defaults = (!defaults.is_empty()).then(|| format!("defaults = {{ {} }}", defaults.join(", ")));
        let body = match known.first().or(needed.results.first()) {
            None if is_command => "# do = \"\"",
            None => "type = \"void\"",
            Some(ty) if ty.shape != Shape::One || ty.is_entity() => "ask = true",
            Some(ty) => match ty.scalar {
                Scalar::Bool => "any = [false, true]",
                Scalar::Str => "returns = \"\"",
                Scalar::Single | Scalar::Float if self.vm.semantics().native(Scalar::Int) == Scalar::Int => {
                    "returns = 0.0"
                }
                _ => "returns = 0",
            },
        };
        comments.chain([head]).chain(params).chain(defaults).chain([body.into()]).collect::<Vec<_>>().join("\n")
    }
}
