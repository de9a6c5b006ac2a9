//! The UI's state and its loop, and running commands.

use std::collections::VecDeque;
use std::io;
use std::time::{Duration, Instant};

use crossterm::event::Event;
use ratatui::style::Style;

use super::device::Device;
use super::edits::Edits;
use super::layout::Wishes;
use super::live::Live;
use super::panes::{Kind, Panes};
use super::popups::{Help, Picker};
use super::prompt::{Field, LABEL, Prompt};
use super::screen::Screen;
use super::status::Status;
use super::text::file_name;
use super::theme;
use crate::commands::{Console, Input, LineKind, Piece, Reply, Role};
use crate::debugger::{Debugger, Listener};
use crate::source::{Error, Result};

/// How often signals are looked for while nothing happens.
const TICK: Duration = Duration::from_millis(100);

/// How often the disk is looked at for edits.
const EDIT_CHECKS: Duration = Duration::from_millis(500);

/// Keys that come faster than frames are drawn share one, but for no longer than this.
const LONGEST_BURST: Duration = Duration::from_millis(16);

pub struct App<D> {
    pub console: Console,
    pub device: D,
    pub screen: Screen,
    pub panes: Panes,
    pub prompt: Prompt,
    pub mode: Mode,
    /// Shown in place of the hints, until the next key.
    pub notice: Option<(String, Style)>,
    /// What was last searched for, in lower case, and whether its matches are marked.
    pub search: (String, bool),
    pub edits: Edits,
    /// Where the latest reply starts in the output, until a frame has made room for it.
    pub reply_start: Option<usize>,
    /// The last key was a digit that picked an option from the prompt.
    pub has_just_picked: bool,
    pub is_done: bool,
    /// Commands have run since the panes were updated; true if one of them moved.
    arrears: Option<bool>,
    /// What was typed while a command ran.
    typed: VecDeque<Event>,
}

/// Where keys go.
pub enum Mode {
    Prompt,
    /// To the pane in focus.
    Keys,
    Search(Field),
    /// Each popup knows whether it was opened from the prompt.
    Help(Help, bool),
    Picker(Picker, bool),
}

/// How much a command says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Voice {
    /// The command and its reply go to the output.
    Aloud,
    /// A key stood for it: the panes show what it did, and the output stays the script's.
    Quiet,
}

impl<D: Device> App<D> {
    pub fn new(mut console: Console, device: D, history: Vec<String>, colour: bool) -> Self {
        console.debugger.track_changes();
        let wishes = Wishes {
            focus: Kind::Source,
            is_zoomed: false,
            has_source: true,
            prompt_rows: 1,
            reply_rows: 0,
            option_rows: 0,
        };
        Self {
            screen: Screen::new(wishes, Status::of(&console), colour),
            console,
            device,
            panes: Panes::default(),
            prompt: Prompt::new(history),
            mode: Mode::Prompt,
            notice: None,
            search: Default::default(),
            edits: Edits::default(),
            reply_start: None,
            has_just_picked: false,
            is_done: false,
            arrears: Some(true),
            typed: VecDeque::new(),
        }
    }

    /// Comes to the first pause, and runs the commands that were given in advance.
    pub fn open(&mut self, commands: &[Input]) -> Result<()> {
        let project = self.console.debugger.project();
        for warning in project.warnings.iter().chain(&project.missing) {
            self.panes.output.add(&[("warning: ", theme::WARNING), (&warning.brief(), theme::PLAIN)], None);
        }
        let reply = self.listening(Console::open)?;
        self.show_reply(&reply, Voice::Aloud);
        for command in commands {
            self.execute_input(command);
        }
        Ok(())
    }

    pub fn run(&mut self) -> io::Result<()> {
        while !self.is_done {
            self.draw()?;
            self.wait()?;
            let start = Instant::now();
            while start.elapsed() < LONGEST_BURST && self.take_event(Duration::ZERO)? {}
        }
        Ok(())
    }

    /// Handles the next event, and says whether one came that may have changed the screen.
    pub fn take_event(&mut self, patience: Duration) -> io::Result<bool> {
        if self.is_done {
            return Ok(false);
        }
        self.catch_up();
        let event = self.typed.pop_front().map_or_else(|| self.device.next_event(patience), |event| Ok(Some(event)))?;
        event.map_or(Ok(false), |event| self.handle(event))
    }

