//! Finds the students of a class and their submissions, and reads the submitted files.

mod answer_sheet;
pub mod delimited;
pub mod discovery;
pub mod files;
pub mod headings;
pub mod lms_format;
pub mod names;
mod required_file;
mod roster;
pub mod roster_entry;
mod student;
mod submission_set;
pub mod task_files;

pub use answer_sheet::{AnswerSheetLayout, TaskColumn};
pub use required_file::RequiredFile;
pub use student::{ReviewFlag, Student, SubmissionSource};
pub use submission_set::SubmissionSet;
