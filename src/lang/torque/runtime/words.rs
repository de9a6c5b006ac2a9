//! Text as a list of words, fields or records.

use std::ops::Range;

use super::intrinsic::WORDS;
use super::strings::changed;
use super::values::{count, index, text, whole};
use crate::bytecode::Scalar;
use crate::vm::{Builtin, Outcome, Run, Value, Vm};

/// The characters that end one unit of a list. The first is also what pads it.
#[derive(Clone, Copy)]
pub struct Unit(&'static [char]);

pub const WORD: Unit = Unit(&[' ', '\t', '\n']);
const FIELD: Unit = Unit(&['\t', '\n']);
const RECORD: Unit = Unit(&['\n']);

macro_rules! builtins {
    ($($unit:ident $name:literal),*) => {
        &[
            Builtin::new(WORDS, 1, word_array),
            $(
                Builtin::new(concat!("get", $name, "Count"), 1, |vm, given| count(vm, $unit.all(&text(vm, given[0])).count())),
                Builtin::new(concat!("get", $name), 2, |vm, given| $unit.get(vm, &[given[0], given[1], given[1]])),
                Builtin::new(concat!("get", $name, "s"), 2, |vm, given| $unit.get(vm, given)),
                Builtin::new(concat!("first", $name), 1, |vm, given| $unit.get(vm, &[given[0], Value::NULL, Value::NULL])),
                Builtin::new(concat!("rest", $name, "s"), 1, |vm, given| $unit.get(vm, &[given[0], Value::float(1.0)])),
                Builtin::new(concat!("set", $name), 3, |vm, given| $unit.set(vm, given)),
                Builtin::new(concat!("remove", $name), 2, |vm, given| $unit.remove(vm, given)),
            )*
        ]
    };
}

pub const BUILTINS: &[Builtin] = builtins!(WORD "Word", FIELD "Field", RECORD "Record");

impl Unit {
    pub fn all(self, list: &str) -> impl Iterator<Item = &str> {
        list.split_terminator(self.0)
    }

    /// Where a unit lies. The empty one after a last separator counts, so that it can be set.
    fn locate(self, list: &str, index: Option<usize>) -> Option<Range<usize>> {
        let start = [0].into_iter().chain(list.match_indices(self.0).map(|(at, _)| at + 1)).nth(index?)?;
        Some(start..list[start..].find(self.0).map_or(list.len(), |length| start + length))
    }

    /// `list, first`, and perhaps `last`.
    fn get(self, vm: &mut Vm, given: &[Value]) -> Run<Outcome> {
        let (first, last) = (index(vm, given[1]), given.get(2).map_or(i64::MAX, |&last| whole(vm, last)));
        let more = first.and_then(|first| usize::try_from(last).ok()?.checked_sub(first));
        changed(vm, given, |list| {
            let rest = self.locate(list, first).filter(|_| more.is_some()).map_or("", |found| &list[found.start..]);
            rest[..self.locate(rest, more).map_or(rest.len(), |found| found.end)].into()
        })
    }

    fn set(self, vm: &mut Vm, given: &[Value]) -> Run<Outcome> {
        let Some(index) = index(vm, given[1]) else { return Ok(given[0].into()) };
        let new = vm.text(given[2]);
        vm.reserve(index)?;
        changed(vm, given, |list| match self.locate(list, Some(index)) {
            Some(found) => [&list[..found.start], &new, &list[found.end..]].concat(),
            None => [list, &self.0[0].to_string().repeat(index - list.matches(self.0).count()), &new].concat(),
        })
    }

    fn remove(self, vm: &mut Vm, given: &[Value]) -> Run<Outcome> {
        let index = index(vm, given[1]);
        changed(vm, given, |list| match self.locate(list, index).filter(|found| found.start < list.len()) {
            None => list.into(),
            Some(found) if found.end == list.len() => list[..found.start.saturating_sub(1)].into(),
            Some(found) => [&list[..found.start], &list[found.end + 1..]].concat(),
        })
    }
}

fn word_array(vm: &mut Vm, given: &[Value]) -> Run<Outcome> {
    /// A word's place in the array, and its own in the heap.
    const WORD_BYTES: usize = 64;
    let list = vm.text(given[0]);
    vm.reserve(WORD.all(&list).count().saturating_mul(WORD_BYTES))?;
    let words = WORD.all(&list).map(|word| vm.new_str(word)).collect::<Run<_>>()?;
    Ok(vm.new_array(Scalar::Var, words).into())
}
