//! The operations on elements, properties and fields.

use super::Stop;
use super::machine::{Machine, Next};
use crate::vm::fast_step::Op;
use crate::vm::{Entity, Object, Time, Value};

impl<const COUNTS: bool> Machine<'_, COUNTS> {
    #[inline(always)]
    pub fn size(&mut self) -> Option<Next> {
        let size = match self.vm.state.heap.get(self.b())? {
            Object::Array(array) => array.items.len(),
            Object::Hash { table, .. } => table.len(),
            _ => return None,
        };
        self.set(Value::int(size as i32))
    }

    #[inline(always)]
    pub fn load_element(&mut self) -> Option<Next> {
        let Object::Array(array) = self.vm.state.heap.get(self.b())? else { return None };
        self.set(*array.items.get(self.c().as_int() as usize)?)
    }

    #[inline(always)]
    pub fn store_element(&mut self) -> Option<Next> {
        self.unless_gc_due()?;
        let (array, index, value) = (self.a().handle()?, self.b().as_int() as usize, self.c());
        let Some(item) = self.vm.state.heap.element_mut(array, index) else { return Some(Next::Else(Op::Append)) };
        *item = value;
        self.advance()
    }

    /// [`Machine::store_element`] has marked the card.
    #[inline(always)]
    pub fn append(&mut self) -> Option<Next> {
        let (array, index, value, limit) =
            (self.a(), self.b().as_int() as usize, self.c(), self.vm.settings.max_memory);
        let Object::Array(array) = self.vm.state.heap.get_mut(array)? else { return None };
        let has_room = index == array.items.len() && index < array.items.capacity();
        if !has_room || array.fixed || (index + 1) * size_of::<Value>() >= limit {
            return None;
        }
        array.items.push(value);
        self.vm.state.heap.bytes += size_of::<Value>();
        self.advance()
    }

    /// Whether an entity is the one that a member instruction is for.
    #[inline(always)]
    fn is_owner(entity: &Entity, member: u32) -> bool {
        entity.alive && u32::from(entity.script) == member >> 16
    }

    #[inline(always)]
    pub fn load_member(&mut self) -> Option<Next> {
        match self.vm.state.heap.get(self.b())? {
            Object::Entity(entity) if Self::is_owner(entity, self.step().c) => {
                self.set(*entity.properties.get(self.step().c as usize & 0xffff)?)
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub fn store_member(&mut self) -> Option<Next> {
        let (owner, value, member) = (self.a(), self.b(), self.step().c);
        match self.vm.state.heap.get_mut(owner)? {
            Object::Entity(entity) if Self::is_owner(entity, member) => {
                *entity.properties.get_mut(member as usize & 0xffff)? = value;
                self.advance()
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub fn join_name(&mut self) -> Option<Next> {
        self.unless_gc_due()?;
        let text = self.vm.image.joined_texts.get_quickly(self.local(self.step().a), self.local(self.step().a + 1));
        let Some(text) = text else { return Some(Next::Else(Op::Query)) };
        self.set_local(Value::text(text))
    }

    #[inline(always)]
    pub fn load_joined(&mut self) -> Option<Next> {
        self.unless_gc_due()?;
        let global = self.vm.image.joined_globals.get_quickly(self.local(self.step().a), self.local(self.step().a + 1));
        let Some(global) = global else { return Some(Next::Else(Op::Query)) };
        self.set_local(*self.vm.state.globals.get(global as usize)?)
    }

    /// The value stays where it is, as the result.
    #[inline(always)]
    pub fn store_joined(&mut self) -> Option<Next> {
        self.unless_gc_due()?;
        let [value, name, index] =
            [self.local(self.step().a), self.local(self.step().a + 1), self.local(self.step().a + 2)];
        let global = self.vm.image.joined_globals.get_quickly(name, index);
        let Some(global) = global.filter(|_| !self.vm.observer.is_watching()) else {
            return Some(Next::Else(Op::Store));
        };
        let (time, state) = (self.time(), &mut self.vm.state);
        let cell = state.globals.get_mut(global as usize).filter(|old| **old != Value::NULL && value != Value::NULL)?;
        if let Some(stamps) = &mut state.stamps {
            *stamps.globals.get_mut(global as usize)? = time + 1;
        }
        *cell = value;
        self.advance()
    }

    #[inline(always)]
    pub fn load_named(&mut self) -> Option<Next> {
        self.unless_gc_due()?;
        let (fields, name) =
            (self.vm.hinted_fields(self.local(self.step().a)), self.local(self.step().a + 1).as_text());
        match fields.zip(name).and_then(|((_, fields), name)| self.vm.hinted_position(fields, name)) {
            Some((_, value)) => self.set_local(value),
            None => Some(Next::Else(Op::Query)),
        }
    }

    /// Why the loop must stop before a fused access to a field, if it must: too little fuel, or a collection that is
    /// due.
    #[inline(always)]
    fn before_field(&self) -> Option<Next> {
        let is_short = self.fuel < Time::from(self.step().zones[2]);
        if is_short {
            Some(Next::Stop(Stop::Fuel))
        } else {
            self.vm.state.heap.is_due().then_some(Next::Stop(Stop::Slow))
        }
    }

    #[inline(always)]
    fn after_field(&mut self) -> Option<Next> {
        self.skip(self.step().zones[2] - 1);
        self.advance()
    }

    /// The common case: the object is given by its id, and the field's hint is right.
    #[inline(always)]
    pub fn load_field(&mut self) -> Option<Next> {
        if let Some(stop) = self.before_field() {
            return Some(stop);
        }
        let hinted =
            self.vm.hinted_fields(self.b()).and_then(|(_, fields)| self.vm.hinted_position(fields, self.step().c));
        let Some((_, value)) = hinted else { return Some(Next::Else(Op::LoadAnyField)) };
        self.write(self.step().a, value);
        self.after_field()
    }

    #[inline(always)]
    pub fn load_any_field(&mut self) -> Option<Next> {
        let value = self.vm.entry_in(self.vm.fields(self.b())?.1, Value::text(self.step().c));
        self.write(self.step().a, value.unwrap_or(Value::NULL));
        self.after_field()
    }

    #[inline(always)]
    pub fn store_field(&mut self) -> Option<Next> {
        if let Some(stop) = self.before_field() {
            return Some(stop);
        }
        let (value, now) = (self.a(), self.vm.state.heap.now);
        let is_plain = (!value.is_float() || value.is_small()) && self.vm.patches.watched_objects.is_empty();
        let fields = self.vm.hinted_fields(self.b()).filter(|_| is_plain);
        let hinted = fields.and_then(|(hash, fields)| Some((hash, self.vm.hinted_position(fields, self.step().c)?.0)));
        let Some((hash, position)) = hinted else { return Some(Next::Else(Op::StoreAnyField)) };
        let Object::Hash { table, .. } = self.vm.state.heap.get_mut(hash)? else { return None };
        table.set_at(position, value, now);
        self.after_field()
    }

    #[inline(always)]
    pub fn store_any_field(&mut self) -> Option<Next> {
        let (hash, value) = (self.vm.fields(self.b())?.0, self.a());
        let value = if value.is_float() { self.vm.semantics.field_value(value) } else { value };
        self.vm.store_entry_unwatched(hash.handle()?, Value::text(self.step().c), value)?;
        self.after_field()
    }
}
