//! All that a script can observe.

use std::any::Any;
use std::rc::Rc;

use super::heap::Heap;
use super::scheduler::{Scheduler, Tick};
use super::stamps::Stamps;
use super::{
    CallId, Checkpoint, Fault, FunctionId, Handle, MenuItem, Object, Pc, RoutineId, Settings, Tally, Time, Value, Vm,
    VmResult, World,
};
use crate::bytecode::Opcode;

pub struct State {
    pub(super) time: Time,
    pub(super) ended: bool,
    pub(super) pc: Pc,
    pub(super) frames: Vec<Frame>,
    /// Each frame's slots, then its part of the stack. Longer than needed; the rest is stale.
    pub(super) stack: Vec<Value>,
    /// Holds the other threads. The three fields above belong to the thread that is shown.
    pub(super) scheduler: Scheduler,
    pub(super) globals: Vec<Value>,
    pub(super) heap: Heap,
    pub(super) rest: Rest,
    // No script can see these.
    pub(super) tally: Option<Tally>,
    pub(super) stamps: Option<Stamps>,
    /// The checkpoint that it was last equal to.
    pub(super) base: Option<Checkpoint>,
}

/// The part of the state that is small, or shared until written, and so is cheap to copy whole.
#[derive(Clone, Default)]
pub(super) struct Rest {
    pub random: u32,
    pub clock: f64,
    pub options: Rc<Vec<Choice>>,
    /// Base code's one stack.
    pub arguments: Vec<Value>,
    /// Base code inside a dialogue block: where it returns to, and the speaker.
    pub block: Option<(Pc, Option<u32>)>,
    pub menu: Option<BaseMenu>,
    /// In spawn order. The dead are pruned whenever the list doubles.
    pub entities: Rc<Vec<Handle>>,
    /// The routine that each function name is bound to.
    pub bindings: Rc<Vec<Option<RoutineId>>>,
    /// How often each of the game's functions was called.
    pub calls: Rc<Vec<u32>>,
    pub world: Option<Rc<dyn World>>,
    /// See [`Vm::forget_lookups`].
    pub lookups: u64,
    /// Bytes held outside the heap.
    pub charged: usize,
    /// Frames allowed beyond those of the settings.
    pub more_frames: u32,
    /// Where the program asked for a frame that it was not allowed.
    pub denied_frame: Option<Pc>,
}

/// A base menu, whose options each run up to their label before it can be shown.
#[derive(Clone)]
pub(super) struct BaseMenu {
    /// The pc of its `RunOptions`.
    pub pc: Pc,
    pub choices: Rc<Vec<Choice>>,
    pub labelled: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// With `serial`, this is its [`CallId`].
    pub born: Time,
    pub(super) serial: u16,
    pub routine: RoutineId,
    /// The instruction that called it.
    pub caller: Pc,
    /// Where its slots start on the stack.
    pub(super) base: u32,
    /// Whether the caller's instruction runs again after it.
    pub(super) repeats: bool,
    /// Its caller need not wait while it idles.
    pub has_replied: bool,
    pub this: Value,
    pub other: Value,
}

impl Frame {
    pub(super) const OUTERMOST: Self = Self {
        born: 0,
        serial: 0,
        routine: 0,
        caller: 0,
        base: 0,
        repeats: false,
        has_replied: false,
        this: Value::NULL,
        other: Value::NULL,
    };

    pub fn id(&self) -> CallId {
        CallId { born: self.born, serial: self.serial }
    }
}

/// An entry of the option stack.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// Empty in base code until the menu runs.
    pub label: String,
    pub available: bool,
    /// The source of the condition that decided that, if any.
    pub condition: String,
    /// The instruction that offered it.
    pub origin: Pc,
    /// Where it leads; None if the menu only yields its number.
    pub target: Option<Pc>,
    /// Base code: the stack that it resumes with.
    pub(super) arguments: Vec<Value>,
}

impl Choice {
    pub(super) fn new(label: String, origin: Pc, target: Option<Pc>) -> Self {
        Self { label, available: true, condition: String::new(), origin, target, arguments: Vec::new() }
    }
}

