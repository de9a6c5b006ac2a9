//! Testing a story: against a plan, or along every path. Knows no terminal and no one language.

mod coverage;
mod explore;
mod model;
mod plan;
mod solver;

pub use coverage::{Coverage, GapKind, LCOV};
pub use explore::{
    Budget, Exploration, FindingKind, GraphFormat, PAGE, Page, Report, SearchOptions, SearchProgress, StageEnd,
    Verdict, explore, reach,
};
pub use plan::{PLAN, PLAN_ENDING, Plan, TEST_SALIENCY, is_plan, record};
