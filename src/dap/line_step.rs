//! Stepping by lines, for an editor that asks for that granularity. Such a step is one or more of the debugger's own,
//! which go by statements.

use crate::commands::Direction;
use crate::debugger::{Debugger, Listener, Motion, Progress, Reason, Silence};
use crate::vm::{CallId, Pc};

#[derive(Clone, Copy)]
pub struct LineStep {
    direction: Direction,
    motion: Motion,
    /// Where its latest step by a statement began.
    from: Location,
}

#[derive(Clone, Copy)]
struct Location {
    call: CallId,
    pc: Pc,
}

impl LineStep {
    pub fn new(direction: Direction, motion: Motion, debugger: &Debugger) -> Self {
        Self { direction, motion, from: Location::of(debugger) }
    }

    pub fn start(&mut self, debugger: &mut Debugger, listener: &mut dyn Listener) {
        if self.direction == Direction::Forward {
            debugger.forward(self.motion, listener);
            return self.finish_line(debugger, listener);
        }
        for _ in 0..self.count_steps_back(debugger, listener) {
            debugger.backward(self.motion, listener);
            if !may_go_on(debugger, listener) {
                break;
            }
        }
    }

    /// Takes up a step forward that has yielded to requests.
    pub fn resume(&mut self, debugger: &mut Debugger, listener: &mut dyn Listener) {
        debugger.go_on(listener);
        self.finish_line(debugger, listener);
    }

    fn finish_line(&mut self, debugger: &mut Debugger, listener: &mut dyn Listener) {
        while may_go_on(debugger, listener) && self.from.continues_to(Location::of(debugger), debugger) {
            self.from = Location::of(debugger);
            debugger.forward(self.motion, listener);
        }
    }

    /// How many statements back the line before this place begins. Only going one too far can tell, so this is a trial
    /// that breakpoints and the editor do not see, and it returns to where it started.
    fn count_steps_back(&self, debugger: &mut Debugger, listener: &mut dyn Listener) -> usize {
        let (now, thread) = (debugger.time(), debugger.game().vm().other_thread_shown());
        let count = debugger.without_breakpoints(|debugger| {
            let (mut count, mut later, quiet) = (0, None, &mut PollOnly(listener));
            loop {
                debugger.backward(self.motion, quiet);
                let here = Location::of(debugger);
                if later.replace(here).is_some_and(|later| !here.continues_to(later, debugger)) {
                    break;
                }
                count += 1;
                if !may_go_on(debugger, quiet) {
                    break;
                }
            }
            debugger.goto(now, &mut Silence);
            count
        });
        debugger.select_thread(thread).map_or(0, |()| count)
    }
}

impl Location {
    fn of(debugger: &Debugger) -> Self {
        Self { call: debugger.game().vm().call(), pc: debugger.frame_pc() }
    }

    /// Whether the statement that runs next is part of the same step. Each round of a loop that lies within one line
    /// is a step of its own, so that every step ends.
    fn continues_to(self, next: Self, debugger: &Debugger) -> bool {
        let line_of = |pc| debugger.game().place_near(pc).map(|place| (place.file, place.start.line));
        let line = line_of(self.pc);
        let mut repeated = (next.pc..=self.pc).filter(|&pc| debugger.code().is_statement(pc));
        let mut starts_round = || next.pc <= self.pc && repeated.all(|pc| line_of(pc) == line);
        self.call == next.call && line.is_some() && line_of(next.pc) == line && !starts_round()
    }
}

/// Whether the latest step ended for no other reason than that it was done.
fn may_go_on(debugger: &Debugger, listener: &mut dyn Listener) -> bool {
    debugger.stop().reason == Reason::Step && !listener.poll(Progress::Running(debugger.time()))
}

/// Can be interrupted, and passes on no output.
struct PollOnly<'a>(&'a mut dyn Listener);

impl Listener for PollOnly<'_> {
    fn poll(&mut self, progress: Progress) -> bool {
        self.0.poll(progress)
    }
}
