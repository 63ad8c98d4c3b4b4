//! `hstar grade` and `hstar rubric`: grade a class, and print the grading criteria.

use std::path::PathBuf;

use clap::Args;

use super::exit_status::ExitStatus;
use super::sharding::{JobGroup, ShardingArguments};
use super::terminal;
use crate::batch::{JobSet, OutputDirectory, ResultCache};
use crate::error::Result;
use crate::grade::Assignment;
use crate::grade::workflow::{GradingOptions, GradingRun, publish_grades};
use crate::record::StudentResult;
use crate::report::grading;
use crate::text::format_list;

/// The maximum number of lines of a list on the terminal. The files contain the complete lists.
const MAX_PRINTED_LINES: usize = 20;

#[derive(Args)]
#[command(after_help = "Examples:
  hstar grade assignment.toml submissions
  hstar grade assignment.toml submissions/ada     # prints one student's feedback
  hstar grade homework.toml answers.csv --out grades")]
pub struct Arguments {
    /// The assignment's TOML file
    assignment: PathBuf,
    /// An LMS download, a directory with a directory or a zip file for each student, one student's directory, or an answer sheet
    submissions: PathBuf,
    /// The output directory [default: results/NAME, unless that contains other results; for one student, nothing is written]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// A CSV file that lists the students, such as a Canvas gradebook; students who did not submit also get a row
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Moodle's grading worksheet; hstar fills it in and writes moodle.csv
    #[arg(long, value_name = "FILE")]
    worksheet: Option<PathBuf>,
    /// Treat all of SUBMISSIONS as one student's submission
    #[arg(long)]
    alone: bool,
    /// Run the code even if this system has no sandbox. Use it only for code that you trust
    #[arg(long)]
    unconfined: bool,
    #[command(flatten)]
    sharding: ShardingArguments,
}

#[derive(Args)]
#[command(after_help = "Example:
  hstar rubric assignment.toml > rubric.txt")]
pub struct RubricArguments {
    /// The assignment's TOML file
    assignment: PathBuf,
}

pub fn run_rubric(arguments: &RubricArguments) -> Result<ExitStatus> {
    terminal::print_output(&grading::format_rubric(
        &Assignment::read(&arguments.assignment, &[])?.rubric,
    ))?;
    Ok(ExitStatus::Success)
}

pub fn run_grade(arguments: &mut Arguments) -> Result<ExitStatus> {
    let run = GradingRun::from_options(GradingOptions {
        assignment_path: &arguments.assignment,
        submissions_path: &arguments.submissions,
        output_directory: arguments.out.as_deref(),
        roster_path: arguments.roster.as_deref(),
        worksheet_path: arguments.worksheet.as_deref(),
        is_single_submission: arguments.alone,
        allows_unconfined: arguments.unconfined,
    })?;
    let sharding = &mut arguments.sharding;
    let output_directory = match &arguments.out {
        Some(path) => OutputDirectory::open_explicit(&run, path)?,
        // The grade of one student must not replace the grades of the class.
        None if run.submission_set.is_single_submission && !sharding.is_enabled() => {
            let results = grade_with_progress(&run, &ResultCache::default())?;
            terminal::print_output(&format_summary(&run, &results))?;
            terminal::print_notes(run.list_notes());
            return Ok(get_exit_status(&results));
        }
        None => OutputDirectory::select_for_inputs(&run, None, false)?,
    };
    if let Some(class_directory) = &output_directory.class_directory {
        terminal::print_notes([format!(
            "{} contains the grades of other students and is unchanged; this batch goes to {}",
            class_directory.display(),
            output_directory.path.display()
        )]);
    }
    let job_group = JobGroup {
        directory: output_directory.path.clone(),
        jobs: JobSet::new(run.cache_keys.clone()),
        environment: run.assignment.hash_environment(),
    };
    if let Some(status) = sharding.submit_to_slurm(std::slice::from_ref(&job_group))? {
        return Ok(status);
    }
    let cache = sharding.open_result_cache(&job_group)?;
    if let Some(shard) = sharding.shard {
        let student_count = run.cache_keys.len().div_ceil(shard.count);
        let progress = terminal::create_progress_bar(&run.assignment.rubric.title, student_count);
        run.grade_shard(shard, &cache, &|| progress.inc(1))?;
        drop(progress);
        return job_group.finish_shard(shard, &cache).map(|()| ExitStatus::Success);
    }
    output_directory.prepare_publication(&run, terminal::report_renamed_files)?;
    let results = grade_with_progress(&run, &cache)?;
    let published = publish_grades(&run, &results, &output_directory)?;
    terminal::report_renamed_files(&published.renamed_paths);
    terminal::print_output(&format!(
        "{}{}\nResults are in {}: {} and feedback/\n",
        format_summary(&run, &results),
        published
            .changes
            .map_or_default(|changes| grading::format_changes(&changes, MAX_PRINTED_LINES)),
        output_directory.path.display(),
        format_list(published.file_names)
    ))?;
    cache.compact_journals(true)?;
    terminal::print_notes(run.list_notes().into_iter().chain(published.notes));
    Ok(get_exit_status(&results))
}

/// Grades every student of `run` with `cache`, and shows a progress bar.
fn grade_with_progress(run: &GradingRun, cache: &ResultCache) -> Result<Vec<StudentResult>> {
    let progress =
        terminal::create_progress_bar(&run.assignment.rubric.title, run.cache_keys.len());
    run.grade_class(cache, &|| progress.inc(1))
}

/// Returns the feedback if `results` has one student, or else the summary of the class.
fn format_summary(run: &GradingRun, results: &[StudentResult]) -> String {
    match results {
        [result] => grading::format_feedback(&run.assignment.rubric, result),
        _ => grading::format_class_summary(&run.assignment.rubric, results, MAX_PRINTED_LINES),
    }
}

/// Returns [`ExitStatus::Undecided`] if a grade in `results` is withheld.
fn get_exit_status(results: &[StudentResult]) -> ExitStatus {
    if results.iter().all(|result| result.get_score().is_some()) {
        ExitStatus::Success
    } else {
        ExitStatus::Undecided
    }
}
