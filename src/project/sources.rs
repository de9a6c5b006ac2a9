//! Finding the sources that a debug file names.

use std::path::{Path, PathBuf};

use super::Recipe;
use crate::debuginfo::DebugInfo;
use crate::source::{Diagnostic, read_source, tidy};

/// `folder` is the debug file's. Files that are found take the name that they were found under.
pub fn find_sources(debug: &mut [DebugInfo], folder: &Path, recipe: &Recipe, warnings: &mut Vec<Diagnostic>) {
    for file in debug.iter_mut().flat_map(|info| &mut info.files) {
        let named = PathBuf::from(file.name.replace('\\', "/"));
        let roots = recipe.source_root.as_deref().into_iter().chain([folder]);
        let within = |root: &Path| [tidy(&root.join(&named)), root.join(named.file_name().unwrap_or_default())];
        let mut candidates: Vec<_> = roots.flat_map(within).chain([named.clone()]).collect();
        candidates.dedup();
        // Only regular files: the name is the debug file's word, and a device or a pipe may never end.
        let mut readable = candidates.iter().filter(|path| path.is_file());
        let Some(source) = readable.find_map(|path| read_source(path, recipe.encoding, warnings).ok()) else {
            let tried: Vec<_> = candidates.iter().map(|path| path.display().to_string()).collect();
            let warning =
                Diagnostic::warning(format!("cannot find the source {}; looked for {}", file.name, tried.join(", ")));
            warnings.push(warning.help("name its folder with --source-root"));
            continue;
        };
        if file.checksum.is_some_and(|checksum| checksum != source.checksum()) {
            let warning =
                Diagnostic::warning(format!("{} has changed since the build, so lines may not match", source.name()));
            warnings.push(warning.help("build it again, or debug the source itself"));
        }
        (file.name, file.source) = (source.name().into(), Some(source));
    }
}
