//! The instruction set and its files: reading, writing, verifying and listing. Knows no language.
//!
//! There are two formats. The *base* is Jacquard 0.1.0, whose operands live on one argument stack
//! of unknown depth. The *extension* has frames and operand modes, and its stack depths are static.

mod base_file;
mod extended_file;
mod instruction;
mod listing;
mod opcode;
mod operand;
mod program;
mod stamp;
#[cfg(test)]
mod tests;
mod verify;
mod wire;

pub use instruction::{Instruction, Operand};
pub use listing::{Names, describe, format_address, mnemonic};
pub use opcode::{Field, Opcode, Scope};
pub use operand::{Arg, Conversion, Literal, Place, Scalar, Shape, Test, Type};
pub use program::{
    BASE_LANGUAGE, Block, Constant, DIALOGUE_BASE, Dialogue, DialogueFit, Format, Global, Initialiser, LineTags,
    Member, Program, Role, Routine, RoutineKind, Script, Unit,
};
pub use stamp::Stamp;
pub use verify::{Verified, verify};
pub use wire::{Damage, varint_size};
