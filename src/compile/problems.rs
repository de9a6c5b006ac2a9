//! Gathering a compilation's errors and warnings.

use std::rc::Rc;

use crate::source::{Diagnostic, Error, ErrorKind, Problem, Result, Severity, SourceFile, Span, did_you_mean};

/// The errors and warnings of one compilation.
#[derive(Default)]
pub struct Problems {
    found: Vec<Problem>,
    counts: [usize; 2],
    shows_all: bool,
}

impl Problems {
    /// More errors, or warnings, than this would bury the first, which is the one to read.
    const SHOWN: usize = 50;

    /// Keeps every problem, for a list in which none follows from another.
    pub fn unabridged() -> Self {
        Self { shows_all: true, ..Self::default() }
    }

    pub fn add(&mut self, problem: Problem) {
        let count = &mut self.counts[problem.severity as usize];
        *count += 1;
        if *count <= Self::SHOWN || self.shows_all {
            self.found.push(problem);
        }
    }

    pub fn extend(&mut self, problems: impl IntoIterator<Item = Problem>) {
        problems.into_iter().for_each(|problem| self.add(problem));
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.add(Problem::error(span, message));
    }

    /// Notes the problem of a failed step, so that work can go on without its result.
    pub fn keep<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.add(problem)).ok()
    }

    pub fn has_errors(&self) -> bool {
        self.counts[Severity::Error as usize] > 0
    }

    /// Whether more would not be shown, so that costly help, such as a near name, can be skipped.
    pub fn is_full(&self, severity: Severity) -> bool {
        self.counts[severity as usize] >= Self::SHOWN
    }

    /// The "did you mean" for a problem that is about to be added, unless that problem would not be shown.
    pub fn suggest<'n>(
        &self,
        severity: Severity,
        name: &str,
        known: impl IntoIterator<Item = &'n str>,
    ) -> Option<String> {
        if self.is_full(severity) { None } else { did_you_mean(name, known) }
    }

    /// The warnings in source order, or an error that holds everything.
    pub fn finish(mut self, files: &[Rc<SourceFile>]) -> Result<Vec<Diagnostic>> {
        let failed = self.has_errors();
        let hidden = self.counts.iter().sum::<usize>() - self.found.len();
        self.found.sort_by_key(|problem| (problem.span.file, problem.span.start));
        self.found.dedup_by(|a, b| a.span == b.span && a.message == b.message);
        let mut all: Vec<_> = self.found.into_iter().map(|problem| problem.in_files(files)).collect();
        if hidden > 0 {
            all.push(Diagnostic::warning(format!("{hidden} more not shown")));
        }
        if failed { Err(Error::new(ErrorKind::Script, all)) } else { Ok(all) }
    }
}

/// `file:line`, for a message that speaks of a second place.
pub fn place(files: &[Rc<SourceFile>], span: Span) -> String {
    let file = &files[span.file as usize];
    format!("{}:{}", file.name(), file.position(span.start).line)
}
