//! Finding statements in the past: those of one thread, or of some of its calls.

use super::cursor::{Interruptible, ReplayCursor};
use crate::vm::{Awaited, CallId, Frame, Time};

/// Which statements a search stops at.
pub enum Statements {
    None,
    /// Those of whichever thread holds this call.
    Within(CallId),
    /// Those that are not inside a call that has since ended. The list has the calls that are still running, outermost
    /// first.
    Outside(Vec<CallId>),
}

impl Statements {
    pub fn of_thread(frames: &[Frame]) -> Self {
        Self::Within(frames.first().map(Frame::id).unwrap_or_default())
    }

    pub fn outside(frames: &[Frame]) -> Self {
        Self::Outside(frames.iter().map(Frame::id).collect())
    }

    /// The same kind, for another stack.
    pub fn again(&self, frames: &[Frame]) -> Self {
        match self {
            Self::None => Self::None,
            Self::Within(_) => Self::of_thread(frames),
            Self::Outside(_) => Self::outside(frames),
        }
    }

    /// There are none before this time.
    pub fn since(&self) -> Time {
        match self {
            Self::None => 0,
            Self::Within(call) => call.born,
            Self::Outside(calls) => calls.first().map_or(0, |call| call.born),
        }
    }
}

impl ReplayCursor<'_> {
    /// When the statement began that the instruction at a time belongs to.
    pub fn statement_start(&mut self, time: Time) -> Interruptible<Option<Time>> {
        self.seek_before_edits(time)?;
        if self.code().is_statement(self.vm().pc()) && !self.vm().has_ended() {
            return Ok(Some(time));
        }
        let sought = Statements::outside(self.vm().frames());
        self.search(self.origin().max(sought.since())..time, 16, |cursor, window| {
            let mut last = None;
            cursor.seek(window.start)?;
            while cursor.time() < window.end {
                last = cursor.is_at(&sought).then(|| cursor.time()).or(last);
                if !cursor.run_towards(&sought, window.end)? {
                    break;
                }
            }
            Ok(last)
        })
    }

    pub fn is_at(&self, sought: &Statements) -> bool {
        self.is_near(sought) && self.code().is_statement(self.vm().pc())
    }

    /// Runs to the next pause, which is no later than the next statement sought, and applies the edits there. Says
    /// whether any instruction ran.
    pub fn run_towards(&mut self, sought: &Statements, end: Time) -> Interruptible<bool> {
        let until = if self.is_near(sought) { self.time() + 1 } else { end };
        self.game.pause_for(self.awaited(sought));
        let has_moved = self.advance(until)?;
        self.apply_edits();
        Ok(has_moved)
    }

    /// Whether a statement that started here would be one of those sought.
    fn is_near(&self, sought: &Statements) -> bool {
        !matches!(sought, Statements::None) && self.awaited(sought).is_none()
    }

    /// What must come about before one of the statements sought can run.
    fn awaited(&self, sought: &Statements) -> Option<Awaited> {
        let vm = self.vm();
        match sought {
            Statements::None => None,
            Statements::Within(call) => vm.frame_of(*call).is_none().then_some(Awaited::Thread(*call)),
            Statements::Outside(calls) => {
                let lasting = *calls[..calls.partition_point(|call| call.born <= self.time())].last()?;
                let Some(frame) = vm.frame_of(lasting) else { return Some(Awaited::Thread(lasting)) };
                let mut callers = vm.frames()[frame..vm.depth() - 1].iter();
                callers.find(|caller| self.code().is_visible(caller.routine)).map(|caller| Awaited::Turn(caller.id()))
            }
        }
    }
}
