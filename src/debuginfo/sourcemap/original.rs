//! Works out from the code what the original compiler's map leaves unsaid: most entries' files,
//! the place of each line of dialogue, and where statements start.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Located;
use crate::bytecode::{DIALOGUE_BASE, Opcode, Operand, Unit};
use crate::debuginfo::{FunctionInfo, Region};

pub(super) fn complete(unit: &Unit, nodes: &[FunctionInfo], logic: &mut [Located], dialogue: &mut [Located]) {
    let blocks = block_ranges(unit, dialogue);
    let block_of = |each: &Located| match each.instruction.operands.first() {
        Some(Operand::Bytes(id)) => blocks.get(&**id).cloned(),
        _ => None,
    };
    let mut file = 0;
    for node in nodes {
        let range = index_of(logic, node.code.start)..index_of(logic, node.code.end);
        let node = &mut logic[range];
        // A node lies in one file, so any of its entries speaks for all.
        let shown = node.iter().filter_map(block_of).flat_map(|block| &dialogue[block]);
        let named = node.iter().chain(shown).find(|each| each.named).and_then(|each| each.row.region);
        file = named.map_or(file, |region| region.file);
        lend_file(node, file);
        for each in node.iter_mut() {
            if let Some(block) = block_of(each) {
                each.row.region = place_block(&mut dialogue[block], file).or(each.row.region);
            }
        }
        mark_statements(node);
    }
}

fn index_of(code: &[Located], address: u32) -> usize {
    code.partition_point(|each| each.row.address < address)
}

/// The instructions of each block, by its id.
fn block_ranges<'a>(unit: &'a Unit, dialogue: &[Located]) -> FxHashMap<&'a [u8], Range<usize>> {
    let is_end = |&at: &usize| dialogue[at].instruction.opcode == Opcode::DialogBlockEnd;
    let ends: Vec<_> = (0..dialogue.len()).filter(is_end).collect();
    let blocks = unit.dialogue.iter().flat_map(|dialogue| &dialogue.blocks);
    let ranges = blocks.filter_map(|block| {
        let start = index_of(dialogue, DIALOGUE_BASE.saturating_add(block.offset));
        Some((&*block.id, start..ends.get(ends.partition_point(|&end| end < start))? + 1))
    });
    ranges.collect()
}

fn lend_file(code: &mut [Located], file: u32) {
    let unnamed = code.iter_mut().filter(|each| !each.named);
    unnamed.filter_map(|each| each.row.region.as_mut()).for_each(|region| region.file = file);
}

/// Gives the stretch of source from a block's first entry to its furthest.
fn place_block(block: &mut [Located], file: u32) -> Option<Region> {
    lend_file(block, file);
    let regions = block.iter().filter_map(|each| each.row.region);
    let whole = regions.reduce(|whole, next| Region { end: whole.end.max(next.end), ..whole });
    block.iter_mut().for_each(|each| each.row.region = each.row.region.or(whole));
    whole
}

/// A statement is a run of instructions that push, closed by one that uses what they pushed.
fn mark_statements(node: &mut [Located]) {
    let line = |each: &Located| each.row.region.map(|region| region.start.line);
    let (mut open, mut option_line): (Option<usize>, _) = (None, None);
    for at in 0..node.len() {
        let opcode = node[at].instruction.opcode;
        if matches!(opcode, Opcode::JumpIfFalse | Opcode::JumpIfTrue) && at > 0 {
            node[at].row.region = node[at].row.region.or(node[at - 1].row.region);
        }
        // A faulty `{value}` alone on its line pushes, and nothing closes it.
        open = open.filter(|&first| line(&node[first]) == line(&node[at]) || line(&node[at]).is_none());
        let region = node[at].row.region;
        match opcode {
            Opcode::ClearArguments | Opcode::ClearOptionStack => {}
            Opcode::NodeEntry | Opcode::Jump | Opcode::RunOptions | Opcode::StopExecution => open = None,
            Opcode::PushOption => {
                (open, option_line) = (None, line(&node[at]));
                node[at].row.statement = region.is_some();
            }
            Opcode::ShowDialogBlock => {
                let is_label = option_line.take() == line(&node[at]);
                open = None;
                node[at].row.statement = region.is_some() && !is_label;
            }
            Opcode::VariableSet
            | Opcode::RunCommand
            | Opcode::ShowText
            | Opcode::FunctionNoReturn
            | Opcode::JumpIfFalse
            | Opcode::JumpIfTrue => {
                let first = &mut node[open.take().unwrap_or(at)].row;
                first.region = region.or(first.region);
                first.statement = first.region.is_some();
            }
            _ if open.is_none() && region.is_some() => {
                open = Some(at);
                node[at].row.statement = true;
            }
            _ => {}
        }
    }
}
