//! Following a game as it is played.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::{Console, Reply, traces};
use crate::debugger::Listener;
use crate::project::{Attachment, Playing, Playtest, Recipe};
use crate::source::{Error, Result};
use crate::trace::{Feed, FeedEvent, Trace};

/// How long the game's events are read at a stretch, before the front end gets to handle its input.
const TURN: Duration = Duration::from_millis(30);

/// As a game connects, events with no longer gaps than this are taken to be its past.
const BACKLOG_GAP: Duration = Duration::from_millis(50);
const LONGEST_BACKLOG: Duration = Duration::from_secs(3);

pub struct Attached {
    feed: Feed,
    trace: Rc<RefCell<Trace>>,
    received: String,
    /// A game is connected; or of a file, there is more to read.
    is_sending: bool,
    /// What to tell the user.
    notes: Vec<String>,
    /// The notes so far. Each is given once, since its cause may recur.
    told: Vec<String>,
    /// The line of the latest part that could not be opened.
    refused: u32,
    /// The user has opened an earlier part.
    pub(super) is_in_earlier_part: bool,
    /// Breakpoints also stop in what the game had sent before the console was opened.
    pub stops_in_backlog: bool,
}

impl Attached {
    pub fn new(feed: Feed, name: &Path) -> Self {
        let (received, is_sending, notes, told, refused, is_in_earlier_part) = Default::default();
        Self {
            feed,
            trace: Rc::new(Trace::growing(name).into()),
            received,
            is_sending,
            notes,
            told,
            refused,
            is_in_earlier_part,
            stops_in_backlog: false,
        }
    }

    pub fn trace(&self) -> Rc<RefCell<Trace>> {
        self.trace.clone()
    }

    /// Tells the user what is being waited for.
    pub fn greeting(&self) -> String {
        let name = &self.trace.borrow().name;
        match self.feed.port {
            Some(port) => format!("Listening on 127.0.0.1:{port}. Start the game with its recorder sending there."),
            None if name.exists() => format!("Following {}.", name.display()),
            None => format!("Waiting for a game to write {}, which is not there yet.", name.display()),
        }
    }

    /// Reads the sources. To be called before waiting, so that a wrong name is found before the game is started.
    pub fn playtest(&self, sources: Vec<PathBuf>, host: Attachment) -> Result<Rc<Playtest>> {
        let playing = Some(Playing { trace: Some(self.trace()), ..Playing::default() });
        let playtest = Playtest::named_in(&Recipe { paths: sources, host, playing, ..Recipe::default() }, None)?;
        playtest.ok_or_else(|| Error::usage("there is nothing to attach to"))
    }

    pub(super) fn received(&self) -> &str {
        &self.received
    }

    /// Blocks until there is a program, and with `all`, until the game has gone. `warn` hears of what is dropped.
    pub fn wait(&mut self, all: bool, mut warn: impl FnMut(&str)) -> Result<()> {
        while !self.poll(Duration::from_secs(1), all, &mut warn)? {}
        // A game may have kept a long past for a debugger that came late. One that never pauses is joined all the same.
        let deadline = Instant::now() + LONGEST_BACKLOG;
        while !all && self.feed.port.is_some() && Instant::now() < deadline && self.take_in(BACKLOG_GAP, false) {}
        Ok(())
    }

    /// One round of [`Attached::wait`], for a caller with other things to do. True once the wait is over.
    pub fn poll(&mut self, timeout: Duration, all: bool, mut warn: impl FnMut(&str)) -> Result<bool> {
        // What a file holds already is the past, and not to be followed line by line.
        let all = all || self.feed.port.is_none();
        self.take_in(timeout, all);
        let trace = self.trace.borrow();
        // Another game may connect, but no other file will come.
        if self.feed.port.is_none() && trace.parts.is_empty() && !self.notes.is_empty() {
            let no_trace =
                Error::script(trace.at(1, "this is no trace")).help("a game writes one through `scriptdbg recorder`");
            return Err(trace.damage.clone().unwrap_or(no_trace));
        }
        self.notes.drain(..).for_each(|note| warn(&note));
        Ok(trace.parts.last().is_some_and(|last| last.line > self.refused) && !(all && self.is_sending))
    }

    /// Notes that a part cannot be opened, and says whether another game may yet connect.
    pub fn refuse(&mut self, part: usize) -> bool {
        self.refused = self.trace.borrow().parts[part].line;
        self.feed.port.is_some()
    }

    /// Reads what has come, and says whether anything had. With `until_idle`, it stops when the sender does.
    fn take_in(&mut self, timeout: Duration, until_idle: bool) -> bool {
        let (mut timeout, mut deadline) = (timeout, None);
        while let Some(news) = self.feed.next(std::mem::take(&mut timeout)) {
            match news {
                FeedEvent::Lines(lines) if lines.is_empty() => continue,
                FeedEvent::Lines(lines) => {
                    self.trace.borrow_mut().push(&lines);
                    self.received += &lines;
                    self.is_sending = true;
                }
                FeedEvent::Began => self.is_sending = true,
                FeedEvent::Idle => self.is_sending = false,
                FeedEvent::Dropped(what) => self.tell(format!("Dropped {what}.")),
            }
            if *deadline.get_or_insert(Instant::now() + TURN) < Instant::now() || (until_idle && !self.is_sending) {
                break;
            }
        }
        let damage =
            self.trace.borrow().damage.as_ref().map(|damage| format!("Dropped the rest: {}", damage.message()));
        damage.into_iter().for_each(|damage| self.tell(damage));
        deadline.is_some()
    }

