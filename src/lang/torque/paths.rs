//! From a path as a script writes it to the name of a file.

use super::dso;
use crate::source::Miss;

/// The name from the root. `from` is that of the calling script.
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

/// The files that `isFile` takes a name for, in the order to try them.
pub fn candidates(name: &str) -> Vec<String> {
    let has_ending = name.rsplit('/').next().is_some_and(|last| last.contains('.'));
    let endings: &[_] = if has_ending { &[""] } else { &[".tscript", ".cs"] };
    endings.iter().map(|ending| format!("{name}{ending}")).collect()
}

/// Those for `exec`. Source control loses the times of files, so a source wins whatever its age.
pub fn code_candidates(name: &str) -> Vec<String> {
    let sources = candidates(name);
    let compiled: Vec<_> = sources.iter().map(|source| format!("{source}{}", dso::ENDING)).collect();
    [sources, compiled].concat()
}
