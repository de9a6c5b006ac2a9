//! The answers that list moments: `when`, `hits`, `calls` and `find`.

use unicode_width::UnicodeWidthStr;

use super::rows::{editor, wrapped};
use crate::commands::reply::WIDTH;
use crate::commands::{Call, Console, Line, Reply, Role, points};
use crate::debugger::{Agent, Called, Found, Listener, Onset, Visits};
use crate::source::{Result, file_name, plural, shorten};
use crate::vm::Time;

/// The starts of some rows, in columns: each time, with its frame and its thread if the program has those. With each
/// comes whether it is that of an edit.
pub fn timed(console: &mut Console, acts: Vec<(Time, bool)>, listener: &mut dyn Listener) -> Result<Vec<Line>> {
    let times: Vec<_> = acts.iter().map(|&(time, _)| time).collect();
    let turns = console.debugger.turns(times.clone(), listener)?;
    let cells = |&(time, is_edit): &(Time, bool)| {
        let turn = turns.get(&time).map(|turn| turn.of_act(is_edit)).into_iter();
        let turn = turn.flat_map(|turn| {
            [format!("frame {}", turn.tick), turn.thread.map(|it| it.to_string()).unwrap_or_default()]
        });
        [format!("time {time}")].into_iter().chain(turn).collect::<Vec<_>>()
    };
    let (rows, mut widths) = (acts.iter().map(cells).collect::<Vec<_>>(), [0; 3]);
    rows.iter().for_each(|row| widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().max(*width)));
    let padded = |(cell, width): (&String, usize)| format!("{cell}{}", " ".repeat(width - cell.width() + 2));
    let line = |(row, time): (&Vec<String>, Time)| {
        Line::of(Role::Dim, row.iter().zip(widths).map(padded).collect::<String>()).at(time)
    };
    Ok(rows.iter().zip(times).map(line).collect())
}

pub fn earlier(what: impl std::fmt::Display) -> Line {
    Line::hint(format!("… {what}; go back and ask again for those"))
}

pub fn when(console: &mut Console, call: Call) -> Result<Reply> {
    let (onsets, has_more, born) = console.debugger.when(call.text, call.listener)?;
    let heads = timed(
        console,
        onsets.iter().map(|onset| (onset.time, matches!(onset.by, Agent::Edit(_)))).collect(),
        call.listener,
    )?;
    let rows = heads.into_iter().zip(&onsets).map(|(line, Onset { by, .. })| match by {
        Agent::Start if born.is_some() => line.then("true from the start of this call"),
        Agent::Start => line.then("true from the start"),
        &Agent::Script(pc) => console.and_source(console.and_short_place(line, pc), pc),
        Agent::Edit(edit) => line.then(format!("by {}", editor(console, edit))),
        Agent::Tick => line.then("as this frame began"),
        Agent::Unknown => line.then("by now; what made it so cannot be told"),
    });
    let lines = has_more.then(|| earlier("earlier times")).into_iter().chain(rows);
    Ok(wrapped(lines).or(if born.is_some() { "It has not been true in this call." } else { "It has never been true." }))
}

pub fn hits(console: &mut Console, call: Call) -> Result<Reply> {
    let (target, template, condition) = points::split_logpoint(console, call.text)?;
    let Visits { visits, has_more, earlier: count } = console.debugger.visits(
        &target,
        template.as_deref().unwrap_or_default(),
        condition.as_deref(),
        call.listener,
    )?;
    let heads = timed(console, visits.iter().map(|visit| (visit.time, false)).collect(), call.listener)?;
    let rows = heads.into_iter().zip(visits).map(|(head, visit)| {
        let line = Line { place: console.debugger.game().place_near(visit.pc), ..head };
        match visit.text {
            Ok(text) if template.is_some() => line.then(text),
            Ok(_) => console.and_source(console.and_short_place(line, visit.pc), visit.pc),
            Err(error) => line.and(Role::Error, format!("the condition failed: {error}")),
        }
    });
    let left_out =
        has_more.then(|| earlier(count.map_or("earlier times".into(), |count| plural(count as usize, "earlier time"))));
    let none = if condition.is_some() {
        "It has not run while that held.".into()
    } else {
        format!("It has not run; `whynot {target}` says why.")
    };
    Ok(Reply::in_columns(left_out.into_iter().chain(rows)).or(&none))
}

