//! The request and the trace of one call to a student's search function.

use super::states::{format_python_string, format_python_tuple};
use crate::execution::{ErrorKind, ExecutionError};

/// The Python value of each state.
#[derive(Debug, Clone, PartialEq)]
pub enum StateValues {
    /// Strings.
    Strings(Vec<String>),
    /// Integers.
    Integers(Vec<i32>),
    /// Tuples of the given length, stored as one flat list of integers.
    Tuples(usize, Vec<i32>),
    /// Named objects that support equality and hashing, but no ordering.
    Objects(Vec<String>),
}

impl StateValues {
    /// Returns `state` as a Python expression.
    pub fn format_literal(&self, state: u32) -> String {
        match self {
            Self::Strings(names) => format_python_string(&names[state as usize]),
            Self::Objects(names) => {
                format!("State({})", format_python_string(&names[state as usize]))
            }
            Self::Integers(_) | Self::Tuples(..) => self.format_name(state),
        }
    }

    /// Returns the name of `state` for use in a message.
    pub fn format_name(&self, state: u32) -> String {
        let state = state as usize;
        match self {
            Self::Strings(names) | Self::Objects(names) => names[state].clone(),
            Self::Integers(numbers) => numbers[state].to_string(),
            Self::Tuples(width, numbers) => {
                format_python_tuple(&numbers[state * width..][..*width])
            }
        }
    }

    /// Returns the row and the column of `state`, or `[0, 0]` if the states are not cells.
    pub(super) fn get_cell(&self, state: u32) -> [i32; 2] {
        match self {
            Self::Tuples(2, numbers) => numbers.as_chunks().0[state as usize],
            _ => [0, 0],
        }
    }

    /// Returns the values of `states`, in that order.
    #[must_use]
    pub fn select_states(&self, states: &[u32]) -> Self {
        fn select_items<T: Clone>(items: &[T], width: usize, states: &[u32]) -> Vec<T> {
            states
                .iter()
                .flat_map(|&state| &items[state as usize * width..][..width])
                .cloned()
                .collect()
        }
        match self {
            Self::Strings(names) => Self::Strings(select_items(names, 1, states)),
            Self::Objects(names) => Self::Objects(select_items(names, 1, states)),
            Self::Integers(numbers) => Self::Integers(select_items(numbers, 1, states)),
            Self::Tuples(width, numbers) => {
                Self::Tuples(*width, select_items(numbers, *width, states))
            }
        }
    }
}

/// An argument that a search function can take.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum SearchArgument {
    /// The start state.
    Start,
    /// The goal test.
    GoalTest,
    /// The successor function.
    Successors,
    /// The heuristic function.
    Heuristic,
    /// The weight of the heuristic.
    Weight,
    /// The single goal state.
    Goal,
    /// The predecessor function.
    Predecessors,
    /// The heuristic for the cost from the start.
    BackwardHeuristic,
    /// The rows of a maze.
    Grid,
}

impl SearchArgument {
    /// Returns the argument's name in Python.
    pub fn to_python_name(self) -> String {
        self.to_string().replace('-', "_")
    }
}

/// The adjacency lists and the heuristic values of the states, for one search direction.
pub type DirectedProblem<'a> = (&'a [Vec<(u32, f64)>], &'a [f64]);

/// A search problem, and the limits of one search on it.
pub struct SearchRequest<'a> {
    /// The Python value of each state.
    pub values: &'a StateValues,
    /// The forward direction, followed by the backward direction for a bidirectional search.
    pub directions: Vec<DirectedProblem<'a>>,
    /// The start state.
    pub start: u32,
    /// The goal states. Never empty.
    pub goals: &'a [u32],
    /// An optimal path, used for a program that prints only a cost. It is never sent to the student's code.
    pub optimal_path: &'a [u32],
    /// The rows of the maze, if the function takes a grid.
    pub grid: Option<&'a [String]>,
    /// The weight of the heuristic.
    pub weight: f64,
    /// The function's arguments, in order.
    pub arguments: Vec<SearchArgument>,
    /// The maximum number of expansions.
    pub max_expansions: u64,
    /// The maximum number of Python lines between two expansions.
    pub max_lines: u64,
    /// Whether executed lines are added to the operation count. This makes the search ten times slower.
    pub counts_lines: bool,
}

impl SearchRequest<'_> {
    /// Returns the number of states in the problem.
    pub fn count_states(&self) -> usize {
        self.directions[0].0.len()
    }
}

/// The limit that stopped a search.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    /// The maximum number of expansions.
    Expansions,
    /// The maximum number of lines between two expansions.
    Lines,
    /// The search blocked on an empty queue that no other thread could fill.
    Deadlock,
    /// The time limit.
    Timeout,
    /// The memory limit.
    Memory,
}

/// The result of one search.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SearchOutcome {
    /// It returned a path.
    Path(Vec<u32>),
    /// It returned a path inside another value, with that value's `repr`.
    WrappedPath(Vec<u32>, String),
    /// It returned `None`, or another empty value with this `repr`.
    NoPath(Option<String>),
    /// It returned an invalid value with this `repr`.
    InvalidValue(String),
    /// It raised an exception, or its process ended.
    Crashed(ExecutionError),
    /// It exceeded a limit and was stopped.
    LimitExceeded(Limit, ExecutionError),
}

impl SearchOutcome {
    /// Returns the error of a search that crashed or exceeded a limit.
    pub fn error(&self) -> Option<&ExecutionError> {
        match self {
            Self::Crashed(error) | Self::LimitExceeded(_, error) => Some(error),
            _ => None,
        }
    }

    /// Converts the `error` of one search to an outcome. Returns `Err` if `error` ends the whole task.
    pub fn from_error(error: ExecutionError) -> Result<Self, ExecutionError> {
        match error.kind {
            ErrorKind::BudgetExhausted | ErrorKind::Interrupted | ErrorKind::System => Err(error),
            ErrorKind::Timeout => Ok(Self::LimitExceeded(Limit::Timeout, error)),
            ErrorKind::OutOfMemory => Ok(Self::LimitExceeded(Limit::Memory, error)),
            _ => Ok(Self::Crashed(error)),
        }
    }
}

/// The observed behavior of one search.
#[derive(Debug, Clone)]
pub struct SearchTrace {
    /// The result.
    pub outcome: SearchOutcome,
    /// The expanded states in order, each with a flag that is true for a backward expansion.
    pub expansions: Vec<(u32, bool)>,
    /// The number of goal tests on the start state.
    pub start_goal_test_count: u64,
    /// The cost that the search reported, and its maximum rounding error.
    pub reported_cost: Option<(f64, f64)>,
    /// Whether the search reported only a cost, so that hstar supplied the path in `outcome`.
    pub is_cost_only: bool,
    /// The index in the path of the first node whose action does not lead to that node.
    pub wrong_action_index: Option<usize>,
    /// The number of hash, comparison and formatting operations on object states.
    pub operation_count: u64,
}

impl From<SearchOutcome> for SearchTrace {
    fn from(outcome: SearchOutcome) -> Self {
        Self {
            outcome,
            expansions: Vec::new(),
            start_goal_test_count: 0,
            reported_cost: None,
            is_cost_only: false,
            wrong_action_index: None,
            operation_count: 0,
        }
    }
}
