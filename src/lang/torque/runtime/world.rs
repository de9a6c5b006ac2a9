//! All that a script keeps beside its variables.

use std::any::Any;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::disk::Disk;
use super::events::Events;
use super::functions::Layers;
use super::objects::Objects;
use crate::vm::{RoutineId, Value, Vm, World};

/// Each part is copied only when it is first written after a snapshot.
#[derive(Clone, Default)]
pub struct Simulation {
    pub objects: Rc<Objects>,
    pub layers: Rc<Layers>,
    pub events: Rc<Events>,
    pub disk: Rc<Disk>,
    /// Of the engine's own generator, once that has moved.
    pub seed: Option<i64>,
    /// Whether a text is measured in the bytes of its UTF-8.
    pub counts_bytes: bool,
    /// The files and computed texts that have been run.
    pub entered: Rc<FxHashSet<RoutineId>>,
}

impl World for Simulation {
    fn duplicate(&self) -> Rc<dyn World> {
        Rc::new(self.clone())
    }

    fn copied_since(&self, earlier: Option<&dyn World>) -> usize {
        let earlier = earlier.and_then(|earlier| (earlier as &dyn Any).downcast_ref::<Self>());
        let objects = earlier.is_none_or(|it| !Rc::ptr_eq(&it.objects, &self.objects)).then(|| self.objects.count());
        let events = earlier.is_none_or(|it| !Rc::ptr_eq(&it.events, &self.events)).then(|| self.events.count());
        4 * objects.unwrap_or(0) + events.unwrap_or(0)
    }

    fn each_value(&self, visit: &mut dyn FnMut(Value)) {
        let fields = self.objects.all_fields();
        fields.chain(self.events.pending().map(|event| event.call)).for_each(visit);
    }
}

/// Changes one part.
pub fn change<T: Clone, R>(
    vm: &mut Vm,
    pick: impl FnOnce(&mut Simulation) -> &mut Rc<T>,
    change: impl FnOnce(&mut T) -> R,
) -> R {
    vm.change_world(|world| change(Rc::make_mut(pick(world))))
}

/// None until something is first changed.
#[inline]
pub fn simulation(vm: &Vm) -> Option<&Simulation> {
    vm.world()
}
