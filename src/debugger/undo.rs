//! Taking back a change to the run. Inputs decide a run, so the future that a change drops is kept as its inputs.

use std::collections::VecDeque;

use indexmap::IndexMap;

use super::forward::Goal;
use super::scripted::Scripted;
use super::threads::Selection;
use super::{Debugger, Listener, Silence};
use crate::host::{Halt, Input, Need, Recorded};
use crate::source::{Error, Result};
use crate::vm::Time;

/// How many changes can be taken back whole.
const MOST: usize = 1000;

#[derive(Default)]
pub(super) struct History {
    undone: Vec<Branch>,
    /// Oldest first.
    done: VecDeque<Branch>,
    loss: Option<Loss>,
}

/// The run as it is on the other side of a change: before it for `undo`, and after it for `redo`.
pub(super) struct Branch {
    /// Names the change.
    what: String,
    /// The two sides are the same up to this time, and in this many inputs.
    fork: Time,
    shared: usize,
    /// The inputs after the shared ones.
    inputs: Vec<Recorded>,
    position: Time,
    furthest: Time,
    blocked: Option<Halt>,
    marks: IndexMap<String, Time>,
    scripted: Scripted,
    /// Where each watchpoint was set, by its number.
    watches: Vec<(usize, (Time, Selection))>,
}

/// What a change to the run has dropped.
#[derive(Default)]
pub struct Loss {
    /// How far the run had come, if that was further than the change.
    pub until: Option<Time>,
    pub choices: usize,
    pub answers: usize,
    pub edits: usize,
    pub marks: Vec<String>,
}

impl Branch {
    /// What lies after a time and that many inputs.
    fn loss(&self, time: Time, applied: usize) -> Loss {
        let later = self.inputs.iter().skip(applied.saturating_sub(self.shared));
        let count = |is: fn(&Input) -> bool| later.clone().filter(|input| is(&input.input)).count();
        Loss {
            until: (self.furthest > time).then_some(self.furthest),
            choices: count(|input| matches!(input, Input::Choose { .. } | Input::Start { .. })),
            answers: count(|input| matches!(input, Input::Answer { .. } | Input::Pick { .. } | Input::Overrule { .. })),
            edits: count(|input| matches!(input, Input::Edit { .. } | Input::Set { .. } | Input::Jump { .. })),
            marks: self.marks.iter().filter(|(_, marked)| **marked > time).map(|(name, _)| name.clone()).collect(),
        }
    }
}

impl Debugger {
    /// What the latest change dropped, if there was one since this was last asked.
    pub fn take_loss(&mut self) -> Option<Loss> {
        self.undo.loss.take()
    }

    /// Whether `undo` or `redo` could bring back any choice, answer or edit.
    pub(super) fn keeps_dropped_inputs(&self) -> bool {
        self.undo.done.iter().chain(&self.undo.undone).any(|branch| !branch.inputs.is_empty())
    }

    /// Takes back the latest change, or with none left the latest input, and goes to where that was made. Gives its
    /// name, and what was done after it and is dropped with it.
    pub fn undo(&mut self, listener: &mut dyn Listener) -> Result<(String, Loss)> {
        let branch = self.undo.done.pop_back().or_else(|| self.before_last_input());
        let branch = branch.ok_or_else(|| Error::script("there is nothing to undo"))?;
        // An input that was made at the fork is the change itself.
        let is_change = self.timeline.inputs.get(branch.shared).is_some_and(|input| input.time == branch.fork);
        let (fork, change) = (branch.fork, branch.shared + usize::from(is_change));
        let left = self.switch_to(branch, listener);
        let told = (left.what.clone(), left.loss(fork, change));
        self.undo.undone.push(left);
        Ok(told)
    }

    /// Takes back the latest `undo`.
    pub fn redo(&mut self, listener: &mut dyn Listener) -> Result<String> {
        let branch = self.undo.undone.pop().ok_or_else(|| Error::script("there is nothing to redo"))?;
        let left = self.switch_to(branch, listener);
        Ok(self.undo.done.push_back_mut(left).what.clone())
    }

    /// The run as it is, before a change that keeps all that lies behind us.
    pub(super) fn branch_here(&self, what: String) -> Branch {
        self.branch(what, self.time(), self.head.applied)
    }

