//! The run as a player would tell it, and other ways that it could go.

use super::forward::Goal;
use super::replay::STRIDE;
use super::timeline::Action;
use super::{Debugger, Listener, Progress};
use crate::host::{Game, Halt, Question};
use crate::source::{Error, Result};
use crate::vm::{Location, Output, Pc, Time, Value};

/// Those that end in -ing are told just before they take effect.
pub enum Happening<'a> {
    Shown(&'a Output),
    Choosing(usize),
    Answering(&'a Question),
    Jumping(Pc),
    /// With the globals that it changed, and their new values.
    Edited {
        changed: &'a [(u32, Value)],
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outset {
    Here,
    Start,
}

impl Debugger {
    /// Tells all that has happened up to now, in order, and does not move.
    pub fn retell(&mut self, listener: &mut dyn Listener, mut hear: impl FnMut(&Game, Happening)) -> Result<()> {
        let (now, mut inputs) = (self.time(), self.timeline.inputs[..self.applied].iter().peekable());
        let origin = self.timeline.before(0).state.clone();
        self.game.rehearse(origin, |game| {
            loop {
                let time = game.vm.time();
                let halt = match inputs.next_if(|input| input.time <= time).map(|input| &input.action) {
                    Some(Action::Choose { number, .. }) => {
                        hear(game, Happening::Choosing(*number));
                        game.choose(*number)?
                    }
                    Some(Action::Answer { question, value }) => {
                        hear(game, Happening::Answering(question));
                        game.answer(question, value.clone())
                    }
                    Some(Action::Jump { pc, .. }) => {
                        hear(game, Happening::Jumping(*pc));
                        drop(game.vm.jump(*pc));
                        continue;
                    }
                    Some(Action::RunOn) => {
                        drop(game.vm.run_on());
                        continue;
                    }
                    Some(Action::Edit { frame, code, .. }) => {
                        tell_changes(game, &mut hear, |game| drop(game.edit(*code, *frame, &mut || false)));
                        continue;
                    }
                    Some(Action::Set { name, value }) => {
                        tell_changes(game, &mut hear, |game| drop(game.assign(name, value)));
                        continue;
                    }
                    None if time >= now => return Ok(()),
                    None => game.run(inputs.peek().map_or(now, |input| input.time).min(time + STRIDE)),
                };
                std::mem::take(&mut game.outputs).iter().for_each(|entry| hear(game, Happening::Shown(&entry.output)));
                if halt != Halt::Paused && game.vm.time() == time {
                    return Ok(());
                } else if listener.poll(Progress::Searching { at: time, from: now }) {
                    return Err(Error::script("interrupted"));
                }
            }
        })
    }

    /// Whether any choice, answer or edit lies behind us.
    pub fn has_inputs(&self) -> bool {
        self.applied > 0
    }

    /// Lends the game to someone who wants to try things, and leaves no trace of that.
    pub fn rehearse<T>(&mut self, outset: Outset, attempt: impl FnOnce(&mut Game) -> T) -> T {
        let state = if outset == Outset::Here { self.game.vm.state() } else { &self.timeline.before(0).state };
        self.game.rehearse(state.clone(), attempt)
    }

    /// Drops the future, makes these choices, and stops at a time. Breakpoints are passed.
    pub fn follow(&mut self, outset: Outset, choices: Vec<usize>, time: Time, listener: &mut dyn Listener) {
        if outset == Outset::Start {
            self.restart(listener);
        } else {
            self.keep_for_undo(self.branch_here("`reach`".into()));
            self.forget_future();
        }
        self.remember_state();
        self.script_choices(choices);
        self.pursue(Goal::Time(time), listener);
        self.script_choices(Vec::new());
    }
}

fn tell_changes(game: &mut Game, hear: &mut impl FnMut(&Game, Happening), edit: impl FnOnce(&mut Game)) {
    let before = globals(game);
    edit(game);
    let changed: Vec<_> = (0..).zip(globals(game)).filter(|(at, new)| before.get(*at as usize) != Some(new)).collect();
    hear(game, Happening::Edited { changed: &changed });
    // What was said at the prompt is not the story's.
    game.outputs.clear();
}

fn globals(game: &Game) -> Vec<Value> {
    let indexes = 0..game.vm.image().globals.len() as u32;
    indexes.map(|index| game.vm.peek(&Location::Global(index)).unwrap_or(Value::NULL)).collect()
}
