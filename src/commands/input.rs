//! From lines to inputs. A command is one line; script goes on until it is finished.

use std::ops::Range;
use std::rc::Rc;

use super::Console;
use crate::compile::Completeness;
use crate::source::{Diagnostic, Error, Result, SourceFile, plural};

/// One command, or one piece of script.
pub struct Input {
    pub text: String,
    /// Its first line, if it comes from a file.
    place: Option<(Rc<SourceFile>, Range<usize>)>,
    /// How many more were pasted with it. They do not run if it is rejected.
    following: usize,
}

impl Input {
    pub fn new(text: String) -> Self {
        Self { text, place: None, following: 0 }
    }

    /// Leaves out blank lines, which would repeat a step, and comments.
    pub fn from_file(file: &Rc<SourceFile>, console: &Console) -> Vec<Self> {
        let (mut inputs, mut gatherer) = (Vec::new(), Gatherer::default());
        for (start, line) in file.lines() {
            let words = line.trim_start();
            if !gatherer.is_open && (words.is_empty() || words.starts_with('#')) {
                continue;
            }
            let place = (file.clone(), start + line.len() - words.len()..start + line.trim_end().len());
            inputs.extend(gatherer.push_from(line, Some(place), console));
        }
        inputs.into_iter().chain(gatherer.finish()).collect()
    }

    /// What was typed or pasted, leaving out blank lines. An empty text is one empty input.
    pub fn split(text: &str, console: &Console) -> Vec<Self> {
        let mut gatherer = Gatherer::default();
        let mut inputs: Vec<_> = text.trim().split('\n').flat_map(|line| gatherer.push(line, console)).collect();
        inputs.extend(gatherer.finish());
        inputs.retain(|input| !input.text.trim().is_empty() || text.trim().is_empty());
        inputs.iter_mut().rev().enumerate().for_each(|(following, input)| input.following = following);
        inputs
    }

    /// Whether the last of what was typed or pasted goes on in the next line.
    pub fn goes_on(inputs: &[Self], console: &Console) -> bool {
        inputs.last().is_some_and(|last| console.is_unfinished(&last.text))
    }

    /// Rejects a paste whole, before any of it runs, if its script does not compile.
    pub fn check_all(inputs: &[Self], console: &mut Console) -> Result<()> {
        let texts: Vec<_> = inputs.iter().map(|input| input.text.as_str()).collect();
        let checked = if texts.len() > 1 { console.check_ahead(&texts) } else { Ok(()) };
        checked.map_err(|error| with_warning(error, "nothing of the paste was run".into()))
    }

    /// Points an error at the file that the input comes from, unless it points into another file.
    pub fn locate(&self, mut error: Error) -> Error {
        if self.following > 0 {
            return with_warning(
                error,
                format!("the rest of the paste was not run: {}", plural(self.following, "input")),
            );
        }
        let Some(place) = &self.place else { return error };
        for diagnostic in &mut error.diagnostics {
            if diagnostic.place.as_ref().is_none_or(|(source, _)| self.text.contains(source.text())) {
                diagnostic.place = Some(place.clone());
            }
        }
        error
    }
}

fn with_warning(mut error: Error, message: String) -> Error {
    error.diagnostics.push(Diagnostic::warning(message));
    error
}

#[derive(Default)]
pub struct Gatherer {
    pending: Option<Input>,
    /// The pending input is unfinished. If not, it is held only in case the next line continues it.
    is_open: bool,
}

impl Gatherer {
    /// Gives the inputs that this line completes.
    pub fn push(&mut self, line: &str, console: &Console) -> Vec<Input> {
        self.push_from(line, None, console)
    }

    fn push_from(
        &mut self,
        line: &str,
        place: Option<(Rc<SourceFile>, Range<usize>)>,
        console: &Console,
    ) -> Vec<Input> {
        if self.pending.is_some() && line.trim_start().starts_with("# ") {
            return Vec::new();
        }
        let mut inputs = Vec::from_iter(self.pending.take_if(|_| !self.is_open && !continues_statement(line)));
        let input = match self.pending.take() {
            Some(pending) => Input { text: pending.text + "\n" + line, ..pending },
            None => Input { place, ..Input::new(line.into()) },
        };
        let completeness = console.completeness(&input.text);
        self.is_open = completeness == Completeness::Unfinished;
        self.pending = Some(input);
        inputs.extend(self.pending.take_if(|_| completeness == Completeness::Finished));
        inputs
    }

    /// Gives what there is, so that a block left open gets its error.
    pub fn finish(self) -> Option<Input> {
        self.pending
    }
}

/// Whether a line cannot be the start of a statement. `-3` and `%local` can.
fn continues_statement(line: &str) -> bool {
    let words = line.trim_start();
    let first = words.split(|c: char| c.is_whitespace() || "({\"".contains(c)).next().unwrap_or_default();
    let is_signed = line.len() > words.len()
        && words.starts_with(['+', '-'])
        && !words.starts_with("++")
        && !words.starts_with("--");
    words.is_empty()
        || words.starts_with(['{', '@', '?', ':', '.', '&', '|', '^', '*', '/', '<', '>', '='])
        || matches!(first, "else" | "+" | "-" | "%" | "!=" | "$=" | "!$=" | "SPC" | "TAB" | "NL")
        || is_signed
}
