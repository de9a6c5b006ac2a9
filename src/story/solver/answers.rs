//! The values to try where the game or the random generator supplies one.

use indexmap::IndexSet;

use super::evaluate::{Evaluator, Values};
use super::values::{Known, like};
use crate::bytecode::Type;
use crate::story::model::{Cuts, Domain, Loc, Statement, Var, number};
use crate::vm::{Datum, Operation, Spread, Value};

/// A draw of no more numbers than this has each of them tried.
const MOST_LISTED: f64 = 64.0;

#[derive(Default)]
pub struct Answers {
    /// The simplest come first.
    pub values: Vec<Value>,
    /// An abstract value that covers all that are not listed. None if the list is complete.
    pub rest: Option<Known>,
}

impl Evaluator<'_> {
    pub fn answers(&mut self, ask: Loc, values: &impl Values) -> Answers {
        let Statement::Ask { var, domain, .. } = self.model.at(ask) else { return Answers::default() };
        let found = match domain {
            Domain::Listed(values) => Some(Answers { values: values.clone(), rest: None }),
            Domain::Any => Some(self.any(*var)),
            Domain::Draw(call) => {
                self.arguments(*call, values).and_then(|(draw, given)| self.draws(*var, draw, &given))
            }
        };
        let found = found.unwrap_or(Answers { values: Vec::new(), rest: Some(Known::Nothing) });
        self.work += found.values.len() as u64;
        found
    }

    fn any(&mut self, var: Var) -> Answers {
        let (ty, cuts) = (self.model.variable(var).ty, &self.model.variable(var).cuts);
        let is_taken = |text: &String| cuts.texts.iter().any(|&cut| self.calculator.vm().str(cut) == text);
        // A one-letter text is not allocated, so it is the same `Value` in every thread's calculator.
        let other = ('A'..='z').filter(char::is_ascii_alphabetic).map(String::from).find(|text| !is_taken(text));
        let truths = [false, true].map(Datum::Bool).into_iter().filter(|_| matches!(ty, Type::BOOL | Type::VAR));
        let numbers = near(cuts).map(Datum::plain_number);
        let numbers = numbers.filter(|_| !matches!(ty, Type::BOOL | Type::STR));
        let mut values: IndexSet<_> =
            truths.chain(numbers).filter_map(|it| self.calculator.adopt(&it, ty).ok()?).collect();
        if ty == Type::STR || (ty == Type::VAR && !cuts.texts.is_empty()) {
            values.extend(other.map(|text| self.calculator.text(&text)));
            values.extend(&cuts.texts);
        }
        let rest = match ty {
            Type::BOOL => None,
            Type::STR => Some(Known::OtherText(var)),
            Type::INT | Type::SINGLE | Type::FLOAT => {
                let sample = values.first().copied().unwrap_or(Value::NULL);
                Some(Known::between(like(sample, f64::NEG_INFINITY), like(sample, f64::INFINITY), ty == Type::INT))
            }
            _ if self.calculator.vm().semantics().is_strict() => Some(Known::Nothing),
            // In a language that converts values, one that is only compared with numbers can be taken for a number.
            _ if cuts.texts.is_empty() => {
                Some(Known::between(Value::float(f64::NEG_INFINITY), Value::float(f64::INFINITY), false))
            }
            _ => Some(if cuts.numbers.is_empty() { Known::OtherText(var) } else { Known::Nothing }),
        };
        Answers { values: values.into_iter().collect(), rest }
    }

    fn draws(&mut self, var: Var, draw: Operation, given: &[Value]) -> Option<Answers> {
        let spread = self.calculator.spread(draw, given)?;
        let (is_stepped, cuts) = (spread.step.abs() == 1.0, &self.model.variable(var).cuts);
        let is_listed = is_listed(spread);
        let near = near(cuts).filter(|&number| !is_listed && number != spread.last() && spread.holds(number));
        let numbers = samples(spread).chain(near);
        let values: IndexSet<_> = numbers.filter_map(|number| self.calculator.drawn(draw, given, number)).collect();
        let [first, last] = [spread.first, spread.last()].map(|end| self.calculator.drawn(draw, given, end));
        let rest = Known::between(first?, last?, is_stepped && number(first?).is_some_and(|it| it.floor() == it));
        Some(Answers { values: values.into_iter().collect(), rest: (!is_listed).then_some(rest) })
    }
}

pub fn is_listed(spread: Spread) -> bool {
    spread.step.abs() == 1.0 && spread.count <= MOST_LISTED
}

/// All the numbers of a small draw, or else some that are spread evenly over it.
pub fn samples(spread: Spread) -> impl Iterator<Item = f64> {
    const SOME: f64 = 20.0;
    let is_stepped = spread.step.abs() == 1.0;
    let count = if is_listed(spread) { spread.count.max(1.0) } else { SOME };
    (0..count as u32).map(f64::from).map(move |at| match is_stepped {
        true => spread.nth((at * (spread.count - 1.0).max(0.0) / (count - 1.0).max(1.0)).round()),
        false => spread.nth(spread.count * at / count),
    })
}

/// The numbers at each cut, and on each side of it.
fn near(cuts: &Cuts) -> impl Iterator<Item = f64> {
    let beside = cuts.numbers.iter().flat_map(|&cut| [cut, (cut + 1.0).floor(), (cut - 1.0).ceil()]);
    let between = cuts.numbers.windows(2).filter(|pair| pair[1] - pair[0] <= 1.0).map(|pair| pair[0].midpoint(pair[1]));
    let below_one = cuts.numbers.last().filter(|last| (0.0..1.0).contains(*last)).map(|last| last.midpoint(1.0));
    [1.0, 0.0].into_iter().chain(beside).chain(between).chain(below_one)
}
