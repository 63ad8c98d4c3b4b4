//! HTML pages. Each is a self-contained file, and maud escapes all interpolated text.

mod class;
mod components;
mod conclusion;
mod document;
mod experiment;
mod replay;
mod student;
mod table;
mod visualization;

pub use class::render_class_page;
pub use experiment::render_experiment_page;
pub use student::render_feedback_page;
