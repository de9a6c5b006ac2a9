//! The engine's classes. Their names are *folded* to lower case, as all keys in the runtime are.

use crate::lang::torque::engine::Engine;

pub const SIM_OBJECT: &str = "simobject";
pub const SIM_SET: &str = "simset";
pub const SIM_GROUP: &str = "simgroup";
pub const SIM_DATA_BLOCK: &str = "simdatablock";
pub const GAME_BASE: &str = "gamebase";
pub const SCRIPT_OBJECT: &str = "scriptobject";
pub const SCRIPT_GROUP: &str = "scriptgroup";

/// A class and its ancestors, nearest first. `unlisted` is its parent if the engine has no such class.
pub fn ancestry(engine: &Engine, class: &str, unlisted: &str) -> Vec<String> {
    let first = (!class.eq_ignore_ascii_case(SIM_OBJECT)).then(|| engine.parent_class(class).unwrap_or(unlisted));
    let ancestors = std::iter::successors(first, |class| engine.parent_class(class));
    [class].into_iter().chain(ancestors).map(str::to_ascii_lowercase).collect()
}
