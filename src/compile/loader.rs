//! What a language adds whose scripts ask for code and files as they run.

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

    /// The engine that the files which the user named belong to, and the sign of that.
    fn recognise(&self, paths: &[PathBuf], root: &Path) -> Option<(&'static str, String)>;

    /// Of sources, unless the user says.
    fn encoding(&self) -> Option<&'static Encoding>;

    /// The files that a script sees, once it has picked these `mods`.
    fn mount(&self, request: &Request, root: &Path, mods: &str) -> FileTree;

    /// The engine's functions that are written in the language. No build holds them.
    fn stand_ins(&self) -> Result<Unit>;

    /// Makes them callable, before anything runs.
    fn install(&self, vm: &mut Vm, stand_ins: UnitId);

    /// An `Err` is shown as a warning.
    fn load(&self, request: &LoadRequest, loading: &Loading, warnings: &mut Vec<Diagnostic>) -> Result<Loaded>;

    /// How code that is yet to be loaded will spell a global that the outside world calls this.
    fn global_name(&self, name: &str) -> String;

    /// Where a program that has ended goes on, if input at the prompt has given it more to do.
    fn resumes_at(&self, vm: &Vm) -> Option<Pc>;
}

pub struct Loading<'a> {
    /// The request that the program was compiled from, or would have been.
    pub request: &'a Request,
    pub files: &'a FileTree,
    /// The program's own.
    pub units: &'a [Unit],
    /// The unit that was loaded from a path before.
    pub known: &'a dyn Fn(&Path) -> Option<UnitId>,
}

pub enum Loaded {
    Known(UnitId),
    /// With the file that it comes from, unless the script made its text.
    New(Box<(Unit, DebugInfo)>, Option<Origin>),
    /// For a request that is not for code. Also the file that was read for it.
    Answer(Datum, Option<PathBuf>),
}

pub struct Origin {
    pub path: PathBuf,
    /// Of its bytes, read as a source is.
    pub checksum: [u8; 16],
}
