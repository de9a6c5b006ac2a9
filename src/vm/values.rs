//! What a built-in function sees when it runs within the sprint.

use std::ops::Range;
use std::rc::Rc;

use super::heap::Heap;
use super::{Object, Value};

/// The common case of a built-in function that only computes. It gives None, having changed nothing,
/// for any case that it leaves to the whole function.
pub type Shortcut = fn(&mut Values, &[Value]) -> Option<Value>;

pub struct Values<'a> {
    pub(super) heap: &'a mut Heap,
    pub(super) texts: &'a [Rc<str>],
    /// A new string must be shorter than this.
    pub(super) limit: usize,
}

impl Values<'_> {
    /// None for anything but a string.
    #[inline]
    pub fn str(&self, value: Value) -> Option<&str> {
        self.heap.str(value, self.texts).map(|text| &**text)
    }

    /// How many characters a string has.
    #[inline]
    pub fn length(&self, value: Value) -> Option<usize> {
        self.str(value).map(|text| if text.is_ascii() { text.len() } else { text.chars().count() })
    }

    /// What there is of a stretch of a string's characters.
    #[inline]
    pub fn part(&mut self, value: Value, characters: Range<usize>) -> Option<Value> {
        let text = self.str(value)?;
        let end = characters.end.min(text.len());
        let bytes = if text.as_bytes()[..end].is_ascii() {
            characters.start.min(end)..end
        } else {
            let offset = |count| text.char_indices().nth(count).map_or(text.len(), |(at, _)| at);
            offset(characters.start.min(end))..offset(end)
        };
        let part = text.get(bytes)?;
        if let Some(short) = Value::short_text(part) {
            return Some(short);
        }
        let part = Some(part).filter(|part| part.len() * 2 < self.limit)?.into();
        Some(Value::string(self.heap.add(Object::Str(part))))
    }
}
