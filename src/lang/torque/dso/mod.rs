//! `.dso` files, which the engines' own compilers write.
//!
//! A file is turned back into source: [`file`] reads its instructions, [`steps`] turns those into expressions and
//! jumps, and [`statements`] turns the jumps into blocks. The text is then parsed like any other, so all that works on
//! a source works here.

mod file;
mod layout;
mod opcodes;
mod outline;
mod phrase;
mod statements;
mod steps;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::rc::Rc;

use encoding_rs::Encoding;
use rustc_hash::FxHashMap;

use super::engine::ENGINES;
use super::runtime::intrinsic::{TOP_LEVEL, routine_name};
use super::{lexer, parse};
use crate::compile::Request;
use crate::debuginfo::{DebugInfo, ForeignInstruction};
use crate::source::{
    Access, Diagnostic, Error, Result, SourceFile, folder_of, is_lfs_pointer, on_disk, read_source, shorten,
};
use file::{Damage, Instruction, Operand};
use opcodes::Action;
use outline::Outline;

/// Thirty times the largest of Blockland's.
const MAX_BYTES: usize = 16 << 20;

/// The versions that can be read, each with the engine that writes it.
const VERSIONS: [(u32, &str); 4] = [(33, "tge"), (36, "tge"), (174, "tribes2"), (190, "blockland")];

pub struct Rebuilt {
    /// The rebuilt source. Its path lies within the compiled file, so it names nothing on disk.
    pub listing: Rc<SourceFile>,
    pub original: Vec<Original>,
}

/// An instruction as the file has it.
pub struct Original {
    listed: ForeignInstruction,
    /// If it starts a statement, that statement's offset in the listing.
    statement: Option<u32>,
}

pub fn engine_of(version: u32) -> Option<&'static str> {
    VERSIONS.iter().find(|(known, _)| *known == version).map(|(_, engine)| *engine)
}

pub fn rebuild(path: &Path, bytes: &[u8], encoding: Option<&'static Encoding>) -> Result<Rebuilt> {
    let refuse = |cause: &str| Error::script(format!("cannot load {}: {cause}", path.display()));
    let damaged = |cause: Damage| refuse(&cause).help("delete it, and let the game compile its source again");
    let (version, rest) = bytes.split_first_chunk().ok_or_else(|| damaged("it is cut short".into()))?;
    let version = u32::from_le_bytes(*version);
    if is_lfs_pointer(bytes) {
        return Err(refuse("it is only a pointer of Git LFS").help("fetch the file with `git lfs pull`"));
    } else if engine_of(version).is_none() {
        let known = VERSIONS.map(|(known, _)| known.to_string()).join(", ");
        return Err(
            refuse(&format!("it is of version {version}, and scriptdbg reads {known}")).help("debug its source")
        );
    } else if bytes.len() > MAX_BYTES {
        return Err(refuse(&format!("it is over the limit of {} MiB", MAX_BYTES >> 20)));
    }
    let compiled = file::read(version, rest, encoding.unwrap_or(encoding_rs::UTF_8)).map_err(damaged)?;
    let steps = steps::read(&compiled.code, compiled.end).map_err(damaged)?;
    let (text, starts) = layout::lay_out(statements::write(&steps, &compiled.lines, compiled.end).map_err(damaged)?);
    let listing = SourceFile::new(path.join(path.file_stem().unwrap_or_default()), &text).into();
    Ok(Rebuilt { listing, original: originals(&compiled.code, &starts.into_iter().collect()) })
}

impl Rebuilt {
    /// Uses the source beside the compiled file in place of the listing. An `Err` says why it does not.
    pub fn adopt_source(&mut self, compiled: &Path, request: &Request) -> Result<(), Diagnostic> {
        let (folder, name) = (folder_of(compiled), compiled.file_stem().unwrap_or_default().to_string_lossy());
        let access = request.access.clone().unwrap_or_else(|| Access::under([folder]));
        let Some(path) = on_disk(folder, &name).filter(|path| access.allows(path)) else {
            return Err(Diagnostic::note(format!("{name} is not beside it, so its text is rebuilt from the code")));
        };
        let differs = || {
            Diagnostic::warning(format!("not showing {}: it does not match {}", path.display(), compiled.display()))
                .help("the statements are rebuilt from the code; name the source to debug that instead")
        };
        let source = read_source(&path, request.encoding, &mut Vec::new()).map_err(|_| differs())?;
        let parse = |file| parse::file(file, 0, &ENGINES[0]).map_err(|_| differs());
        let (ours, theirs) =
            (Outline::of(&parse(&self.listing)?, self.listing.text()), Outline::of(&parse(&source)?, source.text()));
        if !ours.is_like(&theirs) {
            return Err(differs());
        }
        let mut moves: Vec<_> = ours.statements.into_iter().zip(theirs.statements).collect();
        moves.sort_unstable();
        for start in self.original.iter_mut().flat_map(|original| &mut original.statement) {
            *start = moves.get(moves.partition_point(|(from, _)| from < start)).map_or(u32::MAX, |(_, to)| *to);
        }
        self.listing = source;
        Ok(())
    }
}

/// Gives each original instruction that starts a statement the range of our code for that statement.
pub fn tie_to_code(original: Vec<Original>, file: &SourceFile, info: &DebugInfo, end: u32) -> Vec<ForeignInstruction> {
    let rows: Vec<_> = info.rows.iter().filter(|row| row.statement && !original.is_empty()).collect();
    let ends = rows.iter().skip(1).map(|next| next.address).chain([end]);
    let mut statements: Vec<_> =
        rows.iter().zip(ends).filter_map(|(row, end)| Some((row.region?.start, row.address..end))).collect();
    statements.sort_by_key(|(start, _)| *start);
    let tied = |Original { listed, statement }| {
        let start = statement.map(|offset: u32| file.position(offset.min(file.text().len() as u32)));
        let found = start.and_then(|start| statements.get(statements.partition_point(|(own, _)| *own < start)));
        ForeignInstruction { code: found.map_or(0..0, |(_, code)| code.clone()), ..listed }
    };
    original.into_iter().map(tied).collect()
}

fn originals(code: &[Instruction], starts: &FxHashMap<u32, u32>) -> Vec<Original> {
    let (top_level, mut function) = (Rc::<str>::from(TOP_LEVEL), None::<(Rc<str>, u32)>);
    let spell = |operand: &Operand| match operand {
        Operand::Name(name) if name.is_empty() => "-".into(),
        Operand::Name(name) => shorten(name, 80).into(),
        Operand::Text(text) => lexer::quote(&shorten(text, 80)),
        Operand::Number(number) => number.to_string(),
        Operand::Float(number) => number.to_string(),
    };
    let original = |instruction: &Instruction| {
        let Instruction { address, opcode, operands } = instruction;
        if opcode.action == Action::Function {
            let package = Some(instruction.text(2)).filter(|name| !name.is_empty());
            let name = routine_name(package, &steps::function_name(instruction).unwrap_or_default());
            function = Some((name.into(), instruction.number(4)));
        }
        let routine = function.as_ref().filter(|(_, end)| address < end).map_or(&top_level, |(name, _)| name).clone();
        let operands = operands.iter().map(spell).collect::<Vec<String>>().join(" ");
        let listed = ForeignInstruction { routine, offset: *address, mnemonic: opcode.name, operands, code: 0..0 };
        Original { listed, statement: starts.get(address).copied() }
    };
    code.iter().map(original).collect()
}
