//! Properties of time travel, over generated programs and random walks of commands.

mod fast;
mod games;
mod loops;
mod model;
mod programs;
mod questions;
mod sessions;
mod threads;

use std::collections::BTreeMap;
use std::rc::Rc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Cause, Debugger, Group, HitKind, Listener, Motion, Reason, Silence, Spec, Trigger};
use crate::host::{Entry, Game, Halt, Need, Route};
use crate::project::{Project, Recipe};
use crate::source::SourceFile;
use crate::vm::{Settings, Time};
use programs::{Generated, any_program, program_with_parts};

/// Enough for any generated story.
fn choices() -> Vec<usize> {
    [1, 2, 2].repeat(20)
}

fn project(program: &Generated) -> Project {
    // A small heap, so that garbage is collected many times. Code that is loaded counts towards it.
    let max_memory = match program.file {
        _ if !program.late.is_empty() => 1 << 20,
        _ if program.engine.is_some() => 1 << 20,
        "threads.gcs" | "loop.cs" => 24 << 10,
        _ => 6 << 10,
    };
    let recipe = Recipe {
        settings: Settings { max_memory, ..Settings::default() },
        engine: program.engine.map(String::from),
        ..Recipe::default()
    };
    Project::from_sources(recipe, vec![Rc::new(SourceFile::new(program.file, &program.text))]).unwrap()
}

fn debug(program: &Generated) -> Debugger {
    let mut debugger = Debugger::new(project(program)).unwrap();
    debugger.begin(&mut Silence);
    debugger.script(Route { choices: choices(), ..Route::default() });
    debugger
}

/// All that the user can see of the program's state.
fn state(debugger: &mut Debugger) -> String {
    let mut text = format!("frame {}", debugger.game.vm().tick());
    for thread in Vec::from_iter(debugger.thread_ids()) {
        debugger.select_thread(Some(thread)).unwrap();
        text += &format!("\n{thread} {:?} {}", debugger.game.vm().shown_thread().status, state_in_thread(debugger));
    }
    debugger.select_thread(None).unwrap();
    text
}

/// Selects one of the threads that there are.
fn select_a_thread(debugger: &mut Debugger, pick: usize) {
    let threads = Vec::from_iter(debugger.thread_ids());
    debugger.select_thread(Some(threads[pick % threads.len()])).unwrap();
}

fn state_in_thread(debugger: &mut Debugger) -> String {
    let vm = debugger.game.vm();
    let mut text = format!("{} {} {} {:?} {:?}", vm.time(), vm.pc(), vm.random_state(), vm.frames(), vm.menu());
    for item in Group::ALL.map(|group| debugger.variables(group)).concat() {
        for item in [debugger.children(&item, 0..100), vec![item]].concat() {
            text += &format!("\n{} = {}", item.name, debugger.show(&item, 1000).value);
        }
    }
    text + &debugger.stack(0..100, 100).into_iter().map(|slot| slot.value).collect::<String>()
}

#[derive(Default)]
struct Transcript(Vec<Entry>);

impl Listener for Transcript {
    fn output(&mut self, entry: &Entry) {
        self.0.push(entry.clone());
    }

    fn rewind(&mut self, from: Time) {
        self.0.retain(|entry| entry.time < from);
    }
}

fn played(program: &Generated) -> Vec<Entry> {
    let (mut game, mut choices, mut input) = (Game::new(project(program).setup).unwrap(), choices().into_iter(), None);
    loop {
        match game.play(&mut input, &mut |_: &mut Game| Some(Time::MAX)) {
            Halt::Needs(Need::Menu) => {
                game.outputs.push(game.menu_entry());
                input = Need::Menu.input(&mut game, (choices.next().unwrap() as i64).into()).ok();
            }
            _ => return game.outputs,
        }
    }
}

/// Breakpoints on some lines, one with a condition, and a watchpoint.
fn set_points(debugger: &mut Debugger, program: &Generated, picks: &[usize], watch: bool) {
    let place = program.places[picks[0] % 2];
    for (index, pick) in picks.iter().enumerate() {
        let Ok(target) = debugger.target(&(pick % program.text.lines().count()).to_string()) else { continue };
        let condition = (index == 0).then(|| format!("{place} > 2"));
        let _ = debugger.add_breakpoint(Spec { condition, ..Spec::new(Trigger::At(target)) });
    }
    if watch {
        let place = program.places[picks[0] % program.places.len()];
        debugger.add_breakpoint(Spec::new(Trigger::Watch(place.into()))).unwrap();
    }
}

fn is_over(debugger: &Debugger) -> bool {
    matches!(debugger.stop().reason, Reason::Ended | Reason::Failed(_))
}

/// Moves until the timeline ends, and gives what `note` makes of each stop on the way.
fn stops<T>(debugger: &mut Debugger, motion: Motion, back: bool, note: impl Fn(&Debugger) -> Vec<T>) -> Vec<T> {
    let mut found = Vec::new();
    while !if back { debugger.time() == debugger.timeline.origin() } else { is_over(debugger) } {
        if back {
            debugger.backward(motion, &mut Silence)
        } else {
            debugger.forward(motion, &mut Silence)
        }
        found.extend(note(debugger));
    }
    found
}

const MOTIONS: [Motion; 5] = [Motion::Continue, Motion::Step, Motion::Next, Motion::Finish, Motion::Instruction];

fn walk(debugger: &mut Debugger, (kind, amount): (usize, usize), program: &Generated, listener: &mut dyn Listener) {
    let place = program.places[amount % program.places.len()];
    select_a_thread(debugger, amount / 7);
    match kind % 8 {
        0..3 => debugger.forward(MOTIONS[amount % 5], listener),
        3..5 => debugger.backward(MOTIONS[amount % 5], listener),
        5 => debugger.goto(amount as Time % 400, listener),
        6 => questions::ask(debugger, place, amount, listener),
        _ => drop(debugger.evaluate(program.edits[amount % program.edits.len()], 100, listener)),
    }
}

