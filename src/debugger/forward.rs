//! Moving forward. Over a known past this reuses the recorded inputs, and asks nothing twice.

use super::{Debugger, HitKind, Listener, Progress, Reason, Returned, Stop, Target};
use crate::bytecode::{Opcode, RoutineKind};
use crate::host::{Halt, Input, Need};
use crate::source::{Error, Result};
use crate::vm::{Fault, Pc, RoutineId, Time, Value};

/// Each answer is recorded, so one move stops to ask after giving this many by itself.
const MOST_ANSWERS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Continue,
    /// To the next statement, into calls.
    Step,
    /// To the next statement, over calls.
    Next,
    /// Out of the selected frame.
    Finish,
    Instruction,
}

/// Where a move ends, unless something stops it sooner.
#[derive(Clone)]
pub(super) enum Goal {
    None,
    Instruction,
    /// While `skip` is not 0, it runs until that many frames are left.
    Statement {
        over: bool,
        skip: usize,
    },
    Return {
        depth: usize,
        routine: RoutineId,
    },
    /// One of some instructions with at most `deepest` frames, or a return that leaves `depth`.
    Reach {
        sites: Vec<Pc>,
        deepest: usize,
        depth: usize,
    },
    /// Passes all breakpoints.
    Time(Time),
}

impl Goal {
    pub(super) const STEP: Goal = Goal::Statement { over: false, skip: 0 };

    /// How far the next leg may go, and the depth that a return pauses at.
    fn limits(&self, now: Time) -> (Time, usize) {
        match *self {
            Goal::None => (Time::MAX, 0),
            Goal::Instruction | Goal::Statement { skip: 0, .. } => (now + 1, 0),
            Goal::Statement { skip: depth, .. } | Goal::Return { depth, .. } | Goal::Reach { depth, .. } => {
                (Time::MAX, depth)
            }
            Goal::Time(time) => (time, 0),
        }
    }
}

impl Debugger {
    pub fn forward(&mut self, motion: Motion, listener: &mut dyn Listener) {
        let (vm, frame) = (self.game.vm(), self.frame);
        let goal = match motion {
            Motion::Continue => Goal::None,
            Motion::Instruction => Goal::Instruction,
            Motion::Step => Goal::STEP,
            Motion::Next => Goal::Statement { over: true, skip: if frame + 1 < vm.depth() { frame + 1 } else { 0 } },
            Motion::Finish if frame > 0 => Goal::Return { depth: frame, routine: vm.frames()[frame].routine },
            // A story's outermost frame is left by going to another node.
            Motion::Finish => {
                let nodes = vm.image().routines.iter().filter(|routine| routine.kind == RoutineKind::Node);
                Goal::Reach { sites: nodes.map(|node| node.code.start).collect(), deepest: 1, depth: 0 }
            }
        };
        self.remember_state();
        self.pursue(goal, listener);
    }

    /// Continues for someone who has not been shown this place, so that its own breakpoints stop the run.
    pub fn set_off(&mut self, listener: &mut dyn Listener) {
        self.points.arm(&mut self.game, Vec::new());
        let hits = self.points.hits_here(&mut self.game, listener);
        let hits = self.points.count_hits(hits, listener);
        self.land(Stop { hits, ..Stop::new(Reason::Hit) });
        if self.stop.hits.is_empty() {
            self.forward(Motion::Continue, listener);
        }
    }

    /// Runs to a place, or until the selected frame returns.
    pub fn until(&mut self, mut target: Target, listener: &mut dyn Listener) -> Result<()> {
        let sites = self.resolve(&mut target)?;
        if sites.is_empty() {
            return Err(Error::script(format!("{target} is not loaded yet")).help("`tbreak` can wait for it"));
        }
        // A line of this function is meant in this call of it, and not in one that it makes.
        let routine = |pc| self.game.vm().image().routine_at(pc);
        let is_ours = sites.iter().all(|&site| routine(site) == routine(self.frame_pc()));
        self.remember_state();
        let deepest = if is_ours { self.frame + 1 } else { usize::MAX };
        self.pursue(Goal::Reach { sites, deepest, depth: self.frame }, listener);
        Ok(())
    }

    /// Goes to a time in either direction, past all breakpoints.
    pub fn goto(&mut self, time: Time, listener: &mut dyn Listener) {
        self.remember_state();
        if time < self.time() {
            return self.goto_past(time, listener);
        }
        self.pursue(Goal::Time(time), listener);
    }

    /// Goes to a time once more, aloud, so that the transcript is this run's.
    pub(super) fn show_from_origin(&mut self, time: Time, listener: &mut dyn Listener) {
        self.rewind();
        listener.rewind(0);
        self.menu_shown = None;
        self.settle();
        self.deliver(listener);
        self.pursue(Goal::Time(time), listener);
    }

