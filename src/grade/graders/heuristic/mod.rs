//! Grades a heuristic: checks every reachable state, and then counts the expansions of the reference A*.

mod evaluator;
mod evidence;
mod grader;
mod map_formatter;
mod thresholds;

pub use evaluator::{HeuristicEvaluator, HeuristicResults};
pub use evidence::{EvidenceFormatter, describe_violation};
pub use grader::HeuristicGrader;
pub use thresholds::{Threshold, ThresholdMap, ThresholdReference, count_reference_expansions};
