//! Abstract values, and the grids that divide a variable's values into finitely many.

use smallvec::SmallVec;

use crate::story::model::{Var, number};
use crate::vm::{Kind, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Known {
    Exact(Value),
    /// A number of the type of the two ends, and between them. It is never NaN.
    Range {
        low: Value,
        high: Value,
        is_whole: bool,
    },
    /// A text that is not among the cuts of that variable.
    OtherText(Var),
    /// A value that is none of the labels that the search tells apart for that variable.
    OtherLabel(Var),
    Nothing,
}

/// The numbers that a value may be, ends included.
#[derive(Clone, Copy)]
pub struct Span {
    pub low: f64,
    pub high: f64,
    pub is_whole: bool,
}

impl Known {
    pub fn from_truth(truth: Option<bool>) -> Self {
        truth.map_or(Self::Nothing, |truth| Self::Exact(Value::bool(truth)))
    }

    /// From two numbers of one type, in any order.
    pub fn between(a: Value, b: Value, is_whole: bool) -> Self {
        match number(a).zip(number(b)) {
            _ if a == b && number(a).is_some() => Self::Exact(a),
            Some((x, y)) if x <= y => Self::Range { low: a, high: b, is_whole },
            Some(_) => Self::Range { low: b, high: a, is_whole },
            None => Self::Nothing,
        }
    }

    pub fn exact(self) -> Option<Value> {
        if let Self::Exact(value) = self { Some(value) } else { None }
    }

    pub fn ends(self) -> Option<[Value; 2]> {
        match self {
            Self::Exact(value) => Some([value; 2]),
            Self::Range { low, high, .. } => Some([low, high]),
            _ => None,
        }
    }

    pub fn span(self) -> Option<Span> {
        let [low, high] = self.ends()?.map(number);
        let (low, high) = low.zip(high)?;
        Some(Span {
            low,
            high,
            is_whole: if let Self::Range { is_whole, .. } = self { is_whole } else { low.floor() == low },
        })
    }
}

impl Span {
    pub fn holds(self, number: f64) -> bool {
        (self.low..=self.high).contains(&number)
    }

    pub fn is_finite(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }
}

/// The nearest number of the same type as a sample.
pub fn like(sample: Value, number: f64) -> Value {
    match sample.kind() {
        Kind::Int(_) => Value::int(number as i32),
        Kind::Single(_) => Value::single(number as f32),
        _ => Value::float(number),
    }
}

/// How finely a search tells the values of one variable apart. Near its cuts they are exact. Elsewhere, and once
/// there have been too many, a value is only known to lie in the *cell* between two cuts.
pub struct Grid {
    /// Ascending. The first and the last bound the exact values.
    cuts: Vec<f64>,
    exact: rustc_hash::FxHashSet<Value>,
    most_exact: usize,
    labels: Option<(Var, Vec<Value>)>,
}

impl Grid {
    /// Each level is eight times as fine.
    pub fn new(cuts: &[f64], level: u32) -> Self {
        let (scale, [least, most]) =
            (1 << (3 * level), [cuts.first(), cuts.last()].map(|end| end.copied().unwrap_or(0.0)));
        let margin = 2.0 * scale as f64;
        let mut cuts: Vec<_> = [least - margin].iter().chain(cuts).chain(&[most + margin]).copied().collect();
        cuts.dedup();
        Self { cuts, exact: Default::default(), most_exact: 128 * scale, labels: None }
    }

    /// Makes a grid in which all values that are known to differ from `labels` are one.
    pub fn of_labels(self, var: Var, labels: Vec<Value>) -> Self {
        Self { labels: Some((var, labels)), ..self }
    }

    /// The abstract values that a variable may hold after it is given `value`. Together they cover that value.
    pub fn fit(&mut self, value: Known) -> SmallVec<[Known; 1]> {
        if let (Some((var, labels)), Known::Exact(given)) = (&self.labels, value) {
            let differs = |&label: &Value| match number(label).zip(number(given)) {
                Some((label, given)) => label != given,
                None => label.is_str() && given.is_str() && label != given,
            };
            return [if labels.iter().all(differs) { Known::OtherLabel(*var) } else { value }].into();
        }
        let (span, window) = (value.span(), self.cuts[0]..=self.cuts[self.cuts.len() - 1]);
        let is_kept = match value {
            Known::Exact(_) if span.is_some_and(|span| !window.contains(&span.low)) => false,
            Known::Exact(exact) if self.exact.len() < self.most_exact => {
                self.exact.insert(exact);
                true
            }
            Known::Exact(exact) => self.exact.contains(&exact),
            Known::Range { .. } => false,
            Known::OtherText(_) | Known::OtherLabel(_) | Known::Nothing => true,
        };
        match (span, value.ends()) {
            _ if is_kept => [value].into(),
            (Some(span), Some([sample, _])) => self.cells(span, sample),
            _ => [Known::Nothing].into(),
        }
    }

    /// Splits a range at the cuts as [`Grid::fit`] does, but does not widen it to whole cells. So it must not be used
    /// for a range that a loop can keep changing.
    pub fn split(&self, value: Known) -> SmallVec<[Known; 1]> {
        let (Some(span), Some([sample, _])) = (value.span(), value.ends()) else { return [value].into() };
        let within = |cell: Span| {
            Known::between(like(sample, cell.low.max(span.low)), like(sample, cell.high.min(span.high)), cell.is_whole)
        };
        self.cells(span, sample).into_iter().map(|cell| cell.span().map_or(cell, within)).collect()
    }

    fn cells(&self, span: Span, sample: Value) -> SmallVec<[Known; 1]> {
        /// A range among the exact values that has fewer whole numbers than this is listed number by number.
        const FEW: f64 = 12.0;
        let (mut cells, first) = (SmallVec::new(), self.cuts.partition_point(|&cut| cut < span.low));
        for index in first..=self.cuts.len() {
            let (below, above) = (index.checked_sub(1).map(|at| self.cuts[at]), self.cuts.get(index).copied());
            let low = below.map_or(f64::NEG_INFINITY, |cut| past(sample, cut, span.is_whole));
            let high = above.map_or(f64::INFINITY, |cut| -past(sample, -cut, span.is_whole));
            let (from, to) = (low.max(span.low), high.min(span.high));
            let is_inside = below.is_some() && above.is_some();
            if from <= to && span.is_whole && is_inside && span.low < span.high && to - from < FEW {
                cells.extend((0..=(to - from) as i32).map(|step| Known::Exact(like(sample, from + f64::from(step)))));
            } else if from <= to {
                cells.push(Known::between(like(sample, low), like(sample, high), span.is_whole));
            }
            let Some(cut) = above.filter(|&cut| cut <= span.high) else { break };
            if number(like(sample, cut)) == Some(cut) && (!span.is_whole || cut.floor() == cut) {
                cells.push(Known::Exact(like(sample, cut)));
            }
        }
        cells
    }
}

/// The least number above a cut that a variable can hold.
fn past(sample: Value, cut: f64, is_whole: bool) -> f64 {
    let next = match sample.kind() {
        Kind::Single(_) if f64::from(cut as f32) > cut => (cut as f32).into(),
        Kind::Single(_) => (cut as f32).next_up().into(),
        _ => cut.next_up(),
    };
    if is_whole { next.ceil() } else { next }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_cover_every_value_and_never_straddle_a_cut() {
        let cuts = [-3.0, 0.0, f64::from(0.1f32), 0.3, 40.0, 16_777_217.0];
        let numbers =
            [-1e30, -5.0, -3.0, -1.0, 0.0, 0.05, 0.1, 0.3, 1.0, 39.0, 40.0, 41.0, 16_777_216.0, f32::INFINITY];
        for (&low, &high) in numbers.iter().flat_map(|low| numbers.iter().map(move |high| (low, high))) {
            for is_whole in [false, low.floor() == low && high.floor() == high] {
                let range = Known::between(Value::single(low), Value::single(high), is_whole);
                let cells: Vec<_> = Grid::new(&cuts, 0).fit(range).iter().filter_map(|cell| cell.span()).collect();
                let within = numbers.iter().map(|&it| f64::from(it)).filter(|&it| range.span().unwrap().holds(it));
                for number in within.filter(|it| !is_whole || it.floor() == *it) {
                    assert!(cells.iter().any(|cell| cell.holds(number)), "{number} of {range:?}");
                }
                assert!(cells.iter().all(|cell| cell.low == cell.high || !cuts.iter().any(|&cut| cell.holds(cut))));
            }
        }
    }
}
