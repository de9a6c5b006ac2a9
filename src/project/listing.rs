//! The annotated listing: instructions with their names, source lines and notes.

use std::fmt::Write;

use crate::bytecode::{Instruction, Names, describe, format_address, mnemonic};
use crate::host::Game;
use crate::vm::Pc;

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
        (mnemonic(&instruction), describe(&instruction, &Names { unit: &linked.unit, routine, address, slot: &slot }))
    };
    let (mnemonic, operands) = Instruction::read(code, offset).map(in_words).unwrap_or_default();
    ListedInstruction { address: format_address(address), mnemonic, operands, note: info.notes.get(&address).cloned() }
}

/// Calls `line` for each line of the listing of some code.
pub fn write_listing(game: &Game, code: std::ops::Range<Pc>, line: &mut dyn FnMut(Option<Pc>, String)) {
    let image = game.vm().image();
    let (mut routine, mut shown) = (None, None);
    for pc in code.clone() {
        let holder = Some(image.routine_at(pc));
        if std::mem::replace(&mut routine, holder) != holder {
            if pc > code.start {
                line(None, String::new());
            }
            line(None, format!("{}:", holder.flatten().map_or("dialogue", |holder| &image.routine(holder).name)));
        }
        if let Some(place) =
            game.place(pc).filter(|place| shown.as_ref() != Some(&(place.file.clone(), place.start.line)))
        {
            let text = place.line_text().unwrap_or_default();
            let text = text[..text.floor_char_boundary(400)].trim();
            line(None, format!("  ; {place}  {}", crate::source::shorten(text, 100)).trim_end().into());
            shown = Some((place.file, place.start.line));
        }
        let listed = list_instruction(game, pc);
        let mut text = listed.text();
        if let Some(note) = listed.note {
            let _ = write!(text, "{:gap$} ; {note}", "", gap = 52_usize.saturating_sub(text.chars().count()));
        }
        line(Some(pc), text);
    }
}
