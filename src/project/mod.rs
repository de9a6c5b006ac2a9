//! From the files that a user names to a program ready to start, and back to the files of a build.

mod artifacts;
mod compiled;
mod engine;
mod evidence;
mod listing;
mod outputs;
mod playtest;
mod recipe;
mod sources;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use artifacts::Artifact;
pub use listing::{list_instruction, write_listing};
pub use outputs::write_outputs;
pub use playtest::Playtest;
pub use recipe::{Attachment, Playing, Recipe};

use crate::bytecode::Program;
use crate::compile::{Build, Language, Purpose, Request};
use crate::debuginfo::DebugInfo;
use crate::host::{Game, HostFile, Opening, Setup};
use crate::source::{Diagnostic, Error, ErrorKind, Result, SourceFile, did_you_mean, has_ending, read_bytes};
use compiled::Given;
use recipe::language_of;

const PROMPT: &str = "(prompt)";

#[derive(Clone)]
pub struct Project {
    pub recipe: Recipe,
    pub setup: Setup,
    pub warnings: Vec<Diagnostic>,
    /// For bytecode: the debug files and sources that were not found. Only a debugger shows these.
    pub missing: Vec<Diagnostic>,
    /// The logic file or the trace, if the program was not compiled from source.
    pub bytecode: Option<PathBuf>,
    /// The trace that gives it its inputs, and which part of that.
    pub playtest: Option<(Rc<Playtest>, usize)>,
}

impl Project {
    pub fn open(mut recipe: Recipe) -> Result<Self> {
        recipe.find_mods()?;
        let first = recipe.paths.first().cloned().unwrap_or_default();
        // A pipe can be read only once, so it is read before anyone knows what it holds.
        let piped = (first.exists() && !first.is_file() && !first.is_dir()).then(|| read_bytes(&first)).transpose()?;
        if let Some(playtest) = Playtest::named_in(&recipe, piped.as_deref())? {
            return playtest.as_asked();
        }
        let mut warnings = Vec::new();
        let host = recipe.read_host(&mut warnings)?;
        let mut request = recipe.request(&host);
        if request.wants_all_locales() && request.purpose != Purpose::Check {
            return Err(
                Error::usage("`--locale all` is only for `check`").help("name one language, as in `--locale de`")
            );
        }
        // A language that loads its own toolchain's bytecode as it runs also takes that as a source.
        let runs_alone = || {
            is_bytecode(&first)
                && ((recipe.paths.len() == 1 && recipe.purpose != Purpose::Build)
                    || crate::lang::of_file(&first).is_none())
        };
        if piped.as_ref().map_or_else(runs_alone, |bytes| bytes.starts_with(Program::MAGIC)) {
            let bytes = piped.map_or_else(|| read_bytes(&first), Ok)?;
            let (language, build, missing) = compiled::load(&first, bytes, &recipe, &mut request, &mut warnings)?;
            let project = Self::assemble(recipe, language, build, request, host, warnings);
            return Ok(Self { missing, bytecode: Some(first), ..project.check_host() });
        }
        let language = engine::choose(recipe.language()?, &recipe, &mut request, &mut warnings)?;
        request.files.extend(piped.map(|bytes| SourceFile::decode(&first, &bytes, request.encoding, &mut warnings)));
        if recipe.paths.is_empty() {
            request.files.push(Rc::new(SourceFile::new(PROMPT, language.blank())));
        } else {
            language.read(&recipe.paths[request.files.len()..], &mut request, &mut warnings)?;
        }
        Self::compile(recipe, language, request, host, warnings).map(Self::check_host)
    }

    /// Compiles sources that are already in memory. The recipe's paths are not read.
    pub fn from_sources(mut recipe: Recipe, files: Vec<Rc<SourceFile>>) -> Result<Self> {
        let mut warnings = Vec::new();
        let host = recipe.read_host(&mut warnings)?;
        recipe.paths = files.iter().map(|file| file.path().into()).collect();
        let language = match &recipe.language {
            None => recipe.paths.first().map_or_else(|| recipe.language(), |first| language_of(first))?,
            Some(_) => recipe.language()?,
        };
        let request = Request { files, ..recipe.request(&host) };
        Self::compile(recipe, language, request, host, warnings).map(Self::check_host)
    }

