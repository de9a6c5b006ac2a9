//! Moving the program, and telling the editor where it has stopped.

use serde::{Deserialize, Serialize};

use super::launch::{Program, launched, stopped};
use super::live::Live;
use super::protocol::{Category, Event, Nothing, Request};
use super::{Adapter, Sequel};
use crate::commands::{Console, LineKind, Reply, Role};
use crate::debugger::{Debugger, HitKind, Listener, Reason, Target, Trigger};
use crate::host::transcript_text;
use crate::source::{Result, printable};
use crate::vm::ThreadId;

#[derive(Clone, Copy, PartialEq)]
pub enum Move {
    Continue,
    Next,
    In,
    Out,
    Instruction,
    Rewind,
    Back,
    InstructionBack,
}

impl Move {
    fn command(self) -> &'static str {
        match self {
            Self::Continue => "continue",
            Self::Next => "next",
            Self::In => "step",
            Self::Out => "finish",
            Self::Instruction => "stepi",
            Self::Rewind => "reverse-continue",
            Self::Back => "reverse-next",
            Self::InstructionBack => "reverse-stepi",
        }
    }
}

/// Why a move has stopped for requests.
#[derive(Clone, Copy, PartialEq)]
pub enum Halted {
    /// It goes on when they have been answered.
    ForNow,
    /// One of them ends it, and its response must come before the stop.
    ForGood,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Step {
    thread_id: Option<ThreadId>,
    granularity: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Continued {
    all_threads_continued: bool,
}

impl Program {
    /// Runs a command or a move, and notes whether the editor's requests cut it short.
    pub(super) fn run(
        &mut self,
        mut live: Live,
        act: impl FnOnce(&mut Console, &mut dyn Listener) -> Result<Reply>,
    ) -> Result<Reply> {
        let result = act(&mut self.console, &mut live);
        let moved = result.as_ref().is_ok_and(|reply| reply.moved);
        if moved {
            (self.containers, self.frame_ids, self.console_frame) = Default::default();
            // An earlier pause leaves the same reason behind.
            let stood_aside = live.wants_a_turn() && self.console.debugger.stop().reason == Reason::Interrupted;
            self.halted = stood_aside.then_some(Halted::ForNow);
        }
        if live.was_interrupted() {
            self.halted = Some(Halted::ForGood);
        }
        result
    }
}

impl Adapter<'_> {
    pub(super) fn go_on(&mut self, _: Nothing) -> Result<Continued> {
        stopped(&mut self.program)?;
        self.sequel = Some(Sequel::Move(Move::Continue));
        Ok(Continued { all_threads_continued: true })
    }

    pub(super) fn step(&mut self, request: &Request, wanted: Move) {
        self.answer(request, |this, step: Step| {
            stopped(&mut this.program)?.select_thread(step.thread_id)?;
            this.sequel = Some(Sequel::Move(match (wanted, step.granularity.as_deref()) {
                (Move::Next | Move::In, Some("instruction")) => Move::Instruction,
                (Move::Back, Some("instruction")) => Move::InstructionBack,
                _ => wanted,
            }));
            Ok(())
        });
    }

    /// Starts the program once it is both launched and configured, which may come in either order.
    pub(super) fn start(&mut self) {
        self.tell_breakpoints();
        let Some(program) = self.program.as_mut().filter(|_| self.is_configured) else { return };
        let Some(commands) = program.unstarted.take() else { return };
        let notes = match program.run(Live::new(&mut self.link), Console::open) {
            Ok(reply) => reply.lines.into_iter().take_while(|line| line.pieces.iter().all(|p| p.role == Role::Warning)),
            Err(error) => {
                self.link.tell(Event::line(Category::Stderr, &error.render(false)));
                return self.terminate(Some(1));
            }
        };
        notes.for_each(|note| self.link.tell(Event::line(Category::Console, &note.text())));
        let mut stays = program.stops_on_entry && program.is_debugged;
        for command in commands {
            let event = match program.run(Live::new(&mut self.link), |console, live| console.execute(&command, live)) {
                Ok(reply) if reply.quit => return self.terminate(None),
                Ok(reply) if reply.lines.is_empty() => continue,
                Ok(reply) => {
                    stays |= reply.moved;
                    Event::line(Category::Console, &program.reply_text(&reply))
                }
                Err(error) => Event::line(Category::Stderr, &error.render(false)),
            };
            self.link.tell(event);
        }
        match program.halted {
            Some(_) => {}
            None if stays => self.proceed(|_, _| {}),
            None => self.proceed(Debugger::set_off),
        }
    }

    pub(super) fn make_move(&mut self, wanted: Move) {
        let Ok(program) = launched(&mut self.program) else { return };
        match program.console.debugger.stop().reason {
            // The user has seen the end, and asks to go past it.
            Reason::Ended if wanted == Move::Continue && !program.console.debugger.game().vm().can_run_on() => {
                self.terminate(Some(0))
            }
            Reason::Failed(_) if wanted == Move::Continue => self.terminate(Some(1)),
            _ => {
                self.link.is_running = true;
                self.travel(|console, live| console.execute(wanted.command(), live));
            }
        }
    }

    /// Goes on with a move that stopped for requests. False if there is none.
    pub(super) fn take_up_move(&mut self) -> bool {
        match self.program.as_ref().and_then(|program| program.halted) {
            Some(Halted::ForNow) => self.proceed(Debugger::go_on),
            Some(Halted::ForGood) => self.pause(),
            None => return false,
        }
        true
    }

    pub(super) fn pause(&mut self) {
        if self.program.as_mut().is_some_and(|program| program.halted.take().is_some()) {
            self.tell_stop();
        }
    }

    pub(super) fn settle_command(&mut self, reply: &Reply) {
        let is_halted = self.program.as_ref().is_some_and(|program| program.halted.is_some());
        if reply.quit {
            self.terminate(None);
        } else if !is_halted && (reply.moved || self.link.is_running) {
            self.tell_stop();
        } else {
            self.tell_breakpoints();
            self.tell_threads();
            if !is_halted && self.client.supports_invalidated_event == Some(true) {
                self.link.tell(Event::Invalidated { areas: ["variables"] });
            }
        }
    }

    /// A move that no command stands for.
    fn proceed(&mut self, act: fn(&mut Debugger, &mut dyn Listener)) {
        self.travel(|console, live| {
            act(&mut console.debugger, live);
            Ok(console.report_stop(false, live))
        });
    }

    fn travel(&mut self, act: impl FnOnce(&mut Console, &mut dyn Listener) -> Result<Reply>) {
        let Ok(program) = launched(&mut self.program) else { return };
        let mut reply = program.run(Live::new(&mut self.link), act).unwrap_or_default();
        if program.halted.is_some() {
            return;
        }
        // Of a plain stop, the editor shows all that there is.
        let stop = program.console.debugger.stop();
        if (stop.is_plain() && !matches!(stop.reason, Reason::Menu)) || program.exit_status() == Some(0) {
            reply.lines.retain(|line| line.kind == LineKind::Display);
        }
        if !reply.lines.is_empty() {
            let category = if reply.failed { Category::Stderr } else { Category::Console };
            self.link.tell(Event::line(category, &program.reply_text(&reply)));
        }
        self.tell_stop();
    }

    fn tell_stop(&mut self) {
        self.tell_breakpoints();
        let Some(program) = &self.program else { return };
        if let Some(status) = program.exit_status() {
            return self.terminate(Some(status));
        }
        // Some editors only look at a stop that follows a run.
        self.link.tell_running();
        self.link.is_running = false;
        self.tell_threads();
        let Some(program) = &self.program else { return };
        let (debugger, status) = (&program.console.debugger, program.console.status());
        let frame = debugger.turn().map(|turn| format!(", in frame {}", turn.tick)).unwrap_or_default();
        self.link.tell(Event::Stopped {
            reason: reason(debugger),
            description: printable(&(status + &frame)).into(),
            text: details(debugger).map(|text| printable(&text).into()),
            thread_id: debugger.game().vm().running_thread().id,
            all_threads_stopped: true,
            hit_breakpoint_ids: debugger.stop().hits.iter().filter_map(|hit| self.points.editors_id(hit.id)).collect(),
        });
    }
}

impl Program {
    /// Some if the session ends at this stop.
    fn exit_status(&self) -> Option<u8> {
        let stop = self.console.debugger.stop();
        let stays = self.stops_on_exit.unwrap_or_else(|| self.console.debugger.plays_conversations());
        match stop.reason {
            _ if stop.refused.is_some() && stop.reason != Reason::Menu => (!self.is_debugged).then_some(1),
            Reason::Ended if !self.is_debugged || (!stays && stop.hits.is_empty()) => Some(0),
            Reason::FrameLimit(_) if !self.is_debugged => Some(0),
            Reason::Failed(_) if !self.is_debugged => Some(1),
            _ => None,
        }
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

/// The error, the options, the question or the write that a stop is about.
pub fn details(debugger: &Debugger) -> Option<String> {
    let stop = debugger.stop();
    match (&stop.reason, stop.hits.first().map(|hit| &hit.kind)) {
        (Reason::Failed(fault), _) => Some(fault.message().into()),
        (Reason::Menu, _) => Some(transcript_text(&debugger.game().menu_entry().output)),
        (Reason::Question(question), _) => Some(question.text.clone()),
        (_, Some(HitKind::Write(change))) => Some(format!("{}: {} → {}", change.name, change.old, change.new)),
        (_, Some(HitKind::Caught(text) | HitKind::BadCondition(text))) => Some(text.clone()),
        _ => None,
    }
}
