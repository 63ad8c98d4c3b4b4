//! Prevents an upload from replacing a grade that the LMS is known to have.

use hashbrown::HashSet;

use crate::grade::submission::delimited::parse_points;
use crate::grade::submission::lms_format::UploadRequest;
use crate::record::{StudentResult, round_points};
use crate::text::{format_cost, format_list};

/// Decides which scores go into one upload file, and records those that do not.
pub struct UploadFilter<'a> {
    rubric_points: f64,
    /// The students who are on the roster and have no submission.
    absent_students: HashSet<&'a str>,
    /// The students whose grade in the LMS differs from their score.
    conflicts: Vec<String>,
    /// The absent students whose grade in the LMS is unknown.
    unverified_students: Vec<String>,
}

impl<'a> UploadFilter<'a> {
    pub fn new(request: &UploadRequest<'a>) -> Self {
        let absent_students = request.students.iter().filter(|student| !student.has_submitted());
        Self {
            rubric_points: request.rubric.get_max_points(),
            absent_students: absent_students.map(|student| student.name.as_str()).collect(),
            conflicts: Vec::new(),
            unverified_students: Vec::new(),
        }
    }

    /// Returns true if the student of `result` is on the roster and has no submission.
    pub fn is_absent(&self, result: &StudentResult) -> bool {
        self.absent_students.contains(result.student.as_str())
    }

    /// Returns the score of `result` scaled to `max_points`, or `None` if it must not be uploaded.
    /// `existing_cell` is the student's cell in the LMS, if that is known.
    pub fn select_score(
        &mut self,
        result: &StudentResult,
        max_points: Option<f64>,
        existing_cell: Option<&str>,
    ) -> Option<f64> {
        let scale = max_points
            .filter(|_| self.rubric_points > 0.0)
            .map_or(1.0, |points| points / self.rubric_points);
        let score = round_points(result.get_score()? * scale);
        match existing_cell {
            None if self.is_absent(result) => self.unverified_students.push(result.student.clone()),
            None | Some("" | "-") => return Some(score),
            // An LMS exports two decimals.
            Some(cell)
                if parse_points(cell).is_some_and(|points| (points - score).abs() < 0.0051) =>
            {
                return Some(score);
            }
            Some(cell) => {
                self.conflicts.push(format!(
                    "{} has {cell}, not {}",
                    result.student,
                    format_cost(score)
                ));
            }
        }
        None
    }

    /// Returns notes on the scores that were omitted from `file`. `export` names the source of the existing grades.
    pub fn into_notes(self, file: &str, export: &str) -> impl Iterator<Item = String> {
        let conflict_note = (!self.conflicts.is_empty()).then(|| {
            format!(
                "{file} does not change the grades that the {export} already has; to replace one, empty its cell there and grade again: {}",
                self.conflicts.join("; ")
            )
        });
        let unverified_note = (!self.unverified_students.is_empty()).then(|| {
            format!(
                "{file} has no row for these students without a submission, because a 0 could replace a grade: {}",
                format_list(self.unverified_students)
            )
        });
        conflict_note.into_iter().chain(unverified_note)
    }
}
