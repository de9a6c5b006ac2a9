//! The virtual machine. It does no I/O, reads no clock and knows no language: given the same
//! inputs, every run is the same.
//!
//! An instruction runs in one of two ways. The *slow path* ([`base`], [`extended`]) is safe code that handles every
//! case, sees watchpoints and can be undone. The *fast path* ([`fast`], [`fast_base`]) runs the common cases in a tight
//! loop, and hands anything else back to the slow path.
//!
//! An instruction that needs an input, or that fails, does not run: time stands still, and the
//! same event comes again until the input is supplied or the state is mended.

mod arithmetic;
mod base;
mod calculator;
mod call_id;
mod calls;
mod checkpoint;
mod collections;
mod condition;
mod convert;
mod digest;
mod entities;
mod event;
mod extended;
mod fast;
mod fast_base;
mod fast_step;
mod flow;
mod frame_limit;
mod fusion;
mod game_uses;
mod heap;
mod hints;
mod image;
mod joins;
mod link;
mod lookups;
mod missing_method;
mod pages;
mod patch;
mod random;
mod relevance;
mod render;
mod saved_heap;
mod scheduler;
mod semantics;
mod shortcut;
mod stamps;
mod state;
mod store;
mod table;
mod tally;
mod threads;
mod transaction;
mod value;
mod watch;

