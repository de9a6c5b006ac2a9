//! Gives each statement of a lifted story a place: in its source where that is the same story, or else in a listing.

use std::collections::VecDeque;
use std::path::Path;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::code::Code;
use super::listing;
use super::print::{Printer, Row};
use super::sources::Candidates;
use super::tables::Tables;
use crate::bytecode::Global;
use crate::compile::{GameInfo, Problems};
use crate::debuginfo::{DebugInfo, FileInfo, Region};
use crate::lang::yarn::check::{Checker, Symbols, Ty};
use crate::lang::yarn::parse::Parser;
use crate::lang::yarn::release::Release;
use crate::lang::yarn::tree::{Slice, Story};
use crate::source::{Access, Diagnostic, SourceFile, Span, plural, shorten};

/// The maps go by where a span of the lifted story starts.
#[derive(Default)]
pub struct Layout {
    files: Vec<Rc<SourceFile>>,
    places: FxHashMap<u32, Span>,
    /// The text of each condition.
    pub conditions: FxHashMap<u32, String>,
    /// What only sources know, if all are there: each enum's cases, and the enum of each variable.
    pub cases: Vec<Global>,
    pub enums: FxHashMap<String, String>,
    /// A warning for each source that has changed.
    pub stale: Vec<Diagnostic>,
    /// For the nodes that have no source.
    pub lost: Option<Diagnostic>,
}

pub struct Search<'a> {
    pub program: &'a Path,
    pub code: &'a Code<'a>,
    pub tables: &'a Tables,
    pub candidates: Candidates<'a>,
    pub access: Access,
}

/// The rows of a node, or of a smart variable.
type Block<'t> = Vec<Row<'t>>;

fn blocks<'t>(story: &'t Story<'t>, mut printer: Printer<'t>) -> Vec<Block<'t>> {
    let mut blocks: Vec<_> = story.nodes.iter().map(|node| printer.node(node)).collect();
    blocks.extend(
        story.declarations.iter().filter(|each| !each.value.is_constant()).map(|each| printer.declaration(each)),
    );
    blocks
}

fn file_of(block: &Block) -> usize {
    block.iter().rev().find_map(|row| row.spans.first()).map_or(0, |span| span.file as usize)
}

impl Search<'_> {
    pub fn lay_out(&self, lifted: &Story) -> Layout {
        // A program does not tell its minor release.
        let usual = self.lay_out_as(lifted, false);
        let early =
            (self.code.release == Release::Two && !usual.stale.is_empty()).then(|| self.lay_out_as(lifted, true));
        early.filter(|early| early.stale.len() < usual.stale.len()).unwrap_or(usual)
    }

    fn lay_out_as(&self, lifted: &Story, is_early: bool) -> Layout {
        // What is wrong with a source only keeps it from matching.
        let (files, mut story, mut ignored) = (&self.candidates.files, Story::default(), Problems::default());
        for (file, index) in files.iter().zip(0..) {
            Parser { is_early, ..Parser::new(&mut story, &mut ignored, self.code.release) }
                .file(Slice::whole(file.text(), index));
        }
        let game = GameInfo::default();
        let mut checker = Checker::new(files, &game, None, &mut ignored);
        checker.story(&story);
        let (symbols, has_words) = (checker.finish(), self.tables.lines_file.is_some());
        let theirs = blocks(&story, Printer::new(Some(&symbols), 4 * self.code.instructions.len() + 10_000, has_words));
        let twins = self.twins(&blocks(lifted, Printer::new(None, 0, has_words)), &theirs);

        let (ours, mut layout) = (blocks(lifted, Printer::new(None, 0, true)), Layout::default());
        let mut shown = FxHashMap::default();
        for (block, twin) in ours.iter().zip(&twins).filter_map(|(block, twin)| Some((block, (*twin)?))) {
            let file = *shown.entry(file_of(twin)).or_insert_with(|| {
                layout.files.push(files[file_of(twin)].clone());
                layout.files.len() as u32 - 1
            });
            for (row, source) in block.iter().zip(twin) {
                let place = Span { file, ..source.spans.first().copied().unwrap_or_default() };
                layout.put(row, place, source.condition.as_ref().map(|(condition, _)| condition.text));
            }
        }
        let rest: Vec<_> =
            ours.iter().zip(&twins).filter(|(_, twin)| twin.is_none()).map(|(block, _)| &block[..]).collect();
        for (block, places) in rest.iter().zip(listing::write(&rest, self.tables, self.program, &mut layout.files)) {
            for (row, place) in block.iter().zip(places) {
                layout.put(row, place, row.condition.as_ref().map(|(_, text)| text.as_str()));
            }
        }
        self.explain(&rest, &mut layout);
        if layout.stale.is_empty() && layout.lost.is_none() {
            layout.take_enums(&symbols, lifted);
        }
        layout
    }

    /// For each of our blocks, the one of a source that reads the same.
    fn twins<'b, 't>(&self, ours: &[Block], theirs: &'b [Block<'t>]) -> Vec<Option<&'b Block<'t>>> {
        fn key<'k>(block: &'k Block) -> Vec<(usize, &'k str)> {
            block.iter().map(|row| (row.indent, row.text.as_str())).collect()
        }
        let (mut waiting, mut balance) = (FxHashMap::<_, VecDeque<_>>::default(), vec![0; self.candidates.files.len()]);
        for block in theirs {
            waiting.entry(key(block)).or_default().push_back(block);
            balance[file_of(block)] -= 1;
        }
        // With no words to go by, the ids that a writer gave must do.
        let has_same_ids = |ours: &Block, theirs: &Block| {
            let mut lines =
                ours.iter().zip(theirs).filter_map(|(ours, theirs)| Some((ours.line?, theirs.line?.own_id()?)));
            self.tables.lines_file.is_some() || lines.all(|(ours, id)| ours.compiled_id == Some(&id))
        };
        let twins: Vec<_> = ours
            .iter()
            .map(|block| waiting.get_mut(&key(block))?.pop_front_if(|twin| has_same_ids(block, twin)))
            .collect();
        twins.iter().flatten().for_each(|twin| balance[file_of(twin)] += 2);
        // A file outside the folders that the user named is shown only if most of it is this very story.
        let files = self.candidates.files.iter().zip(balance);
        let may_show: Vec<_> = files.map(|(file, balance)| balance > 0 || self.access.allows(file.path())).collect();
        twins.into_iter().map(|twin| twin.filter(|twin| may_show[file_of(twin)])).collect()
    }

    fn explain(&self, rebuilt: &[&[Row]], layout: &mut Layout) {
        let mut by_file = IndexMap::<_, Vec<_>>::new();
        for block in rebuilt {
            let origin = block.iter().find_map(|row| self.tables.row(row.line?.compiled_id?));
            // The parser leaves an empty node out.
            if let Some(title) = block[0].title.filter(|_| block.len() > 3) {
                by_file
                    .entry(origin.and_then(|origin| self.candidates.named.get(&*origin.file)))
                    .or_default()
                    .push(title);
            }
        }
        for (file, titles) in by_file {
            let (program, first) = (self.program.display(), shorten(titles[0], 40));
            let shown = match titles.len() {
                1 => format!("`{first}` is rebuilt from the bytecode"),
                count => format!("`{first}` and {} are rebuilt from the bytecode", plural(count - 1, "more node")),
            };
            if let Some(name) = file.map(|&file| self.candidates.files[file].name()) {
                let warning =
                    Diagnostic::warning(format!("{name} has changed since {program} was compiled, so {shown}"));
                layout.stale.push(warning.help("compile it again, or debug the source itself"));
            } else {
                let warning = Diagnostic::warning(format!("cannot find the source of {program}, so {shown}"));
                layout.lost = Some(warning.help("name its folder with --source-root"));
            }
        }
    }
}

