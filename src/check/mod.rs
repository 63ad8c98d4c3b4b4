//! Checks any heuristic on any problem. Every command that verifies a heuristic uses this module.

mod analysis;
mod counterexample;
mod default_heuristic;
mod editable_grid;
mod heatmap;
mod hint;
mod known_errors;
mod sampling;
mod suboptimal_path;
mod values;

pub use analysis::{CheckOptions, HeuristicAnalysis};
pub use counterexample::{CounterexampleResult, find_counterexample};
pub use default_heuristic::select_default_heuristic;
pub(crate) use editable_grid::EditableGrid;
pub use heatmap::build_heatmaps;
pub use known_errors::KnownErrors;
