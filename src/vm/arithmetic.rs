//! Typed arithmetic and comparison. A `var` takes the type of the values that it meets.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Rem, Sub};

use smol_str::SmolStrBuilder;

use super::{Fault, Kind, Pc, Value, Vm, VmResult};
use crate::bytecode::{Opcode, Scalar, Shape, Type};

impl Vm {
    pub fn arithmetic(&mut self, opcode: Opcode, ty: Type, a: Value, b: Value) -> VmResult<Value> {
        match ty.scalar {
            Scalar::Int => int_arithmetic(opcode, a.as_int(), b.as_int()).map(Value::int),
            Scalar::Bool => int_arithmetic(opcode, a.as_int(), b.as_int()).map(|result| Value::bool(result != 0)),
            Scalar::Single => Ok(Value::single(float_arithmetic(opcode, a.as_single(), b.as_single()))),
            Scalar::Float => Ok(Value::float(float_arithmetic(opcode, a.as_float(), b.as_float()))),
            _ if opcode == Opcode::Sum && (a.is_str() || b.is_str() || ty == Type::STR) => self.join(a, b),
            _ => {
                let (a, b) = (self.numeric(a)?, self.numeric(b)?);
                self.arithmetic(opcode, if a.is_int() && b.is_int() { Type::INT } else { Type::FLOAT }, a, b)
            }
        }
    }

    /// For the fast path: both operands of a float instruction as floats, where one of them is of another type.
    #[inline(always)]
    pub(super) fn floats(&self, pc: Pc, a: Value, b: Value) -> Option<[f64; 2]> {
        a.as_number().zip(b.as_number()).map(<[f64; 2]>::from).or_else(|| self.converted_floats(pc, a, b))
    }

    #[inline(never)]
    fn converted_floats(&self, pc: Pc, a: Value, b: Value) -> Option<[f64; 2]> {
        let (step, values) = (&self.image.steps[pc as usize], [a, b]);
        let first = usize::from(step.opcode != Opcode::Branch);
        let float = |at: usize| match step.refs[first + at] {
            operand if operand.converts && operand.ty == Type::FLOAT => self.loose_number(values[at]),
            _ => values[at].as_number(),
        };
        Some([float(0)?, float(1)?]).filter(|_| step.refs[first].ty == Type::FLOAT)
    }

    /// The number that a value converts to. None for a collection or an entity.
    #[inline]
    pub(super) fn loose_number(&self, value: Value) -> Option<f64> {
        (value.is_str() || value.handle().is_none()).then(|| self.number(value))
    }

    /// A variant as an int or a float. Text is an int if it spells one.
    pub fn numeric(&self, value: Value) -> VmResult<Value> {
        match value.kind() {
            Kind::Int(_) | Kind::Float(_) => Ok(value),
            Kind::Str => Ok(self.str(value).trim().parse().map_or_else(|_| self.whole_if_zero(value), Value::int)),
            _ => Err(Fault::new(format!("cannot do arithmetic on {}", self.type_name(self.type_of(value))))),
        }
    }

    fn whole_if_zero(&self, text: Value) -> Value {
        let number = self.number(text);
        if number == 0.0 { Value::int(0) } else { Value::float(number) }
    }

    pub fn negate(&self, ty: Type, value: Value) -> Value {
        match ty.scalar {
            Scalar::Single => Value::single(-value.as_single()),
            Scalar::Int => Value::int(value.as_int().wrapping_neg()),
            Scalar::Var if value.is_int() => Value::int(value.as_int().wrapping_neg()),
            _ => Value::float(-self.number(value)),
        }
    }

    /// Converts both values to text, and joins them.
    pub fn join(&mut self, a: Value, b: Value) -> VmResult<Value> {
        self.reserve_text(self.str(a).len() + self.str(b).len())?;
        let joined = self.build_text(|text| [a, b].into_iter().for_each(|part| self.write_text(part, text)));
        self.value_of(joined)
    }

