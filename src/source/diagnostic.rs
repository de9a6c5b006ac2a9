//! Errors and warnings, and how they are drawn.

use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Position, SourceFile, Span, printable};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
    /// No fault: a second place that belongs to the error before it, or a choice that was made for the user.
    Note,
}

/// What a front end finds, before it is tied to its file.
#[derive(Clone, Debug)]
pub struct Problem {
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

impl Problem {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, span, message: message.into(), help: None }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// Adds what to do about it.
    pub fn help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help.into()))
    }

    pub fn maybe_help(self, help: Option<String>) -> Self {
        Self { help: help.or(self.help), ..self }
    }

    pub fn in_files(self, files: &[Rc<SourceFile>]) -> Diagnostic {
        let place = files.get(self.span.file as usize).map(|file| (file.clone(), self.span.range()));
        Diagnostic { severity: self.severity, message: self.message, help: self.help, place }
    }
}

/// One error or warning, with all it needs to be shown.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub help: Option<String>,
    pub place: Option<(Rc<SourceFile>, Range<usize>)>,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), help: None, place: None }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    pub fn note(message: impl Into<String>) -> Self {
        Self { severity: Severity::Note, ..Self::error(message) }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn at(self, file: &Rc<SourceFile>, range: Range<usize>) -> Self {
        Self { place: Some((file.clone(), range)), ..self }
    }

    /// `file:line:column: message (help)`, for where there is room for one line only.
    pub fn brief(&self) -> String {
        let place = self.place.as_ref().map_or(String::new(), |(file, range)| {
            let position = file.position(range.start as u32);
            format!("{}:{}:{}: ", file.name(), position.line, position.column)
        });
        let help = self.help.as_ref().map_or(String::new(), |help| format!(" ({help})"));
        format!("{place}{}{help}", self.message)
    }

    /// The message over the source line that it points into.
    pub fn render(&self, colour: bool) -> String {
        let level = match self.severity {
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
            Severity::Note => Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(printable(&self.message)));
        let mut correction = None;
        if let Some((file, range)) = &self.place {
            let Position { line, column } = file.position(range.start as u32);
            let (text, start) = (file.line(line), file.line_start(line));
            let within = |offset: usize| text.floor_char_boundary(offset.saturating_sub(start));
            let (shown, marked) = clip(text, within(range.start)..within(range.end.max(range.start)));
            let name = printable(file.name());
            // The renderer counts the column from the cut.
            let place = |column: usize| format!("{name}:{line}:{column}\n");
            correction = Some((place(shown[..marked.start].chars().count() + 1), place(column as usize)));
            let snippet = Snippet::source(shown).line_start(line as usize).path(name);
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(marked)));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(printable(help)));
        }
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let rendered = renderer.render(&[group]);
        match correction {
            Some((counted, real)) if counted != real => rendered.replacen(&counted, &real, 1),
            _ => rendered,
        }
    }
}

/// The part of a line around a mark, fit for a terminal, and the mark within that part. A line may be megabytes long.
fn clip(line: &str, marked: Range<usize>) -> (String, Range<usize>) {
    /// In bytes: more than the renderer shows.
    const MARGIN: usize = 600;
    const CUT: &str = "...";
    let from = line.floor_char_boundary(marked.start.saturating_sub(MARGIN));
    let to = line.floor_char_boundary(marked.end.min(marked.start + MARGIN) + MARGIN);
    let (before, after) = (if from > 0 { CUT } else { "" }, if to < line.len() { CUT } else { "" });
    let moved = |offset: usize| before.len() + printable(&line[from..offset.min(to)]).len();
    // An empty snippet would lose its line number.
    let shown = if line.is_empty() { " ".into() } else { printable(&line[from..to]) };
    ([before, &shown, after].concat(), moved(marked.start)..moved(marked.end))
}

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The script or its bytecode is wrong, or failed as it ran.
    Script,
    /// The call is wrong, or a file cannot be read or written.
    Usage,
}

/// One or more diagnostics that stopped a job. Displays with the source lines that they point to.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, diagnostics: Vec<Diagnostic>) -> Self {
        Self { kind, diagnostics }
    }

    pub(crate) fn script(message: impl Into<String>) -> Self {
        Diagnostic::error(message).into()
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, vec![Diagnostic::error(message)])
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help.into()))
    }

    pub(crate) fn maybe_help(mut self, help: Option<String>) -> Self {
        if let (Some(last), Some(_)) = (self.diagnostics.last_mut(), &help) {
            last.help = help;
        }
        self
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The first error on one line.
    pub(crate) fn brief(&self) -> String {
        self.first().map(Diagnostic::brief).unwrap_or_default()
    }

    /// The first error's words alone.
    pub(crate) fn message(&self) -> &str {
        self.first().map_or("", |first| &first.message)
    }

    fn first(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|found| found.severity == Severity::Error)
    }

    pub(crate) fn render(&self, colour: bool) -> String {
        let each: Vec<_> = self.diagnostics.iter().map(|found| found.render(colour)).collect();
        each.join("\n\n")
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(ErrorKind::Script, vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render(false))
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(text: &str, marked: Range<usize>) -> String {
        Diagnostic::error("wrong").at(&Rc::new(SourceFile::new("a", text)), marked).help("mend it").render(false)
    }

    #[test]
    fn a_short_line_is_shown_whole() {
        let expected = "error: wrong\n --> a:2:3\n  |\n2 | é bad b\n  |   ^^^\n  |\n  = help: mend it";
        assert_eq!(render("one\né bad b\n", 7..10), expected);
    }

    #[test]
    fn control_characters_in_the_line_are_shown_not_sent() {
        let expected = "error: wrong\n --> a:1:4\n  |\n1 | \\x9b\\x1b bad\n  |          ^^^\n  |\n  = help: mend it";
        assert_eq!(render("\u{9b}\x1b bad", 4..7), expected);
    }

    #[test]
    fn a_long_line_is_clipped_and_keeps_its_true_column() {
        let (filler, bytes) = ("é".repeat(500_000), 1_000_000);
        let line = format!("{filler}bad{filler}");
        let rendered = render(&line, bytes..bytes + 3);
        let column_of = |part| rendered.lines().find_map(|line| Some(line.split_once(part)?.0.chars().count()));
        assert!(rendered.contains("--> a:1:500001\n") && rendered.len() < 1000, "{rendered}");
        assert_eq!(column_of("bad").unwrap(), column_of("^^^").unwrap());
        assert!(render(&line, 2..line.len()).len() < 1000);
        let far = Diagnostic::error("wrong").at(&Rc::new(SourceFile::new("a", &line)), bytes..bytes);
        assert!(far.render(true).contains("a:1:500001\n"));
    }
}
