//! Naming a moment of a run in a way that outlasts an edit of the source, as a time does not.

use serde::{Deserialize, Serialize};

use crate::debugger::cursor::{Interrupted, Interruptible, ReplayCursor};
use crate::debugger::{Debugger, Listener, Progress, Target};
use crate::host::{Halt, Input, Recorded};
use crate::vm::{Pc, Time, Value, Vm};

/// A position, counted from the input before it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Anchor {
    #[default]
    Here,
    /// The next menu, question, error or end.
    Halt,
    /// The end, and nothing before it: a conversation is not cut off unless it was the first time.
    End,
    /// Where the trace ends.
    Trace,
    /// The `visit`th time that the `nth` statement of a line is about to run; among threads, for an entity of one name.
    Statement {
        at: Target,
        nth: usize,
        visit: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        entity: Option<String>,
    },
}

/// A time, and what finds it again in another build.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Moment {
    /// How many inputs lie behind it.
    pub applied: usize,
    pub time: Time,
    pub anchor: Anchor,
}

impl Debugger {
    pub(super) fn moment(&mut self, time: Time, listener: &mut dyn Listener) -> Interruptible<Moment> {
        let applied = self.timeline.inputs.partition_point(|input| input.done() <= time);
        let since = self.timeline.inputs[..applied].last().map_or(self.timeline.origin(), Recorded::done);
        Ok(Moment { applied, time, anchor: self.anchor(since, time, false, listener)? })
    }

    /// The anchor for a time, where `since` is the time just after the input before it. It is
    /// [`Anchor::End`] only if it `may_be_end`.
    pub(super) fn anchor(
        &mut self,
        since: Time,
        time: Time,
        may_be_end: bool,
        listener: &mut dyn Listener,
    ) -> Interruptible<Anchor> {
        if self.playthrough().is_some_and(|trace| trace.end == time && since <= time) && self.has_whole_trace() {
            return Ok(Anchor::Trace);
        } else if time <= since {
            return Ok(Anchor::Here);
        }
        let mut cursor = self.replay_cursor(listener);
        cursor.seek_before_edits(time)?;
        // The next anchor is counted from here, and a game may have made thousands.
        cursor.keep_snapshot(time);
        if cursor.vm().has_ended() && may_be_end {
            return Ok(Anchor::End);
        } else if cursor.vm().has_ended() || cursor.vm().at_menu() || waits_here(&cursor) {
            return Ok(Anchor::Halt);
        }
        let mut within = time;
        while let Some(start) = cursor.statement_start(within)?.filter(|&start| start >= since) {
            cursor.seek_before_edits(start)?;
            let pc = cursor.vm().pc();
            if let Some((at, nth)) = line_of(&cursor, pc) {
                let entity = acting_entity(cursor.vm()).filter(|_| cursor.vm().image().idles).map(String::from);
                let mut visit = 1;
                cursor.visits(&[pc], since..start, |cursor| visit += u64::from(is_acting(cursor.vm(), &entity)))?;
                return Ok(Anchor::Statement { at, nth, visit, entity });
            }
            // Code that was typed or computed is in no file, so the statement that called it stands in.
            let Some(call) = cursor.vm().call().called_at() else { break };
            within = call;
        }
        Ok(Anchor::Here)
    }

    fn statement_at(&self, at: &Target, nth: usize) -> Option<Pc> {
        let Target::Line { file, line, text } = at else { return None };
        let file = self.code.file(file).ok().filter(|found| !self.is_another_file(file, &found.name))?;
        let statements = file.statements_from(file.follow(*line, text));
        statements.get(nth).or(statements.last()).map(|statement| statement.pc)
    }

    /// Runs in silence to an anchor. False if the program halts, or `limit` comes, before it gets there.
    pub(super) fn reach(&mut self, anchor: &Anchor, limit: Time, listener: &mut dyn Listener) -> Interruptible<bool> {
        let (mut visits, mut site, mut searched) = (0, None, 0);
        self.points.arm_only(&mut self.game, &[]);
        loop {
            match anchor {
                Anchor::Here => return Ok(true),
                Anchor::Trace => return self.reach_end_of_trace(limit, listener),
                Anchor::Halt | Anchor::End => {}
                Anchor::Statement { at, nth, visit, entity } => {
                    // Its file may be loaded on the way.
                    if site.is_none() && std::mem::replace(&mut searched, self.code.files().len()) != searched {
                        site = self.statement_at(at, *nth);
                        self.points.arm_only(&mut self.game, site.as_slice());
                    }
                    let vm = self.game.vm();
                    visits += u64::from(site == Some(vm.pc()) && !vm.has_ended() && is_acting(vm, entity));
                    if visits >= *visit {
                        return Ok(true);
                    }
                }
            }
            if self.time() >= limit {
                let is_awaited = self.timeline.inputs.get(self.head.applied).is_some_and(|input| input.time == limit);
                return Ok(*anchor == Anchor::Halt && (is_awaited || !self.run_quietly(0, listener)?));
            }
            if !self.run_quietly(limit, listener)? {
                return Ok(*anchor == Anchor::Halt || (*anchor == Anchor::End && self.game.vm().has_ended()));
            }
        }
    }

    /// Runs to the next pause and discards the output. Says whether any instruction ran.
    pub(super) fn run_quietly(&mut self, until: Time, listener: &mut dyn Listener) -> Interruptible<bool> {
        let moved = self.run_to_pause(until) == Halt::Paused;
        self.head.discard_outputs(&mut self.game);
        if listener.poll(Progress::Running(self.time())) { Err(Interrupted) } else { Ok(moved) }
    }
}

/// Whether the program halts here by itself, and not for what an edit or a jump at this time did.
fn waits_here(cursor: &ReplayCursor) -> bool {
    let (now, timeline) = (cursor.time(), cursor.timeline());
    let here = || cursor.inputs().1.iter().take_while(|input| input.time == now);
    let blocked = timeline.blocked.as_ref().filter(|_| now == timeline.furthest);
    let is_asking = matches!(blocked, Some(Halt::Needs(_))) || here().any(|input| !input.input.is_instant());
    let jumps = here().any(|input| matches!(input.input, Input::Jump { .. }));
    if is_asking { !jumps } else { blocked.is_some() && here().next().is_none() }
}

/// The name of the outermost `this`.
fn acting_entity(vm: &Vm) -> Option<&str> {
    vm.frames().iter().find(|frame| frame.this != Value::NULL).map(|frame| vm.entity_name(frame.this))
}

fn is_acting(vm: &Vm, entity: &Option<String>) -> bool {
    entity.as_deref().is_none_or(|entity| acting_entity(vm) == Some(entity))
}

fn line_of(cursor: &ReplayCursor, pc: Pc) -> Option<(Target, usize)> {
    let place = cursor.game.place(pc)?;
    let (file, line) = (cursor.code().file(&place.file).ok()?, place.start.line);
    let nth = file.statements_from(line).iter().position(|statement| statement.pc == pc)?;
    Some((Target::Line { file: place.file, line, text: file.line_text(line).into() }, nth))
}
