//! Reference implementations of heuristic search, and exhaustive checks of admissibility and consistency.
//!
//! Most users need only the `hstar` command. The library supports custom domains in Rust: implement
//! [`Problem`], build a [`Model`] from it, and then check or search with any function as the heuristic.
//!
//! ```
#![doc = include_str!("../examples/pancakes.rs")]
//! ```

mod batch;
mod check;
#[doc(hidden)]
pub mod cli;
mod error;
mod execution;
mod executor;
mod experiment;
mod grade;
mod heuristic;
mod input;
mod model;
mod random;
mod record;
mod report;
mod search;
mod shrink;
mod space;
mod text;
mod verify;

pub use error::{Error, Result};
pub use model::{Model, Problem, Solution, Verdicts};
pub use record::Verdict;
