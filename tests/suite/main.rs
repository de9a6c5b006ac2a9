//! The integration tests, as one binary so that they link once.

mod cli;
mod debug_files;
mod host;
mod jacquard;
mod npc;
mod prompt;
mod support;
mod terminal;
