//! The game's tables. An entry is a global, named as the call that reads it, so it rewinds and is watched like any
//! other.

use super::file::{Reply, scalar_of};
use super::{Game, HostFile};
use crate::bytecode::{Global, Role, Scalar, Type};
use crate::source::{plural, shorten};
use crate::vm::{Datum, Fault, Value, VmResult};

const MOST_ENTRIES: usize = 250_000;
const LONGEST_KEY: usize = 256;

/// For each table, the global of each key that has been written or asked about at any time.
pub(super) struct Tables(Vec<Vec<u32>>);

impl Tables {
    pub fn new(host: &HostFile) -> Self {
        Self(vec![Vec::new(); host.tables.len()])
    }
}

/// The function that an assignment to an entry calls, with the key, the operator and the value.
pub(super) fn setter_name(table: &str) -> String {
    format!("{table}__set")
}

impl Game {
    pub fn table_names(&self) -> impl Iterator<Item = &str> {
        self.setup.host.tables.iter().map(|table| table.name.as_str())
    }

    /// The globals of the entries that differ from their defaults, table by table.
    pub fn entries(&self) -> impl Iterator<Item = u32> {
        let (values, blanks) = (self.vm.globals(), &self.vm.image().blanks);
        self.tables.0.iter().flatten().copied().filter(move |&at| values[at as usize] != blanks[at as usize])
    }

    /// Those entries of one table, cut to a number of characters.
    pub fn table_text(&self, table: usize, limit: usize) -> String {
        let (globals, name) = (&self.vm.image().globals, &self.setup.host.tables[table].name);
        let own = self.entries().filter_map(|at| {
            let key = globals[at as usize].name.strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')')?;
            Some(format!("{key}: {}", self.vm.literal(self.vm.globals()[at as usize])))
        });
        shorten(&format!("{{{}}}", own.take(limit).collect::<Vec<_>>().join(", ")), limit).into()
    }

    pub fn table_named(&self, name: &str) -> Option<usize> {
        if let Reply::Entry(table) = self.hosted(name)?.1.reply { Some(table) } else { None }
    }

    /// The global that heads a table's family: a watch on it sees all the entries.
    pub fn whole_table(&mut self, table: usize) -> u32 {
        let name = format!("{}(", self.setup.host.tables[table].name);
        self.vm.add_global(Global { role: Role::Hidden, ..Global::new(name, Type::VAR) })
    }

    /// The table and the key of `bag("rope")`. The quotes may be left out.
    pub(super) fn entry_named(&self, name: &str) -> Option<(usize, String)> {
        let (table, key) = name.strip_suffix(')')?.split_once('(')?;
        let (table, key) = (self.table_named(table.trim_end())?, key.trim());
        let unescaped = serde_json::from_str(key).ok().filter(|text: &String| self.vm.semantics().quote(text) == key);
        let unquoted = key.strip_prefix('"').and_then(|key| key.strip_suffix('"'));
        let bare = Some(key).filter(|key| key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)));
        Some((table, unescaped.or(unquoted.or(bare).map(String::from))?))
    }

    fn entry_name(&self, table: usize, key: &str) -> String {
        format!("{}({})", self.setup.host.tables[table].name, self.vm.semantics().quote(key))
    }

    /// The global of an entry, which is added if it is new.
    pub fn entry(&mut self, table: usize, key: &str) -> VmResult<u32> {
        let (name, own) = (self.entry_name(table, key), &self.setup.host.tables[table]);
        if let Some(known) = self.vm.image().global(&name) {
            return Ok(known);
        } else if key.len() > LONGEST_KEY {
            return Err(Fault::new(format!("a key of `{}` is longer than {LONGEST_KEY} bytes", own.name)));
        } else if self.tables.0.iter().map(Vec::len).sum::<usize>() >= MOST_ENTRIES {
            return Err(Fault::new(format!("the tables have more than {MOST_ENTRIES} keys")));
        }
        let ty = match scalar_of(&own.default) {
            Some(Scalar::Str) | None => Type::STR,
            Some(scalar) => self.vm.semantics().native(scalar).one(),
        };
        let (family, blank) = (own.name.len() as u32 + 1, self.vm.lasting(&own.default, ty)?);
        let global = self.vm.add_global_holding(Global { role: Role::Entry, family, ..Global::new(name, ty) }, blank);
        self.tables.0[table].push(global);
        Ok(global)
    }

    pub(super) fn read_entry(&mut self, table: usize, arguments: &[Value]) -> VmResult<Datum> {
        let own = &self.setup.host.tables[table];
        let &[key] = arguments else {
            return Err(Fault::new(format!("the table `{}` takes one key, not {}", own.name, arguments.len())));
        };
        let key = self.vm.text(key);
        // A key that was never written needs a global only while reads are traced.
        if !self.vm.is_tracing() && self.vm.image().global(&self.entry_name(table, &key)).is_none() {
            return Ok(own.default.clone());
        }
        let value = self.entry(table, &key).map(|global| self.vm.global(global))?;
        Ok(self.vm.export(value))
    }

    pub(super) fn store_entry(&mut self, table: usize, arguments: &[Value]) -> VmResult<()> {
        let &[key, operator, value] = arguments else {
            let keys = plural(arguments.len().saturating_sub(2), "key");
            return Err(Fault::new(format!(
                "an entry of `{}` has one key, not {keys}",
                self.setup.host.tables[table].name
            )));
        };
        let global = self.entry(table, &self.vm.text(key))?;
        let (ty, operator) = (self.vm.image().globals[global as usize].ty, self.vm.text(operator));
        let refuse = |game: &Self, why: &str| {
            Fault::new(format!("cannot set `{}`: {why}", shorten(&game.vm.image().globals[global as usize].name, 80)))
        };
        let given = self.vm.adopt(&self.vm.export(value), ty).map_err(|fault| refuse(self, fault.message()))?;
        let old = if operator == "=" { given } else { self.vm.global(global) };
        let (a, b) = (self.vm.number(old), self.vm.number(given));
        let number = match (operator.as_str(), ty.scalar) {
            ("=", _) => Err(given),
            ("+", Scalar::Str) => Err(self.vm.new_str(&(self.vm.text(old) + self.vm.str(given)))?),
            (_, Scalar::Str | Scalar::Bool) => return Err(refuse(self, &format!("`{operator}=` needs numbers"))),
            ("/" | "%", Scalar::Int) if b == 0.0 => return Err(refuse(self, "division by zero")),
            ("+", _) => Ok(a + b),
            ("-", _) => Ok(a - b),
            ("*", _) => Ok(a * b),
            ("/", _) => Ok(a / b),
            _ => Ok(a % b),
        };
        let new = number.map_or_else(Ok, |number| self.vm.convert(Value::float(number), ty))?;
        self.vm.set_global(global, new);
        Ok(())
    }
}
