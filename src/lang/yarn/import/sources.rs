//! Finds the files that a compiled program may have come from.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tables::{Tables, files_in, find};
use crate::compile::Request;
use crate::lang::yarn::project::{self, PROJECT_ENDING, STORY_ENDING, ends_with};
use crate::source::{Error, Result, SourceFile, files_under, folder_of, read_source, real_path, tidy};

#[derive(Default)]
pub struct Candidates<'a> {
    /// The likeliest first.
    pub files: Vec<Rc<SourceFile>>,
    /// For the names in the table of lines: an index into `files`.
    pub named: FxHashMap<&'a str, usize>,
}

/// The request for the project beside a program: the one of its name, or else the only one.
pub fn project_beside(program: &Path, request: &Request) -> Result<Request> {
    let only = || {
        let mut projects = files_in(folder_of(program));
        projects.retain(|path| ends_with(path, PROJECT_ENDING));
        projects.pop().filter(|_| projects.is_empty())
    };
    let path = find(program, &[PROJECT_ENDING]).or_else(only).ok_or_else(|| {
        Error::usage(format!("--locale needs a project beside {}, which lists the translations", program.display()))
            .help("or name a translation's CSV file with --dialogue")
    })?;
    let mut request = request.clone();
    project::read(&[path], &mut request, &mut Vec::new()).map(|()| request)
}

impl<'a> Candidates<'a> {
    /// Those that the table names, then the project's. With no project, their neighbours may hold nodes with no lines.
    pub fn find(program: &Path, tables: &'a Tables, of_project: &[Rc<SourceFile>], request: &Request) -> Self {
        let folder = folder_of(program);
        let upward = ["", "..", "../.."].map(|up| tidy(&folder.join(up)));
        let bases: Vec<_> = request.root.iter().chain(&upward).map(PathBuf::as_path).collect();
        let named: Vec<_> = tables.files().filter_map(|name| Some((name, locate(name, &bases)?))).collect();
        let mut others: Vec<_> = of_project.iter().map(|file| file.path().to_path_buf()).collect();
        others.extend(request.root.iter().flat_map(|root| files_under(root)));
        if of_project.is_empty() {
            let folders: IndexSet<_> = named.iter().map(|(_, path)| folder_of(path)).chain([folder]).collect();
            others.extend(folders.into_iter().flat_map(files_in));
        }
        let (mut found, mut seen) = (Self::default(), FxHashSet::default());
        let all = named.iter().map(|(name, path)| (Some(*name), path)).chain(others.iter().map(|path| (None, path)));
        for (name, path) in all.filter(|(_, path)| ends_with(path, STORY_ENDING) && seen.insert(real_path(path))) {
            if let Ok(file) = read_source(path, request.encoding, &mut Vec::new()) {
                found.named.extend(name.map(|name| (name, found.files.len())));
                found.files.push(file);
            }
        }
        found
    }
}

/// By the longest end of its path that is there, since the machine that compiled it had other folders.
fn locate(name: &str, bases: &[&Path]) -> Option<PathBuf> {
    /// No game keeps its stories deeper, and the name is a stranger's word.
    const MOST_PARTS: usize = 12;
    let starts: Vec<_> = name.rmatch_indices('/').map(|(slash, _)| slash + 1).chain([0]).take(MOST_PARTS).collect();
    let ends = starts.into_iter().rev().map(|start| Path::new(&name[start..])).filter(|end| end.is_relative());
    let mut within = ends.flat_map(|end| bases.iter().map(move |base| tidy(&base.join(end))));
    // A path on another host is not so much as looked at.
    let whole =
        || Some(PathBuf::from(name)).filter(|path| !name.starts_with("//") && path.is_absolute() && path.is_file());
    within.find(|path| path.is_file()).or_else(whole)
}
