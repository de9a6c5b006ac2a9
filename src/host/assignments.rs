//! Finding the assignments to entries of tables in code of any language.

use std::ops::Range;

use super::Game;
use super::tables::setter_name;
use crate::compile::SnippetKind;

impl Game {
    /// No language can assign to a call, so this rewrites each assignment to an entry as a call of its table's setter.
    /// Also gives the input's kind, if it is just an entry or just such an assignment.
    pub(super) fn spell_entries(&self, input: &str) -> (String, Option<SnippetKind>) {
        let (mut spelled, mut copied, mut kind) = (String::new(), 0, None);
        let is_all = |range: Range<usize>| {
            input[..range.start].trim().is_empty() && input[range.end..].trim_matches([' ', ';']).trim().is_empty()
        };
        for (open, _) in outside_quotes(input).filter(|&(_, c)| c == '(' && !self.setup.host.tables.is_empty()) {
            let head = input[..open].trim_end();
            let start = head.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
            let Some(table) = self.table_named(&head[start..]).filter(|_| start >= copied) else { continue };
            let before = input[..start].trim_end_matches([' ', '\t']);
            let command = before.strip_suffix("set").filter(|rest| rest.trim_end().ends_with("<<"));
            let begins = before.is_empty() || before.ends_with([';', '{', '}', ')', '\n']) || before.ends_with("else");
            if !begins && command.is_none() {
                continue;
            }
            let close = open + 1 + operand_length(&input[open + 1..], false);
            let Some(after) = input[close..].strip_prefix(')') else { break };
            let Some((operator, value, rest)) = assignment(after, command.is_some()) else {
                kind = is_all(start..close + 1).then_some(SnippetKind::Place);
                continue;
            };
            spelled += &command.map_or(input[copied..start].into(), |rest| {
                format!("{}{}", &rest[copied.min(rest.len())..], self.language().call_keyword())
            });
            let (setter, key) = (setter_name(&self.setup.host.tables[table].name), &input[open + 1..close]);
            spelled += &format!("{setter}({key}, \"{operator}\", {value})");
            copied = input.len() - rest.len();
            kind = is_all(start..copied).then_some(SnippetKind::Assignment);
        }
        (spelled + &input[copied..], kind)
    }
}

/// Given what follows a target: the operator, the value and the rest, if it is an assignment.
fn assignment(text: &str, is_in_command: bool) -> Option<(char, &str, &str)> {
    let text = text.trim_start();
    let operator = text.chars().next().filter(|c| "+-*/%".contains(*c));
    if let (Some(operator), Some(rest)) = (operator, text.strip_prefix("++").or(text.strip_prefix("--"))) {
        return (operand_length(rest.trim_start(), is_in_command) == 0).then_some((operator, "1", rest));
    }
    let after_sign = text[operator.map_or(0, char::len_utf8)..].strip_prefix('=').filter(|rest| !rest.starts_with('='));
    let value = after_sign.or(text.strip_prefix("to "))?;
    let (value, rest) = value.split_at(operand_length(value, is_in_command));
    Some((operator.unwrap_or('='), value, rest))
}

/// The length of an operand: up to the end of the statement, or to a bracket that closes an outer one.
fn operand_length(text: &str, is_in_command: bool) -> usize {
    let mut depth = 0;
    let end = outside_quotes(text).find(|&(at, character)| {
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        let ends = character == ';' || text[at..].starts_with("//") || (is_in_command && text[at..].starts_with(">>"));
        depth < 0 || (depth == 0 && ends)
    });
    end.map_or(text.len(), |(at, _)| at)
}

/// The characters that are no part of a string, with their offsets. An opening quote counts as outside.
pub(super) fn outside_quotes(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut is_open, mut is_escaped) = (false, false);
    text.char_indices().filter(move |&(_, character)| {
        let was_open = is_open;
        is_open ^= character == '"' && !is_escaped;
        is_escaped = is_open && character == '\\' && !is_escaped;
        !was_open
    })
}
