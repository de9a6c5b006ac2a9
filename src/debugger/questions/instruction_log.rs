//! A log of short stretches of the past, instruction by instruction, through which a value is followed backward.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::readings::{MOST_READS, Readings, spelled};
use super::statement::Before;
use crate::bytecode::Opcode;
use crate::debugger::PREVIEW;
use crate::debugger::cursor::{Interruptible, ReplayCursor};
use crate::vm::{Access, CallId, Cell, Flow, Frame, Location, Pc, RoutineId, Time, Value};

/// How many instructions are logged at a time: more than most statements have.
const STRETCH: Time = 48;

/// One instruction, as it ran. Its values are only good for comparing with each other.
pub struct LoggedStep {
    pub pc: Pc,
    pub call: CallId,
    /// The call that it handed a result back from, by a return or after a reply.
    pub left: Option<Frame>,
    pub routine: RoutineId,
    pub flow: Flow,
    pub reads: Vec<Read>,
    pub writes: Vec<(Location, Value)>,
    /// The value that it returned, as text.
    pub returned: Option<String>,
    /// The arguments of the call that it began.
    pub passed: Option<Vec<Value>>,
    /// What it took from outside, with the value.
    pub outside: Option<(String, String)>,
}

#[derive(Clone)]
pub struct Read {
    pub location: Location,
    /// None for a place that the compiler made up.
    pub name: Option<String>,
    pub value: String,
    pub time: Time,
}

/// Something that went into a value.
pub enum Dependency {
    Read(Read),
    /// The result of the return at this time.
    Result(Time),
    Outside(Time),
}

#[derive(Default)]
pub struct InstructionLog(FxHashMap<Time, Rc<LoggedStep>>);

impl InstructionLog {
    /// None before the origin.
    pub fn at(&mut self, cursor: &mut ReplayCursor, time: Time) -> Interruptible<Option<Rc<LoggedStep>>> {
        if !self.0.contains_key(&time) && time >= cursor.origin() {
            cursor.seek(time.saturating_sub(STRETCH).max(cursor.origin()))?;
            let mut names = Readings::default();
            while let now = cursor.time()
                && now <= time
                && let Some(step) = step(cursor, &mut names)?
            {
                self.0.entry(now).or_insert(step.into());
            }
        }
        Ok(self.0.get(&time).cloned())
    }

    /// What went into some inputs of the instruction at a time, as far back as variables, calls and the outside.
    pub fn dependencies(
        &mut self,
        cursor: &mut ReplayCursor,
        mut time: Time,
        cells: Vec<Cell>,
    ) -> Interruptible<Vec<Dependency>> {
        /// Only damaged code leaves a value on the stack for longer.
        const LONGEST: usize = 4096;
        let Some(mut later) = self.at(cursor, time)? else { return Ok(Vec::new()) };
        let mut slice = Slice::default();
        slice.want(&later, cells);
        for _ in 0..LONGEST {
            let is_inside = !cursor.code().is_statement(later.pc) && time > later.call.born;
            if slice.wanted.is_empty() && !(slice.has_literal && is_inside) {
                break;
            }
            let Some(mut step) = time.checked_sub(1).map(|time| self.at(cursor, time)).transpose()?.flatten() else {
                break;
            };
            time -= 1;
            let returned = step.left.map(|_| time);
            if let Some(callee) = step.left {
                time = callee.born.saturating_sub(1);
                let Some(call) = self.at(cursor, time)? else { break };
                step = call;
            }
            if step.call != later.call {
                break;
            }
            // A built-in may call the script and then run again, and only its last run has a result.
            if returned.is_none() || step.pc != later.pc {
                slice.pass(&step, time, returned, cursor.vm().image().opcode(step.pc));
            }
            later = step;
        }
        slice.found.reverse();
        Ok(slice.found)
    }
}

/// A backward slice through the stack of one frame.
#[derive(Default)]
struct Slice {
    /// The heights of the stack whose values are still to be explained.
    wanted: Vec<usize>,
    /// A literal went in, which a test in the same statement may have picked, as in `a ? 1 : 2`.
    has_literal: bool,
    found: Vec<Dependency>,
}

impl Slice {
    fn want(&mut self, step: &LoggedStep, cells: impl IntoIterator<Item = Cell, IntoIter: DoubleEndedIterator>) {
        for cell in cells.into_iter().rev() {
            match cell {
                Cell::Stack(height) if !self.wanted.contains(&height) => self.wanted.push(height),
                Cell::Stack(_) => {}
                Cell::Place(place) => self
                    .found
                    .extend(step.reads.iter().find(|read| read.location == place).cloned().map(Dependency::Read)),
                Cell::Literal => self.has_literal = true,
            }
        }
    }

