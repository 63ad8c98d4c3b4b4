//! The file formats of learning management systems (LMS).
//!
//! To add one, implement [`LmsFormat`] in a new module, and list it in [`LMS_FORMATS`].

mod blackboard;
mod brightspace;
mod canvas;
mod file_names;
pub mod gradescope;
mod moodle;
mod upload_filter;

use super::submission::lms_format::LmsFormat;

/// The supported formats. The first that recognizes a download reads it, so the least specific pattern is last.
pub const LMS_FORMATS: &[&dyn LmsFormat] = &[
    &gradescope::Gradescope,
    &moodle::Moodle,
    &blackboard::Blackboard,
    &brightspace::Brightspace,
    &canvas::Canvas,
];
