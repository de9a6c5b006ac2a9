//! The integration tests, as one binary so that they link once.

mod cli;
mod debug_files;
mod demo;
mod design;
mod embedding;
mod entity;
mod entity_debugger;
mod host;
mod jacquard;
mod javascript;
mod manual;
mod npc;
mod pinion;
mod prompt;
mod reload;
mod screen;
mod stepping;
mod support;
mod terminal;
