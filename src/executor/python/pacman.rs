//! Requests that run a student's Pacman code on one layout.

use serde_json::{Value, json};

use super::function_path::FunctionPath;
use super::protocol::{decode_floats, make_protocol_error, split_frames};
use super::submission::PythonSubmission;
use crate::execution::ExecutionError;
use crate::executor::budget::TimeBudget;

/// Pacman's actions, each with its x and y offset.
pub const ACTIONS: [(&str, [i32; 2]); 4] =
    [("North", [0, 1]), ("South", [0, -1]), ("East", [1, 0]), ("West", [-1, 0])];

/// The transitions from a state, as (successor, index in [`ACTIONS`], cost), or `None` for a goal state.
/// An unknown action has an index beyond the end of [`ACTIONS`].
pub type PacmanTransitions = Option<Vec<(u32, usize, f64)>>;

/// A layout and the name of the problem class.
#[derive(Clone, Copy)]
pub struct PacmanProblem<'a> {
    /// The layout's rows.
    pub rows: &'a [String],
    /// The name of the problem class, which is defined in the same file as the graded function.
    pub class_name: &'a str,
}

impl PythonSubmission {
    /// The maximum number of states in one call to [`Self::evaluate_pacman_heuristic`].
    pub const MAX_BATCH_SIZE: usize = super::process::MAX_BATCH_SIZE;

    fn send_pacman_request(
        &mut self,
        operation: &str,
        fields: &Value,
    ) -> Result<Vec<u8>, ExecutionError> {
        let mut request = self.load_request.clone();
        request["method"] = json!("run_pacman_operation");
        request["operation"] = json!(operation);
        for (key, value) in fields.as_object().into_iter().flatten() {
            request[key] = value.clone();
        }
        // Each layout gets the full budget, so that a slow layout does not prevent the check of another.
        self.budget = TimeBudget::new(self.settings.total_timeout);
        self.send_request(&request, &[])
    }

    /// Instantiates `problem`. Returns true if its states have the handout's food format: a position and a `Grid`.
    pub fn create_pacman_problem(
        &mut self,
        problem: PacmanProblem,
    ) -> Result<bool, ExecutionError> {
        // Replace a process that is close to the kernel's limit on its CPU time.
        self.driver.take_if(|driver| !driver.is_reusable());
        let fields = json!({ "layout": problem.rows, "class": problem.class_name });
        Ok(!self.send_pacman_request("create_problem", &fields)?.is_empty())
    }

    /// Returns the transitions of the first `max_states` states in breadth-first order. The start is state 0.
    pub fn explore_pacman_states(
        &mut self,
        max_states: usize,
    ) -> Result<Vec<PacmanTransitions>, ExecutionError> {
        let reply =
            self.send_pacman_request("explore_states", &json!({ "max_states": max_states }))?;
        let mut numbers = decode_floats(&reply);
        let mut states = Vec::new();
        let mut discovered_count = 1;
        while let Some(transition_count) = numbers.next() {
            let mut read_transition = |_| {
                let successor = Some(numbers.next()? as u32)
                    .filter(|&successor| successor <= discovered_count)?;
                discovered_count = discovered_count.max(successor + 1);
                Some((successor, numbers.next()? as usize, numbers.next()?))
            };
            let transitions = (0..transition_count as usize)
                .map(&mut read_transition)
                .collect::<Option<_>>()
                .ok_or_else(make_protocol_error)?;
            states.push((transition_count >= 0.0).then_some(transitions));
        }
        Some(states)
            .filter(|states| (1..=discovered_count as usize).contains(&states.len()))
            .ok_or_else(make_protocol_error)
    }

    /// Prepares for [`Self::evaluate_pacman_heuristic`]. `dots` has the cell for each bit of an encoded state.
    pub fn prepare_pacman_heuristic(&mut self, dots: &[[i32; 2]]) -> Result<(), ExecutionError> {
        self.send_pacman_request("prepare_heuristic", &json!({ "dots": dots })).map(drop)
    }

    /// Appends to `values` the heuristic value of each of `states`, at most [`Self::MAX_BATCH_SIZE`].
    /// An encoded state has `width` bytes: either the index of an explored state, or x, y and the remaining dots.
    pub fn evaluate_pacman_heuristic(
        &mut self,
        states: &[u8],
        width: usize,
        budget: &mut TimeBudget,
        values: &mut Vec<f64>,
    ) -> Result<(), ExecutionError> {
        let driver = self.driver.as_mut().ok_or_else(make_protocol_error)?;
        driver.evaluate_heuristic(states.len() / width, states, budget, values)
    }

    /// Returns the function's actions on each of `layouts`, or `Err` with the `repr` of an invalid result.
    /// Each of `replaced_searches` is first replaced by a correct implementation of its algorithm.
    pub fn find_closest_dot_paths(
        &mut self,
        layouts: &[&[String]],
        replaced_searches: &[(FunctionPath, String)],
    ) -> Result<Vec<Result<Vec<String>, String>>, ExecutionError> {
        let searches: Vec<_> = replaced_searches
            .iter()
            .map(|(function, algorithm)| [&function.file, &function.name, algorithm])
            .collect();
        let reply = self.send_pacman_request(
            "find_closest_dot_paths",
            &json!({ "layouts": layouts, "replaced_searches": searches }),
        )?;
        let parse_actions = |frame| {
            let text = String::from_utf8_lossy(frame);
            text.strip_prefix('?').map_or_else(
                || Ok(text.split_whitespace().map(str::to_owned).collect()),
                |value| Err(value.to_owned()),
            )
        };
        Some(split_frames(&reply).map(parse_actions).collect::<Vec<_>>())
            .filter(|results| results.len() == layouts.len())
            .ok_or_else(make_protocol_error)
    }
}
