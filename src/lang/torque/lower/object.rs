//! Declarations of objects. Each slot with a plain name and a literal value is one instruction,
//! since missions are made of little else.

use super::{Lowering, float};
use crate::bytecode::{Arg, Scalar, Shape, Type};
use crate::lang::torque::runtime::intrinsic::{ADD, FIELDS, PRINTED, REGISTER};
use crate::lang::torque::tree::{Object, ObjectKind};

impl Lowering<'_> {
    /// Leaves the id on the stack.
    pub(super) fn object(&mut self, object: &Object, enclosing: Option<Arg>) -> Arg {
        let mut kept = Vec::new();
        let class = self.value(&object.class);
        let class = self.pin(class, &mut kept);
        let name = object.name.as_ref().map_or(Arg::NONE, |name| self.value(name));
        let name = self.pin(name, &mut kept);
        let source = object.source.as_ref().map_or(Arg::NONE, |source| self.builder.text(&source.text));
        let updated = if object.kind == ObjectKind::New { Arg::NONE } else { name };
        self.at(object.head);
        let may_be_unmade = self.is_quiet.is_some() || (self.engine.needs_source && object.source.is_some());
        let unmade = self.builder.label();
        self.is_quiet.into_iter().for_each(|is_quiet| self.hidden_jump_if(is_quiet, true, unmade));
        let fields = self.builder.builtin(FIELDS, &[updated, source], Type::VAR);
        let fields = self.keep(fields);
        if self.engine.needs_source && object.source.is_some() {
            self.hidden_jump_if(fields, false, unmade);
        }
        self.slots(object, fields);

        let unlisted = match object.kind {
            ObjectKind::Datablock => "SimDataBlock",
            _ if object.children.is_empty() => "SimObject",
            _ => "SimGroup",
        };
        let unlisted = self.builder.text(unlisted);
        self.at(object.head);
        let id = self.builder.builtin(REGISTER, &[fields, class, name, unlisted], Type::VAR);
        self.spare.extend(kept.into_iter().chain([fields]));
        let id = self.keep(id);
        self.call_for_effect(ADD, &[id, enclosing.unwrap_or(Arg::NONE)]);
        for child in &object.children {
            self.start_statement(child.head);
            let child = self.object(child, Some(id));
            self.builder.discard(child);
        }
        self.spare.push(id);
        let result = self.builder.push(id);
        if may_be_unmade {
            let end = self.builder.label();
            self.builder.jump(end);
            self.builder.bind(unmade);
            self.builder.push(float(0.0));
            self.builder.bind(end);
        }
        result
    }

    fn slots(&mut self, object: &Object, fields: Arg) {
        let hash = fields.with(Type { shape: Shape::Hash, scalar: Scalar::Var }, fields.conversion());
        for (field, expression) in &object.slots {
            let mut kept = Vec::new();
            let value = self.value(expression);
            let value = self.rounded(
                PRINTED,
                value,
                self.engine.digits.is_some() && (expression.may_be_precise() || expression.has_effect()),
            );
            let value = if field.indices.is_empty() { value } else { self.pin(value, &mut kept) };
            let key = self.key(field);
            self.at(field.name.span.to(expression.span));
            self.builder.store_element(hash, key, value);
            self.spare.extend(kept);
        }
    }

    /// A value that later code cannot change. `kept` gains its temporary, if it needs one.
    fn pin(&mut self, value: Arg, kept: &mut Vec<Arg>) -> Arg {
        if value.place().is_none() {
            return value;
        }
        let slot = self.keep(value);
        kept.push(slot);
        slot
    }
}