    pub(super) fn branch(&self, what: String, fork: Time, shared: usize) -> Branch {
        let watches =
            self.points.all.iter().filter_map(|point| Some((point.id, point.watched.as_ref()?.set_at.clone()?)));
        Branch {
            what,
            fork,
            shared,
            inputs: self.timeline.inputs[shared..].into(),
            position: self.time(),
            furthest: self.timeline.furthest,
            blocked: self.timeline.blocked.clone(),
            marks: self.marks.clone(),
            scripted: self.scripted.clone(),
            watches: watches.collect(),
        }
    }

    /// To be called once the change is sure to be made.
    pub(super) fn keep_for_undo(&mut self, branch: Branch) {
        let (time, applied) = (branch.fork, branch.shared);
        self.keep_for_undo_from(branch, time, applied);
    }

    /// For a change that itself makes again what it drops, up to a time and that many inputs. Those are not reported as
    /// lost.
    pub(super) fn keep_for_undo_from(&mut self, branch: Branch, time: Time, applied: usize) {
        let history = &mut self.undo;
        history.loss = Some(branch.loss(time, applied));
        history.undone.clear();
        if history.done.len() == MOST {
            history.done.pop_front();
        }
        history.done.push_back(branch);
    }

    fn before_last_input(&self) -> Option<Branch> {
        let (last, earlier) = self.timeline.inputs.split_last()?;
        let blocked = last.question.clone().map(|question| Halt::Needs(Need::Call(question)));
        let what = match &last.input {
            Input::Choose { number, .. } => format!("choosing {number}"),
            Input::Pick { text, .. } => format!("the pick of \"{text}\""),
            Input::Answer { function, .. } => {
                format!("the answer to `{}`", last.question.as_ref().map_or(function, |question| &question.text))
            }
            Input::Overrule { what, .. } => what.clone(),
            Input::Start { node } => format!("starting {node}"),
            Input::Edit { text, .. } => format!("`{text}`"),
            Input::Set { name, .. } => format!("the game's write to `{name}`"),
            Input::Jump { to, .. } => format!("the jump to {to}"),
            Input::RunOn {} => "running on".into(),
        };
        let mut branch = self.branch(what, last.time, earlier.len());
        branch.marks.retain(|_, time| *time <= last.time);
        branch.watches.retain(|(_, (time, _))| *time <= last.time);
        Some(Branch {
            inputs: Vec::new(),
            position: self.time().min(last.time),
            furthest: last.time,
            blocked,
            ..branch
        })
    }

    /// Goes to the other side of a change, and gives the side that it left.
    fn switch_to(&mut self, branch: Branch, listener: &mut dyn Listener) -> Branch {
        let left = self.branch(branch.what, branch.fork, branch.shared);
        self.remember_state();
        // The transcript holds up to here on both sides. The present is gone, so this cannot be interrupted.
        let common = branch.fork.min(branch.position).min(self.time());
        self.timeline.cut(branch.fork, branch.shared);
        self.timeline.restore_inputs(branch.inputs);
        self.timeline.furthest = branch.furthest;
        // Nothing is given in advance on the way there.
        self.scripted = Scripted::default();
        self.game.forget_warnings_after(branch.fork);
        let _ = self.seek(common, &mut Silence);
        self.timeline.blocked = branch.blocked;
        self.arrive_backward(Vec::new(), listener);
        if common < branch.position {
            self.run_to_goal(Goal::Time(branch.position), listener);
        }
        // Marks are the user's, so those that were made since are kept where they can be.
        let since = std::mem::replace(&mut self.marks, branch.marks);
        self.marks.extend(since.into_iter().filter(|(_, time)| *time <= branch.fork));
        self.scripted = Scripted { counted: None, ..branch.scripted };
        for point in &mut self.points.all {
            let Some(watched) = &mut point.watched else { continue };
            let before = branch.watches.iter().find(|(id, _)| *id == point.id).map(|(_, set_at)| set_at.clone());
            watched.set_at = watched.set_at.take().filter(|(time, _)| *time <= branch.fork).or(before);
        }
        self.undo.loss = Some(Loss::default());
        left
    }
}
