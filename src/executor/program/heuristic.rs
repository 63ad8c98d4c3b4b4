//! A heuristic program, which reads one state per line and prints one value per line.

use std::sync::Arc;
use std::time::Duration;

use super::build_directory::BuildDirectory;
use super::config::Program;
use crate::execution::{ErrorKind, ErrorSource, ExecutionError};
use crate::executor::budget::TimeBudget;
use crate::executor::heuristic::HeuristicFunction;
use crate::executor::python::Pickles;
use crate::executor::session::{BatchHeuristic, BatchSession};
use crate::executor::states::BoardFormat;
use crate::heuristic::{ExternalHeuristic, HeuristicSession};
use crate::space::{AnySpace, PackedState};

const MAX_OUTPUT_BYTES: u64 = 64 << 20;

/// A built heuristic program.
#[derive(Clone)]
pub struct ProgramHeuristic {
    pub program: Program,
    pub directory: Arc<BuildDirectory>,
}

impl HeuristicFunction for ProgramHeuristic {
    fn bind_to_map(
        &self,
        space: &Arc<AnySpace>,
        _pickles: Option<&Arc<Pickles>>,
        _format: BoardFormat,
    ) -> Option<Arc<dyn ExternalHeuristic>> {
        Some(Arc::new(BoundHeuristic { function: self.clone(), space: Arc::clone(space) }))
    }

    fn get_parameter_count(&self) -> usize {
        2
    }

    fn supports_board_formats(&self) -> bool {
        false
    }
}

/// A heuristic program on one map.
struct BoundHeuristic {
    function: ProgramHeuristic,
    space: Arc<AnySpace>,
}

impl std::fmt::Debug for BoundHeuristic {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.function.program.command.fmt(formatter)
    }
}

impl BoundHeuristic {
    /// Runs the program once for each of `goals`, and returns the minimum value of each of `states`.
    fn compute_min_values(
        &self,
        goals: &[PackedState],
        states: &[PackedState],
        budget: &mut TimeBudget,
    ) -> Result<Vec<f64>, ExecutionError> {
        let ProgramHeuristic { program, directory } = &self.function;
        let mut min_values = vec![f64::INFINITY; states.len()];
        for &goal in goals {
            let invocation = program.build_heuristic_invocation(&self.space, goal, states);
            let output = invocation.run(directory, MAX_OUTPUT_BYTES, budget)?;
            output.error.map_or(Ok(()), Err)?;
            for (min_value, value) in
                min_values.iter_mut().zip(parse_values(&output.stdout, states.len())?)
            {
                if value.is_nan() || value < *min_value {
                    *min_value = value;
                }
            }
        }
        Ok(min_values)
    }
}

/// Returns the numbers in `stdout`, or an error unless there are `state_count` of them.
fn parse_values(stdout: &str, state_count: usize) -> Result<Vec<f64>, ExecutionError> {
    // Lines that are not numbers are the student's debug output.
    let values: Vec<f64> = stdout.lines().filter_map(|line| line.trim().parse().ok()).collect();
    if values.len() == state_count {
        return Ok(values);
    }
    let message = format!("it printed {} numbers for {state_count} states", values.len());
    // For example `h = 3` on each line, a format that the handout may specify.
    let has_other_format =
        values.is_empty() && stdout.contains(|character: char| character.is_ascii_digit());
    Err(if has_other_format {
        ExecutionError::new(ErrorSource::Course, ErrorKind::UnrecognizedOutput, message)
    } else {
        ExecutionError::from_student(ErrorKind::InvalidResult, message)
    })
}

impl ExternalHeuristic for BoundHeuristic {
    fn open_session(&self, goals: &[PackedState]) -> Box<dyn HeuristicSession + '_> {
        Box::new(BatchSession::new(self, goals))
    }
}

impl BatchHeuristic for BoundHeuristic {
    /// The goals that each need a run. No process persists between batches.
    type Connection = Vec<PackedState>;

    const MAX_BATCH_SIZE: usize = 20_000;

    fn get_total_timeout(&self) -> Duration {
        self.function.directory.total_timeout()
    }

    fn connect(
        &self,
        goals: &[PackedState],
        _budget: &mut TimeBudget,
    ) -> Result<Vec<PackedState>, ExecutionError> {
        // All goals of a tour are equivalent, so one run is sufficient.
        let depends_on_goal = self.function.program.has_placeholder("goal")
            && !matches!(*self.space, AnySpace::Tour(_));
        Ok(if depends_on_goal { goals } else { &goals[..1] }.to_vec())
    }

    /// If a run fails, bisects `states` to find the first failing state.
    fn evaluate_batch(
        &self,
        goals: &mut Vec<PackedState>,
        states: &[PackedState],
        budget: &mut TimeBudget,
        values: &mut Vec<f64>,
    ) -> Result<(), ExecutionError> {
        match self.compute_min_values(goals, states, budget) {
            Err(error) if states.len() > 1 && error.is_student_fault() => {
                // Each failing run uses the full timeout, so test the first state separately.
                let split_index =
                    if error.kind == ErrorKind::Timeout { 1 } else { states.len() / 2 };
                self.evaluate_batch(goals, &states[..split_index], budget, values)?;
                states[split_index..]
                    .chunks(states.len().div_ceil(2))
                    .try_for_each(|batch| self.evaluate_batch(goals, batch, budget, values))
            }
            result => result.map(|min_values| values.extend(min_values)),
        }
    }
}
