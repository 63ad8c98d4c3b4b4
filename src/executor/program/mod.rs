//! Builds and runs a student's program in any language.

mod build_directory;
mod config;
mod diagnostics;
mod executor;
mod heuristic;
mod invocation;
mod output;
mod output_format;
mod toolchain;

pub use build_directory::BuildDirectory;
pub use config::{InputKind, Program};
pub use diagnostics::FileOwners;
pub use executor::ProgramExecutor;
pub use toolchain::RUST_SYSROOT;
