//! Why a place ran, and why it did not.

use super::rows::{editor, part_lines, source_of, wrapped};
use super::values::inputs_of;
use crate::commands::{Call, Console, Line, LineKind, Reply, Role, number, split_word};
use crate::debugger::{Chain, Decision, Fate, Ground, Link, Listener, Outcome, Source, Target, WhyNot, Written};
use crate::source::{Result, plural, shorten};
use crate::vm::Pc;

/// Of a quoted option or candidate.
const WIDEST_LABEL: usize = 40;
/// How many places that lead to a routine are listed.
const MOST_LEADS: usize = 5;

/// What follows `option`, if that is a number.
pub fn option_number(text: &str) -> Option<&str> {
    let (word, rest) = split_word(text);
    (word == "option" && rest.starts_with(|c: char| c.is_ascii_digit())).then_some(rest)
}

pub fn whynot(console: &mut Console, call: Call) -> Result<Reply> {
    match option_number(call.text) {
        Some(text) => why_unavailable(console, number(text, "the number of an option")?, call.listener),
        None => why_not_ran(console, &console.debugger.target_everywhere(call.text)?, call.listener),
    }
}

pub fn why_unavailable(console: &mut Console, option: usize, listener: &mut dyn Listener) -> Result<Reply> {
    match console.debugger.why_unavailable(option, listener)? {
        Some(found) => console.with_turns(listener, |console| wrapped(why_not_lines(console, &found))),
        None => Ok(Line::plain(format!("Option {option} is available.")).into()),
    }
}

pub fn why_not_ran(console: &mut Console, target: &Target, listener: &mut dyn Listener) -> Result<Reply> {
    let found = console.debugger.why_not(target, listener)?;
    console.with_turns(listener, |console| wrapped(why_not_lines(console, &found)))
}

fn quote(label: &str) -> String {
    format!("\"{}\"", shorten(label, WIDEST_LABEL))
}

fn why_not_lines(console: &Console, found: &WhyNot) -> Vec<Line> {
    let subject = console.and_short_place(Line::default(), found.site);
    let is_option = console.debugger.game().vm().image().opcode(found.site).offers();
    let name = subject.text();
    let mut lines = match (&found.fate, found.ran) {
        (Fate::Turned(decision), _) if is_option && decision.pc == found.site => Vec::new(),
        (&Fate::Ran(time), _) if found.through.is_none() => {
            let head = subject.then(if is_option { " was chosen" } else { " has run" }).and_moment(console, time);
            let hint = Line::hint(format!("`why {name}` says what let it."));
            return [head].into_iter().chain(console.quoted(found.site, Some(time))).chain([hint]).collect();
        }
        (_, Some(time)) if is_option => vec![subject.then(" was last offered").and_moment(console, time).then(":")],
        (_, Some(time)) => vec![subject.then(" last ran").and_moment(console, time).then(", and not since:")],
        (_, None) => vec![subject.then(if is_option { " has not been offered:" } else { " has not run:" })],
    };
    lines.extend(console.quoted(found.site, found.ran).filter(|_| !lines.is_empty()));
    lines.extend(fate_lines(console, found));
    lines.extend(found.grounds.iter().flat_map(|ground| ground_lines(console, ground)));
    let has_choices = console.debugger.game().language().tells_stories();
    let is_open = matches!(&found.fate, Fate::Turned(decision) if matches!(decision.outcome, Outcome::Waiting));
    if has_choices && !is_open && !matches!(found.fate, Fate::Unreachable | Fate::Ahead) {
        let image = console.debugger.game().vm().image();
        let body = image.target(found.site).filter(|_| is_option);
        let goal = body.filter(|&body| console.debugger.code().is_statement(body));
        let goal = goal.map_or(name, |body| console.and_short_place(Line::default(), body).text());
        lines.extend((!goal.contains(' ')).then(|| Line::hint(format!("`reach {goal}` looks for a way there."))));
    }
    lines
}

fn routine_name(console: &Console, pc: Pc) -> &str {
    let image = console.debugger.game().vm().image();
    image
        .routine_at(pc)
        .map_or("its routine", |routine| console.debugger.code().short_name(&image.routine(routine).name))
}

