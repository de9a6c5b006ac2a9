//! Finds the name that a typo was meant for, at a cost that does not grow with the number of names.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;

use crate::source::nearest;

/// Two names that are one typo apart become equal when each loses at most one letter. So each name is indexed whole,
/// and with each letter left out.
pub struct NearNames<'a>(FxHashMap<u64, &'a str>);

impl<'a> NearNames<'a> {
    /// Where names share a form, the first keeps it, and whole names go before shortened ones.
    pub fn new(names: impl Iterator<Item = &'a str> + Clone) -> Self {
        let wholes = names.clone().filter_map(|name| Some((forms(name).next()?, name)));
        let mut indexed = FxHashMap::default();
        for (form, name) in wholes.chain(names.flat_map(|name| forms(name).skip(1).map(move |form| (form, name)))) {
            indexed.entry(form).or_insert(name);
        }
        Self(indexed)
    }

    /// The names that differ from this one in letter case, or by a letter that is added, dropped, changed or moved.
    pub fn around(&self, name: &str) -> impl Iterator<Item = &'a str> {
        let indexed: Vec<_> = forms(name).filter_map(|form| self.0.get(&form).copied()).collect();
        indexed.into_iter().filter(move |&near| nearest(name, [near]).is_some())
    }
}

/// The hash of a name in lower case, and then of the same without each letter in turn.
fn forms(name: &str) -> impl Iterator<Item = u64> + use<> {
    // The cost is quadratic, and nobody mistypes a name longer than this.
    const LONGEST: usize = 80;
    let lower = if name.len() <= LONGEST { name.to_lowercase() } else { String::new() };
    let gaps: Vec<_> = lower.char_indices().map(|(at, letter)| at..at + letter.len_utf8()).collect();
    std::iter::once(0..0).chain(gaps).map(move |gap| {
        let mut hasher = DefaultHasher::new();
        [&lower[..gap.start], &lower[gap.end..]].concat().hash(&mut hasher);
        hasher.finish()
    })
}

/// Whether two names differ only in their digits, as `$trigger1` and `$trigger2` do. That is no typo.
pub fn is_sibling(name: &str, near: &str) -> bool {
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    letters(name).eq_ignore_ascii_case(&letters(near)) && !name.eq_ignore_ascii_case(near)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_typo_finds_its_name() {
        let names = NearNames::new(["silver", "golden", "épée"].into_iter());
        for typo in ["Golden", "gloden", "goldn", "goldden", "goldan"] {
            assert_eq!(names.around(typo).next(), Some("golden"), "{typo}");
        }
        assert_eq!(names.around("Épé").next(), Some("épée"));
        assert_eq!(names.around("copper").next(), None);
    }
}
