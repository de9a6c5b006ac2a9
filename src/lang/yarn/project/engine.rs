//! How Unity and Godot lay out a game: where its root is, and which files are its own.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::{PROJECT_ENDING, STORY_ENDING};
use crate::source::{
    file_name, files_through_links, folder_of, has_ending, normalise, parse_json, read_source, real_path,
};

const GODOT_PROJECT: &str = "project.godot";

/// From a game's root, the folders that other people's work is put in.
const IMPORTED: [&str; 3] = ["Packages", "Assets/Samples", "addons"];

fn is_unity_root(folder: &Path) -> bool {
    let assets = folder.join("Assets");
    let has_metas = || assets.read_dir().into_iter().flatten().flatten().any(|each| has_ending(&each.path(), ".meta"));
    assets.is_dir() && (folder.join("ProjectSettings").is_dir() || folder.join("Packages").is_dir() || has_metas())
}

pub fn is_root(folder: &Path) -> bool {
    is_unity_root(folder) || folder.join(GODOT_PROJECT).is_file()
}

/// A folder and those above it, by the way that it was named: a linked folder belongs to the game that links it.
pub fn upward(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let up = |at: &PathBuf| {
        let above = if at.file_name().is_some() { normalise(folder_of(at)) } else { normalise(&at.join("..")) };
        (real_path(&above) != real_path(at)).then_some(above)
    };
    std::iter::successors(Some(normalise(folder)), up)
}

/// Of the game that a folder lies in.
pub fn root_above(folder: &Path) -> Option<PathBuf> {
    upward(folder).find(|at| is_root(at))
}

/// The release of Yarn Spinner's package that is asked for, by version or by tag, by the Unity game that a file lies in.
pub fn unity_release(file: &Path) -> Option<u8> {
    let path = Some(root_above(folder_of(file))?.join("Packages/manifest.json")).filter(|path| path.is_file())?;
    let manifest: serde_json::Value = parse_json(&read_source(&path, None, &mut Vec::new()).ok()?).ok()?;
    let version = manifest["dependencies"]["dev.yarnspinner.unity"].as_str()?;
    version.rsplit_once("#v").map_or(version, |(_, tag)| tag).split_once('.')?.0.parse().ok()
}

/// The files below a folder, less those that the engine of a game there does not see.
pub struct Contents {
    pub files: Vec<PathBuf>,
    /// The roots of games, at the folder or below it.
    roots: Vec<PathBuf>,
    is_in_game: bool,
}

impl Contents {
    pub fn of(folder: &Path) -> Self {
        let is_in_game = root_above(folder).is_some();
        let mut roots = Vec::from_iter(is_root(folder).then(|| normalise(folder)));
        let files = files_through_links(folder, |inner| {
            let is_governed = is_in_game || roots.last().is_some_and(|root| inner.starts_with(root));
            if is_governed && is_ignored(inner) {
                return false;
            }
            roots.extend(is_root(inner).then(|| inner.into()));
            true
        });
        Self { files, roots, is_in_game }
    }

    /// Its projects, or else its stories. Those that came with a package count only if it has none of its own.
    pub fn yarn(&self) -> Vec<PathBuf> {
        let imported: FxHashSet<_> =
            self.roots.iter().flat_map(|root| IMPORTED.map(|name| normalise(&root.join(name)))).collect();
        let rank = |file: &PathBuf| {
            let kind = [PROJECT_ENDING, STORY_ENDING].iter().position(|ending| has_ending(file, ending))?;
            Some((file.ancestors().any(|folder| imported.contains(folder)), kind))
        };
        let Some(best) = self.files.iter().filter_map(rank).min() else { return Vec::new() };
        self.files.iter().filter(|file| rank(file) == Some(best)).cloned().collect()
    }

    /// The files that tell the language, if this is a game or a part of one.
    pub fn scripts(mut self) -> Option<Vec<PathBuf>> {
        let yarn = self.yarn();
        if yarn.is_empty() {
            // That is C#.
            self.files.retain(|file| !has_ending(file, ".cs"));
            return (!self.roots.is_empty()).then_some(self.files);
        }
        (self.is_in_game || !self.roots.is_empty()).then_some(yarn)
    }
}

fn is_ignored(folder: &Path) -> bool {
    let name = file_name(folder);
    // Yarn Spinner's own package has stories for its tests.
    let is_yarn_spinner =
        name.starts_with("dev.yarnspinner.") || folder.join("Runtime/YarnSpinner.Unity.asmdef").exists();
    // Beside these two, Unity keeps its caches and its builds.
    let is_generated = !["Assets", "Packages"].contains(&&*name) && is_unity_root(folder_of(folder));
    name.ends_with('~') || folder.join(".gdignore").exists() || is_yarn_spinner || is_generated
}
