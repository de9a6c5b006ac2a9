//! The files of a build.

use std::path::{Path, PathBuf};

use super::{Project, folder_of};
use crate::debuginfo::{DebugInfo, debug_text, dwarf, sourcemap};
use crate::source::{Error, Result, relative_to, write_files};

// The endings of the files that lie beside a logic file.
pub(super) const DIALOGUE: &str = "jqrdd";
pub(super) const SOURCEMAP: &str = "jqrd.sourcemap";
pub(super) const DEBUG_TEXT: &str = "jqrd.debug";
pub(super) const DWARF: &str = "dwarf";

/// Files that are ready to be written.
pub struct Artifacts(pub Vec<(PathBuf, Vec<u8>)>);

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

impl Project {
    /// The logic file at `output`, and all that goes beside it.
    pub fn artifacts(&self, output: &Path) -> Result<Artifacts> {
        use Artifact::{DebugText, Dialogue, Dwarf, Logic, Sourcemap};
        let (debug, mut files) = (self.debug_relative_to(folder_of(output)), Vec::new());
        let beside = [(Dialogue, DIALOGUE), (Sourcemap, SOURCEMAP), (DebugText, DEBUG_TEXT), (Dwarf, DWARF)];
        let beside = beside.map(|(artifact, ending)| (artifact, output.with_extension(ending)));
        for (artifact, path) in [(Logic, output.into())].into_iter().chain(beside) {
            files.extend(self.artifact(artifact, &debug)?.map(|bytes| (path, bytes)));
        }
        Ok(Artifacts(files))
    }

    /// None if the program has no such file.
    pub fn artifact(&self, artifact: Artifact, debug: &[DebugInfo]) -> Result<Option<Vec<u8>>> {
        let program = &self.setup.program;
        Ok(Some(match artifact {
            Artifact::Logic => program.write(),
            Artifact::Dialogue => return Ok(program.dialogue().map(|dialogue| dialogue.write())),
            Artifact::Sourcemap => sourcemap::write(&program.units, debug),
            Artifact::DebugText => debug_text::write(program, debug).into_bytes(),
            Artifact::Dwarf => {
                dwarf::write(program, debug).map_err(|cause| Error::script(format!("cannot write DWARF: {cause}")))?
            }
        }))
    }

    /// With its sources named from a folder, so that a folder that moves still works.
    pub fn debug_relative_to(&self, folder: &Path) -> Vec<DebugInfo> {
        let mut debug: Vec<_> = self.setup.debug.iter().map(|info| DebugInfo::clone(info)).collect();
        for file in debug.iter_mut().flat_map(|info| &mut info.files) {
            file.name = relative_to(Path::new(&file.name), folder);
        }
        debug
    }

    /// Writes all of the files or none, and never over a source.
    pub fn write(&self, Artifacts(files): &Artifacts) -> Result<()> {
        for (position, (path, _)) in files.iter().enumerate() {
            self.check_output(path)?;
            if files[..position].iter().any(|(earlier, _)| earlier == path) {
                return Err(Error::usage(format!("{} is the name of another file of the build", path.display()))
                    .help("end the output's name in .bin"));
            }
        }
        write_files(files)
    }

    /// Refuses a path that holds a script, whether this program's or another's.
    pub fn check_output(&self, path: &Path) -> Result<()> {
        let Ok(real) = path.canonicalize() else { return Ok(()) };
        let is_input = self.inputs().iter().any(|input| input.canonicalize().is_ok_and(|input| input == real));
        if is_input || crate::lang::of_file(&real).is_some() {
            return Err(Error::usage(format!("will not overwrite {}: it is a source", path.display()))
                .help("choose another name for the output"));
        }
        Ok(())
    }
}
