//! A built program as an [`Executor`].

use std::sync::Arc;
use std::time::Duration;

use super::build_directory::BuildDirectory;
use super::config::Program;
use super::heuristic::ProgramHeuristic;
use super::output::{get_output_limit, parse_output};
use super::output_format::OutputEvidence;
use crate::execution::ExecutionError;
use crate::executor::budget::TimeBudget;
use crate::executor::heuristic::HeuristicFunction;
use crate::executor::interface::Executor;
use crate::executor::search::{SearchRequest, SearchTrace};

/// Runs a program for one task.
pub struct ProgramExecutor {
    program: Program,
    /// The result of the build, which all tasks share.
    build_directory: Arc<BuildDirectory>,
    /// The copy of `build_directory` that the program runs in.
    run_directory: BuildDirectory,
    budget: TimeBudget,
    evidence: OutputEvidence,
}

impl ProgramExecutor {
    /// Creates an executor that runs `program` in a copy of `build_directory`.
    pub fn new(
        program: &Program,
        build_directory: Arc<BuildDirectory>,
    ) -> Result<Self, ExecutionError> {
        Ok(Self {
            program: program.clone(),
            run_directory: build_directory.try_clone()?,
            budget: TimeBudget::new(build_directory.total_timeout()),
            build_directory,
            evidence: OutputEvidence::default(),
        })
    }
}

impl Executor for ProgramExecutor {
    fn run_search(&mut self, request: &SearchRequest) -> Result<SearchTrace, ExecutionError> {
        let invocation = self.program.build_search_invocation(request);
        let output = invocation.run(
            &self.run_directory,
            get_output_limit(request).max_bytes,
            &mut self.budget,
        )?;
        parse_output(&self.program, request, output, &mut self.evidence)
    }

    fn into_heuristic(self: Box<Self>) -> Result<Box<dyn HeuristicFunction>, ExecutionError> {
        Ok(Box::new(ProgramHeuristic {
            program: self.program,
            directory: Arc::new(self.run_directory),
        }))
    }

    fn get_used_time(&self) -> Duration {
        self.budget.used()
    }

    fn get_search_timeout(&self) -> Option<Duration> {
        Some(self.run_directory.call_timeout())
    }

    fn reset_state(&mut self) -> Result<(), ExecutionError> {
        self.run_directory = self.build_directory.try_clone()?;
        Ok(())
    }

    fn validate_output(&self) -> Result<(), ExecutionError> {
        self.evidence.validate()
    }
}
