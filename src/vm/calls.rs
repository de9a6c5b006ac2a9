//! Frames, and the calls that make them.

use smallvec::SmallVec;

use super::image::{Area, Step};
use super::{
    Answer, Builtin, Datum, Event, Fault, Frame, FunctionId, GameCall, LoadRequest, Outcome, Output, Pc, RoutineId,
    Value, Vm, VmResult,
};
use crate::bytecode::{Opcode, RoutineKind, Type};

/// Slots kept free above every frame, for a result and for a condition that runs in place.
pub(super) const SPARE_SLOTS: u32 = 32;

impl Vm {
    /// Drops every frame, and stands at the start of a routine or node.
    pub fn start(&mut self, routine: RoutineId) -> VmResult<()> {
        self.show_thread(None);
        self.state.pc = self.transfer(routine)?;
        self.state.rest.options = Default::default();
        self.state.ended = self.image.idles && !self.allows_frame(0);
        Ok(())
    }

    /// Moves within the running routine, or starts another there if that is a node.
    pub fn jump(&mut self, pc: Pc) -> VmResult<()> {
        if let Some(other) = self.other_thread_shown() {
            return Err(Fault::new(format!("thread {other} is idle, and only the running thread can be moved")));
        }
        let routine = self.image.routine_at(pc).ok_or_else(|| Fault::new("that place is inside a line of dialogue"))?;
        let target = self.image.routine(routine);
        let (step, slots) = (&self.image.steps[pc as usize], target.slots);
        if !step.base && step.top != slots {
            return Err(Fault::new("that place is in the middle of an expression"));
        }
        if target.kind == RoutineKind::Node {
            if step.base || pc == target.code.start || self.frame().routine != routine {
                self.start(routine)?;
            }
        } else if self.frame().routine != routine {
            return Err(Fault::new(format!(
                "that place is in `{}`, which is not the function now running",
                target.name
            )));
        }
        (self.state.pc, self.state.ended, self.state.rest.denied_frame) = (pc, false, None);
        self.state.scheduler.revive();
        self.state.rest.options = Default::default();
        Ok(())
    }

    pub(super) fn transfer(&mut self, routine: RoutineId) -> VmResult<Pc> {
        if self.transaction.is_some() {
            return Err(Fault::new("the story cannot be moved from the prompt").help("use the `jump` command"));
        }
        self.state.frames.clear();
        self.state.scheduler.revive();
        let rest = &mut self.state.rest;
        (rest.block, rest.menu) = (None, None);
        rest.arguments.clear();
        self.state.ended = false;
        self.must_pause |= self.pause_depth > 0;
        self.enter(routine, 0, &[])
    }

    pub(super) fn end(&mut self) -> Pc {
        self.state.ended = true;
        self.must_pause = true;
        self.state.pc
    }

    #[inline]
    pub(super) fn frame(&self) -> Frame {
        self.state.frames.last().copied().unwrap_or(Frame::OUTERMOST)
    }

    fn max_depth(&self) -> usize {
        self.settings.max_depth.unwrap_or_else(|| self.semantics.max_depth())
    }

    pub(super) fn max_frames(&self) -> usize {
        self.max_depth().saturating_add(self.semantics.outer_frames())
    }

    /// Fails if that many more calls would nest too deeply. A built-in asks before it changes anything.
    pub fn room_for_calls(&self, count: usize) -> VmResult<()> {
        if self.depth() + count <= self.max_frames() {
            return Ok(());
        }
        let limit = self.max_depth();
        let fault = Fault::new(format!("recursion too deep: more than {limit} nested calls"));
        Err(fault.help("if that is meant, raise the limit with --max-depth"))
    }

