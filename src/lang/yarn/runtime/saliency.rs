//! Picks one of a group's candidates, and says why.

use std::cmp::Reverse;

use crate::compile::{self, Pick, Picked};
use crate::source::{plural, shorten};
use crate::vm::{Builtin, Location, Meaning, Outcome, Pc, Ranking, Settings, Value, Vm, VmResult};

/// Takes the values of each candidate, and gives the index of one, or -1.
pub const PICK: &str = "(pick)";
/// Whether it passes, its complexity, the name of its pick count, its label and its conditions.
pub const CANDIDATE_VALUES: usize = 5;

pub const BUILTINS: [Builtin; 1] = [Builtin::new(PICK, 0, pick)
    .meaning(Meaning::Pick { width: CANDIDATE_VALUES, ranking: |settings| Saliency::of(settings).ranking() })];

const SETTING: &str = "saliency";

/// How a story picks among lines or nodes that all could run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Saliency {
    First,
    Best,
    BestLeastRecentlySeen,
    #[default]
    RandomBestLeastRecentlySeen,
}

impl Saliency {
    pub const NAMES: [(&str, Saliency); 4] = [
        ("first", Self::First),
        ("best", Self::Best),
        ("best_least_recently_seen", Self::BestLeastRecentlySeen),
        ("random_best_least_recently_seen", Self::RandomBestLeastRecentlySeen),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| *known == name.replace('-', "_")).map(|&(_, strategy)| strategy)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    pub fn of(settings: &Settings) -> Self {
        let name = settings.language.get(SETTING);
        Self::NAMES
            .iter()
            .find(|(known, _)| name.is_some_and(|name| name == known))
            .map_or(Self::default(), |found| found.1)
    }

    fn ranking(self) -> Ranking {
        Ranking {
            by_picks: matches!(self, Self::BestLeastRecentlySeen | Self::RandomBestLeastRecentlySeen),
            by_complexity: self != Self::First,
            is_random: self == Self::RandomBestLeastRecentlySeen,
        }
    }

    pub fn put_in(self, settings: &mut Settings) {
        settings.language.insert(SETTING.into(), self.name().into());
    }
}

pub struct Candidate {
    pub passes: bool,
    complexity: i32,
    /// The global that counts its picks.
    pub counter: Option<u32>,
    picks: i32,
    pub label: Value,
    conditions: Value,
}

impl Candidate {
    fn all(vm: &Vm, given: &[Value]) -> Vec<Self> {
        let read = |&[passes, complexity, counter, label, conditions]: &[Value; CANDIDATE_VALUES]| {
            let counter = vm.image().global(vm.str(counter));
            let picks = counter.and_then(|counter| vm.peek(&Location::Global(counter))).map_or(0, Value::as_int);
            Self { passes: vm.truth(passes), complexity: complexity.as_int(), counter, picks, label, conditions }
        };
        given.as_chunks().0.iter().map(read).collect()
    }

    /// The candidate with the lowest rank wins.
    fn rank(&self, strategy: Saliency) -> (i32, Reverse<i32>) {
        let complexity = if strategy.ranking().by_complexity { self.complexity } else { 0 };
        (if strategy.ranking().by_picks { self.picks } else { 0 }, Reverse(complexity))
    }
}

/// The indexes of the candidates that pass and rank best.
fn leaders(candidates: &[Candidate], strategy: Saliency) -> Vec<usize> {
    let passing = || candidates.iter().enumerate().filter(|(_, candidate)| candidate.passes);
    let best = passing().map(|(_, candidate)| candidate.rank(strategy)).min();
    passing().filter(|(_, candidate)| Some(candidate.rank(strategy)) == best).map(|(index, _)| index).collect()
}

fn is_drawn(leaders: &[usize], strategy: Saliency) -> bool {
    leaders.len() > 1 && strategy.ranking().is_random
}

/// Reads the candidates from the arguments of a pick. Also gives the indexes of those that tie for the lead.
pub fn candidates(vm: &Vm, given: &[Value]) -> (Vec<Candidate>, Vec<usize>) {
    let candidates = Candidate::all(vm, given);
    let leaders = leaders(&candidates, Saliency::of(&vm.settings));
    (candidates, leaders)
}

fn pick(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let ((candidates, leaders), strategy) = (candidates(vm, given), Saliency::of(&vm.settings));
    let take = |vm: &mut Vm, position: usize| {
        let Some(&winner) = leaders.get(position) else { return Ok(Value::int(-1).into()) };
        if let Some(counter) = candidates[winner].counter.filter(|_| strategy.ranking().by_picks) {
            vm.set_global(counter, Value::int(candidates[winner].picks.saturating_add(1)));
        }
        Ok(Value::int(winner as i32).into())
    };
    if leaders.len() < 2 {
        return take(vm, 0);
    }
    let labels: Vec<_> = leaders.iter().map(|&leader| candidates[leader].label).collect();
    vm.pick(&labels, is_drawn(&leaders, strategy), take)
}

