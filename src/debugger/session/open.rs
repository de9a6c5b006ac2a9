//! From a session to its program. The session decides how that runs, but a stranger may have written it,
//! so it does not decide what may be read.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde_json::{Map, Value};

use super::save::{build_digest, checksum_on_disk};
use super::{Loaded, Session};
use crate::project::{Project, Recipe};
use crate::source::{Access, Error, Result, is_readable, normalise, real_path, relative_to, shorten};
use crate::trace::is_trace_file;

/// An option that the user gave along with a session.
pub struct GivenOption {
    /// Its field in a [`Recipe`] or in its settings, if it has one.
    pub key: String,
    /// As it is typed.
    pub name: String,
}

impl Session {
    /// `asked` holds what the user gave. That may say where files are now, and may not contradict the session.
    pub fn open(&self, asked: Recipe, given: &[GivenOption]) -> Result<Project> {
        let mut session = self.clone();
        self.refuse_contradictions(&asked, given)?;
        session.relocate(&asked);
        let access = session.access(&asked);
        let recipe = Recipe { access: Some(access.clone()), ..session.recipe };
        let is_foreign = |path: &Path| (path.exists() || is_readable(path)) && !access.allows(path);
        let options = recipe.named_paths().into_iter().filter(|(key, _)| *key != "source_root").map(|(_, path)| path);
        let named = options.filter(|path| is_foreign(path) && !access.has_files_under(path));
        refuse_any(named.filter(|path| !asked.paths.contains(path)))?;
        let opened = Project::open(recipe);
        // A folder or a project leads to more files. They are vouched for if the user named it.
        let read: Vec<_> = match &opened {
            _ if !asked.paths.is_empty() => Vec::new(),
            Ok(project) if project.bytecode.is_none() || project.playtest.is_some() => project.inputs(),
            Ok(project) => project.setup.request.attachments.iter().map(|file| file.path().into()).collect(),
            Err(error) => {
                error.diagnostics.iter().filter_map(|each| Some(each.place.as_ref()?.0.path().into())).collect()
            }
        };
        refuse_any(read.iter().filter(|path| is_foreign(path)))?;
        let project = opened?;
        // A file that `exec` may not read is refused now. Later it would only be a warning, and the replay would diverge.
        if project.setup.language.loads_code() {
            let root = &project.setup.root;
            let loaded = if let Loaded::Files(files) = &self.loaded {
                files.keys().map(|name| root.join(name)).collect()
            } else {
                Vec::new()
            };
            let reached = session.sources.iter().map(|(path, _)| path.clone()).filter(|_| project.bytecode.is_none());
            let under_root = Access::under([&**root]);
            refuse_any(reached.filter(|path| under_root.allows(path)).chain(loaded).filter(|path| is_foreign(path)))?;
        }
        Ok(project)
    }

    /// With other sources in place of its own, if any are given. Its trace is then played on those.
    pub fn open_on(&self, sources: &[PathBuf]) -> Result<Project> {
        let (mut session, mut paths) = (self.clone(), sources.to_vec());
        if let Some(playing) = session.recipe.playing.as_mut().filter(|_| !sources.is_empty()) {
            playing.on_sources = true;
            paths.splice(0..0, self.recipe.paths.iter().filter(|path| is_trace_file(path)).cloned());
        }
        session.open(Recipe { paths, ..Recipe::default() }, &[])
    }

    fn refuse_contradictions(&self, asked: &Recipe, given: &[GivenOption]) -> Result<()> {
        let (ours, theirs) = (options_of(&self.recipe)?, options_of(asked)?);
        let paths = asked.named_paths();
        for GivenOption { key, name } in given {
            let (Some(stored), Some(wanted)) = (ours.get(key), theirs.get(key)) else { continue };
            let is_path = paths.iter().any(|(own, _)| own == key);
            let fits = match (stored.as_str().map(Path::new), wanted.as_str().map(Path::new)) {
                // Version 1 did not keep these.
                _ if self.header.version == 1 && (is_path || key == "encoding") => true,
                (Some(stored), Some(wanted)) if key == "dialogue" => {
                    checksum_on_disk(wanted).is_none_or(|found| self.sources.contains(&(stored.into(), found)))
                }
                _ if is_path && key != "dialogue" && !asked.paths.is_empty() => true,
                (Some(stored), Some(wanted)) if is_path => !stored.exists() || real_path(stored) == real_path(wanted),
                (None, Some(wanted)) if is_path => self.is_usual(key, wanted),
                _ if key == "frames" && stored.is_null() => {
                    self.recipe.language().is_ok_and(|language| *wanted == language.semantics().frames())
                }
                _ => stored == wanted,
            };
            if !fits {
                let was = match stored {
                    Value::Null => format!("no {name}"),
                    Value::Array(items) if items.is_empty() => format!("no {name}"),
                    _ if key == "host" => "another host file".into(),
                    _ if key == "load" => "another save".into(),
                    _ => format!("{name} {}", shorten(stored.to_string().replace(['"', '[', ']'], "").as_str(), 80)),
                };
                let error = Error::usage(format!("{name} contradicts the session, which was saved with {was}"));
                return Err(error.help(format!("leave out {name}, or leave out --replay to start afresh")));
            }
        }
        Ok(())
    }

