//! Moving forward. Over a known past this reuses the recorded inputs, and asks nothing twice.

use super::replay::LastPause;
use super::{Debugger, Ending, HitKind, Listener, Progress, Reason, Returned, Stop, Target, ThreadName};
use crate::bytecode::{Opcode, RoutineKind};
use crate::host::{Halt, Input, Need};
use crate::source::{Error, Result};
use crate::vm::{Awaited, CallId, CallStatus, Fault, Frame, Pc, Tick, Time, Value, Vm};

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

/// Where a move ends, unless something stops it sooner. It names calls, and so stays with them in any thread.
#[derive(Clone)]
pub(super) enum Goal {
    None,
    Instruction,
    /// The next statement. While the call `skip` waits, statements do not count.
    Statement {
        over: bool,
        skip: Option<CallId>,
    },
    /// The return of `callee` to its caller.
    Return {
        caller: CallId,
        callee: Frame,
    },
    /// The end of `call`, or one of `sites`. If they `are_its_own`, they count only within that very call.
    Reach {
        sites: Vec<Pc>,
        call: CallId,
        are_its_own: bool,
    },
    Time(Time),
    Tick(Tick),
}

impl Goal {
    pub(super) const STEP: Goal = Goal::Statement { over: false, skip: None };

    /// The time at which the VM must next pause, and what else it pauses for.
    fn limits(&self, now: Time) -> (Time, Option<Awaited>) {
        match *self {
            Goal::None => (Time::MAX, None),
            Goal::Instruction | Goal::Statement { skip: None, .. } => (now + 1, None),
            Goal::Statement { skip: Some(call), .. } | Goal::Return { caller: call, .. } => {
                (Time::MAX, Some(Awaited::Turn(call)))
            }
            Goal::Reach { call, .. } => (Time::MAX, Some(Awaited::End(call))),
            Goal::Time(time) => (time, None),
            Goal::Tick(tick) => (Time::MAX, Some(Awaited::Tick(tick))),
        }
    }

    /// Whether the move is a `goto`, which ignores all breakpoints.
    fn ignores_breakpoints(&self) -> bool {
        matches!(self, Goal::Time(_) | Goal::Tick(_))
    }

    /// The call that the move follows, if any.
    fn follows(&self, vm: &Vm) -> Option<CallId> {
        match *self {
            Goal::Statement { skip, .. } => Some(skip.unwrap_or(vm.call())),
            Goal::Return { caller: call, .. } | Goal::Reach { call, .. } => Some(call),
            Goal::None | Goal::Instruction | Goal::Time(_) | Goal::Tick(_) => None,
        }
    }
}

impl Debugger {
    pub fn forward(&mut self, motion: Motion, listener: &mut dyn Listener) {
        let (vm, frame) = (self.game.vm(), self.frame);
        let waiting = |call| Some(call).filter(|&call| vm.call_status(call) == CallStatus::Waiting);
        let goal = match motion {
            Motion::Continue => Goal::None,
            Motion::Instruction => Goal::Instruction,
            Motion::Step => Goal::Statement { over: false, skip: waiting(vm.call()) },
            Motion::Next => Goal::Statement { over: true, skip: waiting(self.selected_call()) },
            Motion::Finish if frame > 0 => {
                Goal::Return { caller: vm.frames()[frame - 1].id(), callee: vm.frames()[frame] }
            }
            // A story's outermost frame is left by going to another node.
            Motion::Finish => {
                let nodes = vm.image().routines.iter().filter(|routine| routine.kind == RoutineKind::Node);
                Goal::Reach {
                    sites: nodes.map(|node| node.code.start).collect(),
                    call: self.selected_call(),
                    are_its_own: true,
                }
            }
        };
        self.remember_state();
        self.run_to_goal(goal, listener);
    }

