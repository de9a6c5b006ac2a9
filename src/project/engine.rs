//! Which engine's rules a program follows.

use std::path::Path;

use super::Recipe;
use crate::compile::{Language, NO_ENGINE, Request};
use crate::lang;
use crate::source::{Diagnostic, Error, Result};

/// The language under the engine that the user named, or else the one that the files are recognised as.
pub(super) fn choose(
    language: &'static dyn Language,
    recipe: &Recipe,
    request: &mut Request,
    notes: &mut Vec<Diagnostic>,
) -> Result<&'static dyn Language> {
    let Some(loader) = language.loader() else {
        let given = [
            (recipe.engine.as_deref().is_some_and(|name| name != NO_ENGINE), "--engine"),
            (!recipe.mods.is_empty(), "--mods"),
            (recipe.game_args.is_some(), "--game-args"),
        ];
        let refusal =
            |(_, option)| Error::usage(format!("{option} does not go with {}", language.name())).help("leave it out");
        return given.into_iter().find(|(is_given, _)| *is_given).map(refusal).map_or(Ok(language), Err);
    };
    let root = recipe.root();
    let recognised = || {
        let named = [&recipe.paths[..], &recipe.mods].concat();
        let (name, sign) = loader.recognise(&named, root.map(|root| Path::new(".").join(root))?.as_path())?;
        let message = format!("taking `--engine {name}`, because of {sign}; `--engine none` gives the plain rules");
        notes.push(Diagnostic::note(message));
        Some(name)
    };
    let name = recipe.engine.as_deref().or_else(recognised).unwrap_or(NO_ENGINE);
    let chosen =
        lang::under_engine(language, name).ok_or_else(|| Error::usage(format!("there is no engine `{name}`")))?;
    take_defaults(chosen, request);
    Ok(chosen)
}

pub(super) fn take_defaults(language: &dyn Language, request: &mut Request) {
    request.encoding = request.encoding.or(language.loader().and_then(|loader| loader.encoding()));
}
