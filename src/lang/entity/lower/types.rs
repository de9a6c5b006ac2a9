//! Types, and which of them convert to which.

use super::{Lowered, Lowering};
use crate::bytecode::{Arg, Conversion, Literal, Opcode, Scalar, Shape, Type};
use crate::debuginfo::{Form, TypeInfo};
use crate::lang::entity::lexer::{SCALARS, scalar_named};
use crate::lang::entity::library::Rules;
use crate::lang::entity::tree::{Known, TypeName};
use crate::source::Problem;
use crate::vm::Semantics;

pub fn is_number(ty: Type) -> bool {
    ty == Type::INT || ty == Type::FLOAT
}

/// Whether an assignment converts the one to the other. For a `var`, that is only known as it runs.
fn converts(from: Type, to: Type) -> bool {
    use Scalar::{Entity, Float, Int, Script, Str, Var};
    let elements = match (from.scalar, to.scalar) {
        (Script(a), Script(b)) => a == b,
        (Var, _) | (_, Var) | (Int | Float | Str, Int | Float | Str) | (Entity | Script(_), Entity | Script(_)) => true,
        _ => false,
    };
    from == Type::VAR || to == Type::VAR || (from.shape == to.shape && elements)
}

/// The conversions that only `as` allows.
fn casts(from: Type, to: Type) -> bool {
    to == Type::STR || (from.shape == to.shape && from.element().is_entity() && to.element().is_entity())
}

impl Lowering<'_> {
    /// An unknown type is noted, and taken as `var`, which causes no further errors.
    pub(super) fn resolve(&mut self, ty: TypeName) -> Type {
        let name = ty.element.text;
        let scalar = self.scalar_named(name).unwrap_or_else(|| {
            let help = match name {
                "string" => Some("text is `str`".into()),
                "bool" => Some("`true` and `false` are of type `int`".into()),
                _ => self.near(name, SCALARS.iter().map(|(name, _)| *name).chain(self.scripts.keys().copied())),
            };
            let problem = Problem::error(ty.element.span, format!("there is no type or script `{name}`"));
            self.problems.add(problem.maybe_help(help));
            Scalar::Var
        });
        Type { shape: ty.shape, scalar }
    }

    fn scalar_named(&self, name: &str) -> Option<Scalar> {
        scalar_named(name).or_else(|| self.scripts.get(name).map(|&script| Scalar::Script(script)))
    }

    pub(super) fn type_info(&self, ty: Type) -> TypeInfo {
        let name = match ty.scalar {
            Scalar::Script(script) => &self.builder.unit.scripts[usize::from(script)].name,
            scalar => Rules.scalar_name(scalar),
        };
        let form = match ty.shape {
            Shape::One => Form::One,
            Shape::Array | Shape::Fixed => Form::Array(None),
            Shape::Hash => Form::Hash,
        };
        TypeInfo { name: name.into(), form }
    }

    /// The inverse of [`Lowering::type_info`].
    pub(super) fn type_from_info(&self, info: &TypeInfo) -> Type {
        let shape = match info.form {
            Form::One => Shape::One,
            Form::Array(_) => Shape::Array,
            Form::Hash => Shape::Hash,
        };
        self.scalar_named(&info.name).map_or(Type::VAR, |scalar| Type { shape, scalar })
    }

    pub(super) fn literal(&mut self, known: &Known) -> Arg {
        match known {
            Known::Int(number) => Arg::int(*number),
            Known::Float(number) => Arg::Literal(Literal::Float(*number)),
            Known::Str(text) => self.builder.text(text),
        }
    }

    pub(super) fn default_of(&mut self, ty: Type) -> Arg {
        match ty {
            _ if ty.is_collection() => self.builder.compute(Opcode::Collect, ty, [0.into()]),
            _ if ty.is_entity() => Arg::Literal(Literal::Nothing),
            Type::STR => self.builder.text(""),
            _ => self.folded(Arg::int(0), ty),
        }
    }

    /// A literal as a literal of another type, where there is one.
    fn folded(&mut self, value: Arg, ty: Type) -> Arg {
        let known = match value {
            _ if value.ty() == ty || ty.is_collection() => return value,
            Arg::Literal(Literal::Int(number)) => Known::Int(number),
            Arg::Literal(Literal::Float(number)) => Known::Float(number),
            Arg::Literal(Literal::Str(index)) => Known::Str(self.builder.unit.strings[index as usize].as_str().into()),
            _ => return value,
        };
        known.convert(ty.scalar).map_or(value, |known| self.literal(&known))
    }

    fn mismatch(&self, from: Type, to: Type) -> Problem {
        let (found, wanted) = (self.type_info(from), self.type_info(to));
        let help = casts(from, to).then(|| format!("if that is meant, write `as {wanted}`"));
        self.error(format!("cannot convert `{found}` to `{wanted}`")).maybe_help(help)
    }

    fn convertible(&mut self, value: Arg, ty: Type) -> Lowered<Arg> {
        if converts(value.ty(), ty) { Ok(self.folded(value, ty)) } else { Err(self.mismatch(value.ty(), ty)) }
    }

    /// Converts as an assignment does.
    pub(super) fn convert(&mut self, value: Arg, ty: Type) -> Lowered<Arg> {
        let value = self.convertible(value, ty)?;
        Ok(self.builder.convert(value, ty))
    }

    pub(super) fn store(&mut self, target: Arg, value: Arg) -> Lowered<()> {
        let value = self.convertible(value, target.ty())?;
        self.builder.store(target, value);
        Ok(())
    }

    /// `value as ty`.
    pub(super) fn cast(&mut self, value: Arg, ty: Type) -> Lowered<Arg> {
        let value = if casts(value.ty(), ty) { self.builder.convert(value, ty) } else { self.convert(value, ty)? };
        Ok(self.typed(value, ty))
    }

    /// Has an operand converted by the instruction that reads it.
    pub(super) fn coerce(&mut self, value: Arg, ty: Type) -> Arg {
        let value = self.folded(value, ty);
        let value = self.builder.coerce(value, ty);
        self.typed(value, ty)
    }

    /// A literal has only its own type, so it goes into a slot to be given a wider one.
    fn typed(&mut self, value: Arg, ty: Type) -> Arg {
        if value.ty() == ty { value } else { self.stash(value).with(ty, Conversion::Checked) }
    }
}
