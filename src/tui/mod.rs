//! The full-screen debugger.
//!
//! A frame is made in two steps. The panes turn the debugger's state into rows, and [`screen::Screen`]
//! paints those rows without the debugger. That is how the screen stays live, on one thread, while
//! a run has the debugger to itself.

mod app;
mod arrange;
mod arrangement;
mod device;
mod edits;
mod frame;
mod input;
mod keys;
mod layout;
mod live;
mod mouse;
mod panes;
mod popups;
mod prompt;
mod screen;
mod search;
#[cfg(unix)]
mod signals;
mod status;
#[cfg(test)]
mod tests;
mod text;
mod theme;

use std::io;

#[cfg(any(test, fuzzing))]
pub use arrangement::lay_out_stored;

use crate::commands::{Console, Input};
use crate::source::Result;

/// Takes the terminal over until the user quits. The inner error says why the console would not open.
pub fn run(console: Console, commands: &[Input], colour: bool) -> io::Result<Result<()>> {
    let mut app = app::App::new(console, device::Tty::open()?, crate::commands::history::load(), colour);
    if let Err(error) = app.open(commands) {
        return Ok(Err(error));
    }
    app.run().map(Ok)
}
