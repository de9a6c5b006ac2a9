//! The queue of scheduled calls.

use std::collections::{BTreeMap, BTreeSet};

use super::objects::Id;
use crate::vm::{Pc, Value};

#[derive(Clone, Default)]
pub struct Events {
    by_id: BTreeMap<usize, Event>,
    by_time: BTreeSet<(u64, usize)>,
    by_owner: BTreeSet<(Id, usize)>,
    last_id: usize,
}

#[derive(Clone, Copy)]
pub struct Event {
    pub id: usize,
    pub time: u64,
    /// Deleting this object cancels it.
    pub owner: Option<Id>,
    /// An array in the heap. See [`Call`].
    pub call: Value,
}

/// What an event's array holds.
pub struct Call<'a> {
    /// The instruction that scheduled it.
    pub origin: Pc,
    /// The id of an object, or null for a plain function.
    pub receiver: Value,
    pub name: Value,
    pub arguments: &'a [Value],
}

impl<'a> Call<'a> {
    pub fn of(items: &'a [Value]) -> Option<Self> {
        let &[origin, receiver, name, ref arguments @ ..] = items else { return None };
        Some(Self { origin: origin.as_int().cast_unsigned(), receiver, name, arguments })
    }
}

impl Events {
    pub fn get(&self, id: usize) -> Option<&Event> {
        self.by_id.get(&id)
    }

    /// The id of the oldest event that an object owns.
    pub fn first_of(&self, owner: Id) -> Option<usize> {
        self.by_owner.range((owner, 0)..=(owner, usize::MAX)).next().map(|&(_, id)| id)
    }

    /// Gives the new event's id.
    pub fn add(&mut self, time: u64, owner: Option<Id>, call: Value) -> usize {
        self.last_id += 1;
        let id = self.last_id;
        self.by_id.insert(id, Event { id, time, owner, call });
        self.by_time.insert((time, id));
        self.by_owner.extend(owner.map(|owner| (owner, id)));
        id
    }

    pub fn remove(&mut self, id: usize) {
        let Some(event) = self.by_id.remove(&id) else { return };
        self.by_time.remove(&(event.time, id));
        event.owner.map(|owner| self.by_owner.remove(&(owner, id)));
    }

    pub fn count(&self) -> usize {
        self.by_id.len()
    }

    /// In the order that they will run.
    pub fn pending(&self) -> impl Iterator<Item = &Event> {
        self.by_time.iter().filter_map(|(_, id)| self.by_id.get(id))
    }
}
