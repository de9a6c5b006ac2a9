//! Calls of the library and of the game.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::{Checker, Term, Ty};
use crate::lang::yarn::place;
use crate::lang::yarn::runtime::{Function, HAS_ANY_CONTENT, LIBRARY, VISITED, VISITED_COUNT};
use crate::lang::yarn::tree::{Expression, Form, Slice};
use crate::source::{Problem, Severity, Span, plural};

#[derive(Clone, Copy)]
pub enum Callee {
    Library(&'static Function),
    /// With the type of its result, if that is known.
    Game(Option<Ty>),
}

/// What a project's definitions say of a game function. None stands for any type.
pub struct Signature {
    pub parameters: Vec<Option<Ty>>,
    pub count: RangeInclusive<usize>,
    pub result: Option<Ty>,
}

pub type Signatures = FxHashMap<String, Signature>;

#[derive(Clone, Copy)]
pub struct Inferred {
    pub result: Term,
    /// Its first call, and the number of arguments there.
    first: (Span, usize),
}

pub struct Crossing {
    term: Term,
    raw: Ty,
    span: Span,
    is_result: bool,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn call(&mut self, name: &'a str, arguments: &'a [Expression<'a>], span: Span, is_used: bool) -> Term {
        let terms: Vec<_> = arguments.iter().map(|argument| (self.expression(argument), argument.span)).collect();
        let (hosted, defined) = (self.game.function(name), self.definitions.and_then(|known| known.get(name)));
        if let Some(function) = LIBRARY.iter().find(|function| hosted.is_none() && function.builtin.name == name) {
            let count = function.parameters.len();
            self.arguments(name, &terms, function.parameters, &(count..=count), span);
            self.note_node(name, arguments);
            self.symbols.functions.insert(name, Callee::Library(function));
            return Term::Known(function.result);
        }
        if let Some(signature) = defined {
            self.arguments(name, &terms, &signature.parameters, &signature.count, span);
        }
        if is_used && hosted.is_some_and(|function| function.void) {
            self.problems.error(span, format!("the host file says that `{name}` gives no result"));
        }
        let stated =
            hosted.and_then(|function| Ty::of_scalar(function.result?)).or(defined.and_then(|known| known.result));
        if let Some(raw) = stated {
            let term = self.solver.fresh();
            self.crossings.push(Crossing { term, raw, span, is_result: true });
            self.symbols.functions.insert(name, Callee::Game(stated));
            return term;
        }
        let Inferred { result, first: (first, count) } = *self
            .inferred
            .entry(name)
            .or_insert_with(|| Inferred { result: self.solver.fresh(), first: (span, terms.len()) });
        if count != terms.len() && hosted.is_none() && defined.is_none() {
            let message = format!("`{name}` takes {} at {}", plural(count, "argument"), place(self.files, first));
            self.problems.add(Problem::error(span, message).help("give it the same number in every call"));
        }
        result
    }

    fn arguments(
        &mut self,
        name: &str,
        given: &[(Term, Span)],
        types: &[Option<Ty>],
        count: &RangeInclusive<usize>,
        span: Span,
    ) {
        if !count.contains(&given.len()) {
            let nearest = given.len().clamp(*count.start(), *count.end());
            return self
                .problems
                .error(span, format!("`{name}` takes {}, not {}", plural(nearest, "argument"), given.len()));
        }
        // The last parameter may take any number of arguments.
        for (&(term, span), ty) in given.iter().zip(types.iter().chain(types.last().into_iter().cycle())) {
            self.crossings.extend(ty.map(|raw| Crossing { term, raw, span, is_result: false }));
        }
    }

    fn note_node(&mut self, function: &str, arguments: &[Expression<'a>]) {
        let [Expression { form: Form::Text(text), span }] = *arguments else { return };
        match function {
            VISITED | VISITED_COUNT => self.symbols.visited.push(Slice { text, span }),
            HAS_ANY_CONTENT => self.symbols.mentioned.push(Slice { text, span }),
            _ => {}
        }
    }

    pub(super) fn settle_crossings(&mut self) {
        for Crossing { term, raw, span, is_result } in std::mem::take(&mut self.crossings) {
            match self.solver.unify(term, Term::Known(raw)) {
                Err((other, _)) if self.symbols.raw(other) == raw => {}
                Err((wanted, _)) if is_result => self.mismatch(raw, span, wanted),
                Err((found, _)) => self.mismatch(found, span, raw),
                Ok(()) => {}
            }
        }
    }

    pub fn warn_of_near_misses(&mut self) {
        let defined = || self.definitions.into_iter().flat_map(|known| known.keys()).map(String::as_str);
        for (name, function) in &self.inferred {
            if !self.problems.is_full(Severity::Warning) && !defined().any(|known| known == *name) {
                let known = LIBRARY.iter().map(|function| function.builtin.name).chain(defined());
                self.problems.extend(self.game.near_miss(name, function.first.0, known));
            }
        }
    }
}