    /// Whether a path that the session was saved without is the default for its option, and so changes nothing.
    fn is_usual(&self, key: &str, wanted: &Path) -> bool {
        let Some(first) = self.recipe.paths.first().filter(|first| first.exists()) else { return true };
        let loads_code = self.recipe.language().is_ok_and(|language| language.loads_code());
        match key {
            "dialogue" => checksum_on_disk(wanted) == checksum_on_disk(&Recipe::dialogue_beside(first)),
            "source_root" if loads_code => real_path(wanted) == real_path(Recipe::folder_for(first)),
            _ => true,
        }
    }

    /// Takes up the paths that the user gave. The others move along with the scripts, where they are found there.
    fn relocate(&mut self, asked: &Recipe) {
        if let (Some(old), Some(new)) = (self.recipe.paths.first().cloned(), asked.paths.first()) {
            let [old, new] = [&old, new].map(|path| Recipe::folder_for(path).to_path_buf());
            let moved =
                |path: &Path| Some(normalise(&new.join(relative_to(path, &old)))).filter(|moved| moved.exists());
            self.rename_files(|path| moved(path).unwrap_or(path.into()));
        }
        let (recipe, asked) = (&mut self.recipe, asked.clone());
        if !asked.paths.is_empty() {
            recipe.paths = asked.paths;
        }
        if !asked.mods.is_empty() {
            recipe.mods = asked.mods;
        }
        recipe.encoding = asked.encoding.or(recipe.encoding);
        recipe.source_root = asked.source_root.or(recipe.source_root.take());
        recipe.dialogue = asked.dialogue.or(recipe.dialogue.take());
        recipe.sourcemap = asked.sourcemap.or(recipe.sourcemap.take());
        recipe.debug = asked.debug.or(recipe.debug.take());
    }

    /// The folders that the user named, and files elsewhere that are as the session knew them.
    fn access(&self, asked: &Recipe) -> Access {
        let named = asked.named_paths();
        let mut access = Access::under(named.iter().map(|(_, path)| Recipe::folder_for(path)).chain([&*self.folder]));
        for (path, checksum) in &self.sources {
            if !access.allows(path) && checksum_on_disk(path).as_ref() == Some(checksum) {
                access.admit(path);
            }
        }
        if self.header.version == 1 {
            self.vouched_by_digest(&access).iter().for_each(|path| access.admit(path));
        }
        access
    }

    /// Version 1 has no checksums, so the digest of the program must vouch for its files.
    fn vouched_by_digest(&self, access: &Access) -> Vec<PathBuf> {
        let paths = &self.recipe.paths;
        let trial =
            paths.iter().all(|path| path.is_file() || path.is_dir()).then(|| Project::open(self.recipe.clone()));
        let Some(trial) = trial.and_then(Result::ok).filter(|trial| build_digest(&trial.setup) == self.build) else {
            return Vec::new();
        };
        // The files that a script may load later count too, unless a stranger's script could have picked them.
        let is_all_ours = paths.iter().all(|path| !access.allows(path));
        let whole = is_all_ours.then(|| trial.for_build().ok()).flatten().unwrap_or(trial);
        let mut blank: FxHashSet<_> = whole.setup.request.files.iter().map(|file| file.path()).collect();
        for file in whole.setup.debug.iter().flat_map(|info| info.files_with_code()) {
            blank.remove(Path::new(&file.name));
        }
        whole.inputs().into_iter().filter(|path| !blank.contains(&**path)).collect()
    }
}

/// Each field of a recipe and of its settings, spelled so that those which mean the same are equal.
fn options_of(recipe: &Recipe) -> Result<Map<String, Value>> {
    let mut recipe = Recipe { encoding: recipe.encoding.or(Some(encoding_rs::UTF_8)), ..recipe.clone() };
    recipe.paths_mut().for_each(|(_, path)| *path = path.to_string_lossy().into_owned().into());
    recipe.quirks.sort();
    recipe.quirks.dedup();
    let parts = [serde_json::to_value(&recipe), serde_json::to_value(&recipe.settings)];
    let parts = parts.into_iter().collect::<Result<Vec<_>, _>>().map_err(|error| Error::usage(error.to_string()))?;
    Ok(parts.iter().filter_map(Value::as_object).flatten().map(|(key, value)| (key.clone(), value.clone())).collect())
}

fn refuse_any(mut foreign: impl Iterator<Item = impl AsRef<Path>>) -> Result<()> {
    let Some(path) = foreign.next() else { return Ok(()) };
    let path = path.as_ref().display();
    let message =
        format!("will not read {path}: it lies outside the folders that you named, and is not as the session knew it");
    Err(Error::usage(message)
        .help("if it is yours, name the scripts as well as the session, or give their --source-root"))
}
