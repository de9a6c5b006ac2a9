//! What was typed in earlier sessions, shared by the line prompt and the full-screen UI.
//!
//! The file holds one JSON string a line, so an entry may span lines and a damaged line costs only
//! itself. History is a convenience: where it cannot be kept, debugging goes on without a word.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::PathBuf;

use super::storage;
use crate::source::{read_bytes, write_files};

/// How many entries are recalled.
pub const LIMIT: usize = 1000;

/// Oldest first.
pub fn load() -> Vec<String> {
    let Some(path) = path() else { return Vec::new() };
    let _turn = storage::lock();
    let bytes = read_bytes(&path).unwrap_or_default();
    let lines: Vec<_> = bytes.split_inclusive(|&byte| byte == b'\n').collect();
    let recent = &lines[lines.len().saturating_sub(LIMIT)..];
    if lines.len() > 2 * LIMIT {
        let _ = write_files([(&*path, &*recent.concat())]);
    }
    let mut entries: Vec<String> = recent.iter().filter_map(|line| serde_json::from_slice(line).ok()).collect();
    entries.dedup();
    entries
}

/// Appends at once, so that sessions side by side, or one that is killed, lose nothing.
pub fn record(entry: &str) {
    if let Some(path) = path().filter(|_| !entry.trim().is_empty()) {
        let _ = append(path, entry);
    }
}

fn append(path: PathBuf, entry: &str) -> io::Result<()> {
    let _turn = storage::lock();
    let line = serde_json::to_string(entry)? + "\n";
    OpenOptions::new().create(true).append(true).open(path)?.write_all(line.as_bytes())
}

fn path() -> Option<PathBuf> {
    Some(storage::folder()?.join("history.jsonl"))
}
