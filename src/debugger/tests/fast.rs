//! What is done for speed changes nothing: the fast path, conditions in place, shared snapshots and searches that skip.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::loops::looping_program;
use super::programs::{Generated, any_program};
use super::{debug, is_over, state, stops};
use crate::debugger::{Cause, Debugger, HitKind, Motion, Silence, Spec, Trigger};
use crate::host::Target;
use crate::vm::{Tally, Time};

/// The visible state, the tally, and the heap's size, which decides when garbage is collected and so which handles a
/// replay gives out.
fn whole_state(debugger: &mut Debugger) -> (String, usize, Vec<u64>) {
    let vm = debugger.game.vm();
    let (bytes, mut counts) = (vm.state().bytes(), Vec::from_iter(vm.tally().into_iter().flat_map(Tally::counts)));
    counts.resize(debugger.game.program_code().len(), 0);
    (state(debugger), bytes, counts)
}

/// Runs on the slow path alone.
fn step_to(debugger: &mut Debugger, time: Time) {
    while debugger.time() < time && !is_over(debugger) {
        debugger.forward(Motion::Instruction, &mut Silence);
    }
}

/// Runs in short moves, each of which leaves a snapshot.
fn walk_to(debugger: &mut Debugger, time: Time) {
    while debugger.time() < time && !is_over(debugger) {
        debugger.goto(debugger.time() + 40, &mut Silence);
    }
}

