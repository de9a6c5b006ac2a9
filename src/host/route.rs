//! Inputs that are given in advance.

use serde::{Deserialize, Serialize};

use super::{Game, Input, Need};
use crate::source::Result;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Route {
    /// The first for the first menu, and so on.
    pub choices: Vec<usize>,
}

impl Route {
    /// The input of the step after those that are `used`, if it meets the need.
    pub fn input(&self, used: usize, game: &mut Game, need: &Need) -> Result<Option<Input>> {
        let number = self.choices.get(used).filter(|_| *need == Need::Menu);
        number.map(|&number| need.input(game, (number as i64).into())).transpose()
    }
}
