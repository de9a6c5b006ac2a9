//! A value in eight bytes.
//!
//! A double stands for itself. Everything else is a NaN whose high half is a tag and whose low half
//! is the payload. Values are `Copy`, so the hot loop runs no destructor.

/// An object's place in the heap.
pub type Handle = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(u64);

/// A value taken apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Null,
    Bool(bool),
    Int(i32),
    Single(f32),
    Float(f64),
    /// Read it with [`super::Vm::str`].
    Str,
    Array(Handle),
    Hash(Handle),
    Entity(Handle),
}

const NULL: u32 = 0xffff_0000;
const BOOL: u32 = NULL + 1;
const INT: u32 = NULL + 2;
const SINGLE: u32 = NULL + 3;
/// A string of the program itself, which no snapshot has to copy.
const TEXT: u32 = NULL + 4;
const STRING: u32 = NULL + 5;
const ARRAY: u32 = NULL + 6;
const HASH: u32 = NULL + 7;
const ENTITY: u32 = NULL + 8;

impl Value {
    pub const NULL: Value = Value::tagged(NULL, 0);
    pub const EMPTY: Value = Value::text(0);

    #[inline(always)]
    const fn tagged(tag: u32, payload: u32) -> Self {
        Self((tag as u64) << 32 | payload as u64)
    }

    pub(super) const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    pub(super) fn bits(self) -> u64 {
        self.0
    }

    #[inline(always)]
    fn tag(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    fn payload_if(self, tag: u32) -> Option<u32> {
        (self.tag() == tag).then_some(self.0 as u32)
    }

    #[inline(always)]
    pub const fn bool(value: bool) -> Self {
        Self::tagged(BOOL, value as u32)
    }

    #[inline(always)]
    pub const fn int(value: i32) -> Self {
        Self::tagged(INT, value as u32)
    }

    #[inline(always)]
    pub const fn single(value: f32) -> Self {
        Self::tagged(SINGLE, value.to_bits())
    }

    /// Every NaN becomes the one NaN that is not a tag.
    #[inline(always)]
    pub const fn float(value: f64) -> Self {
        Self(if value.is_nan() { f64::NAN } else { value }.to_bits())
    }

    pub(super) const fn text(index: u32) -> Self {
        Self::tagged(TEXT, index)
    }

    /// The empty string and each ASCII character are the first texts of every program, and take no heap.
    #[inline]
    pub(super) fn short_text(text: &str) -> Option<Self> {
        match *text.as_bytes() {
            [] => Some(Self::EMPTY),
            [byte] => Some(Self::text(1 + u32::from(byte))),
            _ => None,
        }
    }

    pub(super) const fn string(handle: Handle) -> Self {
        Self::tagged(STRING, handle)
    }

    pub(super) const fn array(handle: Handle) -> Self {
        Self::tagged(ARRAY, handle)
    }

    pub(super) const fn hash(handle: Handle) -> Self {
        Self::tagged(HASH, handle)
    }

    pub(super) const fn entity(handle: Handle) -> Self {
        Self::tagged(ENTITY, handle)
    }

    #[inline]
    pub fn kind(self) -> Kind {
        let payload = self.0 as u32;
        match self.tag() {
            NULL => Kind::Null,
            BOOL => Kind::Bool(payload != 0),
            INT => Kind::Int(payload as i32),
            SINGLE => Kind::Single(f32::from_bits(payload)),
            TEXT | STRING => Kind::Str,
            ARRAY => Kind::Array(payload),
            HASH => Kind::Hash(payload),
            ENTITY => Kind::Entity(payload),
            _ => Kind::Float(f64::from_bits(self.0)),
        }
    }

    /// The payload of an int or a bool. The compiler vouches for the type: a wrong one gives a
    /// wrong number, and nothing worse.
    #[inline(always)]
    pub fn as_int(self) -> i32 {
        self.0 as i32
    }

    #[inline(always)]
    pub fn as_single(self) -> f32 {
        f32::from_bits(self.0 as u32)
    }

    #[inline(always)]
    pub fn as_bool(self) -> Option<bool> {
        self.payload_if(BOOL).map(|payload| payload != 0)
    }

    /// NaN for anything but a double.
    #[inline(always)]
    pub(super) fn bare_float(self) -> f64 {
        f64::from_bits(self.0)
    }

    /// A double or an int as a double; NaN for anything else.
    #[inline(always)]
    pub fn as_float(self) -> f64 {
        if self.is_int() { self.as_int().into() } else { f64::from_bits(self.0) }
    }

    /// A double or an int, unless it is a NaN.
    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        Some(self.as_float()).filter(|number| !number.is_nan())
    }

    /// A number that is whole, not negative, and no more than an int.
    #[inline(always)]
    pub fn as_index(self) -> Option<usize> {
        // Adding this leaves a small whole number in the low bits, which is quicker than a cast that saturates.
        const SHIFT: f64 = (1_u64 << 52) as f64;
        if self.is_int() {
            return usize::try_from(self.as_int()).ok();
        }
        let number = self.bare_float();
        let whole = (number + SHIFT).to_bits() as u32 & 0x7fff_ffff;
        (f64::from(whole as i32).to_bits() == number.to_bits()).then_some(whole as usize)
    }

    /// Whether it is an [index](Value::as_index) that fits in 16 bits.
    #[inline(always)]
    pub(super) fn is_small(self) -> bool {
        self.as_index().is_some_and(|whole| whole <= u16::MAX.into())
    }

    #[inline(always)]
    pub fn is_int(self) -> bool {
        self.tag() == INT
    }

    #[inline(always)]
    pub fn is_float(self) -> bool {
        self.tag() < NULL
    }

    #[inline(always)]
    pub fn is_str(self) -> bool {
        matches!(self.tag(), TEXT | STRING)
    }

    #[inline(always)]
    pub fn as_text(self) -> Option<u32> {
        self.payload_if(TEXT)
    }

    #[inline(always)]
    pub(super) fn as_entity(self) -> Option<Handle> {
        self.payload_if(ENTITY)
    }

    /// Where it lives, if that is the heap.
    #[inline(always)]
    pub fn handle(self) -> Option<Handle> {
        (self.tag() >= STRING).then_some(self.0 as u32)
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.kind().fmt(formatter)
    }
}
