//! `build`: from sources to the files that a game ships.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::options::{Loading, Writing};
use super::{Outcome, open, without_ending};
use crate::compile::Purpose;
use crate::project::{Project, Recipe};
use crate::prompt::Streams;
use crate::source::Error;
use crate::vm::Settings;

#[derive(Args)]
pub struct Build {
    /// The file to write; the others go beside it [default: named after the first source, in this folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to compile to
    #[arg(long, value_name = "KIND", default_value = "bytecode")]
    emit: Emit,
    /// The random seed that JavaScript starts from
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
    /// How far JavaScript runs scheduled calls on the virtual clock
    #[arg(long, value_name = "N", default_value_t = Settings::default().until_ms)]
    until_ms: u64,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    loading: Loading,
}

#[derive(Clone, Copy, ValueEnum)]
enum Emit {
    Bytecode,
    Js,
}

impl Build {
    pub fn execute(self, streams: &mut Streams) -> Outcome {
        let settings = Settings { seed: self.seed, until_ms: self.until_ms, ..Settings::default() };
        let project = open(Recipe { settings, ..self.loading.recipe(Purpose::Build) }, streams)?;
        if let Some(bytecode) = &project.bytecode {
            let error = Error::usage(format!("{} is bytecode already", bytecode.display()));
            return Err(error.help("give `build` its sources").into());
        }
        let output = |ending| self.output.unwrap_or_else(|| format!("{}.{ending}", default_stem(&project)).into());
        let written = match self.emit {
            Emit::Bytecode => project.build(&output("bin"), self.writing.force)?,
            Emit::Js => project.transpile(&output("js"), self.writing.force)?,
        };
        if streams.err.terminal {
            let names: Vec<_> = written.iter().map(|path| path.to_string_lossy()).collect();
            streams.complain(&streams.err.paint(&format!("wrote {}", names.join(", ")), Default::default()))?;
        }
        // The process is about to end, and freeing a large story takes a twentieth of its build.
        std::mem::forget(project);
        Ok(())
    }
}

/// The name of the first file or folder, without an ending such as `.yarn.txt`.
fn default_stem(project: &Project) -> String {
    let first = project.recipe.paths.first().map_or(Path::new(""), PathBuf::as_path);
    // A folder such as `.` has a name only in its full path.
    let first = first.canonicalize().ok().filter(|full| full.is_dir()).unwrap_or_else(|| first.into());
    without_ending(&first, Some(project.setup.language))
        .file_name()
        .map_or("game".into(), |name| name.to_string_lossy().into())
}
