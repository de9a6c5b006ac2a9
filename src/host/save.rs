//! A game's own saves: the parallel arrays that Yarn Spinner for Unity and Godot write, or a flat JSON object.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Game, Giver};
use crate::bytecode::{Global, Role, Type};
use crate::compile::SAVE_PREFIX;
use crate::source::{Diagnostic, OutputKind, Result, Severity, Sign, SourceFile, parse_json, plural, shorten};
use crate::vm::{Datum, Value, json_quote};

/// Games write saves too, so one is never replaced unless the user asks.
pub const SAVE: OutputKind = OutputKind { name: "a save", sign: Sign::None };

const MOST_BYTES: usize = 64 << 20;

const ARRAYS: [(&str, &str); 3] =
    [("floatKeys", "floatValues"), ("stringKeys", "stringValues"), ("boolKeys", "boolValues")];

pub(super) struct Save {
    source: Rc<SourceFile>,
    values: Vec<(String, Datum)>,
}

impl Save {
    pub fn parse(source: &Rc<SourceFile>) -> Result<Self> {
        if source.text().len() > MOST_BYTES {
            return Err(Diagnostic::error(format!(
                "{} is over the limit of {} MiB for a save",
                source.name(),
                MOST_BYTES >> 20
            ))
            .into());
        }
        let help =
            "a save is JSON: `floatKeys` with `floatValues` and their like, or an object such as {\"$coins\": 3}";
        let mut fields: IndexMap<String, Datum> = parse_json(source).map_err(|error| error.help(help))?;
        let mut save = Self { source: source.clone(), values: Vec::new() };
        if matches!(fields.get("format"), Some(Datum::Text(format)) if format == "scriptdbg-session") {
            return Err(save
                .at(Diagnostic::error("this is a session, and no save").help("open it with `run --replay`"), "format")
                .into());
        }
        for (keys, values) in ARRAYS {
            let [names, held] = [keys, values].map(|field| match fields.shift_remove(field) {
                None | Some(Datum::Null) => Ok(Vec::new()),
                Some(Datum::List(items)) => Ok(items),
                Some(_) => Err(save.at(Diagnostic::error(format!("`{field}` is not a list")).help(help), field)),
            });
            let (names, held) = (names?, held?);
            if names.len() != held.len() {
                let counts =
                    format!("{}, but `{values}` has {}", plural(names.len(), "name"), plural(held.len(), "value"));
                let error =
                    Diagnostic::error(format!("`{keys}` has {counts}")).help("give each name its value, in order");
                return Err(save.at(error, if names.is_empty() { values } else { keys }).into());
            }
            for (name, value) in names.into_iter().zip(held) {
                let Datum::Text(name) = name else {
                    return Err(save.at(Diagnostic::error(format!("`{keys}` holds what is no name")), keys).into());
                };
                if value == Datum::Null {
                    let error = Diagnostic::error(format!("`{values}` has null for `{name}`"));
                    return Err(save.at(error.help("give it a value, or remove it"), &name).into());
                }
                save.values.push((name, value));
            }
        }
        save.values.extend(fields);
        Ok(save)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.values.iter().filter(|(_, value)| *value != Datum::Null).map(|(name, _)| name.as_str())
    }

    /// Points at where a name is written.
    fn at(&self, diagnostic: Diagnostic, name: &str) -> Diagnostic {
        let quoted = json_quote(name);
        diagnostic.at(&self.source, self.source.text().find(&quoted).map_or(0..0, |at| at..at + quoted.len()))
    }
}

impl Game {
    /// The language's names for the globals that its games keep for the script.
    pub fn saved_names(&self) -> Vec<(u32, String)> {
        let mut request = self.setup.request.clone();
        if request.files.is_empty() {
            let files = self.setup.debug.iter().flat_map(|info| &info.files).map(|file| file.source.clone());
            request.files = files.collect::<Option<_>>().unwrap_or_default();
        }
        let names = self.language().saved_names(&request, self.vm.image()).into_iter();
        names.filter_map(|(own, saved)| Some((self.vm.image().global(&own)?, saved))).collect()
    }

