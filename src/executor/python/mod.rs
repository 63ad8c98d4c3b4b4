//! Runs Python code through a driver process, whose source is in `driver/`.

mod executor;
mod function_path;
mod heuristic;
mod import_scanner;
mod interpreter;
mod pacman;
mod problem;
mod process;
mod protocol;
mod search;
mod states;
mod submission;
mod successors;

pub use function_path::{FunctionPath, split_python_path};
pub use heuristic::PythonHeuristic;
pub use interpreter::Interpreter;
pub use pacman::{ACTIONS, PacmanProblem, PacmanTransitions};
pub use problem::{Pickles, explore_problem};
pub use submission::{ImportFailure, PythonSubmission, Signature, precompile_course_modules};
