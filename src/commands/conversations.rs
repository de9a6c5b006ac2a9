//! Starting conversations, and telling the route through them.

use super::{Call, Console, Line, LineKind, Reply, Role};
use crate::debugger::{Listener, RecordedRoute};
use crate::host::{Step, join_steps, shell_word};
use crate::lang::Saliency;
use crate::source::{Error, Result};
use crate::vm::Settings;

pub fn start(console: &mut Console, call: Call) -> Result<Reply> {
    if !console.debugger.has_nodes() {
        let help = "`run` starts again and runs; `restart` starts again and waits";
        return Err(Error::script("`start` begins a conversation at a node, and this program has none").help(help));
    } else if call.text.is_empty() {
        return Ok(list_starts(console));
    }
    start_at(console, call.text.trim_start_matches('@'), call.listener)
}

pub fn start_at(console: &mut Console, node: &str, listener: &mut dyn Listener) -> Result<Reply> {
    console.debugger.start(node, listener)?;
    Ok(console.report_move("started", listener))
}

pub fn list_starts(console: &mut Console) -> Reply {
    let starts = console.debugger.starts();
    let (debugger, game) = (&console.debugger, console.debugger.game());
    let width = starts.iter().map(|(node, _)| node.chars().count()).max().unwrap_or(0).min(40);
    let starts = starts.into_iter().map(|(node, closed_by)| {
        let pc = game.vm().image().routine_named(&node).map_or(0, |routine| debugger.first_statement(routine));
        let line = Line::of(Role::Name, format!("{node:width$}  ")).and_place(game, pc);
        closed_by.into_iter().fold(line, |line, condition| line.and(Role::Warning, format!("  needs {condition}")))
    });
    let writes: Vec<_> = game.game_writes().filter_map(|write| Step::of(&write)).collect();
    let notes = [("The game may set", join_steps(&writes)), ("Goals:", game.goals().join(","))];
    let notes =
        notes.into_iter().filter(|(_, list)| !list.is_empty()).map(|(what, list)| Line::hint(format!("{what} {list}")));
    Reply::from_iter(starts.chain(notes)).or("Nothing can be started.")
}

/// For the end of a conversation.
pub fn offer(console: &mut Console) -> Option<Line> {
    /// In characters: the names keep to about a line.
    const ROOM: usize = 50;
    let open = console.debugger.starts().into_iter().filter(|(_, closed_by)| closed_by.is_none());
    let open: Vec<_> = open.map(|(node, _)| node).collect();
    let shown = (1..=open.len()).take_while(|&count| count == 1 || open[..count].join(", ").len() <= ROOM).count();
    let more = if open.len() > shown {
        format!(" and {} more, which `start` lists", open.len() - shown)
    } else {
        String::new()
    };
    let offer = Line::hint(format!("`start NODE` begins another conversation: {}{more}.", open[..shown].join(", ")));
    (shown > 0).then(|| offer.of_kind(LineKind::Excerpt))
}

pub fn route(console: &mut Console, listener: &mut dyn Listener) -> Result<Reply> {
    let RecordedRoute { steps, start, needs_seed, lost } = console.debugger.route(listener)?;
    let (recipe, usual) = (&console.debugger.project().recipe, Settings::default());
    let (settings, saliency, seed) = (&recipe.settings, Saliency::of(&recipe.settings), recipe.settings.seed);
    let options = [
        start.map(|start| format!("--start {}", shell_word(&start))),
        (needs_seed && seed != 0).then(|| format!("--seed {seed}")),
        (saliency != Saliency::default()).then(|| format!("--saliency {}", saliency.name())),
        (!steps.is_empty()).then(|| format!("--route {}", shell_word(&join_steps(&steps)))),
    ];
    let options: Vec<_> = options.into_iter().flatten().collect();
    let head = match &options[..] {
        [] => Line::plain("The run has had no inputs so far."),
        _ => Line::of(Role::Value, options.join(" ")),
    };
    let others = [(settings.frames != usual.frames, "--frames"), (settings.until_ms != usual.until_ms, "--until-ms")];
    let others: Vec<_> =
        recipe.options_given().chain(others.iter().filter(|(given, _)| *given).map(|(_, name)| *name)).collect();
    let same = (!others.is_empty()).then(|| Line::hint(format!("Give it the same {}.", others.join(" and "))));
    let lost = lost.into_iter().map(|what| {
        Line::note(format!("A route cannot hold {what}, so it may lead elsewhere. `save FILE` holds everything."))
    });
    Ok([head].into_iter().chain(same).chain(lost.take(5)).collect())
}
