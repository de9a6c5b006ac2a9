//! The files that a running script sees: folders and archives, laid together as one tree that is only read.
//!
//! A file's *name* is its place in the tree, with `/` between its parts, and is matched without regard to ASCII case.
//! Its *path* is where it lies.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::archive::{Archives, Entries, split_at_archive};
use super::{
    Access, Diagnostic, Result, file_name, files_under, has_ending, normalise, read_bytes, real_path, with_slashes,
};

/// A folder or an archive, and where its files appear.
pub struct Mount {
    /// Empty, or ending in `/`.
    pub at: String,
    pub path: PathBuf,
    /// The entries of every `.vl2` below it appear beside its own files. If not, `A/b.zip` appears as `A/b/`.
    pub is_overlay: bool,
}

#[derive(Clone)]
pub struct Found {
    pub name: String,
    pub path: PathBuf,
}

/// Why a name leads to no file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Miss {
    #[error("there is no such file under the script root")]
    Absent,
    #[error("it lies outside the script root")]
    Outside,
    #[error("the session does not know it, and it lies outside the folders that you named; add --source-root")]
    Foreign,
}

/// By their names in lower case.
type Index = BTreeMap<String, Found>;

#[derive(Default)]
pub struct FileTree {
    /// The first that has a file wins, but any loose file beats any that is packed.
    mounts: Vec<Mount>,
    access: Option<Access>,
    archives: RefCell<Archives>,
    /// The entries of the archives that are mounted, or lie in an overlay.
    packed: OnceCell<Index>,
    all: OnceCell<Vec<Found>>,
    /// Positions in `all`.
    by_stem: OnceCell<FxHashMap<String, Vec<usize>>>,
    ignored: RefCell<FxHashSet<PathBuf>>,
    warnings: RefCell<Vec<Diagnostic>>,
}

impl FileTree {
    pub fn new(mut mounts: Vec<Mount>, access: Option<Access>) -> Self {
        let mut seen = FxHashSet::default();
        mounts.retain(|mount| seen.insert((mount.at.clone(), real_path(&mount.path))));
        Self { mounts, access, ..Self::default() }
    }

    /// `name` has no part that is empty, `.` or `..`. Only a listing walks the folders, which may be huge.
    pub fn find(&self, name: &str) -> Result<Found, Miss> {
        let mut loose = self.holders(name).filter_map(|(mount, rest)| Some((mount, on_disk(&mount.path, rest)?)));
        let found = match loose.next() {
            Some((mount, path)) => mount.holding(&path)?,
            None => self.find_packed(name).ok_or(Miss::Absent)?,
        };
        if self.allows(&found) { Ok(found) } else { Err(Miss::Foreign) }
    }

    /// In name order, and without hidden files.
    pub fn all(&self) -> &[Found] {
        self.all.get_or_init(|| {
            let (mut loose, mut packed, mut taken) = (Index::new(), self.packed().clone(), FxHashSet::default());
            for mount in &self.mounts {
                let (real, above) = (real_path(&mount.path), loose.keys().cloned().collect::<FxHashSet<_>>());
                // A mod may lie within the root, and is then listed once.
                let is_new = |found: &Found| taken.insert((&mount.at, real.join(&found.name[mount.at.len()..])));
                for found in mount.files().filter(is_new) {
                    if !mount.is_overlay && has_ending(&found.path, "zip") {
                        self.add_entries(
                            &found.path,
                            &format!("{}/", &found.name[..found.name.len() - 4]),
                            &mut packed,
                        );
                    }
                    match found.name.to_ascii_lowercase() {
                        key if above.contains(&key) => {}
                        // Two in one folder differ only in case.
                        key if loose.contains_key(&key) => drop(loose.insert(format!("{key}\0{}", found.name), found)),
                        key => drop(loose.insert(key, found)),
                    }
                }
            }
            packed.append(&mut loose);
            packed.into_values().filter(|found| self.allows(found)).collect()
        })
    }

    /// The files whose names, up to the first dot and in any case, are the same as `name`.
    pub fn with_stem_of(&self, name: &str) -> impl Iterator<Item = &Found> {
        let stem = |name: &str| name.split('.').next().unwrap_or(name).to_ascii_lowercase();
        let by_stem = self.by_stem.get_or_init(|| {
            let mut by_stem = FxHashMap::<_, Vec<_>>::default();
            for (at, found) in self.all().iter().enumerate() {
                by_stem.entry(stem(&file_name(&found.path))).or_default().push(at);
            }
            by_stem
        });
        by_stem.get(&stem(name)).into_iter().flatten().map(|&at| &self.all()[at])
    }

