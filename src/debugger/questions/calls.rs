//! The tree of calls so far.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::whynot::is_entering;
use crate::bytecode::{Opcode, RoutineKind};
use crate::debugger::cursor::{Interruptible, Pause, ReplayCursor};
use crate::vm::{Awaited, CallId, Frame, Pc, RoutineId, Status, ThreadId, Time, Trap, Value, Vm};

/// For an argument or a result, of which a row has several.
const WIDEST_VALUE: usize = 24;

pub struct Called {
    pub time: Time,
    /// How deeply it is nested in the other calls listed.
    pub level: usize,
    /// The call as text, with its arguments.
    pub text: String,
    pub result: Option<String>,
    /// Where it was called, if a script did that.
    pub caller: Option<Pc>,
    pub is_of_game: bool,
    /// It has not returned yet.
    pub is_running: bool,
    call: CallId,
    thread: ThreadId,
    depth: usize,
}

enum Event {
    Began(Called),
    Returned { call: CallId, thread: ThreadId, depth: usize, result: Option<String> },
}

struct Recorder<'a> {
    /// The routines whose calls are listed, with all calls within those. Sorted.
    roots: &'a [RoutineId],
    of_game: Option<&'a str>,
    /// The traps for while no root is running: one at the start of each.
    outer: Vec<Trap>,
    /// The traps for within a root: at the start and at the returns of every routine.
    inner: Vec<Trap>,
}

/// The latest calls, oldest first, and whether there are earlier ones. `of_game` asks for one function of the game
/// alone.
pub fn calls(
    cursor: &mut ReplayCursor,
    roots: &[RoutineId],
    of_game: Option<&str>,
    most: usize,
) -> Interruptible<(Vec<Called>, bool)> {
    let (vm, image) = (cursor.vm(), cursor.vm().image());
    let threads = vm.threads().filter(|thread| !vm.has_ended() || thread.status != Status::Running);
    let under_way: FxHashSet<_> = threads.flat_map(|thread| thread.frames.iter().map(Frame::id)).collect();
    let shown = (0..image.routines.len() as RoutineId).filter(|&routine| is_shown(cursor, routine));
    let edges = shown
        .map(|routine| image.routine(routine).code.clone())
        .flat_map(|code| code.clone().filter(move |&pc| pc == code.start || image.opcode(pc) == Opcode::Return));
    let outer = roots.iter().map(|&root| Trap::at(image.routine(root).code.start)).collect();
    let recorder = Recorder { roots, of_game, outer, inner: edges.map(Trap::at).collect() };
    let (events, has_more) = cursor.latest(cursor.origin()..cursor.now, 2 * most, |cursor, window, limit| {
        recorder.events(cursor, window, limit)
    })?;
    // A call may return in another thread than it began in.
    let (mut calls, mut begun) = (Vec::<Called>::new(), FxHashMap::default());
    let mut open = FxHashMap::<ThreadId, Vec<usize>>::default();
    for event in events {
        match event {
            Event::Began(call) => {
                let open = open.entry(call.thread).or_default();
                open.truncate(open.partition_point(|&at| calls[at].depth < call.depth));
                let is_running =
                    !call.is_of_game && call.depth > 1 && call.call.born == call.time && under_way.contains(&call.call);
                begun.extend((!call.is_of_game).then_some((call.call, calls.len())));
                open.push(calls.len());
                calls.push(Called { level: open.len() - 1, is_running, ..call });
            }
            Event::Returned { call, thread, depth, result } => {
                let open = open.entry(thread).or_default();
                open.truncate(open.partition_point(|&at| calls[at].depth < depth));
                if let Some(at) = begun.remove(&call) {
                    calls[at].result = result;
                }
            }
        }
    }
    Ok((calls, has_more))
}

fn is_shown(cursor: &ReplayCursor, routine: RoutineId) -> bool {
    let own = cursor.vm().image().routine(routine);
    (own.kind == RoutineKind::Node || cursor.code().is_visible(routine)) && !own.name.starts_with('(')
}