    /// Sets the globals that a save names. Gives a note on what it took, and a warning for what matched nothing.
    pub(super) fn load_save(&mut self, save: &Save) -> Result<Vec<Diagnostic>> {
        let saved: FxHashMap<_, _> = self.saved_names().into_iter().map(|(global, name)| (name, global)).collect();
        let (mut counts, mut left) = ([0; 5], Vec::new());
        for (name, value) in save.values.iter().filter(|(_, value)| *value != Datum::Null) {
            let own = name.strip_prefix(SAVE_PREFIX).unwrap_or(name);
            let refuse = |why: &str| save.at(Diagnostic::error(format!("cannot load `{name}`: {why}")), name);
            let found = match (value, self.table_named(own).filter(|_| self.variable(own).is_none())) {
                (Datum::Map(entries), Some(table)) => {
                    entries.iter().map(|(key, value)| Ok((self.entry(table, key)?, value))).collect()
                }
                _ if let Some((table, key)) = self.entry_named(own) => {
                    self.entry(table, &key).map(|at| vec![(at, value)])
                }
                _ if let Some(global) = saved.get(name).copied().or(self.variable(own)) => Ok(vec![(global, value)]),
                _ if self.language().loads_code() => self.set_variable(own, value).map(|global| vec![(global, value)]),
                _ => {
                    left.push(name.as_str());
                    continue;
                }
            };
            for (global, value) in found.map_err(|fault| refuse(fault.message()))? {
                let Global { ty, role, .. } = self.vm.image().globals[global as usize];
                // A save's arrays hold every number as a float.
                let whole = value.number().filter(|number| ty == Type::INT && number.fract() == 0.0);
                let value = whole.map_or(value.clone(), |whole| Datum::Int(whole as i64));
                let set = self.check_length(global, &value).and_then(|()| self.set_global(global, &value));
                set.map_err(|fault| refuse(fault.message()).help("correct its value in the save, or remove it"))?;
                self.givers.insert(global, Giver::Save);
                counts[match role {
                    Role::Variable | Role::Constant => 0,
                    Role::Entry => 1,
                    Role::Counter => 2,
                    Role::Hidden => 3 + usize::from(self.prompt_name(global).is_none()),
                }] += 1;
            }
        }
        let kinds = counts.into_iter().zip(["variable", "table value", "visit count", "`once` flag", "pick count"]);
        let taken: Vec<_> = kinds.filter(|(count, _)| *count > 0).map(|(count, kind)| plural(count, kind)).collect();
        let taken = if taken.is_empty() { "nothing".into() } else { taken.join(", ") };
        let note = Diagnostic::error(format!("took {taken} from {}", save.source.name()));
        Ok([Diagnostic { severity: Severity::Note, ..note }].into_iter().chain(self.leftovers(save, &left)).collect())
    }

    fn leftovers(&self, save: &Save, names: &[&str]) -> Option<Diagnostic> {
        /// A save of another game has thousands.
        const MOST: usize = 50;
        let listed: Vec<_> = names.iter().take(MOST).map(|name| format!("`{}`", shorten(name, 100))).collect();
        let more = if names.len() > MOST { format!(", and {} more", names.len() - MOST) } else { String::new() };
        let warning = Diagnostic::warning(format!("the program has nothing that matches {}{more}", listed.join(", ")));
        let help = names.iter().find_map(|name| self.language().why_unmatched(name)).map(String::from);
        Some(save.at(Diagnostic { help, ..warning }, names.first()?))
    }

    /// The variables as a save, with their count. A story's are in the arrays that its engine reads.
    pub fn write_save(&self) -> (String, usize) {
        let (image, mut saved) = (self.vm.image(), self.saved_names().into_iter().collect::<FxHashMap<_, _>>());
        let mut values = Vec::new();
        for ((index, global), &value) in (0..).zip(&image.globals).zip(self.vm.globals()) {
            let is_untouched = match global.role {
                Role::Variable => value == Value::NULL || global.ty.element().is_entity(),
                Role::Entry => value == image.blanks[index as usize] && self.giver_of(index).is_none(),
                Role::Counter => !self.vm.truth(value),
                Role::Hidden => !self.vm.truth(value) || !saved.contains_key(&index),
                Role::Constant => true,
            };
            let own = || format!("{}{}", if global.role == Role::Variable { "" } else { SAVE_PREFIX }, global.name);
            let name = (!is_untouched).then(|| saved.remove(&index).unwrap_or_else(own));
            // JSON has no such numbers.
            let value = Some(self.vm.export(value)).filter(|value| value.number().is_none_or(f64::is_finite));
            values.extend(name.zip(value));
        }
        let (count, array) = (values.len(), |value: &Datum| match value {
            Datum::Int(_) | Datum::Float(_) => Some(0),
            Datum::Text(_) => Some(1),
            Datum::Bool(_) => Some(2),
            _ => None,
        });
        if image.node_names().next().is_some() && values.iter().all(|(_, value)| array(value).is_some()) {
            let arrays = ARRAYS.into_iter().enumerate().flat_map(|(kind, (keys, held))| {
                let own = values.iter().filter(|(_, value)| array(value) == Some(kind));
                let float = |value: &Datum| value.number().map_or(value.clone(), Datum::Float);
                let (names, values) = own.map(|(name, value)| (Datum::from(name.as_str()), float(value))).unzip();
                [(keys.into(), Datum::List(names)), (held.into(), Datum::List(values))]
            });
            values = arrays.collect();
        }
        (serde_json::to_string_pretty(&Datum::Map(values)).unwrap_or_default() + "\n", count)
    }
}