pub fn calls(console: &mut Console, call: Call) -> Result<Reply> {
    /// Deeper calls get their level as a number.
    const DEEPEST: usize = 12;
    let (calls, has_more) =
        console.debugger.call_tree(Some(call.text).filter(|name| !name.is_empty()), call.listener)?;
    let turns = console.debugger.turns(calls.iter().map(|call| call.time).collect(), call.listener)?;
    let (digits, mut told) = (calls.last().map_or(0, |call| call.time.to_string().len()), None);
    let rows = calls.iter().flat_map(|Called { time, level, text, result, caller, is_of_game, is_running, .. }| {
        let stem =
            if *level > DEEPEST { format!("{level:>width$} ", width = 2 * DEEPEST - 1) } else { "  ".repeat(*level) };
        // A tree has no room for more columns.
        let turn = turns.get(time).filter(|&turn| told.replace(turn) != Some(turn));
        let heading = turn.map(|turn| Line::of(Role::Heading, format!("In {turn}:")).at(*time));
        let line = Line::of(Role::Dim, format!("time {time:<digits$}  {stem}")).at(*time);
        let room = WIDTH.saturating_sub(line.width() + result.as_ref().map_or(0, |it| it.chars().count() + 3)).max(16);
        let line = line.and(Role::Name, shorten(text, room));
        let line = result.iter().fold(line, |line, result| line.then(" → ").and(Role::Value, result));
        let remark = if *is_of_game {
            "  (the game)"
        } else if *is_running {
            "  (running)"
        } else {
            ""
        };
        let line = if line.width() + remark.len() <= WIDTH { line.and(Role::Dim, remark) } else { line };
        let placed = caller.map(|pc| console.and_short_place(line.clone().then("  "), pc));
        heading.into_iter().chain([placed.filter(|placed| placed.width() <= WIDTH).unwrap_or(line).cut(WIDTH)])
    });
    let none = if call.text.is_empty() { "Nothing has been called." } else { "It has not been called." };
    Ok(Reply::in_columns(has_more.then(|| earlier("earlier calls")).into_iter().chain(rows)).or(none))
}

pub fn find(console: &mut Console, call: Call) -> Result<Reply> {
    /// More than this asks for a longer phrase.
    const MOST: usize = 30;
    let (found, is_whole) = console.debugger.find(call.text, call.listener)?;
    if found.is_empty() {
        return Ok(Reply::default().or("No line has that."));
    }
    let is_shown = found.iter().any(|found| found.count > 0);
    let (mut found, count) = (found.iter().collect::<Vec<_>>(), found.len());
    if count > MOST {
        found.sort_by_key(|found| found.count == 0);
    }
    console.with_turns(call.listener, |console| {
        let head = (!is_whole).then(|| Line::of(Role::Dim, "With values filled in, it may be:"));
        let rows = found.iter().take(MOST).flat_map(|found| found_lines(console, found));
        let more = (count > MOST).then(|| Line::hint(format!("… {}", plural(count - MOST, "more line"))));
        let unshown = (!is_shown).then(|| Line::of(Role::Dim, "That text has not been shown so far."));
        wrapped(head.into_iter().chain(rows).chain(more).chain(unshown))
    })
}

fn found_lines(console: &Console, found: &Found) -> Vec<Line> {
    let code = console.debugger.code();
    let place = match (&found.place, &found.constant) {
        (Some(place), _) => Line::of(Role::Place, format!("{}:{}", code.short_name(&place.file), place.start.line)),
        (_, constant) => constant.iter().fold(Line::default(), |line, (_, pc)| console.and_short_place(line, *pc)),
    };
    let head = found.id.iter().fold(place, |line, id| line.then("  ").and(Role::Name, id));
    let times = found.times.iter().map(Time::to_string).collect::<Vec<_>>().join(", ");
    let head = match found.count {
        0 => head,
        1 => head.then(format!("  shown at time {times}")),
        count if count == found.times.len() => head.then(format!("  shown at times {times}")),
        count => head.then(format!("  shown {count} times, lately at {times}")),
    };
    let turn = found.times.last().and_then(|last| console.turns.get(last));
    let head = turn.iter().fold(head, |head, turn| {
        head.and(Role::Dim, format!(" ({}in {turn})", if found.count > 1 { "last " } else { "" }))
    });
    let written = found.place.as_ref().and_then(|place| place.line_text());
    let text = written.map(|text| console.and_code(Line::plain("    "), text.trim()));
    let text = text.or_else(|| found.constant.as_ref().map(|(text, _)| Line::plain(format!("    {text}"))));
    let own = [head].into_iter().chain(text.map(|line| line.cut(WIDTH)));
    let own = own.map(|line| Line { time: found.times.last().copied(), place: found.place.clone(), ..line });
    let translations = found.translations.iter().map(|row| {
        let name = file_name(row.file.path());
        let line = Line::plain(format!("    {}, ", row.locale)).and(Role::Place, format!("{name}:{}", row.line));
        line.then("  ").then(row.text.replace('\n', " ")).cut(WIDTH)
    });
    own.chain(translations).collect()
}
