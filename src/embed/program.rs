//! A compiled program.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::rc::Rc;

use super::Options;
use crate::project::{Artifact, Project, Recipe};
use crate::source::{Error, Result, SourceFile};

/// A compiled program, from which any number of [`Run`](super::Run)s can start.
#[derive(Clone)]
pub struct Program(pub(super) Project);

impl Program {
    /// Reads what `scriptdbg run` would: source files, folders of them, or one bytecode file.
    pub fn open(paths: &[impl AsRef<Path>], options: &Options) -> Result<Self> {
        Project::open(Recipe { paths: paths.iter().map(|path| path.as_ref().into()).collect(), ..options.recipe()? })
            .map(Self)
    }

    /// Compiles sources in memory. Each is a file's name and its text.
    pub fn compile(sources: &[(&str, &str)], options: &Options) -> Result<Self> {
        let files = sources.iter().map(|(name, text)| Rc::new(SourceFile::new(name, text)));
        Project::from_sources(options.recipe()?, files.collect()).map(Self)
    }

    /// Loads bytecode in memory. Only classic Yarn has a dialogue file.
    pub fn from_bytecode(logic: &[u8], dialogue: Option<&[u8]>, options: &Options) -> Result<Self> {
        Project::from_bytecode(options.recipe()?, logic, dialogue).map(Self)
    }

    /// The compiler's warnings, each as `file:line:column: message`.
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings.iter().map(|warning| warning.brief()).collect()
    }

    /// One file of its build. A language with no dialogue file gives an empty one.
    pub fn to_bytes(&self, artifact: Artifact) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(artifact, &mut bytes).map(|()| bytes)
    }

    /// As [`Program::to_bytes`], into any writer.
    pub fn write(&self, artifact: Artifact, writer: impl Write) -> Result<()> {
        let (project, mut out) = (self.0.for_build()?, BufWriter::new(writer));
        let written = project.write_artifact(artifact, &project.debug_relative_to(Path::new("")), &mut out);
        written.and_then(|()| out.flush()).map_err(|error| Error::usage(format!("cannot write the build: {error}")))
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Program").field(&self.0.recipe.paths).finish()
    }
}
