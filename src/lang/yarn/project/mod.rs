//! `.yarnproject` files, which list a story's sources, its translations and its game's functions.

mod definitions;
mod encoding;
mod globs;
mod translation;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashSet;
use serde::Deserialize;

pub use definitions::describe;
pub use translation::Translation;

use super::check::Signatures;
use super::release::Release;
use crate::compile::{Problems, Request};
use crate::source::{Diagnostic, Error, Result, SourceFile, files_under, folder_of, parse_json, real_path};

pub const STORY_ENDING: &str = ".yarn";
pub const PROJECT_ENDING: &str = ".yarnproject";

/// What a project adds to its sources.
#[derive(Default)]
pub struct Project {
    /// The language that the lines are shown in.
    pub locale: Option<String>,
    pub translation: Option<Translation>,
    pub functions: Signatures,
    pub release: Release,
}

impl Project {
    pub fn of(request: &Request, problems: &mut Problems) -> Result<Self> {
        let Some(source) = &request.project else {
            return request.locale.as_ref().map_or(Ok(Self::default()), |_| {
                Err(Error::usage("--locale needs a project, which lists the translations")
                    .help("name the `.yarnproject` file in place of the stories"))
            });
        };
        let manifest = Manifest::parse(source)?;
        let strings = manifest.strings(source, request.locale.as_deref())?;
        let locale = request.locale.clone().or(manifest.base_language);
        let release = match manifest.project_file_version {
            Some(2) => Release::of_old_project(&request.files, problems),
            _ => Release::Three,
        };
        let mut project = Self { locale, release, ..Self::default() };
        for (file, index) in request.attachments.iter().zip(request.files.len() as u32..) {
            if strings.as_deref() == Some(file.path()) {
                project.translation = Some(Translation::read(file, index, problems));
            } else {
                project.functions.extend(definitions::read(file)?);
            }
        }
        Ok(project)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a project, such as { \"projectFileVersion\": 3 }")]
struct Manifest {
    project_file_version: Option<u32>,
    source_files: Option<Vec<String>>,
    exclude_files: Option<Vec<String>>,
    base_language: Option<String>,
    localisation: Option<BTreeMap<String, Localisation>>,
    definitions: Option<Paths>,
}

#[derive(Deserialize)]
#[serde(expecting = "a translation, such as { \"strings\": \"de.csv\" }")]
struct Localisation {
    strings: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a path, or a list of paths")]
enum Paths {
    One(String),
    Many(Vec<String>),
}

impl Manifest {
    fn parse(source: &Rc<SourceFile>) -> Result<Self> {
        let manifest: Self = parse_json(source)?;
        match manifest.project_file_version {
            None | Some(2..=4) => Ok(manifest),
            Some(version) => {
                let error =
                    Diagnostic::error(format!("this project has version {version}")).help("2, 3 and 4 can be read");
                Err(at_text(error, source, "projectFileVersion").into())
            }
        }
    }

    /// The strings file for a locale, or for its language alone. The base language needs none.
    fn strings(&self, source: &Rc<SourceFile>, locale: Option<&str>) -> Result<Option<PathBuf>> {
        let Some(locale) = locale else { return Ok(None) };
        let base = self.base_language.as_deref().unwrap_or("en");
        let translated = self.localisation.iter().flatten().filter(|(code, _)| *code != base);
        let translated = translated.filter_map(|(code, each)| Some((code.as_str(), Some(each.strings.as_deref()?))));
        let known: Vec<_> = [(base, None)].into_iter().chain(translated).collect();
        let find = |wanted: &str| known.iter().find(|(code, _)| code.eq_ignore_ascii_case(wanted));
        let tag = locale.replace('_', "-");
        let (_, strings) = find(&tag).or_else(|| find(tag.split_once('-')?.0)).ok_or_else(|| {
            let codes: Vec<_> = known.iter().map(|(code, _)| *code).collect();
            Error::usage(format!("{} has no strings for `{locale}`", source.name()))
                .help(format!("--locale takes {}", codes.join(", ")))
        })?;
        Ok(strings.map(|path| folder_of(source.path()).join(path.replace('\\', "/"))))
    }

