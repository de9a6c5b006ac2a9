//! Assignment to variables, elements and properties. Everything is worked out once, from left to right.

use super::members::Target;
use super::names::{Binding, Resolved};
use super::{Lowered, Lowering, MemberKind};
use crate::bytecode::{Arg, Opcode};
use crate::lang::entity::tree::{Expression, Form, Operator};
use crate::lang::syntax::Token;
use crate::source::Problem;

impl<'a> Lowering<'a> {
    /// `operator` is that of a compound assignment.
    pub(super) fn assign(
        &mut self,
        target: &Expression<'a>,
        operator: Option<Opcode>,
        value: &Expression<'a>,
    ) -> Lowered<()> {
        match &target.form {
            Form::Name(name) => match self.resolve_name(*name)? {
                Resolved::Bound(binding) => self.assign_binding(*name, &binding, operator, value),
                Resolved::Member(this) => self.assign_property(Target::of(this), *name, operator, value),
                Resolved::Either(this, global) => self.if_member(
                    name.text,
                    |lowering| lowering.assign_property(Target::of(this), *name, operator, value),
                    |lowering| lowering.assign_binding(*name, &global, operator, value),
                ),
                Resolved::Script(_) => Err(self.error(format!("`{}` is a script, and not a variable", name.text))),
            },
            Form::Index(collection, key) => self.assign_element(collection, key, operator, value),
            Form::Property(owner, name) => {
                let owner = self.target(owner)?;
                self.assign_property(owner, *name, operator, value)
            }
            _ => Err(Problem::error(target.span, "only a variable, an element or a property can be assigned to")),
        }
    }

    pub(super) fn assign_variable(
        &mut self,
        place: Arg,
        operator: Option<Opcode>,
        value: &Expression<'a>,
    ) -> Lowered<()> {
        let result = match operator {
            Some(opcode) => self.apply(Operator::Arithmetic(opcode), place, value)?,
            None => self.value_for(value, place.ty())?,
        };
        self.store(place, result)
    }

    fn assign_binding(
        &mut self,
        name: Token,
        binding: &Binding,
        operator: Option<Opcode>,
        value: &Expression<'a>,
    ) -> Lowered<()> {
        match binding {
            Binding::Variable(place) => self.assign_variable(*place, operator, value),
            _ => Err(Problem::error(name.span, format!("`{}` is a constant, so it cannot be changed", name.text))),
        }
    }

    fn assign_element(
        &mut self,
        collection: &Expression<'a>,
        key: &Expression<'a>,
        operator: Option<Opcode>,
        value: &Expression<'a>,
    ) -> Lowered<()> {
        let calls = self.may_change(value);
        // A compound assignment reads both of these twice.
        let keep = |this: &mut Self, part, calls| {
            if operator.is_some() { this.hold(part, calls) } else { this.pin(part, calls) }
        };
        let collection = self.collection(collection)?;
        let collection = keep(self, collection, calls || self.may_change(key));
        let key = self.key(collection.ty(), key)?;
        let key = keep(self, key, calls);
        let ty = collection.ty().element();
        let result = match operator {
            Some(opcode) => {
                let old = self.builder.load_element(collection, key);
                let new = self.apply(Operator::Arithmetic(opcode), old, value)?;
                self.convert(new, ty)?
            }
            None => self.value_as(value, ty)?,
        };
        self.builder.store_element(collection, key, result);
        Ok(())
    }

    fn assign_property(
        &mut self,
        owner: Target,
        name: Token<'a>,
        operator: Option<Opcode>,
        value: &Expression<'a>,
    ) -> Lowered<()> {
        let link = self.link(owner.script(), MemberKind::Property, name)?;
        let ty = self.property_type(link);
        let write = |this: &mut Self, entity: Arg, value: &Expression<'a>| {
            let calls = this.may_change(value);
            let (entity, result) = match operator {
                Some(opcode) => {
                    let entity = this.hold(entity, calls);
                    let old = this.load_member(entity, link);
                    let new = this.apply(Operator::Arithmetic(opcode), old, value)?;
                    (entity, this.convert(new, ty)?)
                }
                None => (this.pin(entity, calls), this.value_as(value, ty)?),
            };
            this.store_member(entity, link, result);
            Ok(())
        };
        match owner {
            Target::One(entity, _) => write(self, entity, value),
            Target::Group(group, _) => {
                let value = self.held(value, ty)?;
                self.walk(group, |this, entity, _| write(this, entity, &value))
            }
        }
    }
}
