//! The hooks for a language whose scripts load code and files as they run.

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::{Language, Request};
use crate::bytecode::Unit;
use crate::debuginfo::DebugInfo;
use crate::source::{Diagnostic, FileTree, Result};
use crate::vm::{Datum, LoadRequest, Pc, UnitId, Vm};

/// The engine of a language that has none, or of a script that belongs to no game.
pub const NO_ENGINE: &str = "none";

pub trait Loader: Sync {
    /// The engine whose rules it follows, as `--engine` spells it.
    fn engine(&self) -> &'static str;

    /// The language under each engine.
    fn engines(&self) -> Vec<&'static dyn Language>;

    /// Guesses the engine from the files that the user named. Gives its name, and the evidence for it.
    fn recognise(&self, paths: &[PathBuf], root: &Path) -> Option<(&'static str, String)>;

    /// The default encoding of sources.
    fn encoding(&self) -> Option<&'static Encoding>;

    /// The files that a script sees, once it has picked these `mods`.
    fn mount(&self, request: &Request, root: &Path, mods: &str) -> FileTree;

    /// The engine's functions that are written in the language. No build holds them.
    fn stand_ins(&self) -> Result<Unit>;

    /// Makes the stand-ins callable, before anything runs.
    fn install(&self, vm: &mut Vm, stand_ins: UnitId);

    /// An `Err` is shown as a warning.
    fn load(&self, request: &LoadRequest, loading: &Loading, warnings: &mut Vec<Diagnostic>) -> Result<Loaded>;

    /// How scripts spell a global that the host file or the command line calls `name`, even if none has used it yet.
    fn global_name(&self, name: &str) -> String;

    /// Where a program that has ended goes on, if input at the prompt has given it more to do.
    fn resumes_at(&self, vm: &Vm) -> Option<Pc>;
}

pub struct Loading<'a> {
    /// The request that the program was compiled from, or would have been.
    pub request: &'a Request,
    pub files: &'a FileTree,
    /// The units that the program started with.
    pub units: &'a [Unit],
    /// The unit that was loaded from a path before.
    pub known: &'a dyn Fn(&Path) -> Option<UnitId>,
}

pub enum Loaded {
    Known(UnitId),
    /// A new unit, and its file unless the script computed the text.
    New(Box<(Unit, DebugInfo)>, Option<Origin>),
    /// The answer to a request for data, and the file that was read for it.
    Answer(Datum, Option<PathBuf>),
}

pub struct Origin {
    pub path: PathBuf,
    /// The checksum of the file once it is decoded, as [`crate::source::SourceFile::checksum`] gives it.
    pub checksum: [u8; 16],
}
