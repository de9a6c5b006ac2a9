//! A hash that keeps insertion order, and removes in constant time.

use std::cell::Cell;
use std::rc::Rc;

use hashbrown::HashTable;

use super::pages::Cards;
use super::{Time, Value};

#[derive(Clone, Default)]
pub struct Table {
    /// A removed entry leaves a gap, until gaps are the majority.
    pub(super) entries: Vec<Option<Entry>>,
    pub(super) cards: Cards,
    /// None while the entries are few. Checkpoints share it until a key comes or goes.
    pub(super) index: Option<Rc<HashTable<u32>>>,
    len: u32,
    /// Keys match whatever their ASCII case, and keep their first spelling.
    folds_case: bool,
    /// The id of the object whose fields these are.
    pub(super) id: Id,
    /// See [`Vm::class_of`](super::Vm::class_of). 0 until that is asked.
    pub(super) class: Cell<u32>,
    /// When it last lost an entry, or its id changed.
    pub(super) reshaped: Time,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub key: Rc<str>,
    pub value: Value,
    pub written: Time,
    /// A text of the program that is known to match the key, so that finding it again compares no bytes.
    pub text: Cell<u32>,
}

impl Entry {
    pub fn new(key: Rc<str>, value: Value, written: Time) -> Self {
        Self { key, value, written, text: Cell::new(u32::MAX) }
    }
}

/// An int, or else bits that no value has, so that one comparison tests both the type and the number.
#[derive(Clone, Copy)]
pub(super) struct Id(pub Value);

impl Default for Id {
    fn default() -> Self {
        Self(Value::from_bits(u64::MAX))
    }
}

impl From<Option<Value>> for Id {
    fn from(id: Option<Value>) -> Self {
        id.map_or_else(Self::default, Self)
    }
}

/// What one entry is charged beside the text of its key.
pub const ENTRY_BYTES: usize = 48;

/// Looking through this many keys is quicker than hashing one.
const FEW: usize = if cfg!(test) { 2 } else { 6 };

/// Hashes eight bytes at a time. To fold case, it sets the bit of ASCII case in every byte.
#[inline]
fn hash_of(key: &str, folds_case: bool) -> u64 {
    let fold = if folds_case { u64::from_ne_bytes([0x20; 8]) } else { 0 };
    let (words, rest) = key.as_bytes().as_chunks();
    let last = key.as_bytes().last_chunk().map_or_else(
        || rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        |&last| u64::from_le_bytes(last),
    );
    words.iter().map(|&word| u64::from_le_bytes(word)).chain([last]).fold(key.len() as u64, |hash, word| {
        let product = u128::from(hash ^ (word | fold)) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    })
}

impl Table {
    pub fn new(folds_case: bool) -> Self {
        Self { folds_case, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline]
    pub fn same_key(&self, a: &str, b: &str) -> bool {
        a.len() == b.len() && (a == b || (self.folds_case && a.eq_ignore_ascii_case(b)))
    }

    #[inline]
    pub(super) fn at(&self, position: usize) -> Option<&Entry> {
        self.entries.get(position)?.as_ref()
    }

    #[inline]
    pub(super) fn position(&self, key: &str) -> Option<usize> {
        let matches = |at: usize| self.at(at).is_some_and(|entry| self.same_key(&entry.key, key));
        match &self.index {
            Some(index) => index.find(hash_of(key, self.folds_case), |&at| matches(at as usize)).map(|&at| at as usize),
            None => (0..self.entries.len()).find(|&at| matches(at)),
        }
    }

    #[inline]
    pub fn get(&self, key: &str) -> Option<Value> {
        self.at(self.position(key)?).map(|entry| entry.value)
    }

    #[inline(always)]
    pub(super) fn set_at(&mut self, position: usize, value: Value, now: Time) {
        if let Some(Some(entry)) = self.entries.get_mut(position) {
            (entry.value, entry.written) = (value, now);
            self.cards.mark(position, now);
        }
    }

    /// For a table that is not on the heap yet.
    pub fn insert(&mut self, key: Rc<str>, value: Value) {
        match self.position(&key) {
            Some(position) => self.set_at(position, value, 0),
            None => self.push(Entry::new(key, value, 0)),
        }
    }

    /// Its key must be new.
    pub(super) fn push(&mut self, entry: Entry) {
        self.cards.mark(self.entries.len(), entry.written);
        self.entries.push(Some(entry));
        self.len += 1;
        let first = if self.index.is_some() { self.entries.len() - 1 } else { 0 };
        if self.entries.len() > FEW {
            let (entries, folds_case) = (&self.entries, self.folds_case);
            let hash = |&at: &u32| entries[at as usize].as_ref().map_or(0, |entry| hash_of(&entry.key, folds_case));
            let index = Rc::make_mut(self.index.get_or_insert_default());
            for at in (first..entries.len()).filter(|&at| entries[at].is_some()) {
                index.insert_unique(hash(&(at as u32)), at as u32, hash);
            }
        }
    }

    pub(super) fn remove(&mut self, key: &str, now: Time) {
        let Some(position) = self.position(key) else { return };
        let (hash, is_it) = (hash_of(key, self.folds_case), |&at: &u32| at as usize == position);
        if let Some(Ok(entry)) = self.index.as_mut().map(|index| Rc::make_mut(index).find_entry(hash, is_it)) {
            entry.remove();
        }
        (self.entries[position], self.len, self.reshaped) = (None, self.len - 1, now);
        self.cards.mark(position, now);
        if self.entries.len() > 2 * self.len() {
            (self.cards, self.index, self.len) = Default::default();
            std::mem::take(&mut self.entries).into_iter().flatten().for_each(|entry| self.push(entry));
        }
    }

    /// A copy without its entries and its cards.
    pub(super) fn shallow_copy(&self) -> Self {
        let (entries, cards) = Default::default();
        Self { entries, cards, index: self.index.clone(), class: self.class.clone(), ..*self }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Rc<str>, Value)> {
        self.iter_from(0)
    }

    /// Skips the first entries, at no cost while there are no gaps.
    pub fn iter_from(&self, first: usize) -> impl Iterator<Item = (&Rc<str>, Value)> {
        let jump = if self.entries.len() == self.len() { first.min(self.len()) } else { 0 };
        self.entries[jump..].iter().flatten().skip(first - jump).map(|entry| (&entry.key, entry.value))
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
        (0..100).filter(|n| n % 40 != 0).for_each(|n| table.remove(&n.to_string(), 0));
        table.insert("1".into(), Value::int(1));
        assert_eq!(table.iter().map(|(_, value)| value.as_int()).collect::<Vec<_>>(), [0, 40, 80, 1]);
        assert_eq!(table.get("80"), Some(Value::int(80)));
    }

    #[test]
    fn only_letters_fold() {
        let mut table = Table::new(true);
        let keys = ["a_long_name_1", "a\x7flong_name_1", "[", "{", "Été", "x"];
        (0..).zip(keys).for_each(|(n, key)| table.insert(key.into(), Value::int(n)));
        let found = ["A_LONG_Name_1", "[", "{", "ÉTé", "été"].map(|key| table.get(key).map(Value::as_int));
        assert_eq!(found, [Some(0), Some(2), Some(3), Some(4), None]);
    }
}
