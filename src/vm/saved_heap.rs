//! The heap as a checkpoint keeps it.
//!
//! Objects are saved a chunk at a time and end to end, so that saving one allocates nothing. A long array or hash has
//! [pages](Pages) of its own. Whatever has not been written since the *base*, the checkpoint that the heap was last
//! equal to, is shared with that when saving, and is left in place when loading.

use std::rc::Rc;

use smol_str::SmolStr;

use super::heap::{Array, Heap};
use super::pages::{Cards, CountedParts, PAGE, Packed, Page, Pages, Plain};
use super::table::Entry;
use super::{Entity, Object, Table, Time, Value};
use crate::bytecode::Scalar;

const CHUNK: usize = if cfg!(test) { 3 } else { 64 };

pub(super) struct SavedHeap {
    chunks: Box<[Rc<Chunk>]>,
    length: usize,
    /// An object whose stamp is this time or later may differ from its saved copy.
    time: Time,
}

#[derive(Default)]
struct Chunk {
    objects: Vec<Saved>,
    written: Box<[Time]>,
    values: Vec<Value>,
    tables: Vec<Table>,
    entries: Vec<Option<Entry>>,
    /// Which of its objects have pages.
    paged: Vec<u8>,
}

enum Saved {
    Free,
    Str(SmolStr),
    Array { of: Scalar, fixed: bool, born: Time, items: Contents<Packed> },
    Hash { of: Scalar, born: Time, entries: Contents<Entries> },
    Entity { script: u16, alive: bool, born: Time, name: Value, properties: u32 },
}

type Entries = Plain<Option<Entry>>;

enum Contents<P> {
    /// That many of the chunk's `values` or `entries`.
    Inline(u32),
    Paged(Box<(Pages<P>, Cards)>),
}

/// What saving would have to copy.
#[derive(Default)]
pub struct Work {
    pub bytes: usize,
    pub objects: usize,
}

impl Heap {
    pub(super) fn save(&mut self, base: Option<&SavedHeap>) -> SavedHeap {
        let since = base.map_or(0, |base| base.time);
        let pairs = self.objects.chunks_mut(CHUNK).zip(self.written.chunks(CHUNK));
        let chunks = pairs.enumerate().map(|(number, (objects, written))| {
            let old = base.and_then(|base| base.chunks.get(number));
            let shared = old.filter(|old| old.is_clean(written, since)).cloned();
            shared.unwrap_or_else(|| Rc::new(Chunk::save(objects, written, old.map(|old| &**old), since)))
        });
        SavedHeap { chunks: chunks.collect(), length: self.objects.len(), time: self.now }
    }

    pub(super) fn load(&mut self, saved: &SavedHeap, base: Option<&SavedHeap>) {
        let since = base.map_or(0, |base| base.time);
        self.objects.resize_with(saved.length, || Object::Free);
        self.written.resize(saved.length, Time::MAX);
        let pairs = self.objects.chunks_mut(CHUNK).zip(self.written.chunks_mut(CHUNK));
        for (number, ((objects, written), chunk)) in pairs.zip(&saved.chunks).enumerate() {
            let old = base.and_then(|base| base.chunks.get(number));
            if !old.is_some_and(|old| Rc::ptr_eq(old, chunk) && old.is_clean(written, since)) {
                chunk.load(objects, old.map(|old| &**old), since);
                written.copy_from_slice(&chunk.written);
            }
        }
    }

