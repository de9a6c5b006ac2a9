//! What `check` says beyond errors.

use rustc_hash::FxHashSet;

use super::engine::Engine;
use super::files::Script;
use super::tree::Form;
use super::{conditions, parse, unset, walk};
use crate::compile::{GameInfo, Problems};
use crate::source::Diagnostic;
use crate::vm::Semantics;

/// The most certain warnings come first, since only so many are shown.
pub fn warnings(engine: &'static Engine, scripts: &[Script], game: &GameInfo) -> Vec<Diagnostic> {
    let mut problems = Problems::default();
    for Script { file, items, .. } in scripts {
        items.iter().for_each(|items| conditions::warn(items, file.text(), &mut problems));
    }
    unset::warn(scripts.iter().filter_map(|script| script.items.as_deref().ok()), game, &mut problems);
    near_misses(engine, scripts, game, &mut problems);
    problems.finish(&scripts.iter().map(|script| script.file.clone()).collect::<Vec<_>>()).unwrap_or_default()
}

/// Warns of each undefined function whose name is close to that of a defined one.
fn near_misses(engine: &'static Engine, scripts: &[Script], game: &GameInfo, problems: &mut Problems) {
    /// Each unknown name is compared with every known one, and a whole game leaves thousands to its engine.
    const MOST_NAMES: usize = 500;
    let trees = || scripts.iter().filter_map(|script| script.items.as_deref().ok());
    let stand_ins = parse::stand_ins(engine, 0).map(|(_, items)| items).unwrap_or_default();
    let defined =
        trees().chain([&*stand_ins]).flat_map(walk::functions).map(|(_, function)| function.name.text.as_str());
    let library = engine.builtins().iter().map(|builtin| builtin.name).filter(|name| !name.starts_with('('));
    let known: Vec<_> = defined.chain(library).chain(game.functions.iter().map(|each| each.name.as_str())).collect();
    let mut seen: FxHashSet<_> = known.iter().map(|name| name.to_ascii_lowercase()).collect();
    let mut unknown = Vec::new();
    for items in trees() {
        walk::items(items, &mut |expression| {
            if let Form::Call(name, _) = &expression.form
                && name.of_parent().is_none()
                && seen.insert(name.text.to_ascii_lowercase())
            {
                unknown.push(name);
            }
        });
    }
    let near = unknown.iter().take(MOST_NAMES).filter_map(|name| game.near_miss(&name.text, name.span, known.clone()));
    near.for_each(|problem| problems.add(problem));
}
