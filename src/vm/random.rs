//! The script's random numbers.

use super::{Settings, Vm};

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
        let state = &mut self.state.rest.random;
        *state = state.wrapping_add(0x6d2b_79f5);
        let mut mixed = (*state ^ *state >> 15).wrapping_mul(*state | 1);
        mixed ^= mixed.wrapping_add((mixed ^ mixed >> 7).wrapping_mul(mixed | 61));
        f64::from(mixed ^ mixed >> 14) / 4_294_967_296.0
    }

    /// A whole number from 0 up to, but not including, `bound`; 0 if there is none.
    pub fn random_below(&mut self, bound: i64) -> i64 {
        (self.random() * bound.max(0) as f64) as i64
    }
}
