//! The warning for an assignment that is tested as a condition.

use crate::source::{Problem, Span};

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
    /// None if doubled parentheses say that it is meant. `source` is its whole file.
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
