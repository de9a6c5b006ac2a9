//! Turning a playthrough into a plan.

use std::path::Path;
use std::rc::Rc;

use super::play::Event;
use super::{Plan, Step, TEST_SALIENCY, Text};
use crate::bytecode::RoutineKind;
use crate::debugger::{Debugger, Listener};
use crate::host::{self, Asks, Game, Input, Need, Observer, Opening, Setup};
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
    let opened =
        setup.opening.steps.iter().find_map(|step| if let host::Step::Start(node) = step { Some(node) } else { None });
    let start = opened.or(setup.settings.start.as_ref()).filter(|start| *start != "Start");
    recorder.steps.extend(start.map(|node| Step::Give(Input::Start { node: node.clone() })));
    for input in &debugger.game().first_writes {
        match input {
            Input::Edit { text, .. } => recorder.lost.push((0, format!("--set {text}"))),
            _ => recorder.set(input.clone(), false),
        }
    }
    debugger.replay_from_start(Asks::Nothing, listener, &mut recorder)?;
    let Recorder { mut steps, lost, wildcards, stopped, .. } = recorder;
    // Edits after the end have opened a new run with nothing in it, which is dropped.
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
    let opening = Opening { save: setup.opening.save.clone(), ..Opening::default() };
    let mut failure = String::new();
    // The plan that Yarn Spinner itself could run is tried first.
    let named = (saliency != TEST_SALIENCY).then_some(Step::Saliency(saliency));
    let (is_random, seeded) =
        (saliency == Saliency::RandomBestLeastRecentlySeen, (seed != 0).then_some(Step::Seed(seed)));
    let portable = named.clone().filter(|_| !is_random);
    for head in [[portable.clone(), None], [portable, seeded.clone()], [named, seeded]] {
        let text: String = head.iter().flatten().chain(&steps).map(|step| format!("{step}\n")).collect();
        let plan = Plan::read(Rc::new(SourceFile::new(path, &text)), &mut Vec::new());
        match plan.and_then(|plan| {
            plan.play(Setup { settings: settings.clone(), opening: opening.clone(), ..setup.clone() }, None)
        }) {
            Ok(count) => {
                let own = head.iter().flatten().chain(&steps).filter(|step| !step.is_portable()).take(3);
                let own = own.map(|step| format!("It needs `{step}`, which only scriptdbg reads."));
                let left_out = lost.iter().map(|(_, what)| format!("A plan cannot hold {what}; it passes without."));
                let any = (wildcards > 0).then(|| {
                    format!("A plan cannot hold a backtick, so `*` stands for {}.", plural(wildcards, "text"))
                });
                return Ok(Recording { text, steps: count, notes: own.chain(left_out).chain(any).collect() });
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
        None if debugger.playthrough().is_some() => {
            Error::script("a plan cannot say all that the game did in this trace")
                .help("the trace is a test as it is: `scriptdbg test PROJECT --plan TRACE`")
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
    fn observe(&mut self, game: &mut Game, _: Option<&Need>) -> Option<Time> {
        let outputs = std::mem::take(&mut game.outputs);
        // What an edit at the prompt printed is not part of the story. Only its writes are recorded.
        if let Some(before) = self.before.take() {
            game.changes_since(&before).into_iter().for_each(|set| self.set(set, game.vm().at_menu()));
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
            Input::Answer { .. } | Input::Pick { .. } => self.steps.push(Step::Give(input.clone())),
            Input::Overrule { what, .. } => self.lost.push((time, what.clone())),
            Input::Start { .. } => self.start(input.clone()),
            Input::Edit { .. } | Input::Set { .. } => self.before = Some(vm.globals().into()),
            &Input::Jump { pc, .. } => {
                let routine = vm.image().routine_at(pc).map(|routine| vm.image().routine(routine));
                match routine.filter(|routine| routine.kind == RoutineKind::Node && routine.code.start == pc) {
                    Some(node) => self.start(Input::Start { node: node.name.clone() }),
                    None => {
                        self.lost.push((time, format!("the jump to {}", game.place_text(pc))));
                        self.steps.append(&mut self.delayed);
                        self.stopped = false;
                    }
                }
            }
            Input::RunOn {} => {}
        }
    }
}

impl Recorder {
    fn start(&mut self, input: Input) {
        self.steps.append(&mut self.delayed);
        self.steps.push(Step::Give(input));
        self.stopped = false;
    }

    fn set(&mut self, input: Input, is_at_menu: bool) {
        let Input::Set { name, value } = input else { return };
        let name = if name.ends_with(')') { name } else { format!("${}", name.trim_start_matches('$')) };
        // Yarn Spinner reads whole numbers alone.
        let whole =
            value.number().filter(|&number| number as i64 as f64 == number).map(|whole| Datum::Int(whole as i64));
        let steps = if is_at_menu { &mut self.delayed } else { &mut self.steps };
        steps.push(Step::Give(Input::Set { name, value: whole.unwrap_or(value) }));
    }

    fn expect(&mut self, event: &Event) {
        self.steps.extend(event.steps(|text| {
            let fits = !text.contains(['`', '\r']);
            self.wildcards += usize::from(!fits);
            if fits { Text::Exactly(text.into()) } else { Text::Any }
        }));
    }
}
