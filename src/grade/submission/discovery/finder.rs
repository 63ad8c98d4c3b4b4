//! Selects how the submissions path is read: as an answer sheet, an LMS download or a plain directory.

use std::path::{Path, PathBuf};

use super::class_archive::ClassArchive;
use super::directories::find_student_paths;
use super::options::{DiscoveryOptions, SubmissionKind};
use super::scanner::SubmissionScanner;
use crate::error::{Error, Result};
use crate::grade::submission::answer_sheet::read_answer_sheet;
use crate::grade::submission::files::get_file_name;
use crate::grade::submission::lms_format::DownloadDirectory;
use crate::grade::submission::roster::Roster;
use crate::grade::submission::submission_set::SubmissionSet;
use crate::text::format_list;

/// Returns the students in the directory, archive or answer sheet at `path`, and those on the roster of `options`.
pub fn discover_submissions(path: &Path, options: &DiscoveryOptions) -> Result<SubmissionSet> {
    let roster = options
        .roster
        .map(|source| Roster::from_source(source, options.lms_formats))
        .transpose()?;
    let mut submission_set = match &options.kind {
        SubmissionKind::Code(required_files) => {
            let scanner =
                SubmissionScanner::new(required_files, options.output_directory, roster.as_ref());
            find_code_submissions(path, &scanner, options)?
        }
        SubmissionKind::Answers(layout) => read_answer_sheet(path, layout)?,
    };
    match roster {
        Some(roster) => roster.merge_into(&mut submission_set)?,
        None => submission_set.flag_similar_names(),
    }
    submission_set.sort_and_number_duplicates();
    Ok(submission_set)
}

/// Returns the submissions in the directory, archive or file at `path`.
fn find_code_submissions(
    path: &Path,
    scanner: &SubmissionScanner,
    options: &DiscoveryOptions,
) -> Result<SubmissionSet> {
    let archive = ClassArchive::from_path(path)?;
    let root = archive.as_ref().map_or(path, ClassArchive::get_directory);
    let mut submission_set = SubmissionSet::default();
    if !root.is_file() {
        let children = scanner.list_children(root)?;
        if children.is_empty() {
            return Err(Error::new(format!("`{}` contains no submissions", path.display()))
                .with_help(
                    "give a directory that has a directory or a zip file for each student",
                ));
        }
        if let Some(download) = read_download(children, scanner, options)? {
            submission_set = download;
        } else if let Some(paths) = find_student_paths(scanner, root, &mut submission_set.notes)? {
            submission_set.students = scanner.group_by_name(paths.submissions);
            add_unmatched_paths(&mut submission_set, scanner, paths.unmatched);
        }
    }
    if submission_set.students.is_empty() {
        submission_set.students.push(scanner.build_student(path, &[root.to_owned()]));
        submission_set.is_single_submission = true;
    }
    if let Some(archive) = archive {
        archive.attach_to(&mut submission_set, path);
    }
    Ok(submission_set)
}

/// Returns the submissions of the LMS download whose top-level entries are `children`, or `None` if it is not one.
fn read_download(
    children: Vec<PathBuf>,
    scanner: &SubmissionScanner,
    options: &DiscoveryOptions,
) -> Result<Option<SubmissionSet>> {
    let directory = DownloadDirectory {
        children: &children,
        required_files: scanner.required_files,
        due: options.due,
    };
    for &format in options.lms_formats {
        if let Some(download) = format.read_submissions(&directory)? {
            let mut submission_set = SubmissionSet {
                students: download.students,
                notes: download.notes,
                lms: download.has_user_ids.then_some(format),
                ..SubmissionSet::default()
            };
            add_unmatched_paths(&mut submission_set, scanner, download.unmatched_paths);
            return Ok(Some(submission_set));
        }
    }
    // A download often has one top-level directory that contains the class.
    match <[PathBuf; 1]>::try_from(children) {
        Ok([child]) if child.is_dir() && !child.is_symlink() => {
            read_download(scanner.list_children(&child)?, scanner, options)
        }
        _ => Ok(None),
    }
}

/// Handles `paths`, whose names do not match the pattern of the other submissions.
/// A path that is named after a student on the roster is graded, and the others are reported.
fn add_unmatched_paths(
    submission_set: &mut SubmissionSet,
    scanner: &SubmissionScanner,
    paths: Vec<PathBuf>,
) {
    let (roster_paths, other_paths): (Vec<_>, Vec<_>) = paths
        .into_iter()
        .partition(|path| scanner.is_on_roster(path) && scanner.may_contain_solution(path));
    submission_set.students.extend(scanner.group_by_name(roster_paths));
    if !other_paths.is_empty() {
        let names = format_list(other_paths.iter().map(|path| get_file_name(path)));
        submission_set.notes.push(format!(
            "these are not named like a student's submission, and were not graded: {names}"
        ));
    }
    let possible_solutions = other_paths.iter().filter(|path| scanner.may_contain_solution(path));
    submission_set.unmatched_names.extend(possible_solutions.map(|path| get_file_name(path)));
}
