//! A simulation of the model that tracks every variable, and can be rewound.

use super::Solver;
use super::values::Known;
use crate::story::model::{Arm, Expr, Form, Intent, Kind, Loc, Model, Statement, Var};
use crate::vm::Value;

/// An input to the model, from the player or the game.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    /// Takes the arm that leads to `next`. `tie` is its position, from 1, among the tied candidates of a pick, or 0.
    Arm {
        next: Loc,
        tie: u32,
    },
    Answer {
        ask: Loc,
        value: Value,
    },
}

pub struct Run {
    pub at: Loc,
    pub moves: Vec<Move>,
    cells: Vec<Cell>,
    undo: Vec<(Var, Cell)>,
}

#[derive(Clone, Copy)]
struct Cell {
    value: Known,
    /// The index of the move that gave the value, until something reads it. Till then it may be changed to satisfy a
    /// guard.
    open: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Mark {
    at: Loc,
    moves: usize,
    undo: usize,
}

impl Run {
    pub fn new(model: &Model) -> Self {
        let cell = |initial: Option<Value>| Cell { value: initial.map_or(Known::Nothing, Known::Exact), open: None };
        let cells = model.variables.iter().map(|variable| cell(variable.initial)).collect();
        Self { at: model.entry, moves: Vec::new(), cells, undo: Vec::new() }
    }

    pub fn mark(&self) -> Mark {
        Mark { at: self.at, moves: self.moves.len(), undo: self.undo.len() }
    }

    pub fn rewind(&mut self, mark: Mark) {
        self.undo.drain(mark.undo..).rev().for_each(|(var, cell)| self.cells[var as usize] = cell);
        self.moves.truncate(mark.moves);
        self.at = mark.at;
    }

    pub fn value(&self, var: Var) -> Known {
        self.cells[var as usize].value
    }

    /// The value, or nothing if it is an answer that may still be changed.
    pub fn settled(&self, var: Var) -> Known {
        Some(self.cells[var as usize]).filter(|cell| cell.open.is_none()).map_or(Known::Nothing, |cell| cell.value)
    }

    fn set(&mut self, var: Var, value: Known, open: Option<u32>) {
        self.undo.push((var, std::mem::replace(&mut self.cells[var as usize], Cell { value, open })));
    }
}

impl Solver<'_> {
    /// Executes a statement that is not a branch. An `Ask` with no `answer` gets one that may be changed later.
    pub(super) fn pass(&mut self, answer: Option<Value>) -> bool {
        let (at, model) = (self.run.at, self.model);
        self.evaluator.work += 1;
        model.at(at).reads().into_iter().for_each(|expr| self.settle(&self.open_in(expr)));
        match *model.at(at) {
            Statement::Assign { var, value, .. } => {
                let value = self.evaluator.value(value, &|var| self.run.value(var));
                self.run.set(var, value, None);
            }
            Statement::Ask { var, .. } => {
                let first = || self.evaluator.answers(at, &|var| self.run.value(var)).values.first().copied();
                let Some(value) = answer.or_else(first) else { return false };
                let is_open = answer.is_none() && model.variable(var).kind == Kind::Answer;
                self.run.set(var, Known::Exact(value), is_open.then_some(self.run.moves.len() as u32));
                self.run.moves.push(Move::Answer { ask: at, value });
            }
            _ => {}
        }
        model.at(at).next().map(|next| self.run.at = next).is_some()
    }

    /// Takes an arm of the current branch, unless its guard is known to fail.
    pub(super) fn take(&mut self, arm: &Arm) -> bool {
        let (branch, open) = (self.model.at(self.run.at), self.open_in(arm.guard));
        if !self.suit(arm.guard, &open) {
            return false;
        }
        self.settle(&open);
        let mut tie = 0;
        if let Intent::Pick(_) = arm.intent {
            let mut holds = |other: &&Arm| self.evaluator.truth(other.guard, &|var| self.run.value(var)) == Some(true);
            let tied: Vec<_> = branch.arms().iter().filter(&mut holds).map(|other| other.next).collect();
            tie = tied.iter().position(|&next| next == arm.next).filter(|_| tied.len() > 1).map_or(0, |at| at + 1);
        }
        self.run.moves.extend((arm.intent != Intent::None).then_some(Move::Arm { next: arm.next, tie: tie as u32 }));
        self.evaluator.work += branch.writes().len() as u64;
        for &var in branch.writes() {
            if self.run.value(var) != Known::Exact(Value::int(0)) {
                self.run.set(var, Known::Exact(Value::int(0)), None);
            }
        }
        self.run.at = arm.next;
        true
    }

    /// The answers that an expression reads and that are still open.
    fn open_in(&self, expr: Expr) -> Vec<Var> {
        let (exprs, mut read) = (&self.model.exprs, Vec::new());
        if exprs.facts(expr).has_answer {
            exprs.visit(expr, &mut |form| match *form {
                Form::Variable(var) => read.push(var),
                Form::Leads { group, .. } => {
                    let rivals = exprs.groups[group as usize].members.iter().map(|member| member.passes);
                    read.extend(rivals.filter(|&it| exprs.facts(it).has_answer).flat_map(|it| exprs.variables(it)))
                }
                _ => {}
            });
        }
        read.retain(|&var| self.run.cells[var as usize].open.is_some());
        read
    }

    fn settle(&mut self, answers: &[Var]) {
        for &var in answers {
            let (Some(index), Known::Exact(value)) = (self.run.cells[var as usize].open, self.run.value(var)) else {
                continue;
            };
            self.run.set(var, Known::Exact(value), None);
            if let Move::Answer { value: given, .. } = &mut self.run.moves[index as usize] {
                *given = value;
            }
        }
    }

    /// Changes open answers, one at a time, while that lowers the guard's distance. Returns whether the guard may hold.
    fn suit(&mut self, guard: Expr, open: &[Var]) -> bool {
        let mut holds = self.evaluator.truth(guard, &|var| self.run.value(var));
        if holds != Some(false) || open.is_empty() {
            return holds != Some(false);
        }
        let (before, mut best) = (self.run.mark(), self.evaluator.distance(guard, true, &|var| self.run.value(var)));
        for &var in open.iter().chain(open) {
            let Cell { open: Some(index), .. } = self.run.cells[var as usize] else { continue };
            let (Move::Answer { ask, .. }, 1..) = (self.run.moves[index as usize], best) else { break };
            for value in self.evaluator.answers(ask, &|var| self.run.value(var)).values {
                let with = |other| if other == var { Known::Exact(value) } else { self.run.value(other) };
                let distance = self.evaluator.distance(guard, true, &with);
                if distance < best {
                    best = distance;
                    self.run.set(var, Known::Exact(value), Some(index));
                }
            }
        }
        holds = self.evaluator.truth(guard, &|var| self.run.value(var));
        if holds == Some(false) {
            self.run.rewind(before);
        }
        holds != Some(false)
    }
}
