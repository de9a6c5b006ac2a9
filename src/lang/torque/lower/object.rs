//! Declarations of objects. Each slot with a plain name and a literal value is one instruction,
//! since missions are made of little else.

use super::Lowering;
use crate::bytecode::{Arg, Scalar, Shape, Type};
use crate::lang::torque::ast::{Expression, Object, ObjectKind};
use crate::lang::torque::runtime::intrinsic::{ADD, FIELDS, REGISTER};

impl Lowering<'_> {
    /// Leaves the id on the stack.
    pub(super) fn object(&mut self, object: &Object, enclosing: Option<Arg>) -> Arg {
        let mut kept = Vec::new();
        let class = self.steady(&object.class, &mut kept);
        let name = object.name.as_ref().map_or(Arg::NONE, |name| self.steady(name, &mut kept));
        let source = object.source.as_ref().map_or(Arg::NONE, |source| self.builder.text(&source.text));
        let updated = if object.kind == ObjectKind::New { Arg::NONE } else { name };
        self.at(object.head);
        let fields = self.builder.builtin(FIELDS, &[updated, source], Type::VAR);
        let fields = self.keep(fields);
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
        self.perform(ADD, &[id, enclosing.unwrap_or(Arg::NONE)]);
        for child in &object.children {
            self.mark(child.head);
            let child = self.object(child, Some(id));
            self.builder.discard(child);
        }
        self.spare.push(id);
        self.builder.push(id)
    }

    fn slots(&mut self, object: &Object, fields: Arg) {
        let hash = fields.with(Type { shape: Shape::Hash, scalar: Scalar::Var }, fields.conversion());
        for (field, expression) in &object.slots {
            let mut kept = Vec::new();
            let value =
                if field.indices.is_empty() { self.value(expression) } else { self.steady(expression, &mut kept) };
            let key = self.key(field);
            self.at(field.name.span.to(expression.span));
            self.builder.store_element(hash, key, value);
            self.spare.extend(kept);
        }
    }

    /// A value that later code cannot change. `kept` gains its temporary, if it needs one.
    fn steady(&mut self, expression: &Expression, kept: &mut Vec<Arg>) -> Arg {
        let value = self.value(expression);
        if value.place().is_none() {
            return value;
        }
        let slot = self.keep(value);
        kept.push(slot);
        slot
    }
}
