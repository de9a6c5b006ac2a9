//! What each key does, in each mode.

use std::io;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::app::{App, Mode, Voice};
use super::device::Device;
use super::keys::{self, Action};
use super::panes::{Kind, Request, Response, Travel};
use super::prompt::Field;
use crate::commands::Input;
use crate::debugger::Reason;

impl<D: Device> App<D> {
    /// Says whether the screen may have changed.
    pub fn handle(&mut self, event: Event) -> io::Result<bool> {
        match event {
            Event::Key(key) if key.kind == KeyEventKind::Release => return Ok(false),
            // A terminal cannot tell Esc and a quick key from that key with Alt.
            Event::Key(key @ KeyEvent { code: KeyCode::Char(_), modifiers, .. })
                if modifiers - KeyModifiers::SHIFT == KeyModifiers::ALT =>
            {
                self.press(KeyCode::Esc.into())?;
                self.press(KeyEvent { modifiers: modifiers - KeyModifiers::ALT, ..key })?;
            }
            Event::Key(key) => self.press(key)?,
            Event::Mouse(mouse) => return Ok(self.point(mouse)),
            Event::Paste(text) => self.paste(&text.replace("\r\n", "\n").replace('\r', "\n")),
            Event::Resize(..) | Event::FocusGained | Event::FocusLost => {}
        }
        Ok(true)
    }

    /// Asks something of the row at a pane's cursor.
    pub fn ask(&mut self, kind: Kind, request: Request) {
        let debugger = &mut self.console.debugger;
        match self.panes.get(kind).and_then(|pane| pane.respond(request, debugger)) {
            Some(Response::Done) => {}
            Some(Response::Command(command)) => {
                let has_answer = command.starts_with("why ") || command.starts_with("print ");
                self.execute(&command, if has_answer { Voice::Aloud } else { Voice::Quiet });
            }
            Some(Response::Show(pc)) => {
                self.panes.show(pc, debugger);
                self.screen.wishes.focus = Kind::Source;
            }
            Some(Response::Refused(cause)) => self.refuse(cause),
            None => match request {
                Request::Break | Request::Until if kind != Kind::Source => self.ask(Kind::Source, request),
                Request::Watch | Request::Why if kind != Kind::Variables => {
                    self.screen.wishes.focus = Kind::Variables;
                    self.refuse("Select a variable with ↑ and ↓, and press that key again.");
                }
                Request::Watch | Request::Why => self.refuse("No variable is selected."),
                Request::Enable | Request::Delete => {
                    self.refuse("Select a breakpoint in its list first: Tab leads there.")
                }
                _ => self.refuse(format!("That key does nothing in {}.", kind.title())),
            },
        }
    }

    pub fn close_popup(&mut self) {
        if let Mode::Help(_, from_prompt) | Mode::Picker(_, from_prompt) = self.mode {
            self.mode = if from_prompt { Mode::Prompt } else { Mode::Keys };
        }
    }

    pub fn open_picked_file(&mut self) {
        let Mode::Picker(picker, _) = &mut self.mode else { return };
        if let Some(file) = picker.files(&self.console.debugger).get(picker.cursor.at()) {
            self.panes.source.open(&file.name, file.source.clone());
            (self.mode, self.screen.wishes.focus) = (Mode::Keys, Kind::Source);
        }
    }

