//! Where two runs diverge.

use indexmap::IndexMap;

use super::readings::{Reading, Readings};
use super::writes::{self, Source};
use crate::debugger::cursor::{Interruptible, ReplayCursor};
use crate::debugger::{Debugger, Group, Item, PREVIEW, Silence};
use crate::host::{Asks, Game, Input, Need, Observer, Replay, transcript_text};
use crate::source::Result;
use crate::vm::{Level, Location, Output, Pc, Time, Value};

/// How many instructions before the divergence are searched for a variable that differs.
const LONGEST_RUN_UP: Time = 1 << 20;

/// Each pair has the first run, then the second.
pub struct Difference {
    /// The first thing that was shown or given in one and not in the other. None for a run that had stopped.
    pub parting: Option<[Option<RunEvent>; 2]>,
    /// The variable that caused that; or if nothing else differs, the first that does at the end.
    pub cause: Option<[(Reading, Source); 2]>,
    /// The variables that differ at the end. None where a run has no such variable.
    pub variables: Vec<(String, [Option<String>; 2])>,
}

#[derive(Clone)]
pub struct RunEvent {
    pub time: Time,
    pub pc: Pc,
    /// Completes "it …".
    pub text: String,
    pub is_input: bool,
}

impl Debugger {
    /// Compares the two runs as far as each has come. None if they are the same.
    pub fn difference(mut runs: [&mut Self; 2]) -> Result<Option<Difference>> {
        let [ours, theirs] = runs.each_mut().map(|run| run.events());
        let shared = ours.iter().zip(&theirs).take_while(|(a, b)| a.text == b.text).count();
        let parting =
            (shared < ours.len().max(theirs.len())).then(|| [&ours, &theirs].map(|all| all.get(shared).cloned()));
        let [first, second] = runs.each_mut().map(|run| run.values());
        let names = first.keys().chain(second.keys().filter(|name| !first.contains_key(*name)));
        let both = names.map(|name| (name.clone(), [&first, &second].map(|values| values.get(name))));
        // A variable that only one run has had reason to name is still blank in the other.
        let differs = |pair: &[Option<&(String, bool)>; 2]| match pair {
            [Some((a, _)), Some((b, _))] => a != b,
            _ => pair.iter().flatten().any(|(_, is_blank)| !is_blank),
        };
        let variables = both
            .filter(|(_, pair)| differs(pair))
            .map(|(name, pair)| (name, pair.map(|it| it.map(|(value, _)| value.clone()))));
        let variables: Vec<_> = variables.collect();
        let [a, b] = runs;
        let reads = match (&parting, variables.first()) {
            (None, None) => return Ok(None),
            (Some([Some(x), Some(y)]), _) if !(x.is_input && y.is_input && x.time == y.time) => {
                // All the options of a menu have its time, and their conditions were tested before that.
                let since = |all: &[RunEvent]| {
                    all[..shared].iter().map(|it| it.time).rfind(|&time| time < all[shared].time).unwrap_or(0)
                };
                let ours = reads(&mut a.replay_cursor(&mut Silence), since(&ours), x.time)?;
                let theirs = reads(&mut b.replay_cursor(&mut Silence), since(&theirs), y.time)?;
                let differs =
                    |((_, a), (_, b)): &((Time, Reading), (Time, Reading))| (&a.name, &a.value) != (&b.name, &b.value);
                ours.into_iter().zip(theirs).find(differs).filter(|((_, a), (_, b))| a.name == b.name)
            }
            (None, Some((name, _))) => a.reading(name).zip(b.reading(name)),
            _ => None,
        };
        let explain = |run: &mut Self, (time, reading): (Time, Reading)| -> Interruptible<(Reading, Source)> {
            let source =
                writes::sources(&mut run.replay_cursor(&mut Silence), std::slice::from_ref(&reading), time)?.remove(0);
            Ok((reading, source))
        };
        let cause = match reads {
            Some((ours, theirs)) => Some([explain(a, ours)?, explain(b, theirs)?]),
            None => None,
        };
        Ok(Some(Difference { parting, cause, variables }))
    }

    fn reading(&mut self, name: &str) -> Option<(Time, Reading)> {
        let (watch, value) = self.locate(name).ok()?;
        Some((self.time(), Reading { name: name.into(), value, location: watch.location }))
    }

    fn events(&mut self) -> Vec<RunEvent> {
        let (start, end, mut log) = (Some(&self.timeline.before(0).state), self.time(), Log::default());
        let replay = Replay { inputs: &self.timeline.inputs[..self.head.applied], asks: Asks::Chance };
        self.game.in_diversion(start, |game| replay.play_up_to(game, end, &mut log));
        log.all
    }

