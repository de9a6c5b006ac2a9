//! `.yarnproject` files, which list a story's sources, its translations and its game's functions.

mod audit;
mod choices;
mod definitions;
mod encoding;
mod engine;
mod globs;
mod locales;
mod manifest;
mod translation;
mod unity;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashSet;

pub use audit::audit;
pub use definitions::describe;
pub use engine::{Contents, unity_release};
pub use translation::{Translation, translations};
pub use unity::{declare, is_old_project};

use super::check::Signatures;
use super::release::Release;
use crate::compile::{Problems, Request};
use crate::source::{Diagnostic, Error, Result, SourceFile, has_ending, real_path};
use locales::{Locales, Strings};
use manifest::Manifest;
use unity::{Assets, META_ENDING, Settings};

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
    /// As in a real game, a node that the story does not count may have a count from a save or from another project.
    pub keeps_all_visits: bool,
}

impl Project {
    pub fn of(request: &Request, problems: &mut Problems) -> Result<Self> {
        let mut project = Self::untranslated(request, problems)?;
        project.locale = request.locale.clone().or(project.locale);
        if let Some((_, Ok(file))) = request.translations.first() {
            let attached = request.attachments.iter().take_while(|other| !Rc::ptr_eq(other, file)).count();
            project.translation = Some(Translation::read(file, (request.files.len() + attached) as u32, problems));
        }
        Ok(project)
    }

    /// In its base language, whatever `--locale` says.
    pub fn untranslated(request: &Request, problems: &mut Problems) -> Result<Self> {
        let Some(source) = &request.project else {
            return request.locale.as_ref().map_or(Ok(Self::default()), |_| {
                Err(Error::usage("--locale needs a project, which lists the translations")
                    .help("name the `.yarnproject` file in place of the stories"))
            });
        };
        if is_old_project(source) {
            let meta = request.attachments.iter().find(|file| has_ending(file.path(), META_ENDING));
            let locale = meta.and_then(|meta| Settings::of(meta).language).map(String::from);
            return Ok(Self { locale, release: Release::Two, ..Self::default() });
        }
        let manifest = Manifest::parse(source)?;
        let release = match manifest.project_file_version {
            Some(2) => Release::of_version_2(&request.files, engine::unity_release(source.path()) == Some(3), problems),
            _ => Release::Three,
        };
        let mut project = Self { locale: manifest.base_language, release, ..Self::default() };
        let translations: Vec<_> = request.translations.iter().flat_map(|(_, file)| file).collect();
        for file in request.attachments.iter().filter(|file| !translations.iter().any(|it| Rc::ptr_eq(it, file))) {
            project.functions.extend(definitions::read(file)?);
        }
        Ok(project)
    }
}

/// Fills a request from stories, projects and folders. A folder that holds a project stands for that.
pub fn read(paths: &[PathBuf], request: &mut Request, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let (mut named, mut seen) = (Vec::new(), FxHashSet::default());
    for path in paths {
        let found = if path.is_dir() { Contents::of(path).yarn() } else { vec![path.clone()] };
        if found.is_empty() {
            return Err(Error::usage(format!("{} holds no {STORY_ENDING} files", path.display())));
        }
        named.extend(found);
    }
    let (mut projects, mut stories): (Vec<_>, Vec<_>) =
        named.into_iter().partition(|path| has_ending(path, PROJECT_ENDING));
    projects.retain(|project| seen.insert(real_path(project)));
    match &projects[..] {
        [] => {}
        [project] => stories.extend(read_project(project, request, warnings)??),
        several => {
            let typed = |name: String| if name.contains(' ') { format!("\n\"{name}\"") } else { format!("\n{name}") };
            let list: String = several.iter().map(|project| typed(project.display().to_string())).collect();
            return Err(Error::usage(format!("there are {} projects", several.len())).help(format!("name one:{list}")));
        }
    }
    for story in stories.iter().filter(|story| seen.insert(real_path(story))) {
        request.files.push(encoding::read_story(story, request.encoding, warnings)?);
    }
    request.files.extend(request.project.clone().filter(|project| is_old_project(project)));
    Ok(())
}

/// Reads a project and its attachments, and gives the paths of its stories, or why it has none.
pub fn read_project(
    path: &Path,
    request: &mut Request,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Result<Vec<PathBuf>>> {
    let (source, assets) = (encoding::read_as_game(path, warnings)?, &Assets::around(path));
    request.project = Some(source.clone());
    if is_old_project(&source) {
        return read_old_project(&unity::read_meta(&source)?, assets, request, warnings);
    }
    let manifest = Manifest::parse(&source)?;
    let translations = manifest.translations().map(|(code, name)| (code, Strings::Named(name))).collect();
    Locales { listing: &source, base: manifest.base_language.as_deref(), translations, assets }
        .read(request, warnings)?;
    for path in manifest.definitions(&source, warnings)? {
        request.attachments.push(encoding::read_as_game(&path, warnings)?);
    }
    Ok(manifest.sources(&source, warnings))
}

fn read_old_project(
    meta: &Rc<SourceFile>,
    assets: &Assets,
    request: &mut Request,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Result<Vec<PathBuf>>> {
    let Settings { scripts, language, translations } = Settings::of(meta);
    request.attachments.push(meta.clone());
    let translations = translations.into_iter().map(|(code, guid)| (code, Strings::Guid(guid.text))).collect();
    Locales { listing: meta, base: language, translations, assets }.read(request, warnings)?;
    let found: Vec<_> = scripts.iter().filter_map(|guid| assets.find(guid.text)).collect();
    // Unity goes on without a script that is gone.
    let missing = scripts.iter().filter(|guid| assets.find(guid.text).is_none()).map(|guid| {
        let kind = if found.is_empty() { Diagnostic::error } else { Diagnostic::warning };
        let help = "restore the script with its .meta, or take it out of the project's Source Scripts in Unity";
        kind(assets.missing(guid.text)).help(help).at(meta, guid.span.range())
    });
    if found.is_empty() {
        let none = Diagnostic::error("this project lists no scripts")
            .help("add them to its Source Scripts in Unity, or name the .yarn files");
        return Ok(Err({ missing }.next().unwrap_or_else(|| at_text(none, meta, "sourceScripts")).into()));
    }
    warnings.extend(missing);
    Ok(Ok(found))
}

/// Points at where a file says something, or else at its start.
fn at_text(diagnostic: Diagnostic, source: &Rc<SourceFile>, text: &str) -> Diagnostic {
    let find = |all: &str, text: &str| all.find(&format!("\"{text}\"")).map(|at| at + 1).or_else(|| all.find(text));
    let at =
        find(source.text(), text).or_else(|| find(&source.text().to_ascii_lowercase(), &text.to_ascii_lowercase()));
    diagnostic.at(source, at.map_or(0..0, |at| at..at + text.len()))
}
