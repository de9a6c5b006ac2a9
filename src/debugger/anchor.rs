//! Naming a moment of a run in a way that outlasts an edit of the source, as a time does not.

use serde::{Deserialize, Serialize};

use super::replay::Travel;
use super::{Debugger, Listener, Progress, Target};
use crate::host::Halt;
use crate::vm::{Pc, Time};

/// Counted from the input before it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Anchor {
    #[default]
    Here,
    /// The next menu, question, error or end.
    Halt,
    /// The `visit`th time that the `nth` statement of a line is about to run.
    Statement { at: Target, nth: usize, visit: u64 },
}

impl Debugger {
    /// The anchor for a time, where `since` is the time just after the input before it.
    pub(super) fn anchor(&mut self, since: Time, time: Time, listener: &mut dyn Listener) -> Travel<Anchor> {
        if time <= since {
            return Ok(Anchor::Here);
        }
        self.seek_before_edits(time, listener)?;
        // The next anchor is counted from here, and a game may have made thousands.
        self.keep_snapshot(time);
        let blocked = time == self.timeline.furthest && self.timeline.blocked.is_some();
        let mut inputs = self.timeline.inputs[self.applied..].iter().take_while(|input| input.time == time);
        if blocked
            || self.game.vm.has_ended()
            || self.game.vm.at_menu()
            || inputs.any(|input| !input.action.is_instant())
        {
            return Ok(Anchor::Halt);
        }
        let Some(start) = self.statement_start(time, listener)?.filter(|&start| start >= since) else {
            return Ok(Anchor::Here);
        };
        self.seek_before_edits(start, listener)?;
        let pc = self.game.vm.pc();
        let Some((at, nth)) = self.line_of(pc) else { return Ok(Anchor::Here) };
        let mut visit = 1;
        self.visits(&[pc], since..start, listener, |_| visit += 1)?;
        Ok(Anchor::Statement { at, nth, visit })
    }

    fn line_of(&self, pc: Pc) -> Option<(Target, usize)> {
        let place = self.game.place(pc)?;
        let (file, line) = (self.code.file(&place.file).ok()?, place.start.line);
        let nth = file.statements_from(line).iter().position(|statement| statement.pc == pc)?;
        Some((Target::Line { file: place.file, line, text: file.line_text(line).into() }, nth))
    }

    fn statement_at(&self, at: &Target, nth: usize) -> Option<Pc> {
        let Target::Line { file, line, text } = at else { return None };
        let file = self.code.file(file).ok()?;
        let statements = file.statements_from(file.follow(*line, text));
        statements.get(nth).or(statements.last()).map(|statement| statement.pc)
    }

    /// Runs in silence to an anchor. False if the program halts before it gets there.
    pub(super) fn reach(&mut self, anchor: &Anchor, listener: &mut dyn Listener) -> Travel<bool> {
        let (mut visits, mut site) = (0, None);
        self.arm_only(&[], None);
        loop {
            match anchor {
                Anchor::Here => return Ok(true),
                Anchor::Halt => {}
                Anchor::Statement { at, nth, visit } => {
                    // Its file may be loaded on the way.
                    if site.is_none() {
                        site = self.statement_at(at, *nth);
                        self.arm_only(site.as_slice(), None);
                    }
                    visits += u64::from(site == Some(self.game.vm.pc()) && !self.game.vm.has_ended());
                    if visits >= *visit {
                        return Ok(true);
                    }
                }
            }
            if !self.run_quietly(Time::MAX, listener)? {
                return Ok(*anchor == Anchor::Halt);
            }
        }
    }

    /// Runs one leg that nobody sees, and says whether it made progress.
    pub(super) fn run_quietly(&mut self, until: Time, listener: &mut dyn Listener) -> Travel<bool> {
        let moved = self.run_leg(until) == Halt::Paused;
        self.discard_outputs();
        if listener.poll(Progress::Running(self.time())) { Err(super::replay::Interrupted) } else { Ok(moved) }
    }
}
