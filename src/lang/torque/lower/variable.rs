//! Variables, fields and assignments. A name is resolved here wherever it is known by now.

use super::{Lowering, Role};
use crate::bytecode::{Arg, Conversion, Opcode, Place, Type};
use crate::compile::Builder;
use crate::debuginfo::TypeInfo;
use crate::lang::torque::runtime::intrinsic::{FIELD, GET, LOCALS, SET, SET_FIELD, SINGLE};
use crate::lang::torque::runtime::variables;
use crate::lang::torque::tree::{Assignment, Expression, Indexed};
use crate::source::Span;

/// What is read or written. Its parts are not on the stack, and so can be read again.
pub enum Target {
    Direct(Arg),
    /// A variable that is found as the script runs: its name, and what is joined to that.
    Late([Arg; 2]),
    Field {
        key: Arg,
        object: Arg,
    },
}

impl Lowering<'_> {
    pub(super) fn variable(&mut self, variable: &Indexed) -> Arg {
        if let Some(target) = self.known(variable) {
            return self.read(&target);
        }
        let name = self.builder.text(&variable.name.text);
        self.builder.push(name);
        self.push_indices(&variable.indices, 0);
        self.builder.call(Opcode::CallBuiltin, GET, 2, Type::VAR)
    }

    /// A field's name with its indices: a literal, or else on the stack.
    pub(super) fn key(&mut self, field: &Indexed) -> Arg {
        if let Some(name) = constant_name(field) {
            return self.builder.text(&name);
        }
        let name = self.builder.text(&field.name.text);
        self.builder.push(name);
        self.push_indices(&field.indices, 1)
    }

    /// Evaluates the value, the indices and the object, in that order.
    pub(super) fn assignment(&mut self, assignment: &Assignment, span: Span) -> Arg {
        let known = assignment.object.is_none().then(|| self.known(&assignment.target)).flatten();
        let is_direct = matches!(known, Some(Target::Direct(_)));
        let mut value = match assignment.operator {
            Some(operator) => self.right_operand(operator, &assignment.value, is_direct),
            None if is_direct => self.stored(&assignment.value),
            None if assignment.object.is_none() => {
                let value = self.stored(&assignment.value);
                self.builder.push(value)
            }
            None => self.push(&assignment.value),
        };
        let mut kept = Vec::new();
        let target = known.unwrap_or_else(|| self.late_target(assignment, &mut kept));
        self.at(span);
        if let Some(operator) = assignment.operator {
            let is_narrow = self.engine.narrow && operator.is_float() && assignment.object.is_none();
            let old = self.read(&target);
            let old = self.rounded(SINGLE, old, is_narrow);
            value = self.apply(operator, old, value);
            value = self.rounded(SINGLE, value, is_narrow);
        }
        self.spare.extend(kept);
        self.write(&target, value)
    }

    /// Gives the value again. Unless the target is direct, the value must be on the stack.
    pub(super) fn write(&mut self, target: &Target, value: Arg) -> Arg {
        match *target {
            Target::Direct(variable) => {
                self.builder.store(variable, value);
                variable
            }
            Target::Late([name, suffix]) => self.builder.builtin(SET, &[value, name, suffix], Type::VAR),
            Target::Field { key, object } => self.builder.builtin(SET_FIELD, &[value, key, object], Type::VAR),
        }
    }

    /// `family` is the length of the name before its indices, or 0.
    pub(super) fn named(&mut self, name: &str, family: usize) -> Target {
        let context = if let Some(Role::Prompt(context)) = self.role { Some(context) } else { None };
        if let Some(alias) = context.and_then(|context| context.alias(name)) {
            return Target::Direct(self.builder.global(alias, None).with(Type::VAR, Conversion::Checked));
        }
        if name.starts_with('$') {
            return Target::Direct(self.global(name, family));
        }
        let key = name.to_ascii_lowercase();
        let slot = match self.role {
            Some(Role::Eval) => None,
            Some(Role::Prompt(context)) => {
                let slot = context.routine.and_then(|routine| context.image.routine(routine).slots_by_name.get(&key));
                slot.map(|&slot| Builder::slot(slot, Type::VAR))
            }
            Some(Role::File) | None => Some(self.locals.get(&key).copied().unwrap_or_else(|| {
                let slot = self.builder.temporary(Type::VAR);
                self.name_local(name, slot);
                slot
            })),
        };
        slot.map_or_else(|| Target::Late([name, ""].map(|part| self.builder.text(part))), Target::Direct)
    }

    pub(super) fn global(&mut self, name: &str, family: usize) -> Arg {
        self.builder.global(&variables::global(name.into(), family), Some(TypeInfo::one("value")))
    }

    pub(super) fn name_local(&mut self, name: &str, slot: Arg) {
        self.locals.insert(name.to_ascii_lowercase(), slot);
        self.builder.name_slot_throughout(slot, name, TypeInfo::one("value"));
        self.name_for_runtime(name, slot);
    }

    /// Reserves the slot for the hash of computed locals, which the prompt may need in any frame. If the code itself
    /// needs it, it is made `at_once`, so that an entry can be watched before its first write.
    pub(super) fn reserve_locals(&mut self, at_once: bool) {
        let slot = self.builder.temporary(Type::VAR);
        self.name_for_runtime(LOCALS, slot);
        if at_once {
            let hash = self.builder.builtin(LOCALS, &[], Type::VAR);
            self.builder.store(slot, hash);
        }
    }

    fn name_for_runtime(&mut self, name: &str, slot: Arg) {
        let Some(Place::Slot(index)) = slot.place() else { return };
        let names = &mut self.builder.routine().slot_names;
        names.resize(index as usize, String::new());
        names.push(name.into());
    }

    fn known(&mut self, variable: &Indexed) -> Option<Target> {
        let family = if variable.indices.is_empty() { 0 } else { variable.name.text.len() };
        constant_name(variable).map(|name| self.named(&name, family))
    }

    /// `kept` gains the temporaries that the target uses.
    fn late_target(&mut self, assignment: &Assignment, kept: &mut Vec<Arg>) -> Target {
        let mut unstack = |this: &mut Self, value: Arg| {
            let held = if value.on_stack() { this.keep(value) } else { value };
            kept.extend(value.on_stack().then_some(held));
            held
        };
        let Some(object) = &assignment.object else {
            let suffix = self.push_indices(&assignment.target.indices, 0);
            return Target::Late([self.builder.text(&assignment.target.name.text), unstack(self, suffix)]);
        };
        let key = self.key(&assignment.target);
        let key = unstack(self, key);
        let object = self.value(object);
        Target::Field { key, object: unstack(self, object) }
    }

    fn read(&mut self, target: &Target) -> Arg {
        match *target {
            Target::Direct(variable) => variable,
            Target::Late(parts) => self.builder.builtin(GET, &parts, Type::VAR),
            Target::Field { key, object } => self.builder.builtin(FIELD, &[object, key], Type::VAR),
        }
    }

    /// Joins indices with `_`, on to as many values as were pushed `before`.
    fn push_indices(&mut self, indices: &[Expression], before: usize) -> Arg {
        for (position, index) in indices.iter().enumerate() {
            if position > 0 {
                let between = self.builder.text("_");
                self.builder.push(between);
            }
            self.push(index);
        }
        self.join(before + (2 * indices.len()).saturating_sub(1))
    }
}

pub fn is_late_local(variable: &Indexed) -> bool {
    !variable.name.is_global() && constant_name(variable).is_none()
}

/// The joined name, if the indices are literals that leave it a plain name.
fn constant_name(indexed: &Indexed) -> Option<String> {
    let is_plain = |index: &String| index.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let indices = indexed.indices.iter().map(|index| index.literal_text().filter(is_plain));
    Some(indexed.name.text.clone() + &indices.collect::<Option<Vec<_>>>()?.join("_"))
}
