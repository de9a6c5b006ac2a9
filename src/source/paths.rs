//! Paths as they are stored, shown and compared.

use std::path::{Component, Path, PathBuf};

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// In any case. `ending` has no dot.
pub fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

/// The same for all the ways to one file, even one that is yet to be made.
pub fn real_path(path: &Path) -> PathBuf {
    let path = Path::new(".").join(follow_links(path));
    let known =
        path.ancestors().find_map(|start| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?)));
    tidy(known.as_ref().unwrap_or(&path))
}

/// What a link leads to, whether that exists or not. Any other path stays as it is.
pub fn follow_links(path: &Path) -> PathBuf {
    /// Linux follows no more. It also ends a loop.
    const MOST_LINKS: usize = 40;
    let onward = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    std::iter::successors(Some(path.into()), onward).take(MOST_LINKS + 1).last().unwrap_or_default()
}

/// The way from `folder` to `path`, with `/` between its parts on every system.
pub fn relative_to(path: &Path, folder: &Path) -> String {
    // The file's own name stays as it is, even if it is a link.
    let path = path.file_name().map_or_else(|| real_path(path), |name| real_path(folder_of(path)).join(name));
    let folder = real_path(folder);
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let parts: Vec<_> =
        up.chain(path.components().skip(shared)).map(|part| part.as_os_str().to_string_lossy()).collect();
    if parts.is_empty() { ".".into() } else { parts.join("/") }
}

/// Drops each `folder/..`, where that leaves the same file.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part == Component::ParentDir && tidied.file_name().is_some() && !tidied.is_symlink() {
            tidied.pop();
        } else {
            tidied.push(part);
        }
    }
    if tidied.as_os_str().is_empty() { ".".into() } else { tidied }
}
