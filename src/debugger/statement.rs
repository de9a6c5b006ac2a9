//! Replaying one run of a statement to see what went into it.

use super::naming::PREVIEW;
use super::replay::Travel;
use super::{Debugger, Listener};
use crate::bytecode::Opcode;
use crate::host::{Halt, Input};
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

impl Debugger {
    /// The statement that holds the instruction at a time, as far as that instruction.
    pub(super) fn statement_up_to(&mut self, last: Time, listener: &mut dyn Listener) -> Travel<Statement> {
        self.seek_before_edits(last, listener)?;
        let own = self.game.place(self.game.vm().pc());
        let mut time = self.statement_start_here(listener)?.unwrap_or(last);
        self.seek(time, listener)?;
        // What is done on picking an option, or on leaving a node, is no part of the statement that ran before.
        if let (Some(own), Some(statement)) = (own, self.game.place(self.game.vm().pc()))
            && !(statement.start.line..=statement.end.line).contains(&own.start.line)
        {
            time = last;
            self.seek(time, listener)?;
        }
        let earlier = self.timeline.inputs[..self.applied].iter().rev();
        let choice = earlier.take_while(|input| !matches!(input.input, Input::Start { .. })).find_map(|input| {
            match &input.input {
                Input::Choose { text, .. } => Some((input.time, text.clone())),
                _ => None,
            }
        });
        let (depth, born) = (self.game.vm().depth(), self.game.vm().frames().last().map_or(0, |frame| frame.born));
        let statement = Statement { choice, ..self.trace(last + 1, listener)? };
        let Some(test) = self.guard_of(statement.pc) else { return Ok(statement) };
        let Some(tested) = self.last_visit(test, depth, born..time, listener)? else { return Ok(statement) };
        self.seek(tested, listener)?;
        Ok(Statement { guard: Some(Box::new(self.trace(time, listener)?)), ..statement })
    }

    /// The statement with the nearest test that decides whether an instruction runs. Loops do not count.
    fn guard_of(&self, pc: Pc) -> Option<Pc> {
        let image = self.game.vm().image();
        let start = image.routine(image.routine_at(pc)?).code.start;
        let decides = |&test: &Pc| {
            use Opcode::{Branch, GotoIf, GotoUnless, JumpIfFalse, JumpIfTrue};
            let is_test = matches!(image.opcode(test), Branch | GotoIf | GotoUnless | JumpIfFalse | JumpIfTrue);
            // The instruction before its target ends the body: a loop jumps back, an `else` is jumped over.
            image.target(test).filter(|&target| is_test && target > test).is_some_and(|target| {
                match image.target(target - 1) {
                    Some(onward) if onward == test + 1 || (onward <= test && !self.code.is_statement(target - 1)) => {
                        false
                    }
                    Some(onward) if target <= pc => onward > pc && image.opcode(target - 1).diverts(),
                    _ => target > pc,
                }
            })
        };
        (start..pc).rev().find(decides).map(|test| self.statement_at_or_before(test))
    }

    pub(super) fn statement_at_or_before(&self, pc: Pc) -> Pc {
        (0..=pc).rev().find(|&pc| self.code.is_statement(pc)).unwrap_or(pc)
    }

    /// When an instruction was last about to run with that many frames.
    pub(super) fn last_visit(
        &mut self,
        pc: Pc,
        depth: usize,
        within: std::ops::Range<Time>,
        listener: &mut dyn Listener,
    ) -> Travel<Option<Time>> {
        self.search_past(within, false, |this, window| {
            let mut last = None;
            this.visits(&[pc], window, listener, |this| {
                last = (this.game.vm().depth() == depth).then(|| this.time()).or(last)
            })?;
            Ok(last)
        })
    }

    /// Runs the statement that we stand at, to its end or to `end`.
    fn trace(&mut self, end: Time, listener: &mut dyn Listener) -> Travel<Statement> {
        let (time, pc, depth) = (self.time(), self.game.vm().pc(), self.game.vm().depth());
        let mut statement = Statement {
            time,
            pc,
            reads: Vec::new(),
            writes: Vec::new(),
            sources: Vec::new(),
            choice: None,
            guard: None,
        };
        let mut holders = Vec::new();
        loop {
            let vm = self.game.vm();
            let (callee, menu) = (vm.frames().get(depth).map(|frame| frame.routine), vm.menu());
            if callee.is_none() {
                self.game.trace_accesses();
            }
            self.game.pause_at_depth(depth);
            let halt = self.advance(if callee.is_some() { end } else { self.time() + 1 });
            self.note_accesses(&mut statement, &mut holders, self.time() < end);
            let source = self.source(&menu, callee.filter(|_| self.game.vm().depth() <= depth));
            let is_new = |source: &String| statement.sources.len() < MOST_READS && !statement.sources.contains(source);
            statement.sources.extend(source.filter(is_new));
            self.settle();
            self.poll_search(listener)?;
            let is_done = self.game.vm().depth() <= depth && self.code.is_statement(self.game.vm().pc());
            if halt != Halt::Paused || self.time() >= end || is_done {
                return Ok(statement);
            }
        }
    }

    /// `holders` gathers the objects that were read, by which their parts are then named.
    /// The write that a statement is traced up to is told of already, so that comes without `writes`.
    fn note_accesses(&mut self, statement: &mut Statement, holders: &mut Vec<(Value, String)>, writes: bool) {
        for access in self.game.take_accesses().into_iter().filter(|access| writes || !access.is_write) {
            let Some(name) = self.location_name(&access.location, access.pc, holders) else { continue };
            let seen = (name.clone(), self.game.vm().preview(access.value, PREVIEW / 2));
            // What it has just written is no input, and an array that is only being indexed says nothing that its element does not.
            let is_news = !statement.writes.contains(&seen) && self.game.vm().size(access.value).is_err();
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
    fn source(&self, menu: &[MenuItem], ended: Option<RoutineId>) -> Option<String> {
        let vm = self.game.vm();
        let picked = self.game.outputs.iter().find_map(|entry| match entry.output {
            Output::Choice { number } => menu.get(number - 1),
            _ => None,
        });
        let returned =
            self.leg.returned.filter(|&value| value != Value::NULL && vm.image().opcode(self.leg.pc) == Opcode::Return);
        match (picked, &self.game.called, ended.zip(returned)) {
            (Some(option), _, _) => Some(format!("the player's choice, \"{}\"", option.text)),
            (_, Some(call), _) => Some(format!("the game's answer to {call}")),
            (_, _, Some((routine, value))) => {
                Some(format!("{}, which returned {}", vm.image().routine(routine).name, vm.preview(value, PREVIEW / 2)))
            }
            _ => None,
        }
    }
}
