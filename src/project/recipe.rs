//! What the user asked for.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize, Serializer};

use super::artifacts::DIALOGUE;
use super::is_bytecode;
use crate::compile::{Language, Purpose, Request};
use crate::host::{HostFile, Opening, Route, Step};
use crate::lang;
use crate::source::{
    Access, Diagnostic, Error, Result, SourceFile, files_through_links, files_under, folder_of, has_ending, is_archive,
    read_bytes, read_source, split_at_archive,
};
use crate::trace::Trace;
use crate::vm::Settings;

/// All that decides a run, but for its inputs. Opening it again picks up edits.
///
/// A saved session holds it whole, so each field's name is part of that format. It is also the id of its option.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Recipe {
    /// Sources, folders of sources, one logic file, or a trace with or without sources. With none, the program is empty.
    #[serde(rename = "files")]
    pub paths: Vec<PathBuf>,
    pub language: Option<String>,
    /// By default, the one that the files are recognised as.
    pub engine: Option<String>,
    pub mods: Vec<PathBuf>,
    pub game_args: Option<String>,
    pub quirks: Vec<String>,
    pub encoding: Option<&'static Encoding>,
    pub locale: Option<String>,
    pub source_root: Option<PathBuf>,
    pub dialogue: Option<PathBuf>,
    pub sourcemap: Option<PathBuf>,
    pub debug: Option<PathBuf>,
    pub host: Attachment,
    /// A game's save.
    pub load: Attachment,
    /// See [`Opening`].
    pub set: Vec<String>,
    pub opening: Vec<Step>,
    pub settings: Settings,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub playing: Option<Playing>,
    #[serde(skip)]
    pub purpose: Purpose,
    /// See [`Request::access`].
    #[serde(skip)]
    pub access: Option<Access>,
}

/// How a trace is played.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Playing {
    /// An index. By default, the last.
    pub part: Option<usize>,
    /// On a build of the sources, and not on the program that it carries.
    pub on_sources: bool,
    /// The trace, once it has been read. Its file may have changed since, and a live game has none.
    #[serde(skip)]
    pub trace: Option<Rc<RefCell<Trace>>>,
}

/// A file that a session stores as its text.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "Option<String>")]
pub enum Attachment {
    #[default]
    None,
    File(PathBuf),
    /// From a saved session, or from a game.
    Given(Rc<SourceFile>),
}

impl From<Option<String>> for Attachment {
    fn from(text: Option<String>) -> Self {
        text.map_or(Self::None, |text| Self::Given(Rc::new(SourceFile::new("(in the session)", &text))))
    }
}

impl Serialize for Attachment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let source = self.read(&mut Vec::new()).map_err(|error| serde::ser::Error::custom(error.message()))?;
        source.as_ref().map(|source| source.text()).serialize(serializer)
    }
}

impl Attachment {
    fn read(&self, warnings: &mut Vec<Diagnostic>) -> Result<Option<Rc<SourceFile>>> {
        match self {
            Self::None => Ok(None),
            Self::File(path) => read_source(path, None, warnings).map(Some),
            Self::Given(source) => Ok(Some(source.clone())),
        }
    }
}

