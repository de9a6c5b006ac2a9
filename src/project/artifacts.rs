//! The files of a build.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Project;
use crate::bytecode::{Dialogue, Program};
use crate::debuginfo::{DebugInfo, debug_text, dwarf, sourcemap};
use crate::source::{OutputKind, Result, Sign, Staging, folder_of, relative_to};

// The endings of the files that lie beside a logic file.
pub(super) const DIALOGUE: &str = "jqrdd";
pub(super) const SOURCEMAP: &str = "jqrd.sourcemap";
pub(super) const DEBUG_TEXT: &str = "jqrd.debug";
pub(super) const DWARF: &str = "dwarf";

/// One file of a build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Artifact {
    /// The bytecode, which is all that most languages need to run.
    Logic,
    /// The text of a classic Yarn story.
    Dialogue,
    /// JSON from code offsets to source ranges.
    Sourcemap,
    /// The annotated listing.
    DebugText,
    /// Lines, scopes and types, as DWARF 5.
    Dwarf,
}

impl Artifact {
    fn kind(self) -> OutputKind {
        let (name, sign) = match self {
            Self::Logic => ("bytecode", Sign::Opening(Program::MAGIC)),
            Self::Dialogue => ("a dialogue file", Sign::Opening(Dialogue::MAGIC)),
            Self::Sourcemap => ("a sourcemap", Sign::Opening(sourcemap::OPENING)),
            Self::DebugText => ("a debug text", Sign::Opening(debug_text::HEADING.as_bytes())),
            Self::Dwarf => ("a debug file", Sign::Opening(dwarf::OPENING)),
        };
        OutputKind { name, sign }
    }
}

impl Project {
    /// Writes the logic file at `output` and all that goes beside it, or none of them. Gives their paths.
    pub fn build(&self, output: &Path, force: bool) -> Result<Vec<PathBuf>> {
        use Artifact::{DebugText, Dialogue, Dwarf, Logic, Sourcemap};
        let beside = [(Dialogue, DIALOGUE), (Sourcemap, SOURCEMAP), (DebugText, DEBUG_TEXT), (Dwarf, DWARF)];
        let beside = beside.map(|(artifact, ending)| (artifact, output.with_extension(ending)));
        let (artifacts, paths): (Vec<_>, Vec<_>) = [(Logic, output.into())]
            .into_iter()
            .chain(beside)
            .filter(|&(artifact, _)| artifact != Dialogue || self.setup.program.dialogue().is_some())
            .unzip();
        self.check_outputs(paths.iter().zip(&artifacts).map(|(path, artifact)| (&**path, artifact.kind())), force)?;
        let (debug, mut staging) = (self.debug_relative_to(folder_of(output)), Staging::begin());
        for (artifact, path) in artifacts.into_iter().zip(&paths) {
            staging.add(path, |out| self.write_artifact(artifact, &debug, out))?;
        }
        staging.commit().map(|()| paths)
    }

    /// As [`Project::build`], for a language that can become JavaScript.
    pub fn transpile(&self, output: &Path, force: bool) -> Result<Vec<PathBuf>> {
        let files = self.setup.language.transpile(&self.setup.request, output)?;
        self.write_outputs(&files, force).map(|()| files.into_iter().map(|file| file.path).collect())
    }

    /// For bytecode: the files of its build that were named, or that lie beside it.
    pub(super) fn companions(&self) -> Vec<PathBuf> {
        let Some(logic) = &self.bytecode else { return Vec::new() };
        let beside = [DIALOGUE, SOURCEMAP, DEBUG_TEXT, DWARF].map(|ending| logic.with_extension(ending));
        self.recipe.named_paths().into_iter().map(|(_, path)| path).chain(beside).collect()
    }

    /// Writes nothing if the program has no such file.
    pub fn write_artifact(&self, artifact: Artifact, debug: &[DebugInfo], out: &mut dyn Write) -> io::Result<()> {
        let program = &self.setup.program;
        match artifact {
            Artifact::Logic => out.write_all(&program.write()),
            Artifact::Dialogue => out.write_all(&program.write_dialogue()),
            Artifact::Sourcemap => sourcemap::write(program, debug, out),
            Artifact::DebugText => debug_text::write(program, debug, out),
            Artifact::Dwarf => {
                out.write_all(&dwarf::write(program, debug).map_err(|cause| io::Error::other(cause.to_string()))?)
            }
        }
    }

    /// With its sources named from a folder, so that a folder that moves still works.
    pub fn debug_relative_to(&self, folder: &Path) -> Vec<DebugInfo> {
        let mut debug: Vec<_> = self.setup.debug.iter().map(|info| DebugInfo::clone(info)).collect();
        for file in debug.iter_mut().flat_map(|info| &mut info.files) {
            file.name = relative_to(Path::new(&file.name), folder);
        }
        debug
    }
}
