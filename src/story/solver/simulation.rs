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

pub struct Simulation {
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
pub struct Savepoint {
    at: Loc,
    moves: usize,
    undo: usize,
}

impl Simulation {
    pub fn new(model: &Model) -> Self {
        let cell = |initial: Option<Value>| Cell { value: initial.map_or(Known::Nothing, Known::Exact), open: None };
        let cells = model.variables.iter().map(|variable| cell(variable.initial)).collect();
        Self { at: model.entry, moves: Vec::new(), cells, undo: Vec::new() }
    }

    pub fn savepoint(&self) -> Savepoint {
        Savepoint { at: self.at, moves: self.moves.len(), undo: self.undo.len() }
    }

    pub fn rewind(&mut self, savepoint: Savepoint) {
        self.undo.drain(savepoint.undo..).rev().for_each(|(var, cell)| self.cells[var as usize] = cell);
        self.moves.truncate(savepoint.moves);
        self.at = savepoint.at;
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
        let (at, model) = (self.simulation.at, self.model);
        self.evaluator.work += 1;
        model.at(at).reads().into_iter().for_each(|expr| self.settle(&self.open_in(expr)));
        match *model.at(at) {
            Statement::Assign { var, value, .. } => {
                let value = self.evaluator.value(value, &|var| self.simulation.value(var));
                self.simulation.set(var, value, None);
            }
            Statement::Ask { var, .. } => {
                let first = || self.evaluator.answers(at, &|var| self.simulation.value(var)).values.first().copied();
                let Some(value) = answer.or_else(first) else { return false };
                let is_open = answer.is_none() && model.variable(var).kind == Kind::Answer;
                self.simulation.set(var, Known::Exact(value), is_open.then_some(self.simulation.moves.len() as u32));
                self.simulation.moves.push(Move::Answer { ask: at, value });
            }
            _ => {}
        }
        model.at(at).next().map(|next| self.simulation.at = next).is_some()
    }

    /// Takes an arm of the current branch, unless its guard is known to fail.
    pub(super) fn take(&mut self, arm: &Arm) -> bool {
        let (branch, open) = (self.model.at(self.simulation.at), self.open_in(arm.guard));
        if !self.satisfy(arm.guard, &open) {
            return false;
        }
        self.settle(&open);
        let mut tie = 0;
        if let Intent::Pick(_) = arm.intent {
            let mut holds =
                |other: &&Arm| self.evaluator.truth(other.guard, &|var| self.simulation.value(var)) == Some(true);
            let tied: Vec<_> = branch.arms().iter().filter(&mut holds).map(|other| other.next).collect();
            tie = tied.iter().position(|&next| next == arm.next).filter(|_| tied.len() > 1).map_or(0, |at| at + 1);
        }
        self.simulation
            .moves
            .extend((arm.intent != Intent::None).then_some(Move::Arm { next: arm.next, tie: tie as u32 }));
        self.evaluator.work += branch.writes().len() as u64;
        for &var in branch.writes() {
            if self.simulation.value(var) != Known::Exact(Value::int(0)) {
                self.simulation.set(var, Known::Exact(Value::int(0)), None);
            }
        }
        self.simulation.at = arm.next;
        true
    }

    /// The answers that an expression reads and that are still open.
    fn open_in(&self, expr: Expr) -> Vec<Var> {
        let (exprs, mut read) = (&self.model.exprs, Vec::new());
        if exprs.facts(expr).has_answer {
            exprs.visit(expr, &mut |form| match *form {
                Form::Variable(var) => read.push(var),
                Form::RanksFirst { group, .. } => {
                    let rivals = exprs.groups[group as usize].members.iter().map(|member| member.passes);
                    read.extend(rivals.filter(|&it| exprs.facts(it).has_answer).flat_map(|it| exprs.variables(it)))
                }
                _ => {}
            });
        }
        read.retain(|&var| self.simulation.cells[var as usize].open.is_some());
        read
    }

    fn settle(&mut self, answers: &[Var]) {
        for &var in answers {
            let (Some(index), Known::Exact(value)) =
                (self.simulation.cells[var as usize].open, self.simulation.value(var))
            else {
                continue;
            };
            self.simulation.set(var, Known::Exact(value), None);
            if let Move::Answer { value: given, .. } = &mut self.simulation.moves[index as usize] {
                *given = value;
            }
        }
    }

    /// Changes open answers, one at a time, while that lowers the guard's distance. Returns whether the guard may hold.
    fn satisfy(&mut self, guard: Expr, open: &[Var]) -> bool {
        let mut holds = self.evaluator.truth(guard, &|var| self.simulation.value(var));
        if holds != Some(false) || open.is_empty() {
            return holds != Some(false);
        }
        let (before, mut best) =
            (self.simulation.savepoint(), self.evaluator.distance(guard, true, &|var| self.simulation.value(var)));
        for &var in open.iter().chain(open) {
            let Cell { open: Some(index), .. } = self.simulation.cells[var as usize] else { continue };
            let (Move::Answer { ask, .. }, 1..) = (self.simulation.moves[index as usize], best) else { break };
            for value in self.evaluator.answers(ask, &|var| self.simulation.value(var)).values {
                let with = |other| if other == var { Known::Exact(value) } else { self.simulation.value(other) };
                let distance = self.evaluator.distance(guard, true, &with);
                if distance < best {
                    best = distance;
                    self.simulation.set(var, Known::Exact(value), Some(index));
                }
            }
        }
        holds = self.evaluator.truth(guard, &|var| self.simulation.value(var));
        if holds == Some(false) {
            self.simulation.rewind(before);
        }
        holds != Some(false)
    }
}
