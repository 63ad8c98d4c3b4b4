//! Grading: computes a result for each student and task from an assignment and the submissions.
//!
//! Each grader finds faults. `scoring` converts the faults to points, and `report::grading` renders
//! them as feedback.

mod adapters;
mod assignment;
mod attribution;
pub mod bundle;
mod class_review;
mod diagnosis;
mod entry_point;
mod grader;
mod graders;
mod interface;
mod lms;
mod loading;
pub mod pacman_import;
mod program_feedback;
mod property;
mod scoring;
mod student_result;
mod submission;
mod support;
mod task;
mod task_map;
pub mod workflow;

pub use assignment::Assignment;
pub use assignment::AssignmentSpec;
