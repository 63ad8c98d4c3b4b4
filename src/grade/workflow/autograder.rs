//! Grades one submission inside a Gradescope autograder.

use std::path::Path;
use std::time::Instant;

use crate::error::Result;
use crate::grade::assignment::Assignment;
use crate::grade::lms::gradescope;
use crate::grade::submission::SubmissionSet;
use crate::record::{MessageId, TaskResult, message};

/// Grades the submission at `submission_path` with the assignment at `assignment_path`.
///
/// Calls `write_results` with a complete `results.json` before the first task and after every task, because
/// the process may be killed at the autograder's timeout. Returns the result of the last call.
pub fn grade_for_gradescope(
    assignment_path: &Path,
    submission_path: &Path,
    write_results: impl Fn(Vec<u8>) -> Result<()>,
) -> Result<()> {
    let start_time = Instant::now();
    let assignment = Assignment::read(assignment_path, &[submission_path])?;
    let rubric = &assignment.rubric;
    let write_task_results = |task_results: &[TaskResult]| {
        write_results(gradescope::format_results(
            rubric,
            task_results,
            start_time.elapsed().as_secs(),
        ))
    };
    let mut task_results = vec![
        TaskResult::new_withheld(message!(MessageId::FlagAutograderTimeout));
        rubric.tasks.len()
    ];
    let mut write_status = write_task_results(&task_results);
    let submission_set = SubmissionSet::from_single_submission(submission_path);
    assignment.grade_incrementally(&submission_set.students[0], &mut |task_index, task_result| {
        task_results[task_index] = task_result;
        write_status = write_task_results(&task_results);
    });
    write_status
}