    /// Pushes a frame that starts at a slot of the present one, and gives its first instruction.
    /// Missing arguments are null, and extra ones are dropped.
    pub(super) fn enter(&mut self, routine: RoutineId, slot: u32, arguments: &[Value]) -> VmResult<Pc> {
        self.room_for_calls(1)?;
        let (caller, depth) = (self.frame(), self.depth());
        let entry = self.image.entries[routine as usize];
        let base = caller.base as usize + slot as usize;
        let needed = base + (entry.frame_size + SPARE_SLOTS) as usize;
        if needed > self.state.stack.len() {
            let fits = u32::try_from(needed * 2).is_ok();
            self.reserve(if fits { needed * size_of::<Value>() + depth * size_of::<Frame>() } else { usize::MAX })?;
            self.state.stack.resize(needed + needed / 2, Value::NULL);
        }
        let given = arguments.len().min(entry.parameters as usize);
        self.state.stack[base..base + given].copy_from_slice(&arguments[..given]);
        self.state.stack[base + given..base + entry.slots as usize].fill(Value::NULL);
        let born = if depth == 0 { 0 } else { self.state.time + 1 };
        let (this, other) = (caller.this, caller.other);
        self.state.frames.push(Frame {
            born,
            routine,
            caller: self.state.pc,
            base: base as u32,
            this,
            other,
            ..Frame::OUTERMOST
        });
        Ok(entry.pc)
    }

    /// Returns from the innermost call. The outermost frame stays, so that it can be inspected after the end.
    pub(super) fn leave(&mut self, result: Value) -> Pc {
        let frame = self.frame();
        if self.depth() <= self.transaction.as_ref().map_or(1, |transaction| transaction.outermost + 1) {
            self.observer.returned = result;
            return self.end_thread();
        }
        self.state.frames.pop();
        self.hand_back(frame, result)
    }

    /// Hands the result of a popped frame to its caller, and gives the pc at which the caller resumes.
    pub(super) fn hand_back(&mut self, frame: Frame, result: Value) -> Pc {
        self.observer.returned = result;
        self.state.stack[frame.base as usize] = result;
        self.must_pause |= self.depth() <= self.pause_depth;
        frame.caller + Pc::from(!frame.repeats)
    }

    /// The result of the return, or the reply, that the run last paused for.
    pub fn returned(&self) -> Value {
        self.observer.returned
    }

    pub(super) fn arguments(&self, step: &Step) -> &[Value] {
        let top = (self.frame().base + step.top) as usize;
        &self.state.stack[top - step.count as usize..top]
    }

    /// Whether the result of the call now being made is used.
    pub fn result_is_used(&self) -> bool {
        self.image.steps[self.state.pc as usize].refs[0].area != Area::None
    }

    /// The type that the call now being made expects back.
    pub fn result_type(&self) -> Type {
        self.image.steps[self.state.pc as usize].refs[0].ty
    }

    /// The name and the arguments of the built-in, or the function of the game, that the next instruction calls.
    pub fn next_call(&self) -> Option<(&str, &[Value])> {
        let step = &self.image.steps[self.state.pc as usize];
        matches!(step.opcode, Opcode::CallBuiltin | Opcode::CallGame)
            .then(|| (self.image.function_name(step.x), self.arguments(step)))
    }

