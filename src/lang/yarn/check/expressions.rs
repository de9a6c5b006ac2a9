//! The types of expressions.

use rustc_hash::FxHashMap;

use super::{Checker, Term, Ty};
use crate::lang::yarn::tree::{Expression, Form, Operator, Slice};
use crate::source::{Problem, Severity, Span, shorten};

impl<'a> Checker<'a, '_> {
    pub fn expression(&mut self, expression: &'a Expression<'a>) -> Term {
        let span = expression.span;
        match &expression.form {
            Form::Number(_) => Term::Known(Ty::Number),
            Form::Bool(_) => Term::Known(Ty::Bool),
            Form::Text(_) => Term::Known(Ty::Text),
            Form::Variable(name) => self.variable(Slice { text: name, span }, false).term,
            Form::Case(Some(owner), case) => self.full_case(owner, case, span),
            Form::Case(None, case) => {
                let term = self.solver.fresh();
                self.bare_cases.push((term, case, span));
                term
            }
            Form::Call(name, arguments) => self.call(name, arguments, span, true),
            Form::Not(inner) => self.operand(inner, Ty::Bool),
            Form::Negate(inner) => self.operand(inner, Ty::Number),
            Form::Parentheses(inner) => self.expression(inner),
            Form::Chain(chain) => {
                if let (Form::Variable(left), Some((Operator::Add | Operator::Equality(_), right))) =
                    (&chain.first.form, chain.rest.first())
                {
                    self.warn_of_two_untyped(left, right);
                }
                let (mut left, mut left_span) = (self.expression(&chain.first), chain.first.span);
                for (operator, right) in &chain.rest {
                    left = self.operation(*operator, left, left_span, right);
                    left_span = left_span.to(right.span);
                }
                left
            }
            Form::Broken => self.solver.fresh(),
        }
    }

    pub(super) fn expect(&mut self, expression: &'a Expression<'a>, wanted: Ty) {
        let found = self.expression(expression);
        self.agree(found, expression.span, Term::Known(wanted));
    }

    fn operand(&mut self, expression: &'a Expression<'a>, ty: Ty) -> Term {
        self.expect(expression, ty);
        Term::Known(ty)
    }

    pub(super) fn operation(&mut self, operator: Operator, left: Term, span: Span, right: &'a Expression<'a>) -> Term {
        let (operands, result) = match operator {
            Operator::Add => (None, left),
            Operator::Equality(_) => (None, Term::Known(Ty::Bool)),
            Operator::Arithmetic(_) | Operator::Remainder => (Some(Ty::Number), Term::Known(Ty::Number)),
            Operator::Order(_) => (Some(Ty::Number), Term::Known(Ty::Bool)),
            Operator::Logic(_) => (Some(Ty::Bool), Term::Known(Ty::Bool)),
        };
        let wanted = operands.map_or(left, Term::Known);
        self.agree(left, span, wanted);
        let found = self.expression(right);
        if self.agree(found, right.span, wanted) && operator == Operator::Add {
            self.sums.push((left, span));
        }
        result
    }

    /// Says whether what stands at `span` can have the type wanted.
    pub(super) fn agree(&mut self, found: Term, span: Span, wanted: Term) -> bool {
        let Err((found, wanted)) = self.solver.unify(found, wanted) else { return true };
        self.mismatch(found, span, wanted);
        false
    }

    pub(super) fn mismatch(&mut self, found: Ty, span: Span, wanted: Ty) {
        let source = self.source(span);
        let shown = shorten(source, 40);
        let help = self.type_origin(source).or_else(|| match (found, wanted) {
            (Ty::Text, Ty::Number) => Some("nothing converts by itself: use `number(...)` or `string(...)`".into()),
            (_, Ty::Text) => Some(format!("nothing converts by itself: write `string({shown})`")),
            _ => None,
        });
        let message = format!("expected {}, but `{shown}` is {}", self.describe(wanted), self.describe(found));
        self.problems.add(Problem::error(span, message).maybe_help(help));
    }

    fn full_case(&mut self, owner: &str, case: &str, span: Span) -> Term {
        let Some(index) = self.symbols.enums.get_index_of(owner) else {
            let help = self.near(owner, self.symbols.enums.keys().copied());
            self.problems.add(Problem::error(span, format!("there is no enum `{owner}`")).maybe_help(help));
            return self.solver.fresh();
        };
        self.case_in(index, case, span);
        Term::Known(Ty::Enum(index))
    }

    fn case_in(&mut self, index: usize, case: &str, span: Span) {
        let cases = &self.symbols.enums[index].cases;
        if let Some(value) = cases.get(case) {
            self.symbols.cases.insert((span.file, span.start), value.clone());
        } else {
            let message = format!("`{}` has no case `{case}`", self.symbols.type_name(Ty::Enum(index)));
            let help = self.near(case, cases.keys().copied());
            self.problems.add(Problem::error(span, message).maybe_help(help));
        }
    }

    /// Finds the enum of each `.Case`: the one that its use asks for, or else the only one that has it.
    pub(super) fn resolve_cases(&mut self) {
        let bare = std::mem::take(&mut self.bare_cases);
        let mut owners = FxHashMap::<_, Vec<_>>::default();
        for (index, each) in self.symbols.enums.values().enumerate().filter(|_| !bare.is_empty()) {
            each.cases.keys().for_each(|&case| owners.entry(case).or_default().push(index));
        }
        for &(term, case, _) in &bare {
            if let Some(&[only]) = owners.get(case).map(Vec::as_slice) {
                // The next loop reports a mismatch.
                let _ = self.solver.unify(term, Term::Known(Ty::Enum(only)));
            }
        }
        for (term, case, span) in bare {
            match (self.solver.known(term), owners.get(case)) {
                (Some(Ty::Enum(index)), _) => self.case_in(index, case, span),
                (Some(wanted), _) => {
                    self.problems.error(span, format!("expected {}, not a case", self.describe(wanted)))
                }
                (None, Some(owners)) => {
                    let [one, other] = [owners[0], owners[1]].map(|index| self.symbols.type_name(Ty::Enum(index)));
                    let problem = Problem::error(span, format!("both `{one}` and `{other}` have a case `{case}`"));
                    self.problems.add(problem.help(format!("say which, as in `{one}.{case}`")));
                }
                (None, None) => {
                    let help = self.near(case, owners.keys().copied());
                    self.problems.add(Problem::error(span, format!("no enum has a case `{case}`")).maybe_help(help));
                }
            }
        }
    }

    pub(super) fn near<'n>(&self, name: &str, known: impl Iterator<Item = &'n str>) -> Option<String> {
        self.problems.suggest(Severity::Error, name, known)
    }
}
