//! Converting values: from one type to another, and to and from the game's [`Datum`].

use super::{Datum, Fault, Kind, Object, Table, Value, Vm, VmResult};
use crate::bytecode::{Scalar, Shape, Type};

/// A truth in the type that a language uses for one.
#[inline]
pub(super) fn truth_as(truth: bool, ty: Type) -> Value {
    match ty.scalar {
        Scalar::Bool => Value::bool(truth),
        Scalar::Float => Value::float(u8::from(truth).into()),
        _ => Value::int(truth.into()),
    }
}

impl Vm {
    #[inline]
    pub fn number(&self, value: Value) -> f64 {
        if value.is_float() {
            return value.as_float();
        }
        match value.kind() {
            Kind::Float(number) => number,
            Kind::Int(number) => number.into(),
            Kind::Single(number) => number.into(),
            Kind::Bool(truth) => u8::from(truth).into(),
            Kind::Str => self.semantics.number(self.str(value)),
            Kind::Null | Kind::Array(_) | Kind::Hash(_) | Kind::Entity(_) => 0.0,
        }
    }

    /// False are null, `false`, zero, NaN, most languages' empty string and an entity that has died.
    #[inline]
    pub fn truth(&self, value: Value) -> bool {
        match value.kind() {
            Kind::Bool(truth) => truth,
            Kind::Str => self.semantics.is_true(self.str(value)),
            Kind::Array(_) | Kind::Hash(_) => true,
            Kind::Entity(_) => self.living(value).is_some(),
            _ => self.number(value).abs() > 0.0,
        }
    }

    /// The type that a value now has.
    pub fn type_of(&self, value: Value) -> Type {
        match (value.kind(), self.object(value)) {
            (Kind::Bool(_), _) => Type::BOOL,
            (Kind::Int(_), _) => Type::INT,
            (Kind::Single(_), _) => Type::SINGLE,
            (Kind::Float(_), _) => Type::FLOAT,
            (Kind::Str, _) => Type::STR,
            (_, Some(Object::Array(array))) => {
                Type { shape: if array.fixed { Shape::Fixed } else { Shape::Array }, scalar: array.of }
            }
            (_, Some(Object::Hash { of, .. })) => Type { shape: Shape::Hash, scalar: *of },
            (_, Some(Object::Entity(entity))) if entity.alive => Scalar::Script(entity.script).one(),
            _ => Type::ENTITY,
        }
    }

    pub(super) fn has_type(&self, value: Value, ty: Type) -> bool {
        let held = self.type_of(value);
        ty == held || ty == Type::VAR || (ty == Type::ENTITY && held.is_entity())
    }

    pub fn default_of(&mut self, ty: Type) -> Value {
        match (ty.shape, ty.scalar) {
            (Shape::Array | Shape::Fixed, of) => self.new_array(of, Vec::new()),
            (Shape::Hash, of) => self.new_hash(of, Table::new(false)),
            (_, scalar) => scalar_default(scalar),
        }
    }

    /// A collection is shared if its elements have the type wanted, and else copied.
    pub fn convert(&mut self, value: Value, ty: Type) -> VmResult<Value> {
        if ty == Type::FLOAT && value.is_float() {
            return Ok(value);
        }
        let held = self.type_of(value);
        if held == ty || ty == Type::VAR {
            return Ok(value);
        }
        let plain = value == Value::NULL || !(held.is_collection() || held.is_entity());
        match (ty.shape, ty.scalar) {
            (Shape::One, Scalar::Str) => self.new_str(&self.text(value)),
            (Shape::One, Scalar::Bool) => Ok(Value::bool(self.truth(value))),
            (Shape::One, Scalar::Int) if plain => Ok(Value::int(self.number(value) as i64 as i32)),
            (Shape::One, Scalar::Single) if plain => Ok(Value::single(self.number(value) as f32)),
            (Shape::One, Scalar::Float) if plain => Ok(Value::float(self.number(value))),
            (Shape::One, Scalar::Entity) if held.is_entity() => Ok(value),
            (Shape::One, Scalar::Entity | Scalar::Script(_)) if !held.is_collection() => Ok(Value::NULL),
            (Shape::Array | Shape::Hash, of) if held.shape == ty.shape => self.copy_as(value, of),
            _ => Err(Fault::new(format!("cannot convert {} to {}", self.type_name(held), self.type_name(ty)))),
        }
    }

