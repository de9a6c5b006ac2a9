//! Making a frame: from the UI's state and the debugger's to the rows that the screen paints.

use std::io;

use ratatui::layout::{Constraint, Size};

use super::app::{App, Mode};
use super::device::Device;
use super::panes::Kind;
use super::prompt::LABEL;
use super::screen::{Popup, room_in};
use super::status::{hint_row, hints, useful_actions};
use super::text::Row;
use super::theme;
use crate::debugger::Reason;
use crate::source::last_part;

impl<D: Device> App<D> {
    pub fn draw(&mut self) -> io::Result<()> {
        let size = self.device.size()?;
        self.update_panes();
        self.arrange(size);
        self.fill_panes();
        self.fill_prompt();
        self.screen.footer = self.footer();
        self.device.draw(&mut |frame| {
            // The terminal may have been resized just now.
            self.screen.arrange(frame.area().as_size());
            self.screen.paint(frame);
        })
    }

    fn arrange(&mut self, size: Size) {
        let needs = &mut self.screen.needs;
        let rows = |count: usize| count.min(size.height.into()) as u16;
        needs.has_source = self.panes.source.has_file();
        needs.has_threads = self.console.debugger.has_threads();
        if !needs.has_source && needs.focus == Kind::Bytecode {
            needs.focus = Kind::Source;
        }
        needs.prompt_rows = rows(self.prompt.field.text().split('\n').count());
        self.screen.active = matches!(self.mode, Mode::Keys | Mode::Search(_)).then_some(needs.focus);
        if let Some(start) = self.reply_start.take() {
            self.screen.needs.reply_rows = 1;
            self.screen.arrange(size);
            let width =
                self.screen.layout.slot_of(Kind::Output).map_or(size.width, |slot| slot.area.width.saturating_sub(2));
            self.screen.needs.reply_rows = rows(self.panes.output.rows_from(start, width.into(), size.height.into()));
            self.panes.output.show_from(start);
        }
        // A first layout gives the widths, from which the panes work out the rows that they need.
        self.screen.arrange(size);
        for slot in &self.screen.layout.slots {
            let wanted = self.panes.rows(slot.shown, &mut self.console.debugger, room_in(slot.area, false).width);
            // An empty pane in focus says what would fill it.
            let least = if self.screen.active == Some(slot.shown) { 2 } else { 0 };
            self.screen.needs.rows[slot.shown as usize] = rows(if wanted == 0 { least } else { wanted });
        }
        self.screen.arrange(size);
    }

    fn fill_panes(&mut self) {
        let (screen, debugger) = (&mut self.screen, &mut self.console.debugger);
        screen.views.clear();
        let shows_menu =
            debugger.game().vm().at_menu() && screen.layout.slot_of(Kind::Options).is_some_and(|slot| slot.rows() > 0);
        self.panes.output.menu_elsewhere = shows_menu.then(|| debugger.time());
        for slot in &screen.layout.slots {
            let mut view = self.panes.view(slot.shown, debugger, screen.room(slot));
            if self.marks_matches && screen.active == Some(slot.shown) {
                view.rows.iter_mut().for_each(|row| row.mark_matches(&self.query));
            }
            screen.views.insert(slot.shown, view);
        }
        let area = match self.mode {
            Mode::Panes(..) => {
                screen.popup_area().centered(Constraint::Max(24), Constraint::Max(Kind::ALL.len() as u16 + 2))
            }
            _ => screen.popup_area(),
        };
        let room = room_in(area, true);
        let popup = match &mut self.mode {
            Mode::Help(help, _) => Some(("Keys", help.view(room))),
            Mode::Picker(picker, _) => Some(("Files", picker.view(debugger, room))),
            Mode::Panes(list, _) => Some(("Panes", list.view(&screen.arrangement, room))),
            _ => None,
        };
        screen.popup = popup.map(|(title, view)| Popup { title, area, view });
    }

