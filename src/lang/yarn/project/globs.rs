//! The files that a project's patterns stand for.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use globset::GlobBuilder;

use super::at_text;
use crate::source::{Diagnostic, Result, SourceFile, files_under, folder_of};

pub fn expand(globs: &[String], project: &Rc<SourceFile>) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for written in globs {
        // Only `*` is special in a project, and `**.yarn` looks in all folders.
        let glob = written.replace('\\', "/").replace("**.", "**/*.");
        let Some(star) = glob.find('*') else {
            found.extend(Some(tidy(&folder_of(project.path()).join(glob))).filter(|path| path.is_file()));
            continue;
        };
        let (folder, pattern) = glob.split_at(glob[..star].rfind('/').map_or(0, |slash| slash + 1));
        let pattern = pattern.split('*').map(globset::escape).collect::<Vec<_>>().join("*");
        let matcher = GlobBuilder::new(&pattern).literal_separator(true).case_insensitive(true).build();
        let refuse = |error: globset::Error| at_text(Diagnostic::error(error.kind().to_string()), project, written);
        let matcher = matcher.map_err(refuse)?.compile_matcher();
        let folder = tidy(&folder_of(project.path()).join(folder));
        let files = files_under(&Path::new(".").join(&folder)).into_iter();
        found.extend(files.filter(|file| file.strip_prefix(&folder).is_ok_and(|within| matcher.is_match(within))));
    }
    Ok(found)
}

fn tidy(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}
