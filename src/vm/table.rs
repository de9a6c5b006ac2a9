//! A hash that keeps insertion order, and removes in constant time.

use std::hash::Hasher;
use std::rc::Rc;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use super::Value;

#[derive(Clone, Default)]
pub struct Table {
    /// A removed entry leaves a gap, until gaps are the majority.
    entries: Vec<Option<(Rc<str>, Value)>>,
    index: HashTable<u32>,
    /// Keys match whatever their ASCII case, and keep their first spelling.
    folds_case: bool,
}

/// What one entry costs beside the text of its key.
pub const ENTRY_BYTES: usize = 48;

#[inline]
fn hash_of(key: &str, folds_case: bool) -> u64 {
    let mut hasher = FxHasher::default();
    if folds_case {
        key.bytes().for_each(|byte| hasher.write_u8(byte.to_ascii_lowercase()));
    } else {
        hasher.write(key.as_bytes());
    }
    hasher.finish()
}

impl Table {
    pub fn new(folds_case: bool) -> Self {
        Self { folds_case, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    #[inline]
    pub fn same_key(&self, a: &str, b: &str) -> bool {
        if self.folds_case { a.eq_ignore_ascii_case(b) } else { a == b }
    }

    #[inline]
    pub(super) fn position(&self, key: &str) -> Option<usize> {
        let matches =
            |&at: &u32| self.entries[at as usize].as_ref().is_some_and(|(known, _)| self.same_key(known, key));
        self.index.find(hash_of(key, self.folds_case), matches).map(|&at| at as usize)
    }

    #[inline]
    pub fn get(&self, key: &str) -> Option<Value> {
        self.entries[self.position(key)?].as_ref().map(|&(_, value)| value)
    }

    #[inline]
    pub(super) fn set_at(&mut self, position: usize, value: Value) {
        if let Some(Some(entry)) = self.entries.get_mut(position) {
            entry.1 = value;
        }
    }

    pub fn insert(&mut self, key: Rc<str>, value: Value) {
        match self.position(&key) {
            Some(position) => self.set_at(position, value),
            None => self.push(key, value),
        }
    }

    fn push(&mut self, key: Rc<str>, value: Value) {
        let (entries, folds_case) = (&self.entries, self.folds_case);
        let rehash = |&at: &u32| entries[at as usize].as_ref().map_or(0, |(key, _)| hash_of(key, folds_case));
        self.index.insert_unique(hash_of(&key, folds_case), entries.len() as u32, rehash);
        self.entries.push(Some((key, value)));
    }

    pub(super) fn remove(&mut self, key: &str) {
        let Some(position) = self.position(key) else { return };
        if let Ok(entry) = self.index.find_entry(hash_of(key, self.folds_case), |&at| at as usize == position) {
            entry.remove();
        }
        self.entries[position] = None;
        if self.entries.len() > 2 * self.len() {
            let entries = std::mem::replace(self, Self::new(self.folds_case)).entries;
            entries.into_iter().flatten().for_each(|(key, value)| self.push(key, value));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Rc<str>, Value)> {
        self.iter_from(0)
    }

    /// Skips the first entries, at no cost while there are no gaps.
    pub fn iter_from(&self, first: usize) -> impl Iterator<Item = (&Rc<str>, Value)> {
        let jump = if self.entries.len() == self.len() { first.min(self.len()) } else { 0 };
        self.entries[jump..].iter().flatten().skip(first - jump).map(|(key, value)| (key, *value))
    }

    pub(super) fn bytes(&self) -> usize {
        self.iter().map(|(key, _)| key.len() + ENTRY_BYTES).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_survives_removing_most_entries() {
        let mut table = Table::new(false);
        (0..100).for_each(|n| table.insert(n.to_string().into(), Value::int(n)));
        (0..100).filter(|n| n % 40 != 0).for_each(|n| table.remove(&n.to_string()));
        table.insert("1".into(), Value::int(1));
        assert_eq!(table.iter().map(|(_, value)| value.as_int()).collect::<Vec<_>>(), [0, 40, 80, 1]);
        assert_eq!(table.get("80"), Some(Value::int(80)));
    }
}
