//! Finding the writes to a place, by replaying with a watch on it. Neither search moves.

use std::collections::VecDeque;
use std::ops::Range;

use super::replay::{Interrupted, Travel};
use super::{Change, Debugger, Listener, Statement};
use crate::host::{Giver, Halt, Input};
use crate::source::{Error, Result};
use crate::vm::{Location, Time, Watch, Write};

pub struct Why {
    /// What the expression gives now.
    pub value: String,
    pub cause: Cause,
    /// The later write that made the expression mean this place, as `a = b` does for `a[0]`.
    pub rebinding: Option<Written>,
}

pub enum Cause {
    /// It has its default, or the value that it was declared with.
    Never,
    Given(Giver),
    /// It came to be with its value: as an argument, or in a literal.
    Born(Statement),
    Written(Written, Option<Statement>),
}

pub struct Written {
    /// Going to this time stands just before the write; for an edit, just after.
    pub time: Time,
    pub change: Change,
    /// None if the script itself wrote it.
    pub edit: Option<Edit>,
}

pub enum Edit {
    /// What was typed.
    Prompt(String),
    /// With its line, if a trace tells of it.
    Game(Option<u32>),
}

impl From<Interrupted> for Error {
    fn from(_: Interrupted) -> Self {
        Error::script("the search was interrupted")
    }
}

impl Debugger {
    /// The write that gave a variable, an element or a field its value.
    pub fn why(&mut self, expression: &str, listener: &mut dyn Listener) -> Result<Why> {
        let (watch, value) = self.locate(expression)?;
        let found = self.cause(expression, &watch, listener);
        self.go_home();
        let (cause, rebinding) = found?;
        Ok(Why { value, cause, rebinding })
    }

    /// Every write so far, oldest first, after the number of older ones that are left out.
    pub fn history(&mut self, expression: &str, listener: &mut dyn Listener) -> Result<(usize, Vec<Written>)> {
        /// More than anyone reads, and few enough to hold in memory.
        const MOST: usize = 100_000;
        let (watch, _) = self.locate(expression)?;
        let (mut dropped, mut writes) = (0, VecDeque::new());
        let scanned = self.scan_writes(&watch, self.first_time(&watch), self.time(), listener, |this, write, input| {
            if writes.len() == MOST {
                dropped += usize::from(writes.pop_front().is_some());
            }
            writes.push_back(this.written(expression, &watch.location, write, input));
        });
        self.go_home();
        scanned?;
        Ok((dropped, writes.into()))
    }

    fn first_time(&self, watch: &Watch) -> Time {
        let born = if watch.has_way() { 0 } else { watch.location.born() };
        born.max(self.timeline.origin()).min(self.time())
    }

    fn cause(
        &mut self,
        expression: &str,
        watch: &Watch,
        listener: &mut dyn Listener,
    ) -> Travel<(Cause, Option<Written>)> {
        let (location, place) = (&watch.location, Watch::from(watch.location.clone()));
        let giver = if let Location::Global(global) = *location { self.game.giver_of(global) } else { None };
        let is_parameter = self.is_parameter(location);
        let (first, now) = (self.first_time(&place), self.time());
        let (found, rebinding) = match self.last_write(expression, watch, first..now, listener)? {
            Some((rebinding, true)) => {
                let before =
                    self.last_write(expression, &place, first.min(rebinding.time)..rebinding.time, listener)?;
                (before.map(|(written, _)| written), Some(rebinding))
            }
            last => (last.map(|(written, _)| written), None),
        };
        let cause = match found {
            Some(written) if written.edit.is_some() => Cause::Written(written, None),
            Some(written) => {
                let statement = self.statement_up_to(written.time, listener)?;
                Cause::Written(written, Some(statement))
            }
            None if let Some(giver) = giver => Cause::Given(giver),
            None if location.born() <= self.timeline.origin() => Cause::Never,
            None if is_parameter => Cause::Born(self.statement_up_to(location.born() - 1, listener)?),
            None if location.owner().is_some() => Cause::Born(self.statement_up_to(location.born(), listener)?),
            None => Cause::Never,
        };
        // A statement that makes an array and stores it is told of once.
        let began = rebinding.as_ref().map(|later| self.statement_start(later.time, listener)).transpose()?.flatten();
        let is_told = match &cause {
            Cause::Born(statement) | Cause::Written(_, Some(statement)) => Some(statement.time) == began,
            _ => false,
        };
        Ok((cause, rebinding.filter(|later| later.edit.is_some() || !is_told)))
    }

    /// Also says whether it [rebinds](Write::rebinds).
    fn last_write(
        &mut self,
        expression: &str,
        watch: &Watch,
        within: Range<Time>,
        listener: &mut dyn Listener,
    ) -> Travel<Option<(Written, bool)>> {
        // Spelling out each write would cost more than finding it, so only the last is.
        let last = self.search_past(within, false, |this, window| {
            let mut last = None;
            this.scan_writes(watch, window.start, window.end, listener, |this, _, input| {
                last = Some((this.time(), input))
            })?;
            Ok(last)
        })?;
        let Some((after, by)) = last else { return Ok(None) };
        let (start, mut found) = (if by.is_some() { after } else { after - 1 }, None);
        self.scan_writes(watch, start, after, listener, |this, write, input| {
            found = Some((this.written(expression, &watch.location, write, input), write.rebinds));
        })?;
        Ok(found)
    }

    fn is_parameter(&self, location: &Location) -> bool {
        matches!(*location, Location::Slot { routine, slot, .. } if (slot as usize) < self.game.vm().image().routine(routine).parameters.len())
    }

    /// Replays from `start` to `end`, the edits at both included. `each` is also given an edit's input.
    fn scan_writes(
        &mut self,
        watch: &Watch,
        start: Time,
        end: Time,
        listener: &mut dyn Listener,
        mut each: impl FnMut(&Self, &Write, Option<usize>),
    ) -> Travel<()> {
        self.seek_before_edits(start, listener)?;
        self.arm_only(&[], Some(watch.clone()));
        self.leg.writes.clear();
        loop {
            self.leg.writes.iter().for_each(|write| each(self, write, None));
            self.settle();
            self.leg.edits.iter().for_each(|(input, write)| each(self, write, Some(*input)));
            self.poll_search(listener)?;
            if self.time() >= end || self.advance(end) != Halt::Paused {
                return Ok(());
            }
        }
    }

    fn written(&self, expression: &str, location: &Location, write: &Write, input: Option<usize>) -> Written {
        let edit = input.map(|input| match &self.timeline.inputs[input].input {
            Input::Edit { text, .. } => Edit::Prompt(text.clone()),
            _ => Edit::Game(self.timeline.inputs[input].traced),
        });
        let (time, pc) =
            if edit.is_some() { (self.time(), self.game.vm().pc()) } else { (self.time() - 1, self.leg.pc) };
        Written { time, change: self.change(expression, location, write, pc), edit }
    }
}
