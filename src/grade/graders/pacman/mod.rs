//! Graders for Berkeley's first Pacman project: the problem classes, their heuristics, and the closest dot.
//!
//! Its searches are ordinary search tasks, called through the adapter `pacman_search.py`.

mod closest_dot;
mod heuristic;
pub mod layout;
mod layout_formatter;
mod problem;
mod state_graph;

pub use closest_dot::ClosestDotGrader;
pub use layout::{Layout, Targets};
pub use problem::{ModeledLayout, ProblemGrader, build_models};
