//! A long list as a checkpoint keeps it: in pages, each shared with the checkpoint before unless it has changed.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Time, Value};

/// Smaller pages copy less for a stray write, and larger ones are quicker to share.
pub(super) const PAGE: usize = if cfg!(test) { 2 } else { 1024 };

/// Sets a stamp only if it differs. Most are current already, and a needless store would take room from the script's
/// own in the processor's store buffer.
#[inline(always)]
pub(super) fn stamp(written: &mut Time, now: Time) {
    if *written != now {
        std::hint::cold_path();
        *written = now;
    }
}

/// When each page of a list was last written. There is no card for a page until a checkpoint has it.
#[derive(Clone, Default)]
pub(super) struct Cards(Box<[Time]>);

impl Cards {
    #[inline(always)]
    pub fn mark(&mut self, index: usize, now: Time) {
        if let Some(card) = self.0.get_mut(index / PAGE) {
            stamp(card, now);
        }
    }

    pub fn of_page(&self, page: usize) -> Option<Time> {
        self.0.get(page).copied()
    }

    pub fn is_clean(&self, page: usize, since: Time) -> bool {
        self.of_page(page).is_some_and(|written| written < since)
    }

    /// Adds the cards that a list of that length lacks.
    pub fn cover(&mut self, length: usize, written: Time) {
        let mut cards = std::mem::take(&mut self.0).into_vec();
        cards.resize(length.div_ceil(PAGE), written);
        self.0 = cards.into();
    }
}

pub(super) trait Page {
    type Item: Clone;

    fn new(items: &[Self::Item]) -> Self;
    fn len(&self) -> usize;
    fn bytes(&self) -> usize;
    fn items(&self) -> impl Iterator<Item = Self::Item>;
}

pub(super) struct Plain<T> {
    pub items: Box<[T]>,
    /// For the [`Digester`](super::Digester).
    pub digest: OnceCell<u128>,
}

impl<T: Clone> Page for Plain<T> {
    type Item = T;

    fn new(items: &[T]) -> Self {
        Self { items: items.into(), digest: OnceCell::new() }
    }

    fn len(&self) -> usize {
        self.items.len()
    }

    fn bytes(&self) -> usize {
        size_of_val(&*self.items)
    }

    fn items(&self) -> impl Iterator<Item = T> {
        self.items.iter().cloned()
    }
}

/// A page of an array, compressed. Values of one type other than float share their high halves, and a fresh array's
/// values are all the same.
pub(super) struct Packed {
    len: usize,
    /// Each holds one half of every value, or a single half if all values share it.
    high: Box<[u32]>,
    low: Box<[u32]>,
}

impl Page for Packed {
    type Item = Value;

    fn new(items: &[Value]) -> Self {
        let first = items.first().map_or(0, |first| first.bits());
        let differing = items.iter().fold(0, |differing, item| differing | (item.bits() ^ first));
        let half = |shift: u32| {
            let kept = if (differing >> shift) as u32 == 0 { items.len().min(1) } else { items.len() };
            items[..kept].iter().map(|item| (item.bits() >> shift) as u32).collect()
        };
        Self { len: items.len(), high: half(32), low: half(0) }
    }

    fn len(&self) -> usize {
        self.len
    }

    fn bytes(&self) -> usize {
        size_of_val(&*self.high) + size_of_val(&*self.low)
    }

    fn items(&self) -> impl Iterator<Item = Value> {
        let at = |half: &[u32], index: usize| u64::from(half[index.min(half.len() - 1)]);
        (0..self.len).map(move |index| Value::from_bits(at(&self.high, index) << 32 | at(&self.low, index)))
    }
}

pub(super) struct Pages<P>(Box<[Rc<P>]>);

/// Which parts of a checkpoint count toward its size.
#[derive(Clone, Copy)]
pub(super) enum CountedParts {
    Unshared,
    NotInOther,
}

impl CountedParts {
    pub fn includes<T>(self, part: &Rc<T>, other: Option<&Rc<T>>) -> bool {
        match self {
            Self::Unshared => Rc::strong_count(part) == 1,
            Self::NotInOther => !other.is_some_and(|other| Rc::ptr_eq(part, other)),
        }
    }
}

impl<P: Page> Pages<P> {
    /// Shares with `old` each page for which `is_same` holds. That is given the page's number, the old page and the
    /// present items.
    pub fn save(
        items: &[P::Item],
        length: usize,
        old: Option<&Self>,
        is_same: impl Fn(usize, &P, &[P::Item]) -> bool,
    ) -> Self {
        let page = |(number, items): (usize, &[P::Item])| {
            let old = old.and_then(|old| old.get(number)).filter(|old| old.len() == items.len());
            old.filter(|old| is_same(number, old, items)).cloned().unwrap_or_else(|| Rc::new(P::new(items)))
        };
        Self(items.chunks(length).enumerate().map(page).collect())
    }

    /// Makes `items` equal to the saved list. Pages for which `holds` is true are there already, and are not copied.
    pub fn load(&self, items: &mut Vec<P::Item>, holds: impl Fn(usize) -> bool) {
        // All pages but the last have one length, and reading each one's would miss the processor's cache.
        let [full, last] = [self.0.first(), self.0.last()].map(|page| page.map_or(0, |page| page.len()));
        let length = full * self.0.len().saturating_sub(1) + last;
        items.truncate(length);
        items.reserve(length - items.len());
        for (number, page) in self.0.iter().enumerate() {
            match items.get_mut(number * full..length.min((number + 1) * full)) {
                Some(_) if holds(number) => {}
                Some(cells) => cells.iter_mut().zip(page.items()).for_each(|(cell, item)| *cell = item),
                None => {
                    items.truncate(number * full);
                    items.extend(page.items());
                }
            }
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, number: usize) -> Option<&Rc<P>> {
        self.0.get(number)
    }

    pub fn shares(&self, number: usize, other: Option<&Self>) -> bool {
        other.and_then(|other| other.get(number)).is_some_and(|other| Rc::ptr_eq(other, &self.0[number]))
    }

    pub fn bytes(&self, other: Option<&Self>, counts: CountedParts) -> usize {
        /// What the allocator adds to its blocks.
        const OVERHEAD: usize = 48;
        let own =
            self.0.iter().enumerate().filter(|&(at, page)| counts.includes(page, other.and_then(|it| it.get(at))));
        let pages = own.map(|(_, page)| size_of::<P>() + page.bytes() + OVERHEAD);
        size_of_val(&*self.0) + pages.sum::<usize>()
    }
}
