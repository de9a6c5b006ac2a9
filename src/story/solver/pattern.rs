//! A pattern: the few variables that a projection tracks, and how finely.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::values::Grid;
use crate::bytecode::Test;
use crate::story::model::{Analysis, Expr, Form, Model, Var, WriteKind, number};
use crate::vm::Value;

#[derive(Clone, Default, PartialEq)]
pub struct Pattern {
    vars: IndexMap<Var, Focus, FxBuildHasher>,
    /// See [`Grid::new`].
    level: u32,
}

/// The only constants that a variable needs to be compared with so far, or None for all of its cuts. An increasing
/// count need not be told apart above them, nor a label from any but them.
type Focus = Option<Vec<Value>>;

const FINEST: u32 = 4;

impl Pattern {
    /// Tracks these variables, and all that their values are computed from.
    pub fn of(analysis: &Analysis, vars: impl IntoIterator<Item = Var>) -> Self {
        Self::closed(analysis, vars.into_iter().map(|var| (var, None)))
    }

    /// Tracks what is needed to decide `conditions`, and the variables of `more`.
    pub fn for_conditions(model: &Model, analysis: &Analysis, conditions: &[Expr], more: &[Var]) -> Self {
        let each = conditions.iter().flat_map(|&condition| {
            let focus = model.exprs.form(condition).comparison().and_then(|(test, a, b)| {
                let (&Form::Variable(var), Some(constant)) = (model.exprs.form(a), model.exprs.constant(b)) else {
                    return None;
                };
                match analysis.write_kind(var) {
                    WriteKind::Increasing => number(constant).map(|_| vec![constant]),
                    WriteKind::Labels => (test == Test::EQ || test == Test::NE).then(|| vec![constant]),
                    WriteKind::Other => None,
                }
            });
            model.exprs.variables(condition).into_iter().map(move |var| (var, focus.clone()))
        });
        Self::closed(analysis, each.chain(more.iter().map(|&var| (var, None))))
    }

    fn closed(analysis: &Analysis, vars: impl Iterator<Item = (Var, Focus)>) -> Self {
        let (mut pattern, mut next) = (Self::default(), 0);
        vars.for_each(|(var, focus)| _ = pattern.widen(var, &focus));
        while let Some((&var, _)) = pattern.vars.get_index(next) {
            analysis
                .sources(var)
                .iter()
                .filter(|&&source| source != var)
                .for_each(|&source| _ = pattern.widen(source, &None));
            next += 1;
        }
        pattern
    }

    fn widen(&mut self, var: Var, focus: &Focus) -> bool {
        match (self.vars.get_mut(&var), focus) {
            (Some(None), _) => false,
            (Some(Some(known)), Some(more)) => {
                let new: Vec<_> = more.iter().filter(|constant| !known.contains(constant)).collect();
                known.extend(new.iter().copied());
                !new.is_empty()
            }
            _ => {
                self.vars.insert(var, focus.clone());
                true
            }
        }
    }

    /// Returns whether the pattern gained anything.
    pub fn merge(&mut self, other: &Self) -> bool {
        self.level = self.level.max(other.level.min(FINEST / 2));
        other.vars.iter().filter(|(var, focus)| self.widen(**var, focus)).count() > 0
    }

    /// The variable stays if another one is computed from it.
    pub fn without(&self, analysis: &Analysis, dropped: Var) -> Self {
        let rest = self.vars.iter().filter(|(var, _)| **var != dropped).map(|(&var, focus)| (var, focus.clone()));
        Self { level: self.level, ..Self::closed(analysis, rest) }
    }

    /// The same variables with no focus. None if none has a focus.
    pub fn unfocused(&self) -> Option<Self> {
        let vars: IndexMap<_, _, _> = self.vars().map(|var| (var, None)).collect();
        (vars != self.vars).then_some(Self { vars, level: self.level })
    }

    /// Makes the pattern finer. False if it is already at its finest.
    pub fn sharpen(&mut self) -> bool {
        match self.unfocused() {
            Some(finer) => *self = finer,
            None => self.level += 1,
        }
        self.level <= FINEST
    }

    pub fn grids(&self, model: &Model, analysis: &Analysis) -> Vec<Grid> {
        let grid = |(&var, focus): (&Var, &Focus)| {
            let cuts = &model.variable(var).cuts.numbers[..];
            let ceiling = focus.iter().flatten().filter_map(|&constant| number(constant)).reduce(f64::max);
            match (focus, analysis.write_kind(var)) {
                (Some(labels), WriteKind::Labels) => Grid::new(cuts, self.level).of_labels(var, labels.clone()),
                _ => Grid::new(&cuts[..cuts.partition_point(|&cut| ceiling.is_none_or(|top| cut <= top))], self.level),
            }
        };
        self.vars.iter().map(grid).collect()
    }

    /// The labels that the pattern tells apart, each with its variable.
    pub fn labels<'a>(&'a self, analysis: &'a Analysis) -> impl Iterator<Item = (Var, Value)> + 'a {
        let focused = self.vars.iter().filter(|(var, _)| analysis.write_kind(**var) == WriteKind::Labels);
        focused.flat_map(|(&var, focus)| focus.iter().flatten().map(move |&label| (var, label)))
    }

    pub fn vars(&self) -> impl DoubleEndedIterator<Item = Var> + Clone {
        self.vars.keys().copied()
    }

    pub fn len(&self) -> usize {
        self.vars.len()
    }

    pub fn has(&self, var: Var) -> bool {
        self.vars.contains_key(&var)
    }

    /// A variable's index in a valuation.
    pub fn slot(&self, var: Var) -> Option<usize> {
        self.vars.get_index_of(&var)
    }
}
