#![doc = include_str!("../docs/embedding.md")]
#![warn(missing_docs)]
// Without its front ends, most of the debugger has no caller.
#![cfg_attr(not(feature = "terminal"), allow(dead_code, unused_imports))]

mod bytecode;
#[cfg(feature = "terminal")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "terminal")]
mod commands;
mod compile;
#[cfg(feature = "terminal")]
mod dap;
mod debugger;
mod debuginfo;
mod embed;
#[cfg(all(feature = "terminal", any(test, fuzzing)))]
pub mod fuzz;
mod host;
mod lang;
#[cfg(test)]
mod manual;
mod project;
#[cfg(feature = "terminal")]
mod prompt;
#[cfg(test)]
mod seeded;
mod source;
mod story;
mod trace;
#[cfg(feature = "terminal")]
mod tui;
mod vm;

pub use embed::{Choice, Event, Options, Program, Returns, Run};
pub use project::Artifact;
pub use source::{Error, ErrorKind};
pub use vm::Datum as Value;
