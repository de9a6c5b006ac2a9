//! The cuts of each variable: the values that the scripts compare it with, or assign to it.
//!
//! Cuts only say where to be precise, and which open values to try. No proof depends on the list being complete.

use super::{Domain, Expr, Exprs, Form, Statement, Var, Variable};
use crate::vm::{Kind, Value};

#[derive(Clone, Default)]
pub struct Cuts {
    /// Finite, and ascending.
    pub numbers: Vec<f64>,
    /// In the order that they were met in.
    pub texts: Vec<Value>,
}

/// A variable takes on the cuts of the variables related to it, while it has fewer than this.
const MOST_BORROWED: usize = 48;

/// An int or a float that is not NaN.
pub fn number(value: Value) -> Option<f64> {
    match value.kind() {
        Kind::Single(number) => Some(f64::from(number)).filter(|number| !number.is_nan()),
        _ => value.as_number(),
    }
}

impl Cuts {
    fn add(&mut self, value: Value) {
        self.numbers.extend(number(value).filter(|number| number.is_finite()).map(|number| number + 0.0));
        self.texts.extend(Some(value).filter(|value| value.is_str()));
    }

    fn extend_from(&mut self, other: &Self, most: usize) {
        self.numbers.extend(other.numbers.iter().take(most));
        self.texts.extend(other.texts.iter().take(most));
    }

    fn sort_and_dedup(&mut self) {
        self.numbers.sort_by(f64::total_cmp);
        self.numbers.dedup();
        self.texts = self.texts.drain(..).collect::<indexmap::IndexSet<_>>().into_iter().collect();
    }
}

pub(super) fn find(statements: &[Statement], exprs: &Exprs, variables: &mut [Variable]) {
    let mut finder = Finder { exprs, cuts: vec![Cuts::default(); variables.len()], related: Vec::new() };
    for statement in statements {
        match statement {
            Statement::Assign { var, value, .. } => finder.term(*value, Some(*var)),
            Statement::Ask { var, domain: Domain::Listed(values), .. } => {
                values.iter().for_each(|&value| finder.cuts[*var as usize].add(value))
            }
            _ => statement.arms().iter().for_each(|arm| finder.condition(arm.guard)),
        }
    }
    let Finder { mut cuts, related, .. } = finder;
    for (own, variable) in cuts.iter_mut().zip(&*variables) {
        variable.initial.into_iter().for_each(|value| own.add(value));
        // A number's truth depends on whether it is 0.
        own.numbers.extend((variable.is_open && own.texts.is_empty()).then_some(0.0));
        own.sort_and_dedup();
    }
    // Three passes are enough for a draw that is stored, copied and then compared.
    for _ in 0..3 {
        for met in &related {
            let mut all = Cuts::default();
            met.iter().for_each(|&var| all.extend_from(&cuts[var as usize], MOST_BORROWED));
            for &var in met {
                let own = &mut cuts[var as usize];
                if own.numbers.len() + own.texts.len() < MOST_BORROWED {
                    own.extend_from(&all, MOST_BORROWED);
                    own.sort_and_dedup();
                }
            }
        }
    }
    variables.iter_mut().zip(cuts).for_each(|(variable, cuts)| variable.cuts = cuts);
}

struct Finder<'a> {
    exprs: &'a Exprs,
    cuts: Vec<Cuts>,
    /// Sets of variables that occur in one comparison or assignment.
    related: Vec<Vec<Var>>,
}

impl Finder<'_> {
    fn condition(&mut self, condition: Expr) {
        match self.exprs.form(condition) {
            form @ (Form::Not(_) | Form::Joined { .. }) => form.parts().iter().for_each(|&part| self.condition(part)),
            _ => self.term(condition, None),
        }
    }

    fn term(&mut self, term: Expr, target: Option<Var>) {
        let (mut met, mut constants) = (self.exprs.variables(term), Cuts::default());
        met.extend(target.filter(|target| !met.contains(target)));
        self.exprs.visit(term, &mut |form| {
            if let Form::Constant(value) = form {
                constants.add(*value);
            }
        });
        // For `$x + 5 == 12` and `random() * 10 > 7`.
        if let (&[a, b], None) = (&constants.numbers[..], target) {
            constants.numbers.extend([b - a, b + a, b / a].into_iter().filter(|number| number.is_finite()));
        }
        met.iter().for_each(|&var| self.cuts[var as usize].extend_from(&constants, usize::MAX));
        self.related.extend((met.len() > 1).then_some(met));
    }
}
