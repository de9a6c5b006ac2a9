//! Completing and highlighting what is being typed.

use super::info::TOPICS;
use super::table::{COMMANDS, Definition, Takes};
use super::{Console, split_word};
use crate::bytecode::Role;
use crate::compile::{Highlight, TokenClass};
use crate::debugger::{Catch, Group, Listener, Progress};
use crate::source::last_part;

/// Interrupts at its first poll, since a key must not wait for a long evaluation.
struct NoWait;

impl Listener for NoWait {
    fn poll(&mut self, _: Progress) -> bool {
        true
    }
}

impl Console {
    /// The words that could stand at the cursor, and the offset from which they would replace it.
    pub fn complete(&mut self, line: &str, cursor: usize) -> (usize, Vec<String>) {
        /// More than this is no help to choose from.
        const MOST: usize = 200;
        let typed = line[..line.floor_char_boundary(cursor)].trim_start();
        let (first, rest) = split_word(typed);
        let command = Definition::named(first).filter(|_| first.len() < typed.len());
        let takes = match command.map(|command| command.takes) {
            Some(Takes::Target | Takes::Event) if rest.contains(" if ") || rest.contains('{') => Takes::Expression,
            takes => takes.unwrap_or(Takes::Expression),
        };
        let is_name = |c: char| {
            c.is_alphanumeric() || "_$%:#".contains(c) || (c == '-' && first.starts_with("reverse") && rest.is_empty())
        };
        let word = if takes == Takes::Expression { &typed[typed.trim_end_matches(is_name).len()..] } else { rest };
        let owner = typed[..typed.len() - word.len()].strip_suffix('.').filter(|_| takes == Takes::Expression);
        let mut found = match owner {
            Some(before) => self.members(last_operand(before)),
            None => self.candidates(takes),
        };
        if word.len() == typed.len() {
            found.extend(self.candidates(Takes::Command));
        }
        // A path may be typed with either slash.
        let folded = |text: &str| text.to_lowercase().replace('\\', "/");
        let lower = folded(word);
        // A name is found without its sigil too.
        found.retain(|name| {
            [name.as_str(), name.trim_start_matches(['$', '%'])].iter().any(|name| folded(name).starts_with(&lower))
        });
        found.sort();
        found.dedup();
        found.truncate(MOST);
        (line.floor_char_boundary(cursor) - word.len(), found)
    }

    fn members(&mut self, owner: &str) -> Vec<String> {
        let game = self.debugger.game();
        let words = game.language().vocabulary(game.vm().image());
        let cases = words.iter().filter_map(|word| match owner {
            "" => Some(word.split_once('.')?.1),
            _ => word.strip_prefix(owner)?.strip_prefix('.'),
        });
        cases.map(String::from).chain(self.debugger.members(owner, &mut NoWait)).collect()
    }

    fn candidates(&self, takes: Takes) -> Vec<String> {
        let (debugger, game) = (&self.debugger, self.debugger.game());
        let functions = || debugger.function_names().map(String::from);
        match takes {
            Takes::Nothing | Takes::Other => Vec::new(),
            Takes::Node => game.vm().image().node_names().map(String::from).collect(),
            Takes::Command => COMMANDS.iter().map(|command| command.name.into()).collect(),
            Takes::Event => Catch::NAMES.iter().map(|(name, _)| name.to_string()).collect(),
            Takes::Topic => TOPICS.iter().chain(game.language().topics()).map(|(name, _)| name.to_string()).collect(),
            Takes::Time => {
                let words = ["start", "end"].into_iter().chain(debugger.has_threads().then_some("frame"));
                debugger.marks.keys().cloned().chain(words.map(String::from)).collect()
            }
            Takes::Target => {
                let paths = debugger
                    .code()
                    .files()
                    .iter()
                    .flat_map(|file| [Some(file.name.as_str()), Some(last_part(&file.name))]);
                let ids = game.line_ids().map(|(id, _)| id.into());
                paths.flatten().map(|path| format!("{path}:")).chain(functions()).chain(ids).collect()
            }
            Takes::Expression => {
                let image = game.vm().image();
                let globals =
                    image.globals.iter().filter(|global| matches!(global.role, Role::Variable | Role::Constant));
                let items = [Group::Locals, Group::Tables, Group::Objects, Group::Once]
                    .into_iter()
                    .flat_map(|group| debugger.variables(group));
                let callable = functions().filter(|_| !debugger.has_nodes());
                let names =
                    globals.map(|global| global.name.clone()).chain(items.map(|item| item.expression)).chain(callable);
                let names = names.chain(game.table_names().map(String::from));
                names.chain(game.language().vocabulary(image)).filter(|name| !name.is_empty()).collect()
            }
        }
    }

    /// In order, and not overlapping.
    pub fn highlight(&self, line: &str) -> Vec<Highlight> {
        let (language, start) = (self.debugger.game().language(), line.len() - line.trim_start().len());
        let (word, rest) = split_word(&line[start..]);
        let Some((command, _)) = self.command_of(&line[start..]) else { return language.highlight(line) };
        let script = match command.takes {
            Takes::Expression => rest,
            _ => rest.find(" if ").map_or("", |at| &rest[at..]),
        };
        let shift = line.len() - script.len();
        let tokens = language.highlight(script).into_iter();
        let tokens =
            tokens.map(|token| Highlight { range: token.range.start + shift..token.range.end + shift, ..token });
        [Highlight { range: start..start + word.len(), class: TokenClass::Keyword }].into_iter().chain(tokens).collect()
    }
}

/// The name that ends a text, with the fields, indexes and calls that follow it.
fn last_operand(text: &str) -> &str {
    let mut depth = 0_usize;
    let start = text.trim_end_matches(|c: char| match c {
        ')' | ']' => {
            depth += 1;
            true
        }
        '(' | '[' => depth.checked_sub(1).map(|outer| depth = outer).is_some(),
        _ => depth > 0 || c.is_alphanumeric() || "_$%:#.".contains(c),
    });
    &text[start.len()..]
}
