//! How often each line of a file has run so far.

use std::rc::Rc;

use crate::bytecode::Program;
use crate::debugger::Debugger;
use crate::vm::{Pc, Time};

#[derive(Default)]
pub struct Counts {
    /// What `points` is of: a program, a file, and how many statements that had.
    known: Option<(Rc<Program>, String, usize)>,
    /// What `counts` is of: the number of moves, and the time.
    counted: Option<(u64, Time)>,
    /// The instructions that stand for each line, ascending by line.
    points: Vec<(u32, Pc)>,
    /// For each line that has code, ascending.
    counts: Vec<(u32, u64)>,
    /// Of the widest label.
    pub width: usize,
}

impl Counts {
    pub fn update(&mut self, debugger: &Debugger, name: &str) {
        let (game, code, now) = (debugger.game(), debugger.code(), Some((debugger.moves(), debugger.time())));
        if std::mem::replace(&mut self.counted, now) == now && self.known.as_ref().is_some_and(|known| known.1 == name)
        {
            return;
        }
        let entries = || code.file(name).into_iter().flat_map(|file| file.entries());
        let (program, size) = (&game.setup.program, entries().count());
        if self.known.as_ref().is_none_or(|known| !Rc::ptr_eq(&known.0, program) || known.1 != name || known.2 != size)
        {
            self.points = entries().map(|(line, pc)| (line, code.core_of(game, pc))).collect();
            self.known = Some((program.clone(), name.into(), size));
        }
        let runs: Vec<_> = game.vm().tally().into_iter().flat_map(|tally| tally.counts()).collect();
        let total = |points: &[(u32, Pc)]| points.iter().filter_map(|&(_, pc)| runs.get(pc as usize)).sum();
        self.counts = self.points.chunk_by(|a, b| a.0 == b.0).map(|points| (points[0].0, total(points))).collect();
        let digits =
            |count: u64| if count < 1000 { count.max(1).ilog10() as usize + 2 } else { label(count).chars().count() };
        self.width = self.counts.iter().map(|&(_, count)| digits(count)).max().unwrap_or(0);
    }

    /// None for a line with no code of its own.
    pub fn of(&self, line: usize) -> Option<u64> {
        self.counts.binary_search_by_key(&line, |&(own, _)| own as usize).ok().map(|at| self.counts[at].1)
    }
}

/// `3×`, `12k×`. It rounds down.
pub fn label(count: u64) -> String {
    let thousands = count.max(1).ilog(1000);
    match count / 1000_u64.pow(thousands) {
        0 => String::new(),
        leading => format!("{leading}{}×", ["", "k", "M", "G", "T", "P", "E"][thousands as usize]),
    }
}
