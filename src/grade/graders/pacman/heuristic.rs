//! A student's Pacman heuristic on the states of one layout.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::layout::{Cell, Layout};
use super::state_graph::StateGraph;
use crate::batch::lock_ignoring_poison;
use crate::execution::{ErrorKind, ErrorSource, ExecutionError};
use crate::executor::{BatchHeuristic, BatchSession, PacmanProblem, PythonSubmission, TimeBudget};
use crate::heuristic::{ExternalHeuristic, HeuristicSession, HeuristicTable};
use crate::space::{PackedState, Tour};

/// Converts a timeout or an out-of-memory `error` to an exhausted budget, which causes no deduction.
/// On a layout with many dots, correct code can reach either limit.
pub fn convert_resource_limit_error(error: ExecutionError) -> ExecutionError {
    match error.kind {
        ErrorKind::Timeout | ErrorKind::OutOfMemory => ExecutionError {
            source: ErrorSource::Course,
            kind: ErrorKind::BudgetExhausted,
            ..error
        },
        _ => error,
    }
}

pub struct PacmanHeuristic {
    submission: Arc<Mutex<PythonSubmission>>,
    rows: Vec<String>,
    class_name: String,
    dots: Vec<Cell>,
    /// The states, encoded for the driver.
    encoded_states: Vec<u8>,
    bytes_per_state: usize,
    /// The maximum number of states to explore in the student's class, or `None` if it uses the handout's state format.
    exploration_limit: Option<usize>,
    /// Whether only a sample of the layout's states is checked.
    is_sample: bool,
    /// The time budget of one session.
    total_timeout: Duration,
    /// The values computed so far, by state index.
    pub cached_values: Mutex<HeuristicTable>,
}

impl PacmanHeuristic {
    /// Creates the heuristic for `states`. `submission` must already have instantiated the problem.
    pub fn new(
        submission: Arc<Mutex<PythonSubmission>>,
        layout: &Layout,
        class_name: &str,
        states: &StateGraph,
        exploration_limit: Option<usize>,
        is_sample: bool,
        total_timeout: Duration,
    ) -> Self {
        let encode_food_state = |&state: &PackedState| {
            layout
                .get_position(state)
                .into_iter()
                .flat_map(i32::to_le_bytes)
                .chain(Tour::unpack_state(state).1.to_le_bytes())
        };
        let encoded_states: Vec<u8> = if exploration_limit.is_some() {
            (0..states.count_states() as u32).flat_map(u32::to_ne_bytes).collect()
        } else {
            states.states.iter().flat_map(encode_food_state).collect()
        };
        Self {
            submission,
            rows: layout.rows.clone(),
            class_name: class_name.to_owned(),
            dots: layout.list_targets(),
            bytes_per_state: encoded_states.len() / states.count_states(),
            encoded_states,
            exploration_limit,
            is_sample,
            total_timeout,
            cached_values: Mutex::default(),
        }
    }

    /// Recreates the problem if that is cheap, and evaluates the start state first, as a search does.
    /// Heuristics often initialize their tables on that first call.
    fn prepare_process(&self, budget: &mut TimeBudget) -> Result<(), ExecutionError> {
        let mut submission = lock_ignoring_poison(&self.submission);
        if !submission.is_running()
            || (self.exploration_limit.is_none()
                && !lock_ignoring_poison(&self.cached_values).is_empty())
        {
            submission.create_pacman_problem(PacmanProblem {
                rows: &self.rows,
                class_name: &self.class_name,
            })?;
            self.exploration_limit
                .map(|max_states| submission.explore_pacman_states(max_states))
                .transpose()?;
        }
        submission.prepare_pacman_heuristic(&self.dots)?;
        match submission.evaluate_pacman_heuristic(
            &self.encoded_states[..self.bytes_per_state],
            self.bytes_per_state,
            budget,
            &mut Vec::new(),
        ) {
            // The same error will recur when the session evaluates its own states.
            Err(_) if submission.is_running() => Ok(()),
            result => result,
        }
    }

    /// Applies [`convert_resource_limit_error`] to `error` if only a sample of the states is checked.
    fn convert_error(&self, error: ExecutionError) -> ExecutionError {
        if self.is_sample { convert_resource_limit_error(error) } else { error }
    }
}

impl std::fmt::Debug for PacmanHeuristic {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.class_name)
    }
}

impl ExternalHeuristic for PacmanHeuristic {
    fn open_session(&self, goals: &[PackedState]) -> Box<dyn HeuristicSession + '_> {
        Box::new(BatchSession::new(self, goals))
    }
}

impl BatchHeuristic for PacmanHeuristic {
    /// All sessions share the process of `submission`.
    type Connection = ();

    const MAX_BATCH_SIZE: usize = PythonSubmission::MAX_BATCH_SIZE;

    fn get_total_timeout(&self) -> Duration {
        self.total_timeout
    }

    fn connect(
        &self,
        _goals: &[PackedState],
        budget: &mut TimeBudget,
    ) -> Result<(), ExecutionError> {
        self.prepare_process(budget).map_err(|error| self.convert_error(error))
    }

    fn is_connected(&self, (): &()) -> bool {
        lock_ignoring_poison(&self.submission).is_running()
    }

    fn evaluate_batch(
        &self,
        (): &mut (),
        states: &[PackedState],
        budget: &mut TimeBudget,
        values: &mut Vec<f64>,
    ) -> Result<(), ExecutionError> {
        let bytes_per_state = self.bytes_per_state;
        let bytes: Vec<u8> = states
            .iter()
            .flat_map(|&index| {
                &self.encoded_states[index as usize * bytes_per_state..][..bytes_per_state]
            })
            .copied()
            .collect();
        let initial_count = values.len();
        let result = lock_ignoring_poison(&self.submission).evaluate_pacman_heuristic(
            &bytes,
            bytes_per_state,
            budget,
            values,
        );
        lock_ignoring_poison(&self.cached_values)
            .extend(states.iter().copied().zip(values[initial_count..].iter().copied()));
        result.map_err(|error| self.convert_error(error))
    }
}
