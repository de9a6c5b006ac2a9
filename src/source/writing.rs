//! Writing files whole or not at all, and telling what a file that is in the way holds.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::thread::{Builder, JoinHandle};

use atomic_write_file::AtomicWriteFile;

use super::disk::reason;
use super::{Error, Result, folder_of, follow_links, read_bytes, real_path};

/// How many bytes are gathered for one write.
pub const WRITE_BUFFER: usize = 1 << 18;

/// A kind of file that we write for the user.
#[derive(Clone, Copy)]
pub struct OutputKind {
    /// With its article, as in "a session".
    pub name: &'static str,
    pub sign: Sign,
}

/// How a file of some kind is told from one that a person wrote.
#[derive(Clone, Copy)]
pub enum Sign {
    Opening(&'static [u8]),
    /// A test of the whole file.
    Contents(fn(&[u8]) -> bool),
    /// There is no telling, since people write these too.
    None,
}

impl OutputKind {
    pub fn is_held_by(self, path: &Path) -> bool {
        match self.sign {
            Sign::Opening(opening) => {
                let mut head = vec![0; opening.len()];
                File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok() && head == opening
            }
            Sign::Contents(test) => read_bytes(path).is_ok_and(|bytes| test(&bytes)),
            Sign::None => false,
        }
    }
}

pub struct OutputFile {
    pub path: PathBuf,
    pub kind: OutputKind,
    pub bytes: Vec<u8>,
}

/// Files that are written in full before any replaces an old one, so a failure leaves the old ones whole.
pub struct Staging {
    files: Vec<(PathBuf, JoinHandle<io::Result<AtomicWriteFile>>)>,
    _signals: HeldSignals,
}

impl Staging {
    pub fn begin() -> Self {
        Self { files: Vec::new(), _signals: HeldSignals::hold() }
    }

    /// Writes through a link, and makes the folder if it is missing.
    pub fn add(&mut self, path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let staged = || {
            let target = follow_links(path);
            if target.is_symlink() || (path.exists() && !target.is_file()) {
                return Err(io::Error::other("it is not a regular file"));
            }
            #[cfg(windows)]
            check_replaceable(&target)?;
            fs::create_dir_all(folder_of(&target))?;
            let mut file = BufWriter::with_capacity(WRITE_BUFFER, AtomicWriteFile::open(target)?);
            fill(&mut file)?;
            let file = file.into_inner()?;
            // Waiting for the disk takes as long as making the next file.
            Builder::new().spawn(move || file.sync_all().map(|()| file))
        };
        self.files.push((path.into(), staged().map_err(|error| unwritable(path, &error))?));
        Ok(())
    }

    pub fn commit(mut self) -> Result<()> {
        let mut synced = Vec::new();
        while let Some((path, thread)) = self.files.pop() {
            let file = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            synced.push((file.map_err(|error| unwritable(&path, &error))?, path));
        }
        // The lock keeps two builds from mixing their files. Windows locks no folder, but their stamps still show a mix.
        let folder = synced.first().filter(|_| synced.len() > 1).map(|(_, path)| real_path(folder_of(path)));
        let _turn = folder.and_then(|folder| File::open(folder).ok()).filter(|folder| folder.lock().is_ok());
        let first = synced.pop();
        // A rename waits for the disk to free the old file, so they run in parallel. The first file is the main one, and
        // goes in last, once its companions are in place.
        std::thread::scope(|scope| {
            let spawn =
                |(file, path): (AtomicWriteFile, _)| (Builder::new().spawn_scoped(scope, || file.commit()), path);
            synced.into_iter().map(spawn).collect::<Vec<_>>().into_iter().try_for_each(|(thread, path)| {
                let done =
                    thread.and_then(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
                done.map_err(|error| unwritable(&path, &error))
            })
        })?;
        first.map_or(Ok(()), |(file, path)| file.commit().map_err(|error| unwritable(&path, &error)))
    }
}

/// A staged file removes itself, if the process waits for its thread.
impl Drop for Staging {
    fn drop(&mut self) {
        self.files.drain(..).for_each(|(_, thread)| drop(thread.join()));
    }
}

/// Windows will not replace a file that is read-only, or that another program holds open. Finding that out first keeps a
/// set of files from being replaced in part.
#[cfg(windows)]
fn check_replaceable(path: &Path) -> io::Result<()> {
    use std::os::windows::fs::OpenOptionsExt;
    const DELETE_ACCESS: u32 = 0x1_0000;
    const SHARING_VIOLATION: i32 = 32;
    if path.metadata().is_ok_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only; check it out, or clear that in its properties"));
    }
    match File::options().access_mode(DELETE_ACCESS).open(path) {
        Err(error) if error.raw_os_error() == Some(SHARING_VIOLATION) => {
            Err(io::Error::other("another program has it open; close that, and try again"))
        }
        _ => Ok(()),
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::usage(format!("cannot write {}: {}", path.display(), reason(error)))
}

/// Writes all of the files or none, over whatever is there.
pub fn write_files<'a>(files: impl IntoIterator<Item = (&'a Path, &'a [u8])>) -> Result<()> {
    let mut staging = Staging::begin();
    files.into_iter().try_for_each(|(path, bytes)| staging.add(path, |out| out.write_all(bytes)))?;
    staging.commit()
}

/// While this lives, the signals that end a process wait, for this thread and those that it starts.
pub struct HeldSignals {
    #[cfg(unix)]
    before: Option<nix::sys::signal::SigSet>,
}

impl HeldSignals {
    #[cfg(unix)]
    pub fn hold() -> Self {
        use nix::sys::signal::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SigSet, SigmaskHow};
        let ending = SigSet::from_iter([SIGHUP, SIGINT, SIGQUIT, SIGTERM]);
        Self { before: ending.thread_swap_mask(SigmaskHow::SIG_BLOCK).ok() }
    }

    #[cfg(not(unix))]
    pub fn hold() -> Self {
        Self {}
    }
}

#[cfg(unix)]
impl Drop for HeldSignals {
    fn drop(&mut self) {
        let _ = self.before.map(|before| before.thread_set_mask());
    }
}
