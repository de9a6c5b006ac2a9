//! DWARF 5 in an ELF container.

use super::DebugInfo;
use crate::bytecode::Program;

pub const MAGIC: &[u8] = b"\x7fELF";

pub enum Refusal {
    Damaged(String),
    /// It describes another build of the program.
    OtherBuild,
}

/// Files come back named as the debug file names them, with no source.
pub fn read(_bytes: &[u8], _program: &Program) -> Result<Vec<DebugInfo>, Refusal> {
    Err(Refusal::Damaged("unwritten".into()))
}

pub fn write(_program: &Program, _debug: &[DebugInfo]) -> Result<Vec<u8>, String> {
    Ok(Vec::new())
}
