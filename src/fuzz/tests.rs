//! A brief, seeded run of every target.

use std::fs;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use super::targets::TARGETS;
use super::{Rig, repository};

#[derive(Clone, Debug)]
enum Damage {
    Overwrite(Index, u8),
    Cut(Index, usize),
    Copy { from: Index, to: Index, length: usize },
}

impl Damage {
    fn any() -> impl Strategy<Value = Self> {
        let (place, length) = (any::<Index>, || 1..24_usize);
        prop_oneof![
            (place(), any::<u8>()).prop_map(|(at, byte)| Self::Overwrite(at, byte)),
            (place(), length()).prop_map(|(at, length)| Self::Cut(at, length)),
            (place(), place(), length()).prop_map(|(from, to, length)| Self::Copy { from, to, length }),
        ]
    }

    fn apply(&self, data: &mut Vec<u8>) {
        let size = data.len();
        let span = |at: &Index, length: usize| at.index(size + 1)..size.min(at.index(size + 1) + length);
        let (place, new) = match self {
            Self::Overwrite(at, byte) => (span(at, 1), vec![*byte]),
            Self::Cut(at, length) => (span(at, *length), Vec::new()),
            Self::Copy { from, to, length } => (span(to, 0), data[span(from, *length)].to_vec()),
        };
        data.splice(place, new);
    }
}

fn with_each_rig(check: impl Fn(&Rig)) {
    for target in TARGETS {
        let folder = tempfile::tempdir().unwrap();
        check(&Rig::new(target.name, folder.path()));
    }
}

#[test]
fn damaged_seeds_break_no_reader() {
    with_each_rig(|rig| {
        let seeds = rig.seeds();
        // Each is fed as it is, since some are there because they once found a fault.
        let accepted = seeds.iter().filter(|seed| rig.accepts(seed)).count();
        assert!(accepted > 0, "{} accepts none of its seeds", rig.target.name);
        let config = crate::seeded::config();
        let inputs = (any::<Index>(), proptest::collection::vec(Damage::any(), 1..4));
        let outcome =
            TestRunner::new(ProptestConfig { cases: config.cases / 8, ..config }).run(&inputs, |(seed, damage)| {
                let mut data = seed.get(&seeds).clone();
                damage.iter().for_each(|damage| damage.apply(&mut data));
                rig.feed(&data);
                Ok(())
            });
        assert!(outcome.is_ok(), "{}: {outcome:?}", rig.target.name);
    });
}

#[test]
fn every_target_is_known_to_cargo_fuzz() {
    let manifest: toml::Table = fs::read_to_string(repository(".fuzz/Cargo.toml")).unwrap().parse().unwrap();
    let known: Vec<_> = manifest["bin"].as_array().unwrap().iter().map(|bin| bin["name"].as_str().unwrap()).collect();
    assert_eq!(known, TARGETS.iter().map(|target| target.name).collect::<Vec<_>>());
}
