//! Working out each part of a condition, as it was when the script did.
//!
//! The parts run again in their order, in a transaction that is undone. So each draws the same random numbers as it
//! did, and gets the game's recorded answers.

use std::collections::VecDeque;
use std::ops::Range;

use super::readings::{Reading, Readings};
use crate::bytecode::RoutineKind;
use crate::compile::{SnippetKind, Term};
use crate::debugger::{Listener, PREVIEW, Progress};
use crate::host::{Asks, Game, Input, Need, Observer, Source};
use crate::source::Result;
use crate::vm::{Access, Location, Pc, Time};

pub struct Part {
    pub text: String,
    /// None if an earlier part had decided already.
    pub holds: Option<bool>,
    /// None if the value is a plain true or false.
    pub value: Option<String>,
    /// The sides of a comparison, with their values.
    pub operands: Vec<(String, String)>,
    /// This is one of the parts that decided the outcome of the whole condition.
    pub decides: bool,
    pub reads: Vec<Reading>,
    /// If this part is a smart variable, the parts of its definition.
    pub parts: Vec<Part>,
}

/// Evaluates the parts of a condition at one moment.
pub struct PartEvaluator<'a> {
    pub game: &'a mut Game,
    pub listener: &'a mut dyn Listener,
    pub frame: usize,
    /// The code that tests it, or else an empty range at the place whose locals are in view.
    pub code: Range<Pc>,
    pub answers: Answers,
}

/// What the outside answered, in order.
#[derive(Clone, Default)]
pub struct Answers(VecDeque<Input>);

/// How far smart variables within smart variables are expanded.
const DEEPEST: usize = 3;

impl Observer for Answers {
    fn observe(&mut self, _: &mut Game, _: Option<&Need>) -> Option<Time> {
        Some(Time::MAX)
    }

    fn input(&mut self, _: &mut Game, input: &Input) {
        self.0.push_back(input.clone());
    }
}

impl Source for Answers {
    fn next(&mut self, game: &mut Game, need: Option<&Need>) -> Result<Option<Input>> {
        let asked = need.and_then(Need::name);
        Ok(self.0.pop_front_if(|input| asked.is_some_and(|name| game.is_asked(&input.asks(), name))))
    }

    fn asks(&self) -> Asks {
        self.0.front().map_or(Asks::Nothing, Input::asks)
    }
}

