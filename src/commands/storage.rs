//! The user's local data folder, which any number of instances share.

use std::fs::{self, File};
use std::path::PathBuf;

use directories::ProjectDirs;

pub fn folder() -> Option<PathBuf> {
    Some(ProjectDirs::from("", "", "scriptdbg")?.data_local_dir().into())
}

/// Other instances wait until this is dropped. To be held from reading a file to writing it back.
pub fn lock() -> Option<File> {
    let folder = folder()?;
    fs::create_dir_all(&folder).ok()?;
    File::create(folder.join("lock")).ok().filter(|file| file.lock().is_ok())
}
