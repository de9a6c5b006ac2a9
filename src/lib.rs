#![allow(dead_code, unused_imports)]
mod bytecode;
#[cfg(feature = "terminal")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "terminal")]
mod commands;
mod compile;
mod debugger;
mod debuginfo;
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
#[cfg(feature = "terminal")]
mod tui;
mod vm;