    fn tell(&mut self, note: String) {
        /// Bounds the notes that a faulty sender can cause.
        const MOST: usize = 100;
        if !self.told.contains(&note) && self.told.len() < MOST {
            self.told.push(note.clone());
            self.notes.push(note);
        }
    }

    fn has_game(&self) -> bool {
        self.is_sending || self.feed.port.is_none()
    }

    pub(super) fn status(&self, has_begun: bool) -> &'static str {
        match () {
            _ if !self.has_game() => "the game has gone; waiting for another",
            _ if !has_begun => "waiting for a conversation",
            _ => "following the game",
        }
    }
}

impl Console {
    pub fn attach(&mut self, attached: Attached) {
        self.attached = Some(attached);
    }

    pub fn is_attached(&self) -> bool {
        self.attached.is_some()
    }

    /// Whether we stand where the game does, and move as it does.
    pub fn is_following(&self) -> bool {
        let debugger = &self.debugger;
        let is_there = debugger.stop().ends_trace && debugger.is_on_trace() && !debugger.project().reruns_trace();
        is_there && self.attached.as_ref().is_some_and(|attached| !attached.is_in_earlier_part)
    }

    /// Whether more may come from the game that we follow.
    pub fn awaits_game(&self) -> bool {
        self.is_caught_up() && self.attached.as_ref().is_some_and(Attached::has_game)
    }

    /// Whether we follow, and the replay has come as far as the trace.
    pub fn is_caught_up(&self) -> bool {
        self.is_following() && self.debugger.playthrough().is_some_and(|playthrough| playthrough.is_whole)
    }

    /// Takes in what has come, and goes along if we are following. None if nothing has.
    pub fn follow(&mut self, timeout: Duration, listener: &mut dyn Listener) -> Option<Reply> {
        self.receive(timeout, false, listener)
    }

    /// As [`Console::follow`], for a program that is paused: it stays where it is, and the game gets ahead.
    pub fn receive_in_place(&mut self, listener: &mut dyn Listener) -> Option<Reply> {
        self.receive(Duration::ZERO, true, listener)
    }

    fn receive(&mut self, timeout: Duration, stays: bool, listener: &mut dyn Listener) -> Option<Reply> {
        let attached = self.attached.as_mut()?;
        attached.take_in(timeout, false).then_some(())?;
        let (mut notes, has_game) = (std::mem::take(&mut attached.notes), attached.has_game());
        let said = self.debugger.playthrough().map_or(0, |playthrough| playthrough.errors.len());
        let (was_following, later) = (self.is_following() && !stays, self.later_part());
        let is_last = !has_game || later.is_some();
        let mut reply = Reply::default();
        if !self.debugger.is_superseded() {
            reply.moved = self.debugger.follow_trace(is_last, stays, listener);
            let errors =
                self.debugger.playthrough().into_iter().flat_map(|playthrough| playthrough.errors.iter().skip(said));
            reply.lines.extend(errors.flat_map(|error| traces::lines(self, error)));
        }
        match later {
            Some(part) if self.debugger.is_superseded() || (was_following && self.is_following()) => {
                notes.extend(self.switch_to(part, listener).unwrap_or_else(|error| vec![error.brief()]));
                (reply.moved, reply.changed_run) = (true, true);
            }
            Some(part) => {
                let note = format!("The game has gone on to part {} of the trace. `goto end` follows it.", part + 1);
                self.attached.iter_mut().for_each(|attached| attached.tell(note.clone()));
                notes.extend(self.attached.iter_mut().flat_map(|attached| attached.notes.drain(..)));
            }
            None => {}
        }
        // A move that only keeps up with the game needs no report besides the transcript.
        if reply.moved && !self.is_caught_up() {
            reply.lines.extend(self.report_stop(false, listener).lines);
        }
        Some(reply.after_notes(notes))
    }

    /// `goto end`.
    pub(super) fn follow_again(&mut self, listener: &mut dyn Listener) -> Result<Reply> {
        self.attached.iter_mut().for_each(|attached| attached.is_in_earlier_part = false);
        let own = traces::part_of(&self.debugger).filter(|_| self.debugger.project().reruns_trace());
        let Some(part) = self.later_part().or(own) else {
            // A part that was parked has not kept up.
            self.debugger.follow_trace(!self.attached.as_ref().is_some_and(Attached::has_game), false, listener);
            self.debugger.rejoin_trace(listener);
            return Ok(self.report_stop(false, listener));
        };
        let notes = self.open_part(part, None, listener)?;
        self.debugger.rejoin_trace(listener);
        Ok(Reply { changed_run: true, ..self.report_stop(false, listener).after_notes(notes) })
    }

    /// The last part, if it is not the open one and is worth going to.
    fn later_part(&self) -> Option<usize> {
        let (playtest, open) = self.debugger.project().playtest.as_ref()?;
        let trace = playtest.trace();
        let worth = |at: &usize| trace.parts[*at].conversations > 0 || self.debugger.is_superseded();
        let last = (*open..trace.parts.len()).rev().find(worth)?;
        let is_new = last > *open || self.debugger.is_superseded();
        (is_new && trace.parts[last].line != self.attached.as_ref()?.refused).then_some(last)
    }

    /// Opens a part and plays it from its start, so that breakpoints stop in it.
    fn switch_to(&mut self, part: usize, listener: &mut dyn Listener) -> Result<Vec<String>> {
        let mut notes = self.open_part(part, None, listener).inspect_err(|_| {
            self.attached.as_mut().map(|attached| attached.refuse(part));
        })?;
        self.debugger.play_trace(listener);
        notes.extend((part > 0).then(|| format!("This is part {} of the trace. `part {part}` goes back.", part + 1)));
        Ok(notes)
    }
}