    fn fill_prompt(&mut self) {
        let (limit, height) = (self.screen.line_width(), room_in(self.screen.layout.prompt, false).height.max(1));
        let found = if let Mode::History(recall) = &mut self.mode { Some(self.prompt.found(recall)) } else { None };
        let (field, label, highlights) = match &self.mode {
            Mode::Search(search) => (&search.field, "Search: ", Vec::new()),
            Mode::History(recall) => (&recall.field, "History: ", Vec::new()),
            Mode::Picker(picker, _) => (&picker.filter, "File: ", Vec::new()),
            _ => (&self.prompt.field, LABEL, self.console.highlight(self.prompt.field.text())),
        };
        let (mut rows, caret) = field.rows(label, &highlights, limit, height);
        match (rows.first_mut(), found) {
            (Some(row), Some(found)) => {
                row.push("  → ", theme::QUIET);
                row.push(
                    found.unwrap_or("nothing typed before holds that"),
                    found.map_or(theme::QUIET, |_| theme::STRONG),
                );
            }
            (Some(row), None) if field.text().is_empty() => {
                row.push(&self.placeholder(), theme::QUIET);
                row.push_right(&self.panes_button(), theme::QUIET);
            }
            _ => {}
        }
        let is_typing = self.mode.is_typing();
        rows.iter_mut().filter(|_| !is_typing).for_each(Row::fade);
        (self.screen.prompt, self.screen.caret) = (rows, is_typing.then_some(caret));
    }

    /// Stands at the right of an empty prompt, and opens the list of panes.
    pub fn panes_button(&self) -> String {
        match self.screen.arrangement.hidden.len() {
            0 => "[panes] ".into(),
            count => format!("[{count} hidden: F3] "),
        }
    }

    /// What an empty prompt suggests.
    fn placeholder(&self) -> String {
        let debugger = &self.console.debugger;
        match (&self.mode, &debugger.stop().reason) {
            (Mode::Search(_), _) => self.query.clone(),
            (Mode::Picker(..), _) => "part of its name".into(),
            (Mode::Help(..) | Mode::Panes(..), _) => String::new(),
            (Mode::Keys, _) => "press : to type here".into(),
            _ if self.console.awaits_confirmation() => "type y or n, then Enter".into(),
            _ if self.console.awaits_game() => "ask `why $name`, set a breakpoint, or go back".into(),
            (_, Reason::Menu) if debugger.options().len() > 9 => "type an option's number, then Enter".into(),
            (_, Reason::Menu) => "press an option's number, or type a command".into(),
            (_, Reason::Question(question)) => format!("type the value that {} returns", question.text),
            (_, Reason::Ended) if self.panes.options.offers_starts() => {
                "press a number to start a conversation, or go back with Shift-F8".into()
            }
            (_, Reason::Ended) => "go back with Shift-F8, or type `restart`".into(),
            (_, Reason::Start) => "type an expression, a command or `help`".into(),
            _ => String::new(),
        }
    }

    fn footer(&self) -> Row {
        let limit = self.screen.line_width();
        if let Some((text, style)) = &self.notice {
            return Row::new(limit).with(&format!(" {text} "), *style);
        }
        let is_typing = match self.mode {
            Mode::Search(ref search) => {
                let mut row = hint_row([("↑ ↓", "other matches"), ("Enter", "done"), ("Esc", "cancel")], limit);
                row.push(
                    &if search.tally.is_empty() { String::new() } else { format!(" {} ", search.tally) },
                    theme::ATTENTION,
                );
                return row;
            }
            Mode::History(_) => {
                return hint_row([("Ctrl-R", "older"), ("Enter", "run"), ("Tab", "edit"), ("Esc", "cancel")], limit);
            }
            Mode::Panes(..) => {
                return hint_row([("↑ ↓", "select"), ("Space", "show or hide"), ("Esc", "close")], limit);
            }
            Mode::Prompt if self.prompt.field.text().ends_with('\n') => {
                return hint_row([("Enter", "runs it, once it is finished"), ("Ctrl-C", "drops it")], limit);
            }
            Mode::Help(..) => return hint_row([("↑ ↓ PgUp PgDn", "scroll"), ("Esc", "close")], limit),
            Mode::Picker(..) => return hint_row([("↑ ↓", "select"), ("Enter", "open"), ("Esc", "close")], limit),
            Mode::Prompt => true,
            Mode::Keys => false,
        };
        self.prompt.candidates(limit).unwrap_or_else(|| {
            let mut row = Row::new(limit);
            if let Some(path) = self.watcher.saved() {
                row.push(&format!(" {} was saved:", last_part(&path.to_string_lossy())), theme::ATTENTION);
            }
            let actions = useful_actions(&self.console, self.screen.active, self.watcher.saved().is_some());
            row.append(hints(&actions, is_typing, row.room()));
            row
        })
    }
}
