//! No verdict is wrong: each is checked against a plain search that shares nothing with the model.

mod games;

use std::collections::VecDeque;
use std::rc::Rc;

use proptest::prelude::*;
use rustc_hash::FxHashSet;

use super::{Brief, Budget, Exploration, Verdict, Want, explore};
use crate::host::{Asks, Following, Game, Halt, Input, Need, Observer, Route};
use crate::project::{Attachment, Project, Recipe};
use crate::source::SourceFile;
use crate::story::coverage::option_id;
use crate::vm::{Datum, Digester, Time};
use games::{Generated, generate};

/// A game at the start of a route, whose opening steps are taken out of `route`.
fn open(game: &Generated, route: &mut Route) -> Game {
    let host = Attachment::Given(Rc::new(SourceFile::new("host.toml", game.host)));
    let mut recipe = Recipe { host, ..Recipe::default() };
    recipe.settings.max_depth = Some(12);
    recipe.open_with(route);
    let project = Project::from_sources(recipe, vec![Rc::new(SourceFile::new(game.name, &game.source))]);
    Game::new(project.unwrap_or_else(|error| panic!("{}\n{}", error.render(false), game.source)).setup).unwrap()
}

/// Notes each instruction and choice, and gives up on a run that takes too long to need anything.
#[derive(Default)]
struct Witness {
    seen: FxHashSet<Want>,
    idle: usize,
}

impl Observer for Witness {
    fn look(&mut self, game: &mut Game, need: Option<&Need>) -> Option<Time> {
        game.outputs.clear();
        self.seen.extend((!game.vm().has_ended()).then(|| Want::Instruction(game.vm().pc())));
        self.idle = if need.is_some() { 0 } else { self.idle + 1 };
        (self.idle < 20_000).then_some(0)
    }

    fn input(&mut self, game: &mut Game, input: &Input) {
        if let Input::Choose { number, .. } = input {
            self.seen.insert(Want::Choice(option_id(game.vm(), number - 1)));
        }
    }
}

fn inputs(game: &mut Game, need: &Need, has_host: bool) -> Vec<Input> {
    let values: Vec<Datum> = match need {
        Need::Start => game.starts().iter().map(|node| node.as_str().into()).collect(),
        Need::Draw { spread, .. } => {
            [0.0, 1.0, 2.0, spread.count / 2.0, spread.count - 1.0].map(|at| spread.nth(at.floor()).into()).into()
        }
        Need::Call(_) => vec![true.into(), false.into(), 0.into(), 1.into(), 3.into(), (-1).into(), 0.5.into()],
        _ => (1..=game.vm().options().len().max(4) as i32).map(Datum::from).collect(),
    };
    let is_between = *need == Need::Start && !values.is_empty() && game.variable("$open").is_some();
    let writes = [true, false].into_iter().filter(|&value| is_between && (value || !has_host));
    let writes: Vec<_> = writes.map(|value| Input::Set { name: "$open".into(), value: value.into() }).collect();
    values.into_iter().filter_map(|value| need.input(game, value).ok()).chain(writes).collect()
}

/// The targets that the first few hundred states reach, and whether a conversation ends. With no need, the game runs
/// first.
fn exhaust(game: &mut Game, need: Option<Need>, has_host: bool) -> (FxHashSet<Want>, bool) {
    const MOST_STATES: usize = 300;
    let (mut witness, mut digests, mut has_ended) = (Witness::default(), FxHashSet::default(), false);
    let mut run = |game: &mut Game, input: Option<&Input>| {
        input.into_iter().for_each(|input| witness.input(game, input));
        witness.idle = 19_000;
        match input.map(|input| game.apply(input, &mut || false).unwrap()) {
            Some(failed @ Halt::Failed(_)) => failed,
            _ if matches!(input, Some(Input::Set { .. })) => Halt::Needs(Need::Start),
            _ => game.play(&mut Asks::Open, &mut witness),
        }
    };
    let need = need.or_else(|| run(game, None).need().cloned());
    let mut queue: VecDeque<_> = need.map(|need| (game.fork(), need)).into_iter().collect();
    while let Some((fork, need)) = queue.pop_front() {
        has_ended |= need == Need::Start;
        game.restore(&fork);
        for input in inputs(game, &need, has_host) {
            game.restore(&fork);
            if let Halt::Needs(need) = run(game, Some(&input))
                && digests.len() < MOST_STATES
                && digests.insert(game.digest(&mut Digester::default(), None))
            {
                queue.push_back((game.fork(), need));
            }
        }
    }
    (witness.seen, has_ended)
}

