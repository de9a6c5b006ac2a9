//! What ties a logic file of the base to its dialogue file.
//!
//! Both carry the same words between their header and their first table, where no offset leads, so
//! Jacquard's runtime never sees them.

use xxhash_rust::xxh3::Xxh3;

use super::base_file::header;
use super::wire::Writer;
use super::{Dialogue, Program, Unit};

/// No table can start with these bytes, since the first is too large to be the width of a varint.
const OPENING: &[u8] = b"scriptdbg-stamp-1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// A digest of all in the logic file that the dialogue depends on. A translation has the same.
    pub logic: [u8; 8],
    pub dialogue: [u8; 8],
}

impl Stamp {
    pub(super) fn of(unit: &Unit) -> Option<Self> {
        let dialogue = unit.dialogue.as_ref()?;
        let names = unit.globals.iter().map(|global| &global.name).chain(&unit.functions);
        Some(Self {
            logic: digest(&unit.code, names.chain(unit.routines.iter().map(|node| &node.name))),
            dialogue: digest(&dialogue.code, dialogue.characters.iter().chain(&dialogue.strings)),
        })
    }

    /// From a file of either kind. Jacquard's compiler writes none.
    pub fn read(file: &[u8]) -> Option<Self> {
        let is_logic = file.starts_with(Program::MAGIC);
        let (_, mut head) = header(file, if is_logic { Program::MAGIC } else { Dialogue::MAGIC }, "").ok()?;
        if !is_logic {
            head.string().ok()?;
        }
        (0..if is_logic { 6 } else { 4 }).try_for_each(|_| head.varint().map(drop)).ok()?;
        head.take(OPENING.len()).ok().filter(|&found| found == OPENING)?;
        Some(Self { logic: head.array().ok()?, dialogue: head.array().ok()? })
    }

    pub(super) fn write(self) -> Vec<u8> {
        [OPENING, &self.logic, &self.dialogue].concat()
    }
}

fn digest<'a>(code: &[u8], texts: impl Iterator<Item = &'a String>) -> [u8; 8] {
    let (mut hasher, mut table) = (Xxh3::new(), Vec::new());
    hasher.update(code);
    for text in texts {
        table.string(text);
        if table.len() >= 1 << 12 {
            hasher.update(&table);
            table.clear();
        }
    }
    hasher.update(&table);
    hasher.digest().to_le_bytes()
}
