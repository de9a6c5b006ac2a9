//! Gives each statement of a lifted story a place: in its source where that is the same story, or else in a listing.

use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::listing;
use super::listing::ELSEWHERE;
use super::matching::{Matching, redeclared};
use super::print::{Block, Printer, Row};
use super::sources::Candidates;
use super::tables::Tables;
use crate::bytecode::Global;
use crate::compile::{GameInfo, Problems, region};
use crate::debuginfo::{DebugInfo, FileInfo, Region};
use crate::lang::yarn::check::{Checker, Symbols, Ty};
use crate::lang::yarn::parse::Parser;
use crate::lang::yarn::release::Release;
use crate::lang::yarn::tree::{Slice, Story};
use crate::source::{Diagnostic, SourceFile, Span, plural, shorten};

/// The maps are keyed by the start of a span in the lifted story.
#[derive(Default)]
pub struct Layout {
    files: Vec<Rc<SourceFile>>,
    /// For each of the files that is a source, as [`FileInfo::edited`].
    edited: FxHashMap<u32, Vec<Range<u32>>>,
    places: FxHashMap<u32, Span>,
    /// The text of each condition.
    pub conditions: FxHashMap<u32, String>,
    /// What only sources know, if all are there: each enum's cases, and the enum of each variable.
    pub cases: Vec<Global>,
    pub enums: FxHashMap<String, String>,
    /// A warning for each source that has changed.
    pub stale: Vec<Diagnostic>,
    /// A warning for the nodes that have no source.
    pub lost: Option<Diagnostic>,
}

pub struct Search<'a> {
    pub program: &'a Path,
    pub code: &'a Code<'a>,
    pub tables: &'a Tables,
    pub candidates: Candidates<'a>,
}