impl State {
    pub fn new(settings: &Settings) -> Self {
        Self {
            pc: 0,
            time: 0,
            ended: true,
            frames: Vec::new(),
            stack: Vec::new(),
            scheduler: Scheduler::new(),
            globals: Vec::new(),
            heap: Heap::new(settings.max_memory),
            rest: Rest { random: settings.random_state(), ..Rest::default() },
            tally: None,
            stamps: None,
            base: None,
        }
    }

    /// A copy without its long lists, which a checkpoint keeps apart.
    pub(super) fn shallow_copy(&self) -> Self {
        Self {
            frames: self.frames.clone(),
            stack: self.stack.clone(),
            scheduler: self.scheduler.clone(),
            globals: Vec::new(),
            heap: self.heap.shallow_copy(),
            rest: self.rest.clone(),
            tally: self.tally.as_ref().map(|_| Tally::default()),
            stamps: None,
            base: None,
            ..*self
        }
    }

    pub fn time(&self) -> Time {
        self.time
    }

    /// The time, plus the extra cost of slow work, in instructions of the fast path. Checkpoints are spaced by it.
    pub fn effort(&self) -> Time {
        self.time + 30 * self.scheduler.switches + self.heap.effort
    }

    pub fn tick(&self) -> Tick {
        self.scheduler.tick
    }

    pub fn object(&self, value: Value) -> Option<&Object> {
        self.heap.get(value)
    }

    /// What counts toward the heap's limit.
    pub fn bytes(&self) -> usize {
        self.heap.bytes
    }
}

impl Vm {
    pub fn has_ended(&self) -> bool {
        self.state.ended
    }

    /// Reads through this are not traced.
    pub fn globals(&self) -> &[Value] {
        &self.state.globals
    }

    /// Outermost first.
    pub fn frames(&self) -> &[Frame] {
        &self.state.frames
    }

    /// The instruction that a frame is at: the next to run, or the call that it waits on.
    pub fn frame_pc(&self, frame: usize) -> Pc {
        self.shown_thread().frame_pc(frame)
    }

    /// As [`Vm::frame_pc`], but always within a routine: inside a block of dialogue, it gives the pc that the block
    /// returns to.
    pub fn routine_pc(&self, frame: usize) -> Pc {
        self.block_return().filter(|_| frame + 1 == self.depth()).unwrap_or(self.frame_pc(frame))
    }

    /// The values on a frame's stack, bottom first.
    pub fn operands(&self, frame: usize) -> &[Value] {
        let step = &self.image.steps[self.frame_pc(frame) as usize];
        if step.base {
            return &self.state.rest.arguments;
        }
        let Some(own) = self.state.frames.get(frame) else { return &[] };
        let callee = self.state.frames.get(frame + 1).map_or(u32::MAX, |callee| callee.base);
        let slots = self.image.routine(own.routine).slots;
        self.state
            .stack
            .get((own.base + slots) as usize..(own.base + step.top).min(callee) as usize)
            .unwrap_or_default()
    }

    /// The options offered so far, or those of the menu being shown.
    pub fn options(&self) -> &[Choice] {
        self.state.rest.menu.as_ref().map_or(&self.state.rest.options, |menu| &menu.choices)
    }

    /// Whether the next instruction waits for a choice.
    pub fn at_menu(&self) -> bool {
        let rest = &self.state.rest;
        match self.opcode() {
            Opcode::Menu => rest.options.iter().any(|choice| choice.available),
            Opcode::RunOptions => rest.menu.as_ref().is_some_and(|menu| menu.labelled == menu.choices.len()),
            _ => false,
        }
    }

    /// The base menu whose options are being labelled, or are on show.
    pub fn open_menu(&self) -> Option<Pc> {
        self.state.rest.menu.as_ref().map(|menu| menu.pc)
    }

    /// Inside a block of dialogue: the logic instruction that it goes back to.
    pub fn block_return(&self) -> Option<Pc> {
        self.state.rest.block.map(|(resume, _)| resume)
    }

