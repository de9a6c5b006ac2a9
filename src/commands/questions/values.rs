//! Where a value came from: `why EXPR`, `history` and `origin`.

use super::lists::{earlier, timed};
use super::rows::{editor, giver, part_lines, source_of, wrapped};
use crate::bytecode::Opcode;
use crate::commands::reply::WIDTH;
use crate::commands::{Call, Console, Line, Reply, Role};
use crate::debugger::{Cause, Edit, Hop, LostUpdate, Node, Origin, Reading, Statement, Why, Written};
use crate::source::{Result, plural, shorten};

pub fn why(console: &mut Console, call: Call) -> Result<Reply> {
    let found = console.debugger.why(call.text, call.listener)?;
    console.with_turns(call.listener, |console| why_reply(console, call.text, &found))
}

fn why_reply(console: &Console, name: &str, found: &Why) -> Reply {
    let head = Line::of(Role::Name, name).then(" is ").and(Role::Value, &found.value);
    let (lines, statement) = match &found.cause {
        Cause::Never => (vec![head.then(", and was never written: that is its first value.")], None),
        Cause::Given(by) => (vec![head.then(format!(", from {}, and was never written.", giver(*by)))], None),
        Cause::Born(statement) => (
            vec![head.then(", and was never written."), place_line(console, "It came to be so", statement)],
            Some(statement),
        ),
        Cause::Passed(call) if console.debugger.code().is_written(console.debugger.game(), call.pc) => {
            (vec![head, place_line(console, "It was passed", call)], Some(call))
        }
        Cause::Passed(call) => {
            let line = Line::plain("It was passed by a call that no line made, such as a scheduled one");
            (vec![head, line.and_moment(console, call.time)], None)
        }
        Cause::Written(written, statement) => {
            let subject = if written.change.name == name { "It" } else { &written.change.name };
            let cause = match (statement, &written.edit) {
                (Some(statement), _) if has_waited(console, statement, written) => {
                    let line = Line::plain(format!("{subject} was written at "));
                    line.and_place(console.debugger.game(), statement.pc).and_moment(console, written.time)
                }
                (Some(statement), _) => place_line(console, &format!("{subject} was written"), statement),
                (_, edit) => {
                    let by = edit.iter().map(|edit| editor(console, edit)).collect::<String>();
                    Line::plain(format!("{subject} was set by {by}")).and_moment_of(console, written.time, true)
                }
            };
            (vec![head, cause], statement.as_ref())
        }
    };
    let mut reply = Reply::from_iter(lines);
    reply.lines.extend(statement.and_then(|statement| excerpt(console, statement)));
    if let Cause::Written(written @ Written { change, edit, time }, _) = &found.cause {
        let time = statement.map_or(*time, |statement| statement.time);
        if let Some(Edit::Prompt(text)) = edit {
            reply.lines.push(Line::plain(format!("       {text}")).at(time));
        }
        let wrote = Line::plain("  wrote  ").and(Role::Value, &change.new).then(" over ").and(Role::Old, &change.old);
        reply.lines.push(wrote.at(time));
        let waited = statement.filter(|statement| has_waited(console, statement, written));
        reply.lines.extend(waited.map(|_| Line::plain("  began  earlier, and waited").and_moment(console, time)));
    }
    reply.lines.extend(statement.into_iter().flat_map(|statement| explain(console, statement)));
    // The hint stays last.
    let hint = reply.lines.pop_if(|_| statement.is_some());
    reply.lines.extend(found.lost_update.iter().flat_map(|race| lost_update_lines(console, name, race)));
    reply.lines.extend(found.rebinding.iter().flat_map(|rebinding| rebinding_lines(console, rebinding)).chain(hint));
    // With its thread, a sentence may be too long for a line. Code and values, which are indented, stay whole.
    let is_sentence =
        |line: &Line| console.debugger.has_threads() && line.time.is_some() && !line.text().starts_with(' ');
    reply.lines.into_iter().flat_map(|line| if is_sentence(&line) { line.wrapped() } else { vec![line] }).collect()
}

/// Whether a statement wrote in another turn than it began in. Until the turns are known, it may have.
fn has_waited(console: &Console, statement: &Statement, written: &Written) -> bool {
    let turn = |time| console.turns.get(&time).map(|turn| (turn.tick, turn.thread.as_ref().map(|thread| thread.id)));
    console.debugger.has_threads() && (console.turns.is_empty() || turn(statement.time) != turn(written.time))
}

