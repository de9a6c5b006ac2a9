//! All that a script keeps beside its variables. The files here hold the data, and the built-ins that work on it are in
//! the files of the same names above.

mod disk;
mod events;
mod functions;
mod objects;

use std::any::Any;
use std::rc::Rc;

use rustc_hash::FxHashSet;

pub use disk::{Disk, Written};
pub use events::{Call, Event, Events};
pub use functions::{FunctionTable, Package};
pub use objects::{Class, Id, Object, Objects, Stage, take_out};

use crate::vm::{RoutineId, Value, Vm, World};

/// Each part is copied only when it is first written after a snapshot.
#[derive(Clone, Default)]
pub struct TorqueWorld {
    pub objects: Rc<Objects>,
    pub functions: Rc<FunctionTable>,
    pub events: Rc<Events>,
    pub disk: Rc<Disk>,
    /// The state of the engine's random generator, once it has been used or seeded.
    pub seed: Option<i64>,
    /// Whether a text is measured in the bytes of its UTF-8.
    pub counts_bytes: bool,
    /// The files and computed texts that have been run.
    pub entered: Rc<FxHashSet<RoutineId>>,
}

impl World for TorqueWorld {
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
    pick: impl FnOnce(&mut TorqueWorld) -> &mut Rc<T>,
    change: impl FnOnce(&mut T) -> R,
) -> R {
    vm.change_world(|world| change(Rc::make_mut(pick(world))))
}

/// None until something is first changed.
#[inline]
pub fn world(vm: &Vm) -> Option<&TorqueWorld> {
    vm.world()
}

#[inline]
pub fn objects(vm: &Vm) -> Option<&Objects> {
    Some(&world(vm)?.objects)
}

pub fn by_id(vm: &Vm, id: Id) -> Option<&Object> {
    objects(vm)?.get(id)
}

/// The only way to change the objects, since watchpoints and the VM's caches must hear of it.
pub fn change_objects<R>(vm: &mut Vm, apply: impl FnOnce(&mut Objects) -> R) -> R {
    let apply = |objects: &mut Objects| (apply(objects), std::mem::take(&mut objects.outdated));
    let (result, outdated) = vm.rebinding(|vm| change(vm, |world| &mut world.objects, apply));
    if let Some((fields, id)) = outdated.object {
        vm.number_object(fields, id);
    }
    if outdated.lookups {
        vm.forget_lookups();
    }
    result
}

pub fn events(vm: &Vm) -> Option<&Events> {
    Some(&world(vm)?.events)
}

pub fn change_events<R>(vm: &mut Vm, apply: impl FnOnce(&mut Events) -> R) -> R {
    change(vm, |world| &mut world.events, apply)
}

pub fn function_table(vm: &Vm) -> Option<&FunctionTable> {
    Some(&world(vm)?.functions)
}

pub fn change_function_table<R>(vm: &mut Vm, apply: impl FnOnce(&mut FunctionTable) -> R) -> R {
    change(vm, |world| &mut world.functions, apply)
}
