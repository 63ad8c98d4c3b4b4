//! Loads the inputs of a grading run, and grades its students.

use std::path::Path;

use rayon::prelude::*;

use super::history::GradeSnapshot;
use super::regrades::Regrades;
use crate::batch::{
    CacheKey, Coverage, ResultCache, RunInputs, Shard, Similarity, get_default_output_directory,
    run_in_order,
};
use crate::error::{Error, Result};
use crate::executor;
use crate::grade::assignment::Assignment;
use crate::grade::lms::LMS_FORMATS;
use crate::grade::submission::discovery::{DiscoveryOptions, SubmissionKind, discover_submissions};
use crate::grade::submission::lms_format::{UploadRequest, Uploads};
use crate::grade::submission::{AnswerSheetLayout, SubmissionSet, TaskColumn};
use crate::grade::task::Task;
use crate::input::Source;
use crate::record::{ResultsFile, StudentResult};

/// The input files and settings of a grading run.
#[derive(Clone, Copy)]
pub struct GradingOptions<'a> {
    /// The assignment's TOML file.
    pub assignment_path: &'a Path,
    /// An LMS download, a directory of submissions, one submission or an answer sheet.
    pub submissions_path: &'a Path,
    /// The output directory, if the user chose one.
    pub output_directory: Option<&'a Path>,
    /// A file that lists the students.
    pub roster_path: Option<&'a Path>,
    /// A grading worksheet to fill in.
    pub worksheet_path: Option<&'a Path>,
    /// Whether everything at `submissions_path` is one student's submission.
    pub is_single_submission: bool,
    /// Whether code may run on a system without a sandbox.
    pub allows_unconfined: bool,
}

/// An assignment and a class, with every input file read and validated.
pub struct GradingRun<'a> {
    options: GradingOptions<'a>,
    pub assignment: Assignment,
    pub submission_set: SubmissionSet,
    /// The cache key of each student's result.
    pub cache_keys: Vec<CacheKey>,
    regrades: Regrades,
    roster: Option<Source>,
    worksheet: Option<Source>,
}

/// Returns what students submit for `assignment`.
fn get_submission_kind(assignment: &Assignment) -> SubmissionKind<'_> {
    let tasks = assignment.tasks.iter();
    if assignment.runs_code() {
        return SubmissionKind::Code(tasks.filter_map(Task::entry_point).map(Into::into).collect());
    }
    let columns = tasks.map(|task| TaskColumn {
        name: &task.name,
        heading: task.question().and_then(|question| question.column.as_deref()),
    });
    SubmissionKind::Answers(AnswerSheetLayout {
        tasks: columns.collect(),
        student_column: assignment.student_column.as_deref(),
        encoding: assignment.encoding.as_deref(),
    })
}

impl<'a> GradingRun<'a> {
    /// Reads the files that `options` names. Returns `Err` if one is invalid, or if the code cannot be sandboxed.
    pub fn from_options(options: GradingOptions<'a>) -> Result<Self> {
        let assignment = Assignment::read(options.assignment_path, &[options.submissions_path])?;
        if assignment.runs_code() && !executor::can_isolate_files() && !options.allows_unconfined {
            return Err(Error::new("this system has no sandbox for students' code, which could therefore read and change your files")
                .with_help("grade on Linux 5.13 or later, in WSL, or as root in a container; to check code that you trust, add `--unconfined`"));
        }
        let read_csv = |path: Option<&Path>| {
            path.map(|path| Source::from_file(path, assignment.encoding.as_deref())).transpose()
        };
        let roster = read_csv(options.roster_path.filter(|_| !options.is_single_submission))?;
        let submission_set = if options.is_single_submission {
            SubmissionSet::from_single_submission(options.submissions_path)
        } else {
            let default_directory = get_default_output_directory(options.assignment_path);
            let discovery_options = DiscoveryOptions {
                kind: get_submission_kind(&assignment),
                lms_formats: LMS_FORMATS,
                roster: roster.as_ref(),
                due: assignment.due,
                output_directory: options.output_directory.unwrap_or(&default_directory),
            };
            discover_submissions(options.submissions_path, &discovery_options)?
        };
        let worksheet = read_csv(options.worksheet_path)?;
        if let Some(worksheet) = &worksheet {
            LMS_FORMATS.iter().try_for_each(|format| format.validate_worksheet(worksheet))?;
        }
        let regrades = Regrades::from_assignment(&assignment, &submission_set)?;
        let students = submission_set.students.par_iter();
        let cache_keys = students.map(|student| assignment.compute_cache_key(student)).collect();
        Ok(Self { options, assignment, submission_set, cache_keys, regrades, roster, worksheet })
    }

