//! What ties code to source: lines, functions, scopes, variables and their types.
//!
//! It comes from the compiler, from DWARF, or in part from a sourcemap, and the debugger cannot
//! tell which. Knows nothing of the VM.

pub mod debug_text;
pub mod dwarf;
mod locals;
pub mod sourcemap;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::ops::Range;
use std::rc::Rc;

pub use locals::{Local, Locals};

use crate::bytecode::Unit;
use crate::source::{Position, SourceFile, WRITE_BUFFER};

/// The debug information of one unit. Addresses count from the start of that unit's code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DebugInfo {
    pub files: Vec<FileInfo>,
    /// Ascending by address. A row holds until the next.
    pub rows: Vec<Row>,
    /// Functions and nodes, ascending by address.
    pub functions: Vec<FunctionInfo>,
    pub globals: Vec<Variable>,
    /// Another compiler's remarks on its instructions, by address.
    pub notes: BTreeMap<u32, String>,
    /// If the unit was imported: the other toolchain's instructions, in their own order. No debug file holds them.
    pub original: Vec<ForeignInstruction>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ForeignInstruction {
    pub routine: Rc<str>,
    pub offset: u32,
    pub mnemonic: &'static str,
    pub operands: String,
    /// Our code for the statement that this instruction starts. Empty if it starts none.
    pub code: Range<u32>,
}

#[derive(Clone, Debug)]
pub struct FileInfo {
    /// The path as messages show it. In a debug file it is relative to that file.
    pub name: String,
    pub checksum: Option<[u8; 16]>,
    /// None where the file was not found.
    pub source: Option<Rc<SourceFile>>,
    /// The lines of nodes that were edited after the program was built. No debug file has them.
    pub edited: Vec<Range<u32>>,
}

impl FileInfo {
    pub fn new(name: String, checksum: Option<[u8; 16]>) -> Self {
        Self { name, checksum, source: None, edited: Vec::new() }
    }

    pub fn of(source: &Rc<SourceFile>) -> Self {
        Self { source: Some(source.clone()), ..Self::new(source.name().into(), Some(source.checksum())) }
    }
}

impl PartialEq for FileInfo {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.checksum == other.checksum
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    pub address: u32,
    /// None for code that the compiler made up.
    pub region: Option<Region>,
    /// A statement starts exactly here: a place to step to and to break at.
    pub statement: bool,
}

/// A stretch of source. The end is exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// An index into the unit's files.
    pub file: u32,
    pub start: Position,
    pub end: Position,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FunctionInfo {
    pub name: String,
    pub code: Range<u32>,
    pub locals: Locals,
}

impl FunctionInfo {
    /// The functions as the unit's own table gives them, with no debug file: each runs up to the next.
    pub fn all_of(unit: &Unit) -> Vec<Self> {
        let length = unit.code.len() as u32;
        let defined = unit.routines.iter().filter_map(|routine| Some((routine.offset?.min(length), &routine.name)));
        let mut starts: Vec<_> = defined.collect();
        starts.sort_by_key(|&(start, _)| start);
        let ends = starts.iter().skip(1).map(|&(start, _)| start).chain([length]);
        let bounds = starts.iter().zip(ends);
        bounds
            .map(|(&(start, name), end)| Self { name: name.clone(), code: start..end, locals: Locals::default() })
            .collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub ty: TypeInfo,
    /// Its slot in the frame, or its index among the unit's globals.
    pub index: u32,
}

/// A type as its language names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TypeInfo {
    /// Of the elements, for a collection.
    pub name: String,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    One,
    /// With its length, if that is fixed.
    Array(Option<u32>),
    Hash,
}

impl TypeInfo {
    pub fn one(name: impl Into<String>) -> Self {
        Self { name: name.into(), form: Form::One }
    }
}

impl std::fmt::Display for TypeInfo {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = &self.name;
        match self.form {
            Form::One => write!(formatter, "{name}"),
            Form::Array(Some(length)) => write!(formatter, "{name}[{length}]"),
            Form::Array(None) => write!(formatter, "array {name}"),
            Form::Hash => write!(formatter, "hash {name}"),
        }
    }
}

/// The buffer's size, with room for the row that fills it.
fn write_buffer() -> String {
    String::with_capacity(WRITE_BUFFER + WRITE_BUFFER / 8)
}

/// Passes text on once there is so much that it need not be buffered again.
#[inline]
fn write_if_full(text: &mut String, out: &mut dyn Write) -> io::Result<()> {
    if text.len() < WRITE_BUFFER { Ok(()) } else { out.write_all(text.as_bytes()).map(|()| text.clear()) }
}

impl DebugInfo {
    /// The files that some code comes from. A file of comments alone leaves no trace in the bytecode to check it by.
    pub fn files_with_code(&self) -> impl Iterator<Item = &FileInfo> {
        let regions = self.rows.iter().filter_map(|row| row.region).filter(|region| region.start < region.end);
        let used: BTreeSet<_> = regions.map(|region| region.file).collect();
        used.into_iter().filter_map(|file| self.files.get(file as usize))
    }

    pub fn row_at(&self, address: u32) -> Option<&Row> {
        self.rows[..self.rows.partition_point(|row| row.address <= address)].last()
    }

    pub fn region_at(&self, address: u32) -> Option<Region> {
        self.row_at(address)?.region
    }

    pub fn function_at(&self, address: u32) -> Option<&FunctionInfo> {
        let before = &self.functions[..self.functions.partition_point(|function| function.code.start <= address)];
        before.last().filter(|function| function.code.contains(&address))
    }

    /// The locals in scope, outermost first: of two with one name, the later shadows the earlier.
    pub fn locals_at(&self, address: u32) -> impl Iterator<Item = &Local> {
        let locals = self.function_at(address).map_or(&[][..], |function| &function.locals);
        locals.iter().filter(move |local| local.scope.contains(&address))
    }

    /// For a listing. A declaration writes its slot just before the name comes into scope.
    pub fn operand_name(&self, instruction: Range<u32>, slot: u32) -> Option<&str> {
        let function = self.function_at(instruction.start)?;
        let declared = || self.slot_name(instruction.end, slot).filter(|_| function.code.contains(&instruction.end));
        self.slot_name(instruction.start, slot).or_else(declared)
    }

    pub fn slot_name(&self, address: u32, slot: u32) -> Option<&str> {
        let local = self.function_at(address)?.locals.in_slot(slot, address)?;
        Some(&local.variable.name)
    }
}
