//! The inputs that the search tries in a state.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::search::Search;
use crate::bytecode::Type;
use crate::host::{Game, Input, Need};
use crate::story::model::{Analysis, Expr, Model, Statement};
use crate::story::solver::{Evaluator, Known, Pattern, is_listed, samples};
use crate::vm::{Datum, Pc};

/// The values that the game may supply, as far as the model knows them.
#[derive(Default)]
pub struct OpenValues {
    /// For each call instruction, the answers that can change what the story does.
    answers: FxHashMap<Pc, Vec<Datum>>,
    /// The writes that the game may make between conversations.
    pub writes: Vec<Input>,
    /// Whether `writes` is only a sample of the values that a variable may be given.
    has_more_writes: bool,
    /// The instructions whose failure or warning depends on a value that the search made up.
    pub speculative: FxHashSet<Pc>,
}

impl OpenValues {
    pub fn of(model: &Model, analysis: &Analysis) -> Self {
        let (mut open, mut evaluator, mut answers) =
            (Self::default(), Evaluator::new(model), FxHashMap::<_, IndexSet<_>>::default());
        for (loc, statement) in (0..).zip(&model.statements) {
            let Statement::Ask { var, pc, .. } = *statement else { continue };
            let found = evaluator.answers(loc, &|_| Known::Nothing);
            let Some(pc) = pc else {
                let write = |&value| Input::Set {
                    name: model.variable(var).name.clone(),
                    value: evaluator.calculator.vm().export(value),
                };
                open.writes.extend(found.values.iter().map(write));
                open.has_more_writes |= found.rest.is_some();
                continue;
            };
            answers.entry(pc).or_default().extend(found.values);
        }
        let export =
            |values: IndexSet<_>| values.into_iter().map(|value| evaluator.calculator.vm().export(value)).collect();
        open.answers = answers.into_iter().map(|(pc, values)| (pc, export(values))).collect();
        let guards = model.failures.iter().filter_map(|&(pc, loc)| Some((pc, analysis.arm(model, loc)?.guard)));
        let is_speculative = |&(_, expr): &(Pc, Expr)| {
            Pattern::of(analysis, model.exprs.variables(expr)).vars().any(|var| model.variable(var).is_open)
        };
        open.speculative = guards.chain(model.shown.iter().copied()).filter(is_speculative).map(|(pc, _)| pc).collect();
        open
    }
}

impl Search<'_> {
    /// The inputs to try for `need`. If they are only a sample, the search is marked as no longer exact.
    pub(super) fn alternatives(&mut self, game: &mut Game, need: &Need) -> Vec<Input> {
        let known = || self.open.answers.get(&game.vm().pc()).cloned();
        let (values, is_all): (Vec<Datum>, bool) = match need {
            Need::Menu => {
                let available = (1..).zip(game.vm().options()).filter(|(_, option)| option.available);
                (available.map(|(number, _)| Datum::Int(number)).collect(), true)
            }
            Need::Pick { labels, .. } => ((1..=labels.len() as i64).map(Datum::Int).collect(), true),
            Need::Call(question) if !game.open_answers(&question.name).is_empty() => {
                (game.open_answers(&question.name).into(), true)
            }
            Need::Call(question) => {
                let usual = || vec![false.into(), true.into(), 1.into(), 0.into(), "A".into()];
                (known().unwrap_or_else(usual), question.wanted == Type::BOOL)
            }
            Need::Draw { spread, .. } => {
                let near = known().filter(|values| !values.is_empty() && !is_listed(*spread));
                (near.unwrap_or_else(|| samples(*spread).map(Datum::plain_number).collect()), is_listed(*spread))
            }
            Need::Start => {
                (game.starts().iter().map(|node| node.as_str().into()).collect(), !self.open.has_more_writes)
            }
        };
        self.found.is_exact &= is_all;
        let writes = self.open.writes.iter().filter(|_| *need == Need::Start).cloned();
        values.into_iter().filter_map(|value| need.input(game, value).ok()).chain(writes).collect()
    }
}
