//! What the user gives the program. Each of these changes the past, and so drops the old future.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::forward::Goal;
use super::session::SavedValue;
use super::timeline::{Action, Input};
use super::{Debugger, Listener, Reason, Stop, Target};
use crate::host::{Halt, Question};
use crate::source::{Error, Result};
use crate::vm::Datum;

/// What is given in advance.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Scripted {
    /// The first for the first menu, and so on.
    choices: Vec<usize>,
    /// How many inputs came before them.
    after: usize,
    /// For every call of a function.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    answers: IndexMap<String, SavedValue>,
}

impl Debugger {
    /// Answers the menus that have no answer yet, counting options from 1.
    pub fn script_choices(&mut self, choices: Vec<usize>) {
        (self.scripted.choices, self.scripted.after) = (choices, self.timeline.inputs.len());
    }

    /// Records the answer that was given for every call of the function that is waiting. False if none fits.
    pub(super) fn take_scripted_answer(&mut self) -> bool {
        let known = self.question().and_then(|asked| self.scripted.answers.get(&self.game.function_key(&asked.name)));
        let is_new = self.applied == self.timeline.inputs.len();
        known.filter(|_| is_new).map(SavedValue::datum).is_some_and(|value| self.record_answer(value).is_ok())
    }

    /// Records the next scripted choice, if a menu waits with no recorded one.
    pub(super) fn take_scripted_choice(&mut self) -> Result<()> {
        let Scripted { choices, after, .. } = &self.scripted;
        if choices.is_empty() || self.applied < self.timeline.inputs.len() || !self.game.vm.at_menu() {
            return Ok(());
        }
        let made =
            self.timeline.inputs.iter().skip(*after).filter(|input| matches!(input.action, Action::Choose { .. }));
        choices.get(made.take(choices.len()).count()).copied().map_or(Ok(()), |number| self.record_choice(number))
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
        match self.recorded_here()? {
            Action::Choose { number, .. } => Some(*number),
            _ => None,
        }
    }

    /// The choices that led here.
    pub fn choices(&self) -> impl Iterator<Item = usize> {
        self.timeline.inputs[..self.applied].iter().filter_map(|input| match input.action {
            Action::Choose { number, .. } => Some(number),
            _ => None,
        })
    }

    fn recorded_here(&self) -> Option<&Action> {
        self.timeline.inputs.get(self.applied).filter(|input| input.time == self.time()).map(|input| &input.action)
    }

    pub fn record_choice(&mut self, number: usize) -> Result<()> {
        self.game.check_choice(number)?;
        if self.recorded_choice() != Some(number) {
            self.record(Action::Choose { number, text: self.game.vm.options()[number - 1].label.clone() });
        }
        Ok(())
    }

    /// The call that waits for an answer here, or that got one here before we went back.
    pub fn question(&self) -> Option<&Question> {
        match (self.recorded_here(), &self.timeline.blocked) {
            (Some(Action::Answer { question, .. }), _) => Some(question),
            (_, Some(Halt::Question(question))) if self.time() == self.timeline.furthest => Some(question),
            _ => None,
        }
    }

    /// Answers the game function with the value of an expression, and goes on. With `always`, its later calls get that value too.
    pub fn answer(&mut self, expression: &str, always: bool, listener: &mut dyn Listener) -> Result<()> {
        let function = self.game.function_key(&self.question().ok_or_else(no_question)?.name);
        let code = self.compile_at(expression, self.frame_pc(), true)?;
        let value = self.evaluate(code, listener, |game, value| game.vm.export(value))?;
        let was_answered = self.recorded_here().is_some();
        let is_same = matches!(self.recorded_here(), Some(Action::Answer { value: old, .. }) if *old == value);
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
        let question = Box::new(self.question().ok_or_else(no_question)?.clone());
        // Tried on the side first, so that a wrong answer costs nothing and can be given again.
        let aside = self.game.vm.begin_aside(self.frame);
        let fits = self.game.vm.adopt(&value, question.wanted);
        self.game.vm.end_aside(aside, false);
        fits.map_err(|fault| Error::script(format!("that cannot answer `{}`: {}", question.name, fault.message())))?;
        self.record(Action::Answer { question, value });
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
        if self.code.is_statement(self.game.vm.pc()) {
            self.deliver(listener);
            self.land(Stop::new(Reason::Step));
        } else {
            self.pursue(Goal::STEP, listener);
        }
        Ok(())
    }

    pub fn record_jump(&mut self, mut target: Target) -> Result<()> {
        let image = self.game.vm.image();
        let entry = match &target {
            Target::Function(name) => image.routine_named(name).map(|routine| image.routine(routine).code.start),
            _ => None,
        };
        let pc =
            entry.map_or_else(|| self.resolve(&mut target).map(|sites| sites.first().copied()), |pc| Ok(Some(pc)))?;
        let pc = pc.ok_or_else(|| Error::script(format!("{target} is not loaded yet")))?;
        // A later line of a statement means all of it.
        let pc = if matches!(target, Target::Line { .. }) { self.statement_at_or_before(pc) } else { pc };
        self.game
            .vm
            .jump(pc)
            .map_err(|fault| Error::script(format!("cannot jump to {target}: {}", fault.message())))?;
        self.record(Action::Jump { target, pc });
        self.menu_shown = None;
        Ok(())
    }

    /// Allows as many frames again, at the frame limit.
    pub(super) fn record_run_on(&mut self) -> Result<()> {
        self.game.vm.run_on().map_err(|fault| Error::script(fault.message()))?;
        self.record(Action::RunOn);
        Ok(())
    }

    /// Gives a global a value on behalf of the game.
    pub fn record_set(&mut self, name: &str, value: Datum) -> Result<()> {
        self.game
            .assign(name, &value)
            .map_err(|fault| Error::script(format!("cannot set `{name}`: {}", fault.message())))?;
        self.record(Action::Set { name: name.into(), value });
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
        self.timeline.blocked = question.map(|question| Halt::Question(Box::new(question)));
        self.game.forget_warnings_after(now);
        self.marks.retain(|_, time| *time <= now);
        for watched in self.points.all.iter_mut().filter_map(|point| point.watched.as_mut()) {
            watched.set_at.take_if(|(time, _)| *time > now);
        }
        self.scripted.after = self.scripted.after.min(self.applied);
    }

    /// An instant action has already taken effect; any other does so in the next leg.
    pub(super) fn record(&mut self, action: Action) {
        // A change to a variable has not run the call that was waiting, though it may have mended one that failed.
        let stays = matches!(action, Action::Edit { .. } | Action::Set { .. });
        self.forget_future();
        self.timeline.blocked.take_if(|_| !stays);
        self.applied += usize::from(action.is_instant());
        self.timeline.inputs.push(Input { time: self.time(), action });
    }
}

fn no_question() -> Error {
    Error::script("no game function is waiting for an answer here")
}
