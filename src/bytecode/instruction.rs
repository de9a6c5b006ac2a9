//! One instruction, encoded and decoded by the fields that the opcode table gives it.

use smallvec::SmallVec;

use super::operand::ADDRESS_KIND;
use super::wire::{Damage, Read, Reader, Writer};
use super::{Arg, Field, Opcode, Test, Type};

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    /// An index, a depth, a count, or an absolute code offset.
    Index(u32),
    /// A number, or a character that may be -1.
    Number(f64),
    Bytes(Box<[u8]>),
    Arg(Arg),
    Test(Test),
    Type(Type),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub opcode: Opcode,
    pub operands: SmallVec<[Operand; 4]>,
}

impl From<Arg> for Operand {
    fn from(arg: Arg) -> Self {
        Self::Arg(arg)
    }
}

impl From<u32> for Operand {
    fn from(index: u32) -> Self {
        Self::Index(index)
    }
}

impl Instruction {
    #[inline]
    pub fn new(opcode: Opcode, operands: impl IntoIterator<Item = Operand>) -> Self {
        let mut instruction = Self { opcode, operands: SmallVec::new() };
        operands.into_iter().for_each(|operand| instruction.operands.push(operand));
        instruction
    }

    pub fn fields(&self) -> impl DoubleEndedIterator<Item = (Field, &Operand)> {
        self.opcode.fields().iter().copied().zip(&self.operands)
    }

    /// The value of the first field of that kind.
    pub fn index(&self, wanted: Field) -> Option<u32> {
        self.fields().find_map(|(field, operand)| match operand {
            Operand::Index(index) if field == wanted => Some(*index),
            _ => None,
        })
    }

    /// Where it may jump to.
    pub fn target(&self) -> Option<u32> {
        self.index(Field::Offset).or(self.index(Field::Target))
    }

    /// Appends the instruction to code that starts at `out[0]`.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.push(self.opcode as u8);
        for (field, operand) in self.fields() {
            match (field, operand) {
                (Field::Depth | Field::Count, Operand::Index(byte)) => out.push(*byte as u8),
                (Field::Target, Operand::Index(target)) => {
                    out.push(ADDRESS_KIND);
                    out.extend(target.wrapping_sub(out.len() as u32 + 4).to_le_bytes());
                }
                (_, Operand::Index(index)) => out.varint(*index),
                (Field::Float32, Operand::Number(number)) => out.extend((*number as f32).to_le_bytes()),
                (_, Operand::Number(number)) => out.varint(*number as i128),
                (Field::Depths, Operand::Bytes(depths)) => {
                    out.push(depths.len() as u8);
                    out.extend(depths);
                }
                (_, Operand::Bytes(bytes)) => out.bytes(bytes),
                (_, Operand::Arg(arg)) => arg.write(out),
                (_, Operand::Test(test)) => out.push(test.0),
                (_, Operand::Type(ty)) => ty.write(0, out),
            }
        }
    }

    /// The instruction at `offset`, and the offset of the next.
    #[inline]
    pub fn read(code: &[u8], offset: u32) -> Read<(Self, u32)> {
        let mut operands = SmallVec::new();
        let (opcode, next) = read_with(code, offset, |operand| operands.push(operand))?;
        Ok((Self { opcode, operands }, next))
    }

    /// Each instruction of `code` after its offset, up to the first that is damaged.
    pub fn all(code: &[u8]) -> impl Iterator<Item = (u32, Self)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let (instruction, end) = (next < code.len() as u32).then(|| Self::read(code, next).ok())??;
            Some((std::mem::replace(&mut next, end), instruction))
        })
    }

    /// As [`Instruction::all`], where only the offsets are wanted.
    pub fn offsets(code: &[u8]) -> impl Iterator<Item = u32> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let (_, end) = read_with(code, next, drop).ok()?;
            Some(std::mem::replace(&mut next, end))
        })
    }
}

#[inline(always)]
fn read_with(code: &[u8], offset: u32, mut take: impl FnMut(Operand)) -> Read<(Opcode, u32)> {
    let mut reader = Reader::new(code, offset as usize);
    let byte = reader.byte()?;
    let opcode = Opcode::from_byte(byte).ok_or_else(|| Damage::new(format!("there is no opcode 0x{byte:02x}")))?;
    for &field in opcode.fields() {
        take(read_operand(field, &mut reader)?);
    }
    Ok((opcode, reader.at as u32))
}

#[inline(always)]
fn read_operand(field: Field, reader: &mut Reader) -> Read<Operand> {
    Ok(match field {
        Field::Depth | Field::Count => Operand::Index(reader.byte()?.into()),
        Field::Depths => {
            let count = reader.byte()?;
            Operand::Bytes(reader.take(count.into())?.into())
        }
        Field::Integer | Field::Character => Operand::Number(reader.varint()? as f64),
        Field::Float32 => Operand::Number(f32::from_le_bytes(reader.array()?).into()),
        Field::BlockId => Operand::Bytes(reader.bytes()?.into()),
        Field::In | Field::Out | Field::Reply | Field::Indexed => Operand::Arg(Arg::read(reader)?),
        Field::Target => {
            if reader.byte()? != ADDRESS_KIND {
                return Err(Damage::new("a jump's target is not a code address"));
            }
            let distance = u32::from_le_bytes(reader.array()?);
            Operand::Index(distance.wrapping_add(reader.at as u32))
        }
        Field::Test => Operand::Test(Test(reader.byte()? & 15)),
        Field::Type => Operand::Type(Type::read(reader)?),
        // A variable that is not in the table reads as null, whatever its number.
        Field::Variable => Operand::Index(u32::try_from(reader.varint()?).unwrap_or(u32::MAX)),
        Field::Offset
        | Field::Text
        | Field::Function
        | Field::Routine
        | Field::Script
        | Field::Property
        | Field::Method
        | Field::Arguments => Operand::Index(reader.number()?),
    })
}
