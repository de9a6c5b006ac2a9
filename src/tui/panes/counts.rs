//! How often each line of a file has run so far.

use std::ops::Range;
use std::rc::Rc;

use crate::bytecode::Program;
use crate::debugger::Debugger;
use crate::vm::{Pc, Time};

#[derive(Default)]
pub struct Counts {
    /// What `points` was computed for: a program, a file, and how many statements that had.
    known: Option<(Rc<Program>, String, usize)>,
    /// When `runs` was read: the number of moves, and the time.
    counted: Option<(u64, Time)>,
    /// The instructions that stand for each line, ascending by line.
    points: Vec<(u32, Pc)>,
    /// From the first of those to the last.
    code: Range<usize>,
    /// For each instruction, as far as the last of those.
    runs: Vec<u64>,
    /// The width of the widest label.
    pub width: usize,
}

impl Counts {
    pub fn update(&mut self, debugger: &Debugger, name: &str) {
        let (game, code, now) = (debugger.game(), debugger.code(), Some((debugger.moves(), debugger.time())));
        if std::mem::replace(&mut self.counted, now) == now && self.known.as_ref().is_some_and(|known| known.1 == name)
        {
            return;
        }
        let (program, file) = (&game.setup.program, code.file(name).ok());
        let size = file.map_or(0, |file| file.lines().len());
        if self.known.as_ref().is_none_or(|known| !Rc::ptr_eq(&known.0, program) || known.1 != name || known.2 != size)
        {
            let entries = file.into_iter().flat_map(|file| file.entries());
            self.points = entries.map(|(line, pc)| (line, code.core_of(game, pc))).collect();
            let pcs = self.points.iter().map(|&(_, pc)| pc as usize);
            self.code = pcs.clone().min().unwrap_or(0)..pcs.max().map_or(0, |last| last + 1);
            self.known = Some((program.clone(), name.into(), size));
        }
        self.runs.clear();
        game.vm().tally().into_iter().for_each(|tally| self.runs.extend(tally.counts().take(self.code.end)));
        // Room for a loop's head, which is tested once more than its body runs, and for any lesser count.
        let most = self.runs.iter().skip(self.code.start).max().map_or(1, |&most| most + 1);
        let widest = if most >= 100_000 {
            999_000
        } else if most >= 1000 {
            999
        } else {
            most
        };
        self.width = if self.points.is_empty() { 0 } else { label(widest).chars().count() };
    }

    /// None for a line with no code of its own.
    pub fn of(&self, line: usize) -> Option<u64> {
        let from = &self.points[self.points.partition_point(|&(own, _)| (own as usize) < line)..];
        let own = from.iter().take_while(|&&(own, _)| own as usize == line);
        own.map(|&(_, pc)| self.runs.get(pc as usize).copied().unwrap_or(0)).reduce(|a, b| a + b)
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
