//! A project in JSON, and the files that it names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::engine::{is_root, root_above, upward};
use super::globs::Globs;
use super::{PROJECT_ENDING, STORY_ENDING, at_text};
use crate::source::{AnyCase, Diagnostic, Result, SourceFile, folder_of, has_ending, parse_jsonc, real_path};

/// What lies among stories, and what a pattern for a whole folder does not mean.
const COMPANIONS: [&str; 7] = [".meta", ".import", ".uid", ".csv", ".json", ".testplan", PROJECT_ENDING];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a project, such as { \"projectFileVersion\": 3 }")]
pub struct Manifest {
    pub project_file_version: Option<u32>,
    source_files: Option<Vec<String>>,
    exclude_files: Option<Vec<String>>,
    pub base_language: Option<String>,
    localisation: Option<BTreeMap<String, Option<AnyCase<Localisation>>>>,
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
    pub fn parse(source: &Rc<SourceFile>) -> Result<Self> {
        let AnyCase::<Self>(manifest) = parse_jsonc(source)?;
        match manifest.project_file_version {
            None | Some(2..=4) => Ok(manifest),
            Some(version) => {
                let error =
                    Diagnostic::error(format!("this project has version {version}")).help("2, 3 and 4 can be read");
                Err(at_text(error, source, "projectFileVersion").into())
            }
        }
    }

    /// Each language that has strings, with those as they are named.
    pub fn translations(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.localisation.iter().flatten();
        let all = all.filter_map(|(code, each)| Some((code.as_str(), each.as_ref()?.0.strings.as_deref()?)));
        all.filter(|(_, strings)| !strings.is_empty())
    }

    pub fn sources(&self, source: &Rc<SourceFile>, warnings: &mut Vec<Diagnostic>) -> Result<Vec<PathBuf>> {
        let (mut globs, folder) = (Globs::of(source), folder_of(source.path()));
        let (mut found, mut meant) = (Vec::new(), Vec::new());
        let everything = [format!("**/*{STORY_ENDING}")];
        for glob in distinct(self.source_files.as_deref().unwrap_or(&everything)) {
            let mut files = globs.expand(folder, glob)?;
            if files.is_empty() && !glob.ends_with(['/', '\\']) && globs.locate(folder, glob).is_dir() {
                meant.extend(globs.expand(folder, &format!("{glob}/**/*{STORY_ENDING}"))?);
                let warning = Diagnostic::warning(format!("`{glob}` is a folder, so Yarn Spinner matches no file"));
                warnings.push(at_text(warning.help(format!("write `{glob}/**/*{STORY_ENDING}`")), source, glob));
            }
            if glob.ends_with(['*', '/', '\\']) {
                files.retain(|file| !COMPANIONS.iter().any(|ending| has_ending(file, ending)));
            }
            found.extend(files);
        }
        if found.is_empty() {
            found = meant;
        }
        let mut excluded = FxHashSet::from_iter([real_path(source.path())]);
        for glob in distinct(self.exclude_files.as_deref().unwrap_or_default()) {
            excluded.extend(globs.expand_folders(folder, glob)?.iter().map(|path| real_path(path)));
        }
        found.retain(|path| !excluded.contains(&real_path(path)));
        if found.is_empty() {
            let error = Diagnostic::error("no file matches this project's `sourceFiles`");
            return Err(at_text(error.help("paths start from the project's folder"), source, "sourceFiles").into());
        }
        Ok(found)
    }

    pub fn definitions(&self, source: &Rc<SourceFile>, warnings: &mut Vec<Diagnostic>) -> Result<Vec<PathBuf>> {
        let (mut globs, mut all) = (Globs::of(source), Vec::new());
        let written = match &self.definitions {
            None => &[],
            Some(Paths::One(path)) => std::slice::from_ref(path),
            Some(Paths::Many(paths)) => &paths[..],
        };
        for glob in distinct(written) {
            let (folders, rest) = anchor(folder_of(source.path()), glob);
            let mut tried = folders.iter().map(|folder| globs.expand(folder, rest));
            match tried.find(|found| !found.as_ref().is_ok_and(Vec::is_empty)) {
                Some(found) => all.extend(found?.into_iter().filter(|file| !has_ending(file, ".meta"))),
                None => {
                    let warning = Diagnostic::warning(format!("there is no file `{glob}`"));
                    warnings.push(at_text(warning.help("correct the path, or take it out"), source, glob));
                }
            }
        }
        Ok(all)
    }
}

fn distinct(globs: &[String]) -> impl Iterator<Item = &str> {
    let mut seen = FxHashSet::default();
    globs.iter().map(String::as_str).filter(move |glob| !glob.is_empty() && seen.insert(*glob))
}

/// The folders that a path in a project may start from, likeliest first, and the rest of that path.
pub fn anchor<'a>(folder: &Path, written: &'a str) -> (Vec<PathBuf>, &'a str) {
    let after = |mark: &str| Some(written.strip_prefix(mark)?.trim_start_matches(['/', '\\']));
    if let Some(rest) = after("res://").or_else(|| after("${UnityProjectRoot}")) {
        return (vec![root_above(folder).unwrap_or(folder.into())], rest);
    }
    let Some(rest) = after("${workspaceRoot}") else { return (vec![folder.into()], written) };
    // That is whichever folder an editor has open. A pattern is not let loose on all of those above.
    let workspace = upward(folder).find(|at| is_root(at) || at.join(".git").exists() || at.join(".vscode").exists());
    let others = upward(folder).take(if rest.contains('*') { 1 } else { usize::MAX });
    (workspace.into_iter().chain(others).collect(), rest)
}
