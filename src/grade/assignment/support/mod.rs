//! Selects an assignment's support files, and denies students access to its confidential files.

mod confidential;
mod map_files;
mod patterns;
mod screening;

pub use confidential::{ConfidentialFiles, FileUsage};
pub use patterns::add_support_files;
