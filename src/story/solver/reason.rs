//! Putting a proof into words for the story's writer.

use indexmap::IndexSet;

use super::bounds::Bound;
use super::pattern::Pattern;
use super::projection::{Query, SearchMode};
use super::values::{Known, Span};
use super::{Budgeted, Solver};
use crate::bytecode::{Opcode, Test};
use crate::source::shorten;
use crate::story::model::{Expr, Form, Kind, Loc, Var};
use crate::vm::{Operation, Pc, Value};

/// A condition is cut to this many characters, and a list to this many items.
const LONGEST_QUOTE: usize = 160;
const LONGEST_LIST: usize = 6;

#[derive(Clone, PartialEq)]
pub enum Reason {
    /// The quoted condition that never holds, and what holds instead, if that can be told briefly.
    Needs(String, Option<String>),
    Words(String),
    /// The location is behind an option that this instruction never offers.
    NotOffered(Pc),
    /// Several paths join before the location, and each is closed.
    NoWay,
}

impl Reason {
    /// Combines the reasons for two copies of one place, which may differ, as a detour is copied for each caller.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Needs(one, fact), Self::Needs(other, theirs)) if one == other => {
                Self::Needs(one, fact.filter(|it| Some(it) == theirs.as_ref()))
            }
            (Self::Needs(one, _), Self::Needs(other, _)) => {
                Self::Words(format!("one way here needs {one}, and another {other}; neither ever holds"))
            }
            (Self::NoWay, other) => other,
            (own, _) => own,
        }
    }

    /// None if the reason can be put into words only with more context.
    pub fn words(&self) -> Option<String> {
        match self {
            Self::Needs(needs, Some(fact)) => Some(format!("needs {needs}; {fact}")),
            Self::Needs(needs, None) => Some(format!("needs {needs}, which never holds here")),
            Self::Words(words) => Some(words.clone()),
            Self::NotOffered(_) | Self::NoWay => None,
        }
    }
}

/// A condition, and the truth value that is needed.
type Term = (Expr, bool);

