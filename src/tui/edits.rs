//! Noticing that a file of the program has been saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use crate::bytecode::Program;
use crate::debugger::Debugger;

#[derive(Default)]
pub struct FileWatcher {
    /// The program whose files are watched. A reload replaces it.
    program: Option<Rc<Program>>,
    /// How many files of code there were by then, since a script may load more.
    files: usize,
    times: BTreeMap<PathBuf, Option<SystemTime>>,
    saved: Option<PathBuf>,
}

impl FileWatcher {
    /// A file that is newer than the program.
    pub fn saved(&self) -> Option<&Path> {
        self.saved.as_deref()
    }

    /// Starts to watch any file that the program has gained.
    pub fn follow(&mut self, debugger: &Debugger) {
        let (project, files) = (debugger.project(), debugger.code().files());
        if !self.program.as_ref().is_some_and(|known| Rc::ptr_eq(known, &project.setup.program)) {
            *self = Self { program: Some(project.setup.program.clone()), ..Self::default() };
        } else if self.files == files.len() {
            return;
        }
        self.files = files.len();
        let loaded = files.iter().filter_map(|file| Some(file.source.as_ref()?.path().to_path_buf()));
        for path in project.inputs().into_iter().chain(loaded) {
            self.times.entry(path).or_insert_with_key(|path| modified(path));
        }
    }

    /// Looks at the disk, and says whether [`Self::saved`] has changed.
    pub fn check(&mut self) -> bool {
        // An editor may take a file away for a moment as it saves.
        let is_saved = |path: &Path, time| path.is_file() && modified(path) != time;
        let saved = self.times.iter().find(|(path, time)| is_saved(path, **time)).map(|(path, _)| path.clone());
        std::mem::replace(&mut self.saved, saved) != self.saved
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}
