//! Comparing the present with the state before the last move, and folding runs of equal elements.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::variables::Content;
use super::{Debugger, Item};
use crate::vm::{Object, State, Value, Vm};

/// Fewer equal elements than this read better one by one.
const SHORTEST_RUN: usize = 4;

/// Nobody follows a change further into nested collections than this.
const DEEPEST: usize = 8;

pub enum SlotChange {
    Pushed,
    Was(String),
}

impl Debugger {
    /// The path to the first part that the last move changed, as indexes of children. It is empty if the item itself
    /// changed.
    pub fn first_change(&mut self, item: &Item) -> Option<Vec<usize>> {
        let new = match &item.content {
            Content::Value(value) => *value,
            Content::Computed(_) => return None,
            Content::Family(members) => {
                return (0..).zip(members.iter()).find_map(|(index, &global)| {
                    self.first_change(&self.global(global)).map(|steps| [vec![index], steps].concat())
                });
            }
        };
        let old =
            self.before_the_move(|this| Some((this.game.vm().peek(item.location.as_ref()?)?, this.is_in_scope(item))))?;
        let (old, true) = old.unwrap_or((new, true)) else { return Some(Vec::new()) };
        let vm = self.game.vm();
        let mut comparison = Comparison { vm, before: self.previous.as_ref()?, seen: FxHashSet::default() };
        let fields = self.game.language().inspector().expand(vm, new).map(|expansion| expansion.fields);
        comparison.differ(old, new, 0).or_else(|| comparison.differ(fields?, fields?, 0))
    }

    /// The stretches of an array whose elements are equal, and were equal before the last move too.
    pub fn runs(&self, item: &Item) -> Vec<Range<usize>> {
        let (vm, Content::Value(array)) = (self.game.vm(), &item.content) else { return Vec::new() };
        let (now, before) = (vm.state(), self.previous.as_ref().unwrap_or(vm.state()));
        let new = vm.items(*array);
        let old = match (before.object(*array), now.object(*array)) {
            (Some(Object::Array(old)), Some(new)) if old.born == new.born() => &old.items[..],
            _ => &[],
        };
        let goes_on = |index: usize| {
            index < new.len()
                && is_same(vm, (now, new[index - 1]), (now, new[index]))
                && (index >= old.len() || is_same(vm, (before, old[index - 1]), (before, old[index])))
        };
        let mut start = 0;
        let stretches =
            (1..=new.len()).filter(|&index| !goes_on(index)).map(|end| std::mem::replace(&mut start, end)..end);
        stretches.filter(|run| run.len() >= SHORTEST_RUN).collect()
    }

    /// What the last move did to a slot of the stack, counted from the top.
    pub fn slot_change(&mut self, depth: usize, width: usize) -> Option<SlotChange> {
        let (vm, frame) = (self.game.vm(), self.frame);
        let (operands, call) = (vm.operands(frame), vm.frames().get(frame)?.id());
        let index = operands.len().checked_sub(depth + 1)?;
        let new = vm.preview(operands[index], width);
        let old = self.before_the_move(|this| {
            let vm = this.game.vm();
            Some(vm.operands(vm.frame_of(call)?).get(index).map(|&old| vm.preview(old, width)))
        })??;
        old.map_or(Some(SlotChange::Pushed), |old| (old != new).then_some(SlotChange::Was(old)))
    }
}

struct Comparison<'a> {
    vm: &'a Vm,
    before: &'a State,
    /// Collections may hold each other.
    seen: FxHashSet<Value>,
}

impl Comparison<'_> {
    fn differ(&mut self, old: Value, new: Value, depth: usize) -> Option<Vec<usize>> {
        let (before, now) = (self.before, self.vm.state());
        if !is_same(self.vm, (before, old), (now, new)) {
            return Some(Vec::new());
        }
        if new.handle().is_none() || new.is_str() || depth >= DEEPEST || !self.seen.insert(new) {
            return None;
        }
        let (was, is) =
            (before.object(old).filter(|was| Some(was.born()) == now.object(new).map(Object::born)), now.object(new)?);
        let shrank = |old: usize, new: usize| (new < old).then(Vec::new);
        match (was, is) {
            // Each entity is listed in its own right, so those that are only referred to are passed by.
            (_, Object::Entity(_)) if depth > 0 => None,
            (Some(Object::Entity(was)), Object::Entity(is)) => self.first_cell(&was.properties, &is.properties, depth),
            (Some(Object::Array(was)), Object::Array(is)) => {
                self.first_cell(&was.items, &is.items, depth).or_else(|| shrank(was.items.len(), is.items.len()))
            }
            (Some(Object::Hash { table: was, .. }), Object::Hash { table: is, .. }) => {
                let pairs = is.iter().map(|(key, new)| (was.get(key), new));
                self.first_pair(pairs, depth).or_else(|| shrank(was.len(), is.len()))
            }
            _ => Some(Vec::new()),
        }
    }

    fn first_cell(&mut self, old: &[Value], new: &[Value], depth: usize) -> Option<Vec<usize>> {
        self.first_pair(new.iter().enumerate().map(|(index, &new)| (old.get(index).copied(), new)), depth)
    }

    fn first_pair(&mut self, pairs: impl Iterator<Item = (Option<Value>, Value)>, depth: usize) -> Option<Vec<usize>> {
        let suspects = pairs.enumerate().filter(|&(_, (old, new))| old != Some(new) || new.handle().is_some());
        suspects.into_iter().find_map(|(index, (old, new))| {
            let steps = old.map_or(Some(Vec::new()), |old| self.differ(old, new, depth + 1))?;
            Some([vec![index], steps].concat())
        })
    }
}

/// Strings are compared by their text, and collections by identity.
fn is_same<'a>(vm: &'a Vm, a: (&'a State, Value), b: (&'a State, Value)) -> bool {
    let text = |(state, value): (&'a State, Value)| match state.object(value) {
        Some(Object::Str(text)) => &**text,
        _ => vm.str(value),
    };
    if a.1.is_str() && b.1.is_str() { std::ptr::eq(text(a), text(b)) || text(a) == text(b) } else { a.1 == b.1 }
}
