//! Finding the writes to a place, by replaying with a watch on it.

use std::collections::VecDeque;
use std::ops::Range;

use super::races::LostUpdate;
use super::readings::{Reading, spelled};
use super::statement::{self, Statement};
use crate::debugger::Change;
use crate::debugger::cursor::{FIRST_WINDOW, Interruptible, Pause, ReplayCursor};
use crate::debugger::timeline::LEAST_INTERVAL;
use crate::host::{Giver, Input};
use crate::vm::{Location, Pc, Time, Watch, Write};

pub struct Why {
    /// What the expression gives now.
    pub value: String,
    pub cause: Cause,
    /// The later write that made the expression mean this place, as `a = b` does for `a[0]`.
    pub rebinding: Option<Written>,
    pub lost_update: Option<LostUpdate>,
}

pub enum Cause {
    /// It has its default, or the value that it was declared with.
    Never,
    Given(Giver),
    /// The place began with its value: as an argument, or in a literal.
    Born(Statement),
    /// An argument, with the call that passed it.
    Passed(Statement),
    Written(Written, Option<Statement>),
}

/// As a [`Cause`], without the statement.
pub enum Source {
    Never,
    Given(Giver),
    Born(Time, Pc),
    Written(Written),
}

pub struct Written {
    /// Going to this time stands just before the write; for an edit, just after.
    pub time: Time,
    pub change: Change,
    /// None if the script itself wrote it.
    pub edit: Option<Edit>,
}

#[derive(Clone, PartialEq)]
pub enum Edit {
    /// What was typed.
    Prompt(String),
    /// A write by the game, with its line in the trace if it came from one.
    Game(Option<u32>),
}

/// A search for the last write to a place. Any number of them share one replay of the past.
pub struct Search {
    pub watch: Watch,
    /// Writes into what the place holds do not count.
    is_exact: bool,
    /// What is still to be looked at, the edits at both ends included. None once it is over.
    left: Option<Range<Time>>,
    length: Time,
    /// The end of `left` after the last skip, so that skipping is not tried there again.
    skipped_to: Option<Time>,
    /// The time just after the write, and the index of the input if an edit made it.
    pub found: Option<(Time, Option<usize>)>,
}

impl Search {
    /// Searches back from a time, for as long as the place has existed.
    pub fn new(cursor: &ReplayCursor, watch: Watch, before: Time) -> Self {
        let left = Some(watch.location.born().max(cursor.origin()).min(before)..before);
        Self { watch, is_exact: false, left, length: FIRST_WINDOW, skipped_to: None, found: None }
    }

    pub fn exact(cursor: &ReplayCursor, watch: Watch, before: Time) -> Self {
        Self { is_exact: true, ..Self::new(cursor, watch, before) }
    }

    pub fn is_over(&self) -> bool {
        self.left.is_none()
    }

    /// Replays one window for the searches whose remaining time ends latest. Once they reach the end of another's, they
    /// go on together.
    pub fn narrow(cursor: &mut ReplayCursor, searches: &mut [&mut Self]) -> Interruptible<()> {
        let end_of = |search: &Self| search.left.as_ref().map(|left| left.end);
        let end = loop {
            let Some(end) = searches.iter().filter_map(|search| end_of(search)).max() else { return Ok(()) };
            match searches.iter_mut().find(|search| end_of(search) == Some(end) && search.skipped_to != Some(end)) {
                Some(search) => search.skip(cursor)?,
                None => break end,
            }
        };
        let next = searches.iter().filter_map(|search| end_of(search)).filter(|&other| other < end).max();
        let mut due: Vec<_> = searches.iter_mut().filter(|search| end_of(search) == Some(end)).collect();
        let length = due.iter().map(|search| search.length).min().unwrap_or(FIRST_WINDOW);
        let floor = due.iter().filter_map(|search| search.left.as_ref()).map(|left| left.start).min();
        let start = cursor.window_start(end, length).max(floor.max(next).unwrap_or(0)).min(end);
        let watches = due.iter().map(|search| search.watch.clone()).collect();
        scan_writes(cursor, watches, start..end, |cursor, write, input| {
            let search = &mut due[write.watch];
            if !search.is_exact || write.location == search.watch.location {
                search.found = Some((cursor.time(), input));
            }
        })?;
        for search in due {
            let floor = search.left.take().map(|left| left.start);
            search.left = floor.filter(|&floor| search.found.is_none() && floor < start).map(|floor| floor..start);
            search.length = search.length.saturating_mul(16);
        }
        Ok(())
    }

