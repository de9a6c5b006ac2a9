//! Jacquard's debug text: a listing of both files with notes.
//!
//! A row is `first - last | hex | note`, in inclusive file offsets. That of an instruction adds
//! `(first-last)` in code offsets. A row of `=` ends in the title of a section.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::DebugInfo;
use crate::bytecode::{
    DIALOGUE_BASE, Dialogue, Format, Instruction, Names, Program, Unit, describe, mnemonic, varint_size,
};
use crate::source::printable;

pub const HEADING: &str = "Absolute Position           | Hex Data       | Notes";

/// The notes on a unit's instructions, by address. Those that only repeat the listing are left out.
pub fn read(text: &str, unit: &Unit) -> Result<BTreeMap<u32, String>, String> {
    let (mut notes, mut base, mut rows) = (BTreeMap::new(), 0, 0);
    for line in text.lines() {
        let mut cells = line.splitn(3, '|').map(str::trim);
        let (Some(place), Some(hex), Some(note)) = (cells.next(), cells.next(), cells.next()) else { continue };
        match note.strip_prefix('=').filter(|_| place.starts_with('=')) {
            Some(title) if title.starts_with(LATER_UNIT) => break,
            Some(title) if title.starts_with("Dialog") => base = DIALOGUE_BASE,
            _ => {}
        }
        let Some(offset) = code_offset(place).filter(|&offset| offset < DIALOGUE_BASE) else { continue };
        let mut listed = (0..).map_while(|at| u8::from_str_radix(hex.get(2 * at..2 * at + 2)?, 16).ok()).peekable();
        let (code, at) = unit.code_at(base + offset);
        let is_listed = |(_, next): &(_, u32)| {
            listed.peek().is_some() && listed.zip(&code[at as usize..*next as usize]).all(|(a, b)| a == *b)
        };
        let found = Instruction::read(code, at).ok().filter(is_listed);
        match found {
            Some((instruction, _)) if note.split(GAP).next() != Some(&mnemonic(&instruction)) => {
                notes.insert(base + offset, note.into());
            }
            // A translation may be laid out otherwise than the dialogue that was listed.
            None if base == 0 => return Err("it describes another build of the program".into()),
            _ => {}
        }
        rows += 1;
    }
    if rows == 0 { Err("it lists no instructions".into()) } else { Ok(notes) }
}

pub fn write(program: &Program, debug: &[DebugInfo], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{HEADING}")?;
    let mut listing = Listing { out, text: String::new(), at: 0 };
    let logic = program.write();
    for (index, unit) in program.units.iter().enumerate() {
        let info = debug.get(index);
        let title = if index == 0 { "Logic File Begin".into() } else { format!("{LATER_UNIT}{}", unit.name) };
        let tables = if unit.format == Format::Base { logic_tables(unit) } else { Vec::new() };
        listing.front(&title, &tables, code_start(&logic, listing.at, unit))?;
        listing.code("Logic Instruction Block", unit, 0, info)?;
        if let Some(dialogue) = &unit.dialogue {
            listing.at = 0;
            let start = program.write_dialogue().len() - dialogue.code.len();
            listing.front("Dialogue File Begin", &dialogue_tables(dialogue), start)?;
            listing.code("Dialogue Instruction Block", unit, DIALOGUE_BASE, info)?;
        }
    }
    Ok(())
}

const LATER_UNIT: &str = "Unit ";
/// Between the mnemonic and the operands in our own notes.
const GAP: &str = "  ";

/// The `12` of `246 - 248 (12-14)`.
fn code_offset(place: &str) -> Option<u32> {
    place.split_once('(')?.1.split_once('-')?.0.trim().parse().ok()
}

/// Where a unit's code lies in its file, no earlier than `from`.
fn code_start(file: &[u8], from: usize, unit: &Unit) -> usize {
    let last = file.len() - unit.code.len();
    let holds_code = |&at: &usize| file[at..].starts_with(&unit.code);
    if unit.format == Format::Base { last } else { (from..last).find(holds_code).unwrap_or(last) }
}

/// A table of a base file: its title, and each entry's size in bytes and note.
struct Table(&'static str, Vec<(usize, String)>);

fn sized(bytes: &[u8]) -> usize {
    varint_size(bytes.len() as i128) + bytes.len()
}

/// An empty table of strings is left out of its file.
fn strings<'a>(title: &'static str, entries: impl IntoIterator<Item = &'a str>) -> Option<Table> {
    let entries: Vec<_> = entries.into_iter().map(|entry| (sized(entry.as_bytes()), entry.to_string())).collect();
    (!entries.is_empty()).then_some(Table(title, entries))
}

fn entry_point(key: &[u8], name: &str, offset: u32) -> (usize, String) {
    (sized(key) + varint_size(offset.into()), format!("{name} starts at offset {offset}"))
}

