//! The fourth pass: lists each name and string once, in the order of first use.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::flatten::{Action, Flat};

#[derive(Default)]
pub struct Table<'a>(IndexSet<&'a str, FxBuildHasher>);

/// Each file has its own strings; the other tables serve both.
#[derive(Default)]
pub struct Tables<'a> {
    pub functions: Table<'a>,
    pub characters: Table<'a>,
    pub variables: Table<'a>,
    pub logic_strings: Table<'a>,
    pub dialogue_strings: Table<'a>,
}

impl<'a> Tables<'a> {
    pub fn of(flat: &Flat<'a>) -> Self {
        let mut tables = Self::default();
        for (steps, strings) in
            [(&flat.logic, &mut tables.logic_strings), (&flat.dialogue, &mut tables.dialogue_strings)]
        {
            for step in steps {
                match step.action {
                    Action::Text(text) => strings.0.insert(text),
                    Action::Variable(_, name) => tables.variables.0.insert(name),
                    Action::Call { function, .. } => tables.functions.0.insert(function),
                    Action::Show { speaker: Some(speaker), .. } => tables.characters.0.insert(speaker),
                    _ => continue,
                };
            }
        }
        tables
    }
}

impl Table<'_> {
    /// What is not listed has the index just past the last entry.
    pub fn index(&self, entry: &str) -> u32 {
        self.0.get_index_of(entry).unwrap_or(self.0.len()) as u32
    }

    pub fn entries<T>(&self, convert: impl Fn(&str) -> T) -> Vec<T> {
        self.0.iter().map(|entry| convert(entry)).collect()
    }
}
