//! Where a game's folders and archives appear to its scripts.

use std::path::{Path, PathBuf};

use super::engine::{Engine, Mods};
use super::recognition::is_add_on;
use crate::compile::Request;
use crate::source::{FileTree, Mount, folder_of, in_any_case, real_path, split_at_archive};

/// `picked` are the mods that the script has asked for, with `;` between them. Each is a folder in the root.
pub fn mount(engine: &Engine, request: &Request, root: &Path, picked: &str) -> FileTree {
    let mounts = match engine.mods {
        Mods::Beside => side_by_side(engine, request, root),
        Mods::Folders | Mods::Overlay => overlaid(engine, request, root, picked),
    };
    FileTree::new(mounts, request.access.clone())
}

fn side_by_side(engine: &Engine, request: &Request, root: &Path) -> Vec<Mount> {
    let is_add_ons =
        |folder: &Path| engine.add_ons.as_ref().is_some_and(|name| own_name(folder).eq_ignore_ascii_case(name));
    let as_mod = |path: &Path| match engine.add_ons.as_ref().filter(|_| !is_add_ons(path)) {
        Some(add_ons) => Mount { at: format!("{add_ons}/{}/", own_name(path)), ..Mount::plain(path) },
        None => Mount { at: own_name(path) + "/", ..Mount::plain(path) },
    };
    // An add-on that is run without its game is also mounted at the path that it would have in the game.
    let is_alone = || is_add_on(&real_path(root)) || is_add_ons(folder_of(&real_path(root)));
    let packed = request.files.first().and_then(|first| split_at_archive(first.path())).map(|(archive, _)| archive);
    let alone = engine.add_ons.as_ref().and_then(|_| packed.or_else(|| is_alone().then_some(root)));
    let mods = request.mods.iter().map(PathBuf::as_path).chain(is_add_ons(root).then_some(root)).map(as_mod);
    mods.chain([Mount::plain(root)]).chain(alone.map(as_mod)).collect()
}

fn overlaid(engine: &Engine, request: &Request, root: &Path, picked: &str) -> Vec<Mount> {
    let is_inside = |path: &PathBuf| path.is_dir() && real_path(path).starts_with(real_path(root));
    let is_plain = |name: &str| !name.is_empty() && !name.contains(['/', '\\', '.', ':']);
    let inner = |name: &str| is_plain(name).then(|| in_any_case(root, name))?.filter(is_inside);
    let base = engine.base_mod.as_deref().and_then(inner);
    let overlay = |path: &Path| Mount { is_overlay: engine.mods == Mods::Overlay, ..Mount::plain(path) };
    // If the root holds the mods, the archives below it belong to those, and are not laid over the root.
    let last = if base.is_some() { Mount::plain(root) } else { overlay(root) };
    let mods = request.mods.iter().cloned().chain(picked.split(';').filter_map(inner)).chain(base);
    mods.map(|path| overlay(&path)).chain([last]).collect()
}

/// The name of a folder, or that of an archive without its ending.
fn own_name(path: &Path) -> String {
    let real = real_path(path);
    let name = if path.is_file() { real.file_stem() } else { real.file_name() };
    name.unwrap_or_default().to_string_lossy().into()
}
