//! What there is to say of a trace, and moving between its parts.

use super::{Call, Console, Line, LineKind, Reply, Role, number};
use crate::debugger::{Debugger, FileCode, Listener, Reason};
use crate::host::Input;
use crate::source::{Error, Result, plural};
use crate::trace::Remark;

/// More errors than this are left to `info trace`.
const FEW: usize = 3;

pub fn part(console: &mut Console, call: Call) -> Result<Reply> {
    let (playtest, _) =
        console.debugger.project().playtest.as_ref().ok_or_else(|| Error::script("no trace is open"))?;
    let (wanted, count) = (number::<usize>(call.text, "the number of a part")?, playtest.trace().parts.len());
    if !(1..=count).contains(&wanted) {
        return Err(Error::script(format!("the trace has {}", plural(count, "part"))).help("`info trace` lists them"));
    }
    let parked = console.parked.iter().rposition(|parked| part_of(parked) == Some(wanted - 1));
    let parked = parked.map(|at| console.parked.remove(at));
    let (is_new, notes) = (parked.is_none(), console.open_part(wanted - 1, parked, call.listener)?);
    if is_new {
        console.debugger.rejoin_trace(call.listener);
    }
    console.attached.iter_mut().for_each(|attached| attached.is_in_earlier_part = wanted < count);
    let reply = console.report_stop(false, call.listener);
    Ok(Reply { changed_run: true, ..introduce(console, reply).after_notes(notes) })
}

pub fn part_of(debugger: &Debugger) -> Option<usize> {
    debugger.project().playtest.as_ref().map(|(_, part)| *part)
}

impl Console {
    /// Switches to the `parked` debugger, or else to a new one on the program that the trace carries. Gives notes.
    pub(super) fn open_part(
        &mut self,
        part: usize,
        parked: Option<Debugger>,
        listener: &mut dyn Listener,
    ) -> Result<Vec<String>> {
        let Some((playtest, open)) = self.debugger.project().playtest.clone() else { return Ok(Vec::new()) };
        let next = parked.map_or_else(|| Debugger::new(playtest.project(part, false)?), Ok)?;
        self.generation += 1;
        let (left, mut notes) = self.debugger.replace_with(next, listener);
        if left.has_own_inputs() && !left.is_superseded() {
            notes.push(format!("Your own way through part {0} is kept. `part {0}` goes back to it.", open + 1));
            self.parked.push(left);
        }
        Ok(notes)
    }
}

/// `info trace`.
pub fn describe(console: &Console) -> Reply {
    let (Some((playtest, open)), Some(playthrough)) =
        (&console.debugger.project().playtest, console.debugger.playthrough())
    else {
        return Reply::default();
    };
    let trace = playtest.trace();
    let parts = trace.parts.iter().enumerate().map(|(at, part)| {
        let counts =
            format!("  {}, {}", plural(part.conversations, "conversation"), plural(part.events.len(), "event"));
        let line = Line::of(Role::Current, if at == *open { "▶ " } else { "  " }).then(format!("part {}  ", at + 1));
        line.and(Role::Place, format!("{}:{}", trace.name.display(), part.line)).then(counts)
    });
    let remarks = playthrough.errors.iter().chain(&playthrough.warnings);
    let remarks = remarks.chain(&playthrough.difference).chain(&playthrough.obstacle);
    let remarks = remarks.flat_map(|remark| lines(console, remark)).map(|line| line.of_kind(LineKind::Text));
    parts.chain(remarks).collect()
}

