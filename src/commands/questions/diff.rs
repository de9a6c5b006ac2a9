//! Where two runs part, in words.

use super::rows::{source_of, wrapped};
use crate::commands::{Console, Line, Reply, Role};
use crate::debugger::{Difference, Silence};
use crate::source::{Result, plural, shorten};

/// How the two are called.
const NAMES: [&str; 2] = ["A", "B"];
/// How many variables are listed.
const MOST: usize = 40;

pub fn describe_difference([a, b]: [&mut Console; 2], difference: &Difference) -> Result<Reply> {
    let plain = render([a, b], difference);
    a.find_turns(&plain, &mut Silence)?;
    b.find_turns(&plain, &mut Silence)?;
    Ok(render([a, b], difference))
}

fn render(runs: [&Console; 2], Difference { parting, cause, variables }: &Difference) -> Reply {
    let head = |name| Line::of(Role::Heading, format!("  {name} "));
    let mut lines = vec![Line::plain(match parting {
        Some(_) => "The runs part here:",
        None => "The runs show the same, and were given the same.",
    })];
    for ((run, name), happening) in runs.iter().zip(NAMES).zip(parting.iter().flatten()) {
        lines.push(match happening {
            Some(it) => run
                .and_short_place(head(name).then(shorten(&it.text, 160)).then(", at "), it.pc)
                .and_moment(run, it.time),
            None => head(name).then("went no further").and_moment(run, run.debugger.time()),
        });
    }
    let places = runs.iter().zip(parting.iter().flatten()).filter_map(|(run, it)| Some((run, it.as_ref()?)));
    lines.extend(places.filter(|(_, it)| it.is_input).take(1).filter_map(|(run, it)| run.quoted(it.pc, None)));
    if let Some(pair) = cause {
        lines.push(Line::plain(if parting.is_some() { "Just before that:" } else { "But:" }));
        for ((run, name), (read, source)) in runs.iter().zip(NAMES).zip(pair) {
            let had = head(name).then("had ").and(Role::Name, &read.name).then(" = ").and(Role::Value, &read.value);
            lines.push(source_of(run, had, source));
        }
    }
    lines.push(Line::plain(match variables.len() {
        0 => "At the end, their variables are the same.".into(),
        count => format!("At the end, they differ in {}:", plural(count, "variable")),
    }));
    let shown = &variables[..variables.len().min(MOST)];
    let column = shown.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(30);
    lines.extend(shown.iter().map(|(name, values)| {
        let [ours, theirs] = values.each_ref().map(|value| shorten(value.as_deref().unwrap_or("nothing"), 60));
        let line = Line::of(Role::Name, format!("  {name:<column$}  ")).and(Role::Value, ours).then(" in A, ");
        line.and(Role::Value, theirs).then(" in B")
    }));
    lines.extend((variables.len() > MOST).then(|| Line::hint(format!("  … and {} more", variables.len() - MOST))));
    wrapped(lines)
}