impl Layout {
    fn put(&mut self, row: &Row, place: Span, condition: Option<&str>) {
        self.places.extend(row.spans.iter().map(|span| (span.start, place)));
        self.conditions
            .extend(row.condition.as_ref().zip(condition).map(|((own, _), text)| (own.span.start, text.into())));
    }

    /// A variable is of an enum only if it starts as its source says, since a case may have been renumbered.
    fn take_enums(&mut self, symbols: &Symbols, lifted: &Story) {
        for declaration in &lifted.declarations {
            if let Some(known) = symbols.variables.get(declaration.variable.text)
                && let Some(ty @ Ty::Enum(_)) = known.ty
                && symbols.constant(&declaration.value) == Some(symbols.first_value(known))
            {
                self.enums.insert(declaration.variable.text.into(), symbols.type_name(ty).into());
            }
        }
        self.cases = symbols.enums.iter().flat_map(|(name, each)| each.globals(name)).collect();
    }

    /// Takes information that points into the disassembly.
    pub fn apply(&self, info: &mut DebugInfo, code: Code, code_length: u32) {
        let Code { instructions: mut original, disassembly, .. } = code;
        let ends: Vec<_> = info.rows.iter().skip(1).map(|row| row.address).chain([code_length]).collect();
        for (row, end) in info.rows.iter_mut().zip(ends) {
            let Some(Region { start, end: last, .. }) = row.region.take() else { continue };
            let ops = original.get_mut(start.line as usize - 1..last.line as usize).unwrap_or_default();
            if ops.first().is_some_and(|first| first.code.is_empty()) {
                ops[0].code = row.address..end;
                let effect = &ops[ops.len() - 1];
                info.notes.insert(row.address, format!("{} {}", effect.mnemonic, effect.operands).trim_end().into());
            }
            row.region = self.places.get(&(disassembly.line_start(start.line) as u32)).map(|place| {
                let file = &self.files[place.file as usize];
                Region { file: place.file, start: file.position(place.start), end: file.position(place.end) }
            });
        }
        (info.files, info.original) = (self.files.iter().map(FileInfo::of).collect(), original);
        for variable in &mut info.globals {
            self.enums.get(&variable.name).into_iter().for_each(|name| variable.ty.name.clone_from(name));
        }
    }
}
