//! A long list as a checkpoint keeps it: in pages, each shared with the checkpoint before unless it has changed.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Time;

/// Smaller pages copy less for a stray write, and larger ones are quicker to share.
pub(super) const PAGE: usize = if cfg!(test) { 2 } else { 1024 };

/// When each page of a list was last written. There is no card for a page until a checkpoint has it.
#[derive(Clone, Default)]
pub(super) struct Cards(Box<[Time]>);

impl Cards {
    #[inline(always)]
    pub fn mark(&mut self, index: usize, now: Time) {
        if let Some(card) = self.0.get_mut(index / PAGE) {
            *card = now;
        }
    }

    pub fn of_page(&self, page: usize) -> Option<Time> {
        self.0.get(page).copied()
    }

    pub fn is_clean(&self, page: usize, since: Time) -> bool {
        self.of_page(page).is_some_and(|written| written < since)
    }

    /// Adds those that a list of that length lacks.
    pub fn cover(&mut self, length: usize, written: Time) {
        let mut cards = std::mem::take(&mut self.0).into_vec();
        cards.resize(length.div_ceil(PAGE), written);
        self.0 = cards.into();
    }
}

pub(super) struct Page<T> {
    pub items: Box<[T]>,
    /// For the [`Digester`](super::Digester).
    pub digest: OnceCell<u128>,
}

pub(super) struct Pages<T>(Box<[Rc<Page<T>>]>);

/// Which parts of a checkpoint count toward its size.
#[derive(Clone, Copy)]
pub(super) enum Counts {
    Unshared,
    NotInOther,
}

impl Counts {
    pub fn includes<T>(self, part: &Rc<T>, other: Option<&Rc<T>>) -> bool {
        match self {
            Self::Unshared => Rc::strong_count(part) == 1,
            Self::NotInOther => !other.is_some_and(|other| Rc::ptr_eq(part, other)),
        }
    }
}

impl<T: Clone> Pages<T> {
    /// Takes from `old` each page that `is_same`, which is given its number and its items then and now.
    pub fn save(items: &[T], length: usize, old: Option<&Self>, is_same: impl Fn(usize, &[T], &[T]) -> bool) -> Self {
        let page = |(number, items): (usize, &[T])| {
            let old = old.and_then(|old| old.get(number)).filter(|old| old.items.len() == items.len());
            let shared = old.filter(|old| is_same(number, &old.items, items)).cloned();
            shared.unwrap_or_else(|| Rc::new(Page { items: items.into(), digest: OnceCell::new() }))
        };
        Self(items.chunks(length).enumerate().map(page).collect())
    }

    /// Makes a list equal to this one. It copies no page that it `holds` already.
    pub fn load(&self, items: &mut Vec<T>, holds: impl Fn(usize) -> bool) {
        let length = self.0.iter().rev().take(1).map(|last| last.items.len()).sum::<usize>()
            + self.0.first().map_or(0, |first| first.items.len() * (self.0.len() - 1));
        items.truncate(length);
        items.reserve(length - items.len());
        let mut start = 0;
        for (number, page) in self.0.iter().enumerate() {
            // Reading a page's length would be a miss of the cache, for each of very many.
            let end = length.min(start + self.0[0].items.len());
            match items.get_mut(start..end) {
                Some(_) if holds(number) => {}
                Some(cells) => cells.clone_from_slice(&page.items),
                None => {
                    items.truncate(start);
                    items.extend_from_slice(&page.items);
                }
            }
            start = end;
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, number: usize) -> Option<&Rc<Page<T>>> {
        self.0.get(number)
    }

    pub fn shares(&self, number: usize, other: Option<&Self>) -> bool {
        other.and_then(|other| other.get(number)).is_some_and(|other| Rc::ptr_eq(other, &self.0[number]))
    }

    pub fn bytes(&self, other: Option<&Self>, counts: Counts) -> usize {
        /// What the allocator adds to its two blocks.
        const OVERHEAD: usize = 48;
        let own =
            self.0.iter().enumerate().filter(|&(at, page)| counts.includes(page, other.and_then(|it| it.get(at))));
        let pages = own.map(|(_, page)| size_of::<Page<T>>() + size_of_val(&*page.items) + OVERHEAD);
        size_of_val(&*self.0) + pages.sum::<usize>()
    }
}
