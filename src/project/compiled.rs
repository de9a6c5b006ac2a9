//! Loading bytecode, with the files that lie beside it.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::artifacts::{DEBUG_TEXT, DWARF, SOURCEMAP};
use super::sources::SourceSearch;
use super::{Recipe, engine};
use crate::bytecode::{Damage, Dialogue, Format, Instruction, Opcode, Operand, Program, Stamp, verify};
use crate::compile::{Build, ForeignFile, Language, Request};
use crate::debuginfo::{DebugInfo, debug_text, dwarf, sourcemap};
use crate::lang;
use crate::source::{Access, Diagnostic, Error, Result, folder_of, read_bytes};

/// Also gives a warning for each debug file or source that was not found.
pub fn load(
    path: &Path,
    bytes: Vec<u8>,
    recipe: &Recipe,
    request: &mut Request,
    notes: &mut Vec<Diagnostic>,
) -> Result<(&'static dyn Language, Build, Vec<Diagnostic>)> {
    if let Some(extra) = recipe.paths.get(1) {
        return Err(Error::usage(format!(
            "{} is bytecode, which runs alone: leave out {}",
            path.display(),
            extra.display()
        )));
    }
    if let Some(language) = lang::of_foreign_file(path).filter(|_| !bytes.starts_with(Program::MAGIC)) {
        let (file, mut missing) =
            (ForeignFile { path: path.into(), bytes, dialogue: recipe.dialogue.clone(), lines: None }, Vec::new());
        let language = engine::choose(language, recipe, request, notes)?;
        let build = language.import(&file, request, &mut missing)?;
        return Ok((language, build, missing));
    }
    let dialogue = recipe.dialogue.clone().unwrap_or_else(|| Recipe::dialogue_beside(path));
    let read = || read_bytes(&dialogue).map_err(|error| error.help("name the story's dialogue file with --dialogue"));
    let (files, mut warnings) = ([path, &dialogue], Vec::new());
    let source = if recipe.dialogue.is_some() { Given::Named } else { Given::Beside(dialogue.exists()) };
    let (language, program) = read_program(files, &bytes, source, read, &mut warnings)?;
    if let Some(other) = recipe.engine.as_ref().filter(|name| *name != language.engine()) {
        let warning = format!("--engine {other} does nothing to bytecode, which was built for `{}`", language.engine());
        warnings.push(Diagnostic::warning(warning).help("pass it to `build`"));
    }
    engine::take_defaults(language, request);
    let mut finder = Finder { path, recipe, request, language, program: &program, warnings, missing: Vec::new() };
    let debug = finder.debug_information()?;
    let Finder { mut warnings, missing, .. } = finder;
    for (is_given, option) in [(!recipe.quirks.is_empty(), "--quirk"), (recipe.game_args.is_some(), "--game-args")] {
        let warning = || Diagnostic::warning(format!("{option} does nothing to bytecode")).help("pass it to `build`");
        warnings.extend(is_given.then(warning));
    }
    Ok((language, Build { program, debug, warnings }, missing))
}

fn damaged(path: &Path, damage: &Damage) -> Error {
    Error::script(format!("cannot load {}: {damage}", path.display())).help("build it again from its source")
}

/// How a dialogue file is given.
#[derive(Clone, Copy, PartialEq)]
pub enum Given {
    /// With `--dialogue`, so it may be a translation.
    Named,
    /// By default, with whether that file exists.
    Beside(bool),
}

/// Reads and verifies a logic file, with its dialogue file if there is one or it cannot do without.
pub fn read_program(
    [path, dialogue_path]: [&Path; 2],
    bytes: &[u8],
    given: Given,
    dialogue: impl FnOnce() -> Result<Vec<u8>>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(&'static dyn Language, Program)> {
    let mut program = Program::read(bytes).map_err(|damage| damaged(path, &damage))?;
    let language = lang::named(&program.language).ok_or_else(|| {
        Error::script(format!("{} is in a language that this scriptdbg lacks: {}", path.display(), program.language))
    })?;
    if let Some(unit) = program.units.first_mut().filter(|unit| unit.format == Format::Base)
        && (given != Given::Beside(false)
            || Instruction::all(&unit.code).any(|(_, each)| each.opcode == Opcode::ShowDialogBlock))
    {
        let (file, built_with) = (dialogue()?, Stamp::read(bytes));
        let dialogue = Dialogue::read(&file).map_err(|damage| damaged(dialogue_path, &damage))?;
        warnings.extend(misfit(&unit.code, &dialogue, built_with.zip(Stamp::read(&file)), given).map(|why| {
            Diagnostic::warning(format!("{} was not built with {}: {why}", dialogue_path.display(), path.display()))
                .help("build them again; a translation comes from the same story, and is named with --dialogue")
        }));
        unit.dialogue = Some(Dialogue { built_with, ..dialogue });
    }
    for unit in &program.units {
        verify(unit).map_err(|damage| damaged(if damage.in_dialogue { dialogue_path } else { path }, &damage))?;
    }
    Ok((language, program))
}

/// Why a dialogue that can be played may yet say the wrong things.
fn misfit(logic: &[u8], dialogue: &Dialogue, stamps: Option<(Stamp, Stamp)>, given: Given) -> Option<&'static str> {
    let Some((ours, theirs)) = stamps else {
        let shows = Instruction::all(logic).filter(|(_, each)| each.opcode == Opcode::ShowDialogBlock);
        let shown: FxHashSet<_> = shows
            .filter_map(
                |(_, each)| if let Some(Operand::Bytes(id)) = each.operands.first() { Some(id.clone()) } else { None },
            )
            .collect();
        return dialogue
            .blocks
            .iter()
            .any(|block| !shown.contains(&block.id))
            .then_some("it has lines that are never shown");
    };
    if ours.logic != theirs.logic {
        return Some("its story has other lines or another logic, so the wrong lines may be shown");
    }
    (ours != theirs && given != Given::Named).then_some("its lines are worded otherwise")
}