    /// Estimates the cost of saving, without the objects that the heap has gained since `base`.
    pub(super) fn work_to_save(&self, base: &SavedHeap) -> Work {
        let mut work = Work { bytes: 2 * size_of_val(&*self.written), objects: 3 * base.chunks.len() };
        let chunks = self.objects.chunks(CHUNK).zip(self.written.chunks(CHUNK)).zip(&base.chunks);
        for ((objects, _), old) in chunks.filter(|((_, written), old)| !old.is_clean(written, base.time)) {
            work.bytes += old.own_bytes();
            work.objects += old.objects.len() + old.entries.len() / 2;
            for at in old.paged.iter().map(|&at| usize::from(at)) {
                let (cards, index) = match objects.get(at) {
                    Some(Object::Array(array)) => (Some(&array.cards), None),
                    Some(Object::Hash { table, .. }) => (Some(&table.cards), table.index.as_ref()),
                    _ => (None, None),
                };
                let dirty =
                    |pages| (0..pages).filter(|&at| !cards.is_some_and(|it| it.is_clean(at, base.time))).count();
                if let Some(pages) = old.objects[at].items() {
                    work.bytes += dirty(pages.len()) * PAGE * size_of::<Value>();
                    work.objects += 3 * pages.len();
                } else if let Some(pages) = old.objects[at].entries() {
                    work.bytes += dirty(pages.len()) * PAGE * size_of::<Entry>();
                    work.objects += 3 * pages.len() + dirty(pages.len()) * PAGE / 2;
                }
                work.bytes += index.filter(|index| Rc::strong_count(index) == 1).map_or(0, |it| it.allocation_size());
            }
        }
        work
    }
}

impl SavedHeap {
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn bytes(&self, other: Option<&Self>, counts: CountedParts) -> usize {
        let bytes = self.chunks.iter().enumerate().map(|(number, chunk)| {
            let other = other.and_then(|other| other.chunks.get(number));
            let is_own = counts.includes(chunk, other);
            if is_own { chunk.own_bytes() + chunk.shared_bytes(other.map(|other| &**other), counts) } else { 0 }
        });
        size_of_val(&*self.chunks) + bytes.sum::<usize>()
    }
}

impl Chunk {
    fn is_clean(&self, written: &[Time], since: Time) -> bool {
        written.iter().fold(0, |latest, &time| latest.max(time)) < since && written.len() == self.written.len()
    }

    fn save(objects: &mut [Object], written: &[Time], old: Option<&Self>, since: Time) -> Self {
        let mut chunk = Self { objects: Vec::with_capacity(objects.len()), written: written.into(), ..Self::default() };
        chunk.values.reserve_exact(old.map_or(0, |old| old.values.len()));
        for (at, object) in objects.iter_mut().enumerate() {
            let old = || old?.objects.get(at);
            let saved = match object {
                Object::Free => Saved::Free,
                Object::Str(text) => Saved::Str(text.clone()),
                Object::Array(Array { of, fixed, born, items, cards }) => {
                    let paged = || Contents::paged(items, cards, old().and_then(Saved::items), since, written[at]);
                    let items = Contents::inline(items, &mut chunk.values).unwrap_or_else(paged);
                    Saved::Array { of: *of, fixed: *fixed, born: *born, items }
                }
                Object::Hash { of, born, table } => {
                    chunk.tables.push(table.shallow_copy());
                    let Table { entries, cards, .. } = &mut **table;
                    let paged = || Contents::paged(entries, cards, old().and_then(Saved::entries), since, written[at]);
                    let entries = Contents::inline(entries, &mut chunk.entries).unwrap_or_else(paged);
                    Saved::Hash { of: *of, born: *born, entries }
                }
                &mut Object::Entity(Entity { script, alive, born, name, ref properties }) => {
                    chunk.values.extend_from_slice(properties);
                    Saved::Entity { script, alive, born, name, properties: properties.len() as u32 }
                }
            };
            chunk.paged.extend((saved.items().is_some() || saved.entries().is_some()).then_some(at as u8));
            chunk.objects.push(saved);
        }
        chunk
    }

    /// Reuses each object's allocations where it can.
    fn load(&self, objects: &mut [Object], old: Option<&Self>, since: Time) {
        let (mut values, mut entries, mut tables) = (&self.values[..], &self.entries[..], self.tables.iter());
        for (at, (object, saved)) in objects.iter_mut().zip(&self.objects).enumerate() {
            let old = || old?.objects.get(at);
            let (mut items, mut cards, mut table) = match std::mem::replace(object, Object::Free) {
                Object::Array(array) => (array.items, array.cards, None),
                Object::Entity(entity) => (entity.properties, Cards::default(), None),
                Object::Hash { table, .. } => (Vec::new(), Cards::default(), Some(table)),
                Object::Free | Object::Str(_) => Default::default(),
            };
            *object = match *saved {
                Saved::Free => Object::Free,
                Saved::Str(ref text) => Object::Str(text.clone()),
                Saved::Array { of, fixed, born, items: ref saved } => {
                    saved.load(&mut items, &mut cards, &mut values, old().and_then(Saved::items), since);
                    Object::Array(Array { of, fixed, born, items, cards })
                }
                Saved::Hash { of, born, entries: ref saved } => {
                    let mut table = table.take().unwrap_or_default();
                    let was =
                        std::mem::replace(&mut *table, tables.next().map(Table::shallow_copy).unwrap_or_default());
                    (table.entries, table.cards) = (was.entries, was.cards);
                    saved.load(
                        &mut table.entries,
                        &mut table.cards,
                        &mut entries,
                        old().and_then(Saved::entries),
                        since,
                    );
                    Object::Hash { of, born, table }
                }
                Saved::Entity { script, alive, born, name, properties } => {
                    Contents::<Packed>::Inline(properties).load(&mut items, &mut cards, &mut values, None, since);
                    Object::Entity(Entity { script, alive, born, name, properties: items })
                }
            };
        }
    }