/// Plays a route as `play --route` does. Returns the game, why it halted, and the targets that it passed.
fn replay(generated: &Generated, route: &str) -> (Game, Halt, FxHashSet<Want>) {
    let mut route = Route { steps: Route::parse(route).unwrap(), ..Route::default() };
    let (mut game, mut witness) = (open(generated, &mut route), Witness::default());
    let mut following = Following::new(route);
    let halt = game.play(&mut following, &mut witness);
    assert!(!following.has_steps(), "{halt:?}");
    (game, halt, witness.seen)
}

/// The first stage is given no room, so that the solver decides.
fn search(generated: &Generated, goal: Option<&str>) -> (Game, Exploration) {
    let mut game = open(generated, &mut Route::default());
    game.change_settings(|settings| settings.max_steps = Some(2000));
    let goals = goal.and_then(|goal| game.node(goal)).into_iter().collect();
    let brief = Brief {
        is_game: true,
        goals,
        budget: Budget { states: 1, effort: 40_000, ..Budget::USUAL },
        ..Brief::default()
    };
    let found = explore(&mut game, &brief, &mut |_| false);
    (game, found)
}

/// How many verdicts there are of each kind.
fn check(seed: u64) -> [usize; 3] {
    let generated = generate(seed);
    let (context, has_host) = (format!("seed {seed}\n{}", generated.source), !generated.host.is_empty());
    let (game, found) = search(&generated, Some("C").filter(|_| seed % 5 < 2));
    let mut fresh = open(&generated, &mut Route::default());
    let first = (!fresh.starts().is_empty()).then_some(Need::Start);
    let (possible, _) = exhaust(&mut fresh, first, has_host);
    let choices = found.coverage.option_labels().map(|(option, _)| Want::Choice(option));
    let (mut counts, mut replayed) = ([0; 3], rustc_hash::FxHashMap::default());
    for want in found.coverage.landmarks(&game).map(Want::Instruction).chain(choices).collect::<indexmap::IndexSet<_>>()
    {
        let (Want::Instruction(pc) | Want::Choice((pc, _)) | Want::Failure(pc)) = want;
        match found.verdict(&game, want) {
            Verdict::Reached { route } => {
                let passed = replayed.entry(route.clone()).or_insert_with(|| replay(&generated, &route).2);
                assert!(passed.contains(&want), "{route} misses {}: {context}", game.place_text(pc));
                counts[0] += 1;
            }
            Verdict::Impossible { reason } => {
                assert!(!possible.contains(&want), "{} is possible, though {reason}: {context}", game.place_text(pc));
                counts[1] += 1;
            }
            Verdict::Undecided { .. } => counts[2] += 1,
        }
    }
    let report = found.report(&game, true);
    let traps =
        report.warnings.iter().filter(|warning| warning.message.ends_with("can never end")).map(|trap| (trap, false));
    for (trap, has_goal) in
        traps.chain(report.soft_locks.iter().map(|trap| (trap, true))).filter(|(trap, _)| !trap.route.is_empty())
    {
        let (mut game, halt, passed) = replay(&generated, &trap.route);
        let goal = game.node("C").map(|node| Want::Instruction(game.vm().image().routine(node).code.start));
        let (after, has_ended) = exhaust(&mut game, halt.need().cloned(), has_host);
        let escapes =
            if has_goal { goal.is_some_and(|goal| passed.contains(&goal) || after.contains(&goal)) } else { has_ended };
        assert!(!escapes, "{} is no trap: {context}", trap.route);
    }
    counts
}

proptest! {
    #![proptest_config(ProptestConfig { cases: crate::seeded::config().cases / 8, max_shrink_iters: 0, ..crate::seeded::config() })]

    #[test]
    fn no_verdict_is_wrong(seed: u64) {
        check(seed);
    }
}

/// Without this, the property above would hold of a solver that decides nothing.
#[test]
fn with_little_effort_most_is_decided() {
    let [reached, impossible, undecided] =
        (0..24).map(check).fold([0; 3], |all, each| [0, 1, 2].map(|at| all[at] + each[at]));
    assert!(impossible > reached / 8 && undecided < (reached + impossible) / 4, "{reached} {impossible} {undecided}");
}
