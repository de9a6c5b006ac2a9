//! `info`.

use super::{Call, Console, Line, Reply, Role, conversations, gdb_hints, looking, points, threads, traces};
use crate::debugger::Group;
use crate::host::route_option;
use crate::source::{Error, Result, plural};

/// The subjects of `info` that every language has.
pub const TOPICS: [(&str, &str); 12] = [
    ("args", "the arguments of the selected call"),
    ("breakpoints", "breakpoints, watchpoints and catches"),
    ("files", "the source files"),
    ("functions", "the functions and nodes, with their places"),
    ("locals", "the local variables of the selected call"),
    ("marks", "the named times"),
    ("missed", "the unknown functions that an engine's script has called, with their counts"),
    ("route", "the route to the present, for --route"),
    ("starts", "the conversations that can be started"),
    ("threads", "each thread, with its entity, its place and what it waits for"),
    ("timeline", "how far the run goes, and the choices so far"),
    ("trace", "the parts of the trace, and what the game threw"),
];

pub fn info(console: &mut Console, call: Call) -> Result<Reply> {
    let (debugger, game) = (&console.debugger, console.debugger.game());
    let topics = || TOPICS.iter().chain(game.language().topics());
    if call.text.is_empty() {
        return Ok(topics().map(|(name, what)| Line::of(Role::Name, format!("info {name:<13}")).then(what)).collect());
    }
    let &(topic, _) = topics().find(|(name, _)| name.starts_with(call.text)).ok_or_else(|| {
        let names: Vec<_> = topics().map(|(name, _)| *name).collect();
        let help =
            gdb_hints::for_topic(call.text).map_or_else(|| format!("info takes {}", names.join(", ")), String::from);
        Error::script(format!("there is no topic `{}`", call.text)).help(help)
    })?;
    let reply: Reply = match topic {
        "breakpoints" => debugger.breakpoints().iter().map(|point| points::describe(console, point)).collect(),
        "files" => debugger.code().files().iter().map(|file| Line::of(Role::Place, &file.name)).collect(),
        "functions" => debugger
            .functions()
            .map(|(name, routine)| {
                Line::of(Role::Name, name).then(" at ").and_place(game, debugger.first_statement(routine))
            })
            .collect(),
        "args" | "locals" => {
            let mut items = debugger.variables(Group::Locals);
            items.retain(|item| topic == "locals" || item.is_parameter);
            let lines = items.iter().map(|item| looking::variable_line(console, item, ""));
            let none = if topic == "args" { "No arguments." } else { "No locals. `vars` lists the other variables." };
            Reply::from_iter(lines).or(none)
        }
        "marks" => debugger
            .marks
            .iter()
            .map(|(name, time)| Line::of(Role::Name, name).then(format!(" at time {time}")).at(*time))
            .collect(),
        "missed" => game
            .missed()
            .iter()
            .map(|missed| {
                let name = Line::plain(format!("{:>6}  ", missed.calls)).and(Role::Name, missed.name);
                name.then(" at ").and_place(game, missed.first)
            })
            .collect::<Reply>()
            .or("No unknown function has been counted."),
        "route" => conversations::route(console, call.listener)?,
        "starts" => conversations::list_starts(console),
        "threads" => threads::list(console),
        "trace" => traces::describe(console),
        "timeline" => timeline(console),
        _ => console.debugger.report(topic, call.listener)?.into_iter().map(Line::plain).collect(),
    };
    Ok(reply.or(&format!("No {topic}.")))
}

fn timeline(console: &Console) -> Reply {
    let (debugger, (snapshots, bytes)) = (&console.debugger, console.debugger.snapshot_usage());
    let (first, last) = debugger.timeline().into_inner();
    let way = match debugger.choices() {
        Some(choices) if choices.is_empty() => None,
        Some(choices) => Some(route_option(&choices)),
        None => Some("see `info route`".into()),
    };
    let lines = [
        Some(Line::plain(format!("Now at time {}, of {first} to {last}.", debugger.time()))),
        way.map(|way| Line::plain(format!("The way here: {way}"))),
        Some(Line::of(Role::Dim, format!("{} in {} KiB.", plural(snapshots, "snapshot"), bytes.div_ceil(1024)))),
    ];
    lines.into_iter().flatten().collect()
}
