//! The interface of the graders for code.

use super::entry_point::EntryPoint;
use crate::execution::ExecutionError;
use crate::executor::{Executor, FunctionPath};
use crate::record::{Criterion, Message, TaskResult};
use crate::search::Algorithm;

/// A search function that failed an earlier task, and the name of its algorithm.
pub type FaultySearch = (FunctionPath, String);

/// Tests student code for one kind of task.
pub trait Grader: Sync {
    /// Returns the rubric criteria of a task that is worth `points`.
    fn build_criteria(&self, points: f64) -> Vec<Criterion>;

    /// Returns the requirements on the code at `entry_point`, which the handout must state.
    fn describe_requirements(&self, entry_point: &EntryPoint) -> Vec<Message>;

    /// Returns each threshold's expansion limit in the assignment's order, or `None` for a threshold
    /// that applies to a hidden map.
    fn list_public_thresholds(&self) -> Vec<Option<u64>> {
        Vec::new()
    }

    /// Returns the algorithm, if the task is a search.
    fn get_algorithm(&self) -> Option<Algorithm> {
        None
    }

    /// Tests `executor` and adds the findings to `result`. `faulty_searches` were penalized in earlier tasks.
    /// Returns `Err` if the tests could not be completed; the grade is then withheld,
    /// unless the student is responsible.
    fn grade_submission(
        &self,
        executor: Box<dyn Executor>,
        entry_point: &EntryPoint,
        faulty_searches: &[FaultySearch],
        result: &mut TaskResult,
    ) -> Result<(), ExecutionError>;
}
