//! Moving backward: replaying windows of the past with the same things armed, and taking the last stop.

use std::ops::Range;

use super::breakpoints::Breakpoints;
use super::cursor::{Interruptible, ReplayCursor};
use super::statements::Statements;
use super::{Debugger, Hit, HitKind, Listener, Motion, Reason, Stop};
use crate::host::Input;
use crate::vm::{Tick, Time};

/// A time at which a move may stop: for its hits, or because the statement that a step seeks starts there.
struct Candidate {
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
            Motion::Step => (origin, Statements::of_thread(frames)),
            Motion::Next => (origin, Statements::outside(&frames[..frames.len().min(self.frame + 1)])),
            Motion::Finish => {
                // A conversation's outermost frame was called by its start.
                let mut earlier = self.timeline.inputs[..self.head.applied].iter().rev();
                let start = earlier.find(|made| matches!(made.input, Input::Start { .. }) && made.time < now);
                let call = frames.get(self.frame).map_or(0, |frame| frame.born.saturating_sub(1));
                (call.max(start.map_or(0, |start| start.time)), Statements::None)
            }
        };
        self.remember_state();
        let cursor = ReplayCursor::new(&mut self.game, &mut self.code, &mut self.timeline, listener);
        let found = last_stop(cursor, &mut self.points, floor.max(origin), statements);
        self.arrive(found, listener);
    }

    pub(super) fn goto_past(&mut self, time: Time, listener: &mut dyn Listener) {
        self.arrive(Ok((time.max(self.timeline.origin()), Vec::new())), listener);
    }

    pub(super) fn goto_past_tick(&mut self, tick: Tick, listener: &mut dyn Listener) {
        let found = self.replay_cursor(listener).start_of_tick(tick);
        self.arrive(found.map(|time| (time, Vec::new())), listener);
    }

    fn arrive(&mut self, found: Interruptible<(Time, Vec<Hit>)>, listener: &mut dyn Listener) {
        let Ok(hits) = found.and_then(|(time, hits)| self.seek(time, listener).map(|()| hits)) else {
            return self.finish_move(Stop::new(Reason::Interrupted));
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
        self.finish_move(Stop { hits, backward: true, ..Stop::new(reason) });
    }
}

/// Finds the latest stop, no earlier than `floor`. Counts the hits that it passes, latest first.
fn last_stop(
    mut cursor: ReplayCursor,
    points: &mut Breakpoints,
    floor: Time,
    mut sought: Statements,
) -> Interruptible<(Time, Vec<Hit>)> {
    let (now, mut end) = (cursor.now, cursor.now);
    loop {
        let start = sought.since().clamp(floor.min(end), end);
        let found = cursor.search(start..end, 16, |cursor, window| {
            for Candidate { time, hits, is_statement } in scan(cursor, points, window, &sought, now)?.into_iter().rev()
            {
                let hits = points.count_hits(hits, cursor.listener);
                if hits.iter().all(|hit| matches!(hit.kind, HitKind::Write(_))) && !hits.is_empty() && !is_statement {
                    return before_write(cursor, points, time, hits, floor).map(Some);
                } else if is_statement || !hits.is_empty() {
                    return Ok(Some((time, hits)));
                }
            }
            Ok(None)
        })?;
        if found.is_some() || start <= floor {
            return Ok(found.unwrap_or((floor, Vec::new())));
        }
        // The first call of a thread leads back to the thread that made it.
        cursor.seek(start - 1)?;
        (sought, end) = (sought.again(cursor.vm().frames()), start);
    }
}

/// A write stops at the start of its statement, unless that would pass another hit.
fn before_write(
    cursor: &mut ReplayCursor,
    points: &mut Breakpoints,
    write: Time,
    mut hits: Vec<Hit>,
    floor: Time,
) -> Interruptible<(Time, Vec<Hit>)> {
    let Some(start) = cursor.statement_start(write)?.filter(|&start| start >= floor) else {
        return Ok((write, hits));
    };
    let passed = scan(cursor, points, start..write, &Statements::None, write)?;
    let at_start = |candidate: &Candidate| {
        candidate.time == start && !candidate.hits.iter().any(|hit| matches!(hit.kind, HitKind::Write(_)))
    };
    if !passed.iter().all(at_start) {
        return Ok((write, hits));
    }
    hits.extend(points.count_hits(passed.into_iter().flat_map(|candidate| candidate.hits).collect(), cursor.listener));
    Ok((start, hits))
}

/// Replays a window, and gives what might stop a move, earliest first. Events count if they come before `limit`.
fn scan(
    cursor: &mut ReplayCursor,
    points: &mut Breakpoints,
    window: Range<Time>,
    sought: &Statements,
    limit: Time,
) -> Interruptible<Vec<Candidate>> {
    cursor.seek(window.start)?;
    points.arm(cursor.game, Vec::new());
    let mut candidates = Vec::new();
    while cursor.time() < window.end {
        let hits = points.hits_here(cursor.game, cursor.listener);
        add_candidate(
            points,
            &mut candidates,
            Candidate { time: cursor.time(), hits, is_statement: cursor.is_at(sought) },
        );
        if !cursor.run_towards(sought, window.end)? {
            break;
        }
        let (game, last_pause, inputs, listener) = cursor.parts();
        let hits = points.hits_of_writes(game, last_pause, inputs, listener);
        add_candidate(points, &mut candidates, Candidate { time: cursor.time() - 1, hits, is_statement: false });
        if cursor.time() < limit {
            let hits = points.hits_of_events(cursor.game, cursor.listener);
            add_candidate(points, &mut candidates, Candidate { time: cursor.time(), hits, is_statement: false });
        }
    }
    Ok(candidates)
}

/// Adds a candidate. One that is sure to stop the move replaces all earlier ones.
fn add_candidate(points: &Breakpoints, candidates: &mut Vec<Candidate>, mut new: Candidate) {
    if new.hits.is_empty() && !new.is_statement {
        return;
    }
    if let Some(same) = candidates.pop_if(|last| last.time == new.time) {
        new.hits.splice(0..0, same.hits);
        new.is_statement |= same.is_statement;
    }
    if new.is_statement || new.hits.iter().any(|hit| points.would_stop(hit)) {
        candidates.clear();
    }
    candidates.push(new);
}
