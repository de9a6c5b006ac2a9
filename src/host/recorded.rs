//! Inputs with their times, as a source.

use super::{Asks, Game, Input, Need, Observer, Question, Source};
use crate::source::Result;
use crate::vm::Time;

#[derive(Clone)]
pub struct Recorded {
    pub time: Time,
    pub input: Input,
    /// The call that it answered, which going back asks again.
    pub question: Option<Box<Question>>,
    /// Its line in the trace that gave it.
    pub traced: Option<u32>,
}

impl Recorded {
    /// The earliest time at which the input has been applied.
    pub fn done(&self) -> Time {
        self.time + Time::from(!self.input.is_instant())
    }
}

/// Gives recorded inputs again, each at its time. With [`Asks::Chance`], it also gives the seed's own draws and picks
/// as inputs.
pub struct Replay<'a> {
    pub inputs: &'a [Recorded],
    pub asks: Asks,
}

impl Source for Replay<'_> {
    fn next(&mut self, game: &mut Game, need: Option<&Need>) -> Result<Option<Input>> {
        if self.due() <= game.vm().time() {
            return Ok(self.inputs.split_off_first().map(|recorded| recorded.input.clone()));
        }
        Ok(need.and_then(Need::own).filter(|_| self.asks == Asks::Chance))
    }

    fn asks(&self) -> Asks {
        self.asks.clone()
    }

    fn due(&self) -> Time {
        self.inputs.first().map_or(Time::MAX, |recorded| recorded.time)
    }
}

impl Replay<'_> {
    /// Gives all the inputs, and runs on to `end`, which must be no earlier than the last of them.
    pub fn play_up_to(mut self, game: &mut Game, end: Time, observer: &mut impl Observer) {
        let left = self.inputs.iter().filter(|recorded| recorded.input.is_instant()).count();
        game.play(&mut self, &mut UpTo { observer, end, left });
    }
}

struct UpTo<'a, O> {
    observer: &'a mut O,
    end: Time,
    /// How many instant inputs are still to come.
    left: usize,
}

impl<O: Observer> Observer for UpTo<'_, O> {
    fn observe(&mut self, game: &mut Game, need: Option<&Need>) -> Option<Time> {
        let until = self.observer.observe(game, need)?;
        (game.vm().time() < self.end || self.left > 0).then(|| until.min(self.end))
    }

    fn input(&mut self, game: &mut Game, input: &Input) {
        self.left -= usize::from(input.is_instant());
        self.observer.input(game, input);
    }
}
