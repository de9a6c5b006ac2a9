//! For a condition with the wrong truth value: how far off it is, and which variables are to blame.

use super::evaluate::{Evaluator, Values};
use crate::story::model::{Expr, Form, Var};

/// The distance of a plain `false`. A number that is off by one adds as much again.
const UNIT: u32 = 16;

#[derive(Default)]
pub struct Blame {
    /// The atomic conditions: none has an `and`, an `or` or a `not`.
    pub conditions: Vec<Expr>,
    pub picks: Vec<Var>,
}

impl Evaluator<'_> {
    /// The branch distance of search-based testing: 0 if the condition may have the `wanted` value.
    pub fn distance(&mut self, condition: Expr, wanted: bool, values: &impl Values) -> u32 {
        match self.model.exprs.form(condition) {
            Form::Not(inner) => self.distance(*inner, !wanted, values),
            Form::Joined { any, terms } => {
                let each = terms.iter().map(|&term| self.distance(term, wanted, values));
                if *any == wanted { each.min().unwrap_or(0) } else { each.fold(0, u32::saturating_add) }
            }
            _ if self.truth(condition, values) != Some(!wanted) => 0,
            &Form::RanksFirst { group, member } => UNIT * self.rivals(group, member, values).len() as u32,
            form => {
                let sides = form
                    .comparison()
                    .and_then(|(_, a, b)| self.value(a, values).span().zip(self.value(b, values).span()));
                let gap = sides.map_or(0.0, |(a, b)| (a.low - b.high).max(b.low - a.high).max(0.0));
                UNIT.saturating_add((gap * f64::from(UNIT)) as u32)
            }
        }
    }

    /// Adds to `out` enough parts of a condition to explain why it cannot have the `wanted` value.
    pub fn blame(&mut self, condition: Expr, wanted: bool, values: &impl Values, out: &mut Blame) {
        let exprs = &self.model.exprs;
        match exprs.form(condition) {
            Form::Not(inner) => self.blame(*inner, !wanted, values, out),
            Form::Joined { any, terms } => {
                let wrong = terms.iter().filter(|&&term| self.truth(term, values) == Some(!wanted));
                let wrong: Vec<_> = wrong.take(if *any == wanted { usize::MAX } else { 1 }).collect();
                wrong.into_iter().for_each(|&term| self.blame(term, wanted, values, out));
            }
            &Form::RanksFirst { group, member } => {
                let members = &exprs.groups[group as usize].members;
                for rival in
                    self.rivals(group, member, values).into_iter().take(1).map(|rival| &members[rival as usize])
                {
                    out.picks.extend(members[member as usize].picks.into_iter().chain(rival.picks));
                    self.blame(rival.passes, false, values, out);
                }
            }
            _ => out.conditions.push(condition),
        }
    }

    fn rivals(&mut self, group: u32, member: u32, values: &impl Values) -> Vec<u32> {
        let count = self.model.exprs.groups[group as usize].members.len() as u32;
        (0..count).filter(|&rival| self.beats(group, rival, member, values) == Some(true)).collect()
    }
}
