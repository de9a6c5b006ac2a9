//! What the user gives the program. Each of these changes the past, and so drops the old future.

use super::forward::Goal;
use super::{Debugger, Listener, Progress, Reason, Stop, Target};
use crate::host::{Halt, Input, Need, Question, Recorded, SavedValue};
use crate::source::{Error, Result};
use crate::vm::Datum;

impl Debugger {
    /// Answers the menu, and resumes the move that came to it.
    pub fn choose(&mut self, number: usize, listener: &mut dyn Listener) -> Result<()> {
        let is_change = self.recorded_choice().is_some_and(|old| old != number);
        let branch = is_change.then(|| self.branch_here(format!("choosing {number}")));
        self.record_choice(number)?;
        branch.into_iter().for_each(|branch| self.keep_for_undo(branch));
        self.go_on(listener);
        Ok(())
    }

    /// The option that was taken at this menu before we went back to it.
    pub fn recorded_choice(&self) -> Option<usize> {
        match self.recorded_here()?.input {
            Input::Choose { number, .. } => Some(number),
            _ => None,
        }
    }

    pub(super) fn recorded_here(&self) -> Option<&Recorded> {
        self.timeline.inputs.get(self.head.applied).filter(|input| input.time == self.time())
    }

    pub fn record_choice(&mut self, number: usize) -> Result<()> {
        let input = Need::Menu.input(&mut self.game, (number as i64).into())?;
        if self.recorded_choice() != Some(number) {
            self.record(input);
        }
        Ok(())
    }

    /// The call that waits for an answer here, or that got one here before we went back.
    pub fn question(&self) -> Option<&Question> {
        match (self.recorded_here(), &self.timeline.blocked) {
            (Some(Recorded { question: Some(question), .. }), _) => Some(question),
            (_, Some(Halt::Needs(Need::Call(question)))) if self.time() == self.timeline.furthest => Some(question),
            _ => None,
        }
    }

    /// Answers the game function with the value of an expression, and goes on. With `always`, its later calls get that
    /// value too.
    pub fn answer(&mut self, expression: &str, always: bool, listener: &mut dyn Listener) -> Result<()> {
        let function = self.game.function_key(&self.question().ok_or_else(no_question)?.name);
        let code = self.game.compile_at(expression, self.frame_pc(), true)?;
        let value = self.evaluate_compiled(code, listener, |game, value| game.vm().export(value))?;

        let recorded = self.recorded_here().map(|recorded| &recorded.input);
        let was_answered = recorded.is_some();
        let is_same = matches!(recorded, Some(Input::Answer { value: old, .. }) if *old == value);
        let branch = self.branch_here(format!("answering `{expression}`"));
        if always || !is_same {
            self.record_answer(value.clone())?;
        }
        if always || (was_answered && !is_same) {
            self.keep_for_undo(branch);
            self.scripted.answers.shift_remove(&function);
            self.scripted.answers.extend(always.then(|| (function, SavedValue::new(value))));
        }
        self.go_on(listener);
        Ok(())
    }

    pub fn record_answer(&mut self, value: Datum) -> Result<()> {
        let need = Need::Call(Box::new(self.question().ok_or_else(no_question)?.clone()));
        let input = need.input(&mut self.game, value)?;
        self.record(input);
        Ok(())
    }

    /// Resumes the move that stopped to ask, or was interrupted.
    pub fn go_on(&mut self, listener: &mut dyn Listener) {
        self.remember_state();
        let goal = self.resume.take().unwrap_or(Goal::None);
        self.run_to_goal(goal, listener);
    }

    /// Goes on from another place, with the variables as they are.
    pub fn jump(&mut self, target: Target, listener: &mut dyn Listener) -> Result<()> {
        let branch = self.branch_here(format!("the jump to {target}"));
        self.record_jump(target)?;
        self.keep_for_undo(branch);
        self.remember_state();
        if self.code.is_statement(self.game.vm().pc()) {
            self.deliver(listener);
            self.finish_move(Stop::new(Reason::Step));
        } else {
            self.run_to_goal(Goal::STEP, listener);
        }
        Ok(())
    }

    /// Begins a conversation, and pauses before anything of it has run. One that is under way is cut off.
    pub fn start(&mut self, node: &str, listener: &mut dyn Listener) -> Result<()> {
        let (input, branch) =
            (Need::Start.input(&mut self.game, node.into())?, self.branch_here(format!("starting {node}")));
        self.remember_state();
        self.give(input, listener)?;
        self.keep_for_undo(branch);
        self.resume = None;
        if self.code.is_prelude(self.game.vm()) {
            self.run_to_goal(Goal::STEP, listener);
        } else {
            self.finish_move(Stop::new(Reason::Step));
        }
        Ok(())
    }

