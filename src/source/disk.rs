//! Reading users' files, within limits.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use encoding_rs::Encoding;
use rustc_hash::FxHashSet;

use super::archive::{read_entry, split_at_archive};
use super::{Diagnostic, Error, Result, SourceFile, folder_of, normalise, real_path};

pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Whether a path may be a regular file or an archive's entry, which never keep a reader waiting.
pub fn is_readable(path: &Path) -> bool {
    path.is_file() || split_at_archive(path).is_some()
}

/// The whole of a regular file, a pipe or an archive's entry.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    if let Some((archive, entry)) = split_at_archive(path) {
        return read_entry(archive, &entry);
    }
    let refuse = |why: String| unreadable(path, &why);
    let too_large = || refuse(format!("it is over the limit of {} MiB", MAX_FILE_BYTES >> 20));
    let metadata = fs::metadata(path).map_err(|error| refuse(reason(&error)))?;
    if !metadata.is_file() && !is_pipe(&metadata) {
        return Err(refuse("it is not a regular file or a pipe".into()));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| refuse(reason(&error)))?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

pub(super) const LFS_POINTER: &[u8] = b"version https://git-lfs";

/// Whether a file is only what Git LFS leaves in place of one that it has not fetched.
pub fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(LFS_POINTER)
}

#[cfg(unix)]
fn is_pipe(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type())
}

#[cfg(not(unix))]
fn is_pipe(_: &fs::Metadata) -> bool {
    false
}

pub(super) fn unreadable(path: &Path, why: &str) -> Error {
    Error::usage(format!("cannot read {}: {why}", path.display()))
}

/// The system's words without its error number.
pub(super) fn reason(error: &io::Error) -> String {
    let words = error.raw_os_error().map_or_else(|| error.to_string(), |code| errno::Errno(code).to_string());
    words.trim_end_matches('.').to_lowercase()
}

/// Reads a text file. See [`SourceFile::decode`].
pub fn read_source(
    path: &Path,
    encoding: Option<&'static Encoding>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Rc<SourceFile>> {
    Ok(SourceFile::decode(path, &read_bytes(path)?, encoding, warnings))
}

impl SourceFile {
    /// A byte-order mark wins over `encoding`. Bytes that do not decode are a warning.
    pub fn decode(
        path: &Path,
        bytes: &[u8],
        encoding: Option<&'static Encoding>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Rc<Self> {
        let (text, used, malformed) = encoding.unwrap_or(encoding_rs::UTF_8).decode(bytes);
        let file = Rc::new(Self::new(path, &text));
        if malformed {
            let at = file.text().find('\u{fffd}').unwrap_or(0);
            let warning = Diagnostic::warning(format!("some bytes are not valid {}", used.name())).help(
                "save it as UTF-8; for a script or a plan, you may name its encoding, as in `--encoding windows-1252`",
            );
            warnings.push(warning.at(&file, at..at + 3));
        }
        file
    }
}

/// Every file below a folder, in name order, leaving out hidden files and folders.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    walk(folder, |_| true).filter(|path| path.is_file()).collect()
}

/// As [`files_under`], with linked folders too, and only in the folders that `enters` lets in.
/// Each folder is walked once, by its own name if it has one here. A link that leads back up is left out.
pub fn files_through_links(folder: &Path, mut enters: impl FnMut(&Path) -> bool) -> Vec<PathBuf> {
    let (mut files, mut seen, top) = (Vec::new(), FxHashSet::default(), real_path(folder));
    let mut waiting = VecDeque::from([normalise(folder)]);
    while let Some(start) = waiting.pop_front() {
        if !seen.insert(real_path(&start)) {
            continue;
        }
        let mut links = Vec::new();
        for path in walk(&start, |inner| enters(inner) && seen.insert(real_path(inner))) {
            if path.is_file() {
                files.push(path);
            } else if path != start && path.is_symlink() && path.is_dir() {
                links.push(path);
            }
        }
        let leads_up =
            |link: &Path| [&top, &real_path(folder_of(link))].iter().any(|at| at.starts_with(real_path(link)));
        waiting.extend(links.into_iter().filter(|link| !leads_up(link) && enters(link)));
    }
    files.sort();
    files
}

/// All that is not hidden, in name order. It follows no link but `folder` itself.
fn walk(folder: &Path, mut enters: impl FnMut(&Path) -> bool) -> impl Iterator<Item = PathBuf> {
    let plain = |path: &Path| path.strip_prefix(".").unwrap_or(path).to_path_buf();
    let shown = move |entry: &walkdir::DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0 || (!is_hidden && (!entry.file_type().is_dir() || enters(&plain(entry.path()))))
    };
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(shown);
    entries.flatten().map(move |entry| plain(entry.path()))
}