    /// A new collection of the same shape, with its elements converted.
    pub fn copy_as(&mut self, collection: Value, of: Scalar) -> VmResult<Value> {
        if let Some(source) = self.table(collection).cloned() {
            let mut table = Table::new(false);
            for (key, value) in source.iter() {
                table.insert(key.clone(), self.convert(value, of.one())?);
            }
            return Ok(self.new_hash(of, table));
        }
        let mut items = self.items(collection).to_vec();
        if self.type_of(collection).scalar != of {
            for item in &mut items {
                *item = self.convert(*item, of.one())?;
            }
        }
        Ok(self.new_array(of, items))
    }

    /// Takes in a value from the game as the type wanted.
    pub fn adopt(&mut self, datum: &Datum, wanted: Type) -> VmResult<Value> {
        let value = match datum {
            Datum::Null => Value::NULL,
            Datum::Text(text) => self.new_str(text)?,
            Datum::Bool(truth) => truth_as(*truth, self.semantics.native(Scalar::Bool).one()),
            Datum::Int(number) => match i32::try_from(*number) {
                Ok(number) => self.convert(Value::int(number), self.semantics.native(Scalar::Int).one())?,
                Err(_) => return self.adopt(&Datum::Float(*number as f64), wanted),
            },
            Datum::Float(number) => self.convert(Value::float(*number), self.semantics.native(Scalar::Float).one())?,
            Datum::List(items) => {
                let items = items.iter().map(|item| self.adopt(item, wanted.element())).collect::<VmResult<_>>()?;
                self.new_array(wanted.scalar, items)
            }
            Datum::Map(pairs) => {
                let mut table = Table::new(false);
                for (key, item) in pairs {
                    table.insert(key.as_str().into(), self.adopt(item, wanted.element())?);
                }
                self.new_hash(wanted.scalar, table)
            }
        };
        let held = self.type_of(value);
        if let (Shape::Fixed, Some(Object::Array(array))) = (wanted.shape, self.state.heap.get_mut(value)) {
            array.fixed = true;
            return Ok(value);
        }
        let widens = held == Type::INT && [Type::SINGLE, Type::FLOAT].contains(&wanted);
        if self.semantics.is_strict() && !(held == wanted || wanted == Type::VAR || widens) {
            return Err(Fault::new(format!("{} is not of type {}", self.literal(value), self.type_name(wanted))));
        }
        self.convert(value, wanted)
    }

    /// As [`Vm::adopt`], but an int stays one where an int is wanted. Even a language of floats keeps its counters in
    /// ints.
    pub fn adopt_own(&mut self, datum: &Datum, wanted: Type) -> VmResult<Value> {
        match *datum {
            Datum::Int(whole) if let (Type::INT, Ok(whole)) = (wanted, whole.try_into()) => Ok(Value::int(whole)),
            _ => self.adopt(datum, wanted),
        }
    }

    /// A copy of a value for the game. An entity is given by its name.
    pub fn export(&self, value: Value) -> Datum {
        self.export_within(value, &mut Vec::new())
    }

    fn export_within(&self, value: Value, open: &mut Vec<Value>) -> Datum {
        match value.kind() {
            Kind::Bool(truth) => Datum::Bool(truth),
            Kind::Int(number) => Datum::Int(number.into()),
            Kind::Single(_) | Kind::Float(_) => {
                // Through its text, so that the 32-bit 0.1 stays 0.1.
                let short = |single: f32| single.to_string().parse().unwrap_or(f64::NAN);
                let number = if value.is_float() { value.as_float() } else { short(value.as_single()) };
                let whole =
                    self.semantics.native(Scalar::Int) != Scalar::Int && number.fract() == 0.0 && number.abs() < 1e15;
                if whole { Datum::Int(number as i64) } else { Datum::Float(number) }
            }
            Kind::Str | Kind::Entity(_) if self.or_nothing(value) != Value::NULL => Datum::Text(self.text(value)),
            Kind::Array(_) | Kind::Hash(_) if !open.contains(&value) && open.len() < super::render::MAX_NESTING => {
                open.push(value);
                let datum = match self.table(value) {
                    Some(table) => Datum::Map(
                        table.iter().map(|(key, item)| (key.to_string(), self.export_within(item, open))).collect(),
                    ),
                    None => Datum::List(self.items(value).iter().map(|&item| self.export_within(item, open)).collect()),
                };
                open.pop();
                datum
            }
            _ => Datum::Null,
        }
    }
}

#[inline]
pub(super) fn scalar_default(scalar: Scalar) -> Value {
    match scalar {
        Scalar::Var | Scalar::Int => Value::int(0),
        Scalar::Bool => Value::bool(false),
        Scalar::Single => Value::single(0.0),
        Scalar::Float => Value::float(0.0),
        Scalar::Str => Value::EMPTY,
        Scalar::Entity | Scalar::Script(_) => Value::NULL,
    }
}