    /// As `continue`, but a breakpoint at this very place stops it too. For a front end that has not shown this place
    /// yet.
    pub fn continue_from_here(&mut self, listener: &mut dyn Listener) {
        self.points.arm(&mut self.game, Vec::new());
        let hits = self.points.hits_here(&mut self.game, listener);
        let hits = self.points.count_hits(hits, listener);
        self.finish_move(Stop { hits, ..Stop::new(Reason::Hit) });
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
        let are_its_own = sites.iter().all(|&site| routine(site) == routine(self.frame_pc()));
        self.remember_state();
        self.run_to_goal(Goal::Reach { sites, call: self.selected_call(), are_its_own }, listener);
        Ok(())
    }

    /// Goes to a time in either direction, past all breakpoints.
    pub fn goto(&mut self, time: Time, listener: &mut dyn Listener) {
        self.remember_state();
        if time < self.time() {
            return self.goto_past(time, listener);
        }
        self.run_to_goal(Goal::Time(time), listener);
    }

    /// Goes to the start of a frame of the game, or of the first after it in which anything runs.
    pub fn goto_tick(&mut self, tick: Tick, listener: &mut dyn Listener) {
        self.remember_state();
        if tick <= self.game.vm().tick() {
            return self.goto_past_tick(tick, listener);
        }
        self.run_to_goal(Goal::Tick(tick), listener);
    }

    /// Replays from the origin to a time with its output, so that the listener's transcript is this run's.
    pub(super) fn show_from_origin(&mut self, time: Time, listener: &mut dyn Listener) {
        self.rewind();
        listener.rewind(0);
        self.menu_shown = None;
        self.apply_edits();
        self.deliver(listener);
        self.run_to_goal(Goal::Time(time), listener);
    }

