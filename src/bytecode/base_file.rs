//! Jacquard's logic and dialogue files, version 0.1.0.

use super::wire::{Damage, Read, Reader, Writer};
use super::{BASE_LANGUAGE, Block, Dialogue, Format, Global, Program, Routine, RoutineKind, Stamp, Unit};

pub const VERSION: &str = "0.1.0";

/// Checks the magic, and gives the version string.
pub fn header<'a>(bytes: &'a [u8], magic: &[u8], kind: &str) -> Read<(String, Reader<'a>)> {
    if !bytes.starts_with(magic) {
        let magic = String::from_utf8_lossy(magic);
        return Err(Damage::new(format!("it does not start with {magic}, as a {kind} file does")));
    }
    let mut reader = Reader::new(bytes, magic.len());
    Ok((reader.string()?, reader))
}

/// Follows the next file offset of a header. An offset of 0 is a table that was left out.
fn table<T>(head: &mut Reader, bytes: &[u8], entry: impl FnMut(&mut Reader) -> Read<T>) -> Read<Vec<T>> {
    match head.number()? {
        0 => Ok(Vec::new()),
        offset => Reader::new(bytes, offset).table(entry),
    }
}

fn strings(head: &mut Reader, bytes: &[u8]) -> Read<Vec<String>> {
    table(head, bytes, |reader| reader.string())
}

fn code(head: &mut Reader, bytes: &[u8]) -> Read<Vec<u8>> {
    let code = bytes.get(head.number::<usize>()?..);
    code.map(Vec::from).ok_or_else(|| Damage::new("it is cut short"))
}

pub fn read_logic(mut head: Reader, bytes: &[u8]) -> Read<Program> {
    let unit = Unit {
        format: Format::Base,
        functions: strings(&mut head, bytes)?,
        characters: strings(&mut head, bytes)?,
        globals: strings(&mut head, bytes)?.iter().map(|name| Global::base(name)).collect(),
        strings: strings(&mut head, bytes)?,
        routines: table(&mut head, bytes, |reader| {
            let node = Routine::new(reader.string()?, RoutineKind::Node);
            Ok(Routine { offset: Some(reader.number()?), ..node })
        })?,
        code: code(&mut head, bytes)?,
        ..Unit::default()
    };
    Ok(Program { language: BASE_LANGUAGE.into(), units: vec![unit] })
}

pub fn write_logic(unit: &Unit, stamp: Option<Stamp>) -> Vec<u8> {
    let mut head = Program::MAGIC.to_vec();
    head.string(VERSION);
    let variables: Vec<_> =
        unit.globals.iter().map(|global| global.name.strip_prefix('$').unwrap_or(&global.name)).collect();
    let mut nodes = Vec::new();
    nodes.table(&unit.routines, |out, node| {
        out.string(&node.name);
        out.varint(node.offset.unwrap_or(0));
    });
    let tables = [
        string_table(&unit.functions),
        string_table(&unit.characters),
        string_table(&variables),
        string_table(&unit.strings),
        nodes,
    ];
    lay_out(head, stamp, &tables, &unit.code)
}

impl Dialogue {
    pub const MAGIC: &[u8] = b"JQRDD";

    pub fn read(bytes: &[u8]) -> Read<Self> {
        let (version, mut head) = header(bytes, Self::MAGIC, "dialogue")?;
        if version != VERSION {
            return Err(Damage::new(format!("its format version is {version}; this scriptdbg reads {VERSION}")));
        }
        Ok(Self {
            language: head.string()?,
            characters: strings(&mut head, bytes)?,
            strings: strings(&mut head, bytes)?,
            blocks: table(&mut head, bytes, |reader| {
                Ok(Block { id: reader.bytes()?.into(), offset: reader.number()? })
            })?,
            code: code(&mut head, bytes)?,
            built_with: None,
        })
    }

    pub(super) fn write(&self, stamp: Option<Stamp>) -> Vec<u8> {
        let mut head = Self::MAGIC.to_vec();
        head.string(VERSION);
        head.string(&self.language);
        let mut blocks = Vec::new();
        blocks.table(&self.blocks, |out, block| {
            out.bytes(&block.id);
            out.varint(block.offset);
        });
        lay_out(head, stamp, &[string_table(&self.characters), string_table(&self.strings), blocks], &self.code)
    }
}

fn string_table(strings: &[impl AsRef<str>]) -> Vec<u8> {
    let mut out = Vec::new();
    if !strings.is_empty() {
        out.reserve(strings.iter().map(|string| string.as_ref().len() + 3).sum::<usize>() + 16);
        out.table(strings, |out, string| out.string(string.as_ref()));
    }
    out
}

/// Completes the header with the offsets of the tables and the code, and appends those.
fn lay_out(mut file: Vec<u8>, stamp: Option<Stamp>, tables: &[Vec<u8>], code: &[u8]) -> Vec<u8> {
    let stamp = stamp.map(Stamp::write).unwrap_or_default();
    // The offsets depend on their own widths. They only grow, so this settles.
    let mut offsets = Vec::new();
    loop {
        let mut next = Vec::new();
        let mut at = file.len() + offsets.len() + stamp.len();
        for table in tables {
            next.varint(if table.is_empty() { 0 } else { at as u64 });
            at += table.len();
        }
        next.varint(at as u64);
        if std::mem::replace(&mut offsets, next).len() == offsets.len() {
            break;
        }
    }
    file.reserve(offsets.len() + stamp.len() + tables.iter().map(Vec::len).sum::<usize>() + code.len());
    file.extend(offsets);
    file.extend(stamp);
    tables.iter().for_each(|table| file.extend(table));
    file.extend(code);
    file
}
