//! Runs external code in a sandbox: Python functions, and programs in any language.

mod budget;
mod capabilities;
mod environment;
mod heuristic;
mod interface;
mod program;
mod python;
mod sandbox;
mod search;
mod session;
mod settings;
pub mod states;
mod successors;

pub use budget::TimeBudget;
pub use capabilities::{Capabilities, InputFile};
pub use environment::{hash_environment, hash_toolchain};
pub use heuristic::HeuristicFunction;
pub use interface::Executor;
pub use program::{BuildDirectory, FileOwners, InputKind, Program, ProgramExecutor};
pub use python::{
    ACTIONS, FunctionPath, ImportFailure, PacmanProblem, PacmanTransitions, Pickles,
    PythonHeuristic, PythonSubmission, Signature, explore_problem, precompile_course_modules,
    split_python_path,
};
pub use sandbox::{
    can_isolate_files, create_private_directory, describe_missing_isolation, make_executable,
};
pub use search::{Limit, SearchArgument, SearchOutcome, SearchRequest, SearchTrace, StateValues};
pub use session::{BatchHeuristic, BatchSession};
pub use settings::{ExecutorSettings, parse_timeout};
pub use states::BoardFormat;
pub use successors::{Move, SuccessorFailure, SuccessorRequest, SuccessorResult};
