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

/// In a save, starts the name of a variable that only we have. A game keeps such a variable and ignores it.
pub const SAVE_PREFIX: &str = "$scriptdbg.";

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

    /// If a folder holds a game of a known engine, the files in it that may be scripts, without the engine's own files.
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

    /// Translates such a file into our instructions. Other files that it reads go in `request.attachments`. Warnings of
    /// sources that it cannot find go in `missing`, since they only matter when debugging.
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

    /// The highlights are in order and do not overlap. This never fails, since the text may be half typed.
    fn highlight(&self, text: &str) -> Vec<Highlight>;

    /// Highlights one line of a file, seen alone. Override it if the prompt takes other syntax than a file does.
    fn highlight_line(&self, line: &str) -> Vec<Highlight> {
        self.highlight(line)
    }

    /// The text of the condition that a statement tests. A wrong guess is allowed, if that text does not compile.
    fn tested_in<'a>(&self, statement: &'a str) -> Option<&'a str>;

    /// Cuts a condition, or any expression, into its terms. Never fails.
    fn terms(&self, condition: &str) -> Term;

    /// Explains the next instruction, if that picks one of several candidates. `picked` is the input that decides it,
    /// if any.
    fn pick(&self, _vm: &Vm, _picked: Option<Picked>) -> Option<Pick> {
        None
    }

    /// Every line of the project's translations. The locales that could not be read in full are added to `unread`.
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

    /// The keyword, with its space, that makes a call into a statement between `<<` and `>>`.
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

    /// The prompt's name for a hidden global, if that is the flag of a `once`.
    fn once_name(&self, _global: &Global) -> Option<String> {
        None
    }

    /// The hidden globals that a game saves, such as visit counts: our name for each, and the game's.
    fn saved_names(&self, _request: &Request, _image: &Image) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Why a name in a save may match no global, even though the save is of this story.
    fn why_unmatched(&self, _saved_name: &str) -> Option<&'static str> {
        None
    }

    /// Whether `wanted`, as the user typed it, names this function or node. To be found in code that is loaded later,
    /// `wanted` must be the last words of the name.
    fn function_matches(&self, function: &str, wanted: &str) -> bool {
        function == wanted
    }

    /// What to type in place of a call, so that the program makes it and breakpoints stop in it.
    fn how_to_stop_in_call(&self) -> Option<&'static str> {
        None
    }

    /// For a program that has ended: what it would have gone on to do under other options.
    fn left_undone(&self, _vm: &Vm) -> Option<String> {
        None
    }

    /// The subjects of `info` that [`Language::report`] knows, each with a line of help.
    fn topics(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// The built-in whose latest call a topic explains. The report is then made on a replay that stops just before that
    /// call.
    fn explained_call(&self, _topic: &str) -> Option<&'static str> {
        None
    }

    /// The lines of `info TOPIC`. `picked` is the input that decided that call. `place` gives `file:line` for an
    /// instruction.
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
    /// Whether more code may be loaded later, so that a breakpoint may wait for its file.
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
    /// A position among the candidates that tie, from 1.
    Tied(usize),
    /// A position among all candidates, from 0, which the game's own strategy chose.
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
    /// The code that tests the condition.
    pub test: Range<Pc>,
    /// The instruction that jumps to it if it wins.
    pub branch: Pc,
}

/// One row of a translation.
pub struct Translated {
    pub locale: String,
    pub file: Rc<SourceFile>,
    pub line: u32,
    /// Includes the `line:`.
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

/// A field is empty if the description leaves it out.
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
