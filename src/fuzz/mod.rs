//! What the fuzzers do with an input. `cargo fuzz` drives it from `.fuzz`, and `cargo test` briefly.
//!
//! A target takes a copy of the frozen samples, puts the input in the place of one file, and uses the
//! result as a person would. An error is a fine outcome. A panic or a broken promise is a finding.

mod editor;
mod targets;
#[cfg(test)]
mod tests;
mod tour;

use std::fs;
use std::path::{Path, PathBuf};

use crate::lang;
use crate::project::{Attachment, Recipe};
use crate::source::files_under;
use crate::vm::Settings;
use targets::{TARGETS, Target};

/// One target, and the folder that it works in.
pub struct Rig {
    target: &'static Target,
    folder: PathBuf,
}

impl Rig {
    /// Fills the folder with the samples.
    pub fn new(name: &str, folder: &Path) -> Self {
        let target = TARGETS.iter().find(|target| target.name == name).expect("there is such a target");
        let rig = Self { target, folder: folder.into() };
        for (samples, copy) in [("tests/formats/v1", ""), ("demos/village-fair", "fair"), ("tests/yarnc/v3", "yarnc")] {
            let samples = repository(samples);
            for path in files_under(&samples) {
                rig.write(Path::new(copy).join(path.strip_prefix(&samples).unwrap()), &fs::read(&path).unwrap());
            }
        }
        for name in ["game.yarnproject", "de.csv"] {
            rig.write(format!("yarn/{name}"), &fs::read(repository("tests/fuzz/seeds").join(name)).unwrap());
        }
        rig.write("inn.yarn", &fs::read(repository("tests/recorder/inn3.yarn")).unwrap());
        rig
    }

    /// Inputs that the target accepts, to start from.
    pub fn seeds(&self) -> Vec<Vec<u8>> {
        let folders = [
            "tests/formats",
            "tests/jacquard",
            "tests/yarnc",
            "tests/traces",
            "tests/dso",
            "tests/engines",
            "tests/fuzz/seeds",
            "demos",
        ];
        let files = folders.into_iter().flat_map(|folder| files_under(&repository(folder)));
        let files = files.filter(|path| path.to_string_lossy().ends_with(self.target.ending));
        files.map(|path| fs::read(path).unwrap()).collect()
    }

    /// Panics on a finding.
    pub fn feed(&self, data: &[u8]) {
        self.accepts(data);
    }

    fn accepts(&self, data: &[u8]) -> bool {
        (self.target.feed)(self, data).map_err(|error| error.render(true)).is_ok()
    }

    fn write(&self, name: impl AsRef<Path>, data: &[u8]) -> PathBuf {
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, data).unwrap();
        path
    }

    /// With limits low enough for a thousand runs a second.
    fn recipe(&self, file: impl AsRef<Path>) -> Recipe {
        Recipe {
            paths: vec![self.folder.join(file)],
            host: Attachment::File(self.folder.join("host.toml")),
            settings: Settings { max_steps: Some(2000), max_memory: 1 << 20, ..Settings::default() },
            ..Recipe::default()
        }
    }

    /// The sample of the first language that the input names.
    fn sample_for(&self, data: &[u8]) -> Recipe {
        let text = String::from_utf8_lossy(data);
        let named = lang::ALL.iter().filter_map(|language| Some((text.find(language.name())?, *language)));
        let language = named.min_by_key(|(at, _)| *at).map_or(lang::ALL[0], |(_, language)| language);
        self.recipe(format!("{}/game{}", language.name(), language.endings()[0]))
    }
}

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
