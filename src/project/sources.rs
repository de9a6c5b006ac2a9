//! Finding the sources that a debug file names. One is shown only if its lines are those of the build,
//! and never just because the debug file asks for it.

use std::path::Path;

use super::evidence::{compiles_alike, contradicts};
use crate::bytecode::Program;
use crate::compile::{Language, Request};
use crate::debuginfo::{DebugInfo, FileInfo};
use crate::source::{Access, Diagnostic, is_readable, local_name, normalise, read_source, stored_path};

pub struct SourceSearch<'a> {
    pub program: &'a Program,
    pub language: &'a dyn Language,
    /// As the program would have been compiled.
    pub request: &'a Request,
    /// The debug file's folder.
    pub folder: &'a Path,
    pub access: &'a Access,
    /// Whether the dialogue may be in another language than the source.
    pub is_translated: bool,
}

impl SourceSearch<'_> {
    /// Files that are found take the name that they were found under.
    pub fn find_all(&self, debug: &mut [DebugInfo], warnings: &mut Vec<Diagnostic>) {
        let mut noted = Vec::new();
        for file in debug.iter_mut().flat_map(|info| &mut info.files) {
            warnings.extend(self.find(file, &mut noted).err());
        }
        let sources = || debug.iter().flat_map(|info| &info.files).filter_map(|file| file.source.clone()).collect();
        let is_stray = |file: &FileInfo| {
            file.checksum.is_none() && file.source.as_ref().is_some_and(|source| !self.access.allows(source.path()))
        };
        let is_proven = debug.iter().flat_map(|info| &info.files).any(is_stray)
            && compiles_alike(self.language, &Request { files: sources(), ..self.request.clone() }, self.program);
        for (unit, info) in self.program.units.iter().zip(debug) {
            let contradicted = contradicts(unit, info, self.is_translated);
            for (file, contradicted) in info.files.iter_mut().zip(contradicted) {
                let refusal = if !is_proven && is_stray(file) {
                    Diagnostic::warning(format!(
                        "not showing {}: it lies outside the folders that you named",
                        file.name
                    ))
                    .help("if it is the program's source, name its folder with --source-root")
                } else if contradicted {
                    changed(&file.name)
                } else {
                    continue;
                };
                // A warning about its encoding would quote the file.
                noted.retain(|note: &Diagnostic| {
                    note.place.as_ref().is_none_or(|(source, _)| source.name() != file.name)
                });
                warnings.push(refusal);
                file.source = None;
            }
        }
        warnings.extend(noted);
    }

    /// Takes the first candidate that has the right checksum, if there is one to go by.
    fn find(&self, file: &mut FileInfo, noted: &mut Vec<Diagnostic>) -> Result<(), Diagnostic> {
        // The name stays in use even if no source is found.
        file.name = local_name(&file.name).into();
        let named = stored_path(&file.name);
        let roots = self.request.root.as_deref().into_iter().chain([self.folder]);
        let within = |root: &Path| [normalise(&root.join(&named)), root.join(named.file_name().unwrap_or_default())];
        let mut candidates: Vec<_> = roots.flat_map(within).chain([named.clone()]).collect();
        candidates.dedup();
        // Only regular files: the debug file could name a device or a pipe that never ends.
        let mut present: Vec<_> = candidates.iter().filter(|path| is_readable(path)).collect();
        present.sort_by_key(|path| !self.access.allows(path));
        for path in &present {
            let mut notes = Vec::new();
            let source = read_source(path, self.request.encoding, &mut notes).ok();
            if let Some(source) = source.filter(|source| file.checksum.is_none_or(|sum| sum == source.checksum())) {
                (file.name, file.source) = (source.name().into(), Some(source));
                noted.extend(notes);
                return Ok(());
            }
        }
        if let Some(path) = present.first() {
            file.name = path.display().to_string();
            return Err(changed(&file.name));
        }
        let tried: Vec<_> = candidates.iter().map(|path| path.display().to_string()).collect();
        let warning =
            Diagnostic::warning(format!("cannot find the source {}; looked for {}", file.name, tried.join(", ")));
        Err(warning.help("name its folder with --source-root"))
    }
}

fn changed(name: &str) -> Diagnostic {
    Diagnostic::warning(format!("{name} has changed since the build, so its text is not shown"))
        .help("build it again, debug the source itself, or give the --source-root and --encoding of the build")
}
