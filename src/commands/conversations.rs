//! Starting conversations, and telling the route through them.

use super::{Call, Console, Line, Reply, Role};
use crate::debugger::{Listener, Way};
use crate::host::{Step, join_steps, shell_word};
use crate::project::Attachment;
use crate::source::{Error, Result};

pub fn start(console: &mut Console, call: Call) -> Result<Reply> {
    if !console.debugger.has_nodes() {
        let help = "`run` starts again and runs; `restart` starts again and waits";
        return Err(Error::script("`start` begins a conversation at a node, and this program has none").help(help));
    } else if call.text.is_empty() {
        return Ok(list_starts(console));
    }
    console.debugger.start(call.text.trim_start_matches('@'), call.listener)?;
    Ok(console.report_leap("started", call.listener))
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
    /// More than this no longer fit a line or two.
    const MOST: usize = 8;
    let open = console.debugger.starts().into_iter().filter(|(_, closed_by)| closed_by.is_none());
    let open: Vec<_> = open.map(|(node, _)| node).collect();
    let more =
        if open.len() > MOST { format!(" and {} more, which `start` lists", open.len() - MOST) } else { String::new() };
    (!open.is_empty()).then(|| {
        Line::hint(format!(
            "`start NODE` begins another conversation: {}{more}.",
            open[..open.len().min(MOST)].join(", ")
        ))
    })
}

pub fn route(console: &mut Console, listener: &mut dyn Listener) -> Result<Reply> {
    let Way { steps, start, needs_seed, lost } = console.debugger.route(listener)?;
    let (recipe, seed) = (&console.debugger.project().recipe, console.debugger.game().vm().settings.seed);
    let options = [
        start.map(|start| format!("--start {}", shell_word(&start))),
        (needs_seed && seed != 0).then(|| format!("--seed {seed}")),
        (!steps.is_empty()).then(|| format!("--route {}", shell_word(&join_steps(&steps)))),
    ];
    let options: Vec<_> = options.into_iter().flatten().collect();
    let head = match &options[..] {
        [] => Line::plain("The run has had no inputs so far."),
        _ => Line::of(Role::Value, options.join(" ")),
    };
    let files = [("--host", &recipe.host), ("--load", &recipe.load)].into_iter();
    let files: Vec<_> = files.filter(|(_, file)| !matches!(file, Attachment::None)).map(|(name, _)| name).collect();
    let same = (!files.is_empty()).then(|| Line::hint(format!("Give it the same {}.", files.join(" and "))));
    let lost = lost.into_iter().map(|what| {
        Line::note(format!("A route cannot hold {what}, so it may lead elsewhere. `save FILE` holds everything."))
    });
    Ok([head].into_iter().chain(same).chain(lost.take(5)).collect())
}
