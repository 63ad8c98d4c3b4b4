//! Loads or builds a student's code, runs one task on it, and decides whether the result is a grade.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use hashbrown::HashMap;
use indexmap::IndexMap;

use super::attribution::{
    create_syntax_finding, find_external_cause, find_fault, quote_error, report_import_failures,
    withhold_grade,
};
use super::entry_point::EntryPoint;
use super::grader::{FaultySearch, Grader};
use super::scoring::ScoringRules;
use super::submission::files::SubmissionFiles;
use super::submission::task_files::{FileSelection, select_task_files};
use super::support::SupportFiles;
use crate::execution::{ErrorKind, ErrorSource, ExecutionError};
use crate::executor::{
    self, BuildDirectory, Executor, ExecutorSettings, FileOwners, FunctionPath, ImportFailure,
    Program, ProgramExecutor, PythonSubmission,
};
use crate::record::{Fault, Finding, MessageId, Severity, TaskResult, message};
use crate::text::format_list;

type Files = IndexMap<PathBuf, Vec<u8>>;
type BuildResult = Result<Arc<BuildDirectory>, ExecutionError>;

/// One submission, and the state that its tasks share.
pub struct SubmissionLoader<'a> {
    submission: &'a SubmissionFiles,
    support: &'a SupportFiles,
    settings: &'a ExecutorSettings,
    /// The files that the tasks require.
    required_files: Vec<&'a str>,
    /// The functions that the tasks grade.
    task_functions: Vec<&'a str>,
    /// The build results, by source file and build command.
    builds: RefCell<HashMap<(String, String), BuildResult>>,
    faulty_searches: RefCell<Vec<FaultySearch>>,
}

/// The results of one run of a task.
#[derive(Default)]
struct TaskAttempt {
    result: TaskResult,
    import_failures: Vec<ImportFailure>,
    /// The error that ended the run early.
    error: Option<ExecutionError>,
}

impl<'a> SubmissionLoader<'a> {
    pub fn new(
        submission: &'a SubmissionFiles,
        support: &'a SupportFiles,
        settings: &'a ExecutorSettings,
        required_files: Vec<&'a str>,
        task_functions: Vec<&'a str>,
    ) -> Self {
        Self {
            submission,
            support,
            settings,
            required_files,
            task_functions,
            builds: RefCell::default(),
            faulty_searches: RefCell::default(),
        }
    }

    /// Grades `entry_point` with `grader`, and applies the penalties of `scoring`.
    pub fn grade_task(
        &self,
        entry_point: &EntryPoint,
        grader: &dyn Grader,
        scoring: &ScoringRules,
    ) -> TaskResult {
        let result = self.grade_files(entry_point, grader, scoring);
        if result.points != Some(scoring.points)
            && let Some(algorithm) = grader.get_algorithm()
        {
            self.faulty_searches
                .borrow_mut()
                .push((entry_point.function.clone(), algorithm.to_string()));
        }
        result
    }

    /// Selects the files of `entry_point`, runs the task, and withholds the grade if an error is not the student's.
    fn grade_files(
        &self,
        entry_point: &EntryPoint,
        grader: &dyn Grader,
        scoring: &ScoringRules,
    ) -> TaskResult {
        let (files, file_review) =
            match select_task_files(self.submission, entry_point, &self.required_files) {
                Ok(FileSelection::Found(files, file_review)) => {
                    (self.support.merge_into(files), file_review)
                }
                Ok(FileSelection::Missing(result)) => return scoring.apply_penalties(result),
                Err(reason) => return TaskResult::new_withheld(reason),
            };
        let mut attempt = self.run_task(&files, entry_point, grader);
        // The system starved or killed the process, so a retry may succeed.
        if attempt.error.as_ref().is_some_and(|error| error.kind == ErrorKind::Interrupted) {
            attempt = self.run_task(&files, entry_point, grader);
        }
        let TaskAttempt { mut result, import_failures, error } = attempt;
        match error.map(ExecutionError::require_student_fault) {
            None => {}
            Some(Ok(error)) => result.findings.push(create_fatal_finding(&error, entry_point)),
            // Test cases that did not run cannot lower a score of 0.
            Some(Err(error))
                if error.kind == ErrorKind::BudgetExhausted
                    && scoring.apply_penalties(result.clone()).points == Some(0.0) => {}
            Some(Err(error)) => return withhold_grade(&error),
        }
        let timed_out = result
            .findings
            .iter()
            .any(|finding| finding.fault == Fault::Timeout && grader.get_algorithm().is_none())
            || import_failures.iter().any(|failure| failure.error.kind == ErrorKind::Timeout);
        if timed_out && !result.review_flags.contains(&message!(MessageId::FlagTimeLimit)) {
            result.review_flags.push(message!(MessageId::FlagTimeLimit));
        }
        report_import_failures(&import_failures, &mut result);
        if let Err(reason) = file_review.apply_risks(&mut result) {
            return TaskResult::new_withheld(reason);
        }
        let result = scoring.apply_penalties(result);
        find_external_cause(&import_failures, &result).map_or(result, withhold_grade)
    }

