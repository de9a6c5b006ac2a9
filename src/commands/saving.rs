//! `save`: a session, a test plan, a trace, or the variables alone.

use std::path::Path;

use super::{Call, Console, Line, Reply, Role};
use crate::debugger::{Listener, Session};
use crate::host::SAVE;
use crate::source::{Error, OutputFile, Result, has_ending, plural};
use crate::story;
use crate::trace;

pub fn save(console: &mut Console, call: Call) -> Result<Reply> {
    let mut name = call.text;
    let mut take = |flag: &str| {
        let first = name.split_once(char::is_whitespace).filter(|(first, _)| *first == flag).map(|(_, rest)| rest);
        let last = name.rsplit_once(char::is_whitespace).filter(|(_, last)| *last == flag).map(|(rest, _)| rest);
        first.or(last).map(|rest| name = rest.trim()).is_some()
    };
    let (force, only_variables) = (take("--force"), take("--variables"));
    let force = force || take("--force");
    if name.is_empty() || name.starts_with("--") {
        return Err(Error::script("the command is written `save [--variables] FILE [--force]`"));
    }
    // No shell has expanded a `~`, and nobody means a folder of that name.
    let typed = Path::new(name.trim_matches('"'));
    let at_home = typed.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    let path = console.folder.join(at_home.as_deref().unwrap_or(typed));
    let path = path.as_path();
    if only_variables {
        let (text, count) = console.debugger.game().write_save();
        console
            .debugger
            .project()
            .write_outputs(&[OutputFile { path: path.into(), kind: SAVE, bytes: text.into() }], force)?;
        let words = format!(": {}, for the game or for --load.", plural(count, "value"));
        return Ok(Line::plain("Saved ").and(Role::Place, path.display()).then(words).into());
    }
    let (is_plan, is_trace) = (story::is_plan(path), has_ending(path, trace::ENDING));
    match &console.attached {
        Some(attached) if is_trace => {
            let file = OutputFile { path: path.into(), kind: trace::TRACE, bytes: attached.received().into() };
            console.debugger.project().write_outputs(&[file], force)?;
            let words = format!(". Open it with `scriptdbg run {name}`");
            return Ok(Line::plain("Saved ").and(Role::Place, path.display()).then(words).into());
        }
        Some(_) if !is_plan => {
            let error = Error::script("a session names its trace, and this one is still growing");
            return Err(error.help("keep the trace with `save NAME.trace`"));
        }
        None if is_trace => {
            let error = Error::script("only a running game makes a trace");
            return Err(error.help("save a session, as in `save bug.json`"));
        }
        _ => {}
    }
    // Refused now, and not after a long replay.
    console.debugger.project().check_outputs([(path, if is_plan { story::PLAN } else { Session::KIND })], force)?;
    if is_plan {
        return save_plan(console, path, force, call.listener);
    }
    let file = console.debugger.save(path, call.listener)?;
    console.debugger.project().write_outputs(&[file], force)?;
    Ok(Line::plain("Saved ").and(Role::Place, path.display()).then(format!(". Open it with --replay {name}")).into())
}

fn save_plan(console: &mut Console, path: &Path, force: bool, listener: &mut dyn Listener) -> Result<Reply> {
    let plan = story::record(&mut console.debugger, path, listener)?;
    let file = OutputFile { path: path.into(), kind: story::PLAN, bytes: plan.text.into() };
    console.debugger.project().write_outputs(&[file], force)?;
    let words = format!(": {}, for `scriptdbg test`.", plural(plan.steps, "step"));
    let saved = Line::plain("Saved ").and(Role::Place, path.display()).then(words);
    let needs = console.debugger.project().recipe.options_given();
    let needs = needs.map(|option| format!("A plan cannot hold {option}: give `test` the same."));
    Ok([saved].into_iter().chain(plan.notes.into_iter().chain(needs).map(Line::hint)).collect())
}
