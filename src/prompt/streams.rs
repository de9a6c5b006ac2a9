//! Standard output and standard error, kept in order and safe for a terminal.

use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};

use clap::ColorChoice;
use owo_colors::{AnsiColors, Style};

use crate::host::Entry;
use crate::source::{Diagnostic, Error, printable};
use crate::vm::{Level, Output};

pub struct Streams {
    pub out: Stream,
    pub err: Stream,
    buffer: BufWriter<StdoutLock<'static>>,
}

/// What is at the other end of an output.
#[derive(Clone, Copy)]
pub struct Stream {
    pub terminal: bool,
    pub colour: bool,
}

impl Streams {
    pub fn new(choice: ColorChoice) -> Self {
        Self {
            out: Stream::new(io::stdout().is_terminal(), choice),
            err: Stream::new(io::stderr().is_terminal(), choice),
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

    /// Prints one event of the transcript.
    pub fn show(&mut self, entry: &Entry) -> io::Result<()> {
        if entry.is_log() { self.complain(&self.err.entry(entry)) } else { self.print(&self.out.entry(entry)) }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.buffer.flush()
    }
}

impl Stream {
    fn new(terminal: bool, choice: ColorChoice) -> Self {
        let refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        let colour = match choice {
            ColorChoice::Auto => terminal && !refused,
            ColorChoice::Always => true,
            ColorChoice::Never => false,
        };
        Self { terminal, colour }
    }

    /// Text that is ready to print. Asking for colour means that a terminal will show it in the end.
    pub fn paint(self, text: &str, style: Style) -> String {
        match self {
            Self { colour: true, .. } => style.style(printable(text)).to_string(),
            Self { terminal: true, .. } => printable(text).into_owned(),
            _ => text.into(),
        }
    }

    fn entry(self, entry: &Entry) -> String {
        let style = match &entry.output {
            Output::Line { speaker, text, colours } if self.colour => {
                return self.line(speaker.as_deref(), text, colours);
            }
            Output::Line { .. } => Style::new(),
            Output::Command { .. } | Output::Call { .. } => Style::new().magenta(),
            Output::Options { .. } => Style::new().green(),
            Output::Choice { .. } => Style::new().green().bold(),
            Output::Log { level: Level::Error, .. } => Style::new().red(),
            Output::Log { .. } => Style::new().yellow(),
        };
        self.paint(&entry.text(), style)
    }

    fn line(self, speaker: Option<&str>, text: &str, colours: &[(usize, u8)]) -> String {
        use AnsiColors::{Blue, BrightBlack, BrightBlue, BrightGreen, Cyan, Green, Magenta, Red, Yellow};
        /// For a script's colours 1 to 9. Colour 0 is the terminal's own.
        const PALETTE: [AnsiColors; 9] =
            [BrightBlack, Red, Green, Yellow, Blue, Magenta, Cyan, BrightGreen, BrightBlue];
        let mut painted = speaker.map_or(String::new(), |name| self.paint(name, Style::new().cyan().bold()) + ": ");
        let (mut start, mut style) = (0, Style::new());
        for &(offset, colour) in colours.iter().chain([&(text.len(), 0)]) {
            let end = text.floor_char_boundary(offset).max(start);
            painted += &self.paint(&text[start..end], style);
            let colour = PALETTE.get(usize::from(colour).wrapping_sub(1));
            (start, style) = (end, colour.map_or(Style::new(), |&colour| Style::new().color(colour)));
        }
        painted
    }
}
