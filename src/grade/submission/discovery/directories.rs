//! Finds the submissions in a manually assembled directory.

use std::path::{Path, PathBuf};

use super::scanner::{SubmissionScanner, is_container};
use super::sections::{contains_roster_student, expand_sections};
use crate::error::Result;
use crate::grade::submission::required_file::RequiredFile;

/// The entries of a class directory and of its sections.
pub struct StudentPaths {
    /// The directories, archives and files that are a student's submission.
    pub submissions: Vec<PathBuf>,
    pub unmatched: Vec<PathBuf>,
}

/// Classifies the entries of `directory`, and adds messages for the TA to `notes`.
/// Returns `None` if `directory` is a single submission.
pub fn find_student_paths(
    scanner: &SubmissionScanner,
    directory: &Path,
    notes: &mut Vec<String>,
) -> Result<Option<StudentPaths>> {
    let children = scanner.list_children(directory)?;
    let is_required = |path: &PathBuf| {
        (path.is_file() && scanner.is_required(path))
            || scanner.required_files.iter().any(|required| {
                let file = directory.join(required.path);
                file.starts_with(path) && file.is_file()
            })
    };
    let submission_count =
        children.iter().filter(|path| scanner.contains_required_file(path)).count();
    let single_file_count =
        children.iter().filter(|path| scanner.is_single_file_submission(path)).count();
    let container_count = children.iter().filter(|path| is_container(path)).count();
    let code_count = children.iter().filter(|path| scanner.is_code(path)).count();
    let has_only_files = submission_count == 0
        && single_file_count < 2
        && container_count < 3
        && (code_count > 0 || container_count == 0);
    // One submission may include a few old versions of its file, and a program has any number of source files.
    let is_program = scanner.required_files.iter().any(RequiredFile::is_program);
    let has_top_level_solution = children.iter().any(is_required)
        && submission_count < 2
        && (single_file_count < 4 || is_program);
    if (has_top_level_solution || has_only_files)
        && (scanner.is_on_roster(directory)
            || !children.iter().any(|path| contains_roster_student(scanner, path)))
    {
        return Ok(None);
    }
    let are_files_submissions =
        submission_count == 0 || single_file_count > usize::from(children.iter().any(is_required));
    let is_student = |path: &PathBuf| {
        is_container(path)
            || (!is_required(path)
                && (scanner.is_single_file_submission(path)
                    || (are_files_submissions && scanner.is_code(path))))
    };
    let (submissions, unmatched) =
        expand_sections(scanner, children, notes)?.into_iter().partition(is_student);
    Ok(Some(StudentPaths { submissions, unmatched }))
}
