//! Making a frame: from the UI's state and the debugger's to the rows that the screen paints.

use std::io;

use ratatui::layout::Size;

use super::app::{App, Mode};
use super::device::Device;
use super::panes::Kind;
use super::prompt::LABEL;
use super::screen::room_in;
use super::status::{hint_row, hints, useful_actions};
use super::text::{Row, file_name};
use super::theme;
use crate::debugger::Reason;

impl<D: Device> App<D> {
    pub fn draw(&mut self) -> io::Result<()> {
        let size = self.device.size()?;
        self.catch_up();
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
        let (wishes, vm) = (&mut self.screen.wishes, &self.console.debugger.game().vm);
        let rows = |count: usize| count.min(size.height.into()) as u16;
        wishes.has_source = self.panes.source.has_file();
        if !wishes.has_source && wishes.focus == Kind::Bytecode {
            wishes.focus = Kind::Source;
        }
        wishes.prompt_rows = rows(self.prompt.field.text().split('\n').count());
        wishes.option_rows = rows(if vm.at_menu() { vm.options().len() * 2 } else { 0 });
        self.screen.active = matches!(self.mode, Mode::Keys | Mode::Search(_)).then_some(wishes.focus);
        if let Some(start) = self.reply_start.take() {
            self.screen.wishes.reply_rows = 1;
            self.screen.arrange(size);
            let width = self.screen.layout.slot_of(Kind::Output).map_or(size.width, |slot| slot.inner().width);
            self.screen.wishes.reply_rows = rows(self.panes.output.rows_from(start, width.into(), size.height.into()));
            self.panes.output.show_from(start);
        }
        self.screen.arrange(size);
    }

    fn fill_panes(&mut self) {
        let (screen, debugger) = (&mut self.screen, &mut self.console.debugger);
        screen.views.clear();
        for slot in &screen.layout.slots {
            let mut view = self.panes.view(slot.shown, debugger, screen.room(slot));
            if let ((query, true), true) = (&self.search, screen.active == Some(slot.shown)) {
                view.rows.iter_mut().for_each(|row| row.mark_matches(query));
            }
            screen.views.insert(slot.shown, view);
        }
        let room = room_in(screen.popup_area(), true);
        screen.popup = match &mut self.mode {
            Mode::Help(help, _) => Some(("Keys", help.view(room))),
            Mode::Picker(picker, _) => Some(("Files", picker.view(debugger, room))),
            _ => None,
        };
    }

    fn fill_prompt(&mut self) {
        let (limit, height) = (self.screen.line_width(), room_in(self.screen.layout.prompt, false).height.max(1));
        let (field, label, highlights) = match &self.mode {
            Mode::Search(field) => (field, "Search: ", Vec::new()),
            Mode::Picker(picker, _) => (&picker.filter, "File: ", Vec::new()),
            _ => (&self.prompt.field, LABEL, self.console.highlight(self.prompt.field.text())),
        };
        let (mut rows, caret) = field.rows(label, &highlights, limit, height);
        if let Some(row) = rows.first_mut().filter(|_| field.text().is_empty()) {
            row.push(&self.placeholder(), theme::QUIET);
        }
        let is_typing = !matches!(self.mode, Mode::Keys | Mode::Help(..));
        rows.iter_mut().filter(|_| !is_typing).for_each(Row::fade);
        (self.screen.prompt, self.screen.caret) = (rows, is_typing.then_some(caret));
    }

    /// What an empty prompt suggests.
    fn placeholder(&self) -> String {
        let debugger = &self.console.debugger;
        match (&self.mode, &debugger.stop().reason) {
            (Mode::Search(_), _) => self.search.0.clone(),
            (Mode::Picker(..), _) => "part of its name".into(),
            (Mode::Help(..), _) => String::new(),
            (Mode::Keys, _) => "press : to type here".into(),
            (_, Reason::Menu { .. }) if debugger.options().len() > 9 => "type an option's number, then Enter".into(),
            (_, Reason::Menu { .. }) => "press an option's number, or type a command".into(),
            (_, Reason::Question(question)) => format!("type `answer VALUE` to say what {} returns", question.text),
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
            Mode::Search(_) => return hint_row([("Enter", "find"), ("Esc", "cancel")], limit),
            Mode::Help(..) => return hint_row([("↑ ↓ PgUp PgDn", "scroll"), ("Esc", "close")], limit),
            Mode::Picker(..) => return hint_row([("↑ ↓", "select"), ("Enter", "open"), ("Esc", "close")], limit),
            Mode::Prompt => true,
            Mode::Keys => false,
        };
        self.prompt.candidates(limit).unwrap_or_else(|| {
            let mut row = Row::new(limit);
            if let Some(path) = self.edits.saved() {
                row.push(&format!(" {} was saved:", file_name(&path.to_string_lossy())), theme::ATTENTION);
            }
            let actions = useful_actions(&self.console, self.screen.active, self.edits.saved().is_some());
            row.append(hints(&actions, is_typing, row.room()));
            row
        })
    }
}
