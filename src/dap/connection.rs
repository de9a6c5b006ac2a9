//! The connection to the editor: requests in, and responses and events out.

use std::collections::VecDeque;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde::Serialize;

use super::framing::Bodies;
use super::protocol::{Content, ErrorBody, ErrorMessage, Event, FIRST_THREAD, Message, Refusal, Request};
use crate::source::{Error, ErrorKind, printable};

pub struct Connection<'a> {
    inbox: Receiver<Request>,
    /// The requests that came during a move.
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

impl<'a> Connection<'a> {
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

    /// Sends what has been written, and takes in the requests that have come. Waits up to `timeout` for the first.
    pub fn exchange(&mut self, timeout: Duration) {
        self.write(|output| output.flush());
        while !self.has_ended {
            match self.inbox.recv_timeout(if self.waiting.is_empty() { timeout } else { Duration::ZERO }) {
                Ok(request) => self.waiting.push_back(request),
                Err(RecvTimeoutError::Disconnected) => self.has_ended = true,
                Err(RecvTimeoutError::Timeout) => break,
            }
        }
    }

    /// Whether [`Connection::receive`] would return at once, as of the latest exchange.
    pub fn has_requests(&self) -> bool {
        !self.waiting.is_empty() || self.interrupts()
    }

    /// Whether the editor wants an end to what is under way, or has gone.
    pub fn interrupts(&self) -> bool {
        self.has_ended || self.written.is_err() || self.waiting.iter().any(Request::interrupts)
    }

    pub fn close(&mut self) {
        self.waiting.clear();
        self.has_ended = true;
    }

    pub fn send_event(&mut self, event: Event) {
        self.send(Content::Event(event));
    }

    /// For a move that no request of its own began, such as one typed in the console.
    pub fn report_running(&mut self) {
        if !std::mem::replace(&mut self.is_running, true) {
            self.send_event(Event::Continued { thread_id: FIRST_THREAD, all_threads_continued: true });
        }
    }

    pub fn respond(&mut self, request: &Request, body: impl Serialize) {
        self.send_response(request, None, body);
    }

    pub fn refuse(&mut self, request: &Request, refusal: Refusal) {
        let (error, code) = match refusal {
            Refusal::NotStopped => (Error::usage("the program is running: pause it first"), Some("notStopped")),
            Refusal::Failed(error) => (error, None),
        };
        let text = explain(&error);
        let error = ErrorMessage {
            id: if error.kind() == ErrorKind::Usage { 2 } else { 1 },
            format: &text,
            // The editor shows any other error beside what caused it.
            show_user: matches!(request.command.as_str(), "launch" | "attach" | "restart"),
        };
        self.send_response(request, Some(code.unwrap_or(&text)), ErrorBody { error });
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

/// An error on one line, with its advice. It names its place, unless that is in text that was typed.
pub fn explain(error: &Error) -> String {
    let first = error.diagnostics.iter().find(|found| found.message == error.message());
    let in_file = first.and_then(|first| first.place.as_ref()).filter(|(file, _)| !file.name().starts_with('('));
    let place = in_file.map(|(file, range)| format!("{}:{}: ", file.name(), file.position(range.start as u32).line));
    let help = first.and_then(|first| first.help.as_ref()).map(|help| format!("; {help}"));
    printable(&format!("{}{}{}", place.unwrap_or_default(), error.message(), help.unwrap_or_default())).into()
}
