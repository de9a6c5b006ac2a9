//! The screen while a command runs: it hears the script, draws now and then, and looks for Ctrl-C.

use std::collections::VecDeque;
use std::io;
use std::time::{Duration, Instant};

use crossterm::event::Event;

use super::device::Device;
use super::keys::{self, Action};
use super::panes::{Kind, Output};
use super::screen::Screen;
use super::status::hint_row;
use super::theme;
use crate::debugger::{Listener, Progress};
use crate::host::Entry;
use crate::vm::Time;

/// A step is over well before this, so holding its key shows no flicker of "running".
const FRAME: Duration = Duration::from_millis(60);

pub struct Live<'a> {
    device: &'a mut dyn Device,
    screen: &'a mut Screen,
    output: &'a mut Output,
    /// Keys wait here until the command is done.
    typed: &'a mut VecDeque<Event>,
    /// The texts of logpoints. They come with no time, so they wait here until the next event gives one.
    logs: Vec<String>,
    next_frame: Instant,
    frames: usize,
    is_interrupted: bool,
}

impl<'a> Live<'a> {
    pub fn new(
        device: &'a mut dyn Device,
        screen: &'a mut Screen,
        output: &'a mut Output,
        typed: &'a mut VecDeque<Event>,
    ) -> Self {
        let next_frame = Instant::now() + FRAME;
        Self { device, screen, output, typed, logs: Vec::new(), next_frame, frames: 0, is_interrupted: false }
    }

    pub fn show_logs(&mut self, time: Time) {
        self.logs
            .drain(..)
            .for_each(|text| self.output.add_report(&[("◇ ", theme::BREAKPOINT), (&text, theme::PLAIN)], time));
    }

    fn refresh(&mut self, progress: Progress) -> io::Result<()> {
        while let Some(event) = self.device.next_event(Duration::ZERO)? {
            match action_of(&event) {
                Some(Action::Suspend) => self.device.suspend()?,
                Some(Action::Interrupt) => {
                    self.is_interrupted = true;
                    // An impatient second F5 must not undo the interrupt.
                    self.typed.retain(|event| !matches!(action_of(event), Some(Action::Move(..))));
                    return Ok(());
                }
                action => {
                    self.is_interrupted |= action == Some(Action::Quit);
                    self.typed.push_back(event);
                }
            }
        }
        let (screen, output) = (&mut *self.screen, &mut *self.output);
        screen.status.advance(progress, self.frames);
        if self.frames == 0 {
            // The panes still show the state from before the run.
            screen.views.values_mut().flat_map(|view| &mut view.rows).for_each(|row| row.fade());
            (screen.prompt, screen.caret, screen.popup) = Default::default();
        }
        self.frames += 1;
        self.device.draw(&mut |frame| {
            screen.arrange(frame.area().as_size());
            if let Some(room) = screen.layout.slot_of(Kind::Output).map(|slot| screen.room(slot)) {
                screen.views.insert(Kind::Output, output.view(room));
            }
            let hint = keys::hint(Action::Interrupt, true);
            screen.footer = hint_row(hint.iter().map(|(key, word)| (key.as_str(), *word)), screen.line_width());
            screen.paint(frame);
        })
    }
}

impl Listener for Live<'_> {
    fn output(&mut self, entry: &Entry) {
        self.show_logs(entry.time);
        self.output.add_entry(entry);
    }

    fn log(&mut self, text: &str) {
        self.logs.push(text.into());
    }

    fn warn(&mut self, text: &str) {
        self.output.add_reply(&[("warning: ", theme::WARNING), (text, theme::PLAIN)], None);
    }

    fn rewind(&mut self, from: Time) {
        self.output.rewind(from);
    }

    fn poll(&mut self, progress: Progress) -> bool {
        if let Progress::Running(time) = progress {
            self.show_logs(time);
        }
        if !self.is_interrupted && Instant::now() >= self.next_frame {
            // A terminal that has failed will fail again in the main loop, which reports it.
            self.is_interrupted |= self.refresh(progress).is_err();
            self.next_frame = Instant::now() + FRAME;
        }
        self.is_interrupted
    }
}

fn action_of(event: &Event) -> Option<Action> {
    keys::action(&event.as_key_press_event()?, true)
}
