//! From the files that a user names to a program ready to start, and back to the files of a build.

mod artifacts;
mod compiled;
mod listing;
mod sources;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use encoding_rs::Encoding;

pub use artifacts::Artifact;
pub use listing::{list_instruction, write_listing};

use crate::bytecode::Program;
use crate::compile::{Build, Language, Purpose, Request};
use crate::debuginfo::DebugInfo;
use crate::host::{HostFile, Setup};
use crate::lang;
use crate::source::{
    Diagnostic, Error, ErrorKind, Result, SourceFile, did_you_mean, files_under, read_bytes, read_source,
};
use crate::vm::Settings;

/// What the user asked for. Opening it again picks up edits.
#[derive(Clone, Default)]
pub struct Recipe {
    /// Sources, folders of sources, or one logic file. None at all gives a program that does nothing.
    pub paths: Vec<PathBuf>,
    pub language: Option<String>,
    pub quirks: Vec<String>,
    pub encoding: Option<&'static Encoding>,
    pub locale: Option<String>,
    pub source_root: Option<PathBuf>,
    pub dialogue: Option<PathBuf>,
    pub sourcemap: Option<PathBuf>,
    pub debug: Option<PathBuf>,
    pub host: Host,
    pub settings: Settings,
    pub purpose: Purpose,
}

#[derive(Clone, Default)]
pub enum Host {
    #[default]
    None,
    File(PathBuf),
    /// From a saved session, or from a game.
    Given(HostFile),
}

#[derive(Clone)]
pub struct Project {
    pub recipe: Recipe,
    pub setup: Setup,
    pub warnings: Vec<Diagnostic>,
    /// For bytecode: what was looked for in vain. This only matters to someone who debugs.
    pub missing: Vec<Diagnostic>,
    /// The logic file, if the program was not compiled from source.
    pub bytecode: Option<PathBuf>,
}

impl Project {
    pub fn open(recipe: Recipe) -> Result<Self> {
        let mut warnings = Vec::new();
        let host = recipe.read_host(&mut warnings)?;
        let mut request = recipe.request(&host);
        let first = recipe.paths.first().cloned().unwrap_or_default();
        // A pipe can be read only once, so it is read before anyone knows what it holds.
        let piped = (first.exists() && !first.is_file() && !first.is_dir()).then(|| read_bytes(&first)).transpose()?;
        if piped.as_ref().map_or_else(|| is_bytecode(&first), |bytes| bytes.starts_with(Program::MAGIC)) {
            let bytes = piped.map_or_else(|| read_bytes(&first), Ok)?;
            let (language, build, missing) = compiled::load(&first, &bytes, &recipe)?;
            let project = Self::assemble(recipe, language, build, request, host, warnings);
            return Ok(Self { missing, bytecode: Some(first), ..project });
        }
        let language = recipe.language()?;
        request.files.extend(piped.map(|bytes| SourceFile::decode(&first, &bytes, recipe.encoding, &mut warnings)));
        if recipe.paths.is_empty() {
            request.files.push(Rc::new(SourceFile::new("(prompt)", language.blank())));
        } else {
            language.read(&recipe.paths[request.files.len()..], &mut request, &mut warnings)?;
        }
        Self::compile(recipe, language, request, host, warnings)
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
        Self::compile(recipe, language, request, host, warnings)
    }

    /// Loads bytecode that is already in memory, with no debug information.
    pub fn from_bytecode(recipe: Recipe, logic: &[u8], dialogue: Option<&[u8]>) -> Result<Self> {
        let mut warnings = Vec::new();
        let host = recipe.read_host(&mut warnings)?;
        let missing = || Error::usage("the story needs its dialogue file");
        let names = ["the logic file", "the dialogue file"].map(Path::new);
        let (language, program) =
            compiled::read_program(names, logic, dialogue.is_some(), || dialogue.map(Vec::from).ok_or_else(missing))?;
        let build = Build { debug: vec![DebugInfo::default(); program.units.len()], program, warnings: Vec::new() };
        Ok(Self::assemble(recipe.clone(), language, build, recipe.request(&host), host, warnings))
    }