/// The outcome of the pick that the VM is about to make.
pub fn next_pick(vm: &Vm, picked: Option<Picked>) -> Pick {
    let (candidates, leaders) = candidates(vm, vm.next_call().map_or(&[], |(_, given)| given));
    let strategy = Saliency::of(&vm.settings);
    let position = if is_drawn(&leaders, strategy) { (vm.next_random() * leaders.len() as f64) as usize } else { 0 };
    let winner = match picked {
        None => leaders.get(position).copied(),
        Some(Picked::Tied(number)) => leaders.get(number.wrapping_sub(1)).copied(),
        Some(Picked::Overruled(winner)) => winner.filter(|&winner| winner < candidates.len()),
    };
    let reason = match (picked, winner) {
        (Some(Picked::Overruled(_)), _) => format!("The game's strategy went another way than {}.", strategy.name()),
        (_, Some(winner)) => reason(&candidates, &leaders, winner, strategy, picked.is_some()),
        (_, None) => "None passed, so nothing ran.".into(),
    };
    let starts = vm.image().argument_starts(vm.pc());
    let describe = |(index, candidate): (usize, &Candidate)| compile::Candidate {
        label: vm.str(candidate.label).into(),
        passes: candidate.passes,
        condition: vm.str(candidate.conditions).into(),
        test: starts[index * CANDIDATE_VALUES]..starts[index * CANDIDATE_VALUES + 1],
        // The call is followed by the store of its result, and then a branch for each candidate.
        branch: (vm.pc() + 2 + index as Pc).min(vm.image().len() - 1),
    };
    Pick { candidates: candidates.iter().enumerate().map(describe).collect(), winner, reason }
}

/// The lines of `info saliency` for that pick.
pub fn explain_pick(vm: &Vm, picked: Option<Picked>, place: &dyn Fn(Pc) -> String) -> Vec<String> {
    let (pick, standings) = (next_pick(vm, picked), Candidate::all(vm, vm.next_call().map_or(&[], |(_, given)| given)));
    let picker = if let Some(Picked::Overruled(_)) = picked { "the game" } else { Saliency::of(&vm.settings).name() };
    let mut lines = vec![format!("The latest pick was at time {}, by {picker}:", vm.time())];
    for (index, (candidate, own)) in pick.candidates.iter().zip(&standings).enumerate() {
        let mark = if pick.winner == Some(index) {
            "▶"
        } else if candidate.passes {
            " "
        } else {
            "✗"
        };
        lines.push(format!("{mark} {}  {}", place(candidate.branch), shorten(&candidate.label, 60)));
        lines.push(format!("    {}", standing(vm, own)));
    }
    lines.push(pick.reason);
    lines
}

fn standing(vm: &Vm, candidate: &Candidate) -> String {
    let conditions = Some(vm.str(candidate.conditions)).filter(|text| !text.is_empty()).unwrap_or("always");
    let picks = if Saliency::of(&vm.settings).ranking().by_picks {
        format!(", picked {} before", plural(candidate.picks as usize, "time"))
    } else {
        String::new()
    };
    let outcome = if candidate.passes { "passed" } else { "failed" };
    format!("{outcome} `{conditions}`; complexity {}{picks}", candidate.complexity)
}

fn reason(candidates: &[Candidate], leaders: &[usize], winner: usize, strategy: Saliency, is_given: bool) -> String {
    let passing = || candidates.iter().filter(|candidate| candidate.passes);
    let (picks, complexity) = candidates[winner].rank(strategy);
    let as_fresh = || passing().filter(|candidate| candidate.rank(strategy).0 == picks);
    let grounds = [
        (as_fresh().count() < passing().count()).then(|| "was picked the fewest times".to_string()),
        as_fresh().any(|other| other.rank(strategy).1 != complexity).then(|| "has the highest complexity".into()),
        (leaders.len() > 1).then(|| match is_drawn(leaders, strategy) {
            _ if is_given => format!("was the given pick among {} equals", leaders.len()),
            true => format!("was drawn at random from {} equals", leaders.len()),
            false => "comes first".into(),
        }),
    ];
    match passing().count() {
        1 => "It won as the only one that passed.".into(),
        count => format!(
            "Of the {count} that passed, it {}.",
            grounds.into_iter().flatten().collect::<Vec<_>>().join(", and of those it ")
        ),
    }
}