    pub fn random_state(&self) -> u32 {
        self.state.rest.random
    }

    pub fn set_random_state(&mut self, state: u32) {
        self.state.rest.random = state;
    }

    pub fn reseed(&mut self, seed: u64) {
        self.settings.seed = seed;
        self.state.rest.random = self.settings.random_state();
    }

    pub fn menu(&self) -> Vec<MenuItem> {
        self.options()
            .iter()
            .map(|choice| MenuItem {
                text: choice.label.clone(),
                available: choice.available,
                tags: self.image.line_tags(choice.origin),
            })
            .collect()
    }

    /// Adds an option that leads nowhere: the menu yields its number.
    pub fn offer(&mut self, label: String) -> VmResult<()> {
        self.push_option(Choice::new(label, self.state.pc, None))
    }

    pub(super) fn push_option(&mut self, choice: Choice) -> VmResult<()> {
        /// Far more than any menu shows: a loop that offers for ever ends here.
        const MAX_OPTIONS: usize = 100_000;
        if self.state.rest.options.len() >= MAX_OPTIONS {
            return Err(Fault::new(format!("more than {MAX_OPTIONS} options are waiting for a menu")));
        }
        Rc::make_mut(&mut self.state.rest.options).push(choice);
        Ok(())
    }

    /// The virtual clock, in whatever unit the language counts.
    pub fn clock(&self) -> f64 {
        self.state.rest.clock
    }

    pub fn set_clock(&mut self, clock: f64) {
        self.state.rest.clock = clock;
    }

    pub fn binding(&self, function: FunctionId) -> Option<RoutineId> {
        *self.state.rest.bindings.get(function as usize)?
    }

    pub fn bind(&mut self, function: FunctionId, routine: Option<RoutineId>) {
        *grown(&mut self.state.rest.bindings, function as usize) = routine;
        self.forget_lookups();
    }

    /// How often the game function with this number has been called.
    pub fn call_count(&self, function: usize) -> u32 {
        self.state.rest.calls.get(function).copied().unwrap_or(0)
    }

    pub fn set_call_count(&mut self, function: usize, count: u32) {
        *grown(&mut self.state.rest.calls, function) = count;
    }

    #[inline]
    pub fn world<T: World>(&self) -> Option<&T> {
        (self.state.rest.world.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Changes the language's own state, which starts as its default.
    pub fn change_world<T: World + Default, R>(&mut self, change: impl FnOnce(&mut T) -> R) -> R {
        let world = self.state.rest.world.get_or_insert_with(|| Rc::new(T::default()));
        if Rc::strong_count(world) > 1 {
            *world = world.duplicate();
        }
        match Rc::get_mut(world).and_then(|world| (world as &mut dyn Any).downcast_mut()) {
            Some(world) => change(world),
            None => change(&mut T::default()),
        }
    }

    pub(super) fn each_root(&self, visit: &mut dyn FnMut(Value)) {
        let State { scheduler, globals, rest, heap, .. } = &self.state;
        for thread in (0..scheduler.threads.len()).map(|index| self.thread_at(index)) {
            let receivers = thread.frames.iter().flat_map(|frame| [frame.this, frame.other]);
            self.live_stack(&thread).iter().copied().chain(receivers).chain([thread.owner]).for_each(&mut *visit);
        }
        let resumed = rest.menu.iter().flat_map(|menu| &*menu.choices).flat_map(|choice| &choice.arguments);
        globals.iter().chain(&rest.arguments).chain(resumed).copied().for_each(&mut *visit);
        rest.entities
            .iter()
            .map(|&handle| Value::entity(handle))
            .filter(|&entity| heap.get(entity).is_some())
            .for_each(&mut *visit);
        if let Some(world) = &rest.world {
            world.each_value(visit);
        }
    }
}

fn grown<T: Clone + Default>(list: &mut Rc<Vec<T>>, index: usize) -> &mut T {
    let list = Rc::make_mut(list);
    if list.len() <= index {
        list.resize(index + 1, T::default());
    }
    &mut list[index]
}
