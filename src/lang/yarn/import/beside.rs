//! The files in a compiled program's folder.

use std::path::{Path, PathBuf};

use crate::lang::yarn::project::PROJECT_ENDING;
use crate::source::{file_name, folder_of, has_ending};

pub const ENDING: &str = ".yarnc";

pub struct Beside {
    stem: String,
    files: Vec<PathBuf>,
}

impl Beside {
    pub fn of(program: &Path) -> Self {
        Self { stem: stem(program), files: files_in(folder_of(program)) }
    }

    /// The file that has the program's name and the first of these endings, in any letter case.
    pub fn find(&self, endings: &[&str]) -> Option<PathBuf> {
        endings.iter().find_map(|ending| {
            let wanted = format!("{}{ending}", self.stem);
            let named = self
                .files
                .iter()
                .filter(|path| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(&wanted)));
            // Where letter case counts, two programs may differ only in that.
            named.min_by_key(|path| !path.to_string_lossy().contains(&self.stem)).cloned()
        })
    }

    /// The one of the program's name, or else the only one.
    pub fn project(&self) -> Option<PathBuf> {
        let mut projects = self.files.iter().filter(|path| has_ending(path, PROJECT_ENDING));
        self.find(&[PROJECT_ENDING]).or_else(|| projects.next().filter(|_| projects.next().is_none()).cloned())
    }
}

/// `Game` for `Game.yarnc`, and for `Game.yarnc.bytes`.
pub fn stem(program: &Path) -> String {
    let name = file_name(program);
    name[..name.to_ascii_lowercase().rfind(ENDING).unwrap_or(name.len())].into()
}

/// In name order, and not those of its subfolders.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| folder.join(entry.file_name())).filter(|path| path.is_file()).collect();
    files.sort();
    files
}
