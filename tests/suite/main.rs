//! The integration tests, as one binary so that they link once.

mod cli;
mod debug_files;
mod demo;
mod design;
mod embedding;
mod entity;
mod entity_debugger;
mod formats;
mod host;
mod jacquard;
mod javascript;
mod limits;
mod manual;
mod npc;
mod pinion;
mod prompt;
mod reload;
mod saving;
mod screen;
mod stepping;
mod story;
mod support;
mod terminal;
mod torque;
mod torque_debugger;
