//! Calls of the library and of the game.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::{Checker, Term, Ty};
use crate::compile::place;
use crate::lang::yarn::release::{IF_NEWER, Release, refusal};
use crate::lang::yarn::runtime::{ASSERT, Function, HAS_ANY_CONTENT, LIBRARY, VISITED, VISITED_COUNT};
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
    /// Its first call.
    first: Span,
}

/// A call of a game function whose parameters nothing describes.
pub struct Usage {
    span: Span,
    arguments: Vec<(Term, Span)>,
}

pub struct TypedOperand {
    term: Term,
    raw: Ty,
    span: Span,
    is_result: bool,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn call(&mut self, name: &'a str, arguments: &'a [Expression<'a>], span: Span, is_used: bool) -> Term {
        let before = self.symbols.visited.len();
        let terms: Vec<_> = arguments.iter().map(|argument| (self.expression(argument), argument.span)).collect();
        self.symbols.overlooked.extend(self.symbols.visited.drain(before..));
        let (hosted, defined) = (self.game.function(name), self.definitions.and_then(|known| known.get(name)));
        let library = LIBRARY.iter().find(|function| function.builtin.name == name);
        // Our function stands in for the game's of that name, such as `assert`, if that takes as many arguments.
        let is_alike = |ours: &Function| defined.is_none_or(|theirs| theirs.count.contains(&ours.parameters.len()));
        if let Some(function) = library.filter(|ours| hosted.is_none() && is_alike(ours)) {
            if defined.is_none() && !self.symbols.functions.contains_key(name) {
                self.problems.extend(missing_from(self.release, name, span));
            }
            let count = function.parameters.len();
            self.arguments(name, &terms, function.parameters, &(count..=count), span);
            self.note_node(name, arguments);
            self.symbols.functions.insert(name, Callee::Library(function));
            return Term::Known(function.result);
        }
        if let Some(signature) = defined {
            self.arguments(name, &terms, &signature.parameters, &signature.count, span);
        } else if library.is_none() && (is_used || self.release == Release::Three) {
            // Release 2 does not look into a `<<call>>`.
            self.usages.entry(name).or_default().push(Usage { span, arguments: terms });
        }
        if is_used && hosted.is_some_and(|function| function.void) {
            self.problems.error(span, format!("the host file says that `{name}` gives no result"));
        }
        let stated =
            hosted.and_then(|function| Ty::of_scalar(function.result?)).or(defined.and_then(|known| known.result));
        if let Some(raw) = stated {
            let term = self.solver.fresh();
            self.typed_operands.push(TypedOperand { term, raw, span, is_result: true });
            self.symbols.functions.insert(name, Callee::Game(stated));
            return term;
        }
        self.inferred.entry(name).or_insert_with(|| Inferred { result: self.solver.fresh(), first: span }).result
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
            self.typed_operands.extend(ty.map(|raw| TypedOperand { term, raw, span, is_result: false }));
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

    pub(super) fn check_typed_operands(&mut self) {
        for TypedOperand { term, raw, span, is_result } in std::mem::take(&mut self.typed_operands) {
            match self.solver.unify(term, Term::Known(raw)) {
                Err((other, _)) if self.symbols.raw(other) == raw => {}
                Err((wanted, _)) if is_result => self.mismatch(raw, span, wanted),
                Err((found, _)) => self.mismatch(found, span, raw),
                Ok(()) => {}
            }
        }
    }

    /// A function has one list of parameters, which its calls must agree on.
    pub(super) fn compare_usages(&mut self) {
        const HELP: &str = "if the game's function takes both, list it in the project's `definitions`";
        for (name, usages) in std::mem::take(&mut self.usages) {
            let first = &usages[0];
            let mut parameters = vec![None; first.arguments.len()];
            for usage in &usages {
                if usage.arguments.len() != parameters.len() {
                    let count =
                        format!("{} at {}", plural(parameters.len(), "argument"), place(self.files, first.span));
                    self.problems.add(match self.game.function(name) {
                        Some(_) => refusal(usage.span, format!("this call, since `{name}` takes {count}"), HELP),
                        None => Problem::error(usage.span, format!("`{name}` takes {count}"))
                            .help("give it the same number in every call"),
                    });
                    continue;
                }
                for (&(term, span), parameter) in usage.arguments.iter().zip(&mut parameters) {
                    let Some(found) = self.solver.known(term) else { continue };
                    let (wanted, at) = *parameter.get_or_insert((found, span));
                    if self.symbols.raw(found) != self.symbols.raw(wanted) {
                        let (found, wanted, at) = (self.describe(found), self.describe(wanted), place(self.files, at));
                        let what = format!("{found} here, since `{name}` is given {wanted} at {at}");
                        self.problems.add(refusal(span, what, "give it the same type in every call"));
                    }
                }
            }
            // Yarn Spinner learns a result's type from the parameter that it is passed to.
            for (&(term, _), _) in
                usages.iter().flat_map(|usage| usage.arguments.iter().zip(&parameters)).filter(|(_, ty)| ty.is_some())
            {
                self.passed.insert(self.solver.root(term));
            }
        }
    }

    /// Only `check` calls this, since every game has functions that we are not told of.
    pub fn warn_of_unknown_functions(&mut self) {
        let defined = || self.definitions.into_iter().flat_map(|known| known.keys()).map(String::as_str);
        for (name, function) in &self.inferred {
            if !self.problems.is_full(Severity::Warning) && !defined().any(|known| known == *name) {
                let known = LIBRARY.iter().map(|function| function.builtin.name).chain(defined());
                match self.game.near_miss(name, function.first, known) {
                    Some(warning) => self.problems.add(warning),
                    None if self.game.function(name).is_none() => self.unknown.push((name, *function)),
                    None => {}
                }
            }
        }
    }

    pub(super) fn warn_of_open_results(&mut self) {
        // Release 2 asks for a type only where a variable needs one.
        if self.release == Release::Two {
            return;
        }
        for (name, Inferred { result, first }) in std::mem::take(&mut self.unknown) {
            let root = self.solver.root(result);
            if matches!(root, Term::Open(_)) && !self.passed.contains(&root) && !self.problems.has_errors() {
                let what = format!("`{name}`, unless the game defines it: nothing tells the type of its result");
                let help = "if the game does, list it in the host file or the project's `definitions`";
                self.problems.add(refusal(first, what, help));
            }
        }
    }
}

/// A warning, if a function of our library is not in that of a release.
fn missing_from(release: Release, name: &str, span: Span) -> Option<Problem> {
    const HELP: &str = "if the game does, list it in the project's `definitions`";
    let help = match (release, name) {
        (Release::Three, ASSERT) => return Some(refusal(span, "`assert`, unless the game defines it", HELP)),
        (Release::Two, ASSERT) => HELP.into(),
        (Release::Two, "min" | "max" | HAS_ANY_CONTENT) => format!("{HELP}; {IF_NEWER}"),
        _ => return None,
    };
    Some(
        Problem::warning(span, format!("release 2 has no `{name}`, so this fails unless the game defines it"))
            .help(help),
    )
}
