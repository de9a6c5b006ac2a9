//! Operands of the extension, and their mode byte.
//!
//! Bits 0-3 are the type, bits 4-5 the place, bits 6-7 the conversion. A high nibble of 0 would be
//! "pop and convert in place", which means nothing, so it marks a literal.

use std::cmp::Ordering;

use super::wire::{Damage, Read, Reader, Writer};

/// The type of a single value, or of a collection's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// Any value: the type travels with it.
    Var,
    Bool,
    Int,
    /// A 32-bit float.
    Single,
    /// A 64-bit float.
    Float,
    Str,
    Entity,
    /// An entity that runs this script.
    Script(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    One,
    Array,
    /// An array that never grows.
    Fixed,
    Hash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub shape: Shape,
    pub scalar: Scalar,
}

/// The scalars in the order of their codes; a script is code 7, and the collections follow it.
const SCALARS: [Scalar; 7] =
    [Scalar::Var, Scalar::Bool, Scalar::Int, Scalar::Single, Scalar::Float, Scalar::Str, Scalar::Entity];
const SCRIPT_CODE: u8 = 7;

impl Scalar {
    pub const fn one(self) -> Type {
        Type { shape: Shape::One, scalar: self }
    }

    fn code(self) -> u8 {
        SCALARS.iter().position(|&scalar| scalar == self).map_or(SCRIPT_CODE, |code| code as u8)
    }

    fn read(code: u8, reader: &mut Reader) -> Read<Self> {
        match SCALARS.get(usize::from(code)) {
            Some(&scalar) => Ok(scalar),
            None if code == SCRIPT_CODE => Ok(Self::Script(reader.number()?)),
            None => Err(Damage::new(format!("there is no type {code}"))),
        }
    }
}

impl Type {
    pub const VAR: Type = Scalar::Var.one();
    pub const BOOL: Type = Scalar::Bool.one();
    pub const INT: Type = Scalar::Int.one();
    pub const SINGLE: Type = Scalar::Single.one();
    pub const FLOAT: Type = Scalar::Float.one();
    pub const STR: Type = Scalar::Str.one();
    pub const ENTITY: Type = Scalar::Entity.one();

    pub fn element(self) -> Type {
        self.scalar.one()
    }

    pub fn is_collection(self) -> bool {
        self.shape != Shape::One
    }

    pub fn is_entity(self) -> bool {
        self.shape == Shape::One && matches!(self.scalar, Scalar::Entity | Scalar::Script(_))
    }

    /// Writes a byte of `high` bits and this type, then any subtype.
    pub(super) fn write(self, high: u8, out: &mut Vec<u8>) {
        match self.shape {
            Shape::One => out.push(high | self.scalar.code()),
            shape => out.extend([high | (SCRIPT_CODE + shape as u8), self.scalar.code()]),
        }
        if let Scalar::Script(script) = self.scalar {
            out.varint(script);
        }
    }

    pub(super) fn read(reader: &mut Reader) -> Read<Self> {
        Self::read_after(reader.byte()?, reader)
    }

