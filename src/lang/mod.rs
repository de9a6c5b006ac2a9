//! The languages. Adding one is a folder here, and a line in [`ALL`].

mod entity;
mod jacquard;
mod npc;
mod pinion;
mod syntax;
mod torque;
mod yarn;

pub use syntax::editor_json;
pub use yarn::{Saliency, traced};

use crate::compile::{Language, NO_ENGINE};

pub static ALL: &[&dyn Language] =
    &[&jacquard::Jacquard, &yarn::Yarn, &entity::Entity, &npc::Npc, &pinion::Pinion, &torque::Torque::PLAIN];

/// By its name, or its full name.
pub fn named(name: &str) -> Option<&'static dyn Language> {
    let (name, engine) = name.split_once('/').unwrap_or((name, NO_ENGINE));
    under_engine(ALL.iter().copied().find(|language| language.name() == name)?, engine)
}

/// A language under each of its engines.
pub fn engines(language: &'static dyn Language) -> Vec<&'static dyn Language> {
    language.loader().map_or(vec![language], |loader| loader.engines())
}

pub fn under_engine(language: &'static dyn Language, engine: &str) -> Option<&'static dyn Language> {
    engines(language).into_iter().find(|each| each.engine() == engine)
}

/// The language whose own toolchain wrote a file of bytecode.
pub fn of_foreign_file(path: &std::path::Path) -> Option<&'static dyn Language> {
    ALL.iter().copied().find(|language| !path.is_dir() && language.recognises(path))
}

/// The language that a file's ending stands for.
pub fn of_file(path: &std::path::Path) -> Option<&'static dyn Language> {
    ALL.iter().copied().find(|language| language.claims(&path.to_string_lossy()))
}
