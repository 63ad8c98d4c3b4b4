//! Grades every task of one student, and caches the result.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use indexmap::IndexSet;

use super::assignment::Assignment;
use super::loading::SubmissionLoader;
use super::submission::files::SubmissionFiles;
use super::submission::{ReviewFlag, Student, SubmissionSource};
use super::task::Task;
use crate::batch::{CacheKey, ResultCache};
use crate::error::Result;
use crate::record::{Fault, Message, MessageId, StudentResult, TaskResult, message};
use crate::text::format_list;

/// Returns true if `result` has a fault for a missing solution, as opposed to an incorrect one.
pub fn is_unattempted(result: &TaskResult) -> bool {
    const UNATTEMPTED_FAULTS: [Fault; 4] =
        [Fault::MissingFile, Fault::MissingFunction, Fault::NotImplemented, Fault::MissingAnswer];
    result.findings.iter().any(|finding| UNATTEMPTED_FAULTS.contains(&finding.fault))
}

/// Flags or withholds `results` as `review_flag` requires.
fn apply_review_flag(review_flag: &ReviewFlag, results: &mut [TaskResult]) {
    let (ReviewFlag::Warn(reason)
    | ReviewFlag::WithholdUnattempted(reason)
    | ReviewFlag::Withhold(reason)) = review_flag;
    for result in results.iter_mut().filter(|result| result.points.is_some()) {
        match review_flag {
            ReviewFlag::Warn(_) => {}
            ReviewFlag::WithholdUnattempted(_) if !is_unattempted(result) => {}
            _ => *result = TaskResult::new_withheld(reason.clone()),
        }
    }
    if !results.iter().any(|result| result.review_flags.contains(reason)) {
        results[0].review_flags.push(reason.clone());
    }
}

impl Assignment {
    fn combine_cache_keys(&self, student: &Student, submission_key: CacheKey) -> CacheKey {
        CacheKey::from_debug(&(
            self.cache_key,
            &student.name,
            &student.review_flags,
            submission_key,
        ))
    }

    /// Returns a hash of all inputs that determine the grade of `student`.
    pub fn compute_cache_key(&self, student: &Student) -> CacheKey {
        self.combine_cache_keys(student, student.source.read_files().1)
    }

    /// Grades every task of `student`, unless `cache` has the result under `key`. An error in one task
    /// affects no other.
    pub fn grade_student(
        &self,
        student: &Student,
        key: CacheKey,
        cache: &ResultCache,
    ) -> Result<StudentResult> {
        let (submission_hash, results): (String, Vec<TaskResult>) =
            cache.get_or_compute(key, || {
                let (files, submission_key) = student.source.read_files();
                let mut results = Vec::new();
                let hash = self.grade_tasks(student, &files, &mut |_, result| results.push(result));
                let withhold_reason =
                    files.ok().and_then(|files| self.find_misplaced_solution(&files, &results));
                for review_flag in student
                    .review_flags
                    .iter()
                    .chain(&withhold_reason.map(ReviewFlag::WithholdUnattempted))
                {
                    apply_review_flag(review_flag, &mut results);
                }
                // The files may have changed since `key` was computed.
                let is_cacheable = self.combine_cache_keys(student, submission_key) == key
                    && results.iter().all(TaskResult::is_cacheable);
                ((hash.to_hex()[..16].to_owned(), results), is_cacheable)
            })?;
        Ok(StudentResult {
            student: student.name.clone(),
            identity: student.identity.clone(),
            submission_hash,
            task_results: results,
        })
    }

    /// Calls `on_result` with each task's index and result as soon as it is graded.
    /// Returns a hash of the submission's contents, and the submission's cache key.
    pub fn grade_incrementally(
        &self,
        student: &Student,
        on_result: &mut dyn FnMut(usize, TaskResult),
    ) -> (blake3::Hash, CacheKey) {
        let (files, key) = student.source.read_files();
        (self.grade_tasks(student, &files, on_result), key)
    }

    fn list_required_files(&self) -> Vec<&str> {
        let required_files = self
            .tasks
            .iter()
            .filter_map(Task::entry_point)
            .map(|entry_point| entry_point.function.file.as_str());
        required_files.collect::<IndexSet<_>>().into_iter().collect()
    }

    /// Returns the reason to withhold `results` if no task was attempted in its required file, and
    /// other `files` could hold the solution.
    fn find_misplaced_solution(
        &self,
        files: &SubmissionFiles,
        results: &[TaskResult],
    ) -> Option<Message> {
        if !results.iter().any(is_unattempted)
            || results.iter().any(|result| result.points.is_some() && !is_unattempted(result))
        {
            return None;
        }
        let required_files = self.list_required_files();
        let is_support = |name: &Path| {
            let mut suffixes = name.ancestors().filter_map(|prefix| name.strip_prefix(prefix).ok());
            suffixes.any(|suffix| self.support.contains(&suffix.to_string_lossy()))
        };
        let mut names = files.list_unrelated_files(&required_files);
        names.retain(|name| !is_support(name));
        (!names.is_empty()).then(|| {
            let file_list = format_list(names.iter().map(|name| name.display()));
            message!(
                MessageId::FlagUnattempted,
                file = format_list(&required_files),
                files = file_list
            )
        })
    }

    /// Grades `files`, the opened submission of `student`, and returns a hash of its contents.
    fn grade_tasks(
        &self,
        student: &Student,
        files: &Result<SubmissionFiles>,
        on_result: &mut dyn FnMut(usize, TaskResult),
    ) -> blake3::Hash {
        let mut for_each_task = |grade_task: &dyn Fn(usize, &Task) -> TaskResult| {
            for (index, task) in self.tasks.iter().enumerate() {
                let result = catch_unwind(AssertUnwindSafe(|| grade_task(index, task)));
                on_result(
                    index,
                    result
                        .unwrap_or_else(|_| TaskResult::new_withheld(message!(MessageId::FlagBug))),
                );
            }
        };
        match (&student.source, files) {
            (SubmissionSource::Answers(answers), _) => {
                for_each_task(&|index, task| task.grade_answer(&answers[index]));
                blake3::hash(answers.join("\0").as_bytes())
            }
            (SubmissionSource::Missing, _) => {
                for_each_task(&|index, task| {
                    let mut result = task.grade_missing_submission();
                    if index == 0 {
                        result.review_flags.push(message!(MessageId::FlagAbsent));
                    }
                    result
                });
                blake3::hash(b"")
            }
            (_, Ok(files)) => {
                let entry_points = self.tasks.iter().filter_map(Task::entry_point);
                let functions =
                    entry_points.map(|entry_point| entry_point.function.name.as_str()).collect();
                let loader = SubmissionLoader::new(
                    files,
                    &self.support,
                    &self.settings,
                    self.list_required_files(),
                    functions,
                );
                for_each_task(&|_, task| task.grade_code(&loader));
                files.compute_hash()
            }
            (_, Err(error)) => {
                for_each_task(&|_, _| {
                    TaskResult::new_withheld(message!(
                        MessageId::FlagUnreadableSubmission,
                        cause = error.cause()
                    ))
                });
                blake3::hash(b"")
            }
        }
    }
}
