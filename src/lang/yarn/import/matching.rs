//! Tells which files are still the sources of a compiled program.
//!
//! A file matches as a whole or not at all, so that a line number in it has one meaning. This also stops a table from
//! making us show an unrelated file: apart from comments, one that matches holds nothing that the program lacks.
//!
//! With a trace, each node is matched on its own, since the user has named the files and a listing has its own name.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::print::{Block, Row};
use super::sources::Candidates;
use super::tables::{Tables, written_tags};
use crate::lang::yarn::check::Symbols;
use crate::lang::yarn::tree::{Line, Story};

pub struct Matching<'t> {
    /// For each block of the program: its source, as an index among the candidates, and its block there.
    pub matches: Vec<Option<(usize, &'t Block<'t>)>>,
    /// The candidates that are of this story, and are not what was compiled.
    pub changed: Vec<usize>,
}

fn key<'t>(block: &'t Block) -> Vec<(usize, &'t str)> {
    block.iter().map(|row| (row.indent, row.text.as_str())).collect()
}

impl<'t> Matching<'t> {
    /// `broken` are the candidates that are known not to match.
    pub fn of(
        ours: &[Block],
        theirs: &'t [Block<'t>],
        broken: &FxHashSet<usize>,
        candidates: &Candidates,
        tables: &Tables,
    ) -> Self {
        let mut files = vec![Vec::new(); candidates.files.len()];
        for block in theirs {
            files[block.iter().find_map(|row| row.spans.first()).map_or(0, |span| span.file as usize)].push(block);
        }
        // The file that the table gives for each of our blocks, and how many each must have.
        let home = |block: &Block| candidates.named.get(&*tables.origin(block)?.file).copied();
        let (homes, mut expected) = (ours.iter().map(home).collect::<Vec<_>>(), vec![0; files.len()]);
        homes.iter().flatten().for_each(|&file| expected[file] += 1);
        let mut waiting = FxHashMap::<_, VecDeque<_>>::default();
        ours.iter().enumerate().for_each(|(index, block)| waiting.entry(key(block)).or_default().push_back(index));

        let (mut matches, mut failed) = (vec![None; ours.len()], Vec::new());
        for (file, blocks) in files.iter().enumerate() {
            let mut taken = Vec::new();
            for &block in blocks {
                /// Only members of a group can read the same, and they mostly come in order.
                const TRIED: usize = 16;
                let Some(alike) = waiting.get_mut(&key(block)) else { continue };
                let fits =
                    |&index: &usize| ours[index].iter().zip(block).all(|(ours, theirs)| agree(ours, theirs, tables));
                let matched = alike.iter().take(TRIED).position(fits).and_then(|at| alike.remove(at));
                taken.extend(matched.map(|index| (index, block)));
            }
            let found = taken.iter().filter(|(index, _)| homes[*index] == Some(file)).count();
            let is_whole = taken.len() == blocks.len() && found >= expected[file] && !broken.contains(&file);
            for (index, block) in taken.into_iter().rev() {
                match is_whole || tables.is_traced {
                    true => matches[index] = Some((file, block)),
                    false => waiting.entry(key(&ours[index])).or_default().push_front(index),
                }
            }
            failed.extend((!is_whole).then_some(file));
        }

        // A file that merely lies nearby belongs to this story if it has a node that the table ties to no file. Every
        // story has a `Start`, so for that node the file must also be named like the program, or be the only one.
        let lost =
            ours.iter().zip(&matches).filter(|(block, matched)| matched.is_none() && tables.origin(block).is_none());
        let lost = lost.filter_map(|(block, _)| block[0].node).filter(|node| !node.body.is_empty());
        let titles: FxHashSet<_> = lost.map(|node| node.title.text).collect();
        let is_ours = |file: usize| {
            let is_likely = files.len() == 1 || candidates.namesake == Some(file);
            let mut own = files[file].iter().filter_map(|block| Some(block[0].node?.title.text));
            expected[file] > 0 || own.any(|title| titles.contains(title) && (is_likely || title != "Start"))
        };
        let mut known =
            matches.iter().flatten().map(|&(file, _)| file).chain(failed.iter().copied().filter(|&file| is_ours(file)));
        let is_our_project = known.any(|file| candidates.of_project.contains(&file));
        failed.retain(|file| is_ours(*file) || (is_our_project && candidates.of_project.contains(file)));
        Self { matches, changed: failed }
    }
}

/// For rows that read the same: whether what is not written out is the same too.
fn agree(ours: &Row, theirs: &Row, tables: &Tables) -> bool {
    let is_tracked_alike = ours.node.zip(theirs.node).is_none_or(|(ours, theirs)| {
        !theirs.when.is_empty() || theirs.tracking.is_none() || ours.tracking == theirs.tracking
    });
    let is_tagged_alike = |(ours, theirs): (&Line, &Line)| {
        theirs.own_id().is_none_or(|id| ours.compiled_id == Some(&id))
            && (tables.tags_file.is_none() || written_tags(ours).eq(written_tags(theirs)))
    };
    // With a trace, rows were compared without their words. So compare those here, if the trace has them and the line
    // has no id tag.
    let is_worded_alike = |(ours, theirs): (&Line, &Line)| {
        let words = |line: &Line| line.parts.iter().map(|part| part.text().unwrap_or("{}")).collect::<String>();
        let has_words = tables.is_traced && ours.compiled_id.is_some_and(|id| tables.row(id).is_some());
        !has_words || theirs.id.is_some() || words(ours).trim() == words(theirs).trim()
    };
    is_tracked_alike && ours.line.zip(theirs.line).is_none_or(|lines| is_tagged_alike(lines) && is_worded_alike(lines))
}

/// The files that give a variable another first value than the program has.
pub fn redeclared(ours: &Story, theirs: &Story, symbols: &Symbols) -> FxHashSet<usize> {
    let first: FxHashMap<_, _> =
        ours.declarations.iter().map(|each| (each.variable.text, symbols.constant(&each.value))).collect();
    let changed = theirs.declarations.iter().filter(|each| {
        symbols.constant(&each.value).is_some_and(|value| first.get(each.variable.text) != Some(&Some(value)))
    });
    changed.map(|each| each.variable.span.file as usize).collect()
}
