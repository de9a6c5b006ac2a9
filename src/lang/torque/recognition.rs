//! Telling a game's engine from its files.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{dso, paths};
use crate::source::{FileTree, Mount, file_name, has_ending, in_any_case, is_archive, on_disk, real_path};

/// An engine's name, and the evidence for it. A file that the user `named` counts for more than those in the root.
pub fn recognise(named: &[PathBuf], root: &Path) -> Option<(&'static str, String)> {
    let within = |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mods = named.iter().filter(|path| path.is_dir()).cloned().chain(in_any_case(root, "base"));
    let mut near: Vec<_> = [root.into()].into_iter().chain(mods).flat_map(|folder| within(&folder)).collect();
    near.sort();
    let sign = |path: &PathBuf| file_name(path).into_owned();
    let called = |name: &str| near.iter().find(|path| file_name(path).eq_ignore_ascii_case(name));
    let ending_in = |ending: &str, paths: &[PathBuf]| paths.iter().find(|path| has_ending(path, ending)).map(sign);
    let compiled = |paths: &[PathBuf]| -> Vec<_> { paths.iter().filter_map(|path| by_version(path)).collect() };
    if let Some(own) = compiled(named).into_iter().next() {
        return Some(own);
    }
    let versions = compiled(&near);
    let compiled_by = |engine| versions.iter().find(|(own, _)| *own == engine).map(|(_, sign)| sign.clone());
    let has_folder = |name| in_any_case(root, name).is_some_and(|path| path.is_dir());

    let tribes2 = (called("console_start.cs").or(called("console_end.cs")).map(sign))
        .or_else(|| ending_in("vl2", named).or(ending_in("vl2", &near)))
        .or_else(|| compiled_by("tribes2"));
    let is_add_ons = |folder: &Path| file_name(folder).eq_ignore_ascii_case("Add-Ons");
    let blockland = (has_folder("Add-Ons") || real_path(root).ancestors().take(2).any(is_add_ons))
        .then(|| "the folder Add-Ons".into())
        .or_else(|| {
            (is_add_on(root) || named.iter().any(|path| is_add_on(path)))
                .then(|| "description.txt beside server.cs".into())
        })
        .or_else(|| compiled_by("blockland"));
    // A stray `.tscript` among the `.cs` files of another engine is not enough.
    let count = |ending| near.iter().filter(|path| has_ending(path, ending)).count();
    let is_game = named.iter().any(|path| path.is_dir()) || count("tscript") >= count("cs");
    let torque3d = called("main.tscript").map(sign).or_else(|| ending_in("tscript", &near).filter(|_| is_game));
    let tge = (on_disk(root, "main.cs").is_some() && has_folder("common"))
        .then(|| "main.cs beside common/".into())
        .or_else(|| compiled_by("tge"));
    let signs = [("tribes2", tribes2), ("blockland", blockland), ("torque3d", torque3d), ("tge", tge)];
    signs.into_iter().find_map(|(engine, sign)| Some((engine, sign?)))
}

/// Whether a folder or an archive is one of Blockland's add-ons.
pub fn is_add_on(path: &Path) -> bool {
    let tree = FileTree::new(vec![Mount::plain(path)], None);
    let has_server = || paths::code_candidates("server.cs").iter().any(|name| tree.find(name).is_ok());
    (path.is_dir() || is_archive(path)) && tree.find("description.txt").is_ok() && has_server()
}

fn by_version(path: &Path) -> Option<(&'static str, String)> {
    let mut head = [0; 4];
    (paths::is_compiled(path) && path.is_file()).then(|| File::open(path).ok()?.read_exact(&mut head).ok())??;
    let version = u32::from_le_bytes(head);
    Some((dso::engine_of(version)?, format!("{}, of version {version}", file_name(path))))
}
