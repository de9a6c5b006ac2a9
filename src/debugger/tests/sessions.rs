//! Any session, saved at any time and reopened, is the same session.

use std::fs;
use std::path::Path;

use proptest::prelude::*;

use super::programs::{Generated, program_in_any_language};
use super::{MOTIONS, Transcript, picks, select_a_thread, set_points};
use crate::debugger::{Debugger, Group, Motion, Reason, Session, Silence};
use crate::project::{Project, Recipe};
use crate::vm::{Settings, Time};

fn start(program: &Generated, folder: &Path, seed: u64) -> Debugger {
    fs::create_dir_all(folder.join("parts")).unwrap();
    for (name, text) in program.late.iter().chain([&(program.file, program.text.clone())]) {
        fs::write(folder.join(name), text).unwrap();
    }
    let settings = Settings { seed, frames: Some(3), ..Settings::default() };
    let recipe = Recipe { paths: vec![folder.join(program.file)], settings, ..Recipe::default() };
    let mut debugger = Debugger::new(Project::open(recipe).unwrap()).unwrap();
    debugger.begin(&mut Silence);
    debugger.script(crate::host::Route { choices: vec![2, 1], ..Default::default() });
    debugger
}

/// One thing that a user may do. Those that do not fit the moment are refused.
fn act(debugger: &mut Debugger, (kind, amount): (usize, usize), program: &Generated, motions: &[Motion]) {
    let motion = motions[amount % motions.len()];
    select_a_thread(debugger, amount / 7);
    match (&debugger.stop().reason, kind) {
        (Reason::Menu, 0..3) => drop(debugger.choose(1 + amount % 2, &mut Silence)),
        (Reason::Question(_), 0..3) => drop(debugger.answer(&amount.to_string(), amount % 5 == 0, &mut Silence)),
        (_, 0..5) => debugger.forward(motion, &mut Silence),
        (_, 5..7) => debugger.backward(motion, &mut Silence),
        (_, 7) if motions.contains(&Motion::Instruction) => debugger.goto(amount as Time % 200, &mut Silence),
        // An error is in the middle of a statement, and an anchor puts a change there at that statement's start.
        (Reason::Failed(_), 8..=10) if !motions.contains(&Motion::Instruction) => {}
        (_, 8..10) => drop(debugger.execute(program.edits[amount % program.edits.len()], &mut Silence)),
        (_, 10) if amount % 3 == 0 => debugger.forget(),
        // A question waits in the middle of a statement, where no anchor of a jump can point.
        (_, 10) if debugger.question().is_some() && !motions.contains(&Motion::Instruction) => {}
        (_, 10) if amount % 3 == 1 => {
            let line = debugger.target(&(amount % program.text.lines().count()).to_string());
            drop(line.and_then(|line| debugger.jump(line, &mut Silence)));
        }
        (_, 12) if amount % 3 == 0 => drop(debugger.redo(&mut Silence)),
        (_, 12) => drop(debugger.undo(&mut Silence)),
        _ => drop(debugger.marks.insert(format!("mark{}", amount % 3), debugger.time())),
    }
}

/// All that the user can see here. Variables that only the prompt or a late file names have no fixed order.
pub fn view(debugger: &mut Debugger) -> String {
    debugger.select_thread(None).unwrap();
    let mut rows: Vec<_> = debugger
        .threads(0..100)
        .iter()
        .map(|it| format!("{} {} {}", it.name, debugger.game().place_text(it.pc), it.state))
        .collect();
    for item in Group::ALL.map(|group| debugger.variables(group)).concat() {
        for item in [debugger.children(&item, 0..100), vec![item]].concat() {
            rows.push(format!("{} = {}", item.name, debugger.show(&item, 1000).value));
        }
    }
    rows.sort();
    let (game, calls) = (debugger.game(), debugger.calls(0..100).into_iter().map(|call| call.function));
    let (vm, question) = (game.vm(), debugger.question().map(|question| &question.text));
    let place = (vm.time(), game.place_text(vm.pc()), Vec::from_iter(calls), vm.has_ended());
    format!("{place:?} {} {:?} {question:?} {rows:?}", vm.random_state(), vm.menu())
}

