//! The annotated listing: instructions with their names, source lines and notes.

use std::fmt::Write;
use std::ops::Range;

use crate::bytecode::{Instruction, Names, describe, format_address, mnemonic};
use crate::host::{Game, Place};
use crate::vm::{Pc, RoutineId};

/// Two routines of ours may have one name, as a function and its override do. Another toolchain's have no id.
type Heading<'a> = (Option<RoutineId>, &'a str);

pub struct ListedInstruction {
    pub address: String,
    pub mnemonic: String,
    pub operands: String,
    /// Another compiler's remark on it.
    pub note: Option<String>,
}

impl ListedInstruction {
    /// All but the note, in columns.
    pub fn text(&self) -> String {
        format!("{:>5}  {:<16} {}", self.address, self.mnemonic, self.operands).trim_end().into()
    }
}

pub fn list_instruction(game: &Game, pc: Pc) -> ListedInstruction {
    let image = game.vm().image();
    let linked = &image.units[image.unit_at(pc) as usize];
    let (info, address) = game.debug_at(pc);
    let (code, offset) = linked.unit.code_at(address);
    let routine = image.routine_at(pc).and_then(|routine| linked.unit.routines.get(image.routine(routine).index));
    let in_words = |(instruction, next): (Instruction, u32)| {
        let slot = |slot| info.operand_name(address..address + (next - offset), slot);
        let mut operands = String::new();
        describe(&instruction, &Names { unit: &linked.unit, routine, address, slot: &slot }, &mut operands);
        (mnemonic(&instruction).into_owned(), operands)
    };
    let (mnemonic, operands) = Instruction::read(code, offset).map(in_words).unwrap_or_default();
    ListedInstruction { address: format_address(address), mnemonic, operands, note: info.notes.get(&address).cloned() }
}

/// Calls `line` for each line of the listing of some code, with the instructions that it stands for if it is no remark.
/// Code that was imported is listed as its own toolchain wrote it.
pub fn write_listing(game: &Game, code: Range<Pc>, line: &mut dyn FnMut(Option<Range<Pc>>, String)) {
    let image = game.vm().image();
    let own = |pc: Pc| {
        let routine = image.routine_at(pc);
        (
            (routine, routine.map_or("dialogue", |holder| &image.routine(holder).name)),
            pc..pc + 1,
            list_instruction(game, pc),
        )
    };
    let instructions: Box<dyn Iterator<Item = _>> = match game.debug_at(code.start).0.original.is_empty() {
        true => Box::new(code.map(own)),
        false => Box::new(originals(game, code)),
    };
    let (mut routine, mut shown) = (None, None);
    for (holder @ (_, name), pcs, listed) in instructions {
        if routine != Some(holder) {
            if routine.replace(holder).is_some() {
                line(None, String::new());
            }
            line(None, format!("{name}:"));
        }
        let is_new = |place: &Place| shown.as_ref() != Some(&(place.file.clone(), place.start.line));
        if let Some(place) = pcs.clone().next().and_then(|pc| game.place(pc)).filter(is_new) {
            let text = place.line_text().unwrap_or_default();
            let text = text[..text.floor_char_boundary(400)].trim();
            line(None, format!("  ; {place}  {}", crate::source::shorten(text, 100)).trim_end().into());
            shown = Some((place.file, place.start.line));
        }
        let mut text = listed.text();
        if let Some(note) = listed.note {
            let _ = write!(text, "{:gap$} ; {note}", "", gap = 52_usize.saturating_sub(text.chars().count()));
        }
        line(Some(pcs), text);
    }
}

/// The instructions that some code was translated from. One that starts no statement goes with the last that did.
fn originals(game: &Game, code: Range<Pc>) -> impl Iterator<Item = (Heading<'_>, Range<Pc>, ListedInstruction)> {
    let (image, mut latest, mut previous) = (game.vm().image(), 0, None);
    let unit = image.unit_at(code.start);
    game.debug[unit as usize].original.iter().filter_map(move |each| {
        let pc_at = |address| image.pc_at(unit, address).unwrap_or(image.units[unit as usize].code.end);
        let pcs = pc_at(each.code.start)..pc_at(each.code.end);
        let is_first = previous.replace(&each.routine) != Some(&each.routine);
        let named = || image.routine_named(&each.routine).filter(|_| is_first).map(|routine| image.routine(routine));
        let entry = || named().filter(|routine| routine.unit == unit).map(|routine| routine.code.start);
        latest = pcs.clone().next().or_else(entry).unwrap_or(latest);
        code.contains(&latest).then(|| {
            let (address, mnemonic) = (each.offset.to_string(), each.mnemonic.into());
            (
                (None, &*each.routine),
                pcs,
                ListedInstruction { address, mnemonic, operands: each.operands.clone(), note: None },
            )
        })
    })
}
