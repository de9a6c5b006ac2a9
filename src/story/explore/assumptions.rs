//! The assumptions under which an `impossible` verdict is a proof, as sentences for the report.

use indexmap::IndexSet;

use super::SearchOptions;
use crate::bytecode::Type;
use crate::host::Game;
use crate::story::model::{Kind, Model};

/// A list is cut to this many names.
const MOST_NAMED: usize = 8;

pub fn list(game: &Game, model: Option<&Model>, options: &SearchOptions) -> Vec<String> {
    let variables = model.map_or(&[][..], |model| &model.variables);
    let open = |kind: Kind| {
        let each = variables.iter().filter(|variable| variable.is_open && variable.kind == kind);
        names(each.map(|variable| variable.name.split('(').next().unwrap_or_default()))
    };
    let starts = names(game.starts().iter().map(String::as_str)).filter(|_| options.is_game);
    let is_guessed =
        starts.is_some() && !game.setup.host.lists_starts() && game.starts().len() < game.vm().image().nodes().count();
    let when = if starts.is_some() { "before and between conversations" } else { "before the script runs" };
    let ranking = model.and_then(|model| model.exprs.groups.first()).map(|group| group.ranking);
    let sentences = [
        Some(starts.map_or("One conversation is played.".into(), |starts| {
            format!("The game may start {starts}, in any order, again and again. Each runs to its end.")
        })),
        is_guessed
            .then(|| "It starts no node that another leads to. If it does, list its `starts` in a host file.".into()),
        open(Kind::Lasting).map(|names| format!("No script writes {names}, so the game may, with any value, {when}.")),
        Some(format!(
            "The game writes no {}variable{}.",
            if open(Kind::Lasting).is_some() { "other " } else { "" },
            if game.setup.host.source.is_some() { ", but as the host file says" } else { "" }
        )),
        open(Kind::Answer).map(|names| format!("Each call of {names} may return anything.")),
        variables
            .iter()
            .any(|it| it.is_open && !matches!(it.ty, Type::BOOL | Type::STR | Type::INT))
            .then(|| "No number from the game is NaN or -0.".into()),
        ranking.map(|ranking| {
            let criteria = [
                (ranking.by_picks, "least seen"),
                (ranking.by_complexity, "most specific"),
                (!ranking.is_random, "first"),
            ];
            let criteria: Vec<_> =
                criteria.into_iter().filter(|criterion| criterion.0).map(|criterion| criterion.1).collect();
            format!(
                "Of a group's candidates that pass, the game picks the {} (--saliency).",
                criteria.join(", then the ")
            )
        }),
    ];
    sentences.into_iter().flatten().collect()
}

/// Quotes the names and joins them with "or". None if there are no names.
fn names<'a>(all: impl Iterator<Item = &'a str>) -> Option<String> {
    let all: IndexSet<_> = all.collect();
    let mut quoted: Vec<_> = all.iter().take(MOST_NAMED).map(|name| format!("`{name}`")).collect();
    let last = if all.len() > MOST_NAMED { format!("{} more", all.len() - MOST_NAMED) } else { quoted.pop()? };
    Some(if quoted.is_empty() { last } else { format!("{} or {last}", quoted.join(", ")) })
}
