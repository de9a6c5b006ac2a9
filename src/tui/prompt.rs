//! The prompt: editing, history and completion.

use crossterm::event::{Event, KeyEvent};
use indexmap::IndexSet;
use ratatui::layout::Position;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::text::{Code, Row, width};
use super::theme;
use crate::commands::Console;
use crate::compile::Highlight;

pub const LABEL: &str = "(scriptdbg) ";

/// A line of text that is being typed. It may hold line breaks.
#[derive(Default)]
pub struct Field(Input);

impl Field {
    pub fn text(&self) -> &str {
        self.0.value()
    }

    pub fn edit(&mut self, key: KeyEvent) {
        self.0.handle_event(&Event::Key(key));
    }

    pub fn insert(&mut self, text: &str) {
        self.replace(self.cursor(), text);
    }

    pub fn take(&mut self) -> String {
        self.0.value_and_reset()
    }

    /// The rows around the cursor, and the cursor's place among them.
    pub fn rows(&self, label: &str, highlights: &[Highlight], limit: usize, height: usize) -> (Vec<Row>, Position) {
        let (before, mut offset) = (&self.text()[..self.cursor()], 0);
        let (line, column) = (before.matches('\n').count(), width(before.rsplit('\n').next().unwrap_or_default()));
        let (top, indent) = ((line + 1).saturating_sub(height), width(label) + 1);
        let left = (indent + column + 2).saturating_sub(limit).min(column);
        let lines = self.text().split('\n').map(|line| {
            let code = Code { line, offset, highlights, marked: 0..0 };
            offset += line.len() + 1;
            code
        });
        let rows = lines.enumerate().skip(top).take(height).map(|(index, code)| {
            let label = if index == 0 { label } else { "… " };
            let mut row = Row::new(limit).with(&format!("{label:>indent$}"), theme::KEY);
            row.push_code(&code, left);
            row
        });
        (rows.collect(), Position::new((indent + column - left) as u16, (line - top) as u16))
    }

    /// In bytes.
    fn cursor(&self) -> usize {
        self.text().char_indices().nth(self.0.cursor()).map_or(self.text().len(), |(at, _)| at)
    }

    /// Puts a text in place of all from `start` up to the cursor.
    fn replace(&mut self, start: usize, text: &str) {
        let before = format!("{}{text}", &self.text()[..start]);
        let cursor = before.chars().count();
        self.0 = Input::new(before + &self.text()[self.cursor()..]).with_cursor(cursor);
    }
}

pub struct Prompt {
    pub field: Field,
    /// Oldest first.
    history: Vec<String>,
    /// The entry being shown, and what had been typed before the first was recalled.
    recalled: Option<(usize, String)>,
    completion: Option<Completion>,
}

/// A search of the history.
#[derive(Default)]
pub struct HistorySearch {
    pub field: Field,
    /// How many matches, counted from the latest, it has passed.
    pub passed: usize,
}

struct Completion {
    start: usize,
    words: Vec<String>,
    chosen: Option<usize>,
}

impl Prompt {
    pub fn new(history: Vec<String>) -> Self {
        Self { field: Field::default(), history, recalled: None, completion: None }
    }

    /// Stops going through the history or the completions. To be called at any other key.
    pub fn end_browsing(&mut self) {
        (self.recalled, self.completion) = (None, None);
    }

    pub fn add_to_history(&mut self, text: &str) {
        if self.history.last().is_none_or(|last| last != text) {
            self.history.push(text.into());
        }
    }

    /// Shows an older or a newer entry, among those that start with what was typed.
    pub fn recall(&mut self, older: bool) {
        self.completion = None;
        let (at, typed) = self.recalled.take().unwrap_or_else(|| (self.history.len(), self.field.text().into()));
        let fits = |&index: &usize| self.history[index].starts_with(&typed);
        let at = match older {
            true => (0..at).rev().find(fits).unwrap_or(at),
            false => (at + 1..self.history.len()).find(fits).unwrap_or(self.history.len()),
        };
        self.field = Field(Input::new(self.history.get(at).unwrap_or(&typed).clone()));
        self.recalled = Some((at, typed));
    }

    /// The entry that a search has come to. It stays at the oldest that matches.
    pub fn found(&self, recall: &mut HistorySearch) -> Option<&str> {
        let wanted = recall.field.text().to_lowercase();
        let matches = self.history.iter().rev().filter(|entry| entry.to_lowercase().contains(&wanted));
        let matches: IndexSet<_> = matches.collect();
        recall.passed = recall.passed.min(matches.len().saturating_sub(1));
        matches.get_index(recall.passed).map(|entry| entry.as_str())
    }

    /// Completes as far as all candidates agree, and then goes round them. False if there is none.
    pub fn complete(&mut self, console: &mut Console, by: isize) -> bool {
        self.recalled = None;
        if let Some(Completion { start, words, chosen }) = &mut self.completion {
            let next =
                chosen.map_or(by.min(0), |chosen| chosen as isize + by).rem_euclid(words.len() as isize) as usize;
            self.field.replace(*start, &words[*chosen.insert(next)]);
            return true;
        }
        let (start, words) = console.complete(self.field.text(), self.field.cursor());
        let Some(mut shared) = words.first().map(String::as_str) else { return false };
        while !words.iter().all(|word| word.starts_with(shared)) {
            shared = &shared[..shared.floor_char_boundary(shared.len() - 1)];
        }
        if shared.len() >= self.field.cursor() - start {
            self.field.replace(start, shared);
        }
        self.completion = (words.len() > 1).then_some(Completion { start, words, chosen: None });
        true
    }

    /// The words that Tab goes round, if there are several.
    pub fn candidates(&self, limit: usize) -> Option<Row> {
        let Completion { words, chosen, .. } = self.completion.as_ref()?;
        let (mut used, mut row) = (1, Row::new(limit));
        let fitting = words[..chosen.map_or(0, |chosen| chosen + 1)].iter().rev().take_while(|word| {
            used += width(word) + 2;
            used < limit
        });
        let first = chosen.map_or(0, |chosen| chosen + 1 - fitting.count().max(1));
        for (index, word) in words.iter().enumerate().skip(first) {
            row.push(&format!(" {word} "), if *chosen == Some(index) { theme::SELECTED } else { theme::NAME });
        }
        Some(row)
    }
}
