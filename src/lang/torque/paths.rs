//! From a path as a script writes it to the name of a file.

use std::path::Path;

use crate::source::{Miss, has_ending};

/// What an engine adds to a script's name as it compiles it.
pub const COMPILED_ENDING: &str = ".dso";

pub fn is_compiled(path: impl AsRef<Path>) -> bool {
    has_ending(path.as_ref(), COMPILED_ENDING)
}

/// `a.cs` for `a.cs.dso`. Any other name stays as it is.
pub fn source_name(name: &str) -> &str {
    if is_compiled(name) { name.rsplit_once('.').map_or(name, |(source, _)| source) } else { name }
}

/// A path's name in the tree of files, which starts at the root. `from` is the name of the calling script.
pub fn resolve(path: &str, from: &str) -> Result<String, Miss> {
    let path = path.replace('\\', "/");
    if path.starts_with('/') || path.get(1..2) == Some(":") {
        return Err(Miss::Outside);
    }
    let folder = from.rsplit_once('/').map_or("", |(folder, _)| folder);
    let (start, rest) = match path.split_once('/') {
        Some(("." | "..", _)) => (folder, &*path),
        Some(("~", rest)) => (folder.split('/').next().unwrap_or(""), rest),
        _ => ("", &*path),
    };
    let mut parts = Vec::new();
    for part in start.split('/').chain(rest.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().ok_or(Miss::Outside)?),
            _ => parts.push(part),
        }
    }
    if parts.is_empty() { Err(Miss::Absent) } else { Ok(parts.join("/")) }
}

/// The files that a name may mean to `isFile`, in the order to try them.
pub fn candidates(name: &str) -> Vec<String> {
    let is_complete = name.rsplit('/').next().is_some_and(|last| last.contains('.'));
    let endings: &[_] = if is_complete { &[""] } else { &[".tscript", ".cs"] };
    endings.iter().map(|ending| format!("{name}{ending}")).collect()
}

/// The same for `exec`, which also takes a `.dso`. A source wins whatever its age, since version control loses file
/// times.
pub fn code_candidates(name: &str) -> Vec<String> {
    let sources = candidates(name);
    let compiled: Vec<_> = sources.iter().map(|source| format!("{source}{COMPILED_ENDING}")).collect();
    [sources, compiled].concat()
}
