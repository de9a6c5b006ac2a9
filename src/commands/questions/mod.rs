//! The commands that ask about the run, and the words of their answers.

mod diff;
mod lists;
mod places;
mod rows;
mod values;

pub use diff::describe_difference;
pub use lists::{calls, find, hits, when};
pub use places::{why_not_ran, why_ran, why_unavailable, whynot};
pub use values::{history, origin};

use super::{Call, Console, Reply};
use crate::debugger::Target;
use crate::source::Result;

pub fn why(console: &mut Console, call: Call) -> Result<Reply> {
    if places::option_number(call.text).is_some() {
        whynot(console, call)
    } else if names_place(console, call.text) {
        why_ran(console, &console.debugger.target_everywhere(call.text)?, call.listener)
    } else {
        why_value(console, call)
    }
}

pub fn why_value(console: &mut Console, call: Call) -> Result<Reply> {
    if console.debugger.is_place(call.text)? { values::why(console, call) } else { values::why_compound(console, call) }
}

/// Whether a text is a place in the code. A variable of that name wins.
fn names_place(console: &Console, text: &str) -> bool {
    let (debugger, language) = (&console.debugger, console.debugger.game().language());
    match debugger.target(text) {
        _ if debugger.has_variable(text) => false,
        Ok(Target::Line { file, .. }) => language.claims(&file) || debugger.code().file(&file).is_ok(),
        Ok(Target::Function(name)) => {
            // A function that is not loaded yet.
            let is_qualified = name.contains("::") && name.chars().all(|c| c.is_alphanumeric() || "_:".contains(c));
            name.starts_with("line:")
                || is_qualified
                || debugger.function_names().any(|own| language.function_matches(own, &name))
        }
        target => target.is_ok(),
    }
}
