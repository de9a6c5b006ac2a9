//! Moving backward: replaying windows of the past with the same things armed, and taking the last stop.

use std::ops::Range;

use super::replay::Travel;
use super::{Debugger, Hit, HitKind, Listener, Motion, Reason, Stop};
use crate::host::{Halt, Input};
use crate::source::Result;
use crate::vm::Time;

/// What a search of the past looks for.
struct Search {
    /// The earliest time that it may give.
    floor: Time,
    statements: Statements,
    /// Hits count if they come before this time.
    hits_before: Time,
}

enum Statements {
    None,
    Any,
    /// Those that are not inside a call that has ended since. Holds the birth of each frame that has not.
    Outside(Vec<Time>),
}

/// A time at which a move may stop: for its hits, or with none, because it is the statement sought.
struct Sighting {
    time: Time,
    hits: Vec<Hit>,
    is_statement: bool,
}

impl Debugger {
    pub fn backward(&mut self, motion: Motion, listener: &mut dyn Listener) {
        let (now, origin, frames) = (self.time(), self.timeline.origin(), self.game.vm().frames());
        let (floor, statements) = match motion {
            Motion::Continue => (origin, Statements::None),
            Motion::Instruction => (now.saturating_sub(1), Statements::None),
            Motion::Step => (origin, Statements::Any),
            Motion::Next => {
                (origin, Statements::Outside(frames.iter().take(self.frame + 1).map(|frame| frame.born).collect()))
            }
            Motion::Finish => {
                // A conversation's outermost frame was called by its start.
                let mut earlier = self.timeline.inputs[..self.applied].iter().rev();
                let start = earlier.find(|made| matches!(made.input, Input::Start { .. }) && made.time < now);
                let call = frames.get(self.frame).map_or(0, |frame| frame.born.saturating_sub(1));
                (call.max(start.map_or(0, |start| start.time)), Statements::None)
            }
        };
        self.remember_state();
        let found = self.last_stop(Search { floor: floor.max(origin), statements, hits_before: now }, listener);
        self.arrive(found, listener);
    }

    pub(super) fn goto_past(&mut self, time: Time, listener: &mut dyn Listener) {
        self.arrive(Ok((time.max(self.timeline.origin()), Vec::new())), listener);
    }

    fn arrive(&mut self, found: Travel<(Time, Vec<Hit>)>, listener: &mut dyn Listener) {
        let Ok(hits) = found.and_then(|(time, hits)| self.seek(time, listener).map(|()| hits)) else {
            self.go_home();
            return self.land(Stop::new(Reason::Interrupted));
        };
        self.arrive_backward(hits, listener);
    }

    /// Ends a move that has come here from a later time.
    pub(super) fn arrive_backward(&mut self, hits: Vec<Hit>, listener: &mut dyn Listener) {
        let time = self.time();
        let reason = match hits.is_empty() {
            false => Reason::Hit,
            true if time == self.timeline.origin() => Reason::Start,
            true => Reason::Step,
        };
        listener.rewind(time + 1);
        (self.menu_shown, self.resume) = (self.game.vm().at_menu().then_some(time), None);
        self.land(Stop { hits, backward: true, ..Stop::new(reason) });
    }

    /// Counts the hits that it passes, latest first.
    fn last_stop(&mut self, search: Search, listener: &mut dyn Listener) -> Travel<(Time, Vec<Hit>)> {
        let steps = !matches!(search.statements, Statements::None);
        let found = self.search_past(search.floor..search.hits_before, steps, |this, window| {
            for Sighting { time, hits, is_statement } in this.scan(window, &search, listener)?.into_iter().rev() {
                let hits = this.count_hits(hits, listener);
                if hits.iter().all(|hit| matches!(hit.kind, HitKind::Write(_))) && !hits.is_empty() && !is_statement {
                    return this.before_write(time, hits, search.floor, listener).map(Some);
                } else if is_statement || !hits.is_empty() {
                    return Ok(Some((time, hits)));
                }
            }
            Ok(None)
        })?;
        Ok(found.unwrap_or((search.floor, Vec::new())))
    }