    pub fn execute_input(&mut self, input: &Input) {
        self.execute_with(&input.text, Voice::Aloud, |error| input.locate(error));
    }

    pub fn execute(&mut self, command: &str, voice: Voice) {
        self.execute_with(command, voice, |error| error);
    }

    /// Says why a key cannot act.
    pub fn refuse(&mut self, cause: impl Into<String>) {
        self.notice = Some((cause.into(), theme::ATTENTION));
    }

    /// Returns when there is something new to draw.
    fn wait(&mut self) -> io::Result<()> {
        let mut checked = Instant::now();
        while !self.take_event(TICK)? {
            if checked.elapsed() >= EDIT_CHECKS {
                checked = Instant::now();
                if self.edits.check() {
                    break;
                }
            }
        }
        Ok(())
    }

    fn execute_with(&mut self, command: &str, voice: Voice, locate: impl FnOnce(Error) -> Error) {
        if self.is_done {
            return;
        }
        if voice == Voice::Aloud {
            self.panes.output.follow();
            self.reply_start = Some(self.panes.output.len());
            self.panes.output.add(&[(LABEL, theme::QUIET), (command, theme::STRONG)], None);
        }
        let frame = self.console.debugger.selected_frame();
        let moved = match self.listening(|console, listener| console.execute(command, listener)).map_err(locate) {
            Ok(reply) => {
                self.show_reply(&reply, voice);
                self.is_done = reply.quit;
                reply.moved
            }
            Err(error) if voice == Voice::Quiet => return self.refuse(error.brief()),
            Err(error) => {
                self.show_error(&error);
                false
            }
        };
        *self.arrears.get_or_insert(false) |= moved || frame != self.console.debugger.selected_frame();
    }

    fn listening<T>(&mut self, act: impl FnOnce(&mut Console, &mut dyn Listener) -> T) -> T {
        let mut live = Live::new(&mut self.device, &mut self.screen, &mut self.panes.output, &mut self.typed);
        let result = act(&mut self.console, &mut live);
        live.show_logs(self.console.debugger.time());
        self.screen.status = Status::of(&self.console);
        result
    }

    fn show_reply(&mut self, reply: &Reply, voice: Voice) {
        let (stop, output) = (self.console.debugger.stop(), &mut self.panes.output);
        if reply.moved {
            output.follow();
            (self.reply_start, self.screen.wishes.reply_rows) = (None, 0);
        } else if voice == Voice::Quiet {
            self.notice = reply.lines.first().map(|line| (line.text(), theme::PLAIN));
            return;
        }
        // Of a plain stop, the status line and the source say all that there is.
        let is_plain = stop.is_plain();
        let shown = reply.lines.iter().filter(|line| match line.kind {
            LineKind::Excerpt => false,
            _ if !reply.moved => true,
            LineKind::Display => self.screen.layout.slot_of(Kind::Watches).is_none(),
            LineKind::Hint => !is_plain,
            LineKind::Text => !is_plain || voice == Voice::Aloud,
        });
        for line in shown {
            let pieces: Vec<_> = line.pieces.iter().map(|piece| styled(piece, &self.console.debugger)).collect();
            output.add(&pieces, reply.moved.then(|| self.console.debugger.time()));
        }
    }

    fn show_error(&mut self, error: &Error) {
        for line in error.render(false).lines() {
            let style = if line.starts_with("error") { theme::ERROR } else { theme::PLAIN };
            self.panes.output.add(&[(line, style)], None);
        }
    }

    /// Updates the panes, once for a whole file of commands.
    pub fn catch_up(&mut self) {
        let Some(moved) = self.arrears.take() else { return };
        self.panes.update(&mut self.console.debugger, moved);
        self.edits.follow(&self.console.debugger);
        // A menu must not wait behind another pane.
        if moved && self.console.debugger.game().vm.at_menu() && self.screen.wishes.focus == Kind::Breakpoints {
            self.screen.wishes.focus = Kind::Options;
        }
    }
}

/// A place loses its folders if the name of its file is enough: rows are short here.
fn styled<'a>(piece: &'a Piece, debugger: &Debugger) -> (&'a str, Style) {
    let short = file_name(&piece.text);
    let is_enough = || short.rsplit_once(':').is_some_and(|(file, _)| debugger.code().file(file).is_ok());
    (if piece.role == Role::Place && is_enough() { short } else { &piece.text }, theme::role(piece.role))
}
