//! `new`, `singleton` and `datablock`.

use rustc_hash::FxHashSet;

use super::Emitter;
use super::literal::{key, quote};
use crate::lang::torque::tree::{Expression, Form, Indexed, Object, ObjectKind};

impl Emitter<'_> {
    /// `maker` is `$`, or `$in` for a child.
    pub fn object(&mut self, object: &Object, maker: &str) {
        let source = quote(object.source.as_ref().map_or("", |source| &source.text));
        let (function, source) = match object.kind {
            ObjectKind::New if object.source.is_none() => ("create", None),
            ObjectKind::New => ("copy", Some(source)),
            ObjectKind::Singleton => ("singleton", Some(source)),
            ObjectKind::Datablock => ("datablock", Some(source)),
        };
        self.code.push(&format!("{maker}.{function}("));
        self.expression(&object.class);
        self.code.push(", ");
        match &object.name {
            Some(name) => self.expression(name),
            None => self.code.push("\"\""),
        }
        source.iter().for_each(|source| self.code.push(&format!(", {source}")));
        self.code.push(", ");
        match object.slots.as_slice() {
            [] => self.code.push("{}"),
            slots if fits_literal(object) => self.plain_slots(slots),
            slots => self.slots_in_turn(slots),
        }
        if !object.children.is_empty() {
            self.children(&object.children);
        }
        self.code.push(")");
    }

    fn plain_slots(&mut self, slots: &[(Indexed, Expression)]) {
        self.code.open();
        for (field, value) in slots {
            self.code.line_for(field.name.span);
            self.code.push(&format!("{}: ", key(&field.name.text)));
            self.expression(value);
            self.code.push(",");
        }
        self.code.close();
    }

    fn slots_in_turn(&mut self, slots: &[(Indexed, Expression)]) {
        self.code.push("($set) => ");
        self.code.open();
        for (field, value) in slots {
            self.code.line_for(field.name.span);
            let parts: Vec<_> = [value].into_iter().chain(&field.indices).collect();
            self.in_order(&parts, false, |emitter, operands| {
                let (value, indices) = operands.split_at(1);
                emitter.code.push("$set(");
                emitter.field_name(&field.name, indices);
                emitter.further(value);
                emitter.code.push(")");
            });
            self.code.push(";");
        }
        self.code.close();
    }

    fn children(&mut self, children: &[Object]) {
        self.code.push(", ($in) => ");
        self.code.open();
        for child in children {
            self.code.line_for(child.head);
            self.note_line(child.head, ";");
            self.code.mark(child.head);
            self.object(child, "$in");
            self.code.push(";");
        }
        self.code.close();
    }
}

/// Whether an object literal, which is evaluated whole and before the object is touched, does the same.
fn fits_literal(object: &Object) -> bool {
    let reads_fields = |form: &Form| matches!(form, Form::Access(..));
    let mut names = FxHashSet::default();
    object.slots.iter().all(|(field, value)| {
        field.indices.is_empty()
            && names.insert(field.name.text.to_ascii_lowercase())
            && !value.has_effect()
            && (object.kind == ObjectKind::New || !value.contains(reads_fields))
    })
}
