//! The interface through which graders run a student's code.

use std::time::Duration;

use super::heuristic::HeuristicFunction;
use super::python::{PythonSubmission, Signature};
use super::search::{SearchRequest, SearchTrace};
use super::successors::{SuccessorRequest, SuccessorResult};
use crate::execution::{ErrorKind, ErrorSource, ExecutionError};

/// A student's loaded function or built program.
pub trait Executor {
    /// Runs the code as a search on the problem in `request`. Returns `Err` only for an error that ends the whole task.
    fn run_search(&mut self, request: &SearchRequest) -> Result<SearchTrace, ExecutionError>;

    /// Runs the code as a successor function on the states in `request`.
    fn list_successors(
        &mut self,
        _request: &SuccessorRequest,
    ) -> Result<SuccessorResult, ExecutionError> {
        Err(make_unsupported_error())
    }

    /// Returns the code as a heuristic.
    fn into_heuristic(self: Box<Self>) -> Result<Box<dyn HeuristicFunction>, ExecutionError>;

    /// Returns the Python submission, for a task that instantiates its classes, or an error for a program.
    fn into_python(self: Box<Self>) -> Result<PythonSubmission, ExecutionError> {
        Err(make_unsupported_error())
    }

    /// Returns the time that all calls have used.
    fn get_used_time(&self) -> Duration;

    /// Returns the time limit of a whole search, or `None` if the limit applies to each expansion.
    fn get_search_timeout(&self) -> Option<Duration> {
        None
    }

    /// Returns the function's parameters. A program has none.
    fn get_signature(&self) -> Signature {
        Signature::default()
    }

    /// Returns the constants in the code that could limit the size of a search, or `None` if they are unknown.
    fn get_size_constants(&self) -> Option<&[u32]> {
        None
    }

    /// Returns the unused functions that could be the solution, if the graded function is a stub.
    fn get_unused_functions(&self) -> &[String] {
        &[]
    }

    /// Discards the state that earlier calls stored in variables.
    fn reload(&mut self) -> Result<(), ExecutionError> {
        Ok(())
    }

    /// Discards the process and its files.
    fn reset_state(&mut self) -> Result<(), ExecutionError>;

    /// Returns an error if the calls so far show that the output format does not match the assignment's.
    fn validate_output(&self) -> Result<(), ExecutionError> {
        Ok(())
    }
}

fn make_unsupported_error() -> ExecutionError {
    ExecutionError::new(ErrorSource::Course, ErrorKind::Interface, "this task requires Python code")
}