    fn sources(&self, source: &Rc<SourceFile>) -> Result<Vec<PathBuf>> {
        let everything = [format!("**/*{STORY_ENDING}")];
        let mut found = globs::expand(self.source_files.as_deref().unwrap_or(&everything), source)?;
        // To leave out a folder is to leave out all that is in it.
        let excluded = self.exclude_files.iter().flatten();
        let excluded = excluded.flat_map(|glob| [glob.clone(), format!("{}/**", glob.trim_end_matches('/'))]);
        let excluded = globs::expand(&excluded.collect::<Vec<_>>(), source)?;
        let excluded: FxHashSet<_> = excluded.iter().map(|path| real_path(path)).collect();
        found.retain(|path| !excluded.contains(&real_path(path)) && real_path(path) != real_path(source.path()));
        if found.is_empty() {
            let error = Diagnostic::error("no file matches this project's `sourceFiles`");
            return Err(at_text(error.help("paths start from the project's folder"), source, "sourceFiles").into());
        }
        Ok(found)
    }
}

/// Fills a request from stories, projects and folders. A folder that holds a project stands for that.
pub fn read(paths: &[PathBuf], request: &mut Request, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let mut named = Vec::new();
    for path in paths {
        named.extend(if path.is_dir() { contents(path)? } else { vec![path.clone()] });
    }
    let (projects, mut stories): (Vec<_>, Vec<_>) = named.into_iter().partition(|path| ends_with(path, PROJECT_ENDING));
    match &projects[..] {
        [] => {}
        [project] => stories.extend(read_project(project, request, warnings)?),
        [one, other, ..] => {
            return Err(
                Error::usage(format!("{} and {} are two projects", one.display(), other.display())).help("name one")
            );
        }
    }
    let mut seen = FxHashSet::default();
    for story in stories.iter().filter(|story| seen.insert(real_path(story))) {
        request.files.push(encoding::read_story(story, request.encoding, warnings)?);
    }
    Ok(())
}

fn contents(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = files_under(folder);
    let ending = if files.iter().any(|file| ends_with(file, PROJECT_ENDING)) { PROJECT_ENDING } else { STORY_ENDING };
    files.retain(|file| ends_with(file, ending));
    if files.is_empty() {
        Err(Error::usage(format!("{} holds no {STORY_ENDING} files", folder.display())))
    } else {
        Ok(files)
    }
}

/// Reads a project and its attachments, and gives the paths of its stories.
fn read_project(path: &Path, request: &mut Request, warnings: &mut Vec<Diagnostic>) -> Result<Vec<PathBuf>> {
    let source = encoding::read_as_game(path, warnings)?;
    let manifest = Manifest::parse(&source)?;
    if let Some(strings) = manifest.strings(&source, request.locale.as_deref())? {
        let name = strings.file_name().unwrap_or_default().to_string_lossy();
        let mut faults = Vec::new();
        let file = encoding::read_as_game(&strings, &mut faults);
        if let Some(fault) = faults.pop() {
            let help = "save it as UTF-8, which the game reads: in Excel, Save As with the type \"CSV UTF-8\"";
            return Err(Diagnostic {
                place: fault.place,
                ..Diagnostic::error("this translation is not UTF-8").help(help)
            }
            .into());
        }
        let blame =
            |error: Error| Error::new(error.kind(), vec![at_text(Diagnostic::error(error.message()), &source, &name)]);
        request.attachments.push(file.map_err(blame)?);
    }
    let definitions = match &manifest.definitions {
        None => &[],
        Some(Paths::One(path)) => std::slice::from_ref(path),
        Some(Paths::Many(paths)) => &paths[..],
    };
    for glob in definitions {
        let found = globs::expand(std::slice::from_ref(glob), &source)?;
        if found.is_empty() {
            warnings.push(at_text(Diagnostic::warning(format!("there is no file `{glob}`")), &source, glob));
        }
        for path in found {
            request.attachments.push(encoding::read_as_game(&path, warnings)?);
        }
    }
    manifest.sources(request.project.insert(source))
}

/// Points at where a JSON file says something, or else at its start.
fn at_text(diagnostic: Diagnostic, source: &Rc<SourceFile>, text: &str) -> Diagnostic {
    diagnostic.at(source, source.text().find(text).map_or(0..0, |at| at..at + text.len()))
}

fn ends_with(path: &Path, ending: &str) -> bool {
    path.to_string_lossy().to_ascii_lowercase().ends_with(ending)
}
