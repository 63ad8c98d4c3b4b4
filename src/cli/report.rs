//! `hstar report`: regenerates the pages of a run from its stored results.

use std::path::{Path, PathBuf};

use clap::Args;

use super::exit_status::ExitStatus;
use super::{sharding, terminal};
use crate::batch::{Publication, StaleFiles, lock_output_directory, recover_transaction};
use crate::error::Result;
use crate::record::ResultsFile;
use crate::report::{self, PAGE_FILE_NAME, grading};

#[derive(Args)]
#[command(after_help = "Examples:
  hstar report results/lecture
  hstar report results            # each output directory in it")]
pub struct Arguments {
    /// The output directories of `run` or `grade`
    #[arg(required = true, value_name = "DIR")]
    directories: Vec<PathBuf>,
}

/// Returns true if `directory` has a results file, even as a dangling link from an interrupted publication.
fn has_stored_results(directory: &Path) -> bool {
    directory.join(ResultsFile::FILE_NAME).symlink_metadata().is_ok()
}

/// Returns `directory` if it has results, or else its subdirectories that have results, if there are any.
fn find_result_directories(directory: &Path) -> Vec<PathBuf> {
    let mut subdirectories: Vec<PathBuf> = directory
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| has_stored_results(path))
        .collect();
    subdirectories.sort();
    if has_stored_results(directory) || subdirectories.is_empty() {
        vec![directory.to_owned()]
    } else {
        subdirectories
    }
}

pub fn run_report(arguments: &Arguments) -> Result<ExitStatus> {
    for path in arguments.directories.iter().flat_map(|path| find_result_directories(path)) {
        let lock_guard = has_stored_results(&path)
            .then(|| lock_output_directory(&path, &|| sharding::report_lock_wait(&path)))
            .transpose()?;
        if lock_guard.is_some() {
            terminal::report_renamed_files(&recover_transaction(&path)?);
        }
        let stored = ResultsFile::read_from_directory(&path)?;
        let publication = Publication::begin(&path);
        let page = match &stored {
            ResultsFile::Experiment(experiment) => report::render_experiment_page(experiment)?,
            ResultsFile::Grading(rubric, results) => {
                grading::write_feedback_files(rubric, results, |name, bytes| {
                    publication.add_file(grading::FEEDBACK_DIRECTORY, name, bytes)
                })?;
                grading::render_class_page(rubric, results)
            }
        };
        publication.add_file("", PAGE_FILE_NAME, page.as_bytes())?;
        terminal::report_renamed_files(&publication.commit(StaleFiles::Keep)?);
        terminal::print_output(&format!("Wrote {}\n", path.join(PAGE_FILE_NAME).display()))?;
    }
    Ok(ExitStatus::Success)
}
