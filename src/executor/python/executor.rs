//! A Python function as an [`Executor`].

use std::time::Duration;

use super::heuristic::PythonHeuristic;
use super::submission::{PythonSubmission, Signature};
use super::{search, successors};
use crate::execution::ExecutionError;
use crate::executor::heuristic::HeuristicFunction;
use crate::executor::interface::Executor;
use crate::executor::search::{SearchRequest, SearchTrace};
use crate::executor::successors::{SuccessorRequest, SuccessorResult};

impl Executor for PythonSubmission {
    fn run_search(&mut self, request: &SearchRequest) -> Result<SearchTrace, ExecutionError> {
        search::run_search(self, request)
    }

    fn list_successors(
        &mut self,
        request: &SuccessorRequest,
    ) -> Result<SuccessorResult, ExecutionError> {
        successors::list_successors(self, request)
    }

    fn into_heuristic(self: Box<Self>) -> Result<Box<dyn HeuristicFunction>, ExecutionError> {
        Ok(Box::new(PythonHeuristic::from_submission(*self)?))
    }

    fn into_python(self: Box<Self>) -> Result<PythonSubmission, ExecutionError> {
        Ok(*self)
    }

    fn get_used_time(&self) -> Duration {
        self.budget.used()
    }

    fn get_signature(&self) -> Signature {
        self.signature.clone()
    }

    fn get_size_constants(&self) -> Option<&[u32]> {
        Some(&self.size_constants)
    }

    fn get_unused_functions(&self) -> &[String] {
        &self.unused_functions
    }

    fn reload(&mut self) -> Result<(), ExecutionError> {
        self.execute_file().map(drop)
    }

    fn reset_state(&mut self) -> Result<(), ExecutionError> {
        self.end_process();
        Ok(())
    }
}
