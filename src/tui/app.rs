//! The UI's state and its loop, and running commands.

use std::collections::VecDeque;
use std::io;
use std::time::{Duration, Instant};

use crossterm::event::Event;
use ratatui::style::Style;

use super::device::Device;
use super::edits::FileWatcher;
use super::layout::Needs;
use super::live::Live;
use super::mouse::Drag;
use super::panes::{Kind, Link, Panes};
use super::popups::{Help, PaneList, Picker};
use super::prompt::{HistorySearch, LABEL, Prompt};
use super::screen::Screen;
use super::search::Search;
use super::status::Status;
use super::theme;
use crate::commands::{Command, Console, Input, Line, LineKind, Piece, Reply, Role};
use crate::debugger::{Debugger, Listener};
use crate::host::Place;
use crate::project::list_instruction;
use crate::source::{Error, Result, Severity, last_part};
use crate::vm::Time;

/// How often signals are looked for while nothing happens.
const TICK: Duration = Duration::from_millis(100);

/// How often an attached game is listened to.
const GAME_CHECKS: Duration = Duration::from_millis(25);

/// How often the disk is looked at for edits.
const EDIT_CHECKS: Duration = Duration::from_millis(500);

/// Keys that come in a burst are handled before the next frame is drawn, but for no longer than this.
const LONGEST_BURST: Duration = Duration::from_millis(16);

/// How many lines of a long reply are shown above the one that matters.
const CONTEXT_ROWS: usize = 5;

pub struct App<D> {
    pub console: Console,
    pub device: D,
    pub screen: Screen,
    pub panes: Panes,
    pub prompt: Prompt,
    pub mode: Mode,
    /// Shown in place of the hints, until the next key.
    pub notice: Option<(String, Style)>,
    /// What was last searched for, in lower case.
    pub query: String,
    /// Whether the matches of `query` are marked.
    pub marks_matches: bool,
    pub watcher: FileWatcher,
    /// Where the latest reply starts in the output, until a frame has made room for it.
    pub reply_start: Option<usize>,
    /// The last key was a digit that picked an option from the prompt.
    pub has_just_picked: bool,
    /// The last key was a `q` that would have lost a playthrough.
    pub has_asked_to_quit: bool,
    /// The border that the mouse holds.
    pub drag: Option<Drag>,
    pub is_done: bool,
    /// Set when commands have run since the panes were updated.
    pending_update: Option<Update>,
    /// What was typed while a command ran.
    typed: VecDeque<Event>,
}

#[derive(Default)]
struct Update {
    /// The time or the selected frame has changed.
    moved: bool,
}

/// Where keys go.
pub enum Mode {
    Prompt,
    /// To the pane in focus.
    Keys,
    Search(Search),
    /// Searching what was typed before.
    History(HistorySearch),
    /// Each popup knows whether it was opened from the prompt.
    Help(Help, bool),
    Picker(Picker, bool),
    Panes(PaneList, bool),
}

impl Mode {
    /// Whether letters go into a field, and are no single keys.
    pub fn is_typing(&self) -> bool {
        !matches!(self, Self::Keys | Self::Help(..) | Self::Panes(..))
    }
}

/// How much a command says.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verbosity {
    /// The command and its reply go to the output.
    Full,
    /// A key stood for it: the panes show what it did, and the output stays the script's.
    Quiet,
}

impl<D: Device> App<D> {
    pub fn new(mut console: Console, device: D, history: Vec<String>, colour: bool) -> Self {
        console.debugger.track_changes();
        let is_story = console.debugger.game().language().tells_stories();
        let arrangement = device.arrangement(is_story);
        Self {
            screen: Screen::new(Needs::new(is_story, &arrangement), arrangement, Status::of(&console), colour),
            console,
            device,
            panes: Panes::default(),
            prompt: Prompt::new(history),
            mode: Mode::Prompt,
            notice: None,
            query: String::new(),
            marks_matches: false,
            watcher: FileWatcher::default(),
            reply_start: None,
            has_just_picked: false,
            has_asked_to_quit: false,
            drag: None,
            is_done: false,
            pending_update: Some(Update { moved: true }),
            typed: VecDeque::new(),
        }
    }

