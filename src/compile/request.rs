//! What a front end is given, and what it gives back.

use std::path::PathBuf;
use std::rc::Rc;

use encoding_rs::Encoding;
use rustc_hash::FxHashMap;

use crate::bytecode::{Global, Program, Scalar, Unit};
use crate::debuginfo::{DebugInfo, Variable};
use crate::source::{Access, Diagnostic, Problem, Result, SourceFile, Span, nearest};
use crate::vm::{Datum, Image, RoutineId, Settings};

#[derive(Clone, Default)]
pub struct Request {
    pub files: Vec<Rc<SourceFile>>,
    /// Where sources are looked for, and the folder that a script may not leave.
    pub root: Option<PathBuf>,
    /// More folders and archives that a script may read, the strongest first.
    pub mods: Vec<PathBuf>,
    /// The command line of the game that the script belongs to.
    pub game_args: Option<String>,
    /// Limits the files that may be read at run time, when their names come from a saved session and not from the user.
    pub access: Option<Access>,
    pub encoding: Option<&'static Encoding>,
    pub quirks: Vec<String>,
    /// The translation to show.
    pub locale: Option<String>,
    /// A file that lists the others, for languages that have projects.
    pub project: Option<Rc<SourceFile>>,
    /// What the project names besides sources, such as a translation.
    pub attachments: Vec<Rc<SourceFile>>,
    /// Those attachments that `locale` asks for, by language; or why one could not be read.
    pub translations: Vec<(String, Result<Rc<SourceFile>>)>,
    /// For a program that was imported: its [saved names](super::Language::saved_names).
    pub imported_names: Option<Rc<[(String, String)]>>,
    pub game: GameInfo,
    pub purpose: Purpose,
    /// For a transpiler, which writes them into its output.
    pub settings: Settings,
}

/// A fault of an original toolchain that can be switched on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quirk {
    pub name: &'static str,
    pub effect: &'static str,
}

/// Bytecode that another toolchain wrote.
pub struct ForeignFile {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// The file of its dialogue, if the user named one.
    pub dialogue: Option<PathBuf>,
    /// The lines, if the file came in a trace. Nothing is then read from disk, and its sources may be in
    /// `Request::files`.
    pub lines: Option<Lines>,
}

pub struct Lines {
    pub locale: Option<String>,
    /// By id.
    pub texts: FxHashMap<String, String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Run,
    /// The program must hold all the code that it may ask for.
    Build,
    /// Also give advice that would be noise before a run.
    Check,
    /// As `Build`, but to list what the game must provide. An unknown function is taken to be the game's.
    Survey,
}

impl Request {
    /// Whether every translation is to be checked, and none shown.
    pub fn wants_all_locales(&self) -> bool {
        self.locale.as_ref().is_some_and(|locale| locale.eq_ignore_ascii_case("all"))
    }

    pub fn has(&self, quirk: Quirk) -> bool {
        self.quirks.iter().any(|name| name == quirk.name)
    }
}

/// What the host file, or a real game, tells a compiler.
#[derive(Clone, Debug, Default)]
pub struct GameInfo {
    pub functions: Vec<GameFunction>,
    pub variables: Vec<(String, Datum)>,
}

#[derive(Clone, Debug)]
pub struct GameFunction {
    pub name: String,
    /// Bool, Int, Float or Str, where it is known.
    pub result: Option<Scalar>,
    /// It is declared to give no result.
    pub void: bool,
    /// The result of each call in turn, if the host file fixes them. The last repeats.
    pub answers: Vec<Datum>,
}

impl GameInfo {
    pub fn function(&self, name: &str) -> Option<&GameFunction> {
        self.functions.iter().find(|function| function.name == name)
    }

    /// A warning, if an undefined function is probably a typo for a known one.
    pub fn near_miss<'a>(
        &'a self,
        name: &str,
        span: Span,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Option<Problem> {
        let listed = self.functions.iter().map(|function| function.name.as_str());
        let near = nearest(name, known.into_iter().chain(listed)).filter(|_| self.function(name).is_none())?;
        Some(
            Problem::warning(span, format!("`{name}` is unknown, so it is left to the game"))
                .help(format!("did you mean `{near}`?")),
        )
    }
}

/// A compiled program.
#[derive(Clone, Debug)]
pub struct Build {
    pub program: Program,
    /// One for each unit.
    pub debug: Vec<DebugInfo>,
    pub warnings: Vec<Diagnostic>,
}

impl Build {
    pub fn single(language: &str, (unit, info): (Unit, DebugInfo), warnings: Vec<Diagnostic>) -> Self {
        Self { program: Program { language: language.into(), units: vec![unit] }, debug: vec![info], warnings }
    }
}

/// The place in a running program that a snippet is compiled for.
pub struct Context<'a> {
    pub image: &'a Image,
    pub game: &'a GameInfo,
    /// The routine whose frame the snippet is evaluated in.
    pub routine: Option<RoutineId>,
    /// The locals in scope there, outermost first.
    pub locals: Vec<&'a Variable>,
    /// Names that shadow all others, each bound to a global: the parameters of a host file's `eval`.
    pub aliases: &'a [(String, Global)],
    /// The input must be an expression, and its value is wanted.
    pub wants_value: bool,
}

impl Context<'_> {
    /// How many slots the inspected frame has. The snippet's own slots come after them.
    pub fn frame_slots(&self) -> u32 {
        self.routine.map_or(0, |routine| self.image.routine(routine).frame_size)
    }

    pub fn alias(&self, name: &str) -> Option<&Global> {
        let bare = name.trim_start_matches(['$', '%']);
        self.aliases.iter().find(|(alias, _)| alias.trim_start_matches(['$', '%']) == bare).map(|(_, global)| global)
    }

    /// An alias, or a global of the running program. The snippet lists it unchanged, and the linker joins the two by
    /// name.
    pub fn global(&self, name: &str) -> Option<&Global> {
        self.alias(name).or_else(|| self.image.globals.get(self.image.global(name)? as usize))
    }

    pub fn global_names(&self) -> impl Iterator<Item = &str> {
        self.image.globals.iter().map(|global| global.name.as_str())
    }
}

/// Compiled input. Running its unit's first routine gives its value: base code leaves that on the
/// stack and stops, and the extension returns it.
pub struct Snippet {
    pub unit: Unit,
    /// Covers any functions that it defines.
    pub debug: DebugInfo,
    pub kind: SnippetKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SnippetKind {
    /// A variable, an element or a field. The snippet's last read is of that place.
    Place,
    /// Any other expression that changes nothing.
    Value,
    /// An expression that may change something, such as a call.
    Effect,
    Assignment,
    /// Anything else. It has no value.
    Statement,
}