/// Adds what someone who has just opened a trace should know.
pub fn introduce(console: &Console, mut reply: Reply) -> Reply {
    let project = console.debugger.project();
    let (Some((playtest, part)), Some(playthrough)) = (&project.playtest, console.debugger.playthrough()) else {
        return reply;
    };
    let (trace, mut news) = (playtest.trace(), Vec::new());
    if trace.parts.len() > 1 {
        let count = trace.parts.len();
        news.push(Line::note(format!("This is part {} of {count} of the trace. `info trace` lists them.", part + 1)));
    }
    for (remarks, noun) in [(&playthrough.warnings, "earlier warning"), (&playthrough.errors, "earlier error")] {
        let (earlier, latest) = remarks.split_at(remarks.len().saturating_sub(FEW));
        let more = Line::note(format!("`info trace` lists {}.", plural(earlier.len(), noun)));
        news.extend(earlier.first().map(|_| more).into_iter().chain(latest.iter().flat_map(|it| lines(console, it))));
    }
    // A difference that ends the run is reported by `end_lines`.
    let is_told = console.debugger.stop().ends_trace && !playthrough.is_whole && playthrough.obstacle.is_none();
    news.extend(playthrough.difference.iter().filter(|_| !is_told).flat_map(|difference| lines(console, difference)));
    news.extend(trace.damage.iter().filter(|_| !trace.is_growing).map(|damage| Line::note(damage.brief())));
    reply.failed |= trace.damage.is_some() || (playthrough.difference.is_some() && !project.reruns_trace());
    reply.lines.splice(0..0, news);
    reply
}

/// Adds whether the edit has made a difference.
pub fn reloaded(console: &Console, mut reply: Reply) -> Reply {
    let (project, Some(playthrough)) = (console.debugger.project(), console.debugger.playthrough()) else {
        return reply;
    };
    let note = match (project.reruns_trace(), &playthrough.difference) {
        (false, _) if project.playtest.as_ref().is_some_and(|(playtest, _)| playtest.has_sources()) => {
            Some("This part of the trace is of another project than the sources.")
        }
        (false, _) => Some("To try a fix, name the sources along with the trace."),
        (true, None) => Some("The sources do just what the game did."),
        (true, Some(_)) => None,
    };
    let way_back =
        (console.is_attached() && project.reruns_trace()).then_some("`goto end` follows the game's own build again.");
    reply.lines.splice(0..0, note.into_iter().chain(way_back).map(Line::note));
    introduce(console, reply)
}

/// For a stop at the end of the trace.
pub fn end_lines(console: &Console) -> Vec<Line> {
    let Some(playthrough) = console.debugger.playthrough().filter(|_| console.debugger.stop().ends_trace) else {
        return Vec::new();
    };
    let hint = match console.debugger.code().files().iter().any(FileCode::has_edits) {
        true => "The trace ends here. The story has been edited since: `reload` plays it on the new text.",
        false => "The trace ends here. `why $name` and `reverse-next` look back.",
    };
    match playthrough.stop() {
        Some(stop) => [lines(console, stop), vec![Line::note("The replay can go no further.")]].concat(),
        None if console.is_following() => Vec::new(),
        None => vec![Line::of(Role::Heading, hint)],
    }
}

/// The status line, if a trace is the reason for this stop.
pub fn status(console: &Console) -> Option<String> {
    let (playthrough, stop) = (console.debugger.playthrough()?, console.debugger.stop());
    let words = match &console.attached {
        _ if !stop.ends_trace || matches!(stop.reason, Reason::Failed(_) | Reason::Question(_)) => return None,
        Some(_) if !console.is_following() => return None,
        _ if !playthrough.is_whole => "the replay can go no further",
        Some(attached) => attached.status(!playthrough.inputs.is_empty()),
        None => "at the end of the trace",
    };
    Some(words.into())
}

pub fn lines(console: &Console, remark: &Remark) -> Vec<Line> {
    let debugger = &console.debugger;
    // If the game started another conversation at that very time, go one back to show the one that was cut off.
    let inputs = debugger.playthrough().map_or(&[][..], |playthrough| &playthrough.inputs);
    let later = &inputs[inputs.partition_point(|input| input.time < remark.time)..];
    let is_cut = later
        .iter()
        .take_while(|input| input.time == remark.time)
        .any(|recorded| matches!(recorded.input, Input::Start { .. }));
    let time = remark.time.saturating_sub(is_cut.into());
    let mut lines: Vec<_> = remark.text.lines().map(String::from).collect();
    lines.iter_mut().skip(1).for_each(|line| line.insert_str(0, "  "));
    let place = remark
        .pc
        .map(|pc| Line::plain("  at ").and_place(debugger.game(), pc).and_time(time, None).of_kind(LineKind::Note));
    lines.into_iter().map(|line| Line::note(line).at(time)).chain(place).collect()
}
