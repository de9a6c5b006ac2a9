//! What happens while the program runs: its output goes to the editor, and requests are looked for.

use std::time::{Duration, Instant};

use super::connection::Connection;
use super::protocol::{Category, Event};
use crate::debugger::{Listener, Progress};
use crate::host::Entry;

/// A step is over well before this, so requests that follow it closely find the program stopped.
const BETWEEN_EXCHANGES: Duration = Duration::from_millis(50);

/// Nobody can pause a hover or a watch, so they give up by themselves.
const EVALUATION_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Live<'a, 'connection> {
    connection: &'a mut Connection<'connection>,
    next_exchange: Instant,
    deadline: Option<Instant>,
    /// If the work lasts, the editor is told that the program runs.
    shows_running: bool,
    has_requests: bool,
    is_interrupted: bool,
}

impl<'a, 'connection> Live<'a, 'connection> {
    /// For a move or a command. If it lasts, the editor shows it as running, and so offers to pause it.
    pub fn new(connection: &'a mut Connection<'connection>) -> Self {
        let next_exchange = Instant::now() + BETWEEN_EXCHANGES;
        Self {
            connection,
            next_exchange,
            deadline: None,
            shows_running: true,
            has_requests: false,
            is_interrupted: false,
        }
    }

    pub fn with_deadline(connection: &'a mut Connection<'connection>) -> Self {
        Self { deadline: Some(Instant::now() + EVALUATION_TIMEOUT), ..Self::in_background(connection) }
    }

    pub fn in_background(connection: &'a mut Connection<'connection>) -> Self {
        Self { shows_running: false, ..Self::new(connection) }
    }

    /// Whether a request such as `pause` has ended the work, and not only paused it.
    pub fn was_interrupted(&self) -> bool {
        self.is_interrupted
    }
}

impl Listener for Live<'_, '_> {
    fn output(&mut self, entry: &Entry) {
        self.connection
            .send_event(Event::line(if entry.is_log() { Category::Stderr } else { Category::Stdout }, &entry.text()));
    }

    fn log(&mut self, text: &str) {
        self.connection.send_event(Event::line(Category::Console, text));
    }

    fn warn(&mut self, text: &str) {
        // An editor evaluates whatever is under the pointer, and its watches at every stop.
        if self.deadline.is_none() {
            self.connection.send_event(Event::line(Category::Stderr, &format!("warning: {text}")));
        }
    }

    fn poll(&mut self, _: Progress) -> bool {
        let now = Instant::now();
        if now >= self.next_exchange {
            if self.shows_running {
                self.connection.report_running();
            }
            self.connection.exchange(Duration::ZERO);
            self.has_requests = self.connection.has_requests();
            self.is_interrupted = self.connection.interrupts() || self.deadline.is_some_and(|deadline| now >= deadline);
            self.next_exchange = Instant::now() + BETWEEN_EXCHANGES;
        }
        self.is_interrupted
    }

    fn wants_a_turn(&self) -> bool {
        self.has_requests
    }
}