    /// Comes to the first pause, and runs the commands that were given in advance.
    pub fn open(&mut self, commands: &[Input]) -> Result<()> {
        let project = self.console.debugger.project();
        for warning in project.warnings.iter().chain(&project.missing) {
            let link = warning.place.as_ref().map(|(source, range)| {
                Link::Place(Place::line(source.name(), source, source.position(range.start as u32).line).into())
            });
            let label = if warning.severity == Severity::Note {
                ("note: ", theme::QUIET)
            } else {
                ("warning: ", theme::WARNING)
            };
            self.panes.output.add_reply(&[label, (&warning.brief(), theme::PLAIN)], link);
        }
        let reply = self.with_listener(Console::open)?;
        self.show_reply(&reply, Verbosity::Full);
        for command in commands {
            self.execute_input(command);
        }
        if self.notice.is_none() && self.screen.arrangement.hidden.contains(&Kind::Source) {
            self.refuse("Source is hidden, as you left it. F3 lists the panes.");
        }
        self.console.is_attended = true;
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
    pub fn take_event(&mut self, timeout: Duration) -> io::Result<bool> {
        if self.is_done {
            return Ok(false);
        }
        self.update_panes();
        let event = self.typed.pop_front().map_or_else(|| self.device.next_event(timeout), |event| Ok(Some(event)))?;
        event.map_or(Ok(false), |event| self.handle(event))
    }

    /// Runs what was typed. False if it was rejected.
    pub fn execute_input(&mut self, input: &Input) -> bool {
        self.execute(Some(&input.text), |console, listener| {
            console.execute(&input.text, listener).map_err(|error| input.locate(error))
        })
    }

    /// Does what an empty line at the prompt does.
    pub fn repeat_command(&mut self) {
        self.execute(None, |console, listener| console.execute("", listener));
    }

    /// For a key or a click. Only a command whose reply is meant to be read goes to the output.
    pub fn run_command(&mut self, command: Command) {
        let echo = match &command {
            Command::Ask(query) => Some(query.echo(&self.console.debugger)),
            Command::Reload => Some("reload".into()),
            _ => None,
        };
        self.execute(echo.as_deref(), |console, listener| console.run(command, listener));
    }

    /// Goes to the moment, or else shows the source, that the selected row of the output tells of.
    pub fn follow_link(&mut self) {
        let Some((row, link)) = self.panes.output.selection() else {
            return self.refuse("This row tells of no moment.");
        };
        let time = match link {
            Link::Place(place) => {
                self.panes.source.show(Some(*place));
                return self.focus_source();
            }
            Link::Time(time) | Link::Shown(time) if time > *self.console.debugger.timeline().end() => {
                return self.refuse("That moment is no longer part of the run.");
            }
            Link::Time(time) => Ok(time),
            Link::Shown(time) => {
                self.with_listener(|console, listener| console.debugger.time_of_showing(time, listener))
            }
        };
        match time {
            Ok(time) => self.run_command(Command::Goto(time)),
            Err(error) => self.refuse(error.brief()),
        }
        self.panes.output.select_again(row);
    }

    /// Also gives the source back the rows that a long reply had taken.
    pub fn focus_source(&mut self) {
        (self.mode, self.screen.needs.focus, self.screen.needs.reply_rows) = (Mode::Keys, Kind::Source, 0);
    }

    pub fn inform(&mut self, text: impl Into<String>) {
        self.notice = Some((text.into(), theme::PLAIN));
    }

    /// Says why a key cannot act.
    pub fn refuse(&mut self, cause: impl Into<String>) {
        self.notice = Some((cause.into(), theme::ATTENTION));
    }

    /// Returns when there is something new to draw.
    fn wait(&mut self) -> io::Result<()> {
        let mut checked = Instant::now();
        while !self.follow_game() && !self.take_event(if self.console.is_attached() { GAME_CHECKS } else { TICK })? {
            if checked.elapsed() >= EDIT_CHECKS {
                checked = Instant::now();
                if self.watcher.check() {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Says whether an attached game has sent anything.
    fn follow_game(&mut self) -> bool {
        let follow = |console: &mut Console, listener: &mut dyn Listener| console.follow(Duration::ZERO, listener);
        let Some(reply) = self.console.is_attached().then(|| self.with_listener(follow)).flatten() else {
            return false;
        };
        // Someone who is reading the output keeps their place in it, unless there is a message to show.
        let is_reading = matches!(self.mode, Mode::Keys) && self.screen.needs.focus == Kind::Output;
        if !reply.lines.is_empty() || reply.changed_run || (reply.moved && !is_reading) {
            self.show_reply(&reply, Verbosity::Full);
        }
        self.pending_update.get_or_insert_default().moved |= reply.moved;
        true
    }

    /// `echo` is the text to show above the reply. With none, the reply stays out of the output.
    fn execute(
        &mut self,
        echo: Option<&str>,
        run: impl FnOnce(&mut Console, &mut dyn Listener) -> Result<Reply>,
    ) -> bool {
        if self.is_done {
            return false;
        }
        let verbosity = if echo.is_some() { Verbosity::Full } else { Verbosity::Quiet };
        if let Some(text) = echo {
            self.echo(text);
        }
        let selection = |debugger: &Debugger| (debugger.selected_thread(), debugger.selected_frame());
        let selected = selection(&self.console.debugger);
        let result = self.with_listener(run);
        match &result {
            Ok(reply) => {
                self.show_reply(reply, verbosity);
                self.is_done = reply.quit;
            }
            Err(error) if verbosity == Verbosity::Quiet => self.refuse(error.brief()),
            Err(error) => self.show_error(error),
        }
        let moved = result.as_ref().is_ok_and(|reply| reply.moved);
        self.pending_update.get_or_insert_default().moved |= moved || selected != selection(&self.console.debugger);
        result.is_ok()
    }

    /// Starts a reply with what was typed.
    pub fn echo(&mut self, command: &str) {
        self.panes.output.follow();
        self.reply_start = Some(self.panes.output.len());
        let now = Link::Time(self.console.debugger.time());
        self.panes.output.add_reply(&[(LABEL, theme::QUIET), (command, theme::STRONG)], Some(now));
    }

    fn with_listener<T>(&mut self, act: impl FnOnce(&mut Console, &mut dyn Listener) -> T) -> T {
        let mut live = Live::new(&mut self.device, &mut self.screen, &mut self.panes.output, &mut self.typed);
        let result = act(&mut self.console, &mut live);
        live.show_logs(self.console.debugger.time());
        self.screen.status = Status::of(&self.console);
        result
    }

    fn show_reply(&mut self, reply: &Reply, verbosity: Verbosity) {
        let (debugger, output) = (&self.console.debugger, &mut self.panes.output);
        output.drop_ahead(if reply.changed_run { Time::MAX } else { debugger.time() });
        if reply.moved {
            output.follow();
            (self.reply_start, self.screen.needs.reply_rows) = (None, 0);
            if reply.by_instruction
                && !debugger.game().vm().has_ended()
                && self.screen.layout.slots.iter().any(|slot| slot.behind() == Some(Kind::Bytecode))
            {
                let next = list_instruction(debugger.game(), debugger.game().vm().pc());
                self.notice = Some((format!("Next: {}  {}", next.mnemonic, next.operands), theme::STRONG));
            }
        } else if verbosity == Verbosity::Quiet {
            self.notice = reply.lines.first().map(|line| (line.text(), theme::PLAIN));
            return;
        }
        let widths = reply.lines.iter().filter(|_| reply.has_columns).map(Line::width);
        self.screen.needs.reply_columns = widths.max().unwrap_or(0).min(1000) as u16;
        // The status line and the source already describe a plain stop.
        let is_plain = debugger.stop().is_plain();
        let shown = reply.lines.iter().filter(|line| match line.kind {
            LineKind::Excerpt => false,
            LineKind::Note => true,
            _ if !reply.moved => true,
            LineKind::Display => self.screen.layout.slot_of(Kind::Watches).is_none(),
            LineKind::Hint => !is_plain,
            LineKind::Text => !is_plain || verbosity == Verbosity::Full,
        });
        for line in shown {
            let pieces: Vec<_> = line.pieces.iter().map(|piece| styled(piece, debugger)).collect();
            let link = match (line.time, &line.place) {
                (None, Some(place)) if !reply.moved => Link::Place(place.clone().into()),
                (time, _) => Link::Time(time.unwrap_or(debugger.time())),
            };
            match reply.moved && line.kind != LineKind::Note {
                true => output.add_report(&pieces, debugger.time()),
                false => output.add_reply(&pieces, Some(link)),
            }
        }
        if let Some(skipped) = reply.focus.and_then(|line| line.checked_sub(CONTEXT_ROWS)) {
            self.reply_start = self.reply_start.map(|start| start + 1 + skipped);
        }
        // The script's output may have scrolled a note out of view, so the footer repeats it.
        if let Some(note) = reply.lines.iter().find(|line| line.kind == LineKind::Note).filter(|_| reply.moved) {
            self.notice = Some((note.text(), theme::WARNING));
        }
    }

    pub fn show_error(&mut self, error: &Error) {
        let link = Link::Time(self.console.debugger.time());
        for (index, diagnostic) in error.diagnostics.iter().enumerate() {
            if index > 0 {
                self.panes.output.add_reply(&[], Some(link.clone()));
            }
            for (row, line) in diagnostic.render(false).lines().enumerate() {
                let style =
                    if row == 0 && diagnostic.severity == Severity::Error { theme::ERROR } else { theme::PLAIN };
                self.panes.output.add_reply(&[(line, style)], Some(link.clone()));
            }
        }
    }

    /// Updates the panes, once for a whole file of commands.
    pub fn update_panes(&mut self) {
        let Some(Update { moved }) = self.pending_update.take() else { return };
        self.panes.update(&mut self.console.debugger, moved);
        self.watcher.follow(&self.console.debugger);
        // A menu must not wait behind another pane.
        let is_waiting = self.console.debugger.game().vm().at_menu() || self.panes.options.offers_starts();
        if moved && is_waiting && self.screen.needs.focus == Kind::Breakpoints {
            self.screen.needs.focus = Kind::Options;
        }
    }
}

/// A place loses its folders if the name of its file is enough: rows are short here.
fn styled<'a>(piece: &'a Piece, debugger: &Debugger) -> (&'a str, Style) {
    let short = last_part(&piece.text);
    let is_enough = || short.rsplit_once(':').is_some_and(|(file, _)| debugger.code().file(file).is_ok());
    (if piece.role == Role::Place && is_enough() { short } else { &piece.text }, theme::role(piece.role))
}
