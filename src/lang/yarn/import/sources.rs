//! Finds the files that a compiled program may have come from.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::beside::files_in;
use super::tables::Tables;
use crate::compile::Request;
use crate::lang::yarn::project::{STORY_ENDING, is_old_project};
use crate::source::{SourceFile, files_under, folder_of, has_ending, normalise, read_source, real_path, stored_path};

#[derive(Default)]
pub struct Candidates<'a> {
    /// The likeliest first.
    pub files: Vec<Rc<SourceFile>>,
    /// For the names in the table of lines: an index into `files`.
    pub named: FxHashMap<&'a str, usize>,
    /// Those that the project beside the program lists.
    pub of_project: FxHashSet<usize>,
    /// The one that is named as the program is.
    pub namesake: Option<usize>,
}

impl<'a> Candidates<'a> {
    /// Those that the user named.
    pub fn given(files: &[Rc<SourceFile>]) -> Self {
        let files: Vec<_> = files.iter().filter(|file| !is_old_project(file)).cloned().collect();
        Self { of_project: (0..files.len()).collect(), files, ..Self::default() }
    }

    /// Those that the table names, then the project's. With no project, their neighbours may hold nodes with no lines.
    pub fn find(program: &Path, tables: &'a Tables, of_project: &[PathBuf], request: &Request) -> Self {
        let folder = folder_of(program);
        let upward = ["", "..", "../.."].map(|up| normalise(&folder.join(up)));
        let bases: Vec<_> = request.root.iter().chain(&upward).map(PathBuf::as_path).collect();
        let named: Vec<_> = tables.files().filter_map(|name| Some((name, locate(name, &bases)?))).collect();
        let (mut others, listed) =
            (of_project.to_vec(), of_project.iter().map(|path| real_path(path)).collect::<FxHashSet<_>>());
        others.extend(request.root.iter().flat_map(|root| files_under(root)));
        if of_project.is_empty() {
            let folders: IndexSet<_> = named.iter().map(|(_, path)| folder_of(path)).chain([folder]).collect();
            others.extend(folders.into_iter().flat_map(files_in));
        }
        let (mut found, mut seen) = (Self::default(), FxHashSet::default());
        let all = named.iter().map(|(name, path)| (Some(*name), path)).chain(others.iter().map(|path| (None, path)));
        for (name, path) in all.filter(|(_, path)| has_ending(path, STORY_ENDING) && seen.insert(real_path(path))) {
            if let Ok(file) = read_source(path, request.encoding, &mut Vec::new()) {
                found.named.extend(name.map(|name| (name, found.files.len())));
                found.of_project.extend(listed.contains(&real_path(path)).then_some(found.files.len()));
                found.files.push(file);
            }
        }
        found.namesake = found.files.iter().position(|file| file.path().file_stem() == program.file_stem());
        found
    }
}

/// Finds the longest end of a path that exists under the nearest base, since the machine that compiled it had other
/// folders.
fn locate(name: &str, bases: &[&Path]) -> Option<PathBuf> {
    /// No game keeps its stories deeper, and a table could give a name of any length.
    const MOST_PARTS: usize = 12;
    let starts: Vec<_> = name.rmatch_indices('/').map(|(slash, _)| slash + 1).chain([0]).take(MOST_PARTS).collect();
    let ends = starts.into_iter().rev().map(|start| stored_path(&name[start..])).filter(|end| end.is_relative());
    let mut within = bases.iter().flat_map(|base| ends.clone().map(move |end| normalise(&base.join(end))));
    let whole = || Some(stored_path(name)).filter(|path| path.is_absolute() && path.is_file());
    within.find(|path| path.is_file()).or_else(whole)
}
