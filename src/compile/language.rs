//! The trait that a language implements.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::inspector::Plain;
use super::{Build, Context, ForeignFile, Inspector, Loader, NO_ENGINE, Quirk, Request, Snippet, Term};
use crate::bytecode::{Global, Unit};
use crate::debuginfo::DebugInfo;
use crate::source::{Diagnostic, Error, OutputFile, Result, SourceFile, files_under, read_source};
use crate::vm::{Image, Pc, Semantics, Value, Vm};

/// In a save, before the name of what a game has no name for. A game keeps such a variable, and pays it no heed.
pub const OURS: &str = "$scriptdbg.";

pub trait Language: Sync {
    /// As `--lang` spells it.
    fn name(&self) -> &'static str;

    /// With their dots.
    fn endings(&self) -> &'static [&'static str];

    fn quirks(&self) -> &'static [Quirk] {
        &[]
    }

    /// Whether its scripts are mostly dialogue.
    fn tells_stories(&self) -> bool {
        false
    }

    fn semantics(&self) -> &'static dyn Semantics;

    /// Fills `request.files` from the files and folders that the user named.
    fn read(&self, paths: &[PathBuf], request: &mut Request, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        for path in paths {
            let mut found = if path.is_dir() { files_under(path) } else { vec![path.clone()] };
            found.retain(|file| !path.is_dir() || self.claims(&file.to_string_lossy()));
            if found.is_empty() {
                return Err(Error::usage(format!("{} holds no {} files", path.display(), self.endings().join(" or "))));
            }
            for file in found {
                request.files.push(read_source(&file, request.encoding, warnings)?);
            }
        }
        Ok(())
    }

    /// If a folder is a game of an engine that it knows, the files there that may be scripts. The rest are the engine's.
    fn scripts_of_game(&self, _folder: &Path) -> Option<Vec<PathBuf>> {
        None
    }

    fn claims(&self, file_name: &str) -> bool {
        let name = file_name.to_ascii_lowercase();
        self.endings().iter().any(|ending| name.ends_with(ending))
    }

    fn compile(&self, request: &Request) -> Result<Build>;

    /// Whether a file is bytecode that the language's own toolchain wrote.
    fn recognises(&self, _path: &Path) -> bool {
        false
    }

    /// Translates such a file into our instructions. What it reads beside the file goes in `request.attachments`, and
    /// what it looks for in vain, which only matters to someone who debugs, in `missing`.
    fn import(&self, file: &ForeignFile, _request: &mut Request, _missing: &mut Vec<Diagnostic>) -> Result<Build> {
        Err(Error::usage(format!("{} is no bytecode of {}", file.path.display(), self.name())))
    }

    /// Compiles what was typed at the prompt, or a condition, against a running program.
    fn compile_snippet(&self, input: &Rc<SourceFile>, context: &Context) -> Result<Snippet>;

    /// A program that does nothing, for a prompt with no file.
    fn blank(&self) -> &'static str {
        ""
    }

    /// Whether input at the prompt goes on in the next line.
    fn completeness(&self, input: &str) -> Completeness;

    /// In order, and not overlapping. Never fails: the text may be half typed.
    fn highlight(&self, text: &str) -> Vec<Highlight>;

    /// One line of a file, seen alone. It differs where a prompt takes other input than a file does.
    fn highlight_line(&self, line: &str) -> Vec<Highlight> {
        self.highlight(line)
    }

    /// The condition in the source of a statement that tests one. If it finds other text, that must not compile.
    fn tested_in<'a>(&self, statement: &'a str) -> Option<&'a str>;

    /// The parts of such a condition, of an option's, of a candidate's, or of any expression. Never fails.
    fn terms(&self, condition: &str) -> Term;

    /// If the next instruction picks one of several candidates, how. `picked` is what the outside gives it.
    fn pick(&self, _vm: &Vm, _picked: Option<Picked>) -> Option<Pick> {
        None
    }

    /// Every line of every translation that the project has. `unread` gains the languages that could not be read whole.
    fn translations(&self, _request: &Request, _unread: &mut Vec<String>) -> Vec<Translated> {
        Vec::new()
    }

    /// Adds the positions that another compiler's sourcemap leaves out, from the source.
    fn recover_positions(&self, _unit: &Unit, _info: &mut DebugInfo) {}

    /// None unless a script can ask for more code as it runs.
    fn loader(&self) -> Option<&dyn Loader> {
        None
    }

    fn inspector(&self) -> &dyn Inspector {
        &Plain
    }

    /// What makes a call into a statement between `<<` and `>>`.
    fn call_keyword(&self) -> &'static str {
        ""
    }

    /// What the project's own files say of the game's functions and commands.
    fn descriptions(&self, _request: &Request) -> Vec<Description> {
        Vec::new()
    }

    /// The case that a value stands for, if its type is an enum.
    fn case_name(&self, _vm: &Vm, _type_name: &str, _value: Value) -> Option<String> {
        None
    }

    /// What the prompt calls a hidden global that is the flag of a `once`.
    fn once_name(&self, _global: &Global) -> Option<String> {
        None
    }

    /// The globals that its games keep for the script, each with its name in a save.
    fn saved_names(&self, _request: &Request, _image: &Image) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Why a name in a save may match nothing, though the save is of this very story.
    fn why_unmatched(&self, _saved_name: &str) -> Option<&'static str> {
        None
    }

    /// Whether the user means this function or node by `wanted`. A breakpoint finds one that is linked later only by the
    /// last words of its name.
    fn function_matches(&self, function: &str, wanted: &str) -> bool {
        function == wanted
    }

    /// The subjects of `info` that [`Language::report`] knows, each with a line of help.
    fn topics(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// The built-in whose latest call a topic explains. Its report is then made as that call was about to run.
    fn explained_call(&self, _topic: &str) -> Option<&'static str> {
        None
    }

    /// `picked` is what the outside gave that call. `place` gives `file:line` for an instruction.
    fn report(&self, _topic: &str, _vm: &Vm, _picked: Option<Picked>, _place: &dyn Fn(Pc) -> String) -> Vec<String> {
        Vec::new()
    }

    /// Names worth completing at the prompt, besides variables and routines.
    fn vocabulary(&self, _image: &Image) -> Vec<String> {
        let names = self.semantics().builtins().iter().map(|builtin| builtin.name);
        names.filter(|name| name.chars().all(|c| c.is_alphanumeric() || c == '_')).map(String::from).collect()
    }

    /// Translates a program into JavaScript, giving the files to write.
    fn transpile(&self, _request: &Request, _output: &Path) -> Result<Vec<OutputFile>> {
        Err(Error::usage(format!("{} cannot be turned into JavaScript", self.name())))
    }
}

