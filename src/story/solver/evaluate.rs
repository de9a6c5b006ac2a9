//! Evaluating expressions over abstract values. Exact values are worked out by the VM's own operators.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::values::{Known, Span, like};
use crate::bytecode::{Opcode, Test, Type};
use crate::story::model::{Expr, Form, Member, Model, Var, number};
use crate::vm::{Calculator, Meaning, Operation, Value};

pub struct Evaluator<'m> {
    pub model: &'m Model,
    pub calculator: Calculator,
    /// Counts the expressions evaluated and the statements passed. Budgets use this unit, which no machine's speed
    /// affects.
    pub work: u64,
    /// See [`Known::OtherLabel`].
    pub labels: Vec<(Var, Value)>,
}

pub trait Values: Fn(Var) -> Known {}
impl<F: Fn(Var) -> Known> Values for F {}

impl<'m> Evaluator<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model, calculator: model.blueprint.build(), work: 0, labels: Vec::new() }
    }

    pub fn truth(&mut self, condition: Expr, values: &impl Values) -> Option<bool> {
        self.value(condition, values).exact()?.as_bool()
    }

    pub fn value(&mut self, expr: Expr, values: &impl Values) -> Known {
        self.work += 1;
        match self.model.exprs.form(expr) {
            Form::Constant(value) => Known::Exact(*value),
            Form::Variable(var) => values(*var),
            Form::Unknown => Known::Nothing,
            Form::Not(inner) => Known::from_truth(self.truth(*inner, values).map(|truth| !truth)),
            Form::Joined { any, terms } => {
                let mut result = Some(!any);
                for &term in terms {
                    match self.truth(term, values) {
                        Some(truth) if truth == *any => return Known::from_truth(Some(truth)),
                        truth => result = result.and(truth).map(|_| !any),
                    }
                }
                Known::from_truth(result)
            }
            Form::Fails(call) => {
                let call = self.arguments(*call, values);
                Known::from_truth(call.map(|(operation, given)| self.calculator.apply(operation, &given).is_err()))
            }
            &Form::RanksFirst { group, member } => Known::from_truth(self.ranks_first(group, member, values)),
            form @ Form::Apply(operation, parts) => match parts[..] {
                // Nearly every one has one or two parts, and this is the solver's hottest code.
                [a] => match self.value(a, values) {
                    Known::Exact(a) => self.known(*operation, &[a]),
                    a => self.approximate(form, *operation, &[a]).unwrap_or(Known::Nothing),
                },
                [a, b] => match [self.value(a, values), self.value(b, values)] {
                    [Known::Exact(a), Known::Exact(b)] => self.known(*operation, &[a, b]),
                    given => self.approximate(form, *operation, &given).unwrap_or(Known::Nothing),
                },
                _ => self
                    .arguments(expr, values)
                    .map_or(Known::Nothing, |(operation, given)| self.known(operation, &given)),
            },
        }
    }

    /// An operation that fails ends the run, so its result may be left unknown.
    fn known(&mut self, operation: Operation, given: &[Value]) -> Known {
        self.exactly(operation, given).map_or(Known::Nothing, Known::Exact)
    }

    /// The operation of `call` and its arguments, if every argument is exact.
    pub fn arguments(&mut self, call: Expr, values: &impl Values) -> Option<(Operation, SmallVec<[Value; 2]>)> {
        let Form::Apply(operation, parts) = self.model.exprs.form(call) else { return None };
        Some((*operation, parts.iter().map(|&part| self.value(part, values).exact()).collect::<Option<_>>()?))
    }

    fn exactly(&mut self, operation: Operation, given: &[Value]) -> Option<Value> {
        self.calculator.apply(operation, given).ok()?
    }

    /// Applies an operation to arguments of which some are not exact.
    fn approximate(&mut self, form: &Form, operation: Operation, given: &[Known]) -> Option<Known> {
        if let Some((test, ..)) = form.comparison() {
            return Some(Known::from_truth(self.compare(operation, test, given[0], given[1])));
        } else if let Some((opcode, ..)) = form.arithmetic() {
            return self.compute(operation, opcode, given[0], given[1]);
        }
        let model = self.model;
        let mut at_ends = |is_whole| {
            let ends: SmallVec<[[Value; 2]; 2]> =
                given.iter().map(|known| known.span().and(known.ends())).collect::<Option<_>>()?;
            let [low, high] =
                [0, 1].map(|end| self.exactly(operation, &ends.iter().map(|ends| ends[end]).collect::<Vec<_>>()));
            Some(Known::between(low?, high?, is_whole))
        };
        let are_whole = given.iter().all(|known| known.span().is_some_and(|span| span.is_whole));
        match (operation, given[0]) {
            (Operation::Truth(_), known) => Some(Known::from_truth((!known.span()?.holds(0.0)).then_some(true))),
            (Operation::Convert(Type::STR) | Operation::Adopt(Type::STR), known @ Known::OtherText(_)) => Some(known),
            (Operation::Convert(Type::INT) | Operation::Adopt(Type::INT), known) => {
                known.ends()?[0].is_int().then_some(known)
            }
            (Operation::Convert(Type::SINGLE | Type::FLOAT) | Operation::Adopt(Type::SINGLE), _) => at_ends(are_whole),
            (Operation::Negate(_), known) if known.ends()?[0] != Value::int(i32::MIN) => at_ends(are_whole),
            (Operation::Builtin(index, _), _) => match model.blueprint.builtin(index).meaning {
                Meaning::Monotone { is_whole } => at_ends(is_whole || are_whole),
                Meaning::Remainder => {
                    let divisor = given.get(1)?.exact()?;
                    let sample = self.exactly(operation, &[divisor, divisor])?;
                    Some(remainder(sample, given[0].span(), number(divisor)?.abs().ceil() - 1.0, true))
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn compare(&self, operation: Operation, test: Test, a: Known, b: Known) -> Option<bool> {
        let differs = match (a, b) {
            (Known::OtherText(var), Known::Exact(text)) | (Known::Exact(text), Known::OtherText(var)) => {
                self.model.variable(var).cuts.texts.contains(&text)
            }
            (Known::OtherLabel(var), Known::Exact(label)) => self.labels.contains(&(var, label)),
            _ => false,
        };
        if differs {
            return (test == Test::EQ || test == Test::NE).then_some(test == Test::NE);
        }
        let (a, b) = (self.span(operation, a)?, self.span(operation, b)?);
        let orders = [
            (a.low < b.high, Ordering::Less),
            (a.low <= b.high && b.low <= a.high, Ordering::Equal),
            (a.high > b.low, Ordering::Greater),
        ];
        let mut outcomes = orders.into_iter().filter(|order| order.0).map(|(_, order)| test.holds(Some(order)));
        outcomes.next().filter(|&first| outcomes.all(|other| other == first))
    }

    /// The range of an operand. Base code takes an unset variable for 0.
    fn span(&self, operation: Operation, known: Known) -> Option<Span> {
        let is_zero = matches!(operation, Operation::Base(_)) && known == Known::Exact(Value::NULL);
        if is_zero { Known::Exact(Value::float(0.0)) } else { known }.span()
    }

    /// Interval arithmetic. Rounding is monotonic, so the least and the greatest result are at the corners.
    fn compute(&mut self, operation: Operation, opcode: Opcode, a: Known, b: Known) -> Option<Known> {
        let (x, y) = (self.span(operation, a), self.span(operation, b)?);
        if opcode == Opcode::Remainder {
            let sample = self.exactly(operation, &[b.exact()?; 2]).filter(|&zero| number(zero).is_some())?;
            let x = if sample.is_int() { x } else { Some(x.filter(|x| x.is_finite())?) };
            let is_whole = sample.is_int() || (y.is_whole && x?.is_whole);
            return Some(remainder(sample, x, y.low.abs() - f64::from(u8::from(is_whole)), is_whole));
        }
        let x = x?;
        let is_regular = match opcode {
            Opcode::Sum | Opcode::Difference => true,
            Opcode::Product => (x.is_finite() || !y.holds(0.0)) && (y.is_finite() || !x.holds(0.0)),
            Opcode::Quotient => !y.holds(0.0),
            _ => false,
        };
        let mut corners = SmallVec::<[(f64, Value); 4]>::new();
        for (left, right) in a
            .ends()
            .filter(|_| is_regular)?
            .into_iter()
            .flat_map(|left| b.ends().into_iter().flatten().map(move |right| (left, right)))
        {
            let result = self.exactly(operation, &[left, right])?;
            let unwrapped = || crate::vm::float_arithmetic(opcode, left.as_float(), right.as_float()).trunc();
            corners.push((number(result).filter(|&number| !result.is_int() || number == unwrapped())?, result));
        }
        corners.sort_by(|one, other| one.0.total_cmp(&other.0));
        let is_whole = corners[0].1.is_int() || (x.is_whole && y.is_whole && opcode != Opcode::Quotient);
        Some(Known::between(corners[0].1, corners[3].1, is_whole))
    }

    fn ranks_first(&mut self, group: u32, member: u32, values: &impl Values) -> Option<bool> {
        let members = &self.model.exprs.groups[group as usize].members;
        if members[member as usize].picks.is_some_and(|picks| values(picks) == Known::Nothing) {
            return None;
        }
        let mut result = Some(true);
        for rival in 0..members.len() as u32 {
            match self.beats(group, rival, member, values) {
                Some(true) => return Some(false),
                beats => result = result.and(beats).map(|_| true),
            }
        }
        result
    }

    /// Whether a rival passes, and ranks above a candidate.
    pub fn beats(&mut self, group: u32, rival: u32, member: u32, values: &impl Values) -> Option<bool> {
        self.work += 1;
        let group = &self.model.exprs.groups[group as usize];
        let [theirs, own] = [rival, member].map(|index| &group.members[index as usize]);
        let by_complexity =
            if group.ranking.by_complexity { theirs.complexity.cmp(&own.complexity) } else { Ordering::Equal };
        let wins_if_as_fresh =
            by_complexity.is_gt() || (by_complexity.is_eq() && !group.ranking.is_random && rival < member);
        let picks = |member: &Member| member.picks.map_or(Known::Exact(Value::float(0.0)), values);
        let test = if wins_if_as_fresh { Test::LE } else { Test::LT };
        let is_above = self.compare(Operation::Same, test, picks(theirs), picks(own));
        if rival == member || is_above == Some(false) {
            return Some(false);
        }
        self.truth(theirs.passes, values).and_then(|passes| if passes { is_above } else { Some(false) })
    }
}

/// The range of a remainder whose magnitude is at most `most`, in the type of `sample`.
fn remainder(sample: Value, of: Option<Span>, most: f64, is_whole: bool) -> Known {
    let low = if of.is_some_and(|span| span.low >= 0.0) { 0.0 } else { -most };
    Known::between(like(sample, low), like(sample, most), is_whole)
}