fn fate_lines(console: &Console, found: &WhyNot) -> Vec<Line> {
    let is_far = matches!(found.fate, Fate::Far(_));
    let name = routine_name(console, found.through.filter(|_| is_far).unwrap_or(found.site));
    let at = |words: &str, pc| console.and_short_place(Line::plain(words), pc);
    let is_seen = |&pc: &Pc| console.debugger.code().is_written(console.debugger.game(), pc);
    let lead = found.through.filter(is_seen).map(|pc| {
        let is_sure = console.debugger.game().vm().texts_in(pc).next().is_none();
        console.and_source(at(&format!("A way to {name} {} through ", if is_sure { "is" } else { "may be" }), pc), pc)
    });
    let rest = match &found.fate {
        Fate::Turned(decision) => decision_lines(console, decision),
        &Fate::Ran(time) => {
            vec![Line::plain("That ran").and_moment(console, time).then(format!(", but {name} has not, so far."))]
        }
        Fate::Ahead => vec![Line::plain("The run has not come to it yet, and has not turned away.")],
        &Fate::Cut(time, pc, ref dead) => {
            let head = at("The run was on its way, but got no further than ", pc).and_moment(console, time);
            let death = dead.iter().map(|entity| Line::plain(format!("Its entity, {entity}, has died since.")));
            [head].into_iter().chain(console.quoted(pc, Some(time))).chain(death).collect()
        }
        Fate::Unreachable => vec![Line::plain("Nothing leads there: the code before it always goes elsewhere.")],
        Fate::Far(leads) if leads.is_empty() => {
            let head = Line::of(Role::Name, name).then(" was never entered, and no script is known to lead there.");
            let start = console
                .debugger
                .has_nodes()
                .then(|| Line::hint(format!("The game may start it, as `start {name}` does.")));
            [head].into_iter().chain(start).collect()
        }
        Fate::Far(leads) => {
            let rows = leads.iter().take(MOST_LEADS).map(|&pc| {
                console.and_source(at("  ", pc).then(", in ").and(Role::Name, routine_name(console, pc)), pc)
            });
            let more =
                (leads.len() > MOST_LEADS).then(|| Line::hint(format!("  … and {} more", leads.len() - MOST_LEADS)));
            let head = Line::plain("The run never came near ").and(Role::Name, name).then(". What leads there:");
            [head].into_iter().chain(rows).chain(more).collect()
        }
    };
    lead.into_iter().chain(rest).collect()
}

/// In whichever direction it went.
fn decision_lines(console: &Console, decision: &Decision) -> Vec<Line> {
    let Decision { time, pc, leads_on, .. } = *decision;
    let at = |words: String| console.and_short_place(Line::plain(words).then(" at "), pc);
    let mut lines = match &decision.outcome {
        Outcome::Tested => {
            let head = at(if leads_on { "It was let through by the test" } else { "The run turned away" }.into())
                .and_moment(console, time);
            [head].into_iter().chain(console.quoted(pc, Some(time))).collect()
        }
        Outcome::Unavailable(label) => vec![at(format!("{} was unavailable", quote(label))).and_moment(console, time)],
        Outcome::Chosen { text, time } => {
            let instead = if leads_on { "" } else { " instead" };
            vec![at(format!("The player chose {}{instead}", quote(text))).and_moment(console, *time)]
        }
        Outcome::Waiting if decision.parts.is_empty() => {
            vec![at("The menu is still waiting, with its option".into()).at(time)]
        }
        Outcome::Waiting | Outcome::Unanswered if leads_on => {
            vec![at("It was offered".into()).and_moment(console, time)]
        }
        Outcome::Waiting | Outcome::Unanswered => {
            vec![at("The menu was left with no choice made".into()).and_moment(console, time)]
        }
        Outcome::Picked { reason, label, .. } if leads_on => {
            vec![
                at(format!("{} was picked", quote(label))).and_moment(console, time),
                Line::plain(format!("    {reason}")).at(time),
            ]
        }
        Outcome::Picked { passes: false, label, .. } => {
            vec![at(format!("{} was passed over", quote(label))).and_moment(console, time)]
        }
        Outcome::Picked { winner, reason, label, .. } => {
            let head = at(format!("{} was eligible", quote(label))).and_moment(console, time);
            let winner = winner.as_ref().map(|(label, pc)| {
                console.and_short_place(Line::plain(format!("but {} was picked, at ", quote(label))), *pc).at(time)
            });
            return [head].into_iter().chain(winner).chain([Line::plain(format!("    {reason}")).at(time)]).collect();
        }
    };
    lines.extend(part_lines(&decision.parts, Some(time)));
    lines.extend(decision.whole.iter().flat_map(inputs_of));
    lines
}