impl dyn Language + '_ {
    /// Whether code may be yet to come, so that a breakpoint may wait for its file.
    pub fn loads_code(&self) -> bool {
        self.loader().is_some()
    }

    pub fn engine(&self) -> &'static str {
        self.loader().map_or(NO_ENGINE, Loader::engine)
    }

    /// As the bytecode's header spells it: with its engine, if it has one.
    pub fn full_name(&self) -> String {
        match self.engine() {
            NO_ENGINE => self.name().into(),
            engine => format!("{}/{engine}", self.name()),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Picked {
    /// Among the candidates that tie, from 1.
    Tied(usize),
    /// Among them all, from 0, by a strategy of the game's own.
    Overruled(Option<usize>),
}

pub struct Pick {
    pub candidates: Vec<Candidate>,
    pub winner: Option<usize>,
    /// A sentence on why that one won.
    pub reason: String,
}

pub struct Candidate {
    pub label: String,
    pub passes: bool,
    /// Empty if it has none.
    pub condition: String,
    /// The code that tests that.
    pub test: Range<Pc>,
    /// The instruction that jumps to it if it wins.
    pub branch: Pc,
}

/// One row of a translation.
pub struct Translated {
    pub locale: String,
    pub file: Rc<SourceFile>,
    pub line: u32,
    /// With its `line:`.
    pub id: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    Unfinished,
    /// Finished, unless the next line starts with `else`, a `{` or an operator.
    MayGoOn,
    Finished,
}

impl Completeness {
    /// For a language in which nothing follows the end of a block.
    pub fn of_blocks(is_open: bool) -> Self {
        if is_open { Self::Unfinished } else { Self::Finished }
    }
}

pub struct Description {
    pub name: String,
    pub is_command: bool,
    pub text: String,
    pub parameters: Vec<Parameter>,
}

/// Empty where nothing is said.
#[derive(Clone, Default)]
pub struct Parameter {
    pub name: String,
    pub type_name: String,
    pub default: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Highlight {
    /// In bytes.
    pub range: Range<usize>,
    pub class: TokenClass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenClass {
    Keyword,
    Variable,
    Function,
    Number,
    Str,
    Comment,
    /// Who speaks a line of dialogue.
    Speaker,
    /// Of a node.
    Title,
    /// Structure that is not code: headers, tags, arrows, the brackets of commands.
    Markup,
}
