//! Turning a playthrough into a plan.

use std::path::Path;
use std::rc::Rc;

use super::play::Event;
use super::{Plan, Step, TEST_SALIENCY, Text};
use crate::bytecode::{Role, RoutineKind};
use crate::debugger::{Debugger, Listener};
use crate::host::{Game, Input, Need, Observer, Setup};
use crate::lang::Saliency;
use crate::source::{Error, Result, SourceFile, plural};
use crate::vm::{Datum, Settings, Time, Value};

pub struct Recording {
    pub text: String,
    pub steps: usize,
    /// What the plan leaves out or adds to Yarn Spinner's format, in sentences.
    pub notes: Vec<String>,
}

/// The playthrough up to now, as a plan that has been played and has passed.
pub fn record(debugger: &mut Debugger, path: &Path, listener: &mut dyn Listener) -> Result<Recording> {
    let mut recorder = Recorder::default();
    let setup = debugger.game().setup.clone();
    recorder.steps.extend(
        setup.settings.start.clone().filter(|start| start != "Start").map(|node| Step::Give(Input::Start { node })),
    );
    debugger.retell(listener, &mut recorder)?;
    let Recorder { mut steps, lost, wildcards, stopped, .. } = recorder;
    // Edits after the end have begun a run that nothing was played of.
    if stopped && debugger.game().vm().has_ended() {
        steps.truncate(steps.iter().rposition(|step| matches!(step, Step::Stop)).unwrap_or(steps.len()));
    }
    if debugger.game().vm().has_ended() {
        steps.push(Step::Stop);
    }
    if !steps.iter().any(Step::is_check) {
        return Err(Error::script("nothing has happened yet that a plan could check").help("play on, and then save"));
    }
    let (saliency, seed) = (Saliency::of(&setup.settings), setup.settings.seed);
    let mut settings = Settings { start: None, seed: 0, ..setup.settings.clone() };
    TEST_SALIENCY.put_in(&mut settings);
    let mut failure = String::new();
    // The plan that Yarn Spinner itself could run is tried first.
    let named = (saliency != TEST_SALIENCY).then_some(Step::Saliency(saliency));
    let (is_random, seeded) =
        (saliency == Saliency::RandomBestLeastRecentlySeen, (seed != 0).then_some(Step::Seed(seed)));
    let portable = named.clone().filter(|_| !is_random);
    for head in [[portable.clone(), None], [portable, seeded.clone()], [named, seeded]] {
        let text: String = head.iter().flatten().chain(&steps).map(|step| format!("{step}\n")).collect();
        let plan = Plan::read(Rc::new(SourceFile::new(path, &text)), &mut Vec::new());
        match plan.and_then(|plan| plan.play(Setup { settings: settings.clone(), ..setup.clone() })) {
            Ok(steps) => {
                let own = head.iter().flatten().filter(|step| is_random || matches!(step, Step::Seed(_)));
                let own = own.map(|step| format!("It needs `{step}`, which only scriptdbg reads."));
                let left_out = lost.iter().map(|(_, what)| format!("A plan cannot hold {what}; it passes without."));
                let any = (wildcards > 0).then(|| {
                    format!("A plan cannot hold a backtick, so `*` stands for {}.", plural(wildcards, "text"))
                });
                return Ok(Recording { text, steps, notes: own.chain(left_out).chain(any).collect() });
            }
            Err(error) => failure = error.message().split_whitespace().collect::<Vec<_>>().join(" "),
        }
    }
    Err(match lost.first() {
        Some((time, what)) => {
            Error::script(format!("a plan cannot hold {what}, and would fail without it")).help(format!(
                "save from before time {time}, or put it in a host file; a session (`save FILE.json`) holds everything"
            ))
        }
        None => Error::script(format!("a plan cannot repeat this playthrough: {failure}"))
            .help("its `set:` and `node:` act right after a line, a command or a choice, so make your changes there"),
    })
}

#[derive(Default)]
struct Recorder {
    steps: Vec<Step>,
    /// Changes made while a menu waited. They must not act before it is shown.
    delayed: Vec<Step>,
    /// What no step can say, with its time.
    lost: Vec<(Time, String)>,
    wildcards: usize,
    /// The run has been closed with `stop`, and the story has not moved since.
    stopped: bool,
    /// The globals as they were before the edit that has just been made.
    before: Option<Vec<Value>>,
}

impl Observer for Recorder {
    fn look(&mut self, game: &mut Game, _: Option<&Need>) -> Option<Time> {
        let outputs = std::mem::take(&mut game.outputs);
        // What was said at the prompt is not the story's.
        if let Some(before) = self.before.take() {
            let now = (0..).zip(game.vm().globals());
            now.filter(|&(at, new)| before.get(at) != Some(new)).for_each(|(at, &new)| self.set(game, at, new));
            return Some(Time::MAX);
        }
        for event in outputs.iter().filter_map(|entry| Event::of(&entry.output)) {
            self.expect(&event);
            self.steps.extend(matches!(event, Event::Menu(_)).then_some(Step::Select(0)));
        }
        Some(Time::MAX)
    }

    fn input(&mut self, game: &mut Game, input: &Input) {
        let (vm, time) = (game.vm(), game.vm().time());
        if vm.has_ended() && !self.stopped && !matches!(input, Input::RunOn {}) {
            self.steps.extend([Step::Stop, Step::NextRun]);
            self.stopped = true;
        }
        match input {
            Input::Choose { number, .. } => {
                self.expect(&Event::Menu(vm.menu()));
                self.steps.push(Step::Select(*number));
                self.steps.append(&mut self.delayed);
            }
            Input::Answer { function, .. } => self.lost.push((time, format!("your answer to `{function}`"))),
            Input::Edit { .. } | Input::Set { .. } => self.before = Some(vm.globals().into()),
            &Input::Jump { pc, .. } => {
                self.steps.append(&mut self.delayed);
                self.stopped = false;
                let routine = vm.image().routine_at(pc).map(|routine| vm.image().routine(routine));
                match routine.filter(|routine| routine.kind == RoutineKind::Node && routine.code.start == pc) {
                    Some(node) => self.steps.push(Step::Give(Input::Start { node: node.name.clone() })),
                    None => self.lost.push((time, format!("the jump to {}", game.place_text(pc)))),
                }
            }
            _ => {}
        }
    }
}

impl Recorder {
    fn set(&mut self, game: &Game, index: usize, value: Value) {
        let (vm, global) = (game.vm(), &game.vm().image().globals[index]);
        match plain(vm.export(value)).filter(|_| global.role == Role::Variable) {
            Some(value) => {
                let steps = if vm.at_menu() { &mut self.delayed } else { &mut self.steps };
                steps.push(Step::Give(Input::Set { name: format!("${}", global.name.trim_start_matches('$')), value }));
            }
            None if global.role == Role::Hidden => {}
            None => {
                let change = format!("{} = {}", global.name, vm.preview(value, 40));
                self.lost.push((vm.time(), format!("`{change}` (it sets only true, false and whole numbers from 0)")));
            }
        }
    }

    fn expect(&mut self, event: &Event) {
        self.steps.extend(event.steps(|text| {
            let fits = !text.contains(['`', '\r']);
            self.wildcards += usize::from(!fits);
            if fits { Text::Exactly(text.into()) } else { Text::Any }
        }));
    }
}

/// The value as a `set:` step can have it.
fn plain(value: Datum) -> Option<Datum> {
    match value {
        Datum::Bool(_) | Datum::Int(0..) => Some(value),
        Datum::Float(number) if number >= 0.0 && number as i64 as f64 == number => Some(Datum::Int(number as i64)),
        _ => None,
    }
}