impl Recorder<'_> {
    fn events(&self, cursor: &mut ReplayCursor, window: Range<Time>, limit: usize) -> Interruptible<Vec<Event>> {
        cursor.seek(window.start)?;
        let (vm, end, origin) = (cursor.vm(), window.end, cursor.origin());
        let wants_all = self.roots.is_empty() && self.of_game.is_none();
        let is_root = |routine: Option<RoutineId>| routine.is_some_and(|it| self.roots.binary_search(&it).is_ok());
        // The depth of the outermost call that is wanted.
        let outermost =
            |vm: &Vm| (1..=vm.depth()).find(|depth| is_root(vm.image().routine_at(vm.routine_pc(depth - 1))));
        let (mut inside, mut thread) = (outermost(vm), vm.running_thread().id);
        let armed = |inside: Option<usize>| if inside.is_some() || wants_all { &self.inner } else { &self.outer };
        let mut events = Vec::new();
        cursor.scan(window, (armed(inside).clone(), Vec::new()), |cursor, pause| {
            cursor.game.pause_for((!self.roots.is_empty()).then_some(Awaited::Switch));
            let (vm, was_inside) = (cursor.vm(), inside.is_some());
            if std::mem::replace(&mut thread, vm.running_thread().id) != thread {
                inside = outermost(vm);
            }
            let routine = vm
                .image()
                .routine_at(vm.pc())
                .filter(|&routine| pause == Pause::AfterEdits && cursor.time() < end && is_shown(cursor, routine));
            // The first node has begun before the first statement.
            let is_first = |routine| cursor.time() == origin && vm.image().routine(routine).kind == RoutineKind::Node;
            let entered = routine.filter(|&routine| is_entering(vm, routine) && cursor.time() > 0 || is_first(routine));
            inside = inside.filter(|&depth| vm.depth() >= depth + usize::from(entered.is_some()));
            inside = inside.or(is_root(entered).then(|| vm.depth()));
            let is_named =
                |text: &str| text.split('(').next().zip(self.of_game).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
            let called = cursor.game.called.as_deref().filter(|text| inside.is_some() || wants_all || is_named(text));
            events.extend(called.filter(|_| pause == Pause::BeforeEdits).map(|text| answer(cursor, text)));
            if inside.is_some() || wants_all {
                events.extend(entered.map(|routine| beginning(cursor, routine)));
                if routine.is_some() && vm.opcode() == Opcode::Return {
                    let result = vm.flow().inputs.first().and_then(|&(_, value)| shown(vm, value));
                    events.push(Event::Returned { call: vm.call(), thread, depth: vm.depth(), result });
                }
            }
            if inside.is_some() != was_inside {
                cursor.game.arm(armed(inside).clone(), Vec::new());
            }
            events.len() <= limit
        })?;
        Ok(events)
    }
}

fn shown(vm: &Vm, value: Value) -> Option<String> {
    (value != Value::NULL && value != Value::EMPTY).then(|| vm.preview(value, WIDEST_VALUE))
}

fn beginning(cursor: &ReplayCursor, routine: RoutineId) -> Event {
    let (vm, own) = (cursor.vm(), cursor.vm().image().routine(routine));
    let (depth, slots) = (vm.depth(), 0..own.parameters.len() as u32);
    let arguments = slots.filter_map(|slot| vm.peek(&vm.slot_location(depth - 1, slot)));
    let arguments: Vec<_> = arguments.map(|value| vm.preview(value, WIDEST_VALUE)).collect();
    let is_bare = own.kind == RoutineKind::Node || cursor.code().file(&own.name).is_ok_and(|_| own.name.contains('.'));
    let text = if is_bare {
        cursor.code().short_name(&own.name).into()
    } else {
        format!("{}({})", own.name, arguments.join(", "))
    };
    let caller = vm.frames().last().filter(|_| depth > 1).map(|frame| frame.caller);
    let caller = caller.filter(|&pc| cursor.code().is_written(cursor.game, pc));
    Event::Began(Called { caller, ..Called::here(vm, text) })
}

fn answer(cursor: &ReplayCursor, text: &str) -> Event {
    let (vm, time, caller) = (cursor.vm(), cursor.time() - 1, Some(cursor.last_pause().pc));
    let (result, depth) = (shown(vm, vm.answered()), vm.depth() + 1);
    Event::Began(Called { time, result, caller, is_of_game: true, depth, ..Called::here(vm, text.into()) })
}

impl Called {
    fn here(vm: &Vm, text: String) -> Self {
        let (time, call, thread, depth) = (vm.time(), vm.call(), vm.running_thread().id, vm.depth());
        let (level, result, caller, is_of_game, is_running) = Default::default();
        Self { time, level, text, result, caller, is_of_game, is_running, call, thread, depth }
    }
}
