//! Completes the original compiler's sourcemap from the source.
//!
//! That map gives `[[Node]]` no position, ends each range where its last token starts, and counts
//! two columns too many after an arrow.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::expression::LEXICON;
use super::pieces::{Outline, Piece, PieceKind, outlines};
use crate::bytecode::{Instruction, Opcode, Unit};
use crate::compile::{self, Problems};
use crate::debuginfo::{DebugInfo, FunctionInfo, Region, Row};
use crate::source::{Position, SourceFile, Span};

pub fn recover_positions(unit: &Unit, info: &mut DebugInfo) {
    // Only our own map, which needs no repair, has a position for the start of a node.
    if info.functions.iter().any(|node| info.region_at(node.code.start).is_some()) {
        return;
    }
    let sources: Vec<_> = info.files.iter().map(|file| file.source.clone()).collect();
    let files: Vec<_> =
        sources.iter().zip(0..).map(|(source, index)| Some(File::new(source.as_ref()?, index))).collect();
    let mut rows: BTreeMap<_, _> = info.rows.iter().map(|row| (row.address, *row)).collect();
    for row in rows.values_mut() {
        if let Some(region) = row.region
            && let Some(Some(file)) = files.get(region.file as usize)
        {
            row.region = Some(compile::region(file.source, file.widen(region, row.statement)));
        }
    }
    let mut nodes = FxHashMap::default();
    for file in files.iter().flatten() {
        nodes.extend(file.nodes.iter().filter_map(|node| Some((node.titles().next()?.value, (file, node)))));
    }
    for function in &info.functions {
        if let Some((file, node)) = nodes.get(function.name.as_str()) {
            file.place_node(node, function, unit, info, &mut rows);
        }
    }
    info.rows = rows.into_values().collect();
}

struct File<'a> {
    source: &'a SourceFile,
    index: u32,
    nodes: Vec<Outline<'a>>,
    /// The pieces of all its nodes, in order.
    pieces: Vec<Piece<'a>>,
}

impl<'a> File<'a> {
    fn new(source: &'a Rc<SourceFile>, index: u32) -> Self {
        let nodes = outlines(source.text(), index, &mut Problems::default());
        let pieces = nodes.iter().flat_map(|node| &node.pieces).copied().collect();
        Self { source, index, nodes, pieces }
    }

    /// Places the entry, the end and the jumps of a node. Its code is in the order of its source.
    fn place_node(
        &self,
        node: &Outline,
        function: &FunctionInfo,
        unit: &Unit,
        info: &DebugInfo,
        rows: &mut BTreeMap<u32, Row>,
    ) {
        let links = node.pieces.iter().filter(|piece| piece.kind == PieceKind::Link).map(|&link| (link, link.link()));
        let mut jumps =
            links.filter(|(_, (label, _))| label.is_none()).map(|(link, (_, target))| (link.span, target.text));
        let code = &unit.code[function.code.start as usize..function.code.end as usize];
        for (offset, instruction) in Instruction::all(code) {
            let address = function.code.start + offset;
            let span = match instruction.opcode {
                _ if info.region_at(address).is_some() => continue,
                Opcode::NodeEntry => node.titles().next().map(|title| title.span),
                Opcode::StopExecution => node.end,
                Opcode::Jump => {
                    let target = instruction.target().and_then(|target| info.function_at(target));
                    target.and_then(|target| jumps.find(|&(_, name)| name == target.name)).map(|(span, _)| span)
                }
                _ => None,
            };
            let statement = span.is_some() && instruction.opcode == Opcode::Jump;
            rows.insert(
                address,
                Row { address, region: span.map(|span| compile::region(self.source, span)), statement },
            );
        }
    }

    fn widen(&self, region: Region, statement: bool) -> Span {
        let (start, last) = (self.offset(region.start), self.offset(region.end));
        let end = match self.piece_at(start) {
            Some((_, piece))
                if statement && piece.kind == PieceKind::Command && region.start.line == region.end.line =>
            {
                // A line of text may start with a command.
                let end = self.token_end(last).max(piece.span.end as usize);
                return Span::new(self.index, piece.span.start as usize, end);
            }
            Some((at, piece)) if statement && piece.kind == PieceKind::Arrow => {
                let line = self.pieces[at..].iter().take_while(|piece| !matches!(piece.kind, PieceKind::Indent(_)));
                let label = line.filter(|piece| matches!(piece.kind, PieceKind::Text | PieceKind::Value));
                let end = label.map(|part| part.trim()).filter(|part| !part.text.is_empty()).last();
                end.unwrap_or(piece).span.end as usize
            }
            _ => self.token_end(last),
        };
        Span::new(self.index, start, end.max(start))
    }

