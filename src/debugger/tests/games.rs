//! Any way through a game is told by its route, and kept by its session.

use std::path::Path;

use proptest::prelude::*;

use super::sessions::view;
use super::{MOTIONS, Transcript};
use crate::debugger::{Debugger, Reason, Session, Silence};
use crate::host::{Following, Game, Route};
use crate::project::{Attachment, Project, Recipe};
use crate::vm::{Output, Settings};

const STARTS: [&str; 5] = ["Goat", "Orchard", "Goat", "Miller", "Kitchen"];
const EDITS: [&str; 4] = ["$shaken = false", "basket(\"apple\") += 2", "$pennies = 4", "$once_Goat_1 = false"];

fn open(route: &mut Route, settings: Settings) -> Project {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("demos/village-fair");
    let host = Attachment::File(folder.join("host.toml"));
    let mut recipe = Recipe { paths: vec![folder], host, settings, ..Recipe::default() };
    recipe.open_with(route);
    Project::open(recipe).unwrap()
}

/// It begins with a route, which the user may leave.
fn wander(seed: u64, acts: &[(usize, usize)], transcript: &mut Transcript) -> Debugger {
    let steps = Route::parse("@Orchard,1,dice=6,$pennies=3,@Goat,@Goat,pick=2,@Miller,weather=rain").unwrap();
    let mut route = Route { steps: steps[..seed as usize % 10].into(), ..Route::default() };
    let mut debugger = Debugger::new(open(&mut route, Settings { seed, ..Settings::default() })).unwrap();
    debugger.begin(transcript);
    debugger.script(route);
    for &(kind, amount) in acts {
        match (&debugger.stop().reason, kind) {
            (Reason::Menu, 0..6) => drop(debugger.choose(1 + amount % 2, transcript)),
            (Reason::Ended, 0..6) | (_, 6) => drop(debugger.start(STARTS[amount % 5], transcript)),
            (_, 0..4) => debugger.forward(MOTIONS[0], transcript),
            (_, 4..6) => debugger.forward(MOTIONS[amount % 3], transcript),
            (_, 7) => debugger.backward(MOTIONS[1 + amount % 2], transcript),
            (_, 8) => drop(debugger.execute(EDITS[amount % 4], transcript)),
            _ => drop(debugger.undo(transcript)),
        }
        // `undo` may go to a draw or a pick, in the middle of a statement, where no anchor can point.
        if kind == 9 && debugger.stop().reason == Reason::Step && !debugger.code.is_statement(debugger.game.vm().pc()) {
            debugger.forward(MOTIONS[1], transcript);
        }
    }
    debugger
}

fn without_menus(outputs: impl Iterator<Item = Output>) -> Vec<Output> {
    outputs.filter(|output| !matches!(output, Output::Options { .. })).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: crate::seeded::config().cases / 2, ..crate::seeded::config() })]

    #[test]
    fn the_route_and_the_session_lead_to_the_same_moment(seed in 0..100_u64, acts in prop::collection::vec((0..10_usize, 0..100_usize), 1..25)) {
        let mut transcript = Transcript::default();
        let mut debugger = wander(seed, &acts, &mut transcript);
        let shown = without_menus(transcript.0.into_iter().map(|entry| entry.output));

        let folder = tempfile::tempdir().unwrap();
        let file = debugger.save(&folder.path().join("s.json"), &mut Silence).unwrap();
        // By its times, and then by its anchors alone.
        for (build, notes) in [("\"build\": \"", 0), ("\"build\": \"other", 1)] {
            std::fs::write(&file.path, String::from_utf8_lossy(&file.bytes).replace("\"build\": \"", build)).unwrap();
            let session = Session::read(&file.path).unwrap();
            let mut reopened = Debugger::new(session.open(Recipe::default(), &[]).unwrap()).unwrap();
            reopened.begin(&mut Silence);
            prop_assert_eq!(reopened.replay(&session, &mut Silence).unwrap().len(), notes);
            prop_assert_eq!(view(&mut reopened), view(&mut debugger));
        }

        let way = debugger.route(&mut Silence).unwrap();
        if way.lost.is_empty() {
            let mut route = Route { steps: way.steps, ..Route::default() };
            let settings = Settings { start: way.start, ..Settings::default() };
            let mut game = Game::new(open(&mut route, settings).setup).unwrap();
            let mut following = Following::new(route);
            game.play(&mut following, &mut |_: &mut Game| Some(u64::MAX));
            prop_assert!(!following.has_steps());
            // It plays on to where the story next waits.
            let played = without_menus(game.outputs.into_iter().map(|entry| entry.output));
            prop_assert!(played.starts_with(&shown), "{:?}\n{:?}", played, shown);
        }
    }
}
