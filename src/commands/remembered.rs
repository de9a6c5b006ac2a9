//! Breakpoints and displays, remembered from one interactive run of a program to the next.
//!
//! This is a convenience: where it cannot be kept, debugging goes on without a word.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use md5::{Digest, Md5};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::storage;
use crate::debugger::{Debugger, Preferences, Target, Trigger};
use crate::source::{hex, plural, real_path, write_files};

pub struct Remembered {
    path: PathBuf,
    /// As this instance last read or wrote them. Only its changes since then go into the file.
    kept: Preferences,
    written: Option<Instant>,
}

#[derive(Serialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    preferences: Preferences,
}

impl Remembered {
    const VERSION: u32 = 1;

    /// Sets up again what the last run left, and says so in `notes`.
    pub fn load(debugger: &mut Debugger, notes: &mut Vec<String>) -> Option<Self> {
        let mut program = Md5::new();
        for path in &debugger.project().recipe.paths {
            program.update(path.canonicalize().ok()?.as_os_str().as_encoded_bytes());
        }
        let path = storage::folder()?.join("programs").join(hex(&program.finalize())).with_extension("json");
        let kept = storage::read_json::<Preferences>(&path, Self::VERSION)?;
        notes.extend(debugger.adopt_preferences(kept.clone()));
        let (points, displays) = (debugger.breakpoints().len(), debugger.displays.len());
        let counts = [(points, "breakpoint"), (displays, "display")].into_iter().filter(|(count, _)| *count > 0);
        let counts: Vec<_> = counts.map(|(count, noun)| plural(count, noun)).collect();
        notes.extend((!counts.is_empty()).then(|| format!("Remembered from last time: {}.", counts.join(" and "))));
        Some(Self { path, kept, written: None })
    }

    /// Saves often enough that a killed run loses nothing that a person typed, but not after each line of a file.
    pub fn save_throttled(&mut self, debugger: &Debugger) {
        if self.written.is_none_or(|written| written.elapsed() > Duration::from_millis(200)) {
            self.save(debugger);
        }
    }

    /// Writes what has changed, and leaves what other instances have written meanwhile.
    pub fn save(&mut self, debugger: &Debugger) {
        let ours = persistent_preferences(debugger);
        if ours == self.kept {
            return;
        }
        let _turn = storage::lock();
        if let Some(mut preferences) = storage::read_json::<Preferences>(&self.path, Self::VERSION) {
            merge(&mut preferences.breakpoints, &self.kept.breakpoints, &ours.breakpoints);
            merge(&mut preferences.displays, &self.kept.displays, &ours.displays);
            let json = serde_json::to_vec_pretty(&Stored { version: Self::VERSION, preferences }).unwrap_or_default();
            let _ = write_files([(&*self.path, &*json)]);
        }
        (self.kept, self.written) = (ours, Some(Instant::now()));
    }
}

/// Applies the difference between `before` and `after` to `stored`.
fn merge<T: Clone + PartialEq>(stored: &mut Vec<T>, before: &[T], after: &[T]) {
    stored.retain(|item| after.contains(item) || !before.contains(item));
    let added: Vec<_> = after.iter().filter(|item| !before.contains(item) && !stored.contains(item)).cloned().collect();
    stored.extend(added);
}

/// Leaves out what only makes sense in this run.
fn persistent_preferences(debugger: &Debugger) -> Preferences {
    let mut preferences = debugger.preferences();
    preferences.breakpoints.retain(|spec| !spec.temporary && !matches!(spec.trigger, Trigger::At(Target::Offset(_))));
    // This runs after each command, and many breakpoints share a file.
    let mut real = FxHashMap::<PathBuf, _>::default();
    for spec in &mut preferences.breakpoints {
        spec.ignore = 0;
        // Another instance may have been started from another folder.
        if let Trigger::At(target) = &mut spec.trigger {
            target.rename_file(|path| real.entry(path.into()).or_insert_with(|| real_path(path)).clone());
        }
    }
    preferences
}