fn lost_update_lines(console: &Console, name: &str, LostUpdate { value, time, pc, lost }: &LostUpdate) -> Vec<Line> {
    let row = |verb, value| Line::plain(verb).and(Role::Name, name).then(" = ").and(Role::Value, value).then(" at ");
    let rows = [(row("  read   ", value), *pc, *time), (row("  lost   ", &lost.change.new), lost.change.pc, lost.time)];
    let rows = rows
        .into_iter()
        .flat_map(|(row, pc, time)| console.and_short_place(row, pc).and_moment(console, time).wrapped());
    let head = Line::of(Role::Warning, "A lost update: ").then("that came from a reading which was out of date.");
    [head].into_iter().chain(rows).collect()
}

fn rebinding_lines(console: &Console, Written { time, change, edit }: &Written) -> Vec<Line> {
    let head = Line::plain("It became ").and(Role::Name, &change.name).then(" at ");
    let (head, excerpt) = match edit {
        Some(Edit::Prompt(text)) => (head.and(Role::Place, "the prompt"), Some(Line::plain(format!("       {text}")))),
        Some(Edit::Game(_)) => (head.and(Role::Place, "a write by the game"), None),
        None => (head.and_place(console.debugger.game(), change.pc), console.excerpt(change.pc)),
    };
    let values =
        Line::plain("  gave   ").and(Role::Value, &change.new).then(" in place of ").and(Role::Old, &change.old);
    [head.and_moment_of(console, *time, edit.is_some())]
        .into_iter()
        .chain(excerpt)
        .chain([values])
        .map(|line| line.at(*time))
        .collect()
}

fn place_line(console: &Console, words: &str, statement: &Statement) -> Line {
    Line::plain(format!("{words} at "))
        .and_place(console.debugger.game(), statement.pc)
        .and_moment(console, statement.time)
}

fn excerpt(console: &Console, statement: &Statement) -> Option<Line> {
    Some(console.excerpt(statement.pc)?.at(statement.time))
}

pub(super) fn inputs_of(statement: &Statement) -> impl Iterator<Item = Line> {
    let access = |verb| {
        move |Reading { name, value, .. }: &Reading| {
            Line::plain(verb).and(Role::Name, name).then(" = ").and(Role::Value, value)
        }
    };
    let accesses =
        statement.reads.iter().map(access("  read   ")).chain(statement.writes.iter().map(access("  wrote  ")));
    let sources = statement.sources.iter().map(|source| Line::plain(format!("  used   {source}")));
    accesses.chain(sources).map(|line| line.at(statement.time))
}

/// What went into a statement, what let it run, and what to ask next.
fn explain(console: &Console, statement: &Statement) -> Vec<Line> {
    let mut lines: Vec<_> = inputs_of(statement).collect();
    lines.extend(
        statement
            .choice
            .iter()
            .map(|(time, text)| Line::plain(format!("  after  the choice \"{text}\"")).and_moment(console, *time)),
    );
    if let Some(guard) = &statement.guard {
        lines.push(place_line(console, "That ran because of the test", guard));
        lines.extend(excerpt(console, guard).into_iter().chain(inputs_of(guard)));
    }
    let mut asked = [statement].into_iter().chain(statement.guard.as_deref());
    lines.push(match asked.find_map(|each| Some((each.time, &each.reads.first()?.name))) {
        Some((time, name)) => Line::hint(format!("To ask on: `goto {time}`, then `why {name}`.")).at(time),
        None => Line::hint(format!("`goto {}` goes there.", statement.time)).at(statement.time),
    });
    lines
}

pub fn history(console: &mut Console, call: Call) -> Result<Reply> {
    let (dropped, writes) = console.debugger.history(call.text, call.listener)?;
    let heads =
        timed(console, writes.iter().map(|written| (written.time, written.edit.is_some())).collect(), call.listener)?;
    let row = |line: Line, Written { change, edit, .. }: &Written| {
        let line = match edit {
            Some(Edit::Prompt(_)) => line.and(Role::Place, "at the prompt"),
            Some(Edit::Game(_)) => line.and(Role::Place, "by the game"),
            None if console.debugger.has_threads() => console.and_short_place(line, change.pc),
            None => line.and_place(console.debugger.game(), change.pc),
        };
        line.then("  ")
            .and(Role::Name, &change.name)
            .then(" = ")
            .and(Role::Value, &change.new)
            .and(Role::Dim, "  was ")
            .and(Role::Old, &change.old)
    };
    let note = (dropped > 0).then(|| earlier(plural(dropped, "earlier write")));
    let lines = heads.into_iter().zip(&writes).map(|(head, written)| row(head, written));
    Ok(Reply::in_columns(note.into_iter().chain(lines)).or(&format!("{} was never written.", call.text)))
}

