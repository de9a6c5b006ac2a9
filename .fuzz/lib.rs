//! Joins libFuzzer to the target of the same name in `src/fuzz`.

use std::fs;
use std::path::Path;

pub use libfuzzer_sys;
pub use scriptdbg::fuzz::Rig;

/// Also puts the target's seeds in its corpus, which libFuzzer has not read yet.
pub fn rig(name: &str) -> Rig {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (rig, corpus) = (Rig::new(name, &here.join("target/scratch").join(name)), here.join("corpus").join(name));
    fs::create_dir_all(&corpus).unwrap();
    for (number, seed) in rig.seeds().iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
    rig
}

#[macro_export]
macro_rules! target {
    () => {
        static RIG: std::sync::LazyLock<$crate::Rig> = std::sync::LazyLock::new(|| $crate::rig(env!("CARGO_BIN_NAME")));

        $crate::libfuzzer_sys::fuzz_target!(init: std::sync::LazyLock::force(&RIG), |data: &[u8]| RIG.feed(data));
    };
}
