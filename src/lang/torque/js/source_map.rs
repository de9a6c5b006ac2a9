//! The source map, in version 3 of the standard format.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::code::Code;
use crate::lang::torque::files::Script;
use crate::source::{SourceFile, file_name, folder_of, relative_to};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SourceMap<'a> {
    version: u32,
    file: String,
    sources: Vec<String>,
    sources_content: Vec<Option<&'a str>>,
    names: [&'a str; 0],
    mappings: String,
}

pub fn write(code: &Code, scripts: &[Script], output: &Path) -> Vec<u8> {
    let folder = folder_of(output);
    let map = SourceMap {
        version: 3,
        file: file_name(output).into(),
        sources: scripts.iter().map(|script| url(&relative_to(script.file.path(), folder))).collect(),
        sources_content: scripts.iter().map(|script| script.items.is_ok().then(|| script.file.text())).collect(),
        names: [],
        mappings: mappings(code, scripts),
    };
    serde_json::to_vec(&map).unwrap_or_default()
}

/// The comment that leads from the output to its map.
pub fn link(map: &Path) -> String {
    format!("//# sourceMappingURL={}", url(&file_name(map)))
}

fn url(path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    utf8_percent_encode(path, ESCAPED).to_string()
}

fn mappings(code: &Code, scripts: &[Script]) -> String {
    let files: Vec<_> = scripts.iter().map(|script| Utf16File::new(&script.file)).collect();
    let mut encoded = Vec::new();
    // Each number is written as its difference from the one before: column, file, line and column there.
    let mut last = [0_i64; 4];
    for marks in code.marks() {
        last[0] = 0;
        for (index, &(column, span)) in marks.iter().enumerate() {
            encoded.extend((index > 0).then_some(b','));
            let (line, source_column) = files[span.file as usize].position(span.start);
            let segment = [column as i64, span.file.into(), line, source_column];
            for (now, before) in segment.into_iter().zip(last) {
                // Writing to memory cannot fail.
                let _ = vlq::encode(now - before, &mut encoded);
            }
            last = segment;
        }
        // A column alone says that a line stands for no place, as the runtime's do.
        encoded.extend(marks.is_empty().then_some(b'A'));
        encoded.push(b';');
    }
    String::from_utf8_lossy(&encoded).into()
}

struct Utf16File<'a> {
    file: &'a SourceFile,
    /// The offsets of the characters that take two units.
    pairs: Vec<usize>,
}

impl<'a> Utf16File<'a> {
    fn new(file: &'a SourceFile) -> Self {
        let pairs = file.text().char_indices().filter(|(_, character)| character.len_utf16() == 2);
        Self { file, pairs: pairs.map(|(at, _)| at).collect() }
    }

    /// The line and column, both from 0.
    fn position(&self, offset: u32) -> (i64, i64) {
        let position = self.file.position(offset);
        let before = |offset: usize| self.pairs.partition_point(|&at| at < offset) as i64;
        let pairs = before(offset as usize) - before(self.file.line_start(position.line));
        (i64::from(position.line) - 1, i64::from(position.column) - 1 + pairs)
    }
}