impl Recipe {
    /// Every path in it, with the option that gives it.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = (&'static str, &mut PathBuf)> {
        // Spelled out, so that a new field must be thought of here.
        let Self {
            paths,
            mods,
            source_root,
            dialogue,
            sourcemap,
            debug,
            language: _,
            engine: _,
            game_args: _,
            quirks: _,
            encoding: _,
            locale: _,
            host: _,
            load: _,
            set: _,
            opening: _,
            settings: _,
            playing: _,
            purpose: _,
            access: _,
        } = self;
        let options =
            [("source_root", source_root), ("dialogue", dialogue), ("sourcemap", sourcemap), ("debug", debug)];
        let options = options.into_iter().filter_map(|(key, path)| Some((key, path.as_mut()?)));
        paths.iter_mut().map(|path| ("files", path)).chain(mods.iter_mut().map(|path| ("mods", path))).chain(options)
    }

    /// A copy of what [`Self::paths_mut`] gives.
    pub fn named_paths(&self) -> Vec<(&'static str, PathBuf)> {
        self.clone().paths_mut().map(|(key, path)| (key, std::mem::take(path))).collect()
    }

    /// The options that bear on how a story goes, and that neither a route nor a plan can hold.
    pub fn options_given(&self) -> impl Iterator<Item = &'static str> + use<> {
        let options = [
            (!matches!(self.host, Attachment::None), "--host"),
            (!matches!(self.load, Attachment::None), "--load"),
            (self.locale.is_some(), "--locale"),
            (!self.quirks.is_empty(), "--quirk"),
            (self.engine.is_some(), "--engine"),
            (!self.mods.is_empty(), "--mods"),
            (self.game_args.is_some(), "--game-args"),
        ];
        options.into_iter().filter(|(given, _)| *given).map(|(_, name)| name)
    }

    /// A folder stands for itself, and a file for the one that it, or its archive, lies in.
    pub fn folder_for(path: &Path) -> &Path {
        if path.is_dir() { path } else { folder_of(split_at_archive(path).map_or(path, |(archive, _)| archive)) }
    }

    /// None if it names no file.
    pub(super) fn root(&self) -> Option<&Path> {
        self.source_root.as_deref().or(self.paths.first().map(|first| Self::folder_for(first)))
    }

    /// A mod may be named from the game's folder too.
    pub(super) fn find_mods(&mut self) -> Result<()> {
        let (root, is_mod) =
            (self.root().map(PathBuf::from), |path: &PathBuf| path.is_dir() || (path.is_file() && is_archive(path)));
        for path in &mut self.mods {
            // A session's paths were checked as they stand, so they are not looked for elsewhere.
            let within = root.as_ref().filter(|_| self.access.is_none()).map(|root| root.join(&path));
            let missing = || Error::usage(format!("there is no folder or archive {}", path.display()));
            let help = "--mods takes their paths, from here or from the game's folder";
            *path = [path.clone()].into_iter().chain(within).find(is_mod).ok_or_else(|| missing().help(help))?;
        }
        Ok(())
    }

    pub fn dialogue_beside(logic: &Path) -> PathBuf {
        logic.with_extension(DIALOGUE)
    }

    /// Begins the run with the first steps of a route.
    pub fn open_with(&mut self, route: &mut Route) {
        self.opening = route.take_opening(self.settings.start.is_some());
    }

    /// All that stands in for the game.
    pub(super) fn read_host(&self, warnings: &mut Vec<Diagnostic>) -> Result<(HostFile, Opening)> {
        let host = self.host.read(warnings)?.map_or(Ok(HostFile::default()), HostFile::parse)?;
        Ok((host, Opening { save: self.load.read(warnings)?, sets: self.set.clone(), steps: self.opening.clone() }))
    }

    pub(super) fn request(&self, (host, _): &(HostFile, Opening)) -> Request {
        Request {
            root: self.source_root.clone(),
            mods: self.mods.clone(),
            game_args: self.game_args.clone(),
            access: self.access.clone(),
            encoding: self.encoding,
            quirks: self.quirks.clone(),
            locale: self.locale.clone(),
            game: host.game_info(),
            purpose: self.purpose,
            settings: self.settings.clone(),
            ..Request::default()
        }
    }

    pub fn language(&self) -> Result<&'static dyn Language> {
        if let Some(name) = &self.language {
            return lang::named(name).ok_or_else(|| {
                Error::usage(format!("there is no language `{name}`"))
                    .help(format!("--lang takes {}", language_names()))
            });
        }
        let mut found: Vec<&'static dyn Language> = Vec::new();
        for path in &self.paths {
            if path.is_dir() {
                found.extend(languages_in(path));
            } else {
                path.metadata().map(drop).or_else(|_| read_bytes(path).map(drop))?;
                found.push(language_of(path)?);
            }
        }
        // A game may have all its scripts in archives.
        let has_engines = || lang::ALL.iter().find(|language| language.loads_code() && self.engine.is_some());
        let Some(first) = found.first().or_else(has_engines) else {
            let mut within = self.paths.iter().flat_map(|path| files_under(path));
            if let Some(compiled) = within.find(|file| lang::of_foreign_file(file).is_some()) {
                let error = Error::usage(format!("{} holds no script", self.paths[0].display()));
                return Err(error.help(format!("name its bytecode, {}", compiled.display())));
            }
            let Some(folder) = self.paths.first() else {
                return Err(Error::usage("no file, so the language is unknown").help(name_the_language()));
            };
            let help =
                format!("check the folder; if its scripts have other endings, give --lang: {}", language_names());
            return Err(Error::usage(format!("{} holds no script", folder.display())).help(help));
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

/// One for each script in a folder.
fn languages_in(folder: &Path) -> Vec<&'static dyn Language> {
    let of = |files: Vec<PathBuf>| files.iter().filter_map(|file| lang::of_file(file)).collect::<Vec<_>>();
    if let Some(scripts) = lang::ALL.iter().find_map(|language| language.scripts_of_game(folder)) {
        return of(scripts);
    }
    // Not every language reads linked folders, so they count only if nothing else tells.
    Some(of(files_under(folder)))
        .filter(|found| !found.is_empty())
        .unwrap_or_else(|| of(files_through_links(folder, |_| true)))
}

pub(super) fn language_of(path: &Path) -> Result<&'static dyn Language> {
    let unpacks = || lang::ALL.iter().copied().find(|language| language.loads_code() && is_archive(path));
    lang::of_file(path).or_else(unpacks).ok_or_else(|| {
        if is_bytecode(path) {
            return Error::usage(format!("{} is bytecode, which runs alone", path.display()));
        }
        if has_ending(path, "json")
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
