//! What happens while the program runs: its output goes to the editor, and requests are looked for.

use std::time::{Duration, Instant};

use super::link::Link;
use super::protocol::{Category, Event};
use crate::debugger::{Listener, Progress};
use crate::host::Entry;

/// A step is over well before this, so requests that follow it closely find the program stopped.
const BETWEEN_EXCHANGES: Duration = Duration::from_millis(50);

/// Nobody can pause a hover or a watch, so they give up by themselves.
const LONGEST_LOOK: Duration = Duration::from_secs(2);

pub struct Live<'a, 'link> {
    link: &'a mut Link<'link>,
    next_exchange: Instant,
    deadline: Option<Instant>,
    is_awaited: bool,
    is_interrupted: bool,
}

impl<'a, 'link> Live<'a, 'link> {
    /// For a move or a command. If it lasts, the editor shows it as running, and so offers to pause it.
    pub fn new(link: &'a mut Link<'link>) -> Self {
        let next_exchange = Instant::now() + BETWEEN_EXCHANGES;
        Self { link, next_exchange, deadline: None, is_awaited: false, is_interrupted: false }
    }

    pub fn for_a_look(link: &'a mut Link<'link>) -> Self {
        Self { deadline: Some(Instant::now() + LONGEST_LOOK), ..Self::new(link) }
    }

    /// Whether the editor asked for an end, and not only for a turn.
    pub fn was_interrupted(&self) -> bool {
        self.is_interrupted
    }
}

impl Listener for Live<'_, '_> {
    fn output(&mut self, entry: &Entry) {
        self.link.tell(Event::line(if entry.is_log() { Category::Stderr } else { Category::Stdout }, &entry.text()));
    }

    fn log(&mut self, text: &str) {
        self.link.tell(Event::line(Category::Console, text));
    }

    fn warn(&mut self, text: &str) {
        // An editor evaluates whatever is under the pointer, and its watches at every stop.
        if self.deadline.is_none() {
            self.link.tell(Event::line(Category::Stderr, &format!("warning: {text}")));
        }
    }

    fn poll(&mut self, _: Progress) -> bool {
        let now = Instant::now();
        if now >= self.next_exchange {
            if self.deadline.is_none() {
                self.link.tell_running();
            }
            self.link.exchange();
            self.is_awaited = self.link.is_awaited();
            self.is_interrupted = self.link.is_urgent() || self.deadline.is_some_and(|deadline| now >= deadline);
            self.next_exchange = Instant::now() + BETWEEN_EXCHANGES;
        }
        self.is_interrupted
    }

    fn wants_a_turn(&self) -> bool {
        self.is_awaited
    }
}