    fn pass(&mut self, step: &LoggedStep, time: Time, returned: Option<Time>, opcode: Opcode) {
        let removed = &step.flow.removed;
        self.wanted.iter_mut().filter(|height| **height >= removed.start).for_each(|height| *height += removed.len());
        let made = self.wanted.iter().position(|&height| step.flow.result == Some(Cell::Stack(height)));
        match (made.map(|at| self.wanted.swap_remove(at)), returned) {
            (Some(_), Some(returned)) => self.found.push(Dependency::Result(returned)),
            (Some(_), None) => {
                let (own, cells) = step.sources(time, None);
                self.found.extend(own.into_iter().rev());
                self.want(step, cells);
            }
            (None, _) if self.has_literal && opcode.is_test() => self.want(step, step.inputs()),
            (None, _) => {}
        }
    }
}

impl LoggedStep {
    pub fn inputs(&self) -> Vec<Cell> {
        self.flow.inputs.iter().map(|(cell, _)| cell.clone()).collect()
    }

    /// What went into its result, or into what it `wrote` to a place: the reads that it made by itself, and which of
    /// its inputs. An index or an owner, which only says where to look, is left out.
    pub fn sources(&self, time: Time, wrote: Option<&Location>) -> (Vec<Dependency>, Vec<Cell>) {
        let is_result = wrote.is_none_or(|place| self.flow.result == Some(Cell::Place(place.clone())));
        let stored = self.writes.iter().rfind(|(place, _)| wrote.is_none_or(|wrote| place == wrote));
        let given = self.flow.inputs.iter().find(|(_, value)| stored.is_some_and(|(_, stored)| stored == value));
        if let Some((cell, _)) = given.filter(|_| !is_result || wrote.is_none() && self.outside.is_none()) {
            return (Vec::new(), vec![cell.clone()]);
        }
        let found =
            self.reads.iter().filter(|read| !self.flow.variables.contains(&read.location) && read.name.is_some());
        let outside = self.outside.as_ref().filter(|_| is_result).map(|_| Dependency::Outside(time));
        let own: Vec<_> = outside.into_iter().chain(found.cloned().map(Dependency::Read)).collect();
        let cells = if own.is_empty() || !is_result { self.inputs() } else { Vec::new() };
        (own, cells)
    }
}

/// Runs one instruction. None if it cannot.
fn step(cursor: &mut ReplayCursor, names: &mut Readings) -> Interruptible<Option<LoggedStep>> {
    let vm = cursor.vm();
    let (time, pc, depth, flow, before) = (vm.time(), vm.pc(), vm.depth(), vm.flow(), Before::of(vm));
    let Some(frame) = vm.frames().last().copied() else { return Ok(None) };
    let left = vm.leaving().copied();
    let is_return = left.is_some() || vm.opcode() == Opcode::Return;
    // Variables are named first, since a return takes its frame with it.
    let mut read = |cursor: &ReplayCursor, location: &Location, value: Value| {
        let access = Access { location: location.clone(), value, pc, is_write: false };
        let is_part = location.owner().is_some() && !cursor.game.is_hidden(location);
        let name = names.name(cursor.game, &access, pc).map(|it| it.name).or(is_part.then(|| "an element".into()));
        Read { location: access.location, name, value: spelled(cursor.game, location, value), time }
    };
    let held = flow.variables.iter().map(|place| read(cursor, place, vm.peek(place).unwrap_or(Value::NULL)));
    let mut reads: Vec<_> = held.collect();
    cursor.game.trace_accesses();
    let (has_moved, mut writes) = (cursor.advance(time + 1)?, Vec::new());
    for Access { location, value, is_write, .. } in cursor.game.take_accesses() {
        let is_known =
            reads.iter().any(|read| read.location == location) || writes.iter().any(|(it, _)| *it == location);
        match is_write {
            true => writes.push((location, value)),
            false if !is_known && reads.len() < MOST_READS => reads.push(read(cursor, &location, value)),
            false => {}
        }
    }
    let vm = cursor.vm();
    let result = match &flow.result {
        Some(Cell::Place(place)) => vm.peek(place),
        Some(_) => vm.operands(depth - 1).last().copied(),
        None => None,
    };
    let shown = |value| vm.preview(value, PREVIEW / 2);
    let outside = before.outside(cursor, true).map(|what| (what, result.map(shown).unwrap_or_default()));
    let passed = vm.frames().get(depth).map(|callee| {
        let slots = 0..vm.image().routine(callee.routine).parameters.len() as u32;
        slots.filter_map(|slot| vm.peek(&vm.slot_location(depth, slot))).collect()
    });
    let returned = is_return.then(|| shown(vm.returned()));
    cursor.apply_edits();
    let (call, routine) = (frame.id(), left.unwrap_or(frame).routine);
    Ok(has_moved.then_some(LoggedStep { pc, call, left, routine, flow, reads, writes, returned, passed, outside }))
}
