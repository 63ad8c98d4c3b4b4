//! Grades a class: from an assignment and its submissions to the files of an output directory.

mod autograder;
mod grading_run;
mod history;
mod publication;
mod regrades;

pub use autograder::grade_for_gradescope;
pub use grading_run::{GradingOptions, GradingRun};
pub use publication::publish_grades;
