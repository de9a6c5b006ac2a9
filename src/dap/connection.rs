//! The connection to the editor: requests in, and responses and events out.

use std::collections::VecDeque;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::sync::mpsc::{self, Receiver, TryRecvError};

use serde::Serialize;

use super::framing::Bodies;
use super::protocol::{Content, ErrorMessage, Event, FIRST_THREAD, Message, Refusal, Request};
use crate::source::{Error, ErrorKind, printable};

/// The protocol's own word for a request that must wait for a stop.
pub const NOT_STOPPED: &str = "notStopped";

pub struct Link<'a> {
    inbox: Receiver<Request>,
    /// Those that came during a move.
    waiting: VecDeque<Request>,
    /// No more requests will come.
    has_ended: bool,
    output: BufWriter<&'a mut dyn Write>,
    /// Output that fails ends the session.
    written: io::Result<()>,
    sent: u64,
    /// Whether the editor shows the program as running.
    pub is_running: bool,
}

impl<'a> Link<'a> {
    pub fn new(input: impl Read + Send + 'static, output: &'a mut dyn Write) -> io::Result<Self> {
        let (sender, inbox) = mpsc::channel();
        let read = move || Bodies::new(BufReader::new(input)).try_for_each(|body| sender.send(Request::parse(body)));
        std::thread::Builder::new().name("requests".into()).spawn(read)?;
        let (waiting, output) = (VecDeque::new(), BufWriter::new(output));
        Ok(Self { inbox, waiting, has_ended: false, output, written: Ok(()), sent: 0, is_running: false })
    }

    /// Waits for the next request. None ends the session.
    pub fn receive(&mut self) -> io::Result<Option<Request>> {
        std::mem::replace(&mut self.written, Ok(()))?;
        self.output.flush()?;
        Ok(self.waiting.pop_front().or_else(|| if self.has_ended { None } else { self.inbox.recv().ok() }))
    }

    /// Sends what has been written, and takes in what has come, without waiting.
    pub fn exchange(&mut self) {
        self.write(|output| output.flush());
        while !self.has_ended {
            match self.inbox.try_recv() {
                Ok(request) => self.waiting.push_back(request),
                Err(TryRecvError::Disconnected) => self.has_ended = true,
                Err(TryRecvError::Empty) => break,
            }
        }
    }

    /// Whether [`Link::receive`] has something to say, as of the latest exchange.
    pub fn is_awaited(&self) -> bool {
        !self.waiting.is_empty() || self.is_urgent()
    }

    /// Whether the editor wants an end to what is under way, or has gone.
    pub fn is_urgent(&self) -> bool {
        self.has_ended || self.written.is_err() || self.waiting.iter().any(Request::is_urgent)
    }

    pub fn close(&mut self) {
        self.waiting.clear();
        self.has_ended = true;
    }

    pub fn tell(&mut self, event: Event) {
        self.send(Content::Event(event));
    }

    /// For a move that the editor did not ask for by name.
    pub fn tell_running(&mut self) {
        if !std::mem::replace(&mut self.is_running, true) {
            self.tell(Event::Continued { thread_id: FIRST_THREAD, all_threads_continued: true });
        }
    }

    pub fn respond(&mut self, request: &Request, body: impl Serialize) {
        self.send_response(request, None, body);
    }

    pub fn refuse(&mut self, request: &Request, error: &Error) {
        let is_early = error.message() == NOT_STOPPED;
        let text = if is_early { "the program is running: pause it first".into() } else { explain(error) };
        let error = ErrorMessage {
            id: if error.kind() == ErrorKind::Usage { 2 } else { 1 },
            format: &text,
            // Any other is shown where it was asked for.
            show_user: matches!(request.command.as_str(), "launch" | "attach" | "restart"),
        };
        self.send_response(request, Some(if is_early { NOT_STOPPED } else { &text }), Refusal { error });
    }

    fn send_response(&mut self, request: &Request, message: Option<&str>, body: impl Serialize) {
        let (request_seq, command, success) = (request.seq, request.command.as_str(), message.is_none());
        let body = serde_json::to_value(body).unwrap_or_default();
        self.send(Content::Response { request_seq, command, success, message, body });
    }

    fn send(&mut self, content: Content) {
        self.sent += 1;
        let message = Message { seq: self.sent, content };
        self.write(|output| {
            let json = serde_json::to_string(&message)?;
            write!(output, "Content-Length: {}\r\n\r\n{json}", json.len())
        });
    }

    fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if self.written.is_ok() {
            self.written = write(&mut self.output);
        }
    }
}

/// An error on one line, with its advice. What was typed is no place worth naming.
pub fn explain(error: &Error) -> String {
    let first = error.diagnostics.iter().find(|found| found.message == error.message());
    let in_file = first.and_then(|first| first.place.as_ref()).filter(|(file, _)| !file.name().starts_with('('));
    let place = in_file.map(|(file, range)| format!("{}:{}: ", file.name(), file.position(range.start as u32).line));
    let help = first.and_then(|first| first.help.as_ref()).map(|help| format!("; {help}"));
    printable(&format!("{}{}{}", place.unwrap_or_default(), error.message(), help.unwrap_or_default())).into()
}
