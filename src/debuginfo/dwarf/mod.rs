//! DWARF 5 in an ELF container: one compile unit for each unit of the program, their code laid end to end.

mod container;
mod lines;
mod names;
mod read;
#[cfg(test)]
mod tests;
mod write;

use super::DebugInfo;
use crate::bytecode::{DIALOGUE_BASE, Unit};

#[cfg(all(feature = "terminal", any(test, fuzzing)))]
pub use container::reseal;
pub use read::read;
pub use write::write;

pub const MAGIC: &[u8] = b"\x7fELF";
/// As far as the field that says "no machine", which no real program has.
pub const OPENING: &[u8] = b"\x7fELF\x01\x01\x01\0\0\0\0\0\0\0\0\0\x02\0\0\0";

#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    Damaged(String),
    /// It describes another build of the program.
    OtherBuild,
    /// It follows another version of our conventions.
    OtherVersion,
}

impl From<&str> for Refusal {
    fn from(cause: &str) -> Self {
        Self::Damaged(cause.into())
    }
}

impl From<gimli::Error> for Refusal {
    fn from(error: gimli::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

type Slice<'a> = gimli::EndianSlice<'a, gimli::LittleEndian>;

const ENCODING: gimli::Encoding = gimli::Encoding { address_size: 4, format: gimli::Format::Dwarf32, version: 5 };

/// Where a unit lies in DWARF's one address space.
#[derive(Clone, Copy)]
struct Placement {
    base: u64,
    code_size: u64,
    dialogue_size: Option<u64>,
}

impl Placement {
    fn of_each(units: &[Unit]) -> impl Iterator<Item = Self> {
        units.iter().scan(0, |next, unit| {
            let (base, code_size) = (*next, unit.code.len() as u64);
            *next += code_size;
            Some(Self { base, code_size, dialogue_size: unit.dialogue.as_ref().map(|each| each.code.len() as u64) })
        })
    }

    /// From an address in DWARF to one in the unit.
    fn within_unit(self, address: u64) -> Result<u32, Refusal> {
        let base = if address < DIALOGUE_BASE.into() { self.base } else { 0 };
        narrow(address.checked_sub(base))
    }

    /// Whether an address of the unit lies in its code, or just past it.
    fn reaches(self, address: u32) -> bool {
        match address.checked_sub(DIALOGUE_BASE) {
            Some(offset) => self.dialogue_size.is_some_and(|size| u64::from(offset) <= size),
            None => u64::from(address) <= self.code_size,
        }
    }
}

fn narrow(number: Option<u64>) -> Result<u32, Refusal> {
    number.and_then(|number| number.try_into().ok()).ok_or("a number is missing or out of range".into())
}

/// What the writer needs, and what the reader promises.
fn check(info: &DebugInfo, unit: &Unit, placement: Placement) -> Result<(), &'static str> {
    let require = |holds: bool, fault| if holds { Ok(()) } else { Err(fault) };
    let in_logic = |code: &std::ops::Range<u32>| code.start <= code.end && u64::from(code.end) <= placement.code_size;
    let regions = || info.rows.iter().filter_map(|row| row.region);
    let locals = || info.functions.iter().flat_map(|function| function.locals.iter());
    let slots = unit.routines.iter().map(|routine| routine.slots).max().unwrap_or(0);
    require(info.rows.is_sorted_by_key(|row| row.address), "its lines are out of order")?;
    require(info.rows.iter().all(|row| placement.reaches(row.address)), "a line lies outside the code")?;
    require(regions().all(|region| (region.file as usize) < info.files.len()), "a line is in no file")?;
    require(regions().all(|region| region.start.line > 0 && region.end.line > 0), "a line has no number")?;
    require(info.functions.is_sorted_by_key(|function| function.code.start), "its functions are out of order")?;
    require(info.functions.iter().all(|function| in_logic(&function.code)), "a function lies outside the code")?;
    require(locals().all(|local| local.variable.index < slots), "a local lies outside every frame")?;
    require(locals().all(|local| in_logic(&local.scope)), "a scope lies outside the code")?;
    require(info.globals.iter().all(|global| (global.index as usize) < unit.globals.len()), "a global is unknown")
}
