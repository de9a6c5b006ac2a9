//! Paths as they are stored, shown and compared.

use std::borrow::Cow;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// Empty for a path that has none.
pub fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// In any case. `ending` has one part, with or without its dot.
pub fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending.trim_start_matches('.')))
}

/// The same for all the ways to one file, even one that is yet to be made. It is for comparing, and not for showing:
/// on Windows it starts with `\\?\`.
pub fn real_path(path: &Path) -> PathBuf {
    let path = Path::new(".").join(follow_links(path));
    let known =
        path.ancestors().find_map(|start| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?)));
    normalise(known.as_ref().unwrap_or(&path))
}

/// What a link leads to, whether that exists or not. Any other path stays as it is.
pub fn follow_links(path: &Path) -> PathBuf {
    /// Linux follows no more. It also ends a loop.
    const MOST_LINKS: usize = 40;
    let onward = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    std::iter::successors(Some(path.into()), onward).take(MOST_LINKS + 1).last().unwrap_or_default()
}

/// The way from `folder` to `path`, as a file stores it. From another drive there is none, so that path is whole.
pub fn relative_to(path: &Path, folder: &Path) -> String {
    // The file's own name stays as it is, even if it is a link.
    let path = path.file_name().map_or_else(|| real_path(path), |name| real_path(folder_of(path)).join(name));
    let way = pathdiff::diff_paths(&path, real_path(folder)).unwrap_or(path);
    with_slashes(dunce::simplified(&normalise(&way)))
}

/// With `/` between its parts on every system.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// A path that another program has stored, with either kind of slash. See [`local_name`].
pub fn stored_path(written: &str) -> PathBuf {
    local_name(written).replace('\\', "/").into()
}

/// A path from a file that a stranger may have written, made safe to look for.
///
/// Windows sends the user's credentials to any host whose files it is asked about. So there a path keeps its root only if
/// that is a drive.
pub fn local_name(written: &str) -> &str {
    if cfg!(windows) { written.trim_start_matches(['/', '\\']) } else { written }
}

/// Drops each `.`, and each `folder/..` unless that folder is a link, where it would lead to another file.
pub fn normalise(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part == Component::ParentDir && plain.file_name().is_some() && !plain.is_symlink() {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    if plain.as_os_str().is_empty() { ".".into() } else { plain }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_path_leads_back_to_its_file() {
        let top = tempfile::tempdir().unwrap();
        let way = |path, folder| relative_to(&top.path().join(path), &top.path().join(folder));
        assert_eq!(
            [way("a/b/c.yarn", "a"), way("a/c.yarn", "b/d"), way("a", "a")],
            ["b/c.yarn", "../../a/c.yarn", "."]
        );
        assert_eq!(stored_path(r"..\a\c.yarn"), Path::new("../a/c.yarn"));
    }

    #[cfg(windows)]
    #[test]
    fn a_stored_path_may_name_a_drive_and_never_a_host() {
        let stored = [r"D:\game\a.yarn", r"\\host\share\a.yarn", "//host/share/a.yarn", r"\??\UNC\host\a.yarn"];
        let expected = ["D:/game/a.yarn", "host/share/a.yarn", "host/share/a.yarn", "??/UNC/host/a.yarn"];
        assert_eq!(stored.map(stored_path), expected.map(PathBuf::from));
    }
}
