//! No verdict is wrong: each is checked against a plain search that shares nothing with the model.

mod games;

use std::collections::VecDeque;
use std::rc::Rc;

use proptest::prelude::*;
use rustc_hash::FxHashSet;

use super::{Budget, Exploration, SearchOptions, Target, Verdict, explore};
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
struct Visits {
    seen: FxHashSet<Target>,
    idle: usize,
}

impl Observer for Visits {
    fn observe(&mut self, game: &mut Game, need: Option<&Need>) -> Option<Time> {
        game.outputs.clear();
        self.seen.extend((!game.vm().has_ended()).then(|| Target::Instruction(game.vm().pc())));
        self.idle = if need.is_some() { 0 } else { self.idle + 1 };
        (self.idle < 20_000).then_some(0)
    }

    fn input(&mut self, game: &mut Game, input: &Input) {
        if let Input::Choose { number, .. } = input {
            self.seen.insert(Target::Choice(option_id(game.vm(), number - 1)));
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
fn exhaust(game: &mut Game, need: Option<Need>, has_host: bool) -> (FxHashSet<Target>, bool) {
    const MOST_STATES: usize = 300;
    let (mut visits, mut digests, mut has_ended) = (Visits::default(), FxHashSet::default(), false);
    let mut run = |game: &mut Game, input: Option<&Input>| {
        input.into_iter().for_each(|input| visits.input(game, input));
        visits.idle = 19_000;
        match input.map(|input| game.apply(input, &mut || false).unwrap()) {
            Some(failed @ Halt::Failed(_)) => failed,
            _ if matches!(input, Some(Input::Set { .. })) => Halt::Needs(Need::Start),
            _ => game.play(&mut Asks::Open, &mut visits),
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
    (visits.seen, has_ended)
}

/// Plays a route as `play --route` does. Returns the game, why it halted, and the targets that it passed.
fn replay(generated: &Generated, route: &str) -> (Game, Halt, FxHashSet<Target>) {
    let mut route = Route { steps: Route::parse(route).unwrap(), ..Route::default() };
    let (mut game, mut visits) = (open(generated, &mut route), Visits::default());
    let mut following = Following::new(route);
    let halt = game.play(&mut following, &mut visits);
    assert!(!following.has_steps(), "{halt:?}");
    (game, halt, visits.seen)
}

/// The first stage is given no room, so that the solver decides.
fn search(generated: &Generated, goal: Option<&str>) -> (Game, Exploration) {
    let mut game = open(generated, &mut Route::default());
    game.change_settings(|settings| settings.max_steps = Some(2000));
    let goals = goal.and_then(|goal| game.node(goal)).into_iter().collect();
    let options = SearchOptions {
        is_game: true,
        goals,
        budget: Budget { states: 1, effort: 40_000, ..Budget::USUAL },
        ..SearchOptions::default()
    };
    let found = explore(&mut game, &options, &mut |_| false);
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
    let choices = found.coverage.option_labels().map(|(option, _)| Target::Choice(option));
    let (mut counts, mut replayed) = ([0; 3], rustc_hash::FxHashMap::default());
    for target in found
        .coverage
        .reported_instructions(&game)
        .map(Target::Instruction)
        .chain(choices)
        .collect::<indexmap::IndexSet<_>>()
    {
        let (Target::Instruction(pc) | Target::Choice((pc, _)) | Target::Failure(pc)) = target;
        match found.verdict(&game, target) {
            Verdict::Reached { route } => {
                let passed = replayed.entry(route.clone()).or_insert_with(|| replay(&generated, &route).2);
                assert!(passed.contains(&target), "{route} misses {}: {context}", game.place_text(pc));
                counts[0] += 1;
            }
            Verdict::Impossible { reason } => {
                assert!(!possible.contains(&target), "{} is possible, though {reason}: {context}", game.place_text(pc));
                counts[1] += 1;
            }
            Verdict::Undecided { .. } => counts[2] += 1,
        }
    }
    let report = found.report(&game, true);
    let dead_ends = report
        .warnings
        .iter()
        .filter(|warning| warning.message.ends_with("can never end"))
        .map(|dead_end| (dead_end, false));
    for (dead_end, has_goal) in dead_ends
        .chain(report.soft_locks.iter().map(|dead_end| (dead_end, true)))
        .filter(|(dead_end, _)| !dead_end.route.is_empty())
    {
        let (mut game, halt, passed) = replay(&generated, &dead_end.route);
        let goal = game.node("C").map(|node| Target::Instruction(game.vm().image().routine(node).code.start));
        let (after, has_ended) = exhaust(&mut game, halt.need().cloned(), has_host);
        let escapes =
            if has_goal { goal.is_some_and(|goal| passed.contains(&goal) || after.contains(&goal)) } else { has_ended };
        assert!(!escapes, "{} is no dead end: {context}", dead_end.route);
    }
    counts
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: crate::seeded::config().cases / 8,
        max_shrink_iters: 0,
        ..crate::seeded::config()
    })]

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
