//! The game reads every file as UTF-8, unless it starts with a byte-order mark.

use std::path::Path;
use std::rc::Rc;

use encoding_rs::Encoding;

use crate::source::{Diagnostic, Result, SourceFile, read_bytes, read_source};

const HELP: &str = "save it as UTF-8, which the game reads";

pub fn read_as_game(path: &Path, warnings: &mut Vec<Diagnostic>) -> Result<Rc<SourceFile>> {
    let mut faults = Vec::new();
    let file = read_source(path, None, &mut faults)?;
    warnings.extend(faults.into_iter().map(|fault| fault.help(HELP)));
    Ok(file)
}

/// `--encoding` makes a story readable here, and not in the game.
pub fn read_story(
    path: &Path,
    encoding: Option<&'static Encoding>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Rc<SourceFile>> {
    if encoding.is_none() {
        return read_as_game(path, warnings);
    }
    let bytes = read_bytes(path)?;
    let file = SourceFile::decode(path, &bytes, encoding, warnings);
    let in_game = SourceFile::decode(path, &bytes, None, &mut Vec::new());
    let mut pairs = file.text().char_indices().zip(in_game.text().chars());
    if let Some(((at, ours), _)) = pairs.find(|((_, ours), theirs)| ours != theirs) {
        let warning = Diagnostic::warning("the game has no `--encoding`, so it reads this file otherwise");
        warnings.push(warning.help(HELP).at(&file, at..at + ours.len_utf8()));
    }
    Ok(file)
}
