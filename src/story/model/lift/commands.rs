//! The words of a command that the host file acts on.

use super::{Ends, Lifted, Lifter, Path};
use crate::bytecode::Type;
use crate::host::Handler;
use crate::story::model::{Expr, Exprs, Loc, number};
use crate::vm::{Datum, Operation, Value};

/// A number that is not known is written into a command's text as this plus its position. An `f32` holds that exactly.
const MARKER: f32 = 7_654_000.0;

impl Lifter<'_> {
    /// A command of the extension: a template, and the values that fill it.
    pub(super) fn command(&mut self, path: &mut Path, operation: Operation, given: &[Expr]) -> Lifted<Ends> {
        if self.game.vm().game_commands.is_empty() {
            return Ok(vec![(path.at, Exprs::NULL)]);
        }
        let template = given.first().and_then(|&template| self.text(template));
        let name = template.as_deref().map(|text| text.split_whitespace().next().unwrap_or_default());
        if name.is_some_and(|name| !name.contains('{') && self.game.acting_command(name).is_none()) {
            return Ok(vec![(path.at, Exprs::NULL)]);
        }
        self.spill_readers(path, |_, variable| variable.kind.lasts());
        self.filled_command(path, path.at, operation, given.to_vec())
    }

    /// Branches on each text that a value may be, since a text decides how the command splits into words.
    fn filled_command(&mut self, path: &mut Path, at: Loc, operation: Operation, mut given: Vec<Expr>) -> Lifted<Ends> {
        let exprs = &self.model.exprs;
        let is_open = |&expr: &Expr| exprs.constant(expr).is_none() && exprs.facts(expr).ty != Type::SINGLE;
        let Some(index) = given.iter().position(is_open) else {
            return self.numbered_command(path, at, operation, &given);
        };
        let (value, mut ends) = (given[index], Vec::new());
        let is_truth = self.model.exprs.facts(value).ty == Type::BOOL;
        let values = if is_truth { vec![Value::bool(false), Value::bool(true)] } else { self.texts_of(value) };
        for (at, case) in self.cases(at, value, &values)? {
            given[index] = case.map_or(value, |case| self.constant(case));
            ends.extend(match case {
                Some(_) => self.filled_command(path, at, operation, given.clone())?,
                None if is_truth => Vec::new(),
                None => self.unread_command(path, at, self.text(given[0]).unwrap_or_default())?,
            });
        }
        Ok(ends)
    }

    /// A command whose values are all constants or numbers.
    fn numbered_command(&mut self, path: &mut Path, at: Loc, operation: Operation, given: &[Expr]) -> Lifted<Ends> {
        let marker = |index: usize| Value::single(MARKER + index as f32);
        let known = |(index, &expr): (usize, &Expr)| self.model.exprs.constant(expr).unwrap_or(marker(index));
        let values: Vec<_> = given.iter().enumerate().map(known).collect();
        let Ok(Some(text)) = self.calculator.apply(operation, &values) else {
            return self.refuse(path.pc, "so long a command");
        };
        let name = self.calculator.vm().str(text).split(' ').next().unwrap_or_default();
        if (0..given.len())
            .any(|index| values[index] == marker(index) && name.contains(&self.calculator.vm().text(marker(index))))
        {
            return self.refuse(path.pc, "a command whose name is worked out");
        }
        let Some((handler, words)) = self.game.acting_command(self.calculator.vm().str(text)) else {
            return Ok(vec![(at, Exprs::NULL)]);
        };
        let mut words: Vec<_> = words.iter().map(|word| self.datum(word)).collect();
        for index in (0..given.len()).filter(|&index| values[index] == marker(index)) {
            let is_marker = |&word: &Expr| self.model.exprs.constant(word).and_then(number) == number(marker(index));
            match words.iter().position(is_marker) {
                Some(word) => words[word] = given[index],
                None => return self.unread_command(path, at, self.text(given[0]).unwrap_or_default()),
            }
        }
        self.act(path, at, &handler, &words)
    }

    /// A command of which only the name is known.
    fn unread_command(&mut self, path: &mut Path, at: Loc, template: String) -> Lifted<Ends> {
        let Some((handler, words)) = self.game.acting_command(&template) else {
            return self.refuse(path.pc, "a command whose name is worked out");
        };
        // The handler is compiled for the types of its words, which are unknown. The first guess that compiles will do.
        let guess = |at: usize| match (words.get(at), &handler.params[at].1) {
            (Some(Datum::Text(_)), _) | (None, None | Some(Datum::Text(_))) => Type::STR,
            (Some(Datum::Bool(_)), _) | (None, Some(Datum::Bool(_))) => Type::BOOL,
            _ => Type::SINGLE,
        };
        let count = handler.params.len();
        let with_numbers =
            |from: usize| (0..count).map(|at| if at < from { guess(at) } else { Type::SINGLE }).collect::<Vec<_>>();
        let mut compiles = |types: &Vec<Type>| {
            handler.effects.iter().all(|code| self.game.compile_for(&handler, code, false, types.clone()).is_ok())
        };
        let types = (0..=count).rev().map(with_numbers).find(&mut compiles).unwrap_or(with_numbers(count));
        let done = self.effects(path, at, &handler, types.into_iter().map(|ty| (Exprs::UNKNOWN, ty)).collect())?;
        Ok(done.map(|(at, _)| (at, Exprs::NULL)).into_iter().collect())
    }

    /// A command of base code, whose words are on the stack.
    pub(super) fn base_command(&mut self, path: &mut Path) -> Lifted<Ends> {
        let name = path.cells.first().and_then(|&name| self.text(name)).filter(|_| !path.has_more);
        if name.is_none() && !self.game.vm().game_commands.is_empty() {
            return self.refuse(path.pc, "a command whose name is worked out");
        }
        let Some((handler, _)) = name
            .filter(|name| self.game.vm().game_commands.contains(name))
            .and_then(|name| self.game.acting_command(&name))
        else {
            return Ok(vec![(path.at, Exprs::NULL)]);
        };
        let truth = |word: Expr| self.text(word)?.to_ascii_lowercase().parse::<bool>().ok();
        let words: Vec<_> = path.cells[1..].iter().map(|&word| truth(word).map_or(word, Expr::from)).collect();
        self.act(path, path.at, &handler, &words)
    }

    fn act(&mut self, path: &mut Path, at: Loc, handler: &Handler, words: &[Expr]) -> Lifted<Ends> {
        if handler.params.iter().skip(words.len()).any(|(_, default)| default.is_none()) {
            self.model.failures.push((path.pc, at));
            return Ok(Vec::new());
        }
        let arguments = words.iter().map(|&word| (word, self.model.exprs.facts(word).ty)).collect();
        Ok(self.effects(path, at, handler, arguments)?.map(|(at, _)| (at, Exprs::NULL)).into_iter().collect())
    }
}
