//! The results of grading, in a form that is independent of the output language.

use serde::{Deserialize, Serialize};

use super::{Evidence, Finding, Message};

/// One student's result on one task.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TaskResult {
    /// The points awarded, or `None` if the grade is withheld.
    pub points: Option<f64>,
    /// The findings, including those without a penalty.
    pub findings: Vec<Finding>,
    /// Additional information for the student.
    pub remarks: Vec<Evidence>,
    /// The reasons why the result needs manual review.
    #[serde(rename = "flags")]
    pub review_flags: Vec<Message>,
    /// The points and the reason with which the TA overrode `points`.
    pub regrade: Option<(f64, String)>,
}

impl TaskResult {
    /// Returns the regraded points if there are any, and otherwise `points`.
    pub fn get_score(&self) -> Option<f64> {
        self.regrade.as_ref().map(|(points, _)| *points).or(self.points)
    }

    /// Returns true if the result may be cached. A withheld grade may not.
    pub fn is_cacheable(&self) -> bool {
        self.points.is_some()
    }

    /// Creates a result without points, flagged for review with `reason`.
    pub fn new_withheld(reason: Message) -> Self {
        Self { review_flags: vec![reason], ..Self::default() }
    }

    /// Iterates over the findings whose penalty is positive.
    pub fn iter_penalized_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.penalty > 0.0)
    }
}

/// A student's identity in the LMS. An unknown field is empty.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct StudentIdentity {
    /// The display name.
    pub name: String,
    /// The LMS user ID.
    pub id: String,
    /// The email address.
    pub email: String,
    /// The course section.
    pub section: String,
    /// Whether the submission was late.
    #[serde(rename = "late")]
    pub is_late: Option<bool>,
}

/// One student's results.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StudentResult {
    /// The student's name, which is unique in the class.
    pub student: String,
    /// The student's identity in the LMS.
    #[serde(rename = "person")]
    pub identity: StudentIdentity,
    /// A hash of the submitted files.
    #[serde(rename = "work")]
    pub submission_hash: String,
    /// The result of each task, in the order of the rubric.
    #[serde(rename = "marks")]
    pub task_results: Vec<TaskResult>,
}

impl StudentResult {
    /// Returns the sum of the task scores, or `None` if any is withheld.
    pub fn get_score(&self) -> Option<f64> {
        self.task_results.iter().map(TaskResult::get_score).sum::<Option<f64>>().map(round_points)
    }
}

/// Returns `points` rounded to four decimal places.
pub fn round_points(points: f64) -> f64 {
    (points * 1e4).round() / 1e4
}
