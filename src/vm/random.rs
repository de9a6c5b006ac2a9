//! The script's random numbers.

use super::{Settings, Vm};

const STRIDE: u32 = 0x6d2b_79f5;

impl Settings {
    /// The generator's state before its first draw.
    pub fn random_state(&self) -> u32 {
        (self.seed ^ self.seed >> 32) as u32
    }
}

impl Vm {
    /// From 0 up to, but not including, 1.
    ///
    /// This is Mulberry32, written out because saved sessions depend on the exact sequence, and
    /// because transpiled scripts must draw the same numbers in 32-bit JavaScript.
    pub fn random(&mut self) -> f64 {
        let drawn = self.next_random();
        self.state.rest.random = self.state.rest.random.wrapping_add(STRIDE);
        drawn
    }

    /// What [`Vm::random`] will give.
    pub fn next_random(&self) -> f64 {
        let state = self.state.rest.random.wrapping_add(STRIDE);
        let mut mixed = (state ^ state >> 15).wrapping_mul(state | 1);
        mixed ^= mixed.wrapping_add((mixed ^ mixed >> 7).wrapping_mul(mixed | 61));
        f64::from(mixed ^ mixed >> 14) / 4_294_967_296.0
    }

    /// A whole number from 0 up to, but not including, `bound`; 0 if there is none.
    pub fn random_below(&mut self, bound: i64) -> i64 {
        (self.random() * bound.max(0) as f64) as i64
    }
}
