//! Breakpoints and displays, remembered from one interactive run of a program to the next.
//!
//! This is a convenience: where it cannot be kept, debugging goes on without a word.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use directories::ProjectDirs;
use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};

use crate::debugger::{Debugger, Preferences, Target, Trigger};
use crate::source::{hex, plural, read_bytes, write_files};

pub struct Memory {
    path: PathBuf,
    kept: Preferences,
    written: Option<Instant>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    preferences: Preferences,
}

impl Memory {
    const VERSION: u32 = 1;

    /// Sets up again what the last run left, and says so in `notes`.
    pub fn recall(debugger: &mut Debugger, notes: &mut Vec<String>) -> Option<Self> {
        let mut program = Md5::new();
        for path in &debugger.project().recipe.paths {
            program.update(path.canonicalize().ok()?.as_os_str().as_encoded_bytes());
        }
        let folder = ProjectDirs::from("", "", "scriptdbg")?.data_local_dir().join("programs");
        let path = folder.join(hex(&program.finalize())).with_extension("json");
        if let Some(stored) = read_bytes(&path).ok().and_then(|bytes| serde_json::from_slice::<Stored>(&bytes).ok()) {
            // What a newer scriptdbg wrote is left for it.
            if stored.version != Self::VERSION {
                return None;
            }
            notes.extend(debugger.adopt_preferences(stored.preferences));
            let (points, displays) = (debugger.breakpoints().len(), debugger.displays.len());
            let counts = [(points, "breakpoint"), (displays, "display")].into_iter().filter(|(count, _)| *count > 0);
            let counts: Vec<_> = counts.map(|(count, noun)| plural(count, noun)).collect();
            notes.extend((!counts.is_empty()).then(|| format!("Remembered from last time: {}.", counts.join(" and "))));
        }
        Some(Self { path, kept: lasting(debugger), written: None })
    }

    /// Keeps pace with a person, so that even a killed run loses nothing, but not with a file of commands.
    pub fn keep_up(&mut self, debugger: &Debugger) {
        if self.written.is_none_or(|written| written.elapsed() > Duration::from_millis(200)) {
            self.keep(debugger);
        }
    }

    /// Writes them if they have changed.
    pub fn keep(&mut self, debugger: &Debugger) {
        let preferences = lasting(debugger);
        if preferences != self.kept {
            self.kept = preferences.clone();
            let json = serde_json::to_vec_pretty(&Stored { version: Self::VERSION, preferences }).unwrap_or_default();
            let _ = write_files([(&*self.path, &*json)]);
            self.written = Some(Instant::now());
        }
    }
}

/// Leaves out what only makes sense in this run.
fn lasting(debugger: &Debugger) -> Preferences {
    let mut preferences = debugger.preferences();
    preferences.breakpoints.retain(|spec| !spec.temporary && !matches!(spec.trigger, Trigger::At(Target::Offset(_))));
    preferences.breakpoints.iter_mut().for_each(|spec| spec.ignore = 0);
    preferences
}