impl PartEvaluator<'_> {
    /// None unless every part can be evaluated, they use up the answers, and together they give the known `outcome`.
    pub fn parts(&mut self, condition: &str, outcome: bool) -> Option<Vec<Part>> {
        let (holds, parts) = self.without_side_effects(|evaluator| {
            evaluator.whole(condition, 0).filter(|_| evaluator.answers.0.is_empty())
        })?;
        (holds == outcome).then_some(parts)
    }

    fn without_side_effects<T>(&mut self, attempt: impl FnOnce(&mut PartEvaluator) -> T) -> T {
        let (frame, code, answers, listener) =
            (self.frame, self.code.clone(), self.answers.clone(), &mut *self.listener);
        self.game
            .without_side_effects(frame, |game| attempt(&mut PartEvaluator { game, listener, frame, code, answers }))
    }

    fn whole(&mut self, condition: &str, depth: usize) -> Option<(bool, Vec<Part>)> {
        let mut parts = Vec::new();
        Some((self.term(&self.game.language().terms(condition), depth, &mut parts)?, parts))
    }

    fn term(&mut self, term: &Term, depth: usize, parts: &mut Vec<Part>) -> Option<bool> {
        let part = match term {
            Term::Test { text, operands } => self.test(text, operands, depth)?,
            Term::Once => self.once()?,
            Term::Not(inner) => return self.term(inner, depth, parts).map(|holds| !holds),
            Term::Joined { any, is_lazy, terms } => {
                let mut outcomes = Vec::new();
                for term in terms {
                    let (first, is_skipped) =
                        (parts.len(), *is_lazy && outcomes.last().is_some_and(|(last, _)| last == any));
                    if is_skipped {
                        skip(term, parts);
                    } else {
                        outcomes.push((self.term(term, depth, parts)?, first..parts.len()));
                    }
                }
                let holds = outcomes.iter().any(|(holds, _)| holds == any) == *any;
                for (_, own) in outcomes.into_iter().filter(|(own, _)| *own != holds) {
                    parts[own].iter_mut().for_each(|part| part.decides = false);
                }
                return Some(holds);
            }
        };
        parts.push(part);
        parts.last()?.holds
    }

    fn test(&mut self, text: &str, operands: &[String], depth: usize) -> Option<Part> {
        let definition = self.definition(text).filter(|_| depth < DEEPEST);
        let inner =
            definition.and_then(|source| self.without_side_effects(|evaluator| evaluator.whole(&source, depth + 1)));
        let before: Vec<_> = operands.iter().filter_map(|side| Some((side.clone(), self.operand(side)?))).collect();
        let (holds, value, reads) = self.run(text)?;
        // A side that changes something may change the other, and which runs first is the language's own affair.
        let effects = operands.iter().filter(|side| self.has_effect(side)).count();
        let is_sure = |(side, value): &(String, String)| {
            effects == 0 || effects == 1 && (self.has_effect(side) || self.operand(side).as_ref() == Some(value))
        };
        let operands = before.into_iter().filter(is_sure).collect();
        let value = Some(value).filter(|value| !["true", "false", "1", "0"].contains(&&*value.to_lowercase()));
        let parts = inner.filter(|(own, _)| *own == holds).map_or(Vec::new(), |(_, parts)| parts);
        Some(Part { text: text.into(), holds: Some(holds), value, operands, decides: true, reads, parts })
    }

    /// None if it fails, or is a constant.
    fn operand(&mut self, text: &str) -> Option<String> {
        let (_, value, reads) = self.without_side_effects(|evaluator| evaluator.run(text))?;
        match &reads[..] {
            [only] if only.name == text => Some(only.value.clone()),
            [] if !text.contains('(') => None,
            _ => Some(value),
        }
    }

    fn has_effect(&mut self, text: &str) -> bool {
        let kind = self.game.compile_at(text, self.code.start, true).map(|code| code.kind);
        !matches!(kind, Ok(SnippetKind::Place | SnippetKind::Value))
    }

    /// Its truth, its value, and what it read.
    fn run(&mut self, text: &str) -> Option<(bool, String, Vec<Reading>)> {
        let code = self.game.compile_at(text, self.code.start, true).ok()?;
        let interrupt = &mut || self.listener.poll(Progress::Evaluating);
        self.game.trace_accesses();
        let value = self.game.run_in_transaction(code, self.frame, &mut self.answers, interrupt);
        let (accesses, value, vm) = (self.game.take_accesses(), value.ok()?, self.game.vm());
        Some((
            vm.truth(value),
            vm.preview(value, PREVIEW / 2),
            Readings::of_evaluation(self.game, &accesses, self.code.start),
        ))
    }

    /// The source of a smart variable.
    fn definition(&self, name: &str) -> Option<String> {
        let image = self.game.vm().image();
        let routine = Some(image.routine(image.routine_named(name)?)).filter(|it| it.kind == RoutineKind::Computed)?;
        self.game.place(routine.code.start)?.text().map(String::from)
    }

    fn once(&mut self) -> Option<Part> {
        let (vm, language) = (self.game.vm(), self.game.language());
        let mut read = self.code.clone().flat_map(|pc| vm.image().globals_read(pc));
        let location =
            Location::Global(read.find(|&flag| language.once_name(&vm.image().globals[flag as usize]).is_some())?);
        let value = vm.peek(&location)?;
        let reads =
            Readings::of_evaluation(self.game, &[Access { location, value, pc: 0, is_write: false }], self.code.start);
        Some(Part { holds: Some(!vm.truth(value)), decides: true, reads, ..Part::skipped("once") })
    }
}

impl Part {
    fn skipped(text: &str) -> Self {
        let (operands, reads, parts) = Default::default();
        Self { text: text.into(), holds: None, value: None, operands, decides: false, reads, parts }
    }

    /// The reads of the deciding parts, each once.
    pub fn grounds(parts: &[Self]) -> Vec<Reading> {
        let mut found = Vec::new();
        for part in parts.iter().filter(|part| part.decides) {
            let reads = if part.parts.is_empty() { part.reads.clone() } else { Self::grounds(&part.parts) };
            found.extend(reads.into_iter().filter(|read| !found.contains(read)).collect::<Vec<_>>());
        }
        found
    }
}

fn skip(term: &Term, parts: &mut Vec<Part>) {
    match term {
        Term::Test { text, .. } => parts.push(Part::skipped(text)),
        Term::Once => parts.push(Part::skipped("once")),
        Term::Not(inner) => skip(inner, parts),
        Term::Joined { terms, .. } => terms.iter().for_each(|term| skip(term, parts)),
    }
}
