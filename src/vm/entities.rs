//! Entities: spawning, groups, properties and messages.

use std::rc::Rc;

use super::image::{Area, Step};
use super::stamps::Variable;
use super::{Entity, Fault, Kind, Location, Object, Pc, RoutineId, Value, Vm, VmResult};
use crate::bytecode::{Opcode, Scalar};

impl Vm {
    /// The entity that a value refers to, unless it has died.
    #[inline]
    pub fn living(&self, value: Value) -> Option<&Entity> {
        match self.object(value) {
            Some(Object::Entity(entity)) if entity.alive => Some(entity),
            _ => None,
        }
    }

    /// The name of an entity, even if it has died.
    pub fn entity_name(&self, value: Value) -> &str {
        if let Some(Object::Entity(entity)) = self.object(value) { self.str(entity.name) } else { "" }
    }

    /// The value itself, or null if it is an entity that has died.
    pub(super) fn or_nothing(&self, value: Value) -> Value {
        if matches!(value.kind(), Kind::Entity(_)) && self.living(value).is_none() { Value::NULL } else { value }
    }

    /// Every living entity, in spawn order.
    pub fn entities(&self) -> impl Iterator<Item = Value> {
        self.state
            .rest
            .entities
            .iter()
            .map(|&handle| Value::entity(handle))
            .filter(|&entity| self.living(entity).is_some())
    }

    pub fn this(&self) -> Value {
        self.state.frames.last().map_or(Value::NULL, |frame| frame.this)
    }

    /// Changes an entity's name or its life.
    pub fn change_entity(&mut self, entity: Value, change: impl FnOnce(&mut Entity)) {
        self.rebinding(|vm| {
            if let Some(Object::Entity(entity)) = vm.object_to_change(entity) {
                change(entity);
            }
        });
        self.note_switch();
    }

    /// Gives the result, for the instructions that have one.
    pub(super) fn step_entities(&mut self, step: &Step) -> VmResult<Option<Value>> {
        let [first, second, _] = &step.refs;
        Ok(Some(match step.opcode {
            Opcode::Spawn => {
                let name = self.read(second)?;
                self.spawn(step.x as u16, name)
            }
            Opcode::GatherScript => self.gather(|_, _, entity| u32::from(entity.script) == step.x),
            Opcode::Gather => match (second.area, self.read(second)?) {
                (Area::All, _) => self.gather(|_, _, _| true),
                (Area::AllOther, _) => self.gather(|vm, value, _| value != vm.this()),
                (_, name) if name.is_str() => self.gather(|vm, _, entity| vm.str(entity.name) == vm.str(name)),
                (_, one) if self.type_of(one).is_entity() => {
                    self.new_array(Scalar::Entity, self.living(one).map(|_| one).into_iter().collect())
                }
                (_, other) => {
                    return Err(Fault::new(format!("{} is not an entity or the name of one", self.preview(other, 40))));
                }
            },
            Opcode::Pick => {
                let group = self.read(second)?;
                let has = |script| {
                    self.image.properties_by_name.contains_key(&(script, step.x))
                        || self.method(script, step.x).is_some()
                };
                let mut members = self.items(group).iter().copied();
                let found = members.find(|&member| self.living(member).is_some_and(|entity| has(entity.script)));
                if found.is_none() {
                    self.note_unpicked(step, group);
                }
                found.unwrap_or(Value::NULL)
            }
            Opcode::LoadMember | Opcode::LoadMemberChecked | Opcode::LoadMemberNamed => {
                let entity = self.read(second)?;
                match self.property_index(step, entity) {
                    Some(index) => self.property(entity, index)?,
                    None => self.default_of(first.ty),
                }
            }
            Opcode::StoreMember | Opcode::StoreMemberChecked | Opcode::StoreMemberNamed => {
                let (entity, mut value) = (self.read(first)?, self.read(second)?);
                if let (Some(index), Some(script)) =
                    (self.property_index(step, entity), self.script_of_owner(step, entity))
                {
                    if step.opcode == Opcode::StoreMemberNamed {
                        value = self
                            .convert(value, self.image.scripts[usize::from(script)].properties[index as usize].what)?;
                    }
                    self.set_property(entity, index, value);
                }
                return Ok(None);
            }
            _ => {
                let (this, other) = (self.read(first)?, self.read(second)?);
                if let Some(frame) = self.state.frames.last_mut() {
                    (frame.this, frame.other) = (this, other);
                }
                return Ok(None);
            }
        }))
    }