    /// The value of every variable and of every object's fields, by expression, each with whether it was never set.
    fn values(&mut self) -> IndexMap<String, (String, bool)> {
        /// Objects may hold each other.
        const DEEPEST: usize = 3;
        let groups = [Group::Globals, Group::Tables, Group::Counters, Group::Once, Group::Objects];
        let mut due: Vec<(Item, usize)> =
            groups.into_iter().flat_map(|it| self.variables(it)).map(|it| (it, 0)).collect();
        let mut values = IndexMap::new();
        due.reverse();
        while let Some((item, depth)) = due.pop() {
            let count = if depth < DEEPEST { self.child_count(&item) } else { 0 };
            if count == 0 {
                let vm = self.game.vm();
                let is_blank = match item.location {
                    Some(Location::Global(at)) => vm.globals()[at as usize] == vm.image().blanks[at as usize],
                    _ => false,
                };
                values.insert(item.expression.clone(), (self.show(&item, usize::MAX).value, is_blank));
            }
            due.extend(self.children(&item, 0..count).into_iter().rev().map(|child| (child, depth + 1)));
        }
        values
    }
}

#[derive(Default)]
struct Log {
    all: Vec<RunEvent>,
    /// The time of the latest menu.
    menu: Option<Time>,
}

impl Observer for Log {
    fn observe(&mut self, game: &mut Game, _: Option<&Need>) -> Option<Time> {
        let (called, outputs) = (game.called.take(), std::mem::take(&mut game.outputs));
        let (vm, time) = (game.vm(), game.vm().time().saturating_sub(1));
        let pc = game.written_origin(vm.stepped());
        if let Some(call) = called.filter(|_| vm.answered() != Value::NULL) {
            let text = format!("got {} from {call}", vm.preview(vm.answered(), PREVIEW));
            self.all.push(RunEvent { time, pc, text, is_input: true });
        }
        let shown = outputs.iter().filter(|entry| {
            !matches!(
                entry.output,
                Output::Choice { .. } | Output::Options { .. } | Output::Log { level: Level::Notice, .. }
            )
        });
        self.all.extend(shown.map(|entry| RunEvent {
            time,
            pc,
            text: format!("showed {}", transcript_text(&entry.output)),
            is_input: false,
        }));
        if vm.at_menu() && self.menu.replace(vm.time()) != Some(vm.time()) {
            self.all.extend(vm.options().iter().map(|option| {
                let text =
                    format!("offered \"{}\"{}", option.label, if option.available { "" } else { " (unavailable)" });
                RunEvent { time: vm.time(), pc: option.origin, text, is_input: false }
            }));
        }
        Some(Time::MAX)
    }

    fn input(&mut self, game: &mut Game, input: &Input) {
        let (vm, spelled) = (game.vm(), |value| serde_json::json!(value).to_string());
        let mut pc = vm.pc();
        let text = match input {
            Input::Choose { number, text } => {
                pc = vm.options().get(number - 1).map_or(pc, |option| option.origin);
                format!("chose \"{text}\"")
            }
            Input::Pick { text, .. } => format!("picked \"{text}\""),
            // The game's answers are told of afterwards, along with those of the host file.
            Input::Answer { function, .. }
                if vm.image().function(function).is_none_or(|it| vm.image().builtin(it).is_none()) =>
            {
                return;
            }
            Input::Answer { function, value } => {
                let call = vm.next_call().map_or(function.clone(), |(name, given)| vm.call_text(name, given));
                format!(
                    "drew {} from {call}",
                    value.number().map_or_else(|| spelled(value), |number| number.to_string())
                )
            }
            Input::Overrule { what, value } => format!("got {} for {what}", spelled(value)),
            Input::Start { node } => format!("started {node}"),
            Input::Set { name, value } => format!("had {name} set to {}", spelled(value)),
            Input::Edit { text, .. } => format!("had `{text}` typed"),
            Input::Jump { to, .. } => format!("was moved to {to}"),
            Input::RunOn {} => "ran past its frame limit".into(),
        };
        self.all.push(RunEvent { time: vm.time(), pc, text, is_input: true });
    }
}

/// What was read from one time to another, both included, in order. Empty if that is too long.
fn reads(cursor: &mut ReplayCursor, start: Time, last: Time) -> Interruptible<Vec<(Time, Reading)>> {
    let start = start.max(cursor.origin());
    let (mut reads, mut names, end) = (Vec::new(), Readings::default(), (last + 1).min(cursor.now));
    cursor.seek(start)?;
    while let time = cursor.time()
        && time < end
        && end - start <= LONGEST_RUN_UP
    {
        cursor.game.trace_accesses();
        let has_moved = cursor.advance(time + 1)?;
        for access in cursor.game.take_accesses().iter().filter(|access| !access.is_write) {
            reads.extend(names.name(cursor.game, access, access.pc).map(|reading| (time, reading)));
        }
        cursor.apply_edits();
        if !has_moved {
            break;
        }
    }
    Ok(reads)
}
