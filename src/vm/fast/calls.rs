//! The operations that call a routine or a built-in's shortcut.

use std::ops::Range;

use super::machine::{Machine, Next};
use crate::vm::fast_step::Op;
use crate::vm::{Callee, Object, Query, RoutineId, Shortcut, Table, Value};

impl<const COUNTS: bool> Machine<'_, COUNTS> {
    /// None if the slow path would first collect garbage.
    #[inline(always)]
    pub fn unless_gc_due(&self) -> Option<()> {
        (!self.vm.state.heap.is_due()).then_some(())
    }

    /// Calls a routine. Unless `ANY` is set, one that has property operands is left to [`Op::AnyCall`].
    #[inline(always)]
    pub fn call<const ANY: bool>(&mut self, routine: RoutineId) -> Option<Next> {
        let reach = self.vm.image.entries.get(routine as usize)?.reach;
        if !ANY && reach > 0 {
            return Some(Next::Else(Op::AnyCall));
        }
        self.enter::<ANY>(routine, self.step().c, None, |_| {})
    }

    #[inline(always)]
    pub fn call_named(&mut self) -> Option<Next> {
        self.unless_gc_due()?;
        match self.vm.state.rest.bindings.get(self.step().b as usize) {
            Some(&Some(routine)) => self.enter::<false>(routine, self.step().c, None, |_| {}),
            _ => (self.step().zones[0] != 0).then_some(Next::Else(Op::Query)),
        }
    }

    #[inline(always)]
    pub fn send(&mut self) -> Option<Next> {
        let receiver = self.local(self.step().a);
        match self.vm.state.heap.objects.get(receiver.as_entity()? as usize)? {
            Object::Entity(entity) if entity.alive && u32::from(entity.script) == self.step().c => {
                self.enter::<true>(self.step().b, u32::MAX, Some(receiver), |_| {})
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub fn query(&mut self) -> Option<Next> {
        self.unless_gc_due()?;
        let result = self.ask(self.vm.image.functions.get(self.step().b as usize)?.query?, 0)?;
        self.set_local(result)
    }

    /// Where the call's arguments are on the stack, from the `first` on.
    #[inline(always)]
    fn arguments(&self, first: u32) -> Range<usize> {
        let start = (self.top().base + self.step().a) as usize;
        start + first as usize..start + self.step().c as usize
    }

    #[inline(always)]
    fn ask(&mut self, query: Query, first: u32) -> Option<Value> {
        self.vm.state.pc = self.pc();
        self.vm.ask(query, self.arguments(first))
    }

    #[inline(always)]
    fn shortcut(&self) -> Option<Shortcut> {
        self.vm.image.functions.get(self.step().b as usize)?.builtin?.shortcut
    }

    #[inline(always)]
    pub fn store(&mut self) -> Option<Next> {
        self.unless_gc_due()?;
        let (Shortcut::SetVariable(locate) | Shortcut::SetField(locate)) = self.shortcut()? else { return None };
        self.vm.state.time = self.time();
        let value = self.vm.store_unwatched(locate, self.arguments(0))?;
        self.set_local(value)
    }

    /// The name among the arguments of a method or of a parent, and what may be an object.
    #[inline(always)]
    fn name_and_object<const IS_METHOD: bool>(&self) -> (Value, Value) {
        let first = self.local(self.step().a);
        let second = if IS_METHOD || self.step().c > 1 { self.local(self.step().a + 1) } else { Value::NULL };
        if IS_METHOD { (second, first) } else { (first, second) }
    }

    /// The common case of a method call: the object is given by its id, and this site's cache has a routine for its
    /// class.
    #[inline(always)]
    pub fn dispatch<const IS_METHOD: bool>(&mut self) -> Option<Next> {
        self.unless_gc_due()?;
        let (name, object) = self.name_and_object::<IS_METHOD>();
        match self.vm.hinted_fields(object).and_then(|(_, fields)| self.vm.hinted_callee(self.pc(), name, Some(fields)))
        {
            Some(Some(Callee::Script(routine))) => self.enter_dispatched(routine, IS_METHOD.then_some(object)),
            _ => Some(Next::Else(if IS_METHOD { Op::AnyMethod } else { Op::AnyParent })),
        }
    }

    #[inline(always)]
    pub fn dispatch_any<const IS_METHOD: bool>(&mut self) -> Option<Next> {
        let (name, object) = self.name_and_object::<IS_METHOD>();
        let fields = self.vm.fields(object).map(|(_, fields)| fields);
        let id = if IS_METHOD { Some(fields?.id.0) } else { None };
        let builtin = match self.callee(name, fields)? {
            Callee::Script(routine) => return self.enter_dispatched(routine, id),
            Callee::Builtin(builtin) => builtin,
        };
        let (query, second) = (builtin.query().filter(|_| self.step().c as usize > builtin.least)?, self.step().a + 1);
        let Some(id) = id else {
            let result = self.ask(query, 1)?;
            return self.set_local(result);
        };
        self.write_local(second, id);
        let result = self.ask(query, 1);
        self.write_local(second, name);
        self.set_local(result?)
    }

    #[inline(always)]
    fn callee(&self, name: Value, fields: Option<&Table>) -> Option<Callee> {
        if let Some(known) = self.vm.hinted_callee(self.pc(), name, fields) {
            return known;
        }
        let (Shortcut::Method(resolve) | Shortcut::Parent(resolve)) = self.shortcut()? else { return None };
        self.vm.find_callee(self.pc(), resolve, self.vm.state.stack.get(self.arguments(0))?, name, fields);
        self.vm.hinted_callee(self.pc(), name, fields)?
    }

    /// Enters the routine with the name removed from its arguments. A method gets the object's `id` first.
    #[inline(always)]
    fn enter_dispatched(&mut self, routine: RoutineId, id: Option<Value>) -> Option<Next> {
        let (first, count) = (self.step().a, self.step().c);
        self.enter::<false>(
            routine,
            count - 1,
            None,
            #[inline(always)]
            |machine| {
                let mut slot = first;
                if let Some(id) = id {
                    machine.write_local(slot, id);
                    slot += 1;
                }
                while slot + 1 < first + count {
                    machine.write_local(slot, machine.local(slot + 1));
                    slot += 1;
                    // Keeps the compiler from unrolling the loop, since most calls have only one or two arguments.
                    std::hint::black_box(());
                }
            },
        )
    }
}
