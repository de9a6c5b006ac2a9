//! Replaying one run of a statement to see what went into it.

use super::control::{Approach, enters_loop};
use super::readings::{MOST_READS, Reading, Readings};
use crate::bytecode::Opcode;
use crate::debugger::PREVIEW;
use crate::debugger::cursor::{Interruptible, ReplayCursor};
use crate::host::Input;
use crate::vm::{Awaited, CallId, CallStatus, MenuItem, Output, Pc, RoutineId, Time, Value, Vm};

/// One run of a statement.
pub struct Statement {
    pub time: Time,
    pub pc: Pc,
    /// In order, each once.
    pub reads: Vec<Reading>,
    /// What it wrote on its way, as `if (tries = 3)` does.
    pub writes: Vec<Reading>,
    /// What it got from outside, or from a call.
    pub sources: Vec<String>,
    /// The latest choice before it.
    pub choice: Option<(Time, String)>,
    /// The latest test that let it run. That of a loop does not count.
    pub guard: Option<Box<Statement>>,
}

/// The statement that holds the instruction at a time, as far as that instruction.
pub fn up_to(cursor: &mut ReplayCursor, last: Time) -> Interruptible<Statement> {
    let time = start_of(cursor, last)?;
    cursor.seek(time)?;
    trace(cursor, last + 1)
}

/// When that statement began.
pub fn start_of(cursor: &mut ReplayCursor, last: Time) -> Interruptible<Time> {
    cursor.seek_before_edits(last)?;
    let own = cursor.game.place(cursor.vm().pc());
    let time = cursor.statement_start(last)?.unwrap_or(last);
    cursor.seek(time)?;
    // What is done on picking an option, or on leaving a node, is no part of the statement that ran before.
    let places = own.zip(cursor.game.place(cursor.vm().pc()));
    let is_apart = places.is_some_and(|(own, whole)| !(whole.start.line..=whole.end.line).contains(&own.start.line));
    Ok(if is_apart { last } else { time })
}

/// As [`up_to`], with the choice and the test that led to it.
pub fn with_causes(cursor: &mut ReplayCursor, last: Time) -> Interruptible<Statement> {
    let statement = up_to(cursor, last)?;
    cursor.seek(statement.time)?;
    let mut earlier = cursor.inputs().0.iter().rev().take_while(|input| !matches!(input.input, Input::Start { .. }));
    let choice = earlier.find_map(|input| match &input.input {
        Input::Choose { text, .. } => Some((input.time, text.clone())),
        _ => None,
    });
    let statement = Statement { choice, ..statement };
    let call = cursor.vm().call();
    let Some(approach) = Approach::to(cursor, vec![statement.pc]) else { return Ok(statement) };
    let (image, is_own) = (cursor.vm().image(), |test| cursor.code().statement_at_or_before(test) == statement.pc);
    let is_guard =
        |&test: &Pc| image.opcode(test).is_test() && !is_own(test) && !enters_loop(cursor.code(), image, test);
    let tests: Vec<_> = approach.tests.iter().copied().filter(is_guard).collect();
    let Some((tested, _)) = cursor.last_visit(&tests, call.born..statement.time, |vm| vm.call() == call)? else {
        return Ok(statement);
    };
    let start = start_of(cursor, tested)?;
    cursor.seek(start)?;
    Ok(Statement { guard: Some(Box::new(trace(cursor, statement.time)?)), ..statement })
}

pub fn time_of_showing(cursor: &mut ReplayCursor, shown: Time) -> Interruptible<Time> {
    let last = shown.saturating_sub(1).max(cursor.origin());
    cursor.seek(last)?;
    Ok(if cursor.vm().at_menu() { last } else { cursor.statement_start(last)?.unwrap_or(last) })
}

/// Runs the statement at the cursor, to its end or to `end`, and notes what it reads and writes.
pub fn trace(cursor: &mut ReplayCursor, end: Time) -> Interruptible<Statement> {
    let (time, pc, call) = (cursor.time(), cursor.vm().pc(), cursor.vm().call());
    let (mut seen, mut sources, mut callee) = (Readings::default(), Vec::new(), None);
    loop {
        let waits = cursor.vm().call_status(call) == CallStatus::Waiting;
        let above = cursor.vm().frame_of(call).and_then(|frame| cursor.vm().frames().get(frame + 1));
        callee = above.map(|frame| frame.routine).or(callee).filter(|_| waits);
        if !waits {
            cursor.game.trace_accesses();
        }
        cursor.game.pause_for(Some(Awaited::Turn(call)));
        let before = Before::of(cursor.vm());
        let has_moved = cursor.advance(if waits { end } else { cursor.time() + 1 })?;
        // The write that is being explained is reported by the caller.
        for access in cursor.game.take_accesses().into_iter().filter(|access| cursor.time() < end || !access.is_write) {
            seen.note(cursor.game, &access, access.pc);
        }
        // What another thread takes in meanwhile is no part of this statement.
        let outside = before.outside(cursor, !waits).filter(|_| !waits || cursor.vm().frame_of(call).is_some());
        let source = outside.or_else(|| result_of(cursor, callee?, call));
        sources.extend(source.filter(|source| sources.len() < MOST_READS && !sources.contains(source)));
        cursor.apply_edits();
        let is_done =
            cursor.vm().call_status(call) != CallStatus::Waiting && cursor.code().is_statement(cursor.vm().pc());
        if !has_moved || cursor.time() >= end || is_done {
            let Readings { reads, writes, .. } = seen;
            return Ok(Statement { time, pc, reads, writes, sources, choice: None, guard: None });
        }
    }
}

/// What a call gave to its caller, if the last instruction before this pause returned from it.
fn result_of(cursor: &ReplayCursor, callee: RoutineId, caller: CallId) -> Option<String> {
    let vm = cursor.vm();
    let verb = match vm.image().opcode(cursor.last_pause().pc) {
        Opcode::Return => "returned",
        Opcode::Idle => "replied",
        _ => return None,
    };
    let value = cursor.last_pause().returned.filter(|&value| vm.call() == caller && value != Value::NULL)?;
    Some(format!("{}, which {verb} {}", vm.image().routine(callee).name, vm.preview(value, PREVIEW / 2)))
}

/// What must be noted before running on, to say at the next pause what came from outside.
pub struct Before {
    menu: Vec<MenuItem>,
    random: u32,
    call: Option<String>,
}

impl Before {
    pub fn of(vm: &Vm) -> Self {
        // What the compiler calls for itself has a name in brackets.
        let call = vm.next_call().filter(|(name, _)| !name.starts_with('('));
        let menu = if vm.at_menu() { vm.menu() } else { Vec::new() };
        Self { menu, random: vm.random_state(), call: call.map(|(name, given)| vm.call_text(name, given)) }
    }

    /// Describes a choice or the game's answer; or a draw, if only one instruction has run.
    pub fn outside(&self, cursor: &ReplayCursor, is_one: bool) -> Option<String> {
        let picked = cursor.game.outputs.iter().find_map(|entry| match entry.output {
            Output::Choice { number } => self.menu.get(number - 1),
            _ => None,
        });
        match (picked, &cursor.game.called, &self.call) {
            (Some(option), ..) => Some(format!("the player's choice, \"{}\"", option.text)),
            (_, Some(call), _) => Some(format!("the game's answer to {call}")),
            (.., Some(call)) if is_one && self.random != cursor.vm().random_state() => Some(format!("the draw {call}")),
            _ => None,
        }
    }
}