    /// Passes over the times at which nothing can have written the place.
    fn skip(&mut self, cursor: &mut ReplayCursor) -> Interruptible<()> {
        let Some(left) = &mut self.left else { return Ok(()) };
        let since = cursor.unwritten_since(&self.watch, self.is_exact, left.end)?.max(left.start);
        if since < left.end {
            // A stamp may be late by a run or two of the fast loop, and seeking there twice would cost more than one
            // longer window.
            (left.end, self.length) = (since, LEAST_INTERVAL / 4);
        }
        self.skipped_to = Some(left.end);
        Ok(())
    }

    pub fn finish(cursor: &mut ReplayCursor, searches: &mut [&mut Self]) -> Interruptible<()> {
        while !searches.iter().all(|search| search.is_over()) {
            Self::narrow(cursor, searches)?;
        }
        Ok(())
    }

    /// The search must be over.
    pub fn source(&self, cursor: &mut ReplayCursor, name: &str) -> Interruptible<Source> {
        Ok(match self.written(cursor, name)? {
            Some((written, _)) => Source::Written(written),
            None if let Some(giver) = giver_of(cursor, &self.watch.location) => Source::Given(giver),
            None if let Some(time) = birth(cursor, &self.watch.location) => {
                cursor.seek(time)?;
                Source::Born(time, cursor.vm().pc())
            }
            None => Source::Never,
        })
    }

    /// Replays the write that was found, to describe it: doing that for each write on the way would cost too much. Also
    /// says whether it [rebinds](Write::rebinds).
    pub fn written(&self, cursor: &mut ReplayCursor, name: &str) -> Interruptible<Option<(Written, bool)>> {
        let Some((after, by)) = self.found else { return Ok(None) };
        let (start, mut found) = (if by.is_some() { after } else { after - 1 }, None);
        scan_writes(cursor, vec![self.watch.clone()], start..after, |cursor, write, input| {
            if !self.is_exact || write.location == self.watch.location {
                found = Some((written(cursor, name, &self.watch.location, write, input), write.rebinds));
            }
        })?;
        Ok(found)
    }
}

fn last_write(
    cursor: &mut ReplayCursor,
    name: &str,
    watch: Watch,
    before: Time,
) -> Interruptible<Option<(Written, bool)>> {
    let mut search = Search::new(cursor, watch, before);
    Search::finish(cursor, &mut [&mut search])?;
    search.written(cursor, name)
}

/// Why a place has its present value, and the later write that made `expression` mean that place.
pub fn cause(cursor: &mut ReplayCursor, expression: &str, watch: &Watch) -> Interruptible<(Cause, Option<Written>)> {
    let location = &watch.location;
    let (found, rebinding) = match last_write(cursor, expression, watch.clone(), cursor.now)? {
        Some((rebinding, true)) => {
            let before = last_write(cursor, expression, location.clone().into(), rebinding.time)?;
            (before.map(|(written, _)| written), Some(rebinding))
        }
        last => (last.map(|(written, _)| written), None),
    };
    let cause = match found {
        Some(written) if written.edit.is_some() => Cause::Written(written, None),
        Some(written) => {
            let statement = statement::with_causes(cursor, written.time)?;
            Cause::Written(written, Some(statement))
        }
        None if let Some(giver) = giver_of(cursor, location) => Cause::Given(giver),
        None if let Some(time) = birth(cursor, location) => {
            let statement = statement::with_causes(cursor, time)?;
            if matches!(location, Location::Slot { .. }) { Cause::Passed(statement) } else { Cause::Born(statement) }
        }
        None => Cause::Never,
    };
    // A statement that makes an array and stores it is told of once.
    let began = rebinding.as_ref().map(|later| cursor.statement_start(later.time)).transpose()?.flatten();
    let is_told = match &cause {
        Cause::Born(statement) | Cause::Written(_, Some(statement)) => Some(statement.time) == began,
        _ => false,
    };
    Ok((cause, rebinding.filter(|later| later.edit.is_some() || !is_told)))
}

/// Where each value came from that was read at a time.
pub fn sources(cursor: &mut ReplayCursor, readings: &[Reading], time: Time) -> Interruptible<Vec<Source>> {
    let search = |reading: &Reading| Search::exact(cursor, reading.location.clone().into(), time);
    let mut searches: Vec<_> = readings.iter().map(search).collect();
    Search::finish(cursor, &mut searches.iter_mut().collect::<Vec<_>>())?;
    searches.iter().zip(readings).map(|(search, reading)| search.source(cursor, &reading.name)).collect()
}

