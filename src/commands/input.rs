//! From lines to inputs. A command is one line; script goes on until its blocks are closed.

use std::ops::Range;
use std::rc::Rc;

use super::Console;
use crate::source::{Error, SourceFile};

/// One command, or one piece of script.
pub struct Input {
    pub text: String,
    /// Its first line, if it comes from a file.
    place: Option<(Rc<SourceFile>, Range<usize>)>,
}

impl Input {
    pub fn new(text: String) -> Self {
        Self { text, place: None }
    }

    /// Leaves out blank lines, which would repeat a step, and comments.
    pub fn from_file(file: &Rc<SourceFile>, console: &Console) -> Vec<Self> {
        let (mut inputs, mut gatherer) = (Vec::new(), Gatherer::default());
        for (start, line) in file.lines() {
            if gatherer.pending.is_none() {
                let words = line.trim_start();
                if words.is_empty() || words.starts_with('#') {
                    continue;
                }
                gatherer.place = Some((file.clone(), start + line.len() - words.len()..start + line.trim_end().len()));
            }
            inputs.extend(gatherer.push(line, console));
        }
        inputs.into_iter().chain(gatherer.finish()).collect()
    }

    /// An empty text is one empty input.
    pub fn split(text: &str, console: &Console) -> Vec<Self> {
        let mut gatherer = Gatherer::default();
        let inputs: Vec<_> = text.trim().split('\n').filter_map(|line| gatherer.push(line, console)).collect();
        inputs.into_iter().chain(gatherer.finish()).collect()
    }

    /// Points an error at the file that the input comes from, unless it points into another file.
    pub fn locate(&self, mut error: Error) -> Error {
        let Some(place) = &self.place else { return error };
        for diagnostic in &mut error.diagnostics {
            if diagnostic.place.as_ref().is_none_or(|(source, _)| self.text.contains(source.text())) {
                diagnostic.place = Some(place.clone());
            }
        }
        error
    }
}

#[derive(Default)]
pub struct Gatherer {
    pending: Option<String>,
    place: Option<(Rc<SourceFile>, Range<usize>)>,
}

impl Gatherer {
    /// Gives the input that this line completes.
    pub fn push(&mut self, line: &str, console: &Console) -> Option<Input> {
        let text = self.pending.take().map_or_else(|| line.into(), |pending| pending + "\n" + line);
        if console.is_unfinished(self.pending.insert(text)) { None } else { self.finish() }
    }

    /// Gives what there is, so that a block left open gets its error.
    pub fn finish(&mut self) -> Option<Input> {
        Some(Input { text: self.pending.take()?, place: self.place.take() })
    }
}
