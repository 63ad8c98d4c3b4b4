//! The input and the output of one search.

use crate::execution::ExecutionError;
use crate::record::{SearchCounts, Status};
use crate::space::{Space, State};

/// The start state and the goal states of a search.
#[derive(Debug, Clone)]
pub struct Query<T> {
    pub start: T,
    /// The goal states, sorted and distinct.
    goals: Vec<T>,
}

impl<T: State> Query<T> {
    /// Returns the query from `start` to the nearest of `goals`, which must not be empty.
    pub fn new(start: T, goals: impl IntoIterator<Item = T>) -> Self {
        let mut goals: Vec<T> = goals.into_iter().collect();
        goals.sort_unstable();
        goals.dedup();
        Self { start, goals }
    }

    pub fn goals(&self) -> &[T] {
        &self.goals
    }

    /// Returns the goal test, with a fast path for a single goal.
    #[inline(always)]
    pub fn make_goal_test(&self) -> impl Fn(T) -> bool {
        let min_goal = self.goals[0];
        let max_goal = self.goals[self.goals.len() - 1];
        move |state| {
            state == min_goal || (min_goal != max_goal && self.goals.binary_search(&state).is_ok())
        }
    }

    /// Returns false if `space` proves without a search that no path exists.
    pub fn may_have_path(&self, space: &impl Space<State = T>) -> bool {
        self.goals.iter().any(|&goal| space.may_reach(self.start, goal))
    }
}

/// The status, path and node counts of a finished search.
#[derive(Debug, Clone)]
pub struct SearchResult<T> {
    /// The reason that the search ended.
    pub status: Status,
    /// The states from the start to a goal. Empty unless the status is `Solved`.
    pub path: Vec<T>,
    pub counts: SearchCounts,
    /// The state on which an external heuristic failed, and its error.
    pub failure: Option<(T, ExecutionError)>,
}

impl<T> SearchResult<T> {
    /// Returns the result for a path to a goal, or for the status that ended the search without one.
    pub(super) fn new(result: Result<Vec<T>, Status>, counts: SearchCounts) -> Self {
        match result {
            Ok(path) => Self { status: Status::Solved, path, counts, failure: None },
            Err(status) => Self { status, path: Vec::new(), counts, failure: None },
        }
    }
}