    fn press(&mut self, key: KeyEvent) -> io::Result<()> {
        self.notice = None;
        let has_just_picked = std::mem::take(&mut self.has_just_picked);
        let action = keys::action(&key, !matches!(self.mode, Mode::Keys | Mode::Help(..)));
        match (&mut self.mode, action, key.code) {
            (Mode::Help(help, _), Some(Action::Travel(travel)), _) => help.0.slide(travel),
            (Mode::Help(..), Some(Action::Suspend | Action::Redraw), _) => self.act(action, key)?,
            (Mode::Help(..), Some(Action::Quit), KeyCode::Char('d')) => self.is_done = true,
            (Mode::Help(..), ..) | (Mode::Picker(..), Some(Action::Escape | Action::Interrupt), _) => {
                self.close_popup()
            }
            (Mode::Picker(picker, _), Some(Action::Travel(travel)), _) => picker.cursor.travel(travel),
            (Mode::Picker(picker, _), _, KeyCode::Up) => picker.cursor.travel(Travel::Rows(-1)),
            (Mode::Picker(picker, _), _, KeyCode::Down) => picker.cursor.travel(Travel::Rows(1)),
            (Mode::Picker(..), _, KeyCode::Enter) => self.open_picked_file(),
            (Mode::Picker(picker, _), None, _) => picker.filter.edit(key),
            (Mode::Search(_), Some(Action::Escape | Action::Interrupt), _) => self.mode = Mode::Keys,
            (Mode::Search(field), _, KeyCode::Enter) => {
                let query = field.take().to_lowercase();
                self.find(query);
            }
            (Mode::Search(field), None, _) => field.edit(key),
            // The habit of ending a number with Enter must not repeat the last move.
            (Mode::Prompt, _, KeyCode::Enter) if has_just_picked => {}
            (Mode::Prompt, None, _) => self.type_at_prompt(key),
            _ => self.act(action, key)?,
        }
        Ok(())
    }

    fn type_at_prompt(&mut self, key: KeyEvent) {
        let (debugger, prompt) = (&self.console.debugger, &mut self.prompt);
        match key.code {
            KeyCode::Up | KeyCode::Down => return prompt.recall(key.code == KeyCode::Up),
            KeyCode::Tab | KeyCode::BackTab => {
                if !prompt.complete(&self.console, if key.code == KeyCode::Tab { 1 } else { -1 }) {
                    self.refuse("Nothing starts like that.");
                }
                return;
            }
            _ => prompt.settle(),
        }
        let choices =
            if debugger.game().vm.at_menu() && prompt.field.text().is_empty() { debugger.options().len() } else { 0 };
        match key.code {
            KeyCode::Char(digit @ '1'..='9') if (digit as usize - '0' as usize..10).contains(&choices) => {
                self.execute(&format!("choose {digit}"), Voice::Quiet);
                self.has_just_picked = true;
            }
            KeyCode::Enter => self.submit(),
            // Without bracketed paste, the line ends of pasted text come as this.
            KeyCode::Char('j') if key.modifiers == KeyModifiers::CONTROL => self.submit(),
            _ => prompt.field.edit(key),
        }
    }

    fn submit(&mut self) {
        // A paste may hold several commands.
        let inputs = Input::split(self.prompt.field.text(), &self.console);
        if inputs.last().is_some_and(|last| self.console.is_unfinished(&last.text)) {
            return self.prompt.field.insert("\n");
        }
        let text = self.prompt.submit();
        if text.trim().is_empty() {
            return self.execute("", Voice::Quiet);
        }
        self.device.record(&text);
        inputs.iter().filter(|input| !input.text.trim().is_empty()).for_each(|input| self.execute_input(input));
    }

    fn paste(&mut self, text: &str) {
        match &mut self.mode {
            Mode::Search(field) => field.insert(text.lines().next().unwrap_or_default()),
            Mode::Picker(picker, _) => picker.filter.insert(text.lines().next().unwrap_or_default()),
            _ => {
                self.mode = Mode::Prompt;
                self.prompt.settle();
                self.prompt.field.insert(text.trim_end_matches('\n'));
            }
        }
    }

