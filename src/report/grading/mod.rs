//! Formats grading results: feedback for students, the rubric, and summaries and tables for the TA.

mod changes;
pub(super) mod feedback;
mod feedback_files;
pub(super) mod format;
mod junit;
mod rubric;
pub(super) mod statistics;
mod summary;
mod tables;

pub use changes::format_changes;
pub use feedback::{format_feedback, format_task_feedback};
pub use feedback_files::write_feedback_files;
pub use format::FEEDBACK_DIRECTORY;
pub use junit::format_junit_report;
pub use rubric::format_rubric;
pub use summary::format_class_summary;
pub use tables::{format_excel_csv, format_findings_csv, format_grades_csv};

pub use super::html::render_class_page;
