//! Completing and highlighting what is being typed.

use super::looking::TOPICS;
use super::table::{COMMANDS, Command, Takes};
use super::{Console, split_word};
use crate::bytecode::Role;
use crate::compile::{Highlight, TokenClass};
use crate::debugger::{Catch, Group};

impl Console {
    /// The words that could stand at the cursor, and the offset from which they would replace it.
    pub fn complete(&self, line: &str, cursor: usize) -> (usize, Vec<String>) {
        /// More than this is no help to choose from.
        const MOST: usize = 200;
        let typed = line[..line.floor_char_boundary(cursor)].trim_start();
        let (first, rest) = split_word(typed);
        let command = Command::named(first).filter(|_| first.len() < typed.len());
        let takes = match command.map(|command| command.takes) {
            Some(Takes::Target | Takes::Event) if rest.contains(" if ") || rest.contains('{') => Takes::Expression,
            takes => takes.unwrap_or(Takes::Expression),
        };
        let is_name = |c: char| {
            c.is_alphanumeric() || "_$%:".contains(c) || (c == '-' && first.starts_with("reverse") && rest.is_empty())
        };
        let word = if takes == Takes::Expression { &typed[typed.trim_end_matches(is_name).len()..] } else { rest };
        let mut found = self.candidates(takes);
        if word.len() == typed.len() {
            found.extend(self.candidates(Takes::Command));
        }
        let lower = word.to_lowercase();
        // A name is found without its sigil too.
        found.retain(|name| {
            [name.as_str(), name.trim_start_matches(['$', '%'])]
                .iter()
                .any(|name| name.to_lowercase().starts_with(&lower))
        });
        found.sort();
        found.dedup();
        found.truncate(MOST);
        (line.floor_char_boundary(cursor) - word.len(), found)
    }

    fn candidates(&self, takes: Takes) -> Vec<String> {
        let (debugger, game) = (&self.debugger, self.debugger.game());
        let functions = || debugger.function_names().map(String::from);
        match takes {
            Takes::Nothing | Takes::Other => Vec::new(),
            Takes::Command => COMMANDS.iter().map(|command| command.name.into()).collect(),
            Takes::Event => Catch::NAMES.iter().map(|(name, _)| name.to_string()).collect(),
            Takes::Topic => TOPICS.iter().chain(game.language().topics()).map(|(name, _)| name.to_string()).collect(),
            Takes::Time => debugger.marks.keys().cloned().chain(["start".into(), "end".into()]).collect(),
            Takes::Target => {
                let paths = debugger
                    .code()
                    .files()
                    .iter()
                    .flat_map(|file| [Some(file.name.as_str()), file.name.rsplit('/').next()]);
                paths.flatten().map(|path| format!("{path}:")).chain(functions()).collect()
            }
            Takes::Expression => {
                let image = game.vm.image();
                let globals =
                    image.globals.iter().filter(|global| matches!(global.role, Role::Variable | Role::Constant));
                let locals = debugger.variables(Group::Locals).into_iter().map(|item| item.expression);
                let callable = functions().filter(|_| image.node_names().next().is_none());
                let names = globals.map(|global| global.name.clone()).chain(locals).chain(callable);
                names.chain(game.language().vocabulary(image)).filter(|name| !name.is_empty()).collect()
            }
        }
    }

    /// In order, and not overlapping.
    pub fn highlight(&self, line: &str) -> Vec<Highlight> {
        let (language, start) = (self.debugger.game().language(), line.len() - line.trim_start().len());
        let (word, rest) = split_word(&line[start..]);
        let Some(command) = Command::named(word) else { return language.highlight(line) };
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