    fn act(&mut self, action: Option<Action>, key: KeyEvent) -> io::Result<()> {
        let Some(action) = action else {
            self.refuse("That key does nothing here. Press : to type a command, or ? for the keys.");
            return Ok(());
        };
        self.prompt.settle();
        let (at_prompt, wishes) = (matches!(self.mode, Mode::Prompt), &mut self.screen.wishes);
        let focus = wishes.focus;
        match action {
            Action::Move(command) => self.go(command),
            Action::Ask(request) => {
                self.ask(if at_prompt && focus != Kind::Bytecode { Kind::Source } else { focus }, request)
            }
            Action::Travel(travel) => match self.panes.get(focus).filter(|_| !at_prompt) {
                Some(pane) => pane.cursor().travel(travel),
                None => self.panes.output.travel(travel),
            },
            Action::Choose => self.execute(&format!("choose {}", key.code), Voice::Quiet),
            Action::Frame(by) => self.execute(if by > 0 { "up" } else { "down" }, Voice::Quiet),
            Action::Recentre => self.panes.show(self.console.debugger.frame_pc(), &self.console.debugger),
            Action::Reload => self.execute("reload", Voice::Aloud),
            Action::Search => self.mode = Mode::Search(Field::default()),
            Action::Pane(by) => {
                let kinds: Vec<_> =
                    Kind::ALL.into_iter().filter(|&kind| kind != Kind::Bytecode || wishes.has_source).collect();
                let at = kinds.iter().position(|&kind| kind == focus).unwrap_or(0);
                wishes.focus = kinds[(at as isize + by).rem_euclid(kinds.len() as isize) as usize];
            }
            Action::Zoom => (wishes.is_zoomed, wishes.reply_rows) = (!wishes.is_zoomed, 0),
            Action::Files => self.mode = Mode::Picker(Default::default(), at_prompt),
            Action::Help => self.mode = Mode::Help(Default::default(), at_prompt),
            Action::Prompt => self.mode = Mode::Prompt,
            Action::Escape if at_prompt => (self.mode, wishes.reply_rows) = (Mode::Keys, 0),
            Action::Escape => (wishes.is_zoomed, wishes.reply_rows, self.search.1) = (false, 0, false),
            Action::Interrupt if at_prompt && !self.prompt.field.text().is_empty() => drop(self.prompt.field.take()),
            Action::Interrupt => self.refuse("Nothing is running. Ctrl-D quits."),
            Action::Redraw => self.device.clear()?,
            Action::Suspend => self.device.suspend()?,
            Action::Quit => self.is_done = true,
        }
        Ok(())
    }

    /// Moves, or says why there is nowhere to go.
    fn go(&mut self, command: &str) {
        let (debugger, is_backward) = (&self.console.debugger, command.starts_with("reverse"));
        self.refuse(match debugger.stop().reason {
            _ if is_backward && debugger.time() == *debugger.timeline().start() => {
                "This is the start: nothing came before."
            }
            _ if is_backward => return self.execute(command, Voice::Quiet),
            Reason::Ended => "The program has ended. Go back with Shift-F8, or type `restart`.",
            Reason::Failed(_) => "The script has failed here. Go back with Shift-F8, or mend it and reload.",
            Reason::Question(_) => "The game must answer first: type `answer VALUE`.",
            Reason::Menu { refused: None } if debugger.recorded_choice().is_none() => {
                "A menu is waiting: press the number of an option."
            }
            _ => return self.execute(command, Voice::Quiet),
        });
    }

    /// An empty query looks for the last one again.
    fn find(&mut self, query: String) {
        self.mode = Mode::Keys;
        if !query.is_empty() {
            self.search.0 = query;
        }
        let (query, debugger) = (&self.search.0, &mut self.console.debugger);
        self.search.1 = match self.panes.get(self.screen.wishes.focus) {
            _ if query.is_empty() => return,
            Some(pane) => pane.find(query, debugger).map(|row| pane.cursor().go_to(row)).is_some(),
            None => self.panes.output.find(query),
        };
        if !self.search.1 {
            self.refuse(format!("`{}` was not found in {}.", self.search.0, self.screen.wishes.focus.title()));
        }
    }
}
