//! The graders: one for each kind of task.

pub mod answers;
pub mod heuristic;
mod move_comparison;
pub mod pacman;
mod problem_class;
pub mod search;
pub mod successors;
