//! Packages an assignment to run on another machine: as a Gradescope autograder, or as a kit for students.

mod elf;
mod files;
mod gradescope;
mod kit;
mod runtime;
mod toolchain;

pub use files::is_executable;
pub use gradescope::{Autograder, ContainerLimits, build_autograder};
pub use kit::build_kit;