    pub(super) fn run_to_goal(&mut self, mut goal: Goal, listener: &mut dyn Listener) {
        self.game.show_thread(None);
        match &goal {
            _ if goal.ignores_breakpoints() => self.points.arm_only(&mut self.game, &[]),
            Goal::Reach { sites, .. } => self.points.arm(&mut self.game, sites.clone()),
            _ => self.points.arm(&mut self.game, Vec::new()),
        }
        // No move arrives at the origin, so its logpoints print as it is left.
        if self.stop.reason == Reason::Start && !self.stop.backward {
            let mut hits = self.points.hits_here(&mut self.game, listener);
            hits.retain(|hit| matches!(hit.kind, HitKind::Log(_)));
            self.points.count_hits(hits, listener);
        }
        // Running on past the end takes no time, but it comes to a new place, where the move may end.
        let mut has_run_on = self.game.vm().can_run_on()
            && !matches!(goal, Goal::Time(_))
            && self.give(Input::RunOn {}, listener).is_ok()
            && self.has_threads();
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
            let (top, (until, awaited)) = (self.game.vm().frames().last().copied(), goal.limits(self.time()));
            let followed = self.followed_by(&goal);
            self.game.pause_for(awaited);
            self.asks = self.scripted_asks();
            let halt = if std::mem::take(&mut has_run_on) {
                self.pause_in_place()
            } else {
                self.run_to_pause(until.min(horizon))
            };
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
            let has_changed = has_moved || has_ended || !self.head.last_pause.edits.is_empty();
            match is_met {
                Ok(true) if !has_changed => continue,
                Ok(false) | Err(_) if !has_moved => break Reason::Step,
                _ => {}
            }
            // A write by the game at a menu is not a new arrival at that menu.
            let has_arrived = has_moved || has_ended;
            let reached = has_arrived && self.is_reached(&mut goal, top, &mut stop);
            stop.ended = stop.ended.or_else(|| self.ending(followed?));
            let mut hits =
                self.points.hits_of_writes(&mut self.game, &mut self.head.last_pause, &self.timeline.inputs, listener);
            hits.extend(self.points.hits_of_events(&mut self.game, listener));
            self.deliver(listener);
            hits.extend(if has_arrived { self.points.hits_here(&mut self.game, listener) } else { Vec::new() });
            stop.hits = self.points.count_hits(hits, listener);
            if !stop.hits.is_empty() {
                break Reason::Hit;
            } else if reached {
                break Reason::Step;
            } else if listener.poll(Progress::Running(self.time()))
                || (listener.wants_a_turn() && !goal.ignores_breakpoints())
            {
                break Reason::Interrupted;
            }
        };
        self.resume = Some(goal).filter(|goal| !goal.ignores_breakpoints());
        self.finish_move(stop);
    }

    /// Counts as a pause, though no instruction has run.
    fn pause_in_place(&mut self) -> Halt {
        self.head.last_pause = LastPause::default();
        Halt::Paused
    }

    /// The call that a goal follows, and its thread.
    fn followed_by(&self, goal: &Goal) -> Option<(CallId, ThreadName)> {
        let vm = self.game.vm();
        let call = goal.follows(vm).filter(|&call| self.has_threads() && vm.call_status(call) != CallStatus::Absent)?;
        vm.find_call(call).map(|(thread, _)| (call, ThreadName::of(vm, &thread)))
    }

    /// How that thread ended, if it did so just before this pause.
    fn ending(&self, (call, thread): (CallId, ThreadName)) -> Option<Ending> {
        let vm = self.game.vm();
        let is_death =
            vm.call_status(call) == CallStatus::Absent && vm.image().opcode(self.head.last_pause.pc) != Opcode::Return;
        (is_death || vm.thread(thread.id).is_none()).then_some(Ending { thread, is_death })
    }

    /// Meets a need from the inputs that were given in advance. At the end of a conversation, those may be several
    /// writes and then a start.
    fn meet(&mut self, need: &Need) -> Result<bool> {
        let is_met = self.take_scripted(need)?;
        while is_met && self.game.vm().has_ended() && self.take_scripted(need)? {}
        Ok(is_met)
    }

    /// Skips a known stretch in which the script shows nothing, by restoring a later snapshot.
    fn skip_silence(&mut self, time: Time, listener: &mut dyn Listener) {
        let ahead = self.timeline.between(self.time(), time);
        if let Some(snapshot) = ahead.iter().take_while(|snapshot| snapshot.shown == self.head.shown).last() {
            self.head.restore(&mut self.game, snapshot);
            self.apply_edits();
            self.deliver(listener);
        }
    }

    /// Updates a goal at a pause, and says whether it is reached. `top` was the innermost frame at the pause before.
    fn is_reached(&self, goal: &mut Goal, top: Option<Frame>, stop: &mut Stop) -> bool {
        let vm = self.game.vm();
        let (at_statement, waits) =
            (self.code.is_statement(vm.pc()), |call| vm.call_status(call) == CallStatus::Waiting);
        match goal {
            Goal::None | Goal::Time(_) => false,
            Goal::Tick(tick) => vm.tick() >= *tick && !vm.has_ended(),
            Goal::Instruction => true,
            Goal::Statement { over, skip } => {
                // A call from a frame without source is not stepped over, since the user never saw that call.
                let is_passed = |top: &Frame| {
                    vm.frame_of(top.id()).is_none() || vm.has_ended() || (*over && self.code.is_visible(top.routine))
                };
                *skip = skip.or(top.filter(is_passed).map(|top| top.id())).filter(|&call| waits(call));
                skip.is_none() && at_statement
            }
            Goal::Return { caller, callee } if !waits(*caller) => {
                let (routine, left) = (vm.image().routine(callee.routine), vm.image().opcode(self.head.last_pause.pc));
                let returned = vm.call() == *caller && matches!(left, Opcode::Return | Opcode::Idle);
                let value =
                    self.head.last_pause.returned.filter(|&value| value != Value::NULL || routine.result.is_some());
                stop.returned = returned.then(|| Returned {
                    function: routine.name.clone(),
                    value: value.map(|value| vm.literal(value)),
                    goes_on: vm.find_call(callee.id()).map(|(thread, _)| thread.id),
                });
                *goal = Goal::STEP;
                at_statement || (returned && self.is_frame_visible(vm.depth() - 1))
            }
            Goal::Reach { sites, call, are_its_own }
                if vm.call_status(*call) == CallStatus::Absent
                    || ((!*are_its_own || vm.call() == *call) && sites.contains(&vm.pc())) =>
            {
                *goal = Goal::STEP;
                // A later line of a statement is a place to stop too.
                at_statement || self.code.is_continuation(vm.pc())
            }
            Goal::Return { .. } | Goal::Reach { .. } => false,
        }
    }
}
