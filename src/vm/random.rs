//! Chance: random draws, and picks among equals. The seed decides, unless the outside asks to.

use super::{Outcome, Settings, Value, Vm, VmResult};

const STRIDE: u32 = 0x6d2b_79f5;

/// What is left to chance, with the number that the program would take by itself.
#[derive(Clone, Debug, PartialEq)]
pub enum Chance {
    Draw {
        spread: Spread,
        own: f64,
    },
    /// Counted from 1.
    Pick {
        labels: Vec<String>,
        is_random: bool,
        own: usize,
    },
}

/// The numbers that a draw may give: `count` of them, a `step` apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub first: f64,
    pub step: f64,
    pub count: f64,
}

impl Spread {
    /// A negative count goes down.
    pub fn whole(first: f64, count: f64) -> Self {
        Self { first, step: 1f64.copysign(count), count: count.abs() }
    }

    /// From one end up to, but not including, the other, with a precision of that many bits.
    pub fn between(from: f64, to: f64, bits: u32) -> Self {
        let count = (1u64 << bits) as f64;
        Self { first: from, step: (to - from) / count, count }
    }

    pub fn nth(self, index: f64) -> f64 {
        self.first + self.step * index
    }

    pub fn last(self) -> f64 {
        self.nth((self.count - 1.0).max(0.0))
    }

    /// Where the steps are finer than whole numbers, anything between the ends will do.
    pub fn holds(self, number: f64) -> bool {
        let (last, steps) = (self.last(), number - self.first);
        let is_within = (self.first.min(last)..=self.first.max(last)).contains(&number);
        // `first` may be a 32-bit fraction, which its decimal spelling misses by a little.
        let is_a_step = (steps - steps.round()).abs() < 1e-5;
        match self.step.abs() == 1.0 {
            true => is_a_step && (0.0..self.count.max(1.0)).contains(&(steps.round() * self.step)),
            false => is_within,
        }
    }
}

impl Settings {
    /// The generator's state before its first draw.
    pub fn random_state(&self) -> u32 {
        (self.seed ^ self.seed >> 32) as u32
    }
}

impl Vm {
    /// Draws a number for a built-in, and calls `then` with it. If the draw is to be decided from outside, the built-in
    /// first yields [`Outcome::Chance`] and runs again.
    pub fn draw(
        &mut self,
        spread: Spread,
        then: impl FnOnce(&mut Self, f64) -> VmResult<Outcome>,
    ) -> VmResult<Outcome> {
        self.draw_as(spread, spread.nth((self.next_random() * spread.count).floor()), then)
    }

    /// As [`Vm::draw`], for a language with a generator of its `own`.
    pub fn draw_as(
        &mut self,
        spread: Spread,
        own: f64,
        then: impl FnOnce(&mut Self, f64) -> VmResult<Outcome>,
    ) -> VmResult<Outcome> {
        match self.decide(own, true) {
            Some(number) => then(self, number),
            None => Ok(Outcome::Chance(Chance::Draw { spread, own })),
        }
    }

    /// As [`Vm::draw`], for an index among several that are `tied`. Unless it is random, the first wins.
    pub fn pick(
        &mut self,
        tied: &[Value],
        is_random: bool,
        then: impl FnOnce(&mut Self, usize) -> VmResult<Outcome>,
    ) -> VmResult<Outcome> {
        let own = if is_random { (self.next_random() * tied.len() as f64) as usize + 1 } else { 1 };
        let Some(number) = self.decide(own as f64, is_random) else {
            let labels = tied.iter().map(|&label| self.text(label)).collect();
            return Ok(Outcome::Chance(Chance::Pick { labels, is_random, own }));
        };
        then(self, (number as usize).clamp(1, tied.len()) - 1)
    }

    /// The generator advances no matter who decides, so that a number given from outside changes no later draw.
    fn decide(&mut self, own: f64, is_random: bool) -> Option<f64> {
        let number = match self.supplied.take() {
            Some(given) => given.number().unwrap_or(own),
            None if self.asks_chance => return None,
            None => own,
        };
        self.state.rest.random = self.state.rest.random.wrapping_add(if is_random { STRIDE } else { 0 });
        Some(number)
    }

    /// From 0 up to, but not including, 1.
    ///
    /// This is Mulberry32, written out because saved sessions depend on the exact sequence, and
    /// because transpiled scripts must draw the same numbers in 32-bit JavaScript.
    pub fn next_random(&self) -> f64 {
        let state = self.state.rest.random.wrapping_add(STRIDE);
        let mut mixed = (state ^ state >> 15).wrapping_mul(state | 1);
        mixed ^= mixed.wrapping_add((mixed ^ mixed >> 7).wrapping_mul(mixed | 61));
        f64::from(mixed ^ mixed >> 14) / 4_294_967_296.0
    }
}