    fn read_after(code: u8, reader: &mut Reader) -> Read<Self> {
        let collection =
            [Shape::Array, Shape::Fixed, Shape::Hash].into_iter().find(|&shape| SCRIPT_CODE + shape as u8 == code);
        match collection {
            Some(shape) => Ok(Self { shape, scalar: Scalar::read(reader.byte()?, reader)? }),
            None => Ok(Scalar::read(code, reader)?.one()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Popped when read, pushed when written.
    Stack,
    Slot(u32),
    /// A property of `this`.
    Property(u32),
    Global(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// The place ends up holding the operand's type: what is stored is converted.
    InPlace,
    /// None: the compiler checked.
    Checked,
    /// A converted copy is read.
    Copy,
    /// An element of the collection is meant.
    Reference,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    None,
    Int(i32),
    Float(f64),
    Single(f32),
    /// An index into the unit's strings.
    Str(u32),
    Bool(bool),
    All,
    AllOther,
    This,
    Other,
    Nothing,
}

/// The literal kind of a jump target, which is never a value.
pub(super) const ADDRESS_KIND: u8 = 3;

/// A moded operand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arg {
    Literal(Literal),
    Place { place: Place, ty: Type, conversion: Conversion },
}

impl Arg {
    pub const NONE: Arg = Arg::Literal(Literal::None);

    pub fn at(place: Place, ty: Type) -> Self {
        Self::Place { place, ty, conversion: Conversion::Checked }
    }

    pub fn stack(ty: Type) -> Self {
        Self::at(Place::Stack, ty)
    }

    pub fn int(value: i32) -> Self {
        Self::Literal(Literal::Int(value))
    }

    pub fn bool(value: bool) -> Self {
        Self::Literal(Literal::Bool(value))
    }

    pub fn place(self) -> Option<Place> {
        match self {
            Self::Literal(_) => None,
            Self::Place { place, .. } => Some(place),
        }
    }

    pub fn on_stack(self) -> bool {
        self.place() == Some(Place::Stack)
    }

    pub fn conversion(self) -> Conversion {
        match self {
            Self::Literal(_) => Conversion::Checked,
            Self::Place { conversion, .. } => conversion,
        }
    }

    /// The same place under another type and conversion. A literal stays as it is.
    pub fn with(self, ty: Type, conversion: Conversion) -> Self {
        self.place().map_or(self, |place| Self::Place { place, ty, conversion })
    }

    pub fn ty(self) -> Type {
        match self {
            Self::Place { ty, .. } => ty,
            Self::Literal(Literal::None) => Type::VAR,
            Self::Literal(Literal::Int(_)) => Type::INT,
            Self::Literal(Literal::Float(_)) => Type::FLOAT,
            Self::Literal(Literal::Single(_)) => Type::SINGLE,
            Self::Literal(Literal::Str(_)) => Type::STR,
            Self::Literal(Literal::Bool(_)) => Type::BOOL,
            Self::Literal(_) => Type::ENTITY,
        }
    }

    pub(super) fn write(self, out: &mut Vec<u8>) {
        match self {
            Self::Literal(literal) => literal.write(out),
            Self::Place { place, ty, conversion } => {
                let (code, index) = match place {
                    Place::Stack => (0, None),
                    Place::Slot(index) => (1, Some(index)),
                    Place::Property(index) => (2, Some(index)),
                    Place::Global(index) => (3, Some(index)),
                };
                ty.write((conversion as u8) << 6 | code << 4, out);
                index.into_iter().for_each(|index| out.varint(index));
            }
        }
    }

    pub(super) fn read(reader: &mut Reader) -> Read<Self> {
        let mode = reader.byte()?;
        if mode >> 4 == 0 {
            return Literal::read(mode, reader).map(Self::Literal);
        }
        let ty = Type::read_after(mode & 15, reader)?;
        let place = match mode >> 4 & 3 {
            0 => Place::Stack,
            1 => Place::Slot(reader.number()?),
            2 => Place::Property(reader.number()?),
            _ => Place::Global(reader.number()?),
        };
        let conversions = [Conversion::InPlace, Conversion::Checked, Conversion::Copy, Conversion::Reference];
        Ok(Self::Place { place, ty, conversion: conversions[usize::from(mode >> 6)] })
    }
}

impl Literal {
    fn write(self, out: &mut Vec<u8>) {
        out.push(match self {
            Self::None => 0,
            Self::Int(_) => 1,
            Self::Float(_) => 2,
            Self::Str(_) => 4,
            Self::All => 5,
            Self::AllOther => 6,
            Self::This => 7,
            Self::Other => 8,
            Self::Nothing => 9,
            Self::Bool(true) => 10,
            Self::Bool(false) => 11,
            Self::Single(_) => 12,
        });
        match self {
            Self::Int(value) => out.varint(value),
            Self::Float(value) => out.extend(value.to_le_bytes()),
            Self::Single(value) => out.extend(value.to_le_bytes()),
            Self::Str(index) => out.varint(index),
            _ => {}
        }
    }

    fn read(kind: u8, reader: &mut Reader) -> Read<Self> {
        Ok(match kind {
            0 => Self::None,
            1 => Self::Int(reader.number()?),
            2 => Self::Float(f64::from_le_bytes(reader.array()?)),
            4 => Self::Str(reader.number()?),
            5 => Self::All,
            6 => Self::AllOther,
            7 => Self::This,
            8 => Self::Other,
            9 => Self::Nothing,
            10 => Self::Bool(true),
            11 => Self::Bool(false),
            12 => Self::Single(f32::from_le_bytes(reader.array()?)),
            _ => return Err(Damage::new(format!("there is no literal of kind {kind}"))),
        })
    }
}

/// A comparison, as the set of outcomes for which it holds: less 1, equal 2, greater 4,
/// unordered 8. So every test has an exact opposite, even where a NaN takes part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Test(pub u8);

impl Test {
    pub const LT: Test = Test(1);
    pub const EQ: Test = Test(2);
    pub const LE: Test = Test(3);
    pub const GT: Test = Test(4);
    /// Unequal, where the two cannot be unordered.
    pub const DIFFER: Test = Test(5);
    pub const GE: Test = Test(6);
    pub const NE: Test = Test(13);

    pub fn opposite(self) -> Self {
        Self(!self.0 & 15)
    }

    /// The test that gives the same answer with the operands swapped.
    pub fn mirrored(self) -> Self {
        Self(self.0 & 10 | (self.0 & 1) << 2 | (self.0 & 4) >> 2)
    }

    #[inline]
    pub fn holds(self, ordering: Option<Ordering>) -> bool {
        self.0 >> ordering.map_or(3, |ordering| ordering as i8 + 1) & 1 != 0
    }

    pub fn name(self) -> &'static str {
        let names = [
            "never",
            "lt",
            "eq",
            "le",
            "gt",
            "differ",
            "ge",
            "ordered",
            "unordered",
            "nge",
            "same",
            "ngt",
            "nle",
            "ne",
            "nlt",
            "always",
        ];
        names[usize::from(self.0 & 15)]
    }
}