/// The present, each mark, and the whole run with its stops and what it shows.
fn tell(debugger: &mut Debugger) -> Vec<String> {
    let points = debugger.breakpoints().iter().map(|point| (point.id, point.spec.clone()));
    let mut told = vec![format!("{:?} {:?}", Vec::from_iter(points), debugger.marks), view(debugger)];
    for time in debugger.marks.clone().into_values() {
        debugger.goto(time, &mut Silence);
        told.push(view(debugger));
    }
    debugger.goto(0, &mut Silence);
    let mut transcript = Transcript::default();
    for _ in 0..20 {
        debugger.forward(Motion::Continue, &mut transcript);
        told.push(format!("{:?} {}", Vec::from_iter(debugger.stop().hits.iter().map(|hit| hit.id)), view(debugger)));
    }
    told.extend(transcript.0.iter().filter(|entry| !entry.is_log()).map(|entry| entry.text()));
    told
}

fn actions() -> impl Strategy<Value = Vec<(usize, usize)>> {
    prop::collection::vec((0..13_usize, 0..1000_usize), 1..30)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: crate::seeded::config().cases / 2, ..crate::seeded::config() })]

    #[test]
    fn a_reopened_session_is_the_same_session(
        program in program_in_any_language(),
        picks in picks(),
        actions in actions(),
        file in prop::sample::select(&["game/s.json", "s.json", "bugs/s.json"][..]),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let (mut debugger, path) = (start(&program, &folder.path().join("game"), picks[0] as u64), folder.path().join(file));
        set_points(&mut debugger, &program, &picks, true);
        actions.into_iter().for_each(|action| act(&mut debugger, action, &program, &MOTIONS));
        let file = debugger.save(&path, &mut Silence).unwrap();
        prop_assert!(!String::from_utf8_lossy(&file.bytes).contains(folder.path().to_str().unwrap()));
        debugger.project().write_outputs(&[file], false).unwrap();

        let session = Session::read(&path).unwrap();
        let mut reopened = Debugger::new(session.open(Recipe::default(), &[]).unwrap()).unwrap();
        reopened.begin(&mut Silence);
        prop_assert_eq!(reopened.replay(&session, &mut Silence).unwrap(), [""; 0]);
        prop_assert_eq!(reopened.timeline(), debugger.timeline());
        prop_assert_eq!(tell(&mut reopened), tell(&mut debugger));
    }

    #[test]
    fn undo_gives_the_run_back_as_it_was(program in program_in_any_language(), actions in actions(), change in (0..11_usize, 0..1000_usize)) {
        let folder = tempfile::tempdir().unwrap();
        let [mut changed, mut untouched] = [(); 2].map(|()| start(&program, folder.path(), 0));
        for debugger in [&mut changed, &mut untouched] {
            actions.iter().for_each(|&action| act(debugger, action, &program, &MOTIONS));
        }
        changed.take_loss();
        match change {
            (3..5, _) => changed.restart(&mut Silence),
            (5..8, amount) => act(&mut changed, (8, amount), &program, &MOTIONS),
            _ => act(&mut changed, change, &program, &MOTIONS),
        }
        if changed.take_loss().is_some() {
            changed.forward(Motion::Continue, &mut Silence);
            let after = (changed.timeline(), view(&mut changed));
            changed.undo(&mut Silence).unwrap();
            changed.redo(&mut Silence).unwrap();
            prop_assert_eq!((changed.timeline(), view(&mut changed)), after);
            changed.undo(&mut Silence).unwrap();
            prop_assert_eq!(changed.timeline(), untouched.timeline());
            prop_assert_eq!(tell(&mut changed), tell(&mut untouched));
        }
    }

    #[test]
    fn anchors_alone_find_the_same_session(program in program_in_any_language(), actions in actions()) {
        let folder = tempfile::tempdir().unwrap();
        let mut debugger = start(&program, folder.path(), 0);
        // Anchors name the statements of files, so these moves stop only at those.
        for action in actions {
            act(&mut debugger, action, &program, &MOTIONS[..3]);
            while debugger.place().is_some_and(|place| place.file.starts_with('(')) {
                debugger.forward(Motion::Step, &mut Silence);
            }
        }
        let file = debugger.save(&folder.path().join("s.json"), &mut Silence).unwrap();
        fs::write(&file.path, String::from_utf8(file.bytes).unwrap().replace("\"build\": \"", "\"build\": \"other")).unwrap();

        let mut reopened = start(&program, folder.path(), 0);
        let notes = reopened.replay(&Session::read(&file.path).unwrap(), &mut Silence).unwrap();
        prop_assert!(notes.len() == 1 && notes[0].contains("another build"), "{:?}", notes);
        prop_assert_eq!(tell(&mut reopened), tell(&mut debugger));
    }
}