impl Search<'_> {
    pub fn lay_out(&self, lifted: &Story) -> Layout {
        // A program does not record its minor release, so the rules before 2.3 are tried too.
        let usual = self.lay_out_as(lifted, false);
        let early =
            (self.code.release == Release::Two && !usual.stale.is_empty()).then(|| self.lay_out_as(lifted, true));
        early.filter(|early| early.stale.len() < usual.stale.len()).unwrap_or(usual)
    }

    fn lay_out_as(&self, lifted: &Story, is_early: bool) -> Layout {
        let (files, mut story, mut broken) = (&self.candidates.files, Story::default(), FxHashSet::default());
        for (index, file) in files.iter().enumerate() {
            let mut problems = Problems::default();
            Parser { is_early, ..Parser::new(&mut story, &mut problems, self.code.release) }
                .file(Slice::whole(file.text(), index as u32));
            broken.extend(problems.has_errors().then_some(index));
        }
        // Errors are ignored, since some of the files may belong to other stories and clash with ours.
        let (game, mut ignored) = (GameInfo::default(), Problems::default());
        let mut checker = Checker::new(files, &game, None, &mut ignored);
        checker.story(&story);
        let (symbols, has_words) = (checker.finish(), self.tables.lines_file.is_some());
        let theirs = Printer::new(Some(&symbols), 4 * self.code.instructions.len() + 10_000, has_words).blocks(&story);
        let (ours, wordless) = (
            Printer::new(None, 0, true).blocks(lifted),
            (!has_words).then(|| Printer::new(None, 0, false).blocks(lifted)),
        );
        broken.extend(redeclared(lifted, &story, &symbols));
        let Matching { matches, changed } =
            Matching::of(wordless.as_ref().unwrap_or(&ours), &theirs, &broken, &self.candidates, self.tables);

        let (mut layout, mut shown) = (Layout::default(), FxHashMap::default());
        for (block, (source, matched)) in
            ours.iter().zip(&matches).filter_map(|(block, matched)| Some((block, (*matched)?)))
        {
            let file = *shown.entry(source).or_insert_with(|| {
                layout.files.push(files[source].clone());
                layout.files.len() as u32 - 1
            });
            for (row, source) in block.iter().zip(matched) {
                let place = Span { file, ..source.spans.first().copied().unwrap_or_default() };
                layout.put(row, place, source.condition.as_ref().map(|(condition, _)| condition.text));
            }
        }
        let title = |block: &Block| block[0].node.map(|node| (node.title.span.file, node.title.span.start));
        let built: FxHashSet<_> = matches.iter().flatten().filter_map(|(_, matched)| title(matched)).collect();
        for node in &story.nodes {
            let Span { file: source, start, .. } = node.title.span;
            if let Some(&file) = shown.get(&(source as usize)).filter(|_| !built.contains(&(source, start))) {
                let line = |offset| files[source as usize].position(offset).line;
                layout.edited.entry(file).or_default().push(line(start)..line(node.end.start) + 1);
            }
        }
        let rest: Vec<_> =
            ours.iter().zip(&matches).filter(|(_, matched)| matched.is_none()).map(|(block, _)| block).collect();
        for (block, places) in rest.iter().zip(listing::write(&rest, self.tables, self.program, &mut layout.files)) {
            for (row, place) in block.iter().zip(places) {
                layout.put(row, place, row.condition.as_ref().map(|(_, text)| text.as_str()));
            }
        }
        layout.stale = changed.into_iter().map(|file| self.stale(&files[file])).collect();
        layout.lost = self.lost(&rest, layout.stale.is_empty());
        if layout.stale.is_empty() && layout.lost.is_none() && !files.is_empty() {
            layout.take_enums(&symbols, lifted);
        }
        layout
    }

    fn stale(&self, source: &SourceFile) -> Diagnostic {
        let (name, program) = (source.name(), self.program.display());
        if self.tables.is_traced {
            let message = format!(
                "{name} has changed since the trace was recorded; what changed is shown as it was, in {ELSEWHERE}"
            );
            return Diagnostic::warning(message).help("`reload` plays the same inputs on the new text");
        }
        Diagnostic::warning(format!("{name} has changed since {program} was compiled, so its text is not shown"))
            .help("compile it again, or debug the source itself")
    }

    /// The warning for nodes with no source. A node with no lines counts only if no source has changed (`is_fresh`),
    /// since it may come from one that has.
    fn lost(&self, rebuilt: &[&Block], is_fresh: bool) -> Option<Diagnostic> {
        let is_lost = |block: &&&Block| {
            self.tables.origin(block).map_or(is_fresh, |row| !self.candidates.named.contains_key(&*row.file))
        };
        // The parser leaves an empty node out.
        let mut nodes =
            rebuilt.iter().filter(is_lost).filter_map(|block| block[0].node).filter(|node| !node.body.is_empty());
        // A trace that is given without sources needs no warning.
        let is_alone = self.tables.is_traced && self.candidates.files.is_empty();
        let first = shorten(nodes.next().filter(|_| !is_alone)?.title.text, 40);
        let shown = match nodes.count() {
            0 => format!("`{first}` is"),
            more => format!("`{first}` and {} are", plural(more, "more node")),
        };
        let message =
            format!("cannot find the source of {}, so {shown} rebuilt from the bytecode", self.program.display());
        let help = if self.tables.is_traced {
            "name the project that the game was built from"
        } else {
            "name its folder with --source-root"
        };
        Some(Diagnostic::warning(message).help(help))
    }
}

impl Layout {
    fn put(&mut self, row: &Row, place: Span, condition: Option<&str>) {
        self.places.extend(row.spans.iter().map(|span| (span.start, place)));
        self.conditions
            .extend(row.condition.as_ref().zip(condition).map(|((own, _), text)| (own.span.start, text.into())));
    }

    fn take_enums(&mut self, symbols: &Symbols, lifted: &Story) {
        for name in lifted.declarations.iter().map(|each| each.variable.text) {
            if let Some(ty @ Ty::Enum(_)) = symbols.variables.get(name).and_then(|known| known.ty) {
                self.enums.insert(name.into(), symbols.type_name(ty).into());
            }
        }
        // Only the enums in use are kept, since a file nearby may belong to another story.
        let used: FxHashSet<_> = self.enums.values().map(String::as_str).collect();
        let enums = symbols.enums.iter().filter(|(name, _)| used.contains(*name));
        self.cases = enums.flat_map(|(name, each)| each.globals(name)).collect();
    }

    /// Moves debug information that points into the disassembly to the sources and listings.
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
            row.region = self
                .places
                .get(&(disassembly.line_start(start.line) as u32))
                .map(|&place| region(&self.files[place.file as usize], place));
        }
        let edited = |index| self.edited.get(&index).cloned().unwrap_or_default();
        let files =
            (0..).zip(&self.files).map(|(index, file)| FileInfo { edited: edited(index), ..FileInfo::of(file) });
        (info.files, info.original) = (files.collect(), original);
        for variable in &mut info.globals {
            self.enums.get(&variable.name).into_iter().for_each(|name| variable.ty.name.clone_from(name));
        }
    }
}
