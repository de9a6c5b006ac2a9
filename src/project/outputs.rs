//! The one rule for what an output may replace.

use std::path::{Path, PathBuf};

use super::Project;
use crate::source::{Error, OutputFile, OutputKind, Result, Sign, real_path, write_files};
use crate::trace::RECORDER;

impl Project {
    /// An output replaces only an empty file or one of its own kind. With `force`, anything but a source.
    pub fn check_outputs<'a>(
        &self,
        outputs: impl IntoIterator<Item = (&'a Path, OutputKind)>,
        force: bool,
    ) -> Result<()> {
        check_outputs(outputs, &[self.inputs(), self.companions()].concat(), force)
    }

    pub fn write_outputs(&self, files: &[OutputFile], force: bool) -> Result<()> {
        write_outputs(files, &[self.inputs(), self.companions()].concat(), force)
    }
}

/// Writes all of the files or none.
pub fn write_outputs(files: &[OutputFile], inputs: &[PathBuf], force: bool) -> Result<()> {
    check_outputs(files.iter().map(|file| (&*file.path, file.kind)), inputs, force)?;
    write_files(files.iter().map(|file| (&*file.path, &*file.bytes)))
}

fn check_outputs<'a>(
    outputs: impl IntoIterator<Item = (&'a Path, OutputKind)>,
    inputs: &[PathBuf],
    force: bool,
) -> Result<()> {
    let inputs: Vec<_> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
    let mut taken = Vec::new();
    for (path, kind) in outputs {
        let real = real_path(path);
        let refuse = |why: &str| Error::usage(format!("will not overwrite {}: {why}", path.display()));
        // C# ends as TorqueScript does.
        let is_script = || crate::lang::of_file(&real).is_some() && kind.name != RECORDER.name;
        if path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
            return Err(Error::usage(format!("{} names a folder", path.display())).help("add the file's name"));
        } else if taken.contains(&real) {
            let error = Error::usage(format!("two outputs would go to the same file, {}", path.display()));
            return Err(error.help("give each a name of its own; that of bytecode usually ends in .bin"));
        } else if real.exists() && (inputs.contains(&real) || is_script()) {
            return Err(refuse("it is a source").help("choose another name for the output"));
        } else if !force && real.metadata().is_ok_and(|old| old.is_file() && old.len() > 0) && !kind.is_held_by(&real) {
            let why = match kind.sign {
                Sign::None => format!("{} may be written by hand", kind.name),
                _ => format!("it is not {} that scriptdbg wrote", kind.name),
            };
            return Err(refuse(&why).help("choose another name, or replace it with --force"));
        }
        taken.push(real);
    }
    Ok(())
}
