//! Jacquard's debug text: a listing of both files with notes.
//!
//! A row is `first - last | hex | note`, in inclusive file offsets. That of an instruction adds
//! `(first-last)` in code offsets. A row of `=` ends in the title of a section.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

use super::{DebugInfo, write_buffer, write_if_full};
use crate::bytecode::{
    DIALOGUE_BASE, Dialogue, Format, Instruction, Names, Program, Unit, describe, mnemonic, varint_size,
};
use crate::source::{printable, push_hex};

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
            Some((instruction, _)) if note.split(GAP).next() != Some(&*mnemonic(&instruction)) => {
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
    let mut listing = Listing { out, text: write_buffer(), at: 0 };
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
    listing.out.write_all(listing.text.as_bytes())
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
struct Table<'a>(&'static str, Vec<(usize, Cow<'a, str>)>);

fn sized(bytes: &[u8]) -> usize {
    varint_size(bytes.len() as i128) + bytes.len()
}

/// An empty table of strings is left out of its file.
fn strings<'a>(title: &'static str, entries: impl IntoIterator<Item = &'a str>) -> Option<Table<'a>> {
    let entries: Vec<_> = entries.into_iter().map(|entry| (sized(entry.as_bytes()), entry.into())).collect();
    (!entries.is_empty()).then_some(Table(title, entries))
}

fn entry_point(key: &[u8], name: &str, offset: u32) -> (usize, Cow<'static, str>) {
    let note = [name, " starts at offset ", itoa::Buffer::new().format(offset)].concat();
    (sized(key) + varint_size(offset.into()), note.into())
}

fn logic_tables(unit: &Unit) -> Vec<Table<'_>> {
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

fn dialogue_tables(dialogue: &Dialogue) -> Vec<Table<'_>> {
    let blocks = dialogue.blocks.iter().map(|block| {
        let mut name = String::from("#");
        push_hex(block.id.iter().rev(), &mut name);
        entry_point(&block.id, &name, block.offset)
    });
    let tables = [
        strings("Characters", dialogue.characters.iter().map(String::as_str)),
        strings("Strings", dialogue.strings.iter().map(String::as_str)),
        Some(Table("Blocks", blocks.collect())),
    ];
    tables.into_iter().flatten().collect()
}

struct Listing<'a> {
    out: &'a mut dyn Write,
    /// The rows that are not written yet.
    text: String,
    /// The file offset of the next row.
    at: usize,
}

impl Listing<'_> {
    /// The header and the tables, which end where the code starts.
    fn front(&mut self, title: &str, tables: &[Table], code_start: usize) -> io::Result<()> {
        let count_size = |entries: &[(usize, Cow<str>)]| varint_size(entries.len() as i128);
        let size = |Table(_, entries): &Table| count_size(entries) + entries.iter().map(|entry| entry.0).sum::<usize>();
        self.title(title)?;
        let header = code_start.saturating_sub(self.at + tables.iter().map(size).sum::<usize>());
        self.data(header, if tables.is_empty() { "Header and tables" } else { "Header" })?;
        for Table(title, entries) in tables {
            self.title(title)?;
            self.data(count_size(entries), &format!("Entries: {}", entries.len()))?;
            entries.iter().try_for_each(|(size, note)| self.data(*size, note))?;
        }
        Ok(())
    }

    fn code(&mut self, title: &str, unit: &Unit, base: u32, info: Option<&DebugInfo>) -> io::Result<()> {
        self.title(title)?;
        let starts: BTreeMap<_, _> = unit.routines.iter().filter_map(|each| Some((each.offset?, each))).collect();
        let mut starts = starts.range(base..).peekable();
        let (code, mut offset, mut routine) = (unit.code_at(base).0, 0, None);
        while let Ok((instruction, next)) = Instruction::read(code, offset) {
            let address = base + offset;
            while starts.next_if(|(start, _)| **start < address).is_some() {}
            if let Some((_, &starting)) = starts.next_if(|(start, _)| **start == address) {
                routine = Some(starting);
                self.title(&format!("Code of {}", starting.name))?;
            }
            let slot = |slot| info?.operand_name(address..base + next, slot);
            self.cells((next - offset) as usize, Some((offset as usize, &code[offset as usize..next as usize])));
            self.text += &mnemonic(&instruction);
            self.text += GAP;
            let operands = self.text.len();
            describe(&instruction, &Names { unit, routine, address, slot: &slot }, &mut self.text);
            if self.text.len() == operands {
                self.text.truncate(operands - GAP.len());
            } else if let Cow::Owned(escaped) = printable(&self.text[operands..]) {
                self.text.replace_range(operands.., &escaped);
            }
            self.end_row()?;
            offset = next;
        }
        Ok(())
    }

    fn title(&mut self, title: &str) -> io::Result<()> {
        self.text += "============================|================|=";
        self.text += &printable(title);
        self.end_row()
    }

    fn data(&mut self, size: usize, note: &str) -> io::Result<()> {
        self.cells(size, None);
        self.text += &printable(note);
        self.end_row()
    }

    /// All of a row but its note.
    fn cells(&mut self, size: usize, code: Option<(usize, &[u8])>) {
        let start = self.text.len();
        self.range(self.at, " - ", size);
        if let Some((offset, _)) = code {
            self.text += " (";
            self.range(offset, "-", size);
            self.text += ")";
        }
        self.next_cell(start + 27);
        match code {
            Some((_, bytes)) => push_hex(bytes, &mut self.text),
            None => self.text += "---",
        }
        self.next_cell(start + 44);
        self.at += size;
    }

    #[inline(always)]
    fn range(&mut self, first: usize, between: &str, size: usize) {
        self.text += itoa::Buffer::new().format(first);
        self.text += between;
        self.text += itoa::Buffer::new().format(first + size.saturating_sub(1));
    }

    fn next_cell(&mut self, padded_to: usize) {
        // Copying a fixed length and cutting it back is the quickest way to pad.
        let end = self.text.len().max(padded_to);
        self.text += "                                ";
        self.text.truncate(end);
        self.text += " | ";
    }

    fn end_row(&mut self) -> io::Result<()> {
        self.text.push('\n');
        write_if_full(&mut self.text, self.out)
    }
}
