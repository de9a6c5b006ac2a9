//! What may have written a watched place, so that a search can skip the times at which nothing did.

use super::image::Area;
use super::pages::PAGE;
use super::watch::Passed;
use super::{LONGEST_SPRINT, Location, Object, Pc, Tally, Time, Vm, Watch};
use crate::bytecode::Opcode;

/// Of one place, up to the time at which they were asked for.
pub struct Writers {
    /// The instructions that may write it, in order.
    pub code: Vec<Pc>,
    /// Nothing else has written it after this time.
    pub others: Time,
    /// Nor have they after this one.
    pub all: Time,
}

impl Writers {
    /// With a write stamped with `others`, and none with a later stamp than `all`.
    fn new(code: Vec<Pc>, others: Time, all: Time) -> Self {
        let [others, all] = [others.min(all), all].map(|stamp| stamp.saturating_add(LONGEST_SPRINT));
        Self { code, others, all }
    }

    fn until(stamp: Time) -> Self {
        Self::new(Vec::new(), stamp, stamp)
    }
}

impl Vm {
    /// For each place whose writes a watch sees; if it `is_exact`, not for those inside what it holds. None if that
    /// cannot be told from here.
    pub fn writers(&self, watch: &Watch, is_exact: bool) -> Option<Vec<Writers>> {
        let tally = self.state.tally.as_ref()?;
        let (mut places, mut writers, mut turns) = (Vec::new(), Vec::new(), 0);
        let end = self.follow(watch, |Passed { place, held, holder }| {
            places.extend(place.cloned());
            turns += 1;
            // An entity that lives has lived since its birth, and an id has led to one object since that was made.
            match self.table(holder).filter(|_| held != holder) {
                Some(fields) if held.is_int() => writers.push(Writers::until(fields.reshaped)),
                Some(_) => writers.push(Writers::until(tally.rebound)),
                None => {}
            }
        })?;
        // The start of its way does not exist now, and may have led anywhere.
        if watch.has_way() && turns == 0 {
            return None;
        }
        places.extend(Some(watch.start().clone()).filter(|start| *start != watch.location));
        let held = self.peek(&end)?;
        places.push(end);
        for place in &places {
            writers.push(self.writers_of(place, tally, &watch.ignored)?);
        }
        let inside = held.handle().filter(|_| !is_exact && !held.is_str());
        writers.extend(inside.map(|handle| Writers::until(self.state.heap.written[handle as usize])));
        Some(writers)
    }

    fn writers_of(&self, place: &Location, tally: &Tally, ignored: &[Pc]) -> Option<Writers> {
        let image = &self.image;
        let code = |within: std::ops::Range<Pc>, writes: &dyn Fn(Pc) -> bool| {
            within.filter(|&pc| writes(pc) && ignored.binary_search(&pc).is_err()).collect()
        };
        let stores = |pc: Pc, area, index| {
            image.decoded(pc).destination().is_some_and(|result| (result.area, result.index) == (area, index))
        };
        self.peek(place)?;
        let owner = place.owner().map(|owner| owner.handle as usize);
        let (object, written) = owner.map(|at| (&self.state.heap.objects[at], self.state.heap.written[at])).unzip();
        Some(match (place, object) {
            (&Location::Global(whole), _) => {
                let family = (0..).zip(&tally.globals).filter(|&(global, _)| image.is_within(global, whole));
                let writes = |pc| image.stored_global(pc).is_some_and(|global| image.is_within(global, whole));
                Writers::new(code(0..image.len(), &writes), family.map(|(_, &time)| time).max().unwrap_or(0), Time::MAX)
            }
            (&Location::Slot { routine, slot, .. }, _) => {
                let own = code(image.routine(routine).code.clone(), &|pc| stores(pc, Area::Slot, slot));
                Writers::new(own, tally.slots.get(&routine).copied().unwrap_or(0), Time::MAX)
            }
            (&Location::Property(_, index), Some(Object::Entity(entity))) => {
                let writes = |pc| match (image.opcode(pc), image.decoded(pc)) {
                    (Opcode::StoreMember | Opcode::StoreMemberChecked, step) => {
                        (step.x, step.y) == (entity.script.into(), index)
                    }
                    (Opcode::StoreMemberNamed, step) => {
                        image.properties_by_name.get(&(entity.script, step.x)) == Some(&index)
                    }
                    _ => stores(pc, Area::Property, index),
                };
                Writers::new(code(0..image.len(), &writes), tally.properties, written?)
            }
            (&Location::Element(_, index), Some(Object::Array(array))) => {
                Writers::until(array.cards.of_page(index as usize / PAGE).or(written)?)
            }
            (Location::Entry(_, key), Some(Object::Hash { table, .. })) => {
                let entry = table.position(key).and_then(|position| table.at(position));
                Writers::until(entry.map_or(table.reshaped, |entry| entry.written))
            }
            _ => return None,
        })
    }
}
