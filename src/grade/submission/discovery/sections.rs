//! Distinguishes a section directory, which contains several students, from a student's directory.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hashbrown::HashSet;
use regex::Regex;

use super::scanner::{SubmissionScanner, get_student_name, is_container};
use crate::error::{Error, Result};
use crate::text::format_list;

const MAX_SECTION_DEPTH: usize = 3;
/// With fewer submissions, their names could be unique by chance.
const MIN_SECTIONED_CLASS_SIZE: usize = 5;

/// A name that students give to a directory or file within their submission, such as `hw1_final`.
static PROJECT_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let words = "old|new|final|draft|backup|copy|src|code|starter|solution|submission|search|astar|main|test|hw|homework|assignment|lab|project|part|task|attempt|version|v";
    Regex::new(&format!("(?i)^(?:{words}|[ -@_])*(?:{words})[ -@_]*$"))
        .expect("the pattern is valid")
});

/// Returns true if `path` is named after a student on the roster, or is a section that contains one.
pub fn contains_roster_student(scanner: &SubmissionScanner, path: &Path) -> bool {
    scanner.is_on_roster(path) || expand_by_roster(scanner, path, MAX_SECTION_DEPTH).is_some()
}

/// Returns the entries of `path` if it could be a section: a directory with no required file at its top level.
fn list_section_entries(scanner: &SubmissionScanner, path: &Path) -> Option<Vec<PathBuf>> {
    let children = scanner.list_children(path).ok()?;
    (!children.iter().any(|child| scanner.is_required(child))).then_some(children)
}

/// Returns the contents of `path` if it is not named after a student on the roster, and some of its contents are.
fn expand_by_roster(
    scanner: &SubmissionScanner,
    path: &Path,
    remaining_depth: usize,
) -> Option<Vec<PathBuf>> {
    if scanner.roster.is_none()
        || remaining_depth == 0
        || !path.is_dir()
        || scanner.is_on_roster(path)
    {
        return None;
    }
    let mut is_section = false;
    let mut contents = Vec::new();
    for child in list_section_entries(scanner, path)? {
        let expanded = expand_by_roster(scanner, &child, remaining_depth - 1);
        is_section |= expanded.is_some()
            || (scanner.is_on_roster(&child)
                && (is_container(&child) || scanner.is_single_file_submission(&child)));
        contents.extend(expanded.unwrap_or_else(|| vec![child]));
    }
    is_section.then_some(contents)
}

/// Returns true if the directories in `children` are sections, which contain submissions with unique names.
/// Returns `Err` if the layout is equally consistent with sections and with students.
fn has_section_layout(scanner: &SubmissionScanner, children: &[PathBuf]) -> Result<bool> {
    let mut names = HashSet::new();
    let mut directory_count = 0;
    let mut multi_submission_directories = Vec::new();
    for path in
        children.iter().filter(|path| is_container(path) || scanner.is_single_file_submission(path))
    {
        let Some(entries) =
            list_section_entries(scanner, path).filter(|_| !scanner.is_on_roster(path))
        else {
            return Ok(false);
        };
        let submissions = entries.iter().filter(|path| scanner.contains_solution(path));
        let submission_names: HashSet<String> =
            submissions.map(|path| get_student_name(path)).collect();
        let directory_name = get_student_name(path);
        let submission_count = submission_names.len();
        let mut project_name_count = 0;
        for name in submission_names {
            let contains_directory_name =
                children.len() > 1 && directory_name.len() > 2 && name.contains(&directory_name);
            project_name_count += usize::from(
                contains_directory_name || PROJECT_NAME.is_match(&name) || !names.insert(name),
            );
        }
        if project_name_count > 0 && 2 * project_name_count >= submission_count {
            return Ok(false);
        }
        directory_count += 1;
        if submission_count > 1 {
            multi_submission_directories.push(path);
        }
    }
    let Some(example) = multi_submission_directories
        .first()
        .filter(|_| 4 * multi_submission_directories.len() >= directory_count)
    else {
        return Ok(false);
    };
    if multi_submission_directories.len() == directory_count
        || (2 * multi_submission_directories.len() >= directory_count
            && names.len() >= MIN_SECTIONED_CLASS_SIZE)
    {
        return Ok(true);
    }
    if scanner.roster.is_some() {
        return Ok(false);
    }
    Err(Error::new(format!(
        "cannot tell whether `{}` is a section with several students, or one student with several versions",
        get_student_name(example)
    ))
    .with_help("list the students in a file and give it as `--roster`, or put each student's directory directly in the submissions directory"))
}

/// Replaces each section directory in `children` with its contents.
pub fn expand_sections(
    scanner: &SubmissionScanner,
    mut children: Vec<PathBuf>,
    notes: &mut Vec<String>,
) -> Result<Vec<PathBuf>> {
    let mut sections = Vec::new();
    for _ in 0..MAX_SECTION_DEPTH {
        let are_sections = has_section_layout(scanner, &children)?;
        let section_count = sections.len();
        for path in std::mem::take(&mut children) {
            let contents = match expand_by_roster(scanner, &path, MAX_SECTION_DEPTH) {
                None if are_sections && path.is_dir() => Some(scanner.list_children(&path)?),
                contents => contents,
            };
            if let Some(contents) = contents {
                sections.push(get_student_name(&path));
                children.extend(contents);
            } else {
                children.push(path);
            }
        }
        if sections.len() == section_count {
            break;
        }
    }
    if sections.len() > 1 {
        notes.push(format!(
            "these directories were read as sections, not as students: {}",
            format_list(sections)
        ));
    }
    Ok(children)
}
