//! Replaying one run of a statement to see what went into it.

use crate::bytecode::Opcode;
use crate::debugger::PREVIEW;
use crate::debugger::past::{Past, Travel};
use crate::host::Input;
use crate::vm::{MenuItem, Output, Pc, RoutineId, Time, Value};

/// One statement may hold a loop, and read without end.
const MOST_READS: usize = 24;

/// One run of a statement.
pub struct Statement {
    pub time: Time,
    pub pc: Pc,
    /// The names and values that it read, in order, each once.
    pub reads: Vec<(String, String)>,
    /// What it wrote on its way, as `if (tries = 3)` does.
    pub writes: Vec<(String, String)>,
    /// What it got from outside, or from a call.
    pub sources: Vec<String>,
    /// The latest choice before it.
    pub choice: Option<(Time, String)>,
    /// The test of the innermost `if` that let it run.
    pub guard: Option<Box<Statement>>,
}

/// The statement that holds the instruction at a time, as far as that instruction.
pub fn up_to(past: &mut Past, last: Time) -> Travel<Statement> {
    let time = start_of(past, last)?;
    past.seek(time)?;
    trace(past, last + 1)
}

/// When that statement began.
pub fn start_of(past: &mut Past, last: Time) -> Travel<Time> {
    past.seek_before_edits(last)?;
    let own = past.game.place(past.vm().pc());
    let time = past.statement_start(last)?.unwrap_or(last);
    past.seek(time)?;
    // What is done on picking an option, or on leaving a node, is no part of the statement that ran before.
    let places = own.zip(past.game.place(past.vm().pc()));
    let is_apart = places.is_some_and(|(own, whole)| !(whole.start.line..=whole.end.line).contains(&own.start.line));
    Ok(if is_apart { last } else { time })
}

/// As [`up_to`], with the choice and the test that led to it.
pub fn with_causes(past: &mut Past, last: Time) -> Travel<Statement> {
    let statement = up_to(past, last)?;
    past.seek(statement.time)?;
    let mut earlier = past.inputs().0.iter().rev().take_while(|input| !matches!(input.input, Input::Start { .. }));
    let choice = earlier.find_map(|input| match &input.input {
        Input::Choose { text, .. } => Some((input.time, text.clone())),
        _ => None,
    });
    let statement = Statement { choice, ..statement };
    let (depth, born) = (past.vm().depth(), past.vm().frames().last().map_or(0, |frame| frame.born));
    let Some(test) = guard_of(past, statement.pc) else { return Ok(statement) };
    let Some((tested, _)) = past.last_visit(&[test], born..statement.time, |vm| vm.depth() == depth)? else {
        return Ok(statement);
    };
    past.seek(tested)?;
    Ok(Statement { guard: Some(Box::new(trace(past, statement.time)?)), ..statement })
}

pub fn time_of_showing(past: &mut Past, shown: Time) -> Travel<Time> {
    let last = shown.saturating_sub(1).max(past.origin());
    past.seek(last)?;
    Ok(if past.vm().at_menu() { last } else { past.statement_start(last)?.unwrap_or(last) })
}

/// The statement with the nearest test that decides whether an instruction runs. Loops do not count.
fn guard_of(past: &Past, pc: Pc) -> Option<Pc> {
    let image = past.vm().image();
    let start = image.routine(image.routine_at(pc)?).code.start;
    let decides = |&test: &Pc| {
        use Opcode::{Branch, GotoIf, GotoUnless, JumpIfFalse, JumpIfTrue};
        let is_test = matches!(image.opcode(test), Branch | GotoIf | GotoUnless | JumpIfFalse | JumpIfTrue);
        // The instruction before its target ends the body: a loop jumps back, an `else` is jumped over.
        image.target(test).filter(|&target| is_test && target > test).is_some_and(|target| {
            match image.target(target - 1) {
                Some(onward) if onward == test + 1 || (onward <= test && !past.code().is_statement(target - 1)) => {
                    false
                }
                Some(onward) if target <= pc => onward > pc && image.opcode(target - 1).diverts(),
                _ => target > pc,
            }
        })
    };
    (start..pc).rev().find(decides).map(|test| past.code().statement_at_or_before(test))
}

/// Runs the statement that we stand at, to its end or to `end`.
pub fn trace(past: &mut Past, end: Time) -> Travel<Statement> {
    let (time, pc, depth) = (past.time(), past.vm().pc(), past.vm().depth());
    let mut statement =
        Statement { time, pc, reads: Vec::new(), writes: Vec::new(), sources: Vec::new(), choice: None, guard: None };
    let mut holders = Vec::new();
    loop {
        let vm = past.vm();
        let (callee, menu) = (vm.frames().get(depth).map(|frame| frame.routine), vm.menu());
        if callee.is_none() {
            past.game.trace_accesses();
        }
        past.game.pause_at_depth(depth);
        let has_moved = past.advance(if callee.is_some() { end } else { past.time() + 1 })?;
        note_accesses(past, &mut statement, &mut holders, past.time() < end);
        let source = source(past, &menu, callee.filter(|_| past.vm().depth() <= depth));
        let is_new = |source: &String| statement.sources.len() < MOST_READS && !statement.sources.contains(source);
        statement.sources.extend(source.filter(is_new));
        past.settle();
        let is_done = past.vm().depth() <= depth && past.code().is_statement(past.vm().pc());
        if !has_moved || past.time() >= end || is_done {
            return Ok(statement);
        }
    }
}

/// `holders` gathers the objects that were read, by which their parts are then named.
/// The write that a statement is traced up to is told of already, so that comes without `writes`.
fn note_accesses(past: &mut Past, statement: &mut Statement, holders: &mut Vec<(Value, String)>, writes: bool) {
    for access in past.game.take_accesses().into_iter().filter(|access| writes || !access.is_write) {
        let Some(name) = past.game.location_name(&access.location, access.pc, holders) else { continue };
        let seen = (name.clone(), past.vm().preview(access.value, PREVIEW / 2));
        // What it has just written is no input, and an array that is only being indexed says nothing that its element does not.
        let is_news = !statement.writes.contains(&seen) && past.vm().size(access.value).is_err();
        let list = if access.is_write { &mut statement.writes } else { &mut statement.reads };
        if is_news && !list.contains(&seen) && list.len() < MOST_READS {
            list.push(seen);
        }
        if access.value.handle().is_some() && holders.len() < MOST_READS {
            holders.push((access.value, name));
        }
    }
}

/// What the latest leg brought in: a pick from `menu`, the game's answer, or the result of a call that has `ended`.
fn source(past: &Past, menu: &[MenuItem], ended: Option<RoutineId>) -> Option<String> {
    let vm = past.vm();
    let picked = past.game.outputs.iter().find_map(|entry| match entry.output {
        Output::Choice { number } => menu.get(number - 1),
        _ => None,
    });
    let returned =
        past.leg().returned.filter(|&value| value != Value::NULL && vm.image().opcode(past.leg().pc) == Opcode::Return);
    match (picked, &past.game.called, ended.zip(returned)) {
        (Some(option), _, _) => Some(format!("the player's choice, \"{}\"", option.text)),
        (_, Some(call), _) => Some(format!("the game's answer to {call}")),
        (_, _, Some((routine, value))) => {
            Some(format!("{}, which returned {}", vm.image().routine(routine).name, vm.preview(value, PREVIEW / 2)))
        }
        _ => None,
    }
}
