//! The requirements and the grading criteria of an assignment.

use serde::{Deserialize, Serialize};

use super::{Fault, Language, Message, round_points};

/// A part of a task's points, and the faults that deduct from it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Criterion {
    /// The requirement that the criterion grades.
    pub title: Message,
    /// The maximum total deduction for its faults.
    pub points: f64,
    /// Each fault with its penalty in points.
    #[serde(rename = "faults")]
    pub penalties: Vec<(Fault, f64)>,
}

/// The requirements and the grading criteria of one task.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TaskRubric {
    /// The task's name.
    pub name: String,
    /// The task's maximum score.
    pub points: f64,
    /// The requirements on the student's code, and the preconditions on its inputs.
    #[serde(rename = "terms")]
    pub requirements: Vec<Message>,
    /// The criteria among which `points` is divided.
    pub criteria: Vec<Criterion>,
}

/// The requirements and the grading criteria that are published to students.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rubric {
    /// The assignment's title.
    pub title: String,
    /// The language of the rubric and the feedback.
    pub language: Language,
    /// The tasks, in the order of the assignment.
    pub tasks: Vec<TaskRubric>,
    /// The requirements that apply to every task.
    #[serde(rename = "terms")]
    pub requirements: Vec<Message>,
}

impl Rubric {
    /// Returns the sum of the maximum scores of all tasks.
    pub fn get_max_points(&self) -> f64 {
        round_points(self.tasks.iter().map(|task| task.points).sum())
    }
}
