//! Caches for names that a script joins from two parts, such as `$score[3]`, so that each is spelled out only once.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::hints::Hints;
use super::{Value, Vm};

/// Maps a pair of parts to an index into the image. The first part is one of the program's texts, and the second is
/// another or a number.
#[derive(Clone, Default)]
pub(super) struct Joins {
    /// Indexed by the text, and then by a whole number. Each cell is one more than the index, or 0 for none.
    dense: Vec<Vec<u32>>,
    sparse: FxHashMap<(u32, Value), u32>,
    /// Caches `sparse` for pairs of texts. It is allocated when the first such pair is found.
    recent: OnceCell<Hints<Pair, { if cfg!(test) { 2 } else { 2048 } }>>,
}

#[derive(Clone, Copy)]
struct Pair {
    parts: (Value, Value),
    index: u32,
}

impl Default for Pair {
    fn default() -> Self {
        // No value has those bits, so an empty hint matches nothing.
        Self { parts: (Value::from_bits(u64::MAX), Value::NULL), index: 0 }
    }
}

#[inline(always)]
fn hint_key(first: Value, second: Value) -> u32 {
    first.as_int().wrapping_mul(0x3d1).wrapping_add(second.as_int()) as u32
}

impl Joins {
    /// Looks only where no hashing is needed, so it may miss a pair that is in `sparse`.
    #[inline(always)]
    pub fn get_quickly(&self, first: Value, second: Value) -> Option<u32> {
        match second.as_index() {
            Some(index) => self.dense.get(first.as_text()? as usize)?.get(index)?.checked_sub(1),
            None => {
                let hint = self.recent.get()?.at(hint_key(first, second)).get();
                (hint.parts == (first, second)).then_some(hint.index)
            }
        }
    }

    #[inline]
    fn get(&self, first: Value, second: Value) -> Option<u32> {
        self.get_quickly(first, second).or_else(|| {
            let index = *self.sparse.get(&(first.as_text()?, second))?;
            if second.as_text().is_some() {
                let recent = self.recent.get_or_init(Hints::default);
                recent.at(hint_key(first, second)).set(Pair { parts: (first, second), index });
            }
            Some(index)
        })
    }

    fn insert(&mut self, first: Value, second: Value, index: u32) {
        /// An array need not start at 0, and the ids of objects do not.
        const SLACK: usize = 2048;
        let Some(text) = first.as_text() else { return };
        self.dense.resize_with(self.dense.len().max(text as usize + 1), Vec::new);
        let dense = &mut self.dense[text as usize];
        // Each name has its own `index`, so this bound keeps the rows' size proportional to the image's.
        match second.as_index().filter(|&at| at < SLACK.min(16 + index as usize) + dense.len()) {
            Some(at) => {
                dense.resize(dense.len().max(at + 1), 0);
                dense[at] = index + 1;
            }
            None => _ = self.sparse.insert((text, second), index),
        }
    }
}

impl Vm {
    /// The global that two parts name, if that has been [noted](Vm::note_joined_global).
    #[inline]
    pub fn joined_global(&self, first: Value, second: Value) -> Option<u32> {
        self.image.joined_globals.get(first, second)
    }

    /// Each part must be a text of the program, or the second an [index](Value::as_index).
    pub fn note_joined_global(&mut self, first: Value, second: Value, global: u32) {
        self.image.joined_globals.insert(first, second, global);
    }

    /// The text that has been [kept](Vm::keep_joined_text) for two parts.
    #[inline]
    pub fn joined_text(&self, first: Value, second: Value) -> Option<Value> {
        self.image.joined_texts.get(first, second).map(Value::text)
    }

    /// Adds a text to the image for good, where it takes no heap. The caller must keep only a bounded set, and must
    /// choose that set by the parts alone, or a replay would allocate differently from the first run.
    pub fn keep_joined_text(&mut self, first: Value, second: Value, text: &str) -> Value {
        let image = &mut self.image;
        let index = image.texts.len() as u32;
        // The text gets its own index even if a literal reads the same, since [`Vm::literal_text`] must tell them
        // apart.
        image
            .texts
            .push(image.text_index(text).map_or_else(|| Rc::from(text), |same| image.texts[same as usize].clone()));
        image.is_joined.resize(index as usize, false);
        image.is_joined.push(true);
        image.joined_texts.insert(first, second, index);
        Value::text(index)
    }

    /// The text, if it is one that the program spells out.
    #[inline]
    pub fn literal_text(&self, value: Value) -> Option<&str> {
        let index = value.as_text().filter(|&index| self.image.is_joined.get(index as usize) != Some(&true))?;
        Some(self.image.text(index))
    }
}