    /// What the player can start, each with the condition that keeps it closed now, if one does.
    pub fn starts(&mut self) -> Vec<(String, Option<String>)> {
        // A prompt with no file stands in a node of our own.
        let nodes = if self.project.recipe.paths.is_empty() { Vec::new() } else { self.game.starts().to_vec() };
        let closed = |node: String| {
            let cause = self.game.closed_by(&node).unwrap_or_else(|error| Some(error.message().into()));
            (node, cause)
        };
        nodes.into_iter().map(closed).collect()
    }

    pub fn record_jump(&mut self, mut target: Target) -> Result<()> {
        let image = self.game.vm().image();
        let entry = match &target {
            Target::Function(name) => image.routine_named(name).map(|routine| image.routine(routine).code.start),
            _ => None,
        };
        let pc =
            entry.map_or_else(|| self.resolve(&mut target).map(|sites| sites.first().copied()), |pc| Ok(Some(pc)))?;
        let pc = pc.ok_or_else(|| Error::script(format!("{target} is not loaded yet")))?;
        // A later line of a statement means all of it.
        let pc = if matches!(target, Target::Line { .. }) { self.code.statement_at_or_before(pc) } else { pc };
        self.give(Input::Jump { to: target, pc }, &mut super::Silence)
    }

    /// Records an input. An instant one takes effect at once, and any other when the program next runs.
    pub fn give(&mut self, input: Input, listener: &mut dyn Listener) -> Result<()> {
        if input.is_instant() {
            self.game.apply(&input, &mut || listener.poll(Progress::Evaluating))?;
        }
        let is_applied = input.is_instant();
        self.record(input);
        self.head.applied += usize::from(is_applied);
        Ok(())
    }

    /// Goes back to the origin, and forgets every choice, answer and edit that did not come from a trace.
    pub fn restart(&mut self, listener: &mut dyn Listener) {
        let (origin, traced) = (self.timeline.origin(), self.traced_inputs());
        let end = self.playthrough().map_or(origin, |trace| trace.end);
        self.keep_for_undo_from(self.branch("`restart`".into(), origin, 0), end, traced);
        self.start_afresh(listener);
        if self.playthrough().is_some() {
            self.take_trace(0, listener);
            self.finish_move(Stop::new(Reason::Start));
        }
    }

    pub(super) fn start_afresh(&mut self, listener: &mut dyn Listener) {
        self.rewind();
        self.forget_future();
        self.scripted.answers.clear();
        self.timeline.blocked = None;
        listener.rewind(self.time() + 1);
        (self.previous, self.resume, self.menu_shown, self.scripted.after) = (None, None, None, 0);
        self.scripted.counted = None;
        self.points.all.iter_mut().for_each(|point| point.hits = 0);
        self.begin(listener);
    }

    /// From here on, menus and questions are asked afresh.
    pub fn forget(&mut self) {
        self.keep_for_undo(self.branch_here("`forget`".into()));
        self.forget_future();
        self.scripted.answers.clear();
        if let Some(used) = self.steps_used() {
            self.scripted.route.steps.truncate(used);
        }
    }

    pub(super) fn forget_future(&mut self) {
        let (now, question) = (self.time(), self.question().cloned());
        self.scripted.counted.take_if(|(seen, _)| *seen > self.head.applied);
        self.timeline.cut(now, self.head.applied);
        self.timeline.blocked = question.map(|question| Halt::Needs(Need::Call(Box::new(question))));
        self.game.forget_warnings_after(now);
        self.marks.retain(|_, time| *time <= now);
        for watched in self.points.all.iter_mut().filter_map(|point| point.watched.as_mut()) {
            watched.set_at.take_if(|(time, _)| *time > now);
        }
        self.scripted.after = self.scripted.after.min(self.head.applied);
    }

    /// Cuts the timeline here, and appends an input without applying it.
    pub(super) fn record(&mut self, input: Input) {
        let question = self
            .question()
            .filter(|asked| !input.is_instant() && !self.game.answers_itself(asked))
            .cloned()
            .map(Box::new);
        self.forget_future();
        // After a change to a variable, the program is still blocked: a call that was waiting has not run.
        if !matches!(input, Input::Edit { .. } | Input::Set { .. }) {
            self.timeline.blocked = None;
            self.menu_shown.take_if(|_| input.is_instant());
        }
        self.timeline.inputs.push(Recorded { time: self.time(), input, question, traced: None });
    }
}

fn no_question() -> Error {
    Error::script("no game function is waiting for an answer here")
}
