//! Standard output and standard error, kept in order and safe for a terminal.

use std::io::{self, BufWriter, StdoutLock, Write};

use owo_colors::Style;

use super::paint::Stream;
use crate::commands::Reply;
use crate::host::Entry;
use crate::source::{Diagnostic, Error};

pub struct Streams {
    pub out: Stream,
    pub err: Stream,
    buffer: BufWriter<StdoutLock<'static>>,
}

impl Streams {
    pub fn new() -> Self {
        Self {
            out: Stream::new(io::stdout()),
            err: Stream::new(io::stderr()),
            buffer: BufWriter::with_capacity(1 << 16, io::stdout().lock()),
        }
    }

    /// Prints a line that has been through [`Stream::paint`].
    pub fn print(&mut self, painted: &str) -> io::Result<()> {
        writeln!(self.buffer, "{painted}")?;
        if self.out.terminal { self.flush() } else { Ok(()) }
    }

    pub fn print_text(&mut self, text: &str) -> io::Result<()> {
        self.print(&self.out.paint(text, Style::new()))
    }

    /// Prints a line on stderr, after all that stdout has been given.
    pub fn complain(&mut self, painted: &str) -> io::Result<()> {
        let flushed = self.flush();
        // With stderr gone there is nowhere to say so, and the exit status still tells.
        let _ = io::stderr().write_all(format!("{painted}\n").as_bytes());
        flushed
    }

    /// Asks for a reply on the same line. It goes to stderr, so that stdout holds the transcript alone.
    pub fn prompt(&self, painted: &str) {
        let _ = write!(io::stderr(), "{painted} ");
    }

    pub fn warn(&mut self, warnings: &[Diagnostic]) -> io::Result<()> {
        warnings.iter().try_for_each(|warning| self.complain(&(warning.render(self.err.colour) + "\n")))
    }

    pub fn report(&mut self, error: &Error) -> io::Result<()> {
        self.complain(&error.render(self.err.colour))
    }

    pub fn reply(&mut self, reply: &Reply) -> io::Result<()> {
        reply.lines.iter().try_for_each(|line| self.print(&self.out.reply_line(line)))
    }

    /// Prints one event of the transcript.
    pub fn show(&mut self, entry: &Entry) -> io::Result<()> {
        if entry.is_log() { self.complain(&self.err.entry(entry)) } else { self.print(&self.out.entry(entry)) }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.buffer.flush()
    }
}
