//! What happens while a command runs: the script's output, a sign of progress, and Ctrl-C.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar};
use signal_hook::consts::SIGINT;
use signal_hook::flag;

use super::Streams;
use crate::debugger::{Listener, Progress};
use crate::host::Entry;
use crate::vm::{Output, Time};

/// A command that has been silent this long shows that it is still at work.
const SPINNER_DELAY: Duration = Duration::from_millis(500);

/// Polls can come every few instructions, and reading the clock costs as much as several.
const BETWEEN_CLOCK_READS: Time = 1 << 16;

pub struct Interrupts {
    pressed: Arc<AtomicBool>,
    fatal: Arc<AtomicBool>,
}

impl Interrupts {
    /// From now on, Ctrl-C stops the running command and not the process.
    pub fn catch() -> io::Result<Self> {
        let interrupts = Self { pressed: Arc::default(), fatal: Arc::default() };
        flag::register_conditional_default(SIGINT, interrupts.fatal.clone())?;
        flag::register(SIGINT, interrupts.pressed.clone())?;
        Ok(interrupts)
    }

    pub fn was_pressed(&self) -> bool {
        self.pressed.load(Relaxed)
    }

    /// Lets Ctrl-C end the process meanwhile: nothing else would get the user out of a wait on a pipe.
    pub fn while_fatal<T>(&self, wait: impl FnOnce() -> T) -> T {
        self.fatal.store(true, Relaxed);
        let result = wait();
        self.fatal.store(false, Relaxed);
        result
    }
}

/// Listens to one command.
pub struct Printer<'a> {
    streams: &'a mut Streams,
    pressed: &'a AtomicBool,
    /// Output that fails, as into a closed pipe, interrupts the command.
    written: io::Result<()>,
    spinner: Option<ProgressBar>,
    /// None if something was printed since the clock was last read.
    silent_since: Option<Instant>,
    clock_read_at: Time,
}

impl<'a> Printer<'a> {
    pub fn new(streams: &'a mut Streams, interrupts: &'a Interrupts) -> Self {
        let pressed = &interrupts.pressed;
        pressed.store(false, Relaxed);
        Self { streams, pressed, written: Ok(()), spinner: None, silent_since: None, clock_read_at: 0 }
    }

    /// Tells whether Ctrl-C was pressed.
    pub fn finish(mut self) -> io::Result<bool> {
        let pressed = self.pressed.load(Relaxed);
        // The terminal has echoed `^C`, and the reply should not follow it on that line.
        self.write(|streams| if pressed && streams.err.terminal { streams.complain("") } else { Ok(()) });
        self.written.map(|()| pressed)
    }

    fn write(&mut self, print: impl FnOnce(&mut Streams) -> io::Result<()>) {
        if let Some(spinner) = self.spinner.take() {
            spinner.finish_and_clear();
        }
        self.silent_since = None;
        if self.written.is_ok() {
            self.written = print(self.streams);
        }
    }

    fn show(&mut self, progress: Progress) {
        if self.silent_since.get_or_insert_with(Instant::now).elapsed() < SPINNER_DELAY || self.written.is_err() {
            return;
        }
        self.written = self.streams.flush();
        if self.streams.err.terminal {
            let doing = match progress {
                Progress::Running(time) => format!("Running: time {}", HumanCount(time)),
                Progress::Searching { at, from } => {
                    format!("Searching the past: time {} of {}", HumanCount(at), HumanCount(from))
                }
                Progress::Exploring { states } => format!("Trying choices: {} states", HumanCount(states as u64)),
                Progress::Evaluating => "Evaluating".into(),
            };
            let spinner = self.spinner.get_or_insert_with(ProgressBar::new_spinner);
            spinner.set_message(format!("{doing}. Ctrl-C interrupts."));
            spinner.inc(1);
        }
    }
}

impl Listener for Printer<'_> {
    fn output(&mut self, entry: &Entry) {
        self.write(|streams| streams.show(entry));
    }

    fn log(&mut self, text: &str) {
        self.write(|streams| streams.print_text(text));
    }

    fn warn(&mut self, text: &str) {
        self.write(|streams| streams.show(&Entry { time: 0, place: None, output: Output::notice(text) }));
    }

    fn poll(&mut self, progress: Progress) -> bool {
        match progress {
            Progress::Running(time) | Progress::Searching { at: time, .. } => {
                if time.abs_diff(self.clock_read_at) >= BETWEEN_CLOCK_READS {
                    self.clock_read_at = time;
                    self.show(progress);
                }
            }
            Progress::Evaluating | Progress::Exploring { .. } => self.show(progress),
        }
        self.written.is_err() || self.pressed.load(Relaxed)
    }
}
