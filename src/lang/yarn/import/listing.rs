//! The files that stand in for sources that were not found. Each line of dialogue is on the line that its table gives.

use std::path::Path;
use std::rc::Rc;

use indexmap::IndexMap;

use super::print::{Block, Row};
use super::tables::{Tables, is_made_up, written_tags};
use crate::source::{SourceFile, Span};

/// The listing for nodes that no line ties to a file.
pub const ELSEWHERE: &str = "rebuilt.yarn";

/// A table's line numbers are ignored once they need more than this many blank lines for each row.
const MOST_PADDING: usize = 50;

/// Adds the files, named as if they lay within the program. Gives each block's rows their spans there.
pub fn write(blocks: &[&Block], tables: &Tables, program: &Path, files: &mut Vec<Rc<SourceFile>>) -> Vec<Vec<Span>> {
    let origin = |row: &Row| tables.row(row.line?.compiled_id?).filter(|_| !tables.is_traced);
    let mut by_file = IndexMap::<&str, Vec<(u32, usize)>>::new();
    for (index, rows) in blocks.iter().enumerate() {
        let (file, line) = tables.origin(rows).map_or(("", 0), |first| (&first.file, first.line));
        by_file.entry(file).or_default().push((line, index));
    }
    let (shared, mut spans) = (shared_folder(tables), vec![Vec::new(); blocks.len()]);
    for (name, mut nodes) in by_file {
        nodes.sort_unstable();
        let rows: Vec<_> =
            nodes.iter().flat_map(|&(_, block)| blocks[block].iter().map(move |row| (block, row))).collect();
        let gaps = gaps(rows.iter().map(|(_, row)| (*row, origin(row).map(|origin| origin.line as usize))));
        let mut text = String::new();
        for ((block, row), gap) in rows.into_iter().zip(gaps) {
            text += &("\n".repeat(gap) + &"    ".repeat(row.indent));
            let start = text.len();
            text += &one_line(&row.text);
            spans[block].push(Span::new(files.len() as u32, start, text.len()));
            text += &one_line(&remarks(row));
            text.push('\n');
        }
        let parts: Vec<_> =
            name.get(shared..).unwrap_or_default().split('/').filter(|part| !["", ".", ".."].contains(part)).collect();
        let name = if parts.is_empty() { ELSEWHERE.into() } else { parts.join("/") };
        files.push(Rc::new(SourceFile::new(format!("{}/{name}", program.display()), &text)));
    }
    spans
}

fn one_line(text: &str) -> String {
    text.replace('\r', "\\r").replace('\n', "\\n")
}

fn remarks(row: &Row) -> String {
    let Some(line) = row.line else {
        return row.node.map_or("", |_| "  // rebuilt").into();
    };
    // An id that the compiler made up is left out: it is noise, and changes whenever a line is added.
    let id = line.compiled_id.filter(|&id| !is_made_up(id) && id != line.source.text);
    id.into_iter().chain(written_tags(line)).map(|tag| format!(" #{tag}")).collect()
}

/// The blank lines before each row, given the line that some should be on. They go between nodes where they can.
fn gaps<'r>(rows: impl ExactSizeIterator<Item = (&'r Row<'r>, Option<usize>)>) -> Vec<usize> {
    let (mut budget, mut gaps, mut line, mut slack) = (rows.len().saturating_add(100) * MOST_PADDING, Vec::new(), 0, 0);
    for (index, (row, wanted)) in rows.enumerate() {
        slack = if row.node.is_some() { index } else { slack };
        gaps.push(0);
        line += 1;
        if let Some(wanted) = wanted {
            gaps[slack] = Some(wanted.saturating_sub(line)).filter(|&gap| gap <= budget).unwrap_or(0);
            (line, budget, slack) = (line + gaps[slack], budget - gaps[slack], index + 1);
        }
    }
    gaps
}

/// The length of the folder that all the sources lie in.
fn shared_folder(tables: &Tables) -> usize {
    let shared = tables.files().reduce(|shared, file| {
        &shared[..shared.floor_char_boundary(shared.bytes().zip(file.bytes()).take_while(|(a, b)| a == b).count())]
    });
    shared.and_then(|shared| shared.rfind('/')).map_or(0, |slash| slash + 1)
}
