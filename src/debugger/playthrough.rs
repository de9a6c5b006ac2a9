//! Replaying the whole run for an observer, and trying other ways that it could go.

use super::cursor::Interrupted;
use super::forward::Goal;
use super::replay::STRIDE;
use super::{Debugger, Listener, Progress};
use crate::host::{Asks, Game, Input, Need, Observer, Replay, Route};
use crate::source::Result;
use crate::vm::Time;

#[derive(Clone, Copy, PartialEq)]
pub enum PlayFrom {
    Here,
    Start,
}

impl Debugger {
    /// Replays the run up to now for an observer, and does not move. The draws and picks that it `asks` for are
    /// reported as inputs too.
    pub fn replay_from_start(
        &mut self,
        asks: Asks,
        listener: &mut dyn Listener,
        observer: &mut impl Observer,
    ) -> Result<()> {
        let (now, inputs) = (self.time(), &self.timeline.inputs[..self.head.applied]);
        let (mut interruptible, replay) =
            (InterruptibleObserver { observer, listener, now, is_interrupted: false }, Replay { inputs, asks });
        self.game.in_diversion(Some(&self.timeline.before(0).state), |game| {
            replay.play_up_to(game, now, &mut interruptible)
        });
        if interruptible.is_interrupted { Err(Interrupted.into()) } else { Ok(()) }
    }

    /// Whether any choice, answer or edit lies behind us.
    pub fn has_inputs(&self) -> bool {
        self.head.applied > 0
    }

    /// Lends the game for a [diversion](Game::in_diversion), from here or from the start.
    pub fn in_diversion<T>(&mut self, from: PlayFrom, attempt: impl FnOnce(&mut Game) -> T) -> T {
        self.game.in_diversion((from != PlayFrom::Here).then(|| &self.timeline.before(0).state), attempt)
    }

    /// Drops the future, takes this route, and stops at a time. Breakpoints are passed.
    pub fn follow(&mut self, from: PlayFrom, route: Route, time: Time, listener: &mut dyn Listener) {
        if from == PlayFrom::Start {
            self.keep_for_undo(self.branch("`restart`".into(), self.timeline.origin(), 0));
            self.start_afresh(listener);
        } else {
            self.keep_for_undo(self.branch_here("`reach`".into()));
            self.forget_future();
        }
        self.remember_state();
        self.script(route);
        self.run_to_goal(Goal::Time(time), listener);
        self.script(Route::default());
    }
}

/// Lets the listener interrupt a replay.
struct InterruptibleObserver<'a, O> {
    observer: &'a mut O,
    listener: &'a mut dyn Listener,
    now: Time,
    is_interrupted: bool,
}

impl<O: Observer> Observer for InterruptibleObserver<'_, O> {
    fn observe(&mut self, game: &mut Game, need: Option<&Need>) -> Option<Time> {
        let (until, at) = (self.observer.observe(game, need)?, game.vm().time());
        self.is_interrupted = self.listener.poll(Progress::Searching { at, from: self.now });
        (!self.is_interrupted).then(|| until.min(at + STRIDE))
    }

    fn input(&mut self, game: &mut Game, input: &Input) {
        self.observer.input(game, input);
    }
}