    /// A write stops at the start of its statement, unless that would pass another hit.
    fn before_write(
        &mut self,
        write: Time,
        mut hits: Vec<Hit>,
        floor: Time,
        listener: &mut dyn Listener,
    ) -> Travel<(Time, Vec<Hit>)> {
        let Some(start) = self.statement_start(write, listener)?.filter(|&start| start >= floor) else {
            return Ok((write, hits));
        };
        let search = Search { floor, statements: Statements::None, hits_before: write };
        let passed = self.scan(start..write, &search, listener)?;
        let at_start = |sighting: &Sighting| {
            sighting.time == start && !sighting.hits.iter().any(|hit| matches!(hit.kind, HitKind::Write(_)))
        };
        if !passed.iter().all(at_start) {
            return Ok((write, hits));
        }
        hits.extend(self.count_hits(passed.into_iter().flat_map(|sighting| sighting.hits).collect(), listener));
        Ok((start, hits))
    }

    /// When the statement began that showed an entry of the transcript, or when its menu waited. It does not move.
    pub fn time_of_showing(&mut self, shown: Time, listener: &mut dyn Listener) -> Result<Time> {
        let last = shown.saturating_sub(1).max(self.timeline.origin());
        let found = self.seek(last, listener).and_then(|()| match self.game.vm().at_menu() {
            true => Ok(None),
            false => self.statement_start(last, listener),
        });
        self.go_home();
        Ok(found?.unwrap_or(last))
    }

    /// When the statement began that the instruction at a time belongs to.
    pub(super) fn statement_start(&mut self, time: Time, listener: &mut dyn Listener) -> Travel<Option<Time>> {
        self.seek_before_edits(time, listener)?;
        self.statement_start_here(listener)
    }

    /// The same, for a search that has come to that time already.
    pub(super) fn statement_start_here(&mut self, listener: &mut dyn Listener) -> Travel<Option<Time>> {
        let time = self.time();
        if self.code.is_statement(self.game.vm().pc()) && !self.game.vm().has_ended() {
            return Ok(Some(time));
        }
        let births = self.game.vm().frames().iter().map(|frame| frame.born).collect();
        let search = Search { floor: self.timeline.origin(), statements: Statements::Outside(births), hits_before: 0 };
        self.search_past(search.floor..time, true, |this, window| {
            Ok(this.scan(window, &search, listener)?.last().map(|sighting| sighting.time))
        })
    }

    /// Replays a window, and gives what might stop a move, earliest first.
    fn scan(&mut self, window: Range<Time>, search: &Search, listener: &mut dyn Listener) -> Travel<Vec<Sighting>> {
        let Range { start, end } = window;
        self.seek(start, listener)?;
        if search.hits_before > start {
            self.arm(Vec::new())
        } else {
            self.arm_only(&[], None)
        }
        let mut sightings = Vec::new();
        while self.time() < end {
            let (now, skip) = (self.time(), self.call_to_skip(&search.statements));
            let is_statement = skip == Some(0) && self.code.is_statement(self.game.vm().pc());
            let hits = self.hits_here(listener);
            self.sight(&mut sightings, Sighting { time: now, hits, is_statement });
            self.poll_search(listener)?;
            self.game.pause_at_depth(skip.unwrap_or(0));
            if self.run_leg(if skip == Some(0) { now + 1 } else { end }) != Halt::Paused {
                break;
            }
            let hits = self.hits_of_writes(listener);
            self.sight(&mut sightings, Sighting { time: self.time() - 1, hits, is_statement: false });
            if self.time() < search.hits_before {
                let hits = self.hits_of_events(listener);
                self.sight(&mut sightings, Sighting { time: self.time(), hits, is_statement: false });
            }
        }
        Ok(sightings)
    }

    /// None if statements are not sought; 0 if one here would do; else the depth to run back out to.
    fn call_to_skip(&self, statements: &Statements) -> Option<usize> {
        match statements {
            Statements::None => None,
            Statements::Any => Some(0),
            Statements::Outside(births) => {
                let lasting = births.partition_point(|&born| born <= self.time()).max(1);
                Some((lasting..self.game.vm().depth()).find(|&callee| self.is_frame_visible(callee - 1)).unwrap_or(0))
            }
        }
    }

    /// Adds a sighting. One that is sure to stop the move makes all before it needless.
    fn sight(&self, sightings: &mut Vec<Sighting>, mut new: Sighting) {
        if new.hits.is_empty() && !new.is_statement {
            return;
        }
        if let Some(same) = sightings.pop_if(|last| last.time == new.time) {
            new.hits.splice(0..0, same.hits);
            new.is_statement |= same.is_statement;
        }
        if new.is_statement || new.hits.iter().any(|hit| self.would_stop(hit)) {
            sightings.clear();
        }
        sightings.push(new);
    }
}
