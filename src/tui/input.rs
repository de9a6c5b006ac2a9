//! What each key does, in each mode.

use std::io;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::app::{App, Mode};
use super::device::Device;
use super::keys::{self, Action};
use super::panes::{Kind, Movement, Request, Response};
use super::prompt::HistorySearch;
use crate::commands::{Command, Direction, Input};
use crate::debugger::{Motion, Reason};

const ALT_GR: KeyModifiers = KeyModifiers::CONTROL.union(KeyModifiers::ALT);

impl<D: Device> App<D> {
    /// Says whether the screen may have changed.
    pub fn handle(&mut self, event: Event) -> io::Result<bool> {
        match event {
            Event::Key(key) if key.kind == KeyEventKind::Release => return Ok(false),
            // Windows reports AltGr as Ctrl and Alt, along with the character that it has typed.
            Event::Key(key @ KeyEvent { code: KeyCode::Char(typed), modifiers, .. })
                if modifiers.contains(ALT_GR) && !typed.is_ascii_alphabetic() =>
            {
                self.press(KeyEvent { modifiers: modifiers - ALT_GR, ..key })?;
            }
            // A terminal cannot tell Esc and a quick key from that key with Alt.
            Event::Key(key @ KeyEvent { code: KeyCode::Char(_), modifiers, .. })
                if modifiers - KeyModifiers::SHIFT == KeyModifiers::ALT =>
            {
                self.press(KeyCode::Esc.into())?;
                self.press(KeyEvent { modifiers: modifiers - KeyModifiers::ALT, ..key })?;
            }
            Event::Key(key) => self.press(key)?,
            Event::Mouse(mouse) => return Ok(self.handle_mouse(mouse)),
            Event::Paste(text) => self.paste(&text.replace("\r\n", "\n").replace('\r', "\n")),
            Event::Resize(..) | Event::FocusGained | Event::FocusLost => {}
        }
        Ok(true)
    }

