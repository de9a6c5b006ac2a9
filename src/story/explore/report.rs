//! What a search found, in words and places: the one source of the printed report, the JSON and the page.

use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Report {
    /// Every line and option, in the order of the source.
    pub lines: Vec<JudgedLine>,
    pub failures: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// Each is placed at the last step of its route, after which no goal can be reached.
    pub soft_locks: Vec<Problem>,
    /// The sentences under which an `impossible` verdict is a proof.
    pub assumptions: Vec<String>,
}

#[derive(Serialize)]
pub struct JudgedLine {
    pub file: String,
    /// Counts from 1. It is 0 if there is no debug information.
    pub line: u32,
    pub id: Option<String>,
    pub kind: LineKind,
    pub node: String,
    /// As the source has it.
    pub text: String,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LineKind {
    Line,
    Option,
}

/// A route is spelled as `--route` takes it, and may be empty. A reason has code between backticks.
#[derive(Clone, Serialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub enum Verdict {
    Reached { route: String },
    Impossible { reason: String },
    Undecided { reason: String },
}

#[derive(Serialize)]
pub struct Problem {
    pub file: String,
    pub line: u32,
    pub message: String,
    pub route: String,
}

impl Report {
    /// How many lines are reached, impossible and undecided.
    pub fn counts(&self) -> [usize; 3] {
        let index = |line: &JudgedLine| match line.verdict {
            Verdict::Reached { .. } => 0,
            Verdict::Impossible { .. } => 1,
            Verdict::Undecided { .. } => 2,
        };
        [0, 1, 2].map(|kind| self.lines.iter().filter(|line| index(line) == kind).count())
    }
}
