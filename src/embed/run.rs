//! One run of a program. It is a debugger with nothing armed, so what it records is what that replays.

use std::collections::VecDeque;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::{Choice, Event, Program};
use crate::debugger::{Debugger, Listener, Motion, Progress, Reason, Silence, Target};
use crate::host::{Entry, Input};
use crate::source::Result;
use crate::vm::{Datum, Location};

type Function = Box<dyn FnMut(&[Datum]) -> Datum>;

/// One run of a [`Program`]. It records its inputs, and stays on the thread that made it.
pub struct Run {
    debugger: Debugger,
    events: Events,
    functions: FxHashMap<String, Function>,
    /// How many frames the game has been told of.
    frames: u32,
}

/// Stops the script as soon as it has something to tell.
#[derive(Default)]
struct Events(VecDeque<Event>);

impl Listener for Events {
    fn output(&mut self, entry: &Entry) {
        self.0.extend(Event::of(entry));
    }

    fn poll(&mut self, _: Progress) -> bool {
        !self.0.is_empty()
    }
}

impl Run {
    /// Stands before the first statement. The same seed and the same inputs give the same run.
    pub fn new(program: &Program, seed: u64) -> Result<Self> {
        /// A game never goes back: these only shorten the replay that writing a recording takes.
        const SNAPSHOT_BYTES: usize = 4 << 20;
        let mut project = program.0.clone();
        project.setup.settings.seed = seed;
        let mut run = Self {
            debugger: Debugger::new(project)?,
            events: Events::default(),
            functions: FxHashMap::default(),
            frames: 0,
        };
        run.debugger.limit_snapshots(SNAPSHOT_BYTES);
        run.debugger.begin(&mut run.events);
        Ok(run)
    }

    /// Has a function of the game called for the script, in place of an [`Event::Call`] or an [`Event::Question`].
    pub fn register<T: Into<Datum>>(&mut self, name: &str, mut function: impl FnMut(&[Datum]) -> T + 'static) {
        self.functions
            .insert(self.debugger.game().function_key(name), Box::new(move |arguments| function(arguments).into()));
    }

    /// Runs until the script has something to tell. None is the end; an `Err` is the script's failure,
    /// which comes again until a variable mends it.
    pub fn next_event(&mut self) -> Result<Option<Event>> {
        loop {
            if self.events.0.is_empty() && self.frames == self.frames_over() {
                self.go_on();
            }
            let game = self.debugger.game();
            let event = match (self.events.0.pop_front(), &self.debugger.stop().reason) {
                (Some(event), _) => event,
                (None, _) if self.frames < self.frames_over() => {
                    self.frames += 1;
                    Event::Frame(self.frames - 1)
                }
                (None, Reason::Menu) => {
                    let choices = game.vm().menu().into_iter().map(Choice::of);
                    Event::Menu(choices.collect())
                }
                (None, Reason::Question(asked)) => {
                    Event::Question { name: asked.name.clone(), arguments: asked.arguments.clone() }
                }
                (None, Reason::Failed(fault)) => return Err(game.diagnostic(fault).into()),
                (None, Reason::Step | Reason::Interrupted) => continue,
                (None, _) => return Ok(None),
            };
            let (Event::Call { name, arguments } | Event::Question { name, arguments }) = &event else {
                return Ok(Some(event));
            };
            let key = self.debugger.game().function_key(name);
            let Some(function) = self.functions.get_mut(&key) else { return Ok(Some(event)) };
            let result = function(arguments);
            if matches!(event, Event::Question { .. }) {
                self.answer(result)?;
            }
        }
    }

    fn go_on(&mut self) {
        if self.debugger.has_threads() {
            // The game's own loop decides when to stop, so this passes the frame limit.
            self.debugger.goto_tick(self.debugger.game().vm().tick() + 1, &mut self.events);
        } else {
            self.debugger.forward(Motion::Continue, &mut self.events);
        }
    }

    fn frames_over(&self) -> u32 {
        let vm = self.debugger.game().vm();
        if self.debugger.has_threads() { (vm.tick() + u32::from(vm.has_ended())).max(self.frames) } else { 0 }
    }

    /// Picks an option of the [`Event::Menu`], by its index there.
    pub fn choose(&mut self, index: usize) -> Result<()> {
        self.debugger.record_choice(index.saturating_add(1))?;
        self.step();
        Ok(())
    }

    /// Answers the [`Event::Question`]. A value of the wrong type is refused, and the question stays.
    pub fn answer(&mut self, value: impl Into<Datum>) -> Result<()> {
        self.debugger.record_answer(value.into())?;
        self.step();
        Ok(())
    }

    /// Runs the instruction that waited for an input, so that a variable set next comes after it.
    fn step(&mut self) {
        self.debugger.forward(Motion::Instruction, &mut self.events);
    }

    /// Goes on from the start of a node, also after the end, with the variables as they are.
    pub fn jump(&mut self, node: &str) -> Result<()> {
        self.debugger.record_jump(Target::Function(node.into()))
    }

    /// The value of a global, whose `$` may be left out. None if the program has no such variable.
    pub fn get(&self, name: &str) -> Option<Datum> {
        let game = self.debugger.game();
        Some(game.vm().export(game.vm().peek(&Location::Global(game.variable(name)?))?))
    }

    /// Gives a global a value.
    pub fn set(&mut self, name: &str, value: impl Into<Datum>) -> Result<()> {
        self.debugger.give(Input::Set { name: name.into(), value: value.into() }, &mut Silence)
    }

    /// Writes the run so far as a file that `scriptdbg run --replay` opens. This replays the run once.
    /// It replaces no file but an empty one or another recording.
    pub fn save_recording(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let file = self.debugger.save(path.as_ref(), &mut Silence)?;
        let written = self.debugger.project().write_outputs(&[file], false);
        written.map_err(|error| error.help("choose another name, or remove that file"))
    }
}

impl std::fmt::Debug for Run {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Run").field("time", &self.debugger.time()).finish_non_exhaustive()
    }
}
