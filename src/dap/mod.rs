//! The front end for editors: the Debug Adapter Protocol, over any reader and writer.
//!
//! One thread reads, and the other does all the rest. A long move stands aside for the requests that
//! come meanwhile, and is taken up again when they have been answered.

mod breakpoints;
mod console;
mod frames;
mod framing;
mod launch;
mod link;
mod live;
mod moves;
mod points;
mod protocol;
mod threads;
mod variables;

use std::collections::BTreeSet;
use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use launch::{Launch, Loaded, Loader};

use crate::commands::Reply;
use crate::source::{Error, Result, shorten};
use crate::vm::ThreadId;
use launch::Program;
use link::Link;
use moves::Move;
use points::Points;
use protocol::{Client, Event, Request};

/// Serves one editor, until it disconnects or its input ends.
///
/// The input is owned by a thread that is never joined: an editor may keep its pipe open to the last.
pub fn serve(input: impl Read + Send + 'static, output: &mut dyn Write, loader: Loader) -> io::Result<()> {
    let mut adapter = Adapter {
        link: Link::new(input, output)?,
        loader,
        client: Client::default(),
        launch: None,
        program: None,
        points: Points::default(),
        threads: [protocol::FIRST_THREAD].into(),
        is_configured: false,
        sequel: None,
    };
    loop {
        if !adapter.link.is_awaited() && adapter.take_up_move() {
            continue;
        }
        match adapter.link.receive()? {
            Some(request) => adapter.handle(&request),
            None => return Ok(()),
        }
    }
}

struct Adapter<'a> {
    link: Link<'a>,
    loader: Loader<'a>,
    client: Client,
    /// The latest that worked, for a restart.
    launch: Option<Launch>,
    program: Option<Program>,
    points: Points,
    /// Those that the editor has been told of.
    threads: BTreeSet<ThreadId>,
    is_configured: bool,
    sequel: Option<Sequel>,
}

/// What a request leaves to be done, since its response must come before the events that it causes.
enum Sequel {
    Tell(Event),
    Start,
    Move(Move),
    /// A command has run, and its reply was the response.
    Settle(Reply),
    Pause,
    Terminate,
    Disconnect,
}

impl Adapter<'_> {
    fn handle(&mut self, request: &Request) {
        if let Some(fault) = &request.fault {
            return self.link.refuse(request, &Error::usage(fault));
        }
        match request.command.as_str() {
            "initialize" => self.answer(request, Self::initialize),
            "launch" => self.answer(request, Self::launch),
            "attach" => self.link.refuse(request, &Error::usage("scriptdbg runs scripts itself").help("use `launch`")),
            "configurationDone" => self.answer(request, Self::configuration_done),
            "restart" => self.answer(request, Self::restart),
            "terminate" => self.acknowledge(request, Sequel::Terminate),
            "disconnect" => self.acknowledge(request, Sequel::Disconnect),

            "setBreakpoints" => self.answer(request, Self::set_breakpoints),
            "setFunctionBreakpoints" => self.answer(request, Self::set_function_breakpoints),
            "setExceptionBreakpoints" => self.answer(request, Self::set_exception_breakpoints),
            "dataBreakpointInfo" => self.answer(request, Self::data_breakpoint_info),
            "setDataBreakpoints" => self.answer(request, Self::set_data_breakpoints),

            "continue" => self.answer(request, Self::go_on),
            "next" => self.step(request, Move::Next),
            "stepIn" => self.step(request, Move::In),
            "stepOut" => self.step(request, Move::Out),
            "stepBack" => self.step(request, Move::Back),
            "reverseContinue" => self.step(request, Move::Rewind),
            "pause" => self.acknowledge(request, Sequel::Pause),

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
                self.link.refuse(request, &Error::usage(unknown));
            }
        }
        match self.sequel.take() {
            Some(Sequel::Tell(event)) => self.link.tell(event),
            Some(Sequel::Start) => self.start(),
            Some(Sequel::Move(wanted)) => self.make_move(wanted),
            Some(Sequel::Settle(reply)) => self.settle_command(&reply),
            Some(Sequel::Pause) => self.pause(),
            Some(Sequel::Terminate) => self.terminate(None),
            Some(Sequel::Disconnect) => self.link.close(),
            None => {}
        }
    }

    fn answer<A: DeserializeOwned, B: Serialize>(
        &mut self,
        request: &Request,
        handler: impl FnOnce(&mut Self, A) -> Result<B>,
    ) {
        match request.arguments().and_then(|arguments| handler(self, arguments)) {
            Ok(body) => self.link.respond(request, body),
            Err(error) => self.link.refuse(request, &error),
        }
    }

    fn acknowledge(&mut self, request: &Request, sequel: Sequel) {
        self.link.respond(request, ());
        self.sequel = Some(sequel);
    }
}