struct Finder<'a> {
    path: &'a Path,
    recipe: &'a Recipe,
    request: &'a Request,
    language: &'a dyn Language,
    program: &'a Program,
    warnings: Vec<Diagnostic>,
    missing: Vec<Diagnostic>,
}

impl Finder<'_> {
    /// From DWARF if there is any that can be read, else from the sourcemap, else none.
    fn debug_information(&mut self) -> Result<Vec<DebugInfo>> {
        let named =
            self.recipe.debug.as_ref().map(|path| Ok::<_, Error>((path.clone(), read_bytes(path)?))).transpose()?;
        let (dwarf, text) = match named {
            Some(named) if named.1.starts_with(dwarf::MAGIC) => (Some(named), None),
            named => (self.beside(DWARF).filter(|_| self.recipe.sourcemap.is_none()), named),
        };
        let mut debug = match dwarf.and_then(|dwarf| self.read_dwarf(dwarf)) {
            Some(debug) => debug,
            None => self.read_sourcemap(),
        };
        debug.resize_with(self.program.units.len(), DebugInfo::default);
        if let Some((path, bytes)) = text.or_else(|| self.beside(DEBUG_TEXT))
            && let (Some(unit), Some(info)) = (self.program.units.first(), debug.first_mut())
        {
            match debug_text::read(&String::from_utf8_lossy(&bytes), unit) {
                Ok(notes) => info.notes = notes,
                Err(cause) => self.missing.push(Diagnostic::warning(format!("ignoring {}: {cause}", path.display()))),
            }
        }
        Ok(debug)
    }

    fn beside(&self, ending: &str) -> Option<(PathBuf, Vec<u8>)> {
        let path = self.path.with_extension(ending);
        let bytes = path.is_file().then(|| read_bytes(&path).ok())??;
        Some((path, bytes))
    }

    fn read_dwarf(&mut self, (path, bytes): (PathBuf, Vec<u8>)) -> Option<Vec<DebugInfo>> {
        let cause = match dwarf::read(&bytes, self.program) {
            Ok(mut debug) => {
                self.find_sources(&mut debug, &path);
                return Some(debug);
            }
            Err(dwarf::Refusal::Damaged(cause)) => format!("it is damaged: {cause}"),
            Err(dwarf::Refusal::OtherBuild) => format!("it comes from another build than {}", self.path.display()),
            Err(dwarf::Refusal::OtherVersion) => "another version of scriptdbg wrote it".into(),
        };
        let refusal = Diagnostic::warning(format!("ignoring {}: {cause}", path.display()));
        self.warnings.push(refusal.help("build the program again to get a debug file that fits"));
        None
    }

    fn read_sourcemap(&mut self) -> Vec<DebugInfo> {
        let path = self.recipe.sourcemap.clone().unwrap_or_else(|| self.path.with_extension(SOURCEMAP));
        let read = read_bytes(&path).map_err(|error| error.message().to_string()).and_then(|bytes| {
            sourcemap::read(&bytes, self.program).map_err(|cause| format!("ignoring {}: {cause}", path.display()))
        });
        let mut debug = read.unwrap_or_else(|cause| {
            let help = "debugging goes on in the listing; name a sourcemap with --sourcemap";
            self.missing.push(Diagnostic::warning(cause).help(help));
            Vec::new()
        });
        self.find_sources(&mut debug, &path);
        for (unit, info) in self.program.units.iter().zip(&mut debug) {
            self.language.recover_positions(unit, info);
        }
        debug
    }

    fn find_sources(&mut self, debug: &mut [DebugInfo], debug_file: &Path) {
        let Self { program, language, request, .. } = *self;
        let folder = folder_of(debug_file);
        let named = || Access::under([folder_of(self.path), folder].into_iter().chain(request.root.as_deref()));
        let (access, is_translated) = (&request.access.clone().unwrap_or_else(named), self.recipe.dialogue.is_some());
        SourceSearch { program, language, request, folder, access, is_translated }.find_all(debug, &mut self.missing);
    }
}