    pub(super) fn step_call(&mut self, step: &Step) -> Result<Pc, Event> {
        let arguments = SmallVec::<[Value; 8]>::from_slice(self.arguments(step));
        let (reply, slot) = (&step.refs[0], step.top - step.count);
        let name = |vm: &Self| vm.image.function_name(step.x).to_string();
        let call =
            |vm: &Self| GameCall { name: name(vm), arguments: arguments.to_vec(), wanted: None, if_missing: None };
        let outcome = match step.opcode {
            Opcode::Call => return Ok(self.enter(step.x, slot, &arguments)?),
            Opcode::CallNamed => match self.binding(step.x) {
                Some(routine) => return Ok(self.enter(routine, slot, &arguments)?),
                None => match self.image.builtin(step.x) {
                    Some(builtin) => self.call_builtin(builtin, &arguments)?,
                    None => self.semantics.call_unbound(self, step.x, &arguments)?,
                },
            },
            Opcode::CallBuiltin if self.is_overruled => {
                let result = self.supplied.take().unwrap_or(Datum::Null);
                self.adopt_own(&result, reply.ty)?.into()
            }
            Opcode::CallBuiltin => {
                let builtin = self
                    .image
                    .builtin(step.x)
                    .ok_or_else(|| Fault::new(format!("there is no built-in `{}`", name(self))))?;
                self.call_builtin(builtin, &arguments)?
            }
            _ => Outcome::Game(call(self)),
        };
        let result = match outcome {
            Outcome::Value(result) => result,
            Outcome::Game(call) => {
                let next =
                    self.image.steps.get(self.state.pc as usize + 1).filter(|next| next.opcode == Opcode::CallNamed);
                let is_ignored =
                    next.is_some_and(|next| self.semantics.ignores_argument(self.image.function_name(next.x)));
                self.call_game(GameCall { wanted: (self.result_is_used() && !is_ignored).then_some(reply.ty), ..call })?
            }
            Outcome::Command { text, .. }
                if !self.game_commands.is_empty() && self.awaits_game(text.split(' ').next().unwrap_or_default()) =>
            {
                return Err(Event::Command(text.into()));
            }
            Outcome::Command { text, written } => {
                self.emit(Output::Command { text, written });
                Value::NULL
            }
            Outcome::Call(routine, arguments) => return Ok(self.enter(routine, slot, &arguments)?),
            Outcome::CallThenRepeat(routine, arguments) => {
                let entry = self.enter(routine, step.top, &arguments)?;
                self.state.frames.last_mut().into_iter().for_each(|frame| frame.repeats = true);
                return Ok(entry);
            }
            Outcome::Transfer(routine) => return Ok(self.transfer(routine)?),
            Outcome::End => return Ok(self.end()),
            Outcome::Chance(chance) => {
                // The built-in runs again once the draw is decided, and would repeat its warnings.
                self.outbox.clear();
                return Err(Event::Chance(Box::new((call(self), chance))));
            }
            Outcome::Load(request) => return Err(Event::Load(Box::new(request))),
        };
        self.write(reply, result)?;
        Ok(self.state.pc + 1)
    }

    pub fn call_builtin(&mut self, builtin: &Builtin, arguments: &[Value]) -> VmResult<Outcome> {
        if arguments.len() < builtin.least {
            let mut padded = SmallVec::<[Value; 8]>::from_slice(arguments);
            padded.resize(builtin.least, Value::NULL);
            return self.call_builtin(builtin, &padded);
        }
        match builtin.query().map_or(Answer::Declined, |query| query(self, arguments)) {
            Answer::Declined => (builtin.run)(self, arguments),
            answer => self.give(answer),
        }
    }

    /// Lets a built-in ask the host for code or a file. Its first run raises the request, and its second calls `then`
    /// with the answer.
    pub fn load(
        &mut self,
        request: LoadRequest,
        then: impl FnOnce(&mut Self, Datum) -> VmResult<Outcome>,
    ) -> VmResult<Outcome> {
        match self.supplied.take() {
            Some(answer) => then(self, answer),
            None => Ok(Outcome::Load(request)),
        }
    }

    /// The supplied answer, or the event that asks for one.
    pub(super) fn call_game(&mut self, call: GameCall) -> Result<Value, Event> {
        let Some(answer) = self.supplied.take() else { return Err(Event::Call(Box::new(call))) };
        self.observer.answered = Value::NULL;
        let Some(wanted) = call.wanted else { return Ok(Value::NULL) };
        let refused =
            |fault: Fault| Fault::new(format!("the answer of `{}` does not fit here: {}", call.name, fault.message()));
        self.observer.answered = self.adopt(&answer, wanted).map_err(refused)?;
        Ok(self.observer.answered)
    }

    /// The result of the call of the game that the run last paused for. Null if it was not used.
    pub fn answered(&self) -> Value {
        self.observer.answered
    }

    /// Whether the game has yet to act on the command that starts with this word.
    pub(super) fn awaits_game(&mut self, command: &str) -> bool {
        self.game_commands.contains(command) && self.supplied.take().is_none()
    }

    /// The number of a function's name, which is added if it is new.
    pub fn name_function(&mut self, name: &str) -> FunctionId {
        self.image.intern_function(name)
    }
}
