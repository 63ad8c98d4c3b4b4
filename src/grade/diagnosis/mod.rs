//! Diagnoses a search: runs it on test cases, checks each result, classifies the faults and shrinks their
//! counterexamples.

mod case_selection;
mod classifier;
mod contract;
mod evidence;
mod figure;
mod findings;
mod follow_up_cases;
mod map_cases;
mod path_repair;
mod policy_inference;
mod preconditions;
mod priority_inference;
mod random_cases;
mod reproduction;
mod rules;
mod runner;
mod scale_cases;
mod shrink;
pub mod simulator;
mod targeted_cases;
mod task_suite;
mod test_case;
mod test_graph;
mod test_suite;
#[cfg(test)]
mod testing;
mod verdict;

pub use contract::SearchContract;
pub use findings::grade_search;
pub use map_cases::convert_map;
pub use preconditions::{CostKind, GraphFeature, MAX_INTEGER_COST, StateType};
pub use rules::build_criteria;
pub use runner::BASE_LINE_LIMIT;
pub use task_suite::TaskSuite;
pub use test_case::TestCase;
