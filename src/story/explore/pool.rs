//! Solvers on every core, whose answers are taken in the order of the questions.

use std::collections::BTreeMap;
use std::sync::atomic::{
    AtomicBool, AtomicU32, AtomicUsize,
    Ordering::{Acquire, Relaxed, Release},
};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::search::StageResult;
use crate::story::model::{Analysis, Model};
use crate::story::solver::{STACK_BYTES, Solver};

/// A solver uses the proofs of all questions at least this far before its own, and waits for them if it must. It
/// ignores later ones, so its answer does not depend on timing.
const LAG: usize = 24;

pub struct Pool<'a> {
    pub model: &'a Model,
    pub analysis: &'a Analysis,
    /// See [`crate::story::solver::dead_since`].
    pub dead_since: &'a [AtomicU32],
    pub effort: u64,
    pub most_threads: usize,
}

/// Stops the other solvers if this one panics, so that they do not wait for its answer.
struct StopOnPanic<'a>(&'a AtomicBool);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        self.0.fetch_or(thread::panicking(), Relaxed);
    }
}

impl Pool<'_> {
    /// `take` gets each answer with its index, and None every so often while it waits. No answer depends on which
    /// thread found it, so what `take` makes of them is the same on any machine.
    pub fn solve<Q: Sync, A: Send>(
        &self,
        questions: &[Q],
        answer: impl Fn(&mut Solver, &Q) -> A + Sync,
        mut take: impl FnMut(Option<(usize, A)>) -> StageResult<()>,
    ) -> StageResult<()> {
        let (next, must_stop, (sender, receiver)) = (AtomicUsize::new(0), AtomicBool::new(false), mpsc::channel());
        let done = AtomicUsize::new(0);
        let work = |sender: mpsc::Sender<(usize, A)>| {
            let _stop_on_panic = StopOnPanic(&must_stop);
            let mut solver = Solver::new(self.model, self.analysis, self.dead_since, self.effort, &must_stop);
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for index in taken.take_while(|&index| index < questions.len() && !must_stop.load(Relaxed)) {
                let known = index.saturating_sub(LAG);
                while done.load(Acquire) < known && !must_stop.load(Relaxed) {
                    thread::sleep(Duration::from_micros(200));
                }
                solver.horizon = known as u32 + 1;
                drop(sender.send((index, answer(&mut solver, &questions[index]))));
            }
        };
        let threads =
            thread::available_parallelism().map_or(1, usize::from).min(self.most_threads).min(questions.len());
        thread::scope(|scope| {
            for sender in vec![sender; threads] {
                // If no thread can be started, the questions stay undecided.
                drop(thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || work(sender)));
            }
            let (mut early, mut due) = (BTreeMap::new(), 0);
            let taken = (|| loop {
                match receiver.recv_timeout(Duration::from_millis(20)) {
                    Ok((index, answer)) => drop(early.insert(index, answer)),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                }
                take(None)?;
                while let Some(answer) = early.remove(&due) {
                    take(Some((due, answer)))?;
                    due += 1;
                    done.store(due, Release);
                }
            })();
            must_stop.store(true, Relaxed);
            taken
        })
    }
}
