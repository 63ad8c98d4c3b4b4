//! An unoptimized best-first search with a configurable priority, duplicate detection and frontier.
//!
//! [`Simulator`] generates and relaxes nodes, and its driver selects the node to expand. `replay` follows the order of
//! a submission, `prediction` runs a faulty search until a tie, and the grader of written answers follows every tie.

mod node;
mod prediction;
mod priority;
mod problem;
mod replay;
mod search;

pub use node::{Frontier, Node};
pub use prediction::{
    DecreaseKey, DuplicatePolicy, ParentUpdate, PredictedOutcome, SearchModel, StaleCheck,
    predict_search,
};
pub use priority::{CostTerm, PriorityFunction};
pub use problem::SimulatedProblem;
pub use replay::{OrderViolation, find_missed_relaxation, find_order_violation};
pub use search::{DuplicateDetection, RelaxationCondition, Simulator, SimulatorState};