fn config() -> Config {
    // `Config::default` reads PROPTEST_CASES, with which a memory checker asks for fewer.
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { 100 };
    Config { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}

#[test]
fn a_search_skips_to_an_early_write_beside_hot_ones() {
    let entity = "global int early\nglobal hash int table\nglobal array int list\nscript cat { int name; int food }\n\
        main {\ncat pet = spawn(cat)\nint own = 1\nearly = 1\npet.name = 1\ntable[\"a\"] = 1\nlist = [1, 2, 3, 4, 5]\n\
        for (int i = 0; i < 999; i++) { pet.food = i; table[\"b\"] = i; list[4] = i }\n}";
    let torque = "$early[1 + 1] = 1;\n$pet = new ScriptObject(Den) { name = 1; };\n\
        for ($i = 0; $i < 999; $i++) { $early[$i & 1] = $i; $pet.food = $i; }";
    let cases = [
        ("early.gcs", entity, &["early", "own", "pet.name", "table[\"a\"]", "list[0]"][..]),
        ("early.cs", torque, &["$early2", "$pet.name", "Den.name"]),
    ];
    for (file, text, places) in cases {
        let mut debugger = debug(&Generated { file, text: text.into(), ..Generated::default() });
        walk_to(&mut debugger, 4000);
        for place in places {
            let (watch, now) = (debugger.locate(place).unwrap().0, debugger.time());
            let since = debugger.replay_cursor(&mut Silence).unwritten_since(&watch, false, now).ok().unwrap();
            assert!(since < now / 20, "{place}: {since} of {now}");
        }
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_fast_path_equals_the_slow_path(
        program in prop_oneof![1 => any_program(), 2 => looping_program()],
        strides in prop::collection::vec(1..300_u64, 8),
        (counts, stamps) in any::<(bool, bool)>(),
    ) {
        let (mut fast, mut slow) = (debug(&program), debug(&program));
        if counts {
            [&mut fast, &mut slow].into_iter().for_each(Debugger::track_changes);
        }
        // With stamps, the first run of a store takes the slow path.
        if !stamps {
            fast.game.drop_stamps();
        }
        for stride in strides.into_iter().chain([100_000]) {
            fast.goto(fast.time() + stride, &mut Silence);
            step_to(&mut slow, fast.time());
            prop_assert_eq!(whole_state(&mut fast), whole_state(&mut slow));
        }
    }

    #[test]
    fn a_condition_in_place_stops_where_an_evaluation_would_and_leaves_no_trace(
        program in looping_program(),
        picks in prop::collection::vec((0..10_000_usize, 0..100_usize), 1..4),
    ) {
        let [mut armed, mut stepped, mut scout] = [(); 3].map(|()| debug(&program));
        if picks.len() == 2 {
            [&mut armed, &mut stepped].into_iter().for_each(Debugger::track_changes);
        }
        let mut run = stops(&mut scout, Motion::Instruction, false, |debugger| vec![debugger.game.vm().pc()]);
        // Any instruction will do, in the midst of a superinstruction too.
        run.retain(|&pc| scout.game.vm().image().unit_at(pc) == 0);
        for (place, condition) in picks {
            let address = armed.game.vm().image().address(run[place % run.len()]);
            let condition = Some(program.conditions[condition % program.conditions.len()].into());
            let spec = Spec { condition, ..Spec::new(Trigger::At(Target::Offset(address))) };
            prop_assert_eq!(armed.add_breakpoint(spec.clone()).is_ok(), stepped.add_breakpoint(spec).is_ok());
        }
        let hits = |debugger: &Debugger| Vec::from_iter(debugger.stop().hits.iter().map(|hit| (debugger.time(), hit.clone())));
        prop_assert_eq!(stops(&mut armed, Motion::Continue, false, hits), stops(&mut stepped, Motion::Instruction, false, hits));
        prop_assert_eq!(whole_state(&mut armed), whole_state(&mut stepped));
    }

    #[test]
    fn a_snapshot_gives_back_the_state_that_it_was_taken_of(
        program in looping_program(),
        moves in prop::collection::vec((0..3000_u64, 0..8_usize), 12),
    ) {
        let (mut debugger, mut seen) = (debug(&program), std::collections::BTreeMap::new());
        debugger.track_changes();
        for (time, edit) in moves {
            debugger.goto(time, &mut Silence);
            let now = whole_state(&mut debugger);
            prop_assert_eq!(&*seen.entry(debugger.time()).or_insert(now.clone()), &now);
            if let Some(edit) = program.edits.get(edit) {
                drop(debugger.execute(edit, &mut Silence));
                seen.split_off(&debugger.time());
            }
        }
        for (time, known) in seen.iter().rev().chain(&seen) {
            debugger.goto(*time, &mut Silence);
            prop_assert_eq!(&whole_state(&mut debugger), known);
        }
    }

    #[test]
    fn why_skips_no_write(program in looping_program(), (edited, edit) in (0..1500_u64, 0..6_usize), asked in 0..3000_u64) {
        let mut debugger = debug(&program);
        debugger.goto(edited, &mut Silence);
        program.edits.get(edit).map(|edit| debugger.execute(edit, &mut Silence));
        walk_to(&mut debugger, 3000);
        debugger.goto(asked, &mut Silence);
        for place in program.places.iter().chain(program.parts).chain(&["n", "%n"]) {
            // `history` replays the whole run, and skips nothing.
            let Ok((_, history)) = debugger.history(place, &mut Silence) else { continue };
            let (last, now) = (history.last().map(|last| last.time), debugger.time());
            let watch = debugger.locate(place).unwrap().0;
            let since = debugger.replay_cursor(&mut Silence).unwritten_since(&watch, false, now).ok().unwrap();
            prop_assert!(last.unwrap_or(0) <= since, "{place} was written at {last:?}, after {since}");
            let why = debugger.why(place, &mut Silence).unwrap();
            let written = if let Cause::Written(written, _) = why.cause { Some(written) } else { None };
            // `why` tells of a statement that makes an object and stores it only once.
            prop_assert!(watch.has_path() || written.map(|written| written.time) == last, "{place}");
        }
    }

    #[test]
    fn a_watch_sees_on_the_fast_path_what_it_sees_step_by_step(program in looping_program(), pick in 0..100_usize) {
        let places = [program.places, program.parts].concat();
        let [fast, slow] = [Motion::Continue, Motion::Instruction].map(|motion| {
            let mut debugger = debug(&program);
            while debugger.add_breakpoint(Spec::new(Trigger::Watch(places[pick % places.len()].into()))).is_err() {
                debugger.forward(Motion::Step, &mut Silence);
            }
            stops(&mut debugger, motion, false, |debugger| {
                let writes = debugger.stop().hits.iter().filter(|hit| matches!(hit.kind, HitKind::Write(_)));
                writes.map(|hit| (debugger.time(), hit.clone())).collect()
            })
        });
        prop_assert_eq!(fast, slow);
    }
}