    /// Asks something of the row at a pane's cursor.
    pub fn ask(&mut self, kind: Kind, request: Request) {
        if (kind, request) == (Kind::Output, Request::Open) {
            return self.follow_link();
        }
        let debugger = &mut self.console.debugger;
        match self.panes.get(kind).and_then(|pane| pane.respond(request, debugger)) {
            Some(Response::Done) => {}
            Some(Response::Command(command)) => self.run_command(command),
            Some(Response::Show(pc)) => {
                self.panes.show(pc, debugger);
                self.focus_source();
            }
            Some(Response::Refused(cause)) => self.refuse(cause),
            None => match request {
                Request::Break | Request::Until if kind != Kind::Source => self.ask(Kind::Source, request),
                Request::Why if kind == Kind::Source && self.panes.source.has_file() => {
                    self.refuse("No code starts on this line. Tab leads to the variables.")
                }
                Request::Watch | Request::Why if kind != Kind::Variables => {
                    self.screen.needs.focus = Kind::Variables;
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
        if let Mode::Help(_, from_prompt) | Mode::Picker(_, from_prompt) | Mode::Panes(_, from_prompt) = self.mode {
            self.mode = if from_prompt { Mode::Prompt } else { Mode::Keys };
        }
    }

    pub fn open_picked_file(&mut self) {
        let Mode::Picker(picker, _) = &mut self.mode else { return };
        if let Some(file) = picker.files(&self.console.debugger).get(picker.cursor.at()) {
            self.panes.source.open(&file.name, file.source.clone());
            self.focus_source();
        }
    }

    fn press(&mut self, key: KeyEvent) -> io::Result<()> {
        self.notice = None;
        let has_just_picked = std::mem::take(&mut self.has_just_picked);
        let has_asked_to_quit = std::mem::take(&mut self.has_asked_to_quit);
        let action = keys::action(&key, self.mode.is_typing());
        match (&mut self.mode, action, key.code) {
            (Mode::Help(help, _), Some(Action::Movement(movement)), _) => help.0.slide(movement),
            (_, Some(Action::Suspend | Action::Redraw), _) | (_, Some(Action::Quit), KeyCode::Char('d' | 'D')) => {
                self.act(action, key)?
            }
            (Mode::Panes(list, _), Some(Action::Movement(movement)), _) => list.0.move_by(movement),
            (Mode::Panes(list, _), Some(Action::Ask(Request::Open | Request::Enable)), _) => {
                let kind = list.selected();
                self.toggle_pane(kind);
            }
            (Mode::Help(..) | Mode::Panes(..), ..)
            | (Mode::Picker(..), Some(Action::Escape | Action::Interrupt), _) => self.close_popup(),
            (Mode::Picker(picker, _), Some(Action::Movement(movement)), _) => picker.cursor.move_by(movement),
            (Mode::Picker(picker, _), _, KeyCode::Up) => picker.cursor.move_by(Movement::Rows(-1)),
            (Mode::Picker(picker, _), _, KeyCode::Down) => picker.cursor.move_by(Movement::Rows(1)),
            (Mode::Picker(..), _, KeyCode::Enter) => self.open_picked_file(),
            (Mode::Picker(picker, _), None, _) => picker.filter.edit(key),
            (Mode::Search(_), ..) => self.press_in_search(action, key),
            (Mode::History(_), Some(Action::Escape | Action::Interrupt), _) => self.mode = Mode::Prompt,
            (Mode::History(recall), Some(Action::History), _) | (Mode::History(recall), _, KeyCode::Up) => {
                recall.passed += 1
            }
            (Mode::History(recall), _, KeyCode::Down) => recall.passed = recall.passed.saturating_sub(1),
            (Mode::History(recall), _, KeyCode::Enter | KeyCode::Tab | KeyCode::Left | KeyCode::Right) => {
                let Some(found) = self.prompt.found(recall).map(String::from) else { return Ok(()) };
                self.mode = Mode::Prompt;
                self.prompt.field.take();
                self.prompt.field.insert(&found);
                if key.code == KeyCode::Enter {
                    self.submit();
                }
            }
            (Mode::History(recall), None, _) => {
                recall.field.edit(key);
                recall.passed = 0;
            }
            // The `q` may be a letter of a command that was meant for the prompt.
            (Mode::Keys, Some(Action::Quit), _) if !has_asked_to_quit && self.console.debugger.has_inputs() => {
                self.has_asked_to_quit = true;
                let file = if self.console.is_attached() { "NAME.trace" } else { "FILE" };
                self.refuse(format!("Press q again to quit. `save {file}` would keep this playthrough."));
            }
            // The habit of ending a number with Enter must not repeat the last move.
            (Mode::Prompt, _, KeyCode::Enter) if has_just_picked => {}
            (Mode::Prompt, None, _) => self.type_at_prompt(key),
            _ => self.act(action, key)?,
        }
        Ok(())
    }

    fn type_at_prompt(&mut self, key: KeyEvent) {
        // A digit picks from the Options pane, which is out of date if keys came faster than frames.
        self.update_panes();
        let prompt = &mut self.prompt;
        match key.code {
            KeyCode::Up | KeyCode::Down => return prompt.recall(key.code == KeyCode::Up),
            KeyCode::Tab | KeyCode::BackTab => {
                if !prompt.complete(&mut self.console, if key.code == KeyCode::Tab { 1 } else { -1 }) {
                    self.refuse("Nothing starts like that.");
                }
                return;
            }
            _ => prompt.end_browsing(),
        }
        let (debugger, options) = (&self.console.debugger, &self.panes.options);
        let choices = if debugger.game().vm().at_menu() { debugger.options().len() } else { 0 };
        let number = key.code.as_char().and_then(|digit| digit.to_digit(10)).unwrap_or(0) as usize;
        let picks =
            prompt.field.text().is_empty() && (options.offers_starts() || (number.max(1)..10).contains(&choices));
        match key.code {
            KeyCode::Char('1'..='9') if let Some(command) = options.command(number, debugger).filter(|_| picks) => {
                self.run_command(command);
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
        if Input::goes_on(&inputs, &self.console) {
            return self.prompt.field.insert("\n");
        }
        let text = self.prompt.field.take();
        if text.trim().is_empty() {
            return self.repeat_command();
        }
        if !self.console.awaits_confirmation() {
            self.prompt.add_to_history(&text);
            self.device.record(&text);
        }
        match Input::check_all(&inputs, &mut self.console) {
            Ok(()) => _ = inputs.iter().all(|input| self.execute_input(input)),
            Err(error) => {
                self.echo(&text);
                self.show_error(&error);
            }
        }
    }

    fn paste(&mut self, text: &str) {
        match &mut self.mode {
            Mode::Search(search) => {
                search.field.insert(text.lines().next().unwrap_or_default());
                self.follow_search();
            }
            Mode::History(recall) => recall.field.insert(text.lines().next().unwrap_or_default()),
            Mode::Picker(picker, _) => picker.filter.insert(text.lines().next().unwrap_or_default()),
            _ => {
                self.mode = Mode::Prompt;
                self.prompt.end_browsing();
                self.prompt.field.insert(text.trim_end_matches('\n'));
            }
        }
    }

    fn act(&mut self, action: Option<Action>, key: KeyEvent) -> io::Result<()> {
        let Some(action) = action else {
            self.refuse("That key does nothing here. Press : to type a command, or ? for the keys.");
            return Ok(());
        };
        self.prompt.end_browsing();
        let (at_prompt, needs) = (matches!(self.mode, Mode::Prompt), &mut self.screen.needs);
        let focus = needs.focus;
        match action {
            Action::Move(direction, motion) => self.go(direction, motion),
            Action::Ask(request) => {
                self.ask(if at_prompt && focus != Kind::Bytecode { Kind::Source } else { focus }, request)
            }
            Action::Movement(movement) => match self.panes.get(focus).filter(|_| !at_prompt) {
                Some(pane) => pane.cursor().move_by(movement),
                None if at_prompt => self.panes.output.scroll(movement),
                None => self.panes.output.move_by(movement),
            },
            // The number may have more digits.
            Action::Choose if self.console.debugger.options().len() > 9 => {
                self.mode = Mode::Prompt;
                self.prompt.field.edit(key);
            }
            Action::Choose => {
                self.update_panes();
                let number = key.code.to_string().parse().unwrap_or(0);
                let command = self.panes.options.command(number, &self.console.debugger);
                self.run_command(command.unwrap_or(Command::Choose(number)));
            }
            Action::Frame(by) => self.run_command(if by > 0 { Command::Up } else { Command::Down }),
            Action::Recentre => self.panes.show(self.console.debugger.frame_pc(), &self.console.debugger),
            Action::Reload => self.run_command(Command::Reload),
            Action::Search => self.begin_search(),
            Action::History => self.mode = Mode::History(HistorySearch::default()),
            Action::Arrange(change) => self.rearrange(change),
            Action::Panes => self.mode = Mode::Panes(Default::default(), at_prompt),
            Action::Pane(by) => {
                let kinds: Vec<_> = self.screen.panes().collect();
                let at = kinds.iter().position(|&kind| kind == focus).unwrap_or(0);
                let next = kinds.get((at as isize + by).rem_euclid(kinds.len().max(1) as isize) as usize);
                self.screen.needs.focus = next.copied().unwrap_or(focus);
            }
            Action::Zoom => (needs.is_zoomed, needs.reply_rows) = (!needs.is_zoomed, 0),
            Action::Files => self.mode = Mode::Picker(Default::default(), at_prompt),
            Action::Help => self.mode = Mode::Help(Default::default(), at_prompt),
            Action::Prompt => self.mode = Mode::Prompt,
            Action::Escape if at_prompt => (self.mode, needs.reply_rows) = (Mode::Keys, 0),
            Action::Escape => (needs.is_zoomed, needs.reply_rows, self.marks_matches) = (false, 0, false),
            Action::Interrupt if at_prompt && !self.prompt.field.text().is_empty() => drop(self.prompt.field.take()),
            Action::Interrupt => self.refuse("Nothing is running. Ctrl-D quits."),
            Action::Redraw => self.device.clear()?,
            Action::Suspend => self.device.suspend()?,
            Action::Quit => self.is_done = true,
        }
        Ok(())
    }

    /// Moves, or says why there is nowhere to go.
    fn go(&mut self, direction: Direction, motion: Motion) {
        let (debugger, command) = (&self.console.debugger, Command::Move(direction, motion));
        let is_backward = direction == Direction::Backward;
        self.refuse(match debugger.stop().reason {
            _ if is_backward && debugger.time() == *debugger.timeline().start() => {
                "This is the start: nothing came before."
            }
            _ if is_backward => return self.run_command(command),
            Reason::Ended if self.panes.options.offers_starts() => {
                "The conversation has ended. Go back with Shift-F8, or start one by its number."
            }
            Reason::Ended => "The program has ended. Go back with Shift-F8, or type `restart`.",
            Reason::Failed(_) => "The script has failed here. Go back with Shift-F8, or mend it and reload.",
            Reason::Question(_) => "The game must answer first: type the value at the prompt.",
            Reason::Menu if debugger.recorded_choice().is_none() && debugger.stop().refused.is_none() => {
                "A menu is waiting: press the number of an option."
            }
            _ => return self.run_command(command),
        });
    }
}
