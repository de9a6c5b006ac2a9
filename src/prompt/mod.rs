//! The front end that works a line at a time.

mod streams;

pub use streams::{Stream, Streams};
