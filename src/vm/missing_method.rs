//! The warning for a message that reaches nobody because the method is missing.
//!
//! No instruction sends to a group: that is a `pick` and one send, or a loop of sends. So the code around a
//! miss tells which it belongs to. None of this runs for a message that arrives.

use super::image::{Area, Ref, Step};
use super::{Object, Output, Value, Vm};
use crate::bytecode::Opcode;

impl Vm {
    /// Warns, if need be, that the running send skips its receiver.
    pub(super) fn note_skipped(&mut self, send: &Step, receiver: Value) {
        let warning = match self.broadcast_fetch() {
            None => self.missing_method_warning(send, &[receiver]),
            // In a loop over a group, only the first iteration checks, and it checks the whole group.
            Some(&Step { refs: [_, group, index], .. }) if self.peek_operand(&index) == Value::int(0) => {
                self.missing_method_warning(send, self.items(self.peek_operand(&group)))
            }
            Some(_) => None,
        };
        warning.into_iter().for_each(|warning| self.emit(warning));
    }

    /// Warns, if need be, that the running `pick` finds no one in its group. That matters only if a send takes its
    /// result.
    pub(super) fn note_unpicked(&mut self, pick: &Step, group: Value) {
        let result = pick.refs[0];
        if result.area != Area::Temporary {
            return;
        }
        let pops = |step: &&Step| step.top.saturating_sub(step.count) <= result.index;
        let reads = |step: &Step| step.refs.iter().any(|operand| operand.is_same_place(&result));
        let taker = self.image.steps[self.state.pc as usize + 1..].iter().find(|step| pops(step) || reads(step));
        let send = taker.filter(|step| matches!(step.opcode, Opcode::SendChecked | Opcode::SendNamed));
        send.and_then(|send| self.missing_method_warning(send, self.items(group)))
            .into_iter()
            .for_each(|warning| self.emit(warning));
    }

    /// The instruction that took the running send's receiver from a gathered group, if one did.
    fn broadcast_fetch(&self) -> Option<&Step> {
        let start = self.image.routine(self.frame().routine).code.start;
        let mut before = self.image.steps.get(start as usize..self.state.pc as usize)?.iter().rev();
        // The arguments are worked out before the loop, so within it they are only moved.
        let fetch = before.find(|step| !matches!(step.opcode, Opcode::Move | Opcode::Convert | Opcode::Compare))?;
        let group = Some(&fetch.refs[1]).filter(|_| fetch.opcode == Opcode::LoadElement)?;
        // That loop starts with a jump to its test, which spares most other code the search.
        before.next().filter(|step| step.opcode == Opcode::Goto)?;
        let maker = before.find(|step| step.refs[0].is_same_place(group))?;
        matches!(maker.opcode, Opcode::Gather | Opcode::GatherScript).then_some(fetch)
    }

    /// None if one of the targets has the method, or if none of them is alive.
    fn missing_method_warning(&self, send: &Step, targets: &[Value]) -> Option<Output> {
        let has_method = |&target: &Value| match self.object(target) {
            Some(Object::Entity(entity)) => self.handler(send, entity.script).is_some(),
            _ => false,
        };
        if targets.iter().any(has_method) {
            return None;
        }
        let mut scripts = targets.iter().filter_map(|&target| Some(self.living(target)?.script));
        let first = scripts.next()?;
        let lack = if scripts.all(|script| script == first) {
            format!("`{}` has no such method", self.image.scripts[usize::from(first)].name)
        } else {
            "no entity of the group has such a method".into()
        };
        let method = match send.opcode {
            Opcode::SendNamed => &self.image.texts[send.x as usize],
            _ => self.image.routine(send.y).name.rsplit('.').next()?,
        };
        Some(Output::notice(format!("`{method}` reaches nobody: {lack} (add it, or send to another target)")))
    }

    /// A slot's value. The read is not traced.
    fn peek_operand(&self, slot: &Ref) -> Value {
        let value = self.state.stack.get(self.frame().base as usize + slot.index as usize);
        value.copied().filter(|_| slot.area == Area::Slot).unwrap_or(Value::NULL)
    }
}
