//! Which files may be shown on the word of another file, which a stranger may have written.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::real_path;

#[derive(Clone, Default)]
pub struct Access {
    /// Those that the user named.
    folders: Vec<PathBuf>,
    /// Elsewhere, and found to be the program's own.
    files: FxHashSet<PathBuf>,
}

impl Access {
    pub fn under<'a>(folders: impl IntoIterator<Item = &'a Path>) -> Self {
        Self { folders: folders.into_iter().map(real_path).collect(), ..Self::default() }
    }

    pub fn admit(&mut self, file: &Path) {
        self.files.insert(real_path(file));
    }

    /// A link counts as what it leads to.
    pub fn allows(&self, path: &Path) -> bool {
        let real = real_path(path);
        self.files.contains(&real) || self.folders.iter().any(|folder| real.starts_with(folder))
    }

    pub fn has_files_under(&self, folder: &Path) -> bool {
        let real = real_path(folder);
        self.files.iter().any(|file| file.starts_with(&real))
    }
}
