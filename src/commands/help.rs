//! `help`, and the manual's page of commands.

use super::table::{COMMANDS, Definition, Group};
use super::{Call, Console, Line, Reply, Role};
use crate::bytecode::Opcode;
use crate::source::{Error, Result, did_you_mean};

pub fn help(console: &mut Console, call: Call) -> Result<Reply> {
    if call.text.is_empty() {
        return Ok(overview(console));
    }
    let Some(command) = Definition::named(call.text) else { return instruction(call.text) };
    let short = if command.short.is_empty() { String::new() } else { format!("  (or {})", command.short.join(", ")) };
    let lines = [
        Line::of(Role::Name, command.synopsis()).and(Role::Dim, short),
        Line::plain(format!("  {}.", sentence(command.summary))),
    ];
    let details = command.details.split_inclusive(". ").map(|part| Line::plain(format!("  {}", part.trim_end())));
    Ok(lines.into_iter().chain(details).collect())
}

fn instruction(name: &str) -> Result<Reply> {
    let opcode = Opcode::ALL.iter().find(|opcode| opcode.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
        let near = did_you_mean(name, COMMANDS.iter().map(|command| command.name));
        Error::script(format!("there is no command `{name}`")).maybe_help(near)
    })?;
    let effect = if opcode.effect().is_empty() { String::new() } else { format!("  (stack: {})", opcode.effect()) };
    let title = Line::of(Role::Name, opcode.name()).and(Role::Dim, effect);
    Ok([title, Line::plain(format!("  {}", opcode.meaning()))].into_iter().collect())
}

fn overview(console: &Console) -> Reply {
    let mut lines = Vec::new();
    for (group, title) in Group::ALL {
        lines.push(Line::of(Role::Heading, title));
        lines.extend(COMMANDS.iter().filter(|command| command.group == group).map(|command| {
            let short = command.short.first().unwrap_or(&"");
            Line::of(Role::Name, format!("  {:<17}", command.name))
                .and(Role::Dim, format!("{short:<5}"))
                .then(command.summary)
        }));
    }
    let language = console.debugger.game().language().name();
    lines.push(Line::plain(format!("Anything else is run as {language}. An empty line repeats the last step.")));
    lines.push(Line::hint("`help COMMAND` tells more."));
    lines.into_iter().collect()
}

fn sentence(summary: &str) -> String {
    summary[..1].to_uppercase() + &summary[1..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reference() -> String {
        let mut page = String::new();
        for (group, title) in Group::ALL {
            page += &format!("\n## {title}\n\n| command | short | does |\n|---|---|---|\n");
            for command in COMMANDS.iter().filter(|command| command.group == group) {
                let short: Vec<_> = command.short.iter().map(|short| format!("`{short}`")).collect();
                let does = format!("{}. {}", sentence(command.summary), command.details);
                page += &format!(
                    "| `{}` | {} | {} |\n",
                    command.synopsis().replace('|', "\\|"),
                    short.join(" "),
                    does.trim_end()
                );
            }
        }
        page
    }

    #[test]
    fn the_manual_lists_the_commands_of_the_table() {
        crate::manual::check_generated("docs/commands.md", &reference());
    }

    #[test]
    fn no_two_commands_share_a_name() {
        let names = COMMANDS
            .iter()
            .flat_map(|command| command.short.iter().chain([&command.name]).map(move |name| (name, command)));
        for (name, command) in names {
            assert_eq!(Definition::named(name).map(|found| found.name), Some(command.name));
        }
    }
}