impl Solver<'_> {
    /// Drops the variables that a proof can do without, as far as that is cheap.
    pub(super) fn minimise(&mut self, goal: Loc, mut pattern: Pattern) -> Pattern {
        for var in pattern.vars().rev().take(12).collect::<Vec<_>>() {
            let less = pattern.without(self.analysis, var);
            let query = Query { goals: &[goal], ..Query::default() };
            if less.len() < pattern.len() && self.project(&less, query).is_ok_and(|space| space.arrivals.is_empty()) {
                pattern = less;
            }
        }
        pattern
    }

    /// Names the first guard on the way that never holds.
    pub(super) fn reason(&mut self, goal: Loc, pattern: &Pattern) -> Budgeted<Reason> {
        let gates: Vec<_> = self.analysis.gates(self.model, goal).take(64).collect();
        let goals: Vec<_> = gates.iter().flat_map(|(branch, arm)| [*branch, arm.next]).collect();
        let space = self.enumerate_states(
            pattern,
            Query { goals: &goals, mode: SearchMode::Exhaustive { passes_goals: true }, weights: &[] },
        )?;
        let at = |loc: Loc| space.valuations_at(loc);
        let Some((branch, arm)) = gates.into_iter().find(|(branch, _)| at(*branch).next().is_some()) else {
            return Ok(Reason::NoWay);
        };
        let (mut terms, mut states): (_, Vec<_>) = (Vec::new(), at(branch).collect());
        self.model.exprs.conjuncts(arm.guard, true, &mut terms);
        let mut may_hold = |(term, wanted): Term, state: &[Known]| {
            self.evaluator.truth(term, &|var| pattern.slot(var).map_or(Known::Nothing, |slot| state[slot]))
                != Some(!wanted)
        };
        if let Some(&term) = terms.iter().find(|&&term| !states.iter().any(|state| may_hold(term, state))) {
            return Ok(self.explain_term(&[], term, pattern, &states));
        }
        let mut given = Vec::new();
        for term in terms {
            let left: Vec<_> = states.iter().copied().filter(|state| may_hold(term, state)).collect();
            if left.is_empty() {
                return Ok(self.explain_term(&given, term, pattern, &states));
            }
            given.extend((left.len() < states.len()).then_some(term));
            states = left;
        }
        Ok(Reason::NoWay)
    }

    /// Explains why `term` holds in none of `states`, which are those in which the `given` terms hold.
    fn explain_term(&self, given: &[Term], term: Term, pattern: &Pattern, states: &[&[Known]]) -> Reason {
        let vars = self.model.exprs.variables(term.0);
        let is_ranking = matches!(self.model.exprs.form(term.0), Form::RanksFirst { .. });
        match vars.first().map(|&var| self.model.variable(var).kind) {
            _ if is_ranking => {
                return Reason::Words("whenever it could be picked, another of its group ranks higher".into());
            }
            Some(Kind::Offered(pc)) if term.1 => return Reason::NotOffered(pc),
            Some(Kind::Offered(_)) => {
                return Reason::Words("it comes only if the menu before it is empty, which it never is".into());
            }
            _ if vars.iter().any(|&var| self.model.variable(var).name.is_empty()) => return Reason::NoWay,
            _ => {}
        }
        let fact = |&var: &Var| {
            let slot = pattern.slot(var).filter(|_| self.model.variable(var).kind != Kind::Once)?;
            let values = self.values_text(var, states.iter().map(|state| state[slot]).collect())?;
            Some(format!("`{}` is {} {values}", self.name(var), if given.is_empty() { "only ever" } else { "always" }))
        };
        let facts: Vec<_> = vars.iter().filter_map(fact).take(3).collect();
        let (needs, when) = (self.quote(&[given, &[term]].concat()), self.quote(given));
        let facts = Some(facts.join(", and ")).filter(|facts| !facts.is_empty() && vars.len() == 1);
        match given {
            _ if vars.is_empty() => Reason::Words("its condition never holds".into()),
            [] => Reason::Needs(needs, facts.map(|facts| format!("{facts} here"))),
            _ => Reason::Needs(needs, facts.map(|facts| format!("when {when}, {facts}"))),
        }
    }

    pub(super) fn reason_by_count(&self, gate: Loc, Bound { counter, least, most, is_too_low, step }: Bound) -> Reason {
        let guard = self.analysis.arm(self.model, gate).map(|arm| (arm.guard, true));
        let (needs, name) = (self.quote(guard.as_slice()), self.name(counter));
        if let Some(step) = step {
            return Reason::Needs(needs, Some(format!("`{name}` only ever moves in steps of {step}, which miss that")));
        }
        let (limit, verdict) =
            if is_too_low { (format!("{most} at most"), "few") } else { (format!("{least} at least"), "many") };
        Reason::Needs(
            needs,
            Some(format!("all that changes `{name}` by then makes it {limit}, which is too {verdict}")),
        )
    }

    /// Such as `0, 1 or 5 to 9`. None if it may be anything.
    fn values_text(&self, var: Var, values: IndexSet<Known>) -> Option<String> {
        let (mut spans, mut words) =
            (values.iter().filter_map(|value| value.span().zip(value.ends())).collect::<Vec<_>>(), Vec::new());
        spans.sort_by(|one, other| one.0.low.total_cmp(&other.0.low));
        let has_cases = !self.model.variable(var).cases.is_empty();
        let mut widest: Option<Span> = None;
        let joins = |one: &(Span, _), other: &(Span, _)| {
            let before = widest.filter(|widest| widest.high > one.0.high).unwrap_or(one.0);
            widest = Some(before);
            !has_cases && touch(before, other.0)
        };
        for run in spans.chunk_by(joins) {
            let ((first, [low, _]), (last, [_, high])) =
                (run[0], *run.iter().max_by(|one, other| one.0.high.total_cmp(&other.0.high))?);
            let [from, to] = [low, high].map(|end| self.literal(Some(var), end));
            match (first.low > f64::from(i32::MIN), last.high < f64::from(i32::MAX)) {
                _ if run.len() <= 3 && run.iter().all(|it| it.0.low == it.0.high) => {
                    words.extend(run.iter().map(|it| self.literal(Some(var), it.1[0])))
                }
                (true, true) => words.push(format!("from {from} to {to}")),
                (true, false) => words.push(format!("{from} or more")),
                (false, true) => words.push(format!("{to} or less")),
                (false, false) => return None,
            }
        }
        for value in values.iter().filter(|value| value.span().is_none()) {
            words.push(
                Some(value.exact()?)
                    .filter(|&it| it != Value::NULL)
                    .map_or("unset".into(), |it| self.literal(Some(var), it)),
            );
        }
        let last = words.pop().filter(|_| words.len() < LONGEST_LIST)?;
        Some(if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) })
    }

    fn name(&self, var: Var) -> &str {
        &self.model.variable(var).name
    }

    fn literal(&self, var: Option<Var>, value: Value) -> String {
        let case = var.and_then(|var| self.model.variable(var).cases.iter().find(|case| case.0 == value));
        case.map_or_else(|| self.evaluator.calculator.vm().preview(value, 40), |case| case.1.clone())
    }

    fn quote(&self, terms: &[Term]) -> String {
        let each: Vec<_> = terms.iter().map(|&(term, wanted)| self.spell(term, wanted, terms.len() > 1)).collect();
        format!("`{}`", shorten(&each.join(" and "), LONGEST_QUOTE))
    }

    /// Writes an expression as a script would. With `is_part`, it is bracketed where a larger one needs that.
    fn spell(&self, expr: Expr, wanted: bool, is_part: bool) -> String {
        let (exprs, not) = (&self.model.exprs, if wanted { "" } else { "not " });
        let bracketed = |text: String| if is_part { format!("({text})") } else { text };
        let form = exprs.form(expr);
        if let Some((test, a, b)) = form.comparison() {
            let side = |own: Expr, other: Expr| match (exprs.constant(own), exprs.form(other)) {
                (Some(value), &Form::Variable(var)) => self.literal(Some(var), value),
                (_, _) => self.spell(own, true, exprs.form(own).arithmetic().is_none()),
            };
            let signs = [(Test::LT, "<"), (Test::EQ, "=="), (Test::LE, "<="), (Test::GT, ">"), (Test::GE, ">=")];
            let orders = if wanted { test } else { test.opposite() }.0 & 7;
            let sign = signs.iter().find(|sign| sign.0.0 == orders).map_or("!=", |sign| sign.1);
            return format!("{} {sign} {}", side(a, b), side(b, a));
        } else if let Some((opcode, a, b)) = form.arithmetic() {
            let signs = [
                (Opcode::Sum, "+"),
                (Opcode::Difference, "-"),
                (Opcode::Product, "*"),
                (Opcode::Quotient, "/"),
                (Opcode::Remainder, "%"),
            ];
            let sign = signs.iter().find(|sign| sign.0 == opcode).map_or(opcode.name(), |sign| sign.1);
            return bracketed(format!("{} {sign} {}", self.spell(a, true, true), self.spell(b, true, true)));
        }
        match form {
            Form::Constant(value) => self.literal(None, *value),
            // The flag of a `once` is true after it has been used.
            Form::Variable(var) if self.model.variable(*var).kind == Kind::Once => {
                if wanted { "not once" } else { "once" }.into()
            }
            Form::Variable(var) => format!("{not}{}", self.name(*var)),
            Form::Not(inner) => self.spell(*inner, !wanted, is_part),
            Form::Joined { any, terms } => {
                let each: Vec<_> =
                    terms.iter().take(LONGEST_QUOTE).map(|&term| self.spell(term, wanted, true)).collect();
                bracketed(each.join(if *any == wanted { " or " } else { " and " }))
            }
            Form::Fails(call) => {
                format!("{} {}", self.spell(*call, true, true), if wanted { "to fail" } else { "not to fail" })
            }
            Form::Apply(Operation::Builtin(index, _), parts) => {
                let each: Vec<_> = parts.iter().map(|&part| self.spell(part, true, false)).collect();
                match self.model.blueprint.builtin(*index) {
                    builtin if matches!(builtin.meaning, crate::vm::Meaning::Remainder) => each.join(" % "),
                    builtin => format!("{not}{}({})", builtin.name.trim_matches(['(', ')']), each.join(", ")),
                }
            }
            Form::Apply(Operation::Negate(_), parts) => format!("-{}", self.spell(parts[0], true, true)),
            Form::Apply(_, parts) if parts.len() == 1 => self.spell(parts[0], wanted, is_part || !wanted),
            _ => "…".into(),
        }
    }
}

/// Whether two spans, given in order, are adjacent: no number of their kind lies between them.
fn touch(one: Span, other: Span) -> bool {
    let step = if one.is_whole && other.is_whole { 1.0 } else { f64::from((one.high as f32).next_up()) - one.high };
    other.low - one.high <= step
}
