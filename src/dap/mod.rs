//! The front end for editors: the Debug Adapter Protocol, over any reader and writer.
//!
//! One thread reads, and the other does all the rest. A long move pauses for the requests that come meanwhile, and
//! resumes when they have been answered.

// What the adapter is made of. None of these knows the `Adapter`.
mod breakpoint_list;
mod connection;
mod debuggee;
mod framing;
mod handles;
mod launch;
mod line_step;
mod live;
mod protocol;

// A family of requests each.
mod breakpoints;
mod console;
mod frames;
mod lifecycle;
mod moves;
mod threads;
mod variables;

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use launch::{Launch, Load, Loaded, Loader};

use crate::commands::{Direction, Reply};
use crate::debugger::Motion;
use crate::source::{Error, shorten};
use crate::vm::ThreadId;
use breakpoint_list::BreakpointList;
use connection::Connection;
use debuggee::Debuggee;
use protocol::{Answer, Client, Event, Request};

/// How often an attached game is listened to.
const GAME_CHECKS: Duration = Duration::from_millis(25);

/// Serves one editor, until it disconnects or its input ends.
///
/// The input is owned by a thread that is never joined: an editor may keep its pipe open to the last.
pub fn serve(input: impl Read + Send + 'static, output: &mut dyn Write, loader: Loader) -> io::Result<()> {
    let mut adapter = Adapter {
        connection: Connection::new(input, output)?,
        loader,
        client: Client::default(),
        launch: None,
        awaited_game: None,
        debuggee: None,
        breakpoints: BreakpointList::default(),
        threads: [protocol::FIRST_THREAD].into(),
        is_configured: false,
        follow_up: None,
    };
    loop {
        if !adapter.connection.has_requests() && (adapter.resume_move() || adapter.listen_to_game()) {
            continue;
        }
        match adapter.connection.receive()? {
            Some(request) => adapter.handle(&request),
            None => return Ok(()),
        }
    }
}

struct Adapter<'a> {
    connection: Connection<'a>,
    loader: Loader<'a>,
    client: Client,
    /// The latest launch that worked, for a restart.
    launch: Option<Launch>,
    /// From an `attach` until the game has sent its program.
    awaited_game: Option<launch::Poll>,
    debuggee: Option<Debuggee>,
    breakpoints: BreakpointList,
    /// The threads that the editor has been told of.
    threads: BTreeSet<ThreadId>,
    is_configured: bool,
    follow_up: Option<FollowUp>,
}

/// What a request leaves to be done, since its response must come before the events that it causes.
enum FollowUp {
    Send(Event),
    Start,
    Move {
        direction: Direction,
        motion: Motion,
        by_line: bool,
    },
    /// A command has run, and its reply was the response.
    AfterCommand(Reply),
    Pause,
    Terminate,
    Disconnect,
}

impl Adapter<'_> {
    /// Gives an attached game a turn, and then waits a little for a request. False if no game is attached.
    fn listen_to_game(&mut self) -> bool {
        if self.awaited_game.is_some() {
            self.poll_for_game();
        } else if self.debuggee.as_ref().is_some_and(|debuggee| debuggee.console.is_attached()) {
            self.follow_game();
        } else {
            return false;
        }
        self.connection.exchange(GAME_CHECKS);
        true
    }

    fn handle(&mut self, request: &Request) {
        if let Some(fault) = &request.fault {
            return self.connection.refuse(request, Error::usage(fault).into());
        }
        match request.command.as_str() {
            "initialize" => self.answer(request, Self::initialize),
            "launch" => self.answer(request, Self::launch),
            "attach" => self.answer(request, Self::attach),
            "configurationDone" => self.answer(request, Self::configuration_done),
            "restart" => self.answer(request, Self::restart),
            "terminate" => self.acknowledge(request, FollowUp::Terminate),
            "disconnect" => self.acknowledge(request, FollowUp::Disconnect),

            "setBreakpoints" => self.answer(request, Self::set_breakpoints),
            "setFunctionBreakpoints" => self.answer(request, Self::set_function_breakpoints),
            "setExceptionBreakpoints" => self.answer(request, Self::set_exception_breakpoints),
            "dataBreakpointInfo" => self.answer(request, Self::data_breakpoint_info),
            "setDataBreakpoints" => self.answer(request, Self::set_data_breakpoints),

            "continue" => self.answer(request, Self::resume),
            "next" => self.answer_step(request, Direction::Forward, Motion::Next),
            "stepIn" => self.answer_step(request, Direction::Forward, Motion::Step),
            "stepOut" => self.answer_step(request, Direction::Forward, Motion::Finish),
            "stepBack" => self.answer_step(request, Direction::Backward, Motion::Next),
            "reverseContinue" => self.answer_step(request, Direction::Backward, Motion::Continue),
            "pause" => self.acknowledge(request, FollowUp::Pause),

            "threads" => self.answer(request, Self::threads),
            "stackTrace" => self.answer(request, Self::stack_trace),
            "exceptionInfo" => self.answer(request, Self::exception_info),
            "source" => self.answer(request, Self::source),
            "disassemble" => self.answer(request, Self::disassemble),

            "scopes" => self.answer(request, Self::scopes),
            "variables" => self.answer(request, Self::variables),
            "setVariable" => self.answer(request, Self::set_variable),
            "setExpression" => self.answer(request, Self::set_expression),

            "evaluate" => self.answer(request, Self::evaluate),
            "completions" => self.answer(request, Self::completions),

            other => {
                let unknown = format!("scriptdbg does not take the request `{}`", shorten(other, 80));
                self.connection.refuse(request, Error::usage(unknown).into());
            }
        }
        match self.follow_up.take() {
            Some(FollowUp::Send(event)) => self.connection.send_event(event),
            Some(FollowUp::Start) => self.start(),
            Some(FollowUp::Move { direction, motion, by_line }) => self.make_move(direction, motion, by_line),
            Some(FollowUp::AfterCommand(reply)) => self.after_command(&reply),
            Some(FollowUp::Pause) => self.pause(),
            Some(FollowUp::Terminate) => self.terminate(None),
            Some(FollowUp::Disconnect) => self.connection.close(),
            None => {}
        }
    }

    fn answer<A: DeserializeOwned, B: Serialize>(
        &mut self,
        request: &Request,
        handler: impl FnOnce(&mut Self, A) -> Answer<B>,
    ) {
        match request.arguments().and_then(|arguments| handler(self, arguments)) {
            Ok(body) => self.connection.respond(request, body),
            Err(refusal) => self.connection.refuse(request, refusal),
        }
    }

    fn answer_step(&mut self, request: &Request, direction: Direction, motion: Motion) {
        self.answer(request, |this, step| this.step(step, direction, motion));
    }

    fn acknowledge(&mut self, request: &Request, follow_up: FollowUp) {
        self.connection.respond(request, ());
        self.follow_up = Some(follow_up);
    }
}