    pub(super) fn pursue(&mut self, mut goal: Goal, listener: &mut dyn Listener) {
        match &goal {
            Goal::Time(_) => self.points.arm_only(&mut self.game, &[]),
            Goal::Reach { sites, .. } => self.points.arm(&mut self.game, sites.clone()),
            _ => self.points.arm(&mut self.game, Vec::new()),
        }
        // Nothing arrives at the origin, so its logpoints speak as it is left.
        if self.stop.reason == Reason::Start && !self.stop.backward {
            let mut hits = self.points.hits_here(&mut self.game, listener);
            hits.retain(|hit| matches!(hit.kind, HitKind::Log(_)));
            self.points.count_hits(hits, listener);
        }
        if self.game.vm().at_frame_limit().is_some() && !matches!(goal, Goal::Time(_)) {
            let _ = self.give(Input::RunOn {}, listener);
        }
        let (mut stop, mut answered) = (Stop::new(Reason::Step), 0);
        let horizon =
            self.horizon().filter(|_| !matches!(goal, Goal::Time(_)) || self.trace_may_grow()).unwrap_or(Time::MAX);
        stop.reason = loop {
            if self.time() >= horizon {
                break Reason::Step;
            }
            if let Goal::Time(time) = goal {
                self.skip_silence(time, listener);
                if self.time() >= time {
                    break Reason::Step;
                }
            }
            let (depth, (until, floor)) = (self.game.vm().depth(), goal.limits(self.time()));
            self.game.pause_at_depth(floor);
            self.asks = self.scripted_asks();
            let halt = self.run_leg(until.min(horizon));
            let (has_moved, has_ended) = (halt == Halt::Paused, self.game.vm().has_ended());
            // The next conversation is begun at once, as in a replay, so that its first statement is seen.
            let need = if has_ended { Some(&Need::Start) } else { halt.need() };
            if !has_moved {
                self.deliver(listener);
            }
            answered += usize::from(matches!(need, Some(Need::Call(_))));
            let is_met = need.filter(|_| answered <= MOST_ANSWERS).map_or(Ok(false), |need| self.meet(need));
            // At a frame limit, the next step may well fit the next frame.
            stop.refused =
                is_met.as_ref().err().filter(|_| self.game.vm().at_frame_limit().is_none()).cloned().map(Fault::from);
            let has_changed = has_moved || has_ended || !self.head.leg.edits.is_empty();
            match is_met {
                Ok(true) if !has_changed => continue,
                Ok(false) | Err(_) if !has_moved => break Reason::Step,
                _ => {}
            }
            // A write by the game at a menu has not come to that menu anew.
            let has_arrived = has_moved || has_ended;
            let reached = has_arrived && self.is_reached(&mut goal, depth, &mut stop);
            let mut hits =
                self.points.hits_of_writes(&mut self.game, &mut self.head.leg, &self.timeline.inputs, listener);
            hits.extend(self.points.hits_of_events(&mut self.game, listener));
            self.deliver(listener);
            hits.extend(if has_arrived { self.points.hits_here(&mut self.game, listener) } else { Vec::new() });
            stop.hits = self.points.count_hits(hits, listener);
            if !stop.hits.is_empty() {
                break Reason::Hit;
            } else if reached {
                break Reason::Step;
            } else if listener.poll(Progress::Running(self.time()))
                || (listener.wants_a_turn() && !matches!(goal, Goal::Time(_)))
            {
                break Reason::Interrupted;
            }
        };
        self.resume = Some(goal).filter(|goal| !matches!(goal, Goal::Time(_)));
        self.land(stop);
    }

    /// Takes what was given in advance. At the end, that may be several writes and then a start.
    fn meet(&mut self, need: &Need) -> Result<bool> {
        let is_met = self.take_scripted(need)?;
        while is_met && self.game.vm().has_ended() && self.take_scripted(need)? {}
        Ok(is_met)
    }

    /// Leaps over a known stretch in which the script shows nothing.
    fn skip_silence(&mut self, time: Time, listener: &mut dyn Listener) {
        let ahead = self.timeline.between(self.time(), time);
        if let Some(snapshot) = ahead.iter().take_while(|snapshot| snapshot.shown == self.head.shown).last() {
            self.head.restore(&mut self.game, snapshot.clone());
            self.settle();
            self.deliver(listener);
        }
    }

    /// Moves a goal on after a leg that began with `before` frames.
    fn is_reached(&self, goal: &mut Goal, before: usize, stop: &mut Stop) -> bool {
        let vm = self.game.vm();
        let (now, at_statement) = (vm.depth(), self.code.is_statement(vm.pc()));
        match goal {
            Goal::None | Goal::Time(_) => false,
            Goal::Instruction => true,
            Goal::Statement { over, skip } => {
                if now <= *skip {
                    *skip = 0;
                } else if *skip == 0 && *over && now > before && self.is_frame_visible(before.saturating_sub(1)) {
                    // What a frame without source calls is not stepped over: nobody saw that call.
                    *skip = before;
                }
                *skip == 0 && at_statement
            }
            Goal::Return { depth, routine } if now <= *depth => {
                let routine = vm.image().routine(*routine);
                let returned = vm.image().opcode(self.head.leg.pc) == Opcode::Return;
                let value = self.head.leg.returned.filter(|&value| value != Value::NULL || routine.result.is_some());
                stop.returned = returned
                    .then(|| Returned { function: routine.name.clone(), value: value.map(|value| vm.literal(value)) });
                *goal = Goal::STEP;
                at_statement || (returned && self.is_frame_visible(now - 1))
            }
            Goal::Reach { sites, deepest, depth } if now <= *depth || (now <= *deepest && sites.contains(&vm.pc())) => {
                *goal = Goal::STEP;
                // A later line of a statement is a place to stop too.
                at_statement || self.code.is_continuation(vm.pc())
            }
            Goal::Return { .. } | Goal::Reach { .. } => false,
        }
    }
}
