//! Conditions: their parts, and the warning for one that assigns.

use crate::source::{Problem, Span};

/// A condition, or a part of one, in the script's own words.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    /// An expression with no `and` or `or` of its own. For a comparison, `operands` are the sides that are not
    /// literals.
    Test {
        text: String,
        operands: Vec<String>,
    },
    /// A `once`, which holds until its flag is set. The statement that tests the condition reads that flag.
    Once,
    Not(Box<Term>),
    /// Terms joined by `or` if `any`, and else by `and`. If `is_lazy`, evaluation stops at the first term that decides.
    Joined {
        any: bool,
        is_lazy: bool,
        terms: Vec<Term>,
    },
}

/// A plain `=` whose result decides a branch.
pub struct TestedAssignment {
    /// From its target to the end of its value.
    pub span: Span,
    /// The comparison that may have been meant.
    pub comparison: &'static str,
    /// It is the whole test of a `for`, which has no parentheses of its own.
    pub is_bare: bool,
}

impl TestedAssignment {
    /// None if doubled parentheses show that the assignment is meant. `source` is the text of the whole file.
    pub fn warning(&self, source: &str) -> Option<Problem> {
        let (before, after) = (source.get(..self.span.start as usize)?, source.get(self.span.end as usize..)?);
        let inner = (before.trim_end().strip_suffix('('), after.trim_start().strip_prefix(')'));
        if let (Some(before), Some(after)) = inner
            && (self.is_bare || (before.trim_end().ends_with('(') && after.trim_start().starts_with(')')))
        {
            return None;
        }
        let help = format!("to compare, write `{}`; to assign, put it in double parentheses", self.comparison);
        Some(Problem::warning(self.span, "this condition assigns, and does not compare").help(help))
    }
}
