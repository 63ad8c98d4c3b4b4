//! Parses an assignment's TOML file, and constructs the graders of its tasks.
//!
//! Only this module depends on the TOML schema. The graders receive resolved configuration.

mod definition;
mod entry_point;
mod heuristic;
mod pacman;
mod parser;
mod program;
mod question;
mod search;
mod spec;
mod successors;
mod support;
mod task_parser;
mod tasks;

pub use definition::Assignment;
pub use parser::DEFAULT_MEMORY_MB;
pub use spec::AssignmentSpec;
pub use task_parser::is_file_reference;
