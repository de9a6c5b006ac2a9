//! The tables beside a compiled program, which hold its lines and their tags.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use encoding_rs::Encoding;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::beside::{Beside, stem};
use super::code::Code;
use super::print::Block;
use crate::compile::{ForeignFile, Lines, Problems};
use crate::lang::yarn::project::Translation;
use crate::lang::yarn::runtime::placeholders;
use crate::lang::yarn::table::{Table, bare_id};
use crate::lang::yarn::tree::{Expression, Line, Part, Slice};
use crate::source::{Diagnostic, Problem, Result, SourceFile, Span, plural, read_source, shorten};

/// The rows and the tags are keyed by an id without its `line:`. Each is empty if its table is missing.
#[derive(Default)]
pub struct Tables {
    pub lines_file: Option<Rc<SourceFile>>,
    pub tags_file: Option<Rc<SourceFile>>,
    /// The rows come from a trace. They have no places, and may be in any language.
    pub is_traced: bool,
    rows: IndexMap<String, Row, FxBuildHasher>,
    tags: FxHashMap<String, Vec<String>>,
}

#[derive(Default)]
pub struct Row {
    text: String,
    node: String,
    /// The source's path on the machine that compiled it.
    pub file: String,
    pub line: u32,
    pub span: Span,
}

const RECOMPILE: &str = "compile the story again, and keep the files of one build together";

impl Tables {
    /// A file that the user names is the table of lines if none lies beside the program, and else a translation.
    /// Also gives the lines as a translation has them, since the table may have a line's values in any order.
    pub fn of(
        program: &ForeignFile,
        beside: &Beside,
        encoding: Option<&'static Encoding>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(Self, Option<Translation>)> {
        let mut read = |path: Option<PathBuf>| path.map(|path| read_source(&path, encoding, warnings)).transpose();
        // Early tools wrote `NAME.csv`, and some games keep the tables under such names of their own.
        let lines = beside
            .find(&["-lines.csv", ".lines.csv", "_lines.csv"])
            .or(program.dialogue.clone())
            .or_else(|| beside.find(&[".csv"]));
        let tags = beside.find(&["-metadata.csv", ".metadata.csv", "_metadata.csv"]);
        let mut tables = Self { lines_file: read(lines)?, tags_file: read(tags)?, ..Self::default() };
        let mut wording = None;
        if let Some(file) = &tables.lines_file {
            let table = parse(file, "text", "id,text,file,node,lineNumber")?;
            for ([id, text, source, node, line], span) in table.cells(["id", "text", "file", "node", "lineNumber"]) {
                let (text, line) = (text.into(), line.trim().parse().unwrap_or(0));
                let row = Row { text, node: node.trim().into(), file: source.trim().replace('\\', "/"), line, span };
                if tables.rows.insert(bare_id(id).into(), row).is_some() {
                    let problem = Problem::error(span, format!("an earlier row has `{id}` already")).help(RECOMPILE);
                    return Err(problem.in_files(std::slice::from_ref(file)).into());
                }
            }
            // Its only possible error, a repeated row, was reported above.
            wording = Some(Translation::of(&table, &mut Problems::default()));
        }
        if let Some(file) = &tables.tags_file {
            tables.tags = read_tags(file)?;
        }
        Ok((tables, wording))
    }

    pub fn traced(lines: &Lines) -> (Self, Option<Translation>) {
        let texts = || lines.texts.iter().map(|(id, text)| (bare_id(id), &**text));
        let rows = texts().map(|(id, text)| (id.into(), Row { text: text.into(), ..Row::default() })).collect();
        (Self { is_traced: true, rows, ..Self::default() }, Some(texts().collect()))
    }

    pub fn row(&self, id: &str) -> Option<&Row> {
        self.rows.get(bare_id(id))
    }

    /// The row of a node's first line.
    pub fn origin(&self, block: &Block) -> Option<&Row> {
        block.iter().find_map(|row| self.row(row.line?.compiled_id?)).filter(|_| !self.is_traced)
    }

    /// The bytes of a line's text and tags.
    pub fn text_size(&self, id: &str) -> usize {
        self.text(id).map_or(0, str::len) + self.tags(id).map(str::len).sum::<usize>()
    }

    fn tags(&self, id: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.tags.get(bare_id(id)).into_iter().flatten().map(String::as_str).filter(|tag| !tag.starts_with("line:"))
    }

    fn shadowed(&self, id: &str) -> Option<&str> {
        self.tags(id).find_map(|tag| tag.strip_prefix("shadow:"))
    }