fn ground_lines(console: &Console, Ground { reading, source, change, stores, store_count }: &Ground) -> Vec<Line> {
    let head = Line::of(Role::Name, &reading.name).then(" was ").and(Role::Value, &reading.value);
    let mut lines = vec![source_of(console, head, source)];
    lines.extend(change.iter().map(|written| change_line(console, written).indented(2)));
    if *store_count == Some(0) && matches!(source, Source::Never | Source::Given(_)) {
        lines.push(Line::plain("  No script sets it, so only the game can."));
    }
    for (store, changes) in stores {
        let words = match store_count {
            Some(1) => "  It is set only at ",
            _ => "  It would be set at ",
        };
        let head = console.and_short_place(Line::plain(words), store.site).then(", in ");
        lines.push(head.and(Role::Name, routine_name(console, store.site)).then(", which has not run:"));
        let reasons = fate_lines(console, store).into_iter().filter(|line| line.kind != LineKind::Hint);
        let changes = changes.iter().map(|written| change_line(console, written));
        lines.extend(reasons.chain(changes).map(|line| line.indented(4)));
    }
    lines
}

fn change_line(console: &Console, Written { time, change, edit }: &Written) -> Line {
    let head = Line::of(Role::Name, &change.name).then(" became ").and(Role::Value, &change.new);
    match edit {
        Some(edit) => head.then(format!(" later, set by {}", editor(console, edit))),
        None => console.and_short_place(head.then(" later, at "), change.pc),
    }
    .and_moment_of(console, *time, edit.is_some())
}

pub fn why_ran(console: &mut Console, target: &Target, listener: &mut dyn Listener) -> Result<Reply> {
    match console.debugger.why_ran(target, listener)? {
        Some(chain) => console.with_turns(listener, |console| chain_reply(console, &chain)),
        None => why_not_ran(console, target, listener),
    }
}

fn chain_reply(console: &Console, &Chain { time, site, ref links, is_whole }: &Chain) -> Reply {
    let is_option = console.debugger.game().vm().image().opcode(site).offers();
    let head = console.and_short_place(Line::default(), site).then(match is_option {
        _ if time == console.debugger.time() => " is about to run",
        true => " was last offered",
        false => " last ran",
    });
    let mut lines: Vec<_> =
        [head.and_moment(console, time)].into_iter().chain(console.quoted(site, Some(time))).collect();
    for link in links {
        match *link {
            Link::Decided(ref decision) => lines.extend(decision_lines(console, decision)),
            Link::Entered { time, pc, ref name, is_jump } => {
                let name = Line::of(Role::Name, console.debugger.code().short_name(name));
                let head = name.then(if is_jump { " was jumped to from " } else { " was called at " });
                lines.push(console.and_source(console.and_short_place(head, pc).and_moment(console, time), pc));
            }
            Link::Started { time, ref name } if name.starts_with('(') => {
                lines.push(Line::plain("The script was started").and_moment(console, time))
            }
            Link::Started { time, ref name } => lines.push(
                Line::of(Role::Name, console.debugger.code().short_name(name))
                    .then(" was started")
                    .and_moment(console, time),
            ),
            Link::Moved { time } => lines.push(Line::plain("You jumped there").and_moment(console, time)),
        }
    }
    let more = format!("… those are the latest {}; go back, and ask on from there", plural(links.len(), "cause"));
    wrapped(lines.into_iter().chain((!is_whole).then(|| Line::hint(more))))
}
