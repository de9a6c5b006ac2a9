//! The files that a project's patterns stand for, as .NET's FileSystemGlobbing reads them.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use globset::GlobBuilder;
use rustc_hash::FxHashMap;

use super::at_text;
use crate::source::{Diagnostic, Result, SourceFile, files_through_links, normalise, stored_path};

/// Each pattern is tried on every file of its folder.
const MOST_PATTERNS: usize = 1000;

pub struct Globs<'a> {
    project: &'a Rc<SourceFile>,
    /// By folder, and by how many levels of it were walked.
    walked: FxHashMap<(PathBuf, usize), Vec<PathBuf>>,
    /// The names in a folder, by their lower case.
    listed: FxHashMap<PathBuf, FxHashMap<String, PathBuf>>,
    patterns: usize,
}

impl<'a> Globs<'a> {
    pub fn of(project: &'a Rc<SourceFile>) -> Self {
        Self { project, walked: FxHashMap::default(), listed: FxHashMap::default(), patterns: 0 }
    }

    pub fn expand(&mut self, from: &Path, written: &str) -> Result<Vec<PathBuf>> {
        let found = self.matching(from, written, written)?;
        // A plain name of a file costs nothing, so a project may list any number.
        self.patterns += usize::from(written.contains('*') || found.len() != 1);
        if self.patterns > MOST_PATTERNS {
            let error = Diagnostic::error(format!("this project is over the limit of {MOST_PATTERNS} patterns"));
            return Err(at_text(error.help("join some with `**`"), self.project, written).into());
        }
        Ok(found)
    }

    /// As [`Self::expand`], with all that is in the folders that match.
    pub fn expand_folders(&mut self, from: &Path, written: &str) -> Result<Vec<PathBuf>> {
        let within = format!("{}/", written.trim_end_matches(['/', '\\']));
        Ok([self.expand(from, written)?, self.matching(from, &within, written)?].concat())
    }

    fn matching(&mut self, from: &Path, glob: &str, written: &str) -> Result<Vec<PathBuf>> {
        // Only `*` is special in a project, `**.yarn` looks in all folders, and `folder/` is all that is in it.
        let mut glob = glob.replace('\\', "/").replace("**.", "**/*.").replace("/./", "/");
        if glob.ends_with('/') {
            glob += "**";
        }
        let Some(star) = glob.find('*') else {
            return Ok(Vec::from_iter(Some(self.locate(from, &glob)).filter(|path| path.is_file())));
        };
        let (folder, pattern) = glob.split_at(glob[..star].rfind('/').map_or(0, |slash| slash + 1));
        let levels = if pattern.contains("**") { usize::MAX } else { pattern.matches('/').count() };
        let pattern = pattern.split('*').map(globset::escape).collect::<Vec<_>>().join("*").to_lowercase();
        let refuse =
            |error: globset::Error| at_text(Diagnostic::error(error.kind().to_string()), self.project, written);
        let matcher = GlobBuilder::new(&pattern).literal_separator(true).build().map_err(refuse)?;
        let matcher = globset::GlobSet::new([matcher]).map_err(refuse)?;
        let folder = self.locate(from, folder);
        let within = |path: &'_ Path| path.strip_prefix(&folder).unwrap_or(path).to_path_buf();
        let walk = || files_through_links(&folder, |inner| within(inner).components().count() <= levels);
        let files = self.walked.entry((folder.clone(), levels)).or_insert_with(walk).iter();
        Ok(files.filter(|file| matcher.is_match(within(file).to_string_lossy().to_lowercase())).cloned().collect())
    }

    /// A path whose parts may be in another letter case than they have on disk. It need not exist.
    pub fn locate(&mut self, from: &Path, written: &str) -> PathBuf {
        let (mut path, mut exists) = (normalise(from), true);
        for part in stored_path(written).components() {
            let mut name = PathBuf::from(&part);
            if exists && matches!(part, Component::Normal(_)) && !path.join(part).exists() {
                let lower = |name: &Path| name.to_string_lossy().to_lowercase();
                let names = self.listed.entry(path.clone()).or_insert_with(|| {
                    let names = path.read_dir().into_iter().flatten().flatten().map(|each| each.file_name().into());
                    names.map(|name: PathBuf| (lower(&name), name)).collect()
                });
                match names.get(&lower(&name)) {
                    Some(found) => name = found.clone(),
                    None => exists = false,
                }
            }
            path.push(name);
        }
        normalise(&path)
    }
}
