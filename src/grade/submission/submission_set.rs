//! The students of a class and their submissions.

use std::path::Path;

use hashbrown::HashMap;
use tempfile::TempDir;

use super::lms_format::LmsFormat;
use super::names::build_name_key;
use super::student::{ReviewFlag, Student, SubmissionSource};
use crate::record::{MessageId, message};

/// The students of a class and their submissions, sorted by name.
#[derive(Default)]
pub struct SubmissionSet {
    /// Never empty.
    pub students: Vec<Student>,
    /// Whether the input is one student's submission.
    pub is_single_submission: bool,
    /// Messages for the TA about how the input was interpreted.
    pub notes: Vec<String>,
    /// The LMS whose user ids the students have, if it imports grades by those ids.
    pub lms: Option<&'static dyn LmsFormat>,
    /// The names of the files that match no student, but may contain a solution.
    pub(super) unmatched_names: Vec<String>,
    /// Keeps the files that were extracted from a class archive until the set is dropped.
    pub(super) extraction_directory: Option<TempDir>,
}

impl SubmissionSet {
    /// Treats everything at `path` as one student's submission.
    pub fn from_single_submission(path: &Path) -> Self {
        let name = path.file_name().filter(|_| path.is_file()).unwrap_or_default().into();
        let source = SubmissionSource::Files(vec![(path.to_owned(), name)]);
        Self {
            students: vec![Student::from_name("submission".to_owned(), source)],
            is_single_submission: true,
            ..Self::default()
        }
    }

    /// Flags students without an id whose names differ only in word order, accents or punctuation.
    pub(super) fn flag_similar_names(&mut self) {
        let mut by_key: HashMap<String, Vec<&mut Student>> = HashMap::new();
        for student in self.students.iter_mut().filter(|student| student.identity.id.is_empty()) {
            by_key.entry(build_name_key(&student.name)).or_default().push(student);
        }
        for student in by_key.into_values().filter(|students| students.len() > 1).flatten() {
            student
                .review_flags
                .push(ReviewFlag::WithholdUnattempted(message!(MessageId::FlagSimilarName)));
        }
    }

    /// Sorts the students by name, and numbers and flags those whose names are equal.
    pub(super) fn sort_and_number_duplicates(&mut self) {
        self.students.sort_by(|a, b| a.name.cmp(&b.name));
        let groups = self.students.chunk_by_mut(|a, b| a.name == b.name);
        for duplicates in groups.filter(|students| students.len() > 1) {
            for (number, student) in (1..).zip(duplicates) {
                student.name = format!("{} #{number}", student.name);
                student.review_flags.push(ReviewFlag::Warn(message!(MessageId::FlagDuplicateName)));
            }
        }
    }
}