    /// Its bytes, without those that it may share with another chunk.
    fn own_bytes(&self) -> usize {
        let contents = size_of_val(&*self.values) + size_of_val(&*self.tables) + size_of_val(&*self.entries);
        size_of::<Self>() + size_of_val(&*self.objects) + size_of_val(&*self.written) + contents
    }

    /// The bytes that it may share: those of its pages, its long texts and its indexes.
    fn shared_bytes(&self, other: Option<&Self>, counts: CountedParts) -> usize {
        let objects = self.objects.iter().enumerate().map(|(at, saved)| {
            let other = other.and_then(|other| other.objects.get(at));
            match saved {
                Saved::Str(text) if text.is_heap_allocated() => {
                    let is_shared = matches!(other, Some(Saved::Str(other)) if other.as_ptr() == text.as_ptr());
                    if is_shared { 0 } else { text.len() }
                }
                _ if let Some(pages) = saved.items() => pages.bytes(other.and_then(Saved::items), counts),
                _ if let Some(pages) = saved.entries() => pages.bytes(other.and_then(Saved::entries), counts),
                _ => 0,
            }
        });
        let indexes = self.tables.iter().enumerate().filter_map(|(at, table)| {
            let (index, other) = (table.index.as_ref()?, other.and_then(|other| other.tables.get(at)?.index.as_ref()));
            (!other.is_some_and(|other| Rc::ptr_eq(other, index))).then(|| index.allocation_size())
        });
        objects.chain(indexes).sum()
    }
}

impl Saved {
    fn items(&self) -> Option<&Pages<Packed>> {
        if let Self::Array { items: Contents::Paged(paged), .. } = self { Some(&paged.0) } else { None }
    }

    fn entries(&self) -> Option<&Pages<Entries>> {
        if let Self::Hash { entries: Contents::Paged(paged), .. } = self { Some(&paged.0) } else { None }
    }
}

impl<T: Clone, P: Page<Item = T>> Contents<P> {
    /// None if there are too many items to keep in the chunk.
    fn inline(items: &[T], chunk: &mut Vec<T>) -> Option<Self> {
        (items.len() <= PAGE / 2).then(|| {
            chunk.extend_from_slice(items);
            Self::Inline(items.len() as u32)
        })
    }

    /// `old` may belong to an earlier object with the same handle. That is safe, since a new object has no cards, and
    /// so no page of it counts as clean.
    fn paged(items: &[T], cards: &mut Cards, old: Option<&Pages<P>>, since: Time, written: Time) -> Self {
        let pages = Pages::save(items, PAGE, old, |page, _, _| cards.is_clean(page, since));
        cards.cover(items.len(), written);
        Self::Paged(Box::new((pages, cards.clone())))
    }

    fn load(&self, items: &mut Vec<T>, cards: &mut Cards, chunk: &mut &[T], old: Option<&Pages<P>>, since: Time) {
        match self {
            Self::Inline(count) => {
                let own;
                (own, *chunk) = chunk.split_at(*count as usize);
                own.clone_into(items);
                items.shrink_to(PAGE.max(own.len()));
                *cards = Cards::default();
            }
            Self::Paged(paged) => {
                paged.0.load(items, |page| cards.is_clean(page, since) && paged.0.shares(page, old));
                cards.clone_from(&paged.1);
            }
        }
    }
}