fn picks() -> impl Strategy<Value = Vec<usize>> {
    prop::collection::vec(0..1000_usize, 1..4)
}

fn walks() -> impl Strategy<Value = Vec<(usize, usize)>> {
    prop::collection::vec((0..9_usize, 0..1000_usize), 1..30)
}

proptest! {
    #![proptest_config(Config { cases: 50, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_time_has_one_state_however_it_is_reached(program in any_program(), picks in picks(), walks in walks()) {
        let (mut debugger, mut seen) = (debug(&program), BTreeMap::new());
        set_points(&mut debugger, &program, &picks, true);
        for step in walks {
            if step.0 == 8 {
                select_a_thread(&mut debugger, step.1 / 7);
                debugger.execute(program.edits[step.1 % program.edits.len()], &mut Silence).unwrap();
                seen.split_off(&debugger.time());
            } else {
                let made = debugger.timeline.inputs.len();
                walk(&mut debugger, step, &program, &mut Silence);
                // Running on after the end, with a thread that an edit has made, takes no time either.
                if let Some(given) = debugger.timeline.inputs.get(made).filter(|given| given.input.is_instant()) {
                    seen.split_off(&given.time);
                }
            }
            let now = state(&mut debugger);
            prop_assert_eq!(&*seen.entry(debugger.time()).or_insert(now.clone()), &now);
        }
        for (time, known) in seen.iter().rev().chain(&seen) {
            debugger.goto(*time, &mut Silence);
            prop_assert_eq!(&state(&mut debugger), known);
        }
    }

    #[test]
    fn a_debugged_run_prints_what_play_prints(program in any_program(), picks in picks(), walks in walks()) {
        let (mut debugger, mut transcript) = (debug(&program), Transcript::default());
        set_points(&mut debugger, &program, &picks, true);
        walks.into_iter().for_each(|step| walk(&mut debugger, step, &program, &mut transcript));
        while !is_over(&debugger) {
            debugger.forward(Motion::Continue, &mut transcript);
        }
        prop_assert_eq!(transcript.0, played(&program));
    }

    #[test]
    fn backward_stops_mirror_forward_stops(program in any_program(), picks in picks(), motion in 0..3_usize) {
        let mut debugger = debug(&program);
        // A step goes back the way that its thread came, which is not the way that another went on. See `threads`.
        let motion = if debugger.has_threads() { 0 } else { motion };
        // A breakpoint in a call turns `next` aside, and differently in each direction.
        if MOTIONS[motion] != Motion::Next {
            set_points(&mut debugger, &program, &picks, false);
        }
        let inside = |debugger: &Debugger| {
            let is_edge = is_over(debugger) || debugger.time() == debugger.timeline.origin();
            if is_edge { Vec::new() } else { vec![(debugger.time(), debugger.stop().hits.clone())] }
        };
        let mut forward = stops(&mut debugger, MOTIONS[motion], false, inside);
        forward.reverse();
        prop_assert_eq!(stops(&mut debugger, MOTIONS[motion], true, inside), forward);
    }

    #[test]
    fn watchpoints_history_and_why_see_the_same_writes(program in any_program(), pick in 0..100_usize) {
        let (mut debugger, place) = (debug(&program), program.places[pick % program.places.len()]);
        debugger.add_breakpoint(Spec::new(Trigger::Watch(place.into()))).unwrap();
        let writes = |debugger: &Debugger| {
            let hits = debugger.stop().hits.iter();
            hits.filter_map(|hit| if let HitKind::Write(change) = &hit.kind { Some(change.clone()) } else { None }).collect()
        };
        let mut forward = stops(&mut debugger, Motion::Continue, false, writes);
        let (_, history) = debugger.history(place, &mut Silence).unwrap();
        prop_assert_eq!(history.into_iter().map(|written| written.change).collect::<Vec<_>>(), forward.clone());
        let why = debugger.why(place, &mut Silence).unwrap();
        let written = if let Cause::Written(written, _) = why.cause { Some(written) } else { None };
        prop_assert_eq!(why.rebinding.or(written).map(|written| written.change), forward.last().cloned());
        forward.reverse();
        prop_assert_eq!(stops(&mut debugger, Motion::Continue, true, writes), forward);
    }

    #[test]
    fn a_watch_of_a_part_sees_each_change_of_its_value(program in program_with_parts(), pick in 0..100_usize) {
        let (mut stepped, mut watched, part) = (debug(&program), debug(&program), program.parts[pick % program.parts.len()]);
        let value = |debugger: &mut Debugger| debugger.evaluate(part, 100, &mut Silence).map(|found| found.text).ok();
        while watched.add_breakpoint(Spec::new(Trigger::Watch(part.into()))).is_err() {
            watched.forward(Motion::Step, &mut Silence);
        }
        stepped.goto(watched.time(), &mut Silence);
        let (mut changes, mut last) = (Vec::new(), value(&mut stepped));
        while !is_over(&stepped) {
            stepped.forward(Motion::Instruction, &mut Silence);
            let now = value(&mut stepped);
            changes.extend((std::mem::replace(&mut last, now) != last).then(|| (stepped.time(), last.clone().unwrap())));
        }
        let seen = stops(&mut watched, Motion::Continue, false, |debugger| {
            let hits = debugger.stop().hits.iter().filter_map(|hit| if let HitKind::Write(change) = &hit.kind { Some(change) } else { None });
            hits.filter(|change| change.old != change.new).map(|change| (debugger.time(), change.new.clone())).collect()
        });
        prop_assert_eq!(seen, changes);
    }
}
