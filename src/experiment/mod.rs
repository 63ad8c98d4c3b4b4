//! Experiments: parses a spec into a plan, groups the plan into jobs, and runs each job to produce records.

mod algorithm_variant;
pub mod answer_key;
mod assertion;
mod cache_keys;
mod instance;
mod job;
mod plan;
mod planned_map;
mod planned_search;
mod planner;
mod results;
mod selection;
mod single_search;
mod spec;
mod visualization;

pub use plan::Plan;
pub use planned_search::{PlannedSearch, RecordingOptions};
pub use spec::{Spec, is_spec};
