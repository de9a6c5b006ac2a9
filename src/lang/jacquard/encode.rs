//! The fifth pass: from steps to bytes, with the debug information that points into them.

use std::rc::Rc;

use super::flatten::{Action, Flat, Step};
use super::semantics::ANY_TYPE;
use super::tables::{Table, Tables};
use super::{jumps, link};
use crate::bytecode::{
    Block, DIALOGUE_BASE, Dialogue, Format, Global, Instruction, Opcode, Operand, Routine, RoutineKind, Unit,
};
use crate::compile::{Problems, region};
use crate::debuginfo::{DebugInfo, FileInfo, FunctionInfo, Row, TypeInfo, Variable};
use crate::source::{Diagnostic, Result, SourceFile};

/// A source does not say which human language it is in. This is what the original compiler writes.
const DIALOGUE_LANGUAGE: &str = "EN-au";

/// The passes after flattening. Gives the warnings too.
pub fn assemble(
    mut flat: Flat,
    files: &[Rc<SourceFile>],
    mut problems: Problems,
) -> Result<((Unit, DebugInfo), Vec<Diagnostic>)> {
    let ids = link::link(&mut flat, files, &mut problems);
    let warnings = problems.finish(files)?;
    Ok((encode(&flat, &Tables::of(&flat), &ids, files), warnings))
}

fn encode(flat: &Flat, tables: &Tables, ids: &[u128], files: &[Rc<SourceFile>]) -> (Unit, DebugInfo) {
    let widest = ids.iter().max().map_or(0, |id| (u128::BITS - id.leading_zeros()).div_ceil(8));
    let encoder = Encoder { flat, tables, ids, id_width: widest.max(2) as usize };
    let (logic, logic_offsets) = encoder.code(&flat.logic, &tables.logic_strings);
    let (dialogue, dialogue_offsets) = encoder.code(&flat.dialogue, &tables.dialogue_strings);
    let blocks = flat.blocks.iter().enumerate();
    let dialogue = Dialogue {
        language: DIALOGUE_LANGUAGE.into(),
        characters: tables.characters.entries(str::to_string),
        strings: tables.dialogue_strings.entries(str::to_string),
        blocks: blocks
            .map(|(block, &(step, _))| Block { id: encoder.id(block), offset: dialogue_offsets[step] })
            .collect(),
        code: dialogue,
        built_with: None,
    };
    let nodes = flat.nodes.iter().map(|&(title, step)| Routine {
        offset: Some(logic_offsets[step]),
        ..Routine::new(title.text, RoutineKind::Node)
    });
    let unit = Unit {
        format: Format::Base,
        functions: tables.functions.entries(str::to_string),
        characters: dialogue.characters.clone(),
        globals: tables.variables.entries(Global::base),
        strings: tables.logic_strings.entries(str::to_string),
        routines: nodes.collect(),
        code: logic,
        dialogue: Some(dialogue),
        ..Unit::default()
    };
    let globals = unit.globals.iter().zip(0..);
    let mut info = DebugInfo {
        files: files.iter().map(FileInfo::of).collect(),
        functions: FunctionInfo::all_of(&unit),
        globals: globals
            .map(|(global, index)| Variable { name: global.name.clone(), ty: TypeInfo::one(ANY_TYPE), index })
            .collect(),
        ..DebugInfo::default()
    };
    info.rows.reserve(flat.logic.len() + flat.blocks.len() * 2);
    add_rows(&mut info.rows, &flat.logic, logic_offsets.into_iter(), files);
    add_rows(&mut info.rows, &flat.dialogue, dialogue_offsets.iter().map(|offset| DIALOGUE_BASE + offset), files);
    (unit, info)
}

fn add_rows(rows: &mut Vec<Row>, steps: &[Step], addresses: impl Iterator<Item = u32>, files: &[Rc<SourceFile>]) {
    let mut previous = None;
    for (&Step { span, starts_statement, .. }, address) in steps.iter().zip(addresses) {
        if previous.replace(span) != Some(span) || starts_statement {
            let region = region(&files[span.file as usize], span);
            rows.push(Row { address, region: Some(region), statement: starts_statement });
        }
    }
}

struct Encoder<'a> {
    flat: &'a Flat<'a>,
    tables: &'a Tables<'a>,
    ids: &'a [u128],
    /// Ids are compared as bytes, so all have one width.
    id_width: usize,
}

impl Encoder<'_> {
    /// The code of one file, and the offset of each step in it.
    fn code(&self, steps: &[Step], strings: &Table) -> (Vec<u8>, Vec<u32>) {
        let (mut draft, mut sizes, mut jumps) = (Vec::new(), Vec::with_capacity(steps.len()), Vec::new());
        for (index, step) in steps.iter().enumerate() {
            let start = draft.len();
            self.instruction(step.action, strings).write(&mut draft);
            sizes.push((draft.len() - start) as u32);
            if let Action::Jump(_, label) = step.action {
                jumps.push((index, self.flat.labels[label.0]));
            }
        }
        let offsets = jumps::offsets(sizes.clone(), &jumps);
        let (mut code, mut rest) = (Vec::with_capacity(offsets[steps.len()] as usize), &draft[..]);
        for (step, size) in steps.iter().zip(sizes) {
            let bytes;
            (bytes, rest) = rest.split_at(size as usize);
            match step.action {
                Action::Jump(opcode, label) => {
                    Instruction::new(opcode, [offsets[self.flat.labels[label.0]].into()]).write(&mut code)
                }
                _ => code.extend(bytes),
            }
        }
        (code, offsets)
    }

    /// A jump goes to offset 0 for now.
    fn instruction(&self, action: Action, strings: &Table) -> Instruction {
        let indexed = |opcode, index: u32| Instruction::new(opcode, [index.into()]);
        match action {
            Action::Plain(opcode) => Instruction::new(opcode, []),
            Action::Not => indexed(Opcode::Not, 0),
            Action::Pair(opcode, a, b) => Instruction::new(opcode, [a, b].map(|byte| Operand::Index(byte.into()))),
            Action::Integer(integer) => Instruction::new(Opcode::StaticInteger, [Operand::Number(integer as f64)]),
            Action::Text(text) => indexed(Opcode::StaticString, strings.index(text)),
            Action::Variable(opcode, name) => indexed(opcode, self.tables.variables.index(name)),
            // No variable has an empty name.
            Action::Unset => indexed(Opcode::VariableLoad, self.tables.variables.index("")),
            Action::Call { opcode, function, arguments, reversed } => {
                let depths = if reversed { (0..arguments).collect() } else { (0..arguments).rev().collect() };
                Instruction::new(opcode, [self.tables.functions.index(function).into(), Operand::Bytes(depths)])
            }
            Action::Enter { node } => indexed(Opcode::NodeEntry, node as u32),
            Action::Show { block, speaker } => {
                let character = speaker.map_or(-1.0, |speaker| self.tables.characters.index(speaker).into());
                Instruction::new(Opcode::ShowDialogBlock, [Operand::Bytes(self.id(block)), Operand::Number(character)])
            }
            Action::Jump(opcode, _) => indexed(opcode, 0),
        }
    }

    fn id(&self, block: usize) -> Box<[u8]> {
        self.ids[block].to_le_bytes()[..self.id_width].into()
    }
}
