//! The panes that the user has hidden or resized, remembered for stories and for other scripts.
//!
//! This is a convenience: where it cannot be kept, debugging goes on without a word.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::panes::Kind;
use crate::commands::storage;
use crate::source::write_files;

const VERSION: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Arrangement {
    pub hidden: BTreeSet<Kind>,
    /// The width of the right column.
    pub width: Option<Share>,
    pub heights: BTreeMap<Kind, Share>,
}

/// Thousandths of the screen, so that it holds in a window of another size.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Share(u16);

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(default)]
    story: Arrangement,
    #[serde(default)]
    script: Arrangement,
}

impl Share {
    pub fn new(part: u16, whole: u16) -> Self {
        Self((u32::from(part.min(whole)) * 1000).div_ceil(whole.max(1).into()) as u16)
    }

    pub fn of(self, whole: u16) -> u16 {
        (u32::from(self.0.min(1000)) * u32::from(whole) / 1000) as u16
    }
}

impl Arrangement {
    pub fn path() -> Option<PathBuf> {
        Some(storage::folder()?.join("layout.json"))
    }

    pub fn read(path: &Path, is_story: bool) -> Self {
        let stored: Stored = storage::read_json(path, VERSION).unwrap_or_default();
        if is_story { stored.story } else { stored.script }
    }

    pub fn write(&self, path: &Path, is_story: bool) {
        let Some(mut stored) = storage::read_json::<Stored>(path, VERSION) else { return };
        *if is_story { &mut stored.story } else { &mut stored.script } = self.clone();
        let json = serde_json::to_vec_pretty(&Stored { version: VERSION, ..stored }).unwrap_or_default();
        let _ = write_files([(path, &*json)]);
    }
}

/// For the fuzzer: lays the screen out as a file says. False if it says nothing.
#[cfg(any(test, fuzzing))]
pub fn lay_out_stored(path: &Path) -> bool {
    use super::layout::{Layout, Needs};
    let arrangements = [true, false].map(|is_story| Arrangement::read(path, is_story));
    for (arrangement, size) in
        arrangements.iter().flat_map(|each| [(56, 15), (80, 24), (160, 45)].map(|size| (each, size)))
    {
        let layout = Layout::new(size.into(), &Needs { rows: [3; _], ..Needs::new(false, arrangement) }, arrangement);
        assert!(!layout.slots.is_empty() && layout.slots.iter().all(|slot| slot.area.bottom() <= layout.prompt.y + 1));
    }
    arrangements.iter().any(|arrangement| *arrangement != Arrangement::default())
}