    /// Loads bytecode that is already in memory, with no debug information.
    pub fn from_bytecode(recipe: Recipe, logic: &[u8], dialogue: Option<&[u8]>) -> Result<Self> {
        let mut warnings = Vec::new();
        let host = recipe.read_host(&mut warnings)?;
        let missing = || Error::usage("the story needs its dialogue file");
        let names = ["the logic file", "the dialogue file"].map(Path::new);
        let given = if dialogue.is_some() { Given::Named } else { Given::Beside(false) };
        let read = || dialogue.map(Vec::from).ok_or_else(missing);
        let (language, program) = compiled::read_program(names, logic, given, read, &mut warnings)?;
        let build = Build { debug: vec![DebugInfo::default(); program.units.len()], program, warnings: Vec::new() };
        Ok(Self::assemble(recipe.clone(), language, build, recipe.request(&host), host, warnings).check_host())
    }

    /// The same program, holding all the code that it would load as it runs.
    pub fn for_build(&self) -> Result<Self> {
        let Setup { language, request, host, opening, .. } = self.setup.clone();
        if !language.loads_code() || request.files.is_empty() {
            return Ok(self.clone());
        }
        Self::compile(
            self.recipe.clone(),
            language,
            Request { purpose: Purpose::Build, ..request },
            (host, opening),
            Vec::new(),
        )
    }

    /// The files that it was made from.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let Setup { request, host, debug, .. } = &self.setup;
        let located = debug.iter().flat_map(|info| &info.files).filter_map(|file| file.source.as_ref());
        let sources =
            request.files.iter().chain(&request.project).chain(&request.attachments).chain(&host.source).chain(located);
        let mut paths: Vec<_> = sources.map(|source| source.path().into()).chain(self.bytecode.clone()).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// Warns of values in the host file and the save that the program never uses.
    fn check_host(mut self) -> Self {
        let Setup { opening, host, .. } = &self.setup;
        if opening.save.is_some() || host.describes_game() || host.has_effects() {
            // An error comes again when the game is made to run.
            self.warnings.extend(Game::new(self.setup.clone()).into_iter().flat_map(|game| game.notes));
        }
        // With no files, the variables are there for the prompt.
        if self.setup.request.files.iter().any(|file| file.name() == PROMPT) {
            return self;
        }
        let unused =
            |project: &Self| project.setup.host.unused_variables(&project.setup.program, project.setup.language);
        let mut found = unused(&self);
        if self.setup.language.loads_code() && !found.is_empty() {
            found = self.for_build().map_or(found, |whole| unused(&whole));
        }
        self.warnings.extend(found);
        self
    }

    fn compile(
        recipe: Recipe,
        language: &'static dyn Language,
        request: Request,
        host: (HostFile, Opening),
        warnings: Vec<Diagnostic>,
    ) -> Result<Self> {
        check_quirks(&recipe.quirks, language)?;
        match language.compile(&request) {
            Ok(build) => Ok(Self::assemble(recipe, language, build, request, host, warnings)),
            Err(error) => Err(Error::new(error.kind(), warnings.into_iter().chain(error.diagnostics).collect())),
        }
    }

    fn assemble(
        recipe: Recipe,
        language: &'static dyn Language,
        build: Build,
        request: Request,
        (host, opening): (HostFile, Opening),
        mut warnings: Vec<Diagnostic>,
    ) -> Self {
        warnings.extend(build.warnings);
        let root = request.root.as_deref().or(recipe.root()).unwrap_or(Path::new("")).into();
        let (program, debug) = (Rc::new(build.program), build.debug.into_iter().map(Rc::new).collect());
        let setup = Setup { language, program, debug, request, root, host, opening, settings: recipe.settings.clone() };
        Self { recipe, setup, warnings, missing: Vec::new(), bytecode: None, playtest: None }
    }
}

fn check_quirks(quirks: &[String], language: &dyn Language) -> Result<()> {
    let known: Vec<_> = language.quirks().iter().map(|quirk| quirk.name).collect();
    let Some(unknown) = quirks.iter().find(|name| !known.contains(&name.as_str())) else { return Ok(()) };
    let all = (!known.is_empty()).then(|| format!("it has {}", known.join(", ")));
    let diagnostic = Diagnostic::error(format!("{} has no quirk `{unknown}`", language.name()));
    Err(Error::new(ErrorKind::Usage, vec![diagnostic]).maybe_help(did_you_mean(unknown, known).or(all)))
}

/// By its magic; or by its name, so that a damaged file is called damaged.
fn is_bytecode(path: &Path) -> bool {
    let mut magic = [0; Program::MAGIC.len()];
    let mut by_magic =
        || File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == Program::MAGIC;
    let is_named_so = has_ending(path, "bin") || has_ending(path, "jqrdl");
    path.is_file() && (is_named_so || crate::lang::of_foreign_file(path).is_some() || by_magic())
}
