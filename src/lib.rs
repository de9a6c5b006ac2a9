#![allow(dead_code, unused_imports)]
mod bytecode;
#[cfg(feature = "terminal")]
#[doc(hidden)]
pub mod cli;
mod compile;
mod debugger;
mod debuginfo;
mod host;
mod lang;
mod project;
#[cfg(feature = "terminal")]
mod prompt;
mod source;
mod vm;
