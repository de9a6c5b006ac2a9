//! A direct-mapped cache. Keys collide, so each user checks a hint before it trusts it.

use std::cell::Cell;

#[derive(Clone)]
pub(super) struct Hints<T: Copy, const LENGTH: usize>(Box<[Cell<T>; LENGTH]>);

impl<T: Copy + Default, const LENGTH: usize> Default for Hints<T, LENGTH> {
    fn default() -> Self {
        Self(Box::new(std::array::from_fn(|_| Cell::default())))
    }
}

impl<T: Copy, const LENGTH: usize> Hints<T, LENGTH> {
    #[inline(always)]
    pub fn at(&self, key: u32) -> &Cell<T> {
        &self.0[key as usize % LENGTH]
    }
}