    /// Returns the messages for the TA about the inputs and the sandbox.
    pub fn list_notes(&self) -> Vec<String> {
        let mut notes = [&self.submission_set.notes[..], &self.regrades.notes].concat();
        if self.assignment.runs_code() {
            notes.extend(executor::describe_missing_isolation().map(str::to_owned));
        }
        notes
    }

    /// Grades the students of `shard` in parallel, and returns their results with the regrades applied.
    /// Reuses and stores results in `cache`, and calls `on_progress` after each student.
    pub fn grade_shard(
        &self,
        shard: Shard,
        cache: &ResultCache,
        on_progress: &dyn Fn(),
    ) -> Result<Vec<StudentResult>> {
        let students = &self.submission_set.students;
        let indexes: Vec<usize> =
            (0..students.len()).filter(|&index| shard.contains_job(index)).collect();
        let mut results = Vec::new();
        run_in_order(
            &indexes,
            |&index| self.assignment.grade_student(&students[index], self.cache_keys[index], cache),
            |_, result| {
                let mut result = result?;
                self.regrades.apply_overrides(&mut result);
                results.push(result);
                on_progress();
                Ok(())
            },
        )?;
        Ok(results)
    }

    /// Grades every student as [`Self::grade_shard`] does, and withholds the tasks that all students fail in the same way.
    pub fn grade_class(
        &self,
        cache: &ResultCache,
        on_progress: &dyn Fn(),
    ) -> Result<Vec<StudentResult>> {
        let mut results = self.grade_shard(Shard { index: 1, count: 1 }, cache, on_progress)?;
        if !self.submission_set.is_single_submission {
            self.assignment.withhold_systematic_failures(&mut results);
        }
        Ok(results)
    }

    /// Returns the files with which each LMS imports `results`.
    pub(super) fn build_uploads(&self, results: &[StudentResult]) -> Uploads {
        let mut uploads = Uploads::default();
        for format in LMS_FORMATS {
            let request = UploadRequest {
                rubric: &self.assignment.rubric,
                students: &self.submission_set.students,
                results,
                has_user_ids: self
                    .submission_set
                    .lms
                    .is_some_and(|lms| lms.get_name() == format.get_name()),
                roster: self.roster.as_ref(),
                worksheet: self.worksheet.as_ref(),
            };
            format.write_grades(&request, &mut uploads);
        }
        uploads
    }
}

impl RunInputs for GradingRun<'_> {
    fn get_spec_path(&self) -> &Path {
        self.options.assignment_path
    }

    fn get_submissions_path(&self) -> Option<&Path> {
        Some(self.options.submissions_path)
    }

    fn compare_with_stored(&self, directory: &Path) -> Similarity {
        if GradeSnapshot::from_directory(directory)
            .is_some_and(|snapshot| snapshot.matches_assignment(&self.assignment))
        {
            return Similarity::Identical;
        }
        let rubric = &self.assignment.rubric;
        let has_task = |name: &str| rubric.tasks.iter().any(|task| task.name == name);
        match ResultsFile::read_from_directory(directory) {
            Ok(ResultsFile::Grading(stored, _))
                if stored.title == rubric.title
                    && stored.tasks.iter().any(|task| has_task(&task.name)) =>
            {
                Similarity::Related
            }
            _ => Similarity::Unrelated,
        }
    }

    fn measure_coverage(&self, directory: &Path) -> Coverage {
        GradeSnapshot::from_directory(directory)
            .map_or_default(|snapshot| snapshot.measure_coverage(&self.submission_set))
    }
}
