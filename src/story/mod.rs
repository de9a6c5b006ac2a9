//! Testing a story: against a plan, or along every path. Knows no terminal and no one language.

mod explore;
mod plan;

pub use explore::{Budget, Exploration, Extent, GapKind, GraphFormat, Headway, LCOV, Trouble, explore, reach};
pub use plan::{PLAN, PLAN_ENDING, Plan, TEST_SALIENCY, is_plan, record};
