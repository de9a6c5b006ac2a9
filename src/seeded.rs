//! For tests: what the property tests share.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The same cases on every run. `PROPTEST_CASES` asks for more of them.
pub fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() }
}

/// Often empty or repeated, and with any characters at all.
pub fn name() -> impl Strategy<Value = String> {
    let usual = proptest::sample::select(&["", "\0", "int", "$a", "a\0\0b", "../é/旅.txt"][..]).prop_map(String::from);
    prop_oneof![usual, proptest::collection::vec(any::<char>(), 0..6).prop_map(String::from_iter)]
}