    /// The fast path of [`Vm::join`], for ints and short strings. It needs no buffer, and no call into the language.
    #[inline(never)]
    pub(super) fn join_short(&mut self, a: Value, b: Value) -> Option<Value> {
        let mut text = SmolStrBuilder::new();
        for part in [a, b] {
            match part.is_int() {
                true => text.push_str(itoa::Buffer::new().format(part.as_int())),
                false => text.push_str(self.as_str(part).filter(|part| part.len() <= 64)?),
            }
        }
        let text = text.finish();
        Value::short_text(&text).or_else(|| self.keep_text(text).ok())
    }

    /// None where the two differ but have no order.
    pub fn order(&self, ty: Type, a: Value, b: Value) -> Option<Ordering> {
        match (ty.shape, ty.scalar) {
            (Shape::One, Scalar::Int | Scalar::Bool) => Some(a.as_int().cmp(&b.as_int())),
            (Shape::One, Scalar::Single) => a.as_single().partial_cmp(&b.as_single()),
            (Shape::One, Scalar::Float) => a.as_float().partial_cmp(&b.as_float()),
            _ => match (a.kind(), b.kind()) {
                (Kind::Str, Kind::Str) => Some(self.str(a).cmp(self.str(b))),
                (Kind::Str, Kind::Int(_) | Kind::Float(_)) | (Kind::Int(_) | Kind::Float(_), Kind::Str) => {
                    Some(self.text(a).cmp(&self.text(b)))
                }
                (Kind::Int(_) | Kind::Float(_), Kind::Int(_) | Kind::Float(_)) => {
                    a.as_float().partial_cmp(&b.as_float())
                }
                _ => (self.or_nothing(a) == self.or_nothing(b)).then_some(Ordering::Equal),
            },
        }
    }
}

/// The fast path of arithmetic on variants. None unless both are numbers and nothing fails.
#[inline(never)]
pub(super) fn compute_numbers(opcode: u8, a: Value, b: Value) -> Option<Value> {
    let opcode = Opcode::from_byte(opcode)?;
    if a.is_int() && b.is_int() {
        return int_arithmetic(opcode, a.as_int(), b.as_int()).ok().map(Value::int);
    }
    Some(Value::float(float_arithmetic(opcode, a.as_number()?, b.as_number()?)))
}

/// `%` on floats is a slow library call, so whole operands, which are the most common, are divided as integers.
#[inline(always)]
pub(super) fn float_remainder(a: f64, b: f64) -> f64 {
    match [a, b].map(|number| Value::float(number).as_index()) {
        [Some(a), Some(b @ 1..)] => (a as u32 % b as u32).into(),
        _ => a % b,
    }
}

#[inline]
pub fn int_arithmetic(opcode: Opcode, a: i32, b: i32) -> VmResult<i32> {
    Ok(match opcode {
        Opcode::Sum => a.wrapping_add(b),
        Opcode::Difference => a.wrapping_sub(b),
        Opcode::Product => a.wrapping_mul(b),
        Opcode::Quotient | Opcode::ExactQuotient | Opcode::Remainder if b == 0 => {
            return Err(Fault::new("division by zero"));
        }
        Opcode::Quotient => a.wrapping_div(b),
        Opcode::ExactQuotient => {
            a.checked_div(b).ok_or_else(|| Fault::new(format!("overflow: {a} / {b} does not fit an int")))?
        }
        Opcode::Remainder => a.wrapping_rem(b),
        Opcode::BitAnd => a & b,
        Opcode::BitOr => a | b,
        Opcode::BitXor => a ^ b,
        Opcode::ShiftLeft => a.wrapping_shl(b as u32),
        _ => a.wrapping_shr(b as u32),
    })
}

pub fn float_arithmetic<T>(opcode: Opcode, a: T, b: T) -> T
where
    T: Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T> + Rem<Output = T>,
{
    match opcode {
        Opcode::Sum => a + b,
        Opcode::Difference => a - b,
        Opcode::Product => a * b,
        Opcode::Remainder => a % b,
        _ => a / b,
    }
}
