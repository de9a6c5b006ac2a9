//! Questions about the run. Each is answered on a [`Past`](super::past::Past), and so cannot move the present.
//!
//! What a question names is looked up here, in the present and in the selected frame. An answer is data.

mod statement;
mod writes;

pub use statement::Statement;
pub use writes::{Cause, Edit, Why, Written};

use super::{Debugger, Listener};
use crate::source::Result;
use crate::vm::Time;

impl Debugger {
    /// The write that gave a variable, an element or a field its value.
    pub fn why(&mut self, expression: &str, listener: &mut dyn Listener) -> Result<Why> {
        let (watch, value) = self.locate(expression)?;
        let (cause, rebinding) = writes::cause(&mut self.past(listener), expression, &watch)?;
        Ok(Why { value, cause, rebinding })
    }

    /// Every write so far, oldest first, after the number of older ones that are left out.
    pub fn history(&mut self, expression: &str, listener: &mut dyn Listener) -> Result<(usize, Vec<Written>)> {
        let (watch, _) = self.locate(expression)?;
        Ok(writes::history(&mut self.past(listener), expression, &watch)?)
    }

    /// When the statement began that showed an entry of the transcript, or when its menu waited.
    pub fn time_of_showing(&mut self, shown: Time, listener: &mut dyn Listener) -> Result<Time> {
        Ok(statement::time_of_showing(&mut self.past(listener), shown)?)
    }
}
