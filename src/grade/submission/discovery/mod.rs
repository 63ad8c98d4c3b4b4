//! Finds the students of a class and their submissions.

mod class_archive;
mod directories;
mod finder;
mod options;
mod scanner;
mod sections;

pub use finder::discover_submissions;
pub use options::{DiscoveryOptions, SubmissionKind};
