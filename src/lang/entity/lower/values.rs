//! The values of expressions. Each is an [`Arg`]: a literal, a variable not yet read, or the top of the stack.

use super::calls::ResultUse;
use super::members::Target;
use super::names::{Binding, Resolved};
use super::types::is_number;
use super::{Lowered, Lowering, MemberKind, is_shared};
use crate::bytecode::{Arg, Literal, Opcode, Operand, Scalar, Shape, Type};
use crate::lang::entity::library::{NUMBERED, is_pure};
use crate::lang::entity::tree::{Expression, Form, TypeName};
use crate::lang::syntax::Token;

impl<'a> Lowering<'a> {
    pub(super) fn value(&mut self, expression: &Expression<'a>) -> Lowered<Arg> {
        self.value_for(expression, Type::VAR)
    }

    /// An array or hash literal is built with the type wanted. Nothing else is converted.
    pub(super) fn value_for(&mut self, expression: &Expression<'a>, wanted: Type) -> Lowered<Arg> {
        match self.known(expression) {
            Some(known) => Ok(self.literal(&known)),
            None => self.at(expression.span, |this| this.compute(expression, wanted)),
        }
    }

    pub(super) fn value_as(&mut self, expression: &Expression<'a>, ty: Type) -> Lowered<Arg> {
        let value = self.value_for(expression, ty)?;
        self.at(expression.span, |this| this.convert(value, ty))
    }