    fn offset(&self, position: Position) -> usize {
        let line = self.source.line(position.line);
        let arrow = line.trim_start().starts_with("->").then(|| (line.len() - line.trim_start().len()) as u32 + 1);
        let column = arrow.map_or(position.column, |arrow| position.column.saturating_sub(2).max(arrow));
        self.source.offset(Position { column, ..position })
    }

    fn piece_at(&self, offset: usize) -> Option<(usize, Piece<'a>)> {
        let at = self.pieces.partition_point(|piece| piece.span.end as usize <= offset);
        self.pieces.get(at).filter(|piece| piece.span.start as usize <= offset).map(|&piece| (at, piece))
    }

    fn token_end(&self, offset: usize) -> usize {
        let Some((_, piece)) = self.piece_at(offset) else { return offset };
        let rest = piece.after(offset - piece.span.start as usize);
        let is_code = matches!(piece.kind, PieceKind::Command | PieceKind::Value) && rest.text != ">>";
        let token = is_code.then(|| LEXICON.scan(rest.text, rest.span).next()).flatten();
        token.map_or(rest.trim().span.end, |token| token.span.end) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytecode::{Dialogue, Program};
    use crate::compile::{Build, Language, Request};
    use crate::debuginfo::{debug_text, sourcemap};
    use crate::lang::jacquard::Jacquard;

    /// A story, and the four files that the original compiler made of it.
    macro_rules! original {
        ($name:literal) => {
            include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/jacquard/original/", $name))
        };
    }

    fn our_build() -> Build {
        let story = SourceFile::new("story.yarn.txt", str::from_utf8(original!("story.yarn.txt")).unwrap());
        Jacquard.compile(&Request { files: vec![Rc::new(story)], ..Request::default() }).unwrap()
    }

    fn original_program() -> Program {
        let mut program = Program::read(original!("output.jqrdl")).unwrap();
        program.units[0].dialogue = Some(Dialogue::read(original!("output.jqrdd")).unwrap());
        program
    }

    fn recovered(map: &[u8], program: &Program) -> DebugInfo {
        let mut info = sourcemap::read(map, program).unwrap().remove(0);
        info.files = our_build().debug.remove(0).files;
        recover_positions(&program.units[0], &mut info);
        info
    }

    #[test]
    fn the_original_map_yields_the_statements_that_our_compiler_marks() {
        let statements = |info: &DebugInfo| -> Vec<_> {
            info.rows.iter().filter(|row| row.statement).map(|row| row.region.unwrap()).collect()
        };
        let theirs = recovered(original!("output.jqrd.sourcemap"), &original_program());
        assert_eq!(statements(&theirs), statements(&our_build().debug[0]));
    }

    #[test]
    fn our_own_map_reads_back_unchanged() {
        let Build { program, debug, .. } = our_build();
        let mut map = Vec::new();
        sourcemap::write(&program, &debug, &mut map).unwrap();
        let info = recovered(&map, &program);
        assert_eq!((&info.rows, &info.functions), (&debug[0].rows, &debug[0].functions));
    }

    #[test]
    fn side_files_of_another_build_are_refused() {
        let program = our_build().program;
        assert!(sourcemap::read(original!("output.jqrd.sourcemap"), &program).is_err());
        assert!(debug_text::read(str::from_utf8(original!("output.jqrd.debug")).unwrap(), &program.units[0]).is_err());
    }

    #[test]
    fn a_listing_whose_rows_lack_their_bytes_is_refused() {
        let unit = &original_program().units[0];
        let text = str::from_utf8(original!("output.jqrd.debug")).unwrap();
        for hex in ["", "??"] {
            let rows = text.lines().filter_map(|row| Some((row.split_once('|')?.0, row.splitn(3, '|').nth(2)?)));
            let spoiled: String = rows.map(|(place, note)| [place, "|", hex, "|", note, "\n"].concat()).collect();
            assert_eq!(debug_text::read(&spoiled, unit), Err("it describes another build of the program".into()));
        }
    }

    #[test]
    fn only_notes_that_add_to_the_listing_are_kept() {
        let text = str::from_utf8(original!("output.jqrd.debug")).unwrap();
        let notes = debug_text::read(text, &original_program().units[0]).unwrap();
        assert!(notes[&0].contains("\"Start\"") && notes[&crate::bytecode::DIALOGUE_BASE].contains("Halt."));
        let Build { program, debug, .. } = our_build();
        let mut ours = Vec::new();
        debug_text::write(&program, &debug, &mut ours).unwrap();
        assert_eq!(debug_text::read(str::from_utf8(&ours).unwrap(), &program.units[0]), Ok(BTreeMap::new()));
    }
}