use std::cell::{self, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use arithmetic::{float_arithmetic, int_arithmetic};
pub use base::clear;
pub use calculator::{Blueprint, Calculator, Operation};
pub use call_id::{Awaited, CallId, CallStatus};
pub use checkpoint::Checkpoint;
pub use digest::Digester;
pub use event::{Datum, Event, Fault, GameCall, Level, LoadRequest, MenuItem, Missing, Output, VmResult, Wanted};
pub use flow::{Cell, Flow};
pub use game_uses::{Asked, GameUse};
pub use heap::{Entity, Object};
pub use image::{Area, FunctionId, Image, LinkedRoutine, Pc, Ref, RoutineId, Step as Decoded, UnitId};
pub use link::{Links, visited_flag};
pub use patch::Trap;
pub use random::{Chance, Spread};
pub use render::json_quote;
pub use scheduler::{Status, ThreadId, Tick};
pub use semantics::{Builtin, Meaning, Outcome, Ranking, Semantics, Settings, World};
pub use shortcut::{Answer, Callee, Query, Shortcut, Target};
pub use state::{Choice, Frame, State};
pub use store::{Access, Identity, Location};
pub use table::Table;
pub use tally::Tally;
pub use threads::Thread;
pub use value::{Handle, Kind, Value};
pub use watch::{Watch, Write};

use crate::bytecode::{Damage, Opcode, Program};
use condition::RunningCondition;
use fast_step::{FastStep, Op};

/// Instructions run since the start.
pub type Time = u64;

/// The most instructions that the fast loop runs in one go. It stamps a write with the time at which it was entered, so
/// this is also how early a stamp may be.
const LONGEST_FAST_RUN: Time = if cfg!(test) { 24 } else { 1 << 16 };

/// Why the fast loop returned. The instruction that it stopped at has not run.
enum Exit {
    /// The instruction needs the slow path. Any breakpoint condition on it is known to be false.
    Slow,
    /// The loop has run for as long as it may, or has come to a store that is [not hot](stamps).
    Spent,
    /// A breakpoint may stop the run there.
    Trap,
    /// The loop stopped inside a breakpoint's condition, at an instruction that needs the slow path.
    InCondition(RunningCondition),
}

pub struct Vm {
    image: Image,
    state: State,
    semantics: &'static dyn Semantics,
    pub settings: Settings,
    /// [`Semantics::frames`], cached since every thread switch needs it.
    usual_frames: u32,
    /// The functions that the game answers, for a language in which a call may go by several names.
    pub game_functions: Vec<String>,
    /// The commands that the game acts on before they show.
    pub game_commands: FxHashSet<String>,
    /// Whether a draw or a pick waits to be decided from outside.
    pub asks_chance: bool,
    /// The outputs that [`Vm::take_outputs`] has not taken yet.
    outbox: Vec<Output>,
    supplied: Option<Datum>,
    /// The supplied value replaces the next instruction's own result.
    is_overruled: bool,
    patches: patch::Patches,
    context: fast::Context,
    lookups: lookups::Lookups,
    /// See [`Vm::with_text`].
    scratch: cell::Cell<String>,
    observer: store::Observer,
    transaction: Option<transaction::Journal>,
    awaited: Option<Awaited>,
    /// A return that leaves this many frames or fewer pauses the run, since `awaited` may have come about.
    pause_depth: usize,
    /// Caches the thread in which [`Vm::find_call`] last found each call; None once the call has ended.
    call_threads: RefCell<FxHashMap<CallId, Option<ThreadId>>>,
    /// Set when [`Vm::run`] must return after this instruction: for an output, a watched write or an awaited event.
    must_pause: bool,
    /// The last instruction that the slow path ran.
    stepped: Pc,
}

impl Vm {
    /// Links a program. The globals that are `given` get their first values from the game, so their initialisers are
    /// left out. Nothing can run until [`Vm::start`].
    pub fn new(
        program: &Program,
        semantics: &'static dyn Semantics,
        settings: Settings,
        given: &dyn Fn(&str) -> bool,
    ) -> Result<Self, Damage> {
        let mut vm = Self::empty(semantics, settings);
        for unit in &program.units {
            let unit = vm.link_without(Rc::new(unit.clone()), None, given)?;
            vm.initialise(unit).map_err(|fault| {
                Damage::new(format!("{} ({})", fault.message(), fault.advice().unwrap_or("bad data")))
            })?;
        }
        Ok(vm)
    }

    fn empty(semantics: &'static dyn Semantics, settings: Settings) -> Self {
        Self {
            image: Image::new(semantics),
            state: State::new(&settings),
            semantics,
            settings,
            usual_frames: semantics.frames(),
            game_functions: Vec::new(),
            game_commands: FxHashSet::default(),
            asks_chance: false,
            outbox: Vec::new(),
            supplied: None,
            is_overruled: false,
            patches: patch::Patches::default(),
            context: fast::Context::default(),
            lookups: lookups::Lookups::default(),
            scratch: cell::Cell::default(),
            observer: store::Observer::default(),
            transaction: None,
            awaited: None,
            pause_depth: 0,
            call_threads: RefCell::default(),
            must_pause: false,
            stepped: 0,
        }
    }

    pub fn image(&self) -> &Image {
        &self.image
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn semantics(&self) -> &'static dyn Semantics {
        self.semantics
    }

    pub fn time(&self) -> Time {
        self.state.time
    }

    pub fn pc(&self) -> Pc {
        self.state.pc
    }

    pub fn depth(&self) -> usize {
        self.state.frames.len()
    }

    /// Counts a frame from the other end of the call stack: its index gives its distance from the innermost, and back.
    pub fn frame_from_top(&self, frame: usize) -> usize {
        self.depth().saturating_sub(frame.saturating_add(1))
    }

    /// The instruction that made the outputs and writes now waiting to be taken.
    pub fn stepped(&self) -> Pc {
        self.stepped
    }

    /// Attributes the outputs of the running instruction to another one, on whose behalf it runs.
    pub fn attribute_to(&mut self, pc: Pc) {
        self.stepped = if pc < self.image.len() { pc } else { self.stepped };
    }

    /// Runs at least one instruction, and on until `until`, a trap, or anything else worth telling.
    pub fn run(&mut self, until: Time) -> Event {
        let until = self.observer.next_birth(self.state.time).min(until);
        self.must_pause = false;
        if self.transaction.is_none() {
            self.show(self.state.scheduler.running);
            self.patches.allowance = condition::ALLOWANCE;
        }
        loop {
            if self.state.ended {
                return Event::Ended;
            }
            if let Err(event) = self.step() {
                return event;
            }
            if self.must_pause || self.state.time >= until || (self.transaction.is_none() && !self.run_fast_path(until))
            {
                return Event::Paused;
            }
        }
    }

    /// Runs the fast path up to an instruction that needs the slow one. False if the run must pause first.
    #[inline]
    fn run_fast_path(&mut self, until: Time) -> bool {
        if self.next_fast_step().op == Op::Slow {
            return true;
        }
        // This may patch the code anew, so the first instruction must be fetched after it.
        self.refresh_barriers();
        self.cool_down_if_due();
        let mut first = self.next_fast_step();
        loop {
            let (start, end) = (self.state.pc, until.min(self.state.time + LONGEST_FAST_RUN));
            let exit = match first.op {
                Op::Cold | Op::Warm if self.warm_up() => return true,
                Op::Cold | Op::Warm => Exit::Spent,
                Op::Slow => return true,
                Op::Trap => return false,
                _ if self.image.steps[start as usize].base => self.run_fast_base(first, end),
                _ => self.run_fast(first, end),
            };
            let (pc, time) = match &exit {
                Exit::InCondition(running) => (running.site, running.time),
                _ => (self.state.pc, self.state.time),
            };
            self.count(start..pc);
            self.state.heap.now = time;
            first = match exit {
                Exit::InCondition(running) => match self.finish_condition(running) {
                    Some(displaced) => displaced,
                    None => return false,
                },
                _ if self.must_pause || time >= until => return false,
                Exit::Trap => return false,
                Exit::Slow => return true,
                Exit::Spent => {
                    self.cool_down_if_due();
                    self.next_fast_step()
                }
            };
        }
    }

    #[inline]
    fn next_fast_step(&self) -> FastStep {
        let code = self.patches.over(&self.image.fast);
        code[self.state.pc as usize]
    }

    /// Runs the one instruction that was waiting for this input.
    pub fn supply(&mut self, input: Datum) -> Event {
        self.supplied = Some(input);
        let event = self.run(0);
        self.supplied = None;
        event
    }

    /// Runs the call of a built-in, or the menu, that is next, with a result that it would not give or take by itself.
    pub fn overrule(&mut self, result: Datum) -> Event {
        self.is_overruled = true;
        let event = self.supply(result);
        self.is_overruled = false;
        event
    }

    pub fn emit(&mut self, output: Output) {
        self.outbox.push(output);
        self.must_pause = true;
    }

    pub fn take_outputs(&mut self) -> Vec<Output> {
        std::mem::take(&mut self.outbox)
    }

    /// Runs one instruction on the slow path. An `Err` means that it did not run.
    #[inline]
    fn step(&mut self) -> Result<(), Event> {
        let step = &self.image.steps[self.state.pc as usize];
        let (opcode, x, y, base) = (step.opcode, step.x, step.y, step.base);
        // Collecting only here, where the bytecode says, keeps handles the same on every replay.
        if self.state.heap.is_due() && step.allocates {
            self.collect_garbage()?;
        }
        let pc = self.state.pc;
        self.stepped = pc;
        self.state.pc = if base { self.step_base(opcode, x, y)? } else { self.step_extended()? };
        self.state.time += 1;
        if self.transaction.is_none() {
            self.state.heap.now = self.state.time;
            self.state.heap.effort += 10;
        }
        self.count(pc..pc + 1);
        Ok(())
    }

    /// The opcode about to run.
    pub fn opcode(&self) -> Opcode {
        self.image.steps[self.state.pc as usize].opcode
    }
}