    fn text(&self, id: &str) -> Option<&str> {
        self.row(self.shadowed(id).unwrap_or(id)).map(|row| row.text.as_str()).filter(|text| !text.is_empty())
    }

    /// The sources that the rows name, once each.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let mut seen = FxHashSet::default();
        self.rows.values().map(|row| row.file.as_str()).filter(move |file| !file.is_empty() && seen.insert(*file))
    }

    /// The line with an id. If the table has no row for it, its text is the id and its values.
    pub fn line<'a>(&'a self, id: &'a str, values: Vec<Expression<'a>>, span: Span) -> Line<'a> {
        let (text, shadowed) = (self.text(id), self.shadowed(id));
        Line {
            parts: Part::interleave(text.unwrap_or(id), values),
            source: Slice { text: text.unwrap_or(id), span },
            condition: None,
            id: Some(Slice { text: shadowed.unwrap_or(bare_id(id)), span }),
            is_shadow: shadowed.is_some(),
            tags: self.tags(id).collect(),
            compiled_id: Some(id),
        }
    }

    /// A warning if the table is of another build. Generated ids depend on a line's position, so such a table may give
    /// any line the wrong words.
    pub fn mismatch(&self, code: &Code, program: &Path) -> Option<Diagnostic> {
        let Some(file) = &self.lines_file else {
            let name = format!("{}-Lines.csv", stem(program));
            let warning = Diagnostic::warning(format!(
                "there is no {name} beside {}, so lines are shown as their ids",
                program.display()
            ));
            return code.lines().next().map(|_| warning.help("put it there, or name it with --dialogue"));
        };
        let fault = |(id, values, node): (&str, usize, &str)| {
            let Some(row) = self.row(id) else {
                return Some((
                    Span::default(),
                    format!("it has no row for `{}`, which is shown as that id", shorten(id, 60)),
                ));
            };
            let is_used = |index| placeholders(&row.text).any(|(used, _)| used == index);
            // For a member of a group, the table has the group's title.
            let is_within =
                node.trim().strip_prefix(&row.node).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
            match () {
                _ if !row.node.is_empty() && !is_within => {
                    Some(format!("this line is in `{}` there", shorten(node, 60)))
                }
                _ if values > 0 && !is_used(values - 1) => {
                    Some(format!("this line has {} there", plural(values, "value")))
                }
                _ if row.text.is_empty() && self.tags_file.is_none() => {
                    Some(format!("this shadow line is shown as its id, for lack of {}-Metadata.csv", stem(program)))
                }
                _ => None,
            }
            .map(|cause| (row.span, cause))
        };
        // Release 2 also has a row for the text of a `rawText` node.
        let used = code.lines().map(|(id, ..)| bare_id(id)).chain(code.nodes.iter().map(|node| node.name));
        let used: FxHashSet<_> = used.collect();
        let unused = self.rows.iter().filter(|(id, _)| !used.contains(id.as_str()));
        let unused = unused.map(|(_, row)| (row.span, "the program has no such line".to_string()));
        let mut faults = code.lines().filter_map(fault).chain(unused);
        let (span, cause) = faults.next()?;
        let more = Some(faults.count()).filter(|&count| count > 0).map(|count| format!(" (and {count} more)"));
        let message = format!("this table does not fit {}: {cause}{}", program.display(), more.unwrap_or_default());
        Some(Diagnostic::warning(message).help(RECOMPILE).at(file, span.range()))
    }
}

/// Whether the compiler generated an id: a checksum, or in early releases a path and a count.
pub fn is_made_up(id: &str) -> bool {
    let checksum = bare_id(id).trim_start_matches("sh_");
    (checksum.len() == 8 && checksum.bytes().all(|byte| byte.is_ascii_hexdigit())) || id.contains(".yarn-")
}

/// A line's tags, without the one that the compiler adds.
pub fn written_tags<'l>(line: &'l Line) -> impl Iterator<Item = &'l str> {
    line.tags.iter().copied().filter(|tag| *tag != "lastline")
}

fn parse(file: &Rc<SourceFile>, needed: &str, usual: &str) -> Result<Table> {
    let mut problems = Problems::default();
    let table = Table::read(file, 0, ["id", needed], usual, &mut problems);
    problems.finish(std::slice::from_ref(file)).map(|_| table)
}

fn read_tags(file: &Rc<SourceFile>) -> Result<FxHashMap<String, Vec<String>>> {
    let table = parse(file, "tags", "id,node,lineNumber,tags")?;
    let entry =
        |([id, tags], _): ([&str; 2], _)| (bare_id(id).into(), tags.split_whitespace().map(String::from).collect());
    Ok(table.cells(["id", "tags"]).map(entry).collect())
}
