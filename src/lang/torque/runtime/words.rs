//! Text as a list of words, fields or records.

use std::ops::Range;

use super::intrinsic::WORDS;
use super::values::{count, index, map_text, slice_text, text, whole, write};
use crate::bytecode::Scalar;
use crate::vm::{Answer, Builtin, Outcome, Value, Vm, VmResult};

/// The characters that end one unit of a list. The first is also what pads it.
#[derive(Clone, Copy)]
pub struct Unit([u8; 3]);

pub const WORD: Unit = Unit(*b" \t\n");
const FIELD: Unit = Unit(*b"\t\n\n");
const RECORD: Unit = Unit(*b"\n\n\n");

macro_rules! builtins {
    ($($unit:ident $name:literal),*) => {
        &[
            Builtin::new(WORDS, 1, word_array),
            $(
                Builtin::pure(concat!("get", $name, "Count"), 1, |vm, given| {
                    count(vm, $unit.count(&text(vm, given[0])))
                }),
                Builtin::pure(concat!("get", $name), 2, |vm, given| $unit.get(vm, &[given[0], given[1], given[1]])),
                Builtin::pure(concat!("get", $name, "s"), 2, |vm, given| $unit.get(vm, given)),
                Builtin::pure(concat!("first", $name), 1, |vm, given| {
                    $unit.get(vm, &[given[0], Value::NULL, Value::NULL])
                }),
                Builtin::pure(concat!("rest", $name, "s"), 1, |vm, given| {
                    $unit.get(vm, &[given[0], Value::float(1.0)])
                }),
                Builtin::pure(concat!("set", $name), 3, |vm, given| $unit.set(vm, given))
                    .or_else(|vm, given| vm.reserve(index(vm, given[1]).unwrap_or(0)).map(|()| Value::NULL.into())),
                Builtin::pure(concat!("remove", $name), 2, |vm, given| $unit.remove(vm, given)),
            )*
        ]
    };
}

pub const BUILTINS: &[Builtin] = builtins!(WORD "Word", FIELD "Field", RECORD "Record");

impl Unit {
    pub fn all(self, mut list: &str) -> impl Iterator<Item = &str> {
        std::iter::from_fn(move || {
            let (first, rest) = Some(list.split_at(self.end(list, 0))).filter(|_| !list.is_empty())?;
            list = rest.get(1..).unwrap_or_default();
            Some(first)
        })
    }

    #[inline]
    fn separates(self, byte: u8) -> bool {
        let [first, second, third] = self.0;
        (byte == first) | (byte == second) | (byte == third)
    }

    #[inline]
    fn separators(self, list: &str) -> usize {
        list.bytes().filter(|&byte| self.separates(byte)).count()
    }

    #[inline]
    fn count(self, list: &str) -> usize {
        self.separators(list) + usize::from(list.bytes().last().is_some_and(|last| !self.separates(last)))
    }

    /// The end of the unit that starts at `start`.
    #[inline]
    fn end(self, list: &str, start: usize) -> usize {
        list.as_bytes()[start..]
            .iter()
            .position(|&byte| self.separates(byte))
            .map_or(list.len(), |length| start + length)
    }

    /// Where a unit lies. The empty one after a last separator counts, so that it can be set.
    #[inline]
    fn locate(self, list: &str, index: Option<usize>) -> Option<Range<usize>> {
        let (mut start, mut left, bytes) = (0, index?, list.as_bytes());
        // With no branch on each byte, since where the words end is hard to predict.
        while left > 0 {
            left -= usize::from(self.separates(*bytes.get(start)?));
            start += 1;
        }
        Some(start..self.end(list, start))
    }

    /// `list, first`, and perhaps `last`.
    #[inline]
    fn get(self, vm: &Vm, given: &[Value]) -> Answer {
        let (first, last) = (index(vm, given[1]), given.get(2).map_or(i64::MAX, |&last| whole(vm, last)));
        let more = first.and_then(|first| usize::try_from(last).ok()?.checked_sub(first));
        slice_text(vm, given, |list| match self.locate(list, first).zip(more) {
            Some((found, 0)) => &list[found],
            Some((found, _)) => {
                let rest = &list[found.start..];
                &rest[..self.locate(rest, more.filter(|&more| more < rest.len())).map_or(rest.len(), |found| found.end)]
            }
            None => "",
        })
    }

    /// Declines an index whose padding would exceed the memory limit.
    fn set(self, vm: &Vm, given: &[Value]) -> Answer {
        let Some(index) = index(vm, given[1]) else { return given[0].into() };
        if vm.reserve(index).is_err() {
            return Answer::Declined;
        }
        map_text(vm, given, |list, out| {
            let found = self.locate(list, Some(index));
            out.push_str(&list[..found.as_ref().map_or(list.len(), |found| found.start)]);
            if found.is_none() {
                out.extend(std::iter::repeat_n(char::from(self.0[0]), index - self.separators(list)));
            }
            write(vm, given[2], out);
            out.push_str(found.map_or("", |found| &list[found.end..]));
        })
    }

    fn remove(self, vm: &Vm, given: &[Value]) -> Answer {
        let index = index(vm, given[1]);
        map_text(vm, given, |list, out| match self.locate(list, index).filter(|found| found.start < list.len()) {
            None => out.push_str(list),
            Some(found) if found.end == list.len() => out.push_str(&list[..found.start.saturating_sub(1)]),
            Some(found) => out.extend([&list[..found.start], &list[found.end + 1..]]),
        })
    }
}

fn word_array(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    /// The memory for one word: its place in the array, and its string.
    const WORD_BYTES: usize = 64;
    let list = vm.text(given[0]);
    vm.reserve(WORD.count(&list).saturating_mul(WORD_BYTES))?;
    let words = WORD.all(&list).map(|word| vm.new_str(word)).collect::<VmResult<_>>()?;
    Ok(vm.new_array(Scalar::Var, words).into())
}
