//! The check that a function with a result cannot end without one.

use super::constant::{Constants, evaluate};
use super::tree::{Function, Statement, StatementKind};
use crate::source::{Problem, Span};

pub fn check(function: &Function, constants: Constants) -> Option<Problem> {
    function.result?;
    let mut flow = Flow { constants, exits: Exits::default(), bare_return: None };
    let falls_off = function.body.iter().fold(true, |empty, statement| flow.through(statement, empty));
    let span = flow.bare_return.or(falls_off.then_some(function.name.span))?;
    let problem = Problem::error(span, format!("`{}` can end without a value", function.name.text));
    Some(problem.help("`return` or `reply` one on every path, or make it `void`"))
}

/// A path is *empty* until a `reply` on it sets the result. Nothing makes it empty again, so one pass is enough even
/// for loops.
struct Flow<'a> {
    constants: Constants<'a>,
    exits: Exits,
    /// The first `return` with no value that an empty path reaches.
    bare_return: Option<Span>,
}

/// Whether an empty path leaves the innermost loop's body by `break`, and whether one goes on to the next pass.
#[derive(Default)]
struct Exits {
    breaks: bool,
    continues: bool,
}

impl Flow<'_> {
    /// Whether an empty path comes out of a statement, given whether one goes in.
    fn through(&mut self, statement: &Statement, empty: bool) -> bool {
        match &statement.kind {
            _ if !empty => return false,
            StatementKind::Declare(_) | StatementKind::Assign { .. } | StatementKind::Evaluate(_) => return true,
            StatementKind::Block(statements) => {
                return statements.iter().fold(true, |empty, each| self.through(each, empty));
            }
            StatementKind::If { arms, otherwise } => {
                let any = arms.iter().fold(false, |any, (_, body)| self.through(body, true) | any);
                return otherwise.as_ref().is_none_or(|body| self.through(body, true)) | any;
            }
            StatementKind::Loop(repeated) => {
                let endless = evaluate(&repeated.condition.test, self.constants).is_some_and(|known| known.truth());
                let Exits { breaks, continues } = self.around(&repeated.body);
                return breaks || (!endless && (repeated.tests_first || continues));
            }
            StatementKind::Foreach { body, .. } | StatementKind::With { body, .. } => {
                self.around(body);
                return true;
            }
            StatementKind::Break => self.exits.breaks = true,
            StatementKind::Continue => self.exits.continues = true,
            StatementKind::Return(None) => self.bare_return = self.bare_return.or(Some(statement.span)),
            StatementKind::Return(Some(_)) | StatementKind::Reply(_) => {}
        }
        false
    }

    fn around(&mut self, body: &Statement) -> Exits {
        let outer = std::mem::take(&mut self.exits);
        self.exits.continues |= self.through(body, true);
        std::mem::replace(&mut self.exits, outer)
    }
}
