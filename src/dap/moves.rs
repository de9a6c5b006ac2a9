//! Moving the program, and telling the editor where it has stopped.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::debuggee::{State, launched, stopped};
use super::line_step::LineStep;
use super::live::Live;
use super::protocol::{Answer, Category, Event, Nothing};
use super::{Adapter, FollowUp};
use crate::commands::{Command, Console, Direction, LineKind, Reply};
use crate::debugger::{Debugger, HitKind, Listener, Motion, Reason, Target, Trigger};
use crate::source::{Result, printable};
use crate::vm::ThreadId;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    thread_id: Option<ThreadId>,
    granularity: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Continued {
    all_threads_continued: bool,
}

impl Adapter<'_> {
    pub(super) fn resume(&mut self, _: Nothing) -> Answer<Continued> {
        stopped(&mut self.debuggee)?;
        self.follow_up =
            Some(FollowUp::Move { direction: Direction::Forward, motion: Motion::Continue, by_line: false });
        Ok(Continued { all_threads_continued: true })
    }

    pub(super) fn step(&mut self, step: Step, direction: Direction, motion: Motion) -> Answer<()> {
        stopped(&mut self.debuggee)?.select_thread(step.thread_id)?;
        let granularity = step.granularity.as_deref().filter(|_| matches!(motion, Motion::Next | Motion::Step));
        let motion = if granularity == Some("instruction") { Motion::Instruction } else { motion };
        self.follow_up = Some(FollowUp::Move { direction, motion, by_line: granularity == Some("line") });
        Ok(())
    }

    /// Starts the program once it is both launched and configured, which may come in either order.
    pub(super) fn start(&mut self) {
        self.report_breakpoints();
        let Some(debuggee) = self.debuggee.as_mut().filter(|_| self.is_configured) else { return };
        let Some(commands) = debuggee.startup_commands.take() else { return };
        let mut opening = match debuggee.run(Live::new(&mut self.connection), Console::open) {
            Ok(reply) => reply,
            Err(error) => {
                self.connection.send_event(Event::line(Category::Stderr, &error.render(false)));
                return self.terminate(Some(1));
            }
        };
        // The rest describes the first stop, which is reported below.
        opening.lines.truncate(opening.lines.iter().take_while(|line| line.kind == LineKind::Note).count());
        if !opening.lines.is_empty() {
            self.connection.send_event(Event::line(Category::Console, &debuggee.reply_text(&opening)));
        }
        let mut stays = debuggee.stops_on_entry && debuggee.is_debugged;
        for command in commands {
            let event =
                match debuggee.run(Live::new(&mut self.connection), |console, live| console.execute(&command, live)) {
                    Ok(reply) if reply.quit => return self.terminate(None),
                    Ok(reply) if reply.lines.is_empty() => continue,
                    Ok(reply) => {
                        stays |= reply.moved;
                        Event::line(Category::Console, &debuggee.reply_text(&reply))
                    }
                    Err(error) => Event::line(Category::Stderr, &error.render(false)),
                };
            self.connection.send_event(event);
        }
        if !debuggee.is_mid_move() {
            self.run_move(true, |console, live| {
                if !stays {
                    console.debugger.continue_from_here(live);
                }
                Ok(console.report_stop(false, live))
            });
        }
    }

    pub(super) fn make_move(&mut self, direction: Direction, motion: Motion, by_line: bool) {
        let Ok(debuggee) = launched(&mut self.debuggee) else { return };
        let (console, continues) = (&debuggee.console, (direction, motion) == (Direction::Forward, Motion::Continue));
        let may_exit = continues && !console.is_attached();
        self.connection.is_running = true;
        match console.debugger.stop().reason {
            // There is nothing ahead until the game plays on.
            _ if direction == Direction::Forward && console.is_caught_up() => debuggee.state = State::Following,
            // The user has seen the end, and asks to go past it.
            Reason::Ended if may_exit && !console.debugger.game().vm().can_run_on() => self.terminate(Some(0)),
            Reason::Failed(_) if may_exit => self.terminate(Some(1)),
            _ if by_line => {
                let step = LineStep::new(direction, motion, &console.debugger);
                self.step_line(step, LineStep::start);
            }
            _ => self.run_move(continues, |console, live| console.run(Command::Move(direction, motion), live)),
        }
    }

    /// Goes on with a move that paused for requests, or ends one that they interrupted. False if there is none.
    pub(super) fn resume_move(&mut self) -> bool {
        match self.debuggee.as_ref().map(|debuggee| (debuggee.state, debuggee.line_step)) {
            Some((State::Yielded, Some(step))) => self.step_line(step, LineStep::resume),
            Some((State::Yielded, None)) => self.run_move(true, |console, live| {
                console.debugger.go_on(live);
                Ok(console.report_stop(false, live))
            }),
            Some((State::Interrupted, _)) => self.pause(),
            _ => return false,
        }
        true
    }

    pub(super) fn pause(&mut self) {
        if let Some(debuggee) = self.debuggee.as_mut().filter(|debuggee| !debuggee.is_stopped()) {
            debuggee.state = State::Stopped;
            self.report_stop();
        }
    }

    /// Takes in what an attached game has sent.
    pub(super) fn follow_game(&mut self) {
        let Ok(debuggee) = launched(&mut self.debuggee) else { return };
        let was_following = debuggee.state == State::Following;
        if debuggee.is_mid_move() {
            return;
        }
        let mut has_news = false;
        let follow = |console: &mut Console, live: &mut dyn Listener| {
            let reply =
                if was_following { console.follow(Duration::ZERO, live) } else { console.receive_in_place(live) };
            Ok(reply.inspect(|_| has_news = true).unwrap_or_default())
        };
        let reply = debuggee.run(Live::in_background(&mut self.connection), follow).unwrap_or_default();
        // A game that has gone leaves its run to be looked at.
        if reply.moved || (has_news && was_following && !debuggee.console.awaits_game()) {
            self.end_move(reply, was_following);
        } else if !reply.lines.is_empty() {
            self.connection.send_event(Event::line(Category::Console, &debuggee.reply_text(&reply)));
        }
    }

    /// Sends the events that a command of the console has caused.
    pub(super) fn after_command(&mut self, reply: &Reply) {
        let Some(debuggee) = &mut self.debuggee else { return };
        if reply.quit {
            return self.terminate(None);
        }
        if debuggee.is_stopped() && reply.moved && debuggee.can_follow() {
            debuggee.state = State::Following;
            self.connection.report_running();
        }
        let is_stopped = debuggee.is_stopped();
        if is_stopped && (reply.moved || self.connection.is_running) {
            return self.report_stop();
        }
        self.report_breakpoints();
        self.report_threads();
        if is_stopped && self.client.supports_invalidated_event == Some(true) {
            self.connection.send_event(Event::Invalidated { areas: ["variables"] });
        }
    }

    fn step_line(&mut self, mut step: LineStep, act: fn(&mut LineStep, &mut Debugger, &mut dyn Listener)) {
        self.run_move(false, |console, live| {
            act(&mut step, &mut console.debugger, live);
            Ok(console.report_stop(false, live))
        });
        if let Some(debuggee) = self.debuggee.as_mut().filter(|debuggee| debuggee.state == State::Yielded) {
            debuggee.line_step = Some(step);
        }
    }

    /// With `may_follow`, a move that catches up with an attached game goes on with that game.
    fn run_move(&mut self, may_follow: bool, act: impl FnOnce(&mut Console, &mut dyn Listener) -> Result<Reply>) {
        let Ok(debuggee) = launched(&mut self.debuggee) else { return };
        let reply = debuggee.run(Live::new(&mut self.connection), act).unwrap_or_default();
        self.end_move(reply, may_follow);
    }

    fn end_move(&mut self, mut reply: Reply, may_follow: bool) {
        let Some(debuggee) = self.debuggee.as_mut().filter(|debuggee| !debuggee.is_mid_move()) else { return };
        let (stop, follows) = (debuggee.console.debugger.stop(), may_follow && debuggee.can_follow());
        // The editor itself shows the place and the reason of a plain stop.
        if (stop.is_plain() && stop.reason != Reason::Menu) || follows || debuggee.exit_status() == Some(0) {
            reply.lines.retain(|line| matches!(line.kind, LineKind::Display | LineKind::Note));
        }
        if !reply.lines.is_empty() {
            let category = if reply.failed { Category::Stderr } else { Category::Console };
            self.connection.send_event(Event::line(category, &debuggee.reply_text(&reply)));
        }
        debuggee.state = if follows { State::Following } else { State::Stopped };
        if follows { self.report_breakpoints() } else { self.report_stop() }
    }

    fn report_stop(&mut self) {
        self.report_breakpoints();
        let Some(debuggee) = &self.debuggee else { return };
        if let Some(status) = debuggee.exit_status() {
            return self.terminate(Some(status));
        }
        // Some editors only look at a stop that follows a run.
        self.connection.report_running();
        self.connection.is_running = false;
        self.report_threads();
        let Some(debuggee) = &self.debuggee else { return };
        let (debugger, status) = (&debuggee.console.debugger, debuggee.console.status());
        let frame = debugger.turn().map(|turn| format!(", in frame {}", turn.tick)).unwrap_or_default();
        self.connection.send_event(Event::Stopped {
            reason: reason(debugger),
            description: printable(&(status + &frame)).into(),
            text: debuggee.stop_details().map(|text| printable(&text).into()),
            thread_id: debugger.game().vm().running_thread().id,
            all_threads_stopped: true,
            hit_breakpoint_ids: debugger
                .stop()
                .hits
                .iter()
                .filter_map(|hit| self.breakpoints.editor_id(hit.id))
                .collect(),
        });
    }
}

fn reason(debugger: &Debugger) -> &'static str {
    let stop = debugger.stop();
    let is_on_function = |id| {
        let mut points = debugger.breakpoints().iter();
        points.any(|point| point.id == id && matches!(point.spec.trigger, Trigger::At(Target::Function(_))))
    };
    match (&stop.reason, stop.hits.first().map(|hit| (hit.id, &hit.kind))) {
        (Reason::Failed(_), _) => "exception",
        (Reason::Menu, _) => "menu",
        (Reason::Question(_), _) => "question",
        (_, Some((_, HitKind::Write(_)))) => "data breakpoint",
        (_, Some((_, HitKind::Caught(_)))) => "exception",
        (_, Some((id, _))) if is_on_function(id) => "function breakpoint",
        (_, Some(_)) => "breakpoint",
        (Reason::Start, _) => "entry",
        (Reason::FrameLimit(_), _) => "frame limit",
        (Reason::Ended, _) => "end",
        (Reason::Interrupted, _) => "pause",
        (Reason::Step | Reason::Hit, _) => "step",
    }
}