    /// Works an expression out now, and gives one that stands for its value.
    pub(super) fn held(&mut self, expression: &Expression<'a>, wanted: Type) -> Lowered<Expression<'a>> {
        let value = self.value_for(expression, wanted)?;
        Ok(Expression { form: Form::Held(self.hold(value, true)), span: expression.span })
    }

    /// Reads a variable now, if calls that could change it come before its use.
    pub(super) fn pin(&mut self, value: Arg, calls: bool) -> Arg {
        if calls && is_shared(value) { self.builder.pin(value) } else { value }
    }

    /// Whether working it out may change anything.
    pub(super) fn may_change(&self, expression: &Expression) -> bool {
        expression.any(&mut |form| match form {
            Form::Call(name, _) => {
                !(is_pure(name.text) && self.is_builtin(name.text))
                    || self.may_have(None, MemberKind::Method, name.text)
            }
            form => matches!(form, Form::Send(..)),
        })
    }

    /// An array, a hash, or a `var` that may hold either.
    pub(super) fn collection(&mut self, expression: &Expression<'a>) -> Lowered<Arg> {
        let value = self.value(expression)?;
        if value.ty().is_collection() || value.ty() == Type::VAR {
            return Ok(value);
        }
        let help = (value.ty() == Type::STR).then(|| "for text, there are `length` and `substr`".into());
        let message = format!("expected an array or a hash, found `{}`", self.type_info(value.ty()));
        Err(self.at(expression.span, |this| this.error(message)).maybe_help(help))
    }

    pub(super) fn key(&mut self, collection: Type, key: &Expression<'a>) -> Lowered<Arg> {
        match collection.shape {
            Shape::One => self.value(key),
            Shape::Array | Shape::Fixed => self.value_as(key, Type::INT),
            Shape::Hash => self.value_as(key, Type::STR),
        }
    }

    fn compute(&mut self, expression: &Expression<'a>, wanted: Type) -> Lowered<Arg> {
        match &expression.form {
            Form::Known(known) => Ok(self.literal(known)),
            Form::Held(value) => Ok(*value),
            Form::Target(target) => self.entity(*target),
            Form::Name(name) => self.read(*name),
            Form::Numbered(script, number) => self.numbered(*script, *number),
            Form::Array(items) if items.is_empty() && wanted.is_collection() => Ok(self.default_of(wanted)),
            Form::Array(items) => self.collect(Shape::Array, items, wanted),
            Form::Hash(items) => self.collect(Shape::Hash, items, wanted),
            Form::Unary(operator, operand) => self.unary(*operator, operand),
            Form::Binary(chain) => self.chain(chain),
            Form::Logic { .. } => self.truth_by_jumps(expression),
            Form::As(operand, ty) => {
                let (value, ty) = (self.value(operand)?, self.resolve(*ty));
                self.cast(value, ty)
            }
            Form::Is(operand, ty) => {
                let (value, ty) = (self.value(operand)?, self.resolve(*ty));
                Ok(self.builder.compute(Opcode::Is, Type::INT, [value.into(), Operand::Type(ty)]))
            }
            Form::Index(collection, key) => {
                let collection = self.collection(collection)?;
                let collection = self.pin(collection, self.may_change(key));
                let key = self.key(collection.ty(), key)?;
                Ok(self.builder.load_element(collection, key))
            }
            Form::Property(owner, name) => {
                let owner = self.target(owner)?;
                self.read_property(owner, *name)
            }
            Form::Call(name, _) | Form::Send(_, name, _) => {
                let result = self.outcome(expression, ResultUse::Needed)?;
                result.ok_or_else(|| self.error(format!("`{}` is `void`, so it gives no value", name.text)))
            }
        }
    }

    fn entity(&mut self, target: Literal) -> Lowered<Arg> {
        match (target, self.body.this) {
            (Literal::All | Literal::AllOther, _) => {
                Err(self.error("a group is not a value").help("send it a message, or visit it with `with`"))
            }
            (Literal::This, Some(this)) => Ok(this.entity),
            (Literal::Other, Some(this)) => Ok(this.other),
            _ => Ok(Arg::Literal(target)),
        }
    }

    fn read(&mut self, name: Token<'a>) -> Lowered<Arg> {
        match self.resolve_name(name)? {
            Resolved::Bound(binding) => Ok(self.bound(&binding)),
            Resolved::Member(this) => self.read_property(Target::of(this), name),
            Resolved::Either(this, global) => {
                let (global, link) = (self.bound(&global), self.link(None, MemberKind::Property, name)?);
                let result =
                    self.scratch(if self.property_type(link) == global.ty() { global.ty() } else { Type::VAR });
                self.if_member(
                    name.text,
                    |lowering| {
                        lowering.read_property(Target::of(this), name).and_then(|own| lowering.store(result, own))
                    },
                    |lowering| lowering.store(result, global),
                )?;
                Ok(result)
            }
            Resolved::Script(_) => Err(self
                .error(format!("`{}` is a script, and not a value", name.text))
                .help(format!("`spawn({})` makes an entity of it", name.text))),
        }
    }

    fn bound(&mut self, binding: &Binding) -> Arg {
        match binding {
            Binding::Variable(place) | Binding::Fixed(place) => *place,
            Binding::Known(known) => self.literal(known),
        }
    }

    fn numbered(&mut self, script: Token, number: i32) -> Lowered<Arg> {
        if self.image.is_none() {
            return Err(self.error("an entity can be named by its number only at the prompt"));
        }
        let ty = self.resolve(TypeName { shape: Shape::One, element: script });
        let entity = self.builder.builtin(NUMBERED, &[Arg::int(number)], Type::ENTITY);
        self.convert(entity, ty)
    }

    /// With no type wanted, the elements decide: a mixture of numbers is `float`, of entities
    /// `entity`, and any other `var`.
    fn collect(&mut self, shape: Shape, items: &[Expression<'a>], wanted: Type) -> Lowered<Arg> {
        let given = (wanted.shape == shape).then_some(wanted.element());
        let mut types = Vec::new();
        for (position, item) in items.iter().enumerate() {
            let is_key = shape == Shape::Hash && position % 2 == 0;
            let value = match if is_key { Some(Type::STR) } else { given } {
                Some(ty) => self.value_as(item, ty)?,
                None => self.value(item)?,
            };
            types.extend((!is_key).then_some(value.ty()));
            self.builder.push(value);
        }
        let same = types.first().filter(|first| !first.is_collection() && types.iter().all(|ty| ty == *first));
        let exact = given.or(same.copied());
        let mixes = |test: fn(Type) -> bool| exact.is_none() && !types.is_empty() && types.iter().copied().all(test);
        let scalar = exact.map_or(if mixes(Type::is_entity) { Scalar::Entity } else { Scalar::Var }, |ty| ty.scalar);
        let made = self.builder.compute(Opcode::Collect, Type { shape, scalar }, [(items.len() as u32).into()]);
        let ty = if mixes(is_number) { Type { shape, scalar: Scalar::Float } } else { made.ty() };
        Ok(self.builder.convert(made, ty))
    }
}
