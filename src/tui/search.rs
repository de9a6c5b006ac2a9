//! Searching a pane. The source follows each letter; the others, whose rows cost more to spell out, wait for Enter.

use crossterm::event::{KeyCode, KeyEvent};

use super::app::{App, Mode};
use super::device::Device;
use super::keys::Action;
use super::panes::{Kind, Pane};
use super::prompt::Field;
use crate::source::plural;

pub struct Search {
    pub field: Field,
    /// Where the source's cursor was, and whether the prompt had the focus.
    origin: (usize, bool),
    /// How many lines match, as the footer says it.
    pub tally: String,
}

impl<D: Device> App<D> {
    /// From the prompt, it is the source that is searched.
    pub fn begin_search(&mut self) {
        let (at_prompt, needs) = (matches!(self.mode, Mode::Prompt), &mut self.screen.needs);
        if at_prompt {
            (needs.focus, needs.reply_rows) = (Kind::Source, 0);
        }
        let origin = (self.panes.source.cursor().at(), at_prompt);
        self.mode = Mode::Search(Search { field: Field::default(), origin, tally: String::new() });
    }

    pub fn press_in_search(&mut self, action: Option<Action>, key: KeyEvent) {
        let is_live = self.is_search_live();
        let Mode::Search(search) = &mut self.mode else { return };
        match (action, key.code) {
            (Some(Action::Escape | Action::Interrupt), _) => {
                let (row, at_prompt) = search.origin;
                self.panes.source.cursor().go_to(row);
                (self.mode, self.marks_matches) = (if at_prompt { Mode::Prompt } else { Mode::Keys }, false);
            }
            (_, KeyCode::Enter) => {
                let has_followed = is_live && !(search.field.text().is_empty() && search.tally.is_empty());
                if !(has_followed && self.marks_matches) {
                    // The latest of the output is at its bottom.
                    self.find(self.screen.needs.focus == Kind::Output);
                }
                self.mode = Mode::Keys;
            }
            (Some(Action::Search), _) | (_, KeyCode::Down | KeyCode::Up) => self.find(key.code == KeyCode::Up),
            (None, _) => {
                search.field.edit(key);
                self.follow_search();
            }
            _ => {}
        }
    }

    /// To be called when what is searched for has been edited.
    pub fn follow_search(&mut self) {
        let (true, Mode::Search(search)) = (self.is_search_live(), &mut self.mode) else { return };
        let (cursor, is_empty) = (self.panes.source.cursor(), search.field.text().is_empty());
        // The line that it began on counts too.
        let before = search.origin.0.checked_sub(1).unwrap_or(usize::MAX);
        let row = search.origin.0;
        search.tally.clear();
        cursor.go_to(before);
        self.marks_matches = false;
        if !is_empty {
            self.find(false);
            self.notice = None;
        }
        if !self.marks_matches {
            self.panes.source.cursor().go_to(row);
        }
    }

    fn is_search_live(&self) -> bool {
        self.screen.needs.focus == Kind::Source && self.panes.source.has_file()
    }

    /// With nothing typed, it looks for the last text again.
    fn find(&mut self, upward: bool) {
        let (is_live, focus) = (self.is_search_live(), self.screen.needs.focus);
        let Mode::Search(search) = &mut self.mode else { return };
        if !search.field.text().is_empty() {
            self.query = search.field.text().to_lowercase();
        }
        let (query, debugger) = (&self.query, &mut self.console.debugger);
        self.marks_matches = match self.panes.get(focus) {
            _ if query.is_empty() => return,
            Some(pane) => pane.find(query, upward, debugger).map(|row| pane.cursor().go_to(row)).is_some(),
            None => self.panes.output.find(query, upward),
        };
        if is_live {
            search.tally = match self.panes.source.tally(query) {
                (_, 0) => "not found".into(),
                (nth, count) => format!("{nth} of {}", plural(count, "line")),
            };
        }
        if !self.marks_matches {
            self.refuse(format!("`{}` was not found in {}.", self.query, focus.title()));
        }
    }
}