pub fn why_compound(console: &mut Console, call: Call) -> Result<Reply> {
    let found = console.debugger.why_compound(call.text, call.listener)?;
    console.with_turns(call.listener, |console| {
        let mut lines = vec![Line::of(Role::Name, call.text).then(" is ").and(Role::Value, &found.value)];
        lines.extend(part_lines(&found.parts, None));
        lines.extend(found.sources.iter().map(|(read, source)| {
            let head = Line::of(Role::Name, &read.name).then(" is ").and(Role::Value, &read.value);
            source_of(console, head, source)
        }));
        lines.extend(found.sources.is_empty().then(|| Line::of(Role::Dim, "It reads no variable.")));
        wrapped(lines)
    })
}

pub fn origin(console: &mut Console, call: Call) -> Result<Reply> {
    let (value, origin) = console.debugger.origin(call.text, call.listener)?;
    let head = value.map(|value| Line::of(Role::Name, call.text).then(" = ").and(Role::Value, value));
    console.with_turns(call.listener, |console| tree(console, head.clone(), &origin))
}

fn tree(console: &Console, head: Option<Line>, origin: &Origin) -> Reply {
    let mut below = vec![Vec::new(); origin.nodes.len() + 1];
    for (index, node) in origin.nodes.iter().enumerate() {
        // The first round of a loop reads what the later ones came from.
        if !(node.is_repeat && node.parent.is_some_and(|parent| origin.nodes[parent].rounds > 1)) {
            below[node.parent.map_or(0, |parent| parent + 1)].push(index);
        }
    }
    let mut rows = Vec::new();
    branch_out(&below, 0, "", &mut rows);
    let labels: Vec<_> = rows.iter().map(|(stem, node)| label(console, stem, &origin.nodes[*node])).collect();
    let column = labels.iter().map(Line::width).filter(|&width| width <= WIDTH / 2).max().unwrap_or(0) + 2;
    let lines = labels.into_iter().zip(rows).map(|(label, (_, node))| {
        let gap = " ".repeat(column.saturating_sub(label.width()).max(2));
        hop(console, label.then(gap), &origin.nodes[node])
    });
    let rest = (!origin.is_whole).then(|| Line::hint("… and more; go to a row's time, and ask of its variable"));
    wrapped(head.into_iter().chain(lines).chain(rest))
}

/// Draws the nodes under one, counted from 1. An only child stands right beneath, so a long chain keeps its room.
fn branch_out(below: &[Vec<usize>], parent: usize, stem: &str, rows: &mut Vec<(String, usize)>) {
    /// Deeper branches would leave no room for their rows.
    const WIDEST_STEM: usize = 24;
    for (position, &node) in below[parent].iter().enumerate() {
        let (fork, onward) = match below[parent].len() {
            1 => ("", ""),
            count if position + 1 == count => ("└ ", "  "),
            _ => ("├ ", "│ "),
        };
        let excess = stem.chars().count().saturating_sub(WIDEST_STEM);
        let shown =
            if excess == 0 { stem.into() } else { format!("…{}", stem.chars().skip(excess + 1).collect::<String>()) };
        rows.push((shown + fork, node));
        branch_out(below, node + 1, &format!("{stem}{onward}"), rows);
    }
}

fn label(console: &Console, stem: &str, node: &Node) -> Line {
    let (line, value) = (Line::of(Role::Dim, stem), shorten(&node.value, 24));
    let line = match node.step {
        Hop::Returned(_, pc) => {
            let is_answer = console.debugger.game().vm().image().opcode(pc) == Opcode::Idle;
            line.and(Role::Name, &node.name)
                .then(if is_answer { " replied " } else { " returned " })
                .and(Role::Value, value)
        }
        Hop::Outside(..) => line.and(Role::Value, value).then(", ").then(&node.name),
        _ => line.and(Role::Name, &node.name).then(" = ").and(Role::Value, value),
    };
    match (node.has_more_rounds, node.rounds) {
        (true, _) => line.and(Role::Dim, " (many rounds)"),
        (_, 1) => line,
        (_, rounds) => line.and(Role::Dim, format!(" ({rounds} rounds)")),
    }
}

fn hop(console: &Console, line: Line, node: &Node) -> Line {
    match &node.step {
        Hop::Never => line.and(Role::Dim, "its first value"),
        Hop::Given(by) => line.then(format!("from {}", giver(*by))),
        Hop::Edited(time, edit) => {
            line.then(format!("set by {}", editor(console, edit))).and_moment_of(console, *time, true)
        }
        &(Hop::Written(time, pc) | Hop::Returned(time, pc) | Hop::Made(time, pc) | Hop::Outside(time, pc)) => {
            let line = console.and_short_place(line, pc).and_moment(console, time);
            if node.is_repeat { line.and(Role::Dim, "  see its other row") } else { console.and_source(line, pc) }
        }
    }
}
