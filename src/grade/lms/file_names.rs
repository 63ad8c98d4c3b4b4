//! Groups the files of a download whose names identify the students.

use std::path::PathBuf;

use indexmap::IndexMap;

use crate::grade::submission::files::{get_file_name, has_any_extension};
use crate::grade::submission::lms_format::Download;
use crate::grade::submission::{ReviewFlag, Student, SubmissionSource};
use crate::record::{MessageId, StudentIdentity, message};

/// The extensions of rosters and notes, which a TA may keep next to a download.
const DOCUMENT_EXTENSIONS: &str = "csv tsv txt toml md html xlsx";
/// The table of contents that an LMS may add to a download.
const INDEX_FILE: &str = "index.html";

/// The information in the name of a file or directory of an LMS download.
pub struct ParsedName {
    pub identity: StudentIdentity,
    /// The path of the file within the student's submission.
    pub file: PathBuf,
    /// The submission time, if the download has several attempts per student and the time could be parsed.
    pub time: Option<jiff::civil::DateTime>,
}

impl ParsedName {
    pub fn new(student_name: &str, id: &str, is_late: Option<bool>, file: &str) -> Self {
        let identity = StudentIdentity {
            name: student_name.to_owned(),
            id: id.to_owned(),
            is_late,
            ..StudentIdentity::default()
        };
        Self { identity, file: file.into(), time: None }
    }
}

/// Builds a student from `files`, which is not empty. Only the newest attempt is graded.
fn build_student(files: Vec<(PathBuf, ParsedName)>) -> Student {
    let times: Option<Vec<_>> = files.iter().map(|(_, parsed_name)| parsed_name.time).collect();
    let newest = times.and_then(|times| times.into_iter().max());
    let (current, earlier): (Vec<_>, Vec<_>) = files
        .into_iter()
        .partition(|(_, parsed_name)| newest.is_none() || parsed_name.time == newest);
    let is_late =
        current.iter().map(|(_, parsed_name)| parsed_name.identity.is_late).max().flatten();
    let identity = StudentIdentity { is_late, ..current[0].1.identity.clone() };
    let sources = current.into_iter().map(|(path, parsed_name)| (path, parsed_name.file)).collect();
    if earlier.is_empty() {
        return Student::new(identity, SubmissionSource::Files(sources));
    }
    let earlier = earlier.iter().map(|(path, _)| get_file_name(path).into()).collect();
    Student {
        review_flags: vec![ReviewFlag::Warn(message!(MessageId::FlagAttempts))],
        ..Student::new(identity, SubmissionSource::Partial(sources, earlier))
    }
}

/// Returns a download with one student for each id in `parsed_names`, which has an element for each of `children`.
/// Returns `None` unless the majority of `children` were parsed. Documents that were not parsed are not counted.
pub fn build_download(
    children: &[PathBuf],
    parsed_names: impl IntoIterator<Item = Option<ParsedName>>,
) -> Option<Download> {
    let mut files_by_student = IndexMap::<_, Vec<_>>::new();
    let mut unmatched_paths = Vec::new();
    for (path, parsed_name) in children.iter().cloned().zip(parsed_names) {
        if let Some(parsed_name) = parsed_name {
            let StudentIdentity { id, name, .. } = &parsed_name.identity;
            let key = (id.clone(), id.is_empty().then(|| name.clone()));
            files_by_student.entry(key).or_default().push((path, parsed_name));
        } else {
            unmatched_paths.push(path);
        }
    }
    let parsed_count = children.len() - unmatched_paths.len();
    let other_count =
        unmatched_paths.iter().filter(|path| !has_any_extension(path, DOCUMENT_EXTENSIONS)).count();
    unmatched_paths.retain(|path| !path.ends_with(INDEX_FILE));
    (parsed_count > other_count).then(|| Download {
        students: files_by_student.into_values().map(build_student).collect(),
        unmatched_paths,
        ..Download::default()
    })
}
