//! Reading and writing users' files, within limits and without losing anything.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::thread::JoinHandle;

use atomic_write_file::AtomicWriteFile;
use encoding_rs::Encoding;

use super::{Diagnostic, Error, Result, SourceFile};

pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// The whole of a regular file or a pipe.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let refuse = |why: String| Error::usage(format!("cannot read {}: {why}", path.display()));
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

#[cfg(unix)]
fn is_pipe(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type())
}

#[cfg(not(unix))]
fn is_pipe(_: &fs::Metadata) -> bool {
    false
}

/// The system's words without its error number.
fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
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
            let warning = Diagnostic::warning(format!("some bytes are not valid {}", used.name()))
                .help("name the file's encoding, as in `--encoding windows-1252`");
            warnings.push(warning.at(&file, at..at + 3));
        }
        file
    }
}

/// Every file below a folder, in name order, leaving out hidden files and folders.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let shown =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(shown);
    let paths = entries.flatten().map(walkdir::DirEntry::into_path).filter(|path| path.is_file());
    paths.map(|path| path.strip_prefix(".").map_or(path.clone(), Path::to_path_buf)).collect()
}

/// Files that are written in full before any replaces an old one, so a failure leaves the old ones whole.
#[derive(Default)]
pub struct Staging(Vec<(PathBuf, JoinHandle<io::Result<AtomicWriteFile>>)>);

impl Staging {
    pub fn add(&mut self, path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let staged = || {
            if path.exists() && !path.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            let mut file = BufWriter::with_capacity(1 << 16, AtomicWriteFile::open(path)?);
            fill(&mut file)?;
            let file = file.into_inner()?;
            // Waiting for the disk takes as long as making the next file.
            std::thread::Builder::new().spawn(move || file.sync_all().map(|()| file))
        };
        self.0.push((path.into(), staged().map_err(|error| unwritable(path, &error))?));
        Ok(())
    }

    pub fn commit(mut self) -> Result<()> {
        let mut synced = Vec::new();
        while let Some((path, thread)) = self.0.pop() {
            let file = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            synced.push((file.map_err(|error| unwritable(&path, &error))?, path));
        }
        synced.into_iter().try_for_each(|(file, path)| file.commit().map_err(|error| unwritable(&path, &error)))
    }
}

/// A staged file removes itself, if the process waits for its thread.
impl Drop for Staging {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|(_, thread)| drop(thread.join()));
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::usage(format!("cannot write {}: {}", path.display(), reason(error)))
}

/// Writes all of the files or none.
pub fn write_files(files: &[(PathBuf, Vec<u8>)]) -> Result<()> {
    let mut staging = Staging::default();
    files.iter().try_for_each(|(path, bytes)| staging.add(path, |out| out.write_all(bytes)))?;
    staging.commit()
}

/// The way from `folder` to `path`, with `/` between its parts on every system.
pub fn relative_to(path: &Path, folder: &Path) -> String {
    let resolved = |path: &Path| {
        let path = Path::new(".").join(path);
        path.canonicalize().or_else(|_| std::path::absolute(&path)).unwrap_or(path)
    };
    // The file's own name stays as it is, even if it is a link.
    let path = resolved(path.parent().unwrap_or(path)).join(path.file_name().unwrap_or_default());
    let folder = resolved(folder);
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(path.components().skip(shared));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