    /// Loads or builds `entry_point` from `files`, and runs `grader` on it.
    fn run_task(
        &self,
        files: &Files,
        entry_point: &EntryPoint,
        grader: &dyn Grader,
    ) -> TaskAttempt {
        let mut attempt = TaskAttempt::default();
        let executor = match &entry_point.program {
            Some(program) => self.build_program(files, program),
            None => self.load_function(files.clone(), entry_point, &mut attempt.import_failures),
        };
        let unused_functions =
            executor.as_ref().map_or_default(|executor| executor.get_unused_functions().to_vec());
        let faulty_searches = self.faulty_searches.borrow();
        attempt.error = executor
            .and_then(|executor| {
                grader.grade_submission(
                    executor,
                    entry_point,
                    &faulty_searches,
                    &mut attempt.result,
                )
            })
            .err();
        let is_stub =
            attempt.result.findings.iter().any(|finding| finding.fault == Fault::NotImplemented);
        if is_stub && !unused_functions.is_empty() {
            let message = format!("`{}` is not implemented.", entry_point.function.name);
            let error =
                ExecutionError::new(ErrorSource::Course, ErrorKind::MissingFunction, message);
            attempt.error = Some(attribute_missing_function(error, false, &unused_functions));
        }
        attempt
    }

    fn list_owners(&self, files: &Files) -> FileOwners {
        let (course, student) =
            files.keys().cloned().partition(|name| self.support.contains(&name.to_string_lossy()));
        FileOwners { student, course }
    }

    /// Builds `program` from `files`, or reuses the build of an earlier task, and returns its executor.
    fn build_program(
        &self,
        files: &Files,
        program: &Program,
    ) -> Result<Box<dyn Executor>, ExecutionError> {
        let key = (program.file.clone(), program.build_command.clone());
        let mut builds = self.builds.borrow_mut();
        let result = builds.entry(key.clone()).or_insert_with(|| {
            let directory = BuildDirectory::new(files, self.list_owners(files), self.settings)?;
            directory.build(&program.build_command).map(|()| Arc::new(directory))
        });
        let result = result.clone();
        if result.as_ref().is_err_and(|error| error.kind == ErrorKind::Interrupted) {
            builds.remove(&key);
        }
        Ok(Box::new(ProgramExecutor::new(program, result?)?))
    }

    /// Loads the function of `entry_point` from `files`, and stores the failed statements in `import_failures`.
    fn load_function(
        &self,
        mut files: Files,
        entry_point: &EntryPoint,
        import_failures: &mut Vec<ImportFailure>,
    ) -> Result<Box<dyn Executor>, ExecutionError> {
        let FileOwners { student, course } = self.list_owners(&files);
        let is_defined = student.iter().any(|name| entry_point.is_defined_in(&files[name]));
        let course_files: Vec<String> =
            course.iter().map(|name| name.to_string_lossy().into_owned()).collect();
        let adapter = entry_point.install_adapter(&mut files);
        executor::precompile_course_modules(
            &mut files,
            &|name| self.support.contains(name),
            self.settings,
        );
        let mut submission =
            PythonSubmission::new(files, &entry_point.function, adapter.as_ref(), self.settings)
                .with_course(&course_files, &self.task_functions);
        let result = submission.load();
        *import_failures = std::mem::take(&mut submission.import_failures);
        match result {
            Ok(()) => Ok(Box::new(submission)),
            Err(error) if error.kind == ErrorKind::MissingFunction => {
                Err(attribute_missing_function(error, is_defined, &submission.unused_functions))
            }
            Err(error) => Err(error),
        }
    }
}

/// Attributes the missing-function `error` to the student only if nothing in the submission could be that function.
/// `is_defined` is true if any submitted file defines the name, and `candidates` are the unused functions.
fn attribute_missing_function(
    error: ExecutionError,
    is_defined: bool,
    candidates: &[String],
) -> ExecutionError {
    let message = match (is_defined, candidates) {
        (false, []) => return ExecutionError { source: ErrorSource::Student, ..error },
        (true, _) => format!("{}\nIt is defined in another scope or file.", error.message),
        (false, _) => format!("{}\nUnused definitions: {}", error.message, format_list(candidates)),
    };
    ExecutionError { message, ..error }
}

/// Returns the finding for a student's `error` that prevents any test of `entry_point`.
fn create_fatal_finding(error: &ExecutionError, entry_point: &EntryPoint) -> Finding {
    let FunctionPath { file, name } = &entry_point.function;
    let (fault, summary) = match (error.kind, &entry_point.program) {
        (ErrorKind::Syntax, None) => return create_syntax_finding(error),
        (ErrorKind::Syntax, Some(program)) => {
            (Fault::SyntaxError, message!(MessageId::LoadBuild, command = program.build_command))
        }
        (ErrorKind::MissingFunction, _) => (
            Fault::MissingFunction,
            message!(MessageId::LoadNoFunction, file = file, function = name),
        ),
        _ => (find_fault(error), message!(MessageId::LoadFailed, file = file)),
    };
    Finding {
        is_hidden: error.is_hidden,
        ..Finding::new(fault, Severity::Total, vec![summary], vec![quote_error(error)])
    }
}
