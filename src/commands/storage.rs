//! The user's local data folder, which any number of instances share.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use directories::ProjectDirs;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::source::read_bytes;

pub fn folder() -> Option<PathBuf> {
    Some(ProjectDirs::from("", "", "scriptdbg")?.data_local_dir().into())
}

/// Other instances wait until this is dropped. To be held from reading a file to writing it back.
pub fn lock() -> Option<File> {
    let folder = folder()?;
    fs::create_dir_all(&folder).ok()?;
    // It is not truncated, which Windows may refuse while another instance holds the lock.
    File::options()
        .write(true)
        .create(true)
        .truncate(false)
        .open(folder.join("lock"))
        .ok()
        .filter(|file| file.lock().is_ok())
}

/// Gives the default if the file is missing or damaged, and None if another version wrote it, so that it is not
/// replaced.
pub fn read_json<T: DeserializeOwned + Default>(path: &Path, version: u32) -> Option<T> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let bytes = read_bytes(path).unwrap_or_default();
    let is_ours = serde_json::from_slice::<Header>(&bytes).map_or(true, |header| header.version == version);
    is_ours.then(|| serde_json::from_slice(&bytes).unwrap_or_default())
}
