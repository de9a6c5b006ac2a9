//! Zip archives, whose entries go by paths such as `Add-Ons/Wand.zip/server.cs`.

use std::cell::RefCell;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use zip::ZipArchive;
use zip::result::ZipError;

use super::disk::{LFS_POINTER, reason, unreadable};
use super::{Result, has_ending, is_lfs_pointer, real_path};

const MAX_ENTRIES: usize = 100_000;
const MAX_ENTRY_BYTES: u64 = 64 << 20;
const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// A game may have more archives than a process may have open files.
const MOST_OPEN: usize = 32;

/// The name of each entry, with its index, by that name in lower case.
pub type Entries = IndexMap<String, (String, usize)>;

/// The archives that have been opened, with their listings.
#[derive(Default)]
pub struct Archives {
    entries: FxHashMap<PathBuf, Result<Rc<Entries>>>,
    open: FxHashMap<PathBuf, ZipArchive<BufReader<File>>>,
}

/// The archive and the entry that a path stands for, if it goes on below a file.
pub fn split_at_archive(path: &Path) -> Option<(&Path, String)> {
    let archive = path.ancestors().skip(1).find(|start| start.is_file()).filter(|file| is_archive(file))?;
    Some((archive, path.strip_prefix(archive).ok()?.to_string_lossy().replace('\\', "/")))
}

/// The latest archive stays open while it is unchanged, since reading its directory for each entry would be quadratic.
pub fn read_entry(archive: &Path, entry: &str) -> Result<Vec<u8>> {
    type Stamp = (PathBuf, u64, Option<SystemTime>);
    thread_local!(static LATEST: RefCell<(Option<Stamp>, Archives)> = RefCell::default());
    let stamp = archive.metadata().ok().map(|file| (real_path(archive), file.len(), file.modified().ok()));
    LATEST.with_borrow_mut(|latest| {
        if latest.0 != stamp {
            *latest = (stamp, Archives::default());
        }
        latest.1.read(archive, entry)
    })
}

pub fn is_archive(path: &Path) -> bool {
    has_ending(path, "zip") || has_ending(path, "vl2")
}

impl Archives {
    pub fn entries(&mut self, archive: &Path) -> Result<Rc<Entries>> {
        if let Some(known) = self.entries.get(archive) {
            return known.clone();
        }
        let listed = self.zip(archive).and_then(list).map(Rc::new).map_err(|why| unreadable(archive, &why));
        self.entries.insert(archive.into(), listed.clone());
        listed
    }

    pub fn read(&mut self, archive: &Path, entry: &str) -> Result<Vec<u8>> {
        let found = self.entries(archive)?.get(&entry.to_ascii_lowercase()).cloned();
        let unpack = |(name, _): (String, usize), zip: &mut ZipArchive<_>, index| {
            let (file, mut bytes) = (zip.by_index(index).map_err(unpackable)?, Vec::new());
            // The archive may lie about the size.
            let size = file.size().min(MAX_ENTRY_BYTES);
            let is_same = safe_name(&file.name().map_err(|error| error.to_string())?) == Some(name);
            file.take(size + 1).read_to_end(&mut bytes).map_err(|error| reason(&error))?;
            match bytes.len() as u64 == size {
                true if is_same => Ok(bytes),
                true => Err("the archive has changed since it was opened".into()),
                false => Err(String::from("it is not of the size that the archive gives for it")),
            }
        };
        let found = found.ok_or_else(|| String::from("the archive has no such entry"));
        let read = found.and_then(|found @ (_, index)| unpack(found, self.zip(archive)?, index));
        read.map_err(|why| unreadable(&archive.join(entry), &why))
    }

    fn zip(&mut self, archive: &Path) -> Result<&mut ZipArchive<BufReader<File>>, String> {
        if self.open.len() >= MOST_OPEN && !self.open.contains_key(archive) {
            self.open.clear();
        }
        Ok(match self.open.entry(archive.into()) {
            std::collections::hash_map::Entry::Occupied(open) => open.into_mut(),
            std::collections::hash_map::Entry::Vacant(room) => room.insert(open(archive)?),
        })
    }
}

fn open(archive: &Path) -> Result<ZipArchive<BufReader<File>>, String> {
    let (mut file, mut head) = (File::open(archive).map_err(|error| reason(&error))?, [0; LFS_POINTER.len()]);
    if file.read_exact(&mut head).is_ok() && is_lfs_pointer(&head) {
        return Err("it is only a pointer of Git LFS; fetch it with `git lfs pull`".into());
    }
    ZipArchive::new(BufReader::new(file)).map_err(|_| "it is cut short or damaged, or is no zip archive".into())
}

fn unpackable(error: ZipError) -> String {
    match error {
        ZipError::CompressionMethodNotSupported(_) => "it is not packed with Deflate; zip it again with that".into(),
        other => other.to_string(),
    }
}

fn list(zip: &mut ZipArchive<BufReader<File>>) -> Result<Entries, String> {
    if zip.len() > MAX_ENTRIES {
        return Err(format!("it has more than the limit of {MAX_ENTRIES} entries"));
    }
    let (mut entries, mut unpacked) = (Entries::default(), 0_u64);
    for index in 0..zip.len() {
        let file = zip.by_index_raw(index).map_err(|_| "it is cut short or damaged")?;
        let name = file.name().ok().and_then(|name| safe_name(&name));
        let Some(name) = name.filter(|_| !file.is_symlink()) else { continue };
        unpacked = unpacked.saturating_add(file.size());
        if file.size() > MAX_ENTRY_BYTES {
            return Err(format!("its {name} unpacks to more than the limit of {} MiB", MAX_ENTRY_BYTES >> 20));
        } else if unpacked > MAX_UNPACKED_BYTES {
            return Err(format!("it unpacks to more than the limit of {} MiB", MAX_UNPACKED_BYTES >> 20));
        }
        entries.insert(name.to_ascii_lowercase(), (name, index));
    }
    Ok(entries)
}

/// None for a folder, for what macOS adds, and for a name that would lead out of the archive.
fn safe_name(name: &str) -> Option<String> {
    let parts: Vec<_> = name.split(['/', '\\']).filter(|part| *part != ".").collect();
    let is_plain =
        |part: &&str| !["", "..", "__MACOSX"].contains(part) && !part.starts_with("._") && !part.contains(':');
    (!parts.is_empty() && parts.iter().all(is_plain)).then(|| parts.join("/"))
}