fn logic_tables(unit: &Unit) -> Vec<Table> {
    let nodes =
        unit.routines.iter().map(|node| entry_point(node.name.as_bytes(), &node.name, node.offset.unwrap_or(0)));
    let tables = [
        strings("Functions", unit.functions.iter().map(String::as_str)),
        strings("Characters", unit.characters.iter().map(String::as_str)),
        strings("Variables", unit.globals.iter().map(|global| global.name.strip_prefix('$').unwrap_or(&global.name))),
        strings("Strings", unit.strings.iter().map(String::as_str)),
        Some(Table("Nodes", nodes.collect())),
    ];
    tables.into_iter().flatten().collect()
}

fn dialogue_tables(dialogue: &Dialogue) -> Vec<Table> {
    let blocks = dialogue.blocks.iter().map(|block| {
        let name = String::from_iter("#".chars().chain(hex(block.id.iter().rev())));
        entry_point(&block.id, &name, block.offset)
    });
    let tables = [
        strings("Characters", dialogue.characters.iter().map(String::as_str)),
        strings("Strings", dialogue.strings.iter().map(String::as_str)),
        Some(Table("Blocks", blocks.collect())),
    ];
    tables.into_iter().flatten().collect()
}

fn hex<'a>(bytes: impl IntoIterator<Item = &'a u8>) -> impl Iterator<Item = char> {
    let digits = bytes.into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)]))
}

struct Listing<'a> {
    out: &'a mut dyn Write,
    /// The row being written.
    text: String,
    /// The file offset of the next row.
    at: usize,
}

impl Listing<'_> {
    /// The header and the tables, which end where the code starts.
    fn front(&mut self, title: &str, tables: &[Table], code_start: usize) -> io::Result<()> {
        let count_size = |entries: &[_]| varint_size(entries.len() as i128);
        let size = |Table(_, entries): &Table| count_size(entries) + entries.iter().map(|entry| entry.0).sum::<usize>();
        self.title(title)?;
        let header = code_start.saturating_sub(self.at + tables.iter().map(size).sum::<usize>());
        self.row(header, None, &[if tables.is_empty() { "Header and tables" } else { "Header" }])?;
        for Table(title, entries) in tables {
            self.title(title)?;
            self.row(count_size(entries), None, &["Entries: ", &entries.len().to_string()])?;
            entries.iter().try_for_each(|(size, note)| self.row(*size, None, &[note]))?;
        }
        Ok(())
    }

    fn code(&mut self, title: &str, unit: &Unit, base: u32, info: Option<&DebugInfo>) -> io::Result<()> {
        self.title(title)?;
        let starts: BTreeMap<_, _> = unit.routines.iter().filter_map(|each| Some((each.offset?, each))).collect();
        let (code, mut offset, mut routine) = (unit.code_at(base).0, 0, None);
        while let Ok((instruction, next)) = Instruction::read(code, offset) {
            let address = base + offset;
            if let Some(&starting) = starts.get(&address) {
                routine = Some(starting);
                self.title(&format!("Code of {}", starting.name))?;
            }
            let slot = |slot| info?.operand_name(address..base + next, slot);
            let operands = describe(&instruction, &Names { unit, routine, address, slot: &slot });
            let (bytes, gap) = (&code[offset as usize..next as usize], if operands.is_empty() { "" } else { GAP });
            self.row(bytes.len(), Some((offset as usize, bytes)), &[&mnemonic(&instruction), gap, &operands])?;
            offset = next;
        }
        Ok(())
    }

    fn title(&mut self, title: &str) -> io::Result<()> {
        self.text += "============================|================|=";
        self.note(&[title])
    }

    fn row(&mut self, size: usize, code: Option<(usize, &[u8])>, note: &[&str]) -> io::Result<()> {
        self.range(self.at, " - ", size);
        if let Some((offset, _)) = code {
            self.text += " (";
            self.range(offset, "-", size);
            self.text += ")";
        }
        self.next_cell(27);
        match code {
            Some((_, bytes)) => self.text.extend(hex(bytes)),
            None => self.text += "---",
        }
        self.next_cell(44);
        self.at += size;
        self.note(note)
    }

    fn range(&mut self, first: usize, between: &str, size: usize) {
        let last = first + size.saturating_sub(1);
        self.text.extend([itoa::Buffer::new().format(first), between, itoa::Buffer::new().format(last)]);
    }

    fn next_cell(&mut self, padded_to: usize) {
        self.text.extend(std::iter::repeat_n(' ', padded_to.saturating_sub(self.text.len())));
        self.text += " | ";
    }

    fn note(&mut self, parts: &[&str]) -> io::Result<()> {
        parts.iter().for_each(|part| self.text += &printable(part));
        self.text.push('\n');
        self.out.write_all(self.text.as_bytes()).map(|()| self.text.clear())
    }
}