    /// The name of a file that the user gave by its path, if it is in the tree.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        let Some((archive, entry)) = split_at_archive(path) else {
            return self.mounts.iter().find_map(|mount| mount.holding(path).ok()).map(|found| found.name);
        };
        self.mounts.iter().find_map(|mount| {
            let own = mount.holding(archive).ok()?.name;
            let is_flat = mount.is_overlay || mount.path.is_file();
            Some(if is_flat { mount.at.clone() + &entry } else { format!("{}/{entry}", own.rsplit_once('.')?.0) })
        })
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        match split_at_archive(path) {
            Some((archive, entry)) => self.archives.borrow_mut().read(archive, &entry),
            None => read_bytes(path),
        }
    }

    /// One for each archive that could not be read, since this was last asked.
    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        self.warnings.take()
    }

    fn allows(&self, found: &Found) -> bool {
        self.access.as_ref().is_none_or(|access| access.allows(&found.path))
    }

    /// The mounts that a name lies under, each with the rest of that name.
    fn holders<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a Mount, &'a str)> {
        self.mounts.iter().filter_map(|mount| {
            let (at, rest) = name.split_at_checked(mount.at.len())?;
            at.eq_ignore_ascii_case(&mount.at).then_some((mount, rest))
        })
    }

    fn find_packed(&self, name: &str) -> Option<Found> {
        let zipped = |(mount, rest): (&Mount, &str)| {
            rest.rmatch_indices('/').filter(|_| !mount.is_overlay).find_map(|(at, _)| {
                let archive = mount.holding(&on_disk(&mount.path, &format!("{}.zip", &rest[..at]))?).ok()?;
                let (entry, _) = self.entries(&archive.path)?.get(&rest[at + 1..].to_ascii_lowercase())?.clone();
                Some(Found {
                    name: format!("{}/{entry}", archive.name.rsplit_once('.')?.0),
                    path: archive.path.join(entry),
                })
            })
        };
        self.packed().get(&name.to_ascii_lowercase()).cloned().or_else(|| self.holders(name).find_map(zipped))
    }

    fn packed(&self) -> &Index {
        self.packed.get_or_init(|| {
            let mut index = Index::new();
            for mount in self.mounts.iter().rev() {
                if mount.path.is_file() {
                    self.add_entries(&mount.path, &mount.at, &mut index);
                } else if mount.is_overlay {
                    let mut archives: Vec<_> = mount.files().filter(|found| has_ending(&found.path, "vl2")).collect();
                    archives.sort_by_cached_key(|archive| archive.name.to_ascii_lowercase());
                    archives.iter().for_each(|archive| self.add_entries(&archive.path, &mount.at, &mut index));
                }
            }
            index
        })
    }

    /// An entry replaces one of the same name in the index.
    fn add_entries(&self, archive: &Path, at: &str, index: &mut Index) {
        for (entry, _) in self.entries(archive).iter().flat_map(|entries| entries.values()) {
            let name = format!("{at}{entry}");
            index.insert(name.to_ascii_lowercase(), Found { name, path: archive.join(entry) });
        }
    }

    fn entries(&self, archive: &Path) -> Option<Rc<Entries>> {
        let entries = self.archives.borrow_mut().entries(archive);
        if let Err(error) = &entries
            && self.ignored.borrow_mut().insert(archive.into())
        {
            self.warnings.borrow_mut().push(Diagnostic::warning(error.message()));
        }
        entries.ok()
    }
}

impl Mount {
    /// At the top of the tree.
    pub fn plain(path: &Path) -> Self {
        Self { at: String::new(), path: path.into(), is_overlay: false }
    }

    /// Follows links, so that a file has one name, and none leads out.
    fn holding(&self, path: &Path) -> Result<Found, Miss> {
        let real = path.canonicalize().map_err(|_| Miss::Absent)?;
        Ok(self.file(real.strip_prefix(real_path(&self.path)).map_err(|_| Miss::Outside)?))
    }

    fn file(&self, within: &Path) -> Found {
        Found { name: self.at.clone() + &with_slashes(within), path: self.path.join(within) }
    }

    fn files(&self) -> impl Iterator<Item = Found> {
        let folder = normalise(&self.path);
        let files = if folder.is_dir() { files_under(&folder) } else { Vec::new() };
        files.into_iter().filter_map(move |path| {
            let within = path.strip_prefix(&folder).unwrap_or(&path);
            if path.is_symlink() { self.holding(&path).ok() } else { Some(self.file(within)) }
        })
    }
}

/// The file with a name below a folder.
pub fn on_disk(folder: &Path, name: &str) -> Option<PathBuf> {
    in_any_case(folder, name).filter(|path| path.is_file())
}

/// A file or a folder. The exact spelling wins over others, and among those the first in name order.
pub fn in_any_case(folder: &Path, name: &str) -> Option<PathBuf> {
    let within = |folder: PathBuf, part: &str| {
        Some(folder.join(part)).filter(|exact| exact.exists()).or_else(|| {
            let names = Path::new(".").join(&folder).read_dir().ok()?.flatten().map(|entry| entry.file_name());
            names.filter(|name| name.eq_ignore_ascii_case(part)).min().map(|name| folder.join(name))
        })
    };
    name.split('/').try_fold(folder.into(), within)
}