    fn spawn(&mut self, script: u16, name: Value) -> Value {
        let types: Vec<_> =
            self.image.scripts[usize::from(script)].properties.iter().map(|property| property.what).collect();
        let properties = types.into_iter().map(|ty| self.default_of(ty)).collect();
        let entity = Entity { script, alive: true, born: self.state.time, name, properties };
        let handle = self.state.heap.add(Object::Entity(entity));
        if self.state.rest.entities.len().is_power_of_two()
            && self.entities().count() * 2 <= self.state.rest.entities.len()
        {
            self.state.rest.entities = Rc::new(self.entities().filter_map(Value::handle).collect());
        }
        Rc::make_mut(&mut self.state.rest.entities).push(handle);
        Value::entity(handle)
    }

    fn gather(&mut self, belongs: impl Fn(&Self, Value, &Entity) -> bool) -> Value {
        let members = self
            .entities()
            .filter(|&value| self.living(value).is_some_and(|entity| belongs(self, value, entity)))
            .collect();
        self.new_array(Scalar::Entity, members)
    }

    fn method(&self, script: u16, name: u32) -> Option<RoutineId> {
        self.image.methods_by_name.get(&(script, name)).copied()
    }

    /// The method that a send calls in a script.
    #[inline]
    pub(super) fn handler(&self, send: &Step, script: u16) -> Option<RoutineId> {
        match send.opcode {
            Opcode::SendNamed => self.method(script, send.x),
            _ => (u32::from(script) == send.x).then_some(send.y),
        }
    }

    /// The script of the entity whose member is accessed. None if it has died, unless the operand is the literal
    /// `this`: a method may finish after its own entity dies.
    fn script_of_owner(&self, step: &Step, entity: Value) -> Option<u16> {
        let owner = &step.refs[usize::from(step.destination().is_some())];
        match self.object(entity)? {
            Object::Entity(entity) if entity.alive || owner.area == Area::This => Some(entity.script),
            _ => None,
        }
    }

    /// None if the entity is to be skipped.
    fn property_index(&self, step: &Step, entity: Value) -> Option<u32> {
        let script = self.script_of_owner(step, entity)?;
        match step.opcode {
            Opcode::LoadMemberNamed | Opcode::StoreMemberNamed => {
                self.image.properties_by_name.get(&(script, step.x)).copied()
            }
            _ => (u32::from(script) == step.x).then_some(step.y),
        }
    }

    pub(super) fn property(&mut self, entity: Value, index: u32) -> VmResult<Value> {
        let found = match self.object(entity) {
            Some(Object::Entity(entity)) => entity.properties.get(index as usize).copied(),
            _ => None,
        };
        let value = found.ok_or_else(|| Fault::new("`this` has no such property"))?;
        self.note_read(value, |vm| Location::Property(vm.identity(entity), index));
        Ok(value)
    }

    pub(super) fn set_property(&mut self, entity: Value, index: u32, value: Value) {
        if let Some(Object::Entity(owner)) = self.object(entity) {
            self.stamp(Variable::Property(Some(owner.script), index));
        }
        self.store(
            |vm| Location::Property(vm.identity(entity), index),
            value,
            |vm| match vm.state.heap.get_mut(entity) {
                Some(Object::Entity(entity)) => entity.properties.get_mut(index as usize),
                _ => None,
            },
        );
    }

    /// Calls a method of the first argument, or gives the default if that entity is to be skipped.
    pub(super) fn send(&mut self, step: &Step) -> VmResult<Pc> {
        let mut arguments = smallvec::SmallVec::<[Value; 8]>::from_slice(self.arguments(step));
        let receiver = arguments[0];
        let Some(routine) = self.living(receiver).and_then(|entity| self.handler(step, entity.script)) else {
            self.note_skipped(step, receiver);
            let default = self.default_of(step.refs[0].ty);
            self.write(&step.refs[0], default)?;
            return Ok(self.state.pc + 1);
        };
        if step.opcode == Opcode::SendNamed {
            let callee = self.image.routine(routine);
            if callee.parameters.len() != arguments.len() {
                let takes = crate::source::plural(callee.parameters.len() - 1, "argument");
                return Err(Fault::new(format!("`{}` takes {takes}, not {}", callee.name, arguments.len() - 1)));
            }
            for (position, argument) in arguments.iter_mut().enumerate().skip(1) {
                *argument = self.convert(*argument, self.image.routine(routine).parameters[position])?;
            }
        }
        let sender = self.this();
        let entry = self.enter(routine, step.top - step.count, &arguments)?;
        if let Some(frame) = self.state.frames.last_mut() {
            (frame.this, frame.other) = (receiver, sender);
        }
        Ok(entry)
    }
}
