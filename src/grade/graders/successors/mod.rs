//! Grades a successor function against hstar's model of a maze or a sliding puzzle.
//! The order of successors is ignored.

mod grader;
mod successor_test;
mod test_map;

pub use grader::SuccessorGrader;
