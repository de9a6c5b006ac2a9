//! What the user gives the program. Each of these changes the past, and so drops the old future.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::forward::Goal;
use super::timeline::Recorded;
use super::{Debugger, Listener, Progress, Reason, Stop, Target};
use crate::host::{Halt, Input, Need, Question, Route, SavedValue};
use crate::source::{Error, Result};
use crate::vm::Datum;

/// What is given in advance.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Scripted {
    #[serde(flatten)]
    route: Route,
    /// How many inputs came before it.
    after: usize,
    /// For every call of a function.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    answers: IndexMap<String, SavedValue>,
}

impl Debugger {
    /// Meets the needs that have no recorded input yet.
    pub fn script(&mut self, route: Route) {
        (self.scripted.route, self.scripted.after) = (route, self.timeline.inputs.len());
    }

    /// Records what was given in advance for a need. False if there is nothing.
    pub(super) fn take_scripted(&mut self, need: &Need) -> Result<bool> {
        if self.applied < self.timeline.inputs.len() {
            return Ok(false);
        }
        let Scripted { route, after, answers } = &self.scripted;
        let made = self.timeline.inputs.iter().skip(*after).filter(|made| matches!(made.input, Input::Choose { .. }));
        let input = match need {
            Need::Call(asked) => answers
                .get(&self.game.function_key(&asked.name))
                .and_then(|answer| need.input(&mut self.game, answer.datum()).ok()),
            _ => route.input(made.take(route.choices.len()).count(), &mut self.game, need)?,
        };
        Ok(input.map(|input| self.record(input)).is_some())
    }

    /// Answers the menu, and goes on the way that the program was running.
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

    /// The choices that led here.
    pub fn choices(&self) -> impl Iterator<Item = usize> {
        self.timeline.inputs[..self.applied].iter().filter_map(|input| match input.input {
            Input::Choose { number, .. } => Some(number),
            _ => None,
        })
    }

    fn recorded_here(&self) -> Option<&Recorded> {
        self.timeline.inputs.get(self.applied).filter(|input| input.time == self.time())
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

    /// Answers the game function with the value of an expression, and goes on. With `always`, its later calls get that value too.
    pub fn answer(&mut self, expression: &str, always: bool, listener: &mut dyn Listener) -> Result<()> {
        let function = self.game.function_key(&self.question().ok_or_else(no_question)?.name);
        let code = self.compile_at(expression, self.frame_pc(), true)?;
        let value = self.evaluate(code, listener, |game, value| game.vm().export(value))?;
        let was_answered = self.recorded_here().is_some();
        let is_same = matches!(self.recorded_here(), Some(Recorded { input: Input::Answer { value: old, .. }, .. }) if *old == value);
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

    /// Goes on the way that the program was running when it stopped to ask, or was interrupted.
    pub fn go_on(&mut self, listener: &mut dyn Listener) {
        self.remember_state();
        let goal = self.resume.take().unwrap_or(Goal::None);
        self.pursue(goal, listener);
    }

    /// Goes on from another place, with the variables as they are.
    pub fn jump(&mut self, target: Target, listener: &mut dyn Listener) -> Result<()> {
        let branch = self.branch_here(format!("the jump to {target}"));
        self.record_jump(target)?;
        self.keep_for_undo(branch);
        self.remember_state();
        if self.code.is_statement(self.game.vm().pc()) {
            self.deliver(listener);
            self.land(Stop::new(Reason::Step));
        } else {
            self.pursue(Goal::STEP, listener);
        }
        Ok(())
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
        let pc = if matches!(target, Target::Line { .. }) { self.statement_at_or_before(pc) } else { pc };
        self.give(Input::Jump { to: target, pc }, &mut super::Silence)
    }

    /// Records an input. One that is instant takes effect at once, and any other in the next leg.
    pub fn give(&mut self, input: Input, listener: &mut dyn Listener) -> Result<()> {
        if input.is_instant() {
            self.game.apply(&input, &mut || listener.poll(Progress::Evaluating))?;
        }
        self.record(input);
        Ok(())
    }

    /// Back to the origin, with every choice, answer and edit forgotten.
    pub fn restart(&mut self, listener: &mut dyn Listener) {
        self.keep_for_undo(self.branch("`restart`".into(), self.timeline.origin(), 0));
        self.restore(self.timeline.before(0).clone());
        self.forget_future();
        self.scripted.answers.clear();
        self.timeline.blocked = None;
        listener.rewind(self.time() + 1);
        (self.previous, self.resume, self.menu_shown, self.scripted.after) = (None, None, None, 0);
        self.points.all.iter_mut().for_each(|point| point.hits = 0);
        self.begin(listener);
    }

    /// From here on, menus and questions are asked afresh.
    pub fn forget(&mut self) {
        self.keep_for_undo(self.branch_here("`forget`".into()));
        self.forget_future();
        self.scripted.answers.clear();
    }

    pub(super) fn forget_future(&mut self) {
        let (now, question) = (self.time(), self.question().cloned());
        self.timeline.cut(now, self.applied);
        self.timeline.blocked = question.map(|question| Halt::Needs(Need::Call(Box::new(question))));
        self.game.forget_warnings_after(now);
        self.marks.retain(|_, time| *time <= now);
        for watched in self.points.all.iter_mut().filter_map(|point| point.watched.as_mut()) {
            watched.set_at.take_if(|(time, _)| *time > now);
        }
        self.scripted.after = self.scripted.after.min(self.applied);
    }

    fn record(&mut self, input: Input) {
        let question = self.question().filter(|_| !input.is_instant()).cloned().map(Box::new);
        self.forget_future();
        // A change to a variable has not run the call that was waiting, though it may have mended one that failed.
        if !matches!(input, Input::Edit { .. } | Input::Set { .. }) {
            self.timeline.blocked = None;
            self.menu_shown.take_if(|_| input.is_instant());
        }
        self.applied += usize::from(input.is_instant());
        self.timeline.inputs.push(Recorded { time: self.time(), input, question });
    }
}

fn no_question() -> Error {
    Error::script("no game function is waiting for an answer here")
}