fn giver_of(cursor: &ReplayCursor, location: &Location) -> Option<Giver> {
    if let Location::Global(global) = *location { cursor.game.giver_of(global) } else { None }
}

/// The time of the instruction that created a place with its value: a call, or one that made an object.
fn birth(cursor: &ReplayCursor, location: &Location) -> Option<Time> {
    match *location {
        _ if location.born() <= cursor.origin() => None,
        Location::Slot { call, routine, slot } => {
            call.called_at().filter(|_| (slot as usize) < cursor.vm().image().routine(routine).parameters.len())
        }
        _ => Some(location.born()),
    }
}

pub fn history(cursor: &mut ReplayCursor, expression: &str, watch: &Watch) -> Interruptible<(usize, Vec<Written>)> {
    /// More than anyone reads, and few enough to hold in memory.
    const MOST: usize = 100_000;
    let born = if watch.has_path() { 0 } else { watch.location.born() };
    let (mut dropped, mut writes) = (0, VecDeque::new());
    scan_writes(
        cursor,
        vec![watch.clone()],
        born.max(cursor.origin()).min(cursor.now)..cursor.now,
        |cursor, write, input| {
            if writes.len() == MOST {
                dropped += usize::from(writes.pop_front().is_some());
            }
            writes.push_back(written(cursor, expression, &watch.location, write, input));
        },
    )?;
    Ok((dropped, writes.into()))
}

/// Calls `each` for every watched write in a window, with the index of the input if an edit made it.
pub fn scan_writes(
    cursor: &mut ReplayCursor,
    watches: Vec<Watch>,
    window: Range<Time>,
    mut each: impl FnMut(&ReplayCursor, &Write, Option<usize>),
) -> Interruptible<()> {
    cursor.scan(window, (Vec::new(), watches), |cursor, pause| {
        match pause {
            Pause::BeforeEdits => cursor.last_pause().writes.iter().for_each(|write| each(cursor, write, None)),
            Pause::AfterEdits => {
                cursor.last_pause().edits.iter().for_each(|(input, write)| each(cursor, write, Some(*input)))
            }
        }
        true
    })
}

pub fn written(
    cursor: &ReplayCursor,
    expression: &str,
    location: &Location,
    write: &Write,
    input: Option<usize>,
) -> Written {
    let edit = input.map(|input| Edit::of(cursor, input));
    let (time, pc) =
        if edit.is_some() { (cursor.time(), cursor.vm().pc()) } else { (cursor.time() - 1, cursor.last_pause().pc) };
    Written { time, change: Change::new(cursor.game, expression, location, write, pc), edit }
}

impl Edit {
    pub(super) fn of(cursor: &ReplayCursor, input: usize) -> Self {
        let recorded = &cursor.timeline().inputs[input];
        match &recorded.input {
            Input::Edit { text, .. } => Self::Prompt(text.clone()),
            _ => Self::Game(recorded.traced),
        }
    }
}

/// The write since `time` that gave a place its present value, if that differs from what was `read` then.
pub fn change_since(cursor: &mut ReplayCursor, read: &Reading, time: Time) -> Interruptible<Option<Written>> {
    let held = |cursor: &ReplayCursor| {
        cursor.vm().peek(&read.location).map(|value| spelled(cursor.game, &read.location, value))
    };
    cursor.seek(cursor.now)?;
    let Some(now) = held(cursor).filter(|now| *now != read.value) else { return Ok(None) };
    // A window that starts with that value need not be replayed.
    cursor
        .search(time..cursor.now, 1 << 20, |cursor, window| {
            cursor.seek_before_edits(window.start)?;
            let mut last = None;
            if held(cursor).as_ref() != Some(&now) {
                scan_writes(cursor, vec![read.location.clone().into()], window, |cursor, write, input| {
                    if write.location == read.location && write.old != write.new {
                        last = Some((cursor.time(), input));
                    }
                })?;
            }
            Search { found: last, ..Search::exact(cursor, read.location.clone().into(), time) }
                .written(cursor, &read.name)
        })
        .map(|found| {
            found.map(|(written, _)| Written { change: Change { new: now.clone(), ..written.change }, ..written })
        })
}