    /// The same program, holding all the code that it would load as it runs.
    pub fn for_build(&self) -> Result<Self> {
        let Setup { language, request, host, .. } = self.setup.clone();
        if !language.loads_code() || request.files.is_empty() {
            return Ok(self.clone());
        }
        Self::compile(self.recipe.clone(), language, Request { purpose: Purpose::Build, ..request }, host, Vec::new())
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

    fn compile(
        recipe: Recipe,
        language: &'static dyn Language,
        request: Request,
        host: HostFile,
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
        host: HostFile,
        mut warnings: Vec<Diagnostic>,
    ) -> Self {
        warnings.extend(build.warnings);
        let first = recipe.paths.first().map(|first| if first.is_dir() { first } else { folder_of(first) });
        let root = request.root.as_deref().or(first).unwrap_or(Path::new("")).into();
        let (program, debug) = (Rc::new(build.program), build.debug.into_iter().map(Rc::new).collect());
        let setup = Setup { language, program, debug, request, root, host, settings: recipe.settings.clone() };
        Self { recipe, setup, warnings, missing: Vec::new(), bytecode: None }
    }
}

impl Recipe {
    fn read_host(&self, warnings: &mut Vec<Diagnostic>) -> Result<HostFile> {
        match &self.host {
            Host::None => Ok(HostFile::default()),
            Host::File(path) => HostFile::parse(read_source(path, None, warnings)?),
            Host::Given(host) => Ok(host.clone()),
        }
    }

    fn request(&self, host: &HostFile) -> Request {
        Request {
            root: self.source_root.clone(),
            encoding: self.encoding,
            quirks: self.quirks.clone(),
            locale: self.locale.clone(),
            game: host.game_info(),
            purpose: self.purpose,
            settings: self.settings.clone(),
            ..Request::default()
        }
    }

    fn language(&self) -> Result<&'static dyn Language> {
        if let Some(name) = &self.language {
            return lang::named(name).ok_or_else(|| {
                Error::usage(format!("there is no language `{name}`"))
                    .help(format!("--lang takes {}", language_names()))
            });
        }
        let mut found: Vec<&'static dyn Language> = Vec::new();
        for path in &self.paths {
            if path.is_dir() {
                found.extend(files_under(path).iter().filter_map(|file| lang::of_file(file)));
            } else {
                path.metadata().map(drop).or_else(|_| read_bytes(path).map(drop))?;
                found.push(language_of(path)?);
            }
        }
        let Some(first) = found.first() else {
            let what =
                self.paths.first().map_or("no file".into(), |path| format!("{} holds no script", path.display()));
            return Err(Error::usage(format!("{what}, so the language is unknown")).help(name_the_language()));
        };
        match found.iter().find(|other| other.name() != first.name()) {
            Some(other) => {
                Err(Error::usage(format!("these files mix two languages: {} and {}", first.name(), other.name()))
                    .help("name only the files of one, or pick one with --lang"))
            }
            None => Ok(*first),
        }
    }
}

fn language_of(path: &Path) -> Result<&'static dyn Language> {
    lang::of_file(path).ok_or_else(|| {
        if is_bytecode(path) {
            return Error::usage(format!("{} is bytecode, which runs alone", path.display()));
        }
        if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
            && let Ok(file) = read_source(path, None, &mut Vec::new())
            && let Some(problem) = lang::editor_json(file.text(), 0)
        {
            return problem.in_files(&[file]).into();
        }
        Error::usage(format!("cannot tell the language of {} from its name", path.display())).help(name_the_language())
    })
}

fn name_the_language() -> String {
    format!("name it with --lang: {}", language_names())
}

fn language_names() -> String {
    lang::ALL.iter().map(|language| language.name()).collect::<Vec<_>>().join(", ")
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
    path.is_file() && (path.extension().is_some_and(|ending| ending == "bin" || ending == "jqrdl") || by_magic())
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}
